//! Jump point search on bit rows (Harabor and Grastien, 2014), for grids that never cut corners.
//!
//! A canonical route can turn only just past the corner of a wall, so those cells alone are queued.

use bevy::prelude::*;

use super::jump_planes::JumpPlanes;
use crate::{
    map::{CANONICAL_TURNS, DIAGONAL, GridView, Lattice, STRAIGHT, direction_of},
    search::{Cost, Graph, Neighbours, Node, Target, Via},
};

const EAST: Via = Via(direction_of(1, 0));
const WEST: Via = Via(direction_of(-1, 0));
const NORTH: Via = Via(direction_of(0, 1));
const SOUTH: Via = Via(direction_of(0, -1));

/// Shorter walks spend more on the queue than they save in jumps.
const LONGEST_DETOUR: u32 = 24;

/// The length of the shortest route between two positions on open ground.
#[inline(always)]
pub(crate) fn octile(from: UVec2, to: UVec2) -> u32 {
    let (x, y) = (from.x.abs_diff(to.x), from.y.abs_diff(to.y));
    x.max(y) * STRAIGHT + x.min(y) * (DIAGONAL - STRAIGHT)
}

/// A plain view as a graph of jump points. Costs are lengths, not scaled by the view's rate.
#[derive(Clone, Copy)]
pub(crate) struct JumpSearch<'a> {
    view: &'a GridView,
    planes: &'a JumpPlanes,
    lattice: Lattice,
    goal: Spot,
    goal_position: UVec2,
    /// How far a diagonal that does not head for the goal is walked before its rest is queued.
    longest_detour: u32,
}

/// A cell's index in the rows and in the columns.
#[derive(Clone, Copy)]
struct Spot {
    node: Node,
    by_column: u32,
}

impl<'a> JumpSearch<'a> {
    pub fn new(view: &'a GridView, planes: &'a JumpPlanes, goal: Node) -> Self {
        Self {
            view,
            planes,
            lattice: view.lattice,
            goal: Self::spot(&view.lattice, planes, goal),
            goal_position: view.lattice.position(goal),
            longest_detour: LONGEST_DETOUR,
        }
    }

    /// No jump reaches node 0, which is in the border.
    pub(super) fn without_goal(view: &'a GridView, planes: &'a JumpPlanes) -> Self {
        Self {
            longest_detour: u32::MAX,
            ..Self::new(view, planes, 0)
        }
    }

    /// Jumps from `node` along both axes of a diagonal step.
    #[inline(always)]
    pub(super) fn along_axes(
        &self,
        node: Node,
        step: IVec2,
        found: &mut impl FnMut(Node, Cost, Via),
    ) {
        let at = Self::spot(&self.lattice, self.planes, node);
        match step.x > 0 {
            true => self.straight::<false, true>(at, 0, found),
            false => self.straight::<false, false>(at, 0, found),
        }
        match step.y > 0 {
            true => self.straight::<true, true>(at, 0, found),
            false => self.straight::<true, false>(at, 0, found),
        }
    }

    #[inline(always)]
    fn spot(lattice: &Lattice, planes: &JumpPlanes, node: Node) -> Spot {
        let position = lattice.position(node);
        Spot {
            node,
            by_column: position.x * planes.up.stride + position.y,
        }
    }

    /// Jumps along one axis, and reports the goal or the corner that the jump ends at.
    #[inline(always)]
    fn straight<const VERTICAL: bool, const RISING: bool>(
        &self,
        from: Spot,
        cost: Cost,
        found: &mut impl FnMut(Node, Cost, Via),
    ) {
        let (axis, here, goal, offset) = if VERTICAL {
            (
                &self.planes.up,
                from.by_column,
                self.goal.by_column,
                self.lattice.stride,
            )
        } else {
            (&self.planes.across, from.node, self.goal.node, 1)
        };
        let to_goal = if RISING {
            goal.wrapping_sub(here)
        } else {
            here.wrapping_sub(goal)
        };
        let distance = axis.jump::<RISING>(here);
        let stop = |distance: u32| {
            if RISING {
                from.node + distance * offset
            } else {
                from.node - distance * offset
            }
        };
        let distance = if to_goal < distance {
            to_goal
        } else if self.view.open.get(stop(distance) as usize) {
            distance
        } else {
            return;
        };
        let via = [[WEST, EAST], [SOUTH, NORTH]][usize::from(VERTICAL)][usize::from(RISING)];
        found(stop(distance), cost + Cost::from(distance * STRAIGHT), via);
    }

    /// Walks a diagonal, jumping along both of its axes from each cell.
    #[inline(always)]
    fn diagonal<const EASTWARD: bool, const NORTHWARD: bool>(
        &self,
        mut at: Spot,
        mut cost: Cost,
        found: &mut impl FnMut(Node, Cost, Via),
    ) {
        let (x, y) = (
            if EASTWARD { 1 } else { -1 },
            if NORTHWARD { 1 } else { -1 },
        );
        let by_row = self.lattice.offset(IVec2::new(x, y));
        let by_column = x * self.planes.up.stride as i32 + y;
        let ahead = (self.goal_position.as_ivec2() - self.lattice.position(at.node).as_ivec2())
            * IVec2::new(x, y);
        let toward_goal = ahead.min_element().max(0) as u32;
        let (longest, mut taken) = (self.longest_detour.saturating_add(toward_goal), 0);
        while self.view.steps[at.node as usize] >> direction_of(x, y) & 1 == 1 {
            at.node = at.node.wrapping_add_signed(by_row);
            at.by_column = at.by_column.wrapping_add_signed(by_column);
            cost += Cost::from(DIAGONAL);
            if taken == longest {
                return found(at.node, cost, Via(direction_of(x, y)));
            }
            taken += 1;
            if self.planes.across.is_fruitful::<EASTWARD>(at.node) || taken as i32 == ahead.y {
                self.straight::<false, EASTWARD>(at, cost, found);
            }
            if self.planes.up.is_fruitful::<NORTHWARD>(at.by_column) || taken as i32 == ahead.x {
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
        let at = Self::spot(&self.lattice, self.planes, node);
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

impl Graph for JumpSearch<'_> {
    #[inline(always)]
    fn expand(&mut self, node: Node, cost: Cost, via: Via, neighbours: &mut impl Neighbours) {
        self.successors(node, cost, via, &mut |next, cost, via| {
            neighbours.offer(next, cost, via, node)
        });
    }
}

impl Target for JumpSearch<'_> {
    #[inline(always)]
    fn is_goal(&self, node: Node) -> bool {
        node == self.goal.node
    }

    #[inline(always)]
    fn estimate(&self, node: Node) -> Cost {
        octile(self.lattice.position(node), self.goal_position).into()
    }
}
