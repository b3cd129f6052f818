//! Spreading what a point can see through the polygons, narrowing at each portal.

use bevy::math::{DVec2, Vec2};

use super::MeshView;
use crate::{
    mesh::tiling::{Corner, NO_CORNER, PolygonId, Sector, Spot},
    search::Node,
};

/// The most vertices of a polygon that one mask holds.
const RING: usize = 64;

/// The positions of the bits that are set.
#[inline(always)]
fn bits(mut mask: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let bit = (mask != 0).then(|| mask.trailing_zeros() as usize);
        mask &= mask.wrapping_sub(1);
        bit
    })
}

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

    /// Whether it wants the beam through a portal.
    #[inline(always)]
    fn may_enter(&self, _from: PolygonId, _beyond: PolygonId) -> bool {
        true
    }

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

    /// The polygons round a corner of `tile` that hold a cone from [`Corner::onward`]. `None` if they are not
    /// listed.
    #[inline(always)]
    pub(in crate::mesh) fn sectors_in(
        &self,
        corner: &Corner,
        tile: u32,
        Cone([right, left]): Cone,
    ) -> Option<&[Sector]> {
        /// More than `f32` can get wrong of a sine.
        const ROUNDING: f64 = 1e-6;
        let sectors =
            &self.tiling.tile(tile).sectors[corner.fan[0] as usize..corner.fan[1] as usize];
        let (_, inner) = sectors.split_last()?;
        let is_past = |heading: DVec2, sign: f64| {
            move |sector: &Sector| {
                sector.side.as_dvec2().perp_dot(heading) * sign
                    > ROUNDING * heading.abs().element_sum()
            }
        };
        Some(match left == corner.walls[1] {
            true => {
                &sectors[..=inner
                    .iter()
                    .position(is_past(right, 1.0))
                    .unwrap_or(inner.len())]
            }
            false => {
                &sectors[inner
                    .iter()
                    .rposition(is_past(left, -1.0))
                    .map_or(0, |at| at + 1)..]
            }
        })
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
        let leeway = [right, left].map(|side| -tolerance * side.abs().element_sum());
        let mut previous = &edges[edges.len() - 1];
        for ring in edges.chunks(RING) {
            // Which vertices and edges a beam meets is too random for a branch on each, so they are gathered into
            // masks. Bit `n` is for vertex `n`, and for the edge that ends there.
            let [
                mut past_right,
                mut past_left,
                mut corners,
                mut portals,
                mut borders,
            ] = [0u64; 5];
            let mut edge = previous;
            for (bit, next) in ring.iter().enumerate() {
                let at = depths(next.start - source);
                let is_open = if O::IS_SIGHT {
                    edge.is_wall() | (edge.beyond != beam.from)
                } else {
                    !edge.is_wall() & (edge.beyond != beam.from)
                };
                past_right |= u64::from(at[0] >= 0.0) << bit;
                past_left |= u64::from(at[1] >= 0.0) << bit;
                corners |= u64::from(
                    (next.corner != NO_CORNER) & (at[0] >= leeway[0]) & (at[1] >= leeway[1]),
                ) << bit;
                portals |= u64::from(is_open) << bit;
                borders |= u64::from((edge.crossings != NO_CORNER) & !O::IS_SIGHT) << bit;
                edge = next;
            }
            let first = depths(previous.start - source).map(|depth| u64::from(depth >= 0.0));
            let [starts_right, starts_left] =
                [past_right << 1 | first[0], past_left << 1 | first[1]];
            let [starts_inside, ends_inside] = [starts_right & starts_left, past_right & past_left];
            portals &= !borders
                & (starts_inside | !starts_right & past_right)
                & (ends_inside | starts_left & !past_left);

            let edge_to = |bit: usize| ring.get(bit.wrapping_sub(1)).unwrap_or(previous);
            let mut offer_corner = |index: u32, at: DVec2| {
                let offset = at - source;
                if beam.cone.holds(offset, tolerance) && offset.abs().max_element() > tolerance {
                    observer.corner(
                        first_node + index,
                        &tile.corners[index as usize],
                        number,
                        offset,
                        cost,
                    );
                }
            };
            for bit in bits(corners) {
                offer_corner(ring[bit].corner, ring[bit].start);
            }
            for index in bits(borders)
                .flat_map(|bit| tile.crossings[edge_to(bit).crossings as usize].clone())
            {
                offer_corner(index, tile.corners[index as usize].at);
            }
            for bit in bits(portals) {
                let (edge, next) = (edge_to(bit), &ring[bit]);
                let (start, end) = (edge.start - source, next.start - source);
                if start.perp_dot(end) <= 0.0
                    || !observer.may_enter(beam.polygon, edge.beyond)
                    || is_first && self.tiling.is_on([edge.start, next.start], source)
                {
                    continue;
                }
                let (at_start, at_end) = (depths(start), depths(end));
                let cut = |side: usize| {
                    start + (end - start) * (at_start[side] / (at_start[side] - at_end[side]))
                };
                let from = if starts_inside >> bit & 1 == 1 {
                    start
                } else {
                    cut(0)
                };
                let to = if ends_inside >> bit & 1 == 1 {
                    end
                } else {
                    cut(1)
                };
                if from.perp_dot(to) > 0.0 {
                    observer.beam(Beam {
                        polygon: edge.beyond,
                        from: beam.polygon,
                        cone: Cone([from, to]),
                    });
                }
            }
            previous = edge;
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
