//! The rules of a turn. A place that is a zone, or occupied, is the square of its site.

use bevy::prelude::*;

use super::{MeshPlanner, goals::Departure, regions::Region};
use crate::{
    mesh::{
        geometry::{Bounds, clipped},
        search::Form,
        view::{Exclusion, MeshView},
    },
    model::{MapGeometry, NavPath, PathError, SteppingSurface, Surface, edges},
    plan::SearchOptions,
    search::Node,
};

/// A path keeps this share of the spacing from a zone, so that an agent that follows it does not stray in.
const MARGIN: f64 = 0.05;

/// It also keeps this share of the spacing from the zone's own point, which may lie at the edge of the square.
const CORE: f64 = 0.3;

struct Zone {
    node: Node,
    point: Vec3,
    /// With its margin.
    bounds: Bounds,
}

impl MeshPlanner<'_> {
    /// Those that a path from `start` may not pass through. None has a margin that covers an end.
    fn zones(&self, start: Departure, region: &Region) -> Vec<Zone> {
        let mesh = self.context.map;
        let mut nodes: Vec<_> = self
            .context
            .rules
            .stops()
            .filter(|&node| node != mesh.site_at(start.point))
            .collect();
        nodes.sort_unstable();
        let points = region.outline.iter().filter(|it| it.form == Form::Point);
        let ends = points.map(|target| target.at).chain([start.spot.at]);
        let zone = |node| {
            let square = mesh.sites.bounds(node);
            let gaps = ends
                .clone()
                .map(|end| (square.min - end).max(end - square.max).max_element());
            let margin = gaps
                .filter(|&gap| gap >= 0.0)
                .fold(mesh.sites.size * MARGIN, f64::min);
            let bounds = square.grown((margin - self.surface.slack() * 4.0).max(0.0));
            Zone {
                node,
                point: mesh.site_point(node),
                bounds,
            }
        };
        let core = |&place| {
            let point = self.surface.locate(place)?;
            let (node, bounds) = (
                mesh.site_at(point),
                Bounds::around(mesh.drawn(point), mesh.sites.size * CORE),
            );
            let sticks_out = !bounds
                .corners()
                .iter()
                .all(|&corner| mesh.sites.bounds(node).contains(corner));
            let covers_an_end = ends
                .clone()
                .any(|end| bounds.grown(self.surface.slack() * 4.0).contains(end));
            (sticks_out && !covers_an_end && nodes.binary_search(&node).is_ok()).then_some(Zone {
                node,
                point,
                bounds,
            })
        };
        let mut zones: Vec<_> = nodes
            .iter()
            .copied()
            .map(zone)
            .chain(self.context.traveller.zones.iter().filter_map(core))
            .collect();
        zones.sort_by_key(|zone| zone.node);
        zones
    }

    /// Whether a path goes through a zone, and does not end in it.
    fn passes(&self, path: &NavPath, zone: &Zone) -> bool {
        let mesh = self.context.map;
        let crosses = |index| {
            let [from, to] = path.segment_ends(index);
            let line = [from, to].map(|end| mesh.drawn(end));
            !path.corridor[index].is_link()
                && Bounds::of(line).touches(zone.bounds)
                && !clipped(line.to_vec(), edges(zone.bounds.corners().into_iter()), 0.0).is_empty()
                && mesh
                    .separation(
                        Segment3d::new(from, to).closest_point(zone.point),
                        zone.point,
                    )
                    .0
                    == 0
        };
        zone.node != mesh.site_at(path.end_point()) && (1..path.points.len()).any(crosses)
    }

    /// The cheapest path to a region that keeps off `exclusions`, and passes through no zone.
    pub(super) async fn path_round_zones(
        &self,
        view: &MeshView,
        start: Departure,
        region: &Region<'_>,
        exclusions: &[Exclusion],
        options: SearchOptions<'_>,
    ) -> Result<NavPath, PathError> {
        let mesh = self.context.map;
        let direct = self
            .path_to_region(view, start, (region, |_| true), exclusions, options)
            .await?;
        let zones = self.zones(start, region);
        if !zones.iter().any(|zone| self.passes(&direct, zone)) {
            return Ok(direct);
        }
        // A path either keeps out of all the zones, or ends in one.
        let may_end_in = |zone: &&Zone| {
            region
                .outline
                .iter()
                .any(|target| target.has_edge_in(mesh.sites.bounds(zone.node)))
        };
        let mut best: Result<NavPath, _> = Err(PathError::Unreachable);
        let mut lasts: Vec<_> = std::iter::once(None)
            .chain(zones.iter().filter(may_end_in).map(|zone| Some(zone.node)))
            .collect();
        lasts.dedup();
        for last in lasts {
            let least = last
                .filter(|_| view.ways.list.is_empty())
                .map_or(0.0, |node| {
                    let Bounds { min, max } = mesh.sites.bounds(node);
                    start.spot.at.clamp(min, max).distance(start.spot.at) * f64::from(view.costs[0])
                });
            if best
                .as_ref()
                .is_ok_and(|best| f64::from(best.cost) <= least)
            {
                continue;
            }
            let mut excluded = exclusions.to_vec();
            excluded.extend(
                zones
                    .iter()
                    .filter(|zone| Some(zone.node) != last)
                    .map(|zone| Exclusion {
                        outline: zone.bounds.corners().to_vec(),
                        ground: mesh.site_ground(zone.node),
                    }),
            );
            let is_wanted = |point| last.is_none_or(|last| mesh.site_at(point) == last);
            match self
                .path_to_region(view, start, (region, is_wanted), &excluded, options)
                .await
            {
                Ok(path) if best.as_ref().is_ok_and(|best| best.cost <= path.cost) => {}
                Ok(path) => best = Ok(path),
                Err(PathError::Unreachable) => {}
                Err(error) => return Err(error),
            }
        }
        best
    }

    /// Whether the traveller can step between the sites of all the squares that a path passes through.
    pub(super) fn keeps_to_sites(&self, path: &NavPath) -> bool {
        let surface = self.surface;
        let nodes: Vec<_> = surface
            .places_along(path)
            .into_iter()
            .filter_map(|place| surface.node_of(place))
            .collect();
        let links = if path.links().next().is_some() {
            surface.link_steps()
        } else {
            Vec::new()
        };
        nodes.array_windows().all(|&[from, to]| {
            from == to
                || surface.exits(from).contains(&to)
                || links.iter().any(|link| (link.from, link.to) == (from, to))
        })
    }

    /// Cuts a path where it has cost `budget`, or as little sooner as leaves it on no occupied place.
    pub(super) fn cut_short_of_occupied(&self, path: &mut NavPath, budget: f32) {
        self.surface.cut_short(path, budget);
        let step = self.context.map.spacing() * self.context.handle.view.costs[0] / 4.0;
        while budget.is_finite() && path.points.len() > 1 && !self.may_end_at(path.end_point()) {
            let before = path.points.len();
            let budget = (path.cost - step).min(path.cost.next_down()).max(0.0);
            self.surface.cut_short(path, budget);
            if budget == 0.0 && path.points.len() == before {
                break;
            }
        }
    }
}
