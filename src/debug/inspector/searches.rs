//! The panel's own searches of one query: with its current settings, for the optimal cost, and at
//! each plotted weight.

use std::{pin::Pin, sync::Mutex, time::Duration};

use bevy::{platform::time::Instant, prelude::*};

use crate::{
    model::{Goal, NavPath, PathError, Place, Traveller},
    nav_graph::NavGraph,
    search::{Algorithm, CustomHeuristic, SearchSettings},
    task::{lock, run_until},
};

/// The weights that are plotted, closest together where the curves bend.
const WEIGHTS: [f32; 14] = [
    0.0, 0.5, 0.75, 1.0, 1.1, 1.25, 1.5, 1.75, 2.0, 2.5, 3.0, 3.5, 4.0, 5.0,
];

/// A larger search is not recorded, since listing what it explored cannot be cut into slices.
const MAX_RECORDED: u32 = 1 << 20;

#[derive(Clone, PartialEq)]
pub(super) struct InspectedQuery {
    pub start: Place,
    pub goal: Goal,
    pub traveller: Traveller,
    pub heuristic: Option<CustomHeuristic>,
}

#[derive(Clone, Copy)]
pub(super) struct Sample {
    pub weight: f32,
    pub nodes: u32,
    pub cost: f32,
}

#[derive(Clone, Copy, PartialEq)]
enum Job {
    /// The path with the current settings, recording the expanded nodes.
    Path,
    /// The same without recording, for a search of more than [`MAX_RECORDED`] nodes.
    UnrecordedPath,
    /// The optimal cost, to compare with.
    Optimum,
    /// An index into [`WEIGHTS`].
    Sample(usize),
}

type PathResult = Result<NavPath, PathError>;

struct Running {
    job: Job,
    /// The mutex only makes it `Sync`, as a resource must be.
    work: Mutex<Pin<Box<dyn Future<Output = PathResult> + Send>>>,
    took: Duration,
}

#[derive(Default)]
pub(super) struct InspectorSearches {
    /// One snapshot serves every job, so that their costs can be compared.
    subject: Option<(NavGraph, InspectedQuery)>,
    settings: SearchSettings,
    /// A stack: the next job is the last. A job stays here while it runs.
    jobs: Vec<Job>,
    running: Option<Running>,
    pub result: Option<PathResult>,
    pub optimum: Option<f32>,
    samples: [Option<Sample>; WEIGHTS.len()],
    /// Rises whenever `result` changes.
    pub version: u64,
}

impl InspectorSearches {
    pub fn nav(&self) -> Option<&NavGraph> {
        self.subject.as_ref().map(|(nav, _)| nav)
    }

    pub fn query(&self) -> Option<&InspectedQuery> {
        self.subject.as_ref().map(|(_, query)| query)
    }

    pub fn settings(&self) -> SearchSettings {
        self.settings
    }

    pub fn path(&self) -> Option<&NavPath> {
        self.result.as_ref()?.as_ref().ok()
    }

    pub fn samples(&self) -> impl Iterator<Item = Sample> + Clone {
        self.samples.iter().flatten().copied()
    }

    pub fn is_busy(&self) -> bool {
        self.subject.is_some() && !self.jobs.is_empty()
    }

    pub fn clear(&mut self) {
        if self.subject.is_some() {
            *self = Self {
                version: self.version + 1,
                ..default()
            };
        }
    }

    /// Queues every search of a new query or map. The old figures stay until they are replaced.
    pub fn start(&mut self, nav: &NavGraph, query: InspectedQuery) {
        self.subject = Some((nav.clone(), query));
        // High weights are the quickest, so they come first.
        let samples = (0..WEIGHTS.len()).map(Job::Sample);
        self.jobs = samples.chain([Job::Optimum, Job::Path]).collect();
        self.running = None;
    }

    /// Queues the searches that new settings invalidate. Returns whether the settings changed.
    pub fn set_settings(&mut self, settings: SearchSettings) -> bool {
        // A weight of NaN is never equal to itself.
        let key = |of: SearchSettings| (of.weight.to_bits(), SearchSettings { weight: 0.0, ..of });
        let old = std::mem::replace(&mut self.settings, settings);
        if key(old) == key(settings) {
            return false;
        }
        if sample_settings(old, 0) != sample_settings(settings, 0)
            && let Some((nav, query)) = self.subject.take()
        {
            self.start(&nav, query);
        }
        self.jobs
            .retain(|job| !matches!(job, Job::Path | Job::UnrecordedPath));
        self.jobs.push(Job::Path);
        self.running = None;
        true
    }

    pub fn work_for(&mut self, budget: Duration) {
        let deadline = Instant::now() + budget;
        while Instant::now() < deadline {
            let Some(mut running) = self.running.take().or_else(|| self.start_next()) else {
                return;
            };
            let began = Instant::now();
            let result = run_until(lock(&running.work).as_mut(), deadline);
            running.took += began.elapsed();
            match result {
                Some(result) => self.record_result(&running, result),
                None => self.running = Some(running),
            }
        }
    }

    fn start_next(&self) -> Option<Running> {
        let (job, (nav, query)) = (*self.jobs.last()?, self.subject.clone()?);
        let settings = match job {
            Job::Path => SearchSettings {
                record_explored: true,
                node_budget: Some(
                    self.settings
                        .node_budget
                        .map_or(MAX_RECORDED, |own| own.min(MAX_RECORDED)),
                ),
                ..self.settings
            },
            Job::UnrecordedPath => SearchSettings {
                record_explored: false,
                ..self.settings
            },
            Job::Optimum => default(),
            Job::Sample(index) => sample_settings(self.settings, index),
        };
        let work = async move {
            let heuristic = query.heuristic.as_ref().filter(|_| job != Job::Optimum);
            let navigator = nav.navigator(&query.traveller).with_heuristic(heuristic);
            navigator.plan(query.start, &query.goal, &settings).await
        };
        Some(Running {
            job,
            work: Mutex::new(Box::pin(work)),
            took: Duration::ZERO,
        })
    }

    fn record_result(&mut self, finished: &Running, mut result: PathResult) {
        self.jobs.pop();
        match finished.job {
            Job::Path if matches!(result, Err(PathError::BudgetSpent(MAX_RECORDED))) => {
                self.jobs.push(Job::UnrecordedPath);
            }
            Job::Path | Job::UnrecordedPath => {
                if let Ok(path) = &mut result {
                    path.time = finished.took;
                }
                self.result = Some(result);
                self.version += 1;
            }
            Job::Optimum => self.optimum = result.ok().map(|path| path.cost()),
            Job::Sample(index) => {
                self.samples[index] = result.ok().map(|path| Sample {
                    weight: WEIGHTS[index],
                    nodes: path.nodes_expanded(),
                    cost: path.cost(),
                });
            }
        }
    }
}

/// The plot is of plain A*, whichever algorithm is chosen.
fn sample_settings(settings: SearchSettings, index: usize) -> SearchSettings {
    SearchSettings {
        algorithm: Algorithm::AStar,
        weight: WEIGHTS[index],
        heuristic: settings.heuristic,
        smooth: settings.smooth,
        ..default()
    }
}
