//! Asking for memory before it is needed.

/// Hints that `items[index]` will be read soon. The index need not be in range.
#[inline(always)]
pub(crate) fn prefetch<T>(items: &[T], index: usize) {
    let address = items.as_ptr().wrapping_add(index);
    #[cfg(target_arch = "x86_64")]
    #[expect(unsafe_code, reason = "the standard library's safe hint is not stable")]
    // SAFETY: SSE is part of x86-64, and a prefetch neither reads a value nor faults on any address.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(address.cast());
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = address;
}
