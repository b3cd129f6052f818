//! Stairs, ladders and teleporters: steps between any two cells.

use std::{collections::BTreeMap, sync::Arc};

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::{movement::STRAIGHT, nav_grid::NavGrid};
use crate::{
    model::{GridCell, MapError, ProfileId, Quantity, Revision, to_cell_cost},
    search::Cost,
};

/// Names a link on its grid.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Reflect, Serialize, Deserialize,
)]
pub struct LinkId(pub(crate) u32);

/// A step between any two cells, on one floor or two. It can be used while both are open.
#[derive(Clone, Debug, PartialEq, Reflect, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct NavLink {
    /// One end: the entrance, if it is one-way.
    pub from: GridCell,
    /// The other end.
    pub to: GridCell,
    /// The whole cost of crossing: from 0 to 100,000, rounded to thousandths.
    pub cost: f32,
    /// Whether it leads only from `from` to `to`.
    #[serde(default)]
    pub one_way: bool,
    /// Whether agents appear at the far end at once, and do not walk there.
    #[serde(default)]
    pub teleports: bool,
    /// The profiles that may use it, or `None` for all.
    #[serde(default)]
    pub profiles: Option<Vec<ProfileId>>,
}

impl NavLink {
    /// A link that anyone may walk, either way.
    pub fn new(from: impl Into<GridCell>, to: impl Into<GridCell>, cost: f32) -> Self {
        Self {
            from: from.into(),
            to: to.into(),
            cost,
            one_way: false,
            teleports: false,
            profiles: None,
        }
    }

    /// Sets [`Self::one_way`](#structfield.one_way).
    pub fn one_way(mut self) -> Self {
        self.one_way = true;
        self
    }

    /// Sets [`Self::teleports`].
    pub fn teleporting(mut self) -> Self {
        self.teleports = true;
        self
    }

    /// Sets [`Self::profiles`].
    pub fn only_for(mut self, profiles: impl IntoIterator<Item = ProfileId>) -> Self {
        self.profiles = Some(profiles.into_iter().collect());
        self
    }

    pub(crate) fn admits(&self, profile: ProfileId) -> bool {
        self.profiles
            .as_ref()
            .is_none_or(|allowed| allowed.contains(&profile))
    }

    pub(crate) fn exact_cost(&self) -> Cost {
        Cost::from(to_cell_cost(self.cost)) * Cost::from(STRAIGHT)
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct Links {
    all: BTreeMap<LinkId, NavLink>,
    next: u32,
    pub revision: Revision,
}

impl NavGrid {
    /// The most links that a grid holds.
    pub const MAX_LINKS: usize = 1 << 17;

    /// Adds a link.
    pub fn add_link(&mut self, link: NavLink) -> Result<LinkId, MapError> {
        self.node(link.from)?;
        self.node(link.to)?;
        Quantity::LinkCost.check(link.cost)?;
        for profile in link.profiles.iter().flatten() {
            profile.check()?;
        }
        if self.links.all.len() >= Self::MAX_LINKS {
            return Err(MapError::TooMany {
                things: "links",
                limit: Self::MAX_LINKS,
            });
        }
        let links = self.links_mut();
        let id = LinkId(links.next);
        links.next += 1;
        links.all.insert(id, link);
        Ok(id)
    }

    /// Removes a link, and returns it.
    pub fn remove_link(&mut self, id: LinkId) -> Result<NavLink, MapError> {
        let link = self.link(id).cloned().ok_or(MapError::UnknownLink(id))?;
        self.links_mut().all.remove(&id);
        Ok(link)
    }

    /// A link, unless it has been removed.
    pub fn link(&self, id: LinkId) -> Option<&NavLink> {
        self.links.all.get(&id)
    }

    /// Every link, oldest first.
    pub fn links(&self) -> impl Iterator<Item = (LinkId, &NavLink)> {
        self.links.all.iter().map(|(&id, link)| (id, link))
    }

    /// Keeps links on the same ground when the cells are renumbered.
    pub(super) fn shift_links(&mut self, by: IVec2) {
        for link in self.links_mut().all.values_mut() {
            (link.from, link.to) = (link.from.offset(by), link.to.offset(by));
        }
    }

    fn links_mut(&mut self) -> &mut Links {
        self.revision = Revision::fresh();
        let links = Arc::make_mut(&mut self.links);
        links.revision = self.revision;
        links
    }
}
