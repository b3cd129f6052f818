//! A view as a graph: its corners and the ends of its links, joined where a shortest path may run between them.
//!
//! The corners are numbered first. Then each way across a link has two nodes, its entrance and its exit.

use smallvec::{SmallVec, smallvec};

use super::{Beam, Cone, MeshView, links::Way};
use crate::{
    mesh::{
        search::Turn,
        tiling::{Corner, NO_CORNER, PolygonId, Spot},
    },
    search::Node,
};

impl MeshView {
    #[inline]
    pub(in crate::mesh) fn corner_count(&self) -> Node {
        self.first_nodes[self.first_nodes.len() - 1]
    }

    #[inline]
    pub(in crate::mesh) fn node_count(&self) -> Node {
        self.corner_count() + self.ways.list.len() as Node * 2
    }

    /// The node of a way's entrance (`end` 0) or exit.
    #[inline]
    pub(in crate::mesh) fn way_node(&self, way: u32, end: usize) -> Node {
        self.corner_count() + way * 2 + end as Node
    }

    /// The way that a node is an end of, and which end.
    #[inline]
    pub(in crate::mesh) fn way_at(&self, node: Node) -> Option<(&Way, usize)> {
        let number = node.checked_sub(self.corner_count())? as usize;
        Some((self.ways.list.get(number / 2)?, number % 2))
    }

    /// The corner that a node is, and where.
    #[inline]
    pub(in crate::mesh) fn corner(&self, node: Node) -> (&Corner, Spot) {
        let tile = self.first_nodes.partition_point(|&first| first <= node) - 1;
        let corner = &self.tiling.tiles[tile].corners[(node - self.first_nodes[tile]) as usize];
        (corner, corner.spot(tile as u32))
    }

    /// The corner of a tile that a node is, if it is one.
    #[inline(always)]
    pub(in crate::mesh) fn corner_in(&self, tile: u32, node: Node) -> Option<&Corner> {
        self.tiling
            .tile(tile)
            .corners
            .get(node.wrapping_sub(self.first_nodes[tile as usize]) as usize)
    }

    /// Where a node is, and the link that leads to it.
    #[inline]
    pub(in crate::mesh) fn turn_at(&self, node: Node) -> Turn {
        match self.way_at(node) {
            Some((way, end)) => Turn::new(way.ends[end], (end == 1).then_some(way.id)),
            None => self.corner(node).1.into(),
        }
    }

    /// Where a path can go from a node, or come from.
    pub(in crate::mesh) fn cones_at(&self, node: Node) -> SmallVec<[Cone; 2]> {
        match self.way_at(node) {
            Some(_) => smallvec![Cone::ALL],
            None => self.corner(node).0.cones().collect(),
        }
    }

    /// The number of integer units in a cost of 1.
    pub(in crate::mesh) fn unit(&self) -> f64 {
        (self.tiling.frame.quantum * f64::from(self.costs[0]))
            .recip()
            .min(1e10)
    }

    /// Gives `visit` each node that a path may go straight to within a cone, and what that costs. `lit` is
    /// told of each beam.
    pub(in crate::mesh) fn seen_from(
        &self,
        source: Spot,
        cone: Cone,
        mut lit: impl FnMut(&Beam),
        mut visit: impl FnMut(Node, f64),
    ) {
        let (tolerance, mut entrances) = (self.tiling.frame.tolerance, Vec::new());
        let on_beam = |beam: &Beam| {
            lit(beam);
            for (way, offset) in self.ways.lit_by(0, source.at, beam, tolerance) {
                let cost = offset.length() * f64::from(self.tiling.polygon(beam.polygon).cost);
                entrances.push((self.way_node(way, 0), cost));
            }
        };
        self.spread(source, cone, on_beam, |node, corner, offset, cost| {
            if corner.onward(offset, tolerance).is_some() {
                visit(node, cost);
            }
        });
        entrances
            .into_iter()
            .for_each(|(node, cost)| visit(node, cost));
    }

    /// As [`Self::seen_from`], for all the edges from a node. One may come more than once.
    pub(in crate::mesh) fn successors(
        &self,
        node: Node,
        mut lit: impl FnMut(&Beam),
        mut visit: impl FnMut(Node, f64),
    ) {
        if let Some((way, 0)) = self.way_at(node) {
            return visit(node + 1, way.cost.into());
        }
        for cone in self.cones_at(node) {
            self.seen_from(self.turn_at(node).spot, cone, &mut lit, &mut visit);
        }
    }

    /// The corners that a spot lies on. Each tile has its own copy of one on a seam.
    pub(in crate::mesh) fn corners_on(&self, spot: Spot) -> impl Iterator<Item = Node> {
        let tolerance = self.tiling.frame.tolerance;
        self.tiling
            .touching(spot)
            .into_iter()
            .flat_map(move |polygon| {
                let first = self.first_nodes[polygon.tile as usize];
                let edges = self.tiling.edges(polygon).iter();
                edges
                    .filter(move |edge| {
                        edge.corner != NO_CORNER
                            && (edge.start - spot.at).abs().max_element() <= tolerance
                    })
                    .map(move |edge| first + edge.corner)
            })
    }
}

impl Corner {
    #[inline]
    pub fn spot(&self, tile: u32) -> Spot {
        Spot {
            polygon: PolygonId::new(tile, self.polygon),
            at: self.at,
        }
    }
}
