//! Off-mesh links between waypoints.

use std::sync::Arc;

use smallvec::SmallVec;

use super::graph::WaypointGraph;
use crate::{
    model::{LinkId, Links, MAX_LINKS, MapError, NavLink, Place, Revision, SharedMap, WaypointId},
    search::Node,
};

/// A graph's links, and the means to find those at a waypoint.
#[derive(Clone, Debug, Default)]
pub(super) struct GraphLinks {
    pub all: Links<WaypointId>,
    /// Each link twice: one end, the other, and its id.
    by_end: SharedMap<(Node, Node, LinkId), ()>,
}

impl GraphLinks {
    /// The other end and the id of each link at `node`, in order of that end.
    fn at(&self, node: Node) -> impl Iterator<Item = (Node, LinkId)> {
        self.links_from(node, 0)
    }

    /// As [`Self::at`], from the first whose other end is at least `least`.
    fn links_from(&self, node: Node, least: Node) -> impl Iterator<Item = (Node, LinkId)> {
        let entries = self.by_end.iter_from((node, least, LinkId(0)));
        entries.map_while(move |((end, other, id), ())| (end == node).then_some((other, id)))
    }

    /// The waypoints that share a link with `node`, whichever way it leads, sorted.
    #[inline]
    pub fn neighbours(&self, node: Node) -> SmallVec<[Node; 4]> {
        if self.by_end.is_empty() {
            return SmallVec::new();
        }
        let mut nodes: SmallVec<_> = self.at(node).map(|(other, _)| other).collect();
        nodes.dedup();
        nodes
    }

    /// The links that join two waypoints, whichever way they lead.
    pub fn between(
        &self,
        a: Node,
        b: Node,
    ) -> impl Iterator<Item = (LinkId, &NavLink<WaypointId>)> {
        let ids = self
            .links_from(a, b)
            .take_while(move |&(other, _)| other == b);
        ids.filter_map(|(_, id)| Some((id, self.all.get(id)?)))
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.by_end.is_empty()
    }
}

impl WaypointGraph {
    /// The most links that a graph holds: 131,072.
    pub const MAX_LINKS: usize = MAX_LINKS;

    /// Adds a link. Unlike an edge, it can teleport or be kept for some profiles, obstacles close it
    /// only by covering an end, and agents send `LinkReached` before they cross it.
    pub fn add_link(&mut self, link: NavLink<WaypointId>) -> Result<LinkId, MapError> {
        let (from, to) = (self.node(link.from)?, self.node(link.to)?);
        let links = Arc::make_mut(&mut self.links);
        let id = links.all.add(link)?;
        links.by_end.insert((from, to, id), ());
        links.by_end.insert((to, from, id), ());
        self.mark_edited([from, to]);
        Ok(id)
    }

    /// Removes a link, and returns it.
    pub fn remove_link(&mut self, id: LinkId) -> Result<NavLink<WaypointId>, MapError> {
        let links = Arc::make_mut(&mut self.links);
        let link = links.all.remove(id)?;
        let (from, to) = (link.from.node, link.to.node);
        links.by_end.remove((from, to, id));
        links.by_end.remove((to, from, id));
        self.mark_edited([from, to]);
        Ok(link)
    }

    /// A link, unless it or one of its ends has been removed.
    pub fn link(&self, id: LinkId) -> Option<&NavLink<WaypointId>> {
        self.links.all.get(id)
    }

    /// Every link, oldest first.
    pub fn links(&self) -> impl Iterator<Item = (LinkId, &NavLink<WaypointId>)> {
        self.links.all.iter()
    }

    pub(crate) fn next_link_id(&self) -> LinkId {
        self.links.all.next_id
    }

    /// For restoring a saved map. No link may have this id.
    pub(crate) fn set_next_link_id(&mut self, id: LinkId) {
        Arc::make_mut(&mut self.links).all.next_id = id;
    }

    /// The waypoint at which a link to `place` ends.
    pub(crate) fn link_end(&self, place: Place) -> Option<WaypointId> {
        self.nearest_node(place).map(|node| self.id(node))
    }

    pub(super) fn remove_links_at(&mut self, node: Node) -> Result<(), MapError> {
        let ids: Vec<_> = self.links.at(node).map(|(_, id)| id).collect();
        ids.into_iter()
            .try_for_each(|id| self.remove_link(id).map(drop))
    }

    /// Has views read the links at `node` again, since it has moved, or an obstacle near it has.
    pub(super) fn refresh_links_at(&mut self, node: Node) {
        for other in self.links.neighbours(node) {
            self.mark_edited([node, other]);
        }
    }

    fn mark_edited(&mut self, nodes: [Node; 2]) {
        self.revision = Revision::fresh();
        for node in nodes {
            self.slots.get_mut(node as usize, self.revision);
        }
    }
}
