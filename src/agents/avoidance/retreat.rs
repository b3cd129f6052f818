//! Backing off a place that an agent may not end on, when a crowd has stopped it there.

use super::{steered_agent::SteeredAgentItem, substep::Substep};
use crate::{
    agents::{Arrival, goal_area::RETREAT_BUDGET, nearest::way_to_nearest},
    model::Surface,
    nav_graph::NavGraph,
    plan::TurnRules,
    requests::Cause,
    search::Node,
};

impl SteeredAgentItem<'_, '_> {
    /// Its node and its rules, if those forbid it to end there.
    fn forbidden_node(&self, surface: &dyn Surface) -> Option<(Node, TurnRules)> {
        // A body that the game moves is still where the frame began.
        let points = [self.agent.follower.position, self.steering.frame_start];
        points.into_iter().find_map(|point| {
            let node = surface.anchor(point.into())?;
            Some((node, self.agent.rules_against_ending_on(surface, node)?))
        })
    }

    /// Returns whether it is on a place that it may not end on. If so, it leaves its path for the nearest
    /// where it may, and that is no farther into the crowd.
    pub(super) fn begin_retreat(&mut self, nav: &NavGraph) -> bool {
        let (Some(surface), Some(end)) = (self.agent.surface(nav), self.agent.path_end()) else {
            return false;
        };
        let Some((start, rules)) = self.forbidden_node(&*surface) else {
            return false;
        };
        let distance = |node| surface.position(node).distance(end);
        let is_room = |node| rules.may_end_on(node) && distance(node) >= distance(start);
        if let Some(way) = way_to_nearest(&*surface, start, RETREAT_BUDGET, |_| true, is_room) {
            let nodes = way.into_iter().chain([start]);
            self.steering.journey.retreat = nodes.map(|node| surface.position(node)).collect();
            self.agent.follower.cursor.wait();
            self.agent.follower.committed_to = None;
            self.agent.state.edge_start = None;
        }
        true
    }

    /// Sets its preferred velocity if it is backing off, and then returns how far its next point is.
    #[inline]
    pub(super) fn retreat(&mut self, surface: &dyn Surface, substep: &Substep) -> Option<f32> {
        let (position, reach) = (self.agent.follower.position, self.steering.scale * 0.5);
        let way = &mut self.steering.journey.retreat;
        let &next = way.last().filter(|_| self.agent.path().is_some())?;
        if way.len() > 1 && next.distance(position) < reach {
            way.pop();
            self.steering.corridor.tether = way.last().map(|&to| [next, to]);
        }
        let &next = self.steering.journey.retreat.last()?;
        if self.forbidden_node(surface).is_none() {
            self.steering.journey.retreat.clear();
            self.steering.arrival = self.agent.arrival().map(|_| Arrival::Crowd);
            if self.steering.arrival.is_none() {
                self.agent.follower.request_repath(Cause::AgentOffPath);
            }
            return None;
        }
        let (distance, nav) = (position.distance(next), substep.nav(&self.steering));
        self.steering.corridor.to_aim = distance;
        self.head_for(next, distance, nav, substep.seconds);
        Some(distance)
    }
}
