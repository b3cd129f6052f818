//! The demo's own bars, beside the crate's inspector: scenes and agents above, controls below.

use bevy::{asset::AssetEventSystems, prelude::*};
use bevy_egui::{
    EguiContexts, EguiPostUpdateSet, EguiPrimaryContextPass,
    egui::{self, Align2, RichText, Slider, Ui},
};
use bevy_navgraph::prelude::*;

use super::{pointer::Brush, theme};
use crate::{
    armies::Camps,
    moving_obstacles::{MovingObstacle, ObstaclesEnabled},
    options::Options,
    scenes::{self, CurrentScene, LoadError},
    wanderers::{AgentSettings, Arrivals},
};

/// What the inspector and the margins take of the window's width.
const RESERVED_WIDTH: f32 = 354.0;

const CONTROLS: [(&str, &str); 6] = [
    ("Click", "select an agent"),
    ("Right-click", "send it"),
    ("Drag", "paint"),
    ("Right-drag", "pan"),
    ("Wheel", "zoom"),
    ("F", "fit"),
];

/// These replace the first three in a scene with armies.
const ARMY_CONTROLS: [(&str, &str); 3] = [
    ("Drag", "select"),
    ("Right-click", "send"),
    ("Shift-drag", "paint"),
];

/// These replace the third on a mesh.
const MESH_CONTROLS: [(&str, &str); 2] = [("Drag", "move a shape"), ("Shift-drag", "turn it")];

pub fn plugin(app: &mut App) {
    app.add_systems(
        EguiPrimaryContextPass,
        (set_theme, top_bar, bottom_bar, error_window).chain(),
    );
    // Otherwise a glyph that egui has just added to its texture may be blank for a frame.
    app.configure_sets(
        PostUpdate,
        EguiPostUpdateSet::PostProcessOutput.before(AssetEventSystems),
    );
}

fn set_theme(mut contexts: EguiContexts, mut is_set: Local<bool>) -> Result {
    if !*is_set {
        *is_set = true;
        contexts.ctx_mut()?.all_styles_mut(theme::apply);
    }
    Ok(())
}

fn bar(context: &egui::Context, corner: Align2, contents: impl FnOnce(&mut Ui)) {
    let inwards = -corner.to_sign() * 10.0;
    egui::Area::new(egui::Id::new(corner))
        .anchor(corner, inwards)
        .show(context, |ui| {
            egui::Frame::window(ui.style()).show(ui, |ui| {
                ui.set_width((context.content_rect().width() - RESERVED_WIDTH).max(240.0));
                contents(ui);
            });
        });
}

fn top_bar(
    mut contexts: EguiContexts,
    options: Res<Options>,
    arrivals: Res<Arrivals>,
    obstacles: Query<(), With<MovingObstacle>>,
    mut current: ResMut<CurrentScene>,
    mut agent_settings: ResMut<AgentSettings>,
    mut obstacles_enabled: ResMut<ObstaclesEnabled>,
) -> Result {
    bar(contexts.ctx_mut()?, Align2::LEFT_TOP, |ui| {
        ui.horizontal_wrapped(|ui| {
            ui.label(RichText::new("bevy_navgraph").size(17.0).strong());
            ui.add_space(12.0);
            for scene in scenes::available(&options) {
                let title = RichText::new(scene.title).size(14.0);
                if ui
                    .selectable_label(scene.name == current.name, title)
                    .clicked()
                {
                    current.0 = scene;
                }
            }
        });
        ui.horizontal_wrapped(|ui| {
            ui.spacing_mut().slider_width = 120.0;
            let AgentSettings {
                agents,
                speed,
                radius,
            } = &mut *agent_settings;
            let sliders = [
                (
                    "Agents",
                    Slider::new(agents, 0..=AgentSettings::MAX_AGENTS).logarithmic(true),
                ),
                (
                    "Speed",
                    Slider::new(speed, 0.0..=AgentSettings::MAX_SPEED)
                        .logarithmic(true)
                        .smallest_positive(0.5),
                ),
                (
                    "Radius",
                    Slider::new(radius, 0.0..=2.0)
                        .step_by(0.05)
                        .fixed_decimals(2),
                ),
            ];
            for (label, slider) in sliders {
                ui.label(label);
                ui.add(slider);
                ui.add_space(10.0);
            }
            let switch = egui::Checkbox::new(&mut obstacles_enabled.0, "Moving obstacles");
            ui.add_enabled(!obstacles.is_empty(), switch);
            ui.add_space(10.0);
            ui.weak(format!("{} arrived", arrivals.0));
        });
        ui.label(RichText::new(current.hint).color(egui::Color32::from_rgb(190, 170, 255)));
    });
    Ok(())
}

fn bottom_bar(
    mut contexts: EguiContexts,
    nav: Option<Res<NavGraph>>,
    camps: Query<(), With<Camps>>,
    mut brush: ResMut<Brush>,
) -> Result {
    bar(contexts.ctx_mut()?, Align2::LEFT_BOTTOM, |ui| {
        ui.horizontal_wrapped(|ui| {
            ui.add_enabled_ui(nav.as_ref().is_some_and(|nav| nav.grid().is_some()), |ui| {
                ui.label("Brush");
                for (terrain, name) in Brush::CHOICES {
                    ui.selectable_value(&mut brush.0, terrain, name);
                }
            });
            ui.separator();
            let mut controls = CONTROLS.to_vec();
            if nav.as_ref().is_some_and(|nav| nav.mesh().is_some()) {
                controls.splice(2..3, MESH_CONTROLS);
            }
            if !camps.is_empty() {
                controls[..3].copy_from_slice(&ARMY_CONTROLS);
            }
            for (input, effect) in controls {
                ui.spacing_mut().item_spacing.x = 5.0;
                ui.strong(input);
                ui.weak(effect);
                ui.add_space(12.0);
            }
        });
    });
    Ok(())
}

fn error_window(mut contexts: EguiContexts, load_error: If<Res<LoadError>>) -> Result {
    egui::Window::new("The map could not be loaded")
        .anchor(Align2::CENTER_CENTER, [-RESERVED_WIDTH / 2.0, 0.0])
        .collapsible(false)
        .resizable(false)
        .show(contexts.ctx_mut()?, |ui| {
            ui.set_width(520.0);
            ui.colored_label(ui.visuals().warn_fg_color, &load_error.0.0);
            ui.weak("It is tried again when the file is saved.");
        });
    Ok(())
}
