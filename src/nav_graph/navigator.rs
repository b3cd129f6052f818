//! The queries that can be run on a map for one traveller.

use bevy::{platform::time::Instant, prelude::*};

use super::{
    distance_field::DistanceField, kinds::MapSurface, map::NavGraph, path_tree::PathTree,
    reached_places::ReachedPlaces,
};
use crate::{
    model::{Goal, NavPath, PathError, Place, Quantity, Traveller},
    plan::{self, MapKind, Planner, SearchOptions},
    search::{CustomHeuristic, Node, SearchSettings},
    task::block_on,
};

/// Evaluates `$body`, in an async context, with `$planner` as the navigator's [`Planner`]. `$start`
/// is exempt from the traveller's avoided places.
macro_rules! with_planner {
    ($navigator:expr, $start:expr, $planner:ident => $body:expr) => {{
        use crate::{
            nav_graph::kinds::{Listed, with_map},
            plan::{MapKind, SearchContext, TurnRules},
        };
        let (nav, wants_index) = ($navigator.nav, $navigator.uses_indexes);
        with_map!(&nav.map, map => {
            let surface = $navigator.surface_on(map, $start)?;
            let (cache, key) = (map.cache(nav.cache.get()), map.view_key(&surface));
            let handle = &cache.views.get(map, key, nav.memory_budget, wants_index).await;
            let traveller = $navigator.traveller;
            let rules = &TurnRules::new(&surface, traveller, $start)?;
            let memory_budget = nav.memory_budget;
            let context = SearchContext { map, handle, cache, memory_budget, traveller, rules };
            let $planner = MapKind::planner(context, &surface);
            $body
        })
    }};
}
pub(super) use with_planner;

/// A map as one [`Traveller`] meets it. Each query runs on the calling thread.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_navgraph::prelude::*;
/// let nav = NavGraph::from(NavGrid::from_ascii(".#.\n...")?);
/// let (traveller, left, right) = (Traveller::default(), IVec2::new(0, 1), IVec2::new(2, 1));
/// let navigator = nav.navigator(&traveller);
/// assert!(navigator.is_reachable(left, right)?);
/// assert!(!navigator.line_of_sight(left, right)?);
/// assert!(navigator.would_cut_off(left, right, [IVec2::new(1, 0)])?);
/// assert_eq!(navigator.movement_range(left, 2.0)?.len(), 3);
/// # Ok::<(), BevyError>(())
/// ```
#[derive(Clone, Copy, Debug)]
#[doc(alias = "query", alias = "NavMeshQuery")]
pub struct Navigator<'a> {
    pub(crate) nav: &'a NavGraph,
    pub(crate) traveller: &'a Traveller,
    heuristic: Option<&'a CustomHeuristic>,
    pub(super) uses_indexes: bool,
    pub(super) range: f32,
}

impl<'a> Navigator<'a> {
    #[inline]
    pub(super) fn new(nav: &'a NavGraph, traveller: &'a Traveller) -> Self {
        Self {
            nav,
            traveller,
            heuristic: None,
            uses_indexes: true,
            range: f32::INFINITY,
        }
    }

    /// The same, for another traveller.
    pub(crate) fn with_traveller(self, traveller: &'a Traveller) -> Self {
        Self { traveller, ..self }
    }

    /// Searches with A* under the game's own heuristic, in place of `SearchSettings::heuristic`.
    pub fn with_heuristic(mut self, heuristic: impl Into<Option<&'a CustomHeuristic>>) -> Self {
        self.heuristic = heuristic.into();
        self
    }

    /// Uses no index, so that which of several equally cheap paths is returned depends on the map
    /// and the query alone.
    #[doc(alias = "lockstep", alias = "determinism")]
    pub fn deterministic(mut self, deterministic: bool) -> Self {
        self.uses_indexes = !deterministic;
        self
    }

    /// Limits what [`Self::find_path`] may spend. A more expensive path fails with
    /// `PathError::OutOfRange` or, for a goal with [`Goal::or_nearest`], is cut short and marked partial.
    #[doc(alias = "advance", alias = "movement points")]
    pub fn with_range(mut self, range: f32) -> Self {
        self.range = range;
        self
    }

    #[inline]
    pub(super) fn options<'s>(self, settings: &'s SearchSettings) -> SearchOptions<'s>
    where
        'a: 's,
    {
        SearchOptions {
            settings,
            custom: self.heuristic,
            uses_indexes: self.uses_indexes,
        }
    }

    /// The path from `start` to `goal`.
    #[inline]
    #[doc(alias = "astar", alias = "pathfind", alias = "shortest_path")]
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
        let mut path = match self.range == f32::INFINITY {
            true => block_on(self.plan(start, goal, settings)),
            false => block_on(Box::pin(self.plan_in_range(start, goal, settings))),
        }?;
        path.time = began.elapsed();
        Ok(path)
    }

    /// [`Self::find_path`] with no range, as work that can be cut into slices.
    #[inline]
    pub(crate) async fn plan(
        self,
        start: Place,
        goal: &Goal,
        settings: &SearchSettings,
    ) -> Result<NavPath, PathError> {
        Quantity::Weight.check(settings.weight)?;
        let options = self.options(settings);
        let navigator = self.deterministic(!options.may_use_index());
        with_planner!(navigator, Some(start), planner => plan::find_path(&planner, start, goal, options).await)
    }

    /// Whether any path leads from `start` to `goal`; not if either is blocked. On a map that has
    /// not just been edited and has no one-way edge, it takes no search.
    #[doc(alias = "connected", alias = "connected components")]
    pub fn is_reachable(
        self,
        start: impl Into<Place>,
        goal: impl Into<Goal>,
    ) -> Result<bool, PathError> {
        self.reaches(start.into(), goal.into(), true)
    }

    /// Whether `goal` could not be reached from `start` if `places` were walls. The map is not
    /// changed.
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
    /// rule, without touching what it cannot cross. On a waypoint graph only obstacles are in the
    /// way.
    #[doc(alias = "raycast", alias = "visibility")]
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

    /// Every place that costs at most `budget` to reach from `start`, with its cost and path. An
    /// infinite budget gives Dijkstra's whole shortest-path tree.
    #[doc(alias = "dijkstra", alias = "flood fill")]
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
                let starts = plan::locate_start(&planner, start)?;
                let nodes = plan::range(&planner, &starts, budget).await;
                Ok(PathTree::new(ReachedPlaces::new(self, Some(start), planner.context().rules, nodes), starts, budget))
            })
        })
    }

    /// The cost from everywhere to the nearest of the goal's places, and the way there.
    #[doc(alias = "dijkstra_map", alias = "flow_field")]
    pub fn distance_field(self, goal: impl Into<Goal>) -> Result<DistanceField, PathError> {
        self.finished_field(&goal.into())
    }

    fn finished_field(self, goal: &Goal) -> Result<DistanceField, PathError> {
        block_on(async {
            if self.nav.paths_keep_to_nodes() {
                return self.field(goal).await;
            }
            // Only listing such a field needs its nodes, which take far longer than the rest.
            with_planner!(self, None, planner => {
                let (ends, threats) = plan::field_ends(&planner, goal).await?;
                let field = plan::Field { nodes: default(), ends, threats };
                let field = DistanceField::new(self, planner.context().rules, field);
                Ok(field.leading_to(goal, planner.exact_field(goal).await).deferring_nodes())
            })
        })
    }

    /// The nodes that meet `goal`.
    pub(super) async fn goal_nodes(self, goal: &Goal) -> Result<Vec<Node>, PathError> {
        let navigator = self.deterministic(true);
        with_planner!(navigator, None, planner => {
            let (ends, _) = plan::field_ends(&planner, goal).await?;
            Ok(ends.iter().map(|end| end.node).collect())
        })
    }

    /// [`Self::distance_field`], as work that can be cut into slices.
    pub(crate) async fn field(self, goal: &Goal) -> Result<DistanceField, PathError> {
        let field = self.node_field(goal).await?;
        with_planner!(self, None, planner => Ok(field.leading_to(goal, planner.exact_field(goal).await)))
    }

    pub(super) async fn node_field(self, goal: &Goal) -> Result<DistanceField, PathError> {
        with_planner!(self, None, planner => {
            let field = plan::field(&planner, goal).await?;
            Ok(DistanceField::new(self, planner.context().rules, field))
        })
    }

    /// The field of the costs to `sources`, each of which costs something to end at.
    pub(super) fn field_to(self, sources: &[(Node, f32)]) -> Result<DistanceField, PathError> {
        block_on(async {
            with_planner!(self, None, planner => {
                let field = plan::reaching(&planner, sources).await;
                Ok(DistanceField::new(self, planner.context().rules, field))
            })
        })
    }

    /// As [`Self::surface`], in the own type of `map`, which is this navigator's.
    #[inline]
    pub(super) fn surface_on<K: MapKind>(
        self,
        map: &'a K,
        start: Option<Place>,
    ) -> Result<K::Surface<'a>, PathError> {
        let id = self.traveller.profile;
        let profile = self.nav.profile(id).ok_or(PathError::UnknownProfile(id))?;
        Ok(map.surface(self.traveller, profile, start)?)
    }

    /// The map for this traveller, with nothing built. `start` is exempt from its avoided places.
    #[inline]
    pub(crate) fn surface(self, start: Option<Place>) -> Result<MapSurface<'a>, PathError> {
        MapSurface::new(self.nav, self.traveller, start)
    }
}
