//! Saving a world as text and loading it again, with Bevy's own serializers.

use std::any::TypeId;

use bevy::{
    asset::{AssetPath, LoadFromPath},
    ecs::entity::EntityHashMap,
    prelude::*,
    reflect::TypeRegistryArc,
    world_serialization::serde::{DynamicWorldSerializer, WorldDeserializer},
};
use serde::de::DeserializeSeed;

#[derive(Clone, Copy, Debug)]
pub enum Format {
    Ron,
    Json,
}

pub const FORMATS: [Format; 2] = [Format::Ron, Format::Json];

struct NoAssets;

impl LoadFromPath for NoAssets {
    fn load_from_path_erased(&mut self, _: TypeId, path: AssetPath<'static>) -> UntypedHandle {
        panic!("the scene names an asset, {path}");
    }
}

/// The plugin's types, and those of Bevy's that its default plugins would register.
fn registry(world: &World) -> TypeRegistryArc {
    let registry = world.resource::<AppTypeRegistry>().0.clone();
    registry
        .write()
        .register::<(Transform, Name, ChildOf, Children)>();
    registry
}

impl Format {
    /// Every entity and resource, but for the clocks.
    pub fn save(self, world: &World) -> String {
        self.write(world, |builder| {
            builder
                .deny_resource::<Time>()
                .deny_resource::<Time<Real>>()
                .deny_resource::<Time<Virtual>>()
                .deny_resource::<Time<Fixed>>()
                .extract_entities(world.iter_entities().map(|entity| entity.id()))
                .extract_resources()
                .build()
        })
    }

    pub fn save_entity(self, world: &World, entity: Entity, components: WorldFilter) -> String {
        self.write(world, |builder| {
            builder
                .with_component_filter(components)
                .extract_entity(entity)
                .build()
        })
    }

    fn write(
        self,
        world: &World,
        extract: impl FnOnce(DynamicWorldBuilder) -> DynamicWorld,
    ) -> String {
        let registry = registry(world);
        let registry = registry.read();
        let scene = extract(DynamicWorldBuilder::from_world(world, &registry));
        match self {
            Self::Ron => scene.serialize(&registry).unwrap(),
            Self::Json => {
                serde_json::to_string(&DynamicWorldSerializer::new(&scene, &registry)).unwrap()
            }
        }
    }

    pub fn read(self, text: &str, world: &World) -> Result<DynamicWorld> {
        let registry = registry(world);
        let reader = WorldDeserializer {
            type_registry: &registry.read(),
            load_from_path: &mut NoAssets,
        };
        Ok(match self {
            Self::Ron => reader.deserialize(&mut ron::Deserializer::from_str(text)?)?,
            Self::Json => reader.deserialize(&mut serde_json::Deserializer::from_str(text))?,
        })
    }

    /// Returns what each saved entity has become.
    pub fn load(self, text: &str, world: &mut World) -> EntityHashMap<Entity> {
        let mut entities = default();
        let scene = self.read(text, world).unwrap();
        scene.write_to_world(world, &mut entities).unwrap();
        entities
    }
}
