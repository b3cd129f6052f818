//! Turning a request into the query that a worker searches.

use std::{borrow::Cow, sync::Arc};

use bevy::prelude::*;

use super::{
    Cause, Detour, FieldState, NavSettings, PathFollower,
    flow::Follower,
    job::{MapSource, PathQuery},
    observe::CollectedRequestItem,
    traveller_of,
};
use crate::{
    model::{PathError, Place, Traveller},
    world::{MapHistory, WorldTransforms},
};

impl CollectedRequestItem<'_, '_> {
    /// Where a search would start now.
    pub(super) fn start(
        &self,
        transforms: &WorldTransforms,
        map: Option<&MapHistory>,
    ) -> Option<Place> {
        match self.follower() {
            Some(follower) => Some(follower.location().start()),
            None => self.request_on_map().start.or_else(|| {
                let offset = map.map_or(Vec3::ZERO, |map| map.space.offset);
                Some(Place::Point(transforms.position(self.entity)? - offset))
            }),
        }
    }

    /// An agent that has gone round a jam allows for it in every search, or the next would lead it back.
    fn detour(&self, cause: Cause) -> Option<(Arc<Detour>, f32)> {
        let (detour, path) = (self.follower()?.detour.as_ref()?, self.requester.path()?);
        let is_wanted = match cause {
            Cause::Congestion | Cause::EndTaken => true,
            Cause::RequestChanged | Cause::FieldGoalChanged | Cause::MapReplaced => false,
            _ => path.is_detour,
        };
        let cost_per_length = Some(path.cost() / path.length()).filter(|ratio| ratio.is_normal());
        is_wanted.then(|| (detour.clone(), cost_per_length.unwrap_or(1.0)))
    }

    pub(super) fn query(
        &self,
        cause: Cause,
        is_recheck: bool,
        start: Option<Place>,
        target: Option<Result<Vec3, PathError>>,
        map: &MapHistory,
        settings: &NavSettings,
        fields: &mut Query<&mut FieldState>,
    ) -> Result<PathQuery, PathError> {
        let (follower, state) = (self.follower(), &*self.requester.state);
        follower
            .and_then(|follower| follower.fault)
            .map_or(Ok(()), Err)?;
        if follower.is_some_and(|follower| follower.cannot_step) {
            return Err(PathError::SteppingOnMesh);
        }
        let mut traveller = traveller_of(
            self.entity,
            Some(self.request_on_map()),
            follower,
            map.nav(),
        );
        if let Some(start) = start.filter(|_| follower.is_some()) {
            traveller = state.under_way(traveller, map.nav(), self.requester.path(), start);
        }
        let (start, target) = (start.ok_or(PathError::NoStart), target.transpose());
        let flow = self.request.field.map(|entity| {
            let distance_to = |point| {
                let surface = map.nav().navigator(Traveller::point()).surface(None).ok()?;
                Some(surface.locate(start.ok()?)?.distance(point))
            };
            let follower = Follower {
                traveller: &traveller,
                own_goal: &self.request.goal,
                cause,
                target: (target.ok().flatten())
                    .map(|point| (point, distance_to(point).unwrap_or(0.0))),
                map: (state.map(), map),
            };
            let flow = (fields.get_mut(entity).ok()).and_then(|mut field| field.flow(follower));
            flow.ok_or(PathError::FieldVanished(entity))
        });
        let flow = flow.transpose()?;
        let mut search = self.request.search.unwrap_or(settings.search);
        search.smooth |= self.request.smooth;
        Ok(PathQuery {
            request: state.request().expect("it has been observed").clone(),
            start: start?,
            target: flow.as_ref().and_then(|flow| flow.target).or(target?),
            flow,
            progress: follower.map(PathFollower::progress),
            spent: state.odometer().cost,
            traveller: match traveller {
                Cow::Owned(traveller) => Some(traveller),
                Cow::Borrowed(_) => None,
            },
            detour: self.detour(cause),
            path_to_beat: (self.requester.path())
                .filter(|_| is_recheck)
                .cloned()
                .map(Box::new),
            settings: search,
            posts: self
                .posts
                .as_ref()
                .map_or_else(default, |posts| posts.count),
            map: match settings.execution.is_deterministic() {
                true => MapSource::Deterministic(map.snapshot.clone()),
                false => MapSource::Newest(map.newest.clone()),
            },
        })
    }
}
