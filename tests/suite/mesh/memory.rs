//! A mesh within its memory budget.

use bevy::prelude::*;
use bevy_navgraph::{prelude::*, route::Method};

use super::{assert_costs, block, with_radius};
use crate::support::rng::TestRng;

/// Long walls with a gap at alternate ends, and posts between them.
fn switchbacks(rng: &mut TestRng) -> NavGraph {
    let mut nav = NavMesh::from_rect(Rect::new(0.0, 0.0, 64.0, 64.0))
        .unwrap()
        .into();
    for wall in 1..8 {
        let min = vec2((wall % 2 * 6 - 1) as f32, (wall * 8) as f32);
        block(&mut nav, wall as u64, min, min + vec2(60.0, 0.5));
    }
    for post in 0..200 {
        let min = 32.0 + rng.offset(30.0).as_vec2();
        block(&mut nav, 100 + post, min, min + 0.6);
    }
    nav
}

#[test]
fn where_hub_labels_do_not_fit_landmarks_shorten_the_search() {
    let rng = &mut TestRng::new(1);
    let mut nav = switchbacks(rng);
    let trips: Vec<_> = (0..60)
        .map(|_| [0; 2].map(|_| 32.0 + rng.offset(32.0).as_vec2()))
        .collect();
    let paths = |nav: &NavGraph| {
        Vec::from_iter(
            trips
                .iter()
                .filter_map(|&[start, goal]| nav.find_path(start, goal, &default()).ok()),
        )
    };
    let plain = paths(&nav);
    nav.set_memory_budget(nav.index_status().bytes * 2 + 200_000);
    nav.prepare();
    let (guided, status) = (paths(&nav), nav.index_status());
    assert!(
        status.indexed_views == 1 && status.bytes <= status.budget,
        "{status:?}"
    );
    assert_eq!(guided.len(), plain.len());
    for (guided, plain) in guided.iter().zip(&plain) {
        assert_ne!(guided.method(), Method::HubLabels);
        assert_costs(guided, plain.cost().into());
    }
    let [plain, guided] =
        [plain, guided].map(|paths| paths.iter().map(NavPath::nodes_expanded).sum::<u32>());
    assert!(guided * 3 < plain, "{guided} corners against {plain}");
}

#[test]
fn the_views_of_many_radii_keep_to_the_budget() {
    let mut nav = switchbacks(&mut TestRng::new(2));
    let cost = |nav: &NavGraph, class: u8| {
        let body = with_radius(0.05 + f32::from(class) * 0.04);
        nav.navigator(&body)
            .find_path(Vec2::ONE, Vec2::splat(63.0), &default())
            .unwrap()
            .cost()
    };
    let first = cost(&nav, 0);
    nav.set_memory_budget(nav.index_status().bytes * 3);
    for class in 1..6 {
        assert!(cost(&nav, class) > first);
        let status = nav.index_status();
        assert!(status.bytes <= status.budget, "{status:?}");
    }
    assert_eq!(cost(&nav, 0), first);
    assert_eq!(nav.index_status().views_built, 7);
}
