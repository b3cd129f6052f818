//! Path smoothing: string pulling by raycasts, which gives a path on a grid segments at any angle.

use bevy::prelude::*;

use super::{
    line_cells::LineCells, movement::in_cells, path_builder::cell_of, path_cells::Cells,
    surface::GridSurface, swept_line::SweptLine,
};
use crate::{
    model::{GridCell, PathPoint, Segment},
    plan::PathShape,
    search::Cost,
};

/// The same path with each stretch between links straightened.
pub(super) fn smooth(
    surface: &GridSurface,
    corridor: &[PathPoint],
    shape: PathShape,
) -> Vec<PathPoint> {
    let mut smoothed = Vec::new();
    for stretch in corridor.chunk_by(|_, next| next.segment == Segment::Steps) {
        smoothed.push(stretch[0]);
        smoothed.extend(Stretch::new(surface, stretch, shape).straightened());
    }
    smoothed
}

/// A far index after `from`, up to `last`, that `reaches`. The next one is taken to. Doubling and then
/// halving the distance finds one in few tests, though not always the farthest.
pub(super) fn farthest(from: usize, last: usize, mut reaches: impl FnMut(usize) -> bool) -> usize {
    let (mut best, mut failed) = (from + 1, last + 1);
    while best + 1 < failed {
        let to = if failed > last {
            (2 * best - from).min(last)
        } else {
            best.midpoint(failed)
        };
        match reaches(to) {
            true => best = to,
            false => failed = to,
        }
    }
    best
}

struct Stretch<'a> {
    shape: PathShape<'a>,
    surface: &'a GridSurface<'a>,
    /// Each cell, and the cost from the first.
    cells: Vec<(GridCell, Cost)>,
}

impl<'a> Stretch<'a> {
    fn new(surface: &'a GridSurface<'a>, corridor: &[PathPoint], shape: PathShape<'a>) -> Self {
        let cells = Cells::new(corridor, surface.movement.layout).scan(
            (cell_of(&corridor[0]), 0),
            |(at, sum), cell| {
                *sum += surface.step_cost(*at, cell);
                *at = cell;
                Some((cell, *sum))
            },
        );
        Self {
            shape,
            surface,
            cells: cells.collect(),
        }
    }

    /// The segment from one cell to a later one and its cost, if it is clear and costs at most
    /// `limit`.
    fn shortcut(&self, from: usize, to: usize, limit: Cost) -> Option<(Segment, Cost)> {
        let (surface, start, end) = (self.surface, self.cells[from].0, self.cells[to].0);
        let is_allowed = |cell| {
            self.shape
                .allows(|| surface.cell_position(start.with_xy(cell)))
        };
        // Without diagonal steps, a line through a corner stands for two steps by way of either side.
        let has_sides = !surface.movement.has_diagonals() && !surface.movement.layout.is_hex();
        let mut at = start.xy();
        let may_enter = |next: IVec2| {
            let sides = [at.with_x(next.x), at.with_y(next.y)];
            let is_by_sides = has_sides && !sides.contains(&next);
            at = next;
            is_allowed(next) && (!is_by_sides || sides.into_iter().all(is_allowed))
        };
        if self.shape.may_pass.is_some()
            && !LineCells::between_cells(surface.movement.layout, start.xy(), end.xy())
                .all(may_enter)
        {
            return None;
        }
        let by_cells = || surface.line_cost(start, end).filter(|&cost| cost <= limit);
        if surface.movement.run_between(start.xy(), end.xy()).is_some() {
            return Some((Segment::Steps, by_cells()?));
        }
        let is_clear = |_: &Cost| {
            surface.radius == 0.0 && !surface.movement.layout.is_hex()
                || surface.is_clear_on_floor(
                    surface.cell_position(start),
                    surface.cell_position(end),
                    end.floor,
                )
        };
        let cost = match surface.swept_line(start, end) {
            SweptLine::Uniform(cell_cost) => surface.slant_cost(start.xy(), end.xy(), cell_cost),
            SweptLine::Blocked => return None,
            SweptLine::Unknown => by_cells().filter(is_clear)?,
        };
        (cost <= limit).then_some((Segment::Line, cost))
    }

    /// A far cell that `from` has a shortcut to.
    fn far_shortcut(&self, from: usize) -> (usize, Segment, Cost) {
        let walked = |to: usize| self.cells[to].1 - self.cells[from].1;
        let mut best = (Segment::Steps, walked(from + 1));
        let to = farthest(from, self.cells.len() - 1, |to| {
            let shortcut = self.shortcut(from, to, walked(to));
            best = shortcut.unwrap_or(best);
            shortcut.is_some()
        });
        (to, best.0, best.1)
    }

    /// The points after the first.
    fn straightened(self) -> impl Iterator<Item = PathPoint> {
        let mut segments = vec![(0, Segment::Steps, 0)];
        while let Some(&(from, ..)) = segments.last().filter(|(at, ..)| at + 1 < self.cells.len()) {
            let mut next = self.far_shortcut(from);
            // A bend that the new end can do without is dropped.
            while let [.., (before, ..), (_, _, cost)] = segments[..]
                && let Some((segment, cost)) = self.shortcut(before, next.0, cost + next.2)
            {
                segments.pop();
                next = (next.0, segment, cost);
            }
            segments.push(next);
        }
        segments
            .into_iter()
            .skip(1)
            .map(move |(at, segment, cost)| {
                PathPoint::new(self.cells[at].0, segment, in_cells(cost))
            })
    }
}
