//! Finding the discs near a point, in time that depends on neither their number nor their spread.

use std::ops::Range;

use bevy::math::{IVec2, Vec2};

/// A disc, among those of one layer.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Disc {
    pub centre: Vec2,
    pub radius: f32,
    pub layer: u32,
}

/// The width of a size class's squares, in its largest radius.
const SQUARE: f32 = 4.0;

/// The discs whose radii are within a factor of four, so that a giant does not coarsen everyone's
/// squares.
#[derive(Clone, Copy, Debug)]
struct SizeClass {
    class: u32,
    largest: f32,
}

impl SizeClass {
    fn class_of(radius: f32) -> u32 {
        radius.to_bits() >> 24
    }

    #[inline]
    fn square_at(self, point: Vec2) -> IVec2 {
        let scaled = point * (self.largest * SQUARE).recip();
        // Without SSE4, `floor` is a call.
        let cut = scaled.as_ivec2();
        cut.saturating_sub(IVec2::from(scaled.cmplt(cut.as_vec2())))
    }
}

/// A spatial hash, rebuilt by a counting sort. Squares that are side by side get buckets that are, so
/// a row of them is one run of memory.
#[derive(Default)]
pub(super) struct SpatialHash {
    size_classes: Vec<SizeClass>,
    /// Where each bucket starts in `discs`, and where the last ends.
    starts: Vec<u32>,
    mask: u32,
    discs: Vec<Disc>,
    /// For each disc as it was given, its place in `discs`.
    places: Vec<u32>,
    /// For each place, the bucket and the index as given.
    by_place: Vec<(u32, u32)>,
}

impl SpatialHash {
    #[inline]
    fn bucket(&self, size_class: SizeClass, layer: u32, square: IVec2) -> u32 {
        // The golden ratio keeps any few rows far apart.
        let stride = ((u64::from(self.mask) * 0x9E37_79B9) >> 32) as u32 | 1;
        let layer_offset = (layer ^ size_class.class << 20).wrapping_mul(0x85EB_CA6B) >> 8;
        let row = (square.y as u32)
            .wrapping_mul(stride)
            .wrapping_add(layer_offset);
        row.wrapping_add(square.x as u32) & self.mask
    }

    /// Discs that share a bucket are put in order of `key`, which takes the index of one as it was given.
    /// The order in which they are given then makes no difference.
    pub fn rebuild<K: Ord>(
        &mut self,
        discs: impl ExactSizeIterator<Item = Disc> + Clone,
        key: impl Fn(usize) -> K,
    ) {
        self.size_classes.clear();
        for Disc { radius, .. } in discs.clone() {
            let class = SizeClass::class_of(radius);
            match self
                .size_classes
                .iter_mut()
                .find(|size_class| size_class.class == class)
            {
                Some(size_class) => size_class.largest = size_class.largest.max(radius),
                None => self.size_classes.push(SizeClass {
                    class,
                    largest: radius,
                }),
            }
        }
        self.size_classes
            .sort_unstable_by_key(|size_class| size_class.class);
        let buckets = (discs.len() * 4).next_power_of_two().max(256);
        self.mask = buckets as u32 - 1;
        self.starts.clear();
        self.starts.resize(buckets + 1, 0);
        self.places.clear();
        for disc in discs.clone() {
            let class = SizeClass::class_of(disc.radius);
            let size_class = self
                .size_classes
                .iter()
                .find(|size_class| size_class.class == class);
            let size_class = *size_class.expect("listed above");
            let bucket = self.bucket(size_class, disc.layer, size_class.square_at(disc.centre));
            self.starts[bucket as usize] += 1;
            self.places.push(bucket);
        }
        let mut total = 0;
        for start in &mut self.starts {
            total += *start;
            *start = total;
        }
        self.by_place.resize(discs.len(), (0, 0));
        for (index, &bucket) in (0..).zip(&self.places) {
            let start = &mut self.starts[bucket as usize];
            *start -= 1;
            self.by_place[*start as usize] = (bucket, index);
        }
        for bucket in self.by_place.chunk_by_mut(|a, b| a.0 == b.0) {
            bucket.sort_unstable_by_key(|&(_, index)| key(index as usize));
        }
        for (place, &(_, index)) in (0..).zip(&self.by_place) {
            self.places[index as usize] = place;
        }
        self.discs.resize(discs.len(), Disc::default());
        for (disc, &place) in discs.zip(&self.places) {
            self.discs[place as usize] = disc;
        }
    }

    /// For each disc as it was given, its place in the hash's own order, in which near discs are near.
    pub fn places(&self) -> &[u32] {
        &self.places
    }

    /// The inverse of [`Self::places`].
    #[inline]
    pub fn index_at(&self, place: usize) -> usize {
        self.by_place[place].1 as usize
    }

    /// Lists the places of the other discs whose rims are within `range` of the centre of the one at
    /// `place`, and returns how many there are. If `found` is too short it holds some of them.
    #[inline]
    pub fn near(&self, place: usize, range: f32, found: &mut [u32]) -> usize {
        let own = self.discs[place];
        let mut count = 0;
        let mut scan = |run: Range<usize>, class: u32| {
            // In a heap of discs, each meets those next to it in the order, and not all the same few.
            let first = match run.len() > found.len() * 8 && run.contains(&place) {
                true => place.saturating_sub(found.len() / 2).max(run.start),
                false => run.start,
            };
            for (other, disc) in (first..).zip(&self.discs[first..run.end]) {
                let Some(slot) = found.get_mut(count) else {
                    return;
                };
                let reach = range + disc.radius;
                *slot = other as u32;
                count += usize::from(
                    (disc.centre.distance_squared(own.centre) < reach * reach)
                        & (disc.layer == own.layer)
                        & (SizeClass::class_of(disc.radius) == class)
                        & (other != place),
                );
            }
        };
        for &size_class in &self.size_classes {
            let reach = range + size_class.largest;
            let [min, max] = [-reach, reach].map(|side| size_class.square_at(own.centre + side));
            let size = max.saturating_sub(min).as_u64vec2() + 1;
            // Over so many squares, rows could share buckets.
            if size.element_product() * 3 > u64::from(self.mask) {
                scan(0..self.discs.len(), size_class.class);
                continue;
            }
            for y in min.y..=max.y {
                let first = self.bucket(size_class, own.layer, min.with_y(y)) as usize;
                let (end, buckets) = (first + size.x as usize, self.starts.len() - 1);
                let start_of = |bucket: usize| self.starts[bucket] as usize;
                scan(
                    start_of(first)..start_of(end.min(buckets)),
                    size_class.class,
                );
                if end > buckets {
                    scan(0..start_of(end - buckets), size_class.class);
                }
            }
        }
        count
    }
}
