//! Choosing the landmarks, and finding the distances from each.

use super::{COLUMNS, NODES_PER_SLICE, OutgoingEdges, Quantum, UNREACHED};
use crate::{
    search::{Cost, Graph, Neighbours, Node, OpenListKind, Search, Via},
    task::yield_now,
};

/// A part of the graph gets landmarks of its own if it has one in this many of the nodes.
const MAX_REGIONS: usize = 64;

/// A graph whose edges cost `weigh` of their own cost, and which goes on only from the nodes that
/// pass `visit`.
struct Adapted<'a, G, W, V> {
    graph: &'a G,
    weigh: W,
    visit: V,
}

impl<G: OutgoingEdges, W: Fn(Cost) -> Cost, V: FnMut(Node, Cost) -> bool> Graph
    for Adapted<'_, G, W, V>
{
    #[inline(always)]
    fn expand(&mut self, node: Node, cost: Cost, _: Via, neighbours: &mut impl Neighbours) {
        if (self.visit)(node, cost) {
            self.graph.for_each_edge(node, |to, edge| {
                let cost = cost + (self.weigh)(edge);
                if neighbours.records().improves(to, cost) {
                    neighbours.accept(to, cost, Via::EDGE);
                }
            });
        }
    }
}

/// By node, the quanta from the nearest of `sources`.
pub(super) async fn distances(
    graph: &impl OutgoingEdges,
    quantum: Quantum,
    step: Cost,
    sources: &[Node],
    search: &mut Search,
) -> Vec<u16> {
    let mut distances = vec![UNREACHED; graph.nodes()];
    let open_list = OpenListKind::dijkstra(quantum.count_in(step / 4).into());
    search.reset(graph.nodes(), open_list);
    sources.iter().for_each(|&node| search.start_at(node, 0));
    let mut graph = Adapted {
        graph,
        weigh: |cost| quantum.count_in(cost).into(),
        visit: |node: Node, quanta: Cost| {
            distances[node as usize] = quanta.min(UNREACHED.into()) as u16;
            quanta < UNREACHED.into()
        },
    };
    search.run_to_exhaustion(&mut graph, NODES_PER_SLICE).await;
    distances
}

/// Visits nodes in order of their cost from `source`, to within `step`, and goes on from those that pass `visit`.
async fn explore(
    graph: &impl OutgoingEdges,
    search: &mut Search,
    source: Node,
    step: Cost,
    visit: impl FnMut(Node, Cost) -> bool,
) {
    search.reset(graph.nodes(), OpenListKind::dijkstra(step / 4));
    search.start_at(source, 0);
    let mut graph = Adapted {
        graph,
        weigh: |cost| cost,
        visit,
    };
    search.run_to_exhaustion(&mut graph, NODES_PER_SLICE).await;
}

/// The large parts of the graph that can each be reached from one node, in order of cost from it.
async fn regions(graph: &impl OutgoingEdges, search: &mut Search, step: Cost) -> Vec<Vec<Node>> {
    let (mut is_seen, mut regions) = (vec![false; graph.nodes()], Vec::new());
    for seed in 0..graph.nodes() as Node {
        if !is_seen[seed as usize] {
            let mut region = Vec::new();
            let visit = |node: Node, _| {
                let is_new = !std::mem::replace(&mut is_seen[node as usize], true);
                region.extend(is_new.then_some(node));
                is_new
            };
            explore(graph, search, seed, step, visit).await;
            regions.extend((region.len() > 1).then_some(region));
        }
        if seed % NODES_PER_SLICE == 0 {
            yield_now().await;
        }
    }
    let nodes: usize = regions.iter().map(Vec::len).sum();
    regions.retain(|region| region.len() * MAX_REGIONS >= nodes);
    regions
}

/// For each column, a landmark in every large region; and the greatest distance found. Each landmark
/// is as far as can be from those before it.
pub(super) async fn choose_sources(
    graph: &impl OutgoingEdges,
    step: Cost,
) -> (Vec<Vec<Node>>, Cost) {
    let (mut search, mut farthest) = (Search::default(), 0);
    let (mut sources, mut nearest) = (vec![Vec::new(); COLUMNS], vec![Cost::MAX; graph.nodes()]);
    for region in regions(graph, &mut search, step).await {
        let mut landmarks = Vec::new();
        for _ in 0..COLUMNS {
            let remotest = region.iter().max_by_key(|&&node| nearest[node as usize]);
            let landmark = *remotest.expect("no region is empty");
            landmarks.push(landmark);
            let visit = |node: Node, cost: Cost| {
                farthest = farthest.max(cost);
                let is_nearer = cost < nearest[node as usize];
                nearest[node as usize] = cost.min(nearest[node as usize]);
                is_nearer
            };
            explore(graph, &mut search, landmark, step, visit).await;
            yield_now().await;
        }
        for (column, landmark) in sources.iter_mut().zip(landmarks) {
            column.push(landmark);
        }
    }
    (sources, farthest)
}
