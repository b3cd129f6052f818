//! A waypoint view, with all that has been derived from it.

use std::sync::{Arc, OnceLock};

use super::{
    components::{Components, Merger},
    views::Measured,
};
use crate::{
    map::{GraphView, Roads},
    search::{Node, pause},
};

#[derive(Clone)]
pub(crate) struct FastGraph {
    pub view: GraphView,
    components: Arc<OnceLock<Components>>,
}

impl Measured for FastGraph {
    fn bytes(&self) -> usize {
        self.view.bytes() + self.components_if_ready().map_or(0, Components::bytes)
    }
}

impl FastGraph {
    /// The view of `roads`, made from an `older` revision of it where there is one.
    pub async fn of(roads: &Roads<'_>, older: Option<Self>) -> Self {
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
                // The way back is listed at both ends; a hub's list is the one to leave alone.
                let (there, here) = (view.edges(to, false), view.edges(from, true));
                let (edges, other) = if there.len() <= here.len() {
                    (there, from)
                } else {
                    (here, to)
                };
                if edges.iter().any(|&(end, _)| end == other) {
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
