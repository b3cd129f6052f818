//! Seeded square maps of the kinds in the public sets.

use bevy::prelude::*;
use rand::RngExt;

use super::{ByteGrid, Space, seeded};

const SIDES: [IVec2; 4] = [IVec2::X, IVec2::Y, IVec2::NEG_X, IVec2::NEG_Y];

/// Value noise from 0 to 1, with hills about `scale` cells apart.
pub(super) fn value_noise(side: u32, scale: u32, seed: u64) -> impl Fn(IVec2) -> f32 {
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
pub fn noise(side: u32, walls: f64) -> ByteGrid {
    let mut random = seeded(3);
    ByteGrid::from_fn(UVec2::splat(side), |_| u8::from(!random.random_bool(walls)))
}

/// Terrain from 1 to 5 in smooth patches, with no walls.
pub fn patches(side: u32) -> ByteGrid {
    let height = value_noise(side, 32, 4);
    ByteGrid::from_fn(UVec2::splat(side), |cell| {
        (height(cell) * 5.0).min(4.0) as u8 + 1
    })
}

/// Terrain from 1 to 6 in bands round hills, whose tops are rock.
pub fn hills(side: u32) -> ByteGrid {
    let (broad, fine) = (value_noise(side, 80, 17), value_noise(side, 20, 18));
    ByteGrid::from_fn(UVec2::splat(side), |cell| {
        let height = broad(cell) * 0.8 + fine(cell) * 0.2;
        ((height * 7.5) as u8 + 1).min(7) % 7
    })
}

/// The walls of a square grid, with [`patches`] for its open ground.
pub fn with_patches(map: &ByteGrid) -> ByteGrid {
    let ground = patches(map.size.x);
    map.mapped(|cell, open| open * ground.cost_at(cell))
}

/// Ragged open ground, with masses of rock about `scale` cells apart. `rock` is from 0 to 1.
pub fn caves(side: u32, scale: u32, rock: f32) -> ByteGrid {
    let (broad, fine) = (
        value_noise(side, scale, scale.into()),
        value_noise(side, 6, 5),
    );
    ByteGrid::from_fn(UVec2::splat(side), |cell| {
        u8::from(broad(cell) * 0.85 + fine(cell) * 0.15 > rock)
    })
}

/// Square rooms, with a door one cell wide in four walls out of five.
pub fn rooms(side: u32, room: i32) -> ByteGrid {
    let mut map = ByteGrid::from_fn(UVec2::splat(side), |cell| {
        u8::from((cell % room).min_element() > 0)
    });
    let mut random = seeded(6);
    for corner in map.cells().filter(|&cell| cell % room == IVec2::ZERO) {
        for along in [IVec2::X, IVec2::Y] {
            let door = map.node(corner + along * random.random_range(1..room));
            if door != 0 && random.random_bool(0.8) {
                map.set(door, 1);
            }
        }
    }
    map
}

/// A maze with no loops, dug depth first.
pub fn maze(side: u32, corridor: i32) -> ByteGrid {
    // The plan has a cell for each junction, at odd coordinates, and for each wall between two.
    let pitch = corridor + 1;
    let mut plan = ByteGrid::from_fn(UVec2::splat(side.div_ceil(pitch as u32) * 2), |_| 0);
    let (mut stack, mut random) = (vec![IVec2::ONE], seeded(7));
    plan.set(plan.node(IVec2::ONE), 1);
    while let Some(&here) = stack.last() {
        let is_undug = |way: &IVec2| {
            let node = plan.node(here + way * 2);
            node != 0 && !plan.is_open(node)
        };
        let ways: Vec<_> = SIDES.into_iter().filter(is_undug).collect();
        if ways.is_empty() {
            stack.pop();
            continue;
        }
        let way = ways[random.random_range(..ways.len())];
        plan.set(plan.node(here + way), 1);
        plan.set(plan.node(here + way * 2), 1);
        stack.push(here + way * 2);
    }
    ByteGrid::from_fn(UVec2::splat(side), |cell| {
        plan.cost_at(cell / pitch * 2 + (cell % pitch).signum())
    })
}

/// Blocks of buildings between streets that run askew to the cells, and some parks.
pub fn streets(side: u32) -> ByteGrid {
    const BLOCK: Vec2 = Vec2::new(44.0, 30.0);
    let (bend, parks) = (value_noise(side, 128, 8), value_noise(side, 48, 9));
    ByteGrid::from_fn(UVec2::splat(side), |cell| {
        let askew = Vec2::from_angle(0.4).rotate(cell.as_vec2()) + bend(cell) * 40.0;
        u8::from(askew.rem_euclid(BLOCK).min_element() < 9.0 || parks(cell) > 0.62)
    })
}

/// An open cell of [`ruins`] that is walled in.
pub fn enclosed_cell(side: u32) -> IVec2 {
    IVec2::splat(side as i32 * 2 / 3)
}

/// The broken walls of buildings of many sizes, among masses of rock.
pub fn ruins(side: u32) -> ByteGrid {
    let (rock, decay) = (
        value_noise(side, side / 12 + 4, 10),
        value_noise(side, 7, 11),
    );
    let mut map = ByteGrid::from_fn(UVec2::splat(side), |cell| u8::from(rock(cell) > 0.2));
    let mut random = seeded(12);
    for _ in 0..side * side / 4000 + 3 {
        let corner = IVec2::from_array([(); 2].map(|()| random.random_range(0..side as i32)));
        let size =
            IVec2::from_array([(); 2].map(|()| random.random_range(6..side.min(96) / 2) as i32));
        let across = (0..=size.x).flat_map(|x| [IVec2::new(x, 0), size.with_x(x)]);
        let up = (0..=size.y).flat_map(|y| [IVec2::new(0, y), size.with_y(y)]);
        for cell in across.chain(up).map(|offset| corner + offset) {
            if map.cost_at(cell) > 0 && decay(cell) > 0.35 {
                map.set(map.node(cell), 0);
            }
        }
    }
    map.mapped(
        |cell, open| match cell.chebyshev_distance(enclosed_cell(side)) {
            0 | 1 => 1,
            2 => 0,
            _ => open,
        },
    )
}
