//! Terrain that sets agents' pace, and the borders that they announce.

use bevy::{ecs::entity::EntityHashMap, prelude::*};
use bevy_navgraph::prelude::*;

use super::behaviour::movers::{MOVERS, STEP};
use crate::{
    formats::nav_ron::restored,
    support::{
        OnFailure,
        app::{FRAME, Game, NavEvent, ascii_grid, centre},
        assert_says,
        bad_input::{BAD_NUMBERS, assert_names},
        cases::waypoint_pair,
        rng::for_seeds,
    },
};

const MUD: NavTerrain = NavTerrain(2);

fn with_mud_at(speed: f32, map: impl Into<NavGraph>) -> NavGraph {
    let mut nav = map.into();
    let profile = NavProfile::default().with_speed(MUD, speed).unwrap();
    nav.set_profile(ProfileId::DEFAULT, profile).unwrap();
    nav
}

#[test]
fn a_bad_speed_is_refused() {
    for speed in BAD_NUMBERS.into_iter().chain([0.0, 1001.0]) {
        assert_names(
            NavProfile::default().with_speed(MUD, speed),
            "a terrain's speed",
            speed,
        );
    }
    let wall = NavProfile::default().with_speed(NavTerrain::BLOCKED, 0.5);
    assert_eq!(wall, Err(MapError::PassableWall));
    let text = r#"(version: 2, map: Grid(floors: [["."]]), profiles: {0: (speeds: {2: 0})})"#;
    assert_says(NavGraph::from_ron(text), "a terrain's speed is 0,");
}

#[test]
fn speeds_and_tags_are_saved() {
    for map in [NavGraph::from(ascii_grid("..")), waypoint_pair().0.into()] {
        let mut nav = with_mud_at(0.4, map);
        let link = NavLink::new(Vec3::ZERO, Vec3::X, 1.0).with_tag(u32::MAX);
        let link = nav.add_link(link).unwrap();
        for loaded in restored(&nav) {
            assert!(loaded.profiles().eq(nav.profiles()));
            assert_eq!(loaded.profile(ProfileId::DEFAULT).unwrap().speed(MUD), 0.4);
            assert_eq!(loaded.link(link).unwrap().tag, u32::MAX);
        }
    }
}

#[test]
fn slow_ground_takes_as_long_whatever_the_length_of_a_frame() {
    // Six cells of grass at 2 a second, and two of mud at 0.5.
    for frames in [7, 70, 448] {
        let mut game = Game::on(with_mud_at(0.25, ascii_grid("..2...2..")));
        game.set_frame(7.001 / frames as f32);
        let agent = game.spawn_agent(NavAgent::new(2.0), centre(0, 0), ivec2(8, 0));
        assert_eq!(game.walk(agent).len() - 1, frames);
    }
}

#[test]
fn only_the_profile_that_has_the_speed_is_slowed() {
    let mut nav = with_mud_at(0.25, ascii_grid("22222"));
    nav.set_profile(ProfileId(1), default()).unwrap();
    let mut game = Game::on(nav);
    let [walker, wader] = [0, 1].map(|profile| {
        let request = PathRequest::to(ivec2(4, 0)).with_profile(ProfileId(profile));
        game.spawn((
            NavAgent::new(2.0),
            Transform::from_translation(centre(0, 0)),
            request,
        ))
        .id()
    });
    game.steps(64);
    assert_eq!(
        [walker, wader].map(|agent| game.position(agent).x),
        [1.0, 2.5]
    );
}

#[test]
fn a_queue_of_stepping_agents_behind_slow_ground_is_not_stuck() {
    let mut game = Game::on(with_mud_at(0.02, ascii_grid("....2........")));
    game.insert_resource(StepClock::every(STEP));
    game.set_frame(FRAME * 4.0);
    let agents = [0, 1, 2, 3].map(|x| {
        let agent = game.spawn_agent(NavAgent::new(1.0), centre(x, 0), ivec2(x + 9, 0));
        game.insert(agent, Stepping::default());
        agent
    });
    game.walk(agents[0]);
    for agent in agents {
        assert!(!game.events(agent).contains(&NavEvent::Stuck));
    }
}

#[test]
fn a_diagonal_step_does_not_enter_the_cells_beside_it() {
    for mover in MOVERS.into_iter().filter(|mover| !mover.is_steered()) {
        let mut nav = with_mud_at(0.01, ascii_grid("222./22.2/2.22/.222"));
        nav.set_terrain(ivec2(3, 3), MUD).unwrap();
        let mut game = Game::on(nav).with_physics();
        let agent = mover.spawn(&mut game, centre(0, 0));
        game.insert(agent, PathRequest::to(ivec2(2, 2)));
        game.add_observer(|on: On<TerrainReached>| panic!("{:?}", *on));
        assert!(game.walk(agent).len() < 64);
    }
}

/// For each agent, the terrains that it has announced since it was last well inside one.
#[derive(Resource, Default)]
struct Announced(EntityHashMap<Vec<NavTerrain>>);

#[test]
fn no_one_in_a_crowd_enters_a_terrain_unannounced() {
    for_seeds(40, |rng| {
        let terrain = |_| NavTerrain(rng.pick(&[1, 1, 2, 3]));
        let grid = NavGrid::from_fn(UVec2::splat(9), terrain).unwrap();
        let grid =
            grid.with_layout(rng.pick(&[Layout::Square, Layout::Isometric, Layout::HexOddRows]));
        let (mover, radius) = (rng.pick(&MOVERS), rng.pick(&[0.0, 0.2, 0.6]));
        let _note = OnFailure(|| format!("{mover:?} of radius {radius} on {:?}", grid.layout()));
        let mut game = Game::on(with_mud_at(0.5, grid.clone()))
            .with_physics()
            .single_threaded();
        game.insert_resource(StepClock::every(STEP));
        game.set_frame(rng.pick(&[FRAME, FRAME * 3.0]));
        game.init_resource::<Announced>();
        game.add_observer(|on: On<TerrainReached>, mut announced: ResMut<Announced>| {
            announced.0.entry(on.entity).or_default().push(on.terrain);
        });
        let mut agents = [(2, 2), (2, 6), (6, 2), (6, 6)].map(|start| {
            let agent = mover.spawn(&mut game, grid.cell_centre(IVec2::from(start)));
            game.get_mut::<NavAgent>(agent).unwrap().radius = radius;
            let goal = 8 - IVec2::from(start);
            game.insert(agent, PathRequest::to(goal));
            (agent, None)
        });
        let well_inside = |point: Vec3| {
            let [first, others @ ..] = [Vec3::X, Vec3::Y, Vec3::NEG_X, Vec3::NEG_Y]
                .map(|side| grid.terrain(grid.cell_at(point + side * 0.03)?));
            first.filter(|_| others == [first; 3])
        };
        for frame in 0..120 {
            let earlier = game.resource::<Announced>().0.clone();
            game.step();
            for (agent, last) in &mut agents {
                let Some(terrain) = well_inside(game.position(*agent)) else {
                    continue;
                };
                if last.replace(terrain).is_some_and(|last| last != terrain) {
                    let index = earlier
                        .get(agent)
                        .and_then(|all| all.iter().position(|&it| it == terrain));
                    let Some(index) = index else {
                        panic!(
                            "on frame {frame} it is at {}, after {earlier:?}",
                            game.position(*agent)
                        );
                    };
                    game.resource_mut::<Announced>()
                        .0
                        .get_mut(agent)
                        .unwrap()
                        .remove(index);
                }
            }
        }
    });
}
