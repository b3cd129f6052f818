//! Running one bake at a time, and giving its ground to the map.

use std::sync::{
    Arc, Mutex,
    atomic::{AtomicU32, Ordering},
};

use bevy::{prelude::*, tasks::futures_lite::future};

use super::{
    BakeFailed, BakeStatus, NavBake,
    parts::{Part, Parts},
};
use crate::{
    compat::OnRemove,
    mesh::{Bake, BakeError, BakeSettings, Baker},
    nav_graph::NavGraph,
    task::{block_on, lock, yield_now},
    world::{BackgroundJobs, NavSettings},
};

struct Outcome {
    baker: Baker,
    bake: Result<Bake, BakeError>,
    refusals: Vec<BakeFailed>,
}

/// The job stops if it is left as the only holder of this.
#[derive(Default)]
struct Job {
    /// The bits of an `f32`.
    progress: AtomicU32,
    outcome: Mutex<Option<Outcome>>,
}

#[derive(Resource, Default)]
pub(super) struct Baking {
    settings: Option<BakeSettings>,
    /// `None` while the job has it, or if the settings are refused.
    baker: Option<Baker>,
    job: Option<Arc<Job>>,
}

pub(super) fn stop(_: OnRemove<NavBake>, mut commands: Commands) {
    commands.insert_resource(Baking::default());
    commands.insert_resource(Parts::default());
    commands.insert_resource(BakeStatus::default());
}

async fn run(mut baker: Baker, changes: Vec<(Entity, Option<Part>)>, job: &Job) {
    let mut refusals = Vec::new();
    for (entity, part) in changes {
        if let Err(error) = baker
            .place(entity.to_bits(), part.map(Part::instance))
            .await
        {
            refusals.push(BakeFailed {
                entity: Some(entity),
                error,
            });
        }
    }
    let bake = baker
        .bake(|share| job.progress.store(share.to_bits(), Ordering::Relaxed))
        .await;
    *lock(&job.outcome) = Some(Outcome {
        baker,
        bake,
        refusals,
    });
}

pub(super) fn bake(
    wanted: Res<NavBake>,
    mut baking: ResMut<Baking>,
    mut parts: ResMut<Parts>,
    mut status: ResMut<BakeStatus>,
    mut nav: Option<ResMut<NavGraph>>,
    settings: Res<NavSettings>,
    mut jobs: ResMut<BackgroundJobs>,
    mut commands: Commands,
) {
    let (baking, mut now) = (&mut *baking, *status);
    let mut failures = std::mem::take(&mut parts.failures);
    // Comparing alone is not enough: a setting of NaN is never equal to itself.
    if (wanted.is_changed() || baking.settings.is_none())
        && baking.settings != Some(wanted.settings)
    {
        let baker = Baker::new(wanted.settings);
        failures.extend(baker.as_ref().err().map(|&error| BakeFailed {
            entity: None,
            error,
        }));
        let new = Baking {
            settings: Some(wanted.settings),
            baker: baker.ok(),
            job: None,
        };
        jobs.free(std::mem::replace(baking, new));
        parts.report_all();
    }

    let is_ready = !parts.holds_first_bake;
    let mut finish = |baking: &mut Baking, jobs: &mut BackgroundJobs| {
        let Some(outcome) = baking
            .job
            .as_ref()
            .and_then(|job| lock(&job.outcome).take())
        else {
            return;
        };
        baking.job = None;
        baking.baker = Some(outcome.baker);
        now.error = None;
        failures.extend(outcome.refusals);
        let result = outcome.bake.and_then(|bake| {
            now.tiles_baked += bake.tiles as u64;
            install(bake, nav.as_deref_mut(), jobs, &mut commands)
        });
        failures.extend(result.err().map(|error| BakeFailed {
            entity: None,
            error,
        }));
    };
    finish(baking, &mut jobs);
    if let Some(baker) = baking
        .baker
        .take_if(|_| is_ready && !parts.changes.is_empty())
    {
        let mut changes = Vec::from_iter(parts.changes.drain());
        changes.sort_unstable_by_key(|&(entity, _)| entity);
        let job = baking.job.insert(default()).clone();
        if settings.execution.is_deterministic() {
            block_on(run(baker, changes, &job));
            finish(baking, &mut jobs);
        } else {
            jobs.add(async move {
                let abandoned = async {
                    while Arc::strong_count(&job) > 1 {
                        yield_now().await;
                    }
                };
                future::or(abandoned, run(baker, changes, &job)).await;
            });
        }
    }

    let progress = |job: &Arc<Job>| f32::from_bits(job.progress.load(Ordering::Relaxed));
    now.progress = (baking.job.as_ref().map(progress)).or((!is_ready).then_some(0.0));
    for failure @ BakeFailed { entity, error } in failures {
        // Geometry that keeps moving would otherwise fill the log.
        if status
            .error
            .is_none_or(|last| std::mem::discriminant(&last) != std::mem::discriminant(&error))
        {
            match entity {
                Some(entity) => error!("the NavGeometry of {entity} is refused: {error}"),
                None => error!("NavBake failed: {error}"),
            }
        }
        now.error = Some(error);
        commands.trigger(failure);
    }
    status.set_if_neq(now);
}

fn install(
    bake: Bake,
    nav: Option<&mut NavGraph>,
    jobs: &mut BackgroundJobs,
    commands: &mut Commands,
) -> Result<(), BakeError> {
    match nav
        .and_then(NavGraph::mesh_mut)
        .filter(|live| live.plane() == bake.mesh.plane())
    {
        Some(live) => {
            jobs.free(live.clone());
            bake.apply_to(live)?;
        }
        None => commands.insert_resource(NavGraph::from(bake.mesh)),
    }
    bake.error.map_or(Ok(()), Err)
}
