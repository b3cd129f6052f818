//! Sparing agents that have nothing to do all work.

use std::hash::BuildHasher;

use bevy::{ecs::change_detection::Tick, math::Affine3A, prelude::*};
use rustc_hash::FxBuildHasher;

use super::{
    Avoidance, DesiredVelocity, Held, NavAgent, Stepping, avoidance::Jammed, motion::PlannedMotion,
};
use crate::{
    requests::PathRequest,
    world::{MapHistory, Maps, OnMap, WorldTransforms},
};

/// An agent is idle while it has no request and stands where it may. This is then all that is read of
/// it, until the game, the map or another agent changes something. Any other agent's is marked as
/// changed on every frame.
#[derive(Component, Clone, Copy, Debug, Default)]
pub(super) struct Idle {
    last_seen: Circumstances,
    /// Whether it would stay as it is, as of its last sync.
    pub is_at_rest: bool,
}

/// The agents that are not idle on this frame.
pub(super) type Awake = Or<(With<PathRequest>, Changed<Idle>)>;

/// Those, and the idle ones that others may have pushed.
pub(super) type MayMove = Or<(Awake, Changed<PlannedMotion>)>;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Circumstances {
    /// Of its map's version and place in the world, its parent's place, and how it moves.
    hash: u32,
    transform: Tick,
    settings: Tick,
}

type Watched = (
    &'static mut Idle,
    Ref<'static, Transform>,
    Ref<'static, NavAgent>,
);

/// Those for which there is more to read than [`Watched`].
type Unusual = Or<(With<OnMap>, With<ChildOf>, With<PlannedMotion>)>;
type Busy = Or<(With<PathRequest>, With<Held>, With<Jammed>)>;
type NotBusy = (Without<PathRequest>, Without<Held>, Without<Jammed>);

pub(super) fn wake_agents(
    mut busy: Query<&mut Idle, Busy>,
    mut plain: Query<
        Watched,
        (
            NotBusy,
            Without<OnMap>,
            Without<ChildOf>,
            Without<PlannedMotion>,
        ),
    >,
    mut unusual: Query<
        (
            Watched,
            &DesiredVelocity,
            Option<&OnMap>,
            Option<&ChildOf>,
            (Has<Avoidance>, Has<Stepping>),
        ),
        (NotBusy, Unusual),
    >,
    transforms: WorldTransforms,
    maps: Res<Maps>,
) {
    busy.iter_mut().for_each(|mut idle| *idle = default());
    let hash = hash_of(maps.get(None), Affine3A::IDENTITY, (false, false));
    plain
        .iter_mut()
        .for_each(|agent| wake_if_disturbed(agent, hash));

    // Neighbours in a table mostly have one map and one parent.
    let mut last = None;
    unusual
        .iter_mut()
        .for_each(|(agent, velocity, on_map, parent, movers)| {
            let key = (OnMap::key(on_map), parent.map(ChildOf::parent), movers);
            last.take_if(|(known, _)| *known != key);
            let (_, hash) = *last.get_or_insert_with(|| {
                (
                    key,
                    hash_of(maps.get(key.0), transforms.frame(parent), movers),
                )
            });
            wake_if_disturbed(agent, hash.filter(|_| velocity.0 == Vec3::ZERO));
        });
}

/// `None` without a map.
fn hash_of(map: Option<&MapHistory>, parent_frame: Affine3A, movers: (bool, bool)) -> Option<u32> {
    let (version, offset) = (
        map?.version(),
        map?.space.offset.to_array().map(f32::to_bits),
    );
    let frame = parent_frame.to_cols_array().map(f32::to_bits);
    Some(FxBuildHasher.hash_one((version, offset, frame, movers)) as u32)
}

/// With no `hash`, it is woken in any case.
#[inline]
fn wake_if_disturbed(
    (mut idle, transform, settings): (Mut<Idle>, Ref<Transform>, Ref<NavAgent>),
    hash: Option<u32>,
) {
    let now = Circumstances {
        hash: hash.unwrap_or_default(),
        transform: transform.last_changed(),
        settings: settings.last_changed(),
    };
    if !idle.is_at_rest || hash.is_none() || idle.last_seen != now {
        idle.last_seen = now;
    }
}
