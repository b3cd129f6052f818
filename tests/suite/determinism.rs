//! Lockstep: the same inputs give the same game, tick for tick.

use std::hash::{DefaultHasher, Hash, Hasher};

use bevy_navgraph::prelude::Avoidance;

use crate::support::{app::delayed, process::in_processes, simulation::Simulation};

/// A hash of every entity's position, status, path and events on every tick.
fn hash_of_game(seed: u64, delay: u32, avoids: bool, is_prepared: bool) -> u64 {
    let (mut simulation, mut hasher) = (
        Simulation::new(seed, 200, delayed(delay)),
        DefaultHasher::new(),
    );
    for tick in 0..120 {
        // Indexes are used only while the map is unchanged.
        if tick % 40 < 20 {
            simulation.change_at_random();
        }
        for &requester in simulation
            .requesters
            .iter()
            .filter(|_| avoids && tick % 20 == 0)
        {
            simulation.game.insert(requester, Avoidance::default());
        }
        if is_prepared {
            simulation.game.nav().prepare();
        }
        simulation.game.step();
        for &requester in &simulation.requesters {
            let game = &simulation.game;
            let points = game.path(requester).map_or(&[][..], |path| path.points());
            for point in points.iter().chain([&game.position(requester)]) {
                point.to_array().map(f32::to_bits).hash(&mut hasher);
            }
            format!("{:?}", game.status(requester)).hash(&mut hasher);
            game.events(requester).len().hash(&mut hasher);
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
