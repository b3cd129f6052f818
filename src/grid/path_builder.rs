//! From the nodes that a search of a grid passed to a path in the world.

use bevy::prelude::*;

use super::{
    movement::{COST_UNIT, CornerRule, DIAGONAL, STRAIGHT, in_cells},
    smoothing::smooth,
    surface::GridSurface,
    tie_breaking::{StepCost, pull_taut},
    view::GridView,
};
use crate::{
    model::{GridCell, NavPath, PathPoint, Segment},
    plan::{Hop, PathShape},
    search::{Cost, Node},
};

/// The bends of a path, from its first cell to its last.
pub(super) struct CellPath(pub Vec<PathPoint>);

impl CellPath {
    /// On a uniform octile view, from the positions of its ends and bends.
    #[inline]
    pub fn of_bends(view: &GridView, bends: &[UVec2]) -> Self {
        let cost_of = |length| f64::from(length) * f64::from(view.cost_range.0) / COST_UNIT as f64;
        let steps = [STRAIGHT, DIAGONAL].map(cost_of);
        let lattice = view.lattice;
        let mut from = bends[0];
        let path_point = |&to: &UVec2| {
            let apart = (to.as_ivec2() - from.as_ivec2()).abs();
            from = to;
            let cost = f64::from(apart.max_element()) * steps[usize::from(apart.x == apart.y)];
            PathPoint::new(lattice.cell_at(to), Segment::Steps, cost as f32)
        };
        Self(bends.iter().map(path_point).collect())
    }

    /// The straightest path that ties with `hops`, which are in the order of travel.
    pub fn taut(
        surface: &GridSurface,
        step_cost: impl StepCost,
        start: Node,
        mut hops: Vec<Hop>,
        shape: PathShape,
    ) -> Self {
        pull_taut(surface, step_cost, &mut hops, shape);
        Self::of_hops(surface, start, hops.into_iter().rev())
    }

    /// From hops listed last to first.
    pub fn of_hops(surface: &GridSurface, start: Node, hops: impl Iterator<Item = Hop>) -> Self {
        let (lattice, layout) = (&surface.geometry().lattice, surface.movement.layout);
        let mut segments: Vec<(GridCell, Segment, Cost)> = Vec::new();
        let mut heading = None;
        for hop in hops {
            let (cell, previous) = (lattice.cell(hop.to), lattice.cell(hop.from));
            if let Some(id) = hop.link {
                let link = surface.grid.link(id).expect("it was found on this grid");
                segments.push((cell, Segment::Link(id), link.exact_cost()));
                heading = None;
                continue;
            }
            let cost = surface.step_cost(previous, cell);
            let step = Some(layout.to_axial(cell.xy()) - layout.to_axial(previous.xy()));
            match segments.last_mut() {
                Some((_, _, sum)) if step == heading => *sum += cost,
                _ => segments.push((cell, Segment::Steps, cost)),
            }
            heading = step;
        }
        segments.push((lattice.cell(start), Segment::Steps, 0));
        Self(
            segments
                .into_iter()
                .rev()
                .map(|(cell, segment, cost)| PathPoint::new(cell, segment, in_cells(cost)))
                .collect(),
        )
    }

    /// The path from `start`, a point of the first cell, to `goal`, a point of the last.
    #[inline]
    pub fn into_path(
        self,
        surface: &GridSurface,
        start: Vec3,
        goal: Vec3,
        shape: PathShape,
    ) -> NavPath {
        let corridor = if shape.smooth {
            smooth(surface, &self.0, shape)
        } else {
            self.0
        };
        let mut points = Vec::with_capacity(corridor.len() + 1);
        surface.add_positions(corridor.iter().map(cell_of), &mut points);
        let mut path = NavPath::new(points, corridor, surface.movement.layout);
        if surface.movement.needs_flank {
            path = surface.bent(&path);
        }
        if path.corridor.len() == 1 && start != goal {
            path.insert(1, path.points[0], path.corridor[0]);
        }
        if path.points[0] != start {
            move_end(&mut path, surface, 0, start);
        }
        let last = path.points.len() - 1;
        if path.points[last] != goal {
            move_end(&mut path, surface, last, goal);
        }
        // Moving the ends of a path within one cell can leave two points on its centre.
        if path.points.len() <= 6
            && let Some(twin) = (1..path.points.len()).find(|&at| {
                path.points[at] == path.points[at - 1]
                    && path.corridor[at].cost == 0.0
                    && !matches!(path.corridor[at].segment, Segment::Link(_))
            })
        {
            path.points.remove(twin);
            path.corridor.remove(twin);
        }
        path
    }
}

#[inline(always)]
pub(super) fn cell_of(path_point: &PathPoint) -> GridCell {
    path_point
        .cell()
        .expect("the places of a grid's path are cells")
}

/// Moves the first or last point of a path off its cell's centre, with as little detour as is safe.
fn move_end(path: &mut NavPath, surface: &GridSurface, end: usize, point: Vec3) {
    if path.points.len() == 1 {
        path.points[0] = point;
        return;
    }
    let (inner, segment) = if end == 0 { (1, 1) } else { (end - 1, end) };
    let (cell, inner_cell) = (cell_of(&path.corridor[end]), cell_of(&path.corridor[inner]));
    let (movement, kind) = (surface.movement, path.corridor[segment].segment);
    // Across a ledge, a line is clear only one way.
    let is_clear = |other: Vec3| match end {
        0 => surface.is_clear_on_floor(point, other, cell.floor),
        _ => surface.is_clear_on_floor(other, point, cell.floor),
    };

    // A line that leaves the run must not cross a door that the run goes round.
    let is_free = |to: Vec3| is_clear(to) && !surface.crosses_door(point, to, cell.floor);

    // Between any points of a run's first and last squares, a line stays on the cells that it needs.
    let is_hull_open =
        surface.radius == 0.0 && !movement.layout.is_hex() && movement.corners == CornerRule::Avoid;
    if kind == Segment::Steps && is_hull_open {
        path.points[end] = point;
        return;
    }
    if !matches!(kind, Segment::Link(_)) && is_free(path.points[inner]) {
        path.points[end] = point;
        path.corridor[segment].segment = Segment::Line;
        return;
    }
    // Failing that, it joins the run at the next cell, or at its own.
    let layout = movement.layout;
    let step = (layout.to_axial(inner_cell.xy()) - layout.to_axial(cell.xy())).signum();
    let next = cell.with_xy(layout.from_axial(layout.to_axial(cell.xy()) + step));
    let joins_next =
        kind == Segment::Steps && next != inner_cell && is_free(surface.cell_position(next));
    let join = if joins_next { next } else { cell };
    let (from, to) = if end == 0 { (cell, join) } else { (join, cell) };
    let cost = surface.line_cost(from, to).map_or(0.0, in_cells);
    let is_straight = is_clear(surface.cell_position(join));
    let corner_point = (!is_straight)
        .then(|| surface.corner_point(cell, point))
        .flatten();
    let short_segment = if is_straight || corner_point.is_some() {
        Segment::Line
    } else {
        Segment::Steps
    };
    let long_cost = (path.corridor[segment].cost - cost).max(0.0);
    path.points[end] = point;
    if end == 0 {
        path.corridor[1].cost = long_cost;
        path.insert(
            1,
            surface.cell_position(join),
            PathPoint::new(join, short_segment, cost),
        );
    } else {
        path.corridor[end] = PathPoint::new(cell, short_segment, cost);
        path.insert(
            end,
            surface.cell_position(join),
            PathPoint::new(join, kind, long_cost),
        );
    }
    if let Some(corner_point) = corner_point {
        path.insert(
            end + 1,
            corner_point,
            PathPoint::new(cell, Segment::Line, 0.0),
        );
    }
}
