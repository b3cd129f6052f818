//! The cheapest routes to one goal.

use bevy::prelude::*;
use rustc_hash::FxHashMap;

use super::{map::NavGraph, surface::MapSurface};
use crate::{
    model::{NavPath, PathError, Place},
    plan::{DijkstraMap, End, Planner, with_planner},
    search::Node,
    task::block_on,
};

/// How much a step away from danger is worth, in steps. Above 1, a cornered unit will run past the
/// danger to reach open ground (Brian Walker's safety maps).
const FLIGHT_GAIN: f32 = 1.2;

/// The cost from every place to the nearest of some sources, and the way there, for any number of
/// units to share. It describes the map as it was when it was made.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_navgraph::prelude::*;
/// let nav = NavGraph::from(NavGrid::from_ascii(".....")?);
/// let towards = nav.navigator(&default()).distance_field(IVec2::new(0, 0))?;
/// let here = IVec2::new(2, 0);
/// assert_eq!(towards.cost(here), Some(2.0));
/// assert_eq!(towards.next(here), Some(IVec2::new(1, 0).into()));
/// assert_eq!(towards.fleeing().next(here), Some(IVec2::new(3, 0).into()));
/// # Ok::<(), BevyError>(())
/// ```
#[derive(Clone, Debug)]
pub struct DistanceField {
    dijkstra_map: DijkstraMap,
    ends: FxHashMap<Node, End>,
}

impl DistanceField {
    pub(crate) fn new(dijkstra_map: DijkstraMap, ends: &[End]) -> Self {
        let ends = ends.iter().rev().map(|&end| (end.node, end)).collect();
        Self { dijkstra_map, ends }
    }

    /// Every cell or waypoint that can reach a source, with its cost.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (Place, f32)> {
        self.dijkstra_map
            .reached
            .iter()
            .map(|at| (self.dijkstra_map.place(at.node), at.cost))
    }

    /// What it costs to reach the nearest source, or `None` if none can be reached.
    pub fn cost(&self, from: impl Into<Place>) -> Option<f32> {
        Some(self.dijkstra_map.find(from.into())?.cost)
    }

    /// The cell or waypoint to go to next, or `None` at a source or where none can be reached.
    pub fn next(&self, from: impl Into<Place>) -> Option<Place> {
        let at = self.dijkstra_map.find(from.into())?;
        (at.parent != at.node).then(|| self.dijkstra_map.place(at.parent))
    }

    /// The route to the nearest source. It costs what a search would find.
    pub fn path_from(&self, from: impl Into<Place>) -> Option<NavPath> {
        self.smoothed_path_from(from.into(), false)
    }

    /// [`Self::next`] and the offset to it, if that move is still open on `nav`, a later map.
    pub(crate) fn next_on(&self, nav: &NavGraph, from: Place) -> Option<(Place, Vec3)> {
        let at = self
            .dijkstra_map
            .find(from)
            .filter(|at| at.parent != at.node)?;
        let surface = MapSurface::new(nav, &self.dijkstra_map.traveller, None).ok()?;
        (nav.has_same_places_as(&self.dijkstra_map.nav)
            && self.dijkstra_map.can_leave(at, &surface))
        .then(|| {
            (
                self.dijkstra_map.place(at.parent),
                surface.position(at.parent) - surface.position(at.node),
            )
        })
    }

    pub(crate) fn smoothed_path_from(&self, from: Place, smooth: bool) -> Option<NavPath> {
        let surface = self.dijkstra_map.surface();
        let first = self.dijkstra_map.find(from)?;
        let last = self.dijkstra_map.ancestry(first).last()?.node;
        let start = match from {
            Place::Cell(_) => surface.position(first.node),
            _ => surface.locate(from)?,
        };
        let end = self.ends.get(&last);
        let mut path = self.dijkstra_map.path(
            first,
            false,
            [
                start,
                end.map_or_else(|| surface.position(last), |end| end.point),
            ],
            smooth,
        );
        path.goal_index = end.map_or(0, |end| end.index);
        Some(path)
    }

    /// The field that leads away from this one's sources, to far places and not into the nearest
    /// corner. Its costs only rank places: lower is safer.
    pub fn fleeing(&self) -> Self {
        let navigator = self
            .dijkstra_map
            .nav
            .navigator(&self.dijkstra_map.traveller);
        let dijkstra_map: Result<DijkstraMap, PathError> = block_on(async {
            with_planner!(navigator, None, planner => Ok(DijkstraMap::new(navigator, None, &planner, self.flee_sources(&planner), f32::INFINITY, true).await))
        });
        Self::new(
            dijkstra_map.expect("this field was made with the same map and traveller"),
            &[],
        )
    }

    /// The places to flee to, each with what ending there costs: nothing at the farthest.
    fn flee_sources(&self, planner: &impl Planner) -> Vec<(Node, f32)> {
        let reached = &self.dijkstra_map.reached;
        let farthest = reached.iter().map(|at| at.cost).fold(0.0, f32::max);
        // On even ground, a step further out gains more than it costs, so no flight ends before it.
        let mut leads_on = Vec::new();
        if let Some(view) = planner.bare_grid().filter(|view| view.is_uniform()) {
            leads_on = vec![false; view.lattice.nodes()];
            for at in reached.iter().filter(|at| at.is_step) {
                leads_on[at.parent as usize] = true;
            }
        }
        reached
            .iter()
            .filter(|at| leads_on.get(at.node as usize) != Some(&true))
            .map(|at| (at.node, (farthest - at.cost) * FLIGHT_GAIN))
            .collect()
    }
}
