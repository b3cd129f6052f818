//! Where a grid's cells are in the world.

use bevy::{math::DVec2, prelude::*};

use super::lattice::Lattice;
use crate::{
    compat::Aabb2d,
    model::{GridCell, Layout, NavPlane, Place},
};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Geometry {
    pub lattice: Lattice,
    pub layout: Layout,
    pub plane: NavPlane,
    pub origin: Vec3,
    pub cell_size: Vec2,
    pub floor_height: f32,
}

/// Something this share of a storey below a floor still counts as on it.
const FLOOR_TOLERANCE: f32 = 0.1;

impl Geometry {
    /// From the map as it is drawn to unit space.
    #[inline]
    pub fn map_to_unit(&self, point: DVec2) -> DVec2 {
        let origin = self.plane.to_map(self.origin).0.as_dvec2();
        let scaled = (point - origin) / self.cell_size.as_dvec2();
        match self.layout {
            Layout::Isometric => DVec2::new(scaled.x - scaled.y, scaled.x + scaled.y),
            _ => scaled,
        }
    }

    #[inline(always)]
    pub fn unit_to_map(&self, unit: DVec2) -> DVec2 {
        let scaled = match self.layout {
            Layout::Isometric => DVec2::new(unit.x + unit.y, unit.y - unit.x) / 2.0,
            _ => unit,
        };
        scaled * self.cell_size.as_dvec2() + self.plane.to_map(self.origin).0.as_dvec2()
    }

    #[inline]
    pub fn unit_of(&self, point: Vec3) -> DVec2 {
        self.map_to_unit(self.plane.to_map(point).0.as_dvec2())
    }

    /// The centre in unit space of the cell that is centred on `point`, free of the rounding that
    /// would otherwise decide ties.
    #[inline]
    pub fn exact_centre(&self, point: Vec3) -> Option<DVec2> {
        let centre = self.layout.centre(self.layout.cell_at(self.unit_of(point)));
        (self.unit_to_map(centre).as_vec2() == self.plane.to_map(point).0).then_some(centre)
    }

    #[inline(always)]
    pub fn world_of(&self, unit: DVec2, floor: i32) -> Vec3 {
        self.plane
            .to_world(self.unit_to_map(unit).as_vec2(), self.height_of(floor))
    }

    /// The shortest that a distance of 1 in unit space can be in the world.
    #[inline]
    pub fn least_scale(&self) -> f64 {
        let least = f64::from(self.cell_size.min_element());
        match self.layout {
            Layout::Isometric => least * std::f64::consts::FRAC_1_SQRT_2,
            _ => least,
        }
    }

    #[inline(always)]
    pub fn height_of(&self, floor: i32) -> f32 {
        self.plane.to_map(self.origin).1 + floor as f32 * self.floor_height
    }

    #[inline]
    pub fn floor_of(&self, point: Vec3) -> i32 {
        if self.lattice.floors == 1 {
            return 0;
        }
        let storeys = (self.plane.to_map(point).1 - self.height_of(0)) / self.floor_height;
        ((storeys + FLOOR_TOLERANCE) as i32).clamp(0, self.lattice.floors as i32 - 1)
    }

    #[inline]
    pub fn centre(&self, cell: GridCell) -> Vec3 {
        self.world_of(self.layout.centre(cell.xy()), cell.floor)
    }

    /// A cell's centre, moved by `shift` in unit space.
    #[inline(always)]
    pub fn shifted_centre(&self, cell: GridCell, shift: DVec2) -> Vec3 {
        self.world_of(self.layout.centre(cell.xy()) + shift, cell.floor)
    }

    /// The cell that a place names, which may be off the grid, and the point on its floor. `None` for
    /// a waypoint, or a point that is not finite.
    #[inline]
    pub fn locate(&self, place: Place) -> Option<(GridCell, Vec3)> {
        let point = match place {
            Place::Cell(cell) => {
                let near = cell
                    .xy()
                    .clamp(IVec2::splat(-100_000_000), IVec2::splat(100_000_000));
                return Some((cell.with_xy(near), self.centre(cell.with_xy(near))));
            }
            Place::Point(point) => point,
            Place::PlanePoint(point) => self.plane.lift(point, self.height_of(0)),
            Place::Waypoint(_) => return None,
        };
        point.is_finite().then(|| {
            let (IVec2 { x, y }, floor) = (
                self.layout.cell_at(self.unit_of(point)),
                self.floor_of(point),
            );
            let on_floor = self
                .plane
                .to_world(self.plane.to_map(point).0, self.height_of(floor));
            (GridCell { x, y, floor }, on_floor)
        })
    }

    /// A rectangle of cells, which may overhang the grid, that holds every cell touching `bounds`.
    pub fn cells_near(&self, Aabb2d { min, max }: Aabb2d) -> IRect {
        let corners = [min, max, Vec2::new(min.x, max.y), Vec2::new(max.x, min.y)];
        let cells = corners.map(|corner| self.layout.cell_at(self.map_to_unit(corner.as_dvec2())));
        let spanned = IRect::from_corners(cells[0], cells[1]).union_point(cells[2]);
        spanned
            .union_point(cells[3])
            .inflate(self.layout.is_hex().into())
    }
}
