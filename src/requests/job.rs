//! One search, on its way from a request to a worker and back.

use std::{
    ops::Deref,
    sync::{
        Arc, Mutex,
        atomic::{AtomicBool, AtomicU8, Ordering},
    },
};

use bevy::prelude::*;

use super::{
    PathRequest,
    flow::Flow,
    maps::{Newest, Snapshot},
};
use crate::{
    model::{NavPath, PathError, Place, Revision, Traveller},
    plan::AgentLocation,
    search::SearchSettings,
    task::lock,
};

pub(super) struct PathQuery {
    pub request: Arc<PathRequest>,
    pub start: Place,
    /// Where the entity that is followed was.
    pub target: Option<Vec3>,
    /// From the field that is followed.
    pub flow: Option<Flow>,
    /// In place of the request's, where the entity differs from it.
    pub traveller: Option<Traveller>,
    /// How far an agent had come along its old route.
    pub progress: Option<(usize, AgentLocation)>,
    pub settings: SearchSettings,
    pub map: MapSource,
}

pub(super) enum MapSource {
    /// Whatever is newest when the search begins, so that a wait in the queue does not outdate it.
    Newest(Newest),
    /// This snapshot, searched without indexes.
    Deterministic(Arc<Snapshot>),
}

pub(super) struct SearchResult {
    pub result: Result<NavPath, PathError>,
    /// The map that was searched, unless the question was refused unasked.
    pub searched: Option<(u64, Revision)>,
}

impl PathQuery {
    pub fn traveller(&self) -> &Traveller {
        self.traveller.as_ref().unwrap_or(&self.request.traveller)
    }

    pub async fn answer(&self) -> SearchResult {
        let mut answer = self.at_any_cost().await;
        answer.result = answer
            .result
            .and_then(|path| path.within_range(self.request.range));
        answer
    }

    async fn at_any_cost(&self) -> SearchResult {
        if let Some(cached) = self.flow.as_ref().and_then(|flow| flow.cached.as_ref())
            && let Some(path) = cached.plan(self.start, self.settings.smooth).await
        {
            return SearchResult {
                result: Ok(path),
                searched: Some((cached.version, cached.revision)),
            };
        }
        let (snapshot, is_deterministic) = match &self.map {
            MapSource::Newest(newest) => (lock(newest).clone(), false),
            MapSource::Deterministic(snapshot) => (snapshot.clone(), true),
        };
        let (request, nav) = (&*self.request, &snapshot.nav);
        let moved_goal = self
            .target
            .map(|target| request.goal.moved_to(target.into()));
        let navigator = nav
            .navigator(self.traveller())
            .with_heuristic(request.heuristic.as_ref())
            .deterministic(is_deterministic);
        let field_goal = self.flow.as_ref().map(|flow| &*flow.goal);
        let goal = field_goal.or(moved_goal.as_ref()).unwrap_or(&request.goal);
        SearchResult {
            result: navigator.plan(self.start, goal, &self.settings).await,
            searched: Some((snapshot.version, nav.revision())),
        }
    }
}

pub(super) struct SearchJob {
    pub entity: Entity,
    /// An error here is delivered as any other answer is, without a search.
    pub query: Result<PathQuery, PathError>,
    /// Whether it only looks for a better answer than the one that stands.
    pub is_recheck: bool,
    pub priority: i32,
    /// The tick on which a deterministic answer is delivered.
    pub due: Option<u64>,
    pub answer: Mutex<Option<SearchResult>>,
    pub is_cancelled: AtomicBool,
    /// How often its search has been given up to make room for others.
    pub restarts: AtomicU8,
    /// Shared by every ticket, so that they can be counted.
    pub _in_flight: Arc<()>,
}

impl SearchJob {
    pub fn is_cancelled(&self) -> bool {
        self.is_cancelled.load(Ordering::Relaxed)
    }

    pub async fn search(self: Arc<Self>) -> SearchResult {
        match &self.query {
            Ok(query) => query.answer().await,
            Err(error) => SearchResult {
                result: Err(*error),
                searched: None,
            },
        }
    }
}

/// A request's interest in a ticket. Dropping it cancels the search.
pub(super) struct JobHandle(pub Arc<SearchJob>);

impl Deref for JobHandle {
    type Target = SearchJob;

    fn deref(&self) -> &SearchJob {
        &self.0
    }
}

impl Drop for JobHandle {
    fn drop(&mut self) {
        self.0.is_cancelled.store(true, Ordering::Relaxed);
    }
}
