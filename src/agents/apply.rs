//! The stage that shows the game each agent's move. Nothing else writes an agent's `Transform`,
//! [`DesiredVelocity`] or [`RouteProgress`].

use bevy::{
    ecs::{lifecycle::HookContext, query::QueryData, world::DeferredWorld},
    prelude::*,
};

use super::{
    DesiredVelocity, Facing, LinkReached, NavAgent, RouteProgress, TerrainReached,
    arrival::arrive,
    avoidance::Steering,
    data::{AgentData, AgentDataItem},
    follow::follow_exactly,
    idle::{Idle, MayMove},
    lookahead::looking_ahead,
    motion::{Milestone, Motion, PlannedMotion},
    state::{AgentState, Locomotion},
    stuck::StuckDetector,
    traversal::Traversal,
};
use crate::{
    compat::OnInsert,
    model::{NavPath, NavPlane},
    requests::{PathFollower, ViaProgress},
    world::{GroundHeight, LiveMaps, Maps, SpawnOrder},
};

#[derive(QueryData)]
#[query_data(mutable)]
pub(super) struct AgentOutput {
    transform: &'static mut Transform,
    velocity: &'static mut DesiredVelocity,
    progress: &'static mut RouteProgress,
    ground: &'static mut GroundHeight,
}

/// An agent that keeps to its path needs nothing from any other, so its move is worked out here and
/// takes no pass of its own.
pub(super) fn move_agents(
    mut agents: Query<
        (
            AgentData,
            AgentOutput,
            Option<&mut PlannedMotion>,
            Option<&mut ViaProgress>,
            Option<&Facing>,
            Option<&Steering>,
        ),
        MayMove,
    >,
    orders: Query<&SpawnOrder>,
    live: LiveMaps,
    maps: Res<Maps>,
    time: Res<Time>,
    mut commands: Commands,
) {
    let seconds = time.delta_secs();
    let find_map = |key| live.checked(&maps, key).zip(maps.get(key));
    let default_map = find_map(None);
    let mut milestones = Vec::new();
    for (mut agent, mut output, planned, posts, facing, steering) in
        looking_ahead(&mut agents, |(agent, ..)| agent.prefetch_segment())
    {
        let planned = planned.and_then(|mut planned| planned.0.take());
        let key = agent.map_key();
        let Some((nav, map)) = key.map_or(default_map, |_| find_map(key)) else {
            output.stand_still();
            continue;
        };
        let motion = planned.or_else(|| match agent.locomotion() {
            Locomotion::Exact => follow_exactly(&mut agent, &output.transform, nav, map, seconds),
            // Steering may have taken it part of the way before it came to a link.
            Locomotion::Steered => {
                let left = seconds - steering.map_or(0.0, |steering| steering.seconds_used);
                follow_exactly(&mut agent, &output.transform, nav, map, left.max(0.0))
                    .or(Some(Motion::standing(&agent.follower)))
            }
            Locomotion::Stepping | Locomotion::External => None,
        });
        if let Some(Milestone::Link(link)) = motion.and_then(|motion| motion.milestone) {
            agent.announce_step(nav, [link.from, link.to], true);
        }
        let (offset, first_new) = (agent.state.transform.offset, milestones.len());
        agent.take_terrain_events(|reached| {
            milestones.push((reached.entity, Milestone::Terrain(reached)))
        });
        match motion {
            Some(motion) => {
                let next_before = output.progress.next;
                output.apply(&mut agent, motion, nav.plane(), seconds);
                if let Some(mut posts) = posts {
                    let next = match motion.milestone {
                        Some(Milestone::End(_)) => usize::MAX,
                        _ => output.progress.next,
                    };
                    agent.pass_posts(&mut posts, next_before.saturating_sub(1)..next, |reached| {
                        milestones.push((reached.entity, Milestone::Post(reached)));
                    });
                }
                milestones.extend(motion.milestone.map(|milestone| (agent.entity, milestone)));
            }
            None => output.stand_still(),
        }
        for (_, milestone) in &mut milestones[first_new..] {
            if let Milestone::Link(LinkReached { from, to, .. })
            | Milestone::Terrain(TerrainReached { from, to, .. }) = milestone
            {
                *from += offset;
                *to += offset;
            }
        }
        if let Some(facing) = facing.filter(|_| !agent.is_held) {
            let heading = steering
                .and_then(Steering::heading)
                .filter(|_| agent.locomotion() == Locomotion::Steered);
            let turned = facing.turned(
                &agent,
                &output.transform,
                output.velocity.0,
                heading,
                nav.plane(),
                seconds,
            );
            if let Some(rotation) = turned {
                output.transform.rotation = rotation;
            }
        }
    }
    // The order of a query depends on which components the game has given to whom.
    milestones.sort_by_cached_key(|&(entity, _)| orders.get(entity).ok());
    for (entity, milestone) in milestones {
        match milestone {
            Milestone::Terrain(reached) => commands.trigger(reached),
            Milestone::Post(reached) => commands.trigger(reached),
            Milestone::Link(reached) => commands.trigger(reached),
            Milestone::End(arrival) => commands.queue(arrive(entity, arrival)),
        }
    }
}

impl AgentOutputItem<'_, '_> {
    #[inline]
    fn stand_still(&mut self) {
        self.velocity.set_if_neq(DesiredVelocity::default());
    }

    #[inline]
    fn apply(&mut self, agent: &mut AgentDataItem, motion: Motion, plane: NavPlane, seconds: f32) {
        let Motion {
            position,
            mut velocity,
            ..
        } = motion;
        agent.state.frame_seconds = seconds;
        if agent.is_moved_by_game() {
            velocity = agent
                .state
                .remainder
                .round_velocity(position, velocity, seconds);
        }
        if position != agent.state.transform.on_map() && position.is_finite() {
            agent
                .state
                .transform
                .write(&mut self.transform, plane, position);
            self.ground
                .set_if_neq(agent.state.transform.ground_height(plane));
        }
        // The cursor passes a link's far end as the agent enters the link.
        let next = match agent.slide() {
            Some(slide) => slide.next_point.unwrap_or(agent.follower.cursor.next),
            None if agent.state.traversal.is_some_and(Traversal::is_link) => {
                agent.follower.cursor.next.saturating_sub(1).max(1)
            }
            None => agent.follower.cursor.next,
        };
        self.velocity.set_if_neq(DesiredVelocity(velocity));
        let position = position + agent.state.transform.offset;
        self.progress.set_if_neq(RouteProgress { position, next });
    }
}

/// Runs as a path is inserted, so that an observer of `PathFound` does not measure the new path by the
/// old one's progress.
pub(super) fn restart_progress(
    inserted: OnInsert<NavPath>,
    mut agents: Query<(&NavPath, &mut RouteProgress, &mut StuckDetector)>,
) {
    if let Ok((path, mut progress, mut stuck)) = agents.get_mut(inserted.entity) {
        stuck.note_laps(path);
        *progress = RouteProgress {
            position: path.points()[0],
            next: 1,
        };
    }
}

pub(super) fn on_remove_agent(mut world: DeferredWorld, context: HookContext) {
    if let Some(mut velocity) = world.get_mut::<DesiredVelocity>(context.entity) {
        velocity.0 = Vec3::ZERO;
    }
    world.commands().queue(move |world: &mut World| {
        if let Ok(mut entity) = world.get_entity_mut(context.entity)
            && !entity.contains::<NavAgent>()
        {
            entity.remove::<(
                PathFollower,
                AgentState,
                Idle,
                StuckDetector,
                RouteProgress,
                GroundHeight,
            )>();
        }
    });
}
