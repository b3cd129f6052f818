//! The field of a kind of map whose paths keep to no nodes.

use std::fmt::Debug;

use crate::model::{NavPath, Place};

/// The cheapest path from any point to one goal, for one traveller on one revision of a map.
pub(crate) trait ExactField: Debug + Send + Sync {
    /// `None` where it takes a search: to say why there is no path, to find the nearest place, or for precision.
    fn path_from(&self, start: Place) -> Option<NavPath>;

    fn bytes(&self) -> usize;
}
