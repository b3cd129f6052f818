//! What agents promise in every game, tried on games that are drawn at random.
//!
//! [`level`] and [`scenario`] draw the features, [`play`] runs the game, and [`checks`] judges it.

mod checks;
mod itineraries;
mod level;
mod play;
mod rules;
mod scenario;
mod streaming;

use crate::support::{OnFailure, rng::for_seeds};
use play::{Markers, play};
use scenario::Scenario;

#[test]
fn agents_arrive_truly_or_say_why_not_and_markers_change_nothing() {
    for_seeds(100, |rng| {
        let scenario = Scenario::draw(rng);
        let _note = OnFailure(|| format!("{scenario:?}"));
        hold_to_promises(&scenario);
    });
}

#[test]
fn they_do_so_on_a_mesh_too() {
    for_seeds(70, |rng| {
        let scenario = Scenario::draw_on_mesh(rng);
        let _note = OnFailure(|| format!("{scenario:?}"));
        hold_to_promises(&scenario);
    });
}

fn hold_to_promises(scenario: &Scenario) {
    let [plain, marked] = [Markers::None, Markers::Some].map(|markers| play(scenario, markers));
    let first_difference = plain.iter().zip(&marked).position(|(a, b)| a != b);
    if let Some(frame) = first_difference {
        panic!(
            "markers change frame {frame}: {:?} to {:?}",
            plain[frame], marked[frame]
        );
    }
    assert_eq!(plain.len(), marked.len());
}
