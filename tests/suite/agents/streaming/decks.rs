//! A grid whose origin moves, such as a ship's deck.

use bevy::prelude::*;
use bevy_navgraph::{
    agents::{Held, LinkReached, RouteProgress},
    prelude::*,
    requests::Execution,
};

use super::{ERRANDS, Errand, FRAMES, GOAL, HALL, START, Setup, for_each_setup};
use crate::support::{
    OnFailure,
    app::{ARRIVED, Game, NavEvent, ascii_grid, centre, delayed},
    physics::{Motor, drive},
};

/// How a game keeps an entity on its ship.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Aboard {
    Child,
    /// It does nothing.
    Loose,
    /// It is the child of something that stays where it is.
    Grouped,
    /// It adds the ship's move to the entity's translation.
    Pushed,
}

const WAYS_ABOARD: [Aboard; 4] = [
    Aboard::Child,
    Aboard::Loose,
    Aboard::Grouped,
    Aboard::Pushed,
];

#[derive(Component)]
struct Ship;

#[derive(Component)]
struct Pushed;

/// Faster than any agent, with bends and a swell.
fn course(frame: u32) -> Vec3 {
    let time = frame as f32 / 64.0;
    vec3(
        -13.7 * time,
        4.0 * ops::sin(3.0 * time),
        0.3 * ops::sin(5.0 * time),
    )
}

fn sail(
    mut ship: Single<&mut Transform, With<Ship>>,
    mut pushed: Query<&mut Transform, (With<Pushed>, Without<Ship>)>,
    mut frame: Local<u32>,
) {
    *frame += 1;
    for mut transform in &mut pushed {
        transform.translation += course(*frame) - ship.translation;
    }
    ship.translation = course(*frame);
}

fn move_deck(
    ship: Single<&Transform, With<Ship>>,
    mut nav: ResMut<NavGraph>,
    mut start: Local<Option<Vec3>>,
) {
    let start = *start.get_or_insert(nav.grid().unwrap().origin());
    nav.set_origin(start + ship.translation).unwrap();
}

struct Voyage {
    game: Game,
    ship: Entity,
}

impl Voyage {
    fn moored(mut game: Game) -> Self {
        let ship = game.spawn((Ship, Transform::IDENTITY)).id();
        Self { game, ship }
    }

    fn under_way(game: Game) -> Self {
        let mut voyage = Self::moored(game);
        // The plugin sees everyone where they start.
        let systems = (sail, move_deck).chain().run_if(not(run_once));
        voyage.game.app.add_systems(PreUpdate, systems);
        voyage
    }

    /// For an entity that is where it would be if the ship had not moved.
    fn board(&mut self, entity: Entity, aboard: Aboard) {
        let parent = match aboard {
            Aboard::Child => self.ship,
            Aboard::Grouped => self.game.spawn(Transform::IDENTITY).id(),
            Aboard::Pushed => return self.game.insert(entity, Pushed),
            Aboard::Loose => return,
        };
        self.game.insert(entity, ChildOf(parent));
    }

    fn offset(&self) -> Vec3 {
        self.game.position(self.ship)
    }

    fn on_deck(&self, entity: Entity) -> Vec3 {
        match self.game.get::<ChildOf>(entity) {
            Some(parent) if parent.parent() == self.ship => self.game.position(entity),
            _ => self.game.position(entity) - self.offset(),
        }
    }

    #[track_caller]
    fn assert_is_at(&self, entity: Entity, point: Vec3, tolerance: f32) {
        let position = self.on_deck(entity);
        assert!(
            position.distance(point) <= tolerance + 1e-3,
            "it is at {position}, not {point}"
        );
    }
}

#[test]
fn a_moving_deck_is_walked_as_a_still_one_is() {
    // The extra one pairs each errand with every way aboard in turn.
    let mut errands = ERRANDS.into_iter().chain([Errand::Point]).cycle();
    for_each_setup(|setup| {
        for aboard in WAYS_ABOARD {
            let errand = errands.next().unwrap();
            let _note = OnFailure(|| format!("{aboard:?}, {errand:?}"));
            let [(mut still, twin), (game, agent)] = [(); 2].map(|()| setup.game());
            let mut voyage = Voyage::under_way(game);
            voyage.board(agent, aboard);
            errand.give(&mut still, twin);
            if let Some(target) = errand.give(&mut voyage.game, agent) {
                voyage.board(target, Aboard::Child);
            }
            // Rounding can decide on which frame a body that the game moves passes a point.
            let is_body = still.get::<NavAgent>(twin)
                == Some(&still.get::<NavAgent>(twin).unwrap().velocity_only());
            for _ in 0..FRAMES {
                still.step();
                voyage.game.step();
                voyage.assert_is_at(agent, still.position(twin), if is_body { 0.3 } else { 0.0 });
            }
            assert_eq!(voyage.game.events(agent), still.events(twin));
            assert_eq!(voyage.game.events(agent).last(), Some(&ARRIVED));
            assert_eq!(voyage.game.stats().searches, still.stats().searches);
        }
    });
}

#[test]
fn any_order_may_be_given_on_a_grid_that_has_already_moved() {
    Setup::for_each_mover(|setup| {
        for errand in ERRANDS {
            let _note = OnFailure(|| format!("{errand:?}"));
            let (mut game, agent) = setup.game();
            game.step();
            game.nav_mut().set_origin(vec3(-130.7, 41.3, 0.1)).unwrap();
            game.step();
            errand.give(&mut game, agent);
            let end = *game.walk(agent).last().unwrap();
            assert_eq!(game.nav().grid().unwrap().cell_at(end).unwrap().x, GOAL.x);
            assert_eq!(game.events(agent).last(), Some(&ARRIVED));
        }
    });
}

#[test]
fn the_ship_and_its_deck_may_move_at_any_moments_of_the_frame() {
    const SETS: [NavSystems; 4] = [
        NavSystems::SyncMap,
        NavSystems::Collect,
        NavSystems::Deliver,
        NavSystems::Move,
    ];
    fn add_before<M>(
        game: &mut Game,
        moment: usize,
        system: impl IntoScheduleConfigs<bevy::ecs::system::ScheduleSystem, M>,
    ) {
        let system = system.run_if(not(run_once));
        match moment {
            0 => game.app.add_systems(PreUpdate, system),
            4 => game.app.add_systems(PostUpdate, system),
            _ => game
                .app
                .add_systems(Update, system.after(SETS[moment - 1]).before(SETS[moment])),
        };
    }
    let mut moments = (0..25).map(|index| (index / 5, index % 5)).cycle();
    Setup::for_each_mover(|setup| {
        for aboard in [Aboard::Child, Aboard::Loose, Aboard::Pushed].repeat(3) {
            let (ship, deck) = moments.next().unwrap();
            let _note = OnFailure(|| format!("{aboard:?}, the ship at {ship}, the deck at {deck}"));
            let (game, agent) = setup.game();
            let mut voyage = Voyage::moored(game);
            if aboard == Aboard::Pushed || ship == deck {
                add_before(&mut voyage.game, ship, (sail, move_deck).chain());
            } else {
                add_before(&mut voyage.game, ship, sail);
                add_before(&mut voyage.game, deck, move_deck);
            }
            voyage.board(agent, aboard);
            voyage.game.insert(agent, PathRequest::to(GOAL));
            voyage.game.steps(FRAMES + 20);
            assert_eq!(voyage.game.events(agent).last(), Some(&ARRIVED));
            assert!(
                voyage.game.stats().searches <= 3,
                "{:?}",
                voyage.game.events(agent)
            );
            // The two are at most a frame apart.
            voyage.assert_is_at(agent, centre(GOAL.x, GOAL.y), 0.6);
        }
    });
}

#[test]
fn a_deck_may_be_moved_by_replacing_its_grid() {
    let ways: [fn(&NavGraph, Vec3) -> NavGrid; 2] = [
        |nav, origin| nav.grid().unwrap().clone().with_origin(origin),
        |_, origin| ascii_grid(HALL).with_origin(origin),
    ];
    for (way, execution) in ways
        .into_iter()
        .flat_map(|way| [(way, delayed(2)), (way, Execution::InFrame)])
    {
        let mut game = Game::from_ascii(HALL).executing(execution);
        let agent = game.spawn_agent(NavAgent::new(8.0), centre(0, 0), GOAL);
        for frame in 0..FRAMES as u32 {
            let grid = way(game.nav(), course(frame));
            game.insert_resource(NavGraph::from(grid));
            game.step();
        }
        assert_eq!(game.events(agent), [NavEvent::Found, ARRIVED]);
        assert_eq!(
            game.position(agent),
            game.nav().grid().unwrap().cell_centre(GOAL)
        );
    }
}

#[test]
fn a_grid_that_is_built_afresh_elsewhere_carries_no_one() {
    let mut game = Game::from_ascii(HALL);
    let agent = game
        .spawn((
            NavAgent::new(8.0),
            Transform::from_translation(centre(8, 0)),
        ))
        .id();
    game.step();
    game.insert_resource(NavGraph::from(ascii_grid(HALL).with_origin(Vec3::X * 4.0)));
    game.steps(2);
    assert_eq!(game.position(agent), centre(8, 0));

    game.nav_mut().set_origin(Vec3::X * 7.0).unwrap();
    game.step();
    game.insert_resource(NavGraph::from(ascii_grid(HALL).with_origin(Vec3::X * 4.0)));
    game.steps(2);
    assert_eq!(game.position(agent), centre(11, 0));
}

#[test]
fn a_floating_origin_costs_no_frame_and_no_search() {
    let mut errands = ERRANDS.into_iter().cycle();
    for_each_setup(|setup| {
        let errand = errands.next().unwrap();
        let [(mut still, twin), (mut game, agent)] = [(); 2].map(|()| setup.game());
        errand.give(&mut still, twin);
        errand.give(&mut game, agent);
        let mut offset = Vec3::ZERO;
        for frame in 0..FRAMES {
            // The first is made while the search is in flight.
            if frame % 40 == 1 {
                let shift = game.nav().plane().to_world(vec2(-64.0, 3.0), 0.0);
                for mut transform in game.query::<&mut Transform>().iter_mut(&mut game) {
                    transform.translation += shift;
                }
                let origin = game.nav().grid().unwrap().origin();
                game.nav_mut().set_origin(origin + shift).unwrap();
                offset += shift;
            }
            still.step();
            game.step();
            let gap = (game.position(agent) - offset).distance(still.position(twin));
            assert!(gap < 0.3, "{errand:?} is {gap} out on frame {frame}");
        }
        assert_eq!(game.events(agent), still.events(twin));
        assert_eq!(game.stats().searches, still.stats().searches);
    });
}

#[test]
fn those_at_rest_ride_along_unless_they_stand_beside_the_deck() {
    Setup::for_each_mover(|setup| {
        let (game, idle) = setup.game();
        let mut voyage = Voyage::under_way(game);
        let [held, ashore] =
            [centre(3, 1), centre(20, 1)].map(|at| setup.mover.spawn(&mut voyage.game, at));
        voyage.game.insert(held, Held);
        voyage.game.steps(300);
        voyage.assert_is_at(idle, centre(START.x, START.y), 0.0);
        voyage.assert_is_at(held, centre(3, 1), 0.0);
        assert_eq!(voyage.game.position(ashore), centre(20, 1));
    });
}

#[test]
fn a_body_with_inertia_keeps_its_footing() {
    for aboard in WAYS_ABOARD {
        let _note = OnFailure(|| format!("{aboard:?}"));
        let [(mut still, twin), (game, agent)] = [(); 2].map(|()| {
            let mut game = Game::from_ascii(HALL).single_threaded();
            game.app.add_systems(PostUpdate, drive);
            let body = game.spawn_agent(
                NavAgent::new(13.0).velocity_only(),
                centre(11, 3),
                ivec2(0, 3),
            );
            game.insert(body, Motor::new(0.1));
            (game, body)
        });
        let mut voyage = Voyage::under_way(game);
        voyage.board(agent, aboard);
        for _ in 0..50 {
            still.step();
            voyage.game.step();
            voyage.assert_is_at(agent, still.position(twin), 0.01);
        }
    }
}

#[test]
fn the_game_may_still_knock_back_teleport_and_lift_an_agent() {
    let mut voyage = Voyage::under_way(Game::from_ascii(HALL));
    let agent = voyage
        .game
        .spawn((
            NavAgent::new(8.0),
            Transform::from_translation(centre(0, 0)),
        ))
        .id();
    voyage.game.steps(5);
    for (change, expected) in [
        (Vec3::Z * 0.4, centre(0, 0).with_z(0.4)),
        (Vec3::X * 0.3, vec3(0.8, 0.5, 0.4)),
    ] {
        let position = voyage.game.position(agent);
        voyage.game.set_position(agent, position + change);
        voyage.game.steps(2);
        voyage.assert_is_at(agent, expected, 0.0);
    }
    let teleport = move |nav: Res<NavGraph>, mut transforms: Query<&mut Transform>| {
        transforms.get_mut(agent).unwrap().translation = nav.grid().unwrap().cell_centre(GOAL);
    };
    voyage
        .game
        .app
        .add_systems(PreUpdate, teleport.after(move_deck).run_if(run_once));
    voyage.game.steps(3);
    voyage.assert_is_at(agent, centre(GOAL.x, GOAL.y), 0.0);
}

#[test]
fn all_that_the_game_reads_and_writes_is_in_the_world() {
    let mut grid = ascii_grid("..#...");
    grid.add_link(NavLink::new(ivec2(1, 0), ivec2(3, 0), 2.0))
        .unwrap();
    let mut voyage = Voyage::under_way(Game::on(grid));
    voyage.game.steps(30);
    let game = &mut voyage.game;
    game.add_observer(|link: On<LinkReached>, nav: Res<NavGraph>| {
        let cells = [link.from, link.to].map(|end| nav.grid().unwrap().cell_at(end));
        assert_eq!(cells, [1, 3].map(|x| Some(GridCell::new(x, 0, 0))));
    });
    // The ship moves again before the plugin next runs.
    let (at, next_at) = (|x| centre(x, 0) + course(29), |x| centre(x, 0) + course(30));
    let agent = game.spawn_agent(NavAgent::new(8.0), next_at(0), at(5));
    let to_wall = game.spawn(PathRequest::between(at(0), at(2))).id();
    let shy = Traveller::default().avoiding([at(4)]);
    let shy = game
        .spawn(PathRequest::between(at(0), at(5)).with_traveller(shy))
        .id();

    let field = game.spawn(FlowField::to(next_at(5))).id();
    game.step();
    assert_eq!(
        game.status(shy),
        Some(PathStatus::Failed(PathError::Unreachable))
    );
    let Some(PathStatus::Failed(PathError::GoalBlocked(Place::Point(wall)))) = game.status(to_wall)
    else {
        panic!("{:?}", game.status(to_wall));
    };
    assert!(wall.abs_diff_eq(next_at(2), 1e-4), "{wall}");
    while let Some(path) = game.path(agent) {
        let grid = game.nav().grid().unwrap();
        let points = game.get::<RouteProgress>(agent).unwrap().points_left(path);
        let [first, last] = [points.clone().next(), points.last()].map(Option::unwrap);
        assert!(first.abs_diff_eq(game.position(agent), 1e-4), "{first}");
        assert!(
            last.abs_diff_eq(grid.cell_centre(ivec2(5, 0)), 1e-4),
            "{last}"
        );

        let (field, from) = (
            game.get::<FlowField>(field).unwrap(),
            grid.cell_centre(ivec2(3, 0)),
        );
        assert_eq!(field.direction(game.nav(), from), Some(Dir3::X));
        let distances = field.distances().unwrap().unwrap();
        assert_eq!(distances.cost(from), Some(2.0));
        assert!(distances.path_from(from).unwrap().points()[0].abs_diff_eq(from, 1e-4));
        game.step();
    }
    assert_eq!(
        game.events(agent),
        [NavEvent::Found, NavEvent::LinkReached, ARRIVED]
    );
}

#[test]
fn cargo_keeps_its_cells_and_a_rock_in_the_sea_passes_over_them() {
    let mut voyage = Voyage::under_way(Game::from_ascii(HALL).executing(delayed(2)));
    let block = |x, y| {
        (
            NavObstacle::new(Rectangle::from_length(1.0)),
            Transform::from_translation(centre(x, y)),
        )
    };
    voyage.game.spawn((block(8, 1), ChildOf(voyage.ship)));
    let porter = voyage
        .game
        .spawn((block(0, 0), NavAgent::new(8.0), PathRequest::to(GOAL)))
        .id();
    voyage.game.steps(FRAMES);
    assert_eq!(voyage.game.events(porter), [NavEvent::Found, ARRIVED]);
    let covered = |game: &Game| {
        let grid = game.nav().grid().unwrap();
        let cells = grid
            .cells()
            .filter(|&cell| grid.terrain(cell) != grid.terrain_beneath(cell));
        cells.map(GridCell::xy).collect::<Vec<_>>()
    };
    assert_eq!(covered(&voyage.game), [GOAL, ivec2(8, 1)]);

    let rock = centre(0, 2) + voyage.offset();
    voyage.game.spawn((
        NavObstacle::new(Circle::new(0.01)),
        Transform::from_translation(rock),
    ));
    voyage.game.steps(6);
    let under = voyage
        .game
        .nav()
        .grid()
        .unwrap()
        .cell_at(rock)
        .unwrap()
        .xy();
    assert!(
        under.x > 0 && covered(&voyage.game).contains(&under),
        "{under}"
    );
}

#[test]
fn a_moving_deck_gets_an_index_and_validates_no_path() {
    let grid = NavGrid::from_fn(UVec2::splat(48), |cell| {
        NavTerrain((cell % 4 != IVec2::splat(2)).into())
    });
    let mut voyage = Voyage::under_way(Game::on(grid.unwrap()).executing(Execution::InFrame));
    let cargo = (
        NavObstacle::new(Rectangle::from_length(1.0)),
        Transform::from_translation(centre(8, 1)),
    );
    voyage.game.spawn((cargo, ChildOf(voyage.ship)));
    let mut is_indexed = |game: &mut Game| {
        let requester = game
            .spawn(PathRequest::between(ivec2(0, 2), ivec2(47, 42)))
            .id();
        game.wait_for_result(requester);
        game.path(requester).unwrap().method() == bevy_navgraph::route::Method::HubLabels
    };
    voyage.game.run_until(&mut is_indexed);
    let searches = voyage.game.stats().searches;
    voyage.game.steps(60);
    assert_eq!(voyage.game.stats().searches, searches);
}

#[test]
fn two_peers_in_lockstep_agree_on_a_moving_deck() {
    Setup::for_each_mover(|setup| {
        let [first, second] = [true, false].map(|has_threads| {
            let mut game = Game::from_ascii(HALL).executing(delayed(2)).with_physics();
            if !has_threads {
                game = game.single_threaded();
            }
            let mut voyage = Voyage::under_way(game);
            let crew = [0, 1, 2, 3].map(|row| {
                let agent = setup.mover.spawn(&mut voyage.game, centre(0, row));
                voyage.board(agent, WAYS_ABOARD[row as usize]);
                Errand::Point.give(&mut voyage.game, agent);
                agent
            });
            let frame = |_| {
                voyage.game.step();
                crew.map(|agent| voyage.game.position(agent))
            };
            (0..100).map(frame).collect::<Vec<_>>()
        });
        assert_eq!(first, second);
    });
}
