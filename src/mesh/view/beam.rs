//! Spreading what a point can see through the polygons, narrowing at each portal.

use bevy::math::{DVec2, Vec2};

use super::MeshView;
use crate::{
    mesh::tiling::{Corner, NO_CORNER, PolygonId, Spot},
    search::Node,
};

/// The directions from the first of two vectors anticlockwise to the second, less than 180° apart.
/// If both are zero, it is every direction.
#[derive(Clone, Copy, Debug, Default)]
pub(in crate::mesh) struct Cone(pub [DVec2; 2]);

impl Cone {
    pub const ALL: Self = Self([DVec2::ZERO; 2]);

    pub fn unit_sides(&self) -> [Vec2; 2] {
        self.0.map(|side| side.normalize_or_zero().as_vec2())
    }

    /// Whether it holds the point at `offset` from its apex, to within `tolerance`.
    #[inline(always)]
    pub fn holds(&self, offset: DVec2, tolerance: f64) -> bool {
        let [right, left] = self.0;
        right.perp_dot(offset) >= -tolerance * right.abs().element_sum()
            && offset.perp_dot(left) >= -tolerance * left.abs().element_sum()
            && right.dot(offset).max(left.dot(offset)) >= -tolerance * tolerance
    }
}

impl Corner {
    #[inline(always)]
    pub fn is_on_border(&self) -> bool {
        self.walls[0] == DVec2::ZERO
    }

    /// Where a shortest path that arrives along `heading` can go on to. `None` if it would meet the
    /// walls head on, and so gains nothing by turning here.
    #[inline(always)]
    pub fn onward(&self, heading: DVec2, tolerance: f64) -> Option<Cone> {
        let [first, last] = self.walls.map(|wall| heading.perp_dot(wall));
        if self.is_on_border() {
            Some(Cone::ALL)
        } else if first.min(last) >= -tolerance && first + last > 0.0 {
            Some(Cone([heading, self.walls[1]]))
        } else if first.max(last) <= tolerance {
            Some(Cone([self.walls[0], heading]))
        } else {
            None
        }
    }

    /// A path that turns here comes by one of these and leaves by the other. Each lies between a wall and
    /// the other wall's extension. A point on a border has one, of every direction.
    pub fn cones(&self) -> impl Iterator<Item = Cone> + use<> {
        let [first, last] = self.walls;
        let both = [Cone([first, -last]), Cone([-first, last])];
        both.into_iter()
            .take(if self.is_on_border() { 1 } else { 2 })
    }
}

/// The part of a polygon that a source sees.
#[derive(Clone, Copy, Debug)]
pub(in crate::mesh) struct Beam {
    pub polygon: PolygonId,
    /// The polygon that it came from, or [`PolygonId::WALL`] if the source is on this one.
    pub from: PolygonId,
    /// After a portal, its vectors lead from the source to the two ends of what it sees of that.
    pub cone: Cone,
}

/// What is told of the things that a beam lights.
pub(in crate::mesh) trait Observer {
    /// Whether its beams pass onto ground of another cost, and it is given those that meet a wall too.
    const IS_SIGHT: bool = false;

    /// `offset` is from the source, and `cost` is that of each unit of length on the way.
    fn corner(&mut self, node: Node, corner: &Corner, tile: u32, offset: DVec2, cost: f64);

    fn beam(&mut self, beam: Beam);
}

impl MeshView {
    /// The beams that start at a source.
    #[inline]
    pub(in crate::mesh) fn first_beams(
        &self,
        source: Spot,
        cone: Cone,
    ) -> impl Iterator<Item = Beam> + use<> {
        let beam = move |polygon| Beam {
            polygon,
            from: PolygonId::WALL,
            cone,
        };
        self.tiling.touching(source).into_iter().map(beam)
    }

    /// Takes a beam across its polygon. It stops at walls, and at ground of another cost.
    #[inline(always)]
    pub(in crate::mesh) fn cross<O: Observer>(&self, source: DVec2, beam: &Beam, observer: &mut O) {
        let (number, tolerance) = (beam.polygon.tile, self.tiling.frame.tolerance);
        let (tile, [right, left]) = (self.tiling.tile(number), beam.cone.0);
        let edges = tile.edges_of(beam.polygon.index);
        let cost = f64::from(tile.polygons[beam.polygon.index as usize].cost);
        let (first_node, is_first) = (
            self.first_nodes[number as usize],
            beam.from == PolygonId::WALL,
        );
        // How far inside each side of the cone a point is.
        let depths = |offset: DVec2| [right.perp_dot(offset), offset.perp_dot(left)];
        let is_inside = |depths: [f64; 2]| depths[0] >= 0.0 && depths[1] >= 0.0;
        let mut edge = &edges[edges.len() - 1];
        let mut start = edge.start - source;
        let mut at_start = depths(start);
        for next in edges {
            let end = next.start - source;
            let at_end = depths(end);
            if next.corner != NO_CORNER
                && beam.cone.holds(end, tolerance)
                && end.abs().max_element() > tolerance
            {
                let corner = &tile.corners[next.corner as usize];
                observer.corner(first_node + next.corner, corner, number, end, cost);
            }
            if edge.crossings != NO_CORNER && !O::IS_SIGHT {
                for index in tile.crossings[edge.crossings as usize].clone() {
                    let corner = &tile.corners[index as usize];
                    let offset = corner.at - source;
                    if beam.cone.holds(offset, tolerance) && offset.abs().max_element() > tolerance
                    {
                        observer.corner(first_node + index, corner, number, offset, cost);
                    }
                }
            } else if (is_inside(at_start) || at_start[0] < 0.0 && at_end[0] >= 0.0)
                && (is_inside(at_end) || at_start[1] >= 0.0 && at_end[1] < 0.0)
                && if edge.is_wall() {
                    O::IS_SIGHT
                } else {
                    edge.beyond != beam.from
                }
                && start.perp_dot(end) > 0.0
                && !(is_first && self.tiling.is_on([edge.start, next.start], source))
            {
                let cut = |side: usize| {
                    start + (end - start) * (at_start[side] / (at_start[side] - at_end[side]))
                };
                let from = if is_inside(at_start) { start } else { cut(0) };
                let to = if is_inside(at_end) { end } else { cut(1) };
                if from.perp_dot(to) > 0.0 {
                    observer.beam(Beam {
                        polygon: edge.beyond,
                        from: beam.polygon,
                        cone: Cone([from, to]),
                    });
                }
            }
            edge = next;
            start = end;
            at_start = at_end;
        }
    }

    /// Spreads a cone as far as it goes. `lit` is told of each beam, and `seen` of each corner, with the
    /// cost of the line to it.
    pub(in crate::mesh) fn spread(
        &self,
        source: Spot,
        cone: Cone,
        mut lit: impl FnMut(&Beam),
        seen: impl FnMut(Node, &Corner, DVec2, f64),
    ) {
        struct Spreader<F> {
            pending: Vec<Beam>,
            seen: F,
        }
        impl<F: FnMut(Node, &Corner, DVec2, f64)> Observer for Spreader<F> {
            #[inline(always)]
            fn corner(&mut self, node: Node, corner: &Corner, _: u32, offset: DVec2, cost: f64) {
                (self.seen)(node, corner, offset, offset.length() * cost);
            }

            #[inline(always)]
            fn beam(&mut self, beam: Beam) {
                self.pending.push(beam);
            }
        }
        let mut spreader = Spreader {
            pending: self.first_beams(source, cone).collect(),
            seen,
        };
        while let Some(beam) = spreader.pending.pop() {
            lit(&beam);
            self.cross(source.at, &beam, &mut spreader);
        }
    }
}
