//! Agents on grids that slide, grow and move in the world.

mod decks;
mod slides;

use bevy::prelude::*;
use bevy_navgraph::prelude::*;

use super::behaviour::{
    maps::{MAPS, MapKind},
    movers::{MOVERS, Mover, STEP},
};
use crate::support::{
    OnFailure,
    app::{Game, delayed},
};

/// A walk from [`START`] to [`GOAL`] bends round the wall.
const HALL: &str = "............/.....#....../.....#....../.....#......";
const START: IVec2 = ivec2(0, 0);
const GOAL: IVec2 = ivec2(11, 0);

/// Longer than any agent takes to cross the hall.
const FRAMES: usize = 170;

#[derive(Clone, Copy)]
struct Setup {
    map: &'static dyn MapKind,
    mover: Mover,
}

/// Runs `test` for every kind of grid and way of moving.
fn for_each_setup(mut test: impl FnMut(Setup)) {
    for (name, map) in MAPS {
        for mover in MOVERS
            .into_iter()
            .filter(|_| map.build(".").grid().is_some())
        {
            let _note = OnFailure(|| format!("{name}, {mover:?}"));
            test(Setup { map, mover });
        }
    }
}

impl Setup {
    /// Runs `test` for every way of moving, on a square grid.
    fn for_each_mover(mut test: impl FnMut(Self)) {
        for mover in MOVERS {
            let _note = OnFailure(|| format!("{mover:?}"));
            test(Self {
                map: MAPS[0].1,
                mover,
            });
        }
    }

    /// A game in lockstep on [`HALL`], with an idle agent at [`START`].
    fn game(self) -> (Game, Entity) {
        let game = Game::on(self.map.build(HALL)).executing(delayed(2));
        let mut game = game.with_physics().single_threaded();
        game.insert_resource(StepClock::every(STEP));
        let agent = self.mover.spawn(&mut game, self.map.centre(START));
        (game, agent)
    }
}

/// Each way to ask for [`GOAL`].
#[derive(Clone, Copy, Debug)]
enum Errand {
    Cell,
    Point,
    AnyOf,
    Field,
    Target,
    Horde,
    Via,
    Walk,
}

const ERRANDS: [Errand; 8] = [
    Errand::Cell,
    Errand::Point,
    Errand::AnyOf,
    Errand::Field,
    Errand::Target,
    Errand::Horde,
    Errand::Via,
    Errand::Walk,
];

impl Errand {
    /// Gives `agent` its request. Returns the entity that it follows, if it follows one.
    fn give(self, game: &mut Game, agent: Entity) -> Option<Entity> {
        let grid = game.nav().grid().unwrap();
        let [start, post, point] = [START, ivec2(5, 3), GOAL].map(|cell| grid.cell_centre(cell));
        let target = matches!(self, Self::Target | Self::Horde)
            .then(|| game.spawn(Transform::from_translation(point)).id());
        let request = match (self, target) {
            (Self::Horde, Some(target)) => {
                PathRequest::along(game.spawn(FlowField::follow(target)).id())
            }
            (_, Some(target)) => PathRequest::follow(target),
            (Self::Cell, _) => PathRequest::to(GOAL),
            (Self::AnyOf, _) => PathRequest::to(Goal::any_of([GOAL, GOAL + IVec2::Y])),
            (Self::Field, _) => PathRequest::along(game.spawn(FlowField::to(point)).id()),
            (Self::Via, _) => PathRequest::to(point).via([post]),
            (Self::Walk, _) => {
                PathRequest::walk(game.nav().find_path(start, point, &default()).unwrap())
            }
            _ => PathRequest::to(point),
        };
        game.insert(agent, request);
        target
    }
}
