//! The convex polygons of one tile, before it is joined to any other.

use std::ops::Range;

use bevy::{math::DVec2, prelude::*};
use i_triangle::int::unchecked::IntUncheckedTriangulatable;

use crate::{
    mesh::{
        bins::Bins,
        frame::Frame,
        geometry::{Bounds, Line, signed_area},
        overlay::Shape,
    },
    model::NavTerrain,
};

const NONE: u32 = u32::MAX;

/// Ground of one terrain, on one of a tile's layers.
pub(in crate::mesh) struct Area {
    pub layer: u8,
    pub terrain: NavTerrain,
    pub shapes: Vec<Shape>,
}

#[derive(Clone)]
pub(super) struct PatchPolygon {
    pub edges: Range<u32>,
    pub layer: u8,
    pub terrain: NavTerrain,
    /// The number of its [`Area`]. Polygons of one area are already joined.
    pub area: u32,
}

/// An edge of the outline of an area, which other ground may lie against.
#[derive(Clone, Copy)]
pub(super) struct RimEdge {
    pub line: Line,
    pub polygon: u32,
    pub edge: u32,
}

#[derive(Default)]
pub(in crate::mesh) struct Patch {
    pub(super) polygons: Vec<PatchPolygon>,
    /// Where each edge starts, and the polygon of the same area that lies beyond it.
    pub(super) edges: Vec<(DVec2, Option<u32>)>,
    /// Those that lie on the tile's border, and the rest if there are several areas. Leftmost end first.
    pub(super) rim: Vec<RimEdge>,
    pub(super) bins: Bins,
}

impl Patch {
    pub fn new(frame: &Frame, tile: u32, areas: &[Area]) -> Self {
        let mut patch = Self::default();
        for (number, area) in (0..).zip(areas) {
            for shape in area.shapes.iter().filter(|shape| !is_sliver(frame, shape)) {
                patch.add(&Pieces::of(frame, shape), number, area);
            }
        }
        let bounds = frame.tile_bounds(tile);
        let inner = bounds.grown(-frame.tolerance);
        let is_mixed = patch
            .polygons
            .iter()
            .any(|it| it.area != patch.polygons[0].area);
        patch
            .rim
            .retain(|edge| is_mixed || !inner.contains(edge.line[0].midpoint(edge.line[1])));
        patch.rim.sort_by(|a, b| a.left().total_cmp(&b.left()));
        let outlines = patch.polygons.iter().map(|polygon| {
            let edges = &patch.edges[polygon.edges.start as usize..polygon.edges.end as usize];
            Vec::from_iter(edges.iter().map(|edge| edge.0))
        });
        patch.bins = Bins::new(bounds, outlines, frame.tolerance);
        patch.polygons.shrink_to_fit();
        patch.edges.shrink_to_fit();
        patch.rim.shrink_to_fit();
        patch
    }

    fn add(&mut self, pieces: &Pieces, number: u32, area: &Area) {
        let (mut polygon_of, mut firsts) = (vec![NONE; pieces.edges.len()], Vec::new());
        for first in 0..pieces.edges.len() as u32 {
            if pieces.edges[first as usize].next != NONE && polygon_of[first as usize] == NONE {
                let polygon = (self.polygons.len() + firsts.len()) as u32;
                pieces
                    .ring(first)
                    .for_each(|edge| polygon_of[edge as usize] = polygon);
                firsts.push(first);
            }
        }
        for first in firsts {
            let start = self.edges.len() as u32;
            for edge in pieces.ring(first) {
                let beyond = polygon_of
                    .get(pieces.edges[edge as usize].twin as usize)
                    .copied();
                if beyond.is_none() {
                    self.rim.push(RimEdge {
                        line: pieces.line(edge),
                        polygon: self.polygons.len() as u32,
                        edge: self.edges.len() as u32,
                    });
                }
                self.edges.push((pieces.line(edge)[0], beyond));
            }
            self.polygons.push(PatchPolygon {
                edges: start..self.edges.len() as u32,
                layer: area.layer,
                terrain: area.terrain,
                area: number,
            });
        }
    }

    pub(super) fn bytes(&self) -> usize {
        size_of_val(&*self.polygons)
            + size_of_val(&*self.edges)
            + size_of_val(&*self.rim)
            + self.bins.bytes()
    }
}

impl RimEdge {
    pub fn left(&self) -> f64 {
        self.line[0].x.min(self.line[1].x)
    }
}

/// Whether only rounding gives a shape any width.
fn is_sliver(frame: &Frame, shape: &Shape) -> bool {
    let outline: Vec<_> = shape[0].iter().map(|&point| frame.vertex(point)).collect();
    let extent = Bounds::of(outline.iter().copied()).size().max_element();
    signed_area(&outline).abs() < extent * frame.quantum
}

#[derive(Clone, Copy)]
struct HalfEdge {
    start: DVec2,
    /// [`NONE`] once it has been merged away.
    next: u32,
    previous: u32,
    twin: u32,
}

/// A shape in convex pieces.
struct Pieces {
    edges: Vec<HalfEdge>,
}

impl Pieces {
    /// Merges Delaunay triangles while they stay convex (Hertel and Mehlhorn, 1983), over the longest
    /// edges first.
    fn of(frame: &Frame, shape: &Shape) -> Self {
        let triangles = shape.uncheck_triangulate().into_delaunay();
        let vertices = triangles.triangle_indices::<u32>();
        let neighbours = triangles.triangle_neighbors();
        let turn = |edge: usize, by: usize| edge - edge % 3 + (edge + by) % 3;
        let half_edge = |edge: usize| {
            // A neighbour is listed by the vertex opposite it.
            let beyond = neighbours[edge / 3][(edge + 2) % 3];
            let twin = neighbours.get(beyond).and_then(|theirs| {
                let opposite = theirs.iter().position(|&other| other == edge / 3)?;
                Some(turn(beyond * 3 + opposite, 1) as u32)
            });
            HalfEdge {
                start: frame.vertex(triangles.points()[vertices[edge] as usize]),
                next: turn(edge, 1) as u32,
                previous: turn(edge, 2) as u32,
                twin: twin.unwrap_or(NONE),
            }
        };
        let mut pieces = Self {
            edges: (0..vertices.len()).map(half_edge).collect(),
        };
        let is_first_of_pair = |&edge: &u32| pieces.edges[edge as usize].twin < edge;
        let mut inner: Vec<_> = (0..vertices.len() as u32)
            .filter(is_first_of_pair)
            .collect();
        inner.sort_by_cached_key(|&edge| {
            let [from, to] = pieces.line(edge);
            !from.distance_squared(to).to_bits()
        });
        inner.into_iter().for_each(|edge| pieces.merge_over(edge));
        pieces
    }

    fn line(&self, edge: u32) -> Line {
        let edge = self.edges[edge as usize];
        [edge.start, self.edges[edge.next as usize].start]
    }

    fn ring(&self, first: u32) -> impl Iterator<Item = u32> {
        std::iter::successors(Some(first), move |&edge| {
            Some(self.edges[edge as usize].next).filter(|&next| next != first)
        })
    }

    fn merge_over(&mut self, edge: u32) {
        let own = self.edges[edge as usize];
        let twin = self.edges[own.twin as usize];
        let joints = [(own.previous, twin.next), (twin.previous, own.next)];
        let is_convex = |&(into, out): &(u32, u32)| {
            let [into, out] = [into, out].map(|edge| self.line(edge)).map(|[a, b]| b - a);
            let sine = into.perp_dot(out);
            sine > 0.0 || sine == 0.0 && into.dot(out) > 0.0
        };
        if joints.iter().all(is_convex) {
            for (into, out) in joints {
                self.edges[into as usize].next = out;
                self.edges[out as usize].previous = into;
            }
            self.edges[edge as usize].next = NONE;
            self.edges[own.twin as usize].next = NONE;
        }
    }
}
