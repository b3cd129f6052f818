//! Indexes come out the same however many threads build them.

use bevy::prelude::*;
use bevy_navgraph::{prelude::*, route::Method};

use crate::support::{assert_close, cases::using, process::in_processes, rng::for_seeds};

#[test]
fn hub_labels_are_as_small_and_as_exact_from_four_threads_as_from_one() {
    let test = "index::threads::hub_labels_are_as_small_and_as_exact_from_four_threads_as_from_one";
    let reports = in_processes(test, &[(1, ()), (4, ())], |()| {
        let mut bytes = Vec::new();
        for_seeds(4, |rng| {
            let terrain = |_| NavTerrain(u8::from(rng.chance(0.95)));
            let mut grid = NavGrid::from_fn(UVec2::splat(48), terrain).unwrap();
            if rng.chance(0.5) {
                grid.add_link(NavLink::new(ivec2(3, 4), ivec2(40, 27), 1.0).one_way())
                    .unwrap();
            }
            let nav = NavGraph::from(grid);
            nav.prepare();
            bytes.push(nav.index_status().index_bytes);
            let mut by_labels = 0;
            for _ in 0..30 {
                let [from, to] = [(); 2].map(|()| ivec2(rng.int(0, 47), rng.int(0, 47)));
                let [path, cheapest] = [Algorithm::Auto, Algorithm::Dijkstra]
                    .map(|algorithm| nav.find_path(from, to, &using(algorithm)));
                assert_eq!(path.as_ref().err(), cheapest.as_ref().err());
                if let (Ok(path), Ok(cheapest)) = (path, cheapest) {
                    assert_close(path.cost(), cheapest.cost());
                    by_labels += u32::from(path.method() == Method::HubLabels);
                }
            }
            assert!(by_labels > 5, "{by_labels}");
        });
        format!("{bytes:?}")
    });
    if let Some(reports) = reports {
        assert_eq!(reports[0], reports[1]);
    }
}
