//! What a game does to where its grid lies.

use bevy::prelude::*;
use bevy_navgraph::prelude::*;

use super::level::SIZE;
use crate::support::{app::Game, rng::TestRng};

#[derive(Clone, Copy, Debug)]
pub struct Streaming {
    /// Whether a margin of wall round the level keeps changing its width.
    slides: bool,
    /// Whether the grid moves on every frame. Only the plugin moves the agents with it.
    sails: bool,
}

impl Streaming {
    pub fn draw(rng: &mut TestRng) -> Self {
        Self {
            slides: rng.chance(0.25),
            sails: rng.chance(0.25),
        }
    }

    pub fn play_frame(self, game: &mut Game, frame: usize) {
        let Some(grid) = game.nav().grid().filter(|_| frame > 0) else {
            return;
        };
        let (origin, plane) = (grid.origin(), grid.plane());
        if self.slides && frame.is_multiple_of(7) {
            let margin = ivec2(frame as i32 % 5, frame as i32 % 3);
            let size = (SIZE + margin + margin.yx()).as_uvec2();
            game.nav_mut()
                .set_cells(-margin, size, |_| NavTerrain::BLOCKED)
                .unwrap();
        }
        if self.sails {
            let shift = plane.to_world(vec2(0.25, -0.125), 0.0);
            game.nav_mut().set_origin(origin + shift).unwrap();
            let mut cargo =
                game.query_filtered::<&mut Transform, (Without<NavAgent>, Without<ChildOf>)>();
            for mut transform in cargo.iter_mut(game) {
                transform.translation += shift;
            }
        }
    }
}
