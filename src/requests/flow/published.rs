//! The whole field that a game reads itself, and the next, which is built meanwhile.

use std::sync::{
    Arc, Mutex,
    atomic::{AtomicBool, Ordering::Relaxed},
};

use bevy::{prelude::*, tasks::futures_lite::future::poll_once};

use crate::{
    index::Charge,
    model::{Goal, PathError, Traveller},
    nav_graph::DistanceField,
    requests::Execution,
    task::{SharedLazy, block_on, lock, yield_now},
    world::{BackgroundJobs, MapHistory},
};

struct WholeField {
    goal: Arc<Goal>,
    traveller: Traveller,
    version: u64,
    /// Whether it is published unbuilt, and built only if it is read.
    is_deferred: bool,
    /// The last offset that it was laid at, for one that is built afterwards.
    offset: Arc<Mutex<Vec3>>,
    field: SharedLazy<(Result<DistanceField, PathError>, Charge)>,
}

/// A `FlowField`'s hold on what has been published.
#[derive(Clone, Default)]
pub(super) struct Reader {
    field: Option<Arc<WholeField>>,
    has_read: Arc<AtomicBool>,
}

impl Reader {
    #[inline]
    pub fn read(&self) -> Option<Result<&DistanceField, PathError>> {
        // Many threads may read, and only the first need write.
        if !self.has_read.load(Relaxed) {
            self.has_read.store(true, Relaxed);
        }
        let whole = &self.field.as_ref()?.field;
        let (field, _) = whole.ready().unwrap_or_else(|| block_on(whole.get()));
        Some(field.as_ref().map_err(|error| *error))
    }
}

#[derive(Default)]
pub(super) struct PublishedField {
    current: Reader,
    next: Option<Arc<WholeField>>,
    /// What the next is to lead to.
    pub goal: Option<Arc<Goal>>,
    /// The tick on which the last build started.
    pub build_tick: u64,
    /// The version of the field's own map on the last tick.
    map_version: u64,
}

impl PublishedField {
    pub fn has_been_read(&self) -> bool {
        self.current.has_read.load(Relaxed)
    }

    pub fn is_building(&self) -> bool {
        self.next.is_some()
    }

    /// See [`DistanceField::lay_at`].
    pub fn lay_at(&self, offset: Vec3) {
        let Some(whole) = &self.current.field else {
            return;
        };
        *lock(&whole.offset) = offset;
        if let Some((Ok(field), _)) = whole.field.ready() {
            field.lay_at(offset);
        }
    }

    /// Brings `reader` up to date. Returns whether it has a new field.
    pub fn show(&self, reader: &mut Reader) -> bool {
        if reader.has_read.load(Relaxed) {
            self.current.has_read.store(true, Relaxed);
        }
        let address = |reader: &Reader| reader.field.as_ref().map(Arc::as_ptr);
        let is_new = address(reader) != address(&self.current);
        if is_new || !Arc::ptr_eq(&reader.has_read, &self.current.has_read) {
            *reader = self.current.clone();
        }
        is_new && reader.field.is_some()
    }

    pub fn withdraw(&mut self, jobs: &mut BackgroundJobs) {
        for field in [self.current.field.take(), self.next.take()]
            .into_iter()
            .flatten()
        {
            jobs.free(field);
        }
    }

    /// Whether another should be built now. A map that keeps changing waits until it `has_waited`.
    pub fn is_outdated(
        &mut self,
        traveller: &Traveller,
        map: &MapHistory,
        has_waited: bool,
    ) -> bool {
        let is_map_at_rest = self.map_version == map.version();
        self.map_version = map.version();
        let Some(goal) = self.goal.as_ref().filter(|_| self.next.is_none()) else {
            return false;
        };
        self.current.field.as_ref().is_none_or(|old| {
            // A radius of NaN is never equal to itself, and must not start a build on every frame.
            let is_for_another =
                old.traveller != *traveller && (has_waited || traveller.eq(traveller));
            !Arc::ptr_eq(&old.goal, goal)
                || is_for_another
                || old.version != map.version() && (is_map_at_rest || has_waited)
        })
    }

    pub fn begin(
        &mut self,
        traveller: &Traveller,
        map: &MapHistory,
        tick: u64,
        is_deferred: bool,
        jobs: &mut BackgroundJobs,
    ) {
        let Some(goal) = self.goal.clone() else {
            return;
        };
        let (nav, own_traveller, own_goal) = (map.nav().clone(), traveller.clone(), goal.clone());
        let offset = Arc::<Mutex<Vec3>>::default();
        let last_offset = offset.clone();
        let build = async move {
            let charge = nav.charge_field();
            nav.count_field(&charge, nav.whole_field_bytes());
            let navigator = nav.navigator(&own_traveller).deterministic(true);
            let field = navigator.field(&own_goal).await;
            nav.count_field(&charge, field.as_ref().map_or(0, DistanceField::bytes));
            if let Ok(field) = &field {
                field.lay_at(*lock(&last_offset));
            }
            (field, charge)
        };
        let next = Arc::new(WholeField {
            goal,
            traveller: traveller.clone(),
            version: map.version(),
            is_deferred,
            offset,
            field: SharedLazy::new(build),
        });
        if !is_deferred {
            build_in_background(&next, jobs);
        }
        self.next = Some(next);
        self.build_tick = tick;
    }

    /// Publishes the next field, if it is due.
    pub fn finish(&mut self, execution: Execution, tick: u64, jobs: &mut BackgroundJobs) {
        let is_due = |next: &mut Arc<WholeField>| match execution {
            Execution::Deterministic { delay } => tick >= self.build_tick + u64::from(delay),
            _ => next.is_deferred || next.field.ready().is_some(),
        };
        if let Some(next) = self.next.take_if(is_due) {
            if !next.is_deferred {
                block_on(next.field.get());
            }
            jobs.free(self.current.field.replace(next));
        }
    }
}

/// The job ends early if nothing else holds the field any more.
fn build_in_background(field: &Arc<WholeField>, jobs: &mut BackgroundJobs) {
    let weak = Arc::downgrade(field);
    jobs.add(async move {
        while let Some(whole) = weak.upgrade()
            && poll_once(whole.field.get()).await.is_none()
        {
            yield_now().await;
        }
    });
}
