//! One field serves many requests, and keeps up with the map and its goal.

use bevy::prelude::*;
use bevy_navgraph::{
    prelude::*,
    requests::{Execution, NavStats},
};

use crate::support::{
    app::ascii_grid,
    assert_close,
    crowd::{Crowd, avoiding_agent, open_grid},
};

const YARD: &str = "....#.....3./.22.#..##.3./.22....##.../....#......./....#.....#./....#..99.#./..........#./..........#./..........#.";

#[test]
fn paths_cost_what_searched_ones_do_for_every_size_and_take_no_search() {
    let mut crowd = Crowd::on(ascii_grid(YARD));
    let goal = Goal::any_of([IVec2::new(8, 1), IVec2::new(6, 4)]);
    let field = crowd.add(FlowField::to(goal.clone()));
    let (nav, mut requesters) = (crowd.nav().clone(), Vec::new());
    for radius in [0.0, 0.3, 0.35, 0.9] {
        let traveller = Traveller::default().with_radius(radius);
        for cell in nav.grid().unwrap().cells() {
            if let Ok(path) = nav
                .navigator(&traveller)
                .find_path(cell, goal.clone(), &default())
            {
                let mut request = PathRequest::along(field).with_traveller(traveller.clone());
                request.start = Some(cell.into());
                requesters.push((crowd.add(request), path.cost()));
            }
        }
    }
    crowd.update();
    assert!(requesters.len() > 250);
    for (requester, cost) in requesters {
        assert_close(crowd.get::<NavPath>(requester).cost(), cost);
    }
    assert_eq!(crowd.resource::<NavStats>().nodes_expanded, 0);
}

#[test]
fn no_stale_direction_is_served_and_a_shortcut_is_taken() {
    for execution in [Execution::InFrame, Execution::Deterministic { delay: 3 }] {
        let mut crowd = Crowd::on(ascii_grid(
            "...../.###./.#.#./.#.#./.#.#./.#.#./.#.#./.#.#.",
        ));
        crowd.settings().execution = execution;
        let field = crowd.add(FlowField::to(IVec2::new(4, 0)));
        let agent = crowd.spawn(
            crowd.centre(0, 0),
            (avoiding_agent(), PathRequest::along(field)),
        );
        let direction = |crowd: &Crowd, x, y| {
            (crowd.get::<FlowField>(field)).direction(crowd.nav(), IVec2::new(x, y))
        };
        crowd.run(0.3);
        assert_eq!(direction(&crowd, 1, 7), Some(Dir3::X));

        crowd.set_terrain(2, 7, NavTerrain::BLOCKED);
        assert_eq!(direction(&crowd, 1, 7), None);
        crowd.run(0.3);
        assert_eq!(direction(&crowd, 0, 0), None);
        assert_eq!(
            *crowd.get::<PathStatus>(agent),
            PathStatus::Failed(PathError::Unreachable)
        );

        crowd.set_terrain(1, 0, NavTerrain::OPEN);
        crowd.set_terrain(3, 0, NavTerrain::OPEN);
        crowd.finish(3.0);
        assert_eq!(direction(&crowd, 0, 0), Some(Dir3::X));
    }
}

#[test]
fn followers_go_where_the_goal_is_moved_to() {
    let mut crowd = Crowd::on(open_grid(20, 20));
    let field = crowd.add(FlowField::to(IVec2::new(19, 19)));
    for x in 0..12 {
        crowd.spawn(
            crowd.centre(x, 0),
            (avoiding_agent(), PathRequest::along(field)),
        );
    }
    crowd.run(1.0);
    crowd.get_mut::<FlowField>(field).unwrap().goal = IVec2::new(3, 15).into();
    crowd.finish(12.0);
    assert!(
        crowd
            .positions()
            .iter()
            .all(|point| point.distance(crowd.centre(3, 15)) < 3.5)
    );
    crowd.assert_kept_clear();
}

#[test]
fn a_field_to_a_wall_fails_or_leads_up_to_it() {
    let mut crowd = Crowd::on(ascii_grid("....#"));
    let wall = IVec2::new(4, 0);
    let field = crowd.add(FlowField::to(wall));
    let agent = crowd.spawn(
        crowd.centre(0, 0),
        (NavAgent::new(4.0), PathRequest::along(field)),
    );
    crowd.update();
    let blocked = PathError::GoalBlocked(wall.into());
    assert_eq!(*crowd.get::<PathStatus>(agent), PathStatus::Failed(blocked));
    assert_eq!(
        crowd.get::<FlowField>(field).distances().unwrap().err(),
        Some(blocked)
    );

    crowd
        .entity_mut(field)
        .insert(FlowField::to(Goal::at(wall).or_nearest()));
    crowd.finish(2.0);
    assert_eq!(crowd.arrivals(), [(agent, Arrival::Nearest)]);
}

#[test]
fn followers_of_a_field_that_has_gone_fail() {
    let mut crowd = Crowd::on(open_grid(9, 1));
    let field = crowd.add(FlowField::to(IVec2::new(8, 0)));
    let agent = crowd.spawn(
        crowd.centre(0, 0),
        (NavAgent::new(1.0), PathRequest::along(field)),
    );
    crowd.run(0.1);
    crowd.despawn(field);
    crowd.update();
    assert_eq!(
        *crowd.get::<PathStatus>(agent),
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
    let mut crowd = Crowd::on(roads);
    let field = crowd.add(FlowField::to(ids[2]));
    let agent = crowd.spawn(Vec3::ZERO, (NavAgent::new(4.0), PathRequest::along(field)));
    crowd.update();
    assert_eq!(
        crowd.get::<NavPath>(agent).waypoints().collect::<Vec<_>>(),
        ids
    );
    assert_eq!(
        crowd.get::<FlowField>(field).next(crowd.nav(), ids[0]),
        Some(ids[1].into())
    );
    crowd.finish(3.0);
}

#[test]
fn a_follower_ends_as_its_own_request_says() {
    let endings: [fn(PathRequest) -> PathRequest; 9] = [
        |request| request.within(2.0),
        |request| request.next_to(),
        |request| request.or_nearest(),
        |request| request.beyond(9.0),
        |request| request.within(3.0),
        |request| request.within(4.0),
        |request| request.within(5.0),
        |request| request.within(f32::NAN),
        |request| request,
    ];
    // The second is a wall, and the third is sealed off.
    for goal in [ivec2(6, 4), ivec2(7, 6), ivec2(13, 0)] {
        let mut crowd = Crowd::on(ascii_grid(&(YARD.replace('/', "#./") + "#.")));
        let field = crowd.add(FlowField::to(goal));
        let start = Transform::from_translation(crowd.centre(0, 0));
        let pairs = endings.map(|ending| {
            [PathRequest::along(field), PathRequest::to(goal)]
                .map(|request| crowd.add((start, ending(request))))
        });
        crowd.update();
        for (index, pair) in pairs.into_iter().enumerate() {
            let [along, searched] = pair.map(|requester| {
                let path = crowd
                    .path(requester)
                    .map(|path| ((path.cost() * 1e3).round(), path.is_partial()));
                format!("{:?} {path:?}", crowd.status(requester))
            });
            assert_eq!(along, searched, "ending {index}, to {goal}");
        }
    }
}

#[test]
fn followers_with_one_tolerance_share_a_field() {
    let mut crowd = Crowd::on(ascii_grid(YARD));
    let field = crowd.add(FlowField::to(ivec2(8, 1)));
    let request = PathRequest::along(field).within(2.0);
    let agent = crowd.spawn(crowd.centre(0, 0), (NavAgent::new(9.0), request));
    crowd.finish(4.0);
    let distance = crowd.position(agent).distance(crowd.centre(8, 1));
    assert!((1.0..=2.0).contains(&distance), "{distance}");
    assert_eq!(crowd.resource::<NavStats>().nodes_expanded, 0);
}
