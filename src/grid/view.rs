//! A grid as one kind of traveller meets it, in the flat arrays that searches read.

mod terrain;

use std::{ops::Range, sync::Arc};

use bevy::prelude::*;
use smallvec::SmallVec;

pub(super) use self::terrain::ViewTerrain;
use super::{
    area::{Area, YieldBudget, add_stretch, bands},
    bits::Bits,
    edges::ViewEdges,
    footprint::Footprint,
    lattice::Lattice,
    link_edges::{LinkEdge, LinkEdges},
    movement::Movement,
    nav_grid::{CHUNK, NavGrid},
    surface::GridSurface,
};
use crate::{
    model::{CellCost, CostChange, GridCell, NavProfile, NavTerrain, ProfileId, Revision},
    search::{Cost, Node, gcd},
    task::yield_now,
};

#[derive(Clone)]
pub(super) struct GridView {
    pub lattice: Lattice,
    pub movement: Movement,
    pub footprint: Footprint,
    pub profile_id: ProfileId,
    pub profile: NavProfile,
    terrain: ViewTerrain,
    /// For a traveller of even width, the most expensive terrain round each node. It is empty for
    /// others, and while all terrain costs the same.
    corner_terrain: Vec<u8>,
    /// Where the traveller can stand.
    pub open: Bits,
    /// For each node, a bit for each legal step out of it. Across a ledge, the step back is not legal.
    pub steps: Vec<u8>,
    /// Present while the grid has thin walls, ledges or doors.
    pub edges: Option<Box<ViewEdges>>,
    pub link_edges: Arc<LinkEdges>,
    /// The lowest and highest cost of any passable cell.
    pub cost_range: (CellCost, CellCost),
    passable: Bits,
    terrain_counts: Box<[u32; 256]>,
    /// The revision of each chunk of the grid that `terrain` was copied from.
    copied: Vec<Revision>,
    /// [`Movement::legal_steps`] for each parity and 3×3 block.
    step_table: Arc<[[u8; 512]; 2]>,
}

/// What [`GridView::catch_up`] changed.
#[derive(Default)]
pub(super) struct Refreshed {
    /// Holds every node that opened or closed, and both cells of every edge that changed.
    pub areas: Vec<Area>,
    pub opened: bool,
    pub closed: bool,
    pub relinked: bool,
}

impl GridView {
    /// A view of solid wall, for [`Self::catch_up`] to fill.
    pub fn blank(surface: &GridSurface) -> Self {
        let (lattice, movement) = (surface.geometry().lattice, surface.movement);
        let nodes = lattice.nodes();
        let table = |cell| std::array::from_fn(|around| movement.legal_steps(cell, around as u32));
        Self {
            lattice,
            movement,
            footprint: surface.footprint,
            profile_id: surface.profile_id,
            profile: surface.profile.clone(),
            terrain: ViewTerrain::blank(nodes),
            corner_terrain: Vec::new(),
            open: Bits::new(nodes),
            steps: vec![0; nodes],
            edges: None,
            link_edges: default(),
            cost_range: (1, 1),
            passable: Bits::new(nodes),
            terrain_counts: Box::new([0; 256]),
            copied: vec![Revision::default(); nodes.div_ceil(CHUNK)],
            step_table: Arc::new([table(IVec2::ZERO), table(IVec2::ONE)]),
        }
    }

    /// Whether [`Self::catch_up`] can turn this into the view of `surface`.
    pub fn can_become(&self, surface: &GridSurface) -> bool {
        (self.lattice, self.movement, self.footprint)
            == (
                surface.geometry().lattice,
                surface.movement,
                surface.footprint,
            )
            && self.profile == *surface.profile
    }

    pub fn bytes(&self) -> usize {
        self.terrain.copy().len()
            + self.corner_terrain.len()
            + self.steps.len()
            + self.open.bytes() * 2
            + self.edges.as_ref().map_or(0, |edges| edges.bytes())
    }

    #[inline(always)]
    pub fn cell_cost(&self, node: Node) -> CellCost {
        self.profile
            .cell_cost(NavTerrain(self.terrain.get(node as usize)))
    }

    /// The terrain of so many nodes. Past the last it is wall.
    #[inline(never)]
    pub fn terrain_from<const COUNT: usize>(&self, first: usize) -> [u8; COUNT] {
        self.terrain.read(first)
    }

    /// For each open node, the terrain that a step onto it pays for. On a very large view it may be
    /// empty, and is then the node's own.
    #[inline(always)]
    pub fn paid_terrain(&self) -> &[u8] {
        if self.corner_terrain.is_empty() {
            self.terrain.copy()
        } else {
            &self.corner_terrain
        }
    }

    pub fn is_open(&self, node: GridCell) -> bool {
        self.lattice
            .node(node)
            .is_some_and(|node| self.open.get(node as usize))
    }

    /// Whether every passable cell costs the same.
    #[inline]
    pub fn has_one_cell_cost(&self) -> bool {
        self.cost_range.0 == self.cost_range.1
    }

    /// Whether the open nodes alone decide which steps are legal, and what they cost.
    #[inline]
    pub fn is_uniform(&self) -> bool {
        self.has_one_cell_cost() && self.edges.is_none()
    }

    /// The edges, if any is a door or a ledge.
    #[inline]
    pub fn irregular_edges(&self) -> Option<&ViewEdges> {
        self.edges.as_deref().filter(|edges| !edges.are_all_walls())
    }

    /// Whether every legal step is legal both ways, and costs the same for its length.
    pub fn has_uniform_steps(&self) -> bool {
        self.has_one_cell_cost() && self.irregular_edges().is_none()
    }

    /// The greatest cost that every step and link costs a multiple of.
    pub fn cost_unit(&self) -> Cost {
        let cell_costs = match self.has_uniform_steps() {
            true => std::slice::from_ref(&self.cost_range.0),
            false => self.profile.cell_costs(),
        };
        let lengths = [IVec2::X, IVec2::ONE].map(|step| Cost::from(self.movement.length(step)));
        let length = if self.movement.has_diagonals() {
            gcd(lengths[0], lengths[1])
        } else {
            lengths[0]
        };
        let steps = cell_costs
            .iter()
            .map(|&cell_cost| Cost::from(cell_cost) * length);
        let links = self
            .link_edges
            .forward
            .iter()
            .flat_map(|(_, outgoing)| outgoing);
        steps.chain(links.map(|link| link.cost)).fold(0, gcd).max(1)
    }

    /// Whether every path costs the same both ways.
    pub fn is_symmetric(&self) -> bool {
        let has_reverse = |from, link: &LinkEdge| {
            self.link_edges
                .between(link.to, from)
                .is_some_and(|back| back.cost <= link.cost)
        };
        self.has_uniform_steps()
            && self
                .link_edges
                .forward
                .iter()
                .all(|(from, outgoing)| outgoing.iter().all(|link| has_reverse(from, link)))
    }

    /// In time proportional to the chunks that have been edited.
    pub fn cost_change_since(&self, indexed_view: &Self) -> CostChange {
        if (self.lattice, self.movement, self.footprint)
            != (
                indexed_view.lattice,
                indexed_view.movement,
                indexed_view.footprint,
            )
        {
            return CostChange::Decreased;
        }
        let is_same_profile = self.profile == indexed_view.profile;
        let edited = (0..self.copied.len())
            .filter(|&chunk| !is_same_profile || self.copied[chunk] != indexed_view.copied[chunk]);
        let cells = edited.map(|chunk| chunk * CHUNK).flat_map(|first| {
            let [old, new] = [indexed_view, self].map(|view| view.terrain.chunk(first).chunks(128));
            (old.zip(new).zip((first as Node..).step_by(128)))
                .filter(move |((old, new), _)| !is_same_profile || old != new)
                .flat_map(|(_, first)| first..first + 128)
        });
        let cells = cells.map(|node| {
            CostChange::of_cell_cost(indexed_view.cell_cost(node), self.cell_cost(node))
        });

        let relinked = [self, indexed_view]
            .into_iter()
            .filter(|_| !self.link_edges.is_same_as(&indexed_view.link_edges));
        let outgoing = relinked.flat_map(|view| view.link_edges.forward.iter());
        let links = outgoing
            .flat_map(|(from, outgoing)| outgoing.iter().map(move |link| (from, link.to)))
            .map(|(from, to)| {
                let [old, new] = [indexed_view, self]
                    .map(|view| view.link_edges.between(from, to).map(|link| link.cost));
                CostChange::of(old, new)
            });
        CostChange::worst(cells.chain(links)).max(self.edge_cost_change_since(indexed_view))
    }

    /// Brings the view in line with `grid`, older or newer, in time proportional to the difference.
    pub async fn catch_up(&mut self, grid: &NavGrid) -> Refreshed {
        let mut refreshed = Refreshed::default();
        let (mut dirty, mut copied) = (Vec::new(), Vec::new());
        for (index, (revision, terrain)) in grid.stamped_terrain.chunks().enumerate() {
            if self.copied[index] != revision {
                self.copied[index] = revision;
                self.copy_chunk(index * CHUNK, terrain, &mut dirty);
                copied.push(index * CHUNK..(index + 1) * CHUNK);
                if copied.len().is_multiple_of(4) {
                    yield_now().await;
                }
            }
        }
        let present = self.profile.cell_costs().iter().zip(&*self.terrain_counts);
        let present = present.map(|(&cell_cost, &count)| if count > 0 { cell_cost } else { 0 });
        let (min, max) = present.fold((CellCost::MAX, 1), |(min, max), cell_cost| {
            (min.min(cell_cost.wrapping_sub(1)), max.max(cell_cost))
        });
        self.cost_range = (min.saturating_add(1).min(max), max);
        let needs_copy = self.footprint.is_even() && !self.has_one_cell_cost();
        self.terrain.finish(&grid.stamped_terrain, needs_copy).await;

        if self.footprint.is_even() {
            self.refresh_corner_terrain(copied).await;
        }

        dirty.extend(self.copy_edges(grid, &mut refreshed));
        let bands = |area: &Area, margin| bands(self.lattice.grow(area, margin));
        let reach = self.footprint.reach();
        refreshed.areas = dirty.iter().flat_map(|area| bands(area, reach)).collect();
        let mut yield_budget = YieldBudget::default();
        for area in &refreshed.areas {
            self.refresh_edges(&self.lattice.grow(area, 1), grid);
            let (opened, closed) = self.refresh_open(area, grid);
            refreshed.opened |= opened;
            refreshed.closed |= closed;
            yield_budget.spend(area).await;
        }
        for area in &refreshed.areas {
            let around = self.lattice.grow(area, 1);
            self.refresh_steps(&around);
            self.close_steps(&around, grid);
            yield_budget.spend(area).await;
        }
        if let Some(link_edges) = LinkEdges::if_changed(self, grid) {
            self.link_edges = Arc::new(link_edges);
            refreshed.opened = true;
            refreshed.closed = true;
            refreshed.relinked = true;
        }
        refreshed
    }

    /// `copied` holds the cells whose terrain may have changed.
    async fn refresh_corner_terrain(&mut self, mut copied: Vec<Range<usize>>) {
        if self.has_one_cell_cost() {
            self.corner_terrain = Vec::new();
            return;
        }
        let (len, stride) = (self.terrain.copy().len(), self.lattice.stride as usize);
        if self.corner_terrain.is_empty() {
            self.corner_terrain = vec![0; len];
            copied = (0..len)
                .step_by(CHUNK)
                .map(|first| first..first + CHUNK)
                .collect();
        }
        let (cell_costs, mut done) = (*self.profile.cell_costs(), 0);
        for cells in copied {
            // A cell has corners in the row below and the column before.
            let first = cells.start.saturating_sub(stride + 1).max(done);
            done = cells.end.min(len - stride - 1);
            for node in first..done {
                let round =
                    [0, 1, stride, stride + 1].map(|offset| self.terrain.copy()[node + offset]);
                let highest = round
                    .into_iter()
                    .max_by_key(|&terrain| cell_costs[usize::from(terrain)]);
                self.corner_terrain[node] = highest.unwrap_or_default();
            }
            yield_now().await;
        }
    }

    /// Copies terrain, and notes in `dirty` where passability changed.
    fn copy_chunk(&mut self, first: usize, terrain: &[u8], dirty: &mut Vec<Area>) {
        let cell_costs = *self.profile.cell_costs();
        let olds = self.terrain.chunk(first).as_chunks::<32>().0;
        let blocks = olds.iter().zip(terrain.as_chunks::<32>().0);
        for (first, (old, new)) in (first..).step_by(32).zip(blocks) {
            if old == new {
                continue;
            }
            let mut passable = 0;
            for (bit, (&old, &new)) in old.iter().zip(new).enumerate() {
                if old != new {
                    // Walls are not counted, so their entry is free to wrap.
                    self.terrain_counts[usize::from(old)] =
                        self.terrain_counts[usize::from(old)].wrapping_sub(1);
                    self.terrain_counts[usize::from(new)] =
                        self.terrain_counts[usize::from(new)].wrapping_add(1);
                }
                passable |= u64::from(cell_costs[usize::from(new)] > 0) << bit;
            }

            let changed = self.passable.write(first, 32, passable);
            if changed != 0 {
                let ends = [changed.trailing_zeros(), changed.ilog2()];
                add_stretch(
                    dirty,
                    &self.lattice,
                    ends.map(|bit| self.lattice.position(first as Node + bit)),
                );
            }
        }
        self.terrain.write(first, terrain);
    }

    /// Returns whether any node opened, and whether any closed.
    fn refresh_open(&mut self, area: &Area, grid: &NavGrid) -> (bool, bool) {
        let (lattice, layout) = (self.lattice, self.movement.layout);
        let covered = [IVec2::ZERO, IVec2::ONE].map(|cell| {
            let offsets = self.footprint.offsets(layout, cell);
            offsets
                .map(|offset| lattice.offset(offset) as isize)
                .collect::<SmallVec<[_; 16]>>()
        });
        let (mut opened, mut closed) = (false, false);
        for (first, len) in area.spans(lattice.stride).flat_map(Bits::windows) {
            // A footprint that hangs over an edge of the grid takes in the border, which is wall.
            let fits = |parity: usize| {
                let windows = covered[parity]
                    .iter()
                    .map(|&offset| self.passable.window(first, offset));
                windows.fold(u64::MAX, |all, window| all & window)
            };
            const EVERY_OTHER: u64 = 0x5555_5555_5555_5555;
            let open = match self.parities(first) {
                [even, odd] if even == odd => fits(even),
                [even, odd] => fits(even) & EVERY_OTHER | fits(odd) & !EVERY_OTHER,
            };
            let open = self.clear_of_walls(first, open & ((1 << len) - 1), grid);
            let changed = self.open.write(first, len, open);
            opened |= changed & open != 0;
            closed |= changed & !open != 0;
        }
        (opened, closed)
    }

    /// The parities of a node and of the next.
    fn parities(&self, node: usize) -> [usize; 2] {
        let cell = self.lattice.cell(node as Node).xy();
        [cell, cell + IVec2::X].map(|cell| self.movement.layout.parity(cell))
    }

    fn refresh_steps(&mut self, area: &Area) {
        let stride = self.lattice.stride as isize;
        for span in area.spans(self.lattice.stride) {
            // Each node also reads the bit on either side of it.
            for first in span.clone().step_by(Bits::WINDOW - 2) {
                let [below, level, above] =
                    [-stride, 0, stride].map(|row| self.open.window(first, row - 1));
                let parities = self.parities(first);
                let last = span.end.min(first + Bits::WINDOW - 2);
                for (bit, steps) in self.steps[first..last].iter_mut().enumerate() {
                    let around =
                        (below >> bit & 7) | (level >> bit & 7) << 3 | (above >> bit & 7) << 6;
                    *steps = self.step_table[parities[bit & 1] & 1][around as usize];
                }
            }
        }
    }
}
