//! Where cells lie, worked out from the documentation of each layout.
//!
//! *Unit* points are in a space where cells are regular and their centres 1 apart. *Flat* points are
//! world points as the map is drawn.

use std::f64::consts::{FRAC_1_SQRT_2, TAU};

use bevy::{
    math::{DVec2, dvec2},
    prelude::*,
};
use bevy_navgraph::prelude::*;

pub const LAYOUTS: [Layout; 6] = [
    Layout::Square,
    Layout::Isometric,
    Layout::HexOddRows,
    Layout::HexEvenRows,
    Layout::HexOddColumns,
    Layout::HexEvenColumns,
];

/// The distance between rows of hexagons.
pub const PITCH: f64 = 0.866_025_403_784_438_6;

/// Every offset of at most `reach` along each axis.
pub fn block(reach: i32) -> impl Iterator<Item = IVec2> {
    (-reach..=reach).flat_map(move |y| (-reach..=reach).map(move |x| ivec2(x, y)))
}

pub fn shifted(cell: GridCell, by: IVec2) -> GridCell {
    GridCell::new(cell.x + by.x, cell.y + by.y, cell.floor)
}

#[derive(Clone, Copy, Debug)]
pub struct Tiling {
    pub size: UVec2,
    pub floors: u32,
    pub first: IVec2,
    pub layout: Layout,
    pub plane: NavPlane,
    pub origin: Vec3,
    pub extent: Vec2,
    pub floor_height: f32,
}

impl Tiling {
    /// Reads a grid's settings, and nothing that it works out.
    pub fn of(grid: &NavGrid) -> Self {
        Self {
            size: grid.size(),
            floors: grid.floors(),
            first: grid.first_cell(),
            layout: grid.layout(),
            plane: grid.plane(),
            origin: grid.origin(),
            extent: grid.cell_size(),
            floor_height: grid.floor_height(),
        }
    }

    pub fn count(&self) -> usize {
        (self.size.element_product() * self.floors) as usize
    }

    pub fn index(&self, cell: GridCell) -> Option<usize> {
        let (IVec2 { x, y }, size) = (cell.xy() - self.first, self.size.as_ivec2());
        let is_inside = (0..size.x).contains(&x)
            && (0..size.y).contains(&y)
            && (0..self.floors as i32).contains(&cell.floor);
        is_inside.then(|| ((cell.floor * size.y + y) * size.x + x) as usize)
    }

    pub fn cell(&self, index: usize) -> GridCell {
        let (index, size) = (index as i32, self.size.as_ivec2());
        let local = GridCell::new(
            index % size.x,
            index / size.x % size.y,
            index / size.x / size.y,
        );
        shifted(local, self.first)
    }

    pub fn cells(&self) -> impl Iterator<Item = GridCell> {
        (0..self.count()).map(|index| self.cell(index))
    }

    pub fn is_hex(&self) -> bool {
        !LAYOUTS[..2].contains(&self.layout)
    }

    pub fn is_pointy(&self) -> bool {
        LAYOUTS[2..4].contains(&self.layout)
    }

    /// In unit space.
    pub fn centre(&self, cell: GridCell) -> DVec2 {
        let (x, y) = (f64::from(cell.x), f64::from(cell.y));
        let stagger = |line: i32| f64::from(line.rem_euclid(2)) / 2.0;
        match self.layout {
            Layout::HexOddRows => dvec2(x + stagger(cell.y), y * PITCH),
            Layout::HexEvenRows => dvec2(x - stagger(cell.y), y * PITCH),
            Layout::HexOddColumns => dvec2(x * PITCH, y + stagger(cell.x)),
            Layout::HexEvenColumns => dvec2(x * PITCH, y - stagger(cell.x)),
            _ => dvec2(x + 0.5, y + 0.5),
        }
    }

    /// A cell's corners in unit space, drawn in towards its centre by `scale`.
    pub fn corners(&self, cell: GridCell, scale: f64) -> Vec<DVec2> {
        let (sides, reach) = match self.is_hex() {
            true => (6, 0.5 / PITCH),
            false => (4, FRAC_1_SQRT_2),
        };
        let turn = if self.is_hex() && !self.is_pointy() {
            0.0
        } else {
            0.5
        };
        let spoke = |n| DVec2::from_angle((f64::from(n) + turn) * TAU / f64::from(sides));
        let corner = |n| self.centre(cell) + spoke(n) * reach * scale;
        (0..sides).map(corner).collect()
    }

    /// The cell whose centre is nearest a unit point.
    pub fn cell_under(&self, unit: DVec2, floor: i32) -> GridCell {
        let pitch = match (self.is_hex(), self.is_pointy()) {
            (false, _) => {
                return GridCell::new(unit.x.floor() as i32, unit.y.floor() as i32, floor);
            }
            (true, true) => dvec2(1.0, PITCH),
            (true, false) => dvec2(PITCH, 1.0),
        };
        let guess = (unit / pitch).round().as_ivec2();
        let near = block(1).map(|by| shifted(GridCell::new(guess.x, guess.y, floor), by));
        let gap = |cell: &GridCell| self.centre(*cell).distance_squared(unit);
        near.min_by(|a, b| gap(a).total_cmp(&gap(b))).unwrap()
    }

    /// The cells that share a side with `cell`, and with `diagonals` those that share a corner.
    pub fn neighbours(&self, cell: GridCell, diagonals: bool) -> impl Iterator<Item = GridCell> {
        let reach = if diagonals && !self.is_hex() {
            2.1
        } else {
            1.1
        };
        let near = block(1).map(move |by| shifted(cell, by));
        near.filter(move |&near| {
            near != cell && self.centre(near).distance_squared(self.centre(cell)) < reach
        })
    }

    /// The least world distance that a unit distance of 1 can span.
    pub fn scale(&self) -> f64 {
        let squash = if self.layout == Layout::Isometric {
            FRAC_1_SQRT_2
        } else {
            1.0
        };
        f64::from(self.extent.min_element()) * squash
    }

    pub fn flat(&self, unit: DVec2) -> DVec2 {
        let drawn = match self.layout {
            Layout::Isometric => dvec2(0.5, -0.5) * unit.x + dvec2(0.5, 0.5) * unit.y,
            _ => unit,
        };
        drawn * self.extent.as_dvec2() + flatten(self.plane, self.origin)
    }

    pub fn world(&self, unit: DVec2, floor: i32) -> Vec3 {
        let (flat, rise) = (self.flat(unit).as_vec2(), floor as f32 * self.floor_height);
        match self.plane {
            NavPlane::XZ => vec3(flat.x, self.origin.y + rise, -flat.y),
            _ => vec3(flat.x, flat.y, self.origin.z + rise),
        }
    }

    /// The unit point and the floor of a world point.
    pub fn unit(&self, world: Vec3) -> (DVec2, i32) {
        let flat = flatten(self.plane, world) - flatten(self.plane, self.origin);
        let drawn = flat / self.extent.as_dvec2();
        let unit = match self.layout {
            Layout::Isometric => dvec2(drawn.x - drawn.y, drawn.x + drawn.y),
            _ => drawn,
        };
        let rise = (world - self.origin)[if self.plane == NavPlane::XZ { 1 } else { 2 }];
        let floor = (rise / self.floor_height).round() as i32;
        (unit, floor.clamp(0, self.floors as i32 - 1))
    }
}

/// A world point as the map is drawn.
pub fn flatten(plane: NavPlane, world: Vec3) -> DVec2 {
    match plane {
        NavPlane::XZ => vec2(world.x, -world.z).as_dvec2(),
        _ => world.xy().as_dvec2(),
    }
}
