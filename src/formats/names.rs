//! Matching the names in a level with those in the settings.

use super::LevelSettings;
use crate::model::NavTerrain;

pub(super) fn is_same(name: &str, other: &str) -> bool {
    let lower = |name| str::trim(name).chars().flat_map(char::to_lowercase);
    lower(name).eq(lower(other))
}

pub(super) fn is_among(name: &str, names: &[String]) -> bool {
    names.iter().any(|other| is_same(name, other))
}

/// `"a", "b"`, for a message.
pub(super) fn listed<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    let quoted: Vec<_> = names.into_iter().map(|name| format!("{name:?}")).collect();
    if quoted.is_empty() {
        return "none".into();
    }
    quoted.join(", ")
}

impl LevelSettings {
    pub(super) fn terrain_named(&self, name: &str) -> Option<NavTerrain> {
        let mut terrains = self.terrains.iter();
        terrains.find_map(|(other, &terrain)| is_same(name, other).then_some(terrain))
    }

    pub(super) fn reads_layer(&self, name: &str) -> bool {
        self.layers.as_ref().is_none_or(|only| is_among(name, only))
    }

    /// A layer that the game asks for by name is never taken for art.
    pub(super) fn names_layer(&self, name: &str) -> bool {
        self.layers.is_some() && self.reads_layer(name)
    }

    pub(super) fn names_wall_layer(&self, name: &str) -> bool {
        (self.wall_layers.as_ref()).is_some_and(|names| is_among(name, names))
    }

    /// Whether a level in which only ground is painted gets walls round it.
    pub(super) fn may_wall_round_ground(&self) -> bool {
        self.walls_round_ground && self.empty == NavTerrain::OPEN
    }

    /// A warning, if the settings name layers that are not among these.
    pub(super) fn missing_layers(&self, layers: &[String]) -> Option<String> {
        let named = self.layers.iter().chain(&self.wall_layers).flatten();
        let missing: Vec<_> = named.filter(|name| !is_among(name, layers)).collect();
        (!missing.is_empty()).then(|| {
            format!(
                "the settings name {}, but the layers are {}",
                listed(missing.into_iter().map(String::as_str)),
                listed(layers.iter().map(String::as_str))
            )
        })
    }
}
