//! A mesh's own ground, before any obstacle or radius: its outlines by tile and layer, and its heights.

mod layers;
mod pieces;
mod relief;
mod storey;

use std::sync::Arc;

use bevy::{math::DVec2, prelude::*};

use super::{
    frame::Frame,
    overlay::{Contour, shapes_left},
    tiling::{AreLevel, Area, Patch, Spot, Tiling},
};
use crate::{
    model::{NavTerrain, Revision},
    task::{block_on, yield_now},
};
pub(super) use layers::Layer;

pub(super) use pieces::{Face, Piece};
use storey::SAME_STOREY;
pub(super) use storey::Storey;

/// Flat ground at one height. The outlines of different terrains do not overlap.
pub(super) type Floor = (f64, Vec<(NavTerrain, Vec<Contour>)>);

pub(super) struct Base {
    /// By tile. No layer overlaps itself, as seen from above.
    pub layers: Vec<Arc<[Layer]>>,
    pub tiling: Tiling,
    /// Whether it is all at one height, so that heights can be ignored.
    pub is_flat: bool,
    /// Whether it may slope. If not, no ramp joins its storeys.
    pub has_slopes: bool,
    /// Its terrain, unless it has several.
    pub only_terrain: Option<NavTerrain>,
    pub area: f64,
    /// Of its tiling.
    pub bytes: usize,
    /// The height of its lowest ground.
    pub lowest: f64,
    /// Shared by all that were made from one another by replacing tiles.
    pub lineage: Revision,
}

impl Base {
    /// From the lowest floor up. There must be one at least, and at most 256.
    pub fn of_floors(frame: Frame, floors: Vec<Floor>) -> Self {
        let (lowest, is_flat) = (floors[0].0, floors.len() == 1);
        let mut tiles: Vec<Vec<Layer>> = std::iter::repeat_with(Vec::new)
            .take(frame.tile_count())
            .collect();
        for (height, regions) in floors {
            let mut parts = vec![Vec::new(); tiles.len()];
            for (terrain, contours) in regions {
                split(
                    &frame,
                    contours,
                    [UVec2::ZERO, frame.tiles],
                    &mut |tile, contours| parts[tile as usize].push((terrain, contours)),
                );
            }
            for (layers, regions) in tiles.iter_mut().zip(parts) {
                layers.push(Layer::flat(height, regions));
            }
        }
        Self {
            lowest,
            is_flat,
            has_slopes: false,
            ..Self::new(frame, tiles.into_iter().map(Arc::from).collect())
        }
    }

    /// Ground at any heights. `None` if it has more storeys over one tile than can be numbered.
    pub fn of_pieces(frame: Frame, pieces: &[Piece]) -> Option<Self> {
        let mut tiles = vec![Vec::new(); frame.tile_count()];
        for piece in pieces {
            (frame.tiles_in(piece.bounds())).for_each(|tile| tiles[tile as usize].push(piece));
        }
        let layers = |(tile, pieces)| Layer::stack(&frame, tile, pieces).map(Arc::from);
        Some(Self::new(
            frame,
            (0..).zip(tiles).map(layers).collect::<Option<_>>()?,
        ))
    }

    fn new(frame: Frame, layers: Vec<Arc<[Layer]>>) -> Self {
        block_on(Self::empty(frame).with_tiles((0..).zip(layers).collect()))
    }

    pub fn empty(frame: Frame) -> Self {
        Self {
            layers: vec![default(); frame.tile_count()],
            tiling: Tiling::empty(frame),
            is_flat: false,
            has_slopes: true,
            only_terrain: None,
            area: 0.0,
            bytes: 0,
            lowest: 0.0,
            lineage: Revision::fresh(),
        }
    }

    /// It shares all other tiles. Of two entries for one, the later counts.
    pub async fn with_tiles(&self, new: Vec<(u32, Arc<[Layer]>)>) -> Self {
        let (frame, mut layers, mut tiling) =
            (*self.frame(), self.layers.clone(), self.tiling.clone());
        let mut is_stale = vec![false; layers.len()];
        for (tile, own) in new {
            let mut areas = Vec::new();
            for (number, layer) in (0..=u8::MAX).zip(own.iter()) {
                areas.extend(layer.regions.iter().map(|(terrain, contours)| Area {
                    layer: number,
                    terrain: *terrain,
                    shapes: shapes_left(contours, &[]),
                }));
            }
            tiling.replace_patch(tile, Patch::new(&frame, tile, &areas));
            layers[tile as usize] = own;
            frame
                .tiles_around(tile)
                .for_each(|near| is_stale[near as usize] = true);
            yield_now().await;
        }
        for (tile, _) in (0..).zip(is_stale).filter(|&(_, is_stale)| is_stale) {
            tiling.stitch(tile, &are_level(&layers, frame.max_step));
            yield_now().await;
        }
        let area_of = |id| {
            tiling
                .sides(id)
                .map(|(_, [from, to])| (from - frame.centre).perp_dot(to - from) / 2.0)
                .sum::<f64>()
        };
        let terrain_of = |id| tiling.polygon(id).terrain;
        let first = tiling.polygons().next().map(terrain_of);
        Self {
            only_terrain: first
                .filter(|&first| tiling.polygons().all(|id| terrain_of(id) == first)),
            area: tiling.polygons().map(area_of).sum(),
            bytes: tiling.bytes(),
            lowest: layers
                .iter()
                .flat_map(|own| own.iter())
                .map(Layer::lowest)
                .reduce(f64::min)
                .unwrap_or(0.0),
            layers,
            tiling,
            ..*self
        }
    }

    /// The tiles whose ground is not that of `old`, which is of the same lineage.
    pub fn tiles_changed_since(&self, old: &Self) -> impl Iterator<Item = u32> {
        let compared = if std::ptr::eq(self, old) {
            0
        } else {
            self.layers.len()
        };
        (0..compared as u32)
            .filter(|&tile| !Arc::ptr_eq(&self.layers[tile as usize], &old.layers[tile as usize]))
    }

    #[inline]
    pub fn frame(&self) -> &Frame {
        &self.tiling.frame
    }

    pub fn are_level(&self) -> impl AreLevel {
        are_level(&self.layers, self.frame().max_step)
    }

    /// Of a spot in `tiling`, which is this ground's or a view's.
    #[inline]
    pub fn height(&self, tiling: &Tiling, Spot { polygon, at }: Spot) -> f64 {
        if self.is_flat {
            return self.lowest;
        }
        self.layers[polygon.tile as usize][usize::from(tiling.polygon(polygon).layer)].height(at)
    }

    /// The ground under a point or else within `reach` of it, on the storey that is nearest in height.
    #[inline]
    pub fn ground(&self, at: DVec2, height: f64, reach: f64) -> Option<Spot> {
        let tiling = &self.tiling;
        if self.is_flat {
            return tiling
                .first_under(at)
                .or_else(|| tiling.near(at, reach).first().copied());
        }
        let rise = |spot: &Spot| (self.height(tiling, *spot) - height).abs();
        let gap = |spot: &Spot| (rise(spot) + spot.at.distance(at)).to_bits();
        let under = tiling.under(at).min_by_key(gap);
        // It may be just over the edge of a bridge.
        (under.filter(|spot| rise(spot) <= SAME_STOREY * self.frame().max_step))
            .or_else(|| tiling.near(at, reach).into_iter().min_by_key(gap))
    }

    /// The ground of each storey at a point, or else nearest it, from the lowest up.
    pub fn storeys(&self, at: DVec2) -> Vec<Spot> {
        let height = |spot: &Spot| self.height(&self.tiling, *spot);
        let mut storeys = self.tiling.nearest(at, |_| true);
        storeys.sort_by(|a, b| height(a).total_cmp(&height(b)));
        storeys.dedup_by(|a, b| (height(a) - height(b)).abs() <= self.frame().max_step);
        storeys
    }
}

fn are_level(layers: &[Arc<[Layer]>], max_step: f64) -> impl AreLevel {
    move |sides: [(u32, u8); 2], at| {
        let [one, other] =
            sides.map(|(tile, layer)| layers[tile as usize][usize::from(layer)].height(at));
        (one - other).abs() <= max_step
    }
}

/// Cuts contours into the tiles of a block, by halves.
fn split(
    frame: &Frame,
    contours: Vec<Contour>,
    [first, end]: [UVec2; 2],
    keep: &mut impl FnMut(u32, Vec<Contour>),
) {
    let size = end - first;
    if contours.is_empty() {
        return;
    }
    if size == UVec2::ONE {
        return keep(frame.tile_number(first), contours);
    }
    let axis = usize::from(size.y > size.x);
    let mut halves = [[first, end]; 2];
    halves[0][1][axis] = first[axis] + size[axis] / 2;
    halves[1][0][axis] = halves[0][1][axis];
    for half in halves {
        split(
            frame,
            frame.crop(&contours, frame.block_bounds(half[0], half[1])),
            half,
            keep,
        );
    }
}
