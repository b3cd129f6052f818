//! What the designer is told about how a map was read.

use std::collections::BTreeSet;

use super::layers::Layer;
use crate::formats::roles::Role;

#[derive(Default)]
pub(super) struct Notes {
    guesses: BTreeSet<String>,
    /// The first cost that is no terrain, with its place.
    foreign_cost: Option<String>,
}

impl Notes {
    pub fn guess(&mut self, guess: String) {
        self.guesses.insert(guess);
    }

    pub fn foreign_cost(&mut self, place: impl FnOnce() -> String, cost: &str) {
        (self.foreign_cost).get_or_insert_with(|| format!("{}: {cost}", place()));
    }

    /// Notes what was made of a layer's name and properties.
    pub fn describe(&mut self, layer: &Layer) {
        let (name, rules) = (&layer.name, &layer.rules);
        if let Some(cost) = &rules.declared.foreign_cost {
            self.foreign_cost(|| format!("layer {name:?}"), cost);
        }
        let meaning = match rules.role {
            _ if rules.declared.is_wall == Some(true) => return,
            _ if rules.is_wall_art => "is art, as the collision layer overlaps it",
            Some(Role::Overhead | Role::Foreground) if rules.is_skipped => {
                "is overhead, and blocks nothing"
            }
            _ if rules.is_skipped => "blocks nothing",
            _ if rules.is_wall() => "is wall",
            Some(Role::Art) => "is art, so only its marked tiles and objects block",
            _ => return,
        };
        self.guess(format!("layer {name:?} {meaning}"));
    }

    pub fn legend(&self) -> Option<String> {
        (!self.guesses.is_empty()).then(|| {
            format!(
                "{}. `LevelSettings::layers`, `wall_layers` and `terrains` change this",
                Vec::from_iter(self.guesses.iter().map(String::as_str)).join("; ")
            )
        })
    }

    pub fn warning(&self) -> Option<String> {
        self.foreign_cost.as_ref().map(|cost| {
            format!(
                "{cost}, but a terrain is a whole number from 0 to 255, so such values are left to \
                 the game. `LevelSettings::cost_property` names another property, or none"
            )
        })
    }
}
