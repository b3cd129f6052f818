//! Panning and zooming.

use bevy::prelude::*;
use bevy_navgraph::prelude::*;

use crate::map_info::MapInfo;

/// The room that the panels leave for the map: left and top, then right and bottom.
const MARGINS: [Vec2; 2] = [vec2(10.0, 94.0), vec2(330.0, 52.0)];

/// What the window shows of the map, as the map is drawn.
#[derive(Resource, Clone, Copy, PartialEq)]
pub struct View {
    centre: Vec2,
    /// World units to a logical pixel.
    pub scale: f32,
    window: Vec2,
    fitted: Rect,
}

impl View {
    fn fitting(bounds: Rect, window: Vec2) -> Self {
        let [before, after] = MARGINS;
        let room = (window - before - after).max(Vec2::splat(100.0));
        let scale = (bounds.size() / room).max_element();
        Self {
            centre: bounds.center() + (after - before) / 2.0 * vec2(scale, -scale),
            scale,
            window,
            fitted: bounds,
        }
    }

    pub fn fit(&mut self) {
        *self = Self::fitting(self.fitted, self.window);
    }

    /// The point of the map under a pixel.
    pub fn point_at(&self, pixel: Vec2) -> Vec2 {
        self.centre + (pixel - self.window / 2.0) * vec2(self.scale, -self.scale)
    }

    pub fn pan(&mut self, pixels: Vec2) {
        self.centre -= pixels * vec2(self.scale, -self.scale);
    }

    pub fn zoom(&mut self, factor: f32, about: Vec2, cell: f32) {
        let anchor = self.point_at(about);
        let whole = Self::fitting(self.fitted, self.window).scale;
        self.scale = (self.scale / factor).clamp(whole.min(cell / 120.0), whole * 3.0);
        self.centre += anchor - self.point_at(about);
    }
}

/// Turns what is drawn in the XY plane into the map's.
pub fn facing(plane: NavPlane) -> Quat {
    Quat::from_rotation_arc(Vec3::Z, plane.up())
}

pub fn plugin(app: &mut App) {
    app.insert_resource(View::fitting(Rect::new(0.0, 0.0, 1.0, 1.0), Vec2::ONE))
        .add_systems(Startup, |mut commands: Commands| {
            _ = commands.spawn(Camera2d)
        })
        .add_systems(Update, update_camera.run_if(resource_exists::<MapInfo>));
}

fn update_camera(
    map_info: Res<MapInfo>,
    window: Single<&Window>,
    mut view: ResMut<View>,
    camera: Single<(&mut Transform, &mut Projection), With<Camera2d>>,
) {
    if (view.fitted, view.window) != (map_info.bounds, window.size()) {
        *view = View::fitting(map_info.bounds, window.size());
    }
    let (mut transform, mut projection) = camera.into_inner();
    *transform = Transform::from_translation(map_info.plane.to_world(view.centre, 0.0))
        .with_rotation(facing(map_info.plane));
    if let Projection::Orthographic(projection) = &mut *projection {
        projection.scale = view.scale;
    }
}
