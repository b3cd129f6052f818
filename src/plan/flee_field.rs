//! A Dijkstra map that leads away from threats, and no nearer them than it must.
//!
//! A node has one parent, whoever passes it. So each hop keeps the widest gap that can be kept from
//! there, and a path may cost more than one that is searched for, which need keep only its start's.

use super::{
    dijkstra_map::{DijkstraMap, DijkstraQuery, sources_at},
    gap_graphs::{Bottleneck, Filtered, gap_of},
    locator::{End, Ends, Region},
    planner::{Edges, Planner},
    search_options::NODES_PER_SLICE,
    threats::Threats,
};
use crate::{
    search::{Node, NodeMap, OpenListKind, Search},
    task::yield_now,
};

/// The Dijkstra map that leads to `ends`, and from every node keeps the widest gap that it can.
pub(super) async fn flee_field(
    planner: &impl Planner,
    threats: &Threats,

    ends: &[End],
) -> DijkstraMap {
    let edges = planner.edges(true);
    let mut search = planner.context().cache.searches.lease();
    let gaps = widest_gaps(planner, &mut search, threats, ends).await;
    // An end has no entry: no hop leaves it.
    let may_step_to = |from, to| {
        gaps.get(from).is_some_and(|&wanted| {
            let onward = gaps.get(to).copied().unwrap_or(f32::INFINITY);
            onward.min(threats.hop_gap(planner, from, to)) >= threats.loosened(wanted)
        })
    };
    let rules = planner.context().rules;
    let mut graph = rules.restrict(Filtered {
        edges,
        allows: |to, from| may_step_to(from, to),
    });

    let query = DijkstraQuery {
        sources: &sources_at(ends),
        max_cost: f32::INFINITY,
        backward: true,
    };
    search.reset(edges.nodes(), OpenListKind::dijkstra(edges.bucket_width()));
    query.run(&mut search, &mut graph, edges.unit()).await;
    let mut map = DijkstraMap::of_search(planner, &search, edges.unit(), true).await;
    let may_go_on = |to| rules.may_leave(to, gaps.get(to).is_none());
    planner
        .break_ties(&mut map, |from, to| may_step_to(from, to) && may_go_on(to))
        .await;
    map
}

/// For each node that can reach one of `ends` and is not one, the widest gap that it can keep on the way.
async fn widest_gaps(
    planner: &impl Planner,
    search: &mut Search,
    threats: &Threats,

    ends: &[End],
) -> NodeMap<f32> {
    let edges = planner.edges(true);
    let mut is_end = vec![false; edges.nodes()];
    for end in ends {
        is_end[end.node as usize] = true;
    }
    search.reset(edges.nodes(), OpenListKind::EXACT);
    search.keep_explored();
    // Most of a map is usually ends, and a path stops at the first that it meets.
    for ends in ends.chunks(4096) {
        for end in ends {
            let mut is_first = false;
            edges.for_each(end.node, |from, _, _| is_first |= !is_end[from as usize]);
            if is_first {
                search.start_at(end.node, 0);
            }
        }
        yield_now().await;
    }
    let hop_gap = |to, from: Node| {
        let gap = || {
            threats
                .hop_gap(planner, from, to)
                .min(threats.node_gap(planner, from))
        };
        (!is_end[from as usize]).then(gap)
    };
    let mut graph = planner
        .context()
        .rules
        .restrict(Bottleneck { edges, hop_gap });
    search.run_to_exhaustion(&mut graph, NODES_PER_SLICE).await;
    let mut gaps = NodeMap::default();
    for nodes in search.explored().chunks(4096) {
        for &node in nodes.iter().filter(|&&node| !is_end[node as usize]) {
            gaps.entry(
                node,
                gap_of(search.records().cost(node).expect("it was reached")),
            );
        }
        yield_now().await;
    }
    gaps
}

/// The open nodes from which no hop leads farther from the threats without first coming nearer.
pub(super) async fn dead_ends(planner: &impl Planner, threats: &Threats) -> Ends {
    let rules = planner.context().rules;
    let (edges, mut ends) = (planner.edges(false), Ends::new());
    for nodes in planner.nodes_in(Region::Everywhere).chunks(1024) {
        for &node in nodes.iter().filter(|&&node| rules.may_end_on(node)) {
            let (gap, mut leads_away) = (threats.node_gap(planner, node), false);
            edges.for_each(node, |next, _, _| {
                leads_away = leads_away
                    || rules.may_end_on(next)
                        && threats.loosened(threats.node_gap(planner, next)) > gap
                        && threats.hop_gap(planner, node, next) >= threats.loosened(gap);
            });
            if !leads_away {
                ends.push(End {
                    node,
                    point: planner.position(node),
                    index: 0,
                });
            }
        }
        yield_now().await;
    }
    ends
}
