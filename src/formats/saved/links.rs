//! The saved form of off-mesh links.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::MAX_COUNTER;
use crate::{
    formats::FormatError,
    model::{LinkId, NavLink, ProfileId},
};

/// A [`NavLink`] and its id.
#[derive(Serialize, Deserialize)]
#[serde(rename = "NavLink", deny_unknown_fields)]
pub(super) struct SavedLink<End> {
    #[serde(default)]
    id: Option<u32>,
    from: End,
    to: End,
    cost: f32,
    #[serde(default)]
    one_way: bool,
    #[serde(default)]
    teleports: bool,
    #[serde(default)]
    profiles: Option<Vec<ProfileId>>,
    #[serde(default)]
    tag: u32,
}

impl<End> SavedLink<End> {
    pub fn of(id: LinkId, link: NavLink<End>) -> Self {
        Self {
            id: Some(id.0),
            from: link.from,
            to: link.to,
            cost: link.cost,
            one_way: link.one_way,
            teleports: link.teleports,
            profiles: link.profiles,
            tag: link.tag,
        }
    }

    fn restore(self) -> NavLink<End> {
        NavLink {
            from: self.from,
            to: self.to,
            cost: self.cost,
            one_way: self.one_way,
            teleports: self.teleports,
            profiles: self.profiles,
            tag: self.tag,
        }
    }
}

/// Calls `add` with each link's number in the list, from 1, its id and the link. One with no id gets
/// a new one. Returns the id for the next link that is added, which is at least `next_id`.
pub(super) fn restore_links<End>(
    links: Vec<SavedLink<End>>,
    mut next_id: u32,
    mut add: impl FnMut(usize, LinkId, NavLink<End>) -> Result<(), FormatError>,
) -> Result<LinkId, FormatError> {
    if next_id > MAX_COUNTER {
        let cause = format!("{next_id} is over the limit of {MAX_COUNTER}");
        return Err(FormatError::at("next_link_id", cause));
    }
    let mut numbers = FxHashMap::default();
    for (number, id) in (1..)
        .zip(&links)
        .filter_map(|(number, link)| Some((number, link.id?)))
    {
        let blame = |cause| FormatError::at(format_args!("link {number}"), cause);
        if id >= MAX_COUNTER {
            return Err(blame(format!(
                "its id is {id}, and must be under {MAX_COUNTER}"
            )));
        }
        if let Some(other) = numbers.insert(id, number) {
            return Err(blame(format!("its id, {id}, is also that of link {other}")));
        }
        next_id = next_id.max(id + 1);
    }
    for (number, link) in (1..).zip(links) {
        let id = link.id.unwrap_or(next_id);
        next_id = next_id.max(id + 1);
        add(number, LinkId(id), link.restore())?;
    }
    Ok(LinkId(next_id))
}
