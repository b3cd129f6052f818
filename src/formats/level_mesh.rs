//! A level as a navigation mesh.

use bevy::{math::Affine2, prelude::*};

use super::{FormatError, LevelAsset, LevelError};
use crate::{
    grid::NavGrid,
    mesh::NavMesh,
    model::{NavShape, NavTerrain, ObstacleId},
    nav_graph::NavGraph,
};

/// The objects and collision shapes of a level, which its grid has only as cells.
#[derive(Clone, Debug)]
#[cfg_attr(not(feature = "tiled"), allow(dead_code))]
pub(super) struct TrueShapes {
    /// The grid without them.
    pub ground: NavGrid,
    pub objects: Vec<(NavShape, NavTerrain)>,
    /// The walls of each kind of tile, round its centre.
    pub tile_kinds: Vec<Vec<NavShape>>,
    /// The kind and the centre of each tile that has some.
    pub tiles: Vec<(u32, Vec2)>,
}

impl TrueShapes {
    fn iter(&self) -> impl Iterator<Item = (NavShape, NavTerrain)> {
        let walls = self.tiles.iter().flat_map(|&(kind, centre)| {
            let shapes = self.tile_kinds[kind as usize].iter();
            shapes.map(move |shape| (shape.clone().at(centre), NavTerrain::BLOCKED))
        });
        self.objects.iter().cloned().chain(walls)
    }
}

impl LevelAsset {
    /// [`Self::map`] as a mesh: see [`NavMesh::from_grid`]. Tiled's objects and collision shapes keep
    /// their true outlines, as [`ObstacleId::Fixed`] obstacles.
    pub fn mesh(&self) -> Result<NavGraph, LevelError> {
        self.mesh_part(None, Ok)
    }

    /// [`Self::map_of`] as a mesh.
    pub fn mesh_of(&self, name: &str) -> Result<NavGraph, LevelError> {
        self.mesh_part(Some(name), Ok)
    }

    /// `arrange` is given the map before it becomes a mesh, and may move and scale a grid.
    pub(crate) fn mesh_part(
        &self,
        name: Option<&str>,
        arrange: impl FnOnce(NavGraph) -> Result<NavGraph, FormatError>,
    ) -> Result<NavGraph, LevelError> {
        let whole = self.part(name)?;
        let shapes = self.true_shapes.as_deref();
        let tiles = shapes.map(|shapes| &shapes.ground);
        let convert = || {
            let nav = arrange(tiles.map_or(whole, |tiles| tiles.clone().into()))?;
            let Some(grid) = nav.grid() else {
                let refusal =
                    FormatError::unusable("a waypoint graph has no ground to make a mesh of");
                return if nav.mesh().is_some() {
                    Ok(nav)
                } else {
                    Err(refusal)
                };
            };
            let mut mesh = NavGraph::from(NavMesh::from_grid(grid).map_err(FormatError::unusable)?);
            let moved = tiles.map_or(Affine2::IDENTITY, |tiles| {
                placement(grid) * placement(tiles).inverse()
            });
            // The grid's thin walls have the first numbers.
            let first = mesh.obstacles().count() as u32;
            let shapes = shapes.into_iter().flat_map(TrueShapes::iter);
            for (number, (shape, terrain)) in (first..).zip(shapes) {
                mesh.place_obstacle(
                    ObstacleId::Fixed(number),
                    shape.transformed(moved),
                    terrain,
                    0,
                )?;
            }
            Ok(mesh)
        };
        convert().map_err(|cause| self.blame(cause))
    }
}

/// From a grid's own cells to the map as it is drawn.
fn placement(grid: &NavGrid) -> Affine2 {
    Affine2::from_scale_angle_translation(
        grid.cell_size(),
        0.0,
        grid.plane().to_map(grid.origin()).0,
    )
}
