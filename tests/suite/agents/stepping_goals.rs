//! Stepping agents make room for each other at their goals, and go back when they are pushed off.

use bevy::prelude::*;
use bevy_navgraph::prelude::*;

use crate::support::{
    OnFailure,
    app::ascii_grid,
    crowd::{Crowd, open_grid},
};

fn crowd_on(map: impl Into<NavGraph>) -> Crowd {
    let mut crowd = Crowd::on(map);
    crowd.insert_resource(StepClock::manual());
    crowd
}

fn spawn(crowd: &mut Crowd, x: i32, y: i32, request: PathRequest) -> Entity {
    let at = crowd.centre(x, y);
    crowd.spawn(at, (NavAgent::new(4.0), Stepping::default(), request))
}

/// Steps until all have arrived and no one has moved for 40 steps.
#[track_caller]
fn settle(crowd: &mut Crowd, most_steps: u32) {
    let (mut before, mut quiet) = (crowd.positions(), 0);
    for _ in 0..most_steps + 40 {
        crowd.resource_mut::<StepClock>().step();
        crowd.update();
        let after = crowd.positions();
        quiet = if after == before { quiet + 1 } else { 0 };
        before = after;
        if quiet == 40 {
            let has_arrived = |&agent| crowd.status(agent) == Some(PathStatus::Arrived);
            return assert!(crowd.agents.iter().all(has_arrived), "some are late");
        }
    }
    panic!("they do not come to rest");
}

fn count(crowd: &Crowd, arrival: Arrival) -> usize {
    crowd
        .arrivals()
        .iter()
        .filter(|(_, how)| *how == arrival)
        .count()
}

fn layouts(width: u32, height: u32) -> [NavGrid; 3] {
    let grid = || open_grid(width, height);
    [
        grid(),
        grid().with_neighbourhood(Neighbourhood::Four),
        grid().with_layout(Layout::HexOddRows),
    ]
}

#[test]
fn archers_from_one_side_all_get_in_range() {
    for grid in layouts(50, 31) {
        for (archers, range) in [(12, 10.0), (12, 2.5), (100, 7.0)] {
            for kind in ["place", "field", "entity"] {
                let _note = OnFailure(|| format!("{archers} to a {kind}, on {:?}", grid.layout()));
                let mut crowd = crowd_on(grid.clone());
                let target = crowd.centre(36, 15);
                let request = match kind {
                    "place" => PathRequest::to(target).within(range),
                    "field" => {
                        PathRequest::along(crowd.add(FlowField::to(Goal::at(target).within(range))))
                    }
                    _ => PathRequest::follow(crowd.add(Transform::from_translation(target)))
                        .within(range),
                };
                for index in 0..archers {
                    spawn(&mut crowd, index / 5, 13 + index % 5, request.clone());
                }
                settle(&mut crowd, 150);
                assert_eq!(count(&crowd, Arrival::Goal), archers as usize);
                assert!(
                    crowd
                        .positions()
                        .iter()
                        .all(|at| at.distance(target) <= range + 1e-3)
                );
                // The last of a hundred may queue for longer than its patience.
                assert!(archers > 12 || crowd.stuck().is_empty());
            }
        }
    }
}

#[test]
fn only_those_for_whom_there_is_no_room_arrive_in_a_crowd() {
    let target = ivec2(20, 7);
    let posts = [ivec2(20, 3), ivec2(20, 7), ivec2(24, 12)];
    for (goal, room) in [
        (Goal::at(target).next_to(), 8),
        (Goal::at(target).within(1.0), 5),
        (Goal::any_of(posts), 3),
    ] {
        for agents in [room, 20] {
            let _note = OnFailure(|| format!("{agents} to {goal:?}"));
            let mut crowd = crowd_on(open_grid(30, 15));
            for index in 0..agents as i32 {
                spawn(
                    &mut crowd,
                    index / 3,
                    6 + index % 3,
                    PathRequest::to(goal.clone()),
                );
            }
            settle(&mut crowd, 120);
            assert_eq!(
                [Arrival::Goal, Arrival::Crowd].map(|how| count(&crowd, how)),
                [room, agents - room]
            );
            let is_met = |&&at: &&Vec3| {
                crowd
                    .nav()
                    .find_path(at, goal.clone(), &default())
                    .unwrap()
                    .cost()
                    == 0.0
            };
            assert_eq!(crowd.positions().iter().filter(is_met).count(), room);
        }
    }
}

#[test]
fn those_in_a_corridor_move_up() {
    let threat = vec3(0.5, 0.5, 0.0);
    for goal in [
        Goal::at(ivec2(19, 0)).within(5.0),
        Goal::at(threat).beyond(13.5),
    ] {
        let mut crowd = crowd_on(open_grid(20, 1));
        for x in 1..=7 {
            spawn(&mut crowd, x, 0, PathRequest::to(goal.clone()));
        }
        settle(&mut crowd, 60);
        assert_eq!(
            [Arrival::Goal, Arrival::Crowd].map(|how| count(&crowd, how)),
            [6, 1]
        );
        assert_eq!(crowd.positions().iter().filter(|at| at.x > 14.0).count(), 6);
    }
}

#[test]
fn a_formation_forms_up_beyond_a_gate() {
    let terrain = |cell: IVec2| NavTerrain((cell.x != 15 || (20..23).contains(&cell.y)).into());
    let gate = || NavGrid::from_fn(uvec2(46, 44), terrain).unwrap();
    let grids = [
        gate(),
        gate().with_neighbourhood(Neighbourhood::Four),
        gate().with_layout(Layout::HexOddRows),
    ];
    for (grid, spacing) in grids.iter().flat_map(|grid| [(grid, 1), (grid, 2)]) {
        let _note = OnFailure(|| {
            format!(
                "{spacing} apart on {:?}, {:?}",
                grid.layout(),
                grid.neighbourhood()
            )
        });
        let mut crowd = crowd_on(grid.clone());
        let mut places = Vec::new();
        for index in 0..200 {
            let (x, y) = (index / 20, index % 20);
            places.push(crowd.centre(22 + x * spacing, 22 + (y - 10) * spacing));
            spawn(
                &mut crowd,
                2 + x,
                12 + y,
                PathRequest::to(places[index as usize]),
            );
        }
        settle(&mut crowd, 900);
        let misplaced = crowd
            .positions()
            .into_iter()
            .zip(places)
            .filter(|(at, place)| at != place);
        assert_eq!(
            (
                misplaced.count(),
                count(&crowd, Arrival::Goal),
                crowd.arrivals().len()
            ),
            (0, 200, 200)
        );
    }
}

#[test]
fn one_that_is_pushed_off_its_goal_goes_back() {
    let post = ivec2(4, 0);
    for goal in [
        Goal::at(post),
        Goal::at(post).within(0.5),
        Goal::any_of([post, ivec2(4, 9)]),
    ] {
        let mut crowd = crowd_on(ascii_grid("####.####/........."));
        let guard = spawn(&mut crowd, 4, 1, PathRequest::to(goal));
        settle(&mut crowd, 5);
        spawn(&mut crowd, 0, 0, PathRequest::to(ivec2(8, 0)));
        settle(&mut crowd, 20);
        assert_eq!(crowd.positions(), [crowd.centre(4, 0), crowd.centre(8, 0)]);
        assert_eq!(
            crowd
                .arrivals()
                .iter()
                .filter(|(agent, _)| *agent == guard)
                .count(),
            1
        );
    }
}

#[test]
fn one_that_the_game_moves_does_not_go_back() {
    let mut crowd = crowd_on(open_grid(9, 1));
    let agent = spawn(&mut crowd, 0, 0, PathRequest::to(ivec2(2, 0)));
    settle(&mut crowd, 5);
    let elsewhere = crowd.centre(6, 0);
    crowd.set_position(agent, elsewhere);
    settle(&mut crowd, 1);
    assert_eq!(crowd.position(agent), elsewhere);
}

#[test]
fn room_is_found_across_a_link() {
    let mut grid = ascii_grid(".....#../.....#..");
    grid.add_link(NavLink::new(ivec2(4, 1), ivec2(6, 1), 9.0))
        .unwrap();
    let mut crowd = crowd_on(grid);
    for x in 0..2 {
        spawn(
            &mut crowd,
            x,
            0,
            PathRequest::to(Goal::any_of([ivec2(3, 0), ivec2(7, 0)])),
        );
    }
    settle(&mut crowd, 20);
    assert_eq!(crowd.positions(), [crowd.centre(7, 0), crowd.centre(3, 0)]);
}
