//! A flow field's goal and traveller, on a map that moves.

use super::FlowField;
use crate::{
    model::{Goal, Traveller},
    world::MapHistory,
};

/// A value as the game set it, and with its points fixed to the spots that were then under them.
struct Fixed<T> {
    given: T,
    on_map: T,
}

impl<T: Clone + PartialEq> Fixed<T> {
    fn keep_or_fix(old: Option<Self>, given: &T, to_map: impl FnOnce(&T) -> T) -> Self {
        old.filter(|old| old.given == *given)
            .unwrap_or_else(|| Self {
                given: given.clone(),
                on_map: to_map(given),
            })
    }
}

#[derive(Default)]
pub(super) struct FieldInMapSpace {
    goal: Option<Fixed<Goal>>,
    traveller: Option<Fixed<Traveller>>,
    /// That of the map whose space they are in.
    first_version: Option<u64>,
}

impl FieldInMapSpace {
    /// Whether they are in the space of `map`, and not of one that it has replaced.
    pub fn is_for(&self, map: Option<&MapHistory>) -> bool {
        self.first_version == map.map(|map| map.first_version)
    }

    pub fn update(&mut self, field: &FlowField, map: Option<&MapHistory>) {
        if !self.is_for(map) {
            *self = Self::default();
            self.first_version = map.map(|map| map.first_version);
        }
        let to_map = map
            .map(|map| map.to_world().reversed())
            .filter(|shift| !shift.is_zero());
        self.goal = Some(Fixed::keep_or_fix(self.goal.take(), &field.goal, |goal| {
            to_map.map_or_else(|| goal.clone(), |shift| goal.shifted(shift))
        }));
        self.traveller = Some(Fixed::keep_or_fix(
            self.traveller.take(),
            &field.traveller,
            |traveller| traveller.clone().shifted(to_map.unwrap_or_default()),
        ));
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
