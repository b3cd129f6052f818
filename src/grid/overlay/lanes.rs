//! A value for each cell of a row or a side, in loops that compile to vector instructions.
//!
//! Costs are whole numbers held in `f64`: that is exact, and every processor has a vector minimum for it.

pub(super) const LANES: usize = 16;

pub(super) type Lanes<T = f64> = [T; LANES];

pub(super) const UNREACHED: f64 = f64::INFINITY;

/// Adding this rounds a cost to a whole number. Unlike a cast, that has a vector instruction.
pub(super) const WHOLE_ROUNDER: f64 = (1_u64 << 52) as f64;

/// A cost without its fraction, which must be below a half.
#[inline(always)]
pub(super) fn whole(cost: f64) -> f64 {
    (cost + WHOLE_ROUNDER) - WHOLE_ROUNDER
}

/// One instruction, unlike [`f64::min`].
#[inline(always)]
pub(super) fn lesser(a: f64, b: f64) -> f64 {
    if a < b { a } else { b }
}

#[inline(always)]
pub(super) fn each_lane<T: Copy + Default>(value: impl Fn(usize) -> T) -> Lanes<T> {
    let mut lanes = [T::default(); LANES];
    for (lane, own) in lanes.iter_mut().enumerate() {
        *own = value(lane);
    }
    lanes
}

#[inline(always)]
pub(super) fn least(lanes: &Lanes) -> f64 {
    let quarter = |at: usize| {
        let low = lesser(lanes[at], lanes[at + 4]);
        lesser(low, lesser(lanes[at + 8], lanes[at + 12]))
    };
    let quarters = [quarter(0), quarter(1), quarter(2), quarter(3)];
    lesser(
        lesser(quarters[0], quarters[2]),
        lesser(quarters[1], quarters[3]),
    )
}

/// A bit for each lane that passes `test`.
#[inline(always)]
pub(super) fn mask(test: impl Fn(usize) -> bool) -> u16 {
    let mut mask = 0_u64;
    for lane in 0..LANES {
        mask |= u64::from(test(lane)).wrapping_neg() & 1 << lane;
    }
    mask as u16
}

#[inline(always)]
pub(super) fn any(test: impl Fn(usize) -> bool) -> bool {
    let mut any = false;
    for lane in 0..LANES {
        any |= test(lane);
    }
    any
}
