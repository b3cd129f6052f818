//! What answering a question needs from a map, whichever kind it is.

use std::sync::Arc;

use bevy::prelude::*;

use super::{MapExtent, NavPath, PathError, searching::Approach};
use crate::{
    accel::Workshop,
    map::{Crossings, GridView, Place},
    search::{Cost, Node, Search},
};

/// A node, and the world point that a route starts or ends at when it uses it.
#[derive(Clone, Copy, Debug)]
pub(super) struct End {
    pub node: Node,
    pub point: Vec3,
    /// Which of the goal's places it serves.
    pub index: u32,
}

/// What a map makes of a place.
#[derive(Clone, Copy, Debug)]
pub(super) struct Located {
    pub point: Vec3,
    pub is_inside: bool,
    /// The node by which it is left or reached, unless it is blocked.
    pub node: Option<Node>,
}

/// What is known, without a search, about whether a route exists.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Verdict {
    Joined,
    Apart,
    /// Labels have not been built since the last edit.
    Unlabelled,
    /// Labels cannot tell, since this traveller's map is not quite the view.
    Unknown,
}

/// A map as one traveller meets it, with its view.
pub(super) trait Board {
    fn extent(&self) -> MapExtent;

    fn workshop(&self) -> &Workshop;

    /// `None` if the place means nothing on this map.
    fn locate(&self, place: Place) -> Option<Located>;

    /// Whether a route may end exactly on `point`, by way of `node`.
    fn fits(&self, node: Node, point: Vec3) -> bool;

    /// Where a route that gets no nearer to `wish` than `node` should end.
    fn settle(&self, node: Node, wish: Vec3) -> Vec3;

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

    fn verdict(&self, start: Node, ends: &[End]) -> Verdict;

    /// Builds the labels that [`Self::verdict`] reads.
    async fn label(&self);

    /// Counts nodes expanded for want of labels. Returns whether labelling has become worth its cost.
    fn runs_out_of_patience(&self, expanded: usize) -> bool;

    /// Whether a glance shows that the ends are shut in and `start` is not, where labels cannot tell.
    fn is_sealed_off(&self, _start: End, _ends: &[End]) -> bool {
        false
    }

    /// Every open node up to some small distance from `wish`, whatever can reach it.
    fn close_by(&self, _wish: Vec3) -> Vec<Node> {
        Vec::new()
    }

    /// Nodes that can be reached from `start` and include the farthest from any one point, if the
    /// labels know.
    async fn outskirts(&self, _start: Node) -> Option<Vec<Node>> {
        None
    }

    /// Nodes that can be reached from `start` and include the nearest to `wish`, if the labels know.
    async fn near_in_region(&self, start: Node, wish: Vec3) -> Option<Vec<Node>>;

    /// The route to whichever end is cheapest, and that end's position in `ends`.
    async fn search(
        &self,
        start: End,
        ends: &[End],
        approach: Approach<'_>,
    ) -> Result<(NavPath, usize), PathError>;

    /// Runs Dijkstra's algorithm in `search`, keeping what it explores. Returns the number of its
    /// units in a cost of 1.
    async fn flood(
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

    fn crossings(&self) -> Arc<Crossings> {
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

/// A budget that equals a route's reported cost must admit that route.
pub(super) const BUDGET_SLACK: f64 = 1.0 + 1e-6;

/// Sets `search` going from `sources`, as far as `budget`, with `unit` units to a cost of 1.
pub(super) fn begin_flood(search: &mut Search, sources: &[(Node, f32)], budget: f32, unit: f64) {
    search.keep_explored();
    search.limit_cost((f64::from(budget) * BUDGET_SLACK * unit) as Cost);
    for &(node, cost) in sources {
        search.start_at(node, (f64::from(cost) * unit) as Cost);
    }
}

/// Evaluates `$body`, in an async context, with `$board` as the navigator's [`Board`].
macro_rules! with_board {
    ($navigator:expr, $start:expr, $board:ident => $body:expr) => {{
        let nav = $navigator.nav;
        let footing = $navigator.footing($start)?;
        let (key, budget) = (footing.view_key(), nav.memory_budget);
        let wants_index = $navigator.uses_indexes;
        match &footing {
            $crate::route::Footing::Grid(ground) => {
                let fast = nav
                    .workshop
                    .grids
                    .get(ground.grid, key, budget, wants_index)
                    .await;
                let $board = $crate::route::grid_board::GridBoard::new(nav, ground, &fast);
                $body
            }
            $crate::route::Footing::Graph(roads) => {
                let fast = nav
                    .workshop
                    .graphs
                    .get(roads.graph, key, budget, wants_index)
                    .await;
                let $board = $crate::route::graph_board::GraphBoard::new(nav, roads, &fast);
                $body
            }
        }
    }};
}
pub(super) use with_board;
