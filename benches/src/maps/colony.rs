//! The map of a colony game: soil, trees, marsh, lakes, mountains, roads and houses.

use bevy::prelude::*;
use rand::RngExt;

use super::{ByteGrid, generate::value_noise, seeded};

pub const WALL: u8 = 0;
pub const ROAD: u8 = 2;
pub const SOIL: u8 = 3;
const MARSH: u8 = 6;
const TREE: u8 = 7;
const DEEP_MARSH: u8 = 9;
const DOOR: u8 = 12;

/// From one wall of a room to the next.
const ROOM: i32 = 6;

pub fn colony(side: u32) -> ByteGrid {
    let (broad, fine) = (value_noise(side, 48, 14), value_noise(side, 9, 15));
    let mut random = seeded(16);
    let mut map = ByteGrid::from_fn(UVec2::splat(side), |cell| {
        match broad(cell) * 0.85 + fine(cell) * 0.15 {
            // Lakes and mountains.
            ..0.2 | 0.77.. => WALL,
            ..0.25 => DEEP_MARSH,
            ..0.32 => MARSH,
            _ if random.random_bool(0.06) => TREE,
            _ => SOIL,
        }
    });
    let sites: Vec<_> = (0..side * side / 2500 + 2)
        .map(|_| IVec2::from_array([(); 2].map(|()| random.random_range(0..side as i32))))
        .collect();
    for (index, &site) in sites.iter().enumerate() {
        let nearest = (sites[..index].iter()).min_by_key(|other| other.distance_squared(site));
        pave(&mut map, site, *nearest.unwrap_or(&site));
    }
    for site in sites {
        let rooms = IVec2::from_array([(); 2].map(|()| random.random_range(1..=4)));
        build_house(&mut map, site + 1, rooms, || random.random_range(1..ROOM));
    }
    map
}

/// Lakes, mountains and whatever is off the map stay as they are.
fn build_on(map: &mut ByteGrid, cell: IVec2, terrain: u8) {
    if map.cost_at(cell) != WALL {
        map.set(map.node(cell), terrain);
    }
}

/// A road along a row, and then along a column.
fn pave(map: &mut ByteGrid, mut at: IVec2, to: IVec2) {
    while at != to {
        build_on(map, at, ROAD);
        let step = (to - at).signum();
        at += if step.x == 0 { step } else { step.with_y(0) };
    }
}

/// Paved rooms. `door` says how far along a wall its door is.
fn build_house(map: &mut ByteGrid, corner: IVec2, rooms: IVec2, mut door: impl FnMut() -> i32) {
    let size = rooms * ROOM;
    let offsets = || (0..=size.y).flat_map(|y| (0..=size.x).map(move |x| IVec2::new(x, y)));
    let mut doors = Vec::new();
    for junction in offsets().filter(|&offset| offset % ROOM == IVec2::ZERO) {
        doors.extend([IVec2::X, IVec2::Y].map(|along| junction + along * door()));
    }
    for offset in offsets() {
        let terrain = match (offset % ROOM).min_element() {
            0 if doors.contains(&offset) => DOOR,
            0 => WALL,
            _ => ROAD,
        };
        build_on(map, corner + offset, terrain);
    }
}
