//! On ground of one cost, hub labels on corners give the cheapest paths under any rules.

use bevy::prelude::*;
use bevy_navgraph::{prelude::*, route::Method};

use crate::support::{
    assert_close,
    cases::using,
    grid_model::{GridKind, GridModel},
    grid_oracle::GridOracle,
    grid_query::{GridQuery, QueryGenerator},
    rng::for_seeds,
    tiling::LAYOUTS,
};

const ONE_COST: ProfileId = ProfileId(0);

#[test]
fn paths_are_the_cheapest_on_every_layout_with_links_and_thin_walls() {
    let mut by_labels = 0;
    for_seeds(120, |rng| {
        let mut model = GridModel::random(rng, GridKind::AllFeatures, 28);
        // Every other terrain is a wall, on a cell or on an edge.
        let cost = rng.pick(&[1.0, 2.5]);
        let profile = NavProfile::impassable().with_cost(NavTerrain::OPEN, cost);
        model.nav.set_profile(ONE_COST, profile.unwrap()).unwrap();
        model.profiles[0].fill(None);
        model.profiles[0][usize::from(NavTerrain::OPEN.0)] = Some(cost.into());
        let traveller = model.random_traveller(rng).with_profile(ONE_COST);
        model.nav.navigator(&traveller).prepare().unwrap();
        for round in 0..8 {
            let generate: QueryGenerator = rng.pick(&[GridQuery::simple, GridQuery::random]);
            let query = generate(&GridOracle::new(&model, &traveller, None), rng);
            let method = query.check(&model, &traveller, &default());
            by_labels += u32::from(method == Some(Method::HubLabels));
            if round >= 5 {
                model.edit(rng);
            }
        }
    });
    assert!(by_labels > 80, "{by_labels}");
}

#[test]
fn a_corner_is_seen_across_wide_open_ground() {
    for layout in LAYOUTS {
        let grid = NavGrid::new(uvec2(300, 20)).unwrap().with_layout(layout);

        let mut nav = NavGraph::from(grid.with_neighbourhood(Neighbourhood::Four));
        (nav.fill(ivec2(290, 0), ivec2(290, 15), NavTerrain::BLOCKED)).unwrap();
        nav.prepare();
        for x in 158..168 {
            let [path, cheapest] = [Algorithm::Auto, Algorithm::Dijkstra].map(|algorithm| {
                (nav.find_path(ivec2(x, 16 - x % 2), ivec2(295, 2), &using(algorithm))).unwrap()
            });
            assert_eq!(path.method(), Method::HubLabels);
            assert_close(path.cost(), cheapest.cost());
        }
    }
}
