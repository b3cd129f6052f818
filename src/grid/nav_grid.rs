//! The grid that a game builds: its size, its place in the world and its rules.

use std::sync::Arc;

use bevy::prelude::*;

use super::{
    edges::CellEdges,
    geometry::Geometry,
    lattice::{Lattice, cells_in, outermost},
    movement::{CornerRule, DiagonalCost, Movement, Neighbourhood},
};
use crate::{
    model::{
        GridCell, InvalidValue, Layout, Links, MapError, NavPlane, NavTerrain, Obstacles, Place,
        Profiles, Quantity, Revision, SharedVec,
    },
    search::Node,
};

pub(super) const CHUNK: usize = 4096;

/// A map made of cells, each with a [`NavTerrain`]. Clones are cheap, and share what neither edits.
///
/// By default cells are unit squares in the XY plane with eight neighbours, and a diagonal step
/// needs both cells beside it open.
///
/// A `with_` method that is given a bad number changes nothing, and records the fault.
/// [`Self::check`] returns it, and so does every search of the grid.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_navgraph::prelude::*;
/// let grid = NavGrid::new(UVec2::splat(64))?
///     .with_first_cell(IVec2::splat(-32))
///     .with_cell_size(16.0);
/// assert_eq!(grid.cell_at(Vec2::splat(-0.1)), Some(GridCell::new(-1, -1, 0)));
/// # Ok::<(), BevyError>(())
/// ```
#[derive(Clone, Debug)]
#[doc(alias = "tilemap", alias = "tile grid", alias = "hex grid")]
pub struct NavGrid {
    pub(crate) geometry: Geometry,
    pub(crate) movement: Movement,
    /// The terrain by node, with obstacles stamped on it.
    pub(super) stamped_terrain: SharedVec<u8, CHUNK>,
    /// The terrain under the obstacles, once there have been any.
    pub(super) base_terrain: Option<SharedVec<u8, CHUNK>>,
    pub(super) edges: CellEdges,
    pub(super) links: Arc<Links<GridCell>>,
    pub(crate) obstacles: Arc<Obstacles>,
    pub(crate) profiles: Profiles,
    /// Names all but the origin, on which nothing that is built for the grid depends.
    pub(crate) revision: Revision,
    /// Shared by a grid and its clones, however they are edited.
    pub(super) lineage: Revision,
    /// Where the origin really is, if this is a snapshot that has been put back where the grid once lay.
    pub(super) world_origin: Option<Vec3>,
    /// At most one for each quantity, until it is given a good value.
    faults: Vec<InvalidValue>,
}

impl NavGrid {
    /// The most cells along one side: 16,384.
    pub const MAX_SIDE: u32 = crate::model::MAX_GRID_SIDE;
    /// The most floors: 256.
    pub const MAX_FLOORS: u32 = crate::model::MAX_GRID_FLOORS;
    /// The most cells over all floors: two floors of 4096×4096.
    pub const MAX_CELLS: u64 = crate::model::MAX_GRID_CELLS;

    /// A grid of open ground.
    pub fn new(size: UVec2) -> Result<Self, MapError> {
        Self::from_fn(size, |_| NavTerrain::OPEN)
    }

    /// A grid whose cells, counted from (0, 0), get their terrain from a function.
    pub fn from_fn(
        size: UVec2,
        mut terrain: impl FnMut(IVec2) -> NavTerrain,
    ) -> Result<Self, MapError> {
        Self::from_floors(size, 1, |cell| terrain(cell.xy()))
    }

    /// A grid of several floors, which only links join.
    pub fn from_floors(
        size: UVec2,
        floors: u32,
        mut terrain: impl FnMut(GridCell) -> NavTerrain,
    ) -> Result<Self, MapError> {
        Self::from_rows(size, floors, |first, row| {
            for (x, node) in (0..).zip(row) {
                *node = terrain(GridCell { x, ..first }).0;
            }
        })
    }

    /// A grid whose rows start as walls and are filled by a function, which is told their first cell.
    pub(crate) fn from_rows(
        size: UVec2,
        floors: u32,
        mut fill: impl FnMut(GridCell, &mut [u8]),
    ) -> Result<Self, MapError> {
        Self::check_size(size, floors)?;
        let lattice = Lattice::new(size, floors);
        let mut stamped_terrain = vec![0; lattice.nodes()];
        for (row, nodes) in (0..).zip(stamped_terrain.chunks_mut(lattice.stride as usize)) {
            let first = lattice.cell_at(UVec2::new(1, row));
            if lattice.node(first).is_some() {
                fill(first, &mut nodes[1..=size.x as usize]);
            }
        }
        Ok(Self {
            geometry: Geometry {
                lattice,
                layout: Layout::Square,
                plane: NavPlane::XY,
                origin: Vec3::ZERO,
                cell_size: Vec2::ONE,
                floor_height: 1.0,
            },
            movement: Movement::default(),
            stamped_terrain: SharedVec::from_slice(&stamped_terrain),
            base_terrain: None,
            edges: default(),
            links: default(),
            obstacles: default(),
            profiles: default(),
            revision: Revision::fresh(),
            lineage: Revision::fresh(),
            world_origin: None,
            faults: Vec::new(),
        })
    }

    /// Refuses a size before anything is allocated for it.
    pub(crate) fn check_size(size: UVec2, floors: u32) -> Result<(), MapError> {
        let fits = size.min_element() >= 1
            && size.max_element() <= Self::MAX_SIDE
            && (1..=Self::MAX_FLOORS).contains(&floors)
            && size.as_u64vec2().element_product() * u64::from(floors) <= Self::MAX_CELLS;
        fits.then_some(()).ok_or(MapError::Size { size, floors })
    }

    fn with(mut self, change: impl FnOnce(&mut Self)) -> Self {
        change(&mut self);
        self.revision = Revision::fresh();
        self
    }

    /// Moves the cells in the world, if `values` are valid, and stamps the obstacles where they now
    /// lie.
    fn placed(self, quantity: Quantity, values: &[f32], change: impl FnOnce(&mut Self)) -> Self {
        self.with(|grid| {
            grid.faults.retain(|fault| fault.quantity != quantity);
            match quantity.check_all(values) {
                Ok(()) => {
                    change(grid);
                    grid.restamp_all();
                }
                Err(fault) => grid.faults.push(fault),
            }
        })
    }

    /// Sets the size of a cell in world units.
    pub fn with_cell_size(self, size: f32) -> Self {
        self.with_cell_extent(Vec2::splat(size))
    }

    /// Sets a cell's width and height apart, as isometric tiles need. Costs are still in cells.
    ///
    /// Equal sides give regular hexagons. For hexagonal tiles of another shape, pass the tile's
    /// size with the side that runs from point to point multiplied by √3 / 2.
    pub fn with_cell_extent(self, size: Vec2) -> Self {
        self.placed(Quantity::CellSize, &size.to_array(), |grid| {
            grid.geometry.cell_size = size
        })
    }

    /// Moves the grid: `origin` is the world position of the lower left corner of cell (0, 0).
    pub fn with_origin(mut self, origin: Vec3) -> Self {
        if self.faults.is_empty() && self.set_origin(origin).is_ok() {
            return self;
        }
        self.placed(Quantity::Origin, &origin.to_array(), |grid| {
            grid.geometry.origin = origin
        })
    }

    /// Moves the grid so that its middle is at `point`. Call it once the cells have their size,
    /// layout and plane.
    #[doc(alias = "with_center")]
    pub fn with_centre(self, point: Vec3) -> Self {
        let middle = (self.plane()).to_world(self.bounds().center(), self.geometry.height_of(0));
        let origin = self.origin() - middle + point;
        self.with_origin(origin)
    }

    /// Moves the grid so that the centre of `cell` is at `point`, as to match a tilemap's tile.
    /// Call it once the cells have their size, layout and plane.
    #[doc(alias = "with_cell_center")]
    pub fn with_cell_centre(self, cell: impl Into<GridCell>, point: Vec3) -> Self {
        let origin = self.origin() - self.cell_centre(cell) + point;
        self.with_origin(origin)
    }

    /// Renumbers the cells so that the lower left one is `first`, which may be negative.
    pub fn with_first_cell(self, first: IVec2) -> Self {
        self.placed(Quantity::FirstCell, &first.as_vec2().to_array(), |grid| {
            grid.shift_links(first - grid.first_cell());
            grid.geometry.lattice.first = first;
            grid.carry_edges_from(grid.geometry.lattice);
        })
    }

    /// Sets the height from one floor to the next. The default is 1.
    pub fn with_floor_height(self, height: f32) -> Self {
        self.placed(Quantity::FloorHeight, &[height], |grid| {
            grid.geometry.floor_height = height
        })
    }

    /// Lays the grid in another plane.
    pub fn with_plane(self, plane: NavPlane) -> Self {
        self.with(|grid| {
            grid.geometry.plane = plane;
            grid.restamp_all();
        })
    }

    /// Sets the shape of the cells. An edge between two that no longer share a side is dropped.
    pub fn with_layout(self, layout: Layout) -> Self {
        self.with(|grid| {
            grid.geometry.layout = layout;
            grid.movement.layout = layout;
            grid.carry_edges_from(grid.geometry.lattice);
            grid.restamp_all();
        })
    }

    /// Chooses four neighbours or eight.
    #[doc(alias = "with_neighborhood")]
    pub fn with_neighbourhood(self, neighbourhood: Neighbourhood) -> Self {
        self.with(|grid| grid.movement.neighbourhood = neighbourhood)
    }

    /// Chooses when a diagonal step may pass a wall.
    pub fn with_corner_rule(self, rule: CornerRule) -> Self {
        self.with(|grid| grid.movement.corners = rule)
    }

    /// Chooses the length of a diagonal step.
    pub fn with_diagonal_cost(self, cost: DiagonalCost) -> Self {
        self.with(|grid| grid.movement.diagonal = cost)
    }

    /// The bad number that a `with_` method was given, if any.
    #[inline]
    pub fn check(&self) -> Result<(), InvalidValue> {
        self.faults.first().copied().map_or(Ok(()), Err)
    }

    /// The columns and rows of one floor.
    pub fn size(&self) -> UVec2 {
        self.geometry.lattice.size
    }

    /// The number of floors.
    pub fn floors(&self) -> u32 {
        self.geometry.lattice.floors
    }

    /// The lower left cell.
    pub fn first_cell(&self) -> IVec2 {
        self.geometry.lattice.first
    }

    /// A cell's width and height in world units.
    pub fn cell_size(&self) -> Vec2 {
        self.geometry.cell_size
    }

    /// See [`Self::with_origin`].
    pub fn origin(&self) -> Vec3 {
        self.geometry.origin
    }

    /// The height from one floor to the next.
    pub fn floor_height(&self) -> f32 {
        self.geometry.floor_height
    }

    /// The plane that the grid lies in.
    pub fn plane(&self) -> NavPlane {
        self.geometry.plane
    }

    /// The shape of the cells.
    pub fn layout(&self) -> Layout {
        self.geometry.layout
    }

    /// Whether four-sided cells have four neighbours or eight.
    #[doc(alias = "neighborhood")]
    pub fn neighbourhood(&self) -> Neighbourhood {
        self.movement.neighbourhood
    }

    /// When a diagonal step may pass a wall.
    pub fn corner_rule(&self) -> CornerRule {
        self.movement.corners
    }

    /// The length of a diagonal step.
    pub fn diagonal_cost(&self) -> DiagonalCost {
        self.movement.diagonal
    }

    /// A cell's terrain with any obstacles on it, or `None` outside the grid.
    #[inline]
    pub fn terrain(&self, cell: impl Into<GridCell>) -> Option<NavTerrain> {
        let node = self.geometry.lattice.node(cell.into())?;
        Some(NavTerrain(*self.stamped_terrain.get(node as usize)))
    }

    /// A cell's own terrain, whatever obstacles stand on it.
    pub fn terrain_beneath(&self, cell: impl Into<GridCell>) -> Option<NavTerrain> {
        let node = self.geometry.lattice.node(cell.into())?;
        Some(NavTerrain(
            *self
                .base_terrain
                .as_ref()
                .unwrap_or(&self.stamped_terrain)
                .get(node as usize),
        ))
    }

    /// Every cell: row by row from the lowest, floor after floor.
    pub fn cells(&self) -> impl Iterator<Item = GridCell> + use<> {
        let last = self.geometry.lattice.last();
        let all = IRect::from_corners(self.first_cell(), last.xy());
        (0..=last.floor).flat_map(move |floor| {
            cells_in(all).map(move |IVec2 { x, y }| GridCell { x, y, floor })
        })
    }

    /// The cell at a world point, or `None` if the point is off the grid or not finite.
    pub fn cell_at(&self, place: impl Into<Place>) -> Option<GridCell> {
        let (cell, _) = self.geometry.locate(place.into())?;
        self.geometry.lattice.node(cell).map(|_| cell)
    }

    /// The world position of a cell's centre.
    #[doc(alias = "cell_center")]
    pub fn cell_centre(&self, cell: impl Into<GridCell>) -> Vec3 {
        self.geometry.centre(cell.into())
    }

    /// The world positions of a cell's four or six corners, anticlockwise.
    pub fn cell_corners(&self, cell: impl Into<GridCell>) -> impl Iterator<Item = Vec3> {
        let (cell, layout) = (cell.into(), self.layout());
        let centre = layout.centre(cell.xy());
        layout
            .corners()
            .map(move |corner| self.geometry.world_of(centre + corner, cell.floor))
    }

    /// The smallest rectangle round every cell, as the map is drawn: see [`NavPlane::to_map`].
    pub fn bounds(&self) -> Rect {
        self.bounds_of(self.geometry.lattice.cells())
    }

    pub(super) fn bounds_of(&self, cells: IRect) -> Rect {
        let corners = outermost(cells).flat_map(|cell| self.cell_corners(cell));
        corners.fold(Rect::EMPTY, |bounds, corner| {
            bounds.union_point(self.plane().to_map(corner).0)
        })
    }

    pub(crate) fn node(&self, cell: GridCell) -> Result<Node, MapError> {
        let lattice = &self.geometry.lattice;
        lattice.node(cell).ok_or_else(|| MapError::Outside {
            cell,
            first: lattice.first.into(),
            last: lattice.last(),
        })
    }
}
