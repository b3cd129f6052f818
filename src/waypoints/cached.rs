//! A waypoint view, with all that has been derived from it.

use std::sync::{Arc, OnceLock};

use super::{
    core_labels::CoreLabels, expander::GraphExpander, graph::WaypointGraph, surface::GraphSurface,
    view::GraphView,
};
use crate::{
    index::{
        Components, IndexKind, LandmarkInput, Landmarks, Progress, Source, UnionFind, View,
        ViewKey, spread,
    },
    model::{CostChange, ProfileId, Revision, Traveller},
    search::{Node, OpenListKind},
    task::yield_now,
};

#[derive(Clone)]
pub(crate) struct CachedGraph {
    pub view: GraphView,
    components: Arc<OnceLock<Components>>,
}

/// The graph as a point of one profile meets it.
fn surface(graph: &WaypointGraph, profile: ProfileId) -> GraphSurface<'_> {
    let traveller = Traveller::default().with_profile(profile);
    let profile = graph.profiles.get(profile).expect("checked by the caller");
    GraphSurface::new(graph, &traveller, profile, None).expect("a point has nothing to get wrong")
}

impl View for CachedGraph {
    type Map = WaypointGraph;
    type Labels = CoreLabels;

    #[inline]
    fn revision(graph: &WaypointGraph) -> Revision {
        graph.revision
    }

    async fn of(graph: WaypointGraph, key: ViewKey, source: Source<Self>) -> Self {
        let surface = surface(&graph, key.profile);
        Self::caught_up(&surface, source.take(|old| old.view.can_become(&surface))).await
    }

    fn terrain_only(graph: &WaypointGraph, key: ViewKey) -> WaypointGraph {
        graph.with_lowest_costs(key.profile)
    }

    fn cost_change_since(&self, indexed_view: &Self) -> CostChange {
        self.view.cost_change_since(&indexed_view.view)
    }

    async fn index(
        &self,
        graph: &WaypointGraph,
        budget: usize,
        progress: &Progress,
    ) -> Option<IndexKind<CoreLabels>> {
        let view = &self.view;
        if let Some(labels) = CoreLabels::build(view, budget, progress).await {
            return Some(IndexKind::Labels(labels));
        }
        // With nothing special about the traveller, edges are read from the view alone.
        let surface = surface(graph, ProfileId::DEFAULT);
        let directions = if view.is_symmetric().await {
            &[false][..]
        } else {
            &[false, true]
        };
        let survey = LandmarkInput {
            nodes: view.nodes(),
            directions: directions
                .iter()
                .map(|&backward| GraphExpander::new(view, &surface, backward))
                .collect(),
            open_list_kind: OpenListKind::EXACT,
            seeds: spread(view.nodes(), |node| !view.edges(node, false).is_empty()),
        };
        Landmarks::build(survey, budget, progress)
            .await
            .map(IndexKind::Landmarks)
    }

    fn labels_bytes(labels: &CoreLabels) -> usize {
        labels.bytes()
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

    pub fn components_if_ready(&self) -> Option<&Components> {
        self.components.get()
    }

    pub async fn components(&self) -> &Components {
        let (view, mut sets, mut one_way) = (&self.view, UnionFind::default(), Vec::new());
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
