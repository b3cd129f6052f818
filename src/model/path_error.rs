//! Why there is no path.

use bevy::{ecs::entity::MapEntities, prelude::*};
use thiserror::Error;

use super::{map_error::InvalidValue, place::Place, profile::ProfileId};

/// Why a query has no result.
#[derive(Clone, Copy, Debug, PartialEq, Error, MapEntities, Reflect)]
#[non_exhaustive]
pub enum PathError {
    /// Both ends are open, and no path joins them.
    #[error("no path leads from the start to the goal")]
    Unreachable,
    /// The traveller cannot stand at the start.
    #[error("the start, {0}, is blocked")]
    StartBlocked(Place),
    /// The traveller cannot stand at the goal.
    #[error("the goal, {0}, is blocked; `or_nearest` or `next_to` would path up to it")]
    GoalBlocked(Place),
    /// The start is off the map, not finite, or of the other kind of map.
    #[error("the start, {place}, is outside {map}")]
    StartOutside {
        /// The start.
        place: Place,
        /// What it should have been in.
        map: MapExtent,
    },
    /// The goal is off the map, not finite, or of the other kind of map.
    #[error("the goal, {place}, is outside {map}")]
    GoalOutside {
        /// The goal.
        place: Place,
        /// What it should have been in.
        map: MapExtent,
    },
    /// The goal is a list of no places.
    #[error("the goal lists no places")]
    NoGoal,
    /// The request names no start, and its entity has no position.
    #[error(
        "the request has no start: give its entity a `Transform`, or use `PathRequest::between`"
    )]
    NoStart,
    /// The entity that was followed has despawned, or has no position.
    #[error("the target, {0}, has despawned or has no `Transform`")]
    TargetVanished(#[entities] Entity),
    /// The entity whose field was followed has despawned, or has no `FlowField`.
    #[error("the field's entity, {0}, has despawned or has no `FlowField`")]
    FieldVanished(#[entities] Entity),
    /// The entity that `OnMap` names has despawned.
    #[error("the map's entity, {0}, has despawned")]
    MapVanished(#[entities] Entity),
    /// The path costs more than the request's range.
    #[error("the path costs {cost}, which is past the range of {range}")]
    OutOfRange {
        /// What the path costs.
        cost: f32,
        /// The most that it was allowed to.
        range: f32,
    },
    /// The search reached its node budget. There may still be a path.
    #[error("the search gave up at its budget of {0} nodes; a path may still exist")]
    BudgetSpent(u32),
    /// A number in the query, or one that the grid was built with, is out of range.
    #[error(transparent)]
    InvalidSettings(#[from] InvalidValue),
    /// The map has no such profile.
    #[error("the map has no profile {}; add it with `NavGraph::set_profile`", .0.0)]
    UnknownProfile(ProfileId),
    /// The agent has `Stepping`, on a map that has no cells or waypoints.
    #[error("an agent cannot use `Stepping` on a navigation mesh: give it `Avoidance` instead")]
    SteppingOnMesh,
    /// The game's own heuristic panicked.
    #[error("the custom heuristic panicked")]
    HeuristicPanicked,
    /// No path leads to a post from the one before it, or from the start.
    #[error("no path leads to post {index}, {place}")]
    ViaUnreachable {
        /// Its index in `PathRequest::via`.
        index: usize,
        /// The post.
        place: Place,
    },
    /// The traveller cannot stand at a post.
    #[error("post {index}, {place}, is blocked")]
    ViaBlocked {
        /// Its index in `PathRequest::via`.
        index: usize,
        /// The post.
        place: Place,
    },
    /// A post is off the map, not finite, or of the other kind of map.
    #[error("post {index}, {place}, is outside {map}")]
    ViaOutside {
        /// Its index in `PathRequest::via`.
        index: usize,
        /// The post.
        place: Place,
        /// What it should have been in.
        map: MapExtent,
    },
    /// A lap of a looping request has no length.
    #[error("the loop goes nowhere: use `via` to give it a post away from its goal")]
    EmptyLoop,
    /// The request has both posts and a path to walk.
    #[error("a request cannot both `walk` a path and go `via` posts")]
    ViaOnGivenPath,
    /// One of the traveller's occupied places or zones is NaN or infinite.
    #[error("the traveller lists {0}, which is not finite")]
    NotFinite(Place),
    /// The goal is both to flee from a place and to see it.
    #[error("`in_sight` cannot be combined with `beyond`; use it alone or with `within`")]
    FleesInSight,
    /// One unit of a formation cannot reach the goal, though others can.
    #[error(
        "no path leads from {0} to the goal; `or_nearest` would bring it as near as it can get"
    )]
    CutOff(Place),
    /// A formation has more units than fit on all the ground that its goal leads to.
    #[error("a formation of {units} has room for only {places} round its goal")]
    NoRoom {
        /// How many need a place.
        units: u32,
        /// How many were found one.
        places: u32,
    },
}

/// How big a map is, for saying that something is not on it.
#[derive(Clone, Copy, Debug, PartialEq, Error, Reflect)]
#[non_exhaustive]
pub enum MapExtent {
    /// A grid of this size.
    #[error("the {}×{} grid", .0.x, .0.y)]
    Grid(UVec2),
    /// A graph of this many waypoints.
    #[error("the graph of {0} waypoints")]
    Waypoints(u32),
    /// A navigation mesh within these bounds, as the map is drawn.
    #[error("the mesh, which runs from {} to {}", .0.min, .0.max)]
    Mesh(Rect),
}
