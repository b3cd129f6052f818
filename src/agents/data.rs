//! The components that every stage of an agent's frame reads.

use std::hash::BuildHasher;

use bevy::{ecs::query::QueryData, prelude::*};
use rustc_hash::FxBuildHasher;

use super::{
    AgentMode, Arrival, Held, NavAgent,
    state::{AgentState, Locomotion, Slide},
    traversal::TraversalKind,
};
use crate::{
    model::{NavPath, Traveller},
    nav_graph::{MapSurface, NavGraph},
    requests::{Cause, PathFollower, PathRequest, PathStatus, RequestState, traveller_of},
    world::OnMap,
};

#[derive(QueryData)]
#[query_data(mutable)]
pub(super) struct AgentData {
    pub entity: Entity,
    pub settings: &'static NavAgent,
    pub state: &'static mut AgentState,
    pub follower: &'static mut PathFollower,
    pub request: Option<&'static PathRequest>,
    pub request_state: Option<&'static RequestState>,
    status: Option<&'static PathStatus>,
    path: Option<Ref<'static, NavPath>>,
    on_map: Option<&'static OnMap>,
    pub is_held: Has<Held>,
}

impl<'w> AgentDataItem<'w, '_> {
    pub fn map_key(&self) -> Option<Entity> {
        OnMap::key(self.on_map)
    }

    /// As decided when it was synced, unless the game has taken hold of it since.
    #[inline]
    pub fn locomotion(&self) -> Locomotion {
        if self.is_held {
            Locomotion::External
        } else {
            self.state.locomotion
        }
    }

    /// Whether the game moves it by its `DesiredVelocity`.
    #[inline]
    pub fn is_moved_by_game(&self) -> bool {
        self.settings.mode == AgentMode::Velocity
    }

    /// Its request, with any world points in map space.
    #[inline]
    pub fn request_on_map(&self) -> Option<&'w PathRequest> {
        let moved = self.request_state.and_then(RequestState::request_if_moved);
        self.request.map(|request| moved.unwrap_or(request))
    }

    /// The path of its request, in map space.
    #[inline]
    pub fn path(&self) -> Option<&'w NavPath> {
        Some(self.request.and(self.path)?.into_inner().in_map_space())
    }

    /// Whether its path has come since the system last ran.
    pub fn has_new_path(&self) -> bool {
        self.path.as_ref().is_some_and(Ref::is_changed)
    }

    /// Whether it has a path where it had none when the system last ran.
    pub fn has_first_path(&self) -> bool {
        self.path.as_ref().is_some_and(Ref::is_added)
    }

    pub fn path_end(&self) -> Option<Vec3> {
        self.path()?.points().last().copied()
    }

    pub fn has_arrived(&self) -> bool {
        self.status == Some(&PathStatus::Arrived)
    }

    pub fn is_awaiting_path(&self) -> bool {
        self.request_state.is_some_and(RequestState::is_searching)
    }

    /// See [`RequestState::goal_version`].
    pub fn goal_version(&self) -> u32 {
        self.request_state.map_or(0, RequestState::goal_version)
    }

    /// What reaching the end of its path would be, unless that path is for an older request, or a post
    /// comes first.
    pub fn arrival(&self) -> Option<Arrival> {
        let next = self.follower.cursor.next;
        let path = self.path().filter(|path| !path.has_post_ahead(next))?;
        self.request_state?
            .may_arrive()
            .then(|| Arrival::at_end_of(path))
    }

    /// The entity that its request follows, itself or along a flow field.
    pub fn target(&self) -> Option<Entity> {
        let request = self.request?;
        (request.field.and(self.follower.field_target)).or(request.target)
    }

    /// Whether it follows an entity that its path falls short of.
    pub fn is_cut_off_from_target(&self) -> bool {
        self.target().is_some() && self.path().is_some_and(NavPath::is_partial)
    }

    /// A number shared by all who have its goal: the bits of the entity, if it is one that they follow.
    pub fn goal_group(&self, nav: &NavGraph) -> u64 {
        let (Some(request), Some(request_state), Some(path)) =
            (self.request_on_map(), self.request_state, self.path())
        else {
            return 0;
        };
        if let Some(target) = self.target() {
            return target.to_bits();
        }
        if request.field.is_some() {
            return FxBuildHasher.hash_one((request_state.field_goal_id(), path.goal_index()));
        }
        let place = request.goal.places().get(path.goal_index());
        let surface = MapSurface::new(nav, Traveller::point(), None).ok();
        let point = place
            .zip(surface)
            .and_then(|(&place, surface)| surface.locate(place));
        let point = point.or(self.path_end()).unwrap_or_default();
        FxBuildHasher.hash_one(point.to_array().map(f32::to_bits))
    }

    /// The map as the agent meets it. An idle one keeps the profile of its last request.
    #[inline]
    pub fn surface<'a>(&self, nav: &'a NavGraph) -> Option<MapSurface<'a>> {
        let mut traveller = traveller_of(
            self.entity,
            self.request_on_map(),
            Some(&self.follower),
            nav,
        );
        if self.request.is_none() && traveller.profile != self.state.profile {
            traveller.to_mut().profile = self.state.profile;
        }
        let mut surface = MapSurface::new(nav, &traveller, self.path().map(NavPath::start)).ok()?;
        if !traveller.zones.is_empty()
            && let (Some(state), Some(path)) = (self.request_state, self.path())
        {
            state.keep_off_zones(&mut *surface, &traveller, path);
        }
        Some(surface)
    }

    /// Takes its position from its `Transform`, and returns it.
    pub fn read_position(&mut self, transform: &Transform, nav: &NavGraph) -> Vec3 {
        let (is_jump, along) = (self.has_jumped(transform, nav), self.way_of_body(nav));
        let has_changed_ground = self.state.transform.read(transform, nav, is_jump, along);
        if has_changed_ground && !self.is_held {
            self.state.slide = None;
            self.drop_traversal();
            self.follower.request_repath(Cause::AgentDisplaced);
            self.follower.cursor.wait();
        }
        self.follower.position = self.state.transform.on_map();
        self.follower.position
    }

    /// Whether the game has put it somewhere that it cannot have walked to.
    fn has_jumped(&self, transform: &Transform, nav: &NavGraph) -> bool {
        let least = nav
            .resolution()
            .map_or(self.follower.radius, |cell| cell / 2.0);
        self.state.transform.has_jumped(
            transform,
            nav.plane(),
            self.state.stride(self.top_speed(), least),
        )
    }

    /// The ends of the link or edge that the game is moving it along, which give its height.
    fn way_of_body(&self, nav: &NavGraph) -> Option<[Vec3; 2]> {
        if !self.is_moved_by_game() || self.is_held || self.state.transform.is_stale() {
            return None;
        }
        if let Some(traversal) = self.state.traversal {
            return (traversal.kind == TraversalKind::Link || nav.is_network())
                .then_some([traversal.from.point, traversal.to.point])
                .filter(|_| traversal.kind != TraversalKind::Teleport);
        }
        if !nav.is_network() {
            return None;
        }
        if let Some(slide) = self.slide() {
            return Some(slide.ends);
        }
        let (path, cursor) = (self.path()?, self.follower.cursor);
        let is_under_way = cursor.is_on_path() && (1..path.points().len()).contains(&cursor.next);
        is_under_way.then(|| path.segment_ends(cursor.next))
    }

    /// Its last step, if it steps.
    pub fn slide(&self) -> Option<Slide> {
        self.state
            .slide
            .filter(|_| self.state.locomotion == Locomotion::Stepping)
    }

    /// Takes in any move that the game has made. Each stage calls it, since the game's systems may run
    /// between any two.
    #[inline]
    pub fn notice_displacement(&mut self, transform: &Transform, nav: &NavGraph) {
        if self.state.transform.has_moved(transform) {
            self.take_in_move(transform, nav);
        }
    }

    fn take_in_move(&mut self, transform: &Transform, nav: &NavGraph) {
        let (before, is_jump) = (self.follower.position, self.has_jumped(transform, nav));
        let shown =
            Some(self.state.transform.on_map()).filter(|_| !self.state.transform.is_stale());
        let position = self.read_position(transform, nav);
        // Only its height has changed. One that steps still counts as on the node that it is sliding to.
        if shown == Some(position) {
            self.follower.position = before;
            return;
        }
        if position == before {
            return;
        }
        self.follower.is_displaced = true;
        if is_jump || self.state.mode == AgentMode::Transform {
            self.note_jump_from(before);
        }
        // Nothing else would tell a body that steers along an edge that it has left it.
        let has_left_edge = is_jump && nav.is_network() && self.locomotion() == Locomotion::Steered;
        if self.state.mode == AgentMode::Transform || has_left_edge {
            self.state.remainder = default();
            self.drop_traversal();
            self.follower.leave_path(Cause::AgentDisplaced);
        }
    }

    /// What the game moves it by uses up none of its range, but may put its goal out of that.
    fn note_jump_from(&mut self, before: Vec3) {
        if self
            .request
            .is_some_and(|request| request.total_range().is_finite())
        {
            self.follower.jumped_from.get_or_insert(before);
            self.follower.committed_to = self.state.traversal.map(|traversal| traversal.to.place);
            self.follower.request_repath(Cause::AgentDisplaced);
        }
    }

    /// Frees it from the link, edge or way out of a wall that it is on.
    pub fn drop_traversal(&mut self) {
        self.state.traversal = None;
        self.follower.committed_to = None;
    }
}
