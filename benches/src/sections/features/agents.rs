//! Each way that agents move, among obstacles that move too.

use std::hint::black_box;

use bevy::prelude::*;
use bevy_navgraph::prelude::*;

use super::{Fixture, cells_around, centre, in_game};
use crate::harness::Result;

const AGENTS: usize = 200;
const OBSTACLES: usize = 5;
const FRAMES: usize = 60;
const TAG: u32 = 1;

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
    let posts = |number: usize| [1, 2, 3].map(|post| goal(number + post).goal.places()[0]);
    play(
        fixture,
        "… on patrol, with `via`, `looping` and `smoothed`",
        |number, _| (walker, goal(number).via(posts(number)).looping().smoothed()),
    )?;
    let trip = fixture.trips[0];
    let given = fixture.ready.find_path(trip.start, trip.goal, &default())?;
    play(fixture, "… that `walk` a given path", |_, _| {
        (walker, PathRequest::walk(given.clone()))
    })?;
    let slow = NavProfile::default().with_speed(NavTerrain::OPEN, 0.5)?;
    let slow_down = |world: &mut World| {
        Ok(world
            .resource_mut::<NavGraph>()
            .set_profile(ProfileId::DEFAULT, slow.clone())?)
    };
    play_after(
        fixture,
        "… on ground `with_speed`",
        slow_down,
        |number, _| (walker, goal(number)),
    )?;
    let observe = |world: &mut World| {
        world.add_observer(|reached: On<TerrainReached>| _ = black_box(reached.terrain));
        Ok(())
    };
    play_after(
        fixture,
        "… with an observer of `TerrainReached`",
        observe,
        |number, _| (walker, goal(number)),
    )?;
    let add_link = |world: &mut World| {
        world.add_observer(|reached: On<LinkReached>| assert_eq!(reached.tag, TAG));
        let link = NavLink::new(trip.start, trip.middle, 1.0).with_tag(TAG);
        world.resource_mut::<NavGraph>().add_link(link)?;
        Ok(())
    };
    play_after(
        fixture,
        "… and a link `with_tag`",
        add_link,
        |number, _| (walker, goal(number)),
    )?;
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
    play_after(fixture, feature, |_| Ok(()), agent)
}

/// [`play`], in a game that `set_up` has changed.
fn play_after<B: Bundle>(
    fixture: &Fixture,
    feature: &'static str,
    set_up: impl Fn(&mut World) -> Result,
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
        set_up(world)?;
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
