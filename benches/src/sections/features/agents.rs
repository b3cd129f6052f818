//! Each way that agents move, among obstacles that move too.

use bevy::prelude::*;
use bevy_navgraph::prelude::*;

use super::{Site, block, centre, playing};
use crate::harness::Result;

const AGENTS: usize = 200;
const OBSTACLES: usize = 5;
const FRAMES: usize = 60;

pub fn time(site: &Site) -> Result {
    let walker = NavAgent::new(4.0).with_radius(0.35);
    let goal = |number: usize| PathRequest::to(site.spots[number % site.spots.len()]).or_nearest();
    play(
        site,
        "200 agents, and 5 obstacles that move",
        |number, _| (walker, goal(number)),
    )?;
    play(site, "… with `Avoidance`", |number, _| {
        (walker, goal(number), Avoidance::default())
    })?;
    play(site, "… with `Stepping`", |number, _| {
        (walker, goal(number), Stepping::default())
    })?;
    play(site, "… with momentum and `Facing`", |number, _| {
        let car = walker.with_acceleration(8.0).with_turn_rate(4.0);
        (car, goal(number), Facing::default())
    })?;
    play(site, "… that `follow` an obstacle", |_, obstacle| {
        (walker, PathRequest::follow(obstacle).within(2.0))
    })
}

/// `agent` is told its number, and one of the obstacles.
fn play<B: Bundle>(
    site: &Site,
    feature: &'static str,
    agent: impl Fn(usize, Entity) -> B,
) -> Result {
    let at = |cell| Transform::from_translation(centre(cell).extend(0.0));
    let homes = block(site.trips[0].start, 15).filter(|&cell| site.board.cost_at(cell) > 0);
    let homes: Vec<_> = homes.take(AGENTS).collect();
    if homes.len() < AGENTS {
        return Err(format!("there is room for only {} agents", homes.len()).into());
    }
    playing::both_ways(site, feature, |game| {
        game.settle_on(site.ready.clone());
        let world = game.app.world_mut();
        let rock = |&cell| {
            world
                .spawn((NavObstacle::new(Circle::new(0.8)), at(cell)))
                .id()
        };
        let rocks: Vec<_> = site.spots[..OBSTACLES].iter().map(rock).collect();
        for (number, &home) in homes.iter().enumerate() {
            world.spawn((at(home), agent(number, rocks[number % OBSTACLES])));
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
