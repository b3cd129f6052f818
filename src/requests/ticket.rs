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
    map::{Place, Revision, Traveller},
    route::{Foothold, NavPath, PathError},
    search::{SearchSettings, lock},
};

pub(super) struct Question {
    pub request: Arc<PathRequest>,
    pub start: Place,
    /// Where the entity that is followed was.
    pub target: Option<Vec3>,
    /// From the field that is followed.
    pub flow: Option<Flow>,
    /// In place of the request's, where the entity differs from it.
    pub traveller: Option<Traveller>,
    /// How far an agent had come along its old route.
    pub progress: Option<(usize, Foothold)>,
    pub settings: SearchSettings,
    pub map: MapSource,
}

pub(super) enum MapSource {
    /// Whatever is newest when the search begins, so that a wait in the queue does not outdate it.
    Newest(Newest),
    /// This snapshot, searched without indexes.
    Deterministic(Arc<Snapshot>),
}

pub(super) struct Answer {
    pub result: Result<NavPath, PathError>,
    /// The map that was searched, unless the question was refused unasked.
    pub searched: Option<(u64, Revision)>,
}

impl Question {
    pub fn traveller(&self) -> &Traveller {
        self.traveller.as_ref().unwrap_or(&self.request.traveller)
    }

    pub async fn answer(&self) -> Answer {
        let mut answer = self.at_any_cost().await;
        answer.result = answer
            .result
            .and_then(|path| path.within_range(self.request.range));
        answer
    }

    async fn at_any_cost(&self) -> Answer {
        if let Some(edition) = self.flow.as_ref().and_then(|flow| flow.edition.as_ref())
            && let Some(path) = edition.route(self.start, self.settings.smooth).await
        {
            return Answer {
                result: Ok(path),
                searched: Some((edition.version, edition.revision)),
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
        Answer {
            result: navigator.route(self.start, goal, &self.settings).await,
            searched: Some((snapshot.version, nav.revision())),
        }
    }
}

pub(super) struct Ticket {
    pub entity: Entity,
    /// An error here is delivered as any other answer is, without a search.
    pub question: Result<Question, PathError>,
    /// Whether it only looks for a better answer than the one that stands.
    pub is_recheck: bool,
    pub priority: i32,
    /// The tick on which a deterministic answer is delivered.
    pub due: Option<u64>,
    pub answer: Mutex<Option<Answer>>,
    pub is_cancelled: AtomicBool,
    /// How often its search has been given up to make room for others.
    pub restarts: AtomicU8,
    /// Shared by every ticket, so that they can be counted.
    pub _census: Arc<()>,
}

impl Ticket {
    pub fn is_cancelled(&self) -> bool {
        self.is_cancelled.load(Ordering::Relaxed)
    }

    pub async fn search(self: Arc<Self>) -> Answer {
        match &self.question {
            Ok(question) => question.answer().await,
            Err(error) => Answer {
                result: Err(*error),
                searched: None,
            },
        }
    }
}

/// A request's interest in a ticket. Dropping it cancels the search.
pub(super) struct Claim(pub Arc<Ticket>);

impl Deref for Claim {
    type Target = Ticket;

    fn deref(&self) -> &Ticket {
        &self.0
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        self.0.is_cancelled.store(true, Ordering::Relaxed);
    }
}
