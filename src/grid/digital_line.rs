//! Straight lines made of a grid's own steps.

use bevy::prelude::*;

use super::movement::Movement;

/// The fewest steps that cover an offset: so many in each of two neighbouring directions, in axial
/// coordinates. On open ground every order of them costs the same.
#[derive(Clone, Copy)]
pub(super) struct DigitalLine {
    steps: [IVec2; 2],
    /// The number of steps in all.
    pub len: i32,
    /// How many of them are the second of `steps`.
    seconds: i32,
    /// The error that Bresenham's algorithm starts with, from 0 up to `len`.
    phase: i32,
}

impl DigitalLine {
    #[inline]
    pub fn new(movement: Movement, offset: IVec2) -> Self {
        let (sign, size) = (offset.signum(), offset.abs());
        let (across, along) = (sign.with_y(0), sign.with_x(0));
        // The third axis of hexagons runs where the axial coordinates have opposite signs.
        let has_diagonal = movement.has_diagonals() || movement.layout.is_hex() && sign.x != sign.y;
        let (steps, len, seconds) = match has_diagonal {
            true if size.x > size.y => ([across, sign], size.x, size.y),
            true => ([along, sign], size.y, size.x),
            false => ([across, along], size.x + size.y, size.y),
        };
        Self {
            steps,
            len,
            seconds,
            phase: len / 2,
        }
    }

    /// Shifts the line sideways, by less than a cell, so that it begins with `step` if it has one.
    pub fn starting_with(mut self, step: IVec2) -> Self {
        let firsts = self.len - self.seconds;
        if step == self.steps[1] && self.seconds > 0 {
            self.phase = self.phase.max(firsts);
        } else if step == self.steps[0] && firsts > 0 {
            self.phase = self.phase.min(firsts - 1);
        }
        self
    }

    /// As [`Self::starting_with`], for the last step.
    pub fn ending_with(self, step: IVec2) -> Self {
        self.reversed().starting_with(step).reversed()
    }

    /// The same steps, in the opposite order.
    fn reversed(self) -> Self {
        Self {
            phase: self.len - 1 - self.phase,
            ..self
        }
    }

    /// Each of the two directions, and how often it is taken.
    #[inline]
    pub fn runs(self) -> [(IVec2, i32); 2] {
        [
            (self.steps[0], self.len - self.seconds),
            (self.steps[1], self.seconds),
        ]
    }

    /// How many of its first `steps` are in the second direction.
    #[inline]
    pub fn seconds_in(self, steps: i32) -> i32 {
        ((i64::from(self.phase) + i64::from(steps) * i64::from(self.seconds)) / i64::from(self.len))
            as i32
    }

    /// For each step, whether it is in the second direction. They are mixed as evenly as can be
    /// (Bresenham, 1965).
    #[inline]
    pub fn takes_second(self) -> impl Iterator<Item = bool> {
        let mut error = self.phase;
        (0..self.len).map(move |_| {
            error += self.seconds;
            let is_second = error >= self.len;
            error -= std::hint::select_unpredictable(is_second, self.len, 0);
            is_second
        })
    }

    #[inline]
    pub fn steps(self) -> impl Iterator<Item = IVec2> {
        self.takes_second()
            .map(move |is_second| self.steps[usize::from(is_second)])
    }

    /// The first step of a consistent digital ray (Chun, Korman, Nöllenburg and Tokuyama, 2009).
    ///
    /// Taking the first of [`Self::steps`] afresh from each cell would never take the rarer direction
    /// until it had caught up. Here the threshold for it follows the van der Corput sequence, so such
    /// a walk strays only by the logarithm of its length.
    #[inline]
    pub fn ray_step(self) -> IVec2 {
        let threshold = u64::from((self.len as u32).reverse_bits()) * self.len as u64;
        self.steps[usize::from((self.seconds as u64) << 32 > threshold)]
    }
}
