//! An agent goes by posts, loops, and walks a path that it is given.

use bevy::prelude::*;
use bevy_navgraph::{prelude::*, requests::ViaProgress};

use super::{
    FIELD, TWO_DOORS,
    case::{Case, DELAYS, SETTLING_FRAMES, for_each_case},
    movers::{Feature, STEP},
    saving::save_and_load,
};
use crate::support::app::{ARRIVED, FRAME, NavEvent, delayed};

/// The index and the lap of each `ViaReached`, and where its agent then was.
#[derive(Resource, Default)]
struct Passed(Vec<(usize, u32, Vec3)>);

impl Case {
    fn watch_posts(&mut self) {
        self.game.init_resource::<Passed>();
        self.game.add_observer(
            |on: On<ViaReached>, agents: Query<&Transform>, mut passed: ResMut<Passed>| {
                let position = agents.get(on.entity).unwrap().translation;
                passed.0.push((on.index, on.lap, position));
            },
        );
    }

    fn by(&self, request: PathRequest, posts: &[IVec2]) -> PathRequest {
        request.via(posts.iter().map(|&post| self.map.centre(post)))
    }

    /// Inserts a request for the last of `tiles` by way of the others, changed by `change`.
    fn patrol(&mut self, tiles: &[IVec2], change: impl Fn(PathRequest) -> PathRequest) {
        let (&goal, posts) = tiles.split_last().unwrap();
        self.watch_posts();
        self.insert(change(
            self.by(PathRequest::to(self.map.centre(goal)), posts),
        ));
    }

    fn passed(&self) -> &[(usize, u32, Vec3)] {
        &self.game.resource::<Passed>().0
    }

    /// Asserts that it has reported `count` posts, going round `tiles` in order, and was at each.
    fn assert_passed(&self, tiles: &[IVec2], count: usize) {
        let reported = self
            .passed()
            .iter()
            .map(|&(index, lap, _)| (index, lap as usize));
        let expected = (0..count).map(|post| (post % tiles.len(), post / tiles.len()));
        assert_eq!(Vec::from_iter(reported), Vec::from_iter(expected));
        for &(index, _, position) in self.passed() {
            let gap = position.distance(self.map.centre(tiles[index]));
            assert!(
                gap < 0.65,
                "it passed post {index} at {position}, {gap} away"
            );
        }
    }

    /// The cheapest path through `tiles`, as a game might put one together.
    fn path_through(&mut self, tiles: &[IVec2]) -> NavPath {
        let [start, goal] = [tiles[0], tiles[tiles.len() - 1]].map(|tile| self.map.centre(tile));
        let request = self.by(
            PathRequest::between(start, goal),
            &tiles[1..tiles.len() - 1],
        );
        let planner = self.game.spawn(request).id();
        assert_eq!(self.game.wait_for_result(planner), PathStatus::Found);
        let path = self.game.path(planner).unwrap().clone();
        self.game.despawn(planner);
        path
    }

    /// Runs until it has come to each of `tiles` in turn.
    fn assert_visits(&mut self, tiles: &[IVec2]) {
        for &tile in tiles {
            self.run_until(|case| case.position().distance(case.map.centre(tile)) < 0.6);
        }
    }

    fn assert_fails(&mut self, error: PathError) {
        self.run_until(|case| matches!(case.status(), Some(PathStatus::Failed(_))));
        assert_eq!(self.status(), Some(PathStatus::Failed(error)));
    }
}

const ROUND: [IVec2; 3] = [ivec2(6, 0), ivec2(6, 2), ivec2(1, 2)];

#[test]
fn posts_in_a_line_take_no_longer_than_one_leg() {
    for_each_case(&DELAYS, ".........", IVec2::ZERO, |case| {
        let mut frames_for = |tiles: &[IVec2]| {
            let start = Transform::from_translation(case.map.centre(IVec2::ZERO));
            case.game.despawn(case.agent);
            case.agent = case.mover.spawn(&mut case.game, start.translation);
            case.game.insert_resource(StepClock::every(STEP));
            case.insert(case.by(PathRequest::to(case.map.centre(ivec2(8, 0))), tiles));
            case.game.walk(case.agent).len()
        };
        assert_eq!(
            frames_for(&[2, 3, 5, 6].map(|x| ivec2(x, 0))),
            frames_for(&[])
        );
    });
}

#[test]
fn it_passes_each_post_in_order_though_its_path_retraces_itself() {
    // It starts on the first, passes over its goal, and has two posts on one tile.
    let tiles = [0, 6, 6, 1, 4, 4].map(|x| ivec2(x, 1));
    for_each_case(&DELAYS, FIELD, tiles[0], |case| {
        case.patrol(&tiles, |request| request);
        case.assert_arrives(tiles[5]);
        case.assert_passed(&tiles, 5);
        case.assert_events(&[NavEvent::Found, ARRIVED]);
        assert!(case.game.get::<ViaProgress>(case.agent).is_none());
    });
}

#[test]
fn a_loop_goes_on_without_a_halt() {
    for_each_case(&DELAYS, FIELD, ivec2(1, 0), |case| {
        case.patrol(&ROUND, |request| request.looping().smoothed());
        case.run_until(|case| !case.passed().is_empty());
        // A body that steps waits for the clock on each node.
        let waits = case.mover.has(Feature::Physics) && case.mover.has(Feature::Stepping);
        // On a graph the first leg of a lap doubles back along the last, so momentum must pass through rest.
        let reverses = case.mover.has(Feature::Momentum) && case.game.nav().waypoints().is_some();
        let may_rest = waits || reverses;
        for count in 2..=13 {
            case.run_until(|case| {
                assert!(
                    may_rest || case.velocity() != Vec3::ZERO,
                    "it halted at {}",
                    case.position()
                );
                case.passed().len() == count
            });
        }
        case.assert_passed(&ROUND, 13);
        let is_quiet = |event: &NavEvent| matches!(event, NavEvent::Found | NavEvent::Repathed);
        assert!(case.events().iter().all(is_quiet), "{:?}", case.events());
    });
}

#[test]
fn a_fast_agent_reports_every_post() {
    for_each_case(&[delayed(3)], FIELD, ivec2(1, 0), |case| {
        case.game.set_frame(FRAME * 48.0);
        case.patrol(&ROUND, PathRequest::looping);
        case.game
            .run_until(|game| game.resource::<Passed>().0.len() >= 12);
        let indexes = case.passed().iter().map(|&(index, ..)| index);
        assert!(indexes.enumerate().all(|(post, index)| index == post % 3));
    });
}

#[test]
fn a_post_that_is_cut_off_fails_the_request_until_it_is_not() {
    let tiles = [ivec2(2, 0), ivec2(7, 1), ivec2(1, 2)];
    for_each_case(&DELAYS, TWO_DOORS, IVec2::ZERO, |case| {
        case.patrol(&tiles, |request| request);
        case.run_until(|case| case.passed().len() == 1);
        case.close(ivec2(4, 0));
        case.close(ivec2(4, 2));
        let place = case.map.centre(tiles[1]).into();
        case.assert_fails(PathError::ViaUnreachable { index: 1, place });
        case.open(ivec2(4, 2));
        case.assert_arrives(tiles[2]);
        case.assert_passed(&tiles, 2);
    });
}

#[test]
fn it_goes_on_from_its_next_post_whatever_happens_to_it() {
    let disturbances: [fn(&mut Case); 4] = [
        |case| case.close(ivec2(3, 2)),
        |case| {
            case.game
                .set_position(case.agent, case.map.centre(ivec2(0, 1)))
        },
        |case| {
            case.game
                .get_mut::<PathRequest>(case.agent)
                .unwrap()
                .priority = 1
        },
        |case| case.agent = save_and_load(&mut case.game, case.agent),
    ];
    for disturb in disturbances {
        for_each_case(&DELAYS[1..], FIELD, ivec2(1, 0), |case| {
            case.patrol(&ROUND, PathRequest::looping);
            case.run_until(|case| case.passed().len() == 4);
            disturb(case);
            assert_eq!(case.game.get::<ViaProgress>(case.agent).unwrap().next(), 1);
            case.game
                .run_until(|game| game.resource::<Passed>().0.len() == 7);
            case.assert_passed(&ROUND, 7);
        });
    }
}

#[test]
fn a_request_that_is_given_again_starts_from_its_first_post() {
    for_each_case(&DELAYS, FIELD, ivec2(1, 0), |case| {
        case.patrol(&ROUND, |request| request);
        case.run_until(|case| case.passed().len() == 1);
        let request = case
            .game
            .entity_mut(case.agent)
            .take::<PathRequest>()
            .unwrap();
        case.insert(request);
        case.assert_arrives(ROUND[2]);
        assert!(case.passed().iter().map(|&(index, ..)| index).eq([0, 0, 1]));
    });
}

#[test]
fn posts_come_before_any_kind_of_goal() {
    let (posts, goal) = ([ivec2(8, 1)], ivec2(2, 1));
    let requests: [fn(&mut Case, Vec3) -> PathRequest; 4] = [
        |_, goal| PathRequest::to(goal).within(1.5),
        |_, goal| PathRequest::to(goal).next_to(),
        |case, goal| PathRequest::follow(case.game.spawn(Transform::from_translation(goal)).id()),
        |case, goal| PathRequest::along(case.game.spawn(FlowField::to(goal)).id()),
    ];
    for request in requests {
        for_each_case(&DELAYS[1..], FIELD, ivec2(1, 1), |case| {
            case.watch_posts();
            let goal = case.map.centre(goal);
            let request = request(case, goal);
            case.insert(case.by(request, &posts));
            case.run_until(|case| case.status() == Some(PathStatus::Arrived));
            case.assert_passed(&posts, 1);
            assert!(
                case.position().distance(goal) < 2.1,
                "it is at {}",
                case.position()
            );
            assert_eq!(case.events().last(), Some(&ARRIVED));
        });
    }
}

#[test]
fn a_range_covers_all_legs_or_each_lap() {
    let tiles = [ivec2(6, 0), ivec2(2, 0)];
    for_each_case(&DELAYS[1..], ".........", IVec2::ZERO, |case| {
        case.patrol(&tiles, |request| request.with_range(9.0));
        case.assert_fails(PathError::OutOfRange {
            cost: 10.0,
            range: 9.0,
        });
        let mut request = case.game.get_mut::<PathRequest>(case.agent).unwrap();
        request.range = 10.0;
        request.looping = true;
        case.run_until(|case| case.passed().len() == 6);
        case.assert_passed(&tiles, 6);
    });
}

#[test]
fn it_passes_a_post_that_another_will_not_leave() {
    for_each_case(&[delayed(0)], FIELD, ivec2(0, 1), |case| {
        if !case.mover.has(Feature::Avoidance) && !case.mover.has(Feature::Stepping) {
            return;
        }
        let tiles = [ivec2(3, 1), ivec2(7, 1), ivec2(5, 0)];
        for &post in &tiles[..2] {
            let other = case.mover.spawn(&mut case.game, case.map.centre(post));
            case.game.insert(other, Held);
        }
        case.patrol(&tiles, |request| request);
        case.assert_arrives(tiles[2]);
        assert_eq!(case.passed().len(), 2);
        for &(index, _, position) in case.passed() {
            assert!(position.distance(case.map.centre(tiles[index])) < 2.1);
        }
    });
}

#[test]
fn it_walks_a_given_path_and_not_the_cheapest() {
    let tiles = [IVec2::ZERO, ivec2(7, 0), ivec2(7, 2), ivec2(1, 2)];
    for_each_case(&DELAYS, FIELD, tiles[0], |case| {
        case.watch_posts();
        let path = case.path_through(&tiles);
        case.insert(PathRequest::walk(path.clone()));
        case.run_until(|case| case.status() == Some(PathStatus::Found));
        assert_eq!(case.game.path(case.agent).unwrap().points(), path.points());
        assert_eq!(case.game.path_cost(case.agent), path.cost());
        case.assert_visits(&tiles[1..]);
        case.assert_arrives(tiles[3]);
        case.assert_events(&[NavEvent::Found, ARRIVED]);
        assert_eq!(case.passed(), []);
    });
}

#[test]
fn it_rejoins_a_given_path_whatever_happens_to_it() {
    let tiles = [IVec2::ZERO, ivec2(7, 0), ivec2(7, 2), ivec2(1, 2)];
    let disturbances: [fn(&mut Case); 4] = [
        |case| case.close(ivec2(5, 0)),
        |case| {
            case.game
                .set_position(case.agent, case.map.centre(ivec2(2, 1)))
        },
        |case| case.agent = save_and_load(&mut case.game, case.agent),
        |case| {
            case.insert(Held);
            case.game.steps(SETTLING_FRAMES);
            case.remove::<Held>();
        },
    ];
    for disturb in disturbances {
        for_each_case(&DELAYS[1..], FIELD, tiles[0], |case| {
            let path = case.path_through(&tiles);
            case.insert(PathRequest::walk(path));
            case.run_until(|case| case.tile().x == 3);
            disturb(case);
            case.game.step();
            case.run_until(|case| {
                assert!(case.tile().x >= 2, "it went back to {}", case.position());
                case.tile() == tiles[1]
            });
            case.assert_visits(&tiles[2..]);
            case.assert_arrives(tiles[3]);
        });
    }
}

#[test]
fn a_given_path_loops_or_ends_short_as_its_request_says() {
    let tiles = [ivec2(1, 0), ivec2(7, 0), ivec2(7, 2), ivec2(1, 2)];
    for_each_case(&DELAYS[1..], FIELD, ivec2(0, 1), |case| {
        let path = case.path_through(&tiles);
        case.insert(PathRequest::walk(path.clone()).looping());
        case.assert_visits(&tiles.repeat(3)[..9]);
        case.insert(PathRequest::walk(path).within(2.5));
        case.assert_visits(&tiles[1..3]);
        case.run_until(|case| case.status() == Some(PathStatus::Arrived));
        let gap = case.position().distance(case.map.centre(tiles[3]));
        assert!((1.0..2.7).contains(&gap), "it stopped {gap} away");
    });
}
