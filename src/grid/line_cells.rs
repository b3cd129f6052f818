//! The cells that a straight line crosses (voxel traversal: Amanatides and Woo, 1987).

use bevy::{math::DVec2, prelude::*};

use crate::model::{GridCell, Layout};

/// Walks a segment of unit space from cell to cell, leaving out the first. Where the segment passes
/// exactly through a corner of squares, it takes one diagonal step.
#[derive(Clone, Debug)]
pub(super) struct LineCells {
    layout: Layout,
    axial: IVec2,
    end: IVec2,
    /// From the segment's start to the centre of the current cell.
    centre: DVec2,
    /// The sides that the segment can leave by.
    exits: [Option<Exit>; 3],
}

#[derive(Clone, Copy, Debug)]
struct Exit {
    step: IVec2,
    normal: DVec2,
    /// The fraction of the segment that it takes to advance 1 along the normal.
    fraction_per_unit: f64,
}

impl LineCells {
    pub fn new(layout: Layout, from: DVec2, to: DVec2) -> Self {
        let start = layout.cell_at(from);
        let mut exits = layout.sides().iter().filter_map(|&step| {
            let normal = layout.basis() * step.as_dvec2();
            let advance = normal.dot(to - from);
            (advance > 1e-9).then(|| Exit {
                step,
                normal,
                fraction_per_unit: advance.recip(),
            })
        });
        Self {
            layout,
            axial: layout.to_axial(start),
            end: layout.to_axial(layout.cell_at(to)),
            centre: layout.centre(start) - from,
            exits: std::array::from_fn(|_| exits.next()),
        }
    }

    pub fn between_cells(layout: Layout, from: IVec2, to: IVec2) -> Self {
        Self::new(layout, layout.centre(from), layout.centre(to))
    }
}

impl Iterator for LineCells {
    type Item = IVec2;

    fn next(&mut self) -> Option<IVec2> {
        const TIE: f64 = 1e-11;
        let (mut soonest, mut step) = (f64::INFINITY, IVec2::ZERO);
        let remaining = self.end - self.axial;
        if remaining == IVec2::ZERO {
            return None;
        }
        for exit in self.exits.iter().flatten() {
            // A segment that ends on a border must not be carried across it.
            if !self.layout.is_hex() && exit.step.dot(remaining) <= 0 {
                continue;
            }
            let fraction = (0.5 + self.centre.dot(exit.normal)) * exit.fraction_per_unit;
            if fraction < soonest - TIE {
                soonest = fraction;
                step = exit.step;
            } else if fraction < soonest + TIE && !self.layout.is_hex() {
                step += exit.step;
            }
        }
        if soonest > 1.0 + TIE {
            step = remaining;
        }
        self.axial += step;
        self.centre += self.layout.basis() * step.as_dvec2();
        Some(self.layout.from_axial(self.axial))
    }
}

/// Whether `passes` holds for each move from cell to cell along a segment of unit space.
#[inline]
pub(super) fn all_moves(
    layout: Layout,
    [from, to]: [DVec2; 2],
    floor: i32,
    mut passes: impl FnMut(GridCell, IVec2) -> bool,
) -> bool {
    let first = layout.cell_at(from);
    let mut at = GridCell::new(first.x, first.y, floor);
    LineCells::new(layout, from, to).all(|next| {
        let before = std::mem::replace(&mut at, GridCell::new(next.x, next.y, floor));
        passes(before, next - before.xy())
    })
}
