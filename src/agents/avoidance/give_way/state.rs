//! What an agent remembers while it is in conflict.

use bevy::prelude::*;

use super::{Manoeuvre, member::Member, planner::Decision};
use crate::agents::avoidance::{Steering, agent::AvoidanceAgent};

/// An agent is out of conflict after this many seconds with no one in its way.
const FORGET_AFTER: f32 = 3.0;
/// An agent that has tried in vain to move for this many seconds is jammed, and counts as such for
/// [`FORGET_AFTER`].
pub(super) const JAMMED_AFTER: f32 = 1.0;
/// An agent that has led for this many seconds and come no nearer lets the others go first.
const SETBACK_AFTER: f32 = 30.0;
/// It does so after this many if it has had no plan at all.
const SETBACK_WITHOUT_PLAN: f32 = 2.0;

/// What one plan leaves for the next.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Conflict {
    /// The seconds for which it has lasted.
    pub age: f32,
    /// The least that it has had left to go, unless it is idle. It is ranked by this, so backing out loses
    /// it no rank.
    pub least_distance: Option<f32>,
    /// How often it has led in vain. Each time it drops below the others, so that no cycle repeats.
    pub setbacks: u32,
    /// How near its next setback it is, from 0 to 1.
    next_setback: f32,
    pub yields_to: Option<Entity>,
    /// See [`Decision::swap_target`].
    pub swap_target: Option<Vec2>,
}

#[derive(Clone, Debug)]
pub(in crate::agents::avoidance) struct GiveWay {
    pub(super) conflict: Conflict,
    /// `None` leaves it to local avoidance.
    pub(super) manoeuvre: Option<Manoeuvre>,
    /// The priority of the one for whom it moves.
    pub(super) priority: i16,
    /// The seconds since it was last in anyone's way, or anyone in its.
    pub(super) uncontested_for: f32,
    /// The goal that `conflict` is about.
    goal_group: u64,
    /// Where it was at the last plan.
    last_centre: Vec2,
    /// The seconds for which it has tried in vain to move.
    stalled_for: f32,
    since_jammed: f32,
}

impl Steering {
    pub(in crate::agents::avoidance) fn is_jammed(&self) -> bool {
        self.give_way
            .as_ref()
            .is_some_and(|state| state.since_jammed < FORGET_AFTER)
    }
}

impl GiveWay {
    pub(super) fn new(body: &AvoidanceAgent) -> Box<Self> {
        Box::new(Self {
            conflict: default(),
            manoeuvre: None,
            priority: 0,
            uncontested_for: 0.0,
            goal_group: body.goal_group,
            last_centre: body.disc.centre,
            stalled_for: body.solver.waited,
            since_jammed: f32::INFINITY,
        })
    }

    pub(super) fn is_over(&self) -> bool {
        self.uncontested_for > FORGET_AFTER
    }

    /// Notes how it has fared since the last plan.
    pub(super) fn note(&mut self, body: &AvoidanceAgent, distance_left: Option<f32>, elapsed: f32) {
        self.uncontested_for += elapsed;
        self.stalled_for += elapsed;
        self.since_jammed += elapsed;
        if self.last_centre.distance(body.disc.centre)
            >= body.preferred_velocity.length() * elapsed * 0.15
        {
            self.stalled_for = 0.0;
        } else if self.stalled_for >= JAMMED_AFTER {
            self.since_jammed = 0.0;
        }
        self.last_centre = body.disc.centre;
        // An idle agent stays where it pulled over, and lets itself be nudged.
        self.manoeuvre = distance_left.is_none().then_some(Manoeuvre::Advance(0.0));
        if self.goal_group != body.goal_group {
            self.goal_group = body.goal_group;
            self.conflict = default();
        }

        let conflict = &mut self.conflict;
        conflict.age += elapsed;
        let is_no_nearer = (distance_left.zip(conflict.least_distance))
            .is_some_and(|(distance, least)| distance > least - body.disc.radius);
        if is_no_nearer && conflict.next_setback < 1.0 {
            return;
        }
        if is_no_nearer {
            conflict.setbacks += 1;
            conflict.swap_target = None;
        }
        conflict.least_distance = distance_left;
        conflict.next_setback = 0.0;
    }

    pub(super) fn adopt(&mut self, decision: Decision, leader: &Member, elapsed: f32) {
        if decision.is_unhindered {
            self.conflict.next_setback += match decision.manoeuvre {
                Some(_) => elapsed / SETBACK_AFTER,
                None => elapsed / SETBACK_WITHOUT_PLAN,
            };
        }
        if decision.is_contested {
            self.uncontested_for = 0.0;
        }
        self.conflict.yields_to = (decision.member != decision.leader).then_some(leader.entity);
        self.conflict.swap_target = decision.swap_target;
        self.priority = leader.priority;
        self.manoeuvre = decision.manoeuvre;
    }
}
