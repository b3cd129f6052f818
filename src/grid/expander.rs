//! A grid view as a graph to search.

mod squares;

use bevy::prelude::*;

use super::{
    bits::Bits,
    canonical::{ALL_TURNS, CANONICAL_TURNS, Turns},
    edges::ViewEdges,
    lattice::cells_in,
    metric::{DistanceHeuristic, Metric},
    movement::{COST_UNIT, DIRECTIONS, STRAIGHT, direction_of},
    surface::GridSurface,
    tree_tie_breaking::Rays,
    view::GridView,
};
use crate::{
    index::Network,
    model::{CellCost, LinkId},
    plan::{Edges, TautPath},
    search::{Cost, Graph, Heuristic, Neighbours, Node, NodeMap, OpenListKind, Via},
};

#[derive(Clone, Copy, Debug)]
struct Patched {
    steps: u8,
    cell_cost: CellCost,
    is_open: bool,
}

/// The few nodes where one traveller's map differs from the view that it shares.
#[derive(Debug, Default)]
pub(super) struct Patch {
    nodes: NodeMap<Patched>,
    min_cell_cost: Option<CellCost>,
    /// Whether it opens a node that the view has closed.
    pub opens: bool,
    /// Whether it closes a node that the view has open.
    pub closes: bool,
}

impl Patch {
    #[inline]
    pub fn new(surface: &GridSurface, view: &GridView) -> Self {
        let mut patch = Self::default();
        for (node, &cell_cost) in surface.overrides.iter() {
            patch.add(surface, view, node, cell_cost);
        }
        patch
    }

    fn add(&mut self, surface: &GridSurface, view: &GridView, node: Node, cell_cost: CellCost) {
        let centre = view.lattice.cell(node);
        let same_walls = (cell_cost > 0) == (view.cell_cost(node) > 0);
        let reach = if same_walls {
            // The cost of a cell is that of its corners too, and JPS must stop beside those.
            if surface.footprint.is_even() { 2 } else { 0 }
        } else {
            surface.footprint.reach() as i32 + 1
        };
        for offset in cells_in(IRect::new(-reach, -reach, reach, reach)) {
            let cell = centre.offset(offset);
            if let Some(node) = view.lattice.node(cell)
                && self.nodes.get(node).is_none()
            {
                let (is_open, was_open) = (surface.is_open(cell), view.open.get(node as usize));
                self.opens |= is_open && !was_open;
                self.closes |= was_open && !is_open;
                let (steps, cell_cost) = (surface.legal_steps(cell), surface.node_cost(cell));
                self.nodes.entry(
                    node,
                    Patched {
                        steps,
                        cell_cost,
                        is_open,
                    },
                );
            }
        }
        if cell_cost > 0 {
            self.min_cell_cost = Some(
                self.min_cell_cost
                    .map_or(cell_cost, |min| min.min(cell_cost)),
            );
        }
    }

    pub fn nodes(&self) -> impl Iterator<Item = Node> {
        self.nodes.iter().map(|(node, _)| node)
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.nodes.is_empty()
    }
}

/// The steps and links of a view, under a patch.
#[derive(Clone, Copy)]
pub(super) struct GridExpander<'a> {
    pub view: &'a GridView,
    patch: &'a Patch,
    /// Follows each step from its end to its start, for costs *to* where the search began.
    backward: bool,
    offsets: [i32; 8],
    lengths: [Cost; 8],
    /// Each direction's cost, if only doors make it differ from place to place.
    uniform: Option<[Cost; 8]>,
    has_links: bool,
    /// The view's edges, if any is a door or a ledge.
    irregular_edges: Option<&'a ViewEdges>,
    turns: &'static Turns,
    /// The view's own, held here so that the loop need not reach through it.
    legal: &'a [u8],
    terrain: &'a [u8],
    cell_costs: &'a [CellCost; 256],
    stride: u32,
    is_patched: bool,
}

impl<'a> GridExpander<'a> {
    pub fn new(view: &'a GridView, patch: &'a Patch, backward: bool) -> Self {
        let lengths = DIRECTIONS.map(|step| Cost::from(view.movement.length(step)));
        Self {
            view,
            patch,
            backward,
            offsets: DIRECTIONS.map(|step| view.lattice.offset(step)),
            lengths,
            uniform: (view.has_one_cell_cost() && patch.is_empty())
                .then(|| lengths.map(|length| length * Cost::from(view.cost_range.0))),
            has_links: !view.link_edges.forward.is_empty(),
            irregular_edges: view.irregular_edges(),
            turns: &ALL_TURNS,
            legal: &view.steps,
            terrain: view.paid_terrain(),
            cell_costs: view.profile.cell_costs(),
            stride: view.lattice.stride,
            is_patched: !patch.is_empty(),
        }
    }

    /// Under octile rules, prunes the steps that no canonical path takes across uniform terrain.
    /// Only a search that finds every node's cheapest cost may do so.
    pub fn canonical(mut self) -> Self {
        if self.view.movement.is_octile() {
            self.turns = &CANONICAL_TURNS;
        }
        self
    }

    pub fn patched_nodes(&self) -> impl Iterator<Item = Node> {
        self.patch.nodes()
    }

    pub fn min_cell_cost(&self) -> CellCost {
        self.view
            .cost_range
            .0
            .min(self.patch.min_cell_cost.unwrap_or(CellCost::MAX))
    }

    pub fn cheapest_step(&self) -> Cost {
        Cost::from(self.min_cell_cost()) * Cost::from(STRAIGHT)
    }

    /// The cheapest step or link.
    pub fn cheapest_edge(&self) -> Cost {
        self.cheapest_step()
            .min(self.view.link_edges.cheapest.unwrap_or(Cost::MAX))
    }

    pub fn is_open(&self, node: Node) -> bool {
        let patched = self.patch.nodes.get(node);
        patched.map_or_else(
            || self.view.open.get(node as usize),
            |patched| patched.is_open,
        )
    }

    #[inline(always)]
    fn legal(&self, node: Node) -> u8 {
        let patched = self
            .is_patched
            .then(|| self.patch.nodes.get(node))
            .flatten();
        patched.map_or_else(|| self.legal[node as usize], |patched| patched.steps)
    }

    /// Whether every step of a run between two positions is legal, and onto a cell of this cost.
    pub fn is_run_at(&self, cell_cost: CellCost, from: UVec2, to: UVec2) -> bool {
        let apart = to.as_ivec2() - from.as_ivec2();
        let direction = direction_of(apart.x.signum(), apart.y.signum());
        let mut node = self.view.lattice.node_at(from);
        (0..apart.abs().max_element()).all(|_| {
            let is_legal = self.legal(node) >> direction & 1 == 1;
            let is_free = self.door_cost(node, direction.into()) == 0;
            node = node.wrapping_add_signed(self.offsets[usize::from(direction)]);
            is_legal && is_free && self.cell_cost(node) == cell_cost
        })
    }

    #[inline(always)]
    fn cell_cost(&self, node: Node) -> CellCost {
        self.patch.nodes.get(node).map_or_else(
            || match self.terrain.get(node as usize) {
                Some(&terrain) => self.cell_costs[usize::from(terrain)],
                None if self.view.has_one_cell_cost() => self.view.cost_range.0,
                None => self.view.cell_cost(node),
            },
            |patched| patched.cell_cost,
        )
    }

    /// The steps worth trying from a node, and the cost in each direction.
    #[inline(always)]
    fn steps_from(&self, node: Node, via: Via) -> (u8, [Cost; 8]) {
        if self
            .irregular_edges
            .is_some_and(|edges| edges.is_irregular(node))
        {
            return self.irregular_steps_from(node);
        }
        let legal = self.legal(node);
        let canonical = self.turns[usize::from(via.0 & 15)][usize::from(legal)];
        if let Some(costs) = self.uniform {
            return (canonical, costs);
        }
        let costs = |cell_costs: [CellCost; 8]| {
            std::array::from_fn(|d| Cost::from(cell_costs[d]) * self.lengths[d])
        };
        if self.is_patched {
            let paid = |offset| {
                if self.backward {
                    node
                } else {
                    node.wrapping_add_signed(offset)
                }
            };
            return (
                legal,
                costs(self.offsets.map(|offset| self.cell_cost(paid(offset)))),
            );
        }
        let (first, stride) = (node as usize - 1, self.stride as usize);
        let row = |first: usize| self.terrain_from::<3>(first);
        let (below, level, above) = (row(first - stride), row(first), row(first + stride));
        let around = [
            below[0], below[1], below[2], level[0], level[2], above[0], above[1], above[2],
        ];
        let is_uniform_here = u64::from_le_bytes(around) == u64::from_le_bytes([level[1]; 8]);
        let paid = if self.backward { [level[1]; 8] } else { around };
        let wanted = std::hint::select_unpredictable(is_uniform_here, canonical, legal);
        (
            wanted,
            costs(std::array::from_fn(|d| {
                self.cell_costs[usize::from(paid[d])]
            })),
        )
    }

    /// As [`Self::steps_from`], near a door or a ledge. No step is pruned there, and a backward search
    /// must ask each neighbour for the step from it.
    #[inline(never)]
    fn irregular_steps_from(&self, node: Node) -> (u8, [Cost; 8]) {
        let (mut legal, mut costs) = (0, [0; 8]);
        for (direction, &offset) in self.offsets.iter().enumerate() {
            let cost = match self.backward {
                true => self.step_cost(node.wrapping_add_signed(offset), 7 - direction),
                false => self.step_cost(node, direction),
            };
            legal |= u8::from(cost.is_some()) << direction;
            costs[direction] = cost.unwrap_or(0);
        }
        (legal, costs)
    }

    #[inline(always)]
    fn door_cost(&self, node: Node, direction: usize) -> Cost {
        self.irregular_edges
            .map_or(0, |edges| edges.door_cost(node, direction))
    }

    /// What the step from a node in one direction costs, going forward, if it is legal.
    #[inline(always)]
    pub fn step_cost(&self, node: Node, direction: usize) -> Option<Cost> {
        if self.legal(node) >> direction & 1 == 0 {
            return None;
        }
        let ground = match &self.uniform {
            Some(costs) => costs[direction],
            None => {
                let next = node.wrapping_add_signed(self.offsets[direction]);
                Cost::from(self.cell_cost(next)) * self.lengths[direction]
            }
        };
        Some(ground + self.door_cost(node, direction))
    }

    /// A bit for each legal step from a node, and the cost in each direction.
    #[inline(always)]
    pub fn step_costs(&self, node: Node) -> (u8, [Cost; 8]) {
        self.steps_from(node, Via::START)
    }

    /// Each legal step from a node: where it leads, its cost and its direction.
    #[inline(always)]
    pub fn steps(&self, node: Node) -> impl Iterator<Item = (Node, Cost, usize)> {
        let (legal, costs) = self.step_costs(node);
        Bits::ones(legal.into()).map(move |direction| {
            let next = node.wrapping_add_signed(self.offsets[direction & 7]);
            (next, costs[direction & 7], direction & 7)
        })
    }

    /// Calls `visit` with where each open link from a node leads, and its cost.
    #[inline(always)]
    fn for_each_link(&self, node: Node, mut visit: impl FnMut(Node, Cost)) {
        let link_edges = &self.view.link_edges;
        let links = if self.backward {
            &link_edges.backward
        } else {
            &link_edges.forward
        };
        for link in links.get(node).into_iter().flatten() {
            if self.is_open(link.to) {
                visit(link.to, link.cost);
            }
        }
    }
}

impl Graph for GridExpander<'_> {
    #[inline(always)]
    fn expand(&mut self, node: Node, cost: Cost, via: Via, neighbours: &mut impl Neighbours) {
        let (legal, steps) = self.steps_from(node, via);
        let costs: [Cost; 8] = std::array::from_fn(|d| cost + steps[d]);
        // Testing all eight at once costs less than the branches that testing each would mispredict.
        let (records, stride) = (neighbours.records(), self.stride);
        let below = records.improves_row(node - stride - 1, [costs[0], costs[1], costs[2]]);
        let level = records.improves_row(node - 1, [costs[3], 0, costs[4]]);
        let above = records.improves_row(node + stride - 1, [costs[5], costs[6], costs[7]]);
        let better = below | (level & 1) << 3 | (level & 4) << 2 | above << 5;
        for direction in Bits::ones(u64::from(better as u8 & legal)) {
            let next = node.wrapping_add_signed(self.offsets[direction & 7]);
            neighbours.accept(next, costs[direction & 7], Via(direction as u8));
        }
        if self.has_links {
            self.for_each_link(node, |to, link| {
                neighbours.offer(to, cost + link, Via::EDGE, node)
            });
        }
    }
}

impl Edges for GridExpander<'_> {
    fn nodes(&self) -> usize {
        self.view.lattice.nodes()
    }

    fn unit(&self) -> f64 {
        COST_UNIT as f64
    }

    fn bucket_width(&self) -> Cost {
        self.cheapest_step()
    }

    fn heuristic(&self, goal: Node) -> impl Fn(Node) -> Cost + Send + Sync {
        let GridView {
            lattice, movement, ..
        } = *self.view;
        let metric = Metric::new(Heuristic::Auto, movement, self.min_cell_cost());
        // A link may cost less than the distance that it covers.
        let distance = (!self.has_links)
            .then(|| DistanceHeuristic::new(lattice, movement.layout, metric, goal, 0));
        move |node| distance.map_or(0, |distance| distance.estimate(node))
    }

    #[inline(always)]
    fn for_each(&self, node: Node, mut visit: impl FnMut(Node, Cost, Via)) {
        for (to, cost, direction) in self.steps(node) {
            visit(to, cost, Via(direction as u8));
        }
        self.for_each_link(node, |to, cost| visit(to, cost, Via::EDGE));
    }

    #[inline(always)]
    fn for_each_onward(&self, node: Node, via: Via, mut visit: impl FnMut(Node, Cost, Via)) {
        let (wanted, costs) = self.steps_from(node, via);
        for direction in Bits::ones(wanted.into()) {
            let next = node.wrapping_add_signed(self.offsets[direction & 7]);
            visit(next, costs[direction & 7], Via(direction as u8));
        }
        if self.has_links {
            self.for_each_link(node, |to, cost| visit(to, cost, Via::EDGE));
        }
    }

    fn pruned(self) -> Self {
        self.canonical()
    }

    fn cheapest_hop(&self) -> Cost {
        self.cheapest_edge()
    }

    fn has_uniform_steps(&self) -> bool {
        self.uniform.is_some() && self.irregular_edges.is_none()
    }

    fn link(&self, from: Node, to: Node) -> Option<LinkId> {
        self.view.link_edges.between(from, to).map(|link| link.id)
    }

    fn tie_breaker(&self) -> Option<impl Fn(Node, TautPath, Via) -> TautPath> {
        let rays = (!self.view.movement.is_octile()).then(|| Rays::new(self.view))?;
        Some(move |parent, path, via| rays.of_child(parent, path, via))
    }
}

/// Every cell of a view, to build landmarks on.
pub(super) struct GridNetwork<'a> {
    view: &'a GridView,
    no_patch: Patch,
}

impl<'a> GridNetwork<'a> {
    pub fn new(view: &'a GridView) -> Self {
        Self {
            view,
            no_patch: Patch::default(),
        }
    }
}

impl Network for GridNetwork<'_> {
    fn nodes(&self) -> usize {
        self.view.lattice.nodes()
    }

    fn is_symmetric(&self) -> bool {
        self.view.is_symmetric()
    }

    fn has_edges(&self, node: Node) -> bool {
        self.view.steps[node as usize] != 0
    }

    fn graph(&self, backward: bool) -> impl Graph + Send {
        let expander = GridExpander::new(self.view, &self.no_patch, backward);
        if backward {
            expander
        } else {
            expander.canonical()
        }
    }

    fn open_list(&self) -> OpenListKind {
        OpenListKind::dijkstra(GridExpander::new(self.view, &self.no_patch, false).cheapest_step())
    }
}
