//! Playing a search back, node by node.

use bevy_egui::egui::{Slider, Ui};

/// How long a whole replay takes, unless that would be slower than [`LEAST_RATE`].
const SECONDS: f64 = 6.0;
/// In nodes a second.
const LEAST_RATE: f64 = 15.0;

#[derive(Default)]
pub(super) struct Replay {
    /// How many nodes are shown, or `None` outside a replay.
    position: Option<f64>,
    is_playing: bool,
}

impl Replay {
    pub fn is_active(&self) -> bool {
        self.position.is_some()
    }

    pub fn shown(&self, total: usize) -> usize {
        self.position.map_or(total, |at| total.min(at as usize))
    }

    /// Restarts any replay, for when the search has changed.
    pub fn rewind(&mut self) {
        if self.is_active() {
            self.go_to(0.0, usize::MAX, true);
        }
    }

    pub fn advance(&mut self, total: usize, seconds: f64) {
        if let (Some(at), true) = (self.position, self.is_playing) {
            let rate = LEAST_RATE.max(total as f64 / SECONDS);
            self.go_to(at + rate * seconds, total, true);
        }
    }

    fn go_to(&mut self, position: f64, total: usize, plays: bool) {
        self.position = (position < total as f64).then_some(position);
        self.is_playing = plays && self.is_active();
    }

    pub fn controls(&mut self, ui: &mut Ui, total: usize) {
        ui.horizontal(|ui| {
            let label = match (self.is_playing, self.is_active()) {
                (true, _) => "⏸ Pause",
                (false, true) => "▶ Resume",
                (false, false) => "▶ Replay",
            };
            let play = ui.button(label);
            if play.on_hover_text("Play the search back").clicked() {
                self.go_to(self.position.unwrap_or(0.0), total, !self.is_playing);
            }
            if ui.button("+1").on_hover_text("Expand one node").clicked() {
                self.go_to(
                    self.position.map_or(1.0, |at| at.floor() + 1.0),
                    total,
                    false,
                );
            }
            let mut shown = self.shown(total);
            ui.spacing_mut().slider_width = (ui.available_width() - 72.0).max(40.0);
            if ui.add(Slider::new(&mut shown, 0..=total)).changed() {
                self.go_to(shown as f64, total, false);
            }
        });
    }
}
