//! A stepping agent's move from one node to the next, over the frames between two steps.

use bevy::prelude::*;

use super::{agent::SteppingAgentItem, node_path::LinkAhead};
use crate::{
    agents::{
        LinkReached,
        motion::{Milestone, Motion},
        state::Slide,
        traversal::{Traversal, TraversalEnd, TraversalKind},
    },
    model::Surface,
    nav_graph::NavGraph,
    search::Node,
};

impl SteppingAgentItem<'_, '_> {
    /// The link that its slide crosses.
    pub(super) fn link(&self) -> Option<Traversal> {
        (self.agent.state.traversal)
            .filter(|traversal| traversal.is_link() && traversal.to.point == self.state.slide_to)
    }

    /// Sets it sliding from one node to the next, across `link` if there is one.
    pub(super) fn step_to(
        &mut self,
        nav: &NavGraph,
        surface: &dyn Surface,
        from: Node,
        to: Node,
        link: Option<LinkAhead>,
    ) {
        let [start, end] = [from, to].map(|node| TraversalEnd {
            place: surface.exact_place(surface.place_of(node)),
            point: surface.position(node),
        });
        self.rest_after(nav, [start.point, end.point], link.is_some());
        let state = &mut *self.state;
        state.slide_from = start.point;
        state.slide_to = end.point;
        state.slide_bend = surface.bend_in_step(from, to).filter(|_| link.is_none());

        self.stepping.place = Some(surface.place_of(to));
        if let (Some(path), Some(node_path)) = (self.agent.path(), &mut state.node_path) {
            state.slide_point = Some(node_path.next_point(path));
            node_path.note_step(surface, path, from, to);
        }
        let Some(link) = link else {
            return;
        };
        let kind = match link.teleports {
            true => TraversalKind::Teleport,
            false => TraversalKind::Link,
        };
        self.agent.state.traversal = Some(Traversal {
            kind,
            from: start,
            to: end,
        });
        state.reached_link = Some(LinkReached {
            entity: self.agent.entity,
            link: link.id,
            tag: nav.link_tag(link.id),
            from: start.point,
            to: end.point,
        });
    }

    /// Takes it to its node at once, where it could not go straight there.
    pub(super) fn jump(&mut self) {
        self.state.slide_from = self.state.slide_to;
        self.state.has_jumped = true;
        self.agent.follower.position = self.state.slide_to;
        self.agent.follower.is_displaced = true;
    }

    /// Ends its slide, so that a new step does not play it again.
    pub(super) fn end_slide(&mut self, nav: &NavGraph) {
        if self.has_caught_up(nav) && !self.is_external() {
            self.state.slide_from = self.state.slide_to;
            if self.link().is_some() {
                self.agent.drop_traversal();
            }
        }
    }

    /// Plans its move to `share` of the way along its slide.
    pub(super) fn slide(&mut self, nav: &NavGraph, mut share: f32, seconds: f32) {
        if self.is_external() {
            return;
        }
        // It waits out a frame at a link, so that the game can take over, unless steps take no time.
        let reached_link = self.state.reached_link.take();
        let waits = reached_link.is_some() && (share < 1.0 || self.agent.is_moved_by_game());
        if waits {
            share = 0.0;
        } else if self
            .link()
            .is_some_and(|link| link.kind == TraversalKind::Teleport)
        {
            self.jump();
        }
        let (position, mut velocity) = self.move_along_slide(share, seconds);
        if self.state.has_jumped || waits && self.agent.is_moved_by_game() {
            velocity = Vec3::ZERO;
        }
        self.state.has_jumped = false;

        let ends @ [from, to] = [self.state.slide_from, self.state.slide_to];
        let is_sliding = share < 1.0 && from != to;
        let is_on_its_way = match self.agent.is_moved_by_game() {
            true => waits || !self.has_caught_up(nav),
            false => is_sliding,
        };
        // Until the game has moved it out of a wall, its paths must go on starting outside.
        let way_out = self.agent.state.traversal.filter(|traversal| {
            traversal.kind == TraversalKind::StepOut && self.agent.is_moved_by_game()
        });
        let traversal = way_out.or(self.link().filter(|_| is_on_its_way));
        self.agent.state.traversal = traversal;
        self.agent.follower.committed_to = traversal.map(|traversal| traversal.to.place);
        self.agent.state.slide = Some(Slide {
            ends,
            next_point: self
                .state
                .slide_point
                .filter(|_| is_sliding || self.agent.is_moved_by_game()),
        });
        if let (Some(path), Some(node_path)) = (self.agent.path(), &self.state.node_path) {
            self.agent.follower.cursor.next = node_path.next_point(path);
        }
        let milestone = match reached_link {
            Some(reached) => Some(Milestone::Link(reached)),
            None => self.take_arrival(nav, is_sliding).map(Milestone::End),
        };
        self.planned.0 = Some(Motion {
            position,
            velocity,
            milestone,
        });
    }

    /// Where the entity is to be, and its velocity.
    fn move_along_slide(&mut self, share: f32, seconds: f32) -> (Vec3, Vec3) {
        let (from, to) = (self.state.slide_from, self.state.slide_to);
        let per_second = if seconds > 0.0 { seconds.recip() } else { 0.0 };
        if self.agent.is_moved_by_game() {
            let (position, speed) = (self.agent.follower.position, self.agent.speed());
            let is_ahead =
                |bend: &Vec3| (*bend - position).dot(to - from) > from.distance_squared(to) * 0.05;
            let aim = self.state.slide_bend.filter(is_ahead).unwrap_or(to);
            return (
                position,
                ((aim - position) * per_second).clamp_length_max(speed.max(0.0)),
            );
        }
        let position = match self.state.slide_bend.filter(|_| from != to) {
            _ if share >= 1.0 => to,
            Some(bend) if share < 0.5 => from + (bend - from) * (share * 2.0),
            Some(bend) => to + (bend - to) * (2.0 - share * 2.0),
            None => from + (to - from) * share,
        };
        // Its paths start from the node that it holds.
        self.agent.follower.position = to;
        (
            position,
            (position - self.agent.state.transform.on_map()) * per_second,
        )
    }
}
