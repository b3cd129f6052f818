//! Maps saved and restored, and `.nav.ron` files written by hand.

use bevy::prelude::*;
use bevy_navgraph::prelude::*;

use crate::support::{
    grid_model::{GridKind, GridModel},
    levels::{assert_contains_all, drawing, error_of, read},
    rng::for_seeds,
};

pub const GRID: &str = include_str!("../../data/grid_v1.nav.ron");
pub const ROADS: &str = include_str!("../../data/roads_v1.nav.ron");

/// The map after a trip through RON, and after one through JSON.
pub fn restored(nav: &NavGraph) -> [NavGraph; 2] {
    let json = serde_json::to_string(nav).unwrap();
    [
        NavGraph::from_ron(&nav.to_ron()).unwrap(),
        serde_json::from_str(&json).unwrap(),
    ]
}

#[test]
fn a_grid_of_version_1_is_read_and_survives_saving() {
    let first = NavGraph::from_ron(GRID).unwrap();
    for nav in restored(&first).iter().chain([&first]) {
        let grid = nav.grid().unwrap();
        assert_eq!(drawing(grid), ".#+/..5|###/...");
        assert_eq!(grid.terrain(IVec2::new(1, 1)), Some(NavTerrain(40)));
        assert_eq!(
            grid.cell_centre(GridCell::new(1, 0, 1)),
            Vec3::new(4.0, 5.0, 1.0)
        );
        assert_eq!(
            (
                grid.neighbourhood(),
                grid.corner_rule(),
                grid.diagonal_cost()
            ),
            (Neighbourhood::Four, CornerRule::Cut, DiagonalCost::One)
        );
        let link = NavLink::new(IVec2::new(-1, 1), GridCell::new(1, 0, 1), 2.5);
        let link = link
            .one_way()
            .teleporting()
            .only_for([ProfileId(0), ProfileId(1)]);
        assert!(grid.links().map(|(_, link)| link).eq([&link]));
        let walker = NavProfile::default()
            .with_cost(NavTerrain(5), 0.5)
            .unwrap()
            .without(NavTerrain(40));
        let boat = NavProfile::impassable()
            .with_cost(NavTerrain(40), 2.0)
            .unwrap();
        assert!(
            nav.profiles()
                .eq([(ProfileId(0), &walker), (ProfileId(1), &boat)])
        );
    }
}

#[test]
fn waypoints_of_version_1_are_read_and_survive_saving() {
    let first = NavGraph::from_ron(ROADS).unwrap();
    for nav in restored(&first).iter().chain([&first]) {
        let home = nav
            .waypoints()
            .unwrap()
            .matching(|name: &String| name == "home")
            .next()
            .unwrap();
        let far = Vec3::new(9.0, 4.0, 0.0);
        assert_eq!(nav.find_path(home, far, &default()).unwrap().cost(), 6.5);
        assert_eq!(
            nav.find_path(far, home, &default()).err(),
            Some(PathError::Unreachable)
        );
        let shapes = Vec::from_iter(nav.obstacles().map(|(_, shape, ..)| shape.outline()));
        assert_eq!(
            shapes,
            [NavShape::from(Circle::new(1.0)).at(Vec2::X * 6.0).outline()]
        );
    }
}

#[test]
fn every_terrain_is_saved_but_no_obstacle_or_index() {
    let grid = NavGrid::from_fn(UVec2::splat(16), |cell| {
        NavTerrain((cell.y * 16 + cell.x) as u8)
    })
    .unwrap();
    let mut nav = NavGraph::from(grid.clone().with_layout(Layout::HexOddRows));
    let bare = nav.to_ron();
    nav.place_obstacle(1, Circle::new(4.0), NavTerrain::BLOCKED, 0)
        .unwrap();
    nav.prepare();
    assert_eq!(nav.to_ron(), bare);
    for nav in restored(&nav) {
        let saved = nav.grid().unwrap();
        assert!(
            grid.cells()
                .all(|cell| saved.terrain(cell) == grid.terrain(cell))
        );
        assert_eq!(saved.layout(), Layout::HexOddRows);
    }
}

#[test]
fn a_grid_with_no_legend_reads_as_a_text_map_does() {
    let ron = |row| format!(r#"(version: 1, map: Grid(floors: [[".#019", "{row}"]]))"#);
    assert_eq!(drawing(&read("a.nav.ron", ron("23.#8"))), ".##.9/23.#8");
    for row in ["..:..", "../..", "....", "......", "...é"] {
        assert_contains_all(&error_of(&[("a.nav.ron", ron(row))]), &["row 2"]);
    }
}

#[test]
fn edges_keep_their_ends_whatever_the_waypoints_are_called() {
    let mut graph = WaypointGraph::new();
    let ids = [0.0, 1.0, 2.0, 3.0, 4.0].map(|x| graph.add(Vec3::X * x).unwrap());
    for (id, name) in ids[1..].iter().zip(["twin", "twin", "0"]) {
        graph.attach(*id, name.to_owned()).unwrap();
    }
    for (cost, pair) in (1..).zip(ids.windows(2)) {
        graph.connect(pair[0], pair[1], cost as f32).unwrap();
    }
    graph.connect_one_way(ids[2], ids[1], 9.0).unwrap();
    graph.remove(ids[0]).unwrap();
    let edges = |graph: &WaypointGraph| {
        let x = |id| graph.position(id).unwrap().x as i32;
        let all = graph.waypoints().flat_map(|(from, _)| {
            graph
                .edges(from)
                .map(move |(to, cost)| (x(from), x(to), cost as i32))
        });
        std::collections::BTreeSet::from_iter(all)
    };
    let json = serde_json::to_string(&graph).unwrap();
    assert_eq!(edges(&serde_json::from_str(&json).unwrap()), edges(&graph));
    assert!(serde_json::from_str::<NavGrid>(&json).is_err());
}

#[test]
fn mistakes_by_hand_are_named() {
    let cases = [
        (
            GRID.replace("version: 1,", "version: 3, sky: Blue,"),
            ["line 3", "version 3"],
        ),
        (GRID.replace("version: 1,", ""), ["line", "version"]),
        (GRID.replace("origin", "orgin"), ["line 7", "orgin"]),
        (GRID.replace("..5", "..5."), ["floor 0, row 2", "4 cells"]),
        (
            GRID.replace("..5", ".?5"),
            ["row 2 from the top", "'?' in column 2"],
        ),
        (GRID.replace("floor: 1", "floor: 2"), ["link 1", "outside"]),
        (
            GRID.replace("(2.0, 4.0)", "(0.0, 4.0)"),
            ["cell size", "is 0"],
        ),
        (GRID.replace("5: 0.5", "5: -1"), ["profile 0", "-1"]),
        (
            ROADS.replace("to: \"mill\"", "to: \"mil\""),
            ["the edge from \"home\"", "no waypoint is called \"mil\""],
        ),
        (
            ROADS.replace("(at:", "(name: \"mill\", at:"),
            ["the edge", "several waypoints"],
        ),
        (
            ROADS.replace("1.5", "NaN"),
            ["the edge from \"mill\"", "NaN"],
        ),
    ];
    for (text, parts) in cases {
        assert_contains_all(&error_of(&[("a.nav.ron", text)]), &parts);
    }
}

#[test]
fn edges_survive_saving_on_every_layout() {
    let mut saved = 0;
    for_seeds(40, |rng| {
        let model = GridModel::random(rng, GridKind::AllFeatures, 20);
        for nav in restored(&model.nav) {
            assert!(nav.grid().unwrap().edges().eq(model.edge_steps()));
        }
        saved += model.edges.len();
    });
    assert!(saved > 200, "only {saved} edges were saved");
}

#[test]
fn an_edge_written_by_hand_is_a_wall_both_ways_and_a_bad_one_is_named() {
    let with_edge_to = |x: i32| {
        let edge = format!("(from: (x: 0, y: 0), to: (x: {x}, y: 0))");
        NavGraph::from_ron(&format!(
            r#"(version: 2, map: Grid(floors: [["..."]], edges: [{edge}]))"#
        ))
    };
    let nav = with_edge_to(1).unwrap();
    assert_eq!(
        nav.grid().unwrap().edge(IVec2::X, IVec2::ZERO),
        Some(NavTerrain::BLOCKED)
    );
    let error = with_edge_to(2).unwrap_err().to_string();
    assert_contains_all(&error, &["edge 1", "(0, 0) and (2, 0) do not share a side"]);
}
