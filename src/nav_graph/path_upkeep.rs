//! Keeping a path that was found earlier valid for its traveller.

use bevy::prelude::*;

use super::navigator::Navigator;
use crate::{
    model::{Body, Goal, NavPath, Place, Rebased, Scope, Segment, Traveller},
    plan::{self, AgentLocation, PathValidity},
    search::SearchSettings,
    task::block_on,
};

/// The most nodes that one detour expands. Detours are searched within the frame.
const DETOUR_BUDGET: u32 = 20_000;
/// How far from the start of a path a steered agent can take it up, in the map's resolution.
const STEERING_REACH: f32 = 3.0;

impl Navigator<'_> {
    /// See [`plan::validate`]. `progress` is the index of the point that the traveller is heading for,
    /// and where it is. With `increases`, only what they touch is read. A traveller that the map refuses
    /// can walk none of the path.
    pub(crate) fn validate(
        self,
        path: &NavPath,
        progress: Option<(usize, AgentLocation)>,
        increases: Option<&Scope>,
    ) -> PathValidity {
        let next = progress.map_or(1, |(next, _)| next);
        // An edge is open or closed as a whole.
        let uncommitted = progress
            .filter(|(_, location)| location.committed_to.is_none() && !self.nav.is_network());
        let position = uncommitted.map(|(_, location)| location.position);
        let body = Body::from(self.traveller);
        let is_touched = |line| increases.is_none_or(|scope| scope.touches_line(body, line));
        let Ok(surface) = self.surface(Some(path.start())) else {
            return PathValidity::broken_at(next);
        };
        let validity = plan::validate(&*surface, path, next, position, is_touched);
        match validity.broken_at.is_none() && self.has_lost_sight(path) {
            true => PathValidity::broken_at(path.points.len() - 1),
            false => validity,
        }
    }

    /// About how many cells the traveller's body covers, which is how many each of its steps reads.
    pub(crate) fn cells_covered(self) -> f32 {
        let width = |cell: f32| (2.0 * self.traveller.radius / cell).ceil().max(1.0);
        self.nav
            .resolution()
            .map_or(1.0, |cell| width(cell).powi(2))
    }

    /// Whether a wall has come between the end of `path` and what that must see.
    fn has_lost_sight(self, path: &NavPath) -> bool {
        (path.sight_target).is_some_and(|target| !self.sees(path.end_point(), target))
    }

    /// See [`plan::cost_left`].
    pub(crate) fn cost_left(
        self,
        path: &NavPath,
        progress: Option<(usize, AgentLocation)>,
    ) -> Option<f32> {
        plan::cost_left(&*self.surface(Some(path.start())).ok()?, path, progress)
    }

    /// Whether `location` is near enough the start of `path` to steer onto it.
    pub(crate) fn is_beside_start(self, path: &NavPath, location: AgentLocation) -> bool {
        let (Some(resolution), Some(second)) = (self.nav.resolution(), path.corridor.get(1)) else {
            return false;
        };
        let (position, start) = (location.position, path.points[0]);
        location.committed_to.is_none()
            && !matches!(second.segment, Segment::Link(_))
            && position.distance(start) <= resolution * STEERING_REACH
            && self
                .surface(Some(path.start()))
                .is_ok_and(|surface| surface.is_clear(position, start))
    }

    /// See [`plan::rebase`]. Returns whether the path is still the cheapest.
    pub(crate) fn rebase(
        self,
        path: &mut NavPath,
        location: AgentLocation,
        smooth: bool,
    ) -> Option<bool> {
        let surface = self.surface(Some(location.start())).ok()?;
        let mut rebased = None;
        path.edit_legs(|number, leg| {
            if number == 0 {
                rebased = plan::rebase(&*surface, leg, location, smooth, |from, to| {
                    self.find_detour(from, to, smooth)
                });
            }
            rebased.is_some()
        });
        Some(rebased? == Rebased::StillCheapest)
    }

    /// See [`plan::repair`].
    pub(crate) fn repair(self, path: &mut NavPath, smooth: bool) -> bool {
        self.surface(Some(path.start())).is_ok_and(|surface| {
            !self.has_lost_sight(path)
                && path.edit_legs(|_, leg| {
                    plan::repair(&*surface, leg, |from, to| {
                        self.find_detour(from, to, smooth)
                    })
                })
        })
    }

    fn find_detour(self, from: Place, to: Place, smooth: bool) -> Option<NavPath> {
        let settings = SearchSettings {
            node_budget: Some(DETOUR_BUDGET),
            smooth,
            ..default()
        };
        // The path goes on from the detour's end, which may therefore be occupied.
        let passing = (!self.traveller.occupied.is_empty()).then(|| Traveller {
            occupied: Vec::new(),
            ..self.traveller.clone()
        });
        let mut navigator = self.with_heuristic(None);
        navigator.traveller = passing.as_ref().unwrap_or(self.traveller);
        block_on(navigator.plan(from, &Goal::at(to), &settings)).ok()
    }
}
