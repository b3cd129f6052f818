//! Leaving a crowd alone while nobody in it has anything to do.

use bevy::prelude::*;

use super::{Steering, homing::Home};
use crate::agents::{Stepping, idle::Awake};

#[derive(Default)]
pub(in crate::agents) struct CrowdRest {
    is_asleep: bool,
    /// On a frame that takes no time, even agents that overlap stay where they are.
    last_frame_took_time: bool,
}

/// Whether any agent needs steering. One that does may push any other, so then all are steered.
pub(in crate::agents) fn is_crowd_awake(
    awake: Query<(), (With<Steering>, Without<Stepping>, Awake)>,
    crowd: Query<&Steering, Without<Stepping>>,
    time: Res<Time>,
    mut rest: Local<CrowdRest>,
) -> bool {
    rest.is_asleep = crowd.is_empty()
        || awake.is_empty()
            && (rest.is_asleep
                || rest.last_frame_took_time && crowd.iter().all(Steering::is_at_rest));
    rest.last_frame_took_time = !time.delta().is_zero();
    !rest.is_asleep
}

impl Steering {
    fn is_at_rest(&self) -> bool {
        self.body.solver.velocity == Vec2::ZERO
            && !self.body.solver.is_in_traffic
            && self.give_way.is_none()
            && self.home.as_deref().is_none_or(Home::is_settled)
    }
}
