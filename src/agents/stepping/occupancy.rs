//! Giving each stepping agent of a map a node of its own.

use bevy::prelude::*;
use rustc_hash::FxHashMap;

use super::{agent::SteppingAgentItem, nearest::way_to_nearest};
use crate::{
    nav_graph::{MapSurface, NavGraph},
    search::Node,
};

/// How many nodes an agent on a taken one expands to find a free one.
const FREE_NODE_BUDGET: u32 = 16_384;

/// The agents that hold a node of one map. The three lists run in parallel.
pub(super) struct Occupancy<'a, 'w, 's> {
    pub nav: &'a NavGraph,
    pub steppers: Vec<&'a mut SteppingAgentItem<'w, 's>>,
    pub surfaces: Vec<MapSurface<'a>>,
    pub nodes: Vec<Node>,
    /// By node, the index of the agent on it.
    pub occupants: FxHashMap<Node, usize>,
}

impl<'a, 'w, 's> Occupancy<'a, 'w, 's> {
    /// Agents keep the nodes that they hold. The rest take their own, or else the nearest free ones.
    /// `share` is how far their slides had got on the last frame.
    pub fn new(
        nav: &'a NavGraph,
        map_first_version: u64,
        share: f32,
        steppers: &'a mut [SteppingAgentItem<'w, 's>],
    ) -> Self {
        let mut occupancy = Self {
            nav,
            steppers: Vec::with_capacity(steppers.len()),
            surfaces: Vec::with_capacity(steppers.len()),
            nodes: Vec::with_capacity(steppers.len()),
            occupants: FxHashMap::with_capacity_and_hasher(steppers.len(), default()),
        };
        let mut newcomers = Vec::new();
        for stepper in steppers {
            let Some(surface) = stepper.agent.surface(nav) else {
                continue;
            };
            match stepper
                .held_node(&*surface, nav, map_first_version)
                .filter(|&node| occupancy.is_free(node))
            {
                Some(node) => occupancy.add(stepper, surface, node),
                None => newcomers.push((stepper.wanted_node(&*surface, nav), stepper, surface)),
            }
        }
        // Those whose own nodes are free go first, so that no one takes another's.
        let mut crowded_out = Vec::new();
        for (wanted, stepper, surface) in newcomers {
            if let Some(node) = wanted.filter(|&node| occupancy.is_free(node)) {
                stepper.take_node(&*surface, Some(node), map_first_version, share);
                occupancy.add(stepper, surface, node);
            } else {
                crowded_out.push((wanted, stepper, surface));
            }
        }
        for (wanted, stepper, surface) in crowded_out {
            let way = |from| {
                way_to_nearest(
                    &*surface,
                    from,
                    FREE_NODE_BUDGET,
                    |_| true,
                    |node| occupancy.is_free(node),
                )
            };
            let node = wanted.and_then(way).and_then(|way| way.first().copied());
            stepper.take_node(&*surface, node, map_first_version, share);
            if let Some(node) = node {
                stepper.jump();
                occupancy.add(stepper, surface, node);
            }
        }
        occupancy
    }

    pub fn occupant(&self, node: Node) -> Option<&SteppingAgentItem<'w, 's>> {
        self.occupants
            .get(&node)
            .map(|&index| &*self.steppers[index])
    }

    fn is_free(&self, node: Node) -> bool {
        !self.occupants.contains_key(&node)
    }

    fn add(
        &mut self,
        stepper: &'a mut SteppingAgentItem<'w, 's>,
        surface: MapSurface<'a>,
        node: Node,
    ) {
        stepper.notice_path(&*surface, self.nav, node);
        self.occupants.insert(node, self.steppers.len());
        self.steppers.push(stepper);
        self.surfaces.push(surface);
        self.nodes.push(node);
    }
}
