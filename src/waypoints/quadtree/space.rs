//! Divides a quadtree's bounds into cells, and joins the open ones.

use std::sync::Arc;

use bevy::{math::DVec2, prelude::*};
use rustc_hash::FxHashMap;

use super::{Quadtree, QuadtreeError};
use crate::{
    compat::Aabb2d,
    model::{MapError, NavShape, NavTerrain, Obstacle, ObstacleId, Obstacles, WaypointId},
    waypoints::graph::WaypointGraph,
};

/// A cell is split while an obstacle is within this many of its radii. Above 1, cells shrink by
/// degrees towards an obstacle, so a point beside a wall has waypoints close by on its own side.
const SPLIT_DISTANCE: f64 = 1.25;

/// The same, for a cell in the middle of a passage. The waypoints there must lie so near the middle that a
/// body four fifths as wide as the passage can follow them.
const PASSAGE_SPLIT_DISTANCE: f64 = 5.0;

/// One of the cells that are 2^`level` of the smallest cells wide.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Cell {
    level: u32,
    index: IVec2,
}

enum Contents {
    Open,
    Blocked,
    Mixed,
}

/// The bounds as a lattice of root cells, and what stands on it.
pub(super) struct Space<'a> {
    tree: &'a Quadtree,
    pub obstacles: Arc<Obstacles>,
    roots: IVec2,
    root_level: u32,
    min_cell: DVec2,
}

impl<'a> Space<'a> {
    pub fn new(
        tree: &'a Quadtree,
        shapes: impl IntoIterator<Item = impl Into<NavShape>>,
    ) -> Result<Self, QuadtreeError> {
        tree.check()?;
        let mut obstacles = Arc::default();
        for (index, shape) in (0..).zip(shapes) {
            let (id, shape) = (ObstacleId::Fixed(index), shape.into());
            shape
                .check()
                .map_err(|cause| QuadtreeError::Obstacle { index, cause })?;
            let obstacle = Obstacle {
                id,
                shape,
                terrain: NavTerrain::BLOCKED,
                floor: 0,
                heights: Obstacle::ANY_HEIGHT,
            };
            Obstacles::replace(&mut obstacles, id, Some(obstacle));
        }
        // With four or more roots a side, whole cells fill any bounds by stretching under a quarter.
        let size = tree.bounds.max.as_dvec2() - tree.bounds.min.as_dvec2();
        let fitting = (size / f64::from(tree.min_cell_size))
            .as_ivec2()
            .max(IVec2::ONE);
        let root_level = fitting.min_element().ilog2().saturating_sub(2);
        let roots = fitting >> root_level;
        Ok(Self {
            tree,
            obstacles,
            roots,
            root_level,
            min_cell: size / (roots << root_level).as_dvec2(),
        })
    }

    pub fn centre_and_half_size(&self, cell: Cell) -> (DVec2, DVec2) {
        let size = self.min_cell * f64::from(1 << cell.level);
        let centre = self.tree.bounds.min.as_dvec2() + (cell.index.as_dvec2() + 0.5) * size;
        (centre, size / 2.0)
    }

    fn contents(&self, cell: Cell) -> Contents {
        let (centre, half) = self.centre_and_half_size(cell);
        let radius = half.length();
        // Waypoints are rounded to `f32`, which must not carry an edge into an obstacle.
        let margin = f64::from(self.tree.clearance)
            + f64::from(self.tree.largest_coordinate() * f32::EPSILON);
        let reach = Vec2::splat((radius * SPLIT_DISTANCE + margin) as f32 * 1.01);
        let nearby = self
            .obstacles
            .near(Aabb2d::new(centre.as_vec2(), reach), &[]);
        let mut shapes = nearby.map(|obstacle| &obstacle.shape);

        if cell.level == 0 {
            let corners = [(-1.0, -1.0), (1.0, -1.0), (1.0, 1.0), (-1.0, 1.0)]
                .map(|corner| centre + DVec2::from(corner) * half);
            return match shapes.any(|shape| shape.comes_within(margin, &corners)) {
                true => Contents::Blocked,
                false => Contents::Open,
            };
        }
        let gaps = shapes.map(|shape| shape.signed_distance_to(centre) - margin);
        let gap = gaps.fold(f64::INFINITY, f64::min);
        let is_oversized = half.max_element() * 2.0 > self.tree.max_cell_size.into();
        if gap < -radius {
            Contents::Blocked
        } else if gap <= radius * SPLIT_DISTANCE
            || is_oversized
            || self.is_in_passage(centre, radius, margin)
        {
            Contents::Mixed
        } else {
            Contents::Open
        }
    }

    /// Whether a cell of this radius, which is clear of the obstacles, is too large for a passage whose
    /// middle it lies on: the nearest obstacles to its centre and to its far side face each other.
    fn is_in_passage(&self, centre: DVec2, radius: f64, margin: f64) -> bool {
        let reach = radius * PASSAGE_SPLIT_DISTANCE + margin;
        let toward_nearest = |point: DVec2, reach: f64| {
            let bounds = Aabb2d::new(point.as_vec2(), Vec2::splat(reach as f32));
            let contacts =
                (self.obstacles.near(bounds, &[])).filter_map(|near| near.shape.contact(point));
            let (toward, gap) = contacts.min_by(|a, b| a.1.total_cmp(&b.1))?;
            (gap <= reach).then_some(toward)
        };
        toward_nearest(centre, reach).is_some_and(|toward| {
            let from_far_side = toward_nearest(centre - toward * radius, reach + radius);
            from_far_side.is_some_and(|other| other.dot(toward) < -0.25)
        })
    }

    pub fn open_cells(&self) -> Result<Vec<Cell>, QuadtreeError> {
        let mut count = self.roots.as_u64vec2().element_product();
        let (mut open, mut undecided) = (Vec::new(), Vec::new());
        let mut roots = (0..self.roots.y)
            .flat_map(|y| (0..self.roots.x).map(move |x| IVec2::new(x, y)))
            .map(|index| Cell {
                level: self.root_level,
                index,
            });
        while let Some(cell) = undecided.pop().or_else(|| roots.next()) {
            if count > Quadtree::MAX_CELLS as u64 {
                return Err(QuadtreeError::TooManyCells);
            }
            match self.contents(cell) {
                Contents::Open => open.push(cell),
                Contents::Blocked => {}
                Contents::Mixed => {
                    count += 3;
                    undecided.extend([IVec2::ONE, IVec2::Y, IVec2::X, IVec2::ZERO].map(
                        |quarter| Cell {
                            level: cell.level - 1,
                            index: cell.index * 2 + quarter,
                        },
                    ));
                }
            }
        }
        Ok(open)
    }

    /// All cells have one shape, so the line between the centres of two that touch stays in them.
    pub fn join(&self, cells: &[Cell]) -> Result<WaypointGraph, MapError> {
        let mut graph = WaypointGraph::new().with_plane(self.tree.plane);
        let centre = |cell| self.centre_and_half_size(cell).0.as_vec2();
        let mut waypoints = FxHashMap::<Cell, WaypointId>::default();
        for &cell in cells {
            waypoints.insert(
                cell,
                graph.add(self.tree.plane.to_world(centre(cell), 0.0))?,
            );
        }
        for &cell in cells {
            for step in (-1..=1).flat_map(|y| (-1..=1).map(move |x| IVec2::new(x, y))) {
                // Only neighbours of this size or more: smaller ones find this cell themselves.
                let neighbour = (0..=self.root_level - cell.level)
                    .map(|up| (up, (cell.index + step) >> up))
                    .take_while(|&(up, index)| index != cell.index >> up)
                    .map(|(up, index)| Cell {
                        level: cell.level + up,
                        index,
                    })
                    .find_map(|other| waypoints.get_key_value(&other));
                if let Some((&other, &id)) = neighbour {
                    graph.connect(waypoints[&cell], id, centre(cell).distance(centre(other)))?;
                }
            }
        }
        Ok(graph)
    }
}
