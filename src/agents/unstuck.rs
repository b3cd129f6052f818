//! Getting an agent out of a wall that has landed on it, or off a link or edge that has closed.

use bevy::prelude::*;

use super::{
    data::AgentDataItem,
    traversal::{Traversal, TraversalEnd, TraversalKind},
};
use crate::{
    model::{ProfileId, Surface, Traveller},
    nav_graph::{MapSurface, NavGraph},
    requests::{Cause, traveller_of},
};

/// What [`depenetrate`] found.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Depenetration {
    /// It took no search.
    Quick,
    /// The agent has no place to set off from, so its way out takes a search.
    Buried,
}

/// Decides where the agent must go before anything else, if it cannot stay where it is. Unless it
/// `may_search`, it changes nothing for one that is buried.
pub(super) fn depenetrate(
    agent: &mut AgentDataItem,
    nav: &NavGraph,
    may_search: bool,
) -> Depenetration {
    let own = traveller_of(agent.entity, agent.request, Some(&agent.follower), nav);
    // Places that it only avoids are no walls to step out of.
    let mut traveller = Traveller {
        radius: own.radius,
        ignored: own.ignored,
        also_ignored: own.also_ignored.clone(),
        ..default()
    };
    if !agent.state.has_had_request {
        agent.state.profile = likely_profile(nav, &traveller, agent.follower.position);
    }
    traveller.profile = agent.state.profile;
    let Ok(surface) = MapSurface::new(nav, &traveller, None) else {
        return Depenetration::Quick;
    };
    let is_on_link = agent.state.traversal.is_some_and(Traversal::is_link);
    let position = agent.follower.position;
    // One that a slide has left outside waits for its ground, and must not hold up those in walls.
    let is_outside = || !nav.is_network() && nav.base_terrain_at(position).is_none();
    // On a network that is far quicker than finding its waypoint.
    let is_in_the_open = || nav.is_network() && surface.is_clear(position, position);
    let has_anchor = || surface.anchor(position.into()).is_some();
    let outcome = match is_on_link || is_in_the_open() || has_anchor() || is_outside() {
        true => Depenetration::Quick,
        false if may_search => Depenetration::Buried,
        false => return Depenetration::Buried,
    };

    let old = agent.state.traversal;
    agent.state.traversal = needed_traversal(agent, &*surface);
    let [old_end, end] =
        [old, agent.state.traversal].map(|traversal| traversal.map(|it| it.to.place));
    if end != old_end {
        agent.state.edge_start = None;
        agent.follower.committed_to = end;
        agent.follower.leave_path(Cause::AgentDisplaced);
    } else if end.is_none() {
        leave_closed_edge(agent, &*surface);
    }
    outcome
}

fn needed_traversal(agent: &AgentDataItem, surface: &dyn Surface) -> Option<Traversal> {
    let (current, position) = (agent.state.traversal, agent.follower.position);
    let is_open = |end: TraversalEnd| surface.anchor(end.place).is_some();
    let is_fenced_off = |traversal: Traversal| surface.is_fenced_off(position, traversal.to.point);
    let step_out = |toward| {
        let (place, point) = surface.way_out(position, toward)?;
        Some(Traversal {
            kind: TraversalKind::StepOut,
            from: position.into(),
            to: TraversalEnd { place, point },
        })
    };
    match current {
        Some(link) if link.is_link() && is_open(link.to) => current,
        Some(squeeze)
            if squeeze.kind == TraversalKind::Squeeze
                && is_open(squeeze.to)
                && !is_fenced_off(squeeze) =>
        {
            current
        }
        Some(link) if link.kind == TraversalKind::Link && is_open(link.from) => {
            Some(link.reversed())
        }
        Some(link) if link.kind == TraversalKind::Link => current,
        // Physics keeps a body from brushing walls.
        _ if agent.is_moved_by_game() => step_out(Some(position)),
        _ => {
            let unfinished = current.filter(|step| {
                step.kind == TraversalKind::StepOut && surface.is_clear(position, step.to.point)
            });
            step_out(agent.path_end()).or(unfinished)
        }
    }
}

/// An agent on an edge plans from the waypoint ahead or, if the way is shut, the one behind. The
/// nearest might be on another edge, across a wall or the wrong way up a one-way street.
fn leave_closed_edge(agent: &mut AgentDataItem, surface: &dyn Surface) {
    let Some(ahead) = agent.follower.committed_to else {
        return;
    };
    let position = agent.follower.position;
    let is_reachable = |&end: &_| {
        surface
            .locate(end)
            .is_some_and(|point| surface.can_steer_to(position, point, f32::MAX))
    };
    let is_joined = agent
        .state
        .edge_start
        .is_none_or(|behind| surface.has_edge(behind, ahead));
    if !(is_joined && is_reachable(&ahead)) {
        let mut ends = agent.state.edge_start.take().into_iter().chain([ahead]);
        agent.follower.committed_to = ends.find(is_reachable);
        agent.follower.cursor.wait();
        agent.follower.request_repath(Cause::PathBlocked);
    }
}

/// For an agent that has never had a request: a profile that lets it stay, since it may be a boat.
fn likely_profile(nav: &NavGraph, traveller: &Traveller, position: Vec3) -> ProfileId {
    let can_stay = |&profile: &ProfileId| {
        let surface = MapSurface::new(nav, &traveller.clone().with_profile(profile), None);
        surface.is_ok_and(|surface| surface.is_clear(position, position))
    };
    // A boat that brushes the shore, or is under an obstacle, must shift along the water.
    let suits_ground = || {
        let terrain = nav.base_terrain_at(position)?;
        nav.profiles()
            .find_map(|(id, profile)| profile.cost(terrain).map(|_| id))
    };
    let staying = nav.profiles().map(|(id, _)| id).find(can_stay);
    staying.or_else(suits_ground).unwrap_or(ProfileId::DEFAULT)
}
