//! Fleeing: of the paths that come least near any threat, the cheapest.
//!
//! A *gap* is kept by taking a disc round each threat out of the view. The widest that leaves a way is found
//! by bisection.

use bevy::{math::DVec2, prelude::*};

use super::{MeshPlanner, goals::Departure, regions::Region};
use crate::{
    mesh::{
        inflate::around_circle,
        search::{Target, Targets},
        tiling::Spot,
        view::{Exclusion, MeshView},
    },
    model::{NavPath, PathError},
    plan::{SearchOptions, Threats, rounding},
    task::yield_now,
};

/// The widest gap is found to within this share of the gap at the start.
const GAP_PRECISION: f64 = 0.01;

/// With more threats than this, the notches between their circles are not searched for.
const MAX_PAIRED: usize = 64;

/// Among several threats the farthest point may be anywhere, and is looked for at up to this many along each edge.
const SAMPLES_PER_EDGE: f64 = 8.0;

impl MeshPlanner<'_> {
    fn gap_at(&self, threats: &Threats, point: Vec3) -> f64 {
        threats.gap(self.context.map, point).into()
    }

    fn gap_on(&self, threats: &Threats, path: &NavPath) -> f64 {
        let walked = (1..path.points.len()).filter(|&index| !path.corridor[index].is_link());
        let gaps = walked.map(|index| {
            threats
                .line_gap(self.context.map, path.segment_ends(index))
                .into()
        });
        gaps.fold(self.gap_at(threats, path.end_point()), f64::min)
    }

    /// The ground within `gap` of any threat. A start that is just that far off is not on it.
    fn within_gap(&self, start: Departure, points: &[(u32, Vec3)], gap: f64) -> Vec<Exclusion> {
        let mesh = self.context.map;
        let radius = gap * (1.0 - 1e-6) - self.surface.slack() * 8.0;
        let disc = |&(_, threat): &(u32, Vec3)| Exclusion {
            outline: around_circle(mesh.drawn(threat), radius, start.spot.at),
            ground: mesh.ground_under(threat),
        };
        points
            .iter()
            .filter(|_| radius > 0.0 && radius.is_finite())
            .map(disc)
            .collect()
    }

    /// All that is more than `distance` from every threat.
    fn safety<'a>(
        &'a self,
        view: &MeshView,
        start: Departure,
        (threats, points): (&'a Threats, &[(u32, Vec3)]),
        distance: f32,
    ) -> Region<'a> {
        let (mesh, surface) = (self.context.map, self.surface);
        let radius = f64::from(distance) * (1.0 + 2e-6) + surface.slack() * 6.0;
        let circles: Vec<_> = points
            .iter()
            .filter_map(|it| Target::circle(mesh, it.1, radius))
            .collect();
        let mut notches = Targets::default();
        for (nth, one) in circles
            .iter()
            .enumerate()
            .filter(|_| circles.len() <= MAX_PAIRED)
        {
            for other in &circles[..nth] {
                let (middle, across) = (
                    one.at.midpoint(other.at),
                    (other.at - one.at).perp().normalize_or_zero() * radius,
                );
                for at in one.rim_on([middle - across, middle + across]) {
                    let point = surface.beside(one.point, at);
                    if let Some(spot) = view.stand(surface, point, 0.0) {
                        notches.add_point(view, spot, point, 0);
                    }
                }
            }
        }
        let everywhere = Target::disc(
            mesh,
            start.point,
            mesh.base.frame().bounds.size().length(),
            0,
        );
        let mut outline = circles;
        outline.extend(notches.list);
        outline.extend(everywhere.iter().flat_map(|disc| self.round_occupied(disc)));
        let condition = move |point, _| {
            threats.gap(mesh, point) - rounding(point, distance) > distance
                && self.may_end_at(point)
        };
        let mut region = Region {
            outline,
            condition: Box::new(condition),
        };
        region.add_start_and_exits(view, start, |_| Some(0));
        region
    }

    /// `points` are the goal's, each with its index.
    pub(super) async fn flee(
        &self,
        view: &MeshView,
        start: Departure,
        points: &[(u32, Vec3)],
        distance: f32,
        options: SearchOptions<'_>,
    ) -> Result<NavPath, PathError> {
        let threats = Threats::new(points);
        let safety = self.safety(view, start, (&threats, points), distance);
        let mut best = self
            .path_round_zones(view, start, &safety, &[], options)
            .await?;
        let start_gap = self
            .gap_at(&threats, view.point(start.spot))
            .min(distance.into());
        let (mut kept, mut too_wide) = (self.gap_on(&threats, &best), start_gap);
        let (mut gap, mut precision) = (start_gap, start_gap * 1e-5 + self.surface.slack() * 16.0);
        while too_wide - kept > precision {
            let excluded = self.within_gap(start, points, gap);
            match self
                .path_round_zones(view, start, &safety, &excluded, options)
                .await
            {
                Ok(path) => {
                    kept = gap.max(self.gap_on(&threats, &path));
                    best = NavPath {
                        expanded: path.expanded.saturating_add(best.expanded),
                        ..path
                    };
                }
                Err(PathError::Unreachable) => too_wide = gap,
                Err(error) => return Err(error),
            }
            precision = precision.max(start_gap * GAP_PRECISION);
            gap = kept.midpoint(too_wide);
        }
        Ok(best)
    }

    /// The path to the farthest point from all threats that can be reached without first coming nearer.
    pub(super) async fn farthest(
        &self,
        view: &MeshView,
        start: Departure,
        points: &[(u32, Vec3)],
        options: SearchOptions<'_>,
    ) -> Result<NavPath, PathError> {
        let (threats, here) = (Threats::new(points), view.point(start.spot));
        let start_gap = self.gap_at(&threats, here);
        let carved = view
            .without(self.surface, &self.within_gap(start, points, start_gap))
            .await;
        let (view, spot) = match carved.stand(self.surface, here, self.surface.slack() * 16.0) {
            Some(spot) => (&carved, spot),
            None => (view, start.spot),
        };
        let (tiling, reaches) = (&view.tiling, view.reach_from(spot.polygon));
        let tie = self.surface.slack() * 32.0;
        let mut farthest = vec![(start_gap, spot)];
        for tile in (0..tiling.tiles.len() as u32).filter(|_| view.has_exclusions) {
            for polygon in tiling.polygons_of(tile).filter(|&polygon| reaches(polygon)) {
                for (_, [from, to]) in tiling.sides(polygon) {
                    let most = if points.len() == 1 {
                        1.0
                    } else {
                        SAMPLES_PER_EDGE
                    };
                    let samples = (from.distance(to) / view.mesh.sites.size)
                        .ceil()
                        .clamp(1.0, most);
                    for sample in 0..samples as u32 {
                        let at: DVec2 = from.lerp(to, f64::from(sample) / samples);
                        let spot = Spot { polygon, at };
                        let gap = self.gap_at(&threats, view.point(spot));
                        if gap > farthest[0].0 + tie {
                            farthest.clear();
                        }
                        if farthest.first().is_none_or(|best| gap >= best.0 - tie) {
                            farthest.push((gap, spot));
                        }
                    }
                }
            }
            yield_now().await;
        }
        let mut targets = Targets::default();
        for &(_, spot) in &farthest {
            targets.add_point(view, spot, view.point(spot), 0);
        }
        let path = self
            .path_to_targets(view, Departure { spot, ..start }, &mut targets, options)
            .await?;
        // It may have found another storey.
        Ok(NavPath {
            partial: farthest[0].0.is_finite(),
            ..path
        })
    }
}
