//! Validates paths step by step, and compares their costs with the optimum.

use std::fmt;

use bevy_navgraph::prelude::*;

use super::Result;
use crate::maps::{Node, Query, Space};

/// How far a reported cost, an `f32`, may be from the sum of its steps, as a fraction.
const TOLERANCE: f64 = 1e-5;

/// How one implementation's paths compare with the cheapest.
#[derive(Clone, Copy, Default)]
pub struct PathQuality {
    paths: u32,
    /// The sum, over the paths, of the fraction by which each exceeds the optimum.
    excess: f64,
    /// Paths with a step that the map forbids, or with the wrong ends.
    illegal: u32,
    /// Queries that have a path, and got none.
    missed: u32,
}

impl PathQuality {
    /// Validates and counts a path. Returns its cost, if there is one and it is legal.
    pub fn add(
        &mut self,
        space: &impl Space,
        query: Query,
        cheapest: Option<u32>,
        nodes: Option<&[Node]>,
    ) -> Option<u64> {
        let Some(nodes) = nodes else {
            self.missed += u32::from(cheapest.is_some());
            return None;
        };
        let mut is_legal = cheapest.is_some()
            && nodes.first() == Some(&query.start)
            && nodes.last() == Some(&query.goal);
        let mut cost = 0;
        for pair in nodes.windows(2) {
            let step = space.step(pair[0], pair[1]);
            is_legal &= step.is_some();
            cost += u64::from(step.unwrap_or_else(|| space.heuristic(pair[0], pair[1])));
        }
        self.illegal += u32::from(!is_legal);
        if let Some(cheapest) = cheapest.filter(|&cheapest| cheapest > 0) {
            self.paths += 1;
            self.excess += cost as f64 / f64::from(cheapest) - 1.0;
        }
        is_legal.then_some(cost)
    }

    /// As [`Self::add`], but fails unless the path is legal, costs what it claims, and costs at
    /// most `bound` times the cheapest.
    pub fn add_ours<S: Space>(
        &mut self,
        space: &S,
        query: Query,
        cheapest: Option<u32>,
        bound: f32,
        result: &std::result::Result<NavPath, PathError>,
    ) -> Result {
        let (start, goal) = (space.place(query.start), space.place(query.goal));
        let wrong = |fault: String| Err(format!("from {start} to {goal}: {fault}").into());
        let (path, cheapest) = match (result, cheapest) {
            (Ok(path), Some(cheapest)) => (path, cheapest),
            (Err(PathError::Unreachable), None) => return Ok(()),
            (Err(error), _) => return wrong(format!("wrongly failed with \"{error}\"")),
            (Ok(_), None) => return wrong("found a path where there is none".into()),
        };
        let nodes = space.path_nodes(path);
        let Some(walked) = self.add(space, query, Some(cheapest), Some(&nodes)) else {
            return wrong("the path cannot be walked".into());
        };
        let (walked, cheapest) = (walked as f64 / S::UNIT, f64::from(cheapest) / S::UNIT);
        if !Self::is_same_cost(path.cost(), walked) {
            return wrong(format!("claims {}, and costs {walked}", path.cost()));
        }
        if walked > cheapest * f64::from(bound.max(1.0)) * (1.0 + TOLERANCE) {
            return wrong(format!("costs {walked}, and the cheapest {cheapest}"));
        }
        Ok(())
    }

    /// Fails unless one of our paths is legal and costs what it claims. For a query whose optimal
    /// cost is not known.
    pub fn check_legal(
        space: &impl Space,
        query: Query,
        result: &std::result::Result<NavPath, PathError>,
    ) -> Result {
        Self::default().add_ours(space, query, Some(u32::MAX), 1.0, result)
    }

    /// Whether a cost that we reported is the true one.
    pub fn is_same_cost(reported: f32, truth: f64) -> bool {
        (f64::from(reported) - truth).abs() <= truth * TOLERANCE
    }

    /// The mean share by which paths cost more than the cheapest.
    pub fn excess(&self) -> f64 {
        self.excess / f64::from(self.paths.max(1))
    }

    pub fn merge(self, other: Self) -> Self {
        Self {
            paths: self.paths + other.paths,
            excess: self.excess + other.excess,
            illegal: self.illegal + other.illegal,
            missed: self.missed + other.missed,
        }
    }
}

impl fmt::Display for PathQuality {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut parts = Vec::new();
        if self.excess().abs() > TOLERANCE {
            parts.push(format!("{:+.2}%", self.excess() * 100.0));
        } else if self.paths > 0 {
            parts.push("exact".into());
        }
        for (count, what) in [(self.illegal, "illegal"), (self.missed, "not found")] {
            if count > 0 {
                parts.push(format!("{count} {what}"));
            }
        }
        f.write_str(&parts.join(", "))
    }
}

#[cfg(test)]
mod tests {
    use bevy::prelude::{IVec2, UVec2, default};

    use super::*;
    use crate::{maps::ByteGrid, peers::baseline};

    /// A 3×3 grid whose middle cell has this cost.
    fn map(middle: u8) -> ByteGrid {
        ByteGrid::from_fn(
            UVec2::splat(3),
            |cell| if cell == IVec2::ONE { middle } else { 1 },
        )
    }

    /// Finds a path across the middle of one grid, and validates it on another.
    fn check_across_middle(
        searched: u8,
        walked: u8,
        bound: f32,
    ) -> std::result::Result<(), String> {
        let (start, goal, truth) = (IVec2::new(0, 1), IVec2::new(2, 1), map(walked));
        let result = map(searched).nav().find_path(start, goal, &default());
        let query = Query {
            start: truth.node(start),
            goal: truth.node(goal),
        };
        let cheapest = baseline::astar(&truth, query).map(|found| found.1);
        let outcome = PathQuality::default().add_ours(&truth, query, cheapest, bound, &result);
        outcome.map_err(|error| error.to_string())
    }

    #[test]
    fn a_path_through_a_wall_or_past_its_corner_fails() {
        assert!(
            check_across_middle(1, 0, 9.0)
                .unwrap_err()
                .contains("cannot be walked")
        );
        assert!(
            check_across_middle(9, 0, 9.0)
                .unwrap_err()
                .contains("cannot be walked")
        );
    }

    #[test]
    fn a_false_cost_fails() {
        assert!(
            check_across_middle(1, 2, 9.0)
                .unwrap_err()
                .contains("claims 2")
        );
    }

    #[test]
    fn a_detour_passes_only_within_the_bound() {
        assert!(
            check_across_middle(0, 1, 1.0)
                .unwrap_err()
                .contains("the cheapest 2")
        );
        assert_eq!(check_across_middle(0, 1, 2.0), Ok(()));
    }
}
