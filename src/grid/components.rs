//! The connected components of a grid, by union-find over runs of open cells in a row.

use std::{ops::Range, sync::Arc};

use bevy::prelude::*;

use super::{
    bits::Bits,
    lattice::Lattice,
    link_edges::LinkEdges,
    movement::{Movement, direction_of},
    view::GridView,
};
use crate::{
    index::{Components, UnionFind},
    search::Node,
    task::yield_now,
};

/// The runs of open cells in each row. A game map has only a few thousand.
struct Runs {
    lattice: Lattice,
    /// The first node of each run and the one after its last, in memory order.
    runs: Vec<[Node; 2]>,
    /// Where each row's runs begin.
    rows: Vec<u32>,
}

pub(super) struct GridComponents {
    cell_runs: Runs,
    components: Components,
}

impl Runs {
    fn row(&self, row: u32) -> Range<usize> {
        self.rows[row as usize] as usize..self.rows[row as usize + 1] as usize
    }

    /// The run that holds an open node.
    #[inline]
    fn run_of(&self, node: Node) -> u32 {
        let row = self.row(self.lattice.position(node).y);
        (row.start + self.runs[row].partition_point(|&[_, end]| end <= node)) as u32
    }

    fn read_row(&mut self, open: &Bits, row: u32) {
        let stride = self.lattice.stride as usize;
        let mut start = None;
        for (first, len) in Bits::windows(row as usize * stride + 1..(row as usize + 1) * stride) {
            let flips = (open.upward(first) ^ open.upward(first - 1)) & ((1 << len) - 1);
            for node in Bits::ones(flips).map(|bit| (first + bit) as Node) {
                match start.take() {
                    None => start = Some(node),
                    Some(start) => self.runs.push([start, node]),
                }
            }
        }
        self.rows.push(self.runs.len() as u32);
    }

    /// As [`Self::read_row`] and [`Self::join_rows`], for rules under which open neighbours may have no
    /// step between them. A run then ends wherever a step is missing.
    fn read_steps(&mut self, open: &Bits, steps: &[u8], row: u32, sets: &mut UnionFind) {
        let stride = self.lattice.stride;
        let nodes = (row * stride..(row + 1) * stride).filter(|&node| open.get(node as usize));
        let has_step = |node: Node, x, y| steps[node as usize] >> direction_of(x, y) & 1 == 1;
        for node in nodes.clone() {
            match self.runs.last_mut() {
                Some([_, end]) if has_step(node, -1, 0) => *end += 1,
                _ => self.runs.push([node, node + 1]),
            }
        }
        self.rows.push(self.runs.len() as u32);
        sets.grow_to(self.runs.len());
        for node in nodes {
            for x in (-1..=1).filter(|&x| has_step(node, x, -1)) {
                let below = (node - stride).wrapping_add_signed(x);
                sets.merge(self.run_of(node), self.run_of(below));
            }
        }
    }

    /// Merges the runs of `row` with those below that a step joins them to.
    fn join_rows(&self, row: u32, movement: Movement, sets: &mut UnionFind) {
        let stride = self.lattice.stride;
        // Runs that only touch at a corner have a wall on both sides of the step between them.
        let squeezes = |from: Node, x: i32| {
            let step = IVec2::new(x, 1);
            movement.clears_corners(step, |_| false)
                && movement.is_step(self.lattice.cell(from).xy(), step)
        };
        let (mut below, mut above) = (self.row(row - 1), self.row(row));
        while !below.is_empty() && !above.is_empty() {
            let [low_start, low_end] = self.runs[below.start];
            let [start, end] = self.runs[above.start].map(|node| node - stride);
            let joined = (start < low_end && low_start < end)
                || (start == low_end && squeezes(low_end - 1, 1))
                || (end == low_start && squeezes(low_start, -1));
            if joined {
                sets.merge(below.start as u32, above.start as u32);
            }
            // The next run of either row starts at least one cell past this one's end.
            if low_end <= end {
                below.start += 1
            } else {
                above.start += 1
            }
        }
    }
}

impl GridComponents {
    /// Takes copies of what it needs, so that it can outlive the view.
    pub fn build(view: &GridView) -> impl Future<Output = Self> + Send + use<> {
        Self::from_parts(
            view.lattice,
            view.movement,
            view.open.clone(),
            view.movement.needs_flank.then(|| view.steps.clone()),
            view.link_edges.clone(),
        )
    }

    async fn from_parts(
        lattice: Lattice,
        movement: Movement,
        open: Bits,
        steps: Option<Vec<u8>>,
        links: Arc<LinkEdges>,
    ) -> Self {
        let mut cell_runs = Runs {
            lattice,
            runs: Vec::new(),
            rows: vec![0, 0],
        };
        let mut sets = UnionFind::default();
        for row in 1..lattice.rows() {
            if let Some(steps) = &steps {
                cell_runs.read_steps(&open, steps, row, &mut sets);
            } else {
                cell_runs.read_row(&open, row);
                sets.grow_to(cell_runs.runs.len());
                cell_runs.join_rows(row, movement, &mut sets);
            }
            if row % 16 == 0 {
                yield_now().await;
            }
        }
        let mut one_way = Vec::new();
        for (from, outgoing) in links
            .forward
            .iter()
            .filter(|&(from, _)| open.get(from as usize))
        {
            for link in outgoing.iter().filter(|link| open.get(link.to as usize)) {
                let ends = (cell_runs.run_of(from), cell_runs.run_of(link.to));
                let mut reverse_links = links.forward.get(link.to).into_iter().flatten();
                if reverse_links.any(|back| (back.id, back.to) == (link.id, from)) {
                    sets.merge(ends.0, ends.1);
                } else {
                    one_way.push(ends);
                }
            }
        }
        Self {
            cell_runs,
            components: sets.finish(one_way),
        }
    }

    pub fn runs(&self) -> usize {
        self.cell_runs.runs.len()
    }

    pub fn bytes(&self) -> usize {
        self.runs() * 8 + self.components.bytes()
    }

    /// Whether a path leads from `start` to any of `goals`. All must be open.
    #[inline]
    pub fn connects(&self, start: Node, mut goals: impl Iterator<Item = Node>) -> bool {
        let reaches = self.components.reach_from(self.cell_runs.run_of(start));
        goals.any(|goal| reaches(self.cell_runs.run_of(goal)))
    }

    /// A function from a row to those of its runs that can be reached from `start`.
    pub fn runs_reached_from(
        &self,
        start: Node,
    ) -> impl Fn(u32, &mut Vec<Range<Node>>) + Send + Sync {
        let reaches = self.components.reach_from(self.cell_runs.run_of(start));
        move |row, found| {
            let reached = self.cell_runs.row(row).filter(|&run| reaches(run as u32));
            found.extend(
                reached
                    .map(|run| self.cell_runs.runs[run])
                    .map(|[start, end]| start..end),
            );
        }
    }
}
