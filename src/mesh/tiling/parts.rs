//! Which polygons of a tile are connected, and which are dead ends.

use super::{NO_CORNER, PolygonId, Tile, Tiling};

impl Tile {
    pub(super) fn find_parts(&mut self, number: u32) {
        const UNSEEN: u32 = u32::MAX;
        self.polygons
            .iter_mut()
            .for_each(|polygon| polygon.part = UNSEEN);
        self.seams.clear();
        self.parts = 0;
        let mut pending = Vec::new();
        for first in 0..self.polygons.len() as u32 {
            if self.polygons[first as usize].part != UNSEEN {
                continue;
            }
            pending.push(first);
            while let Some(index) = pending.pop() {
                let polygon = &mut self.polygons[index as usize];
                if std::mem::replace(&mut polygon.part, self.parts) != UNSEEN {
                    continue;
                }
                for edge in &self.edges[polygon.first_edge as usize..polygon.end_edge as usize] {
                    if edge.beyond.tile == number {
                        pending.push(edge.beyond.index);
                    } else if !edge.is_wall() {
                        self.seams.push((self.parts, edge.beyond));
                    }
                }
            }
            self.parts += 1;
        }
    }

    /// Peels off each polygon that has only one portal left, as leaves come off a tree. One on a border stays,
    /// since cheaper ground may make it worth going in and out again.
    pub(super) fn find_dead_ends(&mut self, number: u32) {
        let count = self.polygons.len() as u32;
        for first in 0..count {
            let mut index = first;
            while self.polygons[index as usize].way_out == PolygonId::WALL {
                let own = PolygonId::new(number, index);
                let is_peeled = |next: PolygonId| {
                    next.tile == number && self.polygons[next.index as usize].way_out == own
                };
                let mut portals = self
                    .edges_of(index)
                    .iter()
                    .filter(|edge| !edge.is_wall() && !is_peeled(edge.beyond));
                let (Some(&only), None) = (portals.next(), portals.next()) else {
                    break;
                };
                if only.crossings != NO_CORNER {
                    break;
                }
                self.polygons[index as usize].way_out = only.beyond;
                if only.beyond.tile != number {
                    break;
                }
                index = only.beyond.index;
            }
        }
    }
}

impl Tiling {
    /// The dead ends that a path must enter to get to a polygon.
    pub fn way_into(&self, polygon: PolygonId) -> impl Iterator<Item = PolygonId> {
        // Two on either side of a seam may each be the other's way out.
        let steps = std::iter::successors(Some([PolygonId::WALL, polygon]), |&[last, own]| {
            let next = self.polygon(own).way_out;
            (next != PolygonId::WALL && next != last).then_some([own, next])
        });
        steps.map(|[_, own]| own)
    }
}
