//! What differs between two snapshots of a mesh.

use bevy::prelude::*;

use super::{NavMesh, geometry::Bounds, inflate::inflated_reach, radius::MAX_ROUNDING};
use crate::{
    compat::Aabb2d,
    model::{BodyMargin, ChangeLog, Changes, Impact, NavTerrain, Obstacle, ProfileSet},
};

impl NavMesh {
    /// The obstacles that have been placed (`true`) or removed since `old`. One that has moved is both.
    pub(super) fn obstacle_changes<'a>(
        &'a self,
        old: &'a Self,
    ) -> impl Iterator<Item = (&'a Obstacle, bool)> {
        let differences = (self.obstacles.revision != old.obstacles.revision)
            .then(|| self.obstacles.differences(&old.obstacles));
        differences
            .into_iter()
            .flatten()
            .filter_map(move |obstacle| {
                let [was_there, is_there] =
                    [old, self].map(|mesh| mesh.obstacles.get(obstacle.id) == Some(obstacle));
                (was_there != is_there).then_some((obstacle, is_there))
            })
    }

    /// All that an obstacle can change for a body of `radius`.
    pub(super) fn reach_of(&self, obstacle: &Obstacle, radius: f32) -> Bounds {
        let reach = inflated_reach(self.base.frame(), &obstacle.shape, radius.into());
        Bounds::from(obstacle.shape.bounds()).grown(reach)
    }

    /// What has changed since `old`, which has the same ground.
    pub(crate) fn changes_since(&self, old: &Self) -> Changes {
        // A link is entered from up to three radii away.
        let margin = BodyMargin {
            per_radius: MAX_ROUNDING * 3.0,
            extra: 0.0,
        };
        let mut log = ChangeLog::new(self.plane(), margin);
        let area = |bounds: Bounds| {
            let Aabb2d { min, max } = bounds.into();
            Rect { min, max }
        };
        log.add_everywhere(Impact::of_profiles(&old.profiles, &self.profiles));
        for (obstacle, is_placed) in self.obstacle_changes(old) {
            let impact = match (obstacle.terrain, is_placed) {
                (NavTerrain::BLOCKED, true) => Impact::closing(ProfileSet::ALL),
                (NavTerrain::BLOCKED, false) => Impact::opening(ProfileSet::ALL),
                // It may cover or uncover any other terrain.
                _ => Impact::ANY,
            };
            log.add(impact, area(self.reach_of(obstacle, 0.0)));
        }
        for tile in self.base.tiles_changed_since(&old.base) {
            log.add(Impact::ANY, area(self.base.frame().tile_bounds(tile)));
        }
        for (impact, link) in self.links.changes_since(&old.links) {
            for end in [link.from, link.to] {
                log.add(
                    impact,
                    area(Bounds::around(self.drawn(end), self.snap_distance())),
                );
            }
        }
        log.finish()
    }
}
