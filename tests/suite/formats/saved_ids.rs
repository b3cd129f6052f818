//! The ids of waypoints and links mean the same after a map is saved and read back.

use bevy::prelude::*;
use bevy_navgraph::{map::LinkId, prelude::*};
use serde_json::{Value, json};

use super::nav_ron::restored;
use crate::support::{
    assert_says,
    cases::open_map,
    rng::{TestRng, for_seeds},
};

const GRID: &str = include_str!("../../data/grid_v2.nav.ron");
const ROADS: &str = include_str!("../../data/roads_v2.nav.ron");

/// Every id that a map has given out, removed or not.
#[derive(Clone, Debug, Default, PartialEq)]
struct Ids {
    waypoints: Vec<WaypointId>,
    links: Vec<LinkId>,
}

impl Ids {
    /// Adds or removes a waypoint or a link.
    fn edit(&mut self, nav: &mut NavGraph, rng: &mut TestRng) {
        let point = |rng: &mut TestRng| (rng.offset(3.9).as_vec2() + 4.0).extend(0.0);
        match (rng.index(5), nav.waypoints_mut()) {
            (0 | 1, Some(graph)) => self.waypoints.push(graph.add(point(rng)).unwrap()),
            (2, Some(graph)) if !self.waypoints.is_empty() => {
                _ = graph.remove(rng.pick(&self.waypoints));
            }
            (3, _) if !self.links.is_empty() => _ = nav.remove_link(rng.pick(&self.links)),
            _ => {
                let link = NavLink::new(point(rng), point(rng), rng.int(0, 99) as f32);
                self.links.extend(nav.add_link(link));
            }
        }
    }

    /// What each id names on `nav`, if anything.
    fn meanings(&self, nav: &NavGraph) -> (Vec<Option<Vec3>>, Vec<Option<NavLink<Place>>>) {
        let position = |&id| nav.waypoints()?.position(id);
        (
            self.waypoints.iter().map(position).collect(),
            self.links.iter().map(|&id| nav.link(id)).collect(),
        )
    }
}

#[test]
fn ids_survive_saving_and_later_additions_get_the_same_ones() {
    for_seeds(60, |rng| {
        let mut nav = rng.pick(&[open_map(8, 8), WaypointGraph::new().into()]);
        let mut ids = Ids::default();
        (0..rng.int(0, 60)).for_each(|_| ids.edit(&mut nav, rng));
        let seed = rng.index(1000) as u64;
        let play_on = |mut nav: NavGraph| {
            let (mut ids, mut rng) = (ids.clone(), TestRng::new(seed));
            let at_first = ids.meanings(&nav);
            (0..30).for_each(|_| ids.edit(&mut nav, &mut rng));
            (at_first, ids.meanings(&nav), ids)
        };
        for loaded in restored(&nav) {
            assert_eq!(loaded.to_ron(), nav.to_ron());
            assert_eq!(play_on(loaded), play_on(nav.clone()));
        }
    });
}

#[test]
fn waypoints_of_version_2_are_read_with_their_ids() {
    let mut nav = NavGraph::from_ron(ROADS).unwrap();
    let graph = nav.waypoints_mut().unwrap();
    let id = |node, generation| json!({"node": node, "generation": generation});
    let ids: Vec<_> = graph.waypoints().map(|(id, _)| id).collect();
    assert_eq!(json!(ids), json!([id(0, 1), id(2, 5), id(3, 1)]));
    let links: Vec<_> = graph.links().map(|(id, link)| (id, link.cost)).collect();
    assert_eq!(json!(links), json!([[4, 2.0], [7, 1.0]]));
    let added = [Vec3::X, Vec3::Y].map(|at| graph.add(at).unwrap());
    assert_eq!(json!(added), json!([id(1, 3), id(4, 1)]));
    assert_eq!(
        nav.find_path(ids[0], ids[2], &default()).unwrap().cost(),
        7.0
    );
}

#[test]
fn a_grid_of_version_2_is_read_with_its_ids() {
    let mut nav = NavGraph::from_ron(GRID).unwrap();
    let grid = nav.grid_mut().unwrap();
    grid.add_link(NavLink::new(IVec2::ZERO, IVec2::X, 9.0))
        .unwrap();
    let links: Value = grid
        .links()
        .map(|(id, link)| json!([id, link.cost]))
        .collect();
    assert_eq!(links, json!([[1, 1.0], [3, 2.0], [6, 9.0]]));
}

#[test]
fn the_id_of_a_waypoint_deleted_by_hand_names_no_other() {
    let mut graph = WaypointGraph::new();
    let ids = [Vec3::X, Vec3::Y, Vec3::Z].map(|at| graph.add(at).unwrap());
    let text = NavGraph::from(graph).to_ron();
    let kept: Vec<_> = text
        .lines()
        .filter(|line| !line.contains("node: 1"))
        .collect();
    let mut nav = NavGraph::from_ron(&kept.join("\n")).unwrap();
    let graph = nav.waypoints_mut().unwrap();
    graph.add(Vec3::ONE).unwrap();
    assert_eq!(
        ids.map(|id| graph.position(id)),
        [Some(Vec3::X), None, Some(Vec3::Z)]
    );
}

#[test]
fn repeated_and_absurd_ids_are_named() {
    let cases = [
        (
            ROADS,
            "node: 2",
            "node: 0",
            "waypoint 1: its id has node 0, and so has that of waypoint 0",
        ),
        (
            ROADS,
            "node: 1",
            "node: 2",
            "entry 0 of next_ids: its id has node 2, and so has",
        ),
        (
            ROADS,
            "node: 2",
            "node: 16000000",
            "node 16000000, which is too high",
        ),
        (
            ROADS,
            "node: 1",
            "node: 4294967295",
            "node 4294967295, which is too high",
        ),
        (
            ROADS,
            "generation: 5",
            "generation: 0",
            "generation 0, which must be odd",
        ),
        (
            ROADS,
            "generation: 3",
            "generation: 4294967295",
            "generation 4294967295",
        ),
        (
            ROADS,
            "id: 4",
            "id: 4294967295",
            "link 1: its id is 4294967295",
        ),
        (
            GRID,
            "id: 1",
            "id: 3",
            "link 2: its id, 3, is also that of link 1",
        ),
        (
            GRID,
            "id: 6",
            "id: 4294967295",
            "next_link_id: 4294967295 is over",
        ),
        (GRID, "id: 1", "id: -1", "line 8"),
    ];
    for (text, right, wrong, words) in cases {
        assert_says(NavGraph::from_ron(&text.replace(right, wrong)), words);
    }
}
