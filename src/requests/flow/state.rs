//! Which goal a flow field's followers are sent to, and when they are sent to the next.
//!
//! A goal may change on every frame, and a field takes longer than that to reach everyone. So each is
//! used until those who asked for it have their paths, and the goals in between are skipped.

use std::{mem, sync::Arc};

use bevy::{
    ecs::{lifecycle::HookContext, world::DeferredWorld},
    prelude::*,
};

use super::{
    cache::FieldCache,
    map_space::FieldInMapSpace,
    published::PublishedField,
    shared_field::{SharedField, shared_traveller},
};
use crate::{
    model::{Goal, Reach, Traveller},
    requests::{
        Cause, Execution,
        pursuit::{REPATH_DISTANCE_SHARE, REPATH_INTERVAL},
    },
    world::{BackgroundJobs, MapHistory},
};

/// A goal that has waited this many ticks is taken, even if some followers have no path to the last.
const MAX_WAIT: u64 = 600;

/// It is apart from the `FlowField`, so that it outlives one that the game replaces on every frame.
#[derive(Component, Default)]
#[component(on_remove = free_in_background)]
pub(crate) struct FieldState {
    /// The newest goal and target that the game has given.
    pub(super) wanted: Option<(Arc<Goal>, Option<Entity>)>,
    /// Those that followers are sent to. With a target, the goal says only how to end.
    current: Option<(Arc<Goal>, Option<Entity>)>,
    /// Identifies them among those of all flow fields. Never zero, once there is a goal.
    goal_id: u32,
    /// Where the target was when the fields in the cache were begun.
    target_point: Option<Vec3>,
    /// The first tick on which the fields may be given another goal.
    next_change: u64,
    /// Each search that the last change of goal caused holds a clone.
    repaths: Arc<()>,
    last_repath: u64,
    pub(super) tick: u64,
    pub(super) execution: Execution,
    pub(super) has_had_followers: bool,
    pub(super) on_map: FieldInMapSpace,
    pub(super) cache: FieldCache,
    pub(super) published: PublishedField,
}

fn free_in_background(mut world: DeferredWorld, context: HookContext) {
    let state = (world.get_mut::<FieldState>(context.entity)).map(|mut own| mem::take(&mut *own));
    if let Some(mut jobs) = world.get_resource_mut::<BackgroundJobs>() {
        jobs.free(state);
    }
}

/// A request that is about to search along a field.
pub(in crate::requests) struct Follower<'a> {
    pub traveller: &'a Traveller,
    /// Its request's goal has no places, but may say how to end.
    pub own_goal: &'a Goal,
    pub cause: Cause,
    /// Where the field's target is, if it has one, and how far that is from the follower.
    pub target: Option<(Vec3, f32)>,
    pub map: (Option<Entity>, &'a MapHistory),
}

/// What a request that follows a field takes to its worker.
pub(in crate::requests) struct Flow {
    pub goal: Arc<Goal>,
    /// `None` for a request that can share no field, and must search.
    pub shared: Option<Arc<SharedField>>,
    /// Where the goal has the field's target, which may have moved a little since.
    pub target: Option<Vec3>,
    _repath: Option<Arc<()>>,
}

impl FieldState {
    pub(in crate::requests) fn goal_id(&self) -> u32 {
        self.goal_id
    }

    /// The entity that it leads to, if any.
    pub(in crate::requests) fn target(&self) -> Option<Entity> {
        self.current.as_ref()?.1
    }

    /// The goal of a follower whose own request has `own_goal`.
    fn goal_for(&self, own_goal: &Goal) -> Option<Arc<Goal>> {
        let mut goal = self.current.as_ref()?.0.clone();
        if own_goal.reach != Reach::At && own_goal.reach != goal.reach {
            Arc::make_mut(&mut goal).reach = own_goal.reach;
        }
        if own_goal.allow_partial && !goal.allow_partial {
            Arc::make_mut(&mut goal).allow_partial = true;
        }
        if own_goal.in_sight && !goal.in_sight {
            Arc::make_mut(&mut goal).in_sight = true;
        }
        Some(goal)
    }

    /// Its target, if it has one, and a goal that says how such a follower is to end there.
    pub(in crate::requests) fn pursuit(&self, own_goal: &Goal) -> Option<(Entity, Arc<Goal>)> {
        Some((self.target()?, self.goal_for(own_goal)?))
    }

    /// Whether the game has given it a goal that followers have not been sent to yet.
    pub(in crate::requests) fn is_behind(&self) -> bool {
        let address = |goal: &Option<(Arc<Goal>, _)>| goal.as_ref().map(|it| Arc::as_ptr(&it.0));
        address(&self.wanted) != address(&self.current)
    }

    /// Sends the followers to the wanted goal, if it is time to.
    pub(super) fn catch_up(&mut self, last_goal_id: &mut u32) {
        // A burst of repaths is spread over several ticks, so one without any must pass.
        let have_all_repathed = self.execution.is_deterministic()
            || Arc::strong_count(&self.repaths) == 1 && self.last_repath + 1 < self.tick
            || self.tick >= self.next_change + MAX_WAIT;
        let has_changed_before = self.next_change > 0;
        let is_due = !has_changed_before || self.tick >= self.next_change && have_all_repathed;
        if !self.is_behind() || !is_due {
            return;
        }
        if self.current.is_some() {
            self.begin_new_fields();
        }
        // Zero stands for no field.
        *last_goal_id = last_goal_id.wrapping_add(1).max(1);
        self.goal_id = *last_goal_id;
        self.current = self.wanted.clone();
        self.target_point = None;
        self.repaths = Arc::default();
    }

    fn begin_new_fields(&mut self) {
        let delay = match self.execution {
            Execution::Deterministic { delay } => u64::from(delay),
            _ => 0,
        };
        self.next_change = self.tick + REPATH_INTERVAL.max(delay + 1);
        self.cache.clear();
    }

    /// The point to lead a follower to, whose target is at `now`, and whether the fields lead there too.
    fn point_to_chase(&mut self, now: Vec3, distance: f32) -> (Vec3, bool) {
        let is_due = self.tick >= self.next_change
            && (self.execution.is_deterministic() || !self.cache.is_building());
        if self.target_point.is_none_or(|old| old != now && is_due) {
            self.begin_new_fields();
            self.target_point = Some(now);
        }
        // One for whom the difference matters is near, so its own search is short.
        let is_near_enough = |old: &Vec3| old.distance(now) <= distance * REPATH_DISTANCE_SHARE;
        (self.target_point.filter(is_near_enough)).map_or((now, false), |old| (old, true))
    }

    /// `None` if the entity has no `FlowField` any more.
    pub(in crate::requests) fn flow(&mut self, follower: Follower) -> Option<Flow> {
        let mut goal = self.goal_for(follower.own_goal)?;
        let (usual, reach) = (self.current.as_ref()?.0.reach, goal.reach);
        let has_own_reach = follower.own_goal.reach != Reach::At && reach != usual;
        let chased = (follower.target)
            .filter(|_| self.target().is_some())
            .map(|(now, distance)| self.point_to_chase(now, distance));
        if let Some((point, _)) = chased {
            goal = Arc::new(goal.moved_to(point.into()));
        }
        let shared = shared_traveller(follower.traveller, follower.map.1.nav())
            .filter(|_| chased.is_none_or(|(_, is_shared)| is_shared))
            .filter(|_| !has_own_reach || self.cache.may_share(reach, usual))
            .and_then(|shared| (self.cache).get_or_insert(shared, &goal, follower.map, self.tick));
        self.has_had_followers = true;
        let is_repath = follower.cause == Cause::FieldGoalChanged;
        if is_repath {
            self.last_repath = self.tick;
        }
        Some(Flow {
            goal,
            shared,
            target: chased.map(|(point, _)| point),
            _repath: is_repath.then(|| self.repaths.clone()),
        })
    }
}
