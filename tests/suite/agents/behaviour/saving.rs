//! Saving an entity as text and loading it again, as a scene does.

use bevy::{
    prelude::*,
    reflect::serde::{ReflectDeserializer, ReflectSerializer},
};
use serde::de::DeserializeSeed;

/// Replaces `entity` with one that has only its reflected components, each read back from text.
pub fn save_and_load(world: &mut World, entity: Entity) -> Entity {
    let registry = world.resource::<AppTypeRegistry>().clone();
    let registry = registry.read();
    let saved = world.entity(entity);
    let transform = *saved.get::<Transform>().unwrap();
    let mut texts = Vec::from_iter(
        registry
            .iter_with_data::<ReflectComponent>()
            .filter_map(|(_, component)| component.reflect(saved))
            .map(|value| ron::to_string(&ReflectSerializer::new(value, &registry)).unwrap()),
    );
    texts.sort();
    world.despawn(entity);

    let mut loaded = world.spawn(transform);
    for text in texts {
        let mut reader = ron::Deserializer::from_str(&text).unwrap();
        let value = ReflectDeserializer::new(&registry)
            .deserialize(&mut reader)
            .unwrap();
        let type_id = value.get_represented_type_info().unwrap().type_id();
        let component = registry.get_type_data::<ReflectComponent>(type_id).unwrap();
        component.insert(&mut loaded, &*value, &registry);
    }
    loaded.id()
}
