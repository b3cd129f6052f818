//! Jump point search (JPS) on bitmaps (Harabor and Grastien, 2014), for grids that never cut corners.
//!
//! A canonical path can turn only just past the corner of a wall, so those cells alone are queued.

use bevy::prelude::*;

use super::{
    bitmaps::JumpBitmaps,
    forced_stops::{JumpCell, Stops},
};
use crate::{
    grid::{
        canonical::CANONICAL_TURNS,
        lattice::Lattice,
        movement::{DIAGONAL, STRAIGHT, direction_of},
        view::GridView,
    },
    search::{Cost, Graph, Neighbours, Node, Target, Via},
};

const EAST: Via = Via(direction_of(1, 0));
const WEST: Via = Via(direction_of(-1, 0));
const NORTH: Via = Via(direction_of(0, 1));
const SOUTH: Via = Via(direction_of(0, -1));

/// The length of the shortest path between two positions on open ground.
#[inline(always)]
pub(in crate::grid) fn octile(from: UVec2, to: UVec2) -> u32 {
    let (x, y) = (from.x.abs_diff(to.x), from.y.abs_diff(to.y));
    x.max(y) * STRAIGHT + x.min(y) * (DIAGONAL - STRAIGHT)
}

/// A uniform octile view as a graph of jump points. Costs are lengths, not scaled by the view's
/// cell cost.
#[derive(Clone, Copy)]
pub(in crate::grid) struct JumpExpander<'a, S> {
    view: &'a GridView,
    bitmaps: &'a JumpBitmaps,
    lattice: Lattice,
    stops: S,
}

impl<'a, S: Stops> JumpExpander<'a, S> {
    pub fn new(view: &'a GridView, bitmaps: &'a JumpBitmaps, stops: S) -> Self {
        Self {
            view,
            bitmaps,
            lattice: view.lattice,
            stops,
        }
    }

    /// Jumps from `node` along both axes of a diagonal step.
    #[inline(always)]
    pub fn along_axes(&self, node: Node, step: IVec2, found: &mut impl FnMut(Node, Cost, Via)) {
        let at = JumpCell::of(&self.lattice, node);
        match step.x > 0 {
            true => self.straight::<false, true>(at, 0, found),
            false => self.straight::<false, false>(at, 0, found),
        }
        match step.y > 0 {
            true => self.straight::<true, true>(at, 0, found),
            false => self.straight::<true, false>(at, 0, found),
        }
    }

    /// Jumps along one axis, and reports the forced stop or the jump point that the jump ends at.
    #[inline(always)]
    fn straight<const VERTICAL: bool, const RISING: bool>(
        &self,
        from: JumpCell,
        cost: Cost,
        found: &mut impl FnMut(Node, Cost, Via),
    ) {
        let (axis, offset) = match VERTICAL {
            true => (&self.bitmaps.up, self.lattice.stride),
            false => (&self.bitmaps.across, 1),
        };
        let to_stop = self.stops.ahead::<VERTICAL, RISING>(from);
        let distance = axis.jump::<RISING>(from.index::<VERTICAL>());
        let stop = |distance: u32| {
            if RISING {
                from.node + distance * offset
            } else {
                from.node - distance * offset
            }
        };
        let distance = if to_stop < distance {
            to_stop
        } else if self.can_enter::<VERTICAL, RISING>(stop(distance)) {
            distance
        } else {
            return;
        };
        let via = [[WEST, EAST], [SOUTH, NORTH]][usize::from(VERTICAL)][usize::from(RISING)];
        found(stop(distance), cost + Cost::from(distance * STRAIGHT), via);
    }

    /// Whether a jump can take its last step, onto `node`.
    #[inline(always)]
    fn can_enter<const VERTICAL: bool, const RISING: bool>(&self, node: Node) -> bool {
        let back = [[EAST, WEST], [NORTH, SOUTH]][usize::from(VERTICAL)][usize::from(RISING)];
        self.view.open.get(node as usize)
            && (!S::MEETS_EDGES || self.view.steps[node as usize] >> back.0 & 1 == 1)
    }

    /// Whether a node is near a door or a ledge, and so is a forced stop.
    #[inline(always)]
    pub fn is_irregular(&self, node: Node) -> bool {
        S::MEETS_EDGES && (self.view.edges.as_ref()).is_some_and(|edges| edges.is_irregular(node))
    }

    /// Walks a diagonal, jumping along both of its axes from each cell.
    #[inline(always)]
    fn diagonal<const EASTWARD: bool, const NORTHWARD: bool>(
        &self,
        mut at: JumpCell,
        mut cost: Cost,
        found: &mut impl FnMut(Node, Cost, Via),
    ) {
        let (x, y) = (
            if EASTWARD { 1 } else { -1 },
            if NORTHWARD { 1 } else { -1 },
        );
        let by_row = self.lattice.offset(IVec2::new(x, y));
        let by_column = x * self.bitmaps.up.stride as i32 + y;
        let mut left = self.stops.diagonal_reach(at, IVec2::new(x, y));
        while self.view.steps[at.node as usize] >> direction_of(x, y) & 1 == 1 {
            at.node = at.node.wrapping_add_signed(by_row);
            at.by_column = at.by_column.wrapping_add_signed(by_column);
            at.position = at.position.wrapping_add_signed(IVec2::new(x, y));
            cost += Cost::from(DIAGONAL);
            let is_in_row = self.stops.is_in_line::<false>(at);
            if left == 0 || is_in_row && self.stops.is_at(at) || self.is_irregular(at.node) {
                return found(at.node, cost, Via(direction_of(x, y)));
            }
            left -= 1;
            if self.bitmaps.across.has_jump_point::<EASTWARD>(at.node) || is_in_row {
                self.straight::<false, EASTWARD>(at, cost, found);
            }
            if self.bitmaps.up.has_jump_point::<NORTHWARD>(at.by_column)
                || self.stops.is_in_line::<true>(at)
            {
                self.straight::<true, NORTHWARD>(at, cost, found);
            }
        }
    }

    /// Reports the jump points that follow `node`.
    #[inline(always)]
    pub fn successors(
        &self,
        node: Node,
        cost: Cost,
        via: Via,
        found: &mut impl FnMut(Node, Cost, Via),
    ) {
        let legal = self.view.steps[node as usize];
        let wanted = CANONICAL_TURNS[usize::from(via.0 & 15)][usize::from(legal)];
        let goes = |x, y| wanted >> direction_of(x, y) & 1 == 1;
        let at = JumpCell::of(&self.lattice, node);
        if goes(1, 0) {
            self.straight::<false, true>(at, cost, found);
        }
        if goes(-1, 0) {
            self.straight::<false, false>(at, cost, found);
        }
        if goes(0, 1) {
            self.straight::<true, true>(at, cost, found);
        }
        if goes(0, -1) {
            self.straight::<true, false>(at, cost, found);
        }
        if goes(1, 1) {
            self.diagonal::<true, true>(at, cost, found);
        }
        if goes(-1, 1) {
            self.diagonal::<false, true>(at, cost, found);
        }
        if goes(1, -1) {
            self.diagonal::<true, false>(at, cost, found);
        }
        if goes(-1, -1) {
            self.diagonal::<false, false>(at, cost, found);
        }
    }
}

impl Graph for JumpExpander<'_, JumpCell> {
    #[inline(always)]
    fn expand(&mut self, node: Node, cost: Cost, via: Via, neighbours: &mut impl Neighbours) {
        self.successors(node, cost, via, &mut |next, cost, via| {
            neighbours.offer(next, cost, via, node)
        });
    }
}

impl Target for JumpExpander<'_, JumpCell> {
    #[inline(always)]
    fn is_goal(&self, node: Node) -> bool {
        node == self.stops.node
    }

    #[inline(always)]
    fn estimate(&self, node: Node) -> Cost {
        octile(self.lattice.position(node), self.stops.position).into()
    }
}
