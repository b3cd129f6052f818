//! An agent with a body gets where that fits, and keeps it out of walls.

use bevy::prelude::*;
use bevy_navgraph::{map::Quadtree, prelude::*};

use super::{
    case::DELAYS,
    movers::{Feature, MOVERS, Mover, STEP},
};
use crate::support::{
    OnFailure,
    app::{Game, ascii_grid},
    grid_model::GridModel,
    grid_oracle::GridOracle,
};

/// Sends an agent of each way of moving between two points, and gives `check` where it was on each frame.
fn walk_each(
    nav: &NavGraph,
    radius: f32,
    [start, goal]: [Vec3; 2],
    check: impl Fn(Mover, &[Vec3]),
) {
    for (mover, execution) in MOVERS
        .into_iter()
        .flat_map(|mover| DELAYS.map(|delay| (mover, delay)))
    {
        let game = Game::on(nav.clone()).executing(execution);
        let mut game = game.with_physics().single_threaded();
        game.insert_resource(StepClock::every(STEP));
        let agent = mover.spawn(&mut game, start);
        game.get_mut::<NavAgent>(agent).unwrap().radius = radius;
        game.insert(agent, PathRequest::to(goal));
        let mut trail = vec![start];
        while trail.len() < 1500 && game.status(agent) != Some(PathStatus::Arrived) {
            game.step();
            trail.push(game.position(agent));
        }
        let _note = OnFailure(|| {
            format!(
                "{mover:?}, {execution:?}, radius {radius}: {:?}",
                game.events(agent)
            )
        });
        assert_eq!(
            game.status(agent),
            Some(PathStatus::Arrived),
            "it is at {}",
            game.position(agent)
        );
        check(mover, &trail);
    }
}

#[test]
fn it_climbs_a_ladder_against_any_wall() {
    for (foot, radius) in [
        (ivec2(6, 3), 0.6),
        (ivec2(0, 3), 0.6),
        (ivec2(3, 6), 1.0),
        (ivec2(6, 0), 1.2),
    ] {
        let mut grid = NavGrid::from_floors(uvec2(7, 7), 2, |_| NavTerrain::OPEN).unwrap();
        grid.add_link(NavLink::new(foot, GridCell::new(foot.x, foot.y, 1), 1.0))
            .unwrap();
        let ends = [0, 1].map(|floor| grid.cell_centre(GridCell::new(3, 3, floor)));
        walk_each(&grid.into(), radius, ends, |_, trail| {
            assert!(trail.last().unwrap().distance(ends[1]) < 0.8);
        });
    }
}

#[test]
fn it_keeps_off_the_corners_of_hexagons() {
    let grid =
        ascii_grid("......../......../..####../..#...../..#.....").with_layout(Layout::HexOddRows);
    let ends = [ivec2(1, 0), ivec2(3, 1)].map(|cell| grid.cell_centre(cell));
    let model = GridModel::of(grid);
    for radius in [0.35, 0.49] {
        let traveller = Traveller::default().with_radius(radius);
        let oracle = GridOracle::new(&model, &traveller, None);
        walk_each(&model.nav, radius, ends, |mover, trail| {
            // A body that the game moves turns a little early.
            let tolerance = if mover.has(Feature::Physics) {
                0.06
            } else {
                0.01
            };
            for point in trail {
                let unit = model.tiling.unit(*point).0;
                let clearance = oracle.clearance(unit, unit, 0, 1.0);
                assert!(
                    clearance >= oracle.radius - tolerance,
                    "{point} is {clearance} from a wall"
                );
            }
        });
    }
}

#[test]
fn it_passes_a_slit_in_a_quadtree_for_a_gap_that_it_fits() {
    let walls =
        [(-5.0, 4.6), (5.4, 12.0), (15.0, 25.0)].map(|(low, high)| Rect::new(9.0, low, 11.0, high));
    let shapes =
        walls.map(|wall| NavShape::from(Rectangle::from_size(wall.size())).at(wall.center()));
    let graph = Quadtree::new(Rect::new(0.0, 0.0, 20.0, 20.0), 0.2).build(shapes);
    let gap = |point: &Vec3| {
        let gaps = walls.map(|wall| point.xy().clamp(wall.min, wall.max).distance(point.xy()));
        gaps.into_iter().fold(f32::MAX, f32::min)
    };
    // It starts with its body in the wall.
    let ends = [vec3(8.5, 3.0, 0.0), vec3(15.0, 5.0, 0.0)];
    walk_each(&graph.unwrap().into(), 1.0, ends, |mover, trail| {
        let least = if mover.has(Feature::Physics) {
            0.8
        } else {
            0.98
        };
        for point in trail.iter().skip_while(|point| gap(point) < 1.0) {
            assert!(gap(point) >= least, "{point} is {} from a wall", gap(point));
        }
    });
}
