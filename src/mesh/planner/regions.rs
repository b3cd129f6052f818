//! Goals that are met in a region of any outline: what sight, flight and occupied places leave of points and
//! discs. A path first meets such a region on its outline, so that is what is searched for.

use bevy::prelude::*;

use super::{MeshPlanner, goals::Departure};
use crate::{
    mesh::{
        search::{Condition, Form, Target, Targets},
        view::{Exclusion, MeshView},
    },
    model::{Goal, NavPath, PathError, Place, Quantity, Reach, Surface, TacticalSurface, edges},
    plan::SearchOptions,
};

pub(super) struct Region<'a> {
    /// Together they hold all of its outline that a path could come to.
    pub outline: Vec<Target>,
    /// Which points of those belong to it.
    pub condition: Box<Condition<'a>>,
}

impl Region<'_> {
    /// Adds the places at which a path can be in it without crossing its outline.
    pub fn add_start_and_exits(
        &mut self,
        view: &MeshView,
        start: Departure,
        mut index_at: impl FnMut(Vec3) -> Option<u32>,
    ) {
        let exits = view
            .ways
            .list
            .iter()
            .map(|way| (way.ends[1], view.point(way.ends[1])));
        let mut points = Targets::default();
        for (spot, point) in exits.chain([(start.spot, start.point)]) {
            if let Some(index) = index_at(point) {
                points.add_point(view, spot, point, index);
            }
        }
        self.outline.extend(points.list);
    }
}

impl MeshPlanner<'_> {
    /// The index and the point of each of a goal's places that has one.
    pub(super) fn points_of(&self, goal: &Goal) -> Vec<(u32, Vec3)> {
        let point = |place| {
            self.surface
                .locate(place)
                .or_else(|| self.context.map.point_of(place))
        };
        (0..)
            .zip(goal.places())
            .filter_map(|(index, &place)| Some((index, point(place)?)))
            .collect()
    }

    /// `None` for a goal that is invalid, and for a move under the rules of a turn that cannot meet its goal:
    /// such a one ends on a site.
    pub(super) async fn path_by_region(
        &self,
        start: Place,
        goal: &Goal,
        options: SearchOptions<'_>,
    ) -> Option<Result<NavPath, PathError>> {
        let (traveller, points) = (self.context.traveller, self.points_of(goal));
        let is_valid = match goal.reach {
            Reach::Beyond(_) if goal.in_sight => false,
            Reach::Within(distance) | Reach::Beyond(distance) => {
                Quantity::Distance.check(distance).is_ok()
            }
            Reach::At | Reach::NextTo => true,
        };
        if !is_valid || points.is_empty() || traveller.has_stopped {
            return None;
        }
        let view = self.view().await;
        let start = match self.surface.departure(view, start) {
            Ok(start) => start,
            Err(error) => return Some(Err(error)),
        };
        let result = match goal.reach {
            Reach::Beyond(distance) => self.flee(view, start, &points, distance, options).await,
            Reach::Within(distance) if goal.in_sight => {
                self.path_into_sight(view, start, &points, distance, options)
                    .await
            }
            _ => match self.free_part_of(view, start, goal) {
                Ok(region) => {
                    self.path_round_zones(view, start, &region, &[], options)
                        .await
                }
                Err(error) => Err(error),
            },
        };
        match result {
            Err(
                PathError::Unreachable | PathError::GoalBlocked(_) | PathError::GoalOutside { .. },
            ) if goal.allow_partial => match goal.reach {
                _ if traveller.has_turn_rules() => None,
                Reach::Beyond(_) => Some(self.farthest(view, start, &points, options).await),
                _ => self.partial_path(view, start, goal, options).await,
            },
            result => Some(result),
        }
    }

    #[inline]
    pub(super) fn may_end_at(&self, point: Vec3) -> bool {
        let rules = self.context.rules;
        // On a wall that runs along a square, rounding may put the point in the square beyond.
        let sites = || {
            [
                Some(self.context.map.site_at(point)),
                self.surface.anchor_at(point),
            ]
        };
        !rules.has_occupied()
            || sites()
                .into_iter()
                .flatten()
                .all(|site| rules.may_end_on(site))
    }

    /// The parts of the outlines of occupied places that lie in a disc.
    pub(super) fn round_occupied(&self, disc: &Target) -> Vec<Target> {
        let mesh = self.context.map;
        let sides = |node| {
            let square = mesh.sites.bounds(node).grown(self.surface.slack() * 4.0);
            edges(square.corners().into_iter())
        };
        let occupied = self.context.rules.occupied().into_iter();
        occupied
            .flat_map(sides)
            .filter_map(|side| disc.part_of(side))
            .collect()
    }

    /// What occupied places leave of a goal that is only points and discs.
    fn free_part_of(
        &self,
        view: &MeshView,
        start: Departure,
        goal: &Goal,
    ) -> Result<Region<'_>, PathError> {
        let (mesh, traveller) = (self.context.map, self.context.traveller);
        let mut outline = self.targets(view, goal)?.list.into_vec();
        let mut sights = Vec::new();
        if goal.reach == Reach::NextTo {
            // A step from the goal, with no wall between.
            for target in outline
                .iter_mut()
                .filter(|target| target.form == Form::Point)
            {
                sights.push((target.index, self.surface.sight_of(traveller, target.point)));
                *target = Target::disc(mesh, target.point, mesh.sites.size, target.index)
                    .unwrap_or(*target);
            }
        }
        outline.retain(|target| target.form != Form::Point || self.may_end_at(target.point));
        if outline.is_empty() {
            return Err(PathError::GoalBlocked(goal.places()[0]));
        }
        let discs: Vec<_> = outline
            .iter()
            .copied()
            .filter(|it| it.form == Form::Disc)
            .collect();
        outline.extend(discs.iter().flat_map(|disc| self.round_occupied(disc)));
        let condition = move |point, index| {
            self.may_end_at(point)
                && sights
                    .iter()
                    .all(|(own, sees)| *own != index || sees(point))
        };
        let mut region = Region {
            outline,
            condition: Box::new(condition),
        };
        region.add_start_and_exits(view, start, |point| {
            discs
                .iter()
                .find(|disc| disc.holds(mesh, point))
                .map(|disc| disc.index)
        });
        Ok(region)
    }

    /// The cheapest path that keeps off `exclusions`, and ends in a region at a point that `is_wanted`.
    pub(super) async fn path_to_region(
        &self,
        view: &MeshView,
        start: Departure,
        (region, is_wanted): (&Region<'_>, impl Fn(Vec3) -> bool + Send + Sync),
        exclusions: &[Exclusion],
        options: SearchOptions<'_>,
    ) -> Result<NavPath, PathError> {
        let surface = self.surface;
        let carved;
        let view = match exclusions {
            [] => view,
            _ => {
                carved = view.without(surface, exclusions).await;
                &carved
            }
        };
        let stand = |point| view.stand(surface, point, surface.slack() * 16.0);
        let spot = stand(view.mesh.plane().to_world(
            start.spot.at.as_vec2(),
            view.mesh.height_of(start.point) as f32,
        ));
        let spot = if exclusions.is_empty() {
            Some(start.spot)
        } else {
            spot
        };
        let start = Departure {
            spot: spot.ok_or(PathError::Unreachable)?,
            ..start
        };
        let condition = |point, index| is_wanted(point) && (region.condition)(point, index);
        let mut targets = Targets::default();
        targets.condition = Some(&condition);
        for &target in &region.outline {
            if target.form != Form::Point {
                targets.list.push(target);
            } else if condition(target.point, target.index)
                && let Some(spot) = stand(target.point)
            {
                targets.add_point(view, spot, target.point, target.index);
            }
        }
        self.path_to_targets(view, start, &mut targets, options)
            .await
    }
}
