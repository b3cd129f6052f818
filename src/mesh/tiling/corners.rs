//! The points at which a shortest path can turn, and which polygons of a tile are connected.

use std::sync::Arc;

use bevy::math::DVec2;
use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use super::{NO_CORNER, PolygonId, Spot, Tile, Tiling};
use crate::{mesh::geometry::Line, model::NavProfile};

/// The most crossings on one edge of a border.
const MAX_CROSSINGS: f64 = 32.0;

/// Near an end of a path there are more crossings: abreast of it, and these many times its distance from the
/// border to either side.
const CROSSINGS_NEAR_END: [f64; 7] = [0.15, 0.3, 0.5, 0.75, 1.1, 1.7, 3.0];

/// An end is near a border within this many spacings.
pub(in crate::mesh) const NEAR_BORDER: f64 = 2.0;

/// No vertex has more polygons round it. It ends a walk that rounding at a seam has led astray.
const MAX_FAN: usize = 1 << 12;

/// A vertex of a wall whose free angle is over 180°, or a point on a border between two costs.
#[derive(Clone, Copy)]
pub(in crate::mesh) struct Corner {
    pub at: DVec2,
    /// The ground lies anticlockwise from the first of these unit vectors to the second. They are zero
    /// on a border, where a path may turn any way.
    pub walls: [DVec2; 2],
    /// One of the tile's that it belongs to.
    pub polygon: u32,
}

/// An edge, by its polygon and its position in that.
pub(in crate::mesh) type EdgeId = (PolygonId, usize);

impl Tiling {
    pub fn line(&self, (polygon, at): EdgeId) -> Line {
        let edges = self.edges(polygon);
        [edges[at].start, edges[(at + 1) % edges.len()].start]
    }

    /// Goes round one end of an edge, from polygon to polygon, and returns the first wall with its other
    /// end there. `visit` is given each edge on the way.
    fn turn_to_wall(
        &self,
        first: EdgeId,
        end: usize,
        mut visit: impl FnMut(EdgeId),
    ) -> Option<EdgeId> {
        let (vertex, mut edge) = (self.line(first)[end], first);
        for _ in 0..MAX_FAN {
            let (polygon, edges) = (edge.0, self.edges(edge.0));
            let adjacent = (edge.1 + if end == 0 { edges.len() - 1 } else { 1 }) % edges.len();
            if edges[adjacent].is_wall() {
                return Some((polygon, adjacent));
            }
            let beyond = edges[adjacent].beyond;
            let back = self.sides(beyond).enumerate();
            let (at, _) = back
                .filter(|(_, (edge, _))| edge.beyond == polygon)
                .min_by_key(|(_, (_, line))| line[end].distance_squared(vertex).to_bits())?;
            edge = (beyond, at);
            if edge == first {
                break;
            }
            visit(edge);
        }
        None
    }

    /// The walls before and after a wall.
    pub fn walls_beside(&self, wall: EdgeId) -> [Option<EdgeId>; 2] {
        [0, 1].map(|end| self.turn_to_wall(wall, end, drop))
    }

    /// Whether a wall is all that rounding has left of a crack between two areas.
    pub fn is_speck(&self, wall: EdgeId) -> bool {
        let is_tiny = |wall| {
            let [from, to] = self.line(wall);
            from.distance_squared(to) < self.frame.slack * self.frame.slack
        };
        is_tiny(wall) && self.walls_beside(wall).into_iter().flatten().all(is_tiny)
    }

    /// Gives a tile its costs, corners and parts, once those around it have been stitched. Crossings are
    /// about `spacing` apart, and closer near any `ends`.
    pub fn survey(&mut self, number: u32, profile: &NavProfile, spacing: f64, ends: &[DVec2]) {
        let mut tile = self.tile(number).clone();
        tile.corners.clear();
        tile.crossings.clear();
        tile.costs = [f32::INFINITY, 0.0];
        for polygon in &mut tile.polygons {
            polygon.cost = profile.cost(polygon.terrain).unwrap_or(f32::INFINITY);
            tile.costs = [
                tile.costs[0].min(polygon.cost),
                tile.costs[1].max(polygon.cost),
            ];
        }
        self.find_corners(number, &mut tile, profile);
        self.find_crossings(number, &mut tile, profile, spacing, ends);
        tile.find_parts(number);
        self.tiles[number as usize] = Arc::new(tile);
    }

    fn have_same_cost(&self, polygons: [PolygonId; 2], profile: &NavProfile) -> bool {
        let [one, other] = polygons.map(|id| profile.cell_cost(self.polygon(id).terrain));
        one == other
    }

    fn find_corners(&self, number: u32, tile: &mut Tile, profile: &NavProfile) {
        let mut is_done = vec![false; tile.edges.len()];
        let index_of = |(polygon, at): EdgeId| self.polygon(polygon).first_edge as usize + at;
        for polygon in self.polygons_of(number) {
            for (at, edge) in self.edges(polygon).iter().enumerate() {
                if is_done[index_of((polygon, at))] {
                    continue;
                }
                let mut fan: SmallVec<[EdgeId; 8]> = smallvec![(polygon, at)];
                let into = self.turn_to_wall((polygon, at), 0, |edge| fan.push(edge));
                let out = into.and_then(|into| {
                    fan.clear();
                    let mut note = |(polygon, at): EdgeId| {
                        fan.push((polygon, (at + 1) % self.edges(polygon).len()));
                    };
                    note(into);
                    self.turn_to_wall(into, 1, note)
                });
                let walls = into.zip(out).map(|(into, out)| {
                    let ends = [self.line(out)[1], self.line(into)[0]];
                    ends.map(|end| (end - edge.start).normalize_or_zero())
                });
                let is_on_border = !fan
                    .iter()
                    .all(|other| self.have_same_cost([polygon, other.0], profile));
                // At the tip of a needle, rounding decides which wall is on which side.
                let is_reflex = |[first, last]: &[DVec2; 2]| {
                    first.perp_dot(*last) < 0.0 || fan.len() > 2 && *first == *last
                };
                let walls = match is_on_border {
                    true => Some([DVec2::ZERO; 2]),
                    false => walls.filter(is_reflex),
                };
                let corner = walls.map_or(NO_CORNER, |walls| {
                    tile.corners.push(Corner {
                        at: edge.start,
                        walls,
                        polygon: polygon.index,
                    });
                    tile.corners.len() as u32 - 1
                });
                fan.push((polygon, at));
                for index in fan
                    .into_iter()
                    .filter(|it| it.0.tile == number)
                    .map(index_of)
                {
                    tile.edges[index].corner = corner;
                    is_done[index] = true;
                }
            }
        }
    }

    fn find_crossings(
        &self,
        number: u32,
        tile: &mut Tile,
        profile: &NavProfile,
        spacing: f64,
        ends: &[DVec2],
    ) {
        let mut by_polygons = FxHashMap::default();
        for polygon in self.polygons_of(number) {
            for (at, (edge, [from, to])) in self.sides(polygon).enumerate() {
                let index = self.polygon(polygon).first_edge as usize + at;
                tile.edges[index].crossings = NO_CORNER;
                if edge.is_wall() || self.have_same_cost([polygon, edge.beyond], profile) {
                    continue;
                }
                let middle = from.midpoint(to);
                let shared = by_polygons.get(&(edge.beyond, polygon));
                tile.edges[index].crossings = match shared {
                    Some(&(entry, theirs)) if middle.distance(theirs) < self.frame.slack => entry,
                    _ => {
                        let first = tile.corners.len() as u32;
                        tile.corners
                            .extend(crossings_on([from, to], spacing, ends).map(|at| Corner {
                                at,
                                walls: [DVec2::ZERO; 2],
                                polygon: polygon.index,
                            }));
                        tile.crossings.push(first..tile.corners.len() as u32);
                        let entry = tile.crossings.len() as u32 - 1;
                        by_polygons.insert((polygon, edge.beyond), (entry, middle));
                        entry
                    }
                };
            }
        }
    }

    /// The border between two costs that a spot lies inside an edge of.
    pub fn border_at(&self, spot: Spot) -> Option<Line> {
        let mut borders = self.sides(spot.polygon);
        let found =
            borders.find(|&(edge, line)| edge.crossings != NO_CORNER && self.is_on(line, spot.at));
        found.map(|(_, line)| line)
    }
}

/// The points inside an edge at which a path may cross it.
fn crossings_on([from, to]: Line, spacing: f64, ends: &[DVec2]) -> impl Iterator<Item = DVec2> {
    let (along, length) = (to - from).normalize_and_length();
    let gaps = (length / spacing).ceil().clamp(2.0, MAX_CROSSINGS);
    let even = (1..gaps as u32).map(move |gap| length * f64::from(gap) / gaps);
    let near_ends = ends.iter().flat_map(move |&end| {
        let (abreast, aside) = (along.dot(end - from), along.perp_dot(end - from).abs());
        let offsets = CROSSINGS_NEAR_END
            .into_iter()
            .flat_map(|offset| [offset, -offset])
            .chain([0.0]);
        offsets
            .filter(move |_| aside <= spacing * NEAR_BORDER)
            .map(move |offset| abreast + offset * aside)
    });
    let inside = length * 1e-3..length * (1.0 - 1e-3);
    even.chain(near_ends.filter(move |distance| inside.contains(distance)))
        .map(move |distance| from + along * distance)
}

impl Tile {
    fn find_parts(&mut self, number: u32) {
        const UNSEEN: u32 = u32::MAX;
        self.polygons
            .iter_mut()
            .for_each(|polygon| polygon.part = UNSEEN);
        self.seams.clear();
        self.parts = 0;
        let mut pending = Vec::new();
        for first in 0..self.polygons.len() as u32 {
            if self.polygons[first as usize].part != UNSEEN {
                continue;
            }
            pending.push(first);
            while let Some(index) = pending.pop() {
                let polygon = &mut self.polygons[index as usize];
                if std::mem::replace(&mut polygon.part, self.parts) != UNSEEN {
                    continue;
                }
                for edge in &self.edges[polygon.first_edge as usize..polygon.end_edge as usize] {
                    if edge.beyond.tile == number {
                        pending.push(edge.beyond.index);
                    } else if !edge.is_wall() {
                        self.seams.push((self.parts, edge.beyond));
                    }
                }
            }
            self.parts += 1;
        }
    }
}
