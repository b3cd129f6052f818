//! The terrain of a small part of a mesh, with the obstacles that stamp their own on it.

use bevy::math::DVec2;
use smallvec::{SmallVec, smallvec};

use super::{
    geometry::{Line, Sweep, crossing, distance_squared_to},
    inflate::stamp_outline,
    tiling::{Polygons, Tiling},
};
use crate::model::{NavTerrain, Obstacle, distance_to_polygon, edges, stamped};

/// How far to each side of a border its terrains are read, in the frame's slack.
const ASIDE: f64 = 2.0;

/// An obstacle that is not a wall to everyone.
#[derive(Clone)]
pub(super) struct Stamp {
    pub terrain: NavTerrain,
    pub outline: Vec<DVec2>,
}

impl Stamp {
    pub fn of(obstacle: &Obstacle) -> Self {
        Self {
            terrain: obstacle.terrain,
            outline: stamp_outline(&obstacle.shape),
        }
    }

    fn sides(&self) -> impl Iterator<Item = Line> + Clone {
        edges(self.outline.iter().copied())
    }
}

pub(super) struct LocalTerrain<'a> {
    /// The mesh's own ground.
    pub tiling: &'a Tiling,
    /// Those of one storey that are near.
    pub polygons: Polygons,
    pub stamps: Vec<Stamp>,
}

impl LocalTerrain<'_> {
    /// `None` off the mesh.
    pub fn at(&self, point: DVec2) -> Option<NavTerrain> {
        let under = self
            .polygons
            .iter()
            .find(|&&id| self.tiling.contains(id, point))?;
        Some(self.over(self.tiling.polygon(*under).terrain, point))
    }

    pub fn over(&self, ground: NavTerrain, point: DVec2) -> NavTerrain {
        let covering = self
            .stamps
            .iter()
            .filter(|stamp| distance_to_polygon(stamp.sides(), [point; 2]) == 0.0);
        stamped(ground, covering.map(|stamp| stamp.terrain))
    }

    /// Each terrain that may be found here, perhaps more than once.
    #[inline]
    pub fn kinds(&self) -> impl Iterator<Item = NavTerrain> {
        let ground = self
            .polygons
            .iter()
            .map(|&id| self.tiling.polygon(id).terrain);
        ground.chain(self.stamps.iter().map(|stamp| stamp.terrain))
    }

    /// The terrain, if there is no other.
    #[inline]
    pub fn only_kind(&self) -> Option<NavTerrain> {
        let mut kinds = self.kinds();
        kinds
            .next()
            .filter(|&first| kinds.all(|kind| kind == first))
    }

    /// The lines in `sweep` across which the terrain may change.
    fn borders(&self, sweep: &Sweep) -> Vec<Line> {
        let tiling = self.tiling;
        let of_ground = self.polygons.iter().flat_map(|&id| {
            tiling.sides(id).filter_map(move |(edge, line)| {
                let terrain = |id| tiling.polygon(id).terrain;
                (!edge.is_wall() && terrain(id) != terrain(edge.beyond)).then_some(line)
            })
        });
        let all = of_ground.chain(self.stamps.iter().flat_map(Stamp::sides));
        all.filter(|&line| line[0] != line[1] && sweep.touches(line))
            .collect()
    }

    /// Cuts a line where `borders` cross it. Each piece has its shares of the way along, and the terrain
    /// to its left and right.
    fn cut(
        &self,
        line: Line,
        borders: &[Line],
    ) -> impl Iterator<Item = ([f64; 2], [Option<NavTerrain>; 2])> + use<'_> {
        let mut shares: SmallVec<[f64; 8]> = smallvec![0.0, 1.0];
        shares.extend(borders.iter().filter_map(|&border| crossing(line, border)));
        // A piece is read beside its middle, which must not be where the line brushes a vertex.
        let (along, reach) = (line[1] - line[0], self.tiling.frame.slack * ASIDE * 2.0);
        let brushed = borders
            .as_flattened()
            .iter()
            .filter(|&&end| distance_squared_to(line, end) <= reach * reach);
        let at_vertices = brushed.map(|&end| (end - line[0]).dot(along) / along.length_squared());
        shares.extend(at_vertices.filter(|share| (0.0..=1.0).contains(share)));
        shares.sort_by(f64::total_cmp);
        shares.dedup();
        let aside =
            (line[1] - line[0]).perp().normalize_or(DVec2::X) * self.tiling.frame.slack * ASIDE;
        (1..shares.len()).map(move |at| {
            let middle = line[0].lerp(line[1], shares[at - 1].midpoint(shares[at]));
            let sides = [middle + aside, middle - aside].map(|point| self.at(point));
            ([shares[at - 1], shares[at]], sides)
        })
    }

    /// The pieces of a line that each lie on one terrain, or between two. See [`Self::cut`].
    pub fn pieces(&self, line: Line) -> impl Iterator<Item = ([f64; 2], [Option<NavTerrain>; 2])> {
        self.cut(
            line,
            &self.borders(&Sweep::new(line, self.tiling.frame.slack * ASIDE * 2.0)),
        )
    }

    /// The lines in `sweep` that have open terrain on their left, and on their right terrain that is not.
    pub fn shores(&self, sweep: &Sweep, is_open: impl Fn(NavTerrain) -> bool) -> Vec<Line> {
        if self.kinds().all(&is_open) {
            return Vec::new();
        }
        let (borders, mut shores) = (self.borders(sweep), Vec::new());
        for &border in &borders {
            let near = Sweep::new(border, self.tiling.frame.slack);
            let mut cuts = borders.clone();
            // The mesh may end part of the way along it.
            let sides = self.polygons.iter().flat_map(|&id| self.tiling.sides(id));
            let rim = sides.filter(|(edge, _)| !self.polygons.contains(&edge.beyond));
            cuts.extend(rim.map(|(_, line)| line));
            cuts.retain(|&line| near.touches(line));
            for (shares, sides) in self.cut(border, &cuts) {
                let [from, to] = shares.map(|share| border[0].lerp(border[1], share));
                let shore = match sides.map(|side| side.map(&is_open)) {
                    [Some(true), Some(false)] => [from, to],
                    [Some(false), Some(true)] => [to, from],
                    _ => continue,
                };
                if from.distance(to) > self.tiling.frame.slack && sweep.touches(shore) {
                    shores.push(shore);
                }
            }
        }
        shores
    }
}
