//! The rules of turns and fights, in the same games.

use bevy::prelude::*;
use bevy_navgraph::prelude::*;

use super::{
    level::Ground,
    scenario::{Reach, Scenario, Unit},
};
use crate::{
    agents::behaviour::movers::STEP,
    support::{
        OnFailure,
        app::{ARRIVED, Game, NavEvent, delayed},
        rng::{TestRng, for_seeds},
    },
};

const MAX_SECONDS: f32 = 20.0;

/// What all the units of one game are held to.
#[derive(Debug)]
struct Rules {
    allies: Vec<Vec3>,
    zones: Vec<Vec3>,
    range: f32,
    in_sight: bool,
    /// Whether all go in formation to the first unit's goal.
    in_formation: bool,
}

impl Rules {
    fn draw(rng: &mut TestRng, scenario: &Scenario, ground: &Ground) -> Self {
        let mut places = || {
            let cells = (0..rng.pick(&[0, 6, 20])).map(|_| scenario.level.any_cell(rng));
            let is_free = |cell: &GridCell| scenario.units.iter().all(|unit| unit.start != *cell);
            Vec::from_iter(cells.filter(is_free).map(|cell| ground.centre(cell)))
        };
        Self {
            allies: places(),
            zones: places(),
            range: rng.pick(&[3.0, 6.5, f32::INFINITY, f32::INFINITY]),
            in_sight: rng.chance(0.5),
            in_formation: rng.chance(0.25),
        }
    }

    fn traveller(&self) -> Traveller {
        Traveller::default()
            .not_ending_on(self.allies.clone())
            .stopping_at(self.zones.clone())
    }

    fn goals(&self, scenario: &Scenario, ground: &Ground, nav: &NavGraph) -> Vec<Goal> {
        let place = |unit: &Unit| ground.centre(unit.errand.places[0]);
        let starts = Vec::from_iter(scenario.units.iter().map(|unit| ground.centre(unit.start)));
        let (group, goal) = (
            self.traveller().with_radius(0.4),
            Goal::at(place(&scenario.units[0])),
        );
        if self.in_formation
            && let Ok(places) = nav.navigator(&group).formation(&starts, goal)
        {
            return places.into_iter().map(Goal::at).collect();
        }
        let goal = |unit: &Unit| match (unit.errand.reach, self.in_sight) {
            (Reach::Within(range), true) => Goal::at(place(unit)).within(range * 2.0).in_sight(),
            (_, true) => Goal::at(place(unit)).in_sight(),
            (reach, false) => reach.apply(Goal::at(place(unit))),
        };
        scenario.units.iter().map(goal).collect()
    }
}

#[test]
fn agents_keep_to_their_ranges_allies_zones_and_sight() {
    hold_to_rules(60, Scenario::draw);
}

#[test]
fn they_do_so_on_a_mesh_too() {
    hold_to_rules(20, Scenario::draw_on_mesh);
}

fn hold_to_rules(seeds: u64, draw: fn(&mut TestRng) -> Scenario) {
    for_seeds(seeds, |rng| {
        let scenario = draw(rng);
        let ground = scenario.level.lay_out();
        let rules = Rules::draw(rng, &scenario, &ground);
        let _note = OnFailure(|| format!("{rules:?}\n{scenario:?}"));
        let game = Game::on(ground.build()).executing(delayed(scenario.delay));
        let mut game = game.with_physics().single_threaded();
        game.set_frame(scenario.frames_a_second.recip());
        game.insert_resource(StepClock::every(STEP));
        let mut under_way = Vec::new();
        for (unit, goal) in scenario
            .units
            .iter()
            .zip(rules.goals(&scenario, &ground, game.nav()))
        {
            let agent = unit.mover.spawn(&mut game, ground.centre(unit.start));
            game.get_mut::<NavAgent>(agent).unwrap().radius = unit.radius.min(0.4);
            let request = PathRequest::to(goal.clone())
                .with_range(rules.range)
                .or_nearest();
            game.insert(agent, request.with_traveller(rules.traveller()));
            under_way.push((agent, unit, goal));
        }
        for _ in 0..(MAX_SECONDS * scenario.frames_a_second) as usize {
            game.step();
            under_way.retain(|(agent, unit, goal)| goes_on(&game, &rules, *agent, unit, goal));
            if under_way.is_empty() {
                break;
            }
        }
        for (agent, unit, _) in under_way {
            let tells = |event: &NavEvent| matches!(event, NavEvent::Stuck | NavEvent::Failed(_));
            assert!(
                game.events(agent).iter().any(tells),
                "it stalls in silence: {unit:?}"
            );
        }
    });
}

/// Checks an agent after a frame, and returns whether it has yet to arrive.
fn goes_on(game: &Game, rules: &Rules, agent: Entity, unit: &Unit, goal: &Goal) -> bool {
    let position = game.position(agent);
    let _note = OnFailure(|| format!("at {position} after {:?}: {unit:?}", game.events(agent)));
    let is_on = |places: &[Vec3], point: Vec3| places.iter().any(|at| at.distance(point) < 0.25);
    if let Some(path) = game.path(agent) {
        let end = path.points()[path.points().len() - 1];
        assert!(
            path.cost() <= rules.range * 1.001 && !is_on(&rules.allies, end),
            "{path:?}"
        );
        let mut bends = path.points().iter().skip(1);
        let is_passed =
            |&bend: &Vec3| bend.distance(end).min(bend.distance(path.points()[0])) > 0.9;
        assert!(
            bends.all(|bend| !is_passed(bend) || !is_on(&rules.zones, *bend)),
            "{path:?}"
        );
    }
    if game.status(agent) != Some(PathStatus::Arrived) {
        return true;
    }
    assert!(!is_on(&rules.allies, position), "it ends on an ally");
    if game.events(agent).contains(&ARRIVED) && *goal == goal.clone().in_sight() {
        let sees = game
            .nav()
            .navigator(&default())
            .line_of_sight(position, goal.places()[0]);
        assert_eq!(sees, Ok(true), "it does not see {goal:?}");
    }
    false
}
