//! How many of its request's posts an agent has passed.

use bevy::{prelude::*, reflect::serde::ReflectDeserializeWithRegistry};

use crate::{
    model::{GivenPath, Goal, NavPath, Place, read_null_as_infinity},
    requests::{PathRequest, observe::CollectedRequestItem},
};

/// How far an agent has come through the posts of its [`PathRequest`]. The plugin adds it, and removes it
/// with the request. Saved in a scene, it has the agent go on from where it was.
///
/// A request with other posts, or another goal, starts again from its first post.
#[derive(Component, Clone, Debug, Default, Reflect)]
#[reflect(Component, Default, DeserializeWithRegistry)]
pub struct ViaProgress {
    pub(crate) count: PostCount,

    // The parts of the request that say where it goes. There is no goal once that has been removed.
    goal: Option<Goal>,
    #[entities]
    target: Option<Entity>,
    #[entities]
    field: Option<Entity>,
    via: Vec<Place>,
    looping: bool,
    given: Option<GivenPath>,
}

read_null_as_infinity!(ViaProgress);

/// What a search needs of a [`ViaProgress`].
#[derive(Clone, Copy, Debug, Default, Reflect)]
pub(crate) struct PostCount {
    /// Over all laps. The goal of a loop counts as a post.
    pub passed: u32,
    /// See [`Itinerary::id`](crate::model::Itinerary::id).
    pub id: u32,
}

impl ViaProgress {
    /// The index in [`PathRequest::via`](PathRequest#structfield.via) of the post that the agent is
    /// heading for. For the goal, it is the number of posts.
    pub fn next(&self) -> usize {
        match self.looping {
            true => self.count.passed as usize % (self.via.len() + 1),
            false => self.via.len().min(self.count.passed as usize),
        }
    }

    /// At the start of `request`.
    fn new(request: &PathRequest, id: u32) -> Self {
        Self {
            count: PostCount { passed: 0, id },
            goal: Some(request.goal.clone()),
            target: request.target,
            field: request.field,
            via: request.via.clone(),
            looping: request.looping,
            given: request.given.clone(),
        }
    }

    /// Starts again, unless `request` goes where the last did.
    fn take_in(&mut self, request: &PathRequest) {
        let is_same = self.goal.as_ref() == Some(&request.goal)
            && (self.target, self.field) == (request.target, request.field)
            && (&self.via, self.looping) == (&request.via, request.looping)
            && self.given == request.given;
        if !is_same {
            *self = Self::new(request, self.count.id.wrapping_add(1));
        }
    }

    /// Has the next request start from its first post, even if it is equal to the last.
    pub(in crate::requests) fn end(&mut self) {
        self.goal = None;
    }

    /// Whether the posts of `path` are the ones that it counts.
    pub(crate) fn counts(&self, path: &NavPath) -> bool {
        path.itinerary
            .is_some_and(|itinerary| itinerary.id == self.count.id)
    }
}

impl CollectedRequestItem<'_, '_> {
    /// Keeps its [`ViaProgress`] in step with its request, which requires a repath when it changes.
    #[inline]
    pub(in crate::requests) fn observe_posts(&mut self, commands: &mut Commands) {
        match &mut self.posts {
            Some(posts) if self.requester.state.must_repath() => posts.take_in(&self.request),
            None if self.request.has_itinerary() => {
                let posts = ViaProgress::new(&self.request, 0);
                commands.entity(self.entity).try_insert(posts);
            }
            _ => {}
        }
    }
}
