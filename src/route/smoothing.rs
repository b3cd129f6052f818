//! Pulling a grid route taut, into lines at any angle.

use super::{
    grid_route::cell_of,
    path::{Leg, Stop},
    path_cells::Cells,
};
use crate::{
    map::{GridCell, Ground, Strip, in_cells},
    search::Cost,
};

/// The same route with each stretch between links straightened.
pub(super) fn smooth(ground: &Ground, stops: &[Stop]) -> Vec<Stop> {
    let mut smoothed = Vec::new();
    for stretch in stops.chunk_by(|_, next| next.leg == Leg::Steps) {
        smoothed.push(stretch[0]);
        smoothed.extend(Stretch::new(ground, stretch).straightened());
    }
    smoothed
}

struct Stretch<'a> {
    ground: &'a Ground<'a>,
    /// Each cell, and the cost from the first.
    cells: Vec<(GridCell, Cost)>,
}

impl<'a> Stretch<'a> {
    fn new(ground: &'a Ground<'a>, stops: &[Stop]) -> Self {
        let cells = Cells::new(stops, ground.movement.layout).scan(
            (cell_of(&stops[0]), 0),
            |(at, sum), cell| {
                *sum += ground.step_cost(*at, cell);
                *at = cell;
                Some((cell, *sum))
            },
        );
        Self {
            ground,
            cells: cells.collect(),
        }
    }

    /// The leg from one cell to a later one and its cost, if it is clear and no dearer than `limit`.
    fn shortcut(&self, from: usize, to: usize, limit: Cost) -> Option<(Leg, Cost)> {
        let (ground, start, end) = (self.ground, self.cells[from].0, self.cells[to].0);
        let by_cells = || ground.line_cost(start, end).filter(|&cost| cost <= limit);
        if ground.movement.run_between(start.xy(), end.xy()).is_some() {
            return Some((Leg::Steps, by_cells()?));
        }
        let is_clear = |_: &Cost| {
            ground.radius == 0.0 && !ground.movement.layout.is_hex()
                || ground.is_clear(ground.position(start), ground.position(end), end.floor)
        };
        let cost = match ground.strip(start, end) {
            Strip::Even(rate) => ground.slant_cost(start.xy(), end.xy(), rate),
            Strip::Blocked => return None,
            Strip::Unknown => by_cells().filter(is_clear)?,
        };
        (cost <= limit).then_some((Leg::Line, cost))
    }

    /// A far cell that `from` has a shortcut to. Doubling and then halving the reach finds one in
    /// few tests, though not always the farthest.
    fn far_shortcut(&self, from: usize) -> (usize, Leg, Cost) {
        let walked = |to: usize| self.cells[to].1 - self.cells[from].1;
        let last = self.cells.len() - 1;
        let mut best = (from + 1, Leg::Steps, walked(from + 1));
        let mut failed = last + 1;
        while best.0 + 1 < failed {
            let to = if failed > last {
                (2 * best.0 - from).min(last)
            } else {
                best.0.midpoint(failed)
            };
            match self.shortcut(from, to, walked(to)) {
                Some((leg, cost)) => best = (to, leg, cost),
                None => failed = to,
            }
        }
        best
    }

    /// The stops after the first.
    fn straightened(self) -> impl Iterator<Item = Stop> {
        let mut legs = vec![(0, Leg::Steps, 0)];
        while let Some(&(from, ..)) = legs.last().filter(|(at, ..)| at + 1 < self.cells.len()) {
            let mut next = self.far_shortcut(from);
            // A bend that the new end can do without is dropped.
            while let [.., (before, ..), (_, _, cost)] = legs[..]
                && let Some((leg, cost)) = self.shortcut(before, next.0, cost + next.2)
            {
                legs.pop();
                next = (next.0, leg, cost);
            }
            legs.push(next);
        }
        legs.into_iter()
            .skip(1)
            .map(move |(at, leg, cost)| Stop::new(self.cells[at].0, leg, in_cells(cost)))
    }
}
