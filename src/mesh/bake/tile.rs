//! The bake of one tile, from its triangles to its layers and drops.

use std::sync::Arc;

use bevy::prelude::*;

use super::{
    BakeError,
    drops::find_drops,
    heights::{floor_planes, triangles_over},
    lattice::Lattice,
    outlines::Outlines,
    shape::Placed,
    sheets::Sheet,
    voxels::Voxels,
};
use crate::{
    mesh::{
        base::{Face, Layer},
        frame::Frame,
        overlay::{Contour, difference},
    },
    model::NavTerrain,
    task::yield_now,
};

#[derive(Default)]
pub(super) struct BakedTile {
    pub layers: Vec<Layer>,
    /// The top and the bottom of each, in the world.
    pub drops: Vec<[Vec3; 2]>,
}

pub(super) async fn bake_tile(
    lattice: Lattice,
    tile: IVec2,
    parts: Vec<Arc<Placed>>,
    frame: Frame,
) -> Result<BakedTile, BakeError> {
    let mut baked = BakedTile::default();
    let mut triangles: Vec<_> = parts
        .iter()
        .flat_map(|part| part.triangles_in(&lattice, tile))
        .collect();
    if triangles.is_empty() {
        return Ok(baked);
    }
    // Which of two surfaces wins a voxel must not depend on the order in which they were placed.
    triangles.sort_by_cached_key(|it| {
        (
            it.corners.map(|corner| corner.to_array().map(f32::to_bits)),
            it.terrain.0,
        )
    });
    let voxels = Voxels::of(&lattice, tile, &triangles).await?;
    yield_now().await;
    let planes = floor_planes(&lattice, &voxels, &triangles);
    let sheets = Sheet::sort(&voxels).ok_or(BakeError::TooIntricate {
        near: lattice.middle_of(tile),
    })?;

    let on_map = |point| lattice.tile_to_map(tile, point);
    let in_frame = |contours: &[Contour]| -> Vec<Contour> {
        let vertices = |contour: &Contour| {
            Vec::from_iter(
                contour
                    .iter()
                    .map(|it| on_map(ivec3(it.x, 0, it.y).as_vec3()).xy()),
            )
        };
        contours
            .iter()
            .map(|contour| frame.contour(&vertices(contour)))
            .collect()
    };
    for sheet in &sheets {
        yield_now().await;
        let outlines = Outlines::of(&voxels, sheet);
        let teeth = in_frame(&outlines.teeth);
        let regions = outlines
            .ground
            .iter()
            .map(|(&terrain, ground)| (NavTerrain(terrain), difference(&in_frame(ground), &teeth)));
        let faces = triangles_over(sheet, &planes)
            .into_iter()
            .filter_map(|corners| Face::new(corners.map(on_map)));
        let layer = Layer::sloped(
            lattice.tile_bounds(tile),
            regions.collect(),
            &Vec::from_iter(faces),
        );
        baked
            .drops
            .extend(find_drops(&lattice, tile, &voxels, &layer, &outlines.walls));
        baked.layers.push(layer);
    }
    Ok(baked)
}
