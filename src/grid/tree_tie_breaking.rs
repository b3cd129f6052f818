//! Tie-breaking in a Dijkstra map: of a cell's equally cheap parents, the one on the straightest path.
//!
//! As in Theta* (Nash, Daniel, Koenig and Felner, 2007), each cell inherits the point where its path
//! next turns. Its parent is the first step of the digital ray to that turn, so no raycast is needed:
//! the ray is clear if that parent heads for the same turn.

use bevy::prelude::*;
use smallvec::SmallVec;

use super::{
    digital_line::DigitalLine,
    expander::GridExpander,
    lattice::Lattice,
    movement::{COST_UNIT, DIRECTIONS, Movement},
    view::GridView,
};
use crate::{
    plan::{DijkstraMap, NodeTree, TautPath},
    search::{Cost, Node, Via},
    task::yield_now,
};

/// What a turn adds to a path's length, in cells, so that rounding never makes a path with a needless
/// turn look the shorter.
const TURN_PENALTY: f32 = 0.05;

/// Works out the shapes of paths on one grid. Their offsets are axial.
pub(super) struct Rays {
    lattice: Lattice,
    movement: Movement,
    /// Each of the directions in axial coordinates, for each parity of cell.
    axial_steps: [[IVec2; 8]; 2],
    basis: Mat2,
}

impl Rays {
    pub fn new(view: &GridView) -> Self {
        let layout = view.movement.layout;
        let axial_steps = [IVec2::ZERO, IVec2::ONE].map(|cell| {
            DIRECTIONS.map(|step| layout.to_axial(cell + step) - layout.to_axial(cell))
        });
        Self {
            lattice: view.lattice,
            movement: view.movement,
            axial_steps,
            basis: layout.basis().as_mat2(),
        }
    }

    #[inline(always)]
    fn axial_step(&self, from: Node, direction: usize) -> IVec2 {
        let layout = self.movement.layout;
        let parity = match layout.is_hex() {
            true => layout.parity(self.lattice.cell(from).xy()),
            false => 0,
        };
        self.axial_steps[parity & 1][direction & 7]
    }

    /// The path that takes `step`, and then goes on as `onward` does.
    #[inline(always)]
    fn before(&self, step: IVec2, onward: TautPath) -> TautPath {
        let to_onward_turn = step + onward.to_turn.as_ivec2();
        let is_on_ray = DigitalLine::new(self.movement, to_onward_turn).ray_step() == step;
        let (to_turn, length_after_turn) = match is_on_ray {
            true => (to_onward_turn, onward.length_after_turn),
            false => (step, onward.length + TURN_PENALTY),
        };
        TautPath {
            to_turn: to_turn.as_i16vec2(),
            length_after_turn,
            length: (self.basis * to_turn.as_vec2()).length() + length_after_turn,
        }
    }

    /// The path of the cell that a search reaches by `via` from `parent`, whose own path is `onward`.
    #[inline(always)]
    pub fn of_child(&self, parent: Node, onward: TautPath, via: Via) -> TautPath {
        match via {
            Via::EDGE => TautPath::default(),
            Via(direction) => self.before(-self.axial_step(parent, direction.into()), onward),
        }
    }
}

/// Gives each cell of `map` its straightest parent among those that `may_step_to` allows it.
/// `expander` must run the opposite way to the search, from each cell towards its source.
pub(super) async fn choose_parents(
    map: &mut DijkstraMap,
    expander: GridExpander<'_>,
    may_step_to: impl Fn(Node, Node) -> bool,
) {
    let mut chooser = ParentChooser {
        expander,
        may_step_to,
        rays: Rays::new(expander.view),
        paths: Vec::with_capacity(map.reached.len()),
    };
    for position in 0..map.reached.len() {
        let (parent, path) = chooser.choose(map, position).unwrap_or_else(|| {
            let at = map.reached[position];
            let cost = (f64::from(at.cost) * COST_UNIT as f64) as Cost;
            (at.parent, (cost, TautPath::default()))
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
    rays: Rays,
    /// For each cell that has its parent, in the order of the map. The cost is in integers, since a tie
    /// must be exact.
    paths: Vec<(Cost, TautPath)>,
}

impl<F: Fn(Node, Node) -> bool> ParentChooser<'_, F> {
    /// `None` for a cell whose path does not begin with a step: a source, or the end of a link.
    #[inline]
    fn choose(&self, map: &DijkstraMap, position: usize) -> Option<(Node, (Cost, TautPath))> {
        let at = map.reached[position];
        if map.hop(at)?.link.is_some() {
            return None;
        }
        // The steps to cells that have their paths, and what each would make this one cost.
        let (mut steps, mut cost) = (SmallVec::<[_; 8]>::new(), None);
        for (to, step_cost, direction) in self.expander.steps(at.node) {
            // Costs are rounded where paths begin, so only a strict fall rules out a cycle.
            if let Some(position) = map.position(to)
                && let Some((onward_cost, onward)) = self.paths.get(position)
                && map.reached[position].cost < at.cost
            {
                steps.push((to, onward_cost + step_cost, direction, onward));
                if to == at.parent {
                    cost = Some(onward_cost + step_cost);
                }
            }
        }
        let cost = cost?;
        let (mut best, mut least_length) = (None, f32::INFINITY);
        for &(to, _, direction, &onward) in steps.iter().filter(|step| step.1 == cost) {
            let path = (self.rays).before(self.rays.axial_step(at.node, direction), onward);
            if path.length < least_length && (self.may_step_to)(at.node, to) {
                least_length = path.length;
                best = Some((to, (cost, path)));
            }
        }
        best
    }
}
