//! The field that any number of travellers read their paths to one goal from.

use std::fmt;

use super::MeshPlanner;
use crate::{
    mesh::{search::PathMap, surface::MeshSurface, view::MeshView},
    model::{Goal, NavPath, Place, Reach},
    plan::ExactField,
};

/// One field may take this share of the memory budget. Past that, each traveller searches.
const SHARE_OF_BUDGET: usize = 4;

pub(super) struct MeshField {
    view: MeshView,
    map: PathMap,
    goal: Goal,
    radius: f64,
}

impl MeshPlanner<'_> {
    /// `None` if the goal or the traveller needs a search from each start.
    pub(super) async fn field(&self, goal: &Goal) -> Option<MeshField> {
        let surface = self.surface;
        if self.needs_region(goal) || !surface.has_shared_walls() || !surface.prices.is_empty() {
            return None;
        }
        let view = self.view().await;
        let (targets, max_bytes) = (
            self.targets(view, goal).ok()?,
            self.context.memory_budget / SHARE_OF_BUDGET,
        );
        Some(MeshField {
            map: PathMap::new(view, &targets, max_bytes).await?,
            view: view.clone(),
            goal: goal.clone(),
            radius: surface.radius,
        })
    }
}

impl fmt::Debug for MeshField {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "MeshField({:?})", self.goal)
    }
}

impl ExactField for MeshField {
    fn path_from(&self, start: Place) -> Option<NavPath> {
        let view = &self.view;
        let mut surface: MeshSurface = view.surface();
        surface.radius = self.radius;
        let start = surface.departure(view, start).ok()?;
        let trail = self.map.trail_from(view, start.spot)?;
        let mut path = start.path(&surface, view, trail, &self.map.targets);
        if view.needs_finer_crossings(
            [start.spot.at, view.mesh.drawn(path.end_point())],
            path.cost,
        ) {
            return None;
        }
        if self.goal.reach == Reach::NextTo {
            surface.stop_a_step_short(&mut path, &self.goal);
        }
        Some(path)
    }

    fn bytes(&self) -> usize {
        self.map.bytes()
    }
}
