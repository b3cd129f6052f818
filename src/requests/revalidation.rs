//! Comparing requests with the edits to their map, as many as a frame has time for.
//!
//! Those that it has no time for keep the version that they were last validated on. Their agents check
//! each move that is near a later edit, so waiting is safe.

mod shortcuts;

use bevy::{ecs::change_detection::Tick, prelude::*};

use super::{
    Cause, PathFollower, PathFound,
    observe::CollectedRequestItem,
    retries::Jitter,
    state::{Event, Notification, PathDamage},
    traveller_of,
};
use crate::{
    model::{Body, NavPath},
    world::{FrameBudget, MapHistory, StageBudget},
};
use shortcuts::Shortcuts;

// See `StageBudget` for the unit of work.
const LOCKSTEP_WORK: u64 = 1_200_000;
const WORK_PER_REQUEST: u64 = 100;
/// For each point of a path that is tested against where the edits are.
const WORK_PER_POINT: u64 = 8;
const WORK_PER_SEGMENT: u64 = 100;
/// For each cell that a body covers, on each step.
const WORK_PER_CELL: f32 = 20.0;
const WORK_PER_REPATH: u64 = 2_000;

/// For a request whose map has gone, or is another. Most of it is done later, when its path is removed.
const WORK_PER_LOST_PATH: u64 = 1_000;
/// The most requests that one frame tells so, since the clock does not show that later work.
const MAX_LOST_PATHS: u32 = 512;
/// A path is validated in parts of at most this many points, or about this much work.
const POINTS_PER_PART: usize = 2048;
const WORK_PER_PART: f32 = 100_000.0;

/// A path that was too long to be validated on one frame.
#[derive(Clone, Copy)]
pub(crate) struct PartlyValidated {
    entity: Entity,
    /// When the entity got it.
    path_tick: Tick,
    /// The versions of the map that it is being brought from, and to.
    versions: [u64; 2],
    /// The index of the point that ends the first segment which is left.
    next: usize,
    cost_rose: bool,
}

/// What edits have done to a path.
enum Verdict {
    /// As of this version of its map.
    Known(Option<PathDamage>, u64),
    Unfinished(PartlyValidated),
}

/// One frame's share of the comparing.
pub(super) struct Revalidation {
    tick: u64,
    pub budget: StageBudget,
    lost_paths: u32,
    pub unfinished: Option<PartlyValidated>,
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
        frame: &FrameBudget,
        tick: u64,
        last_blocked_agents: u32,
        unfinished: Option<PartlyValidated>,
    ) -> Self {
        Self {
            tick,
            budget: frame.begin(LOCKSTEP_WORK),
            lost_paths: 0,
            unfinished,
            last_blocked_agents,
            blocked_agents: 0,
            paths_validated: 0,
            shortcuts: Shortcuts::new(&frame.settings),
        }
    }

    pub fn has_time(&mut self) -> bool {
        self.lost_paths < MAX_LOST_PATHS && self.budget.has_time()
    }

    /// Tells a request what has become of its map since it was last validated. Returns `false` if the
    /// frame's time ran out part of the way along its path, so that it must be the next frame's first.
    pub fn catch_up(
        &mut self,
        item: &mut CollectedRequestItem,
        map: Option<&MapHistory>,
        commands: &mut Commands,
    ) -> bool {
        let (state, unfinished) = (&*item.requester.state, self.unfinished.take());
        self.budget.spend(WORK_PER_REQUEST);
        let Some(map) = map.filter(|map| map.has_had_version(state.map_version())) else {
            self.budget.spend(WORK_PER_LOST_PATH);
            self.lost_paths += 1;
            item.observe_map(map, commands);
            return true;
        };
        if state.validated_version() == map.version() {
            return true;
        }
        match self.path_damage(item, map, unfinished) {
            Verdict::Known(damage, version) => {
                self.report_edit(item, map, damage, version, commands)
            }
            Verdict::Unfinished(progress) => self.unfinished = Some(progress),
        }
        self.unfinished.is_none()
    }

    fn report_edit(
        &mut self,
        item: &mut CollectedRequestItem,
        map: &MapHistory,
        damage: Option<PathDamage>,
        version: u64,
        commands: &mut Commands,
    ) {
        let cost_fell = self.shortcuts.may_help(item, map, self.tick);
        // The way on from a path that was cut short may have closed, and another be the cheapest.
        let cost_fell = cost_fell || item.requester.path().is_some_and(|path| path.is_cut_short);
        let effects = item.requester.send(Event::MapEdited {
            version,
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
    fn path_damage(
        &mut self,
        item: &CollectedRequestItem,
        map: &MapHistory,
        unfinished: Option<PartlyValidated>,
    ) -> Verdict {
        let (state, unharmed) = (&*item.requester.state, Verdict::Known(None, map.version()));
        let Some((path, path_tick)) = item.requester.path().zip(item.requester.path_tick()) else {
            return unharmed;
        };
        let increases = map
            .changes_since(state.validated_version())
            .filter(|_| !state.is_waiting_for_opening())
            .map(|changes| &changes.increases);
        let follower = item.follower();
        let mut body = Body::from(&item.request.traveller);
        body.radius = body.radius.max(follower.map_or(0.0, |agent| agent.radius));
        // A line of sight lies outside the path's bounds.
        let sight_line = path.sight_target.map(|target| [path.end_point(), target]);
        if increases.is_some_and(|scope| {
            !scope.concerns(body.profiles)
                || !scope.touches_box(body, path.bounds())
                    && sight_line.is_none_or(|line| !scope.touches_box(body, line))
        }) {
            return unharmed;
        }
        let traveller = traveller_of(
            item.entity,
            Some(item.request_on_map()),
            follower,
            map.nav(),
        );
        let navigator = map.nav().navigator(&traveller);
        let cells_per_length =
            (map.nav().resolution()).map_or(0.0, |cell| navigator.cells_covered() / cell);
        let work_per_length = cells_per_length * WORK_PER_CELL;
        let is_this_one = |it: &PartlyValidated| {
            (it.entity, it.path_tick, it.versions[0])
                == (item.entity, path_tick, state.validated_version())
                && map.has_had_version(it.versions[1])
        };
        let resumed = unfinished.filter(is_this_one);
        let mut progress = resumed.unwrap_or(PartlyValidated {
            entity: item.entity,
            path_tick,
            versions: [state.validated_version(), map.version()],
            next: 0,
            cost_rose: false,
        });
        let mut is_counted = resumed.is_some();
        loop {
            let first = progress
                .next
                .max(follower.map_or(1, |agent| agent.cursor.next));
            let part = first..end_of_part(path, first, work_per_length);
            progress.next = part.end;
            self.budget.spend(part.len() as u64 * WORK_PER_POINT);
            let validity = navigator.validate_part(
                path,
                part,
                follower.map(PathFollower::progress),
                increases,
            );
            if validity.segments_read > 0 && !std::mem::replace(&mut is_counted, true) {
                self.paths_validated += 1;
            }
            self.budget.spend(
                u64::from(validity.segments_read) * WORK_PER_SEGMENT
                    + u64::from((validity.length_read * work_per_length) as u32)
                    + u64::from(validity.cost_rose) * WORK_PER_REPATH,
            );
            progress.cost_rose |= validity.cost_rose;
            if validity.broken_at.is_some() {
                return Verdict::Known(Some(PathDamage::Blocked), map.version());
            }
            if progress.next >= path.points().len() {
                // Later edits may have touched the parts that were read first.
                return Verdict::Known(
                    progress.cost_rose.then_some(PathDamage::CostRose),
                    progress.versions[1],
                );
            }
            if !self.budget.has_time() {
                return Verdict::Unfinished(progress);
            }
        }
    }
}

/// The index after the last point of the part of `path` that begins with the segment to point `first`.
fn end_of_part(path: &NavPath, first: usize, work_per_length: f32) -> usize {
    let (end, mut work) = (path.points().len().min(first + POINTS_PER_PART), 0.0);
    if work_per_length == 0.0 {
        return end;
    }
    let fills_part = |&index: &usize| {
        let [from, to] = path.segment_ends(index);
        work += from.distance(to) * work_per_length;
        work >= WORK_PER_PART
    };
    (first..end).find(fills_part).map_or(end, |last| last + 1)
}
