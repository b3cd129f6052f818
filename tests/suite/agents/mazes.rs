//! Avoiding agents of any sizes and priorities all get through a maze with no loops.

use bevy::prelude::*;
use bevy_navgraph::prelude::*;

use crate::support::{
    app::{FRAME, Game, centre},
    rng::{TestRng, for_seeds, rounds},
};

/// Square rooms as wide as the corridors, with walls one cell thick.
#[derive(Clone, Copy)]
struct Maze {
    rooms: i32,
    width: i32,
}

impl Maze {
    /// The lowest cell of a room.
    fn corner(self, room: IVec2) -> IVec2 {
        room * (self.width + 1) + 1
    }

    /// Carves it depth first, which gives long corridors and few junctions.
    fn carve(self, rng: &mut TestRng) -> NavGrid {
        let bounds = IRect::new(0, 0, self.rooms - 1, self.rooms - 1);
        let (mut visited, mut stack, mut corridors) =
            (vec![IVec2::ZERO], vec![IVec2::ZERO], Vec::new());
        while let Some(&room) = stack.last() {
            let sides = [IVec2::X, IVec2::Y, IVec2::NEG_X, IVec2::NEG_Y].map(|side| room + side);
            let is_new = |next: &IVec2| bounds.contains(*next) && !visited.contains(next);
            let choices: Vec<_> = sides.into_iter().filter(is_new).collect();
            if choices.is_empty() {
                stack.pop();
                continue;
            }
            let next = rng.pick(&choices);
            let [low, high] = [room.min(next), room.max(next)].map(|end| self.corner(end));
            corridors.push(IRect::from_corners(low, high + self.width - 1));
            visited.push(next);
            stack.push(next);
        }
        let size = self.corner(IVec2::splat(self.rooms)).as_uvec2();
        let terrain = |cell| NavTerrain(corridors.iter().any(|open| open.contains(cell)).into());
        NavGrid::from_fn(size, terrain).unwrap()
    }

    /// The middles of `count` different rooms.
    fn pick_rooms(self, count: usize, rng: &mut TestRng) -> Vec<Vec3> {
        let mut rooms: Vec<_> = (0..self.rooms * self.rooms).collect();
        let pick = |_| {
            let room = rooms.swap_remove(rng.index(rooms.len()));
            let corner = self.corner(ivec2(room % self.rooms, room / self.rooms));
            (corner.as_vec2() + self.width as f32 / 2.0).extend(0.0)
        };
        (0..count).map(pick).collect()
    }

    /// A game with `count` agents, which have radii in this range and priorities from 0 to 2.
    fn populate(self, count: usize, radii: [f64; 2], rng: &mut TestRng) -> (Game, Vec<Entity>) {
        let mut game = Game::on(self.carve(rng)).with_physics().single_threaded();
        let [starts, goals] = [(); 2].map(|()| self.pick_rooms(count, rng));
        let spawn = |(start, goal): (Vec3, Vec3)| {
            let radius = radii[0].lerp(radii[1], rng.real(0.0, 1.0)) as f32;
            let agent = game.spawn_agent(NavAgent::new(4.0).with_radius(radius), start, goal);
            game.insert(
                agent,
                Avoidance::default().with_priority(rng.int(0, 2) as i16),
            );
            agent
        };
        let agents = starts.into_iter().zip(goals).map(spawn).collect();
        (game, agents)
    }
}

/// Whether all arrive within 300 s. On the way no one may enter a wall, or another's body.
fn all_arrive(game: &mut Game, agents: &[Entity]) -> bool {
    let radius = |game: &Game, agent| game.get::<NavAgent>(agent).unwrap().radius;
    (0..(300.0 / FRAME) as usize / 8).any(|_| {
        game.steps(8);
        for (index, &agent) in agents.iter().enumerate() {
            let position = game.position(agent);
            assert!(!game.is_wall(position), "{position} is in a wall");
            for &other in &agents[..index] {
                let least = (radius(game, agent) + radius(game, other)) * 0.55;
                assert!(
                    position.distance(game.position(other)) > least,
                    "two overlap at {position}"
                );
            }
        }
        agents
            .iter()
            .all(|&agent| game.status(agent) == Some(PathStatus::Arrived))
    })
}

const MAZE: Maze = Maze { rooms: 8, width: 2 };
const MIXED: [f64; 2] = [0.3, 0.9];

#[test]
fn two_that_each_fill_a_corridor_both_arrive() {
    for_seeds(6, |rng| {
        let (mut game, agents) = Maze { rooms: 4, ..MAZE }.populate(2, [0.9; 2], rng);
        assert!(all_arrive(&mut game, &agents));
    });
}

#[test]
fn twelve_of_mixed_sizes_and_priorities_all_arrive() {
    for_seeds(5, |rng| {
        let (mut game, agents) = MAZE.populate(12, MIXED, rng);
        assert!(all_arrive(&mut game, &agents));
    });
}

#[test]
fn they_do_in_narrower_and_wider_corridors_and_when_the_game_moves_them() {
    for_seeds(1, |rng| {
        for (width, radii) in [(1, [0.3, 0.45]), (2, MIXED), (3, [0.5, 1.4])] {
            let (mut game, agents) = Maze { width, ..MAZE }.populate(12, radii, rng);
            for &agent in agents.iter().step_by(2) {
                let settings = *game.get::<NavAgent>(agent).unwrap();
                game.insert(agent, settings.velocity_only());
            }
            assert!(all_arrive(&mut game, &agents), "{width} wide");
        }
    });
}

#[test]
fn forty_nearly_always_all_arrive() {
    let (seeds, mut failures) = (2 * rounds(), 0);
    for seed in 1..=seeds {
        let (mut game, agents) = MAZE.populate(40, MIXED, &mut TestRng::new(seed));
        failures += u64::from(!all_arrive(&mut game, &agents));
    }
    // One in twenty may fail, rounded up.
    assert!(
        failures <= seeds.div_ceil(20),
        "{failures} of {seeds} seeds failed"
    );
}

#[test]
fn an_idle_agent_of_higher_priority_makes_room_when_there_is_no_way_round() {
    let mut game = Game::from_ascii("######.###/..........").single_threaded();
    let body = NavAgent::new(4.0).with_radius(0.45);
    let post = Transform::from_translation(centre(3, 0));
    game.spawn((body, Avoidance::default().with_priority(5), post));
    let agent = game.spawn_agent(body, centre(0, 0), ivec2(9, 0));
    game.insert(agent, Avoidance::default());
    assert!(all_arrive(&mut game, &[agent]));
    assert_eq!(game.position(agent), centre(9, 0));
}

#[test]
fn other_components_do_not_change_who_gives_way() {
    #[derive(Component)]
    struct Selected;

    let play = |selected: usize| {
        let (mut game, agents) = MAZE.populate(20, MIXED, &mut TestRng::new(1));
        for &agent in agents.iter().step_by(3).take(selected) {
            game.insert(agent, Selected);
        }
        game.steps((15.0 / FRAME) as usize);
        Vec::from_iter(agents.iter().map(|&agent| game.position(agent)))
    };
    assert_eq!(play(0), play(5));
}
