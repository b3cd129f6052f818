//! A random waypoint graph, beside a plain record of everything that has been done to it.

use std::collections::BTreeMap;

use bevy::prelude::*;
use bevy_navgraph::prelude::*;

use super::{
    outline::Outline,
    rng::{TerrainCosts, TestRng, default_costs},
};

/// Waypoints lie within this distance of the origin along each axis.
pub const SPREAD: f64 = 20.0;

/// A clone is a snapshot of both the map and the record. Nodes number every waypoint ever added.
#[derive(Clone)]
pub struct GraphModel {
    pub nav: NavGraph,
    pub ids: Vec<WaypointId>,
    /// `None` once removed.
    pub positions: Vec<Option<Vec3>>,
    pub edges: BTreeMap<(usize, usize), f32>,
    pub obstacles: BTreeMap<u64, (NavTerrain, Outline)>,
    pub profiles: Vec<TerrainCosts>,
    is_flat: bool,
    /// The share of edges whose cost is unrelated to their length, and may be zero.
    arbitrary_cost: f64,
    one_way: f64,
}

impl GraphModel {
    /// A graph of 2 to `most` waypoints, with no obstacles yet.
    pub fn random(rng: &mut TestRng, most: i32) -> Self {
        let plane = rng.pick(&[NavPlane::XY, NavPlane::XZ]);
        let mut model = Self {
            nav: WaypointGraph::new().with_plane(plane).into(),
            ids: Vec::new(),
            positions: Vec::new(),
            edges: BTreeMap::new(),
            obstacles: BTreeMap::new(),
            profiles: vec![default_costs(); 3],
            is_flat: rng.chance(0.5),
            arbitrary_cost: rng.pick(&[0.0, 0.0, 0.1, 1.0]),
            one_way: rng.pick(&[0.0, 0.1, 0.9]),
        };
        (0..rng.int(2, most)).for_each(|_| model.add(rng));
        (0..model.ids.len() * rng.pick(&[1, 2, 4])).for_each(|_| model.connect(rng));
        (1..3).for_each(|id| model.set_random_profile(rng, id));
        model
    }

    fn graph_mut(&mut self) -> &mut WaypointGraph {
        self.nav.waypoints_mut().unwrap()
    }

    pub fn nodes(&self) -> impl Iterator<Item = usize> {
        (0..self.ids.len()).filter(|&node| self.positions[node].is_some())
    }

    pub fn node(&self, place: impl Into<Place>) -> usize {
        let place = place.into();
        let node = self.ids.iter().position(|&id| place == id.into());
        node.unwrap_or_else(|| panic!("{place} should be a waypoint"))
    }

    pub fn position(&self, node: usize) -> Vec3 {
        self.positions[node].expect("the waypoint has not been removed")
    }

    pub fn random_node(&self, rng: &mut TestRng) -> usize {
        rng.pick(&self.nodes().collect::<Vec<_>>())
    }

    pub fn random_point(&self, rng: &mut TestRng) -> Vec3 {
        let height = if self.is_flat {
            2.0
        } else {
            rng.real(-5.0, 5.0)
        };
        let point = rng.offset(SPREAD).extend(height).as_vec3();
        if self.nav.plane() == NavPlane::XZ {
            point.xzy()
        } else {
            point
        }
    }

    fn add(&mut self, rng: &mut TestRng) {
        let position = self.random_point(rng);
        let id = self.graph_mut().add(position).unwrap();
        self.ids.push(id);
        self.positions.push(Some(position));
    }

    /// Joins a waypoint to one that is likely to be near, and may be itself.
    fn connect(&mut self, rng: &mut TestRng) {
        let from = self.random_node(rng);
        let length = |to: usize| self.position(from).distance(self.position(to));
        let choices = (0..1 + self.ids.len() / 12).map(|_| self.random_node(rng));
        let to = choices
            .min_by(|&a, &b| length(a).total_cmp(&length(b)))
            .unwrap();
        let cost = match rng.chance(self.arbitrary_cost) {
            true => rng.pick(&[0.0, 0.0, 0.01, 1.0, 7.0, 50_000.0]),
            false => length(to) * rng.pick(&[1.0, 1.0, 1.3]),
        };
        let (a, b) = (self.ids[from], self.ids[to]);
        self.edges.insert((from, to), cost);
        if rng.chance(self.one_way) {
            self.graph_mut().connect_one_way(a, b, cost).unwrap();
        } else {
            self.graph_mut().connect(a, b, cost).unwrap();
            self.edges.insert((to, from), cost);
        }
    }

    fn set_random_profile(&mut self, rng: &mut TestRng, id: usize) {
        let (profile, costs) = rng.profile();
        self.nav.set_profile(ProfileId(id as u8), profile).unwrap();
        self.profiles[id] = costs;
    }

    /// Makes one random edit.
    pub fn edit(&mut self, rng: &mut TestRng) {
        let (node, obstacle) = (self.random_node(rng), rng.index(4) as u64);
        let id = self.ids[node];
        match rng.index(11) {
            0 => self.add(rng),
            1 if self.nodes().count() > 1 => {
                self.graph_mut().remove(id).unwrap();
                self.positions[node] = None;
                self.edges
                    .retain(|&(from, to), _| from != node && to != node);
            }
            2 => {
                let position = self.random_point(rng);
                self.graph_mut().set_position(id, position).unwrap();
                self.positions[node] = Some(position);
            }
            3 | 4 if !self.edges.is_empty() => {
                let (from, to) = *self.edges.keys().nth(rng.index(self.edges.len())).unwrap();
                let (a, b) = (self.ids[from], self.ids[to]);
                self.edges.remove(&(from, to));
                if rng.chance(self.one_way) {
                    self.graph_mut().disconnect_one_way(a, b).unwrap();
                } else {
                    self.graph_mut().disconnect(a, b).unwrap();
                    self.edges.remove(&(to, from));
                }
            }
            5..=7 => {
                let terrain = if rng.chance(0.3) {
                    NavTerrain::BLOCKED
                } else {
                    rng.terrain()
                };
                let centre = rng.offset(SPREAD);
                let outline = Outline::random(rng, centre, 6.0);
                self.nav
                    .place_obstacle(obstacle, outline.shape.clone(), terrain, 0)
                    .unwrap();
                self.obstacles.insert(obstacle, (terrain, outline));
            }
            8 => {
                self.nav.remove_obstacle(obstacle);
                self.obstacles.remove(&obstacle);
            }
            9 => self.set_random_profile(rng, node % 3),
            _ => self.connect(rng),
        }
    }

    pub fn assert_graph_matches(&self) {
        let graph = self.nav.waypoints().unwrap();
        assert_eq!(graph.len(), self.nodes().count());
        assert_eq!(graph.waypoints().count(), graph.len());
        let mut edges = BTreeMap::new();
        for (from, &id) in self.ids.iter().enumerate() {
            assert_eq!(graph.position(id), self.positions[from]);
            edges.extend(
                graph
                    .edges(id)
                    .map(|(to, cost)| ((from, self.node(to)), cost)),
            );
        }
        assert_eq!(edges, self.edges);
    }

    /// A traveller of any profile and radius, which may price, avoid and ignore things.
    pub fn random_traveller(&self, rng: &mut TestRng) -> Traveller {
        let mut traveller = Traveller::default().with_profile(ProfileId(rng.pick(&[0, 0, 1, 2])));
        // Each is the largest of its class.
        traveller.radius = rng.pick(&[0.0, 0.0, 0.0, 0.5, 1.5, 4.0]);
        for _ in 0..rng.pick(&[0, 0, 0, 0, 1, 5]) {
            let price = rng.pick(&[0.001, 0.5, 30.0]);
            traveller = traveller.pricing(self.ids[self.random_node(rng)], price);
        }
        for _ in 0..rng.pick(&[0, 0, 0, 0, 1, 3]) {
            traveller = traveller.avoiding([self.ids[self.random_node(rng)]]);
        }
        if rng.chance(0.25) {
            traveller = traveller.ignoring(rng.index(4) as u64);
        }
        traveller
    }
}
