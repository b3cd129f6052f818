//! The outlines of objects, in the world.

use bevy::{math::Affine2, prelude::*};
use tiled::{Object, ObjectAlignment, ObjectData, ObjectShape, ObjectTile};

use super::{
    layout::TileLayout,
    marks::{Effect, LayerRules},
};
use crate::model::{NavShape, NavTerrain};

/// Half the width of a line, in cells. One drawn along the grid's lines blocks both sides, not neither.
const LINE_RADIUS: f32 = 0.01;

/// The shapes that an object stamps on the map, and their terrain.
pub(super) fn obstacle_shapes(
    object: &Object,
    rules: &LayerRules,
    tile_layout: &TileLayout,
) -> Result<Option<(Vec<NavShape>, NavTerrain)>, String> {
    let shown = object.get_tile();
    let tile = shown.and_then(|shown| shown.get_tile());
    let (terrain, collision) = match rules.effect(Some(object), tile.as_deref())? {
        Effect::Whole(mark) => (mark.terrain(), None),
        Effect::Shapes => (
            Some(NavTerrain::BLOCKED),
            tile.as_ref().and_then(|tile| tile.collision.as_ref()),
        ),
    };
    let Some(terrain) = terrain else {
        return Ok(None);
    };
    let position = tile_layout
        .projection()
        .transform_point2(Vec2::new(object.x, object.y));
    let placed = tile_layout.pixels_to_world() * turned_at(position + rules.offset, object);
    let shapes = match (shown, collision) {
        (None, _) => outlines(
            &object.shape,
            placed * tile_layout.projection(),
            tile_layout,
        ),
        (Some(shown), None) => {
            let (image, size) = image_of(object, &shown, tile_layout);
            vec![
                NavShape::from(Rectangle::from_size(size))
                    .at(size / 2.0)
                    .transformed(placed * image),
            ]
        }
        (Some(shown), Some(collision)) => {
            let image = placed * image_of(object, &shown, tile_layout).0;
            let parts = collision.object_data().iter().flat_map(|part| {
                outlines(
                    &part.shape,
                    image * turned_at(Vec2::new(part.x, part.y), part),
                    tile_layout,
                )
            });
            parts.collect()
        }
    };
    Ok(Some((shapes, terrain)))
}

fn turned_at(position: Vec2, object: &ObjectData) -> Affine2 {
    Affine2::from_angle_translation(object.rotation.to_radians(), position)
}

/// From the pixels of a tile's image to those of the object that shows it, and the image's size.
fn image_of(object: &ObjectData, shown: &ObjectTile, tile_layout: &TileLayout) -> (Affine2, Vec2) {
    let tileset = shown.get_tileset();
    let own = match shown.get_tile().and_then(|tile| tile.image_rect) {
        Some(rect) => IVec2::new(rect.width, rect.height).as_vec2(),
        None => UVec2::new(tileset.tile_width, tileset.tile_height).as_vec2(),
    }
    .max(Vec2::ONE);
    let drawn = match object.shape {
        ObjectShape::Rect { width, height } if width > 0.0 && height > 0.0 => {
            Vec2::new(width, height)
        }
        _ => own,
    };
    let anchor = Vec2::from(match tileset.object_alignment {
        ObjectAlignment::TopLeft => (0.0, 0.0),
        ObjectAlignment::Top => (0.5, 0.0),
        ObjectAlignment::TopRight => (1.0, 0.0),
        ObjectAlignment::Left => (0.0, 0.5),
        ObjectAlignment::Center => (0.5, 0.5),
        ObjectAlignment::Right => (1.0, 0.5),
        ObjectAlignment::Unspecified if tile_layout.is_isometric() => (0.5, 1.0),
        ObjectAlignment::Unspecified | ObjectAlignment::BottomLeft => (0.0, 1.0),
        ObjectAlignment::Bottom => (0.5, 1.0),
        ObjectAlignment::BottomRight => (1.0, 1.0),
    });
    let flip = Vec2::select(
        BVec2::new(shown.flip_h, shown.flip_v),
        Vec2::NEG_ONE,
        Vec2::ONE,
    );
    let offset = IVec2::new(tileset.offset_x, tileset.offset_y).as_vec2();
    let transform = Affine2::from_scale(drawn / own)
        * Affine2::from_translation(offset + own * (0.5 - anchor))
        * Affine2::from_scale(flip)
        * Affine2::from_translation(own / -2.0);
    (transform, own)
}

fn outlines(shape: &ObjectShape, to_world: Affine2, tile_layout: &TileLayout) -> Vec<NavShape> {
    let line = |from: Vec2, to: Vec2| {
        let (from, to) = (
            to_world.transform_point2(from),
            to_world.transform_point2(to),
        );
        let radius = tile_layout.geometry.cell_size.max_element() * LINE_RADIUS;
        let angle = Vec2::Y.angle_to((to - from).normalize_or(Vec2::Y));
        NavShape::from(Capsule2d::new(radius, from.distance(to)))
            .transformed(Affine2::from_angle_translation(angle, from.midpoint(to)))
    };
    let point = || {
        let geometry = &tile_layout.geometry;
        // A point on a corner of the grid belongs to the tile that starts there.
        let inside = to_world.transform_point2(Vec2::splat(0.01));
        let cell = geometry
            .layout
            .cell_at(geometry.map_to_unit(inside.as_dvec2()));
        NavShape::from(Circle::new(0.0)).at(geometry.centre(cell.into()).xy())
    };
    let size = match shape {
        ObjectShape::Polygon { points } if points.len() > 2 => {
            let polygon = Polygon::new(points.iter().copied().map(Vec2::from));
            return vec![NavShape::from(polygon).transformed(to_world)];
        }
        ObjectShape::Polygon { points } | ObjectShape::Polyline { points } => {
            return points
                .windows(2)
                .map(|ends| line(ends[0].into(), ends[1].into()))
                .collect();
        }
        ObjectShape::Point(..) => Vec2::ZERO,
        &(ObjectShape::Rect { width, height }
        | ObjectShape::Ellipse { width, height }
        | ObjectShape::Capsule { width, height }
        | ObjectShape::Text { width, height, .. }) => Vec2::new(width, height),
    };
    let (narrow, wide) = (size.abs().min_element(), size.abs().max_element());
    let centred = match shape {
        _ if size == Vec2::ZERO => return vec![point()],
        _ if narrow == 0.0 => return vec![line(Vec2::ZERO, size)],
        ObjectShape::Ellipse { .. } => Ellipse::from_size(size.abs()).into(),
        ObjectShape::Capsule { .. } => {
            let angle = if size.x > size.y {
                90_f32.to_radians()
            } else {
                0.0
            };
            NavShape::from(Capsule2d::new(narrow / 2.0, wide - narrow))
                .transformed(Affine2::from_angle(angle))
        }
        _ => Rectangle::from_size(size.abs()).into(),
    };
    vec![centred.at(size / 2.0).transformed(to_world)]
}
