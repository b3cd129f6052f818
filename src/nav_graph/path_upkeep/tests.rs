//! Repairs and rebases, which the main thread makes.

use bevy::prelude::*;

use crate::{plan::AgentLocation, prelude::*};

fn centre(x: i32, y: i32) -> Vec3 {
    vec3(x as f32 + 0.5, y as f32 + 0.5, 0.0)
}

fn at(position: Vec3) -> AgentLocation {
    AgentLocation {
        position,
        committed_to: None,
    }
}

/// The path for `goal`, and a map with the same cells on which nothing has been built.
fn path_and_map(
    size: UVec2,
    traveller: &Traveller,
    start: Vec3,
    goal: &Goal,
) -> (NavPath, NavGraph) {
    let [searched, fresh] = [(); 2].map(|()| NavGraph::from(NavGrid::new(size).unwrap()));
    (
        searched
            .navigator(traveller)
            .find_path(start, goal.clone(), &default())
            .unwrap(),
        fresh,
    )
}

#[test]
fn a_long_path_is_repaired_and_rebased_with_no_view() {
    for radius in [0.0, 0.9] {
        let (traveller, goal) = (
            Traveller::default().with_radius(radius),
            Goal::at(centre(3990, 10)),
        );
        let (mut path, mut nav) = path_and_map(uvec2(4000, 20), &traveller, centre(2, 10), &goal);
        for x in [700, 1996, 3000] {
            nav.fill(ivec2(x, 9), ivec2(x, 11), NavTerrain::BLOCKED)
                .unwrap();
        }
        let (navigator, cost) = (nav.navigator(&traveller), path.cost());
        assert!(navigator.repair(&mut path, &goal, false));
        assert!(
            navigator
                .rebase(&mut path, &goal, at(centre(4, 13)), false)
                .is_some()
        );
        assert_eq!(navigator.validate(&path, None, None).broken_at, None);
        assert_eq!(
            [path.points()[0], path.end_point()],
            [centre(4, 13), centre(3990, 10)]
        );
        assert!(path.cost() < cost + 30.0, "{}", path.cost());
        assert_eq!(nav.index_status().views_built, 0);
    }
}

#[test]
fn a_repair_gives_up_where_the_way_round_is_long() {
    let (traveller, goal) = (Traveller::default(), Goal::at(centre(400, 2)));
    let (mut path, mut nav) = path_and_map(UVec2::splat(500), &traveller, centre(2, 2), &goal);
    nav.fill(ivec2(200, 0), ivec2(200, 498), NavTerrain::BLOCKED)
        .unwrap();
    assert!(!nav.navigator(&traveller).repair(&mut path, &goal, false));
}

#[test]
fn no_detour_takes_a_flight_nearer_its_threat() {
    let (traveller, threat) = (Traveller::default(), centre(10, 10));
    let goal = Goal::at(threat).beyond(14.5);
    let (path, mut nav) = path_and_map(uvec2(30, 20), &traveller, centre(14, 10), &goal);
    let gap = |path: &NavPath| {
        (path
            .cells()
            .map(|cell| centre(cell.x, cell.y).distance(threat)))
        .fold(f32::MAX, f32::min)
    };

    let mut rebased = path.clone();
    assert!(
        nav.navigator(&traveller)
            .rebase(&mut rebased, &goal, at(centre(6, 10)), false)
            .is_some()
    );
    assert!(gap(&rebased) >= 3.99, "{}", gap(&rebased));

    // A pocket that opens only towards the threat.
    nav.fill(ivec2(13, 9), ivec2(15, 11), NavTerrain::BLOCKED)
        .unwrap();
    nav.fill(ivec2(13, 10), ivec2(14, 10), NavTerrain::OPEN)
        .unwrap();
    let navigator = nav.navigator(&traveller);
    assert!(!navigator.repair(&mut path.clone(), &goal, false));
    assert!(navigator.repair(&mut path.clone(), &Goal::at(path.end_point()), false));
}
