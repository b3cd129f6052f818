//! A view's thin walls, doors and ledges as bitmaps, for JPS.
//!
//! A jump ends before a thin wall as it does before a solid one, and turns round its end likewise. Any
//! node near a door or a ledge is a forced stop.

use crate::{
    grid::{area::Area, bits::Bits, movement::direction_of, view::GridView},
    search::Node,
};

/// In the order of one axis.
#[derive(Clone)]
pub(super) struct EdgeBitmaps {
    /// The nodes that a thin wall parts from the one before.
    along: Bits,
    /// The nodes that one parts from the line before.
    aside: Bits,
    irregular: Bits,
}

impl EdgeBitmaps {
    pub fn blank(nodes: usize) -> Self {
        Self {
            along: Bits::new(nodes),
            aside: Bits::new(nodes),
            irregular: Bits::new(nodes),
        }
    }

    /// Reads an area of `view` into the bitmaps of both axes.
    pub fn refresh([across, up]: [&mut Self; 2], view: &GridView, area: &Area) {
        let (lattice, Some(edges)) = (&view.lattice, &view.edges) else {
            return;
        };
        for (first, len) in area.spans(lattice.stride).flat_map(Bits::windows) {
            let near = edges.near.upward(first) & view.open.upward(first) & ((1 << len) - 1);
            let parted = |x: i32, y: i32| {
                let offset = (y * lattice.stride as i32 + x) as isize;
                Bits::ones(near & view.open.window(first, offset))
                    .filter(|bit| view.steps[first + bit] >> direction_of(x, y) & 1 == 0)
                    .fold(0, |bits, bit| bits | 1 << bit)
            };
            let start = lattice.position(first as Node);
            for (by_row, by_column, bits) in [
                (&mut across.along, &mut up.aside, parted(-1, 0)),
                (&mut across.aside, &mut up.along, parted(0, -1)),
                (
                    &mut across.irregular,
                    &mut up.irregular,
                    edges.irregular.upward(first),
                ),
            ] {
                for bit in Bits::ones(by_row.write(first, len, bits)) {
                    let column = start.x as usize + bit;
                    by_column.flip(column * lattice.rows() as usize + start.y as usize);
                }
            }
        }
    }

    /// Of a window of nodes, those that cannot be entered from the one at `behind`, which is ±1.
    #[inline]
    pub fn barred(&self, first: usize, behind: isize) -> u64 {
        self.along.window(first, behind.max(0))
    }

    /// Those where a jump from `behind` must stop, on an axis whose lines are `stride` apart.
    pub fn stops(&self, open: &Bits, first: usize, behind: isize, stride: isize) -> u64 {
        let has_forced_neighbour = |side: isize| {
            let parted_from_side = |from: isize| self.aside.window(first, from + side.max(0));
            let is_round_corner = !open.window(first, side + behind)
                | parted_from_side(behind)
                | self.along.window(first, side + behind.max(0));
            open.window(first, side) & !parted_from_side(0) & is_round_corner
        };
        self.barred(first, behind)
            | has_forced_neighbour(-stride)
            | has_forced_neighbour(stride)
            | self.irregular.upward(first)
    }
}
