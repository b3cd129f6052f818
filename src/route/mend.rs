//! Short detours, that take a route round what has blocked it since it was found.

use bevy::prelude::*;

use super::{Footing, Goal, NavPath, Navigator};
use crate::{
    map::Place,
    search::{Algorithm, SearchSettings, finish},
};

/// The most nodes that one repair expands. Repairs run within the frame.
const REPAIR_BUDGET: u32 = 20_000;

/// The most broken stretches that one route has repaired.
const MOST_REPAIRS: usize = 16;

impl NavPath {
    /// Replaces the points after `from`, up to and including `to`, with all but the first of `detour`.
    pub(super) fn splice(&mut self, from: usize, to: usize, detour: NavPath) {
        self.points
            .splice(from + 1..=to, detour.points.into_iter().skip(1));
        self.stops
            .splice(from + 1..=to, detour.stops.into_iter().skip(1));
    }

    /// The place to name, in a question, for point `index`.
    pub(super) fn place_of(&self, index: usize, footing: &Footing) -> Place {
        let stop = self.stops[index].place;
        let is_on_stop = footing
            .anchor(stop)
            .is_some_and(|node| footing.position(node) == self.points[index]);
        if is_on_stop {
            stop
        } else {
            self.points[index].into()
        }
    }
}

impl Navigator<'_> {
    pub(super) fn detour(self, from: Place, to: Place, smooth: bool) -> Option<NavPath> {
        let settings = SearchSettings {
            algorithm: Algorithm::Auto,
            node_budget: Some(REPAIR_BUDGET),
            smooth,
            ..default()
        };
        finish(
            self.with_heuristic(None)
                .route(from, &Goal::at(to), &settings),
        )
        .ok()
    }

    /// Replaces each impassable stretch of `path` with a way round it. Returns whether that worked.
    pub(crate) fn mend(self, path: &mut NavPath, smooth: bool) -> bool {
        let Ok(footing) = self.footing(Some(path.stops[0].place)) else {
            return false;
        };
        let mut checked = 1;
        for _ in 0..MOST_REPAIRS {
            let Some(broken) = footing.survey(path, checked, None, None).broken_at else {
                path.add_up_cost();
                return true;
            };
            let from = broken.saturating_sub(1);
            let mut onward =
                (broken..path.points.len()).map(|to| (to, path.place_of(to, &footing)));
            let is_sound = |&(to, place): &(usize, Place)| {
                footing.anchor(place).is_some()
                    && (to + 1 == path.points.len() || footing.leg_cost(path, to + 1).is_some())
            };
            let Some((to, place)) = onward.find(is_sound) else {
                break;
            };
            let Some(detour) = self.detour(path.place_of(from, &footing), place, smooth) else {
                break;
            };
            checked = from + 1;
            path.splice(from, to, detour);
        }
        false
    }
}
