//! A grid's links as one profile may cross them, by node.

use bevy::prelude::default;
use smallvec::SmallVec;

use super::nav_grid::NavGrid;
use crate::{
    model::{LinkId, ProfileId, Revision},
    search::{Cost, Node, NodeMap},
};

/// One way across a link.
#[derive(Clone, Copy, Debug)]
pub(crate) struct LinkEdge {
    pub id: LinkId,
    pub to: Node,
    pub cost: Cost,
}

/// The links that a profile may use.
#[derive(Debug, Default)]
pub(crate) struct LinkEdges {
    pub(super) revision: Revision,
    pub cheapest: Option<Cost>,
    pub forward: NodeMap<SmallVec<[LinkEdge; 1]>>,
    /// By where they lead, with `to` as where they start.
    pub backward: NodeMap<SmallVec<[LinkEdge; 1]>>,
}

impl LinkEdges {
    pub(super) fn of(grid: &NavGrid, profile: ProfileId) -> Self {
        let lattice = &grid.geometry.lattice;
        let mut link_edges = Self {
            revision: grid.links.revision,
            ..default()
        };
        for (id, link) in grid.links().filter(|(_, link)| link.admits(profile)) {
            let (Some(from), Some(to)) = (lattice.node(link.from), lattice.node(link.to)) else {
                continue;
            };
            let cost = link.exact_cost();
            link_edges.cheapest = Some(cost.min(link_edges.cheapest.unwrap_or(cost)));
            for (from, to) in
                [(from, to), (to, from)]
                    .into_iter()
                    .take(if link.one_way { 1 } else { 2 })
            {
                link_edges
                    .forward
                    .entry(from, default())
                    .push(LinkEdge { id, to, cost });
                link_edges
                    .backward
                    .entry(to, default())
                    .push(LinkEdge { id, to: from, cost });
            }
        }
        link_edges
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
