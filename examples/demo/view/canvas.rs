//! A texture that lies over a grid, and is painted cell by cell.

use bevy::{
    image::{ImageFilterMode, ImageSampler},
    prelude::*,
    render::render_resource::{Extent3d, TextureDimension, TextureFormat},
};
use bevy_navgraph::prelude::*;

use super::camera::facing;
use crate::map_info::MapInfo;

/// The longest side that WebGL 2 is sure to allow.
const MAX_SIDE: f32 = 2048.0;

#[derive(Component)]
pub struct Canvas {
    pub image: Handle<Image>,
    bounds: Rect,
    size: UVec2,
}

impl Canvas {
    /// A clear canvas, of up to `detail` texels across a cell. Higher layers are drawn on top.
    pub fn bundle(
        map_info: &MapInfo,
        detail: f32,
        layer: f32,
        images: &mut Assets<Image>,
    ) -> impl Bundle {
        let cells = map_info.bounds.size() / map_info.cell;
        let most = MAX_SIDE / cells.max_element();
        let detail = if most < 1.0 {
            most
        } else {
            detail.min(most.floor())
        };
        let size = (cells * detail).round().as_uvec2().max(UVec2::ONE);
        let mut image = Image::new_fill(
            Extent3d {
                width: size.x,
                height: size.y,
                depth_or_array_layers: 1,
            },
            TextureDimension::D2,
            &[0; 4],
            TextureFormat::Rgba8UnormSrgb,
            default(),
        );
        // Sharp cells from close by, and no shimmer from afar.
        image.sampler = ImageSampler::linear();
        image.sampler.get_or_init_descriptor().mag_filter = ImageFilterMode::Nearest;
        let image = images.add(image);
        // Sprites are sorted by Z alone, whichever way the camera looks.
        let position =
            map_info.plane.to_world(map_info.bounds.center(), -500.0) + Vec3::Z * layer * 1e-3;
        (
            Sprite {
                custom_size: Some(map_info.bounds.size()),
                ..Sprite::from_image(image.clone())
            },
            Transform::from_translation(position).with_rotation(facing(map_info.plane)),
            Self {
                image,
                bounds: map_info.bounds,
                size,
            },
        )
    }

    /// Gives a cell's texels the first colour, and those of its rim, if there is room, the second.
    pub fn paint(&self, texels: &mut [u8], grid: &NavGrid, cell: GridCell, colours: [[u8; 4]; 2]) {
        let (plane, top_left) = (grid.plane(), vec2(self.bounds.min.x, self.bounds.max.y));
        let density = self.size.as_vec2() / self.bounds.size() * vec2(1.0, -1.0);
        let texels = texels.as_chunks_mut().0;
        let mut set = |x: u32, y: u32, is_rim: bool| {
            texels[(y * self.size.x + x) as usize] = colours[usize::from(is_rim)];
        };
        if grid.layout() == Layout::Square {
            let offset = (cell.xy() - grid.first_cell()).as_uvec2();
            let from_top = uvec2(offset.x, grid.size().y - 1 - offset.y);
            let min = from_top * self.size / grid.size();
            let max = ((from_top + 1) * self.size / grid.size()).max(min + 1);
            let has_rim = max.x - min.x >= 6;
            for y in min.y..max.y {
                (min.x..max.x).for_each(|x| set(x, y, has_rim && (x == min.x || y == min.y)));
            }
            return;
        }
        let corners = grid
            .cell_corners(cell)
            .map(|at| (plane.to_map(at).0 - top_left) * density);
        let area = corners.fold(Rect::EMPTY, |area, corner| area.union_point(corner));
        let (min, max) = (
            area.min.as_uvec2(),
            area.max.ceil().as_uvec2().min(self.size),
        );
        let is_inside = |texel: Vec2| {
            let point = plane.to_world(top_left + (texel + 0.5) / density, 0.0);
            grid.cell_at(point)
                .is_some_and(|found| found.xy() == cell.xy())
        };
        for y in min.y..max.y {
            for x in min.x..max.x {
                let texel = uvec2(x, y).as_vec2();
                if is_inside(texel) {
                    let is_rim = || !is_inside(texel - Vec2::X) || !is_inside(texel - Vec2::Y);
                    set(x, y, area.height() >= 6.0 && is_rim());
                }
            }
        }
    }
}
