//! What designers mean by the names of their layers and values.

use super::LevelSettings;
use crate::model::NavTerrain;

const NEGATIONS: &[&str] = &["no", "non", "not", "un"];
const WALLS: &[&str] = &[
    "wall",
    "solid",
    "obstacle",
    "blocked",
    "blocker",
    "blocking",
    "impassable",
    "unwalkable",
    "collision",
    "collider",
    "collide",
    "collidable",
];
#[cfg(feature = "ldtk")]
const GROUND: &[&str] = &[
    "floor", "ground", "grass", "road", "path", "street", "pavement", "sidewalk", "trail",
    "bridge", "sand", "mud", "snow", "carpet", "rug", "stair", "ladder", "walk", "walkway",
    "walkable", "passable", "open", "empty", "air",
];

/// Whether one of `words`, or its plural, is a word of `name`, whatever its case and separators.
fn mentions(name: &str, words: &[&str]) -> bool {
    // Both spellings are tried, so that `WallTops` and `wALLS` each match.
    let mut spaced = format!("{name} ");
    let mut previous = ' ';
    for letter in name.chars() {
        if letter.is_uppercase() && previous.is_lowercase() {
            spaced.push(' ');
        }
        spaced.push(letter);
        previous = letter;
    }
    let spaced = spaced.to_lowercase();
    spaced
        .split(|letter: char| !letter.is_alphabetic())
        .any(|word| {
            let word = word.strip_suffix("layer").unwrap_or(word);
            words.contains(&word)
                || word
                    .strip_suffix('s')
                    .is_some_and(|one| words.contains(&one))
        })
}

#[cfg(feature = "tiled")]
pub(super) fn is_wall_name(name: &str) -> bool {
    mentions(name, WALLS) && !mentions(name, NEGATIONS)
}

#[cfg(feature = "ldtk")]
pub(super) fn is_ground_name(name: &str) -> bool {
    match (mentions(name, WALLS), mentions(name, NEGATIONS)) {
        (false, false) => mentions(name, GROUND),
        (is_wall, is_negated) => is_wall && is_negated,
    }
}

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
