//! What differs between the links of two snapshots of a map.

use super::{Impact, Links, NavLink, ProfileSet};

impl<End: PartialEq> Links<End> {
    /// Each link that has been removed or added since `old`, with what that means.
    pub fn changes_since<'a>(
        &'a self,
        old: &'a Self,
    ) -> impl Iterator<Item = (Impact, &'a NavLink<End>)> {
        let only_in = |own: &'a Self, other: &'a Self, impact: fn(ProfileSet) -> Impact| {
            let links = own.all.not_in(&other.all, NavLink::eq);
            links.map(move |(_, link)| (impact(ProfileSet::using(link)), link))
        };
        only_in(old, self, Impact::closing).chain(only_in(self, old, Impact::opening))
    }
}
