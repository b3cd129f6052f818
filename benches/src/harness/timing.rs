//! Measures time and heap memory.

use std::{
    alloc::System,
    hint::black_box,
    time::{Duration, Instant},
};

use cap::Cap;

use super::{Bench, Result};

/// The system's allocator, with one atomic addition a call to keep count.
#[global_allocator]
static ALLOCATOR: Cap<System> = Cap::new(System, usize::MAX);

/// Passes over the queries are repeated for this long. A slower pass is not repeated.
const REPEAT_FOR: Duration = Duration::from_millis(200);

/// What it took to build something.
#[derive(Clone, Copy)]
pub struct BuildCost {
    pub seconds: f64,
    /// The growth of the heap that outlasted the build.
    pub bytes: usize,
}

/// Runs `make` once, and measures it.
pub fn measure_build<T>(make: impl FnOnce() -> T) -> (T, BuildCost) {
    let (before, began) = (ALLOCATOR.allocated(), Instant::now());
    let made = make();
    let seconds = began.elapsed().as_secs_f64();
    let bytes = ALLOCATOR.allocated().saturating_sub(before);
    (made, BuildCost { seconds, bytes })
}

/// Seconds for one query.
#[derive(Clone, Copy)]
pub struct Timing {
    /// The mean over the queries, in the median pass.
    pub mean: f64,
    pub p99: f64,
    /// The mean in the first pass, before the processor's caches have seen the queries.
    pub first: f64,
}

impl Timing {
    /// Summarises one pass, given the time of each query.
    pub fn of(mut seconds: Vec<f64>) -> Self {
        seconds.sort_by(f64::total_cmp);
        let mean = seconds.iter().sum::<f64>() / seconds.len() as f64;
        Self {
            mean,
            p99: seconds[(seconds.len() * 99).div_ceil(100) - 1],
            first: mean,
        }
    }
}

impl Bench {
    /// Times `run_query` on each of `count` queries. `check` gets one result of each, and is not timed.
    pub fn time<A>(
        &self,
        count: usize,
        mut run_query: impl FnMut(usize) -> A,
        check: impl FnMut(usize, A) -> Result,
    ) -> Result<Timing> {
        if count == 0 {
            return Err("there are no queries to time".into());
        }
        if let Some(passes) = self.options.spin {
            let mean = spin(passes, count, &mut run_query);
            return Ok(Timing::of(vec![mean]));
        }
        let is_slow = |mean: f64| mean * count as f64 > REPEAT_FOR.as_secs_f64();
        // Checks between quick queries would disturb them, so their first pass has none.
        let looks_quick = !is_slow(spin(1, 1, &mut |_| run_query(count / 2)));
        let unchecked = looks_quick.then(|| spin(1, count, &mut run_query));
        let checked = time_each(count, &mut run_query, check)?;
        let first = unchecked.unwrap_or(checked.mean);
        if is_slow(checked.mean) {
            return Ok(Timing { first, ..checked });
        }
        // Reading the clock would distort a query of a microsecond, so whole passes are timed.
        let (began, mut passes) = (Instant::now(), Vec::new());
        while passes.len() < 3 || began.elapsed() < REPEAT_FOR {
            passes.push(spin(1, count, &mut run_query));
        }
        passes.sort_by(f64::total_cmp);
        Ok(Timing {
            mean: passes[passes.len() / 2],
            p99: time_each(count, &mut run_query, |_, _| Ok(()))?.p99,
            first,
        })
    }
}

fn time_each<A>(
    count: usize,
    run_query: &mut impl FnMut(usize) -> A,
    mut check: impl FnMut(usize, A) -> Result,
) -> Result<Timing> {
    let mut seconds = Vec::with_capacity(count);
    for index in 0..count {
        let began = Instant::now();
        let result = black_box(run_query(black_box(index)));
        seconds.push(began.elapsed().as_secs_f64());
        check(index, result)?;
    }
    Ok(Timing::of(seconds))
}

/// The mean time of a query. Never inlined, so that a profiler can single it out.
#[inline(never)]
fn spin<A>(passes: u32, count: usize, run_query: &mut impl FnMut(usize) -> A) -> f64 {
    let began = Instant::now();
    for _ in 0..passes {
        for index in 0..count {
            black_box(run_query(black_box(index)));
        }
    }
    began.elapsed().as_secs_f64() / (f64::from(passes) * count as f64)
}
