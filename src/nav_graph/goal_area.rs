//! A goal's area on one map.

use super::{NavGraph, surface::MapSurface};
use crate::model::{Goal, GoalArea, NavPath, Reach, Traveller};

impl NavGraph {
    /// Where else `path`, which leads to `goal`, could end. `None` if only its own end will do.
    pub(crate) fn goal_area(&self, goal: &Goal, path: &NavPath) -> Option<GoalArea> {
        let places = match goal.reach {
            _ if path.is_partial() => return None,
            Reach::At if goal.places().len() == 1 => return None,
            Reach::At | Reach::NextTo => &[],
            Reach::Within(_) => goal.places().get(path.goal_index()..=path.goal_index())?,
            Reach::Beyond(_) => goal.places(),
        };
        let surface = MapSurface::new(self, Traveller::point(), None).ok()?;
        Some(GoalArea {
            reach: goal.reach,
            centres: places
                .iter()
                .filter_map(|&place| surface.locate(place))
                .collect(),
        })
    }
}
