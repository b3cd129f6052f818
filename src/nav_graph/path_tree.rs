//! The cheapest routes from one start.

use bevy::prelude::*;

use crate::{
    model::{NavPath, Place},
    plan::DijkstraMap,
};

/// The cheapest route from one start to every place within a budget: a unit's movement range, or
/// Dijkstra's whole shortest-path tree. It describes the map as it was when it was made.
#[derive(Clone, Debug)]
pub struct PathTree {
    dijkstra_map: DijkstraMap,
    start: Vec3,
}

impl PathTree {
    pub(crate) fn new(dijkstra_map: DijkstraMap, start: Vec3) -> Self {
        Self {
            dijkstra_map,
            start,
        }
    }

    /// How many cells or waypoints it holds, the start included.
    #[expect(clippy::len_without_is_empty, reason = "it always holds the start")]
    pub fn len(&self) -> usize {
        self.dijkstra_map.reached.len()
    }

    /// Every cell or waypoint in it, with its cost.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (Place, f32)> {
        self.dijkstra_map
            .reached
            .iter()
            .map(|at| (self.dijkstra_map.place(at.node), at.cost))
    }

    /// What it costs to reach a place, or `None` if that is out of range.
    pub fn cost(&self, place: impl Into<Place>) -> Option<f32> {
        Some(self.dijkstra_map.find(place.into())?.cost)
    }

    /// The cell or waypoint before a place on its route. The start has none.
    pub fn parent(&self, place: impl Into<Place>) -> Option<Place> {
        let parent = self
            .dijkstra_map
            .ancestry(self.dijkstra_map.find(place.into())?)
            .nth(1)?;
        Some(self.dijkstra_map.place(parent.node))
    }

    /// The route to the cell or waypoint of a place.
    pub fn path_to(&self, place: impl Into<Place>) -> Option<NavPath> {
        let end = self.dijkstra_map.find(place.into())?;
        Some(self.dijkstra_map.path(
            end,
            true,
            [self.start, self.dijkstra_map.surface().position(end.node)],
            false,
        ))
    }
}
