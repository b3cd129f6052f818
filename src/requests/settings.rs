//! What a game may choose about how requests are answered.

use std::time::Duration;

use bevy::prelude::*;

use crate::search::SearchSettings;

/// How requests are answered. Any of it may be changed on any frame.
#[derive(Resource, Clone, Debug, PartialEq, Reflect)]
#[reflect(Resource, Default)]
pub struct NavSettings {
    /// For requests that set none of their own. Changing it re-plans them.
    pub search: SearchSettings,
    /// Where searches run.
    pub execution: Execution,
    /// How long a frame may spend on requests: on taking them in and delivering answers, and, without
    /// threads, on searching. What is left over waits for the next frame.
    pub frame_budget: Duration,
    /// While a map keeps changing, the frames between one request's checks for a cheaper route, or
    /// its tries after failing.
    pub recheck_interval: u32,
}

impl Default for NavSettings {
    fn default() -> Self {
        Self {
            search: default(),
            execution: default(),
            frame_budget: Duration::from_millis(2),
            recheck_interval: 30,
        }
    }
}

/// Where searches run, and when their answers come.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Reflect)]
#[non_exhaustive]
pub enum Execution {
    /// On Bevy's async compute pool. Where there are no threads, as on the web, it is [`Self::InFrame`].
    #[default]
    Background,
    /// On the main thread, within the frame budget.
    InFrame,
    /// For lockstep and replays: the same inputs give the same routes on the same tick.
    ///
    /// Answers come in the order asked, exactly `delay` runs of the schedule later, and the frame
    /// waits for them if it must. No index is used.
    Deterministic {
        /// How many ticks the workers have. With 0, an answer comes on the tick that asked.
        delay: u32,
    },
}

impl Execution {
    pub(crate) fn is_deterministic(self) -> bool {
        matches!(self, Self::Deterministic { .. })
    }
}
