//! Keeping one agent's place on a map that moves under it.

use bevy::{math::Affine3A, prelude::*};

use super::transform_sync::TransformSync;
use crate::model::{Shift, nearest_on_segment};

/// Where an agent's map and its parent now lie.
#[derive(Clone, Copy)]
pub(super) struct Carriage {
    pub to_world: Shift,
    pub parent_frame: Option<Affine3A>,
    /// Whether it goes where the map does. One that the game has put beside the map stays there.
    pub is_aboard: bool,
    /// A longer move than this is a teleport.
    pub stride: f32,
    /// How far the game was asked to move it on the last frame, if the game moves it.
    pub walk: Option<Vec3>,
}

/// Tells whether the game's own moves of an agent allow for the map's.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct CarriedBy {
    is_game: bool,
    /// How far the game last moved it over the map, as that is drawn.
    last_move: Vec2,
}

impl CarriedBy {
    /// Of two readings of the game's move, without and with the map's own, returns whether the second
    /// is the likelier. A body moves by something between what it last did and what it was asked to,
    /// and while both readings fit that, and neither exactly, the game is taken to do as it did before.
    fn is_game(&mut self, moves: [Vec2; 2], walk: Option<Vec2>) -> bool {
        let expected = walk.map_or([Vec2::ZERO; 2], |walk| [self.last_move, walk]);
        let [by_plugin, by_game] = moves.map(|moved| {
            let moved = moved.as_dvec2();
            nearest_on_segment(expected.map(|end| end.as_dvec2()), moved).distance(moved) as f32
        });
        let shift = moves[0].distance(moves[1]);
        let was_asked_for =
            |moved: Vec2| walk.is_some_and(|walk| walk.distance(moved) < shift * 1e-3);
        if moves.into_iter().any(was_asked_for) {
            self.is_game = was_asked_for(moves[1]);
        } else if (by_plugin - by_game).abs() > shift / 2.0 {
            self.is_game = by_game < by_plugin;
        }
        self.last_move = moves[usize::from(self.is_game)];
        self.is_game
    }
}

impl TransformSync {
    /// Moves the entity with its map, unless its parent or the game already has. What else the game
    /// has done to it is left for the next read to find.
    pub fn carry(&mut self, mut transform: Mut<Transform>, carriage: Carriage) {
        let Carriage { to_world, .. } = carriage;
        let has_parent_moved = self.parent_frame != carriage.parent_frame;
        // The first has only the game's own move in it.
        let if_uncarried = self.position(&transform);
        self.parent_frame = carriage.parent_frame;
        self.offset = to_world.offset;
        let if_carried = self.position(&transform);
        let Some(last) = (self.last_seen)
            .filter(|last| carriage.is_aboard && last.is_finite() && if_carried.is_finite())
        else {
            return;
        };

        let (plane, rounding) = (to_world.plane, to_world.rounding(last));
        let flat = |point| plane.to_map(point).0;
        let moves = [if_uncarried, if_carried].map(|point| flat(point - last));
        let shift = if_uncarried.distance(if_carried);
        let is_where_game_means = if if_uncarried == last {
            self.carried_by.last_move = Vec2::ZERO;
            false
        } else if moves[0].length().min(moves[1].length()) > carriage.stride {
            // A teleport is to a point of the world as it now is.
            true
        } else if moves[0] == moves[1] {
            // The map has only risen or sunk.
            if_carried.distance(last) < shift / 2.0
        } else {
            !has_parent_moved && self.carried_by.is_game(moves, carriage.walk.map(flat))
        };
        let (position, noise) = match is_where_game_means {
            true => (if_carried, rounding),
            false => (if_uncarried, 0.0),
        };

        let (moved, rise) = plane.to_map(position - last);
        let (has_moved, has_risen) = (moved.length() > noise, rise.abs() > noise);
        let choose = |has_changed: [bool; 2], changed: Vec3, unchanged: Vec3| {
            let [across, up] = has_changed.map(|it| if it { changed } else { unchanged });
            plane.to_world(flat(across), plane.to_map(up).1)
        };
        // Going by where it is on the map keeps rounding from building up.
        let kept = plane.to_world(flat(self.on_map()), plane.to_map(last).1);
        let target = choose([has_moved, has_risen], position, kept);
        let is_plugins_move = !is_where_game_means && self.parent_frame.is_none();
        if is_plugins_move || !target.abs_diff_eq(if_carried, rounding) {
            self.place(&mut transform, target);
        }
        self.last_seen = Some(choose(
            [has_moved, has_risen],
            last,
            self.position(&transform),
        ));
    }
}
