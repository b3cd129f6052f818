//! The cheapest path to some targets, by the quickest method that is right for the traveller.

use bevy::prelude::*;

use super::{MeshPlanner, goals::Departure};
use crate::{
    mesh::{
        search::{Form, Targets, Trail},
        view::MeshView,
    },
    model::{MapGeometry, NavPath, PathError},
    plan::{AnyEnd, Edges, End, SearchOptions, hops_back},
    search::OpenListKind,
};

/// The most sites that are expanded to find a way round priced places.
const MAX_PRICED_SEARCH: u32 = 16_384;

impl MeshPlanner<'_> {
    #[inline]
    pub(super) async fn path_to_targets(
        &self,
        view: &MeshView,
        start: Departure,
        targets: &mut Targets<'_>,
        options: SearchOptions<'_>,
    ) -> Result<NavPath, PathError> {
        if !targets.keep_reachable(view, start.spot.polygon) {
            return Err(PathError::Unreachable);
        }
        let straight = match options.is_auto() {
            true => Self::straight_trail(view, start.spot, targets),
            false => Err(false),
        };
        let known = match straight {
            Ok(trail) => Some(start.path(self.surface, view, trail, &targets.list)),
            Err(is_hidden) if options.may_use_index() => {
                self.labelled_path(view, start, targets, is_hidden)
            }
            Err(_) => None,
        };
        let mut path = match known {
            Some(path) => path,
            None => {
                // Boxed, so that it does not enlarge the future of a query that hub labels serve.
                let trail = Box::pin(self.search_view(view, start, targets, options)).await?;
                start.path(self.surface, view, trail, &targets.list)
            }
        };
        let ends = || [start.spot.at, view.mesh.drawn(path.end_point())];
        if view.uniform_cost().is_none()
            && options.is_auto()
            && view.needs_finer_crossings(ends(), path.cost)
        {
            let finer = Box::new(view.with_finer_crossings(ends()));
            if let Ok(trail) = Box::pin(self.search_view(&finer, start, targets, options)).await {
                let other = start.path(self.surface, &finer, trail, &targets.list);
                path = std::cmp::min_by(path, other, |a, b| a.cost.total_cmp(&b.cost));
            }
        }
        // The sites know nothing of ground that is excluded from just this search.
        match self.surface.prices.is_empty() || view.has_exclusions {
            true => Ok(path),
            false => Ok(Box::pin(self.round_prices(path, targets, options)).await),
        }
    }

    async fn search_view(
        &self,
        view: &MeshView,
        start: Departure,
        targets: &mut Targets<'_>,
        options: SearchOptions<'_>,
    ) -> Result<Trail, PathError> {
        targets.place(view);
        if !options.is_auto() {
            let mut search = self.context.cache.searches.lease();
            return view
                .search_corners(&mut search, start.spot, targets, options)
                .await;
        }
        let bounds = options
            .may_use_index()
            .then(|| self.corner_bounds(view, targets));
        let mut scratch = self.context.cache.scratch.lease();
        let intervals = &mut scratch.reduction.intervals;
        intervals
            .search(
                view,
                start.spot,
                targets,
                bounds.flatten(),
                options.settings,
            )
            .await
    }

    /// The cheaper of `direct`, which takes no notice of prices, and a path over the sites that does.
    async fn round_prices(
        &self,
        direct: NavPath,
        targets: &Targets<'_>,
        options: SearchOptions<'_>,
    ) -> NavPath {
        let surface = self.surface;
        let is_priced =
            (1..direct.points.len()).any(|index| surface.price(direct.segment_ends(index)) > 0.0);
        let Some(first) = surface.anchor_at(direct.points[0]).filter(|_| is_priced) else {
            return direct;
        };
        let ends = self.sites_of(targets);
        if ends.is_empty() {
            return direct;
        }
        let (mut graph, mut search) = (self.site_graph(false), self.context.cache.searches.lease());
        let edges = graph;
        let settings = &crate::search::SearchSettings {
            node_budget: Some(MAX_PRICED_SEARCH),
            ..default()
        };
        let options = SearchOptions {
            settings,
            custom: None,
            ..options
        };
        search.reset(edges.nodes(), OpenListKind::EXACT);
        search.limit_cost((f64::from(direct.cost) * 1.1 * edges.unit()) as u64);
        let target = AnyEnd::new(&ends, crate::plan::estimate_to(&edges, &ends));
        let Ok(last) = options.run(&mut search, first, &mut graph, &target).await else {
            return direct;
        };
        let mut hops: Vec<_> = hops_back(self, &search, last, false).collect();
        hops.reverse();
        let end = ends[crate::plan::end_on(&ends, last)];
        let path = NavPath {
            goal_index: end.index,
            method: options.method(),
            expanded: direct.expanded.saturating_add(search.expanded()),
            ..surface.path_along(first, &hops, [direct.points[0], end.point], default())
        };
        let is_open =
            |index| crate::model::PathSurface::segment_cost(surface, &path, index).is_some();
        if path.cost < direct.cost && (1..path.points.len()).all(is_open) {
            path
        } else {
            direct
        }
    }

    /// The nodes that stand for targets: the anchor of a point, and all that are in a disc.
    fn sites_of(&self, targets: &Targets) -> Vec<End> {
        let (surface, mut ends) = (self.surface, Vec::new());
        for target in &targets.list {
            let end = |node, point| End {
                node,
                point,
                index: target.index,
            };
            if target.radius == 0.0 {
                ends.extend(
                    surface
                        .anchor_at(target.point)
                        .map(|node| end(node, target.point)),
                );
                continue;
            }
            let reach = match target.form {
                Form::Circle => target.radius + surface.mesh.sites.size * 2.0,
                Form::Line(_) => continue,
                _ => target.radius,
            };
            for node in self.nodes_between(target.point, [0.0, reach]) {
                let is_inside = |&point: &Vec3| {
                    surface.mesh.separation(point, target.point) <= (0, reach as f32)
                        && targets
                            .condition
                            .is_none_or(|meets| meets(point, target.index))
                };
                ends.extend(
                    surface
                        .stance(node)
                        .filter(is_inside)
                        .map(|point| end(node, point)),
                );
            }
        }
        ends
    }
}
