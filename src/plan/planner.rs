//! What answering a question needs from a map, whichever kind it is.

use std::sync::Arc;

use bevy::prelude::*;

use super::search_options::SearchOptions;
use crate::{
    grid::{GridView, LinkEdges},
    model::{MapExtent, NavPath, PathError, Place},
    nav_graph::SearchCache,
    search::{Cost, Node, Search},
};

/// A node, and the world point that a route starts or ends at when it uses it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct End {
    pub node: Node,
    pub point: Vec3,
    /// Which of the goal's places it serves.
    pub index: u32,
}

/// What a map makes of a place.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Located {
    pub point: Vec3,
    pub is_inside: bool,
    /// The node by which it is left or reached, unless it is blocked.
    pub node: Option<Node>,
}

/// What is known, without a search, about whether a route exists.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Connectivity {
    Connected,
    Disconnected,
    /// Labels have not been built since the last edit.
    Unlabelled,
    /// Labels cannot tell, since this traveller's map is not quite the view.
    Unknown,
}

/// A map as one traveller meets it, with its view.
pub(crate) trait Planner {
    fn extent(&self) -> MapExtent;

    fn cache(&self) -> &SearchCache;

    /// `None` if the place means nothing on this map.
    fn locate(&self, place: Place) -> Option<Located>;

    /// Whether a route may end exactly on `point`, by way of `node`.
    fn fits(&self, node: Node, point: Vec3) -> bool;

    /// Where a route that gets no nearer to `target` than `node` should end.
    fn partial_end(&self, node: Node, target: Vec3) -> Vec3;

    fn position(&self, node: Node) -> Vec3;

    /// How far apart two points are: first in floors, then in world units.
    fn gap(&self, from: Vec3, to: Vec3) -> (u32, f32);

    /// The open nodes from which one step would lead onto `place`.
    fn next_to(&self, place: Place) -> Vec<Node>;

    /// Open nodes that include the first that any route meets after crossing the circle of
    /// `distance` round `centre`. With `filled`, all those inside it too.
    fn near_circle(&self, centre: Vec3, distance: f32, filled: bool) -> Vec<Node>;

    fn open_nodes(&self) -> impl Iterator<Item = Node>;

    /// The open node nearest a point, whatever can reach it.
    fn nearest_open(&self, point: Vec3) -> Option<Node>;

    fn connectivity(&self, start: Node, ends: &[End]) -> Connectivity;

    /// Builds the labels that [`Self::connectivity`] reads.
    async fn label_components(&self);

    /// Counts nodes expanded for want of labels. Returns whether labelling has become worth its cost.
    fn should_relabel(&self, expanded: usize) -> bool;

    /// Whether a glance shows that the ends are shut in and `start` is not, where labels cannot tell.
    fn is_enclosed(&self, _start: End, _ends: &[End]) -> bool {
        false
    }

    /// Every open node up to some small distance from `target`, whatever can reach it.
    fn close_by(&self, _wish: Vec3) -> Vec<Node> {
        Vec::new()
    }

    /// Nodes that can be reached from `start` and include the farthest from any one point, if the
    /// labels know.
    async fn extremes(&self, _start: Node) -> Option<Vec<Node>> {
        None
    }

    /// Nodes that can be reached from `start` and include the nearest to `target`, if the labels know.
    async fn near_in_component(&self, start: Node, target: Vec3) -> Option<Vec<Node>>;

    /// The route to whichever end is cheapest, and that end's position in `ends`.
    async fn search(
        &self,
        start: End,
        ends: &[End],
        options: SearchOptions<'_>,
    ) -> Result<(NavPath, usize), PathError>;

    /// Runs Dijkstra's algorithm in `search`, keeping what it explores. Returns the number of its
    /// units in a cost of 1.
    async fn dijkstra(
        &self,
        search: &mut Search,
        sources: &[(Node, f32)],
        budget: f32,
        backward: bool,
    ) -> f64;

    /// The node that a flood reached `node` from, and whether by a step of a grid.
    fn parent(&self, search: &Search, node: Node) -> (Node, bool);

    /// The view, if this is a grid and the traveller's map differs from it nowhere.
    fn bare_grid(&self) -> Option<&GridView> {
        None
    }

    fn link_edges(&self) -> Arc<LinkEdges> {
        Arc::default()
    }

    #[inline]
    fn start(&self, place: Place) -> Result<End, PathError> {
        match self.locate(place) {
            Some(Located {
                point,
                node: Some(node),
                ..
            }) => Ok(End {
                node,
                point,
                index: 0,
            }),
            Some(Located {
                is_inside: true, ..
            }) => Err(PathError::StartBlocked(place)),
            _ => Err(PathError::StartOutside {
                place,
                map: self.extent(),
            }),
        }
    }
}

use crate::model::BUDGET_SLACK;

/// Sets `search` going from `sources`, as far as `budget`, with `unit` units to a cost of 1.
pub(crate) fn begin_dijkstra(search: &mut Search, sources: &[(Node, f32)], budget: f32, unit: f64) {
    search.keep_explored();
    search.limit_cost((f64::from(budget) * BUDGET_SLACK * unit) as Cost);
    for &(node, cost) in sources {
        search.start_at(node, (f64::from(cost) * unit) as Cost);
    }
}

/// Evaluates `$body`, in an async context, with `$planner` as the navigator's [`Planner`].
macro_rules! with_planner {
    ($navigator:expr, $start:expr, $planner:ident => $body:expr) => {{
        let nav = $navigator.nav;
        let surface = $navigator.surface($start)?;
        let (key, budget) = (surface.view_key(), nav.memory_budget);
        let wants_index = $navigator.uses_indexes;
        match &surface {
            $crate::nav_graph::MapSurface::Grid(ground) => {
                let cached = nav
                    .cache
                    .grids
                    .get(ground.grid, key, budget, wants_index)
                    .await;
                let $planner = $crate::grid::GridPlanner::new(nav, ground, &cached);
                $body
            }
            $crate::nav_graph::MapSurface::Graph(roads) => {
                let cached = nav
                    .cache
                    .graphs
                    .get(roads.graph, key, budget, wants_index)
                    .await;
                let $planner = $crate::waypoints::GraphPlanner::new(nav, roads, &cached);
                $body
            }
        }
    }};
}
pub(crate) use with_planner;
