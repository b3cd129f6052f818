//! Carrying what rounding takes off each move, as Kahan summation does.
//!
//! At 100,000 units from the origin an `f32` has steps of 0.008, and a shorter move would be lost.

use bevy::prelude::*;

/// A body's move is rounded ahead of the game if it is shorter than this many steps of an `f32`.
const MIN_EXACT_STEPS: f32 = 4.0;

/// A steered agent corrects an error of this share of a cell without noticing it.
const NEGLIGIBLE: f32 = 2e-5;

/// How far an agent has gone beyond the position that an `f32` can hold.
#[derive(Clone, Copy, Debug, Default, Deref)]
pub(super) struct Remainder(Vec3);

impl Remainder {
    /// Where `shift` leads from `position`.
    #[inline]
    pub fn add(&mut self, position: Vec3, shift: Vec3) -> Vec3 {
        let shift = shift + self.0;
        let reached = position + shift;
        self.0 = shift - (reached - position);
        reached
    }

    /// Forgets it where positions are so precise, beside `scale`, that rounding does no harm.
    #[inline]
    pub fn drop_if_negligible(&mut self, position: Vec3, scale: f32) {
        if spacing(position) < scale * NEGLIGIBLE {
            self.0 = Vec3::ZERO;
        }
    }

    /// The velocity to ask of a game that will add it to `position`, so that on average it makes
    /// `velocity`. It differs only where rounding would take much of the move.
    pub fn round_velocity(&mut self, position: Vec3, velocity: Vec3, seconds: f32) -> Vec3 {
        let shift = velocity * seconds;

        if shift == Vec3::ZERO || shift.length() >= spacing(position) * MIN_EXACT_STEPS {
            return velocity;
        }
        (self.add(position, shift) - position) / seconds
    }
}

/// The most that lies between a position and the next that an `f32` can hold.
#[inline]
fn spacing(position: Vec3) -> f32 {
    position.abs().max_element() * f32::EPSILON
}
