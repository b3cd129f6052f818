//! The fields that the followers of one [`FlowField`](super::FlowField) share: one for each map and kind
//! of follower.

use std::sync::Arc;

use bevy::prelude::*;

use super::shared_field::SharedField;
use crate::{
    model::{Goal, Reach, Traveller},
    world::{BackgroundJobs, MapHistory, Maps},
};

/// The most fields that are kept for followers who end otherwise than the goal says. The rest search.
const MAX_VARIANTS: usize = 4;

/// A field that nobody has asked for in this many ticks leaves its memory to others.
const MAX_IDLE_TICKS: u64 = 600;

/// What even the field of a tiny map may take, since its search has memory too.
const MIN_LIMIT: usize = 64 << 10;

struct Entry {
    map: Option<Entity>,
    field: Arc<SharedField>,
    last_used: u64,
    /// How many more followers search for themselves, since the field would take longer than they do.
    searches_left: usize,
}

#[derive(Default)]
pub(super) struct FieldCache {
    /// The newest for each map, kind of traveller and way of ending.
    entries: Vec<Entry>,
    /// Superseded fields, until the last search that reads each has gone.
    retired: Vec<Arc<SharedField>>,
    /// In lockstep, how many flow fields share each map's memory budget.
    pub lockstep_fields: Option<usize>,
}

impl FieldCache {
    pub fn is_building(&self) -> bool {
        (self.entries.iter()).any(|entry| entry.field.is_being_built())
    }

    pub fn clear(&mut self) {
        self.retire(|_| true);
    }

    fn retire(&mut self, mut is_superseded: impl FnMut(&Entry) -> bool) {
        let superseded = self.entries.extract_if(.., |entry| is_superseded(entry));
        self.retired.extend(superseded.map(|entry| entry.field));
    }

    /// Frees the fields that are idle, or whose maps have gone or been edited.
    pub fn free_outdated(&mut self, maps: &Maps, tick: u64, jobs: &mut BackgroundJobs) {
        let is_lockstep = self.lockstep_fields.is_some();
        self.retire(|entry| {
            let is_usable = |map| entry.is_usable(map, is_lockstep);
            !maps.get(entry.map).is_some_and(is_usable) || tick > entry.last_used + MAX_IDLE_TICKS
        });
        let is_unread = |field: &mut Arc<_>| Arc::strong_count(field) == 1;
        for field in self.retired.extract_if(.., is_unread) {
            jobs.free(field);
        }
    }

    /// Whether followers who end as `reach` says, and not as is `usual`, get a field of their own.
    pub fn may_share(&self, reach: Reach, usual: Reach) -> bool {
        let reaches = || self.entries.iter().map(|entry| entry.field.goal.reach);
        let variants = reaches().filter(|&each| each != usual).count();
        // The way to flee depends on where the follower starts.
        !matches!(reach, Reach::Beyond(_))
            && (variants < MAX_VARIANTS || reaches().any(|each| each == reach))
    }

    /// The field for `traveller` on the map that `key` names. `goal` has the same places as for all
    /// others since the cache was cleared. `None` while too few have asked for it to be worth building.
    pub fn get_or_insert(
        &mut self,
        traveller: Traveller,
        goal: &Arc<Goal>,
        (key, map): (Option<Entity>, &MapHistory),
        tick: u64,
    ) -> Option<Arc<SharedField>> {
        let is_match = |entry: &Entry| {
            // A distance of NaN is never equal to itself.
            let is_nan = |reach: Reach| !reach.eq(&reach);
            let own = &entry.field.goal;
            entry.map == key
                && entry.field.traveller == traveller
                && (own.allow_partial, own.in_sight) == (goal.allow_partial, goal.in_sight)
                && (own.reach == goal.reach || is_nan(own.reach) && is_nan(goal.reach))
        };
        // Outdated ones were retired at the start of this tick.
        if let Some(entry) = self.entries.iter_mut().find(|entry| is_match(entry)) {
            return entry.ask(tick);
        }
        // Each kind leaves some of the share for those that ask later.
        let share = |fields: usize| map.nav().field_budget() / fields.max(1);
        let whole = map.nav().whole_field_bytes() * 2;
        let limit = self.lockstep_fields.map(|fields| {
            let taken: usize = self.entries.iter().map(|entry| entry.field.limit()).sum();
            (share(fields).saturating_sub(taken) * 3 / 4).min(whole + MIN_LIMIT)
        });
        let field = Arc::new(SharedField::new(map, traveller, goal.clone(), limit));
        self.entries.push(Entry {
            map: key,
            field,
            last_used: tick,
            searches_left: map.nav().searches_per_field(),
        });
        self.entries.last_mut()?.ask(tick)
    }
}

impl Entry {
    fn ask(&mut self, tick: u64) -> Option<Arc<SharedField>> {
        let is_worthwhile = self.searches_left == 0;
        self.last_used = tick;
        self.searches_left = self.searches_left.saturating_sub(1);
        is_worthwhile.then(|| self.field.clone())
    }

    /// On a map that is edited on every frame, starting afresh for each edit would finish nothing.
    fn is_usable(&self, map: &MapHistory, is_lockstep: bool) -> bool {
        let field = &self.field;
        field.version == map.version()
            || !is_lockstep && field.version >= map.first_version && field.is_being_built()
    }
}
