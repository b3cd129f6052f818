//! The way between an end of a query and one of its jump points.

use super::{graph::Corners, ring::Located};
use crate::{grid::view::GridView, search::Node};

impl Corners {
    /// Whether the canonical line between two nodes of one floor is clear.
    #[inline]
    pub fn is_canonical_clear(&self, from: Located, to: Located) -> bool {
        let [even, odd] = self.ring.canonical_runs(from, to);
        let bend = || {
            self.ring
                .after(from.cursor, self.ring.headings[even.0], even.1)
        };
        self.is_run_clear(from.cursor, even) && self.is_run_clear(bend(), odd)
    }

    /// Adds the bends of a way from `end` to where its canonical line is clear to. It hugs whatever
    /// blocks the straight line, so that string pulling finds the corners to turn at.
    pub fn add_hugging_bends(
        &self,
        view: &GridView,
        end: Located,
        to: Located,
        bends: &mut Vec<Node>,
    ) {
        let ring = &self.ring;
        let [(even, mut evens), (odd, mut odds)] = ring.canonical_runs(end, to);
        let (mut at, mut was_odd) = (end.cursor, None);
        while evens + odds > 0 {
            // An odd step is taken as soon as the rest of the canonical line is still clear after it.
            let aside = (odds > 0).then(|| ring.next_if_legal(view, at, ring.headings[odd]));
            let aside = aside
                .flatten()
                .filter(|&it| self.is_run_clear(it, (even, evens)));
            if was_odd.replace(aside.is_some()) == Some(aside.is_none()) {
                bends.push(at.node);
            }
            *if aside.is_some() {
                &mut odds
            } else {
                &mut evens
            } -= 1;
            at = aside.unwrap_or_else(|| ring.next(at, ring.headings[even]));
        }
    }
}
