//! The cells between a route's bends, worked out as they are asked for.

use bevy::prelude::*;

use super::path::{Leg, Stop};
use crate::map::{GridCell, Layout, Trace};

#[derive(Clone)]
pub(super) struct Cells<'a> {
    stops: std::slice::Iter<'a, Stop>,
    layout: Layout,
    at: GridCell,
    has_begun: bool,
    step: IVec2,
    steps_left: u32,
    trace: Option<Box<Trace>>,
}

impl<'a> Cells<'a> {
    #[inline(always)]
    pub fn new(stops: &'a [Stop], layout: Layout) -> Self {
        Self {
            stops: stops.iter(),
            layout,
            at: GridCell::default(),
            has_begun: false,
            step: IVec2::ZERO,
            steps_left: 0,
            trace: None,
        }
    }

    #[inline(always)]
    fn next_leg(&mut self) -> Option<GridCell> {
        loop {
            if let Some(trace) = &mut self.trace {
                if let Some(cell) = trace.next() {
                    self.at = self.at.with_xy(cell);
                    return Some(self.at);
                }
                self.trace = None;
            }
            let stop = self.stops.next()?;
            let Some(to) = stop.cell() else { continue };
            if !self.has_begun || matches!(stop.leg, Leg::Link(_) | Leg::Unchecked) {
                if std::mem::replace(&mut self.has_begun, true) && self.at == to {
                    continue;
                }
                self.at = to;
                return Some(to);
            }
            if stop.leg == Leg::Line || self.layout.is_hex() {
                self.trace = Some(Box::new(Trace::between_cells(
                    self.layout,
                    self.at.xy(),
                    to.xy(),
                )));
            } else if to != self.at {
                let apart = to.xy() - self.at.xy();
                (self.step, self.steps_left) =
                    (apart.signum(), apart.abs().max_element() as u32 - 1);
                self.at = self.at.offset(self.step);
                return Some(self.at);
            }
        }
    }
}

impl Iterator for Cells<'_> {
    type Item = GridCell;

    #[inline(always)]
    fn next(&mut self) -> Option<GridCell> {
        if self.steps_left == 0 {
            return self.next_leg();
        }
        self.steps_left -= 1;
        self.at = self.at.offset(self.step);
        Some(self.at)
    }

    /// Exact for runs on squares, so that collecting the cells allocates once.
    #[inline(always)]
    fn size_hint(&self) -> (usize, Option<usize>) {
        let run_end = self
            .has_begun
            .then(|| self.at.xy() + self.step * self.steps_left as i32);
        let stops = if self.trace.is_none() {
            self.stops.as_slice()
        } else {
            &[]
        };
        (self.steps_left as usize + least_cells(run_end, stops), None)
    }

    #[inline]
    fn fold<B, F: FnMut(B, GridCell) -> B>(mut self, mut state: B, mut visit: F) -> B {
        loop {
            let (mut at, step) = (self.at, self.step);
            for _ in 0..std::mem::take(&mut self.steps_left) {
                at = at.offset(step);
                state = visit(state, at);
            }
            self.at = at;
            match self.next_leg() {
                Some(cell) => state = visit(state, cell),
                None => return state,
            }
        }
    }
}

/// No more than the number of cells after `at` along `stops`. It takes no reference to the iterator,
/// whose fields can then stay in registers.
#[inline(never)]
fn least_cells(mut at: Option<IVec2>, stops: &[Stop]) -> usize {
    let least = |stop: &Stop| {
        let to = stop.cell()?.xy();
        let apart = at
            .replace(to)
            .map_or(1, |from| (to - from).abs().max_element());
        matches!(stop.leg, Leg::Steps | Leg::Line).then_some(apart as usize)
    };
    stops.iter().filter_map(least).sum()
}
