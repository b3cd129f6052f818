//! A reference implementation of a waypoint graph for one traveller, which checks paths.

use bevy::prelude::*;
use bevy_navgraph::prelude::*;

use super::{
    assert_close,
    graph_model::GraphModel,
    grid_query::Reach,
    network::{Network, assert_nearest, least},
    tiling::flatten,
};

pub struct GraphOracle<'a> {
    model: &'a GraphModel,
    traveller: &'a Traveller,
    avoided: Vec<usize>,
}

impl<'a> GraphOracle<'a> {
    /// The traveller does not avoid the waypoint nearest `start`.
    pub fn new(model: &'a GraphModel, traveller: &'a Traveller, start: Option<Place>) -> Self {
        let mut oracle = Self {
            model,
            traveller,
            avoided: Vec::new(),
        };
        let exempt = start.map(|start| oracle.nearest_first(start)[0]);
        let avoided = traveller.avoided.iter().map(|&place| model.node(place));
        oracle.avoided = avoided.filter(|&node| Some(node) != exempt).collect();
        oracle
    }

    fn point(&self, place: Place) -> Vec3 {
        match place {
            Place::Point(point) => point,
            _ => self.model.position(self.model.node(place)),
        }
    }

    fn nearest_first(&self, place: Place) -> Vec<usize> {
        let (mut nodes, point): (Vec<_>, _) = (self.model.nodes().collect(), self.point(place));
        nodes.sort_by_key(|&node| self.model.position(node).distance(point).to_bits());
        nodes
    }

    /// The cost of the most expensive terrain on a straight line, unless one cannot be crossed.
    fn terrain_cost(&self, from: Vec3, to: Vec3) -> Option<f64> {
        let line = [from, to].map(|end| flatten(self.model.nav.plane(), end));
        let costs = &self.model.profiles[usize::from(self.traveller.profile.0)];
        let mut highest: Option<f64> = None;
        for (&id, (terrain, outline)) in &self.model.obstacles {
            if self.traveller.ignored != Some(id.into()) && outline.touches(&line) {
                highest = Some(costs[usize::from(terrain.0)]?.max(highest.unwrap_or(0.0)));
            }
        }
        highest.or(costs[1])
    }

    /// How far a line is from each obstacle that stops the traveller.
    fn wall_gaps(&self, from: Vec3, to: Vec3) -> Vec<f64> {
        let line = [from, to].map(|end| flatten(self.model.nav.plane(), end));
        let costs = &self.model.profiles[usize::from(self.traveller.profile.0)];
        let walls = self.model.obstacles.iter().filter(|&(&id, (terrain, _))| {
            self.traveller.ignored != Some(id.into()) && costs[usize::from(terrain.0)].is_none()
        });
        walls.map(|(_, (_, outline))| outline.gap(&line)).collect()
    }

    fn is_enough(&self, gap: f64) -> bool {
        gap > f64::from(self.traveller.radius) * 0.999
    }

    /// Whether the traveller's body can go along a straight line.
    pub fn is_clear(&self, from: Vec3, to: Vec3) -> bool {
        self.wall_gaps(from, to)
            .into_iter()
            .all(|gap| self.is_enough(gap))
    }

    /// Whether it can go along a line without overlapping any obstacle more than it does at first.
    fn can_leave(&self, from: Vec3, to: Vec3) -> bool {
        let mut gaps = self
            .wall_gaps(from, to)
            .into_iter()
            .zip(self.wall_gaps(from, from));
        gaps.all(|(least, first)| self.is_enough(least) || first > 0.0 && least >= first - 1e-9)
    }

    fn is_open(&self, node: usize) -> bool {
        let position = self.model.position(node);
        !self.avoided.contains(&node) && self.is_clear(position, position)
    }

    /// The waypoint by which the traveller leaves or reaches a place.
    pub fn anchor(&self, place: Place) -> Option<usize> {
        let tries = if matches!(place, Place::Waypoint(_)) {
            1
        } else {
            usize::MAX
        };
        let mut nodes = self.nearest_first(place).into_iter().take(tries);
        nodes.find(|&node| {
            self.is_open(node) && self.can_leave(self.point(place), self.model.position(node))
        })
    }

    pub fn network(&self) -> Network {
        let model = self.model;
        let (mut edges, mut prices) = (
            vec![Vec::new(); model.ids.len()],
            vec![0.0; model.ids.len()],
        );
        for &(place, price) in &self.traveller.priced {
            prices[model.node(place)] += f64::from(price);
        }
        for (&(from, to), &cost) in &model.edges {
            if !self.avoided.contains(&to)
                && self.is_clear(model.position(from), model.position(to))
                && let Some(factor) = self.terrain_cost(model.position(from), model.position(to))
            {
                edges[from].push((to, f64::from(cost) * factor + prices[to]));
            }
        }
        Network(edges)
    }

    fn gap(&self, point: Vec3, goals: &[Place]) -> f32 {
        let gaps = goals.iter().map(|&goal| self.point(goal).distance(point));
        gaps.fold(f32::INFINITY, f32::min)
    }

    /// How near the edge between two nodes comes to the nearest of `threats`.
    pub fn hop_gap(&self, threats: &[Place]) -> impl Fn(usize, usize) -> f64 {
        move |from, to| {
            let [from, to] = [from, to].map(|node| self.model.position(node).as_dvec3());
            let gaps = threats.iter().map(|&threat| {
                let (threat, along) = (self.point(threat).as_dvec3(), to - from);
                let share =
                    (threat - from).dot(along) / along.length_squared().max(f64::MIN_POSITIVE);
                threat.distance(from.lerp(to, share.clamp(0.0, 1.0)))
            });
            gaps.fold(f64::INFINITY, f64::min)
        }
    }

    /// The nodes on which a path from `start` meets a goal.
    pub fn ends(&self, start: Option<Place>, goals: &[Place], reach: Reach) -> Vec<usize> {
        let open = || self.model.nodes().filter(|&node| self.is_open(node));
        let fitting = goals
            .iter()
            .filter(|&&goal| self.is_clear(self.point(goal), self.point(goal)));
        let anchors = fitting.filter_map(|&goal| self.anchor(goal));
        let by_distance = |distance: f32, inside: bool| {
            let first = start.and_then(|start| Some((self.anchor(start)?, self.point(start))));
            let points = open()
                .map(|node| (node, self.model.position(node)))
                .chain(first);
            points.filter_map(move |(node, at)| {
                ((self.gap(at, goals) <= distance) == inside).then_some(node)
            })
        };
        match reach {
            Reach::At => anchors.collect(),
            Reach::NextTo => {
                let targets: Vec<_> = goals
                    .iter()
                    .map(|&goal| self.nearest_first(goal)[0])
                    .collect();
                let leads = |from, to| {
                    if from == to || !self.model.edges.contains_key(&(from, to)) {
                        return false;
                    }
                    // Only what stands on the goal may be in the way.
                    let [start, goal] = [from, to].map(|node| self.model.position(node));
                    let mut gaps = self
                        .wall_gaps(start, goal)
                        .into_iter()
                        .zip(self.wall_gaps(goal, goal));
                    gaps.all(|(least, last)| least > 0.0 || last <= 0.0)
                };
                open()
                    .filter(|&from| targets.iter().any(|&to| leads(from, to)))
                    .collect()
            }
            Reach::Within(distance) => by_distance(distance, true).chain(anchors).collect(),
            Reach::Beyond(distance) => by_distance(distance, false).collect(),
        }
    }

    /// Asserts that the path follows edges, costs their sum and passes no obstacle that stops the
    /// traveller. Returns its nodes.
    pub fn assert_legal(&self, network: &Network, path: &NavPath) -> Vec<usize> {
        let nodes: Vec<_> = path.waypoints().map(|id| self.model.node(id)).collect();
        let edges = nodes
            .array_windows()
            .map(|&[from, to]| network.edge(from, to));
        assert_close(path.cost(), edges.sum::<f64>());
        let mut points = path.points().iter();
        let mut positions = nodes.iter().map(|&node| self.model.position(node));
        assert!(points.len() == 1 || positions.all(|at| points.any(|&point| point == at)));
        assert!(path.points().len() <= nodes.len() + 2 && path.cells().next().is_none());
        for &[from, to] in path.points().array_windows() {
            assert!(self.can_leave(from, to), "{from} to {to} is barred");
        }
        nodes
    }

    /// Asserts that `result` is an error where there is no path, and otherwise a path within the
    /// cost bound of `settings`.
    pub fn assert_correct(
        &self,
        (start, goals, reach, allow_partial): (Place, &[Place], Reach, bool),
        settings: &SearchSettings,
        result: &Result<NavPath, PathError>,
    ) {
        let error = result.as_ref().err().copied();
        let Some(first) = self.anchor(start) else {
            return assert_eq!(error, Some(PathError::StartBlocked(start)));
        };
        let (network, mut ends) = (self.network(), self.ends(Some(start), goals, reach));
        let costs = network.costs_from(first);
        let (is_met, flees) = (
            least(&costs, &ends).is_finite(),
            matches!(reach, Reach::Beyond(_)),
        );
        if !is_met && !allow_partial {
            // An open goal that no edge leads to is `Unreachable`, not `GoalBlocked`.
            let is_open =
                reach == Reach::NextTo && goals.iter().any(|&goal| self.anchor(goal).is_some());
            return match ends.is_empty() && !flees && !is_open {
                true => assert_eq!(error, Some(PathError::GoalBlocked(goals[0]))),
                false => assert_eq!(error, Some(PathError::Unreachable)),
            };
        }
        let path = result.as_ref().expect("there is a path");
        let nodes = self.assert_legal(&network, path);
        let (last, end) = (
            nodes[nodes.len() - 1],
            path.points()[path.points().len() - 1],
        );
        assert_eq!((nodes[0], path.points()[0]), (first, self.point(start)));
        assert_eq!(path.is_partial(), !is_met);
        let network = match flees {
            true => network.assert_keeps_away(&nodes, &nodes[..1], &ends, self.hop_gap(goals)),
            false => network,
        };
        if is_met {
            assert!(ends.contains(&last));
            let chosen = self.point(goals[path.goal_index()]);
            match reach {
                Reach::At => assert_eq!(end, chosen),
                Reach::NextTo => assert_eq!(end, self.model.position(last)),
                Reach::Within(distance) => assert!(end.distance(chosen) <= distance),
                Reach::Beyond(distance) => assert!(self.gap(end, goals) > distance),
            }
        } else {
            let gap = |node| (0, self.gap(self.model.position(node), goals).into());
            ends = assert_nearest(&network.costs_from(first), last, flees, gap);
        }
        network.assert_within_bound(&self.model.nav, settings, &nodes, path.cost(), &ends);
    }
}
