//! Making a path on a mesh, checking it against the mesh as it is now, and moving its start.

use bevy::prelude::*;

use super::MeshSurface;
use crate::{
    model::{
        Layout, LinkId, NavPath, PathPoint, PathSurface, Place, Rebased, Segment, Surface,
        nearest_on_segment,
    },
    plan::{Hop, PathShape},
    search::Node,
};

/// A point of a path, and the link that leads to it, if any.
pub(in crate::mesh) type Stop = (Vec3, Option<LinkId>);

impl MeshSurface<'_> {
    /// The path through `stops`. `uniform_cost` is that of all the ground, if it has just one.
    #[inline]
    pub(in crate::mesh) fn path_through(
        &self,
        stops: &[Stop],
        uniform_cost: Option<f32>,
    ) -> NavPath {
        let mesh = self.mesh;
        let (mut points, mut corridor) = (
            Vec::with_capacity(stops.len()),
            Vec::with_capacity(stops.len()),
        );
        let mut from = stops[0].0;
        for &(to, link) in stops {
            let length = || mesh.plane().to_map(to - from).0.length();
            let (segment, cost) = match (link, uniform_cost) {
                (Some(id), _) => (
                    Segment::Link(id),
                    mesh.link(id).map_or(0.0, |link| link.cost),
                ),
                (None, Some(cost)) => (Segment::Line, length() * cost),
                (None, None) => {
                    let cost = self
                        .ground_cost([from, to], 0.0)
                        .map(|it| it + self.price([from, to]));
                    (Segment::Line, cost.map_or_else(length, |cost| cost as f32))
                }
            };
            points.push(to);
            corridor.push(PathPoint::new(to, segment, cost));
            from = to;
        }
        NavPath::new(points, corridor, Layout::Square)
    }

    /// The path that hops between sites stand for, pulled straight.
    pub(in crate::mesh) fn path_along(
        &self,
        first: Node,
        hops: &[Hop],
        [start, goal]: [Vec3; 2],
        shape: PathShape,
    ) -> NavPath {
        let fitted = |point| (self.link_stance(point).unwrap_or(point), None);
        let mut stops = vec![(start, None), fitted(start), (self.position(first), None)];
        for hop in hops {
            if let Some((id, link)) = hop.link.and_then(|id| Some((id, self.mesh.link(id)?))) {
                let is_taken =
                    |&[entrance, _]: &[Vec3; 2]| self.anchor_at(entrance) == Some(hop.from);
                let [entrance, exit] = link.ways().find(is_taken).unwrap_or([link.from, link.to]);
                stops.extend([fitted(entrance), (fitted(exit).0, Some(id))]);
            }
            stops.push((self.position(hop.to), None));
        }
        stops.push(fitted(goal));
        stops.dedup_by(|next, last| next.0 == last.0 && next.1.is_none());
        self.path_through(&self.straightened(&stops, shape), None)
    }

    /// `stops` without those that a straight line can leave out at no more cost.
    pub(in crate::mesh) fn straightened(&self, stops: &[Stop], shape: PathShape) -> Vec<Stop> {
        let is_allowed = |[from, to]: [Vec3; 2]| {
            let samples = (from.distance(to) / self.mesh.spacing() * 2.0).ceil();
            shape.may_pass.is_none_or(|may_pass| {
                (1..samples as u32).all(|sample| may_pass(from.lerp(to, sample as f32 / samples)))
            })
        };
        let (mut kept, mut last_cost) = (vec![stops[0]], 0.0);
        for &[(from, _), stop @ (to, link)] in stops.array_windows() {
            let cost = self.line_cost([from, to]).unwrap_or(f64::INFINITY);
            let shortcut = match kept[..] {
                [.., (before, _), (_, None)] if link.is_none() => (self.line_cost([before, to]))
                    .filter(|&direct| {
                        direct <= (last_cost + cost) * (1.0 + 1e-6) && is_allowed([before, to])
                    }),
                _ => None,
            };
            if shortcut.is_some() {
                kept.pop();
            }
            kept.push(stop);
            last_cost = shortcut.unwrap_or(cost);
        }
        kept
    }

    /// As much of the start of `path` as costs at most `budget`. A link is not begun.
    pub(in crate::mesh) fn cut_short(&self, path: &mut NavPath, mut budget: f32) {
        for index in 1..path.points.len() {
            let end = path.corridor[index];
            if end.cost <= budget {
                budget -= end.cost;
                continue;
            }
            self.cut_segment(path, index, budget);
            break;
        }
        path.add_up_cost();
    }

    /// Ends `path` where the segment to point `index` has cost `budget`. The whole cost is left as it was.
    pub(in crate::mesh) fn cut_segment(&self, path: &mut NavPath, index: usize, budget: f32) {
        let end = path.corridor[index];
        let [from, to] = path.segment_ends(index);
        path.points.truncate(index);
        path.corridor.truncate(index);
        let (mut within, mut beyond) = ((0.0, from, 0.0), if end.is_link() { 0.0 } else { 1.0 });
        while beyond - within.0 > 1e-6 {
            let share = f32::midpoint(within.0, beyond);
            let point = self.beside(from.lerp(to, share), self.mesh.drawn(from.lerp(to, share)));
            let cost = self
                .ground_cost([from, point], 0.0)
                .map(|it| it + self.price([from, point]));
            match cost.map(|cost| cost as f32).filter(|&cost| cost <= budget) {
                Some(cost) => within = (share, point, cost),
                None => beyond = share,
            }
        }
        if within.1 != from {
            path.insert(
                index,
                within.1,
                PathPoint::new(within.1, Segment::Line, within.2),
            );
        }
    }

    fn link_cost(&self, id: LinkId, ends: [Vec3; 2]) -> Option<f32> {
        let link = self
            .mesh
            .link(id)
            .filter(|link| link.admits(self.profile_id))?;
        let is_at = |(stance, end): (Vec3, Vec3)| {
            self.mesh.drawn(stance).distance(self.mesh.drawn(end))
                <= self.start_reach() + self.slack()
                && self.ground_cost([stance, end], 0.0).is_some()
                && self.is_clear(stance, stance)
        };
        (link.ways().any(|way| ends.into_iter().zip(way).all(is_at))).then_some(link.cost)
    }
}

impl PathSurface for MeshSurface<'_> {
    fn segment_cost(&self, path: &NavPath, index: usize) -> Option<f32> {
        let (end, ends) = (path.corridor[index], path.segment_ends(index));
        match (end.segment, end.place) {
            (Segment::Forced, _) => Some(end.cost),
            (_, Place::Cell(_) | Place::Waypoint(_)) => None,
            (Segment::Link(id), _) => self.link_cost(id, ends),
            _ if index == 0 => self.link_stance(ends[0]).map(|_| 0.0),
            _ => Some(self.leaving_cost(ends)? as f32),
        }
    }

    fn cost_tolerance(&self) -> f32 {
        self.slack() as f32 * 64.0
    }

    fn rest_of_segment(
        &self,
        path: &NavPath,
        index: usize,
        point: Vec3,
        committed_to: Option<Place>,
    ) -> Option<f32> {
        match path.corridor[index].segment {
            // It is still on the link that leads to this segment.
            _ if committed_to.is_some() => None,
            Segment::Link(_) | Segment::Forced => Some(0.0),
            Segment::Steps | Segment::Line => {
                self.segment_cost(path, index)?;
                let rest = [point, path.points[index]];
                Some((self.ground_cost(rest, 0.0)? + self.price(rest)) as f32)
            }
        }
    }

    fn start_point(&self, place: Place) -> Option<Vec3> {
        self.locate(place)
    }

    fn trim_start(&self, path: &mut NavPath, _: Place, point: Vec3, _: bool) -> Option<Rebased> {
        let (mesh, at) = (self.mesh, self.mesh.drawn(point));
        let tolerance = (mesh.sites.size * 1e-3).max(self.slack() * 4.0);
        let (index, cost) = (1..path.points.len()).find_map(|index| {
            let ends = path.segment_ends(index);
            let is_on =
                nearest_on_segment(ends.map(|end| mesh.drawn(end)), at).distance(at) <= tolerance;
            let cost = (is_on && !path.corridor[index].is_link())
                .then(|| self.leaving_cost([point, ends[1]]));
            Some((index, cost??))
        })?;
        path.skip_to(index - 1);
        path.points[0] = point;
        path.corridor[0].place = point.into();
        path.corridor[1].cost = cost as f32;
        Some(Rebased::StillCheapest)
    }

    /// A path on a mesh goes by no anchor.
    fn skip_passed_anchor(&self, _: &mut NavPath) {}
}
