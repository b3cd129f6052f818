//! Dijkstra's algorithm, and its result: a cost and a parent for every node that it reached.

use super::{
    locator::End, node_tree::NodeTree, path_shape::KeptHop, planner::Planner,
    search_options::NODES_PER_SLICE,
};
use crate::{
    model::{BUDGET_SLACK, LinkId},
    search::{Cost, Graph, Node, NodeMap, Search},
    task::yield_now,
};

/// The input of Dijkstra's algorithm.
#[derive(Clone, Copy)]
pub(crate) struct DijkstraQuery<'a> {
    /// Each with the cost that it starts at.
    pub sources: &'a [(Node, f32)],
    /// Nodes that cost more are left out.
    pub max_cost: f32,
    /// Whether costs are those of reaching the sources.
    pub backward: bool,
}

impl DijkstraQuery<'_> {
    /// Runs it in a search that has just been reset. `unit` is the graph's units in a cost of 1.
    pub async fn run(self, search: &mut Search, graph: &mut impl Graph, unit: f64) {
        search.keep_explored();
        search.limit_cost((f64::from(self.max_cost) * BUDGET_SLACK * unit) as Cost);
        for &(node, cost) in self.sources {
            search.start_at(node, (f64::from(cost) * unit) as Cost);
        }
        search.run_to_exhaustion(graph, NODES_PER_SLICE).await;
    }
}

/// [`DijkstraQuery::sources`] that all start at no cost.
pub(super) fn sources_at(ends: &[End]) -> Vec<(Node, f32)> {
    ends.iter().map(|end| (end.node, 0.0)).collect()
}

/// One step, edge or off-mesh link of a path.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Hop {
    pub from: Node,
    pub to: Node,
    /// The link that it takes, on a kind of map that cannot tell that from the two nodes.
    pub link: Option<LinkId>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Reached {
    pub node: Node,
    /// The neighbour nearer the source, or the node itself at a source.
    pub parent: Node,
    pub cost: f32,
}

#[derive(Clone, Debug)]
pub(crate) struct DijkstraMap {
    /// About the cheapest first.
    pub reached: Vec<Reached>,
    /// For each node from `first_node` on, its position in `reached` plus one. It is zero, or past
    /// the end, for a node that was not reached.
    positions: Vec<u32>,
    first_node: Node,
    /// The [`Hop::link`] between a node and its parent.
    links: NodeMap<LinkId>,
    /// See [`DijkstraQuery::backward`].
    pub backward: bool,
}

impl DijkstraMap {
    /// For a search that took no links. `positions` has an entry for every node.
    pub fn from_parts(reached: Vec<Reached>, positions: Vec<u32>, backward: bool) -> Self {
        Self {
            reached,
            positions,
            first_node: 0,
            links: NodeMap::default(),
            backward,
        }
    }

    /// Runs [`Planner::dijkstra`].
    pub async fn search(planner: &impl Planner, query: DijkstraQuery<'_>) -> Self {
        let mut search = planner.context().cache.searches.lease();
        let unit = planner.dijkstra(&mut search, query).await;
        Self::of_search(planner, &search, unit, query.backward).await
    }

    /// From a finished search that listed what it explored. `unit` is its units in a cost of 1.
    pub async fn of_search(
        planner: &impl Planner,
        search: &Search,
        unit: f64,
        backward: bool,
    ) -> Self {
        let scale = unit.recip();
        let explored = search.explored();
        let (first_node, last) = explored.iter().fold((Node::MAX, 0), |(min, max), &node| {
            (min.min(node), max.max(node))
        });
        let mut positions = vec![0; (last + 1).saturating_sub(first_node) as usize];
        let mut reached = Vec::with_capacity(explored.len());
        let mut links = NodeMap::default();
        for nodes in explored.chunks(4096) {
            for &node in nodes {
                let position = &mut positions[(node - first_node) as usize];
                // A link that costs nothing can have a node expanded twice.
                if *position == 0 {
                    let (parent, link) = planner.parent(search, node, backward);
                    if let Some(link) = link {
                        links.entry(node, link);
                    }
                    let cost = search.records().cost(node).unwrap_or(0) as i64 as f64 * scale;
                    reached.push(Reached {
                        node,
                        parent,
                        cost: cost as f32,
                    });
                    *position = reached.len() as u32;
                }
            }
            yield_now().await;
        }
        Self {
            first_node,
            links,
            ..Self::from_parts(reached, positions, backward)
        }
    }

    /// Where a node is in [`Self::reached`]. One that was not reached may be past its end.
    #[inline]
    pub fn position(&self, node: Node) -> Option<usize> {
        let position = *self
            .positions
            .get(node.wrapping_sub(self.first_node) as usize)?;
        Some((position as usize).wrapping_sub(1))
    }
}

impl NodeTree for DijkstraMap {
    #[inline]
    fn get(&self, node: Node) -> Option<Reached> {
        self.reached.get(self.position(node)?).copied()
    }

    /// Of equals it is the earliest.
    #[inline]
    fn cheapest_of(&self, nodes: &[Node]) -> Option<Reached> {
        let reached = nodes.iter().filter_map(|&node| self.get(node));
        let position = |at: &Reached| self.position(at.node);
        reached.min_by(|a, b| {
            a.cost
                .total_cmp(&b.cost)
                .then(position(a).cmp(&position(b)))
        })
    }

    fn iter(&self) -> impl ExactSizeIterator<Item = Reached> {
        self.reached.iter().copied()
    }

    #[inline]
    fn link(&self, node: Node) -> Option<LinkId> {
        self.links.get(node).copied()
    }

    fn is_backward(&self) -> bool {
        self.backward
    }

    fn kept_hop(&self) -> Option<KeptHop> {
        Some(if self.backward {
            KeptHop::First
        } else {
            KeptHop::Last
        })
    }
}

/// The hops of a search's path, from `node` back to where the search began.
pub(crate) fn hops_back(
    planner: &impl Planner,
    search: &Search,
    mut node: Node,
    backward: bool,
) -> impl Iterator<Item = Hop> {
    std::iter::from_fn(move || {
        let (parent, link) = planner.parent(search, node, backward);
        let (from, to) = if backward {
            (node, parent)
        } else {
            (parent, node)
        };
        node = parent;
        (from != to).then_some(Hop { from, to, link })
    })
}
