//! What differs between the links of two snapshots of a map.

use super::{Impact, Links, NavLink, ProfileSet};

impl<End: PartialEq> Links<End> {
    /// Each link that has been removed or added since `old`, with what that means.
    pub fn changes_since<'a>(&'a self, old: &'a Self) -> Vec<(Impact, &'a NavLink<End>)> {
        if self.revision == old.revision {
            return Vec::new();
        }
        let only_in = |own: &'a Self, other: &'a Self| {
            own.iter()
                .filter(move |&(id, link)| other.get(id) != Some(link))
        };
        let removed =
            only_in(old, self).map(|(_, link)| (Impact::closing(ProfileSet::using(link)), link));
        let added =
            only_in(self, old).map(|(_, link)| (Impact::opening(ProfileSet::using(link)), link));
        removed.chain(added).collect()
    }
}
