//! The best-first search loop. A*, Dijkstra, JPS, breadth-first and depth-first search all run on it.

use super::{
    Algorithm, Cost, Node, SearchSettings,
    buckets::Buckets,
    open_list::{Heap, Keep, OpenList, Queue, Stack},
    records::{Records, Via},
};
use crate::task::yield_now;

/// The successor function of a search.
pub(crate) trait Graph {
    /// Offers each neighbour of `node`, which was reached for `cost`.
    fn expand(&mut self, node: Node, cost: Cost, via: Via, neighbours: &mut impl Neighbours);
}

/// Where a [`Graph`] reports what it finds.
pub(crate) trait Neighbours {
    fn records(&mut self) -> &mut Records;

    /// Opens a node. The caller has checked [`Records::improves`], and set any parent.
    fn accept(&mut self, node: Node, cost: Cost, via: Via);

    /// Relaxes an edge: opens `node` as a child of `parent`, if `cost` is its lowest so far.
    #[inline(always)]
    fn offer(&mut self, node: Node, cost: Cost, via: Via, parent: Node) {
        if self.records().improves(node, cost) {
            self.records().set_parent(node, parent);
            self.accept(node, cost, via);
        }
    }
}

/// The goal test and the heuristic of a search.
pub(crate) trait Target {
    /// Whether it has no goal and no heuristic, so that the loop can leave both out.
    const IS_UNINFORMED: bool = false;

    fn is_goal(&self, node: Node) -> bool;

    /// The heuristic: an estimate of the cost still to go, at most 2⁵⁸.
    fn estimate(&self, node: Node) -> Cost;

    /// Called before a node is expanded, to prefetch what the heuristic will read for nodes near it.
    #[inline(always)]
    fn prefetch(&self, _node: Node) {}
}

/// No goal: the search expands every node that it can reach.
pub(crate) struct NoGoal;

impl Target for NoGoal {
    const IS_UNINFORMED: bool = true;

    fn is_goal(&self, _: Node) -> bool {
        false
    }

    fn estimate(&self, _: Node) -> Cost {
        0
    }
}

/// Which open list a search uses, and so the order in which it expands nodes.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum OpenListKind {
    /// A bucket queue: by cost plus weighted heuristic, to within `width`. Exact, for a weight of
    /// at most 1.
    Buckets { weight: f32, width: Cost },
    /// A binary heap: by cost plus weighted heuristic. Without `reopen` each node is expanded once,
    /// which keeps a greedy search quick and, under a consistent heuristic, within `weight` of the
    /// cheapest.
    Heap { weight: f32, reopen: bool },
    /// First in, first out: breadth-first search.
    #[default]
    Queue,
    /// Last in, first out: depth-first search.
    Stack,
}

impl OpenListKind {
    /// Strictly by cost plus heuristic.
    pub const EXACT: Self = Self::Heap {
        weight: 1.0,
        reopen: true,
    };

    /// The open list for `settings`. Buckets need `cheapest_step`; the caller passes `None` if the
    /// heuristic is not consistent.
    pub fn of(settings: &SearchSettings, cheapest_step: Option<Cost>) -> Self {
        let weight = match settings.algorithm {
            Algorithm::BreadthFirst => return Self::Queue,
            Algorithm::DepthFirst => return Self::Stack,
            Algorithm::Dijkstra => 0.0,
            Algorithm::Auto | Algorithm::AStar => settings.weight,
        };
        let reopen = weight <= 1.0;
        match cheapest_step {
            Some(step) if weight == 0.0 => Self::dijkstra(step),
            Some(step) if reopen => Self::Buckets {
                weight,
                width: step / 6,
            },
            _ => Self::Heap { weight, reopen },
        }
    }

    /// Dijkstra's algorithm on a bucket queue (Dial, 1969). No bucket is wider than the cheapest
    /// step, so no node is expanded twice.
    pub fn dijkstra(cheapest_step: Cost) -> Self {
        Self::Buckets {
            weight: 0.0,
            width: cheapest_step,
        }
    }
}

/// Why [`Search::run`] returned.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Outcome {
    Found(Node),
    Exhausted,
    /// It used up its allowance of nodes, and can be run again.
    Paused,
}

/// A search in progress, and memory for the next.
#[derive(Default)]
pub(crate) struct Search {
    state: State,
    open_list_kind: OpenListKind,
    buckets: Buckets,
    heap: Heap,
    queue: Queue,
    stack: Stack,
}

#[derive(Default)]
struct State {
    records: Records,
    nodes: usize,
    starts: Vec<(Node, Cost)>,
    has_begun: bool,
    /// The cheapest goal popped so far. A bucket queue may still hold a cheaper path to one.
    best_goal: Option<(Node, Cost)>,
    expanded: u32,
    keeps_explored: bool,
    explored: Vec<Node>,
    cost_limit: Cost,
}

impl Search {
    /// Begins a search of a graph whose nodes are all below `nodes`.
    pub fn reset(&mut self, nodes: usize, open_list_kind: OpenListKind) {
        let state = &mut self.state;
        state.starts.clear();
        state.nodes = nodes;
        state.expanded = 0;
        state.keeps_explored = false;
        state.cost_limit = Cost::MAX;
        self.restart(open_list_kind);
    }

    fn restart(&mut self, open_list_kind: OpenListKind) {
        let state = &mut self.state;
        state.records.reset(state.nodes);
        state.explored.clear();
        state.best_goal = None;
        state.has_begun = false;
        self.open_list_kind = open_list_kind;
        match open_list_kind {
            OpenListKind::Buckets { width, .. } => self.buckets.reset(width),
            OpenListKind::Heap { .. } => self.heap.clear(),
            OpenListKind::Queue => self.queue.0.clear(),
            OpenListKind::Stack => self.stack.0.clear(),
        }
    }

    pub fn start_at(&mut self, node: Node, cost: Cost) {
        self.state.starts.push((node, cost));
    }

    /// Lists each node in [`Self::explored`] as it is expanded.
    pub fn keep_explored(&mut self) {
        self.state.keeps_explored = true;
    }

    /// Prunes nodes whose cost plus weighted heuristic exceeds `limit`.
    pub fn limit_cost(&mut self, limit: Cost) {
        self.state.cost_limit = limit;
    }

    /// Expands up to `allowance` more nodes.
    pub fn run(&mut self, graph: &mut impl Graph, target: &impl Target, allowance: u32) -> Outcome {
        // If edges are far cheaper than a bucket is wide, nodes can be reopened very many times.
        // The search then restarts on the heap.
        if let OpenListKind::Buckets { weight, .. } = self.open_list_kind
            && self.state.expanded as usize > self.state.nodes * 3
        {
            self.restart(OpenListKind::Heap {
                weight,
                reopen: true,
            });
        }
        let state = &mut self.state;
        match self.open_list_kind {
            OpenListKind::Buckets { weight, .. } => run(
                state,
                &mut self.buckets,
                graph,
                target,
                weight,
                false,
                allowance,
            ),
            OpenListKind::Heap { weight, reopen } => run(
                state,
                &mut self.heap,
                graph,
                target,
                weight,
                !reopen,
                allowance,
            ),
            OpenListKind::Queue => run(state, &mut self.queue, graph, target, 0.0, true, allowance),
            OpenListKind::Stack => run(state, &mut self.stack, graph, target, 0.0, true, allowance),
        }
    }

    /// Expands every node that can be reached, and yields after each `slice` of them.
    pub async fn run_to_exhaustion(&mut self, graph: &mut impl Graph, slice: u32) {
        while self.run(graph, &NoGoal, slice) == Outcome::Paused {
            yield_now().await;
        }
    }

    /// Costs are kept only by open lists that reopen nodes; parents by all.
    pub fn records(&self) -> &Records {
        &self.state.records
    }

    pub fn expanded(&self) -> u32 {
        self.state.expanded
    }

    pub fn explored(&self) -> &[Node] {
        &self.state.explored
    }

    /// `node`, its parent, and so on back to the start, in a graph that records every parent.
    pub fn ancestry(&self, node: Node) -> impl Iterator<Item = Node> {
        let records = self.records();
        std::iter::successors(Some(node), |&node| {
            (records.via(node) != Via::START).then(|| records.parent(node))
        })
    }
}

/// One call of [`Search::run`], with every type known.
struct Run<'a, F, T> {
    state: &'a mut State,
    open_list: &'a mut F,
    target: &'a T,
    weight: f64,
}

/// Each part is an argument of its own, which tells the compiler that none overlaps another and lets
/// it keep them in registers.
#[inline(never)]
fn run(
    state: &mut State,
    open_list: &mut impl OpenList,
    graph: &mut impl Graph,
    target: &impl Target,
    weight: f32,
    never_reopen: bool,
    allowance: u32,
) -> Outcome {
    let weight = weight.into();
    Run {
        state,
        open_list,
        target,
        weight,
    }
    .expand_nodes(graph, never_reopen, allowance)
}

impl<F: OpenList, T: Target> Run<'_, F, T> {
    #[inline(always)]
    fn weighted_estimate(&self, node: Node) -> Cost {
        if T::IS_UNINFORMED {
            0
        } else if self.weight == 1.0 {
            self.target.estimate(node)
        } else if self.weight == 0.0 {
            0
        } else {
            let weighted = self.target.estimate(node) as i64 as f64 * self.weight;
            (weighted as i64).min(1 << 62) as Cost
        }
    }

    #[inline(always)]
    fn expand_nodes(
        mut self,
        graph: &mut impl Graph,
        never_reopen: bool,
        mut allowance: u32,
    ) -> Outcome {
        if !self.state.has_begun {
            self.state.has_begun = true;
            for index in (0..self.state.starts.len()).rev() {
                let (node, cost) = self.state.starts[index];
                self.offer(node, cost, Via::START, node);
            }
        }
        while allowance > 0 {
            let Some(node) = self.open_list.pop() else {
                let goal = self.state.best_goal;
                return goal.map_or(Outcome::Exhausted, |(goal, _)| Outcome::Found(goal));
            };
            let Some((mut cost, via)) = self.state.records.close(node, never_reopen) else {
                continue;
            };
            if F::KEEP != Keep::Cheapest {
                cost = 0;
            }
            if let Some((goal, best)) = self.state.best_goal.filter(|_| !T::IS_UNINFORMED) {
                if !self.open_list.may_beat(best) {
                    return Outcome::Found(goal);
                }
                if cost + self.weighted_estimate(node) >= best {
                    continue;
                }
            }
            if self.target.is_goal(node) {
                if !self.open_list.may_beat(cost) {
                    return Outcome::Found(node);
                }
                self.state.best_goal = Some((node, cost));
                continue;
            }
            if self.state.keeps_explored {
                self.state.explored.push(node);
            }
            allowance -= 1;
            self.state.expanded += 1;
            self.target.prefetch(node);
            graph.expand(node, cost, via, &mut self);
        }
        Outcome::Paused
    }
}

impl<F: OpenList, T: Target> Neighbours for Run<'_, F, T> {
    #[inline(always)]
    fn records(&mut self) -> &mut Records {
        &mut self.state.records
    }

    #[inline(always)]
    fn accept(&mut self, node: Node, cost: Cost, via: Via) {
        let estimate = self.weighted_estimate(node);
        if cost + estimate > self.state.cost_limit {
            return;
        }
        let records = &mut self.state.records;
        match F::KEEP {
            Keep::Cheapest => records.open(node, cost, via),
            Keep::First => records.open(node, 0, via),
            Keep::Last => records.open_provisionally(node, via),
        }
        self.open_list.push(node, cost, estimate);
    }
}
