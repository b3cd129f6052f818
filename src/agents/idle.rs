//! Sparing agents that have nothing to do all work.

use std::hash::BuildHasher;

use bevy::{ecs::change_detection::Tick, prelude::*};
use rustc_hash::FxBuildHasher;

use super::NavAgent;
use crate::world::MapHistory;

/// Set while an agent has no request, stands where it may, and is moved by nothing but the game. It is
/// all that is read of such an agent, until the game or the map changes something.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Idle(Option<IdleSince>);

#[derive(Clone, Copy, Debug, PartialEq)]
struct IdleSince {
    /// Of the version of its map, and of where that is in the world.
    map_hash: u32,
    transform: Tick,
    settings: Tick,
}

impl Idle {
    /// It stays equal to this until one of the three changes.
    #[inline]
    pub fn since(map: &MapHistory, transform: &Ref<Transform>, settings: &Ref<NavAgent>) -> Self {
        let offset = map.space.offset.to_array().map(f32::to_bits);
        Self(Some(IdleSince {
            map_hash: FxBuildHasher.hash_one((map.version(), offset[0], offset[1], offset[2]))
                as u32,
            transform: transform.last_changed(),
            settings: settings.last_changed(),
        }))
    }

    #[inline]
    pub fn is_set(self) -> bool {
        self.0.is_some()
    }
}
