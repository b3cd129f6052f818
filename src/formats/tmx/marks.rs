//! What makes a tile, an object or a layer a wall, or gives it a terrain.

use bevy::prelude::*;
use tiled::{Layer, ObjectData, Properties, PropertyValue, TileData};

use crate::{
    formats::{
        LevelSettings,
        canvas::Mark,
        names::{is_among, is_same, is_wall_name},
    },
    model::NavTerrain,
};

/// The wall flag and the terrain that a tile, an object or a layer declares, by its properties and
/// class.
#[derive(Clone, Copy, Default)]
struct TerrainProperties {
    is_wall: Option<bool>,
    cost: Option<NavTerrain>,
    /// The terrain that the settings give its class.
    class: Option<NavTerrain>,
}

impl TerrainProperties {
    fn read(
        properties: &Properties,
        class: &str,
        settings: &LevelSettings,
    ) -> Result<Self, String> {
        let mut declared = Self {
            class: settings.terrain_named(class),
            ..default()
        };
        for (name, value) in properties {
            // The skeleton drops property types, so every value is a string.
            let PropertyValue::StringValue(value) = value else {
                continue;
            };
            if settings
                .cost_property
                .as_ref()
                .is_some_and(|cost| is_same(name, cost))
            {
                declared.cost = declared.cost.max(Some(terrain_of(name, value)?));
            } else if is_among(name, &settings.wall_properties) {
                declared.is_wall = declared.is_wall.max(parse_flag(value));
            } else if is_among(name, &settings.ground_properties) {
                declared.is_wall = declared
                    .is_wall
                    .max(parse_flag(value).map(|is_ground| !is_ground));
            }
        }
        Ok(declared)
    }

    fn or(self, other: Self) -> Self {
        Self {
            is_wall: self.is_wall.or(other.is_wall),
            cost: self.cost.or(other.cost),
            class: self.class.or(other.class),
        }
    }
}

/// Any word but "false", "no" and the like is true, so that `collision = "full"` marks a wall.
fn parse_flag(value: &str) -> Option<bool> {
    let falsy = ["false", "no", "off", "none", "0"];
    (!value.trim().is_empty()).then(|| !falsy.iter().any(|word| is_same(value, word)))
}

fn terrain_of(name: &str, value: &str) -> Result<NavTerrain, String> {
    let is_terrain = |number: &f32| number.fract() == 0.0 && (0.0..=255.0).contains(number);
    let number = value.trim().parse().ok().filter(is_terrain);
    number.map(|number| NavTerrain(number as u8)).ok_or_else(|| {
        format!(
            "`{name}` is {value:?}, but a terrain is a whole number from 0 to 255; a profile gives \
             other costs, and `LevelSettings::cost_property` names another property"
        )
    })
}

/// What everything on a layer inherits from that layer and its enclosing groups.
#[derive(Clone, Copy)]
pub(super) struct LayerRules<'a> {
    settings: &'a LevelSettings,
    declared: TerrainProperties,
    pub is_read: bool,
    /// In the editor's pixels.
    pub offset: Vec2,
}

/// How a tile or an object affects the map.
pub(super) enum Effect {
    /// All of it has this mark.
    Whole(Mark),
    /// Its collision shapes are walls.
    Shapes,
}

impl<'a> LayerRules<'a> {
    pub fn outermost(settings: &'a LevelSettings) -> Self {
        Self {
            settings,
            declared: default(),
            is_read: false,
            offset: Vec2::ZERO,
        }
    }

    pub fn within(self, layer: &Layer) -> Result<Self, String> {
        let settings = self.settings;
        let mut declared = TerrainProperties::read(&layer.properties, &layer.user_type, settings)?;
        declared.is_wall = match &settings.wall_layers {
            Some(names) if is_among(&layer.name, names) => Some(true),
            Some(_) => declared.is_wall,
            None => {
                let by_name = is_wall_name(&layer.name) || is_wall_name(&layer.user_type);
                declared.is_wall.or(by_name.then_some(true))
            }
        };
        Ok(Self {
            settings,
            declared: declared.or(self.declared),
            is_read: self.is_read || settings.reads_layer(&layer.name),
            offset: self.offset + Vec2::new(layer.offset_x, layer.offset_y),
        })
    }

    /// The effect of an object or a tile. For an object that shows a tile, both are given.
    pub fn effect(
        &self,
        object: Option<&ObjectData>,
        tile: Option<&TileData>,
    ) -> Result<Effect, String> {
        let (settings, layer) = (self.settings, self.declared);
        let of_object = object
            .map(|object| TerrainProperties::read(&object.properties, &object.user_type, settings));
        let of_tile =
            tile.map(|tile| TerrainProperties::read(&tile.properties, &tile.user_type, settings));
        let own = (of_object.transpose()?.unwrap_or_default())
            .or(of_tile.transpose()?.unwrap_or_default());
        let all = own.or(layer);
        let shapes = tile.and_then(|tile| tile.collision.as_ref());
        let has_shapes = shapes.is_some_and(|shapes| !shapes.object_data().is_empty());
        Ok(if let Some(terrain) = all.class {
            Effect::Whole(Mark::of(terrain))
        } else if own.is_wall.max(layer.is_wall) == Some(true) {
            Effect::Whole(Mark::WALL)
        } else if has_shapes && settings.collision_shapes && all.is_wall.is_none() {
            Effect::Shapes
        } else {
            Effect::Whole(all.cost.map_or(Mark::PLAIN, Mark::of))
        })
    }
}
