//! Plane geometry for the oracles: random shapes, and distances between outlines.

use std::f64::consts::TAU;

use bevy::{
    math::{Affine2, DVec2},
    prelude::*,
};
use bevy_navgraph::prelude::*;

use super::rng::TestRng;

pub fn distance_to_segment(point: DVec2, from: DVec2, to: DVec2) -> f64 {
    if (point - from).dot(to - from) <= 0.0 {
        point.distance(from)
    } else if (point - to).dot(from - to) <= 0.0 {
        point.distance(to)
    } else {
        (to - from).normalize().perp_dot(point - from).abs()
    }
}

fn sides(polygon: &[DVec2]) -> impl Iterator<Item = (DVec2, DVec2)> {
    (0..polygon.len()).map(|at| (polygon[at], polygon[(at + 1) % polygon.len()]))
}

fn winds_round(polygon: &[DVec2], point: DVec2) -> bool {
    let turn = |(a, b): (DVec2, DVec2)| {
        (a - point)
            .perp_dot(b - point)
            .atan2((a - point).dot(b - point))
    };
    polygon.len() > 2 && sides(polygon).map(turn).sum::<f64>().abs() > 3.0
}

/// The gap between two points, segments or filled polygons.
pub fn distance_between(one: &[DVec2], other: &[DVec2]) -> f64 {
    let mut least = f64::INFINITY;
    for (a, b) in sides(one) {
        for (c, d) in sides(other) {
            let slant = (b - a).perp_dot(d - c);
            let shares = [(c - a).perp_dot(d - c), (c - a).perp_dot(b - a)];
            if slant.abs() > 1e-12 && shares.iter().all(|s| (0.0..=1.0).contains(&(s / slant))) {
                return 0.0;
            }
            least = least
                .min(distance_to_segment(a, c, d))
                .min(distance_to_segment(c, a, b));
        }
    }
    match winds_round(one, other[0]) || winds_round(other, one[0]) {
        true => 0.0,
        false => least,
    }
}

/// A shape, and the same as everything within `rounding` of `core`.
#[derive(Clone, Debug)]
pub struct Outline {
    pub shape: NavShape,
    core: Vec<DVec2>,
    rounding: f64,
}

impl Outline {
    /// A circle, capsule, rectangle or concave polygon that lies within `2 * size` of `centre`.
    pub fn random(rng: &mut TestRng, centre: DVec2, size: f64) -> Self {
        let [a, b] = [(); 2].map(|()| (rng.real(0.05, 1.0) * size) as f32);
        let (shape, core, rounding): (NavShape, Vec<Vec2>, f32) = match rng.index(4) {
            0 => (Circle::new(a).into(), vec![Vec2::ZERO], a),
            1 => {
                let core = vec![vec2(0.0, -b), vec2(0.0, b)];
                (Capsule2d::new(a, b * 2.0).into(), core, a)
            }
            2 => {
                let core = vec![vec2(a, b), vec2(-a, b), vec2(-a, -b), vec2(a, -b)];
                (Rectangle::new(a * 2.0, b * 2.0).into(), core, 0.0)
            }
            _ => {
                let spike = |n| DVec2::from_angle(f64::from(n) * TAU / 7.0) * size;
                let star = (0..7).map(|n| (spike(n) * rng.real(0.2, 2.0)).as_vec2());
                let star: Vec<_> = star.collect();
                (Polygon::new(star.clone()).into(), star, 0.0)
            }
        };
        let pose = Affine2::from_angle_translation(rng.real(0.0, TAU) as f32, centre.as_vec2());
        let posed = |vertex| pose.transform_point2(vertex).as_dvec2();
        Self {
            shape: shape.transformed(pose),
            core: core.into_iter().map(posed).collect(),
            rounding: rounding.into(),
        }
    }

    /// Zero or less if they touch.
    pub fn gap(&self, polygon: &[DVec2]) -> f64 {
        distance_between(&self.core, polygon) - self.rounding
    }

    pub fn touches(&self, polygon: &[DVec2]) -> bool {
        self.gap(polygon) <= 0.0
    }
}
