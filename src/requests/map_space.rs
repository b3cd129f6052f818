//! Requests on a map that slides or moves.

use std::sync::Arc;

use bevy::{ecs::world::DeferredWorld, prelude::*};

use super::{
    OnMap, PathRequest, PathStatus, RequestCheckpoint, RequestState,
    observe::CollectedRequestItem,
    state::{Event, Facts},
};
use crate::{
    model::{Goal, PathError, Place, Shift, Traveller},
    nav_graph::MapSurface,
    search::CustomHeuristic,
    world::{LiveMaps, MapHistory},
};

impl Traveller {
    fn places(&self) -> impl Iterator<Item = &Place> {
        let priced = self.priced.iter().map(|(place, _)| place);
        priced
            .chain(&self.avoided)
            .chain(&self.occupied)
            .chain(&self.zones)
    }

    pub(super) fn shifted(mut self, shift: Shift) -> Self {
        shift.places(self.priced.iter_mut().map(|(place, _)| place));
        shift.places(
            [&mut self.avoided, &mut self.occupied, &mut self.zones]
                .into_iter()
                .flatten(),
        );
        self
    }
}

impl Goal {
    pub(super) fn shifted(&self, shift: Shift) -> Self {
        match *self.places() {
            [place] => self.moved_to(shift.place(place)),
            ref places => self.with_places(places.iter().map(|&place| shift.place(place))),
        }
    }
}

impl PathRequest {
    #[inline]
    pub(super) fn has_world_points(&self) -> bool {
        let ends = self.start.iter().chain(&self.via).chain(self.goal.places());
        (ends.chain(self.traveller.places()))
            .any(|place| matches!(place, Place::Point(_) | Place::PlanePoint(_)))
    }

    fn in_map_space(&self, to_world: Shift) -> Self {
        let (to_map, offset) = (to_world.reversed(), to_world.offset);
        let in_map_space = |own: CustomHeuristic| {
            CustomHeuristic::new(move |from, goal| own.estimate(from + offset, goal + offset))
        };
        Self {
            start: self.start.map(|start| to_map.place(start)),
            goal: self.goal.shifted(to_map),
            via: self.via.iter().map(|&post| to_map.place(post)).collect(),
            given: self.given.clone().map(|given| given.shifted(to_map)),
            traveller: self.traveller.clone().shifted(to_map),
            heuristic: self.heuristic.clone().map(in_map_space),
            ..self.clone()
        }
    }
}

/// A request's points mean the spots that are under them as it is inserted, and its map may move before
/// it is collected.
#[inline]
pub(super) fn note_origin(world: &mut DeferredWorld, entity: Entity) {
    let requester = world.entity(entity);
    if requester.get().is_some_and(PathRequest::has_world_points)
        && let Some(nav) = LiveMaps::in_world(world, OnMap::key(requester.get()))
    {
        let event = Event::InsertedAt {
            origin: nav.origin(),
        };
        if let Some(mut state) = world.get_mut::<RequestState>(entity) {
            state.handle(event, Facts::default());
        }
    }
}

#[cfg(feature = "inspector")]
impl RequestState {
    /// The request with its points where its map has since taken them, if that has moved.
    pub(crate) fn request_in_world(&self, maps: &crate::world::Maps) -> Option<PathRequest> {
        let to_world = maps.get(self.map())?.to_world();
        let request = self.request().filter(|_| !to_world.is_zero())?;
        let mut moved = request.in_map_space(to_world.reversed());
        // A heuristic that was made afresh would never equal the last.
        moved.heuristic.clone_from(&request.heuristic);
        Some(moved)
    }
}

impl CollectedRequestItem<'_, '_> {
    /// The request, with any world points in map space.
    #[inline]
    pub(super) fn request_on_map(&self) -> &PathRequest {
        self.requester
            .state
            .request_if_moved()
            .unwrap_or(&self.request)
    }

    /// Fixes the points of a request that is new, or new to `map`, to the spots that they name.
    #[inline]
    pub(super) fn enter_map_space(&mut self, map: &MapHistory) {
        let mut to_world = map.to_world();
        if map.space.is_moving()
            && let Some(origin) = self.requester.state.inserted_at()
        {
            to_world.offset = origin - map.nav().origin();
        }
        if let Some((carried, odometer)) = self.checkpoint.loaded(&self.request) {
            to_world.offset = map.space.offset - carried;
            if odometer.cost > 0.0 {
                self.requester.send(Event::Loaded(odometer));
            }
        }
        *self.checkpoint = RequestCheckpoint::new(&self.request, to_world.offset, map.space.offset);
        self.checkpoint.note_walk(self.requester.state.odometer());
        if !to_world.is_zero()
            && (self.request.has_world_points() || self.request.heuristic.is_some())
        {
            let request = Arc::new(self.request.in_map_space(to_world));
            self.requester.send(Event::MovedIntoMapSpace(request));
        }
    }

    /// Whether it has failed for an end that was off the map, and that the map now has.
    pub(super) fn has_regained_ground(&self, map: &MapHistory) -> bool {
        let PathStatus::Failed(
            PathError::StartOutside { place, .. }
            | PathError::GoalOutside { place, .. }
            | PathError::ViaOutside { place, .. },
        ) = *self.requester.status
        else {
            return false;
        };
        let place = map.to_world().reversed().place(place);
        MapSurface::new(map.nav(), Traveller::point(), None)
            .is_ok_and(|surface| surface.locate(place).is_some())
    }
}
