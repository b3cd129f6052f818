//! Off-mesh links between a grid's cells.

use std::sync::Arc;

use bevy::prelude::*;

use super::{movement::STRAIGHT, nav_grid::NavGrid};
use crate::{
    model::{GridCell, LinkId, MAX_LINKS, MapError, NavLink, Place, Revision, to_cell_cost},
    search::Cost,
};

impl NavLink {
    /// Its cost in the integer unit of grid searches.
    pub(super) fn exact_cost(&self) -> Cost {
        Cost::from(to_cell_cost(self.cost)) * Cost::from(STRAIGHT)
    }
}

impl NavGrid {
    /// The most links that a grid holds: 131,072.
    pub const MAX_LINKS: usize = MAX_LINKS;

    /// Adds a link.
    pub fn add_link(&mut self, link: NavLink) -> Result<LinkId, MapError> {
        self.node(link.from)?;
        self.node(link.to)?;
        let id = Arc::make_mut(&mut self.links).add(link)?;
        self.revision = Revision::fresh();
        Ok(id)
    }

    /// Removes a link, and returns it.
    pub fn remove_link(&mut self, id: LinkId) -> Result<NavLink, MapError> {
        let link = Arc::make_mut(&mut self.links).remove(id)?;
        self.revision = Revision::fresh();
        Ok(link)
    }

    /// A link, unless it has been removed.
    pub fn link(&self, id: LinkId) -> Option<&NavLink> {
        self.links.get(id)
    }

    /// Every link, oldest first.
    pub fn links(&self) -> impl Iterator<Item = (LinkId, &NavLink)> {
        self.links.iter()
    }

    pub(crate) fn next_link_id(&self) -> LinkId {
        self.links.next_id
    }

    /// For restoring a saved map. No link may have this id.
    pub(crate) fn set_next_link_id(&mut self, id: LinkId) {
        Arc::make_mut(&mut self.links).next_id = id;
    }

    /// The cell at which a link to `place` ends.
    pub(crate) fn link_end(&self, place: Place) -> Option<GridCell> {
        self.cell_at(place)
    }

    /// Keeps links on the same ground when the cells are renumbered.
    pub(super) fn shift_links(&mut self, by: IVec2) {
        for link in Arc::make_mut(&mut self.links).iter_mut() {
            link.from = link.from.offset(by);
            link.to = link.to.offset(by);
        }
    }
}
