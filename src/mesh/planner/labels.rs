//! Paths from a view's hub labels, and bounds from its landmarks.

use bevy::prelude::*;

use super::{MeshPlanner, goals::Departure};
use crate::{
    mesh::{
        search::{CornerBounds, Targets, Trail},
        tiling::Spot,
        view::MeshView,
    },
    model::{Method, NavPath, PathSurface},
    search::Node,
};

/// With more targets than this, one search for all is quicker than a join for each.
const MAX_JOINS: usize = 64;

impl MeshPlanner<'_> {
    /// The straight line to a lone point, if nothing can be cheaper. `Err` tells whether it is blocked.
    #[inline]
    pub(super) fn straight_trail(
        view: &MeshView,
        start: Spot,
        targets: &Targets,
    ) -> Result<Trail, bool> {
        let is_plain = view.uniform_cost().is_some() && view.ways.list.is_empty();
        match targets.list[..] {
            [target] if is_plain && target.radius == 0.0 => {
                match view.tiling.sees(start, target.spot()) {
                    true => Ok(Trail {
                        turns: vec![start.into(), target.spot().into()],
                        method: Method::StraightLine,
                        ..default()
                    }),
                    false => Err(true),
                }
            }
            _ => Err(false),
        }
    }

    /// The landmarks' bounds for a lone point, if they were built on this very view.
    pub(super) fn corner_bounds(
        &self,
        view: &MeshView,
        targets: &Targets,
    ) -> Option<CornerBounds<'_>> {
        let index = self.context.handle.valid_index()?.index;
        match targets.list[..] {
            [goal] if goal.radius == 0.0 && std::ptr::eq(&*index.indexed_view, view) => {
                CornerBounds::new(view, index.landmarks()?, goal.spot())
            }
            _ => None,
        }
    }

    /// No cost has decreased since the labels were built, so their path is still the cheapest if it is still
    /// open. `None` if it takes a search to tell.
    #[inline]
    pub(super) fn labelled_path(
        &self,
        view: &MeshView,
        start: Departure,
        targets: &Targets,
        is_hidden: bool,
    ) -> Option<NavPath> {
        let may_join = self.surface.has_shared_walls()
            && !view.has_exclusions
            && targets.list.len() <= MAX_JOINS
            && targets.list.iter().all(|target| target.radius == 0.0);
        let usable = may_join.then(|| self.context.handle.valid_index())??;
        let (labels, indexed) = (usable.index.hub_labels()?, &*usable.index.indexed_view);
        let mut scratch = self.context.cache.scratch.lease();
        let own = &mut scratch.reduction;
        own.is_hidden = is_hidden && usable.is_unchanged;
        own.ends.clear();
        for spot in targets
            .list
            .iter()
            .map(|target| target.spot())
            .chain([start.spot])
        {
            own.ends.push(match std::ptr::eq(indexed, view) {
                true => spot,
                false => {
                    indexed.stand(self.surface, view.point(spot), self.surface.slack() * 2.0)?
                }
            });
        }
        let goals = targets.list.len() as Node;
        let joined = labels.join(indexed, goals, 0..goals, &mut scratch).ok()?;
        let trail = Trail {
            target: joined.goal as u32,
            ..joined.steps
        };
        let path = start.path(self.surface, indexed, trail, &targets.list);
        let is_open = |index| self.surface.segment_cost(&path, index).is_some();
        (usable.is_unchanged || (1..path.points.len()).all(is_open)).then_some(path)
    }
}
