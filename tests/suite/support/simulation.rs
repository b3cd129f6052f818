//! A seeded game whose maps, obstacles, settings and requests change at random.

use bevy::prelude::*;
use bevy_navgraph::{prelude::*, requests::Execution};

use super::{app::Game, grid_edges::add_random_fence, rng::TestRng, tiling::LAYOUTS};

const SIDE: i32 = 40;

pub struct Simulation {
    pub game: Game,
    /// Agents, and entities that have a request but no `NavAgent`.
    pub requesters: Vec<Entity>,
    /// A second map, which is replaced on every frame.
    pub second_map: Entity,
    obstacles: Vec<Entity>,
    rng: TestRng,
}

fn random_cell(rng: &mut TestRng) -> IVec2 {
    ivec2(rng.int(0, SIDE - 1), rng.int(0, SIDE - 1))
}

fn random_terrain(rng: &mut TestRng, rough: f64) -> NavTerrain {
    match (rng.chance(0.12), rng.chance(rough)) {
        (true, _) => NavTerrain::BLOCKED,
        (_, true) => NavTerrain(3),
        _ => NavTerrain::OPEN,
    }
}

fn random_map(rng: &mut TestRng, is_square: bool) -> NavGraph {
    let rough = rng.pick(&[0.0, 0.1]);
    let size = IVec2::splat(SIDE).as_uvec2();
    let mut grid = NavGrid::from_fn(size, |_| random_terrain(rng, rough)).unwrap();
    if !is_square {
        grid = grid.with_layout(rng.pick(&LAYOUTS));
        grid = grid.with_corner_rule(rng.pick(&[CornerRule::Avoid, CornerRule::Cut]));
        let link = NavLink::new(random_cell(rng), random_cell(rng), 1.0);
        grid.add_link(link.teleporting()).unwrap();
    }
    for _ in 0..rng.pick(&[0, 20]) {
        add_random_fence(&mut grid, rng);
    }
    grid.into()
}

impl Simulation {
    pub fn new(seed: u64, requesters: usize, execution: Execution) -> Self {
        let mut rng = TestRng::new(seed);
        let mut game = Game::on(random_map(&mut rng, true)).executing(execution);
        game.set_frame(1.0 / 16.0);
        let mut simulation = Self {
            second_map: game.spawn(NavMap(random_map(&mut rng, true))).id(),
            game,
            requesters: Vec::new(),
            obstacles: Vec::new(),
            rng,
        };
        for _ in 0..requesters {
            let requester = simulation.spawn_requester();
            simulation.requesters.push(requester);
        }
        simulation.obstacles = (0..8).map(|_| simulation.spawn_obstacle()).collect();
        simulation
    }

    fn random_point(&mut self) -> Vec3 {
        let grid = self.game.nav().grid().unwrap();
        grid.cell_centre(random_cell(&mut self.rng)) + self.rng.offset(0.2).as_vec2().extend(0.0)
    }

    fn random_agent(&mut self) -> NavAgent {
        let speed = self.rng.pick(&[2.0, 5.0, 9.0, 40.0]);
        NavAgent::new(speed).with_radius(self.rng.pick(&[0.0, 0.0, 0.0, 0.3, 0.49]))
    }

    fn random_request(&mut self) -> PathRequest {
        let (start, goal) = (random_cell(&mut self.rng), random_cell(&mut self.rng));
        let request = PathRequest::between(start, goal).with_priority(self.rng.int(-1, 1) as i16);
        match self.rng.index(20) {
            0 if !self.requesters.is_empty() => {
                PathRequest::follow(self.requesters[self.rng.index(self.requesters.len())])
                    .within(2.0)
            }
            1 => request.or_nearest(),
            2 => request.with_search(self.rng.settings()),
            _ => request,
        }
    }

    fn spawn_requester(&mut self) -> Entity {
        let place = Transform::from_translation(self.random_point());
        let (request, agent) = (self.random_request(), self.random_agent());
        let mut requester = self.game.spawn((place, request));
        if self.rng.chance(0.85) {
            requester.insert(agent);
        }
        if self.rng.chance(0.05) {
            requester.insert(OnMap(self.second_map));
        }
        requester.id()
    }

    fn spawn_obstacle(&mut self) -> Entity {
        let place = Transform::from_translation(self.random_point());
        let shape = Circle::new(self.rng.real(0.2, 1.5) as f32);
        self.game.spawn((NavObstacle::new(shape), place)).id()
    }

    /// Makes one frame's changes.
    pub fn change_at_random(&mut self) {
        self.show_cells(IVec2::ZERO, IVec2::splat(SIDE));
        for _ in 0..3 {
            let (cell, terrain) = (
                random_cell(&mut self.rng),
                random_terrain(&mut self.rng, 0.0),
            );
            self.game.set_terrain(cell.x, cell.y, terrain);
        }
        self.change_edges();
        for &obstacle in &self.obstacles {
            let moved = self.game.position(obstacle) + self.rng.offset(0.2).as_vec2().extend(0.0);
            self.game.set_position(obstacle, moved);
        }
        let (index, obstacle) = (self.rng.index(self.obstacles.len()), self.spawn_obstacle());
        self.game
            .despawn(std::mem::replace(&mut self.obstacles[index], obstacle));
        self.game
            .insert(self.second_map, NavMap(random_map(&mut self.rng, true)));
        if self.rng.chance(0.04) {
            let is_square = self.rng.chance(0.5);
            self.game
                .insert_resource(random_map(&mut self.rng, is_square));
        }
        if self.rng.chance(0.04) {
            let smooth = self.rng.chance(0.3);
            self.game.settings().search = SearchSettings {
                smooth,
                weight: self.rng.pick(&[1.0, 1.5]),
                ..default()
            };
        }
        self.game.settings().recheck_interval = self.rng.int(5, 30) as u32;
        for _ in 0..self.requesters.len() / 25 {
            self.change_a_requester();
        }
        if self.rng.chance(0.15) {
            let [first, growth] = [(); 2].map(|()| self.rng.offset(5.0).as_ivec2());
            self.show_cells(first, growth + SIDE);
        }
        if self.rng.chance(0.1) {
            self.float_origin();
        }
    }

    fn show_cells(&mut self, first: IVec2, size: IVec2) {
        let terrain = |_| random_terrain(&mut self.rng, 0.0);
        self.game
            .nav_mut()
            .set_cells(first, size.as_uvec2(), terrain)
            .unwrap();
    }

    /// Moves the first map, and all that is on it.
    fn float_origin(&mut self) {
        let origin = self.rng.offset(4.0).round().as_vec2().extend(0.0);
        let shift = origin - self.game.nav().grid().unwrap().origin();
        self.game.nav_mut().set_origin(origin).unwrap();
        let mut on_map = self.game.query_filtered::<&mut Transform, Without<OnMap>>();
        for mut transform in on_map.iter_mut(&mut self.game) {
            transform.translation += shift;
        }
    }

    /// On a map that has edges, adds a few and clears others.
    fn change_edges(&mut self) {
        let mut nav = self.game.nav_mut();
        let grid = nav.grid_mut().unwrap();
        let edges: Vec<_> = grid.edges().collect();
        if edges.is_empty() {
            return;
        }
        for _ in 0..edges.len() / 40 {
            let (from, to, _) = self.rng.pick(&edges);
            grid.set_edge(from, to, NavTerrain::OPEN).unwrap();
        }
        add_random_fence(grid, &mut self.rng);
    }

    /// Has a few agents change the way that they move.
    pub fn vary_movement(&mut self) {
        for _ in 0..self.requesters.len() / 10 {
            let (requester, agent) = (self.rng.pick(&self.requesters), self.random_agent());
            let mut requester = self.game.entity_mut(requester);
            match self.rng.index(6) {
                0 => requester.insert(agent.velocity_only()),
                1 => requester.insert(agent.with_acceleration(20.0).with_turn_rate(6.0)),
                2 => requester.insert((agent, Stepping::default())),
                3 => requester.remove::<(Stepping, Avoidance)>(),
                _ => requester.insert((Avoidance::default(), Facing::default())),
            };
        }
    }

    fn change_a_requester(&mut self) {
        let index = self.rng.index(self.requesters.len());
        let requester = self.requesters[index];
        let (request, agent, point) = (
            self.random_request(),
            self.random_agent(),
            self.random_point(),
        );
        match self.rng.index(8) {
            0 => {
                self.game.despawn(requester);
                self.requesters[index] = self.spawn_requester();
            }
            1 => self.game.set_position(requester, point),
            2 if self.game.entity(requester).contains::<NavAgent>() => {
                self.game.insert(requester, agent)
            }
            3 => _ = self.game.entity_mut(requester).remove::<PathRequest>(),
            _ => self.game.insert(requester, request),
        }
    }
}
