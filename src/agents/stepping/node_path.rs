//! The nodes that a stepping agent has yet to pass, kept joined to wherever it is pushed.

use super::graph::{exits, nearest, node_of};
use crate::{
    model::{NavPath, Place, Segment},
    nav_graph::MapSurface,
    search::Node,
};

/// How many nodes ahead an agent looks for a place to rejoin its route.
const WINDOW: usize = 12;

/// How many nodes it looks at for a way round someone who will not move.
const DETOUR_BUDGET: u32 = 512;

#[derive(Clone, Debug, Default)]
pub(super) struct NodePath {
    /// Last first.
    pub nodes: Vec<Node>,
    /// For each, the index of the route's point that the agent is heading for as it goes there.
    points: Vec<u32>,
}

impl NodePath {
    pub fn clear(&mut self) {
        self.truncate(0);
    }

    fn truncate(&mut self, len: usize) {
        self.nodes.truncate(len);
        self.points.truncate(len);
    }

    fn push(&mut self, node: Node, point: usize) {
        self.nodes.push(node);
        self.points.push(point as u32);
    }

    /// The index of the route's point that the agent is heading for.
    pub fn point(&self, path: &NavPath) -> usize {
        (self.points.last()).map_or(path.points().len(), |&point| point as usize)
    }

    /// Takes up `path` for an agent on `at`.
    pub fn follow(&mut self, surface: &MapSurface, path: &NavPath, at: Node) {
        self.clear();
        let (mut point, mut behind) = (1, None);
        let cells = path.cells().map(Place::Cell);
        for place in cells.chain(path.waypoints().map(Place::Waypoint)) {
            let is_link = (path.corridor.get(point))
                .is_some_and(|stop| matches!(stop.segment, Segment::Link(_)));
            // A smoothed route may pass through a corner on a grid that has no diagonal steps.
            if let (MapSurface::Grid(ground), Some(Place::Cell(from)), Place::Cell(to)) =
                (surface, behind, place)
                && !is_link
                && !ground.movement.is_step(from.xy(), to.xy() - from.xy())
            {
                let sides =
                    [from.xy().with_x(to.x), from.xy().with_y(to.y)].map(|xy| to.with_xy(xy));
                let side = sides.into_iter().find(|&side| ground.is_open(side));
                if let Some(node) = side.and_then(|side| node_of(surface, side.into())) {
                    self.push(node, point);
                }
            }
            if let Some(node) = node_of(surface, place) {
                self.push(node, point);
            }
            while path
                .corridor
                .get(point)
                .is_some_and(|stop| stop.place == place)
            {
                point += 1;
            }
            behind = Some(place);
        }
        self.nodes.reverse();
        self.points.reverse();
        self.pass(at);
    }

    /// Where `node` is among the next few, the farthest first.
    fn find(&self, is_wanted: impl Fn(Node) -> bool) -> Option<usize> {
        (self.nodes.len().saturating_sub(WINDOW)..self.nodes.len())
            .find(|&at| is_wanted(self.nodes[at]))
    }

    /// Drops everything up to `node`, if that is among the next few. Returns whether it is.
    fn pass(&mut self, node: Node) -> bool {
        let found = self.find(|each| each == node);
        found.map(|len| self.truncate(len)).is_some()
    }

    /// Takes in a step, which may have led off the trail.
    pub fn note_step(&mut self, surface: &MapSurface, path: &NavPath, from: Node, to: Node) {
        if self.pass(to) {
            return;
        }
        let exits = exits(surface, to);
        match self.find(|node| exits.contains(&node)) {
            Some(index) => self.truncate(index + 1),
            None => self.push(from, self.point(path).min(path.points().len() - 1).max(1)),
        }
    }

    /// If the next step from `at` is across a link that is open, whether that teleports.
    pub fn link_ahead(&self, surface: &MapSurface, path: &NavPath, at: Node) -> Option<bool> {
        let point = self.point(path);
        let (MapSurface::Grid(ground), Segment::Link(link)) =
            (surface, path.corridor.get(point)?.segment)
        else {
            return None;
        };
        let ends = [point - 1, point].map(|end| node_of(surface, path.corridor[end].place));
        surface.segment_cost(path, point)?;
        (ends == [Some(at), self.nodes.last().copied()])
            .then_some(ground.grid.link(link)?.teleports)
    }

    /// Leads from `at` round the nodes that are `blocked`, if there is a short way.
    pub fn skirt(&mut self, surface: &MapSurface, at: Node, is_blocked: impl Fn(Node) -> bool) {
        let place = |node| self.find(|each| each == node);
        let is_on_trail = |node| place(node).is_some();
        let way = nearest(
            surface,
            at,
            DETOUR_BUDGET,
            |node| !is_blocked(node),
            is_on_trail,
        );
        if let Some(way) = way
            && let Some(len) = way.first().and_then(|&end| place(end))
        {
            let point = self.points[len] as usize;
            self.truncate(len);
            way.into_iter().for_each(|node| self.push(node, point));
        }
    }
}
