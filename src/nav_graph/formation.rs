//! A group's order to move.

use rustc_hash::FxHashSet;

use super::navigator::{Navigator, with_planner};
use crate::{
    model::{Goal, PathError, Place, Surface},
    plan::{self, Planner},
    search::SearchSettings,
    task::block_on,
};

impl Navigator<'_> {
    /// A place round `goal` for each of a group's `positions`, in their order. Each can be reached from
    /// its position, and has room for the traveller's radius beside the others.
    ///
    /// In the open the group keeps its shape, unless it is too scattered to have one. Units whose
    /// places are blocked, or hidden from the goal, close in round it, and their ways seldom cross. The
    /// group goes out of sight of the goal only if there is no room in it nearby, and then by the
    /// shortest walk. The result depends on the map and the arguments alone.
    ///
    /// The traveller's occupied places are left free, but for those that the group itself is on.
    /// A goal that is an area centres the group where its middle unit's path would end. It is an error
    /// if a unit cannot reach the goal, or has no room where it stands. With [`Goal::or_nearest`] it steps
    /// out, and gets as near as it can.
    ///
    /// ```
    /// # use bevy::prelude::*;
    /// # use bevy_navgraph::prelude::*;
    /// let nav = NavGraph::from(NavGrid::new(UVec2::splat(16))?);
    /// let squad = [ivec2(0, 0), ivec2(0, 2), ivec2(0, 4)];
    /// let places = nav.navigator(&default()).formation(&squad, ivec2(9, 9))?;
    /// assert_eq!(places, [ivec2(9, 7), ivec2(9, 9), ivec2(9, 11)].map(Place::from));
    /// # Ok::<(), BevyError>(())
    /// ```
    #[doc(alias = "squad", alias = "group move")]
    pub fn formation(
        self,
        positions: &[impl Into<Place> + Copy],
        goal: impl Into<Goal>,
    ) -> Result<Vec<Place>, PathError> {
        let positions: Vec<Place> = positions.iter().map(|&place| place.into()).collect();
        self.formation_of(&positions, &goal.into())
    }

    /// The group leaves its own places, so those do not count as occupied.
    fn formation_of(self, positions: &[Place], goal: &Goal) -> Result<Vec<Place>, PathError> {
        let mut traveller = self.traveller.clone();
        if !traveller.occupied.is_empty() {
            let surface = self.surface(None)?;
            let own = FxHashSet::from_iter(positions.iter().filter_map(|&at| surface.anchor(at)));
            let is_own = |place| {
                surface
                    .nodes_covering(place)
                    .iter()
                    .any(|at| own.contains(at))
            };
            traveller.occupied.retain(|&place| !is_own(place));
        }
        let navigator = self.nav.navigator(&traveller).deterministic(true);
        navigator.form_up(positions, goal)
    }

    fn form_up(self, positions: &[Place], goal: &Goal) -> Result<Vec<Place>, PathError> {
        let (settings, plane) = (SearchSettings::default(), self.nav.plane());
        let options = self.options(&settings);
        block_on(async {
            with_planner!(self, None, planner => {
                let nodes = plan::formation(&planner, plane, positions, goal, options).await?;
                let surface = planner.surface();
                Ok(nodes.iter().map(|&node| surface.exact_place(surface.place_of(node))).collect())
            })
        })
    }
}
