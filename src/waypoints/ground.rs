//! The terrain along a line, on a waypoint graph: that of the shapes which lie on it.

use bevy::prelude::*;
use smallvec::SmallVec;

use super::graph::WaypointGraph;
use crate::{
    compat::{Aabb2d, BoundingVolume},
    model::{Border, Ground, NavTerrain, ObstacleId, stamped},
};

impl Ground for WaypointGraph {
    fn terrain_at(&self, point: Vec3, ignored: &[ObstacleId]) -> NavTerrain {
        let stamps = self.stamps_between(point, point, ignored);
        stamped(NavTerrain::OPEN, stamps.into_iter())
    }

    fn borders(&self, line: [Vec3; 2], ignored: &[ObstacleId], mut report: impl FnMut(Border)) {
        let [from, to] = line.map(|end| self.plane().to_map(end).0);
        let bounds = Aabb2d {
            min: from.min(to),
            max: from.max(to),
        };
        let mut crossings = SmallVec::<[(f32, f32); 8]>::new();
        for obstacle in self.obstacles.near(bounds, ignored) {
            let size = obstacle.shape.bounds().half_size().min_element() * 2.0;
            let line = [from, to].map(|end| end.as_dvec2());
            (obstacle.shape).possible_crossings(line, |share| crossings.push((share as f32, size)));
        }
        if crossings.is_empty() {
            return;
        }
        crossings.sort_by(|a, b| a.0.total_cmp(&b.0).then(a.1.total_cmp(&b.1)));
        crossings.dedup_by_key(|&mut (share, _)| share);
        let at = |share| line[0].lerp(line[1], share);
        let mut terrain = self.terrain_at(line[0], ignored);
        for (index, &(share, size)) in crossings.iter().enumerate() {
            let next = crossings.get(index + 1).map_or(1.0, |&(share, _)| share);
            let beyond = self.terrain_at(at(share.midpoint(next)), ignored);
            if beyond != terrain {
                report(Border {
                    distance: share * line[0].distance(line[1]),
                    terrain: beyond,
                    is_edge: false,
                    sides: [at(share); 2],
                    size,
                });
            }
            terrain = beyond;
        }
    }
}
