//! The plugin that a game adds.

use bevy::{
    ecs::schedule::{InternedScheduleLabel, ScheduleLabel},
    prelude::*,
};

use crate::{NavSystems, agents, requests, world};

/// Answers [`PathRequest`](crate::requests::PathRequest)s, stamps obstacles and moves agents.
///
/// It needs no renderer: `MinimalPlugins` are enough.
#[derive(Clone, Debug)]
pub struct NavGraphPlugin {
    schedule: InternedScheduleLabel,
}

impl NavGraphPlugin {
    /// Runs [`NavSystems`] in `schedule`, such as `FixedUpdate`. The default is `Update`.
    pub fn new(schedule: impl ScheduleLabel) -> Self {
        Self {
            schedule: schedule.intern(),
        }
    }
}

impl Default for NavGraphPlugin {
    fn default() -> Self {
        Self::new(Update)
    }
}

impl Plugin for NavGraphPlugin {
    fn build(&self, app: &mut App) {
        use NavSystems::{Collect, Deliver, Move, SyncMap};
        app.configure_sets(self.schedule, (SyncMap, Collect, Deliver, Move).chain());
        world::build(app, self.schedule);
        requests::build(app, self.schedule);
        agents::build(app, self.schedule);
    }
}
