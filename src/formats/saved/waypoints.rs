//! The saved form of a waypoint graph.

use bevy::math::Vec3;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::{
    links::{SavedLink, restore_links},
    waypoint_ids::complete_ids,
};
use crate::{
    formats::FormatError,
    model::{NavPlane, WaypointId},
    waypoints::WaypointGraph,
};

#[derive(Serialize, Deserialize)]
#[serde(rename = "Waypoints", deny_unknown_fields)]
pub(super) struct SavedWaypoints {
    #[serde(default)]
    plane: NavPlane,
    waypoints: Vec<Waypoint>,
    #[serde(default)]
    edges: Vec<Edge>,
    /// Their ends are named as those of edges are.
    #[serde(default)]
    links: Vec<SavedLink<String>>,
    /// The ids that the next waypoints to be added get, in place of those that were removed.
    #[serde(default)]
    next_ids: Vec<WaypointId>,
    #[serde(default)]
    next_link_id: u32,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Waypoint {
    #[serde(default)]
    id: Option<WaypointId>,
    #[serde(default)]
    name: Option<String>,
    at: [f32; 3],
}

/// Each end is a waypoint's name, or its number in the list, from 0.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Edge {
    from: String,
    to: String,
    /// By default, its length.
    #[serde(default)]
    cost: Option<f32>,
    #[serde(default)]
    one_way: bool,
}

/// The number of the waypoint with each name, or `None` if several have it.
struct Names<'a>(FxHashMap<&'a str, Option<usize>>);

impl<'a> Names<'a> {
    fn of(waypoints: &'a [Waypoint]) -> Self {
        let mut numbers = FxHashMap::default();
        for (number, waypoint) in waypoints.iter().enumerate() {
            if let Some(name) = waypoint.name.as_deref() {
                numbers
                    .entry(name)
                    .and_modify(|shared| *shared = None)
                    .or_insert(Some(number));
            }
        }
        Self(numbers)
    }

    fn number(&self, end: &str) -> Option<usize> {
        self.0.get(end).copied().unwrap_or_else(|| end.parse().ok())
    }

    /// How an edge names this waypoint and no other.
    fn end(&self, number: usize, waypoint: &Waypoint) -> String {
        let mut end = waypoint.name.clone().unwrap_or_default();
        if waypoint.name.is_none() || self.number(&end) != Some(number) {
            end = number.to_string();
        }
        // Another waypoint may have this number for its name.
        while self.number(&end) != Some(number) {
            end.insert(0, '0');
        }
        end
    }
}

impl SavedWaypoints {
    pub fn of(graph: &WaypointGraph) -> Self {
        let waypoints = graph.waypoints().map(|(id, at)| Waypoint {
            id: Some(id),
            name: graph.data::<String>(id).cloned(),
            at: at.into(),
        });
        let waypoints: Vec<_> = waypoints.collect();
        let names = Names::of(&waypoints);
        let ends: FxHashMap<WaypointId, String> = (graph.waypoints().enumerate())
            .map(|(number, (id, _))| (id, names.end(number, &waypoints[number])))
            .collect();
        let mut edges = Vec::new();
        for (from, _) in graph.waypoints() {
            for (to, cost) in graph.edges(from) {
                let one_way = graph.edge_cost(to, from) != Some(cost);
                if one_way || from <= to {
                    edges.push(Edge {
                        from: ends[&from].clone(),
                        to: ends[&to].clone(),
                        cost: Some(cost),
                        one_way,
                    });
                }
            }
        }
        let links = graph.links().map(|(id, link)| {
            let named = link.with_ends(ends[&link.from].clone(), ends[&link.to].clone());
            SavedLink::of(id, named)
        });
        Self {
            plane: graph.plane(),
            links: links.collect(),
            next_ids: graph.next_ids().collect(),
            next_link_id: graph.next_link_id().0,
            waypoints,
            edges,
        }
    }

    pub fn restore(self) -> Result<WaypointGraph, FormatError> {
        let ids: Vec<_> = self.waypoints.iter().map(|waypoint| waypoint.id).collect();
        let ids = complete_ids(&ids, &self.next_ids)?;
        let mut graph = WaypointGraph::with_next_ids(&ids)?.with_plane(self.plane);
        let mut added = Vec::new();
        for (number, Waypoint { name, at, .. }) in self.waypoints.iter().enumerate() {
            let id = graph.add((*at).into());
            let id =
                id.map_err(|cause| FormatError::at(format_args!("waypoint {number}"), cause))?;
            if let Some(name) = name {
                graph.attach(id, name.clone())?;
            }
            added.push((id, Vec3::from(*at)));
        }
        let names = Names::of(&self.waypoints);
        let find = |end: &str| {
            let found = names.number(end).and_then(|number| added.get(number));
            found
                .copied()
                .ok_or_else(|| match names.0.contains_key(end) {
                    true => format!("several waypoints are called {end:?}"),
                    false => format!("no waypoint is called {end:?}"),
                })
        };
        for edge in &self.edges {
            let blame = |cause| {
                FormatError::at(
                    format_args!("the edge from {:?} to {:?}", edge.from, edge.to),
                    cause,
                )
            };
            let (from, start) = find(&edge.from).map_err(blame)?;
            let (to, end) = find(&edge.to).map_err(blame)?;
            let cost = edge.cost.unwrap_or(start.distance(end));
            let joined = match edge.one_way {
                true => graph.connect_one_way(from, to, cost),
                false => graph.connect(from, to, cost),
            };
            joined.map_err(|cause| blame(cause.to_string()))?;
        }
        let next_id = restore_links(self.links, self.next_link_id, |_, id, link| {
            let blame = |cause| {
                FormatError::at(
                    format_args!("the link from {:?} to {:?}", link.from, link.to),
                    cause,
                )
            };
            let (from, _) = find(&link.from).map_err(blame)?;
            let (to, _) = find(&link.to).map_err(blame)?;
            graph.set_next_link_id(id);
            let added = graph.add_link(link.with_ends(from, to)).map(drop);
            added.map_err(|cause| blame(cause.to_string()))
        })?;
        graph.set_next_link_id(next_id);
        Ok(graph)
    }
}
