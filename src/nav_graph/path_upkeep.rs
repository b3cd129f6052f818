//! Keeping a path that was found earlier valid for its traveller.

use std::ops::Range;

use super::{kinds::with_map, navigator::Navigator};
use crate::{
    model::{Body, Goal, NavPath, Rebased, Scope, Segment},
    plan::{self, AgentLocation, DetourLimits, Detours, PathValidity},
};

/// How many steps the detours of one path may try, for a traveller that covers one cell. They are
/// searched within the frame.
const DETOUR_BUDGET: f32 = 8000.0;
/// A step that is tested against outlines costs as much as one that reads this many cells.
const CELLS_PER_FREE_STEP: f32 = 10.0;
/// The least that they may try, however wide it is.
const MIN_DETOUR_BUDGET: u32 = 400;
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
        self.validate_part(path, 0..usize::MAX, progress, increases)
    }

    /// As [`Self::validate`], for the segments that end at the points of `part`.
    pub(crate) fn validate_part(
        self,
        path: &NavPath,
        part: Range<usize>,
        progress: Option<(usize, AgentLocation)>,
        increases: Option<&Scope>,
    ) -> PathValidity {
        let progress = progress.filter(|&(next, _)| next >= part.start);
        let next = progress.map_or(part.start.max(1), |(next, _)| next);
        // An edge is open or closed as a whole.
        let uncommitted = progress
            .filter(|(_, location)| location.committed_to.is_none() && !self.nav.is_network());
        let position = uncommitted.map(|(_, location)| location.position);
        let body = Body::from(self.traveller);
        let is_touched = |line| increases.is_none_or(|scope| scope.touches_line(body, line));
        let Ok(surface) = self.surface(Some(path.start())) else {
            return PathValidity::broken_at(next);
        };
        let validity = plan::validate(&*surface, path, next..part.end, position, is_touched);
        let is_last = part.end >= path.points.len();
        match is_last && validity.broken_at.is_none() && self.has_lost_sight(path) {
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

    /// See [`plan::rebase`]. `path` was found for `goal`. Returns whether it is still the cheapest.
    pub(crate) fn rebase(
        self,
        path: &mut NavPath,
        goal: &Goal,
        location: AgentLocation,
        smooth: bool,
    ) -> Option<bool> {
        let (limits, mut rebased) = (self.detour_limits(goal, smooth), None);
        with_map!(&self.nav.map, map => {
            let surface = self.surface_on(map, Some(location.start())).ok()?;
            let detours = Detours::new(map, &surface, path, limits);
            path.edit_legs(|number, leg| {
                if number == 0 {
                    rebased = plan::rebase(&detours, leg, location);
                }
                rebased.is_some()
            });
        });
        Some(rebased? == Rebased::StillCheapest)
    }

    /// See [`plan::repair`]. `path` was found for `goal`, and is left as it is if that fails.
    pub(crate) fn repair(self, path: &mut NavPath, goal: &Goal, smooth: bool) -> bool {
        let (limits, mut repaired) = (self.detour_limits(goal, smooth), path.clone());
        let is_repaired = !self.has_lost_sight(path)
            && with_map!(&self.nav.map, map => {
                self.surface_on(map, Some(path.start())).is_ok_and(|surface| {
                    let detours = Detours::new(map, &surface, path, limits);
                    repaired.edit_legs(|_, leg| plan::repair(&detours, leg))
                })
            });
        if is_repaired {
            *path = repaired;
        }
        is_repaired
    }

    fn detour_limits<'a>(&'a self, goal: &'a Goal, smooth: bool) -> DetourLimits<'a> {
        let work_per_step = match self.nav.paths_keep_to_nodes() {
            true => self.cells_covered(),
            false => CELLS_PER_FREE_STEP,
        };
        DetourLimits {
            traveller: self.traveller,
            goal,
            smooth,
            steps: ((DETOUR_BUDGET / work_per_step) as u32).max(MIN_DETOUR_BUDGET),
        }
    }
}

#[cfg(test)]
mod tests;
