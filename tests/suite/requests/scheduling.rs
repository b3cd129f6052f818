//! Where and when searches run.

use std::{
    sync::{
        Arc, Mutex,
        atomic::{AtomicUsize, Ordering},
    },
    thread,
    time::Duration,
};

use bevy::prelude::*;
use bevy_navgraph::{prelude::*, requests::Execution, search::CustomHeuristic};

use crate::support::app::{Game, NavEvent, delayed};

const REAL_TIME: [Execution; 2] = [Execution::Background, Execution::InFrame];

fn field(execution: Execution) -> Game {
    Game::on(NavGrid::new(uvec2(1000, 1000)).unwrap()).executing(execution)
}

/// A request whose search visits every cell nearer than its goal, slowly, and the count of them.
fn slow(goal: i32) -> (PathRequest, Arc<AtomicUsize>) {
    let calls = Arc::new(AtomicUsize::new(0));
    let counted = calls.clone();
    let heuristic = CustomHeuristic::new(move |_, _| {
        counted.fetch_add(1, Ordering::Relaxed);
        thread::sleep(Duration::from_micros(100));
        0.0
    });
    let request = PathRequest::between(IVec2::ZERO, IVec2::splat(goal));
    (request.with_heuristic(heuristic), calls)
}

#[test]
fn searches_run_off_the_main_thread_unless_told_otherwise() {
    for execution in REAL_TIME {
        let threads = Arc::new(Mutex::new(Vec::new()));
        let seen = threads.clone();
        let heuristic = CustomHeuristic::new(move |from, to| {
            seen.lock().unwrap().push(thread::current().id());
            from.distance(to)
        });
        let mut game = Game::from_ascii("....").executing(execution);
        let request = PathRequest::between(IVec2::ZERO, ivec2(3, 0));
        let requester = game.spawn(request.with_heuristic(heuristic)).id();
        assert_eq!(game.wait_for_result(requester), PathStatus::Found);
        let is_here = threads.lock().unwrap().contains(&thread::current().id());
        assert_eq!(is_here, execution == Execution::InFrame);
    }
}

#[test]
fn higher_priorities_are_searched_first() {
    let mut game = Game::from_ascii("....").executing(Execution::InFrame);
    game.nav().prepare();
    let order = Arc::new(Mutex::new(Vec::new()));
    let requesters = [0, -5, 7, 3, i16::MIN, i16::MAX].map(|priority| {
        let order = order.clone();
        let heuristic = CustomHeuristic::new(move |_, _| {
            let mut order = order.lock().unwrap();
            if !order.contains(&priority) {
                order.push(priority);
            }
            0.0
        });
        let request = PathRequest::between(IVec2::ZERO, ivec2(3, 0));
        game.spawn(request.with_heuristic(heuristic).with_priority(priority))
            .id()
    });
    game.run_until(|game| {
        requesters
            .iter()
            .all(|&requester| game.path(requester).is_some())
    });
    assert_eq!(*order.lock().unwrap(), [i16::MAX, 7, 3, 0, -5, i16::MIN]);
}

#[test]
fn a_search_stops_when_its_request_goes() {
    let endings: [fn(EntityWorldMut); 3] = [
        |requester| requester.despawn(),
        |mut requester| _ = requester.remove::<PathRequest>(),
        |mut requester| _ = requester.insert(PathRequest::between(IVec2::ZERO, IVec2::ONE)),
    ];
    for (execution, end) in REAL_TIME
        .into_iter()
        .flat_map(|live| endings.map(|end| (live, end)))
    {
        let mut game = field(execution);
        let (request, calls) = slow(999);
        let requester = game.spawn(request).id();
        game.run_until(|_| calls.load(Ordering::Relaxed) > 0);
        end(game.entity_mut(requester));
        game.run_until(|game| game.stats().in_flight == 0);
        assert_eq!(Arc::strong_count(&calls), 1, "the search is still held");
        assert!(calls.load(Ordering::Relaxed) < 500_000);
    }
}

#[test]
fn long_searches_hold_up_neither_short_nor_medium_ones() {
    for execution in REAL_TIME {
        let mut game = field(execution);
        let long = [(); 8].map(|()| game.spawn(slow(999).0).id());
        game.steps(20);
        let short = game
            .spawn(PathRequest::between(IVec2::ZERO, IVec2::ONE))
            .id();
        let medium = game.spawn(slow(3).0).id();
        assert_eq!(game.wait_for_result(short), PathStatus::Found);
        assert_eq!(game.wait_for_result(medium), PathStatus::Found);
        assert!(
            long.iter()
                .all(|&requester| game.events(requester).is_empty())
        );
    }
}

#[test]
fn without_threads_a_frame_does_only_its_share() {
    let mut game = field(Execution::InFrame);
    let (request, calls) = slow(20);
    let requester = game.spawn(request).id();
    let mut before = 0;
    game.run_until(|game| {
        // The budget is worth 20 calls, and a search looks at the clock only every few nodes.
        let now = calls.load(Ordering::Relaxed);
        assert!(now - std::mem::replace(&mut before, now) < 150);
        game.path(requester).is_some()
    });
}

#[test]
fn requests_complete_under_any_frame_budget() {
    for budget in [Duration::ZERO, Duration::MAX] {
        let mut game = Game::from_ascii("..../.#..").executing(Execution::InFrame);
        game.settings().frame_budget = budget;
        let request = PathRequest::between(IVec2::ZERO, ivec2(3, 0));
        let requesters = [(); 50].map(|()| game.spawn(request.clone()).id());
        let frames = game.run_until(|game| {
            requesters
                .iter()
                .all(|&requester| game.path(requester).is_some())
        });
        assert_eq!(frames == 1, budget == Duration::MAX);
    }
}

#[test]
fn execution_may_change_while_searches_are_in_flight() {
    let mut game = field(delayed(5));
    let mut requesters = Vec::new();
    for execution in [
        delayed(5),
        REAL_TIME[0],
        REAL_TIME[1],
        delayed(0),
        delayed(2),
        REAL_TIME[0],
    ] {
        game.settings().execution = execution;
        requesters.push(game.spawn(slow(4).0).id());
        game.step();
    }
    game.run_until(|game| {
        requesters
            .iter()
            .all(|&requester| game.events(requester) == [NavEvent::Found])
    });
}
