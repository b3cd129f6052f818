//! `fast_paths`: contraction hierarchies.

use fast_paths::InputGraph;

use crate::{
    harness::{Comparison, Result, Timing, measure_build},
    maps::{Node, Space},
};

pub const NAME: &str = "fast_paths";

pub fn measure(comparison: &mut Comparison<impl Space>) -> Result<Timing> {
    let space = &comparison.case.space;
    comparison
        .bench
        .set_status(format!("{}, building {NAME}", comparison.case.name));
    // It gets only the nodes that have edges, numbered without gaps.
    let (mut nodes, mut numbers) = (Vec::new(), vec![None; space.node_count() as usize]);
    let mut number = |node: Node| {
        *numbers[node as usize].get_or_insert_with(|| {
            nodes.push(node);
            nodes.len() - 1
        })
    };
    let mut input = InputGraph::new();
    for from in (0..space.node_count()).filter(|&node| space.is_open(node)) {
        for (to, cost) in space.successors(from).filter(|step| step.0 != from) {
            // It drops an edge of weight zero.
            input.add_edge(number(from), number(to), cost.max(1) as usize);
        }
    }
    input.freeze();
    let (graph, built) = measure_build(|| fast_paths::prepare(&input));
    let mut calculator = fast_paths::create_calculator(&graph);
    comparison.peer(
        NAME,
        Some(built),
        |query| {
            let (start, goal) = (numbers[query.start as usize], numbers[query.goal as usize]);
            calculator.calc_path(&graph, start?, goal?)
        },
        |_, path| Some(path?.get_nodes().iter().map(|&at| nodes[at]).collect()),
    )
}
