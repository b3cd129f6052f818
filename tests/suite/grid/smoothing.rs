//! Smoothing keeps a path's ends, obeys walls, radius, corners and terrain, and never costs more.

use bevy::prelude::*;
use bevy_navgraph::prelude::*;

use crate::support::{
    OnFailure,
    cases::{self, open_map},
    grid_model::{GridKind, GridModel},
    grid_oracle::GridOracle,
    grid_query::GridQuery,
    rng::for_seeds,
    tiling::PITCH,
};

/// The cost of the ground under a path between cells, sampled along it. Each segment's first cell is
/// free, and of two cells that share a sample the cheaper counts.
fn cost_of_ground(oracle: &GridOracle, path: &NavPath) -> f64 {
    const SAMPLES: u32 = 200;
    let (tiling, grid) = (oracle.tiling, oracle.model.grid());
    let shift = oracle.anchor_point(default()) - tiling.centre(default());
    let mut sum = 0.0;
    for (from, to, floor) in oracle.segments(path) {
        let (from, along) = (from - shift, to - from);
        let length = match oracle.has_diagonals() && grid.diagonal_cost() == DiagonalCost::One {
            true => along.abs().max_element(),
            false => along.length(),
        };
        let cost_at = |point| match tiling.cell_under(point, floor) {
            cell if cell == tiling.cell_under(from, floor) => 0.0,
            cell => oracle.node_cost(cell).unwrap_or(0.0),
        };
        let aside = along.perp().normalize_or_zero() * 1e-3;
        for sample in 0..SAMPLES {
            let point = from + along * (f64::from(sample) + 0.5) / f64::from(SAMPLES);
            sum += cost_at(point + aside).min(cost_at(point - aside)) * length / f64::from(SAMPLES);
        }
    }
    sum
}

#[test]
fn smoothed_paths_are_legal_and_never_more_expensive() {
    let mut shortened = 0;
    for_seeds(400, |rng| {
        let kind = rng.pick(&[
            GridKind::Uniform,
            GridKind::Weighted,
            GridKind::Fenced,
            GridKind::AllFeatures,
            GridKind::AllFeatures,
        ]);
        let model = GridModel::random(rng, kind, 22);
        let traveller = model.random_traveller(rng);
        let navigator = model.nav.navigator(&traveller).deterministic(true);
        for is_simple in [true, true, true, false, false] {
            let generate = if is_simple {
                GridQuery::simple
            } else {
                GridQuery::random
            };
            let query = generate(&GridOracle::new(&model, &traveller, None), rng);
            let settings = rng.settings();
            let results = [false, true].map(|smooth| {
                let settings = SearchSettings { smooth, ..settings };
                navigator.find_path(query.start.place, query.goal(), &settings)
            });
            let _note =
                OnFailure(|| format!("{}{traveller:?}\n{query:?}\n{results:?}", model.describe()));
            let [Ok(stepped), Ok(smoothed)] = &results else {
                assert_eq!(results[0].as_ref().err(), results[1].as_ref().err());
                continue;
            };
            let oracle = GridOracle::new(&model, &traveller, Some(query.start.cell));
            oracle.assert_legal_smoothed(smoothed);
            assert!(smoothed.cost() <= stepped.cost() * 1.000_001);
            assert_eq!(smoothed.points().first(), stepped.points().first());
            assert_eq!(smoothed.points().last(), stepped.points().last());
            assert!(
                smoothed
                    .links()
                    .map(|link| link.1)
                    .eq(stepped.links().map(|link| link.1))
            );
            if is_simple {
                // A step that bends round a hexagon's corner costs what a straight one does.
                let stretch = if oracle.bulges() { 1.0 / PITCH } else { 1.0 };
                assert!(
                    cost_of_ground(&oracle, smoothed) <= f64::from(smoothed.cost()) * 1.1 * stretch
                );
            }
            shortened += u32::from(smoothed.cost() < stepped.cost() * 0.99);
        }
    });
    assert!(shortened > 200, "only {shortened} paths were shortened");
}

#[test]
fn open_ground_is_crossed_in_one_line() {
    let path = open_map(20, 20)
        .find_path(ivec2(0, 0), ivec2(12, 5), &cases::smoothed())
        .unwrap();
    assert_eq!(path.points(), [vec3(0.5, 0.5, 0.0), vec3(12.5, 5.5, 0.0)]);
    assert_eq!((path.cost(), path.length()), (13.0, 13.0));
}
