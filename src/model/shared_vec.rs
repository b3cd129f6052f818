//! Storage that makes a snapshot of a map cheap, and an edit of it cheap too.

use std::{ops::Range, sync::Arc};

use bevy::platform::sync::atomic::{AtomicU64, Ordering};

/// Names one state of some data. No two edits in a process get the same one, so equal revisions
/// mean equal contents, even between clones that have gone separate ways.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Revision(u64);

impl Revision {
    pub fn fresh() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(1);
        Self(NEXT.fetch_add(1, Ordering::Relaxed))
    }
}

/// A vector in chunks that clones share. Writing to a shared chunk copies that chunk alone.
#[derive(Clone, Debug)]
pub(crate) struct SharedVec<T, const CHUNK: usize> {
    chunks: Arc<Vec<(Revision, Arc<[T]>)>>,
    len: usize,
}

impl<T, const CHUNK: usize> Default for SharedVec<T, CHUNK> {
    fn default() -> Self {
        Self {
            chunks: Arc::default(),
            len: 0,
        }
    }
}

impl<T: Clone + Default, const CHUNK: usize> SharedVec<T, CHUNK> {
    pub fn from_slice(items: &[T]) -> Self {
        let revision = Revision::fresh();
        let whole = |chunk: &[T]| {
            let mut chunk = chunk.to_vec();
            chunk.resize(CHUNK, T::default());
            (revision, chunk.into())
        };
        Self {
            chunks: Arc::new(items.chunks(CHUNK).map(whole).collect()),
            len: items.len(),
        }
    }

    /// `len` defaults.
    pub fn with_len(len: usize) -> Self {
        let chunk = (Revision::fresh(), vec![T::default(); CHUNK].into());
        Self {
            chunks: Arc::new(vec![chunk; len.div_ceil(CHUNK)]),
            len,
        }
    }

    pub fn len(&self) -> usize {
        self.len
    }

    #[inline]
    pub fn get(&self, index: usize) -> &T {
        &self.chunks[index / CHUNK].1[index % CHUNK]
    }

    /// The item, for the edit named `revision` to change.
    pub fn get_mut(&mut self, index: usize, revision: Revision) -> &mut T {
        &mut self.chunk_mut(index / CHUNK, revision)[index % CHUNK]
    }

    fn chunk_mut(&mut self, chunk: usize, revision: Revision) -> &mut [T] {
        let chunk = &mut Arc::make_mut(&mut self.chunks)[chunk];
        chunk.0 = revision;
        Arc::make_mut(&mut chunk.1)
    }

    /// Adds an item. It grows by `group` chunks at a time, whose unused items read as defaults.
    pub fn push(&mut self, item: T, group: usize, revision: Revision) {
        if self.len == self.chunks.len() * CHUNK {
            let chunk = (revision, vec![T::default(); CHUNK].into());
            Arc::make_mut(&mut self.chunks).extend(std::iter::repeat_n(chunk, group));
        }
        *self.get_mut(self.len, revision) = item;
        self.len += 1;
    }

    /// Sets every item in `range`. A chunk that would not change keeps its revision.
    pub fn fill(&mut self, mut range: Range<usize>, item: T, revision: Revision) -> bool
    where
        T: PartialEq,
    {
        let mut changed = false;
        while !range.is_empty() {
            let (chunk, within) = Self::take_piece(&mut range);
            if self.chunks[chunk].1[within.clone()]
                .iter()
                .any(|old| *old != item)
            {
                self.chunk_mut(chunk, revision)[within].fill(item.clone());
                changed = true;
            }
        }
        changed
    }

    /// Overwrites the items from `first` on.
    pub fn write(&mut self, first: usize, mut items: &[T], revision: Revision) {
        let mut range = first..first + items.len();
        while !range.is_empty() {
            let (chunk, within) = Self::take_piece(&mut range);
            let (piece, rest) = items.split_at(within.len());
            self.chunk_mut(chunk, revision)[within].clone_from_slice(piece);
            items = rest;
        }
    }

    /// Takes from `other` the chunks that `range` touches, without copying them.
    pub fn share_with(&mut self, other: &Self, range: Range<usize>) {
        let chunks = range.start / CHUNK..range.end.div_ceil(CHUNK);
        Arc::make_mut(&mut self.chunks)[chunks.clone()].clone_from_slice(&other.chunks[chunks]);
    }

    /// Whether the items in the chunks that `range` touches are those of `other`, outside `range`.
    pub fn matches_round(&self, other: &Self, range: Range<usize>) -> bool
    where
        T: PartialEq,
    {
        let before = range.start / CHUNK * CHUNK..range.start;
        let after = range.end..range.end.next_multiple_of(CHUNK);
        [before, after]
            .into_iter()
            .all(|side| self.slices(side.clone()).eq(other.slices(side)))
    }

    /// Whether the items from `first` on are these.
    pub fn holds(&self, first: usize, mut items: &[T]) -> bool
    where
        T: PartialEq,
    {
        let mut pieces = self.slices(first..first + items.len());
        pieces.all(|piece| items.split_off(..piece.len()) == Some(piece))
    }

    /// The items in `range`, a piece for each chunk.
    pub fn slices(&self, mut range: Range<usize>) -> impl Iterator<Item = &[T]> {
        std::iter::from_fn(move || {
            let (chunk, within) = (!range.is_empty()).then(|| Self::take_piece(&mut range))?;
            Some(&self.chunks[chunk].1[within])
        })
    }

    /// The first item in `range` that is not `item`.
    #[inline]
    pub fn first_other(&self, mut range: Range<usize>, item: &T) -> Option<&T>
    where
        T: PartialEq,
    {
        while !range.is_empty() {
            let (chunk, within) = Self::take_piece(&mut range);
            if let Some(other) = self.chunks[chunk].1[within]
                .iter()
                .find(|&each| each != item)
            {
                return Some(other);
            }
        }
        None
    }

    /// Takes off `range` the part that lies in its first chunk: that chunk, and where in it.
    #[inline]
    fn take_piece(range: &mut Range<usize>) -> (usize, Range<usize>) {
        let (chunk, from) = (range.start / CHUNK, range.start % CHUNK);
        let within = from..(from + range.len()).min(CHUNK);
        range.start += within.len();
        (chunk, within)
    }

    /// Each chunk's revision and items. The last is padded with defaults.
    pub fn chunks(&self) -> impl ExactSizeIterator<Item = (Revision, &[T])> {
        self.chunks
            .iter()
            .map(|(revision, items)| (*revision, &**items))
    }

    /// The latest revision of each `count` chunks.
    pub fn latest_revisions(&self, count: usize) -> impl ExactSizeIterator<Item = Revision> {
        (self.chunks.chunks(count)).map(|group| {
            group
                .iter()
                .fold(Revision::default(), |latest, chunk| latest.max(chunk.0))
        })
    }

    /// The chunks that may differ from those of `older`: the first index, the old items and the new.
    pub fn differences<'a>(
        &'a self,
        older: &'a Self,
    ) -> impl Iterator<Item = (usize, &'a [T], &'a [T])> {
        let pairs = older.chunks().zip(self.chunks()).enumerate();
        pairs
            .filter(|(_, (old, new))| old.0 != new.0)
            .map(|(index, (old, new))| (index * CHUNK, old.1, new.1))
    }
}
