//! A waypoint view, with all that has been derived from it.

use std::sync::{Arc, OnceLock};

use super::{
    Kind, Landmarks, Progress, RoadLabels, ViewKey,
    components::{Components, Merger},
    landmarks::{Survey, spread},
    views::{Derived, Source},
};
use crate::{
    map::{Arcs, Drift, GraphView, ProfileId, Revision, Roads, Traveller, WaypointGraph},
    search::{Node, Order, pause},
};

#[derive(Clone)]
pub(crate) struct FastGraph {
    pub view: GraphView,
    components: Arc<OnceLock<Components>>,
}

/// The graph as a point of one profile meets it.
fn roads(graph: &WaypointGraph, profile: ProfileId) -> Roads<'_> {
    let profile = graph.profiles.get(profile).expect("checked by the caller");
    Roads::new(graph, Traveller::point(), profile, None).expect("a point has nothing to get wrong")
}

impl Derived for FastGraph {
    type Map = WaypointGraph;
    type Labels = RoadLabels;

    #[inline]
    fn revision(graph: &WaypointGraph) -> Revision {
        graph.revision
    }

    async fn of(graph: WaypointGraph, key: ViewKey, source: Source<Self>) -> Self {
        let roads = roads(&graph, key.profile);
        Self::caught_up(&roads, source.take(|old| old.view.can_become(&roads))).await
    }

    fn bare(graph: &WaypointGraph, key: ViewKey) -> WaypointGraph {
        graph.at_its_cheapest(key.profile)
    }

    fn drift_from(&self, basis: &Self) -> Drift {
        self.view.drift_from(&basis.view)
    }

    async fn index(
        &self,
        graph: &WaypointGraph,
        budget: usize,
        progress: &Progress,
    ) -> Option<Kind<RoadLabels>> {
        let view = &self.view;
        if let Some(labels) = RoadLabels::build(view, budget, progress).await {
            return Some(Kind::Labels(labels));
        }
        // With nothing special about the traveller, edges are read from the view alone.
        let roads = roads(graph, ProfileId::DEFAULT);
        let directions = if view.is_symmetric().await {
            &[false][..]
        } else {
            &[false, true]
        };
        let survey = Survey {
            nodes: view.nodes(),
            directions: directions
                .iter()
                .map(|&backward| Arcs::new(view, &roads, backward))
                .collect(),
            order: Order::EXACT,
            seeds: spread(view.nodes(), |node| !view.edges(node, false).is_empty()),
        };
        Landmarks::build(survey, budget, progress)
            .await
            .map(Kind::Landmarks)
    }

    fn labels_bytes(labels: &RoadLabels) -> usize {
        labels.bytes()
    }

    fn bytes(&self) -> usize {
        self.view.bytes() + self.components_if_ready().map_or(0, Components::bytes)
    }
}

impl FastGraph {
    /// The view of `roads`, made from an `older` revision of it where there is one.
    async fn caught_up(roads: &Roads<'_>, older: Option<Self>) -> Self {
        let is_new = older.is_none();
        let mut fast = older.unwrap_or_else(|| Self {
            view: GraphView::blank(roads),
            components: Arc::default(),
        });
        if fast.view.catch_up(roads).await {
            fast.components = Arc::default();
        }
        if is_new {
            fast.components().await;
        }
        fast
    }

    pub fn components_if_ready(&self) -> Option<&Components> {
        self.components.get()
    }

    pub async fn components(&self) -> &Components {
        let (view, mut merger, mut one_way) = (&self.view, Merger::default(), Vec::new());
        if self.components.get().is_none() {
            merger.grow_to(view.nodes());
        }
        for from in 0..view.nodes() as Node {
            if let Some(components) = self.components.get() {
                return components;
            }
            for &(to, _) in view.edges(from, false) {
                if view.cost(to, from).is_some() {
                    merger.merge(from, to);
                } else {
                    one_way.push((from, to));
                }
            }
            if from % 1024 == 1023 {
                pause().await;
            }
        }
        self.components.get_or_init(|| merger.finish(one_way))
    }
}
