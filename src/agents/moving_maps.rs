//! Carrying agents and their paths along with a map that moves.

use bevy::{ecs::entity_disabling::Disabled, math::Affine3A, prelude::*};
use rustc_hash::FxHashMap;

use super::{
    AgentMode, DesiredVelocity, NavAgent, RouteProgress, carriage::Carriage, state::AgentState,
};
use crate::{
    model::NavPath,
    requests::{PathFollower, RequestState, carry_checkpoints},
    world::{GroundHeight, Maps, OnMap, WorldTransforms, track_origins},
};

/// `stage`, after any move of a map has been taken in. They are one system, since a game that moved
/// a map and its agents between them would seem to have moved only the agents.
pub(super) fn after_moves<Marker>(
    stage: impl IntoSystem<(), (), Marker>,
) -> impl System<In = (), Out = ()> {
    IntoSystem::into_system(take_in_moves().pipe(stage))
}

pub(super) fn take_in_moves() -> impl System<In = (), Out = ()> {
    IntoSystem::into_system(
        track_origins
            .pipe(move_paths)
            .pipe(carry_checkpoints)
            .pipe(carry_agents),
    )
}

fn move_paths(
    In(has_moved): In<bool>,
    mut paths: Query<(&mut NavPath, Option<&OnMap>), (With<RequestState>, Allow<Disabled>)>,
    maps: Res<Maps>,
) -> bool {
    if has_moved {
        for (mut path, on_map) in &mut paths {
            if let Some(map) = maps
                .get(OnMap::key(on_map))
                .filter(|map| map.space.is_moving())
            {
                // A change would mean another path.
                path.bypass_change_detection().lay_at(map.to_world());
            }
        }
    }
    has_moved
}

type CarriedAgent = (
    &'static mut Transform,
    &'static mut AgentState,
    &'static mut RouteProgress,
    &'static mut GroundHeight,
    (
        &'static NavAgent,
        &'static PathFollower,
        &'static DesiredVelocity,
    ),
    (Option<&'static ChildOf>, Option<&'static OnMap>),
);

fn carry_agents(
    In(has_moved): In<bool>,
    mut queries: ParamSet<(WorldTransforms, Query<CarriedAgent, Allow<Disabled>>)>,
    parents: Query<&ChildOf, (With<AgentState>, Allow<Disabled>)>,
    maps: Res<Maps>,
) {
    // A ship's `Transform` and its map's origin may move at different moments of the frame.
    if !has_moved && (parents.is_empty() || !maps.iter().any(|map| map.space.is_moving())) {
        return;
    }
    let (transforms, mut frames) = (queries.p0(), FxHashMap::<Entity, Affine3A>::default());
    for link in &parents {
        (frames.entry(link.parent())).or_insert_with(|| transforms.frame(Some(link)));
    }
    for (
        transform,
        state,
        mut progress,
        mut ground,
        (agent, follower, velocity),
        (parent, on_map),
    ) in &mut queries.p1()
    {
        let (state, key) = (state.into_inner(), OnMap::key(on_map));
        let Some(map) = maps.get(key).filter(|map| {
            map.space.is_moving() && state.map == key && follower.map_version >= map.first_version
        }) else {
            continue;
        };
        let (to_world, before) = (map.to_world(), state.transform.offset);
        let parent_frame = parent.map(|link| frames[&link.parent()]);
        if to_world.offset == before && parent_frame == state.transform.parent_frame {
            continue;
        }
        let on_map = state.transform.on_map();
        let carriage = Carriage {
            to_world,
            parent_frame,
            is_aboard: !state.was_put_off_map || map.nav().base_terrain_at(on_map).is_some(),
            stride: state.stride(agent.speed, map.nav().resolution().unwrap_or(0.0) / 2.0),
            walk: (state.mode == AgentMode::Velocity).then(|| velocity.0 * state.frame_seconds),
        };
        state.transform.carry(transform, carriage);
        progress.position = on_map + to_world.offset;
        ground.set_if_neq(state.transform.ground_height(to_world.plane));
    }
}
