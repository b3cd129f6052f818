//! Hub labels on the corners of a plain view, and the query that joins two cells to them.

use bevy::prelude::*;

use super::{
    FastGrid, Join, Progress,
    bends::{bend_between, is_line_clear},
    corners::Corners,
    hubs::{Entrance, Labels, Meeting},
    jump_search::{JumpSearch, octile},
};
use crate::search::{Cost, Node, Via};

pub(crate) struct CornerLabels {
    corners: Corners,
    labels: Labels,
}

/// A corner's name in the labels' trees is its position, so that a route needs no more look-ups.
fn name(position: UVec2) -> u32 {
    position.y << 16 | position.x
}

fn position(name: u32) -> UVec2 {
    UVec2::new(name & 0xffff, name >> 16)
}

#[derive(Clone, Copy)]
enum Way {
    Line,
    /// By one corner that the start links to and the goal sees.
    Round(UVec2),
    Hub(Meeting),
}

impl CornerLabels {
    pub(super) async fn build(fast: &FastGrid, budget: usize, progress: &Progress) -> Option<Self> {
        let (view, planes) = (&fast.view, fast.plain()?);
        if view.lattice.rows() > 0xffff {
            return None;
        }
        let corners = Corners::of(view).await;
        let budget = budget.checked_sub(corners.bytes())?;
        if !Labels::may_fit(corners.nodes.len(), budget) {
            return None;
        }
        let network = corners.network(view, planes).await;
        let name = |corner: Node| name(view.lattice.position(corners.nodes[corner as usize]));
        let labels = Labels::build(&network, name, budget, progress).await?;
        (labels.error() == 0).then_some(Self { corners, labels })
    }

    pub(super) fn bytes(&self) -> usize {
        self.corners.bytes() + self.labels.bytes()
    }

    /// Sets `entrances` to the corners that a cheapest route from `node` can turn at first: its jump
    /// point successors, which are far fewer than the corners that it sees.
    #[inline]
    fn link(&self, jumps: &JumpSearch, node: Node, entrances: &mut Vec<Entrance>) {
        entrances.clear();
        match self.corners.number(node) {
            Some(corner) => entrances.push((corner, 0)),
            None => jumps.successors(node, 0, Via::START, &mut |corner, cost, _| {
                entrances.extend(self.corners.number(corner).map(|corner| (corner, cost)));
            }),
        }
    }

    /// The cheapest route on `basis`, the view that was labelled, to any of `goals`: that goal's
    /// index, the route's bends, and whether nothing was in the way.
    #[inline]
    pub fn route<'a>(
        &self,
        basis: &FastGrid,
        start: Node,
        goals: impl Iterator<Item = Node>,
        join: &'a mut Join,
    ) -> Option<(usize, &'a [UVec2], bool)> {
        let (view, planes) = (&basis.view, basis.plain()?);
        // No jump reaches node 0, which is in the border.
        let jumps = JumpSearch::new(view, planes, 0);
        let from = view.lattice.position(start);
        let mut has_left = false;
        let (mut least, mut best) = (Cost::MAX, None);
        for (index, goal) in goals.enumerate() {
            let to = view.lattice.position(goal);
            let direct = Cost::from(octile(from, to));
            if direct >= least {
                continue;
            }
            if is_line_clear(view, planes, from, to) {
                (least, best) = (direct, Some((index, to, Way::Line)));
                continue;
            }
            if !std::mem::replace(&mut has_left, true) {
                self.link(&jumps, start, &mut join.starts);
                self.labels.leave(&mut join.tally, &join.starts);
            }
            self.link(&jumps, goal, &mut join.goals);
            if let Some(meeting) = self
                .labels
                .reach(&join.tally, &join.goals)
                .filter(|meeting| meeting.cost < least)
            {
                (least, best) = (meeting.cost, Some((index, to, Way::Hub(meeting))));
            }
            // A route that turns only once may turn at a corner that is no jump point from the goal.
            for &(corner, cost) in &join.starts {
                let turn = view.lattice.position(self.corners.nodes[corner as usize]);
                let cost = cost + Cost::from(octile(turn, to));
                if cost < least && is_line_clear(view, planes, to, turn) {
                    (least, best) = (cost, Some((index, to, Way::Round(turn))));
                }
            }
        }
        let (index, to, way) = best?;
        let names = &mut join.names;
        names.clear();
        names.push(name(from));
        match way {
            Way::Line => {}
            Way::Round(turn) => names.push(name(turn)),
            Way::Hub(meeting) => self.labels.route(meeting, names),
        }
        if let (Way::Round(_) | Way::Hub(_), Some(&last)) = (way, names.last()) {
            // The goal's link is diagonal first from the goal; the other way round may cross a wall.
            names.push(name(bend_between(to, position(last))));
        }
        names.push(name(to));
        let bends = join.bends.through(names.iter().map(|&name| position(name)));
        Some((index, bends, matches!(way, Way::Line)))
    }
}
