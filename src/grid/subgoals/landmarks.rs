//! Landmarks on the subgoals alone, for JPS on a map too large for hub labels.
//!
//! JPS queues only subgoals, so they are all that needs distances.

use bevy::prelude::*;

use super::graph::Subgoals;
use crate::{
    grid::{
        cached::CachedGrid,
        jps::{JumpBitmaps, JumpExpander, NoStops},
        octile_lines::is_line_clear,
        view::GridView,
    },
    index::{AltHeuristic, EdgeLists, Index, Landmarks, NodeSubset},
    search::{Cost, Node, Target, Via},
};

/// `None` if landmarks on them would take more than `budget` bytes.
pub(in crate::grid) async fn sparse_network(
    view: &GridView,
    bitmaps: &JumpBitmaps,
    budget: usize,
) -> Option<(NodeSubset, EdgeLists)> {
    // A subgoal's position has 16 bits for the row.
    u16::try_from(view.lattice.rows()).ok()?;
    let subgoals = Subgoals::of(view).await;
    Landmarks::columns_within(subgoals.len(), budget.checked_sub(subgoals.nodes.bytes())?)?;
    let edges = subgoals.edges(view, bitmaps).await;
    Some((subgoals.nodes, edges))
}

/// A target whose estimate, a length, is raised by landmarks on the subgoals of an older view.
pub(in crate::grid) struct SubgoalBound<'a, T> {
    target: T,
    view: &'a GridView,
    bitmaps: &'a JumpBitmaps,
    subgoals: &'a NodeSubset,
    alt: AltHeuristic<'a>,
    goal: UVec2,
}

impl<'a, T> SubgoalBound<'a, T> {
    /// `None` if `index` is of another kind.
    pub fn new(target: T, index: &'a Index<CachedGrid>, goal: Node) -> Option<Self> {
        let (subgoals, landmarks) = index.sparse_landmarks()?;
        let (view, bitmaps) = (&index.indexed_view.view, index.indexed_view.jump_bitmaps()?);
        let mut exits = Vec::from_iter(subgoals.number(goal).map(|subgoal| (subgoal, 0)));
        let mut found = |jump_point, length, _| {
            exits.extend(subgoals.number(jump_point).map(|subgoal| (subgoal, length)));
        };
        JumpExpander::new(view, bitmaps, NoStops).successors(goal, 0, Via::START, &mut found);
        Some(Self {
            target,
            view,
            bitmaps,
            subgoals,
            alt: landmarks.heuristic_by_way_of(&exits),
            goal: view.lattice.position(goal),
        })
    }
}

impl<T: Target> Target for SubgoalBound<'_, T> {
    #[inline(always)]
    fn is_goal(&self, node: Node) -> bool {
        self.target.is_goal(node)
    }

    #[inline(always)]
    fn estimate(&self, node: Node) -> Cost {
        let own = self.target.estimate(node);
        let bound = (self.subgoals.number(node)).map_or(0, |subgoal| self.alt.estimate(subgoal));
        // The bound is on paths by way of the goal's jump points. Only a clear line passes none.
        let position = self.view.lattice.position(node);
        if bound <= own || is_line_clear(self.view, self.bitmaps, self.goal, position) {
            own
        } else {
            bound
        }
    }
}
