//! The edges of the shadows that walls cast from a point.

use bevy::math::DVec2;

use super::{Beam, Cone, MeshView, Observer};
use crate::{
    mesh::{
        geometry::{Line, distance_squared_to},
        tiling::{Corner, PolygonId, Spot},
    },
    search::Node,
};

struct Eye {
    reach: f64,
    pending: Vec<Beam>,
    /// The offsets to the ends of each stretch at which sight stops.
    horizon: Vec<Line>,
}

impl Observer for Eye {
    const IS_SIGHT: bool = true;

    fn corner(&mut self, _: Node, _: &Corner, _: u32, _: DVec2, _: f64) {}

    fn beam(&mut self, beam: Beam) {
        let is_too_far = distance_squared_to(beam.cone.0, DVec2::ZERO) > self.reach * self.reach;
        match beam.polygon == PolygonId::WALL || is_too_far {
            true => self.horizon.push(beam.cone.0),
            false => self.pending.push(beam),
        }
    }
}

/// Grows with the angle of a direction, and needs no trigonometry, which machines round differently.
fn pseudo_angle(direction: DVec2) -> f64 {
    (1.0 - direction.x / direction.abs().element_sum()).copysign(direction.y)
}

impl MeshView {
    /// The lines across which a point comes into sight of `source`, with what it sees on their left, and the
    /// distance to the farthest that it sees. Past `reach` neither is complete.
    pub(in crate::mesh) fn shadow_edges(&self, source: Spot, reach: f64) -> (Vec<Line>, f64) {
        let pending = self.first_beams(source, Cone::ALL).collect();
        let mut eye = Eye {
            reach,
            pending,
            horizon: Vec::new(),
        };
        while let Some(beam) = eye.pending.pop() {
            self.cross(source.at, &beam, &mut eye);
        }
        let mut horizon = eye.horizon;
        horizon.sort_by(|a, b| pseudo_angle(a[0] + a[1]).total_cmp(&pseudo_angle(b[0] + b[1])));
        let mut edges = Vec::new();
        for (&[_, last], &[next, _]) in horizon.iter().zip(horizon.iter().cycle().skip(1)) {
            match last.perp_dot(next).abs() <= last.dot(next) * 1e-6 {
                true => edges.push([last, next]),
                // The source is on a wall.
                false => edges.extend([[last, DVec2::ZERO], [DVec2::ZERO, next]]),
            }
        }
        edges.retain(|[from, to]| from.distance(*to) > self.tiling.frame.slack * 8.0);
        edges.iter_mut().flatten().for_each(|end| *end += source.at);
        let farthest = horizon
            .iter()
            .flatten()
            .map(|end| end.length())
            .fold(0.0, f64::max);
        (edges, farthest)
    }
}
