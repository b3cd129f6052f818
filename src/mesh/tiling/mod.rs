//! Convex polygons in tiles, joined by portals. A mesh is held in this form, and so is each of its views.
//!
//! Nothing here looks at the map from above, except to find a first polygon. All else goes from polygon
//! to polygon, so storeys may overlap.

mod corners;
mod crossings;
mod parts;
mod patch;
mod raycast;
mod stitch;

use std::{ops::Range, sync::Arc};

use bevy::math::DVec2;
use rustc_hash::FxHashSet;
use smallvec::{SmallVec, smallvec};

use super::{
    frame::Frame,
    geometry::{Bounds, Line, Sweep},
};
use crate::model::{NavTerrain, nearest_on_segment};
pub(super) use corners::{Corner, Sector};
pub(super) use crossings::NEAR_BORDER;
pub(super) use patch::{Area, Patch};
pub(super) use stitch::AreLevel;

pub(super) const NO_CORNER: u32 = u32::MAX;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct PolygonId {
    pub tile: u32,
    pub index: u32,
}

impl PolygonId {
    /// What lies beyond an edge that is no portal.
    pub const WALL: Self = Self::new(u32::MAX, u32::MAX);

    pub const fn new(tile: u32, index: u32) -> Self {
        Self { tile, index }
    }
}

/// A point, and the polygon that it is in.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Spot {
    pub polygon: PolygonId,
    pub at: DVec2,
}

/// An edge runs to the start of the next, with its polygon on the left.
#[derive(Clone, Copy)]
pub(super) struct Edge {
    pub start: DVec2,
    pub beyond: PolygonId,
    /// The tile's corner at its start, or [`NO_CORNER`].
    pub corner: u32,
    /// If the ground beyond has another cost, its entry in [`Tile::crossings`]; else [`NO_CORNER`].
    pub crossings: u32,
}

impl Edge {
    #[inline]
    pub fn is_wall(&self) -> bool {
        self.beyond.tile == PolygonId::WALL.tile
    }
}

#[derive(Clone, Copy)]
pub(super) struct Polygon {
    first_edge: u32,
    end_edge: u32,
    /// For each unit of length.
    pub cost: f32,
    /// Which of the tile's connected parts it is in.
    pub part: u32,
    pub terrain: NavTerrain,
    pub layer: u8,
    /// If it is a dead end, the polygon that all paths into it come from; else [`PolygonId::WALL`].
    pub way_out: PolygonId,
}

#[derive(Clone)]
pub(super) struct Tile {
    patch: Arc<Patch>,
    pub polygons: Vec<Polygon>,
    edges: Vec<Edge>,
    /// This and all below are only filled in a view.
    pub corners: Vec<Corner>,
    pub sectors: Vec<Sector>,
    /// For each border between two costs, the corners along it at which a path may cross.
    pub crossings: Vec<Range<u32>>,
    /// Each part, with a polygon of another tile that it leads to.
    pub seams: Vec<(u32, PolygonId)>,
    pub parts: u32,
    /// The least and the greatest.
    pub costs: [f32; 2],
}

impl Tile {
    #[inline]
    pub fn edges_of(&self, polygon: u32) -> &[Edge] {
        let polygon = &self.polygons[polygon as usize];
        &self.edges[polygon.first_edge as usize..polygon.end_edge as usize]
    }

    fn bytes(&self) -> usize {
        size_of::<Self>()
            + size_of::<Patch>()
            + self.patch.bytes()
            + size_of_val(&*self.polygons)
            + size_of_val(&*self.edges)
            + size_of_val(&*self.corners)
            + size_of_val(&*self.sectors)
            + size_of_val(&*self.seams)
    }
}

/// Clones share their tiles.
#[derive(Clone)]
pub(super) struct Tiling {
    pub frame: Frame,
    pub patches: Vec<Arc<Patch>>,
    pub tiles: Vec<Arc<Tile>>,
}

/// The polygons that a flood has come to, in order.
pub(super) type Polygons = SmallVec<[PolygonId; 16]>;

impl Tiling {
    /// It has no ground yet.
    pub fn empty(frame: Frame) -> Self {
        let patch = Arc::new(Patch::new(&frame, 0, &[]));
        let patches = vec![patch; frame.tile_count()];
        let tile = Arc::new(stitch::stitch(&frame, &patches, 0, &|_, _| false));
        Self {
            frame,
            patches,
            tiles: vec![tile; frame.tile_count()],
        }
    }

    pub fn replace_patch(&mut self, tile: u32, patch: Patch) {
        self.patches[tile as usize] = Arc::new(patch);
    }

    /// Makes a tile again from its patch. That is due when any patch around it has changed.
    pub fn stitch(&mut self, tile: u32, are_level: &impl AreLevel) {
        let stitched = stitch::stitch(&self.frame, &self.patches, tile, are_level);
        self.tiles[tile as usize] = Arc::new(stitched);
    }

    /// The tiles that must be made again when the patch of this one has changed. One that meets it only at a point
    /// has no portal to it, and is left out unless a wall or a border is there.
    pub fn dependants(&self, tile: u32) -> impl Iterator<Item = u32> {
        let (frame, bounds) = (&self.frame, self.frame.tile_bounds(tile));
        frame.tiles_around(tile).filter(move |&other| {
            let theirs = frame.tile_bounds(other);
            let point = bounds.min.max(theirs.min);
            let is_there =
                |edge: &Edge| (edge.start - point).abs().max_element() <= frame.tolerance * 2.0;
            let matters =
                |edge: &Edge| is_there(edge) && (edge.is_wall() || edge.corner != NO_CORNER);
            frame.share_a_side(tile, other) || self.tile(other).edges.iter().any(matters)
        })
    }

    pub fn bytes(&self) -> usize {
        self.tiles.iter().map(|tile| tile.bytes()).sum()
    }

    #[inline]
    pub fn tile(&self, tile: u32) -> &Tile {
        &self.tiles[tile as usize]
    }

    #[inline]
    pub fn polygon(&self, id: PolygonId) -> &Polygon {
        &self.tile(id.tile).polygons[id.index as usize]
    }

    #[inline]
    pub fn edges(&self, id: PolygonId) -> &[Edge] {
        self.tile(id.tile).edges_of(id.index)
    }

    /// Each edge of a polygon, with its two ends.
    #[inline]
    pub fn sides(&self, id: PolygonId) -> impl Iterator<Item = (&Edge, Line)> {
        let edges = self.edges(id);
        let side = move |(at, edge): (usize, _)| {
            let next: &Edge = edges.get(at + 1).unwrap_or(&edges[0]);
            (edge, [edges[at].start, next.start])
        };
        edges.iter().enumerate().map(side)
    }

    pub fn polygons_of(&self, tile: u32) -> impl Iterator<Item = PolygonId> + use<> {
        (0..self.tile(tile).polygons.len() as u32).map(move |index| PolygonId::new(tile, index))
    }

    pub fn polygons(&self) -> impl Iterator<Item = PolygonId> {
        (0..self.tiles.len() as u32).flat_map(|tile| self.polygons_of(tile))
    }

    #[inline]
    pub fn contains(&self, id: PolygonId, point: DVec2) -> bool {
        encloses(self.edges(id), point)
    }

    pub fn meets(&self, id: PolygonId, sweep: &Sweep) -> bool {
        self.sides(id).any(|(_, line)| sweep.touches(line)) || self.contains(id, sweep.line[0])
    }

    /// Anticlockwise.
    pub fn outline(&self, id: PolygonId) -> Vec<DVec2> {
        self.edges(id).iter().map(|edge| edge.start).collect()
    }

    pub fn nearest_in(&self, id: PolygonId, point: DVec2) -> DVec2 {
        if self.contains(id, point) {
            return point;
        }
        let nearest = self
            .sides(id)
            .map(|(_, line)| nearest_on_segment(line, point));
        nearest
            .min_by_key(|near| near.distance_squared(point).to_bits())
            .unwrap_or(point)
    }

    /// The polygons of any storey that hold a point.
    #[inline]
    pub fn under(&self, at: DVec2) -> impl Iterator<Item = Spot> {
        let tile = self.frame.tile_at(at);
        let listed = self.tile(tile).patch.bins.at(at).iter();
        listed
            .map(move |&index| PolygonId::new(tile, index))
            .filter(move |&polygon| self.contains(polygon, at))
            .map(move |polygon| Spot { polygon, at })
    }

    /// The first of [`Self::under`].
    #[inline]
    pub fn first_under(&self, at: DVec2) -> Option<Spot> {
        let number = self.frame.tile_at(at);
        let tile = self.tile(number);
        let index = tile
            .patch
            .bins
            .at(at)
            .iter()
            .find(|&&index| encloses(tile.edges_of(index), at))?;
        Some(Spot {
            polygon: PolygonId::new(number, *index),
            at,
        })
    }

    /// At least the polygons that touch `bounds`, in order.
    pub fn polygons_in(&self, bounds: Bounds) -> Polygons {
        let mut polygons = Polygons::new();
        for tile in self.frame.tiles_in(bounds) {
            let listed = self.tile(tile).patch.bins.within(bounds);
            polygons.extend(listed.map(|index| PolygonId::new(tile, index)));
        }
        polygons.sort_unstable();
        polygons.dedup();
        polygons
    }

    /// The nearest point of each polygon that comes within `reach` of `point`, nearest first.
    pub fn near(&self, point: DVec2, reach: f64) -> Vec<Spot> {
        let nearest = |polygon| Spot {
            polygon,
            at: self.nearest_in(polygon, point),
        };
        let polygons = self.polygons_in(Bounds::around(point, reach));
        let mut spots: Vec<_> = polygons.into_iter().map(nearest).collect();
        spots.retain(|spot| spot.at.distance_squared(point) <= reach * reach);
        spots.sort_by_key(|spot| spot.at.distance_squared(point).to_bits());
        spots
    }

    /// The nearest of the spots that pass a test, however far off, and any that tie with it.
    pub fn nearest(&self, point: DVec2, is_wanted: impl Fn(Spot) -> bool) -> Vec<Spot> {
        let bounds = self.frame.bounds;
        let (outside, size) = (
            point.distance(point.clamp(bounds.min, bounds.max)),
            bounds.size(),
        );
        let mut beyond = size.max_element() / 256.0;
        loop {
            let mut spots = self.near(point, outside * 1.000_001 + beyond);
            spots.retain(|&spot| is_wanted(spot));
            if let Some(least) = spots.first().map(|spot| spot.at.distance(point)) {
                spots.retain(|spot| spot.at.distance(point) <= least + self.frame.slack * 4.0);
            }
            if !spots.is_empty() || beyond > size.length() {
                return spots;
            }
            beyond *= 4.0;
        }
    }

    /// The polygons that can be reached from `first` through edges that `is_open`, which is also shown
    /// their walls.
    #[inline]
    pub fn flood(
        &self,
        first: PolygonId,
        mut is_open: impl FnMut(PolygonId, &Edge, Line) -> bool,
    ) -> Polygons {
        const FEW: usize = 32;
        let mut polygons: Polygons = smallvec![first];
        let (mut later, mut done) = (FxHashSet::default(), 0);
        while let Some(&polygon) = polygons.get(done) {
            done += 1;
            for (edge, line) in self.sides(polygon) {
                if is_open(polygon, edge, line)
                    && !edge.is_wall()
                    && !polygons[..polygons.len().min(FEW)].contains(&edge.beyond)
                    && (polygons.len() < FEW || later.insert(edge.beyond))
                {
                    polygons.push(edge.beyond);
                }
            }
        }
        polygons
    }

    /// Whether a point is on an edge, to within rounding.
    #[inline]
    pub fn is_on(&self, line: Line, point: DVec2) -> bool {
        let (along, tolerance) = (line[1] - line[0], self.frame.tolerance);
        along.perp_dot(point - line[0]).abs() <= tolerance * along.abs().element_sum()
            && super::geometry::distance_squared_to(line, point) <= tolerance * tolerance
    }

    /// As [`Self::touching`], and quicker for a spot that is on no portal.
    #[inline(always)]
    pub fn for_each_touching(&self, spot: Spot, mut visit: impl FnMut(PolygonId)) {
        let edges = self.edges(spot.polygon);
        let (mut last, mut is_on_portal) = (&edges[edges.len() - 1], false);
        for next in edges {
            let along = next.start - last.start;
            let is_in_line = along.perp_dot(spot.at - last.start)
                <= self.frame.tolerance * along.abs().element_sum();
            is_on_portal |= is_in_line & !last.is_wall();
            last = next;
        }
        match is_on_portal {
            true => self.touching(spot).into_iter().for_each(visit),
            false => visit(spot.polygon),
        }
    }

    /// A spot's polygon, and those that it is on an edge or a vertex of and are joined to that one.
    #[inline]
    pub fn touching(&self, spot: Spot) -> Polygons {
        self.flood(spot.polygon, |_, edge, line| {
            !edge.is_wall() && self.is_on(line, spot.at)
        })
    }
}

#[inline(always)]
fn encloses(edges: &[Edge], point: DVec2) -> bool {
    let mut last = edges[edges.len() - 1].start - point;
    // Stopping at the first edge that fails would be a branch that cannot be predicted.
    edges.iter().fold(true, |is_inside, edge| {
        let next = edge.start - point;
        is_inside & (std::mem::replace(&mut last, next).perp_dot(next) >= 0.0)
    })
}
