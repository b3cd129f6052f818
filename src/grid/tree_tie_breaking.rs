//! Tie-breaking in a Dijkstra map: of a cell's equally cheap parents, the one on the straightest path.
//!
//! As in Theta* (Nash, Daniel, Koenig and Felner, 2007), each cell inherits the point where its path
//! next turns. Its parent is the first step of the digital ray to that turn, so no raycast is needed:
//! the ray is clear if that parent heads for the same turn.

use bevy::{math::I16Vec2, prelude::*};
use smallvec::SmallVec;

use super::{
    digital_line::DigitalLine,
    expander::GridExpander,
    movement::{COST_UNIT, DIRECTIONS},
};
use crate::{
    plan::DijkstraMap,
    search::{Cost, Node},
    task::yield_now,
};

/// What a turn adds to a path's length, in cells, so that rounding never makes a path with a needless
/// turn look the shorter.
const TURN_PENALTY: f32 = 0.05;

/// The path from one cell to its source.
#[derive(Clone, Copy)]
struct TautPath {
    /// In integers, since a tie must be exact.
    cost: Cost,
    /// The axial offset to where it first turns.
    to_turn: I16Vec2,
    /// Its length from there on, as straight lines between turns.
    length_after_turn: f32,
}

/// Gives each cell of `map` its straightest parent among those that `may_step_to` allows it.
/// `expander` must run the opposite way to the search, from each cell towards its source.
pub(super) async fn choose_parents(
    map: &mut DijkstraMap,
    expander: GridExpander<'_>,
    may_step_to: impl Fn(Node, Node) -> bool,
) {
    let layout = expander.view.movement.layout;
    let axial_steps = [IVec2::ZERO, IVec2::ONE]
        .map(|cell| DIRECTIONS.map(|step| layout.to_axial(cell + step) - layout.to_axial(cell)));
    let mut chooser = ParentChooser {
        expander,
        may_step_to,
        axial_steps,
        basis: layout.basis().as_mat2(),
        paths: Vec::with_capacity(map.reached.len()),
    };
    for position in 0..map.reached.len() {
        let (parent, path) = chooser.choose(map, position).unwrap_or_else(|| {
            let at = map.reached[position];
            let path = TautPath {
                cost: (f64::from(at.cost) * COST_UNIT as f64) as Cost,
                to_turn: I16Vec2::ZERO,
                length_after_turn: 0.0,
            };
            (at.parent, path)
        });
        map.reached[position].parent = parent;
        chooser.paths.push(path);
        if position % 2048 == 2047 {
            yield_now().await;
        }
    }
}

struct ParentChooser<'a, F> {
    expander: GridExpander<'a>,
    may_step_to: F,
    /// Each of the directions in axial coordinates, for each parity of cell.
    axial_steps: [[IVec2; 8]; 2],
    basis: Mat2,
    /// For each cell that has its parent, in the order of the map.
    paths: Vec<TautPath>,
}

impl<F: Fn(Node, Node) -> bool> ParentChooser<'_, F> {
    /// `None` for a cell whose path does not begin with a step: a source, or the end of a link.
    #[inline]
    fn choose(&self, map: &DijkstraMap, position: usize) -> Option<(Node, TautPath)> {
        let (at, view) = (&map.reached[position], self.expander.view);
        if map.hop(at)?.link.is_some() {
            return None;
        }
        // The steps to cells that have their paths, and what each would make this one cost.
        let (mut steps, mut cost) = (SmallVec::<[_; 8]>::new(), None);
        for (to, step_cost, direction) in self.expander.steps(at.node) {
            // Costs are rounded where paths begin, so only a strict fall rules out a cycle.
            if let Some(position) = map.position(to)
                && let Some(onward) = self.paths.get(position)
                && map.reached[position].cost < at.cost
            {
                steps.push((to, onward.cost + step_cost, direction, onward));
                if to == at.parent {
                    cost = Some(onward.cost + step_cost);
                }
            }
        }
        let cost = cost?;
        let parity = view.movement.layout.parity(view.lattice.cell(at.node).xy());
        let length = |offset: IVec2| (self.basis * offset.as_vec2()).length();

        let (mut best, mut least_length) = (None, f32::INFINITY);
        for &(to, _, direction, onward) in steps.iter().filter(|step| step.1 == cost) {
            let (step, onward_turn) = (
                self.axial_steps[parity][direction],
                onward.to_turn.as_ivec2(),
            );
            let is_on_ray = DigitalLine::new(view.movement, step + onward_turn).ray_step() == step;
            let (to_turn, length_after_turn) = match is_on_ray {
                true => (step + onward_turn, onward.length_after_turn),
                false => (
                    step,
                    onward.length_after_turn + length(onward_turn) + TURN_PENALTY,
                ),
            };
            let whole_length = length(to_turn) + length_after_turn;
            if whole_length < least_length && (self.may_step_to)(at.node, to) {
                least_length = whole_length;
                let to_turn = to_turn.as_i16vec2();
                best = Some((
                    to,
                    TautPath {
                        cost,
                        to_turn,
                        length_after_turn,
                    },
                ));
            }
        }
        best
    }
}
