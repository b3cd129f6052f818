//! The nodes that a stepping agent has yet to pass, kept joined to wherever it is pushed.

use crate::agents::nearest::way_to_nearest;
use crate::{
    model::{LinkId, LinkStep, NavPath, Segment, Surface},
    search::Node,
};

/// How many nodes ahead an agent looks for a place to rejoin its path.
const REJOIN_WINDOW: usize = 12;
/// How many nodes it expands for a way round someone who will not move.
const DETOUR_BUDGET: u32 = 512;

/// An open link that an agent's next step crosses.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct LinkAhead {
    pub id: LinkId,
    pub teleports: bool,
}

#[derive(Clone, Debug, Default)]
pub(super) struct NodePath {
    /// Last first.
    nodes: Vec<Node>,
    /// For each, the index of the path's point that the agent is heading for as it goes there.
    points: Vec<u32>,
    /// The links that it crosses where it has left its path.
    links: Vec<LinkStep>,
    /// The indexes of the nodes that are posts, in order. It takes no shortcut past one.
    posts: Vec<usize>,
    /// Whether the map lacked the path's last place, so that the nodes stop short of it.
    is_cut_short: bool,
    /// Whether it leads away from a goal that has no room, and not to it.
    is_retreat: bool,
}

impl NodePath {
    /// The nodes of `path`, for an agent on `at`.
    pub fn new(surface: &dyn Surface, path: &NavPath, at: Node) -> Self {
        let mut node_path = Self::default();
        let (mut point, mut behind) = (1, None);
        for place in surface.places_along(path) {
            let is_link = path
                .corridor
                .get(point)
                .is_some_and(|end| matches!(end.segment, Segment::Link(_)));
            let between = behind
                .filter(|_| !is_link)
                .and_then(|behind| surface.stepping_stone(behind, place));
            for node in between.into_iter().chain(surface.node_of(place)) {
                node_path.push(node, point);
            }
            while path
                .corridor
                .get(point)
                .is_some_and(|end| end.place == place)
            {
                // Its path starts on a post only if it is there already.
                if path.is_post(point) && behind.is_some() {
                    node_path.posts.push(node_path.nodes.len());
                }
                point += 1;
            }
            behind = Some(place);
        }
        node_path.is_cut_short = behind.is_some_and(|last| surface.node_of(last).is_none());
        node_path.nodes.reverse();
        node_path.points.reverse();
        node_path.posts.dedup();
        node_path.posts.reverse();
        for post in &mut node_path.posts {
            *post = node_path.nodes.len() - *post;
        }
        node_path.pass(at);
        node_path
    }

    /// Last first.
    pub fn nodes(&self) -> &[Node] {
        &self.nodes
    }

    /// Every node that it holds, to be renumbered.
    pub fn nodes_mut(&mut self) -> impl Iterator<Item = &mut Node> {
        let link_ends = (self.links.iter_mut()).flat_map(|link| [&mut link.from, &mut link.to]);
        self.nodes.iter_mut().chain(link_ends)
    }

    pub fn is_at_end(&self) -> bool {
        self.nodes.is_empty() && !self.is_cut_short
    }

    /// Whether it has run out of nodes before the end of its path.
    pub fn is_at_gap(&self) -> bool {
        self.nodes.is_empty() && self.is_cut_short
    }

    /// The index of the path's point that the agent is heading for.
    pub fn next_point(&self, path: &NavPath) -> usize {
        self.points
            .last()
            .map_or(path.points().len(), |&point| point as usize)
    }

    fn truncate(&mut self, len: usize) {
        self.nodes.truncate(len);
        self.points.truncate(len);
        self.posts
            .truncate(self.posts.partition_point(|&post| post < len));
    }

    fn push(&mut self, node: Node, point: usize) {
        self.nodes.push(node);
        self.points.push(point as u32);
    }

    /// Whether it must pass a post before it may stop, or make for another end.
    pub fn has_post_ahead(&self) -> bool {
        self.posts.last().is_some_and(|&post| post > 0)
    }

    /// Lets an agent on `at` leave out the next node, if that is a post.
    pub fn waive_next_post(&mut self, at: Node) {
        if self
            .posts
            .pop_if(|post| *post + 1 == self.nodes.len())
            .is_some()
        {
            self.pass(at);
        }
    }

    /// The index of the farthest of the next few nodes that `is_wanted`, up to the next post.
    fn find(&self, is_wanted: impl Fn(Node) -> bool) -> Option<usize> {
        let first = self.nodes.len().saturating_sub(REJOIN_WINDOW);
        (first.max(self.posts.last().copied().unwrap_or(0))..self.nodes.len())
            .find(|&index| is_wanted(self.nodes[index]))
    }

    /// Drops everything up to `node`, if that is among the next few. Returns whether it is.
    fn pass(&mut self, node: Node) -> bool {
        let Some(index) = self.find(|each| each == node) else {
            return false;
        };
        self.truncate(index);
        true
    }

    /// Takes in a step, which may have led off the path.
    pub fn note_step(&mut self, surface: &dyn Surface, path: &NavPath, from: Node, to: Node) {
        if self.pass(to) {
            return;
        }
        let exits = surface.exits(to);
        match self.find(|node| exits.contains(&node)) {
            Some(index) => self.truncate(index + 1),
            None => self.push(
                from,
                self.next_point(path).min(path.points().len() - 1).max(1),
            ),
        }
    }

    /// Replaces what is left by `way`, last first, which leads to another end. If it `keeps_next`, the
    /// way begins with the same step.
    pub fn divert(
        &mut self,
        path: &NavPath,
        way: Vec<Node>,
        links: Vec<LinkStep>,
        keeps_next: bool,
    ) {
        if !keeps_next {
            self.links.clear();
        }
        self.links.extend(links);
        let next_point = self.next_point(path) as u32;
        self.points = vec![(path.points().len() - 1).max(1) as u32; way.len()];
        if let (true, Some(point)) = (keeps_next, self.points.last_mut()) {
            *point = next_point;
        }
        self.nodes = way;
        self.is_cut_short = false;
        self.is_retreat = false;
    }

    /// Replaces what is left by `way`, last first, which does not meet the goal.
    pub fn retreat(&mut self, path: &NavPath, way: Vec<Node>) {
        self.divert(path, way, Vec::new(), false);
        self.is_retreat = true;
    }

    pub fn is_retreat(&self) -> bool {
        self.is_retreat
    }

    /// The link that the next step from `at` crosses, if there is one and it is open.
    pub fn link_ahead(&self, surface: &dyn Surface, path: &NavPath, at: Node) -> Option<LinkAhead> {
        let (point, next) = (self.next_point(path), *self.nodes.last()?);
        let on_path = || {
            let Segment::Link(id) = path.corridor.get(point)?.segment else {
                return None;
            };
            let ends = path
                .segment_places(point)
                .map(|place| surface.node_of(place));
            surface.segment_cost(path, point)?;
            (ends == [Some(at), Some(next)]).then_some(id)
        };
        let off_path = || {
            let link = self
                .links
                .iter()
                .find(|link| (link.from, link.to) == (at, next))?;
            (surface.anchor(surface.position(next).into()) == Some(next)).then_some(link.id)
        };
        let id = on_path().or_else(off_path)?;
        Some(LinkAhead {
            id,
            teleports: surface.link_teleports(id)?,
        })
    }

    /// Leads from `at` round the nodes that are blocked, if there is a short way.
    pub fn detour(&mut self, surface: &dyn Surface, at: Node, is_blocked: impl Fn(Node) -> bool) {
        let index_of = |node| self.find(|each| each == node);
        let way = way_to_nearest(
            surface,
            at,
            DETOUR_BUDGET,
            |node| !is_blocked(node),
            |node| index_of(node).is_some(),
        );
        if let Some(way) = way
            && let Some(index) = way.first().and_then(|&end| index_of(end))
        {
            let point = self.points[index] as usize;
            // The node where it rejoins keeps its index, and may be a post.
            let posts = self.posts.clone();
            self.truncate(index);
            way.into_iter().for_each(|node| self.push(node, point));
            self.posts = posts;
        }
    }
}
