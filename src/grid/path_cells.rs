//! The cells between a path's bends, worked out as they are asked for.

use bevy::prelude::*;

use super::line_cells::LineCells;
use crate::model::{GridCell, Layout, NavPath, PathPoint, Segment};

impl NavPath {
    /// Every cell crossed, in order. There are none on a waypoint graph.
    #[inline]
    pub fn cells(&self) -> impl Iterator<Item = GridCell> + Clone {
        Cells::new(&self.corridor, self.layout)
    }
}

#[derive(Clone)]
pub(crate) struct Cells<'a> {
    corridor: std::slice::Iter<'a, PathPoint>,
    layout: Layout,
    at: GridCell,
    has_begun: bool,
    step: IVec2,
    /// A run across hexagons alternates between two steps.
    next_step: IVec2,
    steps_left: u32,
    trace: Option<Box<LineCells>>,
}

impl<'a> Cells<'a> {
    #[inline(always)]
    pub fn new(corridor: &'a [PathPoint], layout: Layout) -> Self {
        Self {
            corridor: corridor.iter(),
            layout,
            at: GridCell::default(),
            has_begun: false,
            step: IVec2::ZERO,
            next_step: IVec2::ZERO,
            steps_left: 0,
            trace: None,
        }
    }

    #[inline(always)]
    fn next_segment(&mut self) -> Option<GridCell> {
        loop {
            if let Some(trace) = &mut self.trace {
                if let Some(cell) = trace.next() {
                    self.at = self.at.with_xy(cell);
                    return Some(self.at);
                }
                self.trace = None;
            }
            let path_point = self.corridor.next()?;
            let Some(to) = path_point.cell() else {
                continue;
            };
            if !self.has_begun || matches!(path_point.segment, Segment::Link(_) | Segment::Forced) {
                if self.has_begun && self.at == to {
                    continue;
                }
                self.has_begun = true;
                self.at = to;
                return Some(to);
            }
            let (layout, from) = (self.layout, self.at.xy());
            let run = match path_point.segment {
                Segment::Line => None,
                _ if layout.is_hex() && from.chebyshev_distance(to.xy()) > 1 => {
                    hex_run(layout, from, to.xy())
                }
                _ => Some((
                    [(to.xy() - from).signum(); 2],
                    from.chebyshev_distance(to.xy()),
                )),
            };
            match run {
                None => {
                    self.trace = Some(Box::new(LineCells::between_cells(layout, from, to.xy())))
                }
                Some((_, 0)) => {}
                Some((steps, count)) => {
                    [self.next_step, self.step] = steps;
                    self.steps_left = count - 1;
                    self.at = self.at.offset(steps[0]);
                    return Some(self.at);
                }
            }
        }
    }
}

/// The first two steps and the number of them, if one axial step leads from one hexagon to another.
#[inline(never)]
fn hex_run(layout: Layout, from: IVec2, to: IVec2) -> Option<([IVec2; 2], u32)> {
    let first = layout.to_axial(from);
    let apart = layout.to_axial(to) - first;
    let (step, count) = (apart.signum(), apart.abs().max_element());
    let [second, third] = [1, 2].map(|taken| layout.from_axial(first + step * taken));
    (step * count == apart && step.x * step.y <= 0)
        .then_some(([second - from, third - second], count as u32))
}

impl Iterator for Cells<'_> {
    type Item = GridCell;

    #[inline(always)]
    fn next(&mut self) -> Option<GridCell> {
        if self.steps_left == 0 {
            return self.next_segment();
        }
        self.steps_left -= 1;
        self.at = self.at.offset(self.step);
        std::mem::swap(&mut self.step, &mut self.next_step);
        Some(self.at)
    }

    /// Exact for runs on squares, so that collecting the cells allocates once.
    #[inline(always)]
    fn size_hint(&self) -> (usize, Option<usize>) {
        let left = self.steps_left as i32;
        let run_end = self
            .has_begun
            .then(|| self.at.xy() + self.step * (left - left / 2) + self.next_step * (left / 2));
        let corridor = if self.trace.is_none() {
            self.corridor.as_slice()
        } else {
            &[]
        };
        (
            self.steps_left as usize + least_cells(run_end, corridor),
            None,
        )
    }

    #[inline]
    fn fold<B, F: FnMut(B, GridCell) -> B>(mut self, mut state: B, mut visit: F) -> B {
        loop {
            let (mut at, mut steps) = (self.at, [self.step, self.next_step]);
            for _ in 0..std::mem::take(&mut self.steps_left) {
                at = at.offset(steps[0]);
                steps.reverse();
                state = visit(state, at);
            }
            self.at = at;
            match self.next_segment() {
                Some(cell) => state = visit(state, cell),
                None => return state,
            }
        }
    }
}

/// No more than the number of cells after `at` along `corridor`. It takes no reference to the iterator,
/// whose fields can then stay in registers.
#[inline(never)]
fn least_cells(mut at: Option<IVec2>, corridor: &[PathPoint]) -> usize {
    let least = |path_point: &PathPoint| {
        let to = path_point.cell()?.xy();
        let apart = at
            .replace(to)
            .map_or(1, |from| (to - from).abs().max_element());
        matches!(path_point.segment, Segment::Steps | Segment::Line).then_some(apart as usize)
    };
    corridor.iter().filter_map(least).sum()
}
