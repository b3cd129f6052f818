//! Routes on a plain view that has no labels: a straight line, or jump point search.

use bevy::prelude::*;
use smallvec::SmallVec;

use super::{
    bitmaps::JumpBitmaps,
    expander::{JumpExpander, octile},
    forced_stops::JumpCell,
};
use crate::{
    grid::{octile_lines::is_line_clear, path_builder::CellPath, planner::GridPlanner},
    index::{AltHeuristic, Landmarks},
    model::{Method, NavPath, PathError},
    plan::{End, Planner, SearchOptions},
    search::{Cost, Node, OpenListKind, SearchSettings, Target},
};

/// Each end that might be the nearest takes a search of its own. Past this many, one A* is quicker.
const MAX_CANDIDATES: usize = 12;

/// The goal of a jump point search, with landmarks where the map is too large for labels.
struct WithLandmarks<'a> {
    jumps: JumpExpander<'a, JumpCell>,
    bounds: Option<&'a AltHeuristic<'a>>,
    /// Jumps count length, and landmarks cost.
    length_of_cost: f64,
}

impl Target for WithLandmarks<'_> {
    #[inline(always)]
    fn is_goal(&self, node: Node) -> bool {
        self.jumps.is_goal(node)
    }

    #[inline(always)]
    fn estimate(&self, node: Node) -> Cost {
        let informed = |bounds: &AltHeuristic| {
            (bounds.estimate(node) as i64 as f64 * self.length_of_cost) as i64 as Cost
        };
        self.jumps
            .estimate(node)
            .max(self.bounds.map_or(0, informed))
    }
}

impl GridPlanner<'_> {
    /// `None` if this is not the way to answer.
    #[inline]
    pub async fn jump_to_nearest(
        &self,
        bitmaps: &JumpBitmaps,
        landmarks: Option<&Landmarks>,
        start: End,
        ends: &[End],
        options: SearchOptions<'_>,
    ) -> Result<Option<(NavPath, usize)>, PathError> {
        let (lattice, view) = (self.lattice(), &self.cached.view);
        // Among scattered walls, jumps are no match for a well-guided or a greedy A*.
        let may_jump = !bitmaps.is_noisy() || landmarks.is_none() && options.settings.weight <= 1.0;
        let from = lattice.position(start.node);
        let bound = |(index, end): (usize, &End)| {
            (Cost::from(octile(from, lattice.position(end.node))), index)
        };
        let mut candidates: SmallVec<[_; 4]> = ends.iter().enumerate().map(bound).collect();
        let (mut least, mut best, mut expanded) = (Cost::MAX, None, 0);
        let mut turns = SmallVec::<[UVec2; 64]>::new();
        while let Some(nearest) = (0..candidates.len()).min_by_key(|&at| candidates[at]) {
            let (_, index) = candidates.swap_remove(nearest);
            let (goal, to) = (ends[index].node, lattice.position(ends[index].node));
            if is_line_clear(view, bitmaps, from, to) {
                (turns, best) = (SmallVec::from_slice(&[to, from]), Some((index, Vec::new())));
                break;
            }
            // A budget, and a list of what was explored, are those of one search.
            let SearchSettings {
                node_budget,
                record_explored,
                ..
            } = *options.settings;
            if !may_jump || ends.len() > 1 && (node_budget.is_some() || record_explored) {
                return Ok(None);
            }
            let mut search = self.cache().searches.lease();
            search.reset(lattice.nodes(), OpenListKind::EXACT);
            let jumps = JumpExpander::new(view, bitmaps, JumpCell::of(lattice, goal));
            search.limit_cost(least - 1);
            let bounds = landmarks.map(|landmarks| landmarks.toward([goal].into_iter()));
            let target = WithLandmarks {
                jumps,
                bounds: bounds.as_ref(),
                length_of_cost: f64::from(view.cost_range.0).recip(),
            };
            let outcome = options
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
            candidates.retain(|&mut (direct, _)| direct < least);
            if candidates.len() > MAX_CANDIDATES {
                return Ok(None);
            }
        }
        let (index, explored) = best.ok_or(PathError::Unreachable)?;
        let mut scratch = self.cache().label_scratch.lease();
        let cell_path =
            CellPath::of_bends(view, scratch.bends.through(turns.iter().rev().copied()));
        let mut path = self.finish(cell_path, start, ends[index], options);
        path.method = if expanded == 0 {
            Method::StraightLine
        } else {
            Method::JumpPoints
        };
        (path.expanded, path.explored) = (expanded, explored);
        Ok(Some((path, index)))
    }
}
