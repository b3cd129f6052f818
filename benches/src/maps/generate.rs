//! Seeded square maps of the kinds in the public sets.

use bevy::prelude::*;
use rand::RngExt;

use super::{Board, Space, seeded};

const SIDES: [IVec2; 4] = [IVec2::X, IVec2::Y, IVec2::NEG_X, IVec2::NEG_Y];

/// Value noise from 0 to 1, with hills about `scale` cells apart.
fn hills(side: u32, scale: u32, seed: u64) -> impl Fn(IVec2) -> f32 {
    let (across, mut random) = ((side / scale + 2) as usize, seeded(seed));
    let heights: Vec<f32> = (0..across * across).map(|_| random.random()).collect();
    move |cell| {
        let at = cell.as_vec2() / scale as f32;
        let (first, part) = (at.y as usize * across + at.x as usize, at.fract());
        let ease = part * part * (3.0 - 2.0 * part);
        let along = |first: usize| heights[first].lerp(heights[first + 1], ease.x);
        along(first).lerp(along(first + across), ease.y)
    }
}

/// Each cell is a wall with this chance.
pub fn noise(side: u32, walls: f64) -> Board {
    let mut random = seeded(3);
    Board::from_fn(UVec2::splat(side), |_| u8::from(!random.random_bool(walls)))
}

/// Terrain from 1 to 5 in smooth patches, with no walls.
pub fn patches(side: u32) -> Board {
    let height = hills(side, 32, 4);
    Board::from_fn(UVec2::splat(side), |cell| {
        (height(cell) * 5.0).min(4.0) as u8 + 1
    })
}

/// The walls of a square board, with [`patches`] for its open ground.
pub fn with_patches(board: &Board) -> Board {
    let ground = patches(board.size.x);
    board.mapped(|cell, open| open * ground.cost_at(cell))
}

/// Ragged open ground, with masses of rock about `scale` cells apart. `rock` is from 0 to 1.
pub fn caves(side: u32, scale: u32, rock: f32) -> Board {
    let (broad, fine) = (hills(side, scale, scale.into()), hills(side, 6, 5));
    Board::from_fn(UVec2::splat(side), |cell| {
        u8::from(broad(cell) * 0.85 + fine(cell) * 0.15 > rock)
    })
}

/// Square rooms, with a door one cell wide in four walls out of five.
pub fn rooms(side: u32, room: i32) -> Board {
    let mut board = Board::from_fn(UVec2::splat(side), |cell| {
        u8::from((cell % room).min_element() > 0)
    });
    let mut random = seeded(6);
    for corner in board.cells().filter(|&cell| cell % room == IVec2::ZERO) {
        for along in [IVec2::X, IVec2::Y] {
            let door = board.node(corner + along * random.random_range(1..room));
            if door != 0 && random.random_bool(0.8) {
                board.set(door, 1);
            }
        }
    }
    board
}

/// A maze with no loops, dug depth first.
pub fn maze(side: u32, corridor: i32) -> Board {
    // The plan has a cell for each junction, at odd coordinates, and for each wall between two.
    let pitch = corridor + 1;
    let mut plan = Board::from_fn(UVec2::splat(side.div_ceil(pitch as u32) * 2), |_| 0);
    let (mut trail, mut random) = (vec![IVec2::ONE], seeded(7));
    plan.set(plan.node(IVec2::ONE), 1);
    while let Some(&here) = trail.last() {
        let is_undug = |way: &IVec2| {
            let node = plan.node(here + way * 2);
            node != 0 && !plan.is_open(node)
        };
        let ways: Vec<_> = SIDES.into_iter().filter(is_undug).collect();
        if ways.is_empty() {
            trail.pop();
            continue;
        }
        let way = ways[random.random_range(..ways.len())];
        plan.set(plan.node(here + way), 1);
        plan.set(plan.node(here + way * 2), 1);
        trail.push(here + way * 2);
    }
    Board::from_fn(UVec2::splat(side), |cell| {
        plan.cost_at(cell / pitch * 2 + (cell % pitch).signum())
    })
}

/// Blocks of buildings between streets that run askew to the cells, and some parks.
pub fn streets(side: u32) -> Board {
    const BLOCK: Vec2 = Vec2::new(44.0, 30.0);
    let (bend, parks) = (hills(side, 128, 8), hills(side, 48, 9));
    Board::from_fn(UVec2::splat(side), |cell| {
        let askew = Vec2::from_angle(0.4).rotate(cell.as_vec2()) + bend(cell) * 40.0;
        u8::from(askew.rem_euclid(BLOCK).min_element() < 9.0 || parks(cell) > 0.62)
    })
}

/// An open cell of [`ruins`] that is walled in.
pub fn vault(side: u32) -> IVec2 {
    IVec2::splat(side as i32 * 2 / 3)
}

/// The broken walls of buildings of many sizes, among masses of rock.
pub fn ruins(side: u32) -> Board {
    let (rock, decay) = (hills(side, side / 12 + 4, 10), hills(side, 7, 11));
    let mut board = Board::from_fn(UVec2::splat(side), |cell| u8::from(rock(cell) > 0.2));
    let mut random = seeded(12);
    for _ in 0..side * side / 4000 + 3 {
        let corner = IVec2::from_array([(); 2].map(|()| random.random_range(0..side as i32)));
        let size =
            IVec2::from_array([(); 2].map(|()| random.random_range(6..side.min(96) / 2) as i32));
        let across = (0..=size.x).flat_map(|x| [IVec2::new(x, 0), size.with_x(x)]);
        let up = (0..=size.y).flat_map(|y| [IVec2::new(0, y), size.with_y(y)]);
        for cell in across.chain(up).map(|offset| corner + offset) {
            if board.cost_at(cell) > 0 && decay(cell) > 0.35 {
                board.set(board.node(cell), 0);
            }
        }
    }
    board.mapped(|cell, open| match cell.chebyshev_distance(vault(side)) {
        0 | 1 => 1,
        2 => 0,
        _ => open,
    })
}
