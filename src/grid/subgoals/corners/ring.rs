//! A layout's directions in the order that they go round a cell, and straight lines made of them.

use bevy::prelude::*;

use crate::{
    grid::{
        digital_line::DigitalLine,
        movement::{DIRECTIONS, Movement, direction_of},
        view::GridView,
    },
    search::{Cost, Node},
};

/// The axial steps of a cell with eight neighbours, diagonals first.
const EIGHT_WAYS: [IVec2; 8] = [
    IVec2::new(1, 1),
    IVec2::new(0, 1),
    IVec2::new(-1, 1),
    IVec2::new(-1, 0),
    IVec2::new(-1, -1),
    IVec2::new(0, -1),
    IVec2::new(1, -1),
    IVec2::new(1, 0),
];

/// A node, and which of the two patterns of neighbours it has.
#[derive(Clone, Copy)]
pub(super) struct Cursor {
    pub node: Node,
    parity: u8,
}

/// Where a node is: its axial coordinates, and its floor.
#[derive(Clone, Copy)]
pub(super) struct Located {
    pub cursor: Cursor,
    axial: IVec2,
    floor: i32,
}

impl Located {
    #[inline]
    pub fn new(view: &GridView, node: Node) -> Self {
        let (cell, layout) = (view.lattice.cell(node), view.movement.layout);
        let parity = layout.parity(cell.xy()) as u8;
        Self {
            cursor: Cursor { node, parity },
            axial: layout.to_axial(cell.xy()),
            floor: cell.floor,
        }
    }
}

/// A position in the ring, and a number of steps that way.
pub(super) type Run = (usize, u32);

/// An axial step from a cell of one parity.
#[derive(Clone, Copy)]
struct Step {
    /// Among the view's [`DIRECTIONS`].
    direction: u8,
    /// That of the cell which it leads to.
    parity: u8,
    offset: i32,
}

/// A *heading* is an axial step, by its index in [`DIRECTIONS`].
pub(super) struct Ring {
    /// Each is next to the one before it.
    pub headings: Vec<u8>,
    /// By heading, and then by parity.
    steps: [[Step; 2]; 8],
    /// By heading.
    costs: [Cost; 8],
    movement: Movement,
}

#[inline(always)]
pub(super) fn heading_of(step: IVec2) -> u8 {
    direction_of(step.x, step.y)
}

impl Ring {
    /// Costs are counted in `unit`s.
    pub fn new(view: &GridView, unit: Cost) -> Self {
        let (movement, layout) = (view.movement, view.movement.layout);
        let ways = match movement.has_diagonals() {
            true => &EIGHT_WAYS,
            false => layout.sides(),
        };
        let step_from = |cell: IVec2, axial: IVec2| {
            let next = layout.from_axial(layout.to_axial(cell) + axial);
            Step {
                direction: heading_of((next - cell).signum()),
                parity: layout.parity(next) as u8,
                offset: view.lattice.offset(next - cell),
            }
        };
        let cell_cost = Cost::from(view.cost_range.0);
        Self {
            headings: ways.iter().copied().map(heading_of).collect(),
            steps: DIRECTIONS.map(|way| [IVec2::ZERO, IVec2::ONE].map(|it| step_from(it, way))),
            costs: DIRECTIONS.map(|way| Cost::from(movement.length(way)) * cell_cost / unit),
            movement,
        }
    }

    #[inline(always)]
    fn step(&self, from: Cursor, heading: u8) -> Step {
        self.steps[usize::from(heading & 7)][usize::from(from.parity & 1)]
    }

    #[inline(always)]
    pub fn cost(&self, heading: u8) -> Cost {
        self.costs[usize::from(heading & 7)]
    }

    /// Where a step leads, legal or not.
    #[inline(always)]
    pub fn next(&self, from: Cursor, heading: u8) -> Cursor {
        let Step { offset, parity, .. } = self.step(from, heading);
        Cursor {
            node: from.node.wrapping_add_signed(offset),
            parity,
        }
    }

    /// Where so many steps lead. Every second one is from a cell of the same parity.
    #[inline(always)]
    pub fn after(&self, from: Cursor, heading: u8, count: u32) -> Cursor {
        let next = self.next(from, heading);
        let pair = self.next(next, heading).node.wrapping_sub(from.node);
        let last = if count % 2 == 1 { next } else { from };
        Cursor {
            node: last.node.wrapping_add(pair.wrapping_mul(count / 2)),
            ..last
        }
    }

    #[inline(always)]
    pub fn next_if_legal(&self, view: &GridView, from: Cursor, heading: u8) -> Option<Cursor> {
        let legal = view.steps[from.node as usize];
        (legal >> self.step(from, heading).direction & 1 == 1).then(|| self.next(from, heading))
    }

    #[inline(always)]
    fn line(&self, from: Located, to: Located) -> DigitalLine {
        DigitalLine::new(self.movement, to.axial - from.axial)
    }

    /// The cost between two nodes on open ground, if they are on one floor.
    #[inline]
    pub fn distance(&self, from: Located, to: Located) -> Option<Cost> {
        let cost = |(step, count): (IVec2, i32)| self.cost(heading_of(step)) * count as Cost;
        let cost = self.line(from, to).runs().into_iter().map(cost).sum();
        (from.floor == to.floor).then_some(cost)
    }

    /// The canonical line between two nodes of one floor. A run of no steps may be any way.
    #[inline]
    pub fn canonical_runs(&self, from: Located, to: Located) -> [Run; 2] {
        let [first, second] = self.line(from, to).runs().map(|(step, count)| {
            let way = self.headings.iter().position(|&it| it == heading_of(step));
            (way.unwrap_or(0), count as u32)
        });
        if first.0 % 2 == 0 {
            [first, second]
        } else {
            [second, first]
        }
    }

    /// The line between two nodes of one floor: where each step is from, and its direction.
    ///
    /// An octile line takes its diagonal steps first, as all octile paths do.
    #[inline(always)]
    pub fn steps_between(&self, from: Located, to: Located) -> impl Iterator<Item = (Node, u8)> {
        let line = self.line(from, to);
        let [(first, _), (second, seconds)] = line.runs();
        let [first, second] = [first, second].map(|it| self.steps[usize::from(heading_of(it) & 7)]);
        // A step changes the parity always or never, so no step need wait for the last one's look-up.
        let flips = [first[0].parity, second[0].parity];
        let (steps, is_octile) = ([first, second], self.movement.is_octile());
        let Cursor {
            mut node,
            mut parity,
        } = from.cursor;
        (line.takes_second().zip(0..)).map(move |(is_second, taken)| {
            let which = usize::from(if is_octile {
                taken < seconds
            } else {
                is_second
            });
            let (from, step) = (node, steps[which][usize::from(parity & 1)]);
            node = node.wrapping_add_signed(step.offset);
            parity ^= flips[which];
            (from, step.direction)
        })
    }

    /// Whether the step of that line that follows so many others is illegal. It takes no walk along it.
    #[inline]
    pub fn is_blocked_after(
        &self,
        view: &GridView,
        from: Located,
        to: Located,
        steps: i32,
    ) -> bool {
        let line = self.line(from, to);
        let [(first, _), (second, seconds)] =
            line.runs().map(|(step, count)| (heading_of(step), count));
        let seconds_in = |steps: i32| match self.movement.is_octile() {
            true => steps.min(seconds),
            false => line.seconds_in(steps),
        };
        (0..line.len).contains(&steps) && {
            let taken = seconds_in(steps);
            let at = self.after(
                self.after(from.cursor, second, taken as u32),
                first,
                (steps - taken) as u32,
            );
            let heading = if seconds_in(steps + 1) > taken {
                second
            } else {
                first
            };
            self.next_if_legal(view, at, heading).is_none()
        }
    }

    /// The number of steps between two nodes of one floor, on open ground.
    #[inline]
    pub fn steps_apart(&self, from: Located, to: Located) -> i32 {
        self.line(from, to).len
    }

    /// Whether every step of that line is legal.
    #[inline]
    pub fn is_clear(&self, view: &GridView, from: Located, to: Located) -> bool {
        let steps = &view.steps[..];
        let is_legal = |(node, direction): (Node, u8)| steps[node as usize] >> direction & 1 == 1;
        from.floor == to.floor && self.steps_between(from, to).all(is_legal)
    }
}
