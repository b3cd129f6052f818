//! Which edges are on an obstacle's own storey, so that one under a bridge does not close it.

use bevy::prelude::*;

use super::graph::{OUT, WaypointGraph};
use crate::{
    compat::{Aabb2d, BoundingVolume},
    model::{NavShape, Obstacle, distance_to_polygon, edges, nearest_on_segment},
};

/// Edges that are nearer than this in height are on one storey. It suits a person, in metres.
const HEADROOM: f32 = 2.0;

/// A line as the map is drawn, with a height at each end.
type Line = [Vec3; 2];

fn with_headroom([low, high]: [f32; 2]) -> [f32; 2] {
    [
        (low - HEADROOM).next_up().min(low),
        (high + HEADROOM).next_down().max(high),
    ]
}

/// The part of a line that is in a box.
fn clipped([from, to]: Line, min: Vec3, max: Vec3) -> Option<Line> {
    let (along, mut shares) = (to - from, [0f32, 1.0]);
    for axis in 0..3 {
        if along[axis] != 0.0 {
            let [a, b] = [min, max].map(|side| (side[axis] - from[axis]) / along[axis]);
            shares = [shares[0].max(a.min(b)), shares[1].min(a.max(b))];
        } else if !(min[axis]..=max[axis]).contains(&from[axis]) {
            return None;
        }
    }
    (shares[0] <= shares[1]).then(|| shares.map(|share| from.lerp(to, share)))
}

/// An edge where it is by an obstacle.
#[derive(Clone, Copy)]
struct Stretch {
    /// The whole edge, from above.
    plan: [Vec2; 2],
    heights: [f32; 2],
}

impl Stretch {
    fn new(edge: Line, [from, to]: Line) -> Self {
        Self {
            plan: edge.map(|end| end.xy()),
            heights: [from.z.min(to.z), from.z.max(to.z)],
        }
    }

    /// Whether it is higher than a hillside between the two could explain.
    fn is_storey_above(&self, lower: &Self) -> bool {
        let rise = self.heights[0] - lower.heights[1];
        let [own, other] = [self, lower].map(|it| it.plan.map(|end| end.as_dvec2()));
        rise >= HEADROOM && f64::from(rise) > distance_to_polygon(edges(own.into_iter()), other)
    }
}

impl WaypointGraph {
    fn drawn(&self, point: Vec3) -> Vec3 {
        let (flat, height) = self.plane().to_map(point);
        flat.extend(height)
    }

    /// The part of a line that is at an obstacle's heights, as the map is drawn.
    #[inline]
    pub(super) fn part_level_with(
        &self,
        obstacle: &Obstacle,
        line: [Vec3; 2],
    ) -> Option<[Vec2; 2]> {
        let (line, [low, high]) = (line.map(|end| self.drawn(end)), obstacle.heights);
        let part = match line.iter().all(|end| (low..=high).contains(&end.z)) {
            true => line,
            false => clipped(
                line,
                Vec2::NEG_INFINITY.extend(low),
                Vec2::INFINITY.extend(high),
            )?,
        };
        Some(part.map(|end| end.xy()))
    }

    /// See [`MapGeometry::obstacle_heights`](crate::model::MapGeometry::obstacle_heights).
    pub(super) fn storey_of(&self, shape: &NavShape, origin: Vec3) -> [f32; 2] {
        let origin = self.drawn(origin);
        if let Some(level) = self.level() {
            // A sprite's depth is no height, but a bridge may yet be built over it.
            return match (origin.z - level).abs() < HEADROOM {
                true => with_headroom([level; 2]),
                false => Obstacle::ANY_HEIGHT,
            };
        }
        let near = self.edges_near(shape.bounds().grow(Vec2::splat(HEADROOM)));
        let Some(footing) = footing(&near, origin) else {
            return with_headroom([
                f32::NEG_INFINITY,
                if near.is_empty() {
                    f32::INFINITY
                } else {
                    origin.z
                },
            ]);
        };
        let Aabb2d { min, max } = shape.bounds();
        let crossed = |&edge: &Line| {
            let part = clipped(edge, min.extend(f32::MIN), max.extend(f32::MAX))?;
            (shape.touches(edge[0].xy(), edge[1].xy())).then(|| Stretch::new(edge, part))
        };
        let mut stretches: Vec<_> = near.iter().filter_map(crossed).chain([footing]).collect();
        stretches.sort_by(|a, b| a.heights[0].total_cmp(&b.heights[0]));

        let (mut bottom, mut top) = (stretches[0].heights[0], stretches[0]);
        for stretch in stretches {
            if stretch.is_storey_above(&top) {
                if stretch.heights[0] > footing.heights[0] {
                    break;
                }
                bottom = stretch.heights[0];
            }
            if stretch.heights[1] > top.heights[1] {
                top = stretch;
            }
        }
        with_headroom([bottom, top.heights[1]])
    }

    /// At least the edges that are within `bounds`. A waypoint that no edge leaves counts as one.
    fn edges_near(&self, bounds: Aabb2d) -> Vec<Line> {
        let (mut found, point) = (Vec::new(), |node| self.drawn(self.slot(node).position));
        for node in self.nodes_near(bounds) {
            let edges = &self.slot(node).edges[OUT];
            let ends = edges
                .iter()
                .map(|edge| edge.other)
                .chain(edges.is_empty().then_some(node));
            found.extend(ends.map(|end| [node, end].map(point)));
        }
        found
    }
}

/// The nearest point of the edges that are not overhead. A model's origin may be far above its base.
fn footing(edges: &[Line], origin: Vec3) -> Option<Stretch> {
    let nearest = |&edge: &Line| {
        let plan = edge.map(|end| end.xy().as_dvec2());
        let at = nearest_on_segment(plan, origin.xy().as_dvec2());
        let share = at.distance(plan[0]) / plan[0].distance(plan[1]).max(f64::MIN_POSITIVE);
        (edge, edge[0].lerp(edge[1], share as f32))
    };
    let (edge, point) = (edges.iter().map(nearest))
        .filter(|(_, point)| point.z < origin.z + HEADROOM)
        .min_by_key(|(_, point)| point.distance_squared(origin).to_bits())?;
    Some(Stretch::new(edge, [point; 2]))
}
