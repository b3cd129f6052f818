//! A grid that slides or grows under its agents.

use bevy::prelude::*;
use bevy_navgraph::{prelude::*, requests::Execution};

use super::{ERRANDS, FRAMES, GOAL, START, Setup, for_each_setup};
use crate::support::{
    OnFailure,
    app::{ARRIVED, Game, NavEvent, centre},
    assert_close,
    grid_model::{GridKind, GridModel},
    rng::{TestRng, for_seeds},
};

const SIZE: UVec2 = uvec2(12, 4);

/// Gives the hall a margin of wall, which is of another width on each side every time.
fn slide_at_random(nav: &mut NavGraph, rng: &mut TestRng) {
    let [before, after] = [(); 2].map(|()| ivec2(rng.int(0, 5), rng.int(0, 5)));
    let size = SIZE + (before + after).as_uvec2();
    nav.set_cells(-before, size, |_| NavTerrain::BLOCKED)
        .unwrap();
}

fn show(game: &mut Game, first: IVec2, size: UVec2) {
    game.nav_mut()
        .set_cells(first, size, |_| NavTerrain::OPEN)
        .unwrap();
}

#[test]
fn an_agent_walks_exactly_as_it_would_if_the_grid_did_not_slide() {
    let mut errands = ERRANDS.into_iter().cycle();
    for_each_setup(|setup| {
        for is_mid_frame in [false, true] {
            let errand = errands.next().unwrap();
            let _note = OnFailure(|| format!("{errand:?}, in mid frame: {is_mid_frame}"));
            let [(mut still, twin), (mut game, agent)] = [(); 2].map(|()| setup.game());
            let mut rng = TestRng::new(1);
            let slide = move |mut nav: ResMut<NavGraph>| slide_at_random(&mut nav, &mut rng);
            match is_mid_frame {
                true => game.app.add_systems(
                    Update,
                    slide.after(NavSystems::Collect).before(NavSystems::Deliver),
                ),
                false => game.app.add_systems(PreUpdate, slide),
            };
            errand.give(&mut still, twin);
            errand.give(&mut game, agent);
            for frame in 0..FRAMES {
                still.step();
                game.step();
                assert_eq!(game.position(agent), still.position(twin), "frame {frame}");
            }
            assert_eq!(game.events(agent), still.events(twin));
            assert_eq!(game.events(agent).last(), Some(&ARRIVED));
        }
    });
}

#[test]
fn a_path_is_kept_when_the_ground_behind_it_goes_and_more_comes_ahead() {
    for_each_setup(|setup| {
        let [(mut still, twin), (mut game, agent)] = [(); 2].map(|()| setup.game());
        still.insert(twin, PathRequest::to(GOAL));
        game.insert(agent, PathRequest::to(GOAL));
        for frame in 0..FRAMES {
            let behind = setup.map.tile_at(game.position(agent)).x - 3;
            show(&mut game, ivec2(behind.max(0), 0), SIZE);
            still.step();
            game.step();
            let gap = game.position(agent).distance(still.position(twin));
            // The wall beyond the goal, which a body steers by, is no longer there.
            let tolerance = if setup.mover.is_steered() { 0.2 } else { 0.0 };
            assert!(gap <= tolerance, "it is {gap} out on frame {frame}");
        }
        assert_eq!(game.events(agent), still.events(twin));
        assert_eq!(game.events(agent).last(), Some(&ARRIVED));
    });
}

#[test]
fn an_agent_that_is_left_outside_waits_and_sets_off_when_its_ground_returns() {
    let mut errands = ERRANDS.into_iter().cycle();
    for_each_setup(|setup| {
        let ((mut game, agent), errand) = (setup.game(), errands.next().unwrap());
        let _note = OnFailure(|| format!("{errand:?}"));
        errand.give(&mut game, agent);
        game.steps(20);
        let left_at = game.position(agent);
        show(&mut game, ivec2(7, 0), SIZE);
        game.steps(40);
        assert_eq!(game.position(agent), left_at);
        let status = game.status(agent);
        assert!(
            matches!(
                status,
                Some(PathStatus::Failed(PathError::StartOutside { .. }))
            ),
            "{status:?}"
        );

        show(&mut game, START, SIZE);
        let frames = game.run_until(|game| game.status(agent) == Some(PathStatus::Found));
        assert_eq!(frames, 3, "it takes as long as a search");
        game.steps(FRAMES);
        assert_eq!(game.events(agent).last(), Some(&ARRIVED));
        assert!(!game.events(agent).contains(&NavEvent::Stuck));
    });
}

#[test]
fn an_agent_whose_goal_has_gone_keeps_to_the_grid_and_arrives_when_that_returns() {
    for_each_setup(|setup| {
        let (mut game, agent) = setup.game();
        game.insert(agent, PathRequest::to(GOAL));
        game.steps(20);
        show(&mut game, ivec2(-7, 0), SIZE);
        for _ in 0..60 {
            game.step();
            assert!(!game.is_wall(game.position(agent)));
        }
        let status = game.status(agent);
        assert!(
            matches!(
                status,
                Some(PathStatus::Failed(PathError::GoalOutside { .. }))
            ),
            "{status:?}"
        );
        show(&mut game, START, SIZE);
        let frames = game.run_until(|game| game.status(agent) == Some(PathStatus::Found));
        assert_eq!(frames, 3, "it takes as long as a search");
        let end = *game.walk(agent).last().unwrap();
        assert!(end.distance(setup.map.centre(GOAL)) <= setup.mover.arrival_tolerance());
    });
}

#[test]
fn a_crowd_at_one_goal_settles_as_it_would_if_the_grid_did_not_slide() {
    Setup::for_each_mover(|setup| {
        let [(mut still, twins), (mut game, agents)] = [(); 2].map(|()| {
            let (mut game, _) = setup.game();
            let agents = [0, 1, 2, 3, 4, 5, 6, 7].map(|index| {
                let agent = setup
                    .mover
                    .spawn(&mut game, centre(1 + index / 4, index % 4));
                game.insert(agent, PathRequest::to(GOAL + IVec2::Y).next_to());
                agent
            });
            (game, agents)
        });
        let mut rng = TestRng::new(2);
        for frame in 0..2 * FRAMES {
            slide_at_random(&mut game.nav_mut(), &mut rng);
            still.step();
            game.step();
            let positions = agents.map(|agent| game.position(agent));
            assert_eq!(
                positions,
                twins.map(|twin| still.position(twin)),
                "frame {frame}"
            );
        }
    });
}

#[test]
fn a_path_takes_a_shortcut_over_new_ground_and_gives_it_up_when_that_goes() {
    let mut game = Game::from_ascii(".../.#./.#./.#.");
    let requester = game.spawn(PathRequest::between(START, ivec2(2, 0))).id();
    game.step();
    assert_eq!(game.path_cost(requester), 8.0);
    show(&mut game, ivec2(0, -1), uvec2(3, 5));
    game.run_until(|game| game.path_cost(requester) == 4.0);
    show(&mut game, START, uvec2(3, 5));
    game.step();
    assert_eq!(game.path_cost(requester), 8.0);
}

#[test]
fn a_field_gives_directions_on_a_grid_that_has_slid_since() {
    let mut game = Game::from_ascii("..../....");
    let field = game.spawn(FlowField::to(ivec2(3, 1))).id();
    game.steps(2);
    show(&mut game, ivec2(1, -3), uvec2(9, 9));
    let field = game.get::<FlowField>(field).unwrap();
    assert_eq!(field.direction(game.nav(), ivec2(1, 1)), Some(Dir3::X));
}

#[test]
fn new_ground_has_only_paths_near_it_searched_for_again_and_a_few_at_a_time() {
    let mut game = Game::on(NavGrid::new(UVec2::splat(100)).unwrap()).executing(Execution::InFrame);
    for x in [1, 60] {
        game.spawn_batch(
            (0..80).map(move |y| PathRequest::between(ivec2(x, y), ivec2(x + 1, y + 20))),
        );
    }
    game.run_until(|game| game.stats().searches == 160 && game.stats().in_flight == 0);
    let searches = game.stats().searches;
    show(&mut game, ivec2(-32, 0), uvec2(132, 100));
    game.step();
    assert!(game.stats().searches <= searches + 32);
    game.run_until(|game| game.stats().searches >= searches + 80);
    game.steps(40);
    assert_eq!(game.stats().searches, searches + 80);
    assert_eq!(game.stats().paths_validated, 0);
}

#[test]
fn paths_become_the_cheapest_again_after_any_slide_or_edit() {
    for_seeds(40, |rng| {
        let kind = rng.pick(&[GridKind::Uniform, GridKind::Weighted, GridKind::AllFeatures]);
        let mut model = GridModel::random_of_size(rng, kind, uvec2(40, 30));
        let mut game = Game::on(model.nav.clone()).single_threaded();
        game.settings().recheck_interval = 1;
        let trips = [(); 12].map(|()| {
            let (start, goal) = (model.random_cell(rng), model.random_cell(rng));
            let request = PathRequest::between(start, goal)
                .with_profile(ProfileId(rng.index(model.profiles.len()) as u8));
            (game.spawn(request.clone()).id(), start, request)
        });
        for _ in 0..6 {
            game.steps(3);
            for (requester, start, request) in &trips {
                let navigator = model.nav.navigator(&request.traveller);
                let cheapest = navigator.find_path(*start, request.goal.clone(), &default());
                let costs = [game.path(*requester), cheapest.as_ref().ok()];
                let [kept, cheapest] = costs.map(|path| path.map_or(f32::INFINITY, NavPath::cost));
                assert_close(kept, cheapest);
            }
            match rng.chance(0.5) {
                true => model.set_random_cells(rng),
                false => (0..4).for_each(|_| model.edit(rng)),
            }
            game.insert_resource(model.nav.clone());
        }
    });
}

#[test]
fn a_whole_crowd_that_is_left_outside_hears_of_it_at_once() {
    let mut game = Game::from_ascii("............").single_threaded();
    let crowd = [(); 200].map(|()| game.spawn_agent(NavAgent::new(1.0), centre(0, 0), GOAL));
    game.steps(2);
    show(&mut game, ivec2(7, 0), SIZE);
    game.steps(3);
    for status in crowd.map(|agent| game.status(agent)) {
        assert!(
            matches!(
                status,
                Some(PathStatus::Failed(PathError::StartOutside { .. }))
            ),
            "{status:?}"
        );
    }
}
