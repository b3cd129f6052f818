//! Hub labels on the corners of a plain view, and the query that joins two cells to them.

use bevy::prelude::*;

use super::{connections::SubgoalConnections, graph::Subgoals};
use crate::{
    grid::{
        cached::CachedGrid,
        jps::{JumpBitmaps, JumpExpander, NoStops, octile},
        octile_lines::{bend_between, is_line_clear},
        view::GridView,
    },
    index::{Entrance, HubLabels, LabelScratch, Meeting, Progress},
    search::{Cost, Node, Via},
};

pub(crate) struct SubgoalLabels {
    corners: Subgoals,
    labels: HubLabels,
    /// Where there is room for them.
    links: Option<SubgoalConnections>,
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

impl SubgoalLabels {
    pub(crate) async fn build(
        cached: &CachedGrid,
        budget: usize,
        progress: &Progress,
    ) -> Option<Self> {
        let (view, bitmaps) = (&cached.view, cached.plain()?);
        if view.lattice.rows() > 0xffff {
            return None;
        }
        let corners = Subgoals::of(view).await;
        let budget = budget.checked_sub(corners.bytes())?;
        if !HubLabels::may_fit(corners.len(), budget) {
            return None;
        }
        let network = corners.network(view, bitmaps).await;
        let name = |corner: Node| name(corners.position(corner));
        let mut labels = HubLabels::build(&network, name, budget, progress).await?;
        // A route along a jagged wall passes many corners that it does not turn at.
        let is_passed_anyway = |names: [u32; 3]| {
            let [from, by, to] = names.map(position);
            octile(from, by) + octile(by, to) == octile(from, to)
                && is_line_clear(view, bitmaps, from, to)
                && is_line_clear(view, bitmaps, to, from)
        };
        labels.shorten(is_passed_anyway).await;
        let links = SubgoalConnections::build(
            view,
            bitmaps,
            &corners,
            budget.saturating_sub(labels.bytes()) / 2,
        )
        .await;
        (labels.error() == 0).then_some(Self {
            corners,
            labels,
            links,
        })
    }

    pub(crate) fn bytes(&self) -> usize {
        self.corners.bytes()
            + self.labels.bytes()
            + self.links.as_ref().map_or(0, SubgoalConnections::bytes)
    }

    /// Sets `entrances` to the corners that a cheapest route from `node` can turn at first: its jump
    /// point successors, which are far fewer than the corners that it sees.
    #[inline]
    fn link(
        &self,
        view: &GridView,
        bitmaps: &JumpBitmaps,
        node: Node,
        entrances: &mut Vec<Entrance>,
    ) {
        entrances.clear();
        let from = view.lattice.position(node);
        match (self.corners.number(node), &self.links) {
            (Some(corner), _) => entrances.push((corner, 0)),
            (None, Some(links)) => links.each(node, |corner| {
                entrances.push((corner, octile(from, self.corners.position(corner)).into()))
            }),
            (None, None) => JumpExpander::new(view, bitmaps, NoStops).successors(
                node,
                0,
                Via::START,
                &mut |corner, cost, _| {
                    entrances.extend(self.corners.number(corner).map(|corner| (corner, cost)));
                },
            ),
        }
    }

    /// The cheapest route on `indexed_view`, the view that was labelled, to any of `goals`: that goal's
    /// index, the route's bends, and whether nothing was in the way.
    #[inline(never)]
    pub fn route<'a>(
        &self,
        indexed_view: &CachedGrid,
        start: Node,
        goals: impl Iterator<Item = Node> + Clone,
        scratch: &'a mut LabelScratch,
    ) -> Option<(usize, &'a [UVec2], bool)> {
        let (view, bitmaps) = (&indexed_view.view, indexed_view.plain()?);
        let from = view.lattice.position(start);
        let mut has_left = false;
        let (mut least, mut best) = (Cost::MAX, None);
        // The nearest goes first, since its cost rules out most of the others.
        let nearest = (goals.clone().enumerate())
            .min_by_key(|&(_, goal)| octile(from, view.lattice.position(goal)))?;
        let others = goals.enumerate().filter(|&other| other != nearest);
        for (index, goal) in [nearest].into_iter().chain(others) {
            let to = view.lattice.position(goal);
            let direct = Cost::from(octile(from, to));
            if direct >= least {
                continue;
            }
            if let Some(links) = &self.links {
                links.fetch(start);
                links.fetch(goal);
            }
            if is_line_clear(view, bitmaps, from, to) {
                (least, best) = (direct, Some((index, to, Way::Line)));
                continue;
            }
            self.link(view, bitmaps, goal, &mut scratch.goals);
            if !std::mem::replace(&mut has_left, true) {
                self.link(view, bitmaps, start, &mut scratch.starts);
                self.labels.fetch(&scratch.starts, &scratch.goals);
                self.labels
                    .scan_forward(&mut scratch.hub_distances, &scratch.starts);
            }
            if let Some(meeting) = self
                .labels
                .scan_backward(&scratch.hub_distances, &scratch.goals)
                .filter(|meeting| meeting.cost < least)
            {
                (least, best) = (meeting.cost, Some((index, to, Way::Hub(meeting))));
            }
            // A route that turns only once may turn at a corner that is no jump point from the goal.
            for &(corner, cost) in &scratch.starts {
                let turn = self.corners.position(corner);
                let cost = cost + Cost::from(octile(turn, to));
                if cost < least && is_line_clear(view, bitmaps, to, turn) {
                    (least, best) = (cost, Some((index, to, Way::Round(turn))));
                }
            }
        }
        let (index, to, way) = best?;
        let names = &mut scratch.names;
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
        let bends = scratch
            .bends
            .through(names.iter().map(|&name| position(name)));
        Some((index, bends, matches!(way, Way::Line)))
    }
}
