//! Running a scenario, and recording every frame.

use bevy::prelude::*;
use bevy_navgraph::prelude::*;

use super::{
    checks::Judge,
    level::Ground,
    scenario::{Errand, Scenario, Source},
};
use crate::{
    agents::behaviour::movers::STEP,
    support::app::{Game, NavEvent, delayed},
};

/// Several times what the longest walk takes, with an agent's patience on top.
const MAX_SECONDS: f32 = 20.0;

#[derive(Clone, Copy, PartialEq)]
pub enum Markers {
    None,
    /// An empty component comes and goes on some of the entities.
    Some,
}

#[derive(Component)]
struct Selected;

/// Who has been sent `Arrived` or `Stuck` on this frame, in order.
#[derive(Resource, Default)]
struct Notified(Vec<Entity>);

#[derive(Debug, PartialEq)]
pub struct Frame {
    positions: Vec<Vec3>,
    /// Each unit's new events.
    events: Vec<Vec<NavEvent>>,
    /// [`Notified`], as indexes of units.
    order: Vec<usize>,
}

/// Plays until all have arrived or the time is up, and panics if a promise is broken.
pub fn play(scenario: &Scenario, markers: Markers) -> Vec<Frame> {
    let ground = scenario.level.lay_out();
    let (mut game, agents) = set_up(scenario, &ground);
    let (mut frames, mut seen) = (Vec::new(), vec![0; agents.len()]);
    let mut door = None;
    for frame in 0..(MAX_SECONDS * scenario.frames_a_second) as usize {
        scenario.streaming.play_frame(&mut game, frame);
        scenario.itinerary.play_frame(&mut game, &agents, frame);
        if let Some(period) = scenario.door_period {
            let is_shut = (frame as f32 / scenario.frames_a_second / period) as u32 % 2 == 1;
            set_door(&mut game, &ground, &mut door, is_shut);
        }
        if markers == Markers::Some && frame % 5 == 0 {
            let mut agent = game.entity_mut(agents[frame / 5 * 7 % agents.len()]);
            if agent.take::<Selected>().is_none() {
                agent.insert(Selected);
            }
        }
        game.step();

        let events: Vec<_> = (agents.iter().zip(&mut seen))
            .map(|(&agent, seen)| {
                let new = game.events(agent)[*seen..].to_vec();
                *seen += new.len();
                new
            })
            .collect();
        let judge = Judge {
            scenario,
            ground: &ground,
            game: &game,
            agents: &agents,
        };
        judge.check_frame(&events);
        if let Some(Frame { positions, .. }) = frames.last() {
            judge.check_crosses_no_edge(positions);
        }
        let notified = std::mem::take(&mut game.resource_mut::<Notified>().0);
        let index_of = |entity| agents.iter().position(|&agent| agent == entity);
        frames.push(Frame {
            positions: agents
                .iter()
                .map(|&agent| ground.position_in(&game, agent))
                .collect(),
            events,
            order: notified.into_iter().filter_map(index_of).collect(),
        });
        let has_ended = |&agent: &Entity| match game.status(agent) {
            Some(PathStatus::Failed(_)) => scenario.door_period.is_none(),
            status => {
                status == Some(PathStatus::Arrived)
                    || scenario.itinerary.has_done_a_lap(&game, agent)
            }
        };
        if agents.iter().all(has_ended) {
            break;
        }
    }
    Judge {
        scenario,
        ground: &ground,
        game: &game,
        agents: &agents,
    }
    .check_none_is_silent();
    frames
}

fn set_up(scenario: &Scenario, ground: &Ground) -> (Game, Vec<Entity>) {
    let game = Game::on(ground.without_links()).executing(delayed(scenario.delay));
    let mut game = game.with_physics().single_threaded();
    game.set_frame(scenario.frames_a_second.recip());
    game.insert_resource(StepClock::every(STEP));
    game.init_resource::<Notified>();
    game.add_observer(|on: On<Arrived>, mut notified: ResMut<Notified>| notified.0.push(on.entity));
    game.add_observer(|on: On<Stuck>, mut notified: ResMut<Notified>| notified.0.push(on.entity));
    let tags = ground.add_links(&mut game.nav_mut());
    game.add_observer(move |on: On<LinkReached>| assert!(tags.contains(&(on.link, on.tag))));
    scenario.itinerary.set_up(&mut game, ground);
    let mut requests: Vec<(&Errand, PathRequest)> = Vec::new();
    let mut agents = Vec::new();
    for unit in &scenario.units {
        let known = requests.iter().find(|(errand, _)| **errand == unit.errand);
        let request = match known {
            Some((_, request)) => request.clone(),
            None => request_for(&mut game, ground, &unit.errand),
        };
        requests.push((&unit.errand, request.clone()));
        let agent = unit.mover.spawn(&mut game, ground.centre(unit.start));
        game.get_mut::<NavAgent>(agent).unwrap().radius = unit.radius;
        let request = scenario.itinerary.apply(&game, ground, unit, request);
        game.insert(agent, request);
        if unit.carries_obstacle {
            game.spawn((NavObstacle::new(Circle::new(0.3)), ChildOf(agent)));
        }
        agents.push(agent);
    }
    (game, agents)
}

fn request_for(game: &mut Game, ground: &Ground, errand: &Errand) -> PathRequest {
    let mut places = errand.places.iter().map(|&cell| ground.centre(cell));
    if errand.source == Source::Entity {
        let target = game.spawn(Transform::from_translation(places.next().unwrap()));
        let mut request = PathRequest::follow(target.id());
        request.goal = errand.reach.apply(request.goal);
        return request;
    }
    let goal = errand.reach.apply(Goal::any_of(places));
    match errand.source {
        Source::Field => PathRequest::along(game.spawn(FlowField::to(goal)).id()),
        _ => PathRequest::to(goal),
    }
}

/// The door is an obstacle, which every kind of map takes.
fn set_door(game: &mut Game, ground: &Ground, door: &mut Option<Entity>, is_shut: bool) {
    match (*door, is_shut) {
        (None, true) => {
            let at = Transform::from_translation(ground.door() + ground.offset_in(game));
            // On a mesh it must fill the doorway to close it.
            let radius = if game.nav().mesh().is_some() {
                0.55
            } else {
                0.3
            };
            *door = Some(game.spawn((NavObstacle::new(Circle::new(radius)), at)).id());
        }
        (Some(entity), false) => {
            game.despawn(entity);
            *door = None;
        }
        _ => {}
    }
}
