//! Taking places, paths and errors between the world and the space of a map that has moved.

use std::sync::Arc;

use bevy::prelude::*;

use super::{NavPath, NavPlane, PathError, Place};

/// A move of every point by one offset. Cells and waypoints move with their map, and are left alone.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Shift {
    pub offset: Vec3,
    pub plane: NavPlane,
}

impl Shift {
    #[inline]
    pub fn is_zero(self) -> bool {
        self.offset == Vec3::ZERO
    }

    pub fn reversed(self) -> Self {
        Self {
            offset: -self.offset,
            ..self
        }
    }

    #[inline]
    pub fn place(self, place: Place) -> Place {
        match (place, self.plane) {
            (Place::Point(point), _) => Place::Point(point + self.offset),
            (Place::PlanePoint(point), NavPlane::XY) => Place::PlanePoint(point + self.offset.xy()),
            (Place::PlanePoint(point), NavPlane::XZ) => Place::PlanePoint(point + self.offset.xz()),
            (Place::Cell(_) | Place::Waypoint(_), _) => place,
        }
    }

    pub fn places<'a>(self, places: impl IntoIterator<Item = &'a mut Place>) {
        for place in places {
            *place = self.place(*place);
        }
    }

    pub fn error(self, mut error: PathError) -> PathError {
        if let PathError::StartBlocked(place)
        | PathError::GoalBlocked(place)
        | PathError::StartOutside { place, .. }
        | PathError::GoalOutside { place, .. }
        | PathError::ViaUnreachable { place, .. }
        | PathError::ViaBlocked { place, .. }
        | PathError::ViaOutside { place, .. } = &mut error
        {
            *place = self.place(*place);
        }
        error
    }

    pub fn path(self, path: &mut NavPath) {
        for point in &mut path.points {
            *point += self.offset;
        }
        self.places(path.corridor.iter_mut().map(|point| &mut point.place));
    }

    /// A point that has come from the world, or `last` if only rounding can have moved it from there.
    #[inline]
    pub fn steadied(self, point: Vec3, last: Option<Vec3>) -> Vec3 {
        let is_same =
            |last: &Vec3| !self.is_zero() && last.abs_diff_eq(point, self.rounding(point));
        last.filter(is_same).unwrap_or(point)
    }

    /// What rounding may have done to a point of map space on its way to the world and back.
    #[inline]
    pub fn rounding(self, point: Vec3) -> f32 {
        (point.abs().max_element() + self.offset.abs().max_element()) * 4.0 * f32::EPSILON
    }
}

impl NavPath {
    /// The path as it was found. The component's own points are in the world.
    #[inline]
    pub(crate) fn in_map_space(&self) -> &Self {
        self.as_found.as_deref().unwrap_or(self)
    }

    /// Shows it to the game where `to_world` takes it from map space.
    #[inline]
    pub(crate) fn lay_at(&mut self, to_world: Shift) {
        let found = match self.as_found.take() {
            None if to_world.is_zero() => return,
            None => Arc::new(self.clone()),
            Some(found) => found,
        };
        self.points.clone_from(&found.points);
        self.corridor.clone_from(&found.corridor);
        to_world.path(self);
        self.as_found = Some(found);
    }
}
