//! Requests that go by posts: `via`, `looping` and `walk`.
//!
//! One search finds every leg that is left, and joins them into one path on which the posts are marked.
//! So an agent does not slow down for a post, and an edit anywhere ahead is noticed as on any path. Each
//! point of a given path is a post, which is not reported. A loop is planned to the end of its next lap,
//! and again each time that it turns.

mod advance;
mod given;
mod plan;
mod progress;

pub(super) use plan::LegPlanner;
pub(super) use progress::PostCount;
pub use progress::ViaProgress;

use super::PathRequest;

impl PathRequest {
    /// Whether its path is more than the cheapest to its goal.
    #[inline]
    pub(super) fn has_itinerary(&self) -> bool {
        !self.via.is_empty() || self.looping || self.given.is_some()
    }

    /// How many legs lead to the goal.
    pub(crate) fn legs_per_lap(&self) -> u32 {
        let given = self.given.as_ref().and_then(|given| given.get());
        given.map_or(self.via.len() + 1, |path| path.points().len()) as u32
    }

    /// The post to which a loop must be planned, once `passed` are behind its agent.
    pub(crate) fn end_of_next_lap(&self, passed: u32) -> u32 {
        (passed / self.legs_per_lap())
            .saturating_add(2)
            .saturating_mul(self.legs_per_lap())
    }

    /// The most that its whole path may cost. A loop's range is for each lap.
    #[inline]
    pub(crate) fn total_range(&self) -> f32 {
        if self.looping {
            f32::INFINITY
        } else {
            self.range
        }
    }
}
