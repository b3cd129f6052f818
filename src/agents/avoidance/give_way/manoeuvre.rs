//! Carrying out a manoeuvre on one substep.

use bevy::prelude::*;

use super::Manoeuvre;
use crate::agents::avoidance::{agent::RightOfWay, steered_agent::SteeredAgentItem};

/// How far along the way to its refuge an agent aims, in cells.
const LOOKAHEAD: f32 = 0.6;

impl SteeredAgentItem<'_, '_> {
    /// Replaces the preferred velocity and the right of way that its path gave it, if it has a manoeuvre.
    #[inline]
    pub(in crate::agents::avoidance) fn give_way(&mut self, seconds: f32) {
        let (settings, steering) = (self.agent.settings, &mut *self.steering);
        let Some(state) = steering
            .give_way
            .as_deref_mut()
            .filter(|_| steering.arrival.is_none())
        else {
            return;
        };
        let Some(manoeuvre) = &mut state.manoeuvre else {
            return;
        };
        let body = &mut steering.body;
        let stopping_speed =
            |distance: f32| (distance / seconds).min(settings.speed_before(distance, 0.0));
        // Of two who move for one priority, the one with less far to go leads.
        let distance_left = match manoeuvre {
            Manoeuvre::Advance(distance) => {
                body.preferred_velocity = body
                    .preferred_velocity
                    .clamp_length_max(stopping_speed(*distance));
                *distance = (*distance - body.preferred_velocity.length() * seconds).max(0.0);
                state.conflict.least_distance.unwrap_or_default()
            }
            Manoeuvre::PullOver { way, order } => {
                let along = way.project(body.disc.centre).along;
                let to_aim = way.point_at(along + steering.scale * LOOKAHEAD) - body.disc.centre;
                let distance = to_aim.length().max(way.length() - along);
                body.preferred_velocity =
                    to_aim.normalize_or_zero() * body.speed.min(stopping_speed(distance));
                body.goal = body.goal.or(Some(way.end()));
                steering.corridor.to_aim = distance;
                self.agent.follower.is_steered = true;
                // It leads the one for whom it is making room.
                *order as f32 * 1e-6
            }
        };
        steering.boost = default();
        if let Some(home) = &mut steering.home {
            home.postpone();
        }
        let is_waiting = body.preferred_velocity.length() < body.speed * 1e-3;
        body.right_of_way = match is_waiting {
            true => RightOfWay::new(i16::MIN, 0, None),
            false => RightOfWay::new(state.priority, 0, Some(distance_left)),
        };
    }
}
