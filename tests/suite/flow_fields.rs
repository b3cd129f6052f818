//! One field serves many requests, and keeps up with the map and its goal.

use bevy::prelude::*;
use bevy_navgraph::{
    prelude::*,
    requests::{Execution, NavStats},
};

use crate::support::{
    app::drawn,
    assert_close,
    throng::{Throng, open, walker},
};

const YARD: &str = "....#.....3./.22.#..##.3./.22....##.../....#......./....#.....#./....#..99.#./..........#./..........#./..........#.";

#[test]
fn routes_cost_what_searched_ones_do_for_every_size_and_take_no_search() {
    let mut throng = Throng::on(drawn(YARD));
    let goal = Goal::any_of([IVec2::new(8, 1), IVec2::new(6, 4)]);
    let field = throng.add(FlowField::to(goal.clone()));
    let (nav, mut askers) = (throng.nav().clone(), Vec::new());
    for radius in [0.0, 0.3, 0.35, 0.9] {
        let traveller = Traveller::default().with_radius(radius);
        for cell in nav.grid().unwrap().cells() {
            if let Ok(path) = nav
                .navigator(&traveller)
                .find_path(cell, goal.clone(), &default())
            {
                let mut request = PathRequest::along(field).with_traveller(traveller.clone());
                request.start = Some(cell.into());
                askers.push((throng.add(request), path.cost()));
            }
        }
    }
    throng.update();
    assert!(askers.len() > 250);
    for (asker, cost) in askers {
        assert_close(throng.get::<NavPath>(asker).cost(), cost);
    }
    assert_eq!(throng.resource::<NavStats>().nodes_expanded, 0);
}

#[test]
fn no_stale_direction_is_served_and_a_shortcut_is_taken() {
    for execution in [Execution::InFrame, Execution::Deterministic { delay: 3 }] {
        let mut throng = Throng::on(drawn("...../.###./.#.#./.#.#./.#.#./.#.#./.#.#./.#.#."));
        throng.settings().execution = execution;
        let field = throng.add(FlowField::to(IVec2::new(4, 0)));
        let agent = throng.spawn(throng.centre(0, 0), (walker(), PathRequest::along(field)));
        let direction = |throng: &Throng, x, y| {
            (throng.get::<FlowField>(field)).direction(throng.nav(), IVec2::new(x, y))
        };
        throng.run(0.3);
        assert_eq!(direction(&throng, 1, 7), Some(Dir3::X));

        throng.paint(2, 7, NavTerrain::BLOCKED);
        assert_eq!(direction(&throng, 1, 7), None);
        throng.run(0.3);
        assert_eq!(direction(&throng, 0, 0), None);
        assert_eq!(
            *throng.get::<PathStatus>(agent),
            PathStatus::Failed(PathError::Unreachable)
        );

        throng.paint(1, 0, NavTerrain::OPEN);
        throng.paint(3, 0, NavTerrain::OPEN);
        throng.finish(3.0);
        assert_eq!(direction(&throng, 0, 0), Some(Dir3::X));
    }
}

#[test]
fn followers_go_where_the_goal_is_moved_to() {
    let mut throng = Throng::on(open(20, 20));
    let field = throng.add(FlowField::to(IVec2::new(19, 19)));
    for x in 0..12 {
        throng.spawn(throng.centre(x, 0), (walker(), PathRequest::along(field)));
    }
    throng.run(1.0);
    throng.get_mut::<FlowField>(field).unwrap().goal = IVec2::new(3, 15).into();
    throng.finish(12.0);
    assert!(
        throng
            .positions()
            .iter()
            .all(|point| point.distance(throng.centre(3, 15)) < 3.5)
    );
    throng.assert_kept_clear();
}

#[test]
fn a_field_to_a_wall_fails_or_leads_up_to_it() {
    let mut throng = Throng::on(drawn("....#"));
    let wall = IVec2::new(4, 0);
    let field = throng.add(FlowField::to(wall));
    let agent = throng.spawn(
        throng.centre(0, 0),
        (NavAgent::new(4.0), PathRequest::along(field)),
    );
    throng.update();
    let blocked = PathError::GoalBlocked(wall.into());
    assert_eq!(
        *throng.get::<PathStatus>(agent),
        PathStatus::Failed(blocked)
    );
    assert_eq!(
        throng.get::<FlowField>(field).distances().unwrap().err(),
        Some(blocked)
    );

    throng
        .entity_mut(field)
        .insert(FlowField::to(Goal::at(wall).or_nearest()));
    throng.finish(2.0);
    assert_eq!(throng.arrivals(), [(agent, Arrival::Nearest)]);
}

#[test]
fn followers_of_a_field_that_has_gone_fail() {
    let mut throng = Throng::on(open(9, 1));
    let field = throng.add(FlowField::to(IVec2::new(8, 0)));
    let agent = throng.spawn(
        throng.centre(0, 0),
        (NavAgent::new(1.0), PathRequest::along(field)),
    );
    throng.run(0.1);
    throng.despawn(field);
    throng.update();
    assert_eq!(
        *throng.get::<PathStatus>(agent),
        PathStatus::Failed(PathError::FieldVanished(field))
    );
}

#[test]
fn a_field_leads_along_one_way_streets() {
    let mut roads = WaypointGraph::new();
    let ids = [Vec3::ZERO, Vec3::X, Vec3::Y].map(|point| roads.add(point * 4.0).unwrap());
    for index in 0..3 {
        roads
            .connect_one_way(ids[index], ids[(index + 1) % 3], 4.0)
            .unwrap();
    }
    let mut throng = Throng::on(roads);
    let field = throng.add(FlowField::to(ids[2]));
    let agent = throng.spawn(Vec3::ZERO, (NavAgent::new(4.0), PathRequest::along(field)));
    throng.update();
    assert_eq!(
        throng.get::<NavPath>(agent).waypoints().collect::<Vec<_>>(),
        ids
    );
    assert_eq!(
        throng.get::<FlowField>(field).next(throng.nav(), ids[0]),
        Some(ids[1].into())
    );
    throng.finish(3.0);
}
