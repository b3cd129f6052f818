//! From the nodes that a search of a grid passed to a route in the world.

use bevy::prelude::*;

use super::{
    NavPath,
    path::{Leg, Stop},
    smoothing::smooth,
};
use crate::{
    map::{
        CELL_COST, CornerRule, Crossings, DIAGONAL, GridCell, GridView, Ground, STRAIGHT, in_cells,
    },
    search::{Cost, Node},
};

/// The bends of a route, from its first cell to its last.
pub(super) struct Trail(Vec<Stop>);

impl Trail {
    /// On a plain view, from the positions of its ends and bends.
    #[inline]
    pub fn of_bends(view: &GridView, bends: &[UVec2]) -> Self {
        let cost_of = |length| f64::from(length) * f64::from(view.rates.0) / CELL_COST as f64;
        let (steps, lattice, mut from) =
            ([STRAIGHT, DIAGONAL].map(cost_of), view.lattice, bends[0]);
        let stop = |&to: &UVec2| {
            let apart = (to.as_ivec2() - std::mem::replace(&mut from, to).as_ivec2()).abs();
            let cost = f64::from(apart.max_element()) * steps[usize::from(apart.x == apart.y)];
            Stop::new(lattice.cell_at(to), Leg::Steps, cost as f32)
        };
        Self(bends.iter().map(stop).collect())
    }

    /// From hops listed last to first: a node, the node before it, and whether a step joins them
    /// and not a link.
    pub fn of_hops(
        ground: &Ground,
        crossings: &Crossings,
        start: Node,
        hops: impl Iterator<Item = (Node, (Node, bool))>,
    ) -> Self {
        let (lattice, layout) = (&ground.geometry().lattice, ground.movement.layout);
        let mut legs: Vec<(GridCell, Leg, Cost)> = Vec::new();
        let mut heading = None;
        for (node, (before, is_step)) in hops {
            let (cell, previous) = (lattice.cell(node), lattice.cell(before));
            if let Some(link) = crossings.between(before, node).filter(|_| !is_step) {
                legs.push((cell, Leg::Link(link.id), link.cost));
                heading = None;
                continue;
            }
            let cost = ground.step_cost(previous, cell);
            let step = Some(layout.to_axial(cell.xy()) - layout.to_axial(previous.xy()));
            match legs.last_mut() {
                Some((_, _, sum)) if step == heading => *sum += cost,
                _ => legs.push((cell, Leg::Steps, cost)),
            }
            heading = step;
        }
        legs.push((lattice.cell(start), Leg::Steps, 0));
        Self(
            legs.into_iter()
                .rev()
                .map(|(cell, leg, cost)| Stop::new(cell, leg, in_cells(cost)))
                .collect(),
        )
    }

    /// The route from `start`, a point of the first cell, to `goal`, a point of the last.
    #[inline]
    pub fn into_path(self, ground: &Ground, start: Vec3, goal: Vec3, smoothed: bool) -> NavPath {
        let stops = if smoothed {
            smooth(ground, &self.0)
        } else {
            self.0
        };
        let mut points = Vec::with_capacity(stops.len() + 1);
        ground.add_positions(stops.iter().map(cell_of), &mut points);
        let mut path = NavPath::new(points, stops, ground.movement.layout);
        if path.stops.len() == 1 && start != goal {
            path.insert(1, path.points[0], path.stops[0]);
        }
        if path.points[0] != start {
            move_end(&mut path, ground, 0, start);
        }
        let last = path.points.len() - 1;
        if path.points[last] != goal {
            move_end(&mut path, ground, last, goal);
        }
        // Moving the ends of a route within one cell can leave two points on its centre.
        if path.points.len() <= 6
            && let Some(twin) = (1..path.points.len()).find(|&at| {
                path.points[at] == path.points[at - 1]
                    && path.stops[at].cost == 0.0
                    && !matches!(path.stops[at].leg, Leg::Link(_))
            })
        {
            path.points.remove(twin);
            path.stops.remove(twin);
        }
        path
    }
}

#[inline(always)]
pub(super) fn cell_of(stop: &Stop) -> GridCell {
    stop.cell().expect("a grid's route stops on cells")
}

/// Moves the first or last point of a route off its cell's centre, with as little detour as is safe.
fn move_end(path: &mut NavPath, ground: &Ground, end: usize, point: Vec3) {
    if path.points.len() == 1 {
        path.points[0] = point;
        return;
    }
    let (inner, leg) = if end == 0 { (1, 1) } else { (end - 1, end) };
    let (cell, inner_cell) = (cell_of(&path.stops[end]), cell_of(&path.stops[inner]));
    let (movement, kind) = (ground.movement, path.stops[leg].leg);
    let is_clear = |to: Vec3| ground.is_clear(point, to, cell.floor);

    // Between any points of a run's first and last squares, a line stays on the cells that it needs.
    let is_hull_open =
        ground.radius == 0.0 && !movement.layout.is_hex() && movement.corners == CornerRule::Avoid;
    if kind == Leg::Steps && is_hull_open {
        path.points[end] = point;
        return;
    }
    if !matches!(kind, Leg::Link(_)) && is_clear(path.points[inner]) {
        (path.points[end], path.stops[leg].leg) = (point, Leg::Line);
        return;
    }
    // Failing that, it joins the run at the next cell, or at its own.
    let layout = movement.layout;
    let step = (layout.to_axial(inner_cell.xy()) - layout.to_axial(cell.xy())).signum();
    let next = cell.with_xy(layout.from_axial(layout.to_axial(cell.xy()) + step));
    let joins_next = kind == Leg::Steps && next != inner_cell && is_clear(ground.position(next));
    let join = if joins_next { next } else { cell };
    let (from, to) = if end == 0 { (cell, join) } else { (join, cell) };
    let cost = ground.line_cost(from, to).map_or(0.0, in_cells);
    let is_straight = is_clear(ground.position(join));
    let elbow = (!is_straight).then(|| ground.elbow(cell, point)).flatten();
    let short_leg = if is_straight || elbow.is_some() {
        Leg::Line
    } else {
        Leg::Steps
    };
    let long_cost = (path.stops[leg].cost - cost).max(0.0);
    path.points[end] = point;
    if end == 0 {
        path.stops[1].cost = long_cost;
        path.insert(1, ground.position(join), Stop::new(join, short_leg, cost));
    } else {
        path.stops[end] = Stop::new(cell, short_leg, cost);
        path.insert(end, ground.position(join), Stop::new(join, kind, long_cost));
    }
    if let Some(elbow) = elbow {
        path.insert(end + 1, elbow, Stop::new(cell, Leg::Line, 0.0));
    }
}
