//! Paths on a uniform octile view with no links: a straight line, or else JPS.

use bevy::prelude::*;
use smallvec::SmallVec;

use super::{
    bitmaps::JumpBitmaps,
    expander::{JumpExpander, octile},
    forced_stops::JumpCell,
    sparse::SearchNodes,
};
use crate::{
    grid::{
        cached::CachedGrid, octile_lines::is_line_clear, path_builder::CellPath,
        planner::GridPlanner, subgoals::SubgoalBound,
    },
    index::{Index, WithLandmarks},
    model::{Method, PathError},
    plan::{End, Found, SearchOptions},
    search::{Cost, SearchSettings},
};

/// Each end that might be the nearest takes a search of its own. Past this many, one A* is quicker.
const MAX_CANDIDATES: usize = 12;

impl GridPlanner<'_> {
    /// `None` if A* is better for this query.
    #[inline]
    pub(in crate::grid) async fn jump_to_nearest(
        &self,
        bitmaps: &JumpBitmaps,
        built: Option<&Index<CachedGrid>>,
        start: End,
        ends: &[End],
        options: SearchOptions<'_>,
    ) -> Result<Option<Found>, PathError> {
        let (lattice, view) = (self.lattice(), &self.cached.view);
        let landmarks = built.and_then(Index::landmarks);
        // Among scattered walls, JPS is slower than ALT or weighted A*.
        let may_jump = !bitmaps.is_noisy() || landmarks.is_none() && options.settings.weight <= 1.0;
        let from = lattice.position(start.node);
        let bound = |(index, end): (usize, &End)| {
            (Cost::from(octile(from, lattice.position(end.node))), index)
        };
        let mut candidates: SmallVec<[_; 4]> = ends.iter().enumerate().map(bound).collect();
        let mut best_cost = Cost::MAX;
        let mut best = None;
        let mut expanded = 0;
        // From the goal back to the start.
        let mut turns = SmallVec::<[UVec2; 64]>::new();
        while let Some(nearest) = (0..candidates.len()).min_by_key(|&at| candidates[at]) {
            let (_, index) = candidates.swap_remove(nearest);
            let (goal, to) = (ends[index].node, lattice.position(ends[index].node));
            if is_line_clear(view, bitmaps, from, to) {
                turns = SmallVec::from_slice(&[to, from]);
                best = Some((index, Vec::new()));
                break;
            }
            // A node budget, and a list of what was explored, make sense only for a single search.
            let SearchSettings {
                node_budget,
                record_explored,
                ..
            } = *options.settings;
            if !may_jump || ends.len() > 1 && (node_budget.is_some() || record_explored) {
                return Ok(None);
            }
            let mut search = self.context.cache.searches.lease();
            let nodes = SearchNodes::of_grid(lattice.nodes());
            nodes.reset(&mut search);
            let jumps = JumpExpander::new(view, bitmaps, JumpCell::of(lattice, goal));
            search.limit_cost(best_cost - 1);
            let target = WithLandmarks {
                target: jumps,
                alt: landmarks.map(|landmarks| landmarks.heuristic([goal].into_iter(), false)),
                // Jumps count length, and landmarks cost.
                scale: f64::from(view.cost_range.0).recip(),
                prefetch_offsets: [],
            };

            let outcome =
                match built.and_then(|built| SubgoalBound::new(jumps, built, goal).map(Box::new)) {
                    Some(target) => {
                        nodes
                            .run(options, &mut search, start.node, jumps, &*target)
                            .await
                    }
                    None => {
                        nodes
                            .run(options, &mut search, start.node, jumps, &target)
                            .await
                    }
                };
            expanded += search.expanded();
            match outcome {
                Ok(goal) => {
                    best_cost = search.records().cost(goal).unwrap_or(0);
                    turns = search
                        .ancestry(goal)
                        .map(|number| lattice.position(nodes.node(number)))
                        .collect();
                    best = Some((
                        index,
                        search
                            .explored()
                            .iter()
                            .map(|&number| lattice.cell(nodes.node(number)).into())
                            .collect(),
                    ));
                }
                Err(PathError::Unreachable) => {}
                Err(error) => return Err(error),
            }
            candidates.retain(|&mut (direct, _)| direct < best_cost);
            if candidates.len() > MAX_CANDIDATES {
                return Ok(None);
            }
        }
        let (index, explored) = best.ok_or(PathError::Unreachable)?;
        let mut scratch = self.context.cache.scratch.lease();
        let bends = scratch
            .reduction
            .bends
            .through(from, turns.iter().rev().skip(1).copied());
        let cells = CellPath::of_bends(view, bends);
        let mut path = self.world_path(cells, start, ends[index], options);
        path.method = if expanded == 0 {
            Method::StraightLine
        } else {
            Method::JumpPoints
        };
        path.expanded = expanded;
        path.explored = explored;
        Ok(Some((path, index)))
    }
}
