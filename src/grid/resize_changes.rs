//! What differs between two snapshots of a grid that has grown, shrunk or slid.

use bevy::prelude::*;

use super::{
    changes::{BLOCK, TerrainImpacts},
    lattice::cells_in,
    nav_grid::NavGrid,
};
use crate::model::{ChangeLog, Impact, NavTerrain, ProfileSet};

impl NavGrid {
    pub(super) fn log_resize(&self, old: &Self, log: &mut ChangeLog) {
        old.log_ground_not_in(self, Impact::closing(ProfileSet::ALL), log);
        self.log_ground_not_in(old, Impact::opening(ProfileSet::ALL), log);
        self.log_terrain_of_kept_cells(old, log);

        let lattice = &self.geometry.lattice;
        let altered = old
            .edges()
            .filter_map(|(from, to, before)| Some((from, [before, self.edge(from, to)?])));
        let added = self.edges().filter_map(|(from, to, after)| {
            let before = old.edge(from, to).filter(|&it| it == NavTerrain::OPEN)?;
            Some((from, [before, after]))
        });
        for (from, terrains) in altered.chain(added).filter(|(_, [old, new])| old != new) {
            self.log_edge(log, lattice.index(from), terrains);
        }
    }

    /// It goes by square blocks, since a strip of isometric cells fills little of its bounds.
    fn log_ground_not_in(&self, other: &Self, impact: Impact, log: &mut ChangeLog) {
        let (lattice, side) = (&self.geometry.lattice, BLOCK as i32);
        for strip in lattice.cells_not_in(&other.geometry.lattice) {
            for index in cells_in(IRect::from_corners(IVec2::ZERO, strip.size() / side)) {
                let min = strip.min + index * side;
                let max = (min + side - 1).min(strip.max);
                let has_ground = lattice.rows_of(IRect { min, max }).any(|(first, len)| {
                    let (first, wall) = (lattice.index(first), NavTerrain::BLOCKED.0);
                    (self.stamped_terrain.first_other(first..first + len, &wall)).is_some()
                });
                if has_ground {
                    let [bottom, top] =
                        [min.y, max.y].map(|y| self.area_round([min.with_y(y), max.with_y(y)]));
                    log.add(impact, bottom.union(top));
                }
            }
        }
    }

    fn log_terrain_of_kept_cells(&self, old: &Self, log: &mut ChangeLog) {
        let (lattice, old_lattice) = (&self.geometry.lattice, &old.geometry.lattice);
        let (mut impacts, mut rows) = (TerrainImpacts::new([old, self]), [Vec::new(), Vec::new()]);
        for (cell, len) in lattice.rows_of(lattice.clip(old_lattice.cells())) {
            for (row, grid) in rows.iter_mut().zip([old, self]) {
                let first = grid.geometry.lattice.index(cell);
                row.clear();
                (grid.stamped_terrain.slices(first..first + len))
                    .for_each(|piece| row.extend_from_slice(piece));
                row.resize(len.next_multiple_of(BLOCK), 0);
            }
            if rows[0] == rows[1] {
                continue;
            }
            let [before, after] = rows.each_ref().map(|row| row.as_chunks::<BLOCK>().0);
            let (start, end) = (lattice.index(cell), lattice.index(cell) + len);
            let blocks = (start..).step_by(BLOCK).zip(before.iter().zip(after));
            for (first, (before, after)) in blocks.filter(|(_, (old, new))| old != new) {
                let (impact, within) = impacts.of_block(before, after);
                self.log_nodes(
                    log,
                    impact,
                    first + within.start..end.min(first + within.end),
                );
            }
        }
    }
}
