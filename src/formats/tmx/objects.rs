//! The outlines of objects, in the world.

use bevy::{math::Affine2, prelude::*};
use tiled::{Object, ObjectAlignment, ObjectShape};

use super::{
    layout::TileLayout,
    marks::{Effect, LayerRules},
    notes::Notes,
    outline::{Outline, has_extent, placement},
    tile_image::TileImage,
};
use crate::model::{NavShape, NavTerrain};

/// What an object stamps on the map. `place` names it in a message.
pub(super) fn outlines_of(
    object: &Object,
    rules: &LayerRules,
    layout: &TileLayout,
    place: impl FnOnce() -> String,
    notes: &mut Notes,
) -> Vec<(Outline, NavTerrain)> {
    let shown = object.get_tile();
    if shown.is_none() && !has_extent(&object.shape) {
        return Vec::new();
    }
    let tile = shown.and_then(|shown| shown.get_tile());
    let (mark, walls) = match rules.effect(Some(object), tile.as_deref(), place, notes) {
        Effect::Whole(mark) => (mark, None),
        Effect::Shapes(mark) => (mark, image_of(object, rules.offset, layout)),
    };
    let mut outlines = Vec::new();
    if let Some(terrain) = mark.terrain() {
        let whole = match picture_of(object, rules.offset, layout) {
            Some(picture) => vec![Outline::Area(picture)],
            None => Outline::all_of(
                object,
                layout.projection(),
                layer_to_world(rules.offset, layout),
            ),
        };
        outlines.extend(whole.into_iter().map(|outline| (outline, terrain)));
    }
    if let Some((image, to_world)) = walls {
        let walls = image.walls(to_world, rules.settings).into_iter();
        outlines.extend(walls.map(|outline| (outline, NavTerrain::BLOCKED)));
    }
    outlines
}

fn layer_to_world(offset: Vec2, layout: &TileLayout) -> Affine2 {
    layout.pixels_to_world() * Affine2::from_translation(offset)
}

/// The whole of the tile that an object shows, if it shows one. `offset` is its layer's.
pub(super) fn picture_of(object: &Object, offset: Vec2, layout: &TileLayout) -> Option<NavShape> {
    let (image, to_world) = image_of(object, offset, layout)?;
    let rectangle = NavShape::from(Rectangle::from_size(image.size));
    Some(rectangle.at(image.size / 2.0).transformed(to_world))
}

/// The image that an object shows, and the way from its pixels to the world.
fn image_of<'a>(
    object: &Object<'a>,
    offset: Vec2,
    layout: &TileLayout,
) -> Option<(TileImage<'a>, Affine2)> {
    let shown = object.get_tile()?;
    let tileset = shown.get_tileset();
    let image = TileImage::of(tileset, shown.id());
    let drawn = match object.shape {
        ObjectShape::Rect { width, height } if width > 0.0 && height > 0.0 => {
            Vec2::new(width, height)
        }
        _ => image.size,
    };
    let anchor = Vec2::from(match tileset.object_alignment {
        ObjectAlignment::TopLeft => (0.0, 0.0),
        ObjectAlignment::Top => (0.5, 0.0),
        ObjectAlignment::TopRight => (1.0, 0.0),
        ObjectAlignment::Left => (0.0, 0.5),
        ObjectAlignment::Center => (0.5, 0.5),
        ObjectAlignment::Right => (1.0, 0.5),
        ObjectAlignment::Unspecified if layout.is_isometric() => (0.5, 1.0),
        ObjectAlignment::Unspecified | ObjectAlignment::BottomLeft => (0.0, 1.0),
        ObjectAlignment::Bottom => (0.5, 1.0),
        ObjectAlignment::BottomRight => (1.0, 1.0),
    });
    let to_world = layer_to_world(offset, layout)
        * placement(object, layout.projection())
        * Affine2::from_translation(drawn * (0.5 - anchor))
        * image.fitted(
            drawn,
            Mat2::IDENTITY,
            BVec2::new(shown.flip_h, shown.flip_v),
        );
    Some((image, to_world))
}
