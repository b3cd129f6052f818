//! When stepping agents step.

use std::time::Duration;

use bevy::prelude::*;

/// The most frames that a step asked for by the game waits for paths.
const MAX_WAIT: u32 = 30;

/// When the agents with [`Stepping`](super::Stepping) take a step. The default is four times a second.
/// No frame has more than one.
#[derive(Resource, Clone, Debug, PartialEq, Reflect)]
#[reflect(Resource, Default, PartialEq)]
pub struct StepClock {
    /// The time between steps. With `None` there are only those that [`Self::step`] asks for.
    pub interval: Option<Duration>,
    /// How long an agent takes to slide to its new cell, at most the interval. With zero it jumps.
    pub glide: Duration,
    since_step: Duration,
    asked: u32,
    waited: u32,
    steps: u64,
    /// Whether the last step has been put off for a frame on some map.
    #[reflect(ignore)]
    pub(super) is_put_off: bool,
}

impl Default for StepClock {
    fn default() -> Self {
        Self::every(Duration::from_millis(250))
    }
}

impl StepClock {
    /// Steps on a timer, with each slide lasting until the next.
    pub fn every(interval: Duration) -> Self {
        Self {
            interval: Some(interval),
            glide: interval,
            ..Self::manual()
        }
    }

    /// Steps only when the game says so. Agents jump from cell to cell.
    pub fn manual() -> Self {
        Self {
            interval: None,
            glide: Duration::ZERO,
            since_step: Duration::ZERO,
            asked: 0,
            waited: 0,
            steps: 0,
            is_put_off: false,
        }
    }

    /// Sets [`Self::glide`].
    pub fn with_glide(mut self, glide: Duration) -> Self {
        self.glide = glide;
        self
    }

    /// Asks for one more step. So that no agent misses its turn, it waits for the last slide to end,
    /// and up to 30 frames for paths that are being searched for.
    pub fn step(&mut self) {
        self.asked = self.asked.saturating_add(1);
    }

    /// How many steps have been taken.
    pub fn steps(&self) -> u64 {
        self.steps
    }

    /// Whether every step that was asked for has been taken, and every slide has ended.
    pub fn is_at_rest(&self) -> bool {
        self.asked == 0 && self.share() == 1.0 && !self.is_put_off
    }

    fn slide_time(&self) -> Duration {
        self.glide.min(self.interval.unwrap_or(Duration::MAX))
    }

    /// How far the last step's slide has got, from 0 to 1.
    pub(super) fn share(&self) -> f32 {
        match self.steps > 0 && self.since_step < self.slide_time() {
            true => self.since_step.div_duration_f32(self.slide_time()),
            false => 1.0,
        }
    }

    /// Returns whether this frame has a step.
    pub(super) fn tick(&mut self, delta: Duration, is_awaiting_paths: bool) -> bool {
        self.since_step = self.since_step.saturating_add(delta);
        if self.is_put_off {
            return false;
        }
        if let Some(interval) = self.interval
            && self.since_step >= interval
            && !delta.is_zero()
        {
            self.since_step = (self.since_step - interval).min(interval / 4);
        } else if self.asked == 0 || self.share() < 1.0 {
            return false;
        } else if is_awaiting_paths && self.waited < MAX_WAIT {
            self.waited += 1;
            return false;
        } else {
            self.asked -= 1;
            self.waited = 0;
            self.since_step = Duration::ZERO;
        }
        self.steps += 1;
        true
    }
}
