//! The shapes that stand on a map, above its own terrain.

use std::sync::Arc;

use bevy::{ecs::entity::MapEntities, prelude::*};

use super::{Bounds, NavShape, NavTerrain, Revision, SharedMap, SharedTree};
use crate::compat::Aabb2d;

/// Names an obstacle on a map. The plugin uses its entity; a game that places obstacles directly
/// picks any number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, MapEntities, Reflect)]
#[non_exhaustive]
pub enum ObstacleId {
    /// The obstacle of this entity.
    Entity(#[entities] Entity),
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
    /// The least and the greatest height of the ground that it may affect, where floors have no numbers.
    pub heights: [f32; 2],
}

impl Obstacle {
    pub const ANY_HEIGHT: [f32; 2] = [f32::NEG_INFINITY, f32::INFINITY];
}

#[inline]
fn flat(bounds: Aabb2d) -> Bounds {
    Bounds::from_corners(bounds.min.extend(0.0), bounds.max.extend(0.0))
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Obstacles {
    by_id: SharedMap<ObstacleId, Arc<Obstacle>>,
    by_place: SharedTree<Arc<Obstacle>>,
    pub revision: Revision,
}

impl Obstacles {
    pub fn get(&self, id: ObstacleId) -> Option<&Obstacle> {
        self.by_id.get(id).map(Arc::as_ref)
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.by_id.is_empty()
    }

    pub fn iter(&self) -> impl Iterator<Item = &Obstacle> {
        self.by_id.iter().map(|(_, obstacle)| &**obstacle)
    }

    /// The obstacles that are in only one of two sets, or differ between them.
    pub fn differences<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = &'a Obstacle> {
        [(self, other), (other, self)]
            .into_iter()
            .flat_map(|(own, other)| own.not_in(other))
    }

    /// The obstacles that `other` lacks, or has in another form.
    pub fn not_in<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = &'a Obstacle> {
        let differing = self.by_id.not_in(&other.by_id, Arc::ptr_eq);
        differing.map(|(_, obstacle)| &**obstacle)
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
        let new = new.map(Arc::new);
        let old = match &new {
            Some(new) => this.by_id.insert(id, new.clone()),
            None => this.by_id.remove(id),
        };
        if let Some(old) = &old {
            (this.by_place).remove(flat(old.shape.bounds()), |each| Arc::ptr_eq(each, old));
        }
        if let Some(new) = &new {
            this.by_place.insert(flat(new.shape.bounds()), new.clone());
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
        let bounds = flat(bounds);
        self.by_place
            .matching(move |each| each.intersects(&bounds))
            .map(Arc::as_ref)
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
