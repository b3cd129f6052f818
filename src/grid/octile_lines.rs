//! Lines on a uniform octile view that take their diagonal steps first.

use bevy::prelude::*;

use super::{bits::Bits, jps::JumpBitmaps, movement::direction_of, view::GridView};

/// Where the line between two positions turns straight.
#[inline(always)]
pub(super) fn bend_between(from: UVec2, to: UVec2) -> UVec2 {
    let apart = to.as_ivec2() - from.as_ivec2();
    let diagonal = apart.abs().min_element();
    (from.as_ivec2() + apart.clamp(IVec2::splat(-diagonal), IVec2::splat(diagonal))).as_uvec2()
}

/// Whether every step of the line between two positions is legal.
#[inline]
pub(super) fn is_line_clear(
    view: &GridView,
    bitmaps: &JumpBitmaps,
    from: UVec2,
    to: UVec2,
) -> bool {
    let bend = bend_between(from, to);
    // The straight part is read many cells at a time, so it goes first.
    let (low, high) = (bend.min(to), bend.max(to));
    let (open, first) = if low.y == high.y {
        (&view.open, view.lattice.node_at(low))
    } else {
        (&bitmaps.open_by_column, low.x * bitmaps.up.stride + low.y)
    };
    let straight = first as usize..(first + (high - low).max_element() + 1) as usize;
    if !Bits::windows(straight)
        .all(|(first, len)| open.upward(first).trailing_ones() as usize >= len)
    {
        return false;
    }
    let step = (to.as_ivec2() - from.as_ivec2()).signum();
    let (bit, offset) = (1 << direction_of(step.x, step.y), view.lattice.offset(step));
    let first = view.lattice.node_at(from);
    (0..bend.x.abs_diff(from.x) as i32)
        .all(|taken| view.steps[first.wrapping_add_signed(offset * taken) as usize] & bit != 0)
}

/// Working memory for the bends of a path.
#[derive(Default)]
pub(crate) struct Bends(Vec<UVec2>);

impl Bends {
    /// The ends and the bends of the path that joins `start` and each of `turns` by lines.
    #[inline(never)]
    pub fn through(
        &mut self,
        start: UVec2,
        turns: impl ExactSizeIterator<Item = UVec2>,
    ) -> &[UVec2] {
        let max_bends = turns.len() * 2 + 1;
        if self.0.len() < max_bends {
            self.0.resize(max_bends, UVec2::ZERO);
        }
        let mut at = start;
        let bends = &mut self.0[..];
        let mut last = 0;
        let mut heading = 0;
        bends[0] = at;
        for turn in turns {
            // Whether a run is empty, or carries straight on, is too erratic to branch on.
            for end in [bend_between(at, turn), turn] {
                let step = (end.as_ivec2() - at.as_ivec2()).clamp(IVec2::NEG_ONE, IVec2::ONE);
                let direction = step.y * 3 + step.x;
                last += usize::from((direction != 0) & (direction != heading));
                heading = std::hint::select_unpredictable(direction == 0, heading, direction);
                bends[last] = end;
                at = end;
            }
        }
        &bends[..=last]
    }
}
