//! The points at which a path may cross the border between two costs.

use bevy::math::DVec2;
use rustc_hash::FxHashMap;

use super::{Corner, NO_CORNER, Spot, Tile, Tiling};
use crate::{mesh::geometry::Line, model::NavProfile};

/// The most crossings on one edge of a border.
const MAX_CROSSINGS: f64 = 32.0;

/// Near an end of a path there are more crossings: abreast of it, and these many times its distance from the
/// border to either side.
const CROSSINGS_NEAR_END: [f64; 7] = [0.15, 0.3, 0.5, 0.75, 1.1, 1.7, 3.0];

/// An end is near a border within this many spacings.
pub(in crate::mesh) const NEAR_BORDER: f64 = 2.0;

impl Tiling {
    pub(super) fn find_crossings(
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
                                fan: [0; 2],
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
