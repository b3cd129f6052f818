//! A goal's area on one map.

use super::{map::NavGraph, navigator::Navigator};
use crate::model::{Goal, GoalArea, NavPath, Reach};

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
            Reach::Within(_) | Reach::Beyond(_) => {
                let surface = self.surface(None).ok()?;
                centres.extend(
                    goal.places()
                        .iter()
                        .filter_map(|&place| surface.locate(place)),
                );
            }
        }
        if matches!(goal.reach, Reach::Within(_)) {
            let end = *path.points().last()?;
            centres.sort_by_cached_key(|centre| centre.distance_squared(end).to_bits());
            centres.truncate(MAX_CENTRES);
        }
        Some(GoalArea {
            reach: goal.reach,
            centres: centres.into(),
            nodes: nodes.into(),
            numbering: self.nav.numbering(),
        })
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
}
