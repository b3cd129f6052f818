//! A random traveller with allies and zones on a random map of either kind, and its plain network.

use bevy::prelude::*;
use bevy_navgraph::prelude::*;

use crate::support::{
    OnFailure,
    graph_model::{GraphModel, SPREAD},
    graph_oracle::GraphOracle,
    grid_model::{GridKind, GridModel},
    grid_oracle::GridOracle,
    grid_query::{Endpoint, Reach},
    network::{Gap, Network},
    rng::{TestRng, for_seeds},
};

pub struct Trial<'a> {
    pub nav: &'a NavGraph,
    pub traveller: &'a Traveller,
    pub start: Place,
    /// The nodes by which it may set off. There is at least one.
    pub starts: Vec<usize>,
    /// With no regard for zones.
    pub network: Network,
    pub is_occupied: Vec<bool>,
    pub is_stop: Vec<bool>,
    /// Where it stands on each node, if it can.
    pub positions: Vec<Option<Vec3>>,
    /// A place that means just that node.
    pub places: Vec<Place>,
    pub goals: Vec<Place>,
    pub goal_points: Vec<Vec3>,
    pub reach: Reach,
    /// The nodes that meet the goal, occupied or not.
    pub ends: Vec<usize>,
    /// Asserts that a path is legal on the map, and returns its nodes. The flag says it is smoothed.
    pub nodes_of: &'a dyn Fn(&NavPath, bool) -> Vec<usize>,
}

impl Trial<'_> {
    pub fn navigator(&self) -> Navigator<'_> {
        self.nav.navigator(self.traveller)
    }

    /// The network without the edges that leave a zone, unless from one of `starts`.
    pub fn network_from(&self, starts: &[usize]) -> Network {
        let mut network = self.network.clone();
        for (node, edges) in network.0.iter_mut().enumerate() {
            if self.is_stop[node] && !starts.contains(&node) {
                edges.clear();
            }
        }
        network
    }

    /// What it costs to end on each node.
    pub fn costs(&self) -> Vec<f64> {
        let sources = self.starts.iter().map(|&node| (node, 0.0));
        let costs = self.network_from(&self.starts).costs_from_all(sources);
        let unless_occupied = |(cost, &is_occupied)| if is_occupied { f64::INFINITY } else { cost };
        costs
            .into_iter()
            .zip(&self.is_occupied)
            .map(unless_occupied)
            .collect()
    }

    pub fn gap(&self, from: Vec3, to: Vec3) -> Gap {
        let Some(grid) = self.nav.grid() else {
            return (0, from.distance(to).into());
        };
        let (flat, rise) = self.nav.plane().to_map(from - to);
        (
            (rise / grid.floor_height()).abs().round() as u32,
            flat.length().into(),
        )
    }

    /// Asserts that a path obeys the rules of a turn, and returns its last node.
    pub fn assert_obeys(&self, path: &NavPath, is_smoothed: bool) -> usize {
        let nodes = (self.nodes_of)(path, is_smoothed);
        let (&last, passed) = nodes.split_last().unwrap();
        assert!(!self.is_occupied[last], "it ends on an ally: {nodes:?}");
        let stop = passed.iter().skip(1).find(|&&node| self.is_stop[node]);
        assert_eq!(stop, None, "it passes through a zone: {nodes:?}");
        last
    }
}

/// Runs `check` on grids and on waypoint graphs, some of which have their indexes built.
pub fn for_trials(seeds: u64, mut check: impl FnMut(&Trial, &mut TestRng)) {
    for_seeds(seeds, |rng| {
        let kind = rng.pick(&[
            GridKind::Uniform,
            GridKind::AllFeatures,
            GridKind::AllFeatures,
        ]);
        let (grid, graph) = (
            GridModel::random(rng, kind, 16),
            GraphModel::random(rng, 40),
        );
        for _ in 0..3 {
            on_grid(&grid, rng, &mut check);
        }
        on_graph(&graph, rng, &mut check);
    });
}

/// Marks the nodes that `covers` says are on one of `places`, but for a place that all of `starts` are on.
fn marked<P: Copy>(
    count: usize,
    places: &[P],
    starts: &[usize],
    covers: impl Fn(usize, P) -> bool,
) -> Vec<bool> {
    let counts = |&&place: &&P| !starts.iter().all(|&start| covers(start, place));
    let places: Vec<_> = places.iter().filter(counts).collect();
    let is_marked = |node| places.iter().any(|&&place| covers(node, place));
    (0..count).map(is_marked).collect()
}

fn run(trial: &mut Trial, rng: &mut TestRng, check: &mut dyn FnMut(&Trial, &mut TestRng)) {
    if trial.starts.iter().all(|&start| trial.is_occupied[start]) {
        (trial.starts.iter()).for_each(|&start| trial.is_occupied[start] = false);
    }
    if rng.chance(0.3) {
        trial.navigator().prepare().unwrap();
    }
    let Trial {
        traveller,
        start,
        goals,
        reach,
        ..
    } = &*trial;
    let _note = OnFailure(|| format!("{traveller:?}\n{start:?} to {goals:?}, {reach:?}"));
    check(trial, rng);
}

fn on_grid(model: &GridModel, rng: &mut TestRng, check: &mut dyn FnMut(&Trial, &mut TestRng)) {
    let (tiling, mut traveller) = (&model.tiling, model.random_traveller(rng));
    // How an avoided start is exempt is tested with avoided places.
    traveller.avoided.clear();
    let [occupied, zones] = [(); 2].map(|()| {
        let count = (tiling.count() as f64 * rng.pick(&[0.0, 0.03, 0.1, 0.3])).ceil();
        Vec::from_iter((0..count as usize).map(|_| model.random_cell(rng)))
    });
    let traveller = &traveller
        .not_ending_on(occupied.clone())
        .stopping_at(zones.clone());
    let oracle = GridOracle::new(model, traveller, None);
    let endpoint = |rng: &mut TestRng| match (oracle.likely_open(rng), rng.chance(0.7)) {
        (cell, true) => Endpoint::on(model, cell),
        (cell, false) => Endpoint::within(model, cell, rng),
    };
    let start = endpoint(rng);
    let goals = Vec::from_iter((0..rng.pick(&[1, 1, 1, 3, 70])).map(|_| endpoint(rng)));
    let reach = Reach::random(rng, tiling.scale() * 6.0);
    let starts = Vec::from_iter(oracle.stances(&start).iter().map(|at| oracle.node(at.0)));
    if starts.is_empty() {
        return;
    }
    let covers = |node, cell| oracle.footprint(tiling.cell(node)).any(|part| part == cell);
    let position = |cell| oracle.is_open(cell).then(|| oracle.position(cell));
    let place = |cell| match oracle.width % 2 {
        0 => Place::from(oracle.position(cell)),
        _ => Place::from(cell),
    };
    let _note = OnFailure(|| model.describe());
    let trial = &mut Trial {
        nav: &model.nav,
        traveller,
        start: start.place,
        network: oracle.network(),
        is_occupied: marked(tiling.count(), &occupied, &starts, covers),
        is_stop: marked(tiling.count(), &zones, &starts, covers),
        starts,
        positions: tiling.cells().map(position).collect(),
        places: tiling.cells().map(place).collect(),
        goals: goals.iter().map(|goal| goal.place).collect(),
        goal_points: Vec::from_iter(goals.iter().map(|at| tiling.world(at.unit, at.cell.floor))),
        reach,
        ends: oracle.ends(Some(&start), &goals, reach),
        nodes_of: &|path, is_smoothed| {
            match is_smoothed {
                true => oracle.assert_legal_smoothed(path),
                false => oracle.assert_legal(path),
            }
            path.cells().map(|cell| oracle.node(cell)).collect()
        },
    };
    run(trial, rng, check);
}

fn on_graph(model: &GraphModel, rng: &mut TestRng, check: &mut dyn FnMut(&Trial, &mut TestRng)) {
    let mut traveller = model.random_traveller(rng);
    traveller.avoided.clear();
    let [occupied, zones, goals] = [&[0, 2, 8], &[0, 2, 8], &[1, 1, 3]]
        .map(|counts| Vec::from_iter((0..rng.pick(counts)).map(|_| model.random_node(rng))));
    let places = |nodes: &[usize]| Vec::from_iter(nodes.iter().map(|&at| model.ids[at].into()));
    let traveller = &traveller
        .not_ending_on(places(&occupied))
        .stopping_at(places(&zones));
    let (oracle, count) = (GraphOracle::new(model, traveller, None), model.ids.len());
    let start = model.ids[model.random_node(rng)].into();
    let Some(first) = oracle.anchor(start) else {
        return;
    };
    let (network, reach) = (oracle.network(), Reach::random(rng, SPREAD));
    let position = |&at: &Option<Vec3>| at.filter(|&at| oracle.is_clear(at, at));
    let trial = &mut Trial {
        nav: &model.nav,
        traveller,
        start,
        starts: vec![first],
        network: network.clone(),
        is_occupied: marked(count, &occupied, &[first], |node, place| node == place),
        is_stop: marked(count, &zones, &[first], |node, place| node == place),
        positions: model.positions.iter().map(position).collect(),
        places: model.ids.iter().map(|&id| id.into()).collect(),
        goals: places(&goals),
        goal_points: goals.iter().map(|&goal| model.position(goal)).collect(),
        reach,
        ends: oracle.ends(Some(start), &places(&goals), reach),
        nodes_of: &|path, _| oracle.assert_legal(&network, path),
    };
    run(trial, rng, check);
}
