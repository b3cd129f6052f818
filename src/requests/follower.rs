//! What an agent and its request tell each other.

use std::{borrow::Cow, sync::Arc};

use bevy::prelude::*;

use super::{Adherence, Cause, CheckedStretch, Detour, PathCursor, PathRequest};
use crate::{
    model::{InvalidValue, ObstacleId, Place, Traveller},
    nav_graph::NavGraph,
    plan::AgentLocation,
    world::SpawnOrder,
};

/// An agent, as its request sees it. The agent sends up a [`Cause`] when it needs a new path, and gets
/// back a path with its cursor at the start.
#[derive(Component, Clone, Debug, Default)]
#[require(SpawnOrder)]
pub(crate) struct PathFollower {
    /// The version of the map that it was last synced with. On any other, the rest is stale.
    pub map_version: u64,
    /// See [`RequestState::validated_version`](super::RequestState::validated_version).
    pub validated_version: u64,
    /// At the map's own height.
    pub position: Vec3,
    /// See [`AgentLocation::committed_to`].
    pub committed_to: Option<Place>,
    pub radius: f32,
    /// How far from a place it may be and still count as there.
    pub slack: f32,
    /// The obstacles that are not there for it, if it carries any.
    pub ignored: Vec<ObstacleId>,
    /// A bad setting of the agent's, for its request to report.
    pub fault: Option<InvalidValue>,
    /// Whether it has `Stepping` on a map with no nodes to step between, which its request reports too.
    pub cannot_step: bool,
    pub cursor: PathCursor,
    /// Forgotten when its path or its body changes.
    pub checked: Option<Box<CheckedStretch>>,
    /// Why it needs a new path, until its request takes that in.
    pub repath: Option<Cause>,
    /// What its searches allow for, once other agents have been in its way.
    pub detour: Option<Arc<Detour>>,
    /// Whether the next sync must check that it can stay where it is.
    pub is_displaced: bool,
    /// Whether it is waiting for its turn to be got out of any wall that it is in.
    pub may_be_buried: bool,
    /// Avoidance or acceleration limits are steering the agent. It never follows its path exactly,
    /// so small deviations must not trigger a repath.
    pub is_steered: bool,
    /// Whether avoidance finds it touching the agent that it follows, or another that is on its goal.
    pub touches_goal: bool,
    /// Whether it stands still, whatever path it has, for another that carries an obstacle to pass.
    pub is_giving_way: bool,
    /// The entity that its flow field leads to. It means nothing unless its request follows a field.
    pub field_target: Option<Entity>,
    /// Where it was before the game put it somewhere else, until its request takes that in.
    pub jumped_from: Option<Vec3>,
}

impl PathFollower {
    pub fn location(&self) -> AgentLocation {
        AgentLocation {
            position: self.position,
            committed_to: self.committed_to,
        }
    }

    /// Whether its path is waiting for its turn to be validated against an edit.
    #[inline]
    pub fn is_unvalidated(&self) -> bool {
        self.validated_version != self.map_version
    }

    /// The index of the point that it is heading for, and where it is.
    pub fn progress(&self) -> (usize, AgentLocation) {
        (self.cursor.next, self.location())
    }

    /// Asks for a path from where it is. Of several causes on one frame, the first is kept.
    pub fn request_repath(&mut self, cause: Cause) {
        // A search that is only optional must not stand in for one that is needed.
        self.repath.take_if(|pending| *pending == Cause::Congestion);
        self.repath.get_or_insert(cause);
    }

    /// Asks for a path round a blockage, unless its request knows of one and is searching already.
    pub fn report_blockage(&mut self, cause: Cause) {
        if !self.cursor.may_be_blocked {
            self.request_repath(cause);
        }
    }

    /// Notes that it is no longer on its path, and asks for another.
    pub fn leave_path(&mut self, cause: Cause) {
        self.cursor.adherence = self.cursor.adherence.max(Adherence::OffPath);
        self.request_repath(cause);
    }
}

/// The traveller that `entity` is: as its request says, with its radius and without its own obstacles.
pub(crate) fn traveller_of<'a>(
    entity: Entity,
    request: Option<&'a PathRequest>,
    follower: Option<&PathFollower>,
    nav: &NavGraph,
) -> Cow<'a, Traveller> {
    let mut traveller =
        Cow::Borrowed(request.map_or(Traveller::point(), |request| &request.traveller));
    // A bad radius is kept, to be reported.
    if let Some(follower) =
        follower.filter(|follower| (0.0..follower.radius).contains(&traveller.radius))
    {
        traveller.to_mut().radius = follower.radius;
    }
    match follower {
        Some(follower) if !follower.ignored.is_empty() => {
            traveller
                .to_mut()
                .also_ignored
                .clone_from(&follower.ignored);
        }
        None if nav.obstacle_table().get(entity.into()).is_some() => {
            traveller.to_mut().also_ignored.push(entity.into());
        }
        _ => {}
    }
    traveller
}
