//! Each way that agents move, among obstacles that move too.

use bevy::prelude::*;
use bevy_navgraph::prelude::*;

use super::{Fixture, cells_around, centre, in_game};
use crate::harness::Result;

const AGENTS: usize = 200;
const OBSTACLES: usize = 5;
const FRAMES: usize = 60;

pub fn time(fixture: &Fixture) -> Result {
    let walker = NavAgent::new(4.0).with_radius(0.35);
    let goal = |number: usize| {
        PathRequest::to(fixture.sample_cells[number % fixture.sample_cells.len()]).or_nearest()
    };
    play(
        fixture,
        "200 agents, and 5 obstacles that move",
        |number, _| (walker, goal(number)),
    )?;
    play(fixture, "… with `Avoidance`", |number, _| {
        (walker, goal(number), Avoidance::default())
    })?;
    play(fixture, "… with `Stepping`", |number, _| {
        (walker, goal(number), Stepping::default())
    })?;
    play(fixture, "… with momentum and `Facing`", |number, _| {
        let car = walker.with_acceleration(8.0).with_turn_rate(4.0);
        (car, goal(number), Facing::default())
    })?;
    play(fixture, "… that `follow` an obstacle", |_, obstacle| {
        (walker, PathRequest::follow(obstacle).within(2.0))
    })
}

/// `agent` makes an agent's components from its number and one of the obstacles.
fn play<B: Bundle>(
    fixture: &Fixture,
    feature: &'static str,
    agent: impl Fn(usize, Entity) -> B,
) -> Result {
    let at = |cell| Transform::from_translation(centre(cell).extend(0.0));
    let starts =
        cells_around(fixture.trips[0].start, 15).filter(|&cell| fixture.map.cost_at(cell) > 0);
    let starts: Vec<_> = starts.take(AGENTS).collect();
    if starts.len() < AGENTS {
        return Err(format!("there is room for only {} agents", starts.len()).into());
    }
    in_game::in_both_modes(fixture, feature, |game| {
        game.insert_map(fixture.ready.clone());
        let world = game.app.world_mut();
        let rock = |&cell| {
            world
                .spawn((NavObstacle::new(Circle::new(0.8)), at(cell)))
                .id()
        };
        let rocks: Vec<_> = fixture.sample_cells[..OBSTACLES].iter().map(rock).collect();
        for (number, &start) in starts.iter().enumerate() {
            world.spawn((at(start), agent(number, rocks[number % OBSTACLES])));
        }
        game.play(FRAMES, |world| {
            for &rock in &rocks {
                world
                    .get_mut::<Transform>(rock)
                    .expect("it was spawned with one")
                    .translation
                    .x += 0.05;
            }
        })
    })
}
