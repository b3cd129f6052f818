//! The points at which a shortest path can turn.

use std::sync::Arc;

use bevy::math::{DVec2, Vec2};

use smallvec::SmallVec;

use super::{NO_CORNER, PolygonId, Tile, Tiling};
use crate::{mesh::geometry::Line, model::NavProfile};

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
    /// Its range of the tile's [`Sector`]s, clockwise. It is empty on a border or a seam.
    pub fan: [u32; 2],
}

/// One of the polygons round a corner.
#[derive(Clone, Copy)]
pub(in crate::mesh) struct Sector {
    pub polygon: u32,
    /// The unit vector along its clockwise side.
    pub side: Vec2,
}

/// The position after `at`, in a ring of `len`. A remainder would cost a division.
#[inline(always)]
fn after(at: usize, len: usize) -> usize {
    if at + 1 == len { 0 } else { at + 1 }
}

#[inline(always)]
fn before(at: usize, len: usize) -> usize {
    if at == 0 { len - 1 } else { at - 1 }
}

/// An edge, by its polygon and its position in that.
pub(in crate::mesh) type EdgeId = (PolygonId, usize);

type Fan = SmallVec<[EdgeId; 8]>;

impl Tiling {
    #[inline]
    pub fn line(&self, (polygon, at): EdgeId) -> Line {
        let edges = self.edges(polygon);
        [edges[at].start, edges[after(at, edges.len())].start]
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
            let adjacent = if end == 0 {
                before(edge.1, edges.len())
            } else {
                after(edge.1, edges.len())
            };
            if edges[adjacent].is_wall() {
                return Some((polygon, adjacent));
            }
            let beyond = edges[adjacent].beyond;
            let theirs = self.edges(beyond);
            let gap = |at: usize| {
                theirs[if end == 0 {
                    at
                } else {
                    after(at, theirs.len())
                }]
                .start
                .distance_squared(vertex)
            };
            let back = (0..theirs.len()).filter(|&at| theirs[at].beyond == polygon);
            edge = (
                beyond,
                back.clone()
                    .find(|&at| gap(at) == 0.0)
                    .or_else(|| back.min_by_key(|&at| gap(at).to_bits()))?,
            );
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
        tile.sectors.clear();
        tile.crossings.clear();
        tile.costs = [f32::INFINITY, 0.0];
        for polygon in &mut tile.polygons {
            polygon.way_out = PolygonId::WALL;
            polygon.cost = profile.cost(polygon.terrain).unwrap_or(f32::INFINITY);
            tile.costs = [
                tile.costs[0].min(polygon.cost),
                tile.costs[1].max(polygon.cost),
            ];
        }
        self.find_corners(number, &mut tile, profile);
        self.find_crossings(number, &mut tile, profile, spacing, ends);
        tile.find_parts(number);
        tile.find_dead_ends(number);
        self.tiles[number as usize] = Arc::new(tile);
    }

    pub(super) fn have_same_cost(&self, polygons: [PolygonId; 2], profile: &NavProfile) -> bool {
        let [one, other] = polygons.map(|id| profile.cell_cost(self.polygon(id).terrain));
        one == other
    }

    fn find_corners(&self, number: u32, tile: &mut Tile, profile: &NavProfile) {
        let mut is_done = vec![false; tile.edges.len()];
        let index_of = |(polygon, at): EdgeId| self.polygon(polygon).first_edge as usize + at;
        let mut fan = Fan::new();
        // Most vertices end a wall of this tile, and going round one from there takes a single walk.
        for is_after_wall in [true, false] {
            for polygon in self.polygons_of(number) {
                let (edges, first) = (self.edges(polygon), index_of((polygon, 0)));
                for (at, edge) in edges.iter().enumerate() {
                    let last = before(at, edges.len());
                    if is_done[first + at] || is_after_wall && !edges[last].is_wall() {
                        continue;
                    }
                    let walls = self.fan_round((polygon, at), &mut fan);
                    let corner = self
                        .corner_of(edge.start, polygon, walls, &fan, profile)
                        .map_or(NO_CORNER, |mut corner| {
                            if !corner.is_on_border() && fan.iter().all(|it| it.0.tile == number) {
                                corner.fan =
                                    [0, fan.len()].map(|at| (tile.sectors.len() + at) as u32);
                                tile.sectors.extend(fan.iter().map(|&side| {
                                    Sector {
                                        polygon: side.0.index,
                                        side: (self.line(side)[1] - corner.at)
                                            .as_vec2()
                                            .normalize_or_zero(),
                                    }
                                }));
                            }
                            tile.corners.push(corner);
                            tile.corners.len() as u32 - 1
                        });
                    fan.push((polygon, at));
                    for index in fan
                        .iter()
                        .copied()
                        .filter(|it| it.0.tile == number)
                        .map(index_of)
                    {
                        tile.edges[index].corner = corner;
                        is_done[index] = true;
                    }
                }
            }
        }
    }

    /// Sets `fan` to the edges that start where `first` does. If there are walls there, it runs clockwise from
    /// the one that ends there to the one that starts, and those are returned.
    fn fan_round(&self, first: EdgeId, fan: &mut Fan) -> Option<[EdgeId; 2]> {
        fan.clear();
        fan.push(first);
        let into = self.turn_to_wall(first, 0, |edge| fan.push(edge))?;
        fan.clear();
        let mut note =
            |(polygon, at): EdgeId| fan.push((polygon, after(at, self.edges(polygon).len())));
        note(into);
        Some([into, self.turn_to_wall(into, 1, note)?])
    }

    /// The corner at a vertex of `polygon`, if it is one.
    fn corner_of(
        &self,
        at: DVec2,
        polygon: PolygonId,
        walls: Option<[EdgeId; 2]>,
        fan: &Fan,
        profile: &NavProfile,
    ) -> Option<Corner> {
        let corner = |walls| Corner {
            at,
            walls,
            polygon: polygon.index,
            fan: [0; 2],
        };
        if !fan
            .iter()
            .all(|other| self.have_same_cost([polygon, other.0], profile))
        {
            return Some(corner([DVec2::ZERO; 2]));
        }
        let [into, out] = walls?;
        let [first, last] =
            [self.line(out)[1], self.line(into)[0]].map(|end| (end - at).normalize_or_zero());
        // At the tip of a needle, rounding decides which wall is on which side.
        (first.perp_dot(last) < 0.0 || fan.len() > 2 && first == last)
            .then(|| corner([first, last]))
    }
}
