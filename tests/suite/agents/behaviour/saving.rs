//! Saving an entity as text and loading it again, as a scene does.

use bevy::prelude::*;

use crate::support::saving::Format;

/// Replaces `entity` with one that has only its reflected components, each read back from text.
pub fn save_and_load(world: &mut World, entity: Entity) -> Entity {
    let text = Format::Ron.save_entity(world, entity, default());
    world.despawn(entity);
    Format::Ron.load(&text, world)[&entity]
}
