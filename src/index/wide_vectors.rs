//! Running a loop with the widest vector instructions that most processors have.

/// Calls `work`, compiled for AVX2 if this processor has that. Only what is inlined into `work` gains,
/// so it and all that it calls should be `#[inline(always)]`. The result is the same either way.
#[inline(always)]
pub(crate) fn with_wide_vectors<R>(work: impl FnOnce() -> R) -> R {
    #[cfg(target_arch = "x86_64")]
    {
        #[target_feature(enable = "avx2,popcnt")]
        fn with_avx2<R>(work: impl FnOnce() -> R) -> R {
            work()
        }

        if is_x86_feature_detected!("avx2") && is_x86_feature_detected!("popcnt") {
            #[expect(unsafe_code, reason = "a default build may assume only SSE2")]
            // SAFETY: the processor has the features that the function is compiled for.
            return unsafe { with_avx2(work) };
        }
    }
    work()
}
