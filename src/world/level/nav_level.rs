//! The resource that names the level to find paths on.

use std::{fmt, sync::Arc};

use bevy::prelude::*;

use crate::{
    formats::{FormatError, LevelAsset, LevelError},
    grid::NavGrid,
    model::{MapError, NavPlane, NavProfile, ProfileId},
    nav_graph::NavGraph,
};

/// The level that the [`NavGraph`] resource is made from.
///
/// The map appears once the file has loaded, and requests wait until then. When Bevy reloads the
/// file, agents repath; obstacles, profiles and the memory budget are kept, and so is the last
/// good map if the file is broken. Replacing or removing this resource removes the map at once.
///
/// Cells lie where `bevy_ecs_tiled` and `bevy_ecs_ldtk` draw one level by default. For an LDtk project
/// of several, choose it with [`Self::with_level`].
#[derive(Resource, Clone)]
#[doc(alias = "hot reload", alias = "tilemap")]
pub struct NavLevel {
    pub(super) handle: Handle<LevelAsset>,
    pub(super) name: Option<String>,
    origin: Vec3,
    cell_size: Option<f32>,
    plane: Option<NavPlane>,
    #[cfg(feature = "mesh")]
    is_mesh: bool,
    profiles: Vec<(ProfileId, NavProfile)>,
    adjustments: Vec<Arc<dyn Fn(NavGrid) -> NavGrid + Send + Sync>>,
}

impl fmt::Debug for NavLevel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (f.debug_struct("NavLevel").field("handle", &self.handle))
            .field("name", &self.name)
            .field("origin", &self.origin)
            .finish_non_exhaustive()
    }
}

impl NavLevel {
    /// The level in a file: `NavLevel::new(asset_server.load("level.tmx"))`. [`LevelAsset`] lists the
    /// formats.
    pub fn new(handle: Handle<LevelAsset>) -> Self {
        Self {
            handle,
            name: None,
            origin: Vec3::ZERO,
            cell_size: None,
            plane: None,
            #[cfg(feature = "mesh")]
            is_mesh: false,
            profiles: Vec::new(),
            adjustments: Vec::new(),
        }
    }

    /// Chooses one level of an LDtk project, and places it at the origin, or one of its worlds.
    /// `name` is an identifier or an iid.
    pub fn with_level(mut self, name: impl Into<String>) -> Self {
        self.name = Some(name.into());
        self
    }

    /// Moves the level's origin to this world point: the translation of the entity that draws it.
    pub fn with_origin(mut self, origin: Vec3) -> Self {
        self.origin = origin;
        self
    }

    /// Scales a grid about the level's origin, so that a cell is this wide.
    pub fn with_cell_size(mut self, size: f32) -> Self {
        self.cell_size = Some(size);
        self
    }

    /// Lays a grid in another plane.
    pub fn with_plane(mut self, plane: NavPlane) -> Self {
        self.plane = Some(plane);
        self
    }

    /// Gives the map a profile from its first frame.
    pub fn with_profile(mut self, id: ProfileId, profile: NavProfile) -> Self {
        self.profiles.push((id, profile));
        self
    }

    /// Passes a grid through a function after every load, to change its rules or add links:
    /// `.with_grid(|grid| grid.with_neighbourhood(Neighbourhood::Four))`.
    pub fn with_grid(
        mut self,
        adjust: impl Fn(NavGrid) -> NavGrid + Send + Sync + 'static,
    ) -> Self {
        self.adjustments.push(Arc::new(adjust));
        self
    }

    /// Makes the map a mesh, once the grid has been placed and adjusted: see [`LevelAsset::mesh`].
    #[cfg(feature = "mesh")]
    pub fn as_mesh(mut self) -> Self {
        self.is_mesh = true;
        self
    }

    /// The level's asset, for asking the asset server how its loading goes.
    pub fn handle(&self) -> &Handle<LevelAsset> {
        &self.handle
    }

    /// The file's map, as this resource places and adjusts it.
    pub(super) fn map_from(&self, asset: &LevelAsset) -> Result<NavGraph, LevelError> {
        #[cfg(feature = "mesh")]
        if self.is_mesh {
            return asset.mesh_part(self.name.as_deref(), |nav| self.arrange(nav));
        }
        self.arrange(asset.part(self.name.as_deref())?)
            .map_err(|cause| asset.blame(cause))
    }

    fn arrange(&self, mut nav: NavGraph) -> Result<NavGraph, FormatError> {
        #[cfg(feature = "mesh")]
        if let Some(mesh) = nav.mesh().filter(|_| self.origin != Vec3::ZERO) {
            nav = mesh
                .moved_by(self.origin)
                .map_err(|cause| FormatError::Unusable(cause.to_string()))?
                .into();
        }
        if let Some(grid) = nav.grid_mut() {
            *grid = self.arrange_grid(grid.clone());
            grid.check().map_err(MapError::from)?;
        } else if self.origin != Vec3::ZERO {
            self.move_waypoints_and_obstacles(&mut nav)?;
        }
        for (id, profile) in &self.profiles {
            nav.set_profile(*id, profile.clone())?;
        }
        Ok(nav)
    }

    fn arrange_grid(&self, grid: NavGrid) -> NavGrid {
        let (extent, plane) = (grid.cell_size(), self.plane.unwrap_or(grid.plane()));
        let width = self.cell_size.unwrap_or(extent.x);
        let (corner, height) = grid.plane().to_map(grid.origin());
        let origin = plane.to_world(corner * (width / extent.x), height) + self.origin;
        let extent = Vec2::new(width, extent.y * (width / extent.x));
        let grid = grid
            .with_plane(plane)
            .with_origin(origin)
            .with_cell_extent(extent);
        (self.adjustments.iter()).fold(grid, |grid, adjust| adjust(grid))
    }

    fn move_waypoints_and_obstacles(&self, nav: &mut NavGraph) -> Result<(), MapError> {
        let offset = nav.plane().to_map(self.origin).0;
        for (id, shape, terrain, floor) in nav.clone().obstacles() {
            nav.place_obstacle(id, shape.clone().at(offset), terrain, floor)?;
        }
        if let Some(graph) = nav.waypoints_mut() {
            for (id, position) in graph.clone().waypoints() {
                graph.set_position(id, position + self.origin)?;
            }
        }
        Ok(())
    }
}
