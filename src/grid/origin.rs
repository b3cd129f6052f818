//! Moving a grid in the world.

use bevy::prelude::*;

use super::{geometry::Geometry, nav_grid::NavGrid};
use crate::model::{MapError, ObstacleId, Obstacles, Quantity, Revision};

impl NavGrid {
    /// Moves the grid, as [`Self::with_origin`] does. It may move on every frame: agents on it are
    /// carried along, with their paths and goals, and nothing is built or searched again.
    #[doc(alias("floating origin", "moving platform", "ship"))]
    pub fn set_origin(&mut self, origin: Vec3) -> Result<(), MapError> {
        Quantity::Origin.check_all(&origin.to_array())?;
        let (shift, _) = self.plane().to_map(origin - self.origin());
        self.geometry.origin = origin;
        if shift != Vec2::ZERO {
            self.shift_obstacles(shift);
        }
        Ok(())
    }

    /// Obstacles that the game placed itself stay where they are in the world. Those of entities keep
    /// their cells until the plugin next reads their `Transform`s, which have most likely moved too.
    fn shift_obstacles(&mut self, shift: Vec2) {
        let mut any_stays = false;
        for obstacle in self.obstacles.clone().iter() {
            if let ObstacleId::Entity(_) = obstacle.id {
                let mut moved = obstacle.clone();
                moved.shape = moved.shape.at(shift);
                Obstacles::replace(&mut self.obstacles, obstacle.id, Some(moved));
            } else {
                any_stays = true;
            }
        }
        if any_stays {
            self.revision = Revision::fresh();
            self.restamp_all();
        }
    }

    /// Where the cells lie among the obstacles' shapes, which are always in the world.
    pub(super) fn world_geometry(&self) -> Geometry {
        Geometry {
            origin: self.world_origin.unwrap_or(self.geometry.origin),
            ..self.geometry
        }
    }

    /// Whether this is `old` itself at `offset` from where it was, or moved on from there. A grid that
    /// was built afresh somewhere else is another map, unless it has the same cells within one of there.
    pub(super) fn has_moved_from(&self, old: &Self, offset: Vec3) -> bool {
        let gap = (self.origin() - old.origin()).distance(offset);
        self.lineage == old.lineage
            || gap == 0.0
            || self.geometry.lattice == old.geometry.lattice
                && f64::from(gap) < self.geometry.least_scale()
    }
}
