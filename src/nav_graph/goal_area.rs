//! A goal's area on one map.

use std::sync::Arc;

use bevy::prelude::*;

use super::{map::NavGraph, navigator::Navigator};
use crate::{
    model::{Goal, GoalArea, NavPath, Reach, Traveller},
    plan::TurnRules,
};

/// An agent that finds its place taken tries for the range of this many of its goal's places.
const MAX_CENTRES: usize = 64;

impl Navigator<'_> {
    /// Where else `path`, which leads to `goal`, could end. `None` if only its own end will do.
    pub(crate) async fn goal_area(self, goal: &Goal, path: &NavPath) -> Option<GoalArea> {
        let (mut centres, mut nodes) = (Vec::new(), Vec::new());
        match goal.reach {
            _ if path.is_partial() => return None,
            Reach::At if goal.places().len() == 1 => return None,
            Reach::At | Reach::NextTo => {
                nodes = self.goal_nodes(goal).await.ok()?;
                nodes.sort_unstable();
            }
            Reach::Within(_) | Reach::Beyond(_) => {}
        }
        let is_off_nodes = goal.reach == Reach::NextTo && !self.nav.paths_keep_to_nodes();
        if is_off_nodes || matches!(goal.reach, Reach::Within(_) | Reach::Beyond(_)) {
            let surface = self.surface(None).ok()?;
            centres.extend(
                goal.places()
                    .iter()
                    .filter_map(|&place| surface.locate(place)),
            );
        }
        if is_off_nodes || matches!(goal.reach, Reach::Within(_)) {
            // The nearest centre may be hidden, and the one that the path's end sees comes first.
            let end = path.sight_target.unwrap_or(path.end_point());
            centres.sort_by_cached_key(|centre| centre.distance_squared(end).to_bits());
            centres.truncate(MAX_CENTRES);
        }
        let in_sight = goal.sight_range().is_some();
        Some(GoalArea {
            reach: goal.reach,
            centres: centres.into(),
            nodes: nodes.into(),
            numbering: self.nav.numbering(),
            traveller: (in_sight || !self.traveller.occupied.is_empty())
                .then(|| Arc::new(self.traveller.clone())),
            in_sight,
        })
    }

    /// Whether the traveller sees `target` from `point`, as [`Goal::in_sight`] means it.
    pub(crate) fn sees(self, point: Vec3, target: Vec3) -> bool {
        let viewer = self.traveller.as_viewer_of(std::iter::empty());
        let surface = self.nav.navigator(&viewer).surface(None);
        surface.is_ok_and(|surface| surface.sight_of(&viewer, target)(point))
    }

    /// The [`NavPath::sight_target`] of a path to `goal`. Whatever closes the last step to a place that it
    /// ends next to also hides that place, unless a wide body's centre did not see it to begin with.
    pub(crate) fn sight_target(self, goal: &Goal, path: &NavPath) -> Option<Vec3> {
        let is_next_to = goal.reach == Reach::NextTo;
        if path.is_partial() || !is_next_to && goal.sight_range().is_none() {
            return None;
        }
        let place = *goal.places().get(path.goal_index())?;
        let target = self.surface(None).ok()?.locate(place)?;
        (!is_next_to || self.sees(path.end_point(), target)).then_some(target)
    }

    /// Whether the traveller would be on none of its occupied places at `point`.
    fn may_end_at(self, point: Vec3) -> bool {
        let is_occupied = || {
            let surface = self.surface(None).ok()?;
            let rules = TurnRules::new(&*surface, self.traveller, None).ok()?;
            Some(!rules.may_end_on(surface.anchor(point.into())?))
        };
        self.traveller.occupied.is_empty() || is_occupied() != Some(true)
    }
}

impl NavGraph {
    /// An area that was found on an older revision, with the nodes of this one.
    pub(crate) fn renumbered(&self, mut area: GoalArea) -> GoalArea {
        if area.numbering != self.numbering() {
            let mut nodes = area.nodes.to_vec();
            self.renumber(area.numbering, &mut nodes);
            nodes.sort_unstable();
            area.nodes = nodes.into();
            area.numbering = self.numbering();
        }
        area
    }

    /// Whether `point` is known to meet a goal that is a range. Other kinds of goal are met only on
    /// [`GoalArea::nodes`].
    pub(crate) fn is_in_range_of(&self, area: &GoalArea, point: Vec3) -> bool {
        let navigator = area
            .traveller
            .as_deref()
            .map(|traveller| self.navigator(traveller));
        let viewer = navigator.filter(|_| area.in_sight);
        let is_within = |distance| {
            area.centres.iter().any(|&centre| {
                self.separation(point, centre) <= (0, distance)
                    && viewer.is_none_or(|viewer| viewer.sees(point, centre))
            })
        };
        let is_in_range = match area.reach {
            Reach::Within(distance) => is_within(distance),
            Reach::Beyond(distance) => !is_within(distance),
            // It has centres only where paths keep to no nodes, and then any point within a step will do.
            Reach::NextTo => area.centres.iter().any(|&centre| {
                self.separation(point, centre) <= (0, self.resolution().unwrap_or(0.0))
                    && self.navigator(Traveller::point()).sees(point, centre)
            }),
            Reach::At => false,
        };
        is_in_range && navigator.is_none_or(|navigator| navigator.may_end_at(point))
    }
}
