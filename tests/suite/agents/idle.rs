//! Agents that have no request: what is a wall to them, and that they cost nothing.

use bevy::prelude::*;
use bevy_navgraph::prelude::*;

use crate::support::app::{Game, centre};

const WATER: NavTerrain = NavTerrain(2);
const BOAT: ProfileId = ProfileId(1);

/// A map on which the default profile cannot swim, and boats cannot land.
fn coast(rows: &str) -> Game {
    let mut game = Game::from_ascii(rows);
    let walker = NavProfile::default().without(WATER);
    let boat = NavProfile::impassable().with_cost(WATER, 1.0).unwrap();
    let mut nav = game.nav_mut();
    nav.set_profile(ProfileId::DEFAULT, walker).unwrap();
    nav.set_profile(BOAT, boat).unwrap();
    game
}

fn spawn_idle(game: &mut Game, radius: f32, position: Vec3) -> Entity {
    let agent = NavAgent::new(9.0).with_radius(radius);
    let id = game
        .spawn((agent, Transform::from_translation(position)))
        .id();
    game.steps(30);
    id
}

fn is_afloat(game: &Game, agent: Entity) -> bool {
    let grid = game.nav().grid().unwrap();
    grid.terrain(grid.cell_at(game.position(agent)).unwrap()) == Some(WATER)
}

#[test]
fn a_resting_boat_keeps_the_profile_of_its_last_request() {
    let mut game = coast("222..");
    let boat = spawn_idle(&mut game, 0.0, centre(0, 0));
    game.insert(boat, PathRequest::to(ivec2(2, 0)).with_profile(BOAT));
    game.walk(boat);
    game.set_terrain(2, 0, NavTerrain::OPEN);
    game.steps(30);
    assert_eq!(game.position(boat), centre(1, 0));
}

#[test]
fn an_agent_stays_afloat_until_it_is_told_that_it_cannot_swim() {
    let mut game = coast("22..");
    let agent = spawn_idle(&mut game, 0.0, centre(0, 0));
    assert_eq!(game.position(agent), centre(0, 0));
    game.insert(agent, PathRequest::to(ivec2(3, 0)));
    game.walk(agent);
    assert_eq!(game.position(agent), centre(3, 0));
}

#[test]
fn a_boat_with_no_request_that_brushes_the_shore_stays_afloat() {
    let mut game = coast("22..");
    let boat = spawn_idle(&mut game, 0.4, vec3(1.9, 0.5, 0.0));
    assert!(is_afloat(&game, boat));
}

#[test]
fn a_boat_with_no_request_leaves_an_obstacle_by_water() {
    let mut game = coast("22..");
    let boat = spawn_idle(&mut game, 0.0, centre(1, 0));
    let rock = NavObstacle::new(Circle::new(0.3));
    game.spawn((rock, Transform::from_translation(centre(1, 0))));
    game.steps(30);
    assert_eq!(game.position(boat), centre(0, 0));
}

#[test]
fn idle_agents_are_not_looked_at_until_something_disturbs_them() {
    let mut game = Game::on(NavGrid::new(uvec2(20, 20)).unwrap());
    let parent = game.spawn(Transform::default()).id();
    let agents = [2, 6, 10, 14].map(|x| spawn_idle(&mut game, 0.3, centre(x, 5)));
    game.insert(agents[1], ChildOf(parent));
    game.insert(agents[2], Avoidance::default());
    game.insert(agents[3], Stepping::default());
    let assert_at_rest = |game: &mut Game| {
        game.steps(60);
        let before = game.stats().agents_updated;
        game.steps(40);
        assert_eq!(game.stats().agents_updated, before);
    };
    assert_at_rest(&mut game);

    game.nav_mut()
        .fill(ivec2(0, 5), ivec2(19, 5), NavTerrain::BLOCKED)
        .unwrap();
    assert_at_rest(&mut game);
    assert!(
        agents
            .iter()
            .all(|&agent| !game.is_wall(game.position(agent)))
    );

    let into_wall = centre(6, 5) - game.position(agents[1]);
    game.set_position(parent, into_wall);
    assert_at_rest(&mut game);
    assert!(!game.is_wall(game.position(agents[1]) + into_wall));
}

#[test]
fn an_idle_crowd_wakes_for_one_who_must_get_through() {
    for steps in [false, true] {
        let mut game = Game::from_ascii("........../#####.####");
        let [idle, walker] = [5, 0].map(|x| spawn_idle(&mut game, 0.4, centre(x, 1)));
        for agent in [idle, walker] {
            match steps {
                true => game.insert(agent, Stepping::default()),
                false => game.insert(agent, Avoidance::default()),
            }
        }
        game.steps(60);
        game.insert(walker, PathRequest::to(ivec2(7, 1)));
        game.run_until(|game| {
            assert!(game.position(idle).distance(game.position(walker)) > 0.6);
            game.status(walker) == Some(PathStatus::Arrived)
        });
    }
}
