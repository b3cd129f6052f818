//! What each IntGrid value stands for.

use std::collections::BTreeMap;

use super::json::LayerDefinition;
use crate::{
    formats::{LevelSettings, canvas::Mark, names::is_ground_name},
    model::NavTerrain,
};

/// The values of one layer.
pub(super) struct Legend<'a> {
    pub layer: &'a LayerDefinition,
    settings: &'a LevelSettings,
    names: BTreeMap<u32, &'a str>,
    /// The marks of the lowest values, which are all that most projects use.
    low: [Mark; 256],
}

impl<'a> Legend<'a> {
    pub fn new(layer: &'a LayerDefinition, settings: &'a LevelSettings) -> Self {
        let names = (1..).zip(&layer.int_grid_values).map(|(order, value)| {
            (
                value.value.unwrap_or(order),
                value.identifier.as_deref().unwrap_or_default(),
            )
        });
        let mut legend = Self {
            layer,
            settings,
            names: names.collect(),
            low: [Mark::OUTSIDE; 256],
        };
        legend.low = std::array::from_fn(|value| legend.compute_mark(value as u32));
        legend
    }

    #[inline]
    pub fn mark(&self, value: u32) -> Mark {
        (self.low.get(value as usize).copied()).unwrap_or_else(|| self.compute_mark(value))
    }

    fn compute_mark(&self, value: u32) -> Mark {
        let name = self.names.get(&value);
        let chosen = name.and_then(|name| self.settings.terrain_named(name));
        match chosen.or(self.settings.values.get(&value).copied()) {
            Some(terrain) => Mark::of(terrain),
            None if value == 0 => Mark::OUTSIDE,
            None if name.is_some_and(|name| is_ground_name(name)) => Mark::PLAIN,
            None => Mark::WALL,
        }
    }

    pub fn describe(&self) -> String {
        let values = self.names.iter().map(|(&value, name)| {
            let meaning = match self.mark(value).terrain() {
                Some(NavTerrain::BLOCKED) => "a wall".into(),
                None | Some(NavTerrain::OPEN) => "open".into(),
                Some(NavTerrain(terrain)) => format!("terrain {terrain}"),
            };
            match name.is_empty() {
                true => format!("{value} is {meaning}"),
                false => format!("{value} ({name}) is {meaning}"),
            }
        });
        format!(
            "on {:?}, {}",
            self.layer.identifier,
            values.collect::<Vec<_>>().join(", ")
        )
    }
}
