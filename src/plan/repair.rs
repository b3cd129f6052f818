//! Short detours, that take a route round what has blocked it since it was found.

use bevy::prelude::*;

use crate::{
    model::{Goal, NavPath, Place},
    nav_graph::{MapSurface, Navigator},
    search::{Algorithm, SearchSettings},
    task::block_on,
};

/// The most nodes that one repair expands. Repairs run within the frame.
const REPAIR_BUDGET: u32 = 20_000;

/// The most broken stretches that one route has repaired.
const MOST_REPAIRS: usize = 16;

impl NavPath {
    /// Replaces the points after `from`, up to and including `to`, with all but the first of `detour`.
    pub(crate) fn splice(&mut self, from: usize, to: usize, detour: NavPath) {
        self.points
            .splice(from + 1..=to, detour.points.into_iter().skip(1));
        self.corridor
            .splice(from + 1..=to, detour.corridor.into_iter().skip(1));
    }

    /// The place to name, in a question, for point `index`.
    pub(crate) fn place_of(&self, index: usize, surface: &MapSurface) -> Place {
        let path_point = self.corridor[index].place;
        let is_on_stop = surface
            .anchor(path_point)
            .is_some_and(|node| surface.position(node) == self.points[index]);
        if is_on_stop {
            path_point
        } else {
            self.points[index].into()
        }
    }
}

impl Navigator<'_> {
    pub(crate) fn detour(self, from: Place, to: Place, smooth: bool) -> Option<NavPath> {
        let settings = SearchSettings {
            algorithm: Algorithm::Auto,
            node_budget: Some(REPAIR_BUDGET),
            smooth,
            ..default()
        };
        block_on(
            self.with_heuristic(None)
                .plan(from, &Goal::at(to), &settings),
        )
        .ok()
    }

    /// Replaces each impassable stretch of `path` with a way round it. Returns whether that worked.
    pub(crate) fn repair(self, path: &mut NavPath, smooth: bool) -> bool {
        let Ok(surface) = self.surface(Some(path.corridor[0].place)) else {
            return false;
        };
        let mut checked = 1;
        for _ in 0..MOST_REPAIRS {
            let Some(broken) = surface.validate(path, checked, None, None).broken_at else {
                path.add_up_cost();
                return true;
            };
            let from = broken.saturating_sub(1);
            let mut onward =
                (broken..path.points.len()).map(|to| (to, path.place_of(to, &surface)));
            let is_sound = |&(to, place): &(usize, Place)| {
                surface.anchor(place).is_some()
                    && (to + 1 == path.points.len() || surface.segment_cost(path, to + 1).is_some())
            };
            let Some((to, place)) = onward.find(is_sound) else {
                break;
            };
            let Some(detour) = self.detour(path.place_of(from, &surface), place, smooth) else {
                break;
            };
            checked = from + 1;
            path.splice(from, to, detour);
        }
        false
    }
}
