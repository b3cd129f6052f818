//! One bit for each node, readable many at a time from any position.

/// Bits of padding at each end, so that a window may hang over either.
const MARGIN: usize = 64;

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Bits(Vec<u8>);

impl Bits {
    /// How many bits of a window are sure to be real: one unaligned word, less the shift.
    pub const WINDOW: usize = 56;

    pub fn new(len: usize) -> Self {
        Self(vec![0; (len + 3 * MARGIN) / 8])
    }

    /// Every bit set, those of the padding too.
    pub fn full(len: usize) -> Self {
        Self(vec![u8::MAX; (len + 3 * MARGIN) / 8])
    }

    pub fn bytes(&self) -> usize {
        self.0.len()
    }

    #[inline(always)]
    pub fn get(&self, index: usize) -> bool {
        self.0[(index + MARGIN) / 8] >> (index % 8) & 1 == 1
    }

    #[inline]
    pub fn flip(&mut self, index: usize) {
        self.0[(index + MARGIN) / 8] ^= 1 << (index % 8);
    }

    #[inline(always)]
    fn word(&self, byte: usize) -> u64 {
        u64::from_le_bytes(self.0[byte..byte + 8].try_into().expect("eight bytes"))
    }

    /// The bits from `first` up, with `first` lowest. Beyond the window come real bits, then zeros.
    #[inline(always)]
    pub fn upward(&self, first: usize) -> u64 {
        self.word((first + MARGIN) / 8) >> (first % 8)
    }

    /// The bits from `last` down, with `last` highest.
    #[inline(always)]
    pub fn downward(&self, last: usize) -> u64 {
        self.word((last + MARGIN) / 8 - 7) << (7 - last % 8)
    }

    /// As [`Self::upward`] from `first + offset`, which may lie off either end, where all is zero.
    #[inline]
    pub fn window(&self, first: usize, offset: isize) -> u64 {
        match (first + MARGIN).checked_add_signed(offset) {
            Some(bit) if bit / 8 + 8 <= self.0.len() => self.word(bit / 8) >> (bit % 8),
            _ => 0,
        }
    }

    /// Overwrites `len` bits, a window at most, and returns those that changed.
    #[inline]
    pub fn write(&mut self, first: usize, len: usize, bits: u64) -> u64 {
        let byte = (first + MARGIN) / 8;
        let changed = (self.upward(first) ^ bits) & ((1 << len) - 1);
        let word = self.word(byte) ^ changed << (first % 8);
        self.0[byte..byte + 8].copy_from_slice(&word.to_le_bytes());
        changed
    }

    /// Cuts a range into windows: the first index and the length of each.
    pub fn windows(range: std::ops::Range<usize>) -> impl Iterator<Item = (usize, usize)> {
        let end = range.end;
        range
            .step_by(Self::WINDOW)
            .map(move |first| (first, Self::WINDOW.min(end - first)))
    }

    /// The positions of a word's set bits.
    #[inline(always)]
    pub fn ones(mut word: u64) -> impl Iterator<Item = usize> {
        std::iter::from_fn(move || {
            (word != 0).then(|| {
                let position = word.trailing_zeros() as usize;
                word &= word - 1;
                position
            })
        })
    }
}
