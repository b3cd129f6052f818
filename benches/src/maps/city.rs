//! A seeded road network with the make-up of a real one: about nine edges to eight waypoints, most
//! of them bends between junctions.

use bevy::prelude::*;
use rand::RngExt;

use super::{Node, RoadGraph, seeded};

const BLOCK: f32 = 200.0;
/// Every so many streets, one is a straight and unbroken avenue.
const AVENUES: u32 = 8;
const WAYPOINTS_PER_JUNCTION: f32 = 3.2;

/// A city of about this many waypoints. `one_way` is the share of side streets that are one-way.
pub fn city(waypoints: usize, one_way: f64) -> RoadGraph {
    let across = (waypoints as f32 / WAYPOINTS_PER_JUNCTION).sqrt().round() as u32;
    let (mut random, mut jitter_random) = (seeded(10), seeded(11));
    let mut jitter =
        |by: Vec2| Vec2::from_array(jitter_random.random()).mul_add(2.0 * by, -by) * BLOCK;
    let crossing = |node: Node| UVec2::new(node % across, node / across);
    let mut points: Vec<_> = (0..across * across)
        .map(crossing)
        .map(|at| {
            let is_avenue = (at % AVENUES).cmpeq(UVec2::ZERO);
            at.as_vec2() * BLOCK + jitter(Vec2::select(is_avenue, Vec2::ZERO, Vec2::splat(0.35)))
        })
        .collect();

    let mut edges = Vec::new();
    for from in 0..across * across {
        let UVec2 { x, y } = crossing(from);
        for (along, street, to) in [(x, y, from + 1), (y, x, from + across)] {
            let is_avenue = street % AVENUES == 0;
            if along + 1 == across || !is_avenue && random.random_bool(0.32) {
                continue;
            }
            let (start, end) = (points[from as usize], points[to as usize]);
            let (mut stops, bends) = (vec![from], random.random_range(0..=3));
            for bend in 1..=bends {
                let aside = jitter(Vec2::splat(if is_avenue { 0.0 } else { 0.1 }));
                stops.push(points.len() as Node);
                points.push(start.lerp(end, bend as f32 / (bends + 1) as f32) + aside);
            }
            stops.push(to);
            if random.random() {
                stops.reverse();
            }
            let is_one_way = !is_avenue && random.random_bool(one_way);
            for &[a, b] in stops.array_windows() {
                let cost = points[a as usize].distance(points[b as usize]) as u32 + 1;
                edges.push((a, b, cost));
                edges.extend((!is_one_way).then_some((b, a, cost)));
            }
        }
    }
    RoadGraph::new(points, edges).expect("every position and cost is finite")
}
