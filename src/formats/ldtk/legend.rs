//! What each value of a layer stands for.

use std::collections::BTreeMap;

use super::json::{LayerDefinition, ValueDefinition};
use crate::{
    formats::{LevelSettings, canvas::Mark, roles::Role},
    model::NavTerrain,
};

/// The values of one layer.
#[derive(Clone, Debug)]
pub(super) struct Legend {
    pub layer: String,
    pub role: Option<Role>,
    /// The side of the layer's cells.
    pub cell: u32,
    /// Whether the layer holds tiles, each of which is value 1.
    pub is_tiles: bool,
    /// Why the layer marks nothing, but for the terrains that the settings give its values.
    art_because: Option<&'static str>,
    values: BTreeMap<u32, Value>,
    /// What stands for a value that the project does not define.
    undefined: Value,
    /// The marks of the lowest values, which are all that most projects use.
    low: [Mark; 256],
}

#[derive(Clone, Debug)]
struct Value {
    name: String,
    role: Role,
    /// The terrain that the settings give it.
    chosen: Option<NavTerrain>,
}

impl Legend {
    pub fn new(layer: &LayerDefinition, settings: &LevelSettings) -> Self {
        let is_all_wall = settings.names_wall_layer(&layer.identifier);
        let role = Role::of(&layer.identifier);
        let value = |name: &str, own: Option<Role>| Value {
            name: name.into(),
            role: match (own, role) {
                _ if is_all_wall => Role::Wall,
                // A value called "ceiling" is the top of a wall or of a cave.
                (Some(own), _) if !matches!(own, Role::Overhead | Role::Foreground) => own,
                (_, Some(ground @ (Role::Floor | Role::Ground))) => ground,
                _ => Role::Wall,
            },
            chosen: settings.terrain_named(name).filter(|_| !name.is_empty()),
        };
        let is_tiles = layer.kind == "Tiles";
        let undefined = value("", None);
        let mut values = BTreeMap::new();
        if !is_tiles {
            for (order, definition) in (1..).zip(&layer.int_grid_values) {
                let name = definition.identifier.as_deref().unwrap_or_default();
                let own = Role::of(name).or_else(|| role_of_group(layer, definition));
                values.insert(definition.value.unwrap_or(order), value(name, own));
            }
            for (&number, &terrain) in &settings.values {
                let value = values.entry(number).or_insert_with(|| undefined.clone());
                value.chosen.get_or_insert(terrain);
            }
        }
        let mut legend = Self {
            layer: layer.identifier.clone(),
            role,
            cell: layer.grid_size,
            is_tiles,
            art_because: None,
            values,
            undefined,
            low: [Mark::OUTSIDE; 256],
        };
        legend.cache_marks();
        legend
    }

    fn cache_marks(&mut self) {
        self.low = std::array::from_fn(|value| self.compute_mark(value as u32));
    }

    pub fn take_for_art(&mut self, reason: &'static str) {
        self.art_because = Some(reason);
        self.cache_marks();
    }

    pub fn marks_nothing(&self) -> bool {
        self.art_because.is_some() && self.values.values().all(|value| value.chosen.is_none())
    }

    fn value(&self, number: u32) -> &Value {
        self.values.get(&number).unwrap_or(&self.undefined)
    }

    #[inline]
    pub fn mark(&self, value: u32) -> Mark {
        (self.low.get(value as usize).copied()).unwrap_or_else(|| self.compute_mark(value))
    }

    fn compute_mark(&self, number: u32) -> Mark {
        let value = self.value(number);
        match (value.chosen, value.role) {
            (Some(terrain), _) => Mark::of(terrain),
            _ if number == 0 || self.art_because.is_some() => Mark::OUTSIDE,
            (_, role) if role.is_wall() || role == Role::Hazard => Mark::WALL,
            (_, Role::Floor | Role::Ground | Role::Passable) => Mark::PLAIN,
            _ => Mark::OUTSIDE,
        }
    }

    /// [`Role::Floor`] or [`Role::Ground`], if a value is either. Mud that the settings give a cost is
    /// neither: it is a patch on ground that is not painted.
    pub fn ground(&self, number: u32) -> Option<Role> {
        let value = self.value(number);
        let is_ground = match value.role {
            Role::Floor => true,
            Role::Ground => value.chosen.is_none(),
            _ => false,
        };
        (is_ground && number != 0 && self.art_because.is_none()).then_some(value.role)
    }

    pub fn describe(&self) -> String {
        let layer = &self.layer;
        match self.art_because {
            Some(reason) if self.marks_nothing() => {
                return format!("{layer:?} is art, as {reason}");
            }
            None if self.is_tiles => return format!("the tiles of {layer:?} are walls"),
            _ => {}
        }
        let values = self.values.iter().map(|(&number, Value { name, .. })| {
            let meaning = match self.mark(number).terrain() {
                Some(NavTerrain::BLOCKED) => "a wall".into(),
                None if self.mark(number) == Mark::OUTSIDE => "art".into(),
                None | Some(NavTerrain::OPEN) => "open".into(),
                Some(NavTerrain(terrain)) => format!("terrain {terrain}"),
            };
            match name.is_empty() {
                true => format!("{number} is {meaning}"),
                false => format!("{number} ({name}) is {meaning}"),
            }
        });
        format!("on {layer:?}, {}", values.collect::<Vec<_>>().join(", "))
    }
}

fn role_of_group(layer: &LayerDefinition, value: &ValueDefinition) -> Option<Role> {
    let mut groups = layer.int_grid_values_groups.iter();
    let group = groups.find(|group| Some(group.uid) == value.group_uid)?;
    Role::of(group.identifier.as_deref()?)
}
