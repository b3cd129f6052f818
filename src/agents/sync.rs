//! The first stage, before requests are collected: each agent finds out where it is, what has changed
//! round it, and which stage will move it.

use bevy::prelude::*;

use super::{
    Avoidance, DesiredVelocity, NavAgent, Stepping,
    avoidance::{Jammed, Steering},
    burials::Burials,
    data::{AgentData, AgentDataItem},
    follow::arrival_slack,
    idle::{Awake, Idle},
    state::Locomotion,
    unstuck::{Depenetration, depenetrate},
};
use crate::{
    model::NavPlane,
    requests::{Cause, NavStats},
    world::{GroundHeight, MapHistory, Maps, SpawnOrder, WorldTransforms},
};

/// Gives agents the state that only some of them need, so that the rest cost nothing for it.
pub(super) fn add_optional_state(
    agents: Query<(Entity, &NavAgent, Has<Steering>), Changed<NavAgent>>,
    mut commands: Commands,
) {
    for (entity, agent, has_steering) in &agents {
        if agent.has_momentum() && !has_steering {
            commands.entity(entity).try_insert(Steering::default());
        }
    }
}

pub(super) fn sync_agents(
    mut agents: Query<
        (
            AgentData,
            &Transform,
            Option<&ChildOf>,
            (Has<Avoidance>, Has<Jammed>),
            Has<Stepping>,
            &mut GroundHeight,
            (&mut Idle, &DesiredVelocity, &SpawnOrder),
        ),
        Awake,
    >,
    mut burials: Burials,
    transforms: WorldTransforms,
    maps: Res<Maps>,
    mut stats: ResMut<NavStats>,
) {
    let default_map = maps.get(None);
    let map_of = |key: Option<Entity>| key.map_or(default_map, |_| maps.get(key));
    burials.begin_frame();
    for (mut agent, transform, parent, (avoids, is_jammed), steps, mut ground, rest) in &mut agents
    {
        let (mut idle, velocity, &order) = rest;
        let map = map_of(agent.map_key());
        stats.agents_updated += 1;
        agent.notice_settings();
        let cannot_step = steps && map.is_some_and(|map| !map.nav().paths_keep_to_nodes());
        if agent.follower.cannot_step != cannot_step {
            agent.follower.cannot_step = cannot_step;
            agent.follower.leave_path(Cause::AgentChanged);
        }
        agent.set_locomotion(if agent.is_held {
            Locomotion::External
        } else if steps && !cannot_step {
            Locomotion::Stepping
        } else if avoids || is_jammed || agent.settings.has_momentum() {
            Locomotion::Steered
        } else {
            Locomotion::Exact
        });
        if parent.is_some() || agent.state.transform.parent_frame.is_some() {
            agent.state.transform.parent_frame = parent.map(|_| transforms.frame(parent));
        }
        if let Some(map) = map {
            agent.sync_with(map, transform);
            ground.set_if_neq(agent.state.transform.ground_height(map.nav().plane()));
        }
        if agent.follower.may_be_buried {
            burials.list(order, agent.entity);
        }
        idle.bypass_change_detection().is_at_rest = agent.is_at_rest() && velocity.0 == Vec3::ZERO;
    }
    while let Some(entity) = burials.next() {
        if let Ok((mut agent, ..)) = agents.get_mut(entity)
            && let Some(map) = map_of(agent.map_key())
        {
            burials.free(&mut agent, map.nav());
        }
    }
}

impl AgentDataItem<'_, '_> {
    /// Whether it would stay as it is, if nothing disturbed it.
    #[inline]
    fn is_at_rest(&self) -> bool {
        self.request.is_none()
            && !self.is_held
            && self.state.traversal.is_none()
            && !self.follower.may_be_buried
    }

    #[inline]
    fn notice_settings(&mut self) {
        let (settings, fault) = (self.settings, self.settings.fault());
        let is_resized = self.follower.radius != settings.radius && fault.is_none();
        if is_resized {
            self.follower.radius = settings.radius;
        }
        if is_resized
            || fault.map(|fault| fault.quantity) != self.follower.fault.map(|fault| fault.quantity)
        {
            self.follower.request_repath(Cause::AgentChanged);
            self.follower.cursor.may_be_blocked = true;
            self.follower.is_displaced = true;
        }
        self.follower.fault = fault;
        if self.state.mode != settings.mode {
            self.state.mode = settings.mode;
            // One that steps counts as on its node while it is still sliding there.
            self.state.transform.forget_position();
            self.follower.is_displaced = true;
            self.follower.leave_path(Cause::AgentChanged);
        }
        if let Some(request) = self.request {
            self.state.profile = request.traveller.profile;
            self.state.has_had_request = true;
        }
    }

    #[inline]
    fn set_locomotion(&mut self, new: Locomotion) {
        let old = self.state.locomotion;
        if old == new {
            return;
        }
        self.state.locomotion = new;
        self.follower.is_steered = false;
        self.follower.touches_goal = false;
        match (old, new) {
            (_, Locomotion::External) => {}
            (Locomotion::External, _) => self.start_afresh(Cause::AgentDisplaced),
            // It may be between two nodes.
            (Locomotion::Stepping, _) => self.start_afresh(Cause::AgentChanged),
            // It may be far from the line that it must now keep to.
            (Locomotion::Steered, Locomotion::Exact) => {
                self.follower.leave_path(Cause::AgentChanged)
            }
            (Locomotion::Exact | Locomotion::Steered, _) => {}
        }
    }

    /// Has it stand still until it has a path from wherever its `Transform` is.
    fn start_afresh(&mut self, cause: Cause) {
        self.state.transform.forget_position();
        self.state.slide = None;
        self.drop_traversal();
        self.follower.request_repath(cause);
        self.follower.cursor.wait();
        self.follower.is_displaced = true;
    }

    #[inline]
    fn sync_with(&mut self, map: &MapHistory, transform: &Transform) {
        let (nav, last_version) = (map.nav(), self.follower.map_version);
        self.follower.map_version = map.version();
        if self.state.map != self.map_key() || last_version < map.first_version {
            self.state.map = self.map_key();
            self.state
                .transform
                .change_space(map.space.offset, nav.plane());
            self.start_afresh(Cause::AgentDisplaced);
        }
        if self.is_held {
            self.state.transform.hold(nav.plane());
            self.follow_held_crossing(transform, nav.plane());
            // On a link, its paths go on starting from the far end.
            if self.state.traversal.is_none() && self.state.transform.has_moved(transform) {
                let before = self.follower.position;
                self.follower.jumped_from.get_or_insert(before);
                self.read_position(transform, nav);
                self.follower.committed_to = None;
            }
            return;
        }
        self.notice_displacement(transform, nav);
        let is_displaced = self.follower.is_displaced;
        if is_displaced {
            self.follower.is_displaced = false;
            self.follower.checked = None;
            self.follower.slack = arrival_slack(self.settings, nav);
            self.state.was_put_off_map = nav.base_terrain_at(self.follower.position).is_none();
            self.repath_if_carried_away();
        }
        let is_near_edit = || {
            last_version != map.version()
                && (map.changes_since(last_version))
                    .is_none_or(|changes| self.is_affected_by(changes, nav))
        };
        if !is_displaced && !is_near_edit() {
            return;
        }
        // What it is doing must be checked at once if it makes moves that nothing else checks.
        let is_on_new_map = (1..map.first_version).contains(&last_version);
        let can_wait = (!is_displaced || is_on_new_map)
            && self.state.traversal.is_none()
            && self.state.locomotion != Locomotion::Stepping;
        self.follower.may_be_buried =
            can_wait || depenetrate(self, nav, false) == Depenetration::Buried;
    }

    /// While the game takes it across a link, it is on the floor of the nearer end.
    fn follow_held_crossing(&mut self, transform: &Transform, plane: NavPlane) {
        if let Some(link) = self.state.traversal.filter(|traversal| traversal.is_link()) {
            self.state
                .transform
                .cross(transform, plane, [link.from.point, link.to.point]);
        }
    }

    /// An agent that the game moves has no path to stray from once it has failed or arrived, so it asks
    /// again whenever it has been carried some way.
    fn repath_if_carried_away(&mut self) {
        if !self.is_moved_by_game() {
            return;
        }
        let (position, has_path) = (self.follower.position, self.path().is_some());
        if !has_path && position.distance(self.state.last_planned_at) <= self.follower.slack {
            return;
        }
        self.state.last_planned_at = position;
        if !has_path && self.state.traversal.is_none() {
            self.follower.request_repath(Cause::AgentDisplaced);
            self.follower.committed_to = None;
        }
    }
}
