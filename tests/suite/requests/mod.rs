//! `PathRequest`, from its insertion to its result.

mod edits;
mod errors;
mod flow_fields;
mod frame_budget;
mod hordes;
mod lifecycle;
mod lockstep;
mod maps;
mod observers;
mod posts;
mod public_data;
mod pursuit;
mod repathing;
mod scheduling;

use bevy::prelude::*;
use bevy_navgraph::prelude::*;

use crate::support::app::{Game, ascii_grid};

/// A game with a completed request along the bottom row.
fn with_result(rows: &str) -> (Game, Entity) {
    let grid = ascii_grid(rows).with_neighbourhood(Neighbourhood::Four);
    let goal = ivec2(grid.size().x as i32 - 1, 0);
    let mut game = Game::on(grid);
    let requester = game.spawn(PathRequest::between(IVec2::ZERO, goal)).id();
    game.wait_for_result(requester);
    (game, requester)
}
