//! What the tests share: a headless app, seeded maps and queries, and oracles that check results.
//!
//! The oracles are slow reference implementations. They use none of the crate's geometry or search,
//! so that a fault cannot hide in both.

pub mod app;
pub mod bad_input;
pub mod cases;
pub mod crowd;
pub mod data;
pub mod graph_model;
pub mod graph_oracle;
pub mod grid_edges;
pub mod grid_model;
pub mod grid_oracle;
pub mod grid_path;
pub mod grid_query;
pub mod indexing;
pub mod levels;
pub mod network;
pub mod outline;
pub mod physics;
pub mod process;
pub mod rng;
pub mod saving;
pub mod scene;
pub mod simulation;
pub mod tiling;

/// Whether two costs agree to the 1 part in 10⁵ that the crate promises.
pub fn is_close(a: impl Into<f64>, b: impl Into<f64>) -> bool {
    let (a, b) = (a.into(), b.into());
    a == b || (a - b).abs() <= 1e-5 * a.abs().min(b.abs()) + 1e-6
}

#[track_caller]
pub fn assert_close(found: impl Into<f64>, expected: impl Into<f64>) {
    let (found, expected) = (found.into(), expected.into());
    assert!(is_close(found, expected), "{found} should be {expected}");
}

/// Prints what was being tested if the test panics while this is alive.
pub struct OnFailure<F: Fn() -> String>(pub F);

impl<F: Fn() -> String> Drop for OnFailure<F> {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("{}", self.0());
        }
    }
}

/// Asserts that `result` is an error whose message holds `words`.
#[track_caller]
pub fn assert_says<T>(result: Result<T, impl std::fmt::Display>, words: &str) {
    let Err(error) = result else {
        panic!("there should be an error that says {words:?}");
    };
    assert!(
        error.to_string().contains(words),
        "\"{error}\" should say {words:?}"
    );
}
