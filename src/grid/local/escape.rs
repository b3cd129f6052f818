//! The way out for a traveller that is in a wall, or has no room where it stands.
//!
//! It goes straight to the nearest open node that it can reach without entering another wall.

use bevy::prelude::*;
use rustc_hash::FxHashSet;

use crate::{
    grid::{line_cells::all_moves, raycast::ESCAPE_REACH, surface::GridSurface},
    model::GridCell,
};

/// Most ways out are no longer than this, in cells.
const NEARBY: i32 = 2;
/// The most cells that are visited to learn whether a traveller is shut in.
const MAX_ENCLOSURE: usize = 1024;

/// The edges that a way out may cross.
#[derive(Clone, Copy, PartialEq)]
enum Crossing {
    /// Those that it could come back across.
    BothWays,
    /// Ledges too.
    Downward,
    Any,
}

impl GridSurface<'_> {
    /// For a traveller at `point`, which lies in `cell`. Of equally near nodes, that nearest `toward`.
    pub(super) fn escape_from(
        &self,
        cell: GridCell,
        point: Vec3,
        toward: Vec3,
    ) -> Option<GridCell> {
        // A wide body may touch no wall, and yet be on no node.
        if self.radius > 0.0 && self.is_clear_on_floor(point, point, cell.floor) {
            let is_clear =
                |open| self.is_clear_on_floor(point, self.cell_position(open), cell.floor);
            if let Some(open) = self.nearest_open_within(NEARBY, cell, [point, toward], is_clear) {
                return Some(open);
            }
        }
        // Only a traveller that has been built over leaves its pen through a thin wall.
        let choices: &[_] = match (self.grid.has_edges(), self.is_own_wall(cell)) {
            (false, _) => &[Crossing::Any],
            (true, false) => &[Crossing::BothWays, Crossing::Downward],
            (true, true) => &[Crossing::BothWays, Crossing::Downward, Crossing::Any],
        };
        let (start, depth) = (self.geometry().unit_of(point), self.depth(cell));
        choices.iter().find_map(|&crossing| {
            let is_in_reach = |open: GridCell| {
                self.border_shifts().iter().any(|&shift| {
                    let segment = [start + shift, self.anchor_point(open.xy()) + shift];
                    all_moves(self.movement.layout, segment, cell.floor, |from, step| {
                        // From a border, a shift may have put the start in a deeper cell.
                        self.depth(from) <= depth && self.may_escape_by(from, step, crossing)
                    })
                })
            };
            let nearest =
                |reach| self.nearest_open_within(reach, cell, [point, toward], is_in_reach);
            nearest(match nearest(NEARBY) {
                Some(_) => ESCAPE_REACH,
                None => self.enclosure_reach(cell, crossing),
            })
        })
    }

    /// Whether the map itself is impassable there, whatever obstacles stand on it.
    fn is_own_wall(&self, cell: GridCell) -> bool {
        let terrain = self.grid.terrain_beneath(cell);
        terrain.is_none_or(|terrain| self.profile.cell_cost(terrain) == 0)
    }

    /// 0 on passable ground, 1 under an obstacle and 2 in a wall of the map itself.
    fn depth(&self, cell: GridCell) -> u8 {
        match self.cell_cost(cell) {
            0 => 1 + u8::from(self.is_own_wall(cell)),
            _ => 0,
        }
    }

    /// A way out never leads deeper, nor between the corners of two cells that are deeper.
    fn may_escape_by(&self, cell: GridCell, step: IVec2, crossing: Crossing) -> bool {
        let depth = self.depth(cell);
        let is_no_deeper = |offset| self.depth(cell.offset(offset)) <= depth;
        let rules = self.edge_rules().filter(|_| crossing != Crossing::Any);
        is_no_deeper(step)
            && (self.movement.layout.is_hex()
                || is_no_deeper(step.with_x(0))
                || is_no_deeper(step.with_y(0)))
            && rules.is_none_or(|rules| {
                let allows = |from, step| rules.for_centre().allow(from, step, |_| true);
                allows(cell, step)
                    && (crossing == Crossing::Downward || allows(cell.offset(step), -step))
            })
    }

    /// How many columns or rows away a way out of `cell` could end. A traveller that is shut in is then
    /// spared a raycast to every open node round its pen.
    fn enclosure_reach(&self, cell: GridCell, crossing: Crossing) -> i32 {
        let layout = self.movement.layout;
        let (mut seen, mut pending) = (FxHashSet::from_iter([cell]), vec![cell]);
        let mut reach = 0;
        while let Some(at) = pending.pop() {
            if seen.len() > MAX_ENCLOSURE {
                return ESCAPE_REACH;
            }
            reach = reach.max((at.xy() - cell.xy()).abs().max_element());
            for &side in layout.sides() {
                let next = at.with_xy(layout.from_axial(layout.to_axial(at.xy()) + side));
                if self.may_escape_by(at, next.xy() - at.xy(), crossing) && seen.insert(next) {
                    pending.push(next);
                }
            }
        }
        (reach + 1).min(ESCAPE_REACH)
    }
}
