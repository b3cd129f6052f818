//! Seeded random numbers, settings and profiles.

use bevy::{math::DVec2, prelude::*};
use bevy_navgraph::prelude::*;
use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus};

use super::OnFailure;

pub const ALGORITHMS: [Algorithm; 5] = [
    Algorithm::Auto,
    Algorithm::AStar,
    Algorithm::Dijkstra,
    Algorithm::BreadthFirst,
    Algorithm::DepthFirst,
];

/// What `NAVGRAPH_ROUNDS` multiplies the length of seeded tests by, to try more cases.
pub fn rounds() -> u64 {
    std::env::var("NAVGRAPH_ROUNDS").map_or(1, |rounds| {
        rounds.parse().expect("NAVGRAPH_ROUNDS is a whole number")
    })
}

/// Runs `test` with each of `count` seeds, times [`rounds`], and names the one that fails.
pub fn for_seeds(count: u64, mut test: impl FnMut(&mut TestRng)) {
    for seed in 0..count * rounds() {
        let _note = OnFailure(|| format!("seed {seed}"));
        test(&mut TestRng::new(seed));
    }
}

/// As [`for_seeds`], after some seeds that give rare cases.
pub fn for_rare_seeds_and(rare: &[u64], count: u64, mut test: impl FnMut(&mut TestRng)) {
    rare.iter().for_each(|&seed| test(&mut TestRng::new(seed)));
    for_seeds(count, test);
}

pub struct TestRng(Xoshiro256PlusPlus);

impl TestRng {
    pub fn new(seed: u64) -> Self {
        Self(Xoshiro256PlusPlus::seed_from_u64(seed))
    }

    pub fn chance(&mut self, probability: f64) -> bool {
        self.0.random_bool(probability)
    }

    /// Both ends are included.
    pub fn int(&mut self, least: i32, most: i32) -> i32 {
        self.0.random_range(least..=most)
    }

    pub fn index(&mut self, len: usize) -> usize {
        self.0.random_range(0..len)
    }

    pub fn real(&mut self, least: f64, most: f64) -> f64 {
        self.0.random_range(least..most)
    }

    /// A vector whose components are within `reach` of zero.
    pub fn offset(&mut self, reach: f64) -> DVec2 {
        DVec2::new(self.real(-reach, reach), self.real(-reach, reach))
    }

    pub fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.index(choices.len())].clone()
    }

    /// Any algorithm, heuristic and weight, with the defaults likeliest.
    pub fn settings(&mut self) -> SearchSettings {
        if self.chance(0.35) {
            return default();
        }
        let heuristics = [Heuristic::Auto, Heuristic::Euclidean, Heuristic::Manhattan];
        let choices = self.pick(&[2, ALGORITHMS.len()]);
        SearchSettings {
            algorithm: self.pick(&ALGORITHMS[..choices]),
            heuristic: self.pick(&heuristics),
            weight: self.pick(&[0.0, 0.5, 1.0, 1.0, 1.0, 1.05, 1.5, 2.0, 5.0]),
            ..default()
        }
    }

    /// A terrain other than a wall, from the few that [`Self::profile`] gives costs to.
    pub fn terrain(&mut self) -> NavTerrain {
        NavTerrain(self.pick(&[1, 2, 3, 9, 255]))
    }

    /// A profile, and what each terrain costs under it.
    pub fn profile(&mut self) -> (NavProfile, TerrainCosts) {
        let (mut profile, mut costs) = (NavProfile::default(), default_costs());
        for _ in 0..self.int(1, 3) {
            let terrain = self.terrain();
            let cost = self.pick(&[0.001, 0.25, 0.333, 0.5, 1.0, 1.5, 7.0, 1000.0]);
            let is_wall = terrain != NavTerrain::OPEN && self.chance(0.4);
            costs[usize::from(terrain.0)] = (!is_wall).then_some(cost);
            profile = match is_wall {
                true => profile.without(terrain),
                false => profile.with_cost(terrain, cost as f32).unwrap(),
            };
        }
        (profile, costs)
    }
}

/// What each terrain costs, if it can be crossed.
pub type TerrainCosts = Vec<Option<f64>>;

pub fn default_costs() -> TerrainCosts {
    (0..256).map(|n| (n > 0).then_some(n.into())).collect()
}
