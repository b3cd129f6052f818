//! Free-form scenes, and a plain visibility-graph search of them that shares no code with the crate.

use bevy::{math::DVec2, prelude::*};
use bevy_navgraph::prelude::*;

use super::rng::TestRng;

/// A rectangle of ground from the origin, with solid polygons on it.
#[derive(Clone, Debug)]
pub struct Scene {
    pub size: Vec2,
    pub solids: Vec<Vec<Vec2>>,
}

pub fn rectangle(min: Vec2, max: Vec2) -> Vec<Vec2> {
    vec![min, min.with_x(max.x), max, max.with_x(min.x)]
}

fn sides(polygon: &[Vec2]) -> impl Iterator<Item = [DVec2; 2]> {
    (0..polygon.len()).map(|at| [at, (at + 1) % polygon.len()].map(|at| polygon[at].as_dvec2()))
}

fn distance_to([from, to]: [DVec2; 2], point: DVec2) -> f64 {
    let share = (point - from).dot(to - from) / from.distance_squared(to).max(1e-300);
    from.lerp(to, share.clamp(0.0, 1.0)).distance(point)
}

fn is_inside(polygon: &[Vec2], point: DVec2) -> bool {
    let crosses = |[a, b]: &[DVec2; 2]| {
        (a.y > point.y) != (b.y > point.y)
            && point.x < a.x + (b.x - a.x) * (point.y - a.y) / (b.y - a.y)
    };
    sides(polygon).filter(crosses).count() % 2 == 1
}

/// The share of the way along one line at which another crosses it.
fn crossing([from, to]: [DVec2; 2], [start, end]: [DVec2; 2]) -> Option<f64> {
    let area = (to - from).perp_dot(end - start);
    let shares = [end - start, to - from].map(|side| (start - from).perp_dot(side) / area);
    (shares.iter().all(|share| (0.0..=1.0).contains(share))).then_some(shares[0])
}

impl Scene {
    /// Polygons of 3 to 7 sides, concave and convex, which may overlap each other and the edge.
    pub fn random(rng: &mut TestRng, solids: usize) -> Self {
        let size = vec2(rng.real(20.0, 60.0) as f32, rng.real(20.0, 40.0) as f32);
        let solids = (0..solids).map(|_| random_polygon(rng, size)).collect();
        Self { size, solids }
    }

    pub fn point(&self, rng: &mut TestRng) -> Vec2 {
        vec2(rng.real(0.0, 1.0) as f32, rng.real(0.0, 1.0) as f32) * self.size
    }

    /// A point that is at least `radius` from everything, if one is soon found.
    pub fn free_point(&self, rng: &mut TestRng, radius: f32) -> Option<Vec2> {
        let mut points = (0..200).map(|_| self.point(rng));
        points.find(|&point| self.clearance([point; 2]) > f64::from(radius) + 1e-3)
    }

    /// The solids are holes in the mesh itself.
    pub fn with_holes(&self) -> NavGraph {
        let outline = rectangle(Vec2::ZERO, self.size);
        NavMesh::from_outline(&outline, &self.solids)
            .unwrap()
            .into()
    }

    /// The solids are obstacles, numbered in order.
    pub fn with_obstacles(&self) -> NavGraph {
        let mesh = NavMesh::from_rect(Rect::from_corners(Vec2::ZERO, self.size));
        let mut nav = NavGraph::from(mesh.unwrap());
        for (id, solid) in (0u64..).zip(&self.solids) {
            let shape = Polygon::new(solid.clone());
            nav.place_obstacle(id, shape, NavTerrain::BLOCKED, 0)
                .unwrap();
        }
        nav
    }

    /// How near a line comes to a solid or the edge. It is negative if it goes into one.
    pub fn clearance(&self, line: [Vec2; 2]) -> f64 {
        let line = line.map(|end| end.as_dvec2());
        let inset = |end: DVec2| end.min(self.size.as_dvec2() - end).min_element();
        let mut least = inset(line[0]).min(inset(line[1]));
        for solid in &self.solids {
            let mut shares = vec![0.0, 1.0];
            for side in sides(solid) {
                shares.extend(crossing(line, side));
                let gaps = [(side, line[0]), (side, line[1]), (line, side[0])];
                least =
                    (gaps.iter()).fold(least, |least, &(to, at)| least.min(distance_to(to, at)));
            }
            shares.sort_by(f64::total_cmp);
            for pair in shares.windows(2) {
                let middle = line[0].lerp(line[1], pair[0].midpoint(pair[1]));
                if is_inside(solid, middle) {
                    let gaps = sides(solid).map(|side| distance_to(side, middle));
                    least = least.min(-gaps.fold(f64::INFINITY, f64::min));
                }
            }
        }
        least
    }

    /// The least [`Self::clearance`] on a path.
    pub fn path_clearance(&self, path: &NavPath) -> f64 {
        let lines = path
            .points()
            .windows(2)
            .map(|pair| [pair[0].xy(), pair[1].xy()]);
        lines
            .map(|line| self.clearance(line))
            .fold(f64::INFINITY, f64::min)
    }

    /// The length and the points of the shortest path for a point, by Dijkstra's algorithm over every vertex.
    pub fn shortest(&self, start: Vec2, goal: Vec2) -> Option<(f64, Vec<Vec2>)> {
        let vertices = self.solids.iter().flatten().copied();
        let points: Vec<_> = [start, goal].into_iter().chain(vertices).collect();
        cheapest(&points, |from, to| {
            (self.clearance([from, to]) >= -1e-9).then(|| from.as_dvec2().distance(to.as_dvec2()))
        })
    }
}

/// The least cost from the first of `points` to the second, where no hop costs less than its length.
pub fn cheapest(
    points: &[Vec2],
    hop: impl Fn(Vec2, Vec2) -> Option<f64>,
) -> Option<(f64, Vec<Vec2>)> {
    let (mut costs, mut open) = (
        vec![f64::INFINITY; points.len()],
        Vec::from_iter(0..points.len()),
    );
    costs[0] = 0.0;
    let mut ways = vec![vec![points[0]]; points.len()];
    let length = |a: usize, b: usize| points[a].as_dvec2().distance(points[b].as_dvec2());
    loop {
        let rank = |at: &usize| (costs[open[*at]] + length(open[*at], 1)).to_bits();
        let from = open.swap_remove((0..open.len()).min_by_key(rank)?);
        if from == 1 || costs[from].is_infinite() {
            return costs[from]
                .is_finite()
                .then(|| (costs[from], ways.swap_remove(from)));
        }
        for &to in &open {
            if costs[from] + length(from, to) < costs[to]
                && let Some(cost) = hop(points[from], points[to])
                && costs[from] + cost < costs[to]
            {
                costs[to] = costs[from] + cost;
                ways[to] = [&ways[from][..], &[points[to]]].concat();
            }
        }
    }
}

/// What a line costs on ground that costs 1, but for `areas`, of which the last on a point counts. Along
/// a border it has the cheaper side's cost.
pub fn weighted_length(areas: &[(Vec<Vec2>, f64)], line: [Vec2; 2]) -> f64 {
    let line = line.map(|end| end.as_dvec2());
    let borders = areas.iter().flat_map(|(outline, _)| sides(outline));
    let mut shares: Vec<_> = borders
        .filter_map(|side| crossing(line, side))
        .chain([0.0, 1.0])
        .collect();
    shares.sort_by(f64::total_cmp);
    let cost_at = |point| {
        areas
            .iter()
            .rfind(|area| is_inside(&area.0, point))
            .map_or(1.0, |area| area.1)
    };
    let aside = (line[1] - line[0]).perp().normalize_or_zero() * 2e-5;
    let piece = |pair: &[f64]| {
        let middle = line[0].lerp(line[1], pair[0].midpoint(pair[1]));
        (pair[1] - pair[0]) * cost_at(middle + aside).min(cost_at(middle - aside))
    };
    shares.windows(2).map(piece).sum::<f64>() * line[0].distance(line[1])
}

pub fn random_polygon(rng: &mut TestRng, size: Vec2) -> Vec<Vec2> {
    let centre = vec2(rng.real(0.0, 1.0) as f32, rng.real(0.0, 1.0) as f32) * size;
    let (count, reach, turn) = (rng.int(3, 7), rng.real(1.0, 7.0), rng.real(0.0, 7.0));
    let vertex = |at| {
        let angle = turn + std::f64::consts::TAU * f64::from(at) / f64::from(count);
        centre + (DVec2::from_angle(angle) * reach * rng.real(0.3, 1.0)).as_vec2()
    };
    (0..count).map(vertex).collect()
}
