//! Joining a tile's areas to each other and to the tiles beside it, wherever their outlines overlap.
//!
//! The two sides of a seam need not have the same vertices. An edge is split into a portal for each
//! polygon that lies against it, and walls between those.

use std::sync::Arc;

use bevy::math::DVec2;

use super::{
    Edge, NO_CORNER, Polygon, PolygonId, Tile,
    patch::{Patch, RimEdge},
};
use crate::mesh::{
    frame::Frame,
    geometry::{Bounds, Line},
};

/// Whether two layers, each given with its tile, are at one height at a point.
pub(in crate::mesh) trait AreLevel: Fn([(u32, u8); 2], DVec2) -> bool {}

impl<F: Fn([(u32, u8); 2], DVec2) -> bool> AreLevel for F {}

/// The part of an edge, by distance from its start, that another polygon lies against.
struct Overlap {
    edge: u32,
    span: [f64; 2],
    beyond: PolygonId,
}

/// The part of `line` that `other` runs back along.
fn overlap([from, to]: Line, other: Line, tolerance: f64) -> Option<[f64; 2]> {
    let (along, length) = (to - from).normalize_and_length();
    let [far, near] =
        other.map(|end| DVec2::new(along.dot(end - from), along.perp_dot(end - from)));
    let span = [near.x.max(0.0), far.x.min(length)];
    let is_close = |at: f64| near.lerp(far, (at - near.x) / (far.x - near.x)).y.abs() <= tolerance;
    let least = tolerance.min(length.min(far.x - near.x) / 2.0).max(0.0);
    (span[1] - span[0] > least && span.into_iter().all(is_close)).then_some(span)
}

fn overlaps(
    frame: &Frame,
    patches: &[Arc<Patch>],
    tile: u32,
    are_level: &impl AreLevel,
) -> Vec<Overlap> {
    let (own, mut found) = (&patches[tile as usize], Vec::new());
    let mut compare = |edge: &RimEdge, other_tile: u32, other: &RimEdge| {
        let polygon = &own.polygons[edge.polygon as usize];
        let beyond = &patches[other_tile as usize].polygons[other.polygon as usize];
        if (other_tile != tile || polygon.area != beyond.area)
            && Bounds::of(edge.line)
                .grown(frame.tolerance)
                .touches(Bounds::of(other.line))
            && let Some(span) = overlap(edge.line, other.line, frame.tolerance)
        {
            let middle = edge.line[0].move_towards(edge.line[1], span[0].midpoint(span[1]));
            if are_level([(tile, polygon.layer), (other_tile, beyond.layer)], middle) {
                found.push(Overlap {
                    edge: edge.edge,
                    span,
                    beyond: PolygonId::new(other_tile, other.polygon),
                });
            }
        }
    };
    for (index, edge) in own.rim.iter().enumerate() {
        let right = edge.line[0].x.max(edge.line[1].x) + frame.tolerance;
        for other in own.rim[index + 1..]
            .iter()
            .take_while(|other| other.left() <= right)
        {
            compare(edge, tile, other);
            compare(other, tile, edge);
        }
    }
    let facing = |of: u32, towards: u32| -> Vec<&RimEdge> {
        let bounds = frame.tile_bounds(towards).grown(frame.tolerance);
        let rim = patches[of as usize].rim.iter();
        rim.filter(|edge| edge.line.iter().all(|&end| bounds.contains(end)))
            .collect()
    };
    for other_tile in frame
        .tiles_around(tile)
        .filter(|&other| other != tile && frame.share_a_side(tile, other))
    {
        let theirs = facing(other_tile, tile);
        for edge in facing(tile, other_tile) {
            theirs
                .iter()
                .for_each(|other| compare(edge, other_tile, other));
        }
    }
    found.sort_by(|a, b| a.edge.cmp(&b.edge).then(a.span[0].total_cmp(&b.span[0])));
    found
}

/// The tile with its portals, and as yet no costs or corners.
pub(super) fn stitch(
    frame: &Frame,
    patches: &[Arc<Patch>],
    tile: u32,
    are_level: &impl AreLevel,
) -> Tile {
    let patch = patches[tile as usize].clone();
    let mut overlaps = overlaps(frame, patches, tile, are_level)
        .into_iter()
        .peekable();
    let mut edges = Vec::with_capacity(patch.edges.len() + 8);
    let mut polygons = Vec::with_capacity(patch.polygons.len());
    let edge = |start, beyond| Edge {
        start,
        beyond,
        corner: NO_CORNER,
        crossings: NO_CORNER,
    };
    for polygon in &patch.polygons {
        let first = edges.len();
        for number in polygon.edges.clone() {
            let (start, beyond) = patch.edges[number as usize];
            let beyond = beyond.map_or(PolygonId::WALL, |index| PolygonId::new(tile, index));
            edges.push(edge(start, beyond));
            let next = Some(number + 1).filter(|&next| next < polygon.edges.end);
            let end = patch.edges[next.unwrap_or(polygon.edges.start) as usize].0;
            while let Some(Overlap { span, beyond, .. }) = overlaps.next_if(|it| it.edge == number)
            {
                let (along, length) = (end - start).normalize_and_length();
                let last = edges.last_mut().expect("this edge has been begun");
                let covered = along.dot(last.start - start);
                if last.is_wall() && span[0] <= covered + frame.tolerance {
                    last.beyond = beyond;
                } else if last.is_wall() {
                    edges.push(edge(start + along * span[0], beyond));
                } else {
                    continue;
                }
                if span[1] < length - frame.tolerance {
                    edges.push(edge(start + along * span[1], PolygonId::WALL));
                }
            }
        }
        polygons.push(Polygon {
            first_edge: first as u32,
            end_edge: edges.len() as u32,
            cost: 1.0,
            part: 0,
            terrain: polygon.terrain,
            layer: polygon.layer,
            way_out: PolygonId::WALL,
        });
    }
    edges.shrink_to_fit();
    Tile {
        patch,
        polygons,
        edges,
        corners: Vec::new(),
        sectors: Vec::new(),
        crossings: Vec::new(),
        seams: Vec::new(),
        parts: 0,
        costs: [f32::INFINITY, 0.0],
    }
}
