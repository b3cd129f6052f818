//! The questions that one traveller can ask of a map.

use bevy::{platform::time::Instant, prelude::*};

use super::{
    DistanceField, Footing, Goal, NavGraph, NavPath, PathError, PathTree,
    board::{Board, with_board},
    flood::Flood,
    searching::Approach,
    solve,
};
use crate::{
    map::{Place, Quantity, Traveller},
    search::{CustomHeuristic, SearchSettings, finish},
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
    pub(super) nav: &'a NavGraph,
    pub(super) traveller: &'a Traveller,
    heuristic: Option<&'a CustomHeuristic>,
    pub(super) uses_indexes: bool,
}

impl<'a> Navigator<'a> {
    #[inline]
    pub(super) fn new(nav: &'a NavGraph, traveller: &'a Traveller) -> Self {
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
        self.timed_route(start.into(), &goal.into(), settings)
    }

    /// Not generic, so that it is compiled with this crate's optimisation and not the caller's.
    fn timed_route(
        self,
        start: Place,
        goal: &Goal,
        settings: &SearchSettings,
    ) -> Result<NavPath, PathError> {
        let began = Instant::now();
        let mut path = finish(self.route(start, goal, settings))?;
        path.time = began.elapsed();
        Ok(path)
    }

    /// [`Self::find_path`], as work that can be cut into slices.
    #[inline]
    pub(crate) async fn route(
        self,
        start: Place,
        goal: &Goal,
        settings: &SearchSettings,
    ) -> Result<NavPath, PathError> {
        Quantity::Weight.check(settings.weight)?;
        let approach = Approach {
            settings,
            custom: self.heuristic,
            uses_indexes: self.uses_indexes,
        };
        let navigator = self.deterministic(!approach.takes_index());
        with_board!(navigator, Some(start), board => solve::route(&board, start, goal, approach).await)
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
        goal.settles = false;
        let exempt = exempts_start.then_some(start);
        match finish(async {
            with_board!(self, exempt, board => solve::reach(&board, start, &goal).await)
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
        let (footing, map) = (self.footing(Some(from))?, self.nav.extent());
        let start = footing
            .locate(from)
            .ok_or(PathError::StartOutside { place: from, map })?;
        let end = footing
            .locate(to)
            .ok_or(PathError::GoalOutside { place: to, map })?;
        Ok(footing.is_clear(start, end))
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
        finish(async {
            with_board!(self, Some(start), board => {
                let from = board.start(start)?;
                let flood = Flood::new(self, Some(start), &board, [(from.node, 0.0)], budget, false).await;
                Ok(PathTree::new(flood, from.point))
            })
        })
    }

    /// The cost from everywhere to the nearest of the goal's places, and the way there.
    pub fn distance_field(self, goal: impl Into<Goal>) -> Result<DistanceField, PathError> {
        self.finished_field(&goal.into())
    }

    fn finished_field(self, goal: &Goal) -> Result<DistanceField, PathError> {
        finish(self.field(goal))
    }

    /// [`Self::distance_field`], as work that can be cut into slices.
    pub(crate) async fn field(self, goal: &Goal) -> Result<DistanceField, PathError> {
        with_board!(self, None, board => {
            let ends = solve::field_ends(&board, goal)?;
            let sources = ends.iter().map(|end| (end.node, 0.0)).collect::<Vec<_>>();
            let flood = Flood::new(self, None, &board, sources, f32::INFINITY, true).await;
            Ok(DistanceField::new(flood, &ends))
        })
    }

    /// The map for this traveller, with nothing built. `start` is exempt from its avoided places.
    #[inline]
    pub(crate) fn footing(self, start: Option<Place>) -> Result<Footing<'a>, PathError> {
        Footing::new(self.nav, self.traveller, start)
    }
}
