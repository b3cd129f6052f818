//! The questions that one traveller can ask of a map.

use bevy::{platform::time::Instant, prelude::*};

use super::{
    distance_field::DistanceField, map::NavGraph, path_tree::PathTree, surface::MapSurface,
};
use crate::{
    model::{Goal, NavPath, PathError, Place, Quantity, Traveller},
    plan,
    plan::{DijkstraMap, Planner, SearchOptions, with_planner},
    search::{CustomHeuristic, SearchSettings},
    task::block_on,
};

/// A map as one [`Traveller`] meets it. Each question runs on the calling thread.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_navgraph::prelude::*;
/// let nav = NavGraph::from(NavGrid::from_ascii(".#.\n...")?);
/// let (traveller, left, right) = (Traveller::default(), IVec2::new(0, 1), IVec2::new(2, 1));
/// let ask = nav.navigator(&traveller);
/// assert!(ask.is_reachable(left, right)?);
/// assert!(!ask.line_of_sight(left, right)?);
/// assert!(ask.would_cut_off(left, right, [IVec2::new(1, 0)])?);
/// assert_eq!(ask.movement_range(left, 2.0)?.len(), 3);
/// # Ok::<(), BevyError>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Navigator<'a> {
    pub(crate) nav: &'a NavGraph,
    pub(crate) traveller: &'a Traveller,
    heuristic: Option<&'a CustomHeuristic>,
    pub(crate) uses_indexes: bool,
}

impl<'a> Navigator<'a> {
    #[inline]
    pub(crate) fn new(nav: &'a NavGraph, traveller: &'a Traveller) -> Self {
        Self {
            nav,
            traveller,
            heuristic: None,
            uses_indexes: true,
        }
    }

    /// Searches with A* under the game's own heuristic, in place of `SearchSettings::heuristic`.
    pub fn with_heuristic(mut self, heuristic: impl Into<Option<&'a CustomHeuristic>>) -> Self {
        self.heuristic = heuristic.into();
        self
    }

    /// Uses no index, so that which of several equally cheap routes comes back depends on the map
    /// and the question alone.
    pub fn deterministic(mut self, deterministic: bool) -> Self {
        self.uses_indexes = !deterministic;
        self
    }

    /// The route from `start` to `goal`.
    #[inline]
    pub fn find_path(
        self,
        start: impl Into<Place>,
        goal: impl Into<Goal>,
        settings: &SearchSettings,
    ) -> Result<NavPath, PathError> {
        self.timed_plan(start.into(), &goal.into(), settings)
    }

    /// Not generic, so that it is compiled with this crate's optimisation and not the caller's.
    fn timed_plan(
        self,
        start: Place,
        goal: &Goal,
        settings: &SearchSettings,
    ) -> Result<NavPath, PathError> {
        let began = Instant::now();
        let mut path = block_on(self.plan(start, goal, settings))?;
        path.time = began.elapsed();
        Ok(path)
    }

    /// [`Self::find_path`], as work that can be cut into slices.
    #[inline]
    pub(crate) async fn plan(
        self,
        start: Place,
        goal: &Goal,
        settings: &SearchSettings,
    ) -> Result<NavPath, PathError> {
        Quantity::Weight.check(settings.weight)?;
        let options = SearchOptions {
            settings,
            custom: self.heuristic,
            uses_indexes: self.uses_indexes,
        };
        let navigator = self.deterministic(!options.takes_index());
        with_planner!(navigator, Some(start), planner => plan::find_path(&planner, start, goal, options).await)
    }

    /// Whether any route leads from `start` to `goal`; not if either is blocked. On a map that has
    /// not just been edited and has no one-way edge, it takes no search.
    pub fn is_reachable(
        self,
        start: impl Into<Place>,
        goal: impl Into<Goal>,
    ) -> Result<bool, PathError> {
        self.reaches(start.into(), goal.into(), true)
    }

    /// Whether `goal` could not be reached from `start` if `places` were walls. The map is not changed.
    pub fn would_cut_off(
        self,
        start: impl Into<Place>,
        goal: impl Into<Goal>,
        places: impl IntoIterator<Item = impl Into<Place>>,
    ) -> Result<bool, PathError> {
        let traveller = self.traveller.clone().avoiding(places);
        Ok(!self
            .nav
            .navigator(&traveller)
            .reaches(start.into(), goal.into(), false)?)
    }

    fn reaches(self, start: Place, mut goal: Goal, exempts_start: bool) -> Result<bool, PathError> {
        goal.allow_partial = false;
        let exempt = exempts_start.then_some(start);
        match block_on(async {
            with_planner!(self, exempt, planner => plan::check_reachable(&planner, start, &goal).await)
        }) {
            Ok(()) => Ok(true),
            Err(
                PathError::Unreachable | PathError::StartBlocked(_) | PathError::GoalBlocked(_),
            ) => Ok(false),
            Err(error) => Err(error),
        }
    }

    /// Whether the traveller could go straight from one place to the other, under the grid's corner
    /// rule, without touching what it cannot cross. On a waypoint graph only obstacles are in the way.
    pub fn line_of_sight(
        self,
        from: impl Into<Place>,
        to: impl Into<Place>,
    ) -> Result<bool, PathError> {
        let (from, to) = (from.into(), to.into());
        let (surface, map) = (self.surface(Some(from))?, self.nav.extent());
        let start = surface
            .locate(from)
            .ok_or(PathError::StartOutside { place: from, map })?;
        let end = surface
            .locate(to)
            .ok_or(PathError::GoalOutside { place: to, map })?;
        Ok(surface.is_clear(start, end))
    }

    /// Every place that costs at most `budget` to reach from `start`, with its cost and route. An
    /// infinite budget gives Dijkstra's whole shortest-path tree.
    pub fn movement_range(
        self,
        start: impl Into<Place>,
        budget: f32,
    ) -> Result<PathTree, PathError> {
        self.tree(start.into(), budget)
    }

    fn tree(self, start: Place, budget: f32) -> Result<PathTree, PathError> {
        Quantity::Budget.check(budget)?;
        block_on(async {
            with_planner!(self, Some(start), planner => {
                let from = planner.start(start)?;
                let dijkstra_map = DijkstraMap::new(self, Some(start), &planner, [(from.node, 0.0)], budget, false).await;
                Ok(PathTree::new(dijkstra_map, from.point))
            })
        })
    }

    /// The cost from everywhere to the nearest of the goal's places, and the way there.
    pub fn distance_field(self, goal: impl Into<Goal>) -> Result<DistanceField, PathError> {
        self.finished_field(&goal.into())
    }

    fn finished_field(self, goal: &Goal) -> Result<DistanceField, PathError> {
        block_on(self.field(goal))
    }

    /// [`Self::distance_field`], as work that can be cut into slices.
    pub(crate) async fn field(self, goal: &Goal) -> Result<DistanceField, PathError> {
        with_planner!(self, None, planner => {
            let ends = plan::field_ends(&planner, goal)?;
            let sources = ends.iter().map(|end| (end.node, 0.0)).collect::<Vec<_>>();
            let dijkstra_map = DijkstraMap::new(self, None, &planner, sources, f32::INFINITY, true).await;
            Ok(DistanceField::new(dijkstra_map, &ends))
        })
    }

    /// The map for this traveller, with nothing built. `start` is exempt from its avoided places.
    #[inline]
    pub(crate) fn surface(self, start: Option<Place>) -> Result<MapSurface<'a>, PathError> {
        MapSurface::new(self.nav, self.traveller, start)
    }
}
