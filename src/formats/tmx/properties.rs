//! What a tile, an object or a layer declares by its properties and its class.

use bevy::prelude::*;
use tiled::{Properties, PropertyValue};

use crate::{
    formats::{
        LevelSettings,
        names::{is_among, is_same},
        roles::Role,
    },
    model::NavTerrain,
};

#[derive(Clone, Default)]
pub(super) struct Declared {
    pub is_wall: Option<bool>,
    pub cost: Option<NavTerrain>,
    /// A cost that is no terrain, such as a price, as a message would give it.
    pub foreign_cost: Option<String>,
    /// The terrain that the settings give its class.
    pub chosen: Option<NavTerrain>,
    /// A class whose name has a meaning.
    pub class: Option<(Role, String)>,
}

impl Declared {
    pub fn read(properties: &Properties, class: &str, settings: &LevelSettings) -> Self {
        let mut declared = Self {
            chosen: settings.terrain_named(class),
            class: Role::of(class).map(|role| (role, class.into())),
            ..default()
        };
        declared.add(properties, settings);
        declared
    }

    fn add(&mut self, properties: &Properties, settings: &LevelSettings) {
        // In order of name, so that the result does not depend on a hash map's.
        let mut properties = Vec::from_iter(properties);
        properties.sort_unstable_by_key(|&(name, _)| name);
        for (name, value) in properties {
            match value {
                PropertyValue::StringValue(value) => self.add_value(name, value, settings),
                PropertyValue::ClassValue {
                    property_type,
                    properties,
                } => {
                    self.add_class(property_type, settings);
                    self.add(properties, settings);
                }
                // The skeleton drops every other type.
                _ => {}
            }
        }
    }

    /// `bevy_ecs_tiled` attaches a component as a property whose class is its Rust path.
    fn add_class(&mut self, path: &str, settings: &LevelSettings) {
        let class = path.rsplit("::").next().unwrap_or(path);
        self.chosen = self.chosen.or(settings.terrain_named(class));
        // `Wall` is one, but `CollisionLayers` and `WallJump` are on things that move.
        let is_one_word = !class.chars().skip(1).any(char::is_uppercase);
        if self.class.is_none() && is_one_word {
            self.class = Role::of(class).map(|role| (role, class.into()));
        }
    }

    fn add_value(&mut self, name: &str, value: &str, settings: &LevelSettings) {
        if (settings.cost_property.as_ref()).is_some_and(|cost| is_same(name, cost)) {
            match terrain_of(value) {
                None if !value.trim().is_empty() => {
                    self.foreign_cost = Some(format!("`{name}` is {value:?}"));
                }
                terrain => self.cost = self.cost.max(terrain),
            }
        } else if is_among(name, &settings.wall_properties) {
            self.is_wall = self.is_wall.max(parse_flag(value));
        } else if is_among(name, &settings.ground_properties) {
            self.is_wall = (self.is_wall).max(parse_flag(value).map(|is_ground| !is_ground));
        }
    }

    pub fn role(&self) -> Option<Role> {
        self.class.as_ref().map(|&(role, _)| role)
    }

    pub fn or(self, other: Self) -> Self {
        Self {
            is_wall: self.is_wall.or(other.is_wall),
            cost: self.cost.or(other.cost),
            foreign_cost: self.foreign_cost.or(other.foreign_cost),
            chosen: self.chosen.or(other.chosen),
            class: self.class.or(other.class),
        }
    }
}

/// Any word but "false", "no" and the like is true, so that `collision = "full"` marks a wall.
fn parse_flag(value: &str) -> Option<bool> {
    let falsy = ["false", "no", "off", "none", "0"];
    (!value.trim().is_empty()).then(|| !falsy.iter().any(|word| is_same(value, word)))
}

fn terrain_of(value: &str) -> Option<NavTerrain> {
    let is_terrain = |number: &f32| number.fract() == 0.0 && (0.0..=255.0).contains(number);
    let number = value.trim().parse().ok().filter(is_terrain);
    number.map(|number| NavTerrain(number as u8))
}
