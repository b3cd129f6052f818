//! A flow field's goal and traveller, on a map that moves.

use bevy::math::Vec3;

use super::FlowField;
use crate::{
    model::{Goal, Shift, Traveller},
    world::MapHistory,
};

/// A value as the game set it, and with its points fixed to the spots that were then under them.
struct Fixed<T> {
    given: T,
    on_map: T,
    /// The map's offset at that time.
    offset: Vec3,
}

impl<T: Clone + PartialEq> Fixed<T> {
    fn keep_or_fix(
        old: Option<Self>,
        given: &T,
        to_world: Shift,
        shifted: impl FnOnce(&T, Shift) -> T,
    ) -> Self {
        old.filter(|old| old.given == *given)
            .unwrap_or_else(|| Self {
                given: given.clone(),
                on_map: match to_world.is_zero() {
                    true => given.clone(),
                    false => shifted(given, to_world.reversed()),
                },
                offset: to_world.offset,
            })
    }
}

#[derive(Default)]
pub(super) struct FieldInMapSpace {
    goal: Option<Fixed<Goal>>,
    traveller: Option<Fixed<Traveller>>,
    /// That of the map whose space they are in.
    first_version: Option<u64>,
    has_had_map: bool,
}

impl FieldInMapSpace {
    /// Whether they are in the space of `map`, and not of one that it has replaced.
    pub fn is_for(&self, map: Option<&MapHistory>) -> bool {
        self.first_version == map.map(|map| map.first_version)
    }

    pub fn update(&mut self, field: &FlowField, map: Option<&MapHistory>) {
        if !self.is_for(map) {
            (self.goal, self.traveller) = (None, None);
            self.first_version = map.map(|map| map.first_version);
        }
        let mut to_world = map.map(MapHistory::to_world).unwrap_or_default();
        // A field from a scene may have been carried before it was saved.
        if map.is_some() && !std::mem::replace(&mut self.has_had_map, true) {
            to_world.offset -= field.carried;
        }
        self.goal = Some(Fixed::keep_or_fix(
            self.goal.take(),
            &field.goal,
            to_world,
            Goal::shifted,
        ));
        self.traveller = Some(Fixed::keep_or_fix(
            self.traveller.take(),
            &field.traveller,
            to_world,
            |traveller, shift| traveller.clone().shifted(shift),
        ));
    }

    /// How far `map` has moved since the goal was set.
    pub fn carried(&self, map: &MapHistory) -> Vec3 {
        (self.goal.as_ref()).map_or(Vec3::ZERO, |goal| map.space.offset - goal.offset)
    }

    pub fn goal<'a>(&'a self, field: &'a FlowField) -> &'a Goal {
        self.goal.as_ref().map_or(&field.goal, |goal| &goal.on_map)
    }

    pub fn traveller<'a>(&'a self, field: &'a FlowField) -> &'a Traveller {
        self.traveller
            .as_ref()
            .map_or(&field.traveller, |traveller| &traveller.on_map)
    }
}
