//! PIBT on small graphs, with no map and no `App`.

use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus, seq::SliceRandom};

use super::*;

/// Two-way edges. Nodes lie along a line by number, and no steps cross unless `crossings` says so.
#[derive(Default)]
struct TestGraph {
    edges: Vec<(Node, Node)>,
    crossings: Vec<[[Node; 2]; 2]>,
}

impl PibtGraph for TestGraph {
    fn exits(&self, _: usize, node: Node) -> Exits {
        let both_ways = self.edges.iter().flat_map(|&(a, b)| [(a, b), (b, a)]);
        both_ways
            .filter(|&(from, _)| from == node)
            .map(|(_, to)| to)
            .collect()
    }

    fn distance(&self, _: usize, from: Node, to: Node) -> f32 {
        from.abs_diff(to) as f32
    }

    fn crossing(&self, from: Node, to: Node) -> Option<[Node; 2]> {
        let mut both_ways = self.crossings.iter().flat_map(|&[a, b]| [(a, b), (b, a)]);
        both_ways
            .find(|&(step, _)| step == [from, to] || step == [to, from])
            .map(|(_, other)| other)
    }
}

fn graph(edges: &[(Node, Node)]) -> TestGraph {
    TestGraph {
        edges: edges.to_vec(),
        ..Default::default()
    }
}

/// `path` is last first.
fn agent(at: Node, path: &[Node]) -> PibtAgent<'_> {
    PibtAgent {
        at,
        path,
        home: None,
        priority: 0,
        urgency: 0,
        is_pinned: false,
        group: 0,
        keeps_place: false,
    }
}

fn moves(graph: &TestGraph, agents: &[PibtAgent]) -> Vec<Node> {
    let occupants = agents
        .iter()
        .enumerate()
        .map(|(index, agent)| (agent.at, index))
        .collect();
    plan(graph, agents, &occupants)
}

const RING: [(Node, Node); 4] = [(0, 1), (1, 2), (2, 3), (3, 0)];

#[test]
fn a_full_ring_turns_together() {
    let agents = [
        agent(0, &[1]),
        agent(1, &[2]),
        agent(2, &[3]),
        agent(3, &[0]),
    ];
    assert_eq!(moves(&graph(&RING), &agents), [1, 2, 3, 0]);
}

#[test]
fn two_agents_never_swap() {
    assert_eq!(
        moves(&graph(&[(0, 1)]), &[agent(0, &[1]), agent(1, &[0])]),
        [0, 1]
    );
}

#[test]
fn a_push_passes_through_idle_agents() {
    assert_eq!(
        moves(
            &graph(&RING),
            &[agent(0, &[1]), agent(1, &[]), agent(2, &[])]
        ),
        [1, 2, 3]
    );
}

#[test]
fn pinned_agents_and_higher_priorities_are_not_pushed() {
    let line = graph(&[(0, 1), (1, 2)]);
    for other in [
        PibtAgent {
            is_pinned: true,
            ..agent(1, &[])
        },
        PibtAgent {
            priority: 1,
            ..agent(1, &[])
        },
    ] {
        assert_eq!(moves(&line, &[agent(0, &[1]), other]), [0, 1]);
    }
}

#[test]
fn priority_and_then_urgency_win_a_contested_node() {
    let line = graph(&[(0, 1), (1, 2)]);
    let urgent = || PibtAgent {
        urgency: 5,
        ..agent(2, &[1])
    };
    assert_eq!(moves(&line, &[agent(0, &[1]), urgent()]), [0, 1]);
    assert_eq!(
        moves(
            &line,
            &[
                PibtAgent {
                    priority: 1,
                    ..agent(0, &[1])
                },
                urgent()
            ]
        ),
        [1, 2]
    );
}

#[test]
fn diagonal_steps_never_cross() {
    let diagonals = TestGraph {
        edges: vec![(0, 3), (1, 2)],
        crossings: vec![[[0, 3], [1, 2]]],
    };
    assert_eq!(moves(&diagonals, &[agent(0, &[3]), agent(1, &[2])]), [3, 1]);
}

#[test]
fn an_agent_backs_out_of_a_dead_end_and_draws_the_other_after_it() {
    // Node 1 is a junction, and 3 is the end of the corridor 1-2-3.
    let junction = graph(&[(0, 1), (4, 1), (1, 2), (2, 3)]);
    assert_eq!(
        moves(&junction, &[agent(2, &[3]), agent(3, &[0, 1, 2])]),
        [1, 2]
    );
}

#[test]
fn seeded_steps_follow_edges_and_share_no_node() {
    const NODES: Node = 14;
    for seed in 0..2000 {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
        let mut edges: Vec<_> = (1..NODES)
            .map(|node| (random.random_range(0..node), node))
            .collect();
        edges.extend(
            (0..seed % 6).map(|_| (random.random_range(0..7), random.random_range(7..NODES))),
        );
        let graph = graph(&edges);
        let mut starts: Vec<Node> = (0..NODES).collect();
        starts.shuffle(&mut random);
        starts.truncate(random.random_range(2..=NODES as usize));
        let paths: Vec<Vec<Node>> = starts
            .iter()
            .map(|&at| {
                let exits = graph.exits(0, at);
                exits
                    .get(random.random_range(0..=exits.len()))
                    .copied()
                    .into_iter()
                    .collect()
            })
            .collect();
        let agents: Vec<_> = starts
            .iter()
            .zip(&paths)
            .map(|(&at, path)| PibtAgent {
                priority: random.random_range(0..3),
                is_pinned: random.random_bool(0.1),
                ..agent(at, path)
            })
            .collect();

        let ends = moves(&graph, &agents);
        for (index, (agent, &to)) in agents.iter().zip(&ends).enumerate() {
            assert!(
                to == agent.at || !agent.is_pinned && graph.exits(0, agent.at).contains(&to),
                "seed {seed}: an illegal step"
            );
            for (other, &other_to) in agents.iter().zip(&ends).take(index) {
                assert_ne!(to, other_to, "seed {seed}: a shared node");
                assert_ne!((to, other_to), (other.at, agent.at), "seed {seed}: a swap");
            }
        }
    }
}
