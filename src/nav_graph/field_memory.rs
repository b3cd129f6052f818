//! The part of a map's memory budget that flow fields take.

use super::{
    kinds::{Listed, with_map},
    map::NavGraph,
    navigator::Navigator,
};
use crate::{
    index::{Charge, Ledger, Use},
    model::{Goal, Place, Reach},
    plan::FieldMap,
};

/// With more places than this, a field is taken to cover the map.
const MAX_PLACES_MEASURED: usize = 64;

impl NavGraph {
    pub(super) fn ledger(&self) -> &std::sync::Arc<Ledger> {
        with_map!(&self.map, map => &map.cache(self.cache.get()).views.ledger)
    }

    /// The most that fields may take, so that views and indexes are not crowded out.
    pub(crate) fn field_budget(&self) -> usize {
        self.memory_budget / 2
    }

    /// About what a field takes that reaches everywhere.
    pub(crate) fn whole_field_bytes(&self) -> usize {
        self.nodes() * FieldMap::BYTES_PER_NODE
    }

    pub(crate) fn has_room_for_field(&self, bytes: usize) -> bool {
        let ledger = self.ledger();
        ledger.bytes(Use::Field) + bytes <= self.field_budget()
            && ledger.essential_bytes() + bytes <= self.memory_budget
    }

    /// The charge of a new field, which is empty as yet.
    pub(crate) fn charge_field(&self) -> Charge {
        self.ledger().charge(Use::Field, 0)
    }

    /// Counts a field at `bytes`. Indexes make way for it.
    pub(crate) fn count_field(&self, charge: &Charge, bytes: usize) {
        let growth = bytes.saturating_sub(charge.bytes());
        with_map!(&self.map, map => {
            map.cache(self.cache.get()).views.shed_indexes(growth, self.memory_budget);
        });
        charge.set(bytes);
    }
}

impl Navigator<'_> {
    /// About what the field of `goal` takes when it has reached `start` over open ground. It is zero on a
    /// map whose places are not evenly spread.
    pub(crate) fn field_bytes_to(self, goal: &Goal, start: Place) -> usize {
        let (whole, places) = (self.nav.whole_field_bytes(), goal.places());
        if matches!(goal.reach, Reach::Beyond(_)) {
            return whole * 2;
        }
        if places.len() > MAX_PLACES_MEASURED {
            return whole;
        }
        let radius = || {
            let (surface, spacing) = (self.surface(None).ok()?, self.nav.resolution()?);
            let start = surface.locate(start)?;
            let points = places.iter().filter_map(|&place| surface.locate(place));
            let nearest = points.map(|point| point.distance(start)).reduce(f32::min)?;
            Some(nearest / spacing)
        };
        let nodes = radius().map_or(0.0, |radius| 3.0 * radius * radius) * places.len() as f32;
        (nodes as usize)
            .saturating_mul(FieldMap::BYTES_PER_NODE)
            .min(whole)
    }
}
