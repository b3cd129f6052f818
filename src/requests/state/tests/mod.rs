//! Drives the state machine with no `App`.

mod sequences;
mod table;

use std::sync::Arc;

use bevy::prelude::{Entity, IVec2, default, ivec2};

use super::{ComponentChange, Effects, Event, Facts, PathDamage, RequestState};
use crate::{
    grid::NavGrid,
    requests::{
        Cause, PathRequest, PathStatus,
        job::{JobHandle, MapSource, PathQuery, SearchJob},
        repath::Repath,
        validation::{Findings, Validation},
    },
    world::maps::Snapshot,
};

const RECHECK_INTERVAL: u32 = 30;

fn request_to(x: i32) -> PathRequest {
    PathRequest::to(ivec2(x, 0))
}

/// Stands in for an entity, and for the systems that serve it.
struct Driver {
    state: RequestState,
    request: PathRequest,
    facts: Facts,
    tick: u64,
    /// Every job that has been started.
    jobs: Vec<Arc<SearchJob>>,
}

impl Driver {
    /// An agent whose request has been collected, with no map.
    fn waiting_for_map() -> Self {
        let mut driver = Self {
            state: default(),
            request: request_to(0),
            facts: Facts {
                is_agent: true,
                ..default()
            },
            tick: 1,
            jobs: Vec::new(),
        };
        driver.change_request(request_to(1));
        driver
    }

    /// It has a path.
    fn idle() -> Self {
        let mut driver = Self::waiting_for_map();
        driver.send(Event::MapReplaced { version: 1 });
        driver.start_search();
        driver.finish(Validation::Accept);
        driver
    }

    /// It has a path, and has strayed from it.
    fn searching() -> Self {
        let mut driver = Self::idle();
        driver.send(Event::RepathRequested(Cause::AgentOffPath));
        driver.start_search();
        driver
    }

    /// It has a path, and a cost has fallen.
    fn rechecking() -> Self {
        let mut driver = Self::idle();
        driver.edit_map(true, None);
        driver.start_search();
        driver
    }

    /// It keeps a path that is blocked, and waits for that to open.
    fn waiting_for_opening() -> Self {
        let mut driver = Self::searching();
        driver.finish(Validation::AcceptBlocked);
        driver
    }

    fn send(&mut self, event: Event) -> Effects {
        let effects = self.state.handle(event, self.facts);
        self.facts.status = effects.status.unwrap_or(self.facts.status);
        if let Some(change) = effects.components {
            self.facts.has_path = change == ComponentChange::InsertPath;
        }
        effects
    }

    fn change_request(&mut self, request: PathRequest) -> Effects {
        self.request = request.clone();
        self.send(Event::RequestChanged {
            request: Arc::new(request),
            map: None,
        })
    }

    fn edit_map(&mut self, cost_fell: bool, damage: Option<PathDamage>) -> Effects {
        self.send(Event::MapEdited {
            version: self.state.map_version() + 1,
            cost_fell,
            damage,
            tick: self.tick,
        })
    }

    fn due_repath(&self) -> Option<Repath> {
        self.state.due_repath(Some(self.tick))
    }

    #[track_caller]
    fn start_search(&mut self) -> Effects {
        let repath = self.due_repath().expect("a search is due");
        let start = IVec2::ZERO.into();
        let query = PathQuery {
            request: self.state.request().unwrap().clone(),
            start,
            target: None,
            flow: None,
            traveller: None,
            progress: None,
            spent: 0.0,
            detour: None,
            path_to_beat: None,
            posts: default(),
            settings: default(),
            map: MapSource::Deterministic(Arc::new(Snapshot {
                nav: NavGrid::from_ascii("..").unwrap().into(),
                version: self.state.map_version(),
            })),
        };
        let job = Arc::new(SearchJob {
            entity: Entity::PLACEHOLDER,
            query: Ok(query),
            cause: repath.cause(),
            is_recheck: matches!(repath, Repath::Optional(_)),
            priority: 0,
            due: None,
            result: default(),
            is_cancelled: default(),
            _in_flight: default(),
        });
        self.jobs.push(job.clone());
        self.send(Event::SearchStarted {
            job: JobHandle(job),
            start: Some(start),
            target: None,
            tick: self.tick,
            recheck_interval: RECHECK_INTERVAL,
        })
    }

    /// Finishes the newest job.
    fn finish(&mut self, validation: Validation) -> Effects {
        self.finish_job(self.jobs.len() - 1, validation, Findings::default())
    }

    fn finish_job(&mut self, index: usize, validation: Validation, findings: Findings) -> Effects {
        let (job, request) = (self.jobs[index].clone(), self.request.clone());
        self.send(Event::SearchFinished {
            job: &job,
            request: &request,
            validation,
            findings,
            tick: self.tick,
        })
    }

    fn reach_end(&mut self) -> Effects {
        self.send(Event::EndReached(&self.request.clone()))
    }

    fn status(&self) -> PathStatus {
        self.facts.status
    }
}
