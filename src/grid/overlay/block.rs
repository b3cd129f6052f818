//! The table of costs across one block, between the cells of all its sides.

use std::sync::Arc;

use super::{
    flood::{Flood, Tree},
    kernels::{Aligned, least_of_narrow_rows, least_of_rows, read_narrow},
    lanes::{LANES, Lanes, UNREACHED, any, each_lane},
    partition::{BlockId, Partition},
};
use crate::{
    grid::{
        expander::{GridExpander, Patch},
        movement::{DIAGONAL, STRAIGHT},
        view::GridView,
    },
    index::prefetch,
    search::{Cost, gcd},
    task::yield_now,
};

/// A block with more has too large a table to be worth keeping.
const MAX_TABLED_SIDES: usize = 8;

/// A lane of a block: its side's index, above four bits for the lane itself.
pub(super) type BlockLane = usize;

/// What a path that enters a block at one lane costs.
pub(super) type Entry = (BlockLane, f64);

/// For each open lane, a row of costs to each side.
#[derive(Clone)]
enum Table {
    /// Each byte of a cost counts one of two weights. Most blocks' costs fit this.
    Narrow(Arc<[Aligned<u16>]>, [i16; 2]),
    Wide(Arc<[Aligned<i32>]>),
}

/// The weights of bytes that count straight and diagonal steps, and of those of a plain number.
const BY_STEPS: [i16; 2] = [STRAIGHT as i16, DIAGONAL as i16];
const PLAIN: [i16; 2] = [1, 256];

#[inline(always)]
fn read_wide(Aligned(costs): &Aligned<i32>) -> Lanes {
    each_lane(|lane| match costs[lane] {
        i32::MAX => UNREACHED,
        cost => cost.into(),
    })
}

impl Table {
    /// `None` if some cost is too great for any kind.
    fn new(rows: &[Lanes], unit: f64) -> Option<Self> {
        // A diagonal's length, less a straight step's, is its own inverse modulo a straight step's.
        const INVERSE: u32 = DIAGONAL - STRAIGHT;
        let count = |row: &Lanes| Aligned(each_lane(|lane| (row[lane] / unit) as i32));
        let wide: Vec<_> = rows.iter().map(count).collect();
        let is_exact = |row: &Lanes, read: Lanes| !any(|lane| row[lane] != read[lane] * unit);
        let narrow = |weights: [i16; 2]| {
            let pack = |cost: u32| {
                let diagonals = cost % STRAIGHT * INVERSE % STRAIGHT;
                let straights = cost.wrapping_sub(diagonals * DIAGONAL) / STRAIGHT;
                match weights {
                    BY_STEPS if cost != i32::MAX as u32 => (straights | diagonals << 8) as u16,
                    _ => cost as u16,
                }
            };
            let mut packed = Vec::with_capacity(rows.len());
            for (row, Aligned(costs)) in rows.iter().zip(&wide) {
                let costs = Aligned(each_lane(|lane| pack(costs[lane] as u32)));
                packed.push(is_exact(row, read_narrow(&costs, weights)).then_some(costs)?);
            }
            Some(Self::Narrow(packed.into(), weights))
        };
        narrow(BY_STEPS).or_else(|| narrow(PLAIN)).or_else(|| {
            let fits = (rows.iter().zip(&wide)).all(|(row, costs)| is_exact(row, read_wide(costs)));
            fits.then(|| Self::Wide(wide.as_slice().into()))
        })
    }
}

#[derive(Clone)]
pub(super) struct Block {
    /// A bit for each lane that has a row.
    open: [u64; 2],
    sides: usize,

    /// What the costs are counted in.
    unit: f64,
    table: Table,
    /// One for each row.
    trees: Option<Arc<[Tree]>>,
}

impl Block {
    /// `None` if it can have no table. Unless it `keeps_trees`, a path's steps must be searched for again.
    pub async fn build(
        view: &GridView,
        partition: &Partition,
        block: BlockId,
        keeps_trees: bool,
    ) -> Option<Self> {
        let sides = Some(partition.side_count(block)).filter(|&it| it <= MAX_TABLED_SIDES)?;
        let mut flood = Box::<Flood>::default();
        flood.begin(
            partition,
            block,
            &GridExpander::new(view, &Patch::default(), false),
            false,
        );
        let (mut open, mut rows, mut trees) = ([0; 2], Vec::new(), Vec::new());
        for lane in 0..sides * LANES {
            let is_open = |&cell: &u8| {
                (partition.node(block, cell)).is_some_and(|node| view.open.get(node as usize))
            };
            if let Some(cell) = partition
                .cell(block, lane / LANES, lane % LANES)
                .filter(is_open)
            {
                open[lane / 64] |= 1 << (lane % 64);
                flood.forget_costs();
                flood.add_source(cell, 0.0);
                flood.run();
                rows.extend((0..sides).map(|index| flood.side(partition, index)));
                trees.extend(keeps_trees.then(|| flood.tree()));
            }
            if lane % (2 * LANES) == 0 {
                yield_now().await;
            }
        }
        let unit = flood.step_costs().fold(0.0, |unit: f64, cost| {
            let times = cost / unit;
            match times == times as u32 as f64 {
                true => unit,
                false => gcd(unit as Cost, cost as Cost) as f64,
            }
        });

        let unit = unit.max(1.0);
        Some(Self {
            open,
            sides,
            unit,
            table: Table::new(&rows, unit)?,
            trees: keeps_trees.then(|| trees.into()),
        })
    }

    pub fn table_bytes(&self) -> usize {
        match &self.table {
            Table::Narrow(rows, _) => size_of_val(&**rows),
            Table::Wide(rows) => size_of_val(&**rows),
        }
    }

    pub fn tree_bytes(&self) -> usize {
        self.trees.as_deref().map_or(0, size_of_val)
    }

    /// Returns the bytes that they took.
    pub fn drop_trees(&mut self) -> usize {
        self.trees.take().as_deref().map_or(0, size_of_val)
    }

    #[inline(always)]
    fn row(&self, lane: BlockLane) -> Option<usize> {
        let word = self.open[lane / 64 % 2] << (63 - lane % 64);
        let before = if lane < 64 {
            0
        } else {
            self.open[0].count_ones()
        };
        (word >> 63 == 1).then(|| (before + word.count_ones() - 1) as usize)
    }

    /// The paths from a lane, if they were kept.
    #[inline]
    pub fn tree(&self, lane: BlockLane) -> Option<&Tree> {
        Some(&self.trees.as_ref()?[self.row(lane)?])
    }

    /// Sets `costs` to those of each side, from `entries`, which it uses up.
    #[inline(always)]
    pub fn cross(&self, entries: &mut [Entry], costs: &mut [Lanes]) {
        let (unit, sides, mut count) = (self.unit, self.sides, 0);
        for index in 0..entries.len() {
            let (lane, cost) = entries[index];
            if let Some(row) = self.row(lane) {
                if let Table::Narrow(table, _) = &self.table {
                    [0, 2, 3]
                        .into_iter()
                        .for_each(|side| prefetch(table, row * sides + side));
                }
                entries[count] = (row * sides, cost);
                count += 1;
            }
        }
        let rows = &entries[..count];
        for (side, own) in costs[..sides].iter_mut().enumerate() {
            *own = match &self.table {
                _ if rows.is_empty() => [UNREACHED; LANES],
                Table::Narrow(table, weights) => {
                    least_of_narrow_rows(&table[side..], *weights, rows, unit)
                }
                Table::Wide(table) => {
                    least_of_rows(rows, unit, |first| read_wide(&table[first + side]))
                }
            };
        }
    }
}
