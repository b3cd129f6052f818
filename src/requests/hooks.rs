//! What happens at the moment that a [`PathRequest`] is inserted or removed.

use bevy::{
    ecs::{lifecycle::HookContext, world::DeferredWorld},
    prelude::*,
};

use super::{
    PathRequest, PathStatus, RequestState, ViaProgress,
    apply::finish,
    map_space::note_origin,
    state::{Event, Facts},
    summary::RequestSummary,
};

/// This does not use `Requester`, whose other components may be unregistered before the first frame.
pub(super) fn on_insert_request(mut world: DeferredWorld, context: HookContext) {
    note_origin(&mut world, context.entity);
    let mut entity = world.entity_mut(context.entity);
    // A request that has just been spawned is pending, and is spared the look-ups below.
    if entity.get::<PathStatus>() == Some(&PathStatus::Pending) {
        return;
    }
    let Ok((request, mut state, mut summary, mut status)) = entity.get_components_mut::<(
        &PathRequest,
        &mut RequestState,
        &mut RequestSummary,
        &mut PathStatus,
    )>() else {
        return;
    };
    let facts = Facts {
        status: *status,
        ..default()
    };
    if let Some(new) = state.handle(Event::Inserted(request), facts).status {
        *status = new;
        *summary = state.summary(new);
    }
}

pub(super) fn on_remove_request(mut world: DeferredWorld, context: HookContext) {
    let Some(mut state) = world.get_mut::<RequestState>(context.entity) else {
        return;
    };
    let effects = state.handle(Event::Removed, Facts::default());
    if let Some(mut summary) = world.get_mut::<RequestSummary>(context.entity) {
        *summary = default();
    }
    if let Some(mut posts) = world.get_mut::<ViaProgress>(context.entity) {
        posts.end();
    }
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
