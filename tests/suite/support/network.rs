//! Dijkstra's algorithm from the textbook, and the bounds that it puts on a path's cost.

use std::{cmp::Reverse, collections::BinaryHeap};

use bevy_navgraph::prelude::*;

use super::{assert_close, is_close};

/// For each node, where its edges lead and what they cost.
#[derive(Clone, Default)]
pub struct Network(pub Vec<Vec<(usize, f64)>>);

impl Network {
    /// The cost of reaching each node from any source, with the cost that each source starts at.
    pub fn costs_from_all(&self, sources: impl IntoIterator<Item = (usize, f64)>) -> Vec<f64> {
        let mut costs = vec![f64::INFINITY; self.0.len()];
        // Floats that are not negative sort as their bits do.
        let entry = |(node, cost): (usize, f64)| Reverse((cost.to_bits(), node));
        let mut heap: BinaryHeap<_> = sources.into_iter().map(entry).collect();
        while let Some(Reverse((bits, node))) = heap.pop() {
            if costs[node].is_infinite() {
                costs[node] = f64::from_bits(bits);
                let onward = self.0[node]
                    .iter()
                    .filter(|(to, _)| costs[*to].is_infinite());
                heap.extend(onward.map(|&(to, cost)| entry((to, costs[node] + cost))));
            }
        }
        costs
    }

    pub fn costs_from(&self, start: usize) -> Vec<f64> {
        self.costs_from_all([(start, 0.0)])
    }

    pub fn reversed(&self) -> Self {
        let mut reversed = vec![Vec::new(); self.0.len()];
        for (from, edges) in self.0.iter().enumerate() {
            for &(to, cost) in edges {
                reversed[to].push((from, cost));
            }
        }
        Self(reversed)
    }

    /// Only the edges whose `hop_gap` from what is fled is at least `gap`.
    pub fn keeping(&self, gap: f64, hop_gap: &impl Fn(usize, usize) -> f64) -> Self {
        let mut kept = self.clone();
        for (from, edges) in kept.0.iter_mut().enumerate() {
            edges.retain(|&(to, _)| {
                hop_gap(from, from).min(hop_gap(from, to)) >= gap * (1.0 - 1e-9)
            });
        }
        kept
    }

    /// For each node, the widest gap that a path from it to any of `ends` keeps, or -1 if there is none.
    /// `hop_gap` from a node to itself is the node's own.
    pub fn widest_gaps(&self, ends: &[usize], hop_gap: &impl Fn(usize, usize) -> f64) -> Vec<f64> {
        let (mut gaps, reversed) = (vec![-1.0; self.0.len()], self.reversed());
        let mut heap: BinaryHeap<_> = ends
            .iter()
            .map(|&end| (hop_gap(end, end).to_bits(), end))
            .collect();
        while let Some((bits, to)) = heap.pop() {
            if gaps[to] < 0.0 {
                gaps[to] = f64::from_bits(bits);
                for &(from, _) in reversed.0[to].iter().filter(|edge| gaps[edge.0] < 0.0) {
                    let gap = gaps[to].min(hop_gap(from, to)).min(hop_gap(from, from));
                    heap.push((gap.to_bits(), from));
                }
            }
        }
        gaps
    }

    /// Asserts that the path through `nodes` comes no nearer what it flees than it must from the best of
    /// `starts` to one of `ends`, or than it starts if it can reach none. Returns the edges that come no nearer.
    pub fn assert_keeps_away(
        &self,
        nodes: &[usize],
        starts: &[usize],
        ends: &[usize],
        hop_gap: impl Fn(usize, usize) -> f64,
    ) -> Self {
        let gaps = self.widest_gaps(ends, &hop_gap);
        let best =
            |gap: &dyn Fn(usize) -> f64| starts.iter().map(|&at| gap(at)).fold(-1.0, f64::max);
        let widest = best(&|start| gaps[start]);
        let gap = if widest < 0.0 {
            best(&|start| hop_gap(start, start))
        } else {
            widest
        };
        for &[from, to] in nodes.array_windows().chain([&[nodes[0]; 2]]) {
            let kept = hop_gap(from, to);
            assert!(
                kept >= gap * (1.0 - 1e-4) - 1e-4,
                "it comes within {kept}, and could keep {gap} away"
            );
        }
        self.keeping(gap, &hop_gap)
    }

    /// Only the edges by which a node keeps the widest gap that it can on its way to `ends`, less a
    /// share of `rounding`.
    pub fn keeping_widest_gaps(
        &self,
        ends: &[usize],
        rounding: f64,
        hop_gap: impl Fn(usize, usize) -> f64,
    ) -> Self {
        let gaps = self.widest_gaps(ends, &hop_gap);
        let mut kept = self.clone();
        for (from, edges) in kept.0.iter_mut().enumerate() {
            edges.retain(|&(to, _)| {
                hop_gap(from, to).min(gaps[to]) >= gaps[from] * (1.0 - rounding)
            });
        }
        kept
    }

    /// The cost of the cheapest edge from one node to another, or infinity.
    pub fn edge(&self, from: usize, to: usize) -> f64 {
        let edges = self.0[from].iter().filter(|edge| edge.0 == to);
        edges.map(|edge| edge.1).fold(f64::INFINITY, f64::min)
    }

    /// Asserts that the path through `nodes`, whose steps add up to `cost`, reaches one of `ends`
    /// within the suboptimality bound of `settings`.
    pub fn assert_within_bound(
        &self,
        nav: &NavGraph,
        settings: &SearchSettings,
        nodes: &[usize],
        cost: f32,
        ends: &[usize],
    ) {
        let best = |network: &Self| least(&network.costs_from(nodes[0]), ends);
        let factor = match settings.algorithm {
            Algorithm::DepthFirst => return,
            Algorithm::BreadthFirst => {
                let as_step =
                    |edges: &Vec<(usize, f64)>| edges.iter().map(|e| (e.0, 1.0)).collect();
                let fewest = best(&Self(self.0.iter().map(as_step).collect()));
                return assert!(
                    (nodes.len() - 1) as f64 <= fewest,
                    "{fewest} steps would do"
                );
            }
            Algorithm::Dijkstra => 1.0,
            _ if settings.weight > 0.0 && nav.can_overestimate(settings.heuristic) => return,
            _ => f64::from(settings.weight).max(1.0),
        };
        let most = best(self) * factor;
        assert!(
            f64::from(cost) <= most || is_close(cost, most),
            "the path costs {cost}, and should cost at most {most}"
        );
    }
}

/// The lowest cost of any of `nodes`, or infinity.
pub fn least(costs: &[f64], nodes: &[usize]) -> f64 {
    let costs = nodes.iter().map(|&node| costs[node]);
    costs.fold(f64::INFINITY, f64::min)
}

/// Asserts that `listed` holds each node of finite cost once, at that cost, and no other.
pub fn assert_lists(costs: &[f64], listed: impl IntoIterator<Item = (usize, f32)>) {
    let mut found = vec![f32::INFINITY; costs.len()];
    for (node, cost) in listed {
        assert!(found[node].is_infinite(), "node {node} is listed twice");
        found[node] = cost;
    }
    for (&found, &expected) in found.iter().zip(costs) {
        assert_close(found, expected);
    }
}

/// How far a place is from a goal: in floors, then in world units.
pub type Gap = (u32, f64);

/// Asserts that of the nodes that can be reached, `end` has the least gap (the greatest, when
/// fleeing), and returns all that tie for that.
pub fn assert_nearest(
    costs: &[f64],
    end: usize,
    flees: bool,
    gap: impl Fn(usize) -> Gap,
) -> Vec<usize> {
    let reached = || (0..costs.len()).filter(|&node| costs[node].is_finite());
    let best = reached().map(&gap);
    let best = best.reduce(|best, next| if (next < best) != flees { next } else { best });
    let best = best.expect("the start is reached");
    let ties = |node, share: f64| {
        let (floors, distance) = gap(node);
        floors == best.0 && (distance - best.1).abs() <= best.1 * share + share / 10.0
    };
    assert!(ties(end, 3e-4), "it ends {:?} off, not {best:?}", gap(end));
    reached().filter(|&node| ties(node, 1e-6)).collect()
}
