//! The game sets an agent's height, and the agent keeps its floor.

use bevy::prelude::*;
use bevy_navgraph::{agents::Held, prelude::*};

use super::behaviour::movers::{MOVERS, Mover, STEP};
use crate::support::{
    OnFailure,
    app::{ARRIVED, Game, NavEvent, delayed},
};

const STOREY: f32 = 3.0;

/// Two open floors of 24 cells by 3, on the XZ plane.
fn two_floors() -> NavGrid {
    let grid = NavGrid::from_floors(uvec2(24, 3), 2, |_| NavTerrain::OPEN).unwrap();
    grid.with_floor_height(STOREY).with_plane(NavPlane::XZ)
}

fn point(x: i32, floor: i32) -> Vec3 {
    two_floors().cell_centre(GridCell::new(x, 1, floor))
}

/// A waypoint on each cell of the middle row of both floors, with a slope between these two, if any.
fn two_roads(slope: Option<[i32; 2]>) -> NavGraph {
    let mut graph = WaypointGraph::new().with_plane(NavPlane::XZ);
    let roads =
        [0, 1].map(|floor| Vec::from_iter((0..24).map(|x| graph.add(point(x, floor)).unwrap())));
    for pair in roads.iter().flat_map(|road| road.windows(2)) {
        graph.connect(pair[0], pair[1], 1.0).unwrap();
    }
    if let Some([foot, head]) = slope {
        graph
            .connect(roads[0][foot as usize], roads[1][head as usize], 1.0)
            .unwrap();
    }
    graph.into()
}

/// Higher than the upper floor in the middle, and level at both ends.
fn hill(x: f32) -> f32 {
    (4.4 - (x - 12.0).abs() * 0.45).max(0.0)
}

struct Scene {
    game: Game,
    agent: Entity,
    mover: Mover,
}

impl Scene {
    /// Runs frames until `is_done`, putting the agent on the `ground` after each.
    #[track_caller]
    fn run(&mut self, ground: impl Fn(f32) -> f32, mut is_done: impl FnMut(&Self) -> bool) {
        for _ in 0..1500 {
            self.game.step();
            let position = self.position();
            self.game
                .set_position(self.agent, position.with_y(ground(position.x)));
            if is_done(self) {
                return;
            }
        }
        panic!("at {} after {:?}", self.position(), self.events());
    }

    #[track_caller]
    fn walk(&mut self, ground: impl Fn(f32) -> f32, goal: Vec3) {
        self.game.insert(self.agent, PathRequest::to(goal));
        self.run(ground, |scene| {
            scene.game.status(scene.agent) == Some(PathStatus::Arrived)
        });
        let miss = self.position().xz().distance(goal.xz());
        assert!(
            miss <= self.mover.arrival_tolerance() + 0.2,
            "it is {miss} off"
        );
    }

    fn position(&self) -> Vec3 {
        self.game.position(self.agent)
    }

    fn events(&self) -> &[NavEvent] {
        self.game.events(self.agent)
    }
}

fn for_each_mover(maps: &[NavGraph], test: impl Fn(&mut Scene)) {
    for (map, mover) in maps.iter().flat_map(|map| MOVERS.map(|mover| (map, mover))) {
        let _note = OnFailure(|| format!("{mover:?}, on a grid: {}", map.grid().is_some()));
        let mut game = Game::on(map.clone())
            .executing(delayed(2))
            .with_physics()
            .single_threaded();
        game.insert_resource(StepClock::every(STEP));
        let agent = mover.spawn(&mut game, point(0, 0));
        test(&mut Scene { game, agent, mover });
    }
}

#[test]
fn a_hill_that_is_higher_than_the_next_floor_is_no_displacement() {
    let terraces = |x| (hill(x) * 2.0).floor() / 2.0;
    for ground in [hill, terraces] {
        for_each_mover(&[two_floors().into(), two_roads(None)], |scene| {
            // It sets off again from the top.
            for goal in [12, 23] {
                scene.walk(ground, point(goal, 0));
            }
            assert_eq!(scene.events(), [NavEvent::Found, ARRIVED].repeat(2));
        });
    }
}

#[test]
fn the_treads_of_a_stair_are_no_displacement() {
    let mut grid = two_floors();
    let link = NavLink::new(GridCell::new(4, 1, 0), GridCell::new(8, 1, 1), 1.0);
    grid.add_link(link).unwrap();
    // The second stair is not as high as the map has it.
    for top in [STOREY, 2.0] {
        let treads = |x: f32| ((x - 4.5) * 1.5).floor().clamp(0.0, 6.0) * top / 6.0;
        for_each_mover(&[grid.clone().into(), two_roads(Some([4, 8]))], |scene| {
            for goal in [point(12, 1), point(0, 0)] {
                scene.walk(treads, goal);
            }
            let events = scene
                .events()
                .iter()
                .filter(|&&event| event != NavEvent::LinkReached);
            assert_eq!(
                Vec::from_iter(events.copied()),
                [NavEvent::Found, ARRIVED].repeat(2)
            );
        });
    }
}

#[test]
fn a_teleport_upstairs_changes_the_floor() {
    for (x, height) in [(0, STOREY), (9, STOREY), (9, STOREY + 0.7)] {
        for_each_mover(&[two_floors().into(), two_roads(None)], |scene| {
            scene.game.step();
            scene
                .game
                .set_position(scene.agent, point(x, 0).with_y(height));
            scene.walk(|_| height, point(14, 1));
            assert_eq!(scene.events(), [NavEvent::Found, ARRIVED]);
        });
    }
}

#[test]
fn a_push_or_a_hold_on_a_hill_leaves_the_floor_as_it_is() {
    for_each_mover(&[two_floors().into()], |scene| {
        scene.walk(hill, point(11, 0));
        scene
            .game
            .set_position(scene.agent, point(13, 0).with_y(hill(13.5)));
        scene.game.steps(3);
        scene.game.insert(scene.agent, Held);
        scene.game.steps(3);
        scene.game.entity_mut(scene.agent).remove::<Held>();
        scene.walk(hill, point(23, 0));
    });
}

#[test]
fn a_lift_that_holds_an_agent_takes_it_to_another_floor() {
    for_each_mover(&[two_floors().into(), two_roads(None)], |scene| {
        scene.game.step();
        scene.game.insert(scene.agent, Held);
        for frame in 1..=30 {
            scene.game.set_position(
                scene.agent,
                point(0, 0).with_y(frame as f32 * STOREY / 30.0),
            );
            scene.game.step();
        }
        scene.game.entity_mut(scene.agent).remove::<Held>();
        scene.walk(|_| STOREY, point(5, 1));
    });
}

#[test]
fn a_body_that_falls_off_a_ledge_is_on_the_floor_below() {
    let terrain = |cell: GridCell| NavTerrain((cell.floor == 0 || cell.x < 4).into());
    let grid = NavGrid::from_floors(uvec2(24, 3), 2, terrain).unwrap();
    let mut game = Game::on(grid.with_floor_height(STOREY).with_plane(NavPlane::XZ));
    let body = NavAgent::new(8.0).velocity_only();
    let body = game.spawn_agent(body, point(3, 1), point(9, 0));
    for frame in 0..=30 {
        game.set_position(body, point(3, 1).lerp(point(5, 0), frame as f32 / 30.0));
        game.step();
    }
    game.with_physics().walk(body);
}

#[test]
fn obstacles_and_followers_go_by_the_floor_of_an_agent_on_a_hill() {
    for_each_mover(&[two_floors().into()], |scene| {
        let obstacle = (NavObstacle::new(Circle::new(0.3)), ChildOf(scene.agent));
        scene.game.spawn(obstacle);
        scene.walk(hill, point(12, 0));
        let follower = (
            NavAgent::new(30.0),
            Transform::from_translation(point(0, 0)),
        );
        let follower = scene
            .game
            .spawn((follower, PathRequest::follow(scene.agent).within(2.0)))
            .id();
        scene.game.walk(follower);
        assert_eq!(scene.game.events(follower).last(), Some(&ARRIVED));
        assert!(scene.game.is_wall(point(12, 0)) && !scene.game.is_wall(point(12, 1)));
    });
}
