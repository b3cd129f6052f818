//! Agents on off-mesh links: stairs, jumps and teleporters.

use bevy::prelude::*;
use bevy_navgraph::{
    agents::{Held, LinkReached},
    prelude::*,
};

use crate::support::{
    app::{ARRIVED, EXECUTIONS, FRAME, Game, NavEvent, ascii_grid, centre, delayed},
    physics::spawn_body,
};

/// An agent that has just reached a link over a wall, from cell 1 to cell 5.
fn at_link(teleports: bool) -> (Game, Entity) {
    let mut grid = ascii_grid("..###...");
    let mut link = NavLink::new(ivec2(1, 0), ivec2(5, 0), 1.0);
    link.teleports = teleports;
    grid.add_link(link).unwrap();
    let mut game = Game::on(grid);
    let agent = game.spawn_agent(NavAgent::new(8.0), centre(0, 0), ivec2(7, 0));
    game.run_until(|game| game.events(agent).contains(&NavEvent::LinkReached));
    assert_eq!(game.position(agent), centre(1, 0));
    (game, agent)
}

#[test]
fn an_agent_climbs_stairs_and_keeps_its_height_above_the_floor() {
    for execution in EXECUTIONS {
        let grid = NavGrid::from_floors(uvec2(6, 1), 2, |_| NavTerrain::OPEN).unwrap();
        let mut grid = grid.with_floor_height(3.0).with_plane(NavPlane::XZ);
        let ends = [GridCell::new(1, 0, 0), GridCell::new(4, 0, 1)];
        let link = grid.add_link(NavLink::new(ends[0], ends[1], 1.0)).unwrap();
        let [from, to] = ends.map(|end| grid.cell_centre(end));
        let mut game = Game::on(grid).executing(execution);
        game.add_observer(move |on: On<LinkReached>| {
            assert_eq!((on.link, on.from, on.to), (link, from, to))
        });
        let agent = game.spawn_agent(
            NavAgent::new(8.0),
            vec3(0.5, 0.75, -0.5),
            GridCell::new(5, 0, 1),
        );
        let trajectory = game.walk(agent);
        assert!(trajectory.is_sorted_by(|a, b| a.y <= b.y && a.distance(*b) < 8.01 * FRAME));
        assert_eq!(trajectory.last(), Some(&vec3(5.5, 3.75, -0.5)));
        assert_eq!(
            game.events(agent),
            [NavEvent::Found, NavEvent::LinkReached, ARRIVED]
        );
    }
}

#[test]
fn a_teleporter_takes_one_frame_that_is_not_paused() {
    let (mut game, agent) = at_link(true);
    game.set_frame(0.0);
    game.steps(3);
    assert_eq!(game.position(agent), centre(1, 0));
    game.set_frame(FRAME);
    game.step();
    assert!(game.position(agent).x >= 5.5);
    assert!(game.get::<DesiredVelocity>(agent).unwrap().length() <= 8.01);
}

#[test]
fn a_repath_on_a_link_goes_on_from_its_far_end() {
    for delay in [0, 3] {
        let (game, agent) = at_link(false);
        let mut game = game.executing(delayed(delay));
        game.steps(10);
        game.insert(agent, PathRequest::to(ivec2(6, 0)));
        assert!(game.walk(agent).is_sorted_by(|a, b| a.x < b.x));
        assert_eq!(
            game.events(agent),
            [
                NavEvent::Found,
                NavEvent::LinkReached,
                NavEvent::Found,
                ARRIVED
            ]
        );
    }
}

#[test]
fn an_agent_does_not_cross_to_an_end_that_has_been_blocked() {
    for (teleports, frames) in [(true, 0), (false, 0), (false, 15)] {
        let (mut game, agent) = at_link(teleports);
        game.steps(frames);
        game.set_terrain(5, 0, NavTerrain::BLOCKED);
        game.steps(60);
        assert_eq!(game.position(agent), centre(1, 0));
        assert_eq!(
            game.status(agent),
            Some(PathStatus::Failed(PathError::Unreachable))
        );
        game.set_terrain(5, 0, NavTerrain::OPEN);
        game.walk(agent);
    }
}

#[test]
fn the_game_may_take_over_a_crossing() {
    for teleports in [false, true] {
        let (mut game, agent) = at_link(teleports);
        game.insert(agent, Held);
        for x in 1..=5 {
            game.set_position(agent, centre(x, 0));
            game.set_terrain(0, 0, NavTerrain(x as u8 % 2));
            game.steps(20);
            assert_eq!(game.position(agent), centre(x, 0));
        }
        game.entity_mut(agent).remove::<Held>();
        assert!(game.walk(agent).is_sorted_by(|a, b| a.x < b.x));
        assert_eq!(
            game.events(agent),
            [
                NavEvent::Found,
                NavEvent::LinkReached,
                NavEvent::Repathed,
                ARRIVED
            ]
        );
    }
}

#[test]
fn a_body_goes_up_and_down_stairs_and_through_teleporters() {
    for (top, teleports) in [(2, false), (5, false), (5, true)] {
        let mut grid = NavGrid::from_floors(uvec2(8, 1), 2, |_| NavTerrain::OPEN)
            .unwrap()
            .with_floor_height(3.0);
        let mut link = NavLink::new(ivec2(2, 0), GridCell::new(top, 0, 1), 1.0);
        link.teleports = teleports;
        grid.add_link(link).unwrap();
        let mut game = Game::on(grid);
        let [below, above] = [centre(0, 0).with_z(0.5), centre(7, 0).with_z(3.5)];
        let agent = spawn_body(&mut game, below, PathRequest::to(above), 1.0);
        for goal in [above, below] {
            game.insert(agent, PathRequest::to(goal));
            game.walk(agent);
            assert!(
                game.position(agent).distance(goal) < 0.15,
                "{}",
                game.position(agent)
            );
        }
        assert_eq!(
            game.events(agent),
            [NavEvent::Found, NavEvent::LinkReached, ARRIVED].repeat(2)
        );
    }
}
