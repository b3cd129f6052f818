//! Rounds here are given a deadline that has passed, so each slice is exactly one poll.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

use super::{queues::MAX_PAUSED, *};

/// More polls than any test makes.
const ENDLESS: usize = usize::MAX;

/// A job that finishes on its `length`th poll.
#[derive(Default)]
struct CountingJob {
    length: usize,
    priority: i32,
    is_awaited: bool,
    must_evict: bool,
    is_cancelled: AtomicBool,
    is_finished: AtomicBool,
    starts: AtomicUsize,
    polls: AtomicUsize,
    /// Each of its live futures holds a clone.
    memory: Arc<()>,
}

impl CountingJob {
    fn new(length: usize, priority: i32) -> Arc<Self> {
        Arc::new(Self {
            length,
            priority,
            ..Self::default()
        })
    }

    fn holds_memory(&self) -> bool {
        Arc::strong_count(&self.memory) > 1
    }
}

impl Job for CountingJob {
    type Output = ();

    fn priority(&self) -> i32 {
        self.priority
    }

    fn is_cancelled(&self) -> bool {
        self.is_cancelled.load(Relaxed)
    }

    fn reserve_memory(&self, may_evict: bool) -> bool {
        may_evict || !self.must_evict
    }

    async fn start(self: Arc<Self>) {
        let _memory = self.memory.clone();
        self.starts.fetch_add(1, Relaxed);
        self.polls.fetch_add(1, Relaxed);
        for _ in 1..self.length {
            yield_now().await;
            self.polls.fetch_add(1, Relaxed);
        }
    }

    fn finish(&self, (): (), _: Duration) {
        self.is_finished.store(true, Relaxed);
    }

    fn is_awaited(&self) -> bool {
        self.is_awaited
    }
}

fn scheduler_with(jobs: &[Arc<CountingJob>]) -> Scheduler<CountingJob> {
    let scheduler = Scheduler::default();
    scheduler.add(jobs.iter().cloned());
    scheduler
}

fn round(scheduler: &Scheduler<CountingJob>) -> bool {
    scheduler.run_round(Some(Instant::now()))
}

fn rounds(scheduler: &Scheduler<CountingJob>, count: usize) {
    for _ in 0..count {
        round(scheduler);
    }
}

/// The positions in `jobs` of those that are listed as finished, in the order of the list.
fn finished(scheduler: &Scheduler<CountingJob>, jobs: &[Arc<CountingJob>]) -> Vec<usize> {
    let mut finished = VecDeque::new();
    scheduler.drain_finished(&mut finished);
    let position = |done| jobs.iter().position(|job| Arc::ptr_eq(job, done)).unwrap();
    finished.iter().map(position).collect()
}

#[test]
fn jobs_start_by_priority_and_then_by_age() {
    let jobs = [0, -5, 7, 0, i32::MIN, 7].map(|priority| CountingJob::new(1, priority));
    let scheduler = scheduler_with(&jobs);
    rounds(&scheduler, jobs.len());
    assert_eq!(finished(&scheduler, &jobs), [2, 5, 0, 3, 1, 4]);
    assert!(!round(&scheduler));
}

#[test]
fn long_jobs_of_the_highest_priority_share_the_slices() {
    let jobs = [1, 1, 0].map(|priority| CountingJob::new(ENDLESS, priority));
    let scheduler = scheduler_with(&jobs);
    rounds(&scheduler, 100);
    // Each has a first try. The oldest has two slices before the second joins, and then they alternate.
    assert_eq!(jobs.map(|job| job.polls.load(Relaxed)), [52, 50, 1]);
}

#[test]
fn long_jobs_hold_up_no_short_one() {
    let long = [(); 3 * MAX_PAUSED].map(|()| CountingJob::new(ENDLESS, 9));
    let scheduler = scheduler_with(&long);
    rounds(&scheduler, 50);
    let short = [CountingJob::new(1, 0)];
    scheduler.add(short.clone());
    round(&scheduler);
    assert_eq!(finished(&scheduler, &short), [0]);
}

#[test]
fn a_background_job_holds_up_no_other_and_is_not_starved() {
    let mut jobs = vec![CountingJob::new(20, 0)];
    jobs.extend((0..18).map(|_| CountingJob::new(1, 0)));
    let scheduler = scheduler_with(&jobs);
    let background = CountingJob::new(ENDLESS, 0);
    scheduler.add_background(Box::pin(background.clone().start()));
    // As many rounds as the long job needs alone, and as many as the first tries do.
    rounds(&scheduler, 19);
    assert_eq!(finished(&scheduler, &jobs).len(), jobs.len());
    assert_eq!(background.polls.load(Relaxed), 19);
}

#[test]
fn a_cancelled_job_is_dropped_without_another_poll() {
    let jobs = [(); 2].map(|()| CountingJob::new(ENDLESS, 0));
    let scheduler = scheduler_with(&jobs);
    round(&scheduler);
    assert_eq!(jobs.each_ref().map(|job| job.holds_memory()), [true, false]);
    for job in &jobs {
        job.is_cancelled.store(true, Relaxed);
    }
    assert!(!round(&scheduler));
    assert_eq!(jobs.each_ref().map(Arc::strong_count), [1, 1]);
    assert_eq!(jobs.map(|job| job.polls.load(Relaxed)), [2, 0]);
}

#[test]
fn cancelled_jobs_that_are_never_reached_do_not_pile_up() {
    let scheduler = Scheduler::default();
    for _ in 0..1000 {
        let starved = CountingJob::new(1, -1);
        scheduler.add([CountingJob::new(1, 0), starved.clone()]);
        round(&scheduler);
        starved.is_cancelled.store(true, Relaxed);
        assert!(lock(&scheduler.queues).len() < 100);
    }
}

#[test]
fn few_jobs_are_paused_at_once_and_the_evicted_still_finish() {
    let jobs = [(); 5 * MAX_PAUSED].map(|()| CountingJob::new(200, 0));
    let scheduler = scheduler_with(&jobs);
    while round(&scheduler) {
        let paused = jobs.iter().filter(|job| job.holds_memory()).count();
        assert!(paused <= MAX_PAUSED + 1, "{paused} are paused");
    }
    assert_eq!(finished(&scheduler, &jobs).len(), jobs.len());
    assert!(jobs.iter().any(|job| job.starts.load(Relaxed) > 1));
}

#[test]
fn an_awaited_job_finishes_without_being_listed() {
    let jobs = [Arc::new(CountingJob {
        is_awaited: true,
        ..CountingJob::default()
    })];
    let scheduler = scheduler_with(&jobs);
    round(&scheduler);
    assert!(jobs[0].is_finished.load(Relaxed));
    assert!(finished(&scheduler, &jobs).is_empty());
}

#[test]
fn a_job_with_no_memory_gets_a_turn() {
    let must_evict = || {
        Arc::new(CountingJob {
            length: 2,
            must_evict: true,
            ..CountingJob::default()
        })
    };
    let jobs = [must_evict(), must_evict(), CountingJob::new(1, 0)];
    let scheduler = scheduler_with(&jobs);
    while round(&scheduler) {}
    let mut order = finished(&scheduler, &jobs);
    order.sort_unstable();
    assert_eq!(order, [0, 1, 2]);
    assert!(jobs.iter().all(|job| job.starts.load(Relaxed) == 1));
}
