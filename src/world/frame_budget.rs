//! Sharing `NavSettings::frame_budget` among the stages whose work can wait for a later frame.

use std::time::Duration;

use bevy::{ecs::system::SystemParam, platform::time::Instant, prelude::*};

use super::NavSettings;

// Work is counted in rough nanoseconds of a desktop's time, so that lockstep can limit it with no clock.
/// What a stage does whatever the clock says.
const MIN_WORK: u64 = 100_000;
const WORK_BETWEEN_CLOCK_READS: u64 = 10_000;

/// How much of the budget this frame has used.
#[derive(Resource, Default)]
pub(crate) struct TimeSpent(pub Duration);

#[derive(SystemParam)]
pub(crate) struct FrameBudget<'w> {
    pub settings: Res<'w, NavSettings>,
    spent: ResMut<'w, TimeSpent>,
}

impl FrameBudget<'_> {
    /// Gives a stage half of the time that is left, but enough that earlier ones cannot starve it. In
    /// lockstep it gets `lockstep_work` instead.
    pub fn begin(&self, lockstep_work: u64) -> StageBudget {
        let budget = self.settings.frame_budget;
        let time = (budget.saturating_sub(self.spent.0) / 2).max(budget / 8);
        let (work_limit, time) = match self.settings.execution.is_deterministic() {
            true => (lockstep_work, None),
            false => (MIN_WORK, Some(time)),
        };
        StageBudget {
            work: 0,
            work_limit,
            began: Instant::now(),
            time,
        }
    }

    pub fn end(&mut self, stage: &StageBudget) {
        self.charge(stage.began.elapsed());
    }

    /// Counts work that could not wait.
    pub fn charge(&mut self, time: Duration) {
        self.spent.0 += time;
    }
}

/// One stage's share of a frame.
pub(crate) struct StageBudget {
    work: u64,
    /// The work at which it ends, unless the clock allows more.
    work_limit: u64,
    began: Instant,
    /// `None` in lockstep, and once it has run out.
    time: Option<Duration>,
}

impl StageBudget {
    #[inline]
    pub fn spend(&mut self, work: u64) {
        self.work += work;
    }

    #[inline]
    pub fn has_time(&mut self) -> bool {
        if self.work >= self.work_limit {
            self.time.take_if(|time| self.began.elapsed() >= *time);
            if self.time.is_some() {
                self.work_limit = self.work + WORK_BETWEEN_CLOCK_READS;
            }
        }
        self.work < self.work_limit
    }
}
