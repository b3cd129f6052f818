//! The demo's colours.

use bevy::prelude::*;
use bevy_egui::egui::{self, Color32, Stroke};
use bevy_navgraph::prelude::*;

const fn rgb(red: u8, green: u8, blue: u8) -> Srgba {
    Srgba::rgb(
        red as f32 / 255.0,
        green as f32 / 255.0,
        blue as f32 / 255.0,
    )
}

pub const BACKDROP: Srgba = rgb(13, 16, 25);
pub const WALL: Srgba = rgb(104, 117, 153);
pub const MOVING_OBSTACLE: Srgba = rgb(240, 150, 70);
pub const ACCENT: Color32 = Color32::from_rgb(112, 84, 220);

pub fn terrain(terrain: NavTerrain) -> Srgba {
    match terrain.0 {
        0 => WALL,
        1 => rgb(27, 33, 49),
        2..=3 => rgb(30, 58, 55),
        4..=7 => rgb(36, 88, 68),
        8.. => rgb(32, 72, 122),
    }
}

pub fn apply(style: &mut egui::Style) {
    let visuals = &mut style.visuals;
    *visuals = egui::Visuals::dark();
    visuals.window_fill = Color32::from_rgb(21, 25, 38);
    visuals.window_stroke = Stroke::new(1.0, Color32::from_rgb(44, 51, 74));
    visuals.window_shadow = egui::Shadow::NONE;
    visuals.extreme_bg_color = Color32::from_rgb(14, 17, 27);
    visuals.weak_text_color = Some(Color32::from_rgb(140, 149, 175));
    visuals.selection.bg_fill = ACCENT;
    visuals.selection.stroke.color = Color32::WHITE;
    visuals.slider_trailing_fill = true;
    let widgets = &mut visuals.widgets;
    widgets.noninteractive.fg_stroke.color = Color32::from_rgb(200, 206, 224);
    widgets.noninteractive.bg_stroke.color = Color32::from_rgb(44, 51, 74);
    widgets.inactive.fg_stroke.color = Color32::from_rgb(215, 220, 235);
    let fills = [
        (&mut widgets.inactive, Color32::from_rgb(42, 49, 72)),
        (&mut widgets.open, Color32::from_rgb(34, 40, 60)),
        (&mut widgets.hovered, Color32::from_rgb(60, 69, 100)),
        (&mut widgets.active, ACCENT),
    ];
    for (widget, fill) in fills {
        widget.bg_fill = fill;
        widget.weak_bg_fill = fill;
    }
    style.spacing.item_spacing.y = 4.0;
    style.interaction.selectable_labels = false;
}
