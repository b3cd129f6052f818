//! Tie-breaking after a search: of the equally cheap paths, the one that is pulled taut.
//!
//! Where a diagonal costs 1, and on four neighbours or six, a great many paths tie, and a search may
//! return one that strays far from the straight line. String pulling finds the corners that the path
//! must turn at, and joins them with digital lines. Unlike smoothing, it keeps to steps, and changes
//! neither their number nor their cost.

use bevy::prelude::*;

use super::{
    digital_line::DigitalLine,
    movement::{DIRECTIONS, direction_of},
    smoothing::farthest,
    surface::GridSurface,
};
use crate::{
    model::Surface,
    plan::{Hop, KeptHop, PathShape},
    search::{Cost, Node},
};

/// The cost of the step from a node in one of the [`DIRECTIONS`], if it is legal. A view tells that
/// several times faster than a surface does.
pub(super) trait StepCost: Fn(Node, usize) -> Option<Cost> + Copy {}

impl<F: Fn(Node, usize) -> Option<Cost> + Copy> StepCost for F {}

impl GridSurface<'_> {
    /// For a path that is built with no view at hand.
    pub(super) fn step_costs(&self) -> impl StepCost {
        move |node: Node, direction: usize| {
            let (cell, step) = (self.geometry().lattice.cell(node), DIRECTIONS[direction]);
            self.can_move(cell, step)
                .then(|| self.step_cost(cell, cell.offset(step)))
        }
    }
}

/// Replaces `hops`, which are in the order of travel, with the straightest that cost the same.
pub(super) fn pull_taut(
    surface: &GridSurface,
    step_cost: impl StepCost,
    hops: &mut [Hop],
    shape: PathShape,
) {
    // Octile paths take their diagonals first, and have few bends. A search round threats does not.
    if surface.movement.is_octile() && shape.may_pass.is_none() {
        return;
    }
    let (count, mut done) = (hops.len(), 0);
    for hops in hops.chunk_by_mut(|a, b| a.link.is_none() && b.link.is_none()) {
        let kept_hop = shape.kept_hop.filter(|kept| match kept {
            KeptHop::First => done == 0,
            KeptHop::Last => done + hops.len() == count,
        });
        done += hops.len();
        if hops.len() > 1 {
            let mut stretch =
                Stretch::new(surface, step_cost, hops, PathShape { kept_hop, ..shape });
            stretch.pull();
            stretch.write_to(hops);
        }
    }
}

/// A node of a path, and the cost of reaching it.
type Visit = (Node, Cost);

/// What a step in axial coordinates is from a cell of one parity.
#[derive(Clone, Copy)]
struct Step {
    direction: usize,
    node_offset: i32,
    /// That of the cell which it leads to.
    parity: usize,
}

/// A part of a path that has no links.
struct Stretch<'a, F> {
    surface: &'a GridSurface<'a>,
    step_cost: F,
    shape: PathShape<'a>,
    /// By parity, and then by the direction in axial coordinates.
    steps: [[Step; 8]; 2],
    visits: Vec<Visit>,
    /// What the last line to be traced visits, after its start.
    traced: Vec<Visit>,
}

impl<'a, F: StepCost> Stretch<'a, F> {
    fn new(surface: &'a GridSurface<'a>, step_cost: F, hops: &[Hop], shape: PathShape<'a>) -> Self {
        let (lattice, layout) = (&surface.geometry().lattice, surface.movement.layout);
        let step_from = |cell: IVec2, axial_step: IVec2| {
            let next = layout.from_axial(layout.to_axial(cell) + axial_step);
            let step = next - cell;
            Step {
                direction: usize::from(direction_of(step.x, step.y)),
                node_offset: lattice.offset(step),
                parity: layout.parity(next),
            }
        };
        let mut visits = Vec::with_capacity(hops.len() + 1);
        let (mut at, mut cost) = (lattice.cell(hops[0].from), 0);
        visits.push((hops[0].from, cost));
        for hop in hops {
            let next = lattice.cell(hop.to);
            cost += surface.step_cost(at, next);
            at = next;
            visits.push((hop.to, cost));
        }
        Self {
            surface,
            step_cost,
            shape,
            steps: [IVec2::ZERO, IVec2::ONE]
                .map(|cell| DIRECTIONS.map(|step| step_from(cell, step))),
            visits,
            traced: Vec::with_capacity(hops.len()),
        }
    }

    fn write_to(&self, hops: &mut [Hop]) {
        for (hop, &[(from, _), (to, _)]) in hops.iter_mut().zip(self.visits.array_windows()) {
            *hop = Hop {
                from,
                to,
                link: None,
            };
        }
    }

    fn cell(&self, visit: usize) -> IVec2 {
        self.surface
            .geometry()
            .lattice
            .cell(self.visits[visit].0)
            .xy()
    }

    fn pull(&mut self) {
        let last = self.visits.len() - 1;
        let mut turns = vec![0];
        while let Some(&from) = turns.last().filter(|&&from| from < last) {
            let turn = match self.redraw(from, last) {
                true => last,
                false => self.next_turn(from),
            };
            // A turn that the new one can do without is dropped.
            while let [.., before, _] = turns[..]
                && self.redraw(before, turn)
            {
                turns.pop();
            }
            turns.push(turn);
        }
    }

    /// Draws a line from `from` as far along the path as it can go, which is short of the end.
    /// Returns where on it the path turns: beside whatever stops a line that goes one step farther.
    fn next_turn(&mut self, from: usize) -> usize {
        let last = self.visits.len() - 1;
        let to = farthest(from, last - 1, |to| self.ties(from, to));
        if to == from + 1 {
            return to;
        }
        self.redraw(from, to);
        self.trace(from, self.line(from, to + 1));
        let alongside = self.traced.iter().zip(&self.visits[from + 1..=to]);
        let unhindered = alongside.take_while(|(a, b)| a.1 == b.1).count();
        from + unhindered.max(1)
    }

    /// Replaces the path between two visits with a line, if that ties with it.
    fn redraw(&mut self, from: usize, to: usize) -> bool {
        let ties = self.ties(from, to);
        if ties {
            self.visits[from + 1..=to].copy_from_slice(&self.traced);
        }
        ties
    }

    /// Whether the line between two visits is legal, and as long and as expensive as the path.
    fn ties(&mut self, from: usize, to: usize) -> bool {
        let line = self.line(from, to);
        if line.len as usize != to - from {
            return false;
        }
        self.trace(from, line);
        let keeps = |visit: usize| self.traced[visit - from - 1].0 == self.visits[visit].0;
        self.traced.last() == Some(&self.visits[to])
            && match self.kept_hop(from, to) {
                Some(KeptHop::First) => keeps(1),
                Some(KeptHop::Last) => to == from + 1 || keeps(to - 1),
                None => true,
            }
    }

    /// The hop that must stay, if it lies between two visits.
    fn kept_hop(&self, from: usize, to: usize) -> Option<KeptHop> {
        self.shape.kept_hop.filter(|kept| match kept {
            KeptHop::First => from == 0,
            KeptHop::Last => to + 1 == self.visits.len(),
        })
    }

    fn line(&self, from: usize, to: usize) -> DigitalLine {
        let movement = self.surface.movement;
        let axial = |visit: usize| movement.layout.to_axial(self.cell(visit));
        let line = DigitalLine::new(movement, axial(to) - axial(from));
        match self.kept_hop(from, to) {
            Some(KeptHop::First) => line.starting_with(axial(1) - axial(0)),
            Some(KeptHop::Last) => line.ending_with(axial(to) - axial(to - 1)),
            None => line,
        }
    }

    /// Follows `line` from a visit, until it ends or is blocked.
    fn trace(&mut self, from: usize, line: DigitalLine) {
        let (mut node, mut cost) = self.visits[from];
        let mut parity = self.surface.movement.layout.parity(self.cell(from));
        self.traced.clear();
        for axial_step in line.steps() {
            let step =
                self.steps[parity & 1][usize::from(direction_of(axial_step.x, axial_step.y) & 7)];
            let Some(step_cost) = (self.step_cost)(node, step.direction & 7) else {
                break;
            };
            node = node.wrapping_add_signed(step.node_offset);
            if !self.shape.allows(|| self.surface.position(node)) {
                break;
            }
            cost += step_cost;
            parity = step.parity;
            self.traced.push((node, cost));
        }
    }
}
