//! Off-mesh links: stairs, ladders and teleporters, which join any two places of a map.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::{GridCell, MapError, Place, ProfileId, Quantity, Revision, SharedMap, WaypointId};

pub(crate) const MAX_LINKS: usize = 1 << 17;

/// Names a link on its map.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Reflect, Serialize, Deserialize,
)]
pub struct LinkId(pub(crate) u32);

/// An off-mesh link: a step between any two cells, on one floor or two, or between any two waypoints.
/// It can be used while both ends are open. A traveller that is too wide to stand on an end's cell
/// uses it from the nearest spot where its body covers that cell.
///
/// A grid takes links between cells, a waypoint graph links between waypoints, and a `NavGraph` links
/// between places of any sort.
#[derive(Clone, Debug, PartialEq, Reflect, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[doc(
    alias = "OffMeshLink",
    alias = "portal",
    alias = "teleporter",
    alias = "ladder"
)]
#[non_exhaustive]
pub struct NavLink<End = GridCell> {
    /// One end: the entrance, if it is one-way.
    pub from: End,
    /// The other end.
    pub to: End,
    /// The whole cost of crossing: from 0 to 100,000. A grid rounds it to thousandths.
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
    /// A number of the game's own, which `LinkReached` reports, to tell a jump from a ladder. The
    /// default is 0.
    #[serde(default)]
    #[reflect(default)]
    pub tag: u32,
}

/// What [`NavLink::new`] takes as an end: a cell, a waypoint, a world point or a [`Place`].
pub trait IntoLinkEnd: Into<Self::End> {
    /// How the link holds it.
    type End;
}

impl<T: Into<GridCell>> IntoLinkEnd for T {
    type End = GridCell;
}

impl IntoLinkEnd for WaypointId {
    type End = Self;
}

impl IntoLinkEnd for Vec2 {
    type End = Place;
}

impl IntoLinkEnd for Vec3 {
    type End = Place;
}

impl IntoLinkEnd for Place {
    type End = Self;
}

impl<End> NavLink<End> {
    /// A link that anyone may walk, either way.
    pub fn new(from: impl IntoLinkEnd<End = End>, to: impl Into<End>, cost: f32) -> Self {
        Self {
            from: from.into(),
            to: to.into(),
            cost,
            one_way: false,
            teleports: false,
            profiles: None,
            tag: 0,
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

    /// Sets [`Self::tag`].
    #[doc(alias = "user data", alias = "user_id")]
    pub fn with_tag(mut self, tag: u32) -> Self {
        self.tag = tag;
        self
    }

    /// The same link, between other ends.
    pub(crate) fn with_ends<Other>(&self, from: Other, to: Other) -> NavLink<Other> {
        NavLink {
            from,
            to,
            cost: self.cost,
            one_way: self.one_way,
            teleports: self.teleports,
            profiles: self.profiles.clone(),
            tag: self.tag,
        }
    }

    pub(crate) fn admits(&self, profile: ProfileId) -> bool {
        self.profiles
            .as_ref()
            .is_none_or(|allowed| allowed.contains(&profile))
    }
}

impl<End: Copy + Into<Place>> NavLink<End> {
    pub(crate) fn between_places(&self) -> NavLink<Place> {
        self.with_ends(self.from.into(), self.to.into())
    }

    /// The entrance and the exit of each way across.
    pub(crate) fn ways(&self) -> impl Iterator<Item = [End; 2]> {
        let both = [[self.from, self.to], [self.to, self.from]];
        both.into_iter().take(if self.one_way { 1 } else { 2 })
    }

    /// Whether `profile` may take it from one place to the other.
    pub(crate) fn leads(&self, ends: [Place; 2], profile: ProfileId) -> bool {
        self.admits(profile) && self.ways().any(|way| way.map(Into::into) == ends)
    }
}

/// The links of one map.
#[derive(Clone, Debug)]
pub(crate) struct Links<End> {
    pub(super) all: SharedMap<LinkId, NavLink<End>>,
    /// The id of the next link that is added. No link has it.
    pub next_id: LinkId,
    pub revision: Revision,
}

impl<End> Default for Links<End> {
    fn default() -> Self {
        Self {
            all: default(),
            next_id: LinkId(0),
            revision: Revision::default(),
        }
    }
}

impl<End: Clone> Links<End> {
    /// The map must have checked the link's ends.
    pub fn add(&mut self, link: NavLink<End>) -> Result<LinkId, MapError> {
        Quantity::LinkCost.check(link.cost)?;
        for profile in link.profiles.iter().flatten() {
            profile.check()?;
        }
        if self.all.len() >= MAX_LINKS {
            return Err(MapError::TooMany {
                things: "links",
                limit: MAX_LINKS,
            });
        }
        let id = self.next_id;
        self.next_id.0 += 1;
        self.all.insert(id, link);
        self.revision = Revision::fresh();
        Ok(id)
    }

    pub fn remove(&mut self, id: LinkId) -> Result<NavLink<End>, MapError> {
        let link = self.all.remove(id).ok_or(MapError::UnknownLink(id))?;
        self.revision = Revision::fresh();
        Ok(link)
    }

    pub fn get(&self, id: LinkId) -> Option<&NavLink<End>> {
        self.all.get(id)
    }

    /// Oldest first.
    pub fn iter(&self) -> impl Iterator<Item = (LinkId, &NavLink<End>)> {
        self.all.iter()
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut NavLink<End>> {
        self.revision = Revision::fresh();
        self.all.values_mut()
    }
}
