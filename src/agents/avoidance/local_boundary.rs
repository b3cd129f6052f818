//! The walls near an agent, as half-planes that limit its velocity.

use bevy::prelude::*;
use smallvec::SmallVec;

use super::linear_program::{HalfPlane, nearest_allowed};
use crate::model::Wall;

#[derive(Clone, Debug, Default)]
pub(super) struct LocalBoundary {
    pub half_planes: SmallVec<[HalfPlane; 4]>,
    /// Leads out of any wall that the agent overlaps already.
    pub push_out: Vec2,
}

impl LocalBoundary {
    /// Keeps the agent out of `wall` for a substep of `seconds`.
    pub fn add_wall(&mut self, Wall { toward, gap }: Wall, seconds: f32) {
        self.push_out += toward * gap.min(0.0);
        self.half_planes.push(HalfPlane {
            toward,
            max_speed: gap.max(0.0) / seconds,
        });
    }

    /// Whether the walls leave little of `velocity`.
    #[inline]
    pub fn holds_back(&self, velocity: Vec2) -> bool {
        nearest_allowed(velocity, &self.half_planes).dot(velocity) < 0.2 * velocity.length_squared()
    }

    /// Keeps an agent at `point` within `leeway` of `anchor`.
    pub fn add_tether(&mut self, point: Vec2, anchor: Vec2, leeway: f32, seconds: f32) {
        if let Some(toward) = (point - anchor).try_normalize() {
            self.add_wall(
                Wall {
                    toward,
                    gap: leeway - point.distance(anchor),
                },
                seconds,
            );
        }
    }
}
