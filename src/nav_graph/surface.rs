//! The [`Surface`] of whichever kind a map is.

use std::ops::Deref;

use super::{kinds::Map, map::NavGraph};
use crate::{
    grid::GridSurface,
    model::{PathError, Place, Surface, Traveller},
    waypoints::GraphSurface,
};

/// Holds a map's [`Surface`] without allocating, and dereferences to it.
pub(crate) enum MapSurface<'a> {
    Grid(GridSurface<'a>),
    Graph(GraphSurface<'a>),
}

impl<'a> MapSurface<'a> {
    /// `start` is exempt from the traveller's avoided places.
    #[inline]
    pub fn new(
        nav: &'a NavGraph,
        traveller: &Traveller,
        start: Option<Place>,
    ) -> Result<Self, PathError> {
        let profile = nav
            .profile(traveller.profile)
            .ok_or(PathError::UnknownProfile(traveller.profile))?;
        Ok(match &nav.map {
            Map::Grid(grid) => Self::Grid(GridSurface::new(grid, traveller, profile, start)?),
            Map::Waypoints(graph) => {
                Self::Graph(GraphSurface::new(graph, traveller, profile, start)?)
            }
        })
    }
}

impl<'a> Deref for MapSurface<'a> {
    type Target = dyn Surface + 'a;

    #[inline]
    fn deref(&self) -> &Self::Target {
        match self {
            Self::Grid(surface) => surface,
            Self::Graph(surface) => surface,
        }
    }
}
