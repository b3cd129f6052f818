//! Waypoint graphs made by dividing open space into ever smaller cells round obstacles.

use std::sync::Arc;

use bevy::{
    math::{DVec2, bounding::Aabb2d},
    prelude::*,
};
use rustc_hash::FxHashMap;
use thiserror::Error;

use super::{WaypointGraph, WaypointId};
use crate::map::{
    MapError, NavPlane, NavShape, NavTerrain, Obstacle, ObstacleId, Obstacles, Quantity,
};

/// A cell is split while an obstacle is within this many of its radii. Above 1, cells shrink by
/// degrees towards an obstacle, so a point beside a wall has waypoints close by on its own side.
const ELBOW_ROOM: f64 = 1.25;

/// How many least cells fit between the origin and the furthest bound, before `f32` blurs them.
const FINEST_DIVISION: f32 = (1 << 20) as f32;

/// Builds a [`WaypointGraph`] for a large, sparse world from the shapes of its obstacles.
///
/// Each open cell gets a waypoint at its centre, and an edge to each open cell that it touches. An
/// edge costs its length and never meets an obstacle. The number of waypoints follows the length of
/// the obstacles' outlines, not the area of the world.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_navgraph::prelude::*;
/// let lake = NavShape::from(Circle::new(300.0)).at(Vec2::splat(5_000.0));
/// let graph = Quadtree::new(Rect::new(0.0, 0.0, 10_000.0, 10_000.0), 10.0).build([lake])?;
/// assert!(graph.len() < 2_000); // a grid would have a million cells
///
/// let (west, east) = (Vec2::new(4_600.0, 5_000.0), Vec2::new(5_400.0, 5_000.0));
/// assert!(NavGraph::from(graph).find_path(west, east, &default())?.length() > 1_000.0);
/// # Ok::<(), BevyError>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Quadtree {
    bounds: Rect,
    min_cell_size: f32,
    max_cell_size: f32,
    clearance: f32,
    plane: NavPlane,
}

/// Why a [`Quadtree`] could not be built.
#[derive(Clone, Copy, Debug, PartialEq, Error)]
#[non_exhaustive]
pub enum QuadtreeError {
    /// The bounds have no area, or are not finite.
    #[error("the bounds run from {} to {}, but must have an area and lie within ±1e12", .0.min, .0.max)]
    Bounds(Rect),
    /// The least cell does not fit the bounds, or is too small for `f32` that far from the origin.
    #[error("the least cell size is {size}, but these bounds need one between {least} and {most}")]
    MinCellSize {
        /// The size asked for.
        size: f32,
        /// The lowest allowed.
        least: f32,
        /// The highest allowed.
        most: f32,
    },
    /// The greatest cell size is below the least.
    #[error("the greatest cell size is {0}, but must be at least the least cell size")]
    MaxCellSize(f32),
    /// The clearance is negative or not finite.
    #[error("the clearance is {0}, but must be between 0 and 1e12")]
    Clearance(f32),
    /// An obstacle's shape is invalid.
    #[error("obstacle {index} is refused: {cause}")]
    Obstacle {
        /// Its place in the list, from 0.
        index: u32,
        /// What is wrong with it.
        cause: MapError,
    },
    /// The tree would have more than [`Quadtree::MAX_CELLS`].
    #[error(
        "a quadtree holds at most {} cells: raise the cell sizes",
        Quadtree::MAX_CELLS
    )]
    TooManyCells,
}

impl Quadtree {
    /// The most cells, open and blocked together, that a tree may have.
    pub const MAX_CELLS: usize = 2_000_000;

    /// A tree over `bounds` with no cell narrower than `min_cell_size`. A gap between obstacles may
    /// be missed if it is under four such cells wide.
    ///
    /// Like a [`NavShape`], the bounds lie as the map is drawn: on the XZ plane, +Y is −Z.
    pub fn new(bounds: Rect, min_cell_size: f32) -> Self {
        Self {
            bounds,
            min_cell_size,
            max_cell_size: f32::INFINITY,
            clearance: 0.0,
            plane: default(),
        }
    }

    /// Splits empty cells too, down to this size. Routes pass through the centres of cells, so this
    /// bounds their detours in the open.
    pub fn with_max_cell_size(mut self, size: f32) -> Self {
        self.max_cell_size = size;
        self
    }

    /// Keeps waypoints and edges this far from every obstacle, such as by the agents' radius.
    pub fn with_clearance(mut self, clearance: f32) -> Self {
        self.clearance = clearance;
        self
    }

    /// Sets the world plane that the graph lies in.
    pub fn with_plane(mut self, plane: NavPlane) -> Self {
        self.plane = plane;
        self
    }

    /// Builds the graph. The shapes stay on it as [`ObstacleId::Fixed`], numbered from 0, so the
    /// legs between world points and waypoints miss them too.
    pub fn build(
        &self,
        obstacles: impl IntoIterator<Item = impl Into<NavShape>>,
    ) -> Result<WaypointGraph, QuadtreeError> {
        let space = Space::new(self, obstacles)?;
        let mut graph = space
            .join(&space.open_cells()?)
            .expect("the bounds are checked");
        // Last, since no edge needs testing against them.
        graph.obstacles = space.obstacles;
        Ok(graph)
    }

    /// The open cells, for drawing, in the order of the waypoints that [`Self::build`] gives them.
    pub fn cells(
        &self,
        obstacles: impl IntoIterator<Item = impl Into<NavShape>>,
    ) -> Result<Vec<Rect>, QuadtreeError> {
        let space = Space::new(self, obstacles)?;
        let outline = |cell| {
            let (centre, half) = space.centre_and_half_size(cell);
            Rect::from_corners((centre - half).as_vec2(), (centre + half).as_vec2())
        };
        Ok(space.open_cells()?.into_iter().map(outline).collect())
    }

    fn largest_coordinate(&self) -> f32 {
        self.bounds
            .min
            .abs()
            .max(self.bounds.max.abs())
            .max_element()
    }

    fn check(&self) -> Result<(), QuadtreeError> {
        let Rect { min, max } = self.bounds;
        if Quantity::Origin
            .check_all(&[min.x, min.y, max.x, max.y])
            .is_err()
            || self.bounds.is_empty()
        {
            return Err(QuadtreeError::Bounds(self.bounds));
        }
        let size = self.min_cell_size;
        let least = (self.largest_coordinate() / FINEST_DIVISION).max(1e-6);
        let most = self.bounds.size().min_element();
        if !(least..=most).contains(&size) {
            return Err(QuadtreeError::MinCellSize { size, least, most });
        }
        if !(size..).contains(&self.max_cell_size) {
            return Err(QuadtreeError::MaxCellSize(self.max_cell_size));
        }
        let clearance = Quantity::ShapeSize.check(self.clearance);
        clearance
            .map(drop)
            .map_err(|_| QuadtreeError::Clearance(self.clearance))
    }
}

/// One of the cells that are 2^`level` least cells wide.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Cell {
    level: u32,
    index: IVec2,
}

enum Contents {
    Open,
    Blocked,
    Mixed,
}

/// The bounds as a lattice of root cells, and what stands on it.
struct Space<'a> {
    tree: &'a Quadtree,
    obstacles: Arc<Obstacles>,
    roots: IVec2,
    root_level: u32,
    least_cell: DVec2,
}

impl<'a> Space<'a> {
    fn new(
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
            least_cell: size / (roots << root_level).as_dvec2(),
        })
    }

    fn centre_and_half_size(&self, cell: Cell) -> (DVec2, DVec2) {
        let size = self.least_cell * f64::from(1 << cell.level);
        let centre = self.tree.bounds.min.as_dvec2() + (cell.index.as_dvec2() + 0.5) * size;
        (centre, size / 2.0)
    }

    fn contents(&self, cell: Cell) -> Contents {
        let (centre, half) = self.centre_and_half_size(cell);
        let radius = half.length();
        // Waypoints are rounded to `f32`, which must not carry an edge into an obstacle.
        let margin = f64::from(self.tree.clearance)
            + f64::from(self.tree.largest_coordinate() * f32::EPSILON);
        let reach = Vec2::splat((radius * ELBOW_ROOM + margin) as f32 * 1.01);
        let nearby = self
            .obstacles
            .near(Aabb2d::new(centre.as_vec2(), reach), None);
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
        } else if gap <= radius * ELBOW_ROOM || is_oversized {
            Contents::Mixed
        } else {
            Contents::Open
        }
    }

    fn open_cells(&self) -> Result<Vec<Cell>, QuadtreeError> {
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
    fn join(&self, cells: &[Cell]) -> Result<WaypointGraph, MapError> {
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
