//! Connected components by union-find, and which can be reached from which.

use rustc_hash::FxHashSet;

/// Items in sets that can be merged (union-find).
#[derive(Default)]
pub(crate) struct UnionFind(Vec<u32>);

impl UnionFind {
    pub fn grow_to(&mut self, len: usize) {
        self.0.extend(self.0.len() as u32..len as u32);
    }

    #[inline]
    fn root(&mut self, mut item: u32) -> u32 {
        loop {
            let parent = self.0[item as usize];
            if parent == item {
                return item;
            }
            self.0[item as usize] = self.0[parent as usize];
            item = self.0[item as usize];
        }
    }

    #[inline]
    pub fn merge(&mut self, a: u32, b: u32) {
        let (a, b) = (self.root(a), self.root(b));
        self.0[a.max(b) as usize] = a.min(b);
    }

    /// `one_way` lists the pairs of items that are joined from the first to the second alone.
    pub fn finish(self, mut one_way: Vec<(u32, u32)>) -> Components {
        let mut roots = self.0;
        // A parent is never above its child, so one pass upwards reaches every root.
        for item in 0..roots.len() {
            roots[item] = roots[roots[item] as usize];
        }
        one_way.retain_mut(|(from, to)| {
            *from = roots[*from as usize];
            *to = roots[*to as usize];
            from != to
        });
        one_way.sort_unstable();
        one_way.dedup();
        Components { roots, one_way }
    }
}

/// Sets of items that all reach each other, and the one-way connections between sets.
pub(crate) struct Components {
    roots: Vec<u32>,
    one_way: Vec<(u32, u32)>,
}

impl Components {
    pub fn bytes(&self) -> usize {
        self.roots.len() * 4 + self.one_way.len() * 8
    }

    /// Whether [`Self::reach_from`] is quick enough to call before every search.
    pub fn has_few_one_way_edges(&self) -> bool {
        self.one_way.len() <= 64
    }

    /// A test of whether an item can be reached from `start`.
    #[inline]
    pub fn reach_from(&self, start: u32) -> impl Fn(u32) -> bool + Send + Sync {
        let own = self.roots[start as usize];
        let (mut beyond, mut pending) = (FxHashSet::default(), Vec::new());
        let mut next = Some(own);
        while let Some(root) = next {
            let exits = &self.one_way[self.one_way.partition_point(|&(from, _)| from < root)..];
            let exits = exits.iter().take_while(|&&(from, _)| from == root);
            pending.extend(exits.map(|&(_, to)| to).filter(|&to| beyond.insert(to)));
            next = pending.pop();
        }
        move |item| {
            let root = self.roots[item as usize];
            root == own || beyond.contains(&root)
        }
    }
}
