//! A path as a list of steps and links, which is how an index gives it.

use bevy::prelude::*;

use super::{
    expander::GridExpander,
    lattice::Lattice,
    movement::{DIRECTIONS, direction_of, in_cells},
    path_builder::CellPath,
    planner::GridPlanner,
    view::GridView,
};
use crate::{
    model::{Layout, PathPoint, Segment},
    plan::{Hop, PathShape},
    search::{Cost, Node},
};

#[derive(Clone, Copy, Debug)]
pub(crate) enum Move {
    /// In one of the [`DIRECTIONS`].
    Step(u8),
    /// By the cheapest link to this node.
    Link(Node),
}

impl Move {
    #[inline(always)]
    fn destination(self, lattice: &Lattice, from: Node) -> Node {
        match self {
            Self::Step(direction) => {
                from.wrapping_add_signed(lattice.offset(DIRECTIONS[usize::from(direction & 7)]))
            }
            Self::Link(to) => to,
        }
    }

    /// Where `moves` lead from `start`.
    pub(super) fn end(lattice: &Lattice, moves: &[Self], start: Node) -> Node {
        (moves.iter()).fold(start, |node, step| step.destination(lattice, node))
    }

    /// Where `steps`, which include no link, must begin to lead to `end`.
    pub(super) fn origin(lattice: &Lattice, steps: &[Self], end: Node) -> Node {
        end.wrapping_sub(Self::end(lattice, steps, 0))
    }

    /// What `moves` cost from `start`, if they are legal.
    pub(super) fn total_cost(expander: &GridExpander, start: Node, moves: &[Self]) -> Option<Cost> {
        let (view, mut node) = (expander.view, start);
        let cost = |&next: &Self| {
            let from = node;
            node = next.destination(&view.lattice, from);
            match next {
                Self::Step(direction) => expander.step_cost(from, direction.into()),
                Self::Link(to) if expander.is_open(to) => {
                    view.link_edges.between(from, to).map(|link| link.cost)
                }
                Self::Link(_) => None,
            }
        };
        moves.iter().map(cost).sum()
    }
}

/// Adds the steps that retrace `directions`, from where those end.
#[inline]
pub(super) fn extend_reversed(moves: &mut Vec<Move>, directions: impl Iterator<Item = u8>) {
    let first = moves.len();
    moves.extend(directions.map(|direction| Move::Step(7 - direction)));
    moves[first..].reverse();
}

/// By a cell's parity and a step's direction: its direction in axial coordinates, which a straight run
/// keeps, and the next cell's parity.
#[inline]
fn headings(layout: Layout) -> [[(u8, u8); 8]; 2] {
    [IVec2::ZERO, IVec2::ONE].map(|cell| {
        DIRECTIONS.map(|step| {
            let axial = (layout.to_axial(cell + step) - layout.to_axial(cell)).signum();
            let parity = layout.parity(cell + step) as u8;
            (direction_of(axial.x, axial.y), parity)
        })
    })
}

impl CellPath {
    /// From legal `moves`, just as they are.
    pub fn of_moves(expander: &GridExpander, start: Node, moves: &[Move]) -> Self {
        const NO_HEADING: u8 = u8::MAX;
        let GridView {
            lattice,
            link_edges,
            movement,
            ..
        } = expander.view;
        let headings = headings(movement.layout);
        let offsets = DIRECTIONS.map(|step| lattice.offset(step));
        let parity_of = |node| movement.layout.parity(lattice.cell(node).xy()) as u8;
        // Each is where a segment ends, whether it is a link, and the cost of its steps.
        let mut bends = vec![(start, false, 0); moves.len() + 1];
        let (mut node, mut parity) = (start, parity_of(start));
        let (mut last, mut heading, mut cost) = (0, NO_HEADING, 0);
        for &next in moves {
            match next {
                Move::Step(direction) => {
                    let direction = usize::from(direction & 7);
                    let before = heading;
                    (heading, parity) = headings[usize::from(parity & 1)][direction];
                    // Whether a path bends is too erratic to branch on.
                    last += usize::from(heading != before);
                    cost = std::hint::select_unpredictable(heading == before, cost, 0)
                        + expander.step_cost(node, direction).unwrap_or(0);
                    node = node.wrapping_add_signed(offsets[direction]);
                    bends[last] = (node, false, cost);
                }
                Move::Link(to) => {
                    last += 1;
                    bends[last] = (to, true, 0);
                    node = to;
                    parity = parity_of(to);
                    heading = NO_HEADING;
                }
            }
        }
        let mut from = start;
        let path_point = |&(to, is_link, cost): &(Node, bool, Cost)| {
            let link = is_link.then(|| link_edges.between(from, to)).flatten();
            let (segment, cost) = link.map_or((Segment::Steps, cost), |link| {
                (Segment::Link(link.id), link.cost)
            });
            from = to;
            PathPoint::new(lattice.cell(to), segment, in_cells(cost))
        };
        Self(bends[..=last].iter().map(path_point).collect())
    }
}

impl GridPlanner<'_> {
    /// The straightest path that ties with legal `moves`.
    pub(super) fn taut_path(&self, start: Node, moves: &[Move], shape: PathShape) -> CellPath {
        let view = &self.cached.view;
        let expander = GridExpander::new(view, &self.patch, false);
        if view.movement.is_octile() {
            return CellPath::of_moves(&expander, start, moves);
        }
        let mut node = start;
        let hop = |&next: &Move| {
            let (from, to) = (node, next.destination(&view.lattice, node));
            let link = matches!(next, Move::Link(_)).then(|| view.link_edges.between(from, to));
            node = to;
            Hop {
                from,
                to,
                link: link.flatten().map(|link| link.id),
            }
        };
        let (hops, step_cost) = (moves.iter().map(hop), |node, to| {
            expander.step_cost(node, to)
        });
        CellPath::taut(self.surface, step_cost, start, hops.collect(), shape)
    }
}
