//! When to plan, and for whom.

use std::{
    cell::{Cell, RefCell},
    cmp::Reverse,
};

use bevy::{math::FloatOrd, prelude::*};

use super::{
    member::{Member, Members, Surroundings, free_width, is_too_narrow, passing_room},
    planner::{HORIZON, Planner},
    state::{GiveWay, JAMMED_AFTER},
};
use crate::{
    agents::{
        Stepping,
        avoidance::{
            steered_agent::{SteeredAgent, SteeredAgentItem},
            steering::Role,
        },
    },
    nav_graph::NavGraph,
};

/// The seconds between plans.
const INTERVAL: f32 = 0.25;
/// The most nodes that one plan expands. Those whose turn does not come are left to local avoidance.
const NODE_BUDGET: usize = 32_768;
/// What surveying an agent's surroundings takes from that.
const SURVEY_COST: usize = 16;

/// The seconds since the last plan.
#[derive(Default)]
pub(in crate::agents) struct PlanTimer(f32);

impl PlanTimer {
    /// Lets a frame pass, and returns whether it is time to plan.
    pub(in crate::agents::avoidance) fn tick(&mut self, seconds: f32) -> bool {
        self.0 += seconds;
        self.0 >= INTERVAL
    }

    /// Gives everyone who is in conflict a new manoeuvre.
    pub(in crate::agents::avoidance) fn plan(
        &mut self,
        agents: &mut Query<SteeredAgent, Without<Stepping>>,
        navs: &[Option<&NavGraph>],
    ) {
        let elapsed = std::mem::take(&mut self.0);
        let mut has_conflict = false;
        for mut steered in agents.iter_mut() {
            steered.update_conflict(navs, elapsed);
            has_conflict |= steered.steering.give_way.is_some();
        }
        if has_conflict {
            plan(agents, navs, elapsed);
        }
    }
}

fn plan(
    agents: &mut Query<SteeredAgent, Without<Stepping>>,
    navs: &[Option<&NavGraph>],
    elapsed: f32,
) {
    let list = agents
        .iter_mut()
        .filter_map(|steered| Member::of(&steered))
        .collect();
    let (agents, budget) = (RefCell::new(agents), Cell::new(NODE_BUDGET));
    let survey = |entity| {
        budget.update(|left| left.saturating_sub(SURVEY_COST));
        let mut agents = agents.borrow_mut();
        let steered = agents.get_mut(entity).ok().filter(|_| budget.get() > 0)?;
        Surroundings::of(&steered, navs[steered.steering.map]?, &budget)
    };
    let members = Members::new(list, &survey, &budget);

    let rank = |(index, member): (usize, &Member)| {
        let conflict = member.conflict?;
        Some((
            conflict.setbacks,
            Reverse(member.priority),
            FloatOrd(conflict.least_distance?),
            index,
        ))
    };
    let mut ranks: Vec<_> = members.list.iter().enumerate().filter_map(rank).collect();
    ranks.sort_unstable();
    let mut planner = Planner::new(&members);
    for &(.., leader) in &ranks {
        planner.take_turn(leader);
    }

    let mut agents = agents.borrow_mut();
    // One that has pulled over does not go back to its goal while others near it have yet to get by.
    let travellers: Vec<_> = planner
        .decisions
        .iter()
        .map(|decision| members[decision.member].disc)
        .collect();
    for member in members
        .list
        .iter()
        .filter(|member| member.is_idle && member.conflict.is_some())
    {
        let Ok(mut steered) = agents.get_mut(member.entity) else {
            continue;
        };
        let range = steered.steering.scale * HORIZON;
        let is_needed = travellers.iter().any(|disc| {
            disc.layer == member.disc.layer && disc.centre.distance(member.disc.centre) < range
        });
        if let Some(state) = steered.steering.give_way.as_mut().filter(|_| is_needed) {
            state.uncontested_for = 0.0;
        }
    }
    for decision in planner.decisions {
        let (member, leader) = (&members[decision.member], &members[decision.leader]);
        let own = member.surroundings.get().and_then(Option::as_deref);
        if let Ok(mut steered) = agents.get_mut(member.entity) {
            let steering = &mut *steered.steering;
            steering.body.passing_room = decision
                .manoeuvre
                .as_ref()
                .and(own)
                .map(|own| passing_room(own.width));
            let state = steering
                .give_way
                .get_or_insert_with(|| GiveWay::new(&steering.body));
            state.adopt(decision, leader, elapsed);
        }
    }
}

impl SteeredAgentItem<'_, '_> {
    /// Notes how it has fared since the last plan, and whether it has come into conflict or out of it.
    #[inline]
    fn update_conflict(&mut self, navs: &[Option<&NavGraph>], elapsed: f32) {
        let takes_part = self.steering.role == Role::Steered && self.priority().is_some();
        let is_blocked =
            takes_part && navs[self.steering.map].is_some_and(|nav| self.is_blocked(nav));
        if !is_blocked && self.steering.give_way.is_none() {
            return;
        }
        let distance_left = self.agent.path().map(|path| {
            let rest = path.points().iter().skip(self.agent.follower.cursor.next);
            let add = |(from, length): (Vec3, f32), &to| (to, length + from.distance(to));
            rest.fold((self.agent.follower.position, 0.0), add).1
        });
        let steering = &mut *self.steering;
        let state = steering
            .give_way
            .get_or_insert_with(|| GiveWay::new(&steering.body));
        state.note(&steering.body, distance_left, elapsed);
        if !takes_part || !is_blocked && state.is_over() {
            steering.give_way = None;
            steering.body.passing_room = None;
        } else if is_blocked {
            state.uncontested_for = 0.0;
        }
    }

    /// Whether it is on its way, and up against someone whom it has no room to pass.
    #[inline]
    fn is_blocked(&self, nav: &NavGraph) -> bool {
        let (steering, body) = (&*self.steering, &self.steering.body);
        // Measuring is too slow for everyone in a crowd, and whoever tries to squeeze by meets a wall.
        let may_be_confined =
            !steering.boundary.half_planes.is_empty() || body.solver.waited > JAMMED_AFTER;
        if body.solver.blocker_radius == 0.0 || !may_be_confined || self.agent.path().is_none() {
            return false;
        }
        let radii = body.disc.radius + body.solver.blocker_radius;
        self.agent.surface(nav).is_some_and(|surface| {
            let width = free_width(
                &*surface,
                self.agent.follower.position,
                radii * 2.5,
                !body.is_flowing(),
            );
            is_too_narrow(width, radii)
        })
    }
}
