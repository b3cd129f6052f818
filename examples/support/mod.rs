//! The window and the caption that the small games share. There is no pathfinding here.

use bevy::prelude::*;
use bevy_egui::{
    EguiContexts, EguiPlugin, EguiPrimaryContextPass,
    egui::{self, Align2, Color32, RichText},
};

/// The line of words under the title.
#[derive(Resource)]
pub struct Caption(pub String);

/// The point of a 2D world that is under the mouse.
#[derive(Resource, Default)]
pub struct Pointer(pub Option<Vec2>);

pub fn window(title: &'static str, caption: &'static str) -> impl Plugin {
    move |app: &mut App| {
        let window = WindowPlugin {
            primary_window: Some(Window {
                title: title.into(),
                resolution: (1100, 720).into(),
                ..default()
            }),
            ..default()
        };
        let show = move |mut contexts: EguiContexts, caption: Res<Caption>| -> Result {
            let area = egui::Area::new("caption".into()).anchor(Align2::LEFT_TOP, [24.0, 14.0]);
            area.show(contexts.ctx_mut()?, |ui| {
                ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Extend);
                ui.label(RichText::new(title).size(22.0).color(Color32::WHITE));
                ui.label(
                    RichText::new(&caption.0)
                        .size(15.0)
                        .color(Color32::LIGHT_GRAY),
                );
            });
            Ok(())
        };
        app.add_plugins((DefaultPlugins.set(window), EguiPlugin::default()))
            .insert_resource(ClearColor(Color::srgb_u8(13, 16, 25)))
            .insert_resource(Caption(caption.into()))
            .init_resource::<Pointer>()
            .add_systems(PreUpdate, track_pointer)
            .add_systems(EguiPrimaryContextPass, show);
    }
}

fn track_pointer(
    window: Single<&Window>,
    camera: Single<(&Camera, &GlobalTransform)>,
    mut pointer: ResMut<Pointer>,
) {
    let (camera, eye) = *camera;
    let pixel = window.cursor_position();
    pointer.0 = pixel.and_then(|pixel| camera.viewport_to_world_2d(eye, pixel).ok());
}
