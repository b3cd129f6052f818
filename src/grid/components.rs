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

/// The ways between runs that have been found so far.
#[derive(Default)]
struct Joins {
    sets: UnionFind,
    one_way: Vec<(u32, u32)>,
}

impl Joins {
    /// `ways` says whether the first run leads to the second, and whether the second leads back.
    #[inline]
    fn add(&mut self, [run, other]: [u32; 2], ways: [bool; 2]) {
        match ways {
            [true, true] => self.sets.merge(run, other),
            [true, false] => self.one_way.push((run, other)),
            [false, true] => self.one_way.push((other, run)),
            [false, false] => {}
        }
    }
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

    /// As [`Self::read_row`] and [`Self::join_rows`], for where open neighbours may have no step between
    /// them, or a step one way. A run then ends wherever a step is missing.
    fn read_steps(&mut self, open: &Bits, steps: &[u8], row: u32, joins: &mut Joins) {
        let lattice = self.lattice;
        let (start, stride) = (row * lattice.stride, lattice.stride as usize);
        let has_step =
            |node: Node, step: IVec2| steps[node as usize] >> direction_of(step.x, step.y) & 1 == 1;
        let ways = |node: Node, step| {
            let other = node.wrapping_add_signed(lattice.offset(step));
            [has_step(node, step), has_step(other, -step)]
        };
        // By column, the run of each open node of the row below and of this one.
        let (mut below, mut level) = (vec![0; stride], vec![0; stride]);
        for run in self.row(row - 1) {
            let [first, end] = self.runs[run].map(|node| (node + lattice.stride - start) as usize);
            below[first..end].fill(run as u32);
        }
        for column in (1..stride - 1).filter(|column| open.get(start as usize + column)) {
            let node = start + column as Node;
            let ways_left = ways(node, IVec2::NEG_X);
            match self.runs.last_mut() {
                Some([_, end]) if ways_left == [true; 2] => *end += 1,
                _ => self.runs.push([node, node + 1]),
            }
            joins.sets.grow_to(self.runs.len());
            level[column] = self.runs.len() as u32 - 1;
            joins.add([level[column], level[column - 1]], ways_left);
            for x in -1..=1 {
                let other = below[column.wrapping_add_signed(x as isize)];
                joins.add([level[column], other], ways(node, IVec2::new(x, -1)));
            }
        }
        self.rows.push(self.runs.len() as u32);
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
            (view.movement.needs_flank || view.edges.is_some()).then(|| view.steps.clone()),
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
        let mut joins = Joins::default();
        for row in 1..lattice.rows() {
            if let Some(steps) = &steps {
                cell_runs.read_steps(&open, steps, row, &mut joins);
            } else {
                cell_runs.read_row(&open, row);
                joins.sets.grow_to(cell_runs.runs.len());
                cell_runs.join_rows(row, movement, &mut joins.sets);
            }
            if row % 16 == 0 {
                yield_now().await;
            }
        }

        for (from, outgoing) in links
            .forward
            .iter()
            .filter(|&(from, _)| open.get(from as usize))
        {
            for link in outgoing.iter().filter(|link| open.get(link.to as usize)) {
                let ends = [from, link.to].map(|end| cell_runs.run_of(end));
                let mut reverse_links = links.forward.get(link.to).into_iter().flatten();
                let leads_back = reverse_links.any(|back| (back.id, back.to) == (link.id, from));
                joins.add(ends, [true, leads_back]);
            }
        }
        Self {
            cell_runs,
            components: joins.sets.finish(joins.one_way),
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
