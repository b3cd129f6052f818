//! An order of entities that is the same for every peer of a lockstep game.

use bevy::{
    ecs::{lifecycle::HookContext, world::DeferredWorld},
    prelude::*,
};

/// When an entity first became an agent, a requester, an obstacle or a flow field.
///
/// A query's order depends on which other components its entities have, and `Entity`'s on which other
/// entities have come and gone. This depends on neither.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
#[component(on_add = on_add)]
pub(crate) struct SpawnOrder(u64);

/// The last [`SpawnOrder`] that was given out.
#[derive(Resource, Default)]
pub(super) struct SpawnCounter(u64);

fn on_add(mut world: DeferredWorld, context: HookContext) {
    if world.contains_resource::<SpawnCounter>() {
        return assign(world, context.entity);
    }
    // It has been spawned before the plugin was added.
    world.commands().queue(move |world: &mut World| {
        world.init_resource::<SpawnCounter>();
        assign(world.into(), context.entity);
    });
}

fn assign(mut world: DeferredWorld, entity: Entity) {
    let mut counter = world.resource_mut::<SpawnCounter>();
    counter.0 += 1;
    let next = SpawnOrder(counter.0);
    if let Some(mut order) = world.get_mut::<SpawnOrder>(entity) {
        *order = next;
    }
}
