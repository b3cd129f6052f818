//! Either kind of map as one traveller meets it, with nothing built.

use bevy::prelude::*;

use super::map::{Map, NavGraph};
use crate::{
    grid::GridSurface,
    model::{PathError, Place, Traveller},
    search::Node,
    waypoints::GraphSurface,
};

/// A map as one traveller meets it, read piece by piece.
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

    /// The world point of a place, at the map's own height, if it is on the map.
    pub fn locate(&self, place: Place) -> Option<Vec3> {
        match self {
            Self::Grid(ground) => ground
                .grid
                .cell_at(place)
                .and(ground.geometry().locate(place))
                .map(|found| found.1),
            Self::Graph(roads) => roads.locate(place),
        }
    }

    /// The node by which the traveller leaves a place, unless it is blocked or off the map.
    pub fn anchor(&self, place: Place) -> Option<Node> {
        let point = self.locate(place)?;
        match self {
            Self::Grid(ground) => ground
                .geometry()
                .lattice
                .node(ground.anchor(ground.grid.cell_at(place)?, point)?),
            Self::Graph(roads) => roads.anchor(place, point),
        }
    }

    pub fn position(&self, node: Node) -> Vec3 {
        match self {
            Self::Grid(ground) => ground.position(ground.geometry().lattice.cell(node)),
            Self::Graph(roads) => roads.position(node),
        }
    }

    /// Whether the traveller can go straight between two points.
    pub fn is_clear(&self, from: Vec3, to: Vec3) -> bool {
        match self {
            Self::Grid(ground) => {
                let floor = ground.geometry().floor_of(from);
                floor == ground.geometry().floor_of(to) && ground.is_clear(from, to, floor)
            }
            Self::Graph(roads) => roads.is_clear(from, to),
        }
    }
}
