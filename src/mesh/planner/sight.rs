//! Goals that are met only where nothing hides their place. A path comes into sight at the edge of a shadow,
//! or of the goal's range.

use bevy::{math::DVec2, prelude::*};

use super::{MeshPlanner, goals::Departure, regions::Region};
use crate::{
    index::ViewKey,
    mesh::{geometry::compass, search::Target, view::MeshView},
    model::{Goal, NavPath, PathError, PathPoint, Segment, SteeringSurface, TacticalSurface},
    plan::SearchOptions,
    task::yield_now,
};

/// How far inside a shadow's edge an end lies, in the frame's slack, so that it still sees when rounded.
const INSET: f64 = 6.0;

/// An agent may stop this share of the spacing from the end of its path, and should see from there too.
const LEEWAY: f64 = 0.06;

impl MeshPlanner<'_> {
    /// `points` are the goal's, each with its index.
    pub(super) async fn path_into_sight(
        &self,
        view: &MeshView,
        start: Departure,
        points: &[(u32, Vec3)],
        distance: f32,
        options: SearchOptions<'_>,
    ) -> Result<NavPath, PathError> {
        let (mesh, traveller) = (self.context.map, self.context.traveller);
        let sights: Vec<_> = points
            .iter()
            .map(|&(_, point)| self.surface.sight_of(traveller, point))
            .collect();
        let position = |index| points.partition_point(|&(own, _)| own < index);
        let discs: Vec<_> = (points.iter())
            .filter_map(|&(index, point)| Target::disc(mesh, point, distance.into(), index))
            .collect();
        let condition = |point, index| self.may_end_at(point) && sights[position(index)](point);
        let index_at = |point| {
            let is_met = |disc: &&Target| disc.holds(mesh, point) && condition(point, disc.index);
            discs.iter().find(is_met).map(|disc| disc.index)
        };
        let mut region = Region {
            outline: Vec::new(),
            condition: Box::new(condition),
        };
        region.add_start_and_exits(view, start, index_at);
        if index_at(start.point).is_none() {
            for disc in &discs {
                self.add_shadow_edges(disc, &mut region.outline).await;
                yield_now().await;
            }
            // These serve a range that is too short for a body to get within.
            let exact = self.targets(view, &Goal::any_of(points.iter().map(|it| it.1)));
            let exact = exact.into_iter().flat_map(|targets| targets.list);
            region.outline.extend(exact.map(|target| Target {
                index: points[target.index as usize].0,
                ..target
            }));
        }
        let mut path = self
            .path_round_zones(view, start, &region, &[], options)
            .await?;
        let index = path.goal_index;
        if let Some(disc) = discs.iter().find(|disc| disc.index == index) {
            self.step_out_of_shadow(&mut path, disc, |point| condition(point, index));
        }
        path.sight_target = Some(points[position(index)].1);
        Ok(path)
    }

    /// Adds the outline of what sees the centre of a disc from within it.
    async fn add_shadow_edges(&self, disc: &Target, outline: &mut Vec<Target>) {
        let context = &self.context;
        let (mesh, viewer) = (
            context.map,
            self.surface.viewer_of(context.traveller, disc.point),
        );
        let key = ViewKey {
            profile: viewer.profile_id,
            size_class: 0,
        };
        let shared = context
            .cache
            .views
            .get(mesh, key, context.memory_budget, false)
            .await
            .view;
        let patched;
        let view = match viewer.has_shared_walls() {
            true => &*shared,
            false => {
                patched = shared.patched(&viewer).await;
                &patched
            }
        };
        // A place just inside a wall is seen by whoever sees the wall there.
        let is_on_storey = |&spot: &_| mesh.is_level_with(view.point(spot), disc.point);
        let reach = (viewer.wall_reach(disc.point).unwrap_or(0.0)).max(mesh.sites.size);
        let eye = (view.stand(&viewer, disc.point, viewer.goal_reach())).or_else(|| {
            view.tiling
                .near(disc.at, reach)
                .into_iter()
                .find(is_on_storey)
        });
        let Some(eye) = eye else {
            return;
        };
        let (edges, farthest) = view.shadow_edges(eye, disc.radius + reach);
        for line in edges {
            let inward = (line[1] - line[0]).perp().normalize() * viewer.slack() * INSET;
            outline.extend(disc.part_of(line.map(|end| end + inward)));
        }
        let seen = Target {
            radius: disc.radius.min(farthest + reach),
            ..*disc
        };
        outline.extend((seen.radius == disc.radius).then_some(seen));
        outline.extend(self.round_occupied(&seen));
    }

    /// Takes a path that ends on the edge of a shadow a little farther, if there is room.
    fn step_out_of_shadow(&self, path: &mut NavPath, disc: &Target, sees: impl Fn(Vec3) -> bool) {
        let (mesh, surface, end) = (self.context.map, self.surface, path.end_point());
        let [.., before, _] = path.points[..] else {
            return;
        };
        let at = mesh.drawn(end);
        let is_safe = |at: DVec2, leeway: f64| {
            let mut around = compass()
                .take(4)
                .map(|side| surface.beside(end, at + side * leeway));
            around.all(|point| sees(point) || !surface.is_passable(point))
        };
        let ahead = (at - mesh.drawn(before)).normalize_or(DVec2::X);
        let mut headings: Vec<_> = compass().chain([ahead]).collect();
        headings.sort_by(|a, b| b.dot(ahead).total_cmp(&a.dot(ahead)));
        let step = |offset: DVec2, leeway| {
            let point = surface.beside(end, at + offset);
            let cost = surface.line_cost([end, point])?;
            (disc.holds(mesh, point) && sees(point) && is_safe(at + offset, leeway))
                .then_some((point, cost))
        };
        // A narrow beam of sight has room for less.
        let leeways = [1.0, 0.5, 0.25]
            .map(|share| mesh.sites.size * LEEWAY * share)
            .into_iter();
        let mut further = leeways
            .take_while(|&leeway| !is_safe(at, leeway))
            .filter_map(|leeway| {
                headings
                    .iter()
                    .find_map(|&heading| step(heading * leeway * 1.6, leeway))
            });
        if let Some((point, cost)) = further.next() {
            path.insert(
                path.points.len(),
                point,
                PathPoint::new(point, Segment::Line, cost as f32),
            );
            path.add_up_cost();
        }
    }
}
