//! Comparing requests with the edits to their map, as many as a frame has time for.
//!
//! Those that it has no time for keep the version that they were last validated on. Their agents check
//! each move that is near a later edit, so waiting is safe.

mod shortcuts;

use bevy::{platform::time::Instant, prelude::*};

use super::{
    Cause, NavSettings, PathFollower, PathFound,
    observe::CollectedRequestItem,
    retries::Jitter,
    state::{Event, Notification, PathDamage},
    traveller_of,
};
use crate::{model::Body, world::MapHistory};
use shortcuts::Shortcuts;

// Work is counted in rough nanoseconds of a desktop's time, so that lockstep can limit it with no clock.
const LOCKSTEP_WORK: u64 = 1_200_000;
const WORK_BETWEEN_CLOCK_READS: u64 = 150_000;
const WORK_PER_REQUEST: u64 = 100;
/// For each point of a path that is tested against where the edits are.
const WORK_PER_POINT: u64 = 8;
const WORK_PER_SEGMENT: u64 = 100;
/// For each cell that a body covers, on each step.
const WORK_PER_CELL: f32 = 20.0;
const WORK_PER_REPATH: u64 = 2_000;

/// One frame's share of the comparing.
pub(super) struct Revalidation {
    tick: u64,
    work: u64,
    /// The work at which it ends, unless the clock allows more.
    work_limit: u64,
    /// When it began, and how long it may take. `None` in lockstep.
    clock: Option<(Instant, std::time::Duration)>,
    /// How many agents had no way through when a cost last fell.
    last_blocked_agents: u32,
    /// The same, of those that it has compared.
    pub blocked_agents: u32,
    /// See [`NavStats::paths_validated`](super::NavStats::paths_validated).
    pub paths_validated: u64,
    shortcuts: Shortcuts,
}

impl Revalidation {
    pub fn new(
        settings: &NavSettings,
        began: Instant,
        tick: u64,
        last_blocked_agents: u32,
    ) -> Self {
        let (work_limit, clock) = match settings.execution.is_deterministic() {
            true => (LOCKSTEP_WORK, None),
            false => (
                WORK_BETWEEN_CLOCK_READS,
                Some((began, settings.frame_budget / 2)),
            ),
        };
        Self {
            tick,
            work: 0,
            work_limit,
            clock,
            last_blocked_agents,
            blocked_agents: 0,
            paths_validated: 0,
            shortcuts: Shortcuts::new(settings),
        }
    }

    pub fn has_time(&mut self) -> bool {
        if self.work >= self.work_limit
            && self
                .clock
                .is_some_and(|(began, budget)| began.elapsed() < budget)
        {
            self.work_limit = self.work + WORK_BETWEEN_CLOCK_READS;
        }
        self.work < self.work_limit
    }

    /// Tells a request what has been edited since it was last validated. `map` must have had that version.
    pub fn catch_up(
        &mut self,
        item: &mut CollectedRequestItem,
        map: &MapHistory,
        commands: &mut Commands,
    ) {
        let state = &*item.requester.state;
        self.work += WORK_PER_REQUEST;
        if state.validated_version() == map.version() {
            return;
        }
        let cost_fell = self.shortcuts.may_help(item, map, self.tick);
        // The way on from a path that was cut short may have closed, and another be the cheapest.
        let cost_fell = cost_fell || item.requester.path().is_some_and(|path| path.is_cut_short);
        let damage = self.path_damage(item, map);
        let effects = item.requester.send(Event::MapEdited {
            version: map.version(),
            cost_fell,
            damage,
            tick: self.tick,
        });
        if let Some(Notification::Found { is_replan }) = effects.notification {
            commands.trigger(PathFound {
                entity: item.entity,
                is_replan,
            });
        }
        if cost_fell && item.has_regained_ground(map) {
            item.requester
                .send(Event::RepathRequested(Cause::MapEdited));
        } else if let Some(agent) = item.follower().filter(|_| cost_fell && item.has_no_way()) {
            self.blocked_agents += 1;
            let in_vain = item.requester.state.early_retries();
            if Jitter::new(self.tick, agent.position)
                .retries_early(self.last_blocked_agents, in_vain)
            {
                item.requester.send(Event::EarlyRetry);
            }
        }
    }

    /// What edits have done to the rest of the path since it was last validated.
    fn path_damage(&mut self, item: &CollectedRequestItem, map: &MapHistory) -> Option<PathDamage> {
        let (path, state) = (item.requester.path()?, &*item.requester.state);
        let increases = map
            .changes_since(state.validated_version())
            .filter(|_| !state.is_waiting_for_opening())
            .map(|changes| &changes.increases);
        let follower = item.follower();
        let mut body = Body::from(&item.request.traveller);
        body.radius = body.radius.max(follower.map_or(0.0, |agent| agent.radius));
        // A line of sight lies outside the path's bounds.
        if increases.is_some_and(|scope| {
            !scope.concerns(body.profiles)
                || path.sight_target.is_none() && !scope.touches_box(body, path.bounds())
        }) {
            return None;
        }
        let traveller = traveller_of(
            item.entity,
            Some(item.request_on_map()),
            follower,
            map.nav(),
        );
        let navigator = map.nav().navigator(&traveller);
        let validity = navigator.validate(path, follower.map(PathFollower::progress), increases);
        let steps = (map.nav().resolution()).map_or(0.0, |cell| validity.length_read / cell);
        self.paths_validated += u64::from(validity.segments_read > 0);
        self.work += path.points().len() as u64 * WORK_PER_POINT
            + u64::from(validity.segments_read) * WORK_PER_SEGMENT
            + u64::from((steps * navigator.cells_covered() * WORK_PER_CELL) as u32)
            + u64::from(validity.cost_rose) * WORK_PER_REPATH;
        match validity.broken_at {
            Some(_) => Some(PathDamage::Blocked),
            None => validity.cost_rose.then_some(PathDamage::CostRose),
        }
    }
}
