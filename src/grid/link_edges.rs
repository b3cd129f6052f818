//! A grid's links as one kind of traveller may cross them, by node.

use std::collections::BTreeMap;

use bevy::prelude::*;
use smallvec::SmallVec;

use super::{footprint::Footprint, lattice::cells_in, nav_grid::NavGrid, view::GridView};
use crate::{
    model::{GridCell, LinkId, Nodes, Revision},
    search::{Cost, Node, NodeMap},
};

/// One way across a link.
#[derive(Clone, Copy, Debug)]
pub(crate) struct LinkEdge {
    pub id: LinkId,
    pub to: Node,
    pub cost: Cost,
}

/// What [`LinkEdges`] are made from.
#[derive(Debug, Default, PartialEq)]
struct LinkSource {
    revision: Revision,
    /// By the node of an end that a wide traveller cannot stand on, where it stands instead.
    stand_ins: BTreeMap<Node, Nodes>,
    /// The nodes on links' ends from which a wide traveller overhangs a ledge, in order. A link from
    /// there might take it up the ledge.
    on_ledges: Vec<Node>,
}

/// The links that a profile may use.
#[derive(Debug, Default)]
pub(crate) struct LinkEdges {
    source: LinkSource,
    pub cheapest: Option<Cost>,
    pub forward: NodeMap<SmallVec<[LinkEdge; 1]>>,
    /// By where they lead, with `to` as where they start.
    pub backward: NodeMap<SmallVec<[LinkEdge; 1]>>,
}

impl LinkEdges {
    /// The edges for `view`, whose open nodes are those of `grid`, unless they are the ones that it has.
    pub(super) fn if_changed(view: &GridView, grid: &NavGrid) -> Option<Self> {
        let links = || {
            grid.links()
                .filter(|(_, link)| link.admits(view.profile_id))
        };
        let mut source = LinkSource {
            revision: grid.links.revision,
            ..default()
        };
        if view.footprint != Footprint::ONE_CELL {
            let ends = || links().flat_map(|(_, link)| [link.from, link.to]);
            let fits = |node| view.is_open(node) && is_level(view, grid, node);
            let cramped = ends().filter(|&end| !view.footprint.nodes_on(end).any(fits));
            source.on_ledges = ends()
                .flat_map(|end| view.footprint.nodes_on(end))
                .filter(|&node| !is_level(view, grid, node))
                .filter_map(|node| view.lattice.node(node))
                .collect();
            source.on_ledges.sort_unstable();
            source.stand_ins = cramped
                .filter_map(|end| Some((view.lattice.node(end)?, stand_ins(view, grid, end))))
                .collect();
        }
        if source == view.link_edges.source {
            return None;
        }
        let mut edges = Self {
            source,
            ..default()
        };
        for (id, link) in links() {
            for way in link.ways() {
                let [entrances, exits] = way.map(|end| edges.nodes_at(view, end));
                for from in entrances {
                    for &to in exits.iter().filter(|&&to| to != from) {
                        edges.add(
                            from,
                            LinkEdge {
                                id,
                                to,
                                cost: link.exact_cost(),
                            },
                        );
                    }
                }
            }
        }
        Some(edges)
    }

    /// The nodes from which a link's end is used, while they are open.
    fn nodes_at(&self, view: &GridView, end: GridCell) -> Nodes {
        let node = |cell| view.lattice.node(cell);
        let stand_ins = node(end).and_then(|end| self.source.stand_ins.get(&end));
        let mut nodes: Nodes = view.footprint.nodes_on(end).filter_map(node).collect();
        nodes.retain(|node| self.source.on_ledges.binary_search(node).is_err());
        nodes.extend(stand_ins.into_iter().flatten().copied());
        nodes.sort_unstable();
        nodes.dedup();
        nodes
    }

    fn add(&mut self, from: Node, edge: LinkEdge) {
        self.cheapest = Some(edge.cost.min(self.cheapest.unwrap_or(Cost::MAX)));
        self.forward.entry(from, default()).push(edge);
        self.backward
            .entry(edge.to, default())
            .push(LinkEdge { to: from, ..edge });
    }

    /// Whether both were made from the same links and walls.
    pub fn is_same_as(&self, other: &Self) -> bool {
        self.source == other.source
    }

    /// The cheapest link from one node to another.
    pub fn between(&self, from: Node, to: Node) -> Option<&LinkEdge> {
        self.forward
            .get(from)?
            .iter()
            .filter(|way| way.to == to)
            .min_by_key(|way| way.cost)
    }
}

/// Whether no thin wall or ledge runs under the traveller when it is on `node`.
fn is_level(view: &GridView, grid: &NavGrid, node: GridCell) -> bool {
    view.edges.is_none() || view.edge_rules(grid, &view.profile).is_level(node)
}

/// The nodes nearest a link's end from which the traveller covers it, as when a ladder is against a wall.
///
/// They are found both with the obstacles and without, since a traveller may ignore an obstacle that
/// the view has.
fn stand_ins(view: &GridView, grid: &NavGrid, end: GridCell) -> Nodes {
    let (footprint, layout) = (view.footprint, view.movement.layout);
    let nearest = |is_open: &dyn Fn(GridCell) -> bool| {
        let reach = IVec2::splat(footprint.reach() as i32);
        let covering = cells_in(IRect::from_center_half_size(end.xy(), reach))
            .filter(|&node| footprint.covers(layout, node, end.xy()))
            .map(|node| end.with_xy(node));
        footprint.nearest(layout, covering, layout.centre(end.xy()), |node| {
            is_open(node) && is_level(view, grid, node)
        })
    };
    let is_ground = |cell| {
        grid.terrain_beneath(cell)
            .is_some_and(|terrain| view.profile.cell_cost(terrain) > 0)
    };
    let mut nodes = nearest(&|node| view.is_open(node));
    if !grid.obstacles.is_empty() && is_ground(end) {
        nodes.extend(nearest(&|node| {
            footprint
                .offsets(layout, node.xy())
                .all(|offset| is_ground(node.offset(offset)))
        }));
    }
    nodes
        .into_iter()
        .filter_map(|node| view.lattice.node(node))
        .collect()
}
