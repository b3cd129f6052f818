//! What the plugin remembers about an agent between frames.

use bevy::prelude::*;

use super::{
    AgentMode, ground::GroundState, remainder::Remainder, transform_sync::TransformSync,
    traversal::Traversal,
};
use crate::model::{Place, ProfileId};

/// Physics may move a body by this many seconds' walk in one frame, however short that is.
const MIN_STRIDE_SECONDS: f32 = 0.1;

/// Which stage moves an agent. It is decided once a frame, as the agent is synced.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Locomotion {
    /// It keeps to the line of its path.
    #[default]
    Exact,
    /// It steers freely near its path, to avoid others or because it has momentum. Links are still
    /// crossed exactly.
    Steered,
    /// It moves from node to node on the step clock.
    Stepping,
    /// The game holds it, and the plugin does not move it.
    External,
}

/// The last step of an agent that steps.
#[derive(Clone, Copy, Debug)]
pub(super) struct Slide {
    pub ends: [Vec3; 2],
    /// Until it gets there, the index of the point of its path that the step leads to or towards.
    pub next_point: Option<usize>,
}

#[derive(Component, Clone, Debug, Default)]
pub(super) struct AgentState {
    pub locomotion: Locomotion,
    /// The mode that it was last synced in.
    pub mode: AgentMode,
    /// The map that it was last synced with.
    pub map: Option<Entity>,
    pub transform: TransformSync,
    pub remainder: Remainder,
    /// The length of the frame on which it last moved.
    pub frame_seconds: f32,
    pub slide: Option<Slide>,
    /// A move that it must finish before it follows its path.
    pub traversal: Option<Traversal>,
    /// On a network, where the edge that it is on begins.
    pub edge_start: Option<Place>,
    /// Where it was when it last had a path, or asked for one.
    pub last_planned_at: Vec3,
    /// What is a wall to it when it is idle: the profile of its last request, or else a guess.
    pub profile: ProfileId,
    pub has_had_request: bool,
    /// Whether the game last left it beside its map, which then does not carry it.
    pub was_put_off_map: bool,
    /// `None` while the terrain makes no difference to it.
    pub ground: Option<Box<GroundState>>,
}

impl AgentState {
    /// The farthest that an agent of this speed can have walked since it last moved, or else `least`.
    pub fn stride(&self, speed: f32, least: f32) -> f32 {
        (speed * (2.0 * self.frame_seconds).max(MIN_STRIDE_SECONDS)).max(least)
    }
}
