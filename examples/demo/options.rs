//! The command line.

use std::{ops::RangeInclusive, path::PathBuf};

use bevy::prelude::*;
use clap::{
    Parser,
    builder::{PossibleValuesParser, RangedU64ValueParser},
};

use crate::{scenes::SCENES, wanderers::AgentSettings};

/// Agents walk round a level while a panel tunes their search.
#[derive(Parser, Resource, Clone)]
#[command(name = "demo", allow_negative_numbers = true)]
pub struct Options {
    /// The scene to start on.
    #[arg(long, default_value = SCENES[0].name, value_parser = PossibleValuesParser::new(SCENES.iter().map(|scene| scene.name)))]
    pub scene: String,
    /// Opens a level, and reloads it when it is saved: .txt, .map, .png, .tmx, .tmj, .ldtk or .nav.ron.
    #[arg(long, value_name = "FILE", conflicts_with = "scene")]
    pub map: Option<PathBuf>,
    /// Decides the generated maps and the agents' goals.
    #[arg(long, default_value_t = 0)]
    pub seed: u64,
    /// How many agents wander, in place of the scene's own number.
    #[arg(long, value_parser = RangedU64ValueParser::<usize>::new().range(0..=AgentSettings::MAX_AGENTS as u64))]
    pub agents: Option<usize>,
    /// Their speed in cells a second, in place of the scene's own.
    #[arg(long, value_parser = within(0.0..=AgentSettings::MAX_SPEED))]
    pub speed: Option<f32>,
    /// The weight that A* starts with.
    #[arg(long, default_value_t = 1.0, value_parser = within(0.0..=5.0))]
    pub weight: f32,
    /// Saves a PNG picture of the window, and exits.
    #[arg(long, value_name = "FILE")]
    pub screenshot: Option<PathBuf>,
    /// Runs without a window and prints a summary, as it does where there is no display.
    #[arg(long, conflicts_with = "screenshot")]
    pub headless: bool,
    /// How many seconds to simulate without a window.
    #[arg(long, default_value_t = 10.0, value_parser = within(0.0..=86_400.0))]
    pub seconds: f32,
}

fn within(range: RangeInclusive<f32>) -> impl Fn(&str) -> Result<f32, String> + Clone {
    move |text| {
        let number = text.parse().ok().filter(|number| range.contains(number));
        number.ok_or_else(|| {
            format!(
                "expected a number from {} to {}",
                range.start(),
                range.end()
            )
        })
    }
}
