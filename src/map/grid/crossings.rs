//! A grid's links as one profile may cross them, by node.

use bevy::prelude::default;
use smallvec::SmallVec;

use super::{LinkId, NavGrid};
use crate::{
    map::{ProfileId, Revision},
    search::{Cost, Node, NodeMap},
};

/// One way across a link.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Crossing {
    pub id: LinkId,
    pub to: Node,
    pub cost: Cost,
}

/// The links that a profile may use.
#[derive(Debug, Default)]
pub(crate) struct Crossings {
    pub(super) revision: Revision,
    pub cheapest: Option<Cost>,
    pub forward: NodeMap<SmallVec<[Crossing; 1]>>,
    /// By where they lead, with `to` as where they start.
    pub backward: NodeMap<SmallVec<[Crossing; 1]>>,
}

impl Crossings {
    pub(super) fn of(grid: &NavGrid, profile: ProfileId) -> Self {
        let lattice = &grid.geometry.lattice;
        let mut crossings = Self {
            revision: grid.links.revision,
            ..default()
        };
        for (id, link) in grid.links().filter(|(_, link)| link.admits(profile)) {
            let (Some(from), Some(to)) = (lattice.node(link.from), lattice.node(link.to)) else {
                continue;
            };
            let cost = link.exact_cost();
            crossings.cheapest = Some(cost.min(crossings.cheapest.unwrap_or(cost)));
            for (from, to) in
                [(from, to), (to, from)]
                    .into_iter()
                    .take(if link.one_way { 1 } else { 2 })
            {
                crossings
                    .forward
                    .entry(from, default())
                    .push(Crossing { id, to, cost });
                crossings
                    .backward
                    .entry(to, default())
                    .push(Crossing { id, to: from, cost });
            }
        }
        crossings
    }

    /// The cheapest link from one node to another.
    pub fn between(&self, from: Node, to: Node) -> Option<&Crossing> {
        self.forward
            .get(from)?
            .iter()
            .filter(|way| way.to == to)
            .min_by_key(|way| way.cost)
    }
}
