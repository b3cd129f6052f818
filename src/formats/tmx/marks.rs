//! What makes a tile, an object or a layer a wall, or gives it a terrain.

use bevy::prelude::*;
use tiled::{ObjectData, TileData};

use super::{notes::Notes, outline::has_extent, properties::Declared};
use crate::formats::{LevelSettings, canvas::Mark, roles::Role};

/// What everything on a layer inherits from that layer and its enclosing groups.
#[derive(Clone)]
pub(super) struct LayerRules<'a> {
    pub settings: &'a LevelSettings,
    pub declared: Declared,
    /// What the names and classes of the layer and its groups say.
    pub role: Option<Role>,
    pub is_read: bool,
    /// Whether the settings name it or a group of it, so that it is never taken for art.
    pub is_named: bool,
    /// Whether nothing on it counts, because of its role.
    pub is_skipped: bool,
    /// Whether it is named for walls, but only shows those that a collision layer marks.
    pub is_wall_art: bool,
    /// In the editor's pixels.
    pub offset: Vec2,
}

/// How a tile or an object affects the map.
pub(super) enum Effect {
    /// All of it has this mark.
    Whole(Mark),
    /// Its collision shapes are walls, and the rest has this mark.
    Shapes(Mark),
}

/// The role of something that lies within a layer or group of role `outer`.
fn nested(outer: Option<Role>, own: Option<Role>) -> Option<Role> {
    use Role::*;
    match (outer, own) {
        (_, Some(Collision | Passable))
        | (Some(Wall), Some(Solid | Art | Overhead))
        | (Some(Overhead | Foreground), Some(Solid))
        | (Some(Foreground), Some(Wall)) => own,
        (Some(Collision | Solid | Wall | Overhead | Foreground | Passable), _) => outer,
        _ => own.or(outer),
    }
}

impl<'a> LayerRules<'a> {
    pub fn outermost(settings: &'a LevelSettings) -> Self {
        Self {
            settings,
            declared: default(),
            role: None,
            is_read: false,
            is_named: false,
            is_skipped: false,
            is_wall_art: false,
            offset: Vec2::ZERO,
        }
    }

    pub fn within(&self, layer: &tiled::Layer) -> Self {
        let settings = self.settings;
        let mut own = Declared::read(&layer.properties, &layer.user_type, settings);
        if settings.names_wall_layer(&layer.name) {
            own.is_wall = Some(true);
        }
        let own_role = nested(own.role(), Role::of(&layer.name))
            .filter(|role| !role.is_wall() || settings.wall_layers.is_none());
        let mut inherited = self.declared.clone();
        if own_role.is_some_and(Role::is_wall) {
            // A layer's own name outranks its group's `solid = false`.
            inherited.is_wall = inherited.is_wall.filter(|&is_wall| is_wall);
        }
        let (declared, role) = (own.or(inherited), nested(self.role, own_role));
        let is_named = settings.names_layer(&layer.name) || self.is_named && own_role.is_none();
        let is_marked = declared.is_wall == Some(true) || declared.chosen.is_some();
        let is_harmless = matches!(
            role,
            Some(Role::Overhead | Role::Foreground | Role::Passable)
        );
        Self {
            settings,
            declared,
            role,
            is_read: self.is_read || settings.reads_layer(&layer.name),
            is_named,
            is_skipped: is_harmless && !is_named && !is_marked,
            is_wall_art: false,
            offset: self.offset + Vec2::new(layer.offset_x, layer.offset_y),
        }
    }

    /// Whether its name or class makes it a layer of walls.
    pub fn is_wall(&self) -> bool {
        self.declared.is_wall.is_none() && self.role.is_some_and(Role::is_wall)
    }

    /// The effect of an object or a tile. For an object that shows a tile, both are given.
    pub fn effect(
        &self,
        object: Option<&ObjectData>,
        tile: Option<&TileData>,
        place: impl FnOnce() -> String,
        notes: &mut Notes,
    ) -> Effect {
        if self.is_skipped {
            return Effect::Whole(Mark::PLAIN);
        }
        let (settings, layer) = (self.settings, &self.declared);
        let of_object = object.map(|it| Declared::read(&it.properties, &it.user_type, settings));
        let of_tile = tile.map(|it| Declared::read(&it.properties, &it.user_type, settings));
        let own = (of_object.unwrap_or_default()).or(of_tile.unwrap_or_default());
        if let Some(terrain) = own.chosen.or(layer.chosen) {
            return Effect::Whole(Mark::of(terrain));
        }

        let flag = own.is_wall.max(layer.is_wall);
        let role = nested(self.role, own.role());
        // A bare shape is not a picture, so it blocks even among art.
        let is_art = self.is_wall_art && object.is_none_or(|it| it.tile_data().is_some());
        let is_wall_by_name = role.is_some_and(Role::is_wall)
            && !(is_art && role == Some(Role::Wall))
            && (self.is_wall() || flag.is_none());
        let is_wall = flag == Some(true) || is_wall_by_name;
        let is_harmless =
            flag == Some(false) || matches!(own.role(), Some(Role::Overhead | Role::Passable));
        let has_shapes = settings.collision_shapes
            && tile.is_some_and(|tile| wall_shapes(tile, settings).next().is_some());
        if let Some((_, class)) = own.class.as_ref().filter(|_| flag != Some(true)) {
            if is_wall && !self.is_wall() {
                notes.guess(format!("class {class:?} is wall"));
            } else if !is_wall && (self.is_wall() && !is_art || has_shapes && is_harmless) {
                notes.guess(format!("class {class:?} blocks nothing"));
            }
        }

        // What an item costs is its price.
        let is_item = object.is_some() && role == Some(Role::Art);
        if let Some(cost) = own.foreign_cost.as_ref().filter(|_| !is_item) {
            notes.foreign_cost(place, cost);
        }
        let cost = own.cost.filter(|_| !is_item).or(layer.cost);
        let ground = cost.map_or(Mark::PLAIN, Mark::of);
        match (is_wall, has_shapes) {
            (true, false) => Effect::Whole(Mark::WALL),
            (_, true) if (is_wall || !is_harmless) && ground != Mark::WALL => {
                Effect::Shapes(ground)
            }
            _ => Effect::Whole(ground),
        }
    }
}

/// A tile's collision shapes, without its points, its sensors and those that say they are not solid.
pub(super) fn wall_shapes<'t>(
    tile: &'t TileData,
    settings: &'t LevelSettings,
) -> impl Iterator<Item = &'t ObjectData> {
    let shapes = tile.collision.iter().flat_map(|layer| layer.object_data());
    shapes.filter(|shape| {
        let declared = Declared::read(&shape.properties, &shape.user_type, settings);
        let is_wall = (declared.is_wall).unwrap_or(declared.role() != Some(Role::Passable));
        is_wall && has_extent(&shape.shape)
    })
}
