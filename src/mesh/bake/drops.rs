//! Links down from the ledges of a tile.

use bevy::prelude::*;
use rerecast::{Heightfield, Span};

use super::{
    lattice::Lattice,
    voxels::{FORBIDDEN, Voxels},
};
use crate::mesh::base::Layer;

/// The top and the bottom of each drop from the `walls` of a layer, in the world.
pub(super) fn find_drops(
    lattice: &Lattice,
    tile: IVec2,
    voxels: &Voxels,
    layer: &Layer,
    walls: &[[IVec2; 2]],
) -> Vec<[Vec3; 2]> {
    let Some(solid) = &voxels.solid else {
        return Vec::new();
    };
    let spacing = lattice.settings.headroom / 2.0 / lattice.settings.voxel_size;
    let mut drops = Vec::new();
    for [from, to] in walls.iter().map(|wall| wall.map(|end| end.as_vec2())) {
        let (count, outward) = (
            (from.distance(to) / spacing).round(),
            (from - to).perp().normalize().extend(0.0).xzy(),
        );
        for index in 0..count as u32 {
            let edge = from
                .lerp(to, (index as f32 + 0.5) / count)
                .extend(0.0)
                .xzy();
            let height = layer.height(lattice.tile_to_map(tile, edge).xy());
            let edge = edge.with_y((height / lattice.voxel) as f32);
            let ends = landing(lattice, voxels, solid, edge, outward)
                .map(|bottom| [edge - outward * 0.25, bottom]);
            drops.extend(ends.map(|ends| ends.map(|end| lattice.tile_to_world(tile, end))));
        }
    }
    drops
}

/// Where a body comes down that walks off `edge`, if nothing is in its way and the fall is not too far.
fn landing(
    lattice: &Lattice,
    voxels: &Voxels,
    solid: &Heightfield,
    edge: Vec3,
    outward: Vec3,
) -> Option<Vec3> {
    let (settings, reach) = (&lattice.settings, f32::from(lattice.drop_reach()));
    let level = (edge.y - solid.aabb.min.y) / solid.cell_height + 0.5;
    let [step, headroom] = [settings.step_voxels(), settings.headroom_voxels()].map(f32::from);
    // Half a voxel at a time, so that no thin wall is stepped over.
    for distance in (1..=reach as u32 * 2).map(|half| half as f32 / 2.0) {
        let point = edge + outward * distance;
        let column = (point - solid.aabb.min).as_u16vec3();
        let above = |span: &&Span| span.next.map(|key| solid.span(key));
        let spans = std::iter::successors(solid.span_at(column.x, column.z), above);
        let floor = spans
            .take_while(|span| f32::from(span.min) < level + headroom)
            .last();
        let Some(floor) = floor else {
            continue;
        };
        let fall = level - f32::from(floor.max);
        if fall < -step
            || fall * settings.voxel_height > settings.max_drop + settings.voxel_height / 2.0
        {
            return None;
        }
        if distance >= (reach * 0.5).max(3.0) && floor.area.is_walkable() && floor.area != FORBIDDEN
        {
            return (fall > step).then(|| point.with_y(voxels.height(floor.max)));
        }
    }
    None
}
