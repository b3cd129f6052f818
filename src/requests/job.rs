//! One search, on its way from a request to a worker and back.

use std::{
    borrow::Cow,
    sync::{
        Arc, Mutex,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

use bevy::prelude::*;

use super::{
    Cause, Detour, PathRequest,
    comparison::Repricing,
    congestion::{Prices, remove_prices},
    flow::Flow,
    itinerary::{LegPlanner, PostCount},
};
use crate::{
    model::{Goal, NavPath, PathError, Place, Reach, Revision, Traveller, check_range},
    nav_graph::Navigator,
    plan::{AgentLocation, Allowance},
    search::SearchSettings,
    task::{Job, lock},
    world::maps::{NewestSnapshot, Snapshot},
};

/// All that a worker needs to find a request's path.
pub(super) struct PathQuery {
    pub request: Arc<PathRequest>,
    pub start: Place,
    /// Where the entity that is followed was.
    pub target: Option<Vec3>,
    /// From the field that is followed.
    pub flow: Option<Flow>,
    /// In place of the request's, where the entity differs from it.
    pub traveller: Option<Traveller>,
    /// How far an agent had come along its old path.
    pub progress: Option<(usize, AgentLocation)>,
    /// How much of its range it had used.
    pub spent: f32,
    /// What to allow for, with what the old path costs for each unit of its length.
    pub detour: Option<(Arc<Detour>, f32)>,
    pub posts: PostCount,
    /// For a recheck, a copy of the path that the entity has.
    pub path_to_beat: Option<Box<NavPath>>,
    pub settings: SearchSettings,
    pub map: MapSource,
}

pub(super) enum MapSource {
    /// Whatever is newest when the search begins, so that a wait in the queue does not outdate it.
    Newest(NewestSnapshot),
    /// This snapshot, searched without indexes.
    Deterministic(Arc<Snapshot>),
}

impl MapSource {
    fn snapshot(&self) -> Arc<Snapshot> {
        match self {
            Self::Newest(newest) => lock(newest).clone(),
            Self::Deterministic(snapshot) => snapshot.clone(),
        }
    }
}

pub(super) struct SearchResult {
    pub path: Result<NavPath, PathError>,
    /// The version and revision of the map that was searched. `None` if no query could be made.
    pub searched: Option<(u64, Revision)>,
    /// What the search added to the costs for other agents.
    pub prices: Option<Box<Prices>>,
    /// Of the path to beat, from where the search started. Most rechecks find nothing better, and this
    /// spares the main thread reading that path.
    pub repricing: Option<Repricing>,
}

impl PathQuery {
    pub fn traveller(&self) -> &Traveller {
        self.traveller.as_ref().unwrap_or(&self.request.traveller)
    }

    /// The goal of the field that is followed, or else the request's, at any entity that is followed.
    pub fn goal(&self) -> Cow<'_, Goal> {
        match (&self.flow, self.target) {
            (Some(flow), _) => Cow::Borrowed(&flow.goal),
            (None, Some(target)) => Cow::Owned(self.request.goal.moved_to(target.into())),
            (None, None) => Cow::Borrowed(&self.request.goal),
        }
    }

    /// See [`PathRequest::advances_to`].
    pub fn advances(&self) -> bool {
        // The goal of a field with a target allows a partial path whether or not the game asked for one.
        let flow = self.flow.as_ref().filter(|flow| flow.target.is_none());
        let field_goal = flow.map(|flow| &*flow.goal);
        (self.request).advances_to(field_goal.unwrap_or(&self.request.goal))
    }

    /// The path from `start` to `goal`, by way of any posts that are left.
    async fn plan(
        &self,
        navigator: Navigator<'_>,
        start: Place,
        goal: &Goal,
        settings: &SearchSettings,
    ) -> Result<NavPath, PathError> {
        if !self.request.has_itinerary() {
            return navigator.plan(start, goal, settings).await;
        }
        Box::pin(LegPlanner::new(self, navigator, goal, settings).plan(start)).await
    }

    async fn search(&self) -> SearchResult {
        let snapshot = self.map.snapshot();
        let is_deterministic = matches!(self.map, MapSource::Deterministic(_));
        let (request, nav) = (&*self.request, &snapshot.nav);
        let goal = self.goal();
        let goal = &*goal;
        let navigator = |traveller| {
            nav.navigator(traveller)
                .with_heuristic(request.heuristic.as_ref())
                .deterministic(is_deterministic)
        };
        // A path is cut short at one of its steps, so it is smoothed afterwards.
        let advances = self.advances();
        let settings = SearchSettings {
            smooth: self.settings.smooth && !advances,
            ..self.settings
        };
        let mut prices = None;
        let priced;
        let choosy;
        let (mut path, searched) = if let (Some((detour, cost_per_length)), Some((_, location))) =
            (&self.detour, self.progress)
            && let Ok(surface) = navigator(self.traveller()).surface(Some(self.start))
        {
            let prices = prices.insert(Box::new(detour.prices(
                nav,
                &*surface,
                location.position,
                *cost_per_length,
            )));
            priced = prices.added_to(self.traveller(), &*surface);
            choosy = detour.traveller_for_free_end(nav, &*surface, &priced, location.position);
            let free_start = (detour.seeks_free_end)
                .then(|| prices.free_place_near(&*surface, location.position));
            let start = free_start.flatten().unwrap_or(self.start);
            let plan = |traveller| self.plan(navigator(traveller), start, goal, &settings);
            // Boxed, so that other searches do not pay for a second state.
            let to_free_end = match &choosy {
                Some(choosy) => Box::pin(plan(choosy)).await.ok(),
                None => None,
            };
            let mut path = match to_free_end.filter(|path| !path.is_partial()) {
                Some(path) => Ok(path),
                None => Box::pin(plan(&priced)).await.map(|mut path| {
                    path.has_no_free_end = detour.seeks_free_end;
                    path
                }),
            };
            if let Ok(path) = &mut path {
                remove_prices(path, &*surface);
            }
            (path, (snapshot.version, nav.revision()))
        } else if let Some(field) = self.flow.as_ref().and_then(|flow| flow.shared.as_ref())
            // A field may be older than the map that the path would be cut short on.
            && !advances
            && !request.has_itinerary() && let Some(mut path) = field.plan(self.start, self.settings.smooth).await
        {
            path.sight_target = navigator(self.traveller()).sight_target(goal, &path);
            (Ok(path), (field.version, field.revision()))
        } else {
            (
                self.plan(navigator(self.traveller()), self.start, goal, &settings)
                    .await,
                (snapshot.version, nav.revision()),
            )
        };
        path = match path {
            Ok(whole) if advances && request.has_itinerary() => {
                let planner =
                    LegPlanner::new(self, navigator(self.traveller()), goal, &self.settings);
                Box::pin(planner.advance(whole)).await
            }
            Ok(whole) if advances => {
                let allowance = Allowance {
                    range: request.range,
                    spent: self.spent,
                };
                let navigator = navigator(self.traveller());
                let advance = navigator.advance(self.start, whole, goal, allowance, &self.settings);
                Box::pin(advance).await
            }
            path => {
                path.and_then(|path| check_range(path.cost(), request.total_range()).map(|()| path))
            }
        };
        if let (Ok(path), Reach::NextTo) = (&mut path, goal.reach) {
            // A target that moves is the pursuit's to check.
            let fixed = self.target.is_none().then(|| navigator(self.traveller()));
            path.sight_target = fixed.and_then(|navigator| navigator.sight_target(goal, path));
        }
        if let (Ok(path), Some(_)) = (&mut path, self.progress) {
            path.goal_area = nav
                .navigator(self.traveller())
                .goal_area(goal, path)
                .await
                .map(Box::new);
        }
        SearchResult {
            path,
            searched: Some(searched),
            prices,
            repricing: (self.path_to_beat.as_ref())
                .map(|old| Repricing::of(old, self.progress, navigator(self.traveller()))),
        }
    }
}

/// A query in the scheduler, and the slot for its result.
pub(super) struct SearchJob {
    pub entity: Entity,
    /// An error here is delivered as any other result is, without a search.
    pub query: Result<PathQuery, PathError>,
    pub cause: Cause,
    /// Whether it only looks for a better result than the one that the entity has.
    pub is_recheck: bool,
    pub priority: i32,
    /// The tick on which a deterministic result is delivered.
    pub due: Option<u64>,
    pub result: Mutex<Option<SearchResult>>,
    pub is_cancelled: AtomicBool,
    /// Shared by every job, so that its reference count gives their number.
    pub _in_flight: Arc<()>,
}

impl SearchJob {
    pub fn has_result(&self) -> bool {
        lock(&self.result).is_some()
    }

    pub fn take_result(&self) -> Option<SearchResult> {
        lock(&self.result).take()
    }
}

impl Job for SearchJob {
    type Output = SearchResult;

    fn priority(&self) -> i32 {
        self.priority
    }

    fn is_cancelled(&self) -> bool {
        self.is_cancelled.load(Ordering::Relaxed)
    }

    fn reserve_memory(&self, may_evict: bool) -> bool {
        let Ok(query) = &self.query else {
            return true;
        };
        let snapshot = query.map.snapshot();
        (snapshot.nav.navigator(query.traveller())).reserve_view(may_evict)
    }

    async fn start(self: Arc<Self>) -> SearchResult {
        match &self.query {
            Ok(query) => query.search().await,
            Err(error) => SearchResult {
                path: Err(*error),
                searched: None,
                prices: None,
                repricing: None,
            },
        }
    }

    fn finish(&self, mut result: SearchResult, run_time: Duration) {
        if let Ok(path) = &mut result.path {
            path.time = run_time;
        }
        *lock(&self.result) = Some(result);
    }

    fn is_awaited(&self) -> bool {
        self.due.is_some()
    }
}

/// A request's hold on a job. Dropping it cancels the search.
#[derive(Deref)]
pub(super) struct JobHandle(pub Arc<SearchJob>);

impl Drop for JobHandle {
    fn drop(&mut self) {
        self.0.is_cancelled.store(true, Ordering::Relaxed);
    }
}
