//! The field that the followers of a flow field read their paths from.

use std::sync::Arc;

use super::{
    growing_field::GrowingField,
    kinds::with_map,
    map::NavGraph,
    navigator::{Navigator, with_planner},
};
use crate::{
    model::{Goal, NavPath, PathError, Place},
    plan::{ExactField, MapKind, Planner},
};

pub(crate) enum FollowerField {
    Nodes(Box<GrowingField>),
    /// On a map whose paths keep to no nodes it is built whole. With none, each follower searches.
    Exact(Option<Arc<dyn ExactField>>),
}

impl NavGraph {
    /// See [`MapKind::searches_per_field`].
    pub(crate) fn searches_per_field(&self) -> usize {
        with_map!(&self.map, map => map.searches_per_field())
    }
}

impl FollowerField {
    pub async fn new(navigator: Navigator<'_>, goal: &Goal) -> Result<Self, PathError> {
        if navigator.nav.paths_keep_to_nodes() {
            return Ok(Self::Nodes(Box::new(
                GrowingField::new(navigator, goal).await?,
            )));
        }
        with_planner!(navigator, None, planner => Ok(Self::Exact(planner.exact_field(goal).await)))
    }

    pub fn bytes(&self) -> usize {
        match self {
            Self::Nodes(field) => field.bytes(),
            Self::Exact(field) => field.as_ref().map_or(0, |field| field.bytes()),
        }
    }

    pub fn covers(&self, start: Place) -> bool {
        match self {
            Self::Nodes(field) => field.covers(start),
            Self::Exact(_) => true,
        }
    }

    /// `None` where it has no path, or does not yet cover `start`.
    pub fn path_from(&self, start: Place, smooth: bool) -> Option<NavPath> {
        match self {
            Self::Nodes(field) => field.path_from(start, smooth),
            Self::Exact(field) => field.as_ref()?.path_from(start),
        }
    }

    /// See [`GrowingField::grow_to`].
    pub async fn grow_to(
        &self,
        navigator: Navigator<'_>,
        start: Place,
        may_grow: impl FnMut(usize) -> bool,
    ) -> Result<(), PathError> {
        match self {
            Self::Nodes(field) => field.grow_to(navigator, start, may_grow).await,
            Self::Exact(_) => Ok(()),
        }
    }
}
