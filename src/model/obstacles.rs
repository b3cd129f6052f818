//! The shapes that stand on a map, above its own terrain.

use std::sync::Arc;

use bevy::{math::bounding::Aabb2d, prelude::*};
use rstar::{
    AABB, RTree,
    primitives::{GeomWithData, Rectangle},
};
use rustc_hash::FxHashMap;

use super::{cell::NavTerrain, shape::NavShape, shared_vec::Revision};

/// Names an obstacle on a map. The plugin uses its entity; a game that places obstacles directly
/// picks any number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Reflect)]
#[non_exhaustive]
pub enum ObstacleId {
    /// The obstacle of this entity.
    Entity(Entity),
    /// An obstacle that the game numbered.
    Number(u64),
    /// One of the shapes that the map was built round.
    Fixed(u32),
}

impl From<Entity> for ObstacleId {
    fn from(entity: Entity) -> Self {
        Self::Entity(entity)
    }
}

impl From<u64> for ObstacleId {
    fn from(number: u64) -> Self {
        Self::Number(number)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Obstacle {
    pub id: ObstacleId,
    /// In the world, as the map is drawn.
    pub shape: NavShape,
    pub terrain: NavTerrain,
    pub floor: i32,
}

type Entry = GeomWithData<Rectangle<[f64; 2]>, Arc<Obstacle>>;

fn envelope(bounds: Aabb2d) -> AABB<[f64; 2]> {
    AABB::from_corners(bounds.min.as_dvec2().into(), bounds.max.as_dvec2().into())
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Obstacles {
    by_id: FxHashMap<ObstacleId, Arc<Obstacle>>,
    by_place: RTree<Entry>,
    pub revision: Revision,
}

impl Obstacles {
    fn entry(obstacle: &Arc<Obstacle>) -> Entry {
        Entry::new(envelope(obstacle.shape.bounds()).into(), obstacle.clone())
    }

    pub fn get(&self, id: ObstacleId) -> Option<&Obstacle> {
        self.by_id.get(&id).map(Arc::as_ref)
    }

    pub fn is_empty(&self) -> bool {
        self.by_id.is_empty()
    }

    pub fn iter(&self) -> impl Iterator<Item = &Obstacle> {
        self.by_id.values().map(Arc::as_ref)
    }

    /// The obstacles that are in only one of two sets, or differ between them.
    pub fn differences<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = &'a Obstacle> {
        [(self, other), (other, self)]
            .into_iter()
            .flat_map(|(own, other)| {
                own.by_id.iter().filter_map(move |(id, obstacle)| {
                    let is_shared = other
                        .by_id
                        .get(id)
                        .is_some_and(|twin| Arc::ptr_eq(twin, obstacle));
                    (!is_shared).then_some(&**obstacle)
                })
            })
    }

    /// Puts `new` in the place of whatever has this id, and returns the obstacles whose surroundings
    /// have changed. Storage that a snapshot shares is copied only if something has.
    pub fn replace(
        this: &mut Arc<Self>,
        id: ObstacleId,
        new: Option<Obstacle>,
    ) -> [Option<Arc<Obstacle>>; 2] {
        if this.get(id) == new.as_ref() {
            return [None, None];
        }
        let this = Arc::make_mut(this);
        this.revision = Revision::fresh();
        let (old, new) = (this.by_id.remove(&id), new.map(Arc::new));
        if let Some(old) = &old {
            this.by_place.remove(&Self::entry(old));
        }
        if let Some(new) = &new {
            this.by_place.insert(Self::entry(new));
            this.by_id.insert(id, new.clone());
        }
        [old, new]
    }

    /// The obstacles, on any floor, that cover `point` and that `profile` cannot cross.
    pub fn solids_at(
        &self,
        point: Vec2,
        profile: &super::NavProfile,
    ) -> impl Iterator<Item = &Obstacle> {
        let near = self.near(Aabb2d::new(point, Vec2::ZERO), &[]);
        near.filter(move |near| {
            profile.cell_cost(near.terrain) == 0 && near.shape.touches(point, point)
        })
    }

    /// The obstacles, other than `ignored`, whose bounds touch `bounds`.
    pub fn near(&self, bounds: Aabb2d, ignored: &[ObstacleId]) -> impl Iterator<Item = &Obstacle> {
        let entries = self
            .by_place
            .locate_in_envelope_intersecting(envelope(bounds));
        entries
            .map(|entry| &*entry.data)
            .filter(move |obstacle| !ignored.contains(&obstacle.id))
    }
}

/// The terrain that results from `stamps` lying on `ground`. A wall wins over everything, and
/// otherwise the highest stamp does, so the order in which obstacles came does not matter.
pub(crate) fn stamped(ground: NavTerrain, stamps: impl Iterator<Item = NavTerrain>) -> NavTerrain {
    let top = stamps.max_by_key(|terrain| terrain.rank());
    top.filter(|_| ground != NavTerrain::BLOCKED)
        .unwrap_or(ground)
}
