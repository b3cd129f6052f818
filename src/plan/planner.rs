//! What running a query needs from a map, whichever kind it is.

use std::sync::Arc;

use bevy::{prelude::*, tasks::futures_lite::future};

use super::{
    dijkstra_map::{DijkstraMap, DijkstraQuery},
    exact_field::ExactField,
    field_search::TautPath,
    locator::{End, Locator},
    map_kind::MapKind,
    search_options::SearchOptions,
    turn_rules::TurnRules,
};
use crate::{
    index::{Index, JoinedPath, MapCache, ValidIndex, View, ViewHandle},
    model::{Goal, LinkId, NavPath, PathError, Place, Traveller},
    search::{Cost, Node, Search, Via},
};

/// A map, and what has been built to search it for one traveller.
pub(crate) struct SearchContext<'a, K: MapKind> {
    pub map: &'a K,
    pub handle: &'a ViewHandle<K::View>,
    pub cache: &'a MapCache<K::View>,
    #[cfg_attr(not(feature = "mesh"), expect(dead_code))]
    pub memory_budget: usize,
    pub traveller: &'a Traveller,
    /// A planner's own methods take no notice of these.
    pub rules: &'a TurnRules,
}

/// What the connected components say about whether a path exists.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Connectivity {
    Connected,
    Disconnected,
    /// The components have not been built since the last edit.
    NotBuilt,
    /// The components cannot tell, since this traveller's map differs from the view.
    Unknown,
}

/// The node of a component that a partial path should end on.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Extreme {
    NearestTo(Vec3),
    /// The farthest from any one point.
    Farthest,
}

/// A path, and the position among the ends of the one that it reaches.
pub(crate) type Found = (NavPath, usize);

/// The view of a planner's map.
pub(crate) type ViewOf<P> = <<P as Planner>::Map as MapKind>::View;

/// Every step, edge and link that one traveller can take, for searches that choose among them.
pub(crate) trait Edges: Copy {
    /// Every node is below this.
    fn nodes(&self) -> usize;

    /// The number of its units in a cost of 1.
    fn unit(&self) -> f64;

    /// How wide the buckets of Dijkstra's algorithm should be.
    fn bucket_width(&self) -> Cost;

    /// A consistent heuristic for the cost from a node to `goal`.
    fn heuristic(&self, _goal: Node) -> impl Fn(Node) -> Cost + Send + Sync {
        |_| 0
    }

    /// Calls `visit` with each neighbour of `node`, the cost of the hop, and how it is made.
    fn for_each(&self, node: Node, visit: impl FnMut(Node, Cost, Via));

    /// The same, for a search that expands every node at its cheapest cost. [`Self::for_each_onward`] may
    /// then leave out hops that another path matches.
    fn pruned(self) -> Self {
        self
    }

    /// As [`Self::for_each`], for a node that a search reached by `via`.
    #[inline(always)]
    fn for_each_onward(&self, node: Node, _via: Via, visit: impl FnMut(Node, Cost, Via)) {
        self.for_each(node, visit);
    }

    /// No hop costs less.
    fn cheapest_hop(&self) -> Cost {
        0
    }

    /// Whether every hop but a link costs the same both ways.
    fn has_uniform_steps(&self) -> bool {
        false
    }

    /// The [`Hop::link`](super::Hop) of a hop that is made by [`Via::EDGE`], in the direction of travel.
    fn link(&self, _from: Node, _to: Node) -> Option<LinkId> {
        None
    }

    /// On a map where many paths tie, a function from a node, its path and a hop from it to the path of
    /// the node at the hop's other end.
    fn tie_breaker(&self) -> Option<impl Fn(Node, TautPath, Via) -> TautPath> {
        None::<fn(Node, TautPath, Via) -> TautPath>
    }
}

/// Runs searches for one traveller.
pub(crate) trait Planner: Locator + Sized {
    type Map: MapKind;

    fn context(&self) -> &SearchContext<'_, Self::Map>;

    /// For a kind of map whose paths keep to no nodes: the result of the whole query, unless it is one that
    /// takes nodes after all.
    #[inline]
    async fn exact_path(
        &self,
        _start: Place,
        _goal: &Goal,
        _options: SearchOptions<'_>,
    ) -> Option<Result<NavPath, PathError>> {
        None
    }

    /// As [`Self::exact_path`], for whether there is any path.
    async fn exact_reach(&self, _start: Place, _goal: &Goal) -> Option<Result<(), PathError>> {
        None
    }

    /// As [`Self::exact_path`], for the paths from everywhere. `None` if each start needs a search.
    async fn exact_field(&self, _goal: &Goal) -> Option<Arc<dyn ExactField>> {
        None
    }

    /// Cuts `path` where it has cost `budget`, if it may end between nodes. Returns whether it may.
    fn cut_short(&self, _path: &mut NavPath, _budget: f32) -> bool {
        false
    }

    fn connectivity(&self, start: Node, ends: &[End]) -> Connectivity;

    /// Counts a slice of searching that the components could have saved. Returns whether there have been
    /// enough since the last edit to pay for building them.
    fn are_components_due(&self) -> bool {
        true
    }

    /// Runs beside a search, is polled once for each slice of it, and finishes only if it proves
    /// that no end can be reached. `known` is the result of [`Self::connectivity`].
    async fn prove_unreachable(&self, _start: End, _ends: &[End], _known: Connectivity) {
        future::pending().await
    }

    /// Nodes that can be reached from `start` and include `extreme`, if the components can tell.
    async fn reachable_candidates(&self, start: Node, extreme: Extreme) -> Option<Vec<Node>>;

    /// The view's index, if it is admissible for this traveller and worth using for these ends.
    fn usable_index(&self, start: End, ends: &[End]) -> Option<ValidIndex<'_, ViewOf<Self>>>;

    /// The path that hub labels gave, unless it has become more expensive since they were built.
    fn path_from_labels(
        &self,
        index: &ValidIndex<ViewOf<Self>>,
        joined: &JoinedPath<<ViewOf<Self> as View>::Reduction>,
        start_and_end: [End; 2],
        options: SearchOptions,
    ) -> Option<NavPath>;

    /// The path to whichever end is cheapest, with the help of any landmarks in `index`.
    async fn search(
        &self,
        start: End,
        ends: &[End],
        options: SearchOptions<'_>,
        index: Option<&Index<ViewOf<Self>>>,
    ) -> Result<Found, PathError>;

    /// As [`Self::search`] from whichever start is cheapest, if this kind of map can do that in one
    /// search. The planner must be free to choose the algorithm.
    async fn search_from_any(
        &self,
        _starts: &[End],
        _ends: &[End],
        _options: SearchOptions<'_>,
        _index: Option<&Index<ViewOf<Self>>>,
    ) -> Option<Result<Found, PathError>> {
        None
    }

    /// The node that a search of single hops reached `node` from, and the [`Hop::link`](super::Hop).
    fn parent(&self, search: &Search, node: Node, backward: bool) -> (Node, Option<LinkId>);

    fn surface(&self) -> &<Self::Map as MapKind>::Surface<'_>;

    /// If `backward`, each hop is followed from its end to its start.
    fn edges(&self, backward: bool) -> impl Edges;

    /// Whether a hop counts as passing every point of the line between its ends, and not them alone.
    fn passes_points_between(&self, _from: Node, _to: Node) -> bool {
        false
    }

    /// Gives each node of `map` the straightest of its equally cheap parents. `may_step_to` takes a
    /// node and a parent.
    async fn break_ties(&self, _map: &mut DijkstraMap, _may_step_to: impl Fn(Node, Node) -> bool) {}

    /// Runs Dijkstra's algorithm in `search`, which lists what it explores. Returns the number of
    /// its units in a cost of 1.
    async fn dijkstra(&self, search: &mut Search, query: DijkstraQuery<'_>) -> f64;

    /// The result of [`Self::dijkstra`], in a form that can be kept.
    async fn dijkstra_map(&self, query: DijkstraQuery<'_>) -> DijkstraMap;
}
