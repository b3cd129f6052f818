//! When a request that has no way through searches again, on a map that keeps changing.
//!
//! At a fixed interval, it could meet a door that opens and shuts in the same phase for ever. So the
//! times are scattered, by a hash of what is the same for every peer in lockstep.

use bevy::prelude::*;

/// About this many agents retry at once when a cost falls, in case the opening is brief.
const EARLY_RETRIES: u32 = 4;
/// An agent's chance of that is down to a half after this many in vain, to a third after as many again...
const FADE: u32 = 32;

/// A number that differs unpredictably from one tick, and one requester's position, to the next.
#[derive(Clone, Copy)]
pub(super) struct Jitter(u32);

impl Jitter {
    pub fn new(tick: u64, position: Vec3) -> Self {
        let mix = |hash: u64, word: u64| {
            let product = (hash ^ word).wrapping_mul(0x9E37_79B9_7F4A_7C15);
            product ^ product >> 29
        };
        let words = position.to_array().map(|part| u64::from(part.to_bits()));
        Self((words.into_iter().fold(mix(0, tick), mix) >> 32) as u32)
    }

    /// From half of `interval` to all of it.
    pub fn shorten(self, interval: u32) -> u32 {
        interval - self.0 % (interval / 2 + 1)
    }

    /// Whether to retry early, as one of `candidates`, having done so `in_vain` times already.
    pub fn retries_early(self, candidates: u32, in_vain: u32) -> bool {
        self.0
            .is_multiple_of(candidates.div_ceil(EARLY_RETRIES).max(1) + in_vain / FADE)
    }
}
