//! Agents whose path is replaced or invalidated while they walk it.

use bevy::prelude::*;
use bevy_navgraph::prelude::*;

use crate::support::{
    app::{EXECUTIONS, Game, centre, delayed},
    rng::{TestRng, for_seeds},
    tiling::LAYOUTS,
};

fn length(trajectory: &[Vec3]) -> f32 {
    trajectory
        .windows(2)
        .map(|step| step[0].distance(step[1]))
        .sum()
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
