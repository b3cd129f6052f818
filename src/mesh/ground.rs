//! How a mesh lies in the world, and the terrain along a line on it.

use bevy::prelude::*;

use super::{
    NavMesh,
    geometry::Sweep,
    placement::Placement,
    surface::{MeshSurface, Vicinity},
};
use crate::model::{
    Border, Ground, MapGeometry, NavProfile, NavShape, NavTerrain, Obstacle, ObstacleId,
};

/// Points that differ in height by more than this share of the headroom are on two storeys, unless a slope could
/// explain that and neither has the other's storey over or under it.
const STOREY: f64 = 0.75;

impl MapGeometry for NavMesh {
    #[inline]
    fn resolution(&self) -> Option<f32> {
        Some(NavMesh::spacing(self))
    }

    /// Storeys run into each other by ramps, so they have no numbers.
    #[inline]
    fn floor_of(&self, _: Vec3) -> i32 {
        0
    }

    /// It counts the storeys below the highest that the point is not under.
    fn obstacle_floor(&self, point: Vec3) -> i32 {
        let base = &*self.base;
        if base.is_flat {
            return 0;
        }
        let top = self.height_of(point) + base.frame().max_step;
        let storeys = base.storeys(self.drawn(point)).into_iter();
        storeys
            .skip(1)
            .filter(|&spot| base.height(&base.tiling, spot) <= top)
            .count() as i32
    }

    /// A bake may add a storey under it or take one away, so its height is a surer guide than its floor.
    fn obstacle_heights(&self, _: &NavShape, origin: Vec3) -> [f32; 2] {
        match self.base.is_flat {
            true => Obstacle::ANY_HEIGHT,
            false => [
                f32::NEG_INFINITY,
                (self.height_of(origin) + self.max_step()) as f32,
            ],
        }
    }

    #[inline]
    fn project(&self, point: Vec3) -> Vec3 {
        let (flat, height) = self.plane().to_map(point);
        let ground = || {
            Some(
                self.base
                    .height(&self.base.tiling, self.ground_under(point)?) as f32,
            )
        };
        let height = if self.base.is_flat {
            self.base.lowest as f32
        } else {
            ground().unwrap_or(height)
        };
        self.plane().to_world(flat, height)
    }

    fn ground_near(&self, point: Vec3) -> Vec3 {
        match (!self.base.is_flat)
            .then(|| self.placement(point))
            .flatten()
        {
            Some(Placement::On(ground)) => {
                let height = self.base.height(&self.base.tiling, ground) as f32;
                self.plane().to_world(self.plane().to_map(point).0, height)
            }
            Some(Placement::Inside(point)) => point,
            None => self.project(point),
        }
    }

    #[inline]
    fn project_move(&self, [from, to]: [Vec3; 2]) -> Vec3 {
        let ground = self.project(to);
        // One that has been built over is on its way out, and not on the lid.
        match !self.is_level_with(ground, to) && self.is_between_storeys(from) {
            true => self.ground_near(to),
            false => ground,
        }
    }

    #[inline]
    fn onto_slope(&self, line: [Vec3; 2]) -> Vec3 {
        if self.base.has_slopes {
            self.project_move(line)
        } else {
            line[1]
        }
    }

    #[inline]
    fn level_with(&self, point: Vec3, other: Vec3) -> Vec3 {
        let plane = self.plane();
        match self.base.has_slopes && self.separation(point, other).0 == 0 {
            true => plane.to_world(plane.to_map(point).0, plane.to_map(other).1),
            false => point,
        }
    }

    fn is_near_link_from(&self, _: Vec3, _: i32) -> bool {
        false
    }

    #[inline]
    fn separation(&self, from: Vec3, to: Vec3) -> (u32, f32) {
        let (apart, rise) = self.plane().to_map(to - from);
        let distance = apart.length();
        let are_apart = !self.base.is_flat
            && rise.abs() > (STOREY * self.headroom()) as f32
            && (!self.base.has_slopes || rise.abs() > distance || self.are_stacked(from, to));
        (are_apart.into(), distance)
    }

    fn base_terrain_at(&self, point: Vec3) -> Option<NavTerrain> {
        let ground = self.ground_within(point, self.base.frame().slack * 2.0);
        let is_in_hole = self.base.frame().bounds.contains(self.drawn(point));
        (ground.map(|ground| self.base.tiling.polygon(ground.polygon).terrain))
            .or(is_in_hole.then_some(NavTerrain::BLOCKED))
    }
}

impl NavMesh {
    /// Points along a line, after its first, for drawing it just over the ground. One that leads to another
    /// storey, as a link may, stays straight.
    #[cfg(feature = "gizmos")]
    pub(crate) fn draped(&self, [from, to]: [Vec3; 2]) -> smallvec::SmallVec<[Vec3; 4]> {
        const MAX_STEPS: f32 = 256.0;
        if !self.base.has_slopes {
            return smallvec::smallvec![to];
        }
        let (steps, mut last) = (
            (from.distance(to) / self.spacing())
                .ceil()
                .clamp(1.0, MAX_STEPS),
            from,
        );
        let lift = self
            .plane()
            .to_world(Vec2::ZERO, self.max_step() as f32 / 4.0);
        let step = |step: u16| {
            let flat = self
                .plane()
                .to_map(from.lerp(to, f32::from(step) / steps))
                .0;
            last = self.project(self.plane().to_world(flat, self.height_of(last) as f32));
            last + lift
        };
        let points = (1..=steps as u16).map(step).collect();
        match self.separation(last, to).0 {
            0 => points,
            _ => smallvec::smallvec![to + lift],
        }
    }

    /// Runs `read` on what lies along a line, unless that starts off the mesh.
    fn along<T>(
        &self,
        line: [Vec3; 2],
        ignored: &[ObstacleId],
        read: impl FnOnce(&Sweep, Vicinity, NavTerrain) -> T,
    ) -> Option<T> {
        let (slack, profile) = (self.base.frame().slack, NavProfile::default());
        let ground = self.ground_within(line[0], slack * 2.0)?;
        let mut surface = MeshSurface::plain(self, default(), &profile, 0.0);
        surface.ignored.extend_from_slice(ignored);
        let sweep = Sweep::new(line.map(|end| self.drawn(end)), slack * 3.0);
        let near = surface.vicinity(ground, &sweep);
        let own = self.base.tiling.polygon(ground.polygon).terrain;
        let first = near.terrain.over(own, sweep.line[0]);
        Some(read(&sweep, near, first))
    }
}

impl Ground for NavMesh {
    fn terrain_at(&self, point: Vec3, ignored: &[ObstacleId]) -> NavTerrain {
        let terrain = self.along([point; 2], ignored, |sweep, near, terrain| {
            let is_inside =
                |solid: &&crate::model::NavShape| solid.signed_distance_to(sweep.line[0]) < 0.0;
            (!near.solids.iter().any(is_inside)).then_some(terrain)
        });
        terrain.flatten().unwrap_or(NavTerrain::BLOCKED)
    }

    fn borders(&self, line: [Vec3; 2], ignored: &[ObstacleId], mut report: impl FnMut(Border)) {
        self.along(line, ignored, |sweep, near, mut terrain| {
            if near.terrain.only_kind().is_some() {
                return;
            }
            for ([share, _], sides) in near.terrain.pieces(sweep.line) {
                // A line that runs along a border stays on the side that it is on.
                let beyond = sides[0]
                    .or(sides[1])
                    .filter(|_| !sides.contains(&Some(terrain)));
                if let Some(beyond) = beyond {
                    terrain = beyond;
                    report(Border {
                        distance: share as f32 * line[0].distance(line[1]),
                        terrain,
                        is_edge: false,
                        sides: [line[0].lerp(line[1], share as f32); 2],
                        size: NavMesh::spacing(self),
                    });
                }
            }
        });
    }
}
