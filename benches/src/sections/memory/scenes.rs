//! Each scene at its size, and with ten times the agents or cells.

use std::time::Instant;

use bevy::prelude::*;
use bevy_navgraph::{formats::LevelAsset, prelude::*, requests::NavStats, route::Method};
use rand::RngExt;

use super::Figures;
use crate::{
    harness::{Result, app, duration},
    maps::seeded,
};

type Scene = (&'static str, fn() -> Result<Figures>);

pub const SCENES: &[Scene] = &[
    ("A goal set on every frame: 1024², 300 agents", || {
        horde(1024, 300, false)
    }),
    ("A goal set on every frame: 1024², 3,000 agents", || {
        horde(1024, 3000, false)
    }),
    ("A goal set on every frame: 3238², 300 agents", || {
        horde(3238, 300, false)
    }),
    ("`FlowField::follow`: 1024², 300 agents", || {
        horde(1024, 300, true)
    }),
    ("`FlowField::follow`: 1024², 3,000 agents", || {
        horde(1024, 3000, true)
    }),
    ("20 fields and an edit: 2048², 200 agents", || {
        many_fields(200)
    }),
    ("20 fields and an edit: 2048², 2,000 agents", || {
        many_fields(2000)
    }),
    ("16 kinds at once: 4096², 16 requests", || many_kinds(16)),
    ("16 kinds at once: 4096², 160 requests", || many_kinds(160)),
    ("3 clones edited apart: 512²", || clones(512)),
    ("3 clones edited apart: 1620²", || clones(1620)),
    ("A new budget on a live map: 512²", || new_budget(512)),
    ("A new budget on a live map: 1620²", || new_budget(1620)),
    ("Tiled, 2048²: 100 diagonal lines", || diagonal_lines(100)),
    ("Tiled, 2048²: 1,000 diagonal lines", || {
        diagonal_lines(1000)
    }),
];

/// The side of a block of the town, with its streets.
const BLOCK: i32 = 64;
/// A scene fails if it waits for more frames than this.
const MAX_FRAMES: usize = 3600;

/// Buildings of many sizes between straight streets.
fn town(side: u32) -> NavGraph {
    let terrain = |cell: IVec2| {
        let (block, within) = (cell / BLOCK, cell % BLOCK);
        let size = ivec2(block.x * 7 + block.y * 13, block.x * 11 + block.y * 5) % 40 + 12;
        let is_built = within.cmpge(IVec2::splat(8)).all() && within.cmplt(size + 8).all();
        NavTerrain((!is_built).into())
    };
    let grid = NavGrid::from_fn(UVec2::splat(side), terrain);
    grid.expect("the size is allowed").into()
}

/// Points on the streets, all over the town.
fn street_points(side: u32) -> impl Iterator<Item = Vec2> {
    let mut rng = seeded(14);
    std::iter::repeat_with(move || {
        let along = rng.random_range(2..side as i32 - 2);
        let across = rng.random_range(0..side as i32 / BLOCK) * BLOCK + 3;
        ivec2(along, across).as_vec2() + 0.5
    })
}

fn follower(field: Entity, at: Vec2) -> impl Bundle {
    let agent = NavAgent::new(8.0).with_radius(0.35);
    (
        agent,
        Transform::from_translation(at.extend(0.0)),
        PathRequest::along(field),
    )
}

/// A game whose frames are timed.
struct Game {
    app: App,
    side: u32,
    frames: Vec<f64>,
}

impl Game {
    fn on(nav: NavGraph, side: u32) -> Self {
        let mut app = app::with_map(nav);
        app::start(&mut app);
        let frames = Vec::new();
        Self { app, side, frames }
    }

    fn frame(&mut self, work: impl FnOnce(&mut World)) {
        let took = app::paced_frame(&mut self.app, |app| work(app.world_mut()));
        self.frames.push(took);
    }

    /// Runs a frame, and on until `is_done`. Returns how long that took.
    fn until(&mut self, mut is_done: impl FnMut(&mut World) -> bool) -> Result<String> {
        let began = Instant::now();
        for _ in 0..MAX_FRAMES {
            self.frame(|_| ());
            if is_done(self.app.world_mut()) {
                return Ok(duration(began.elapsed().as_secs_f64()));
            }
        }
        Err("it never finished".into())
    }

    fn until_answered(&mut self) -> Result<String> {
        self.until(|world| {
            let is_found =
                |status: &PathStatus| matches!(status, PathStatus::Found | PathStatus::Arrived);
            world.resource::<NavStats>().in_flight == 0
                && world.query::<&PathStatus>().iter(world).all(is_found)
        })
    }

    fn finish(mut self, outcome: String) -> Figures {
        let worst = self.frames.drain(..).fold(0.0, f64::max);
        (0..21).for_each(|_| self.frame(|_| ()));
        self.frames.sort_by(f64::total_cmp);
        let world = self.app.world_mut();
        let mut maps: Vec<_> = (world.query::<&NavMap>().iter(world))
            .map(|map| map.index_status())
            .collect();
        maps.push(world.resource::<NavGraph>().index_status());
        Figures {
            stall: Some(worst - self.frames[10]),
            budget: maps.iter().map(|status| status.budget).sum(),
            counted: maps.iter().map(|status| status.peak_bytes).sum(),
            map_bytes: (self.side * self.side) as usize,
            peak: None,
            outcome,
        }
    }
}

/// A player runs along a street for five seconds, while its chasers spawn all over the town.
fn horde(side: u32, agents: usize, follows: bool) -> Result<Figures> {
    const FRAMES: usize = 300;
    let mut game = Game::on(town(side), side);
    let middle = (side as i32 / BLOCK / 2 * BLOCK) as f32 + 3.5;
    let position = |frame: usize| vec3(middle + frame as f32 * 0.3, middle, 0.0);
    let world = game.app.world_mut();
    let player = world.spawn(Transform::from_translation(position(0))).id();
    let field = match follows {
        true => world.spawn(FlowField::follow(player)).id(),
        false => world.spawn(FlowField::to(position(0))).id(),
    };
    let mut points = street_points(side);
    for frame in 0..FRAMES {
        game.frame(|world| {
            world
                .entity_mut(player)
                .insert(Transform::from_translation(position(frame)));
            if let Some(mut field) = world.get_mut::<FlowField>(field).filter(|_| !follows) {
                field.goal = position(frame).into();
            }
            for point in points.by_ref().take(agents / FRAMES) {
                world.spawn(follower(field, point));
            }
        });
    }
    let world = game.app.world_mut();
    let walking = world.query::<&NavPath>().iter(world).count();
    let fields = world.resource::<NavGraph>().index_status().fields_built;
    game.until_answered()?;
    Ok(game.finish(format!("{walking} have paths; {fields} fields were built")))
}

fn many_fields(agents: usize) -> Result<Figures> {
    const SIDE: u32 = 2048;
    let (mut game, mut points) = (Game::on(town(SIDE), SIDE), street_points(SIDE));
    let world = game.app.world_mut();
    let fields: Vec<_> = (points.by_ref().take(20))
        .map(|goal| world.spawn(FlowField::to(goal)).id())
        .collect();
    for (&field, point) in fields.iter().cycle().zip(points).take(agents) {
        world.spawn(follower(field, point));
    }
    let first = game.until_answered()?;
    game.frames.clear();
    // An opening, since it makes every follower look for a better path.
    game.frame(|world| {
        let mut nav = world.resource_mut::<NavGraph>();
        (nav.set_terrain(IVec2::splat(8), NavTerrain::OPEN)).expect("it is on the map");
    });
    (0..120).for_each(|_| game.frame(|_| ()));
    game.until_answered()?;
    Ok(game.finish(format!("all have paths in {first}")))
}

fn many_kinds(requests: usize) -> Result<Figures> {
    const SIDE: u32 = 4096;
    let (mut nav, kinds) = (town(SIDE), 1..=16u8);
    for kind in kinds.clone() {
        let profile = NavProfile::impassable().with_cost(NavTerrain::OPEN, kind.into())?;
        nav.set_profile(ProfileId(kind), profile)?;
    }
    let mut game = Game::on(nav, SIDE);
    let points: Vec<_> = street_points(SIDE).take(requests * 2).collect();
    game.frame(|world| {
        for (kind, ends) in kinds.cycle().zip(points.chunks(2)) {
            let traveller = Traveller::default().with_profile(ProfileId(kind));
            world.spawn(PathRequest::between(ends[0], ends[1]).with_traveller(traveller));
        }
    });
    let took = game.until_answered()?;
    let views = (game.app.world().resource::<NavGraph>().index_status()).views_built;
    Ok(game.finish(format!(
        "all have paths in {took}; {views} views were built"
    )))
}

/// Whether a path that is not straight is looked up in an index.
fn is_indexed(nav: &NavGraph) -> bool {
    let path = nav.find_path(IVec2::ZERO, ivec2(131, 100), &default());
    path.is_ok_and(|path| path.method() == Method::HubLabels)
}

fn clones(side: u32) -> Result<Figures> {
    let mut game = Game::on(town(side), side);
    game.frame(|world| {
        let original = world.resource::<NavGraph>().clone();
        for x in [8, 9] {
            let mut nav = original.clone();
            (nav.set_terrain(ivec2(x, 8), NavTerrain::OPEN)).expect("it is on the map");
            world.spawn(NavMap(nav));
        }
    });
    let took = game.until(|world| {
        let mut maps = world.query::<&NavMap>();
        is_indexed(world.resource()) && maps.iter(world).all(|map| is_indexed(map))
    })?;
    Ok(game.finish(format!("each has its index in {took}")))
}

/// The budget is cut to nothing and then restored, with no edit.
fn new_budget(side: u32) -> Result<Figures> {
    let mut game = Game::on(town(side), side);
    let budget = game.app.world().resource::<NavGraph>().memory_budget();
    game.until(|world| is_indexed(world.resource()))?;
    game.frame(|world| world.resource_mut::<NavGraph>().set_memory_budget(0));
    game.until(|world| !is_indexed(world.resource()))?;
    game.frame(|world| world.resource_mut::<NavGraph>().set_memory_budget(budget));
    let took = game.until(|world| is_indexed(world.resource()))?;
    Ok(game.finish(format!("the index is back in {took}")))
}

fn diagonal_lines(count: u32) -> Result<Figures> {
    const SIDE: u32 = 2048;
    let line = |index: u32| {
        let (x, across, down) = (index * 8000 / count, SIDE * 16 - 8000, SIDE * 16);
        format!(r#"<object x="{x}" y="0"><polyline points="0,0 {across},{down}"/></object>"#)
    };
    let lines: String = (0..count).map(line).collect();
    let file = format!(
        r#"<map version="1.10" orientation="orthogonal" width="{SIDE}" height="{SIDE}" tilewidth="16" tileheight="16">
        <objectgroup name="Walls">{lines}</objectgroup></map>"#
    );
    let began = Instant::now();
    let nav = LevelAsset::read("a.tmx", &default(), |_| Ok(file.clone().into()))?.map()?;
    let took = duration(began.elapsed().as_secs_f64());
    let grid = nav.grid().ok_or("it is no grid")?;
    let is_wall = |&cell: &GridCell| grid.terrain(cell) == Some(NavTerrain::BLOCKED);
    let walls = grid.cells().filter(is_wall).count();
    Ok(Figures {
        budget: nav.memory_budget(),
        map_bytes: (SIDE * SIDE) as usize,
        outcome: format!("{walls} walls are loaded in {took}"),
        ..default()
    })
}
