//! The legs of a path that the game has given. A segment is searched for only if it cannot be walked.

use bevy::prelude::*;

use super::LegPlanner;
use crate::{
    model::{NavPath, PathError, Reach, Segment, Surface},
    nav_graph::MapSurface,
    plan::{TurnRules, query_place},
    requests::pursuit::meets_reach,
};

impl LegPlanner<'_> {
    /// If `path`, which is only the start, is on or beside a segment that has yet to be walked, leads it
    /// along the rest of that. Returns how many points are behind it, not counting its end.
    pub(super) async fn join_given(
        self,
        surface: &MapSurface<'_>,
        given: &NavPath,
        path: &mut NavPath,
        passed: u32,
    ) -> u32 {
        let (here, next) = (path.points()[0], passed as usize % given.points().len());
        let abreast = |index| {
            let [from, to] = given.segment_ends(index);
            Segment3d::new(from, to).closest_point(here)
        };
        let is_beside = |&index: &usize| {
            let [from, to] = given.segment_ends(index);
            let width = self
                .navigator
                .nav
                .resolution()
                .unwrap_or(from.distance(to) * 1e-2);
            !given.corridor[index].is_link() && abreast(index).distance(here) <= width / 2.0
        };
        // One that has yet to set off may be on any segment.
        let last = if passed == 0 {
            given.points().len() - 1
        } else {
            next
        };
        let Some(index) = (next.max(1)..=last).find(is_beside) else {
            return passed;
        };
        let behind = passed + (index - next) as u32;
        let segment = self.walkable_segment(&**surface, given, index);
        let Some(segment) = segment.filter(|_| !self.is_left_out(given, index)) else {
            return behind;
        };
        let start = query_place(&**surface, path, 0);
        let rest_from = |point: Vec3| {
            let mut rest = segment.clone();
            surface
                .trim_start(&mut rest, start, point, true)
                .map(|_| rest)
        };
        let is_at_start = path.corridor[0].place == segment.corridor[0].place;
        let rest = (rest_from(here).or_else(|| rest_from(abreast(index))))
            .or_else(|| is_at_start.then(|| segment.clone()));
        if let Some(rest) = rest
            && let Ok(approach) = self
                .leg(start, &query_place(&**surface, &rest, 0).into())
                .await
        {
            *path = approach;
            path.append(&rest);
        }
        behind
    }

    /// Whether the request's goal is met before point `index`, or is not the given path's end at all.
    fn is_left_out(self, given: &NavPath, index: usize) -> bool {
        let (points, reach) = (given.points(), self.goal.reach);
        let end = points[points.len() - 1];
        match reach {
            Reach::Within(_) => (points[index..].iter())
                .all(|&point| meets_reach(self.navigator.nav, point, end, reach)),
            _ if index + 1 < points.len() => false,
            _ => reach != Reach::At || self.goal.places() != [end.into()],
        }
    }

    /// The leg from the end of `path` to point `index`. `None` if that point is to be left out.
    pub(super) async fn given_leg(
        self,
        surface: &MapSurface<'_>,
        given: &NavPath,
        path: &NavPath,
        index: usize,
        is_goal_reachable: &mut bool,
    ) -> Result<Option<NavPath>, PathError> {
        let last = path.points().len() - 1;
        let (here, from) = (path.points()[last], query_place(&**surface, path, last));
        let is_left_out = self.is_left_out(given, index);
        if !is_left_out && here == given.points()[index] {
            return Ok(Some(path.part(last, last)));
        }
        if !is_left_out
            && index > 0
            && here == given.points()[index - 1]
            && let Some(segment) = self.walkable_segment(&**surface, given, index)
        {
            return Ok(Some(segment));
        }
        if index + 1 == given.points().len() {
            return self.leg(from, self.goal).await.map(Some);
        }
        let end = given.corridor[index];
        if is_left_out || surface.locate(end.place).is_none() {
            return Ok(None);
        }
        // A node of a network may have moved, and there is nothing to walk on where it was.
        let is_node =
            self.navigator.nav.is_network() && (end.segment == Segment::Steps || end.is_link());
        let place = match is_node {
            true => end.place,
            false => query_place(&**surface, given, index),
        };
        match self.leg(from, &place.into()).await {
            Ok(leg) => Ok(Some(leg)),
            Err(PathError::GoalBlocked(_) | PathError::GoalOutside { .. }) => Ok(None),
            Err(PathError::Unreachable) => {
                // If the goal is cut off too, there is no need to try each point before it.
                if !*is_goal_reachable {
                    self.leg(from, self.goal).await?;
                    *is_goal_reachable = true;
                }
                Ok(None)
            }
            Err(error) => Err(error),
        }
    }

    /// The segment that ends at point `index`, at what it costs now, if the traveller can walk it on this map.
    fn walkable_segment(
        self,
        surface: &dyn Surface,
        given: &NavPath,
        index: usize,
    ) -> Option<NavPath> {
        let mut segment = given.part(index - 1, index);
        let is_in_place = |end: usize| {
            let node = surface.node_of(segment.corridor[end].place);
            node.is_some_and(|node| surface.anchors(segment.points[end].into()).contains(&node))
        };
        if segment.corridor[1].segment == Segment::Forced || !(0..2).all(is_in_place) {
            return None;
        }
        let traveller = self.navigator.traveller;
        if traveller.has_turn_rules() {
            let rules = TurnRules::new(surface, traveller, None).ok()?;
            let places = surface.places_along(&segment);
            let nodes = Vec::from_iter(
                places
                    .into_iter()
                    .filter_map(|place| surface.node_of(place)),
            );
            let (&end, passed) = nodes.split_last()?;
            if !rules.may_end_on(end) || !passed.iter().all(|&node| rules.may_leave(node, false)) {
                return None;
            }
        }
        segment.corridor[1].cost = surface.segment_cost(&segment, 1)?;
        segment.add_up_cost();
        Some(segment)
    }
}
