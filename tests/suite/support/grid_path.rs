//! Checks that a grid path is legal, cell by cell and segment by segment.

use bevy::{math::DVec2, prelude::*};
use bevy_navgraph::prelude::*;

use super::{
    assert_close,
    grid_oracle::{GridOracle, WALL_TOLERANCE},
};

impl GridOracle<'_> {
    /// Asserts that every step is legal, that the cost is their sum, and that the line through the
    /// points keeps off the walls.
    pub fn assert_legal(&self, path: &NavPath) {
        let cost = self.checked_cost(path, |from, to| {
            let step = self.steps(from).find(|step| step.0 == to);
            step.unwrap_or_else(|| panic!("no step leads from {from} to {to}"))
                .1
        });
        assert_close(path.cost(), cost);
        self.assert_clear_of_walls(path);
    }

    /// As [`Self::assert_legal`], for a path whose lines may run at any angle.
    pub fn assert_legal_smoothed(&self, path: &NavPath) {
        self.checked_cost(path, |from, to| {
            let touches = self.tiling.neighbours(from, true).any(|near| near == to);
            assert!(
                touches && self.is_open(to) && self.passes_corner(from, to),
                "no line leads from {from} to {to}"
            );
            0.0
        });
        self.assert_clear_of_walls(path);
    }

    fn is_at(&self, point: Vec3, cell: GridCell) -> bool {
        point.distance(self.position(cell)) < self.tiling.scale() as f32 * 1e-3
    }

    /// The sum of the links, and of what `step` says of every other move.
    fn checked_cost(&self, path: &NavPath, step: impl Fn(GridCell, GridCell) -> f64) -> f64 {
        // A loop and a fold take different code through the iterator.
        let mut cells = Vec::new();
        path.cells().for_each(|cell| cells.push(cell));
        assert!(path.cells().zip(&cells).all(|(one, other)| one == *other));
        assert!(self.is_open(cells[0]), "it starts on {}", cells[0]);

        let points = path.points();
        let mut ahead = &cells[..];
        // A traveller with a radius may turn once more near each end, to get round a corner.
        let loose = if self.radius > 0.0 { 2 } else { 1 };
        for &bend in points
            .iter()
            .take(points.len().saturating_sub(loose))
            .skip(loose)
        {
            // One that bulges turns on the sides of its cells too.
            let is_on_side = |cell: GridCell| {
                let (unit, floor) = self.tiling.unit(bend);
                cell.floor == floor && unit.distance(self.tiling.centre(cell)) < 0.58
            };
            let passed = ahead
                .iter()
                .position(|&cell| self.is_at(bend, cell) || self.bulges() && is_on_side(cell));
            ahead = &ahead[passed.unwrap_or_else(|| panic!("{bend} is on no cell ahead"))..];
        }

        let (mut links, mut sum) = (path.links().peekable(), 0.0);
        for &[from, to] in cells.array_windows() {
            let link = links.next_if(|&(far, _)| {
                self.is_at(points[far - 1], from) && self.is_at(points[far], to)
            });
            sum += match link.map(|(_, id)| &self.model.links[&id]) {
                Some(link) => {
                    assert!(
                        self.crossings(link).contains(&(from, to)),
                        "{link:?} from {from}"
                    );
                    link.cost.into()
                }
                None => step(from, to),
            };
        }
        assert_eq!(links.next(), None, "the cells pass over a link");
        sum
    }

    /// The segments that are not links: their ends in unit space, and their floor.
    pub fn segments(&self, path: &NavPath) -> Vec<(DVec2, DVec2, i32)> {
        let walked =
            (1..path.points().len()).filter(|&end| path.links().all(|(far, _)| far != end));
        let segment = |end: usize| {
            let [from, to] = [end - 1, end].map(|at| self.tiling.unit(path.points()[at]));
            assert_eq!(from.1, to.1, "it changes floor without a link");
            (from.0, to.0, to.1)
        };
        walked.map(segment).collect()
    }

    fn assert_clear_of_walls(&self, path: &NavPath) {
        let room = self.radius;
        for (index, (from, to, floor)) in self.segments(path).into_iter().enumerate() {
            let segment = || format!("the segment from {from} to {to}, in cells,");
            assert!(
                self.clearance(from, to, floor, 0.995) > 0.0,
                "{} enters a wall",
                segment()
            );
            assert!(
                !self.climbs_ledge((from, to, floor)),
                "{} climbs a ledge",
                segment()
            );
            // A traveller may be asked to start where it does not fit.
            let is_squeezed = index == 0 && !self.is_clear(from, from, floor);
            if room > 0.0 && !is_squeezed {
                let clearance = self.clearance(from, to, floor, 1.0);
                assert!(
                    clearance >= room - 2.0 * WALL_TOLERANCE,
                    "{} is {clearance} from a wall",
                    segment()
                );
            }
        }
    }
}
