//! Lockstep: the same inputs give the same game, tick for tick.

use std::hash::{DefaultHasher, Hash, Hasher};

use bevy_navgraph::prelude::Avoidance;

use crate::support::{app::delayed, bustle::Bustle, process::in_processes};

/// A hash of every entity's position, status, route and events on every tick.
fn hash_of_game(seed: u64, delay: u32, avoids: bool, is_prepared: bool) -> u64 {
    let (mut bustle, mut hasher) = (Bustle::new(seed, 200, delayed(delay)), DefaultHasher::new());
    for tick in 0..120 {
        // A map that keeps still for a while is one whose indexes get used.
        if tick % 40 < 20 {
            bustle.stir();
        }
        for &asker in bustle.askers.iter().filter(|_| avoids && tick % 20 == 0) {
            bustle.game.give(asker, Avoidance::default());
        }
        if is_prepared {
            bustle.game.nav().prepare();
        }
        bustle.game.step();
        for &asker in &bustle.askers {
            let game = &bustle.game;
            let route = game.path(asker).map_or(&[][..], |path| path.points());
            for point in route.iter().chain([&game.position(asker)]) {
                point.to_array().map(f32::to_bits).hash(&mut hasher);
            }
            format!("{:?}", game.status(asker)).hash(&mut hasher);
            game.heard(asker).len().hash(&mut hasher);
        }
    }
    hasher.finish()
}

#[test]
fn neither_threads_nor_indexes_change_a_game() {
    let test = "determinism::neither_threads_nor_indexes_change_a_game";
    let play =
        |&is_prepared: &bool| {
            format!(
                "{:?}",
                [(1, 0, false), (2, 3, false), (3, 2, true)]
                    .map(|(seed, delay, avoids)| hash_of_game(seed, delay, avoids, is_prepared))
            )
        };
    if let Some(hashes) = in_processes(test, &[(1, false), (4, false), (2, true)], play) {
        assert!(hashes.iter().all(|hash| *hash == hashes[0]), "{hashes:?}");
    }
}
