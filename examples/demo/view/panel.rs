//! The demo's own bars, beside the crate's inspector: scenes and agents above, controls below.

use bevy::prelude::*;
use bevy_egui::{
    EguiContexts, EguiPrimaryContextPass,
    egui::{self, Align2, RichText, Slider, Ui},
};
use bevy_navgraph::prelude::*;

use super::{pointer::Brush, theme};
use crate::{
    armies::Camps,
    movers::{Mover, MoversAreOn},
    options::Options,
    scenes::{self, Current, Trouble},
    wanderers::{Arrivals, Cast},
};

/// What the inspector and the margins take of the window's width.
const BESIDE: f32 = 354.0;

const CONTROLS: [(&str, &str); 6] = [
    ("Click", "select an agent"),
    ("Right-click", "send it"),
    ("Drag", "paint"),
    ("Right-drag", "pan"),
    ("Wheel", "zoom"),
    ("F", "fit"),
];

/// In place of the first three, among armies.
const ARMY_CONTROLS: [(&str, &str); 3] = [
    ("Drag", "select"),
    ("Right-click", "send"),
    ("Shift-drag", "paint"),
];

pub fn plugin(app: &mut App) {
    app.add_systems(
        EguiPrimaryContextPass,
        (set_theme, top_bar, bottom_bar, trouble).chain(),
    );
}

fn set_theme(mut contexts: EguiContexts, mut is_set: Local<bool>) -> Result {
    if !std::mem::replace(&mut *is_set, true) {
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
                ui.set_width((context.content_rect().width() - BESIDE).max(240.0));
                contents(ui);
            });
        });
}

fn top_bar(
    mut contexts: EguiContexts,
    options: Res<Options>,
    arrivals: Res<Arrivals>,
    movers: Query<(), With<Mover>>,
    mut current: ResMut<Current>,
    mut cast: ResMut<Cast>,
    mut movers_are_on: ResMut<MoversAreOn>,
) -> Result {
    bar(contexts.ctx_mut()?, Align2::LEFT_TOP, |ui| {
        ui.horizontal_wrapped(|ui| {
            ui.label(RichText::new("bevy_navgraph").size(17.0).strong());
            ui.add_space(12.0);
            for scene in scenes::on_offer(&options) {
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
            let Cast {
                agents,
                speed,
                radius,
            } = &mut *cast;
            let sliders = [
                (
                    "Agents",
                    Slider::new(agents, 0..=Cast::MAX_AGENTS).logarithmic(true),
                ),
                (
                    "Speed",
                    Slider::new(speed, 0.0..=Cast::MAX_SPEED)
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
            let switch = egui::Checkbox::new(&mut movers_are_on.0, "Moving obstacles");
            ui.add_enabled(!movers.is_empty(), switch);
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
            ui.add_enabled_ui(nav.is_some_and(|nav| nav.grid().is_some()), |ui| {
                ui.label("Brush");
                for (terrain, name) in Brush::CHOICES {
                    ui.selectable_value(&mut brush.0, terrain, name);
                }
            });
            ui.separator();
            let mut controls = CONTROLS;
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

fn trouble(mut contexts: EguiContexts, trouble: If<Res<Trouble>>) -> Result {
    egui::Window::new("The map could not be loaded")
        .anchor(Align2::CENTER_CENTER, [-BESIDE / 2.0, 0.0])
        .collapsible(false)
        .resizable(false)
        .show(contexts.ctx_mut()?, |ui| {
            ui.set_width(520.0);
            ui.colored_label(ui.visuals().warn_fg_color, &trouble.0.0);
            ui.weak("It is tried again when the file is saved.");
        });
    Ok(())
}
