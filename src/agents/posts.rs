//! Counting the posts that an agent passes.

use std::ops::Range;

use bevy::prelude::*;

use super::{ViaReached, data::AgentDataItem};
use crate::requests::{Cause, ViaProgress};

impl AgentDataItem<'_, '_> {
    /// Takes in that it has passed these points of its path, and reports the posts among them.
    pub fn pass_posts(
        &mut self,
        progress: &mut Mut<ViaProgress>,
        points: Range<usize>,
        mut report: impl FnMut(ViaReached),
    ) {
        let path = self.path().filter(|path| progress.counts(path));
        let (Some(path), Some(request)) = (path, self.request) else {
            return;
        };
        let passed = path.corridor.iter().take(points.end).skip(points.start);
        let at_start = path.itinerary.map_or(0, |itinerary| itinerary.passed);
        let reached = passed.map(|point| point.post).fold(at_start, u32::max);
        if reached > progress.count.passed {
            for post in (progress.count.passed..reached).filter(|_| !request.via.is_empty()) {
                report(ViaReached {
                    entity: self.entity,
                    index: (post % request.legs_per_lap()) as usize,
                    lap: post / request.legs_per_lap(),
                });
            }
            progress.count.passed = reached;
        }
        let planned_until = path.itinerary.and_then(|itinerary| itinerary.planned_until);
        // A path that may be blocked is being replaced, or waited on.
        if planned_until.is_some_and(|post| post < request.end_of_next_lap(progress.count.passed))
            && !self.is_awaiting_path()
            && !self.follower.cursor.may_be_blocked
        {
            self.follower.request_repath(Cause::LapEnded);
        }
    }
}
