//! Driving the state machine on an entity, and carrying out its effects.

use bevy::{
    ecs::{change_detection::Tick, query::QueryData},
    prelude::*,
};

use super::{
    FieldState, PathCursor, PathFailed, PathFollower, PathFound, PathRequest, PathStatus,
    RequestCheckpoint, RequestState, ViaProgress,
    state::{ComponentChange, CursorChange, Effects, Event, Facts, Notification},
    summary::RequestSummary,
};
use crate::model::NavPath;

/// A request's state, with the components that its transitions read and write.
#[derive(QueryData)]
#[query_data(mutable)]
pub(crate) struct Requester {
    pub(super) state: &'static mut RequestState,
    pub(super) summary: &'static mut RequestSummary,
    pub(super) status: &'static mut PathStatus,
    path: Option<Ref<'static, NavPath>>,
    pub(super) follower: Option<&'static mut PathFollower>,
}

impl<'w> RequesterItem<'w, '_> {
    /// In map space.
    #[inline]
    pub(super) fn path(&self) -> Option<&'w NavPath> {
        Some(self.path?.into_inner().in_map_space())
    }

    /// When it got its path.
    pub(super) fn path_tick(&self) -> Option<Tick> {
        Some(self.path?.last_changed())
    }

    /// Feeds `event` to the state machine, and writes the status and the follower. The other effects
    /// need the whole world, and are left to the caller: see [`finish`].
    #[inline(always)]
    pub(super) fn send(&mut self, event: Event) -> Effects {
        let facts = Facts {
            status: *self.status,
            has_path: self.path.is_some(),
            is_agent: self.follower.is_some(),
            is_off_path: self
                .follower
                .as_ref()
                .is_some_and(|follower| !follower.cursor.is_on_path()),
        };
        let effects = self.state.handle(event, facts);
        if let Some(status) = effects.status {
            self.status.set_if_neq(status);
        }
        *self.summary.bypass_change_detection() = self.state.summary(*self.status);
        if let Some(follower) = &mut self.follower {
            follower.validated_version = self.state.validated_version();
            match effects.cursor {
                Some(CursorChange::Restart) => follower.cursor = PathCursor::START,
                Some(CursorChange::Wait) => follower.cursor.wait(),
                Some(CursorChange::Unblock) => follower.cursor.may_be_blocked = false,
                None => {}
            }
            if effects.may_be_blocked || effects.cursor.is_some() {
                follower.checked = None;
            }
            if follower.is_giving_way {
                follower.cursor.wait();
            }
            if effects.may_be_blocked {
                follower.cursor.may_be_blocked = true;
            }
            if effects.is_displaced {
                follower.is_displaced = true;
            }
        }
        effects
    }
}

/// Inserts and removes components as `effects` says, and then triggers `PathFound` or `PathFailed`.
/// `path` is the search's, if one has just finished.
pub(super) fn finish(mut entity: EntityWorldMut, effects: Effects, path: Option<NavPath>) {
    match effects.components {
        Some(ComponentChange::InsertPath) => {
            entity.insert(path.expect("only a path is accepted"));
        }
        Some(ComponentChange::RemovePath) => {
            entity.remove::<NavPath>();
        }
        Some(ComponentChange::RemoveRequest) => {
            entity.remove::<(
                PathRequest,
                NavPath,
                RequestCheckpoint,
                RequestState,
                RequestSummary,
                ViaProgress,
            )>();
        }
        Some(ComponentChange::CleanUp) => {
            entity.remove::<(
                PathStatus,
                NavPath,
                RequestCheckpoint,
                RequestState,
                RequestSummary,
                ViaProgress,
            )>();
        }
        None => {}
    }
    let (entity, world) = (entity.id(), entity.into_world_mut());
    match effects.notification {
        Some(Notification::Found { is_replan }) => world.trigger(PathFound { entity, is_replan }),
        Some(Notification::Failed(error)) => world.trigger(PathFailed { entity, error }),
        // `Arrived` is the agents' event, which the caller of `reach_end` triggers.
        Some(Notification::Arrived) | None => {}
    }
}

/// Tells an agent's request that it is at the end of its path. Returns whether it has thereby arrived.
pub(crate) fn reach_end(mut agent: EntityWorldMut) -> bool {
    let field = agent.get::<PathRequest>().and_then(|request| request.field);
    if field
        .and_then(|field| agent.world().get(field))
        .is_some_and(FieldState::is_behind)
    {
        return false;
    }
    let Ok((request, mut requester, mut checkpoint)) =
        agent.get_components_mut::<(&PathRequest, Requester, &mut RequestCheckpoint)>()
    else {
        return false;
    };
    // A path that has lost its line of sight is blocked, though nothing stops an agent on it.
    let must_see = (requester.path()).is_some_and(|path| path.sight_target.is_some());
    if must_see && *requester.status == PathStatus::Pending {
        return false;
    }
    let effects = requester.send(Event::EndReached(request));
    checkpoint.note_walk(requester.state.odometer());
    finish(agent, effects, None);
    effects.notification == Some(Notification::Arrived)
}
