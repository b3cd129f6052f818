//! A spatial index that is cheap to clone, and cheap to edit after that.

use std::{cmp::Ordering, collections::BinaryHeap, sync::Arc};

use bevy::prelude::*;
use smallvec::SmallVec;

/// A node that gets more children than this is split.
const MAX_CHILDREN: usize = 12;

/// A box in the world, or with no height a rectangle on the map.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Bounds {
    min: Vec3,
    max: Vec3,
}

impl Bounds {
    const EMPTY: Self = Self {
        min: Vec3::INFINITY,
        max: Vec3::NEG_INFINITY,
    };

    #[inline]
    pub fn from_corners(corner: Vec3, opposite: Vec3) -> Self {
        Self {
            min: corner.min(opposite),
            max: corner.max(opposite),
        }
    }

    #[inline]
    fn union(self, other: Self) -> Self {
        Self {
            min: self.min.min(other.min),
            max: self.max.max(other.max),
        }
    }

    #[inline]
    pub fn intersects(&self, other: &Self) -> bool {
        (self.min.cmple(other.max) & self.max.cmpge(other.min)).all()
    }

    #[inline]
    fn contains(&self, other: &Self) -> bool {
        (self.min.cmple(other.min) & self.max.cmpge(other.max)).all()
    }

    #[inline]
    pub fn distance_squared(&self, point: Vec3) -> f64 {
        let nearest = point.max(self.min).min(self.max);
        nearest.as_dvec3().distance_squared(point.as_dvec3())
    }

    /// The centre and the radius of the sphere round it.
    pub fn sphere(&self) -> (Vec3, f32) {
        (
            self.min.midpoint(self.max),
            self.min.distance(self.max) / 2.0,
        )
    }

    /// The sum of its sides. Unlike its volume, that tells flat boxes apart.
    #[inline]
    fn girth(self) -> f32 {
        (self.max - self.min).element_sum()
    }
}

#[derive(Clone, Debug)]
enum Child<T> {
    Item(T),
    Node(Arc<Children<T>>),
}

/// Either all items, or all nodes.
type Children<T> = Vec<(Bounds, Child<T>)>;

/// An R-tree (Guttman, 1984) whose clones share their nodes. An edit copies one node of each level.
#[derive(Clone, Debug)]
pub(crate) struct SharedTree<T>(Arc<Children<T>>);

impl<T> Default for SharedTree<T> {
    fn default() -> Self {
        Self(Arc::default())
    }
}

impl<T: Clone> SharedTree<T> {
    pub fn insert(&mut self, bounds: Bounds, item: T) {
        let root = Arc::make_mut(&mut self.0);
        if let Some(sibling) = insert(root, bounds, item) {
            *root = vec![node(std::mem::take(root)), node(sibling)];
        }
    }

    /// Removes the item that has these bounds and passes `is_it`, if there is one.
    pub fn remove(&mut self, bounds: Bounds, is_it: impl Fn(&T) -> bool) {
        if let Some(mut way) = way_to(&self.0, &bounds, &is_it) {
            remove(Arc::make_mut(&mut self.0), &mut way);
        }
    }
}

impl<T> SharedTree<T> {
    /// The items whose bounds pass `test`. Any box round one that passes must pass too.
    #[inline]
    pub fn matching(&self, test: impl Fn(&Bounds) -> bool) -> impl Iterator<Item = &T> {
        let (mut children, mut above) = (self.0.iter(), SmallVec::<[_; 8]>::new());
        std::iter::from_fn(move || {
            loop {
                match children.find(|(bounds, _)| test(bounds)) {
                    Some((_, Child::Item(item))) => return Some(item),
                    Some((_, Child::Node(below))) => {
                        above.push(std::mem::replace(&mut children, below.iter()));
                    }
                    None => children = above.pop()?,
                }
            }
        })
    }

    /// Every item, by its distance from `point`, and in its own order where those tie.
    pub fn nearest_first(&self, point: Vec3) -> impl Iterator<Item = &T>
    where
        T: Ord,
    {
        self.nearest_matching(point, |_| true)
    }

    /// As [`Self::nearest_first`], for the items that [`Self::matching`] would give.
    #[inline]
    pub fn nearest_matching(
        &self,
        point: Vec3,
        test: impl Fn(&Bounds) -> bool,
    ) -> impl Iterator<Item = &T>
    where
        T: Ord,
    {
        let mut open = BinaryHeap::with_capacity(8 * MAX_CHILDREN);
        open.extend(Candidate::each_of(&self.0, point, &test));
        std::iter::from_fn(move || {
            loop {
                match open.pop()?.child {
                    Child::Item(item) => return Some(item),
                    Child::Node(below) => open.extend(Candidate::each_of(below, point, &test)),
                }
            }
        })
    }
}

fn bounds_of<T>(children: &Children<T>) -> Bounds {
    (children.iter()).fold(Bounds::EMPTY, |all, &(bounds, _)| all.union(bounds))
}

fn node<T>(children: Children<T>) -> (Bounds, Child<T>) {
    (bounds_of(&children), Child::Node(Arc::new(children)))
}

/// Returns half of `children`, if they have become too many.
fn insert<T: Clone>(children: &mut Children<T>, bounds: Bounds, item: T) -> Option<Children<T>> {
    // A sum of sides is never negative, so its bits are in its order.
    let growth =
        |own: Bounds| [own.union(bounds).girth() - own.girth(), own.girth()].map(f32::to_bits);
    let nodes = children.iter_mut().filter_map(|(own, child)| match child {
        Child::Node(below) => Some((own, below)),
        Child::Item(_) => None,
    });
    match nodes.min_by_key(|(own, _)| growth(**own)) {
        Some((own, below)) => {
            *own = own.union(bounds);
            let below = Arc::make_mut(below);
            let sibling = insert(below, bounds, item)?;
            *own = bounds_of(below);
            children.push(node(sibling));
        }
        None => children.push((bounds, Child::Item(item))),
    }
    (children.len() > MAX_CHILDREN).then(|| split(children))
}

/// Halves them across the axis on which their centres are most spread out.
fn split<T>(children: &mut Children<T>) -> Children<T> {
    let centre = |bounds: &Bounds| bounds.min.midpoint(bounds.max);
    let spread = (children.iter()).fold(Bounds::EMPTY, |all, (bounds, _)| {
        all.union(Bounds::from_corners(centre(bounds), centre(bounds)))
    });
    let axis = (spread.max - spread.min).max_position();
    children.sort_by(|(a, _), (b, _)| centre(a)[axis].total_cmp(&centre(b)[axis]));
    children.split_off(children.len() / 2)
}

/// The index at each level that leads to an item, the lowest level first.
type Way = SmallVec<[usize; 12]>;

fn way_to<T>(children: &Children<T>, bounds: &Bounds, is_it: &impl Fn(&T) -> bool) -> Option<Way> {
    let around = children
        .iter()
        .enumerate()
        .filter(|(_, (own, _))| own.contains(bounds));
    around.into_iter().find_map(|(index, (_, child))| {
        let mut way = match child {
            Child::Item(item) => is_it(item).then(Way::new)?,
            Child::Node(below) => way_to(below, bounds, is_it)?,
        };
        way.push(index);
        Some(way)
    })
}

fn remove<T: Clone>(children: &mut Children<T>, way: &mut Way) {
    let index = way.pop().expect("the way ends at an item");
    if let (own, Child::Node(below)) = &mut children[index] {
        let below = Arc::make_mut(below);
        remove(below, way);
        *own = bounds_of(below);
        if !below.is_empty() {
            return;
        }
    }
    children.swap_remove(index);
}

/// The greatest is the nearest.
struct Candidate<'a, T> {
    distance_squared: f64,
    child: &'a Child<T>,
}

impl<'a, T> Candidate<'a, T> {
    fn each_of(
        children: &'a Children<T>,
        point: Vec3,
        test: &impl Fn(&Bounds) -> bool,
    ) -> impl Iterator<Item = Self> {
        children
            .iter()
            .filter(|(bounds, _)| test(bounds))
            .map(move |(bounds, child)| Self {
                distance_squared: bounds.distance_squared(point),
                child,
            })
    }

    /// A node comes before any item that is as near, since it may hold one that comes first.
    fn rank(&self) -> (u64, Option<&T>) {
        let item = match self.child {
            Child::Item(item) => Some(item),
            Child::Node(_) => None,
        };
        (self.distance_squared.to_bits(), item)
    }
}

impl<T: Ord> Ord for Candidate<'_, T> {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        other.rank().cmp(&self.rank())
    }
}

impl<T: Ord> PartialOrd for Candidate<'_, T> {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl<T: Ord> PartialEq for Candidate<'_, T> {
    fn eq(&self, other: &Self) -> bool {
        self.rank() == other.rank()
    }
}

impl<T: Ord> Eq for Candidate<'_, T> {}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_matches_a_plain_list_and_leaves_its_clones_alone() {
        let point = |id: u32| uvec3(id * 37 % 41, id * 11 % 29, id % 2).as_vec3();
        let bounds = |id| Bounds::from_corners(point(id), point(id));
        let mut tree = SharedTree::default();
        (0..3000).for_each(|id| tree.insert(bounds(id), id));
        let snapshot = tree.clone();
        let is_kept = |id: &u32| id.is_multiple_of(5) && point(*id).x > 9.0;
        for id in (0..3000).filter(|id| !is_kept(id)) {
            tree.remove(bounds(id), |&each| each == id);
        }
        assert_eq!(snapshot.matching(|_| true).count(), 3000);

        let mut kept: Vec<_> = (0..3000).filter(is_kept).collect();
        let area = Bounds::from_corners(vec3(5.0, 3.0, 0.0), vec3(20.0, 9.0, 1.0));
        let mut found: Vec<_> = tree
            .matching(|each| each.intersects(&area))
            .copied()
            .collect();
        found.sort();
        assert!(
            found
                .iter()
                .eq(kept.iter().filter(|&&id| area.contains(&bounds(id))))
        );
        let from = vec3(17.0, 4.5, 0.0);
        kept.sort_by_key(|&id| point(id).distance_squared(from).to_bits());
        assert!(tree.nearest_first(from).eq(&kept));
    }
}
