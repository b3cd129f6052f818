//! Where a straight jump must stop, as a bitmap for each direction (block-based JPS).

use std::ops::Range;

use super::edge_bitmaps::EdgeBitmaps;
use crate::{
    grid::{
        area::{Area, YieldBudget},
        bits::Bits,
        lattice::Lattice,
        view::GridView,
    },
    search::Node,
};

/// The stops along one axis. Rows of the vertical axis are the grid's columns, so that every jump
/// reads consecutive bits.
#[derive(Clone)]
pub(in crate::grid) struct Axis {
    /// Walls, and jump points (cells with a forced neighbour), for a jump towards higher positions.
    rising: Bits,
    falling: Bits,
    /// For falling jumps and then rising ones, the cells from which the first stop is a jump point.
    /// Most jumps end at a wall, and this spares making them.
    leads_to_jump_point: [Bits; 2],
    /// Present while the view has edges.
    edges: Option<Box<EdgeBitmaps>>,
    pub stride: u32,
}

impl Axis {
    /// An axis whose jumps stop at the same cells both ways.
    pub fn stopping_at(stops: Bits, stride: u32) -> Self {
        Self {
            rising: stops.clone(),
            falling: stops,
            leads_to_jump_point: Default::default(),
            edges: None,
            stride,
        }
    }

    fn of_walls(nodes: usize, stride: u32) -> Self {
        Self {
            leads_to_jump_point: [Bits::new(nodes), Bits::new(nodes)],
            ..Self::stopping_at(Bits::full(nodes), stride)
        }
    }

    /// Spreads each jump point back over the cells whose jumps end at it: across `span`, and on from
    /// there for as long as that changes anything. The grid's border ends every spread.
    fn refresh_jump_points<const RISING: bool>(&mut self, open: &Bits, span: Range<usize>) {
        let (stops, leads_to_jump_point) = (
            if RISING { &self.rising } else { &self.falling },
            &mut self.leads_to_jump_point[usize::from(RISING)],
        );
        let mut edge = if RISING { span.end } else { span.start };
        loop {
            let len = if RISING {
                edge.min(Bits::WINDOW)
            } else {
                Bits::WINDOW
            };
            let (first, before) = if RISING {
                (edge - len, edge)
            } else {
                (edge, edge - 1)
            };
            let (entry, exit) = if RISING { (len - 1, 0) } else { (0, len - 1) };
            let (stops, within) = (stops.upward(first), (1 << len) - 1);
            let mut free = !stops & within;
            let barred = self
                .edges
                .as_ref()
                .map_or(0, |edges| edges.barred(first, if RISING { -1 } else { 1 }));
            let mut spread = stops & open.upward(first) & !barred & within
                | u64::from(leads_to_jump_point.get(before)) << entry & free;
            for by in [1, 2, 4, 8, 16, 32] {
                let back = |bits: u64| if RISING { bits >> by } else { bits << by };
                spread |= back(spread) & free;
                free &= back(free);
            }
            let changed = leads_to_jump_point.write(first, len, spread);
            edge = if RISING { first } else { first + len };
            let is_past = if RISING {
                edge <= span.start
            } else {
                edge >= span.end
            };
            if is_past && changed >> exit & 1 == 0 {
                return;
            }
        }
    }

    /// Whether a jump from `position` ends at a jump point.
    #[inline(always)]
    pub fn has_jump_point<const RISING: bool>(&self, position: u32) -> bool {
        let next = if RISING { position + 1 } else { position - 1 };
        self.leads_to_jump_point[usize::from(RISING)].get(next as usize)
    }

    /// Returns the change in the number of jump points that rising jumps stop at.
    fn refresh(&mut self, open: &Bits, area: &Area) -> isize {
        let (stride, mut jump_points) = (self.stride as isize, 0);
        for (first, len) in area.spans(self.stride).flat_map(Bits::windows) {
            let passed = |behind: isize| {
                if let Some(edges) = &self.edges {
                    return edges.stops(open, first, behind, stride);
                }
                let beside = |side| open.window(first, side) & !open.window(first, side + behind);
                beside(-stride) | beside(stride)
            };
            let walls = !open.upward(first);
            let stops = walls | passed(-1);
            let changed = self.rising.write(first, len, stops);
            jump_points +=
                (changed & stops).count_ones() as isize - (changed & !stops).count_ones() as isize;
            self.falling.write(first, len, walls | passed(1));
        }
        jump_points
    }

    /// How many cells a jump from `position` takes to reach its stop.
    #[inline(always)]
    pub fn jump<const RISING: bool>(&self, position: u32) -> u32 {
        let mut distance = 1;
        loop {
            if RISING {
                let stops = self.rising.upward((position + distance) as usize);
                if stops != 0 {
                    return distance + stops.trailing_zeros();
                }
            } else {
                let stops = self.falling.downward((position - distance) as usize);
                if stops != 0 {
                    return distance + stops.leading_zeros();
                }
            }
            distance += Bits::WINDOW as u32;
        }
    }
}

#[derive(Clone)]
pub(in crate::grid) struct JumpBitmaps {
    pub across: Axis,
    pub up: Axis,
    open: Bits,
    pub open_by_column: Bits,
    open_cells: isize,
    /// How many more cells a rising jump across stops at than on a grid of solid wall.
    extra_stops: isize,
}

impl JumpBitmaps {
    /// The bitmaps of a grid of solid wall.
    pub fn blank(lattice: &Lattice) -> Self {
        Self {
            across: Axis::of_walls(lattice.nodes(), lattice.stride),
            up: Axis::of_walls(lattice.nodes(), lattice.rows()),
            open: Bits::new(lattice.nodes()),
            open_by_column: Bits::new(lattice.nodes()),
            open_cells: 0,
            extra_stops: 0,
        }
    }

    pub fn bytes(&self) -> usize {
        self.open.bytes() * if self.across.edges.is_some() { 16 } else { 10 }
    }

    /// Whether walls are so scattered that jumps are hardly longer than steps.
    pub fn is_noisy(&self) -> bool {
        (self.extra_stops + self.open_cells) * 12 > self.open_cells
    }

    async fn refresh_edges(&mut self, view: &GridView, areas: &[Area]) {
        let axes = [&mut self.across.edges, &mut self.up.edges];
        if view.edges.is_none() {
            return axes.into_iter().for_each(|edges| *edges = None);
        }
        let blank = || Box::new(EdgeBitmaps::blank(view.lattice.nodes()));
        let [across, up] = axes.map(|edges| edges.get_or_insert_with(blank));
        let mut yield_budget = YieldBudget::default();
        for area in areas {
            EdgeBitmaps::refresh([across, up], view, &view.lattice.grow(area, 1));
            yield_budget.spend(area).await;
        }
    }

    /// `areas` hold every node that has opened or closed, and the cells of every edge that has changed.
    pub async fn catch_up(&mut self, view: &GridView, areas: &[Area]) {
        let (lattice, mut yield_budget) = (&view.lattice, YieldBudget::default());
        for area in areas {
            for (first, len) in area.spans(lattice.stride).flat_map(Bits::windows) {
                let open = view.open.upward(first);
                let changed = self.open.write(first, len, open);
                self.open_cells += (changed & open).count_ones() as isize
                    - (changed & !open).count_ones() as isize;
                let start = lattice.position(first as Node);
                for bit in Bits::ones(changed) {
                    let column = start.x as usize + bit;
                    self.open_by_column
                        .flip(column * self.up.stride as usize + start.y as usize);
                }
            }
            yield_budget.spend(area).await;
        }
        let margin = if self.across.edges.is_some() || view.edges.is_some() {
            self.refresh_edges(view, areas).await;
            2
        } else {
            1
        };
        for area in areas.iter().map(|area| lattice.grow(area, margin)) {
            self.extra_stops += self.across.refresh(&self.open, &area);
            self.up.refresh(&self.open_by_column, &area.transposed());
            yield_budget.spend(&area).await;
        }
        for area in areas.iter().map(|area| lattice.grow(area, margin)) {
            let axes = [
                (&mut self.across, &self.open, area.clone()),
                (&mut self.up, &self.open_by_column, area.transposed()),
            ];
            for (axis, open, area) in axes {
                for span in area.spans(axis.stride) {
                    axis.refresh_jump_points::<false>(open, span.clone());
                    axis.refresh_jump_points::<true>(open, span);
                }
            }
            yield_budget.spend(&area).await;
        }
    }
}
