//! Telling, from what is drawn, what a layer with an ambiguous name is for.

use bevy::prelude::*;

use super::{
    data::ID_BITS,
    layers::{Content, Layer},
    objects::picture_of,
    paint::{Painting, Source},
};
use crate::{
    formats::{
        FormatError,
        roles::{Overlap, Role},
    },
    grid::{NavGrid, cells_in},
    model::NavTerrain,
};

/// Finds the layers that are named for walls, but only show what a collision layer marks.
pub(super) fn find_wall_art(source: &Source, layers: &mut [Layer]) -> Result<(), FormatError> {
    let is = |role, layer: &Layer| layer.rules.role == Some(role) && layer.rules.is_wall();
    let may_be_art = |layer: &Layer| is(Role::Wall, layer) && !layer.rules.is_named;
    let is_collision = |layer: &&Layer| {
        layer.rules.role == Some(Role::Collision) && layer.rules.declared.is_wall != Some(false)
    };
    if !layers.iter().any(may_be_art) || !layers.iter().any(|layer| is_collision(&layer)) {
        return Ok(());
    }
    let mut painting = Painting::of(source, layers.iter().filter(is_collision))?;
    let ground = painting.ground(NavTerrain::OPEN)?;
    let grid = painting.with_shapes(ground);
    let cells = cells_in(source.layout.tiles).map(|it| source.layout.cell_under(it, Vec2::ZERO));
    let collision = cells.filter(|&cell| is_blocked(&grid, cell)).count();
    for layer in layers.iter_mut().filter(|layer| may_be_art(layer)) {
        let mut overlap = Overlap {
            collision,
            ..default()
        };
        for_each_picture_cell(source, layer, |cell| {
            overlap.wall += 1;
            overlap.shared += usize::from(is_blocked(&grid, cell));
        })?;
        layer.rules.is_wall_art = overlap.shows_art();
    }
    Ok(())
}

fn is_blocked(grid: &NavGrid, cell: IVec2) -> bool {
    grid.terrain(cell) == Some(NavTerrain::BLOCKED)
}

/// Reports the cells under a layer's tiles, and under the tiles that are placed on it as objects.
fn for_each_picture_cell(
    source: &Source,
    layer: &Layer,
    mut report: impl FnMut(IVec2),
) -> Result<(), FormatError> {
    let (layout, offset) = (source.layout, layer.rules.offset);
    match &layer.content {
        Content::Tiles(blocks) => blocks.iter().try_for_each(|block| {
            block.for_each_row(|first, gids| {
                for (x, &gid) in (first.x..).zip(gids) {
                    if u32::from_le_bytes(gid) & ID_BITS != 0 {
                        report(layout.cell_under(first.with_x(x), offset));
                    }
                }
                Ok(())
            })
        }),
        Content::Objects(objects) => {
            let geometry = &layout.geometry;
            let pictures = objects
                .objects()
                .filter_map(|it| picture_of(&it, offset, layout));
            for picture in pictures.filter(|picture| picture.check().is_ok()) {
                let near = geometry.cells_near(picture.bounds());
                let covered = cells_in(near.intersect(geometry.lattice.cells())).filter(|&cell| {
                    let centre = geometry.unit_to_map(geometry.layout.centre(cell));
                    picture.signed_distance_to(centre) <= 0.0
                });
                covered.for_each(&mut report);
            }
            Ok(())
        }
    }
}

/// For a map that has no other walls, where the foreground is the level itself and not over it.
/// Returns whether there is such a layer.
pub(super) fn lower_foreground(layers: &mut [Layer]) -> bool {
    let mut found = false;
    for Layer { rules, .. } in layers {
        if rules.is_skipped && rules.role == Some(Role::Foreground) {
            rules.is_skipped = false;
            found = true;
        }
    }
    found
}
