//! The cheapest paths from one start.

use super::reached_places::ReachedPlaces;
use crate::{
    model::{NavPath, Place},
    plan::{DijkstraMap, Ends, NodeTree},
};

/// The cheapest path from one start to every place within a budget: a unit's movement range, or
/// Dijkstra's whole shortest-path tree. It describes the map as it was when it was made.
#[derive(Clone, Debug)]
#[doc(alias = "shortest-path tree", alias = "MovementRange")]
pub struct PathTree {
    reached: ReachedPlaces<DijkstraMap>,
    /// The nodes that paths begin on, each with their first point.
    starts: Ends,
    /// Its budget, on a map where each place that is asked about is searched for.
    searched: Option<f32>,
}

impl PathTree {
    pub(super) fn new(reached: ReachedPlaces<DijkstraMap>, starts: Ends, budget: f32) -> Self {
        Self {
            searched: (!reached.nav.paths_keep_to_nodes()).then_some(budget),
            reached,
            starts,
        }
    }

    /// How many cells or waypoints it holds, the start included.
    #[expect(clippy::len_without_is_empty, reason = "it always holds the start")]
    pub fn len(&self) -> usize {
        self.reached.iter().len()
    }

    /// Every cell or waypoint in it, with its cost. On a mesh they are points a spacing apart, and their
    /// costs are estimates; the other methods are exact for any point.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (Place, f32)> {
        self.reached.iter()
    }

    /// What it costs to reach a place, or `None` if that is out of range.
    pub fn cost(&self, place: impl Into<Place>) -> Option<f32> {
        if self.searched.is_some() {
            return Some(self.path_to(place)?.cost());
        }
        Some(self.reached.find(place.into())?.cost)
    }

    /// The cell or waypoint before a place on its path. The start has none. It may be one that the
    /// traveller only passes through, which has a parent but is not otherwise in the tree.
    pub fn parent(&self, place: impl Into<Place>) -> Option<Place> {
        if self.searched.is_some() {
            return Some((*self.path_to(place)?.points().iter().nth_back(1)?).into());
        }
        self.reached.parent(place.into())
    }

    /// The path to the cell or waypoint of a place.
    pub fn path_to(&self, place: impl Into<Place>) -> Option<NavPath> {
        if let Some(budget) = self.searched {
            let (start, goal) = (self.starts[0].point.into(), place.into().into());
            return self.reached.navigator().path_within(start, &goal, budget);
        }
        let end = self.reached.find(place.into())?;
        let goal = self.reached.surface().position(end.node);
        let root = self.reached.nodes.ancestry(end).last()?.node;
        let start = self.starts.iter().find(|start| start.node == root)?;
        Some(self.reached.path(end, [start.point, goal], false, None))
    }
}
