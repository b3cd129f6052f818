//! The points that meet a goal, for an agent that cannot stop just where its path ends.

use std::sync::Arc;

use bevy::prelude::*;

use super::{Numbering, Reach, Traveller};
use crate::search::Node;

/// A goal that can be met in more than one place, in world points.
#[derive(Clone, Debug)]
pub(crate) struct GoalArea {
    pub reach: Reach,
    /// For [`Reach::Within`], the places nearest the path's end; for [`Reach::Beyond`], every place.
    pub centres: Arc<[Vec3]>,
    /// For the other kinds of goal, the nodes that meet it, in order.
    pub nodes: Arc<[Node]>,
    pub numbering: Numbering,
    /// The traveller, if it must see a centre or keep off its occupied places.
    pub traveller: Option<Arc<Traveller>>,
    /// Whether it must see a centre.
    pub in_sight: bool,
}

impl GoalArea {
    /// Whether it is met over an area, and not only on a few nodes.
    pub fn is_range(&self) -> bool {
        matches!(self.reach, Reach::Within(_) | Reach::Beyond(_))
    }
}
