//! Waypoint graphs made by dividing open space into ever smaller cells round obstacles.

mod space;

use bevy::prelude::*;
use thiserror::Error;

use super::graph::WaypointGraph;
use crate::model::{MapError, NavPlane, NavShape, Quantity};
use space::Space;

/// How many of the smallest cells fit between the origin and the furthest bound, before `f32` blurs
/// them.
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
/// use bevy_navgraph::map::Quadtree;
///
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
    /// The smallest cell does not fit the bounds, or is too small for `f32` that far from the origin.
    #[error("the least cell size is {size}, but these bounds need one between {least} and {most}")]
    MinCellSize {
        /// The size asked for.
        size: f32,
        /// The lowest allowed.
        least: f32,
        /// The highest allowed.
        most: f32,
    },
    /// The maximum cell size is below the minimum.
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

    /// Splits empty cells too, down to this size. Paths pass through the centres of cells, so this
    /// bounds their detours in the open.
    pub fn with_max_cell_size(mut self, size: f32) -> Self {
        self.max_cell_size = size;
        self
    }

    /// Keeps waypoints and edges this far from every obstacle. A traveller keeps its own radius from them
    /// in any case, so the larger of the two counts. Given the radius, the tree has its smallest cells
    /// where that body just fits, and so finds it tighter gaps.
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
    /// segments between world points and waypoints miss them too.
    ///
    /// [`ObstacleId::Fixed`]: crate::map::ObstacleId::Fixed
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
