//! What an agent's acceleration and turn rate allow.

use bevy::prelude::*;

use crate::agents::{NavAgent, facing::angle_between};

/// The share of its acceleration that an agent plans to brake with. The rest makes up for whole frames.
const BRAKING: f32 = 0.8;

impl NavAgent {
    pub(in crate::agents) fn has_momentum(&self) -> bool {
        self.acceleration.is_finite() || self.turn_rate.is_finite()
    }

    /// The highest speed from which it can slow to `then` within `distance`.
    pub(in crate::agents) fn speed_before(&self, distance: f32, then: f32) -> f32 {
        match self.acceleration.is_finite() {
            true => (then * then + 2.0 * BRAKING * self.acceleration * distance).sqrt(),
            false => f32::INFINITY,
        }
    }

    /// The speed at which it can go from one direction to another and swing about `leeway` wide.
    pub(super) fn cornering_speed(&self, from: Vec2, to: Vec2, leeway: f32) -> f32 {
        let sharpness = 1.0 - from.normalize_or_zero().dot(to.normalize_or_zero());
        (self.acceleration * leeway / sharpness.max(1e-6)).sqrt()
    }

    /// The velocity nearest `wanted` that can follow `last`. Turns `heading` towards it, and goes
    /// slowly enough not to circle a point that is `distance` away.
    pub(super) fn restrain(
        &self,
        mut wanted: Vec2,
        last: Vec2,
        heading: &mut Option<Vec2>,
        distance: f32,
        seconds: f32,
    ) -> Vec2 {
        if self.turn_rate.is_finite()
            && let Some(direction) = wanted.try_normalize()
        {
            let old = heading.unwrap_or(direction);
            let (angle, max_angle) = (angle_between(old, direction), self.turn_rate * seconds);
            if angle.abs() <= max_angle {
                *heading = Some(direction);
            } else {
                let (sin, cos) = ops::sin_cos(max_angle.copysign(angle));
                let new = Vec2::new(cos, sin).rotate(old).normalize();
                let tightest = self.turn_rate * distance / (2.0 * new.perp_dot(direction).abs());
                wanted = new * wanted.dot(new).min(tightest).max(0.0);
                *heading = Some(new);
            }
        }
        match self.acceleration.is_finite() {
            true => last + (wanted - last).clamp_length_max(self.acceleration * seconds),
            false => wanted,
        }
    }
}
