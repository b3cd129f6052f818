//! Goals that must be seen, against a raycast from every node.

use bevy::prelude::*;
use bevy_navgraph::prelude::*;

use super::trial::for_trials;
use crate::support::{
    assert_close, assert_says,
    cases::{ascii_case, cost, last_cell, open_map, waypoint_pair},
    grid_query::Reach,
    rng::for_seeds,
    tiling::LAYOUTS,
};

#[test]
fn a_path_ends_at_the_cheapest_place_that_sees_its_goal() {
    let mut hidden = 0;
    for_trials(500, |trial, rng| {
        let mut eye = Traveller::default().with_profile(trial.traveller.profile);
        eye.ignored = trial.traveller.ignored;
        let sees =
            |from: Vec3, to: Vec3| trial.nav.navigator(&eye).line_of_sight(from, to).unwrap();
        let targets = Vec::from_iter(trial.goal_points.iter().copied().filter(|&at| sees(at, at)));
        let scale = trial
            .nav
            .grid()
            .map_or(2.0, |grid| grid.cell_size().max_element());
        let distance = match trial.reach {
            Reach::At => f32::MAX,
            _ => scale * rng.real(1.5, 9.0) as f32,
        };
        let (costs, navigator) = (trial.costs(), trial.navigator());
        let start = trial.places[trial.starts[0]];
        if targets.is_empty() || trial.starts.len() > 1 {
            return;
        }
        let best = |needs_sight: bool| {
            let meets = |at, &target: &Vec3| {
                trial.gap(at, target) <= (0, distance.into()) && (!needs_sight || sees(at, target))
            };
            let ends = costs.iter().zip(&trial.positions).filter(|(cost, at)| {
                cost.is_finite() && targets.iter().any(|target| meets(at.unwrap(), target))
            });
            ends.fold(f64::INFINITY, |least, (&cost, _)| least.min(cost))
        };
        let (goal, best_in_sight) = (Goal::any_of(targets.clone()), best(true));
        let goal = goal.within(distance).in_sight();
        hidden += usize::from(best(false) < best_in_sight);
        assert_eq!(
            navigator.is_reachable(start, goal.clone()),
            Ok(best_in_sight.is_finite())
        );
        let path = navigator
            .find_path(start, goal.clone().or_nearest(), &default())
            .unwrap();
        trial.assert_obeys(&path, false);
        assert_eq!(path.is_partial(), best_in_sight.is_infinite());
        if !path.is_partial() {
            assert_close(path.cost(), best_in_sight);
            assert!(sees(
                *path.points().last().unwrap(),
                targets[path.goal_index()]
            ));
        }
        if !path.is_partial()
            && trial.traveller.zones.is_empty()
            && trial.traveller.occupied.is_empty()
        {
            assert_close(
                navigator.distance_field(goal).unwrap().cost(start).unwrap(),
                best_in_sight,
            );
        }
    });
    assert!(hidden > 60, "sight mattered only {hidden} times");
}

#[test]
fn the_target_itself_may_be_solid() {
    let (grid, start, target) = ascii_case("S...#..../....#..../....#...G/.........");
    let mut nav = NavGraph::from(grid);
    let find = |nav: &NavGraph| nav.find_path(start, Goal::at(target).in_sight(), &default());
    let in_the_open = cost(find(&nav)).unwrap();
    assert!(in_the_open > 3.0);
    nav.set_terrain(target, NavTerrain::BLOCKED).unwrap();
    assert_eq!(cost(find(&nav)), Ok(in_the_open));
    let tower = NavShape::from(Circle::new(1.2)).at(target.as_vec2() + 0.5);
    nav.place_obstacle(1, tower, NavTerrain::BLOCKED, 0)
        .unwrap();
    assert_eq!(cost(find(&nav)), Ok(in_the_open));

    let (graph, a, b) = waypoint_pair();
    let mut nav = NavGraph::from(graph);
    let post = |x| NavShape::from(Circle::new(0.1)).at(vec2(x, 0.0));
    let find = |nav: &NavGraph| cost(nav.find_path(a, Goal::at(b).in_sight(), &default()));
    nav.place_obstacle(1, post(1.0), NavTerrain::BLOCKED, 0)
        .unwrap();
    assert_eq!(find(&nav), Ok(0.0));
    nav.place_obstacle(2, post(0.5), NavTerrain::BLOCKED, 0)
        .unwrap();
    assert_eq!(find(&nav), Err(PathError::Unreachable));
}

#[test]
fn a_fence_hides_the_target_behind_it() {
    let (mut nav, target) = (open_map(6, 3), ivec2(4, 0));
    for y in 0..2 {
        nav.set_edge(ivec2(3, y), ivec2(4, y), NavTerrain::BLOCKED)
            .unwrap();
    }
    let path = nav.find_path(
        IVec2::ZERO,
        Goal::at(target).within(9.0).in_sight(),
        &default(),
    );
    assert_eq!(last_cell(&path.unwrap()), ivec2(4, 2));
}

#[test]
fn a_long_range_is_searched_towards_and_not_flooded() {
    let (mut nav, target) = (open_map(600, 200), ivec2(550, 100));
    nav.fill(ivec2(545, 95), ivec2(545, 105), NavTerrain::BLOCKED)
        .unwrap();
    let goal = Goal::at(target).in_sight().within(40.0);
    let path = nav.find_path(ivec2(450, 100), goal, &default()).unwrap();
    let end = last_cell(&path);
    assert!(
        nav.navigator(&default())
            .line_of_sight(end, target)
            .unwrap()
    );
    assert!(
        end.distance_squared(target) <= 1600 && path.nodes_expanded() < 20_000,
        "{path:?}"
    );
}

#[test]
fn among_walls_a_far_target_is_seen_without_flooding_the_map() {
    for_seeds(12, |rng| {
        let is_wall = Vec::from_iter((0..150 * 150).map(|_| rng.chance(0.06)));
        let terrain = |cell: IVec2| NavTerrain((!is_wall[(cell.y * 150 + cell.x) as usize]).into());
        let grid = NavGrid::from_fn(UVec2::splat(150), terrain).unwrap();
        let grid = grid.with_layout(rng.pick(&LAYOUTS));
        let [start, target] = [5, 140].map(|at| ivec2(at, at + rng.int(-4, 4)));
        let (mut nav, point) = (NavGraph::from(grid.clone()), Traveller::default());
        for end in [start, target] {
            nav.fill(end - 1, end + 1, NavTerrain::OPEN).unwrap();
        }
        let target = grid.cell_centre(target) + (rng.offset(0.2).as_vec2()).extend(0.0);
        let navigator = nav.navigator(&point);
        let all = navigator.movement_range(start, f32::INFINITY).unwrap();
        let seeing = all
            .iter()
            .filter(|&(place, _)| navigator.line_of_sight(place, target).unwrap());
        let path = nav
            .find_path(start, Goal::at(target).in_sight(), &default())
            .unwrap();
        assert_close(
            path.cost(),
            seeing.fold(f32::INFINITY, |least, (_, cost)| least.min(cost)),
        );
        assert!(path.nodes_expanded() < 8000, "{}", path.nodes_expanded());
    });
}

/// Long rays are spared by shadows, which must agree with them on every cell.
#[test]
fn what_sees_a_far_target_is_what_a_raycast_says() {
    const SIDE: i32 = 72;
    for_seeds(120, |rng| {
        let first = IVec2::splat(rng.pick(&[0, -40, 5000]));
        let corners = [CornerRule::Avoid, CornerRule::Cut, CornerRule::Squeeze];
        let grid = NavGrid::new(UVec2::splat(SIDE as u32)).unwrap();
        let mut grid = (grid.with_first_cell(first))
            .with_cell_size(rng.pick(&[1.0, 0.3, 16.0]))
            .with_layout(rng.pick(&LAYOUTS))
            .with_corner_rule(rng.pick(&corners));
        let has_edges = rng.chance(0.7);
        for _ in 0..rng.int(4, 60) {
            let from = first + ivec2(rng.int(0, SIDE - 1), rng.int(0, SIDE - 1));
            let along = rng.pick(&[IVec2::X, IVec2::Y, IVec2::ONE]);
            let across = rng.pick(&[IVec2::X, IVec2::Y, IVec2::NEG_X, IVec2::NEG_Y]);
            let kind = rng.int(0, if has_edges { 4 } else { 0 });
            for cell in (0..rng.int(1, 9)).map(|step| from + along * step) {
                // What runs off the grid is refused.
                _ = match kind {
                    0 => grid.set_terrain(cell, NavTerrain::BLOCKED).is_ok(),
                    1 => grid.set_edge(cell, cell + across, NavTerrain(2)).is_ok(),
                    2 => (grid.set_edge_one_way(cell, cell + across, NavTerrain::BLOCKED)).is_ok(),
                    _ => (grid.set_edge(cell, cell + across, NavTerrain::BLOCKED)).is_ok(),
                };
            }
        }
        let cell = first + ivec2(rng.int(1, SIDE - 2), rng.int(1, SIDE - 2));
        let (centre, corner) = (grid.cell_centre(cell), grid.cell_corners(cell).next());
        let target = centre.lerp(corner.unwrap(), rng.pick(&[0.0, 0.0, 0.4, 1.0]));
        (grid.set_terrain(grid.cell_at(target).unwrap(), NavTerrain::OPEN)).unwrap();
        let (nav, point) = (NavGraph::from(grid.clone()), Traveller::default());
        let (navigator, goal) = (nav.navigator(&point), Goal::at(target).in_sight());
        let field = navigator.distance_field(goal.clone()).unwrap();
        for (index, cell) in grid.cells().enumerate() {
            let sees = navigator.line_of_sight(cell, target).unwrap();
            assert_eq!(field.cost(cell) == Some(0.0), sees, "{cell} to {target}");
            if let Some(cost) = field.cost(cell).filter(|_| index % 701 == 0) {
                let path = nav.find_path(cell, goal.clone(), &default()).unwrap();
                assert_close(path.cost(), cost);
            }
        }
    });
}

#[test]
fn thin_walls_hide_a_far_target_without_a_flood_of_the_map() {
    let (mut nav, target) = (open_map(400, 400), ivec2(380, 200));
    for side in [IVec2::X, IVec2::Y, IVec2::NEG_X, IVec2::NEG_Y] {
        for along in (-5..=5).filter(|&along| (side, along) != (IVec2::X, 3)) {
            let cell = target + side * 5 + side.perp() * along;
            nav.set_edge(cell, cell + side, NavTerrain::BLOCKED)
                .unwrap();
        }
    }
    let goal = Goal::at(target).in_sight();
    let path = nav.find_path(ivec2(10, 200), goal, &default()).unwrap();
    assert!(last_cell(&path).x > 385, "{path:?}");
    assert!(path.nodes_expanded() < 40_000, "{}", path.nodes_expanded());
}

#[test]
fn a_near_target_is_seen_without_listing_every_waypoint() {
    let mut graph = WaypointGraph::new();
    let road = Vec::from_iter((0..20_000).map(|x| graph.add(Vec3::X * x as f32).unwrap()));
    for &[from, to] in road.array_windows() {
        graph.connect(from, to, 1.0).unwrap();
    }
    let (mut nav, target) = (NavGraph::from(graph), vec2(100.0, 4.0));
    let screen = NavShape::from(Rectangle::new(2.2, 0.1)).at(vec2(100.0, 2.0));
    nav.place_obstacle(1, screen, NavTerrain::BLOCKED, 0)
        .unwrap();
    let find = || cost(nav.find_path(road[100], Goal::at(target).in_sight(), &default()));
    assert_eq!(find(), Ok(3.0));
    let heap = allocation_counter::measure(|| _ = find());
    assert!(heap.bytes_total < 20_000, "{heap:?}");
}

#[test]
fn fleeing_in_sight_is_refused() {
    let goal = Goal::at(IVec2::X).in_sight().beyond(2.0);
    assert_says(
        open_map(9, 1).find_path(IVec2::ZERO, goal, &default()),
        "`beyond`",
    );
}
