//! What differs between two snapshots of a grid.

mod profiles;

use std::ops::Range;

use bevy::prelude::*;

use super::nav_grid::NavGrid;
use crate::{
    model::{BodyMargin, ChangeLog, Changes, CostChange, Impact, NavTerrain, ProfileSet},
    search::Node,
};

/// A cell matters to a path that passes this many cells from its centre, since the path's points may
/// be off-centre, and its steps depend on the cells beside them.
const MARGIN: f32 = 1.55;
/// A body's width is rounded up, and it may set off from a cell that is not its own.
const BODY_MARGIN: f32 = 1.5;
/// Rings of hexagons reach this much farther than the radius that they stand for.
const RADIUS_SCALE: f32 = 1.2;

/// Cells are compared this many at a time.
pub(super) const BLOCK: usize = 32;
/// After working out the impact of this many changes of terrain, any is assumed.
const MAX_IMPACTS: u32 = 4096;

impl NavGrid {
    /// What has changed since `old`, whose cells lie where these do.
    pub(crate) fn changes_since(&self, old: &Self) -> Changes {
        let cell = self.cell_size().max_element();
        let body_margin = BodyMargin {
            per_radius: RADIUS_SCALE * cell / self.geometry.least_scale() as f32,
            extra: BODY_MARGIN * cell,
        };
        let mut log = ChangeLog::new(self.plane(), body_margin);
        self.log_profiles(old, &mut log);
        for (impact, link) in self.links.changes_since(&old.links) {
            for end in [link.from, link.to] {
                log.add(impact, self.area_round([end.xy(); 2]));
            }
        }
        if self.geometry.lattice == old.geometry.lattice {
            self.log_terrain(old, &mut log);
            for (node, terrains) in self.edges.differences(&old.edges) {
                self.log_edge(&mut log, node as usize, terrains);
            }
        } else {
            self.log_resize(old, &mut log);
        }
        log.finish()
    }

    /// The area in which a path is affected by the cells of one row, from one to another.
    pub(super) fn area_round(&self, ends: [IVec2; 2]) -> Rect {
        let geometry = &self.geometry;
        let [from, to] = ends.map(|cell| geometry.unit_to_map(geometry.layout.centre(cell)));
        let rounding = from.abs().max(to.abs()).max_element() as f32 * 4.0 * f32::EPSILON;
        Rect::from_corners(from.as_vec2(), to.as_vec2())
            .inflate(MARGIN * geometry.cell_size.max_element() + rounding)
    }

    /// Logs a change to some consecutive nodes, which may span rows.
    pub(super) fn log_nodes(&self, log: &mut ChangeLog, impact: Impact, mut nodes: Range<usize>) {
        let lattice = &self.geometry.lattice;
        while !nodes.is_empty() {
            let row_end = (nodes.start + 1).next_multiple_of(lattice.stride as usize);
            let ends = [nodes.start, row_end.min(nodes.end) - 1];
            let cells = ends.map(|node| lattice.cell(node as Node).xy());
            log.add(impact, self.area_round(cells));
            nodes.start = row_end;
        }
    }

    pub(super) fn log_edge(&self, log: &mut ChangeLog, node: usize, terrains: [NavTerrain; 2]) {
        let mut impact = Impact::default();
        for (id, profile) in self.profiles.iter() {
            impact |= match profile.edge_cost_change(terrains) {
                CostChange::Unchanged => default(),
                CostChange::Increased => Impact::closing(ProfileSet::only(id)),
                CostChange::Decreased => Impact::opening(ProfileSet::only(id)),
            };
        }
        self.log_nodes(log, impact, node..node + 1);
    }

    fn log_terrain(&self, old: &Self, log: &mut ChangeLog) {
        let mut impacts = TerrainImpacts::new([old, self]);
        // Blocks that follow each other with one impact are logged together.
        let mut run = (Impact::default(), 0..0);
        for (first, before, after) in self.stamped_terrain.differences(&old.stamped_terrain) {
            let [before, after] = [before, after].map(|chunk| chunk.as_chunks::<BLOCK>().0);
            let blocks = (first..).step_by(BLOCK).zip(before.iter().zip(after));
            for (first, (before, after)) in blocks.filter(|(_, (old, new))| old != new) {
                let (impact, within) = impacts.of_block(before, after);
                let nodes = first + within.start..first + within.end;
                if run.0 == impact && run.1.end == nodes.start {
                    run.1.end = nodes.end;
                } else {
                    let (impact, nodes) = std::mem::replace(&mut run, (impact, nodes));
                    self.log_nodes(log, impact, nodes);
                }
            }
        }
        self.log_nodes(log, run.0, run.1);
    }
}

/// Works out what changes of terrain mean to the profiles, in bounded time.
pub(super) struct TerrainImpacts<'a> {
    grids: [&'a NavGrid; 2],
    /// The last two pairs of terrains: what moves leaves one change behind it, and makes another ahead.
    recent: [([u8; 2], Impact); 2],
    worked_out: u32,
}

impl<'a> TerrainImpacts<'a> {
    pub fn new(grids: [&'a NavGrid; 2]) -> Self {
        Self {
            grids,
            recent: default(),
            worked_out: 0,
        }
    }

    fn of(&mut self, terrains: [u8; 2]) -> Impact {
        if let Some(&(_, impact)) = self.recent.iter().find(|(known, _)| *known == terrains) {
            return impact;
        }
        self.worked_out += 1;
        let profiles = self.grids.map(|grid| &grid.profiles);
        let impact = Impact::of_terrain(profiles, terrains.map(NavTerrain));
        self.recent = [(terrains, impact), self.recent[0]];
        impact
    }

    /// For blocks that differ, the impact, and the cells from the first that differs to the last.
    #[inline]
    pub fn of_block(&mut self, old: &[u8; BLOCK], new: &[u8; BLOCK]) -> (Impact, Range<usize>) {
        if self.worked_out >= MAX_IMPACTS {
            return (Impact::ANY, 0..BLOCK);
        }
        if [old, new] == [&[old[0]; BLOCK], &[new[0]; BLOCK]] {
            return (self.of([old[0], new[0]]), 0..BLOCK);
        }
        let (mut impact, mut first, mut end) = (Impact::default(), BLOCK, 0);
        for index in (0..BLOCK).filter(|&index| old[index] != new[index]) {
            impact |= self.of([old[index], new[index]]);
            first = first.min(index);
            end = index + 1;
        }
        (impact, first..end)
    }
}
