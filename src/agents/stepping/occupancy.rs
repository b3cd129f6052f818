//! Giving each stepping agent of a map a node of its own.

use bevy::prelude::*;
use rustc_hash::FxHashMap;

use super::{agent::SteppingAgentItem, free_nodes::FreeNodes};
use crate::{
    nav_graph::{MapSurface, NavGraph},
    search::Node,
};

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
        let mut searches = FxHashMap::<_, FreeNodes>::default();
        for (wanted, stepper, surface) in crowded_out {
            let radius = surface
                .shared_radius()
                .unwrap_or(stepper.agent.follower.radius);
            let kind = (stepper.agent.state.profile, radius.to_bits());
            let free = searches.entry(kind).or_default();
            let node =
                wanted.and_then(|from| free.near(&*surface, from, |node| occupancy.is_free(node)));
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
