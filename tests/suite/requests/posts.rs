//! Requests with posts: their paths, their errors and the work that they take.

use bevy::prelude::*;
use bevy_navgraph::{prelude::*, route::MapExtent};

use crate::support::{
    app::{Game, ascii_grid, centre},
    rng::for_seeds,
};

fn result_of(game: &mut Game, request: PathRequest) -> Result<NavPath, PathError> {
    let entity = game.spawn(request).id();
    match game.wait_for_result(entity) {
        PathStatus::Failed(error) => Err(error),
        _ => Ok(game.path(entity).unwrap().clone()),
    }
}

#[test]
fn a_path_by_posts_costs_what_its_legs_do_and_can_be_given_back() {
    for_seeds(60, |rng| {
        let terrain = |_| NavTerrain(rng.pick(&[0, 1, 1, 1, 1, 1, 3]));
        let grid = NavGrid::from_fn(UVec2::splat(12), terrain).unwrap();
        let layout = rng.pick(&[Layout::Square, Layout::Isometric, Layout::HexOddRows]);
        let mut game = Game::on(grid.with_layout(layout));
        let traveller = Traveller::default().with_radius(rng.pick(&[0.0, 0.2]));
        let settings = SearchSettings {
            smooth: rng.chance(0.5),
            ..default()
        };
        let cells =
            Vec::from_iter((0..rng.int(3, 5)).map(|_| ivec2(rng.int(0, 11), rng.int(0, 11))));
        let navigator = game.nav().navigator(&traveller).deterministic(true);
        let legs: Result<Vec<_>, _> = (cells.windows(2))
            .map(|ends| navigator.find_path(ends[0], ends[1], &settings))
            .collect();

        let mut request = PathRequest::between(cells[0], cells[cells.len() - 1])
            .via(cells[1..cells.len() - 1].iter().copied())
            .with_traveller(traveller.clone());
        request.smooth = settings.smooth;
        let found = result_of(&mut game, request);
        assert_eq!(found.is_ok(), legs.is_ok(), "{found:?}");
        if let (Ok(path), Ok(legs)) = (found, legs) {
            let cost: f32 = legs.iter().map(NavPath::cost).sum();
            assert!(
                (path.cost() - cost).abs() < 1e-3,
                "{} is not {cost}",
                path.cost()
            );
            let mut passed = Vec::from_iter(legs.iter().flat_map(NavPath::cells));
            passed.dedup();
            assert_eq!(Vec::from_iter(path.cells()), passed);

            let given = PathRequest::walk(path.clone()).with_traveller(traveller);
            assert_eq!(result_of(&mut game, given).unwrap().points(), path.points());
        }
    });
}

#[test]
fn the_error_says_which_post_is_at_fault() {
    let mut game = Game::from_ascii("...#.");
    let map = MapExtent::Grid(uvec2(5, 1));
    let [wall, island, outside] = [3, 4, 9].map(|x| Place::from(ivec2(x, 0)));
    let index = 1;
    for (post, error, words) in [
        (
            wall,
            PathError::ViaBlocked { index, place: wall },
            "post 1, cell (3, 0), is blocked",
        ),
        (
            island,
            PathError::ViaUnreachable {
                index,
                place: island,
            },
            "no path leads to post 1, cell (4, 0)",
        ),
        (
            outside,
            PathError::ViaOutside {
                index,
                place: outside,
                map,
            },
            "post 1, cell (9, 0), is outside the 5×1 grid",
        ),
    ] {
        let request =
            PathRequest::between(IVec2::ZERO, ivec2(1, 0)).via([ivec2(2, 0).into(), post]);
        assert_eq!(
            result_of(&mut game, request.or_nearest()).unwrap_err(),
            error
        );
        assert_eq!(error.to_string(), words);
    }
    let nowhere = PathRequest::between(IVec2::ZERO, ivec2(1, 0)).via([Vec3::NAN]);
    let error = result_of(&mut game, nowhere).unwrap_err();
    assert!(matches!(error, PathError::ViaOutside { index: 0, .. }));
}

#[test]
fn requests_that_mean_nothing_are_refused() {
    let mut game = Game::from_ascii("....");
    let plain = PathRequest::between(IVec2::ZERO, ivec2(3, 0));
    let path = result_of(&mut game, plain.clone()).unwrap();
    for (request, error) in [
        (plain.clone().looping(), PathError::EmptyLoop),
        (plain.via([ivec2(3, 0)]).looping(), PathError::EmptyLoop),
        (
            PathRequest::walk(path).via([IVec2::X]),
            PathError::ViaOnGivenPath,
        ),
    ] {
        assert_eq!(result_of(&mut game, request).unwrap_err(), error);
    }
}

#[test]
fn a_loop_with_no_way_back_fails_at_once() {
    let mut grid = ascii_grid("..#.");
    grid.add_link(NavLink::new(ivec2(1, 0), ivec2(3, 0), 1.0).one_way())
        .unwrap();
    let request = PathRequest::between(IVec2::ZERO, ivec2(3, 0))
        .via([IVec2::X])
        .looping();
    let error = result_of(&mut Game::on(grid), request).unwrap_err();
    assert_eq!(
        error,
        PathError::ViaUnreachable {
            index: 0,
            place: IVec2::X.into()
        }
    );
}

#[test]
fn a_given_path_from_another_map_leads_through_no_wall() {
    let path = result_of(
        &mut Game::from_ascii("....."),
        PathRequest::between(IVec2::ZERO, ivec2(4, 0)),
    );
    let request = PathRequest::walk(path.unwrap());
    let round = result_of(&mut Game::from_ascii("...../..#.."), request.clone()).unwrap();
    assert!(round.cells().any(|cell| cell.xy() == ivec2(2, 1)));
    let error = result_of(&mut Game::from_ascii("..#.."), request.clone()).unwrap_err();
    assert_eq!(error, PathError::Unreachable);
    let nearest = result_of(&mut Game::from_ascii("..#.."), request.or_nearest()).unwrap();
    assert_eq!((nearest.is_partial(), nearest.cost()), (true, 1.0));
}

#[test]
fn a_patrol_searches_once_a_lap() {
    let mut game = Game::from_ascii("........./........./.........");
    let request = PathRequest::to(ivec2(0, 2))
        .via([ivec2(8, 0), ivec2(8, 2)])
        .looping();
    let guard = game
        .spawn((
            NavAgent::new(16.0),
            Transform::from_translation(centre(0, 0)),
            request,
        ))
        .id();
    game.init_resource::<Laps>();
    game.entity_mut(guard)
        .observe(|on: On<ViaReached>, mut laps: ResMut<Laps>| laps.0 = on.lap);
    game.run_until(|game| game.resource::<Laps>().0 == 10);
    assert_eq!(game.stats().searches, 11);
}

#[derive(Resource, Default)]
struct Laps(u32);

#[test]
fn an_advance_by_posts_goes_as_far_as_its_range_and_obeys_the_turn() {
    let mut game = Game::from_ascii(".........");
    let request = PathRequest::between(IVec2::ZERO, ivec2(1, 0)).via([ivec2(5, 0)]);
    let allies = Traveller::default().not_ending_on([ivec2(5, 0), ivec2(3, 0)]);
    for (range, traveller, end) in [
        (4.0, default(), 4),
        (7.0, default(), 3),
        (7.0, allies, 4),
        (9.0, default(), 1),
    ] {
        let advance = request
            .clone()
            .with_traveller(traveller)
            .with_range(range)
            .or_nearest();
        let path = result_of(&mut game, advance).unwrap();
        assert_eq!(path.points().last(), Some(&centre(end, 0)), "{range}");
        assert_eq!(path.is_partial(), range < 9.0);
    }
    let zone = Traveller::default().stopping_at([ivec2(5, 0)]);
    let error = result_of(&mut game, request.with_traveller(zone)).unwrap_err();
    assert_eq!(error, PathError::Unreachable);
}

#[test]
fn with_acceleration_five_posts_in_a_line_take_as_long_as_one_leg() {
    let [direct, by_posts] = [0, 4].map(|posts| {
        let mut game = Game::from_ascii(&".".repeat(21));
        let agent = NavAgent::new(5.0).with_acceleration(10.0);
        let request = PathRequest::to(ivec2(20, 0)).via((1..=posts).map(|post| ivec2(post * 4, 0)));
        let agent = game
            .spawn((agent, Transform::from_translation(centre(0, 0)), request))
            .id();
        game.walk(agent).len()
    });

    assert_eq!(by_posts, direct);
}

#[test]
fn a_patrol_keeps_to_its_posts_on_a_grid_that_moves() {
    let mut game = Game::from_ascii("........./........./.........");
    let request = PathRequest::to(centre(0, 2))
        .via([centre(8, 0), centre(8, 2)])
        .looping();
    let start = Transform::from_translation(centre(0, 0));
    game.spawn((NavAgent::new(16.0), start, request));
    game.init_resource::<Laps>();
    game.add_observer(
        |on: On<ViaReached>,
         agents: Query<&Transform>,
         nav: Res<NavGraph>,
         mut laps: ResMut<Laps>| {
            let cell = nav
                .grid()
                .unwrap()
                .cell_at(agents.get(on.entity).unwrap().translation);
            assert_eq!(
                cell,
                Some([ivec2(8, 0), ivec2(8, 2), ivec2(0, 2)][on.index].into())
            );
            laps.0 = on.lap;
        },
    );
    let mut origin = Vec3::ZERO;
    game.run_until(|game| {
        origin += vec3(0.05, 0.02, 0.0);
        game.nav_mut()
            .grid_mut()
            .unwrap()
            .set_origin(origin)
            .unwrap();
        game.resource::<Laps>().0 == 3
    });
}
