//! What an agent tells the game.

use bevy::prelude::*;

use crate::model::{LinkId, NavTerrain};

/// The agent has reached the end of its path. Its `NavPath` is gone, and so is its `PathRequest`,
/// unless that follows an entity.
#[derive(EntityEvent, Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Arrived {
    /// The agent.
    pub entity: Entity,
    /// Where it has stopped.
    pub arrival: Arrival,
}

/// Where an agent has stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Arrival {
    /// At its goal.
    Goal,
    /// As near its goal as it could get.
    Nearest,
    /// Short of its goal, among others who have stopped there.
    Crowd,
}

/// The agent has come no nearer its goal for its patience, even if it is moving. That is 3 s, unless
/// its `Avoidance` or `Stepping` says otherwise. Its request stands, and it keeps trying; it says so
/// again only after it has come nearer, or has been given another goal.
#[derive(EntityEvent, Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Stuck {
    /// The agent.
    pub entity: Entity,
    /// Whether it has `Avoidance` and is in a crowd that is still moving, such as the queue at a gate.
    pub is_queueing: bool,
}

/// The agent is at the entrance of a link, and will cross it from the next frame on, unless the game
/// takes over by inserting [`Held`](super::Held).
#[derive(EntityEvent, Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct LinkReached {
    /// The agent.
    pub entity: Entity,
    /// The link.
    pub link: LinkId,
    /// The link's [`tag`](crate::map::NavLink::tag).
    pub tag: u32,
    /// The world position of this end.
    pub from: Vec3,
    /// The world position of the far end.
    pub to: Vec3,
}

/// The agent's centre is about to enter another terrain, or to cross a door between two cells. It goes
/// on from the next frame, unless the game keeps it outside by inserting [`Held`](super::Held). Once
/// that is removed it goes in, and does not say so again.
///
/// It is not triggered when the game puts an agent on another terrain, or edits the one under it.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_navgraph::prelude::*;
/// const DOOR: NavTerrain = NavTerrain(2);
///
/// fn wait_at_doors(reached: On<TerrainReached>, mut commands: Commands) {
///     if reached.terrain == DOOR {
///         commands.entity(reached.entity).insert(Held);
///     }
/// }
/// ```
#[derive(EntityEvent, Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[doc(alias = "door", alias = "AreaEntered")]
pub struct TerrainReached {
    /// The agent.
    pub entity: Entity,
    /// The terrain that it is about to enter, or the door's.
    pub terrain: NavTerrain,
    /// Whether it is that of a door between two cells, and not of the ground.
    pub is_edge: bool,
    /// The world position of the cell that it leaves. On a waypoint graph, where it crosses.
    pub from: Vec3,
    /// The world position of the cell that it enters. On a waypoint graph, where it crosses.
    pub to: Vec3,
}

/// The agent has come to one of its request's posts, or to the goal of a loop, and is going on.
///
/// One that steers may pass a post at a little distance, as may any that another keeps off it.
#[derive(EntityEvent, Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[doc(alias = "WaypointReached", alias = "checkpoint")]
pub struct ViaReached {
    /// The agent.
    pub entity: Entity,
    /// The post's index in `PathRequest::via`. For the goal of a loop, it is the number of posts.
    pub index: usize,
    /// How often the agent had been round its loop before.
    pub lap: u32,
}
