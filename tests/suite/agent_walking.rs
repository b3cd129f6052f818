//! Agents that the plugin moves along a grid.

use bevy::prelude::*;
use bevy_navgraph::{agents::RouteProgress, prelude::*};

use crate::support::{
    app::{EXECUTIONS, FRAME, Game, NavEvent, ascii_grid, centre, delayed},
    assert_close,
    rng::{TestRng, for_seeds},
    tiling::LAYOUTS,
};

const BEND: &str = "......./.#####./...#...";
const ARRIVED: NavEvent = NavEvent::Arrived(Arrival::Goal);

fn length(trajectory: &[Vec3]) -> f32 {
    trajectory
        .windows(2)
        .map(|step| step[0].distance(step[1]))
        .sum()
}

#[test]
fn an_agent_keeps_its_speed_and_height_and_stops_exactly() {
    for (plane, lift) in [(NavPlane::XY, 7.3), (NavPlane::XZ, -0.6)] {
        let mut game = Game::on(ascii_grid(BEND).with_plane(plane).with_cell_size(3.0));
        let [start, goal] =
            [vec2(7.1, 1.2), vec2(13.3, 2.9)].map(|point| plane.to_world(point, lift));
        let agent = game.spawn_agent(NavAgent::new(20.0), start, goal + plane.up());
        game.step();
        let velocity = game.get::<DesiredVelocity>(agent).unwrap().0;
        assert!(velocity.abs_diff_eq((game.position(agent) - start) / FRAME, 1e-3));
        let frames = game.path(agent).unwrap().length() / (20.0 * FRAME);
        let trajectory = game.walk(agent);
        assert_eq!(trajectory.len(), frames.ceil() as usize);
        assert_eq!(trajectory.last(), Some(&goal));
        assert!(
            trajectory
                .iter()
                .all(|&point| point.dot(plane.up()) == lift && !game.is_wall(point))
        );
        game.steps(5);
        assert_eq!(game.events(agent), [NavEvent::Found, ARRIVED]);
        assert_eq!(game.get(agent), Some(&DesiredVelocity(Vec3::ZERO)));
    }
}

#[test]
fn an_agent_on_its_goal_arrives() {
    let mut game = Game::from_ascii(".");
    let agent = game.spawn_agent(NavAgent::new(1.0), centre(0, 0), IVec2::ZERO);
    game.step();
    assert_eq!(game.events(agent), [NavEvent::Found, ARRIVED]);
}

#[test]
fn an_agent_works_under_a_moved_scaled_and_rotated_parent() {
    let mut game = Game::from_ascii(BEND);
    let outer = Transform::from_xyz(5.0, -2.0, 1.0).with_rotation(Quat::from_rotation_z(0.7));
    let inner = Transform::from_xyz(1.0, 1.0, 0.0).with_scale(vec3(2.0, 0.5, 1.0));
    let frame = outer.compute_affine() * inner.compute_affine();
    let root = game.spawn(outer).id();
    let parent = game.spawn((inner, ChildOf(root))).id();
    let start = frame.inverse().transform_point3(centre(2, 0).with_z(4.0));
    let agent = game.spawn_agent(NavAgent::new(9.0), start, ivec2(4, 0));
    game.insert(agent, ChildOf(parent));
    let trajectory: Vec<_> = game
        .walk(agent)
        .into_iter()
        .map(|point| frame.transform_point3(point))
        .collect();
    assert!(trajectory.iter().all(|&point| !game.is_wall(point)));
    assert!(trajectory[trajectory.len() - 1].abs_diff_eq(centre(4, 0).with_z(4.0), 1e-4));
    assert_eq!(game.events(agent), [NavEvent::Found, ARRIVED]);

    game.insert(agent, PathRequest::to(ivec2(6, 0)));
    game.step();
    game.set_position(root, outer.translation + Vec3::Y * 2.0);
    game.walk(agent);
    let end = frame.transform_point3(game.position(agent)) + Vec3::Y * 2.0;
    assert!(end.abs_diff_eq(centre(6, 0).with_z(4.0), 1e-4));
}

#[test]
fn the_games_own_height_is_no_reason_to_repath() {
    let mut game = Game::from_ascii(BEND);
    let agent = game.spawn_agent(NavAgent::new(9.0), centre(2, 0), ivec2(4, 0));
    game.run_until(|game| {
        let position = game.position(agent);
        game.set_position(agent, position.with_z(position.x));
        game.status(agent) == Some(PathStatus::Arrived)
    });
    assert_eq!(game.stats().searches, 1);
}

#[test]
fn a_huge_frame_and_an_empty_one_leave_no_agent_in_a_wall() {
    let mut game = Game::from_ascii(BEND);
    let agents: Vec<_> = (0..100)
        .map(|n| game.spawn_agent(NavAgent::new(n as f32 * 0.03), centre(2, 0), ivec2(4, 0)))
        .collect();
    let fastest = game.spawn_agent(NavAgent::new(f32::MAX), centre(2, 0), ivec2(4, 0));
    for seconds in [5.0, 0.0, FRAME] {
        game.set_frame(seconds);
        game.step();
        for &agent in &agents {
            assert!(!game.is_wall(game.position(agent)));
            assert!(game.get::<DesiredVelocity>(agent).unwrap().is_finite());
        }
    }
    assert_eq!(game.position(fastest), centre(4, 0));
}

/// Every layout and corner rule, at several widths, with and without smoothing.
#[test]
fn repathing_never_sends_an_agent_back() {
    for_seeds(150, walk_while_repathing);
    // With this seed, it repaths just as it brushes the corner of a hexagon.
    walk_while_repathing(&mut TestRng::new(747));
}

fn walk_while_repathing(rng: &mut TestRng) {
    let grid = NavGrid::from_fn(uvec2(16, 12), |cell| {
        NavTerrain((cell.x != 8 || cell.y > 6).into())
    });
    let grid = grid.unwrap().with_layout(rng.pick(&LAYOUTS));
    let grid = grid.with_corner_rule(rng.pick(&[CornerRule::Avoid, CornerRule::Cut]));
    let [start, goal] = [2, 13].map(|x| grid.cell_centre(ivec2(x, rng.int(2, 9))));
    let agent =
        NavAgent::new(rng.real(3.0, 20.0) as f32).with_radius(rng.pick(&[0.0, 0.0, 0.3, 0.6]));
    let (delay, period, smooth) = (rng.pick(&[0, 1, 3]), rng.int(1, 9), rng.chance(0.3));
    let mut game = Game::on(grid).executing(delayed(delay));
    game.settings().search.smooth = smooth;
    let walker = game.spawn_agent(agent, start, goal);
    game.wait_for_result(walker);
    let planned = game.path(walker).unwrap().length();
    let (mut trajectory, mut frame) = (vec![start], 0);
    game.run_until(|game| {
        frame += 1;
        let algorithms = [Algorithm::Auto, Algorithm::AStar, Algorithm::Dijkstra];
        game.settings().search.algorithm = algorithms[(frame / period) as usize % 3];
        trajectory.push(game.position(walker));
        game.status(walker) == Some(PathStatus::Arrived)
    });
    trajectory.dedup();
    let case = format!(
        "{agent:?}, delay {delay}, smooth {smooth}, {:?}",
        game.nav()
            .grid()
            .map(|grid| (grid.layout(), grid.corner_rule()))
    );
    for &[a, b, c] in trajectory.array_windows() {
        let turn = (b - a).normalize().dot((c - b).normalize());
        assert!(turn > -0.75 && !game.is_wall(c), "{a} {b} {c}: {case}");
    }
    assert!(
        length(&trajectory) < planned * 1.15,
        "{} for {planned}: {case}",
        length(&trajectory)
    );
}

#[test]
fn an_agent_walks_on_while_a_new_path_is_on_its_way() {
    let mut game = Game::from_ascii("........../..........").executing(delayed(20));
    let agent = game.spawn_agent(NavAgent::new(4.0), centre(0, 0), ivec2(9, 0));
    game.wait_for_result(agent);
    game.set_terrain(7, 0, NavTerrain::BLOCKED);
    let trajectory = game.walk(agent);
    assert!(trajectory.is_sorted_by(|a, b| a.x < b.x));
    assert!(trajectory.iter().all(|&point| !game.is_wall(point)));
}

#[derive(Resource)]
struct Shutting;

fn shut(mut nav: ResMut<NavGraph>, shutting: Option<Res<Shutting>>) {
    if shutting.is_some() {
        nav.set_terrain(ivec2(5, 0), NavTerrain::BLOCKED).unwrap();
    }
}

#[test]
fn an_agent_never_enters_a_newly_blocked_cell() {
    use NavSystems::{Collect, Deliver, Move, SyncMap};
    for execution in [delayed(0), delayed(30), EXECUTIONS[2]] {
        for (moment, speed) in
            (0..4).flat_map(|moment| [3.0, 300.0, 1e9].map(|speed| (moment, speed)))
        {
            let mut game = Game::from_ascii(".........").executing(execution);
            match moment {
                0 => game.app.add_systems(Update, shut.before(SyncMap)),
                1 => game
                    .app
                    .add_systems(Update, shut.after(Collect).before(Deliver)),
                2 => game
                    .app
                    .add_systems(Update, shut.after(Deliver).before(Move)),
                _ => game
                    .app
                    .add_observer(|_: On<PathFound>, mut commands: Commands| {
                        commands.run_system_cached(shut)
                    }),
            };
            let agent = game.spawn_agent(NavAgent::new(0.0), centre(0, 0), ivec2(8, 0));
            if moment < 3 {
                game.wait_for_result(agent);
            }
            game.insert_resource(Shutting);
            game.insert(agent, NavAgent::new(speed));
            game.run_until(|game| {
                assert!(game.position(agent).x < 5.0);
                game.status(agent) == Some(PathStatus::Failed(PathError::Unreachable))
            });
        }
    }
}

#[test]
fn an_agent_that_grows_takes_a_gap_that_fits() {
    let rows = "....#..../........./........./........./....#..../....#..../........./....#....";
    for frames in [2, 6] {
        let mut game = Game::from_ascii(rows).executing(delayed(3));
        let agent = game.spawn_agent(NavAgent::new(3.0), centre(1, 1), ivec2(7, 1));
        game.steps(frames);
        game.insert(agent, NavAgent::new(300.0).with_radius(1.5));
        let trajectory = game.walk(agent);
        assert!(
            trajectory
                .iter()
                .all(|point| !(3.0..6.0).contains(&point.x) || point.y > 5.0)
        );
        assert!(trajectory.len() > 4, "it took the narrow gap in one stride");
    }
}

#[test]
fn an_agent_whose_profile_changes_does_not_walk_its_old_path_through_a_door() {
    let mut game = Game::from_ascii("..2..").executing(delayed(5));
    game.nav_mut()
        .set_profile(ProfileId(1), NavProfile::default().without(NavTerrain(2)))
        .unwrap();
    let agent = game.spawn_agent(NavAgent::new(30.0), centre(0, 0), ivec2(4, 0));
    game.wait_for_result(agent);
    game.insert(
        agent,
        PathRequest::to(ivec2(4, 0)).with_profile(ProfileId(1)),
    );
    assert_eq!(
        game.wait_for_result(agent),
        PathStatus::Failed(PathError::Unreachable)
    );
    assert!(game.position(agent).x < 2.0);
}

#[test]
fn a_knocked_back_or_teleported_agent_repaths_from_there() {
    for execution in EXECUTIONS {
        for landing in [
            vec3(0.2, 0.9, 0.0),
            centre(2, 0),
            centre(6, 1),
            centre(4, 0),
        ] {
            let mut game = Game::from_ascii(BEND).executing(execution);
            let agent = game.spawn_agent(NavAgent::new(9.0), centre(2, 0), ivec2(4, 0));
            game.run_until(|game| game.position(agent).x > 3.0);
            game.set_position(agent, landing);
            let trajectory = game.walk(agent);
            assert!(trajectory.iter().all(|&point| !game.is_wall(point)));
            assert!(trajectory.is_sorted_by(|a, b| a.distance(*b) < 9.01 * FRAME));
            assert_eq!(trajectory.last(), Some(&centre(4, 0)));
        }
    }
}

#[test]
fn an_agent_that_a_wall_lands_on_steps_out_and_carries_on() {
    for execution in EXECUTIONS {
        let mut game = Game::from_ascii("......./.......").executing(execution);
        let agent = game.spawn_agent(NavAgent::new(4.0), centre(0, 0), ivec2(6, 0));
        let idle = game
            .spawn((NavAgent::new(4.0), Transform::from_xyz(2.5, 0.8, 0.0)))
            .id();
        game.run_until(|game| game.position(agent).x > 2.5);
        game.set_terrain(2, 0, NavTerrain::BLOCKED);
        game.walk(agent);
        assert_eq!(game.position(idle), centre(2, 1));
        assert!(
            !game
                .events(agent)
                .iter()
                .any(|event| matches!(event, NavEvent::Failed(_)))
        );
    }
}

#[test]
fn an_agent_stepping_out_of_a_wall_does_not_step_into_the_next() {
    let mut game = Game::from_ascii("##...");
    let agent = game
        .spawn((
            NavAgent::new(1.0),
            Transform::from_translation(centre(1, 0)),
        ))
        .id();
    game.steps(5);
    game.set_terrain(1, 0, NavTerrain::OPEN);
    game.set_terrain(2, 0, NavTerrain::BLOCKED);
    game.steps(200);
    assert!((1.0..2.0).contains(&game.position(agent).x));
}

#[test]
fn an_agent_in_a_wall_sets_off_when_there_is_a_way_out() {
    let mut game = Game::from_ascii("####");
    let agent = game.spawn_agent(NavAgent::new(9.0), centre(0, 0), ivec2(3, 0));
    let error = PathError::StartBlocked(centre(0, 0).into());
    assert_eq!(game.wait_for_result(agent), PathStatus::Failed(error));
    game.nav_mut()
        .fill(ivec2(1, 0), ivec2(3, 0), NavTerrain::OPEN)
        .unwrap();
    game.walk(agent);
}

#[test]
fn an_agent_outside_the_map_fails_until_it_is_put_back() {
    let mut game = Game::from_ascii(".....");
    let agent = game.spawn_agent(NavAgent::new(9.0), centre(0, 0), ivec2(4, 0));
    game.step();
    game.set_position(agent, centre(-3, 0));
    game.steps(10);
    assert!(matches!(
        game.events(agent),
        [
            NavEvent::Found,
            NavEvent::Failed(PathError::StartOutside { .. })
        ]
    ));
    assert_eq!(game.position(agent), centre(-3, 0));
    game.set_position(agent, centre(1, 0));
    game.walk(agent);
}

#[test]
fn a_partial_path_ends_on_the_nearest_point_that_the_agent_fits_on() {
    let mut game = Game::from_ascii("....#./....#./....#.");
    let click = Goal::at(vec2(3.8, 1.5)).or_nearest();
    let agent = game.spawn_agent(NavAgent::new(9.0).with_radius(0.5), centre(0, 1), click);
    game.walk(agent);
    assert!(game.position(agent).abs_diff_eq(centre(3, 1), 1e-3));
    assert_eq!(
        game.events(agent),
        [NavEvent::Found, NavEvent::Arrived(Arrival::Nearest)]
    );
}

#[test]
fn the_distance_left_counts_down_and_is_right_as_a_path_is_found() {
    let mut game = Game::from_ascii(BEND);
    game.add_observer(
        |on: On<PathFound>, agents: Query<(&RouteProgress, &NavPath)>| {
            let (progress, path) = agents.get(on.entity).unwrap();
            assert_close(progress.distance_left(path), path.length());
        },
    );
    let agent = game.spawn_agent(NavAgent::new(8.0), centre(2, 0), ivec2(4, 0));
    for frame in 1..100 {
        game.settings().search.record_explored = frame > 50;
        game.step();
        let left = game
            .get::<RouteProgress>(agent)
            .unwrap()
            .distance_left(game.path(agent).unwrap());
        assert_close(left, 14.0 - frame as f32 / 8.0);
    }
    assert_eq!(game.events(agent), [NavEvent::Found, NavEvent::Repathed]);
}
