//! A map in one of Bevy's scenes. That is a game in progress, so it holds more than a level file does.

use std::collections::BTreeMap;

use bevy::reflect::{
    TypeRegistry,
    serde::{DeserializeWithRegistry, SerializeWithRegistry},
};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de::Error};

use super::{
    Saved,
    shapes::{SavedShape, restore_shapes, saved_shapes},
};
use crate::{model::ObstacleId, nav_graph::NavGraph};

#[derive(Serialize, Deserialize)]
#[serde(rename = "NavGraph", deny_unknown_fields)]
struct MapInScene {
    level: Saved,
    /// Those that the game numbered. An entity's is stamped again when that has loaded.
    obstacles: BTreeMap<u64, SavedShape>,
    memory_budget: u64,
}

impl SerializeWithRegistry for NavGraph {
    fn serialize<S: Serializer>(&self, serializer: S, _: &TypeRegistry) -> Result<S::Ok, S::Error> {
        let saved = MapInScene {
            level: Saved::of(self),
            obstacles: saved_shapes(self, |id| match id {
                ObstacleId::Number(number) => Some(number),
                _ => None,
            }),
            memory_budget: self.memory_budget() as u64,
        };
        saved.serialize(serializer)
    }
}

impl<'de> DeserializeWithRegistry<'de> for NavGraph {
    fn deserialize<D: Deserializer<'de>>(
        deserializer: D,
        _: &TypeRegistry,
    ) -> Result<Self, D::Error> {
        let saved = MapInScene::deserialize(deserializer)?;
        let mut nav = saved.level.restore().map_err(D::Error::custom)?;
        restore_shapes(saved.obstacles, ObstacleId::Number, &mut nav).map_err(D::Error::custom)?;
        Ok(nav.with_memory_budget(saved.memory_budget.try_into().unwrap_or(usize::MAX)))
    }
}
