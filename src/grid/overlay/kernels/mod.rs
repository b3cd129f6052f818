//! The loops that take most of a search's time. Each has a version for AVX2, since the compiler's own
//! vectors for them take twice as long, and one for every other processor.

#[cfg(target_arch = "x86_64")]
mod avx2;

use super::lanes::{LANES, Lanes, UNREACHED, each_lane, lesser};

#[derive(Clone, Copy)]
#[repr(align(32))]
pub(super) struct Aligned<T>(pub Lanes<T>);

/// Evaluates to the AVX2 version of a function where it can run, and otherwise to the portable one.
macro_rules! fastest {
    ($name:ident $arguments:tt) => {{
        #[cfg(target_arch = "x86_64")]
        if is_x86_feature_detected!("avx2") {
            #[expect(unsafe_code, reason = "a default build may assume only SSE2")]
            // SAFETY: the processor has the feature that the function is compiled for.
            return unsafe { avx2::$name $arguments };
        }
        portable::$name $arguments
    }};
}

/// Costs of which each byte counts one of two weights. The greatest stands for no way at all.
#[inline(always)]
pub(super) fn read_narrow(Aligned(costs): &Aligned<u16>, [low, high]: [i16; 2]) -> Lanes {
    each_lane(|lane| match i32::from(costs[lane]) {
        0xffff => UNREACHED,
        cost => ((cost & 255) * i32::from(low) + (cost >> 8) * i32::from(high)).into(),
    })
}

/// For each lane, the least of the costs of `rows`, each of which is an index for `read` and a cost to add.
#[inline(always)]
pub(super) fn least_of_rows(
    rows: &[(usize, f64)],
    unit: f64,
    read: impl Fn(usize) -> Lanes,
) -> Lanes {
    let mut lowest = [UNREACHED; LANES];
    for &(index, cost) in rows {
        let across = read(index);
        lowest = each_lane(|lane| lesser(across[lane] * unit + cost, lowest[lane]));
    }
    lowest
}

/// As [`least_of_rows`] with [`read_narrow`].
#[inline(always)]
pub(super) fn least_of_narrow_rows(
    table: &[Aligned<u16>],
    weights: [i16; 2],
    rows: &[(usize, f64)],
    unit: f64,
) -> Lanes {
    fastest!(least_of_narrow_rows(table, weights, rows, unit))
}

/// For each lane, the most by which a column falls short of its goal or, if it `exceeds`, is above it.
#[inline(always)]
pub(super) fn greatest_gap(columns: &[Aligned<u16>], goals: &[u16], exceeds: bool) -> Lanes<u16> {
    fastest!(greatest_gap(columns, goals, exceeds))
}

mod portable {
    use super::{Aligned, LANES, Lanes, each_lane, least_of_rows, read_narrow};

    #[inline(never)]
    pub fn least_of_narrow_rows(
        table: &[Aligned<u16>],
        weights: [i16; 2],
        rows: &[(usize, f64)],
        unit: f64,
    ) -> Lanes {
        least_of_rows(rows, unit, |index| read_narrow(&table[index], weights))
    }

    #[inline(never)]
    pub fn greatest_gap(columns: &[Aligned<u16>], goals: &[u16], exceeds: bool) -> Lanes<u16> {
        let (mut gaps, flip) = ([0; LANES], u16::from(exceeds).wrapping_neg());
        for (goal, Aligned(own)) in goals.iter().zip(columns) {
            gaps = each_lane(|lane| {
                (goal ^ flip)
                    .saturating_sub(own[lane] ^ flip)
                    .max(gaps[lane])
            });
        }
        gaps
    }
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus};

    use super::*;

    #[test]
    fn every_processor_gets_the_same_results() {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(0);
        let mut value = || match random.random_bool(0.3) {
            true => u16::MAX,
            false => random.random(),
        };
        for count in 0..20 {
            let table: Vec<_> = (0..count)
                .map(|_| Aligned([(); LANES].map(|()| value())))
                .collect();
            let goals: Vec<_> = (0..count).map(|_| value()).collect();
            let rows: Vec<_> = (0..count)
                .map(|row| (row, f64::from(value()) + 0.25))
                .collect();
            assert_eq!(
                least_of_narrow_rows(&table, [2378, 3363], &rows, 7.0),
                portable::least_of_narrow_rows(&table, [2378, 3363], &rows, 7.0)
            );
            for exceeds in [false, true] {
                let portable = portable::greatest_gap(&table, &goals, exceeds);
                assert_eq!(greatest_gap(&table, &goals, exceeds), portable);
            }
        }
    }
}
