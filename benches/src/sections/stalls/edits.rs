//! Each public way to change a map.

use bevy::prelude::*;
use bevy_navgraph::{map::LinkId, prelude::*};
use rand::RngExt;

use super::scenes::{GRASS, Scene, centre, profile, rng, terrain};
use crate::harness::Result;

/// How many frames an edit is watched for.
pub const FRAMES: usize = 40;
const MOVING_OBSTACLES: usize = 1000;

pub struct Edit {
    pub name: &'static str,
    /// Runs beforehand, and is not timed.
    pub prepare: fn(&mut World, &Scene) -> Result,
    /// Runs on each frame.
    pub run: fn(&mut World, &Scene, usize) -> Result,
}

impl Edit {
    const fn new(name: &'static str, run: fn(&mut World, &Scene, usize) -> Result) -> Self {
        Self {
            name,
            prepare: |_, _| Ok(()),
            run,
        }
    }
}

/// Calls `set` with `true` on the first frame, and with `false` half way through.
fn toggle(
    world: &mut World,
    frame: usize,
    set: impl FnOnce(&mut NavGraph, bool) -> Result,
) -> Result {
    match frame.is_multiple_of(FRAMES / 2) {
        true => set(&mut world.resource_mut(), frame == 0),
        false => Ok(()),
    }
}

/// Toggles the default profile.
fn change_profile(world: &mut World, frame: usize, changed: NavProfile) -> Result {
    toggle(world, frame, |nav, is_on| {
        Ok(nav.set_profile(ProfileId::DEFAULT, if is_on { changed } else { profile()? })?)
    })
}

fn toggle_obstacle(world: &mut World, scene: &Scene, frame: usize, radius: f32) -> Result {
    match frame {
        0 => spawn_obstacle(world, Circle::new(radius), scene.middle()),
        _ if frame == FRAMES / 2 => clean_up(world),
        _ => {}
    }
    Ok(())
}

fn spawn_obstacle(world: &mut World, shape: impl Into<NavShape>, cell: IVec2) {
    world.spawn((
        NavObstacle::new(shape),
        Transform::from_translation(centre(cell)),
    ));
}

/// Takes every obstacle round a small circle, at 8 units a second.
fn move_obstacles(world: &mut World, _: &Scene, frame: usize) -> Result {
    let mut obstacles = world.query_filtered::<&mut Transform, With<NavObstacle>>();
    for (index, mut transform) in obstacles.iter_mut(world).enumerate() {
        let heading = Vec2::from_angle(index as f32 + frame as f32 / 15.0);
        transform.translation += (heading * 8.0 / 60.0).extend(0.0);
    }
    Ok(())
}

/// Despawns every obstacle.
pub fn clean_up(world: &mut World) {
    let mut obstacles = world.query_filtered::<Entity, With<NavObstacle>>();
    for obstacle in obstacles.iter(world).collect::<Vec<_>>() {
        world.despawn(obstacle);
    }
}

#[derive(Resource)]
struct AddedLink(LinkId);

/// A map that was made beforehand.
#[derive(Resource)]
struct NextMap(NavGraph);

pub const ANY_MAP: &[Edit] = &[
    Edit::new("a link in a far corner", |world, _, frame| {
        if frame == 0 {
            let link = NavLink::new(vec2(1.5, 1.5), vec2(5.5, 1.5), 4.0);
            let id = world.resource_mut::<NavGraph>().add_link(link)?;
            world.insert_resource(AddedLink(id));
        } else if frame == FRAMES / 2 {
            let AddedLink(id) = *world.resource();
            world.resource_mut::<NavGraph>().remove_link(id)?;
        }
        Ok(())
    }),
    Edit::new("a profile that nobody uses", |world, _, frame| {
        toggle(world, frame, |nav, is_on| {
            let profile = if is_on {
                NavProfile::default()
            } else {
                NavProfile::impassable()
            };
            Ok(nav.set_profile(ProfileId(7), profile)?)
        })
    }),
    Edit::new("the cost of all ground", |world, _, frame| {
        let doubled = profile()?
            .with_cost(NavTerrain::OPEN, 2.0)?
            .with_cost(GRASS, 2.0)?;
        change_profile(world, frame, doubled)
    }),
    Edit::new("a profile closes a terrain", |world, _, frame| {
        change_profile(world, frame, profile()?.without(GRASS))
    }),
    Edit {
        name: "a small obstacle moves in a corner",
        prepare: |world, _| {
            spawn_obstacle(world, Circle::new(1.0), ivec2(5, 5));
            Ok(())
        },
        run: move_obstacles,
    },
    Edit::new("an obstacle of radius 50", |world, scene, frame| {
        toggle_obstacle(world, scene, frame, 50.0)
    }),
    Edit {
        name: "1,000 obstacles move",
        prepare: |world, scene| {
            let mut rng = rng();
            for _ in 0..MOVING_OBSTACLES {
                let cell = IVec2::from([(); 2].map(|()| rng.random_range(0..scene.side)));
                spawn_obstacle(world, Rectangle::from_length(1.5), cell);
            }
            Ok(())
        },
        run: move_obstacles,
    },
    Edit {
        name: "the map is loaded again",
        prepare: |world, scene| {
            world.insert_resource(NextMap(scene.map()?));
            Ok(())
        },
        run: |world, _, _| {
            if let Some(NextMap(nav)) = world.remove_resource() {
                world.insert_resource(nav);
            }
            Ok(())
        },
    },
];

fn wall_if(is_wall: bool) -> NavTerrain {
    if is_wall {
        NavTerrain::BLOCKED
    } else {
        NavTerrain::OPEN
    }
}

fn flip_cell(world: &mut World, cell: IVec2, frame: usize) -> Result {
    Ok(world
        .resource_mut::<NavGraph>()
        .set_terrain(cell, wall_if(frame.is_multiple_of(2)))?)
}

pub const GRID: &[Edit] = &[
    Edit::new("a cell flips on every frame", |world, scene, frame| {
        flip_cell(world, scene.middle(), frame)
    }),
    Edit::new("a wall across half the map", |world, scene, frame| {
        let ends = ends_of_wall(scene);
        toggle(world, frame, |nav, is_on| {
            Ok(nav.fill(ends[0], ends[1], wall_if(is_on))?)
        })
    }),
    Edit::new("the grid slides by 16 cells", |world, scene, frame| {
        toggle(world, frame, |nav, is_on| {
            let (first, size) = (
                IVec2::X * 16 * i32::from(is_on),
                UVec2::splat(scene.side as u32),
            );
            Ok(nav.set_cells(first, size, |cell| terrain(cell.xy()))?)
        })
    }),
];

fn ends_of_wall(scene: &Scene) -> [IVec2; 2] {
    [1, 3].map(|quarters| scene.middle().with_x(scene.side * quarters / 4))
}

pub const THIN_WALLS: &[Edit] = &[
    Edit::new("a thin wall flips on every frame", |world, scene, frame| {
        let (cell, mut nav) = (scene.middle(), world.resource_mut::<NavGraph>());
        Ok(nav.set_edge(cell, cell + IVec2::Y, wall_if(frame.is_multiple_of(2)))?)
    }),
    Edit::new("a fence across half the map", |world, scene, frame| {
        let [from, to] = ends_of_wall(scene);
        toggle(world, frame, |nav, is_on| {
            let mut cells = (from.x..=to.x).map(|x| from.with_x(x));
            Ok(cells.try_for_each(|cell| nav.set_edge(cell, cell + IVec2::Y, wall_if(is_on)))?)
        })
    }),
];

pub const HUGE_OBSTACLE: &[Edit] = &[
    Edit::new("an obstacle of radius 1,000", |world, scene, frame| {
        toggle_obstacle(world, scene, frame, 1000.0)
    }),
    Edit {
        name: "a far cell flips, with 200 more agents buried",
        prepare: |world, scene| {
            spawn_obstacle(world, Circle::new(1000.0), scene.middle());
            for x in 0..200 {
                let start = Transform::from_translation(centre(scene.middle() + ivec2(x, 0)));
                world.spawn((NavAgent::new(1.0), start, PathRequest::to(ivec2(20, 20))));
            }
            Ok(())
        },
        run: |world, _, frame| flip_cell(world, ivec2(2, 2), frame),
    },
];

/// Edits the graph, given the waypoint at its middle and the next.
fn at_middle(
    world: &mut World,
    scene: &Scene,
    edit: impl FnOnce(&mut WaypointGraph, [WaypointId; 2]) -> Result,
) -> Result {
    let mut nav = world.resource_mut::<NavGraph>();
    let graph = nav.waypoints_mut().ok_or("the map is no waypoint graph")?;
    let [Some(first), Some(second)] =
        [0, 1].map(|x| graph.nearest(centre(scene.middle() + ivec2(x, 0))))
    else {
        return Err("the graph is empty".into());
    };
    edit(graph, [first, second])
}

pub const WAYPOINTS: &[Edit] = &[
    Edit::new("an edge flips on every frame", |world, scene, frame| {
        at_middle(world, scene, |graph, [a, b]| {
            match frame.is_multiple_of(2) {
                true => Ok(graph.disconnect(a, b)?),
                false => Ok(graph.connect(a, b, 1.0)?),
            }
        })
    }),
    Edit::new("a waypoint moves on every frame", |world, scene, frame| {
        let position = centre(scene.middle()) + Vec3::Y * (frame % 2) as f32 * 0.1;
        at_middle(world, scene, |graph, [id, _]| {
            Ok(graph.set_position(id, position)?)
        })
    }),
    Edit::new(
        "a waypoint is removed and added on every frame",
        |world, scene, _| {
            at_middle(world, scene, |graph, [id, next]| {
                graph.remove(id)?;
                let id = graph.add(centre(scene.middle()))?;
                graph.attach(id, "inn")?;
                Ok(graph.connect(id, next, 1.0)?)
            })
        },
    ),
];
