//! The cheapest routes to one goal.

use bevy::prelude::*;
use rustc_hash::FxHashMap;

use super::{
    Footing, NavGraph, NavPath, PathError,
    board::{Board, End, with_board},
    flood::Flood,
};
use crate::{
    map::Place,
    search::{Node, finish},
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
    flood: Flood,
    ends: FxHashMap<Node, End>,
}

impl DistanceField {
    pub(super) fn new(flood: Flood, ends: &[End]) -> Self {
        let ends = ends.iter().rev().map(|&end| (end.node, end)).collect();
        Self { flood, ends }
    }

    /// Every cell or waypoint that can reach a source, with its cost.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (Place, f32)> {
        self.flood
            .reached
            .iter()
            .map(|at| (self.flood.place(at.node), at.cost))
    }

    /// What it costs to reach the nearest source, or `None` if none can be reached.
    pub fn cost(&self, from: impl Into<Place>) -> Option<f32> {
        Some(self.flood.find(from.into())?.cost)
    }

    /// The cell or waypoint to go to next, or `None` at a source or where none can be reached.
    pub fn next(&self, from: impl Into<Place>) -> Option<Place> {
        let at = self.flood.find(from.into())?;
        (at.parent != at.node).then(|| self.flood.place(at.parent))
    }

    /// The route to the nearest source. It costs what a search would find.
    pub fn path_from(&self, from: impl Into<Place>) -> Option<NavPath> {
        self.route_from(from.into(), false)
    }

    /// [`Self::next`] and the offset to it, if that move is still open on `nav`, a later map.
    pub(crate) fn next_on(&self, nav: &NavGraph, from: Place) -> Option<(Place, Vec3)> {
        let at = self.flood.find(from).filter(|at| at.parent != at.node)?;
        let footing = Footing::new(nav, &self.flood.traveller, None).ok()?;
        (nav.has_same_places_as(&self.flood.nav) && self.flood.can_leave(at, &footing)).then(|| {
            (
                self.flood.place(at.parent),
                footing.position(at.parent) - footing.position(at.node),
            )
        })
    }

    pub(crate) fn route_from(&self, from: Place, smooth: bool) -> Option<NavPath> {
        let footing = self.flood.footing();
        let first = self.flood.find(from)?;
        let last = self.flood.lineage(first).last()?.node;
        let start = match from {
            Place::Cell(_) => footing.position(first.node),
            _ => footing.locate(from)?,
        };
        let end = self.ends.get(&last);
        let mut path = self.flood.route(
            first,
            false,
            [
                start,
                end.map_or_else(|| footing.position(last), |end| end.point),
            ],
            smooth,
        );
        path.goal_index = end.map_or(0, |end| end.index);
        Some(path)
    }

    /// The field that leads away from this one's sources, to far places and not into the nearest
    /// corner. Its costs only rank places: lower is safer.
    pub fn fleeing(&self) -> Self {
        let navigator = self.flood.nav.navigator(&self.flood.traveller);
        let flood: Result<Flood, PathError> = finish(async {
            with_board!(navigator, None, board => Ok(Flood::new(navigator, None, &board, self.havens(&board), f32::INFINITY, true).await))
        });
        Self::new(
            flood.expect("this field was made with the same map and traveller"),
            &[],
        )
    }

    /// The places to flee to, each with what ending there costs: nothing at the farthest.
    fn havens(&self, board: &impl Board) -> Vec<(Node, f32)> {
        let reached = &self.flood.reached;
        let farthest = reached.iter().map(|at| at.cost).fold(0.0, f32::max);
        // On even ground, a step further out gains more than it costs, so no flight ends before it.
        let mut leads_on = Vec::new();
        if let Some(view) = board.bare_grid().filter(|view| view.is_uniform()) {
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
