//! Saving an agent in a scene, and loading it again.

use bevy::prelude::*;

use super::{
    case::{DELAYS, for_each_case},
    movers::Feature,
};
use crate::support::{
    app::Game,
    saving::{FORMATS, Format},
};

/// Replaces `entity` with one that has only its reflected components, each read back from text.
pub fn save_and_load(world: &mut World, entity: Entity) -> Entity {
    let text = Format::Ron.save_entity(world, entity, default());
    world.despawn(entity);
    Format::Ron.load(&text, world)[&entity]
}

#[test]
fn a_game_that_is_saved_on_the_way_goes_on_in_another_app() {
    for format in FORMATS {
        for_each_case(
            &DELAYS[1..],
            "......./.#####./.#...#.",
            ivec2(0, 0),
            |case| {
                case.set_off(ivec2(6, 0), 3);
                let text = format.save(&case.game);
                case.game = Game::with_plugin(default())
                    .with_physics()
                    .single_threaded();
                case.agent = format.load(&text, &mut case.game)[&case.agent];
                if case.mover.has(Feature::Stepping) {
                    // One that was sliding is put on the cell at one end of its slide.
                    let saved_at = case.position();
                    case.game.step();
                    assert!(case.position().distance(saved_at) <= 0.75);
                }
                case.assert_arrives(ivec2(6, 0));
            },
        );
    }
}
