//! What happens at the moment that a [`PathRequest`] is inserted or removed.

use bevy::{
    ecs::{lifecycle::HookContext, world::DeferredWorld},
    prelude::*,
};

use super::{
    PathRequest, RequestState,
    apply::{Requester, finish},
    state::{Event, Facts},
};

pub(super) fn on_insert_request(mut world: DeferredWorld, context: HookContext) {
    let mut entity = world.entity_mut(context.entity);
    if let Ok((request, mut requester)) = entity.get_components_mut::<(&PathRequest, Requester)>() {
        requester.send(Event::Inserted(request));
    }
}

pub(super) fn on_remove_request(mut world: DeferredWorld, context: HookContext) {
    let Some(mut state) = world.get_mut::<RequestState>(context.entity) else {
        return;
    };
    let effects = state.handle(Event::Removed, Facts::default());
    if effects.components.is_none() {
        return;
    }
    world.commands().queue(move |world: &mut World| {
        // The game may have inserted another request meanwhile.
        if let Ok(entity) = world.get_entity_mut(context.entity)
            && !entity.contains::<PathRequest>()
        {
            finish(entity, effects, None);
        }
    });
}
