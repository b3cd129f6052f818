//! Off-mesh links, on whichever kind a map is.

use super::{kinds::with_map, map::NavGraph};
use crate::model::{LinkId, MapError, NavLink, Place};

impl NavGraph {
    /// Adds a link. An end that is a world point is taken to its cell, or to the nearest waypoint.
    ///
    /// ```
    /// # use bevy::prelude::*;
    /// # use bevy_navgraph::prelude::*;
    /// let mut nav = NavGraph::from(NavGrid::from_ascii(".#.")?);
    /// let (west, east) = (Vec2::new(0.5, 0.5), Vec2::new(2.5, 0.5));
    /// nav.add_link(NavLink::new(west, east, 5.0))?;
    /// assert_eq!(nav.find_path(west, east, &default())?.cost(), 5.0);
    /// # Ok::<(), BevyError>(())
    /// ```
    pub fn add_link(&mut self, link: NavLink<impl Copy + Into<Place>>) -> Result<LinkId, MapError> {
        let link = link.between_places();
        with_map!(&mut self.map, map => {
            let end = |place| map.link_end(place).ok_or(MapError::LinkEnd(place));
            let link = link.with_ends(end(link.from)?, end(link.to)?);
            map.add_link(link)
        })
    }

    /// Removes a link, and returns it.
    pub fn remove_link(&mut self, id: LinkId) -> Result<NavLink<Place>, MapError> {
        with_map!(&mut self.map, map => map.remove_link(id).map(|link| link.between_places()))
    }

    /// A link, unless it has been removed.
    pub fn link(&self, id: LinkId) -> Option<NavLink<Place>> {
        with_map!(&self.map, map => map.link(id).map(NavLink::between_places))
    }

    /// A link's tag, or 0 if it has been removed.
    pub(crate) fn link_tag(&self, id: LinkId) -> u32 {
        with_map!(&self.map, map => map.link(id).map_or(0, |link| link.tag))
    }
}
