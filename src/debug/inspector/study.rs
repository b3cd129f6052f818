//! The panel's own searches of one question: as it is set, at its cheapest, and at each weight.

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
pub(super) struct Question {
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
    Route,
    UnrecordedRoute,
    Optimum,
    /// An index into [`WEIGHTS`].
    Sample(usize),
}

type Answer = Result<NavPath, PathError>;

struct Running {
    job: Job,
    /// The mutex only makes it `Sync`, as a resource must be.
    work: Mutex<Pin<Box<dyn Future<Output = Answer> + Send>>>,
    took: Duration,
}

#[derive(Default)]
pub(super) struct Study {
    /// One snapshot serves every job, so that their costs can be compared.
    subject: Option<(NavGraph, Question)>,
    settings: SearchSettings,
    /// The next is last. A job stays here while it runs.
    jobs: Vec<Job>,
    running: Option<Running>,
    pub answer: Option<Answer>,
    pub optimum: Option<f32>,
    samples: [Option<Sample>; WEIGHTS.len()],
    /// Rises whenever `answer` changes.
    pub version: u64,
}

impl Study {
    pub fn nav(&self) -> Option<&NavGraph> {
        self.subject.as_ref().map(|(nav, _)| nav)
    }

    pub fn question(&self) -> Option<&Question> {
        self.subject.as_ref().map(|(_, question)| question)
    }

    pub fn settings(&self) -> SearchSettings {
        self.settings
    }

    pub fn route(&self) -> Option<&NavPath> {
        self.answer.as_ref()?.as_ref().ok()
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

    /// Searches afresh. Until they are replaced, the old figures stay.
    pub fn ask(&mut self, nav: &NavGraph, question: Question) {
        self.subject = Some((nav.clone(), question));
        // High weights are the quickest, so they come first.
        let samples = (0..WEIGHTS.len()).map(Job::Sample);
        self.jobs = samples.chain([Job::Optimum, Job::Route]).collect();
        self.running = None;
    }

    /// Returns whether the settings are new.
    pub fn set(&mut self, settings: SearchSettings) -> bool {
        // A weight of NaN is never equal to itself.
        let key = |of: SearchSettings| (of.weight.to_bits(), SearchSettings { weight: 0.0, ..of });
        let old = std::mem::replace(&mut self.settings, settings);
        if key(old) == key(settings) {
            return false;
        }
        if sampled(old, 0) != sampled(settings, 0)
            && let Some((nav, question)) = self.subject.take()
        {
            self.ask(&nav, question);
        }
        self.jobs
            .retain(|job| !matches!(job, Job::Route | Job::UnrecordedRoute));
        self.jobs.push(Job::Route);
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
            let answer = run_until(lock(&running.work).as_mut(), deadline);
            running.took += began.elapsed();
            match answer {
                Some(answer) => self.note(&running, answer),
                None => self.running = Some(running),
            }
        }
    }

    fn start_next(&self) -> Option<Running> {
        let (job, (nav, question)) = (*self.jobs.last()?, self.subject.clone()?);
        let settings = match job {
            Job::Route => SearchSettings {
                record_explored: true,
                node_budget: Some(
                    self.settings
                        .node_budget
                        .map_or(MAX_RECORDED, |own| own.min(MAX_RECORDED)),
                ),
                ..self.settings
            },
            Job::UnrecordedRoute => SearchSettings {
                record_explored: false,
                ..self.settings
            },
            Job::Optimum => default(),
            Job::Sample(index) => sampled(self.settings, index),
        };
        let work = async move {
            let heuristic = question.heuristic.as_ref().filter(|_| job != Job::Optimum);
            let navigator = nav.navigator(&question.traveller).with_heuristic(heuristic);
            navigator
                .plan(question.start, &question.goal, &settings)
                .await
        };
        Some(Running {
            job,
            work: Mutex::new(Box::pin(work)),
            took: Duration::ZERO,
        })
    }

    fn note(&mut self, finished: &Running, mut answer: Answer) {
        self.jobs.pop();
        match finished.job {
            Job::Route if matches!(answer, Err(PathError::BudgetSpent(MAX_RECORDED))) => {
                self.jobs.push(Job::UnrecordedRoute);
            }
            Job::Route | Job::UnrecordedRoute => {
                if let Ok(path) = &mut answer {
                    path.time = finished.took;
                }
                self.answer = Some(answer);
                self.version += 1;
            }
            Job::Optimum => self.optimum = answer.ok().map(|path| path.cost()),
            Job::Sample(index) => {
                self.samples[index] = answer.ok().map(|path| Sample {
                    weight: WEIGHTS[index],
                    nodes: path.nodes_expanded(),
                    cost: path.cost(),
                });
            }
        }
    }
}

/// The plot is of plain A*, whichever algorithm is chosen.
fn sampled(settings: SearchSettings, index: usize) -> SearchSettings {
    SearchSettings {
        algorithm: Algorithm::AStar,
        weight: WEIGHTS[index],
        heuristic: settings.heuristic,
        smooth: settings.smooth,
        ..default()
    }
}
