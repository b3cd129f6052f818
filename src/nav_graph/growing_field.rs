//! A distance field that reaches only as far as it has been asked about.

use std::sync::{PoisonError, RwLock, RwLockReadGuard};

use super::{
    distance_field::DistanceField,
    navigator::{Navigator, with_planner},
};
use crate::{
    model::{Goal, NavPath, PathError, Place},
    plan::{self, Connectivity, End, Frontier, Planner},
    task::yield_now,
};

struct Growth {
    field: DistanceField,
    /// `None` for a field that was built whole.
    frontier: Option<Frontier>,
}

/// Any number of workers may read it and grow it at once. The path from a place does not depend on who
/// has asked before.
pub(crate) struct GrowingField {
    growth: RwLock<Growth>,
    /// Its ends, if they are few enough to check that a place is connected to one.
    few_ends: Option<Vec<End>>,
}

const MAX_ENDS_CHECKED: usize = 4096;

impl Growth {
    /// Whether growing would not change the path from `start`, or the lack of one.
    fn covers(&self, start: Place) -> bool {
        let cost = self.field.cost(start).unwrap_or(f32::INFINITY);
        (self.frontier.as_ref()).is_none_or(|frontier| frontier.has_passed(cost))
    }

    fn bytes(&self) -> usize {
        self.field.bytes() + self.frontier.as_ref().map_or(0, Frontier::bytes)
    }
}

impl GrowingField {
    pub async fn new(navigator: Navigator<'_>, goal: &Goal) -> Result<Self, PathError> {
        with_planner!(navigator, None, planner => {
            let (field, frontier) = plan::begin_field(&planner, goal, false).await?;
            let few_ends = (field.ends.len() <= MAX_ENDS_CHECKED).then(|| field.ends.to_vec());
            let field = DistanceField::new(navigator, planner.context().rules, field);
            Ok(Self { growth: RwLock::new(Growth { field, frontier }), few_ends })
        })
    }

    fn read(&self) -> RwLockReadGuard<'_, Growth> {
        self.growth.read().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn bytes(&self) -> usize {
        self.read().bytes()
    }

    pub fn covers(&self, start: Place) -> bool {
        self.read().covers(start)
    }

    /// `None` where it has no path, or does not yet cover `start`.
    pub fn path_from(&self, start: Place, smooth: bool) -> Option<NavPath> {
        let growth = self.read();
        (growth.covers(start)).then(|| growth.field.smoothed_path_from(start, smooth))?
    }

    /// Grows until it covers `start`, for as long as `may_grow` allows at its size in bytes. `navigator`
    /// is the one that it was made with.
    pub async fn grow_to(
        &self,
        navigator: Navigator<'_>,
        start: Place,
        mut may_grow: impl FnMut(usize) -> bool,
    ) -> Result<(), PathError> {
        with_planner!(navigator, None, planner => {
            let is_cut_off = |from: &End| {
                let ends = self.few_ends.as_ref();
                ends.is_some_and(|ends| planner.connectivity(from.node, ends) == Connectivity::Disconnected)
            };
            if plan::locate_start(&planner, start)?.iter().all(is_cut_off) {
                return Ok(());
            }
            let edges = planner.edges(true);
            loop {
                {
                    let mut growth = self.growth.write().unwrap_or_else(PoisonError::into_inner);
                    if growth.covers(start) || !may_grow(growth.bytes()) {
                        return Ok(());
                    }
                    let Growth { field, frontier } = &mut *growth;
                    let frontier = frontier.as_mut().expect("a whole field covers every place");
                    frontier.advance(field.nodes_mut(), &planner, edges);
                }
                yield_now().await;
            }
        })
    }
}
