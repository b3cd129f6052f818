//! The kernels, for AVX2.

#![expect(
    unsafe_code,
    reason = "the standard library has no safe cast between arrays and vectors"
)]

use std::{arch::x86_64::*, mem::transmute};

use super::{Aligned, Lanes, UNREACHED};

#[target_feature(enable = "avx2")]
pub fn least_of_narrow_rows(
    table: &[Aligned<u16>],
    [low, high]: [i16; 2],
    rows: &[(usize, f64)],
    unit: f64,
) -> Lanes {
    let weights = _mm256_set1_epi32(i32::from(high) << 16 | i32::from(low));
    let (unit, no_way) = (_mm256_set1_pd(unit), _mm256_set1_epi16(255));
    let mut lowest = [_mm256_set1_pd(UNREACHED); 4];
    for &(index, cost) in rows {
        // SAFETY: both are 32 bytes, and any bits are valid in either.
        let halves = unsafe { transmute::<Lanes<u16>, [__m128i; 2]>(table[index].0) };
        for (half, lowest) in halves.into_iter().zip(lowest.as_chunks_mut::<2>().0) {
            let bytes = _mm256_cvtepu8_epi16(half);
            let sums = _mm256_cvtepi32_ps(_mm256_madd_epi16(bytes, weights));
            // All ones is not a number, and the minimum then takes its second argument.
            let sums = _mm256_or_ps(sums, _mm256_castsi256_ps(_mm256_cmpeq_epi32(bytes, no_way)));
            let quarters = [
                _mm256_castps256_ps128(sums),
                _mm256_extractf128_ps::<1>(sums),
            ];
            for (quarter, lowest) in quarters.into_iter().zip(lowest) {
                let across = _mm256_mul_pd(_mm256_cvtps_pd(quarter), unit);
                *lowest = _mm256_min_pd(_mm256_add_pd(across, _mm256_set1_pd(cost)), *lowest);
            }
        }
    }
    // SAFETY: both are 128 bytes, and any bits are valid in either.
    unsafe { transmute::<[__m256d; 4], Lanes>(lowest) }
}

#[target_feature(enable = "avx2")]
pub fn greatest_gap(columns: &[Aligned<u16>], goals: &[u16], exceeds: bool) -> Lanes<u16> {
    let mut gaps = _mm256_setzero_si256();
    for (&goal, Aligned(own)) in goals.iter().zip(columns) {
        // SAFETY: both are 32 bytes, and any bits are valid in either.
        let own = unsafe { transmute::<Lanes<u16>, __m256i>(*own) };
        let goal = _mm256_set1_epi16(goal.cast_signed());
        let gap = match exceeds {
            true => _mm256_subs_epu16(own, goal),
            false => _mm256_subs_epu16(goal, own),
        };
        gaps = _mm256_max_epu16(gaps, gap);
    }
    // SAFETY: as above.
    unsafe { transmute::<__m256i, Lanes<u16>>(gaps) }
}
