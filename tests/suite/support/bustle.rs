//! A seeded game in which everything changes on every frame.

use bevy::prelude::*;
use bevy_navgraph::{prelude::*, requests::Execution};

use super::{app::Game, dice::Dice, tiling::LAYOUTS};

const SIDE: i32 = 40;

pub struct Bustle {
    pub game: Game,
    /// Agents, and entities that only ask.
    pub askers: Vec<Entity>,
    /// A second map, which is replaced on every frame.
    pub annex: Entity,
    obstacles: Vec<Entity>,
    dice: Dice,
}

fn random_cell(dice: &mut Dice) -> IVec2 {
    ivec2(dice.int(0, SIDE - 1), dice.int(0, SIDE - 1))
}

fn random_terrain(dice: &mut Dice, rough: f64) -> NavTerrain {
    match (dice.chance(0.12), dice.chance(rough)) {
        (true, _) => NavTerrain::BLOCKED,
        (_, true) => NavTerrain(3),
        _ => NavTerrain::OPEN,
    }
}

fn random_map(dice: &mut Dice, is_square: bool) -> NavGraph {
    let rough = dice.pick(&[0.0, 0.1]);
    let size = IVec2::splat(SIDE).as_uvec2();
    let mut grid = NavGrid::from_fn(size, |_| random_terrain(dice, rough)).unwrap();
    if !is_square {
        grid = grid.with_layout(dice.pick(&LAYOUTS));
        grid = grid.with_corner_rule(dice.pick(&[CornerRule::Avoid, CornerRule::Cut]));
        let link = NavLink::new(random_cell(dice), random_cell(dice), 1.0);
        grid.add_link(link.teleporting()).unwrap();
    }
    grid.into()
}

impl Bustle {
    pub fn new(seed: u64, askers: usize, execution: Execution) -> Self {
        let mut dice = Dice::new(seed);
        let mut game = Game::on(random_map(&mut dice, true)).executing(execution);
        game.set_frame(1.0 / 16.0);
        let mut bustle = Self {
            annex: game.spawn(NavMap(random_map(&mut dice, true))).id(),
            game,
            askers: Vec::new(),
            obstacles: Vec::new(),
            dice,
        };
        for _ in 0..askers {
            let asker = bustle.spawn_asker();
            bustle.askers.push(asker);
        }
        bustle.obstacles = (0..8).map(|_| bustle.spawn_obstacle()).collect();
        bustle
    }

    fn random_point(&mut self) -> Vec3 {
        let grid = self.game.nav().grid().unwrap();
        grid.cell_centre(random_cell(&mut self.dice)) + self.dice.offset(0.2).as_vec2().extend(0.0)
    }

    fn random_agent(&mut self) -> NavAgent {
        let speed = self.dice.pick(&[2.0, 5.0, 9.0, 40.0]);
        NavAgent::new(speed).with_radius(self.dice.pick(&[0.0, 0.0, 0.0, 0.0, 0.3]))
    }

    fn random_request(&mut self) -> PathRequest {
        let (start, goal) = (random_cell(&mut self.dice), random_cell(&mut self.dice));
        let request = PathRequest::between(start, goal).with_priority(self.dice.int(-1, 1) as i16);
        match self.dice.index(20) {
            0 if !self.askers.is_empty() => {
                PathRequest::follow(self.askers[self.dice.index(self.askers.len())]).within(2.0)
            }
            1 => request.or_nearest(),
            2 => request.with_search(self.dice.settings()),
            _ => request,
        }
    }

    fn spawn_asker(&mut self) -> Entity {
        let place = Transform::from_translation(self.random_point());
        let (request, agent) = (self.random_request(), self.random_agent());
        let mut asker = self.game.spawn((place, request));
        if self.dice.chance(0.85) {
            asker.insert(agent);
        }
        if self.dice.chance(0.05) {
            asker.insert(OnMap(self.annex));
        }
        asker.id()
    }

    fn spawn_obstacle(&mut self) -> Entity {
        let place = Transform::from_translation(self.random_point());
        let shape = Circle::new(self.dice.real(0.2, 1.5) as f32);
        self.game.spawn((NavObstacle::new(shape), place)).id()
    }

    /// Makes one frame's changes.
    pub fn stir(&mut self) {
        for _ in 0..3 {
            let (cell, terrain) = (
                random_cell(&mut self.dice),
                random_terrain(&mut self.dice, 0.0),
            );
            self.game.paint(cell.x, cell.y, terrain);
        }
        for &obstacle in &self.obstacles {
            let moved = self.game.position(obstacle) + self.dice.offset(0.2).as_vec2().extend(0.0);
            self.game.put(obstacle, moved);
        }
        let (index, obstacle) = (self.dice.index(self.obstacles.len()), self.spawn_obstacle());
        self.game
            .despawn(std::mem::replace(&mut self.obstacles[index], obstacle));
        self.game
            .give(self.annex, NavMap(random_map(&mut self.dice, true)));
        if self.dice.chance(0.04) {
            let is_square = self.dice.chance(0.5);
            self.game
                .insert_resource(random_map(&mut self.dice, is_square));
        }
        if self.dice.chance(0.04) {
            let smooth = self.dice.chance(0.3);
            self.game.settings().search = SearchSettings {
                smooth,
                weight: self.dice.pick(&[1.0, 1.5]),
                ..default()
            };
        }
        self.game.settings().recheck_interval = self.dice.int(5, 30) as u32;
        for _ in 0..self.askers.len() / 25 {
            self.bother_an_asker();
        }
    }

    /// Has a few agents change the way that they move.
    pub fn mix_gaits(&mut self) {
        for _ in 0..self.askers.len() / 10 {
            let (asker, agent) = (self.dice.pick(&self.askers), self.random_agent());
            let mut asker = self.game.entity_mut(asker);
            match self.dice.index(6) {
                0 => asker.insert(agent.velocity_only()),
                1 => asker.insert(agent.with_acceleration(20.0).with_turn_rate(6.0)),
                2 => asker.insert((agent, Stepping::default())),
                3 => asker.remove::<(Stepping, Avoidance)>(),
                _ => asker.insert((Avoidance::default(), Facing::default())),
            };
        }
    }

    fn bother_an_asker(&mut self) {
        let index = self.dice.index(self.askers.len());
        let asker = self.askers[index];
        let (request, agent, point) = (
            self.random_request(),
            self.random_agent(),
            self.random_point(),
        );
        match self.dice.index(8) {
            0 => {
                self.game.despawn(asker);
                self.askers[index] = self.spawn_asker();
            }
            1 => self.game.put(asker, point),
            2 if self.game.entity(asker).contains::<NavAgent>() => self.game.give(asker, agent),
            3 => _ = self.game.entity_mut(asker).remove::<PathRequest>(),
            _ => self.game.give(asker, request),
        }
    }
}
