//! From a start and a goal to the spot and the targets that a search runs between.

use bevy::prelude::*;

use super::MeshPlanner;
use crate::{
    mesh::{
        search::{Target, Targets, Trail},
        surface::MeshSurface,
        tiling::Spot,
        view::MeshView,
    },
    model::{Goal, MapGeometry, NavPath, PathError, Place, Quantity, Reach, Surface},
    plan::{MapKind, SearchOptions},
};

/// A place on another storey counts as this many times as far from a goal that cannot be reached.
const OTHER_STOREY: f64 = 3.0;

/// Where a traveller is, and the spot of its view that it sets off from.
#[derive(Clone, Copy)]
pub(super) struct Departure {
    pub point: Vec3,
    pub spot: Spot,
}

impl Departure {
    /// The path along a trail from here to one of `targets`.
    #[inline]
    pub fn path(
        self,
        surface: &MeshSurface,
        view: &MeshView,
        trail: Trail,
        targets: &[Target],
    ) -> NavPath {
        let target = &targets[trail.target as usize];
        let end = (target.radius == 0.0).then_some(target.point);
        NavPath {
            goal_index: target.index,
            ..view.path_of(surface, trail, self.point, end)
        }
    }
}

impl MeshPlanner<'_> {
    /// Whether a goal, or the traveller's rules, make the ends a [`Region`](super::regions::Region).
    #[inline]
    pub(super) fn needs_region(&self, goal: &Goal) -> bool {
        let rules = self.context.rules;
        matches!(goal.reach, Reach::Beyond(_))
            || goal.sight_range().is_some()
            || rules.has_stops()
            || rules.has_occupied()
    }

    /// What meets a goal. It is an error if nothing does.
    #[inline]
    pub(super) fn targets(
        &self,
        view: &MeshView,
        goal: &Goal,
    ) -> Result<Targets<'static>, PathError> {
        let (mesh, mut targets, mut is_first_inside) = (self.context.map, Targets::default(), None);
        if let Reach::Within(distance) = goal.reach {
            Quantity::Distance.check(distance)?;
        }
        for (index, &place) in (0..).zip(goal.places()) {
            let found = self.surface.find(view, place, self.surface.goal_reach());
            is_first_inside.get_or_insert(found.is_some());
            let Some((point, spot)) = found.or_else(|| Some((mesh.point_of(place)?, None))) else {
                continue;
            };
            if let Some(spot) = spot {
                targets.add_point(view, spot, point, index);
            }
            match goal.reach {
                Reach::Within(distance) => targets.add_disc(view, point, distance.into(), index),
                Reach::NextTo if spot.is_none() && found.is_some() => {
                    targets.add_disc(view, point, self.reach_beside(view, point), index);
                }
                _ => {}
            }
        }
        if !targets.list.is_empty() {
            return Ok(targets);
        }
        let place = *goal.places().first().ok_or(PathError::NoGoal)?;
        Err(match is_first_inside {
            Some(true) => PathError::GoalBlocked(place),
            _ => PathError::GoalOutside {
                place,
                map: mesh.extent(),
            },
        })
    }

    /// How near a point that is inside something solid counts as next to it: a step or, if it is deeper
    /// in than that, a little more than the nearest place where there is room.
    pub(super) fn reach_beside(&self, view: &MeshView, point: Vec3) -> f64 {
        let (mesh, at) = (self.context.map, self.context.map.drawn(point));
        let is_on_storey = |spot| mesh.separation(view.point(spot), point).0 == 0;
        // The top of what it is in may be ground too.
        let top = mesh.height_of(point) + mesh.max_step();
        let is_beside = |spot| mesh.height_of(view.point(spot)) <= top;
        let nearest = (view.tiling).nearest(at, |spot| is_on_storey(spot) && is_beside(spot));
        let depth = nearest.first().map_or(0.0, |spot| spot.at.distance(at));
        mesh.sites.size.max(depth + mesh.sites.size / 8.0)
    }

    pub(super) fn check_reach(
        &self,
        view: &MeshView,
        start: Place,
        goal: &Goal,
    ) -> Result<(), PathError> {
        let start = self.surface.departure(view, start)?;
        let is_reachable = self
            .targets(view, goal)?
            .keep_reachable(view, start.spot.polygon);
        is_reachable.then_some(()).ok_or(PathError::Unreachable)
    }

    #[inline]
    pub(super) async fn path_to_goal(
        &self,
        start: Place,
        goal: &Goal,
        options: SearchOptions<'_>,
    ) -> Result<NavPath, PathError> {
        let view = self.view().await;
        let start = self.surface.departure(view, start)?;
        let error = match self.targets(view, goal) {
            Ok(mut targets) => match self
                .path_to_targets(view, start, &mut targets, options)
                .await
            {
                Ok(mut path) if goal.reach == Reach::NextTo => {
                    self.surface.stop_a_step_short(&mut path, goal);
                    return Ok(path);
                }
                Err(PathError::Unreachable) => PathError::Unreachable,
                result => return result,
            },
            Err(error @ PathError::InvalidSettings(_)) => return Err(error),
            Err(error) => error,
        };
        match goal.allow_partial {
            // Boxed, so that it does not enlarge every query's future.
            true => Box::pin(self.partial_path(view, start, goal, options))
                .await
                .unwrap_or(Err(error)),
            false => Err(error),
        }
    }

    /// The path to the nearest point to a goal that can be reached. `None` if the goal names no point.
    pub(super) async fn partial_path(
        &self,
        view: &MeshView,
        start: Departure,
        goal: &Goal,
        options: SearchOptions<'_>,
    ) -> Option<Result<NavPath, PathError>> {
        let mut nearest = self.nearest_targets(view, goal, view.reach_from(start.spot.polygon));
        nearest.list.first()?;
        let path = self
            .path_to_targets(view, start, &mut nearest, options)
            .await;
        Some(path.map(|path| NavPath {
            partial: true,
            ..path
        }))
    }

    /// The spots of the polygons that pass a test which are nearest any of a goal's places.
    pub(super) fn nearest_targets(
        &self,
        view: &MeshView,
        goal: &Goal,
        is_wanted: impl Fn(crate::mesh::tiling::PolygonId) -> bool,
    ) -> Targets<'static> {
        let (mesh, mut candidates) = (self.context.map, Vec::new());
        for (index, &place) in (0..).zip(goal.places()) {
            let Some(point) = self.surface.locate(place).or_else(|| mesh.point_of(place)) else {
                continue;
            };
            let at = mesh.drawn(point);
            let is_stacked = |spot| mesh.are_stacked(view.point(spot), point);
            let mut near = view.tiling.nearest(at, |spot| is_wanted(spot.polygon));
            if near.iter().any(|&spot| is_stacked(spot)) {
                let is_own = |spot: Spot| is_wanted(spot.polygon) && !is_stacked(spot);
                near.extend(view.tiling.nearest(at, is_own));
            }
            let gap = |spot: Spot| {
                let rise = mesh.height_of(view.point(spot)) - mesh.height_of(point);
                let rise = if mesh.base.is_flat { 0.0 } else { rise };
                let distance = spot.at.distance(at).hypot(rise);
                distance * if is_stacked(spot) { OTHER_STOREY } else { 1.0 }
            };
            candidates.extend(near.into_iter().map(|spot| (gap(spot), spot, index)));
        }
        let least = candidates.iter().map(|it| it.0).fold(f64::MAX, f64::min);
        let mut targets = Targets::default();
        for (gap, spot, index) in candidates {
            if gap <= least + view.tiling.frame.slack * 4.0 {
                targets.add_point(view, spot, view.point(spot), index);
            }
        }
        targets
    }
}

impl MeshSurface<'_> {
    /// A place's point on the map, if it is on it, and where the traveller stands for that.
    #[inline(always)]
    fn find(&self, view: &MeshView, place: Place, reach: f64) -> Option<(Vec3, Option<Spot>)> {
        let mesh = self.mesh;
        let asked = mesh.point_of(place)?;
        let found = match mesh.base.is_flat {
            true => (view.tiling.first_under(mesh.drawn(asked)))
                .map(|spot| (view.point(spot), Some(spot))),
            // Storeys are over a step apart, so no other is nearer than one that is within half of that.
            false => view.tiling.under(mesh.drawn(asked)).find_map(|spot| {
                let point = view.point(spot);
                let rise = (mesh.height_of(point) - mesh.height_of(asked)).abs();
                (rise <= mesh.max_step() / 2.0).then_some((point, Some(spot)))
            }),
        };
        if found.is_some() {
            return found;
        }
        let point = self.locate(place)?;
        Some((point, view.stand(self, point, reach)))
    }

    #[inline(always)]
    pub(super) fn departure(&self, view: &MeshView, place: Place) -> Result<Departure, PathError> {
        match self.find(view, place, self.start_reach()) {
            Some((point, Some(spot))) => Ok(Departure { point, spot }),
            Some(_) => Err(PathError::StartBlocked(place)),
            None => Err(PathError::StartOutside {
                place,
                map: self.mesh.extent(),
            }),
        }
    }

    /// Cuts a step off a path that leads right up to its goal. No wall can then lie between the two.
    pub(super) fn stop_a_step_short(&self, path: &mut NavPath, goal: &Goal) {
        let (mesh, end) = (self.mesh, path.end_point());
        let place = self.locate(goal.places()[path.goal_index()]);
        let gap = place.map_or(f32::INFINITY, |point| mesh.separation(end, point).1);
        let mut step = mesh.spacing() - gap;
        let mut spared = 0.0;
        for index in (1..path.points.len()).rev() {
            let ([from, to], last) = (path.segment_ends(index), path.corridor[index]);
            if step <= 0.0 || last.is_link() {
                break;
            }
            if from.distance(to) > step {
                spared = last.cost * step / from.distance(to);
                break;
            }
            // Cutting by cost could round away a link just before it.
            path.points.truncate(index);
            path.corridor.truncate(index);
            step -= from.distance(to);
        }
        path.add_up_cost();
        if spared > 0.0 {
            let last = path.points.len() - 1;
            self.cut_segment(path, last, path.corridor[last].cost - spared);
            path.add_up_cost();
        }
    }
}
