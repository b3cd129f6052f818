//! The points that meet a goal, for an agent that cannot stop just where its path ends.

use std::sync::Arc;

use bevy::prelude::*;

use super::{Numbering, Reach};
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
}

impl GoalArea {
    /// Whether it is met over an area, and not only on a few nodes.
    pub fn is_range(&self) -> bool {
        matches!(self.reach, Reach::Within(_) | Reach::Beyond(_))
    }

    /// Whether `point` is known to meet the goal. `separation` is that of the map's geometry. Other
    /// kinds of goal are met only on [`Self::nodes`].
    pub fn contains(&self, point: Vec3, separation: impl Fn(Vec3, Vec3) -> (u32, f32)) -> bool {
        let is_within = |distance| {
            self.centres
                .iter()
                .any(|&centre| separation(point, centre) <= (0, distance))
        };
        match self.reach {
            Reach::Within(distance) => is_within(distance),
            Reach::Beyond(distance) => !is_within(distance),
            Reach::At | Reach::NextTo => false,
        }
    }
}
