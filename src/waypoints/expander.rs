//! A waypoint view as a graph to search.

use super::{
    surface::GraphSurface,
    view::{GraphView, ROUNDING_MARGIN},
};
use crate::{
    index::Network,
    model::Surface,
    plan::Edges,
    search::{Cost, Graph, Neighbours, Node, Via},
};

/// The edges of a view, as one traveller pays for them.
#[derive(Clone, Copy)]
pub(super) struct GraphExpander<'a> {
    view: &'a GraphView,
    surface: &'a GraphSurface<'a>,
    /// Follows each edge from its end to its start, for costs *to* where the search began.
    backward: bool,
    pub unit: f32,
}

impl<'a> GraphExpander<'a> {
    pub fn new(view: &'a GraphView, surface: &'a GraphSurface<'a>, backward: bool) -> Self {
        let special = surface
            .special
            .iter()
            .flat_map(|(node, ())| surface.edges(node, false));
        Self {
            view,
            surface,
            backward,
            unit: view.unit(special.map(|(_, cost)| cost)),
        }
    }

    #[inline(always)]
    pub fn in_units(&self, cost: f32) -> Cost {
        (cost * self.unit) as i64 as Cost
    }

    pub fn typical_cost(&self) -> Cost {
        self.in_units(self.view.typical_cost())
    }

    /// No path costs this traveller less than this for each world unit between its ends.
    pub fn min_cost_per_length(&self) -> f32 {
        let special = self.surface.special.iter().flat_map(|(node, ())| {
            let length = move |to| {
                self.surface
                    .position(node)
                    .distance(self.surface.position(to))
            };
            self.surface
                .edges(node, false)
                .map(move |(to, cost)| cost * ROUNDING_MARGIN / length(to))
        });
        special.fold(self.view.min_cost_per_length(), f32::min)
    }
}

impl Graph for GraphExpander<'_> {
    #[inline(always)]
    fn expand(&mut self, node: Node, cost: Cost, _: Via, neighbours: &mut impl Neighbours) {
        self.for_each(
            node,
            #[inline(always)]
            |to, edge, via| neighbours.offer(to, cost + edge, via, node),
        );
    }
}

impl Edges for GraphExpander<'_> {
    fn nodes(&self) -> usize {
        self.view.nodes()
    }

    fn unit(&self) -> f64 {
        self.unit.into()
    }

    fn bucket_width(&self) -> Cost {
        self.typical_cost() / 4
    }

    #[inline(always)]
    fn for_each(&self, node: Node, mut visit: impl FnMut(Node, Cost, Via)) {
        if self.surface.special.get(node).is_some() {
            for (to, edge) in self.surface.edges(node, self.backward) {
                visit(to, self.in_units(edge), Via::EDGE);
            }
        } else {
            let edges = self.view.edges(node, self.backward);
            for &(to, _) in edges {
                self.view.prefetch(to, self.backward);
            }
            for &(to, edge) in edges {
                visit(to, self.in_units(edge), Via::EDGE);
            }
        }
    }
}

/// Every waypoint of a view, to build landmarks on.
pub(super) struct GraphNetwork<'a> {
    pub view: &'a GraphView,
    pub surface: GraphSurface<'a>,
    pub is_symmetric: bool,
}

impl Network for GraphNetwork<'_> {
    fn nodes(&self) -> usize {
        self.view.nodes()
    }

    fn is_symmetric(&self) -> bool {
        self.is_symmetric
    }

    fn has_edges(&self, node: Node) -> bool {
        !self.view.edges(node, false).is_empty()
    }

    fn graph(&self, backward: bool) -> impl Graph + Send {
        GraphExpander::new(self.view, &self.surface, backward)
    }
}
