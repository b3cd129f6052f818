//! A waypoint view, with all that has been derived from it.

use std::sync::{Arc, OnceLock};

use super::{
    clearance::RadiusClass, expander::GraphNetwork, graph::WaypointGraph,
    landmarks::GraphLandmarks, reduction::ContractedCore, surface::GraphSurface, view::GraphView,
};
use crate::{
    index::{Components, Network, Source, UnionFind, View, ViewKey},
    model::{CostChange, ProfileId, Revision, Traveller},
    search::Node,
    task::yield_now,
};

#[derive(Clone)]
pub(crate) struct CachedGraph {
    pub(super) view: GraphView,
    components: Arc<OnceLock<Components>>,
}

/// The graph as the widest traveller that shares a view meets it.
fn surface(graph: &WaypointGraph, profile: ProfileId, class: RadiusClass) -> GraphSurface<'_> {
    let traveller = Traveller::default().with_profile(profile);
    let profile = graph.profiles.get(profile).expect("checked by the caller");
    let mut surface =
        GraphSurface::new(graph, &traveller, profile, None).expect("a point is a valid traveller");
    surface.class = class;
    surface
}

impl View for CachedGraph {
    type Map = WaypointGraph;
    type Reduction = ContractedCore;
    type Repairable = GraphLandmarks;

    #[inline]
    fn revision(graph: &WaypointGraph) -> Revision {
        graph.revision
    }

    async fn of(graph: WaypointGraph, key: ViewKey, source: Source<Self>) -> Self {
        let surface = surface(&graph, key.profile, RadiusClass(key.size_class));
        Self::caught_up(&surface, source.take(|old| old.view.can_become(&surface))).await
    }

    fn terrain_only(graph: &WaypointGraph, key: ViewKey) -> WaypointGraph {
        graph.with_lowest_costs(key.profile)
    }

    fn cost_change_since(&self, indexed_view: &Self) -> CostChange {
        self.view.cost_change_since(&indexed_view.view)
    }

    async fn build_components(&self) {
        self.components().await;
    }

    async fn network<'a>(&'a self, graph: &'a WaypointGraph) -> impl Network {
        GraphNetwork {
            view: &self.view,
            // A point overrides no edge, so costs come from the view alone, whatever its profile.
            surface: surface(graph, ProfileId::DEFAULT, RadiusClass::POINT),
            is_symmetric: self.view.is_symmetric().await,
        }
    }

    /// For four edges a waypoint.
    #[inline]
    fn estimated_bytes(graph: &WaypointGraph) -> usize {
        graph.len() * 104
    }

    fn bytes(&self) -> usize {
        self.view.bytes() + self.components_if_ready().map_or(0, Components::bytes)
    }
}

impl CachedGraph {
    /// The view of `surface`, made from an `older` revision of it where there is one.
    async fn caught_up(surface: &GraphSurface<'_>, older: Option<Self>) -> Self {
        let is_new = older.is_none();
        let mut cached = older.unwrap_or_else(|| Self {
            view: GraphView::blank(surface),
            components: Arc::default(),
        });
        if cached.view.catch_up(surface).await {
            cached.components = Arc::default();
        }
        if is_new {
            cached.components().await;
        }
        cached
    }

    pub(super) fn components_if_ready(&self) -> Option<&Components> {
        self.components.get()
    }

    pub(super) async fn components(&self) -> &Components {
        let view = &self.view;
        let mut sets = UnionFind::default();
        let mut one_way = Vec::new();
        if self.components.get().is_none() {
            sets.grow_to(view.nodes());
        }
        for from in 0..view.nodes() as Node {
            if let Some(components) = self.components.get() {
                return components;
            }
            for &(to, _) in view.edges(from, false) {
                if view.cost(to, from).is_some() {
                    sets.merge(from, to);
                } else {
                    one_way.push((from, to));
                }
            }
            if from % 1024 == 1023 {
                yield_now().await;
            }
        }
        self.components.get_or_init(|| sets.finish(one_way))
    }
}
