//! A sorted map that is cheap to clone, and cheap to edit after that.

use std::sync::Arc;

/// A chunk that grows longer than this is split.
const CHUNK: usize = 256;

/// A sorted map in chunks that clones share. Writing to a shared chunk copies that chunk alone.
#[derive(Clone, Debug)]
pub(crate) struct SharedMap<K, V> {
    /// Each with its last key. None is empty.
    chunks: Arc<Vec<(K, Arc<Vec<(K, V)>>)>>,
    len: usize,
}

impl<K, V> Default for SharedMap<K, V> {
    fn default() -> Self {
        Self {
            chunks: Arc::default(),
            len: 0,
        }
    }
}

impl<K: Copy + Ord, V> SharedMap<K, V> {
    pub fn len(&self) -> usize {
        self.len
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The first chunk that can hold `key` or a later one.
    #[inline]
    fn chunk_of(&self, key: K) -> usize {
        self.chunks.partition_point(|&(last, _)| last < key)
    }

    #[inline]
    pub fn get(&self, key: K) -> Option<&V> {
        let (_, entries) = self.chunks.get(self.chunk_of(key))?;
        Some(&entries[position(entries, key).ok()?].1)
    }

    pub fn iter(&self) -> impl Iterator<Item = (K, &V)> {
        self.entries_from(0, 0)
    }

    /// The entries whose keys are `first` or later.
    pub fn iter_from(&self, first: K) -> impl Iterator<Item = (K, &V)> {
        let chunk = self.chunk_of(first);
        let skipped = (self.chunks.get(chunk)).map_or(0, |(_, entries)| {
            entries.partition_point(|&(key, _)| key < first)
        });
        self.entries_from(chunk, skipped)
    }

    fn entries_from(&self, chunk: usize, mut skipped: usize) -> impl Iterator<Item = (K, &V)> {
        self.chunks[chunk..]
            .iter()
            .flat_map(move |(_, entries)| &entries[std::mem::take(&mut skipped)..])
            .map(|(key, value)| (*key, value))
    }

    /// The entries that `other` lacks, or has with a value that is not `is_same`. It does not read the
    /// chunks that the two share.
    pub fn not_in<'a>(
        &'a self,
        other: &'a Self,
        is_same: impl Fn(&V, &V) -> bool,
    ) -> impl Iterator<Item = (K, &'a V)> {
        let is_shared = |(last, entries): &(K, Arc<_>)| {
            let twin = other.chunks.get(other.chunk_of(*last));
            twin.is_some_and(|(_, twin)| Arc::ptr_eq(entries, twin))
        };
        let unshared = self.chunks.iter().filter(move |chunk| !is_shared(chunk));
        unshared
            .flat_map(|(_, entries)| entries.iter().map(|(key, value)| (*key, value)))
            .filter(move |&(key, value)| other.get(key).is_none_or(|twin| !is_same(value, twin)))
    }
}

impl<K: Copy + Ord, V: Clone> SharedMap<K, V> {
    /// Returns the value that it replaces.
    pub fn insert(&mut self, key: K, value: V) -> Option<V> {
        let index = self.chunk_of(key).min(self.chunks.len().saturating_sub(1));
        let chunks = Arc::make_mut(&mut self.chunks);
        if chunks.is_empty() {
            chunks.push((key, Arc::default()));
        }
        let (last, entries) = &mut chunks[index];
        let entries = Arc::make_mut(entries);
        match position(entries, key) {
            Ok(at) => return Some(std::mem::replace(&mut entries[at].1, value)),
            Err(at) => entries.insert(at, (key, value)),
        }
        self.len += 1;
        *last = key.max(*last);
        if entries.len() > CHUNK {
            let upper = (*last, Arc::new(entries.split_off(CHUNK / 2)));
            *last = entries[CHUNK / 2 - 1].0;
            chunks.insert(index + 1, upper);
        }
        None
    }

    pub fn remove(&mut self, key: K) -> Option<V> {
        let index = self.chunk_of(key);
        let at = position(&self.chunks.get(index)?.1, key).ok()?;
        let chunks = Arc::make_mut(&mut self.chunks);
        let entries = Arc::make_mut(&mut chunks[index].1);
        let (_, value) = entries.remove(at);
        self.len -= 1;
        match entries.last() {
            Some(&(last, _)) => chunks[index].0 = last,
            None => _ = chunks.remove(index),
        }
        Some(value)
    }

    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut V> {
        let chunks = Arc::make_mut(&mut self.chunks).iter_mut();
        chunks.flat_map(|(_, entries)| Arc::make_mut(entries).iter_mut().map(|(_, value)| value))
    }
}

#[inline]
fn position<K: Copy + Ord, V>(entries: &[(K, V)], key: K) -> Result<usize, usize> {
    entries.binary_search_by_key(&key, |&(key, _)| key)
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;

    #[test]
    fn it_matches_a_plain_map_and_shares_what_is_not_edited() {
        let (mut map, mut plain) = (SharedMap::default(), BTreeMap::new());
        for step in 0..9000u32 {
            let key = step.wrapping_mul(2_654_435_761) % 3001;
            match step % 3 == 0 || step > 7000 && key < 1500 {
                true => assert_eq!(map.remove(key), plain.remove(&key)),
                false => assert_eq!(map.insert(key, step), plain.insert(key, step)),
            }
            assert_eq!(map.len(), plain.len());
        }
        let owned = |(&key, value)| (key, value);
        assert!(map.iter().eq(plain.iter().map(owned)));
        assert!(map.iter_from(2000).eq(plain.range(2000..).map(owned)));

        let snapshot = map.clone();
        map.insert(5000, 0);
        assert!(map.not_in(&snapshot, u32::eq).eq([(5000, &0)]));
        assert!(map.not_in(&snapshot, |_, _| false).count() <= CHUNK);
        assert_eq!(snapshot.get(5000), None);
    }
}
