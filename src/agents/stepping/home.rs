//! Where a stepping agent is going, or has arrived.

use crate::{
    model::{GoalArea, Reach, Surface},
    nav_graph::NavGraph,
    search::Node,
};

/// The nodes on which an agent meets its goal. It outlasts the request.
#[derive(Clone, Debug)]
pub(super) struct Home {
    /// The one that it is making for, or was last on.
    pub node: Node,
    pub area: Option<GoalArea>,
}

/// How much choice of nodes a goal leaves. An agent with more gives up its node to one with less.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Choice {
    One,
    Listed,
    Region,
}

impl Home {
    pub fn contains(&self, surface: &dyn Surface, nav: &NavGraph, node: Node) -> bool {
        node == self.node
            || self.area.as_ref().is_some_and(|area| {
                area.nodes.binary_search(&node).is_ok()
                    || nav.is_in_range_of(area, surface.position(node))
            })
    }

    pub fn choice(&self) -> Choice {
        match self.area.as_ref().map(|area| area.reach) {
            None => Choice::One,
            Some(Reach::At | Reach::NextTo) => Choice::Listed,
            Some(Reach::Within(_) | Reach::Beyond(_)) => Choice::Region,
        }
    }

    /// All of its nodes, unless it is a region.
    pub fn listed_nodes(&self) -> Option<&[Node]> {
        match (self.choice(), &self.area) {
            (Choice::Region, _) => None,
            (_, Some(area)) => Some(&area.nodes),
            (_, None) => Some(std::slice::from_ref(&self.node)),
        }
    }
}
