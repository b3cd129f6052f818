//! Routes on a plain view that has no labels: a straight line, or jump point search.

use bevy::prelude::*;
use smallvec::SmallVec;

use super::{
    Method, NavPath, PathError,
    board::{Board, End},
    grid_board::GridBoard,
    grid_route::Trail,
    searching::Approach,
};
use crate::{
    accel::{Bounds, JumpPlanes, JumpSearch, Landmarks, Spot, is_line_clear, octile},
    search::{Cost, Node, Order, SearchSettings, Target},
};

/// Each end that might be the nearest takes a search of its own. Past this many, one A* is quicker.
const MOST_RIVALS: usize = 12;

/// The goal of a jump point search, with landmarks where the map is too large for labels.
struct Guided<'a> {
    jumps: JumpSearch<'a, Spot>,
    bounds: Option<&'a Bounds<'a>>,
    /// Jumps count length, and landmarks cost.
    length_of_cost: f64,
}

impl Target for Guided<'_> {
    #[inline(always)]
    fn is_goal(&self, node: Node) -> bool {
        self.jumps.is_goal(node)
    }

    #[inline(always)]
    fn estimate(&self, node: Node) -> Cost {
        let informed = |bounds: &Bounds| {
            (bounds.estimate(node) as i64 as f64 * self.length_of_cost) as i64 as Cost
        };
        self.jumps
            .estimate(node)
            .max(self.bounds.map_or(0, informed))
    }
}

impl GridBoard<'_> {
    /// `None` if this is not the way to answer.
    #[inline]
    pub async fn jump_to_nearest(
        &self,
        planes: &JumpPlanes,
        landmarks: Option<&Landmarks>,
        start: End,
        ends: &[End],
        approach: Approach<'_>,
    ) -> Result<Option<(NavPath, usize)>, PathError> {
        let (lattice, view) = (self.lattice(), &self.fast.view);
        // Among scattered walls, jumps are no match for a well-guided or a greedy A*.
        let may_jump = !planes.is_noisy() || landmarks.is_none() && approach.settings.weight <= 1.0;
        let from = lattice.position(start.node);
        let bound = |(index, end): (usize, &End)| {
            (Cost::from(octile(from, lattice.position(end.node))), index)
        };
        let mut rivals: SmallVec<[_; 4]> = ends.iter().enumerate().map(bound).collect();
        let (mut least, mut best, mut expanded) = (Cost::MAX, None, 0);
        let mut turns = SmallVec::<[UVec2; 64]>::new();
        while let Some(nearest) = (0..rivals.len()).min_by_key(|&at| rivals[at]) {
            let (_, index) = rivals.swap_remove(nearest);
            let (goal, to) = (ends[index].node, lattice.position(ends[index].node));
            if is_line_clear(view, planes, from, to) {
                (turns, best) = (SmallVec::from_slice(&[to, from]), Some((index, Vec::new())));
                break;
            }
            // A budget, and a list of what was explored, are those of one search.
            let SearchSettings {
                node_budget,
                record_explored,
                ..
            } = *approach.settings;
            if !may_jump || ends.len() > 1 && (node_budget.is_some() || record_explored) {
                return Ok(None);
            }
            let mut search = self.workshop().searches.lease();
            search.reset(lattice.nodes(), Order::EXACT);
            let jumps = JumpSearch::new(view, planes, Spot::of(lattice, goal));
            search.limit_cost(least - 1);
            let bounds = landmarks.map(|landmarks| landmarks.toward([goal].into_iter()));
            let target = Guided {
                jumps,
                bounds: bounds.as_ref(),
                length_of_cost: f64::from(view.rates.0).recip(),
            };
            let outcome = approach
                .run(&mut search, start.node, &mut { jumps }, &target)
                .await;
            expanded += search.expanded();
            match outcome {
                Ok(_) => {
                    least = search.records().cost(goal).unwrap_or(0);
                    turns = search
                        .ancestry(goal)
                        .map(|node| lattice.position(node))
                        .collect();
                    best = Some((
                        index,
                        search
                            .explored()
                            .iter()
                            .map(|&node| lattice.cell(node).into())
                            .collect(),
                    ));
                }
                Err(PathError::Unreachable) => {}
                Err(error) => return Err(error),
            }
            rivals.retain(|&mut (direct, _)| direct < least);
            if rivals.len() > MOST_RIVALS {
                return Ok(None);
            }
        }
        let (index, explored) = best.ok_or(PathError::Unreachable)?;
        let mut join = self.workshop().joins.lease();
        let trail = Trail::of_bends(view, join.bends.through(turns.iter().rev().copied()));
        let mut path = self.finish(trail, start, ends[index], approach);
        path.method = if expanded == 0 {
            Method::StraightLine
        } else {
            Method::JumpPoints
        };
        (path.expanded, path.explored) = (expanded, explored);
        Ok(Some((path, index)))
    }
}
