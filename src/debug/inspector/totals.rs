//! What the whole plugin is doing.

use std::cmp::Reverse;

use bevy_egui::egui::{Grid, ProgressBar, Ui};

use crate::{debug::diagnostics::mebibytes, nav_graph::NavGraph, requests::NavStats};

/// Nothing, while the map is up to date.
#[cfg(feature = "bake")]
pub(super) fn show_bake(ui: &mut Ui, status: &crate::world::BakeStatus) {
    if let Some(progress) = status.progress {
        ui.add(ProgressBar::new(progress).text(format!("Baking: {:.0}%", progress * 100.0)));
    }
    if let Some(error) = status.error {
        ui.colored_label(ui.visuals().error_fg_color, error.to_string());
    }
}

pub(super) fn show(ui: &mut Ui, stats: &NavStats, nav: Option<&NavGraph>) {
    Grid::new("totals")
        .num_columns(2)
        .min_row_height(0.0)
        .show(ui, |ui| {
            ui.weak("Map");
            ui.label(match nav.map(NavGraph::extent) {
                #[cfg(feature = "mesh")]
                Some(crate::model::MapExtent::Mesh(bounds)) => {
                    format!("a mesh of {:.1} by {:.1}", bounds.width(), bounds.height())
                }
                Some(extent) => extent.to_string(),
                None => "none yet".into(),
            });
            ui.end_row();

            if let Some(status) = nav.map(NavGraph::index_status) {
                ui.weak("Index");
                match status.progress {
                    Some(progress) => ui.add(
                        ProgressBar::new(progress)
                            .desired_width(200.0)
                            .desired_height(15.0)
                            .show_percentage(),
                    ),
                    None => ui.label(format!(
                        "{} of {} views indexed",
                        status.indexed_views, status.views
                    )),
                }
                .on_hover_text(
                    "A view is the map for one profile and width. Only Auto uses an index.",
                );
                ui.end_row();

                ui.weak("Memory");
                ui.label(format!(
                    "{:.2} of {:.0} MiB",
                    mebibytes(status.bytes),
                    mebibytes(status.budget)
                ));
                ui.end_row();
            }

            ui.weak("Searches");
            ui.label(format!(
                "{}, with {} in flight",
                stats.searches, stats.in_flight
            ));
            ui.end_row();

            let mut methods: Vec<_> = stats.routes.iter().collect();
            methods.sort_by_key(|&(&method, &routes)| (Reverse(routes), method as u8));
            for (row, (&method, routes)) in methods.into_iter().enumerate() {
                ui.weak(if row == 0 { "Paths" } else { "" });
                ui.label(format!("{routes} by {method}"));
                ui.end_row();
            }
        });
}
