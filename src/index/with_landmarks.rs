//! Strengthening a search's own heuristic with ALT.

use super::landmarks::AltHeuristic;
use crate::search::{Cost, Node, Target};

/// The highest estimate that a scaled heuristic gives: within what [`Target::estimate`] allows.
const MAX_ESTIMATE: i64 = 200_000_000_000_000_000;

/// Converts a cost from the landmarks' unit to the search's.
pub(crate) trait Scale: Copy {
    fn apply(self, cost: Cost) -> Cost;
}

/// The search counts in the landmarks' own unit.
#[derive(Clone, Copy)]
pub(crate) struct SameUnit;

impl Scale for SameUnit {
    #[inline(always)]
    fn apply(self, cost: Cost) -> Cost {
        cost
    }
}

impl Scale for f64 {
    #[inline(always)]
    fn apply(self, cost: Cost) -> Cost {
        capped_estimate(cost as i64 as f64 * self)
    }
}

/// An estimate as an integer that a search can add to any cost.
#[inline(always)]
pub(crate) fn capped_estimate(estimate: f64) -> Cost {
    (estimate as i64).min(MAX_ESTIMATE) as Cost
}

/// A target whose estimate is the greater of its own and ALT's, if there are landmarks.
pub(crate) struct WithLandmarks<'a, T, S, const AHEAD: usize> {
    pub target: T,
    pub alt: Option<AltHeuristic<'a>>,
    pub scale: S,
    /// The offsets from an expanded node to those whose distances the next expansions will read.
    pub prefetch_offsets: [i32; AHEAD],
}

impl<T: Target, S: Scale, const AHEAD: usize> Target for WithLandmarks<'_, T, S, AHEAD> {
    #[inline(always)]
    fn is_goal(&self, node: Node) -> bool {
        self.target.is_goal(node)
    }

    #[inline(always)]
    fn estimate(&self, node: Node) -> Cost {
        let own = self.target.estimate(node);
        match &self.alt {
            Some(alt) => own.max(self.scale.apply(alt.estimate(node))),
            None => own,
        }
    }

    #[inline(always)]
    fn prefetch(&self, node: Node) {
        if let Some(alt) = &self.alt {
            for offset in self.prefetch_offsets {
                alt.prefetch(node.wrapping_add_signed(offset));
            }
        }
    }
}
