//! `NavBake` on a kilometre of hills and buildings, at 60 frames a second.

use std::time::{Duration, Instant};

use bevy::prelude::*;
use bevy_mesh::{Mesh, Mesh3d, MeshBuilder, Meshable, VertexAttributeValues};
use bevy_navgraph::{prelude::*, world::BakeStatus};

use crate::{
    Bench, Result,
    table::{Table, bytes, duration},
    timing::measure_build,
};

const NAME: &str = "1 km";
const SIDE: f32 = 1000.0;
const FRAME: Duration = Duration::from_micros(16_667);
const MAX_FRAMES: usize = 6000;

fn on_hills(x: f32, z: f32) -> Vec3 {
    let height = ops::sin(x * 0.021) * ops::cos(z * 0.017) * 14.0 + ops::sin(x * 0.11 + z * 0.07);
    vec3(x, height, z)
}

/// One mesh, with a vertex every 2 m.
fn hills() -> Mesh {
    let mut mesh = Plane3d::new(Vec3::Y, Vec2::splat(SIDE / 2.0))
        .mesh()
        .subdivisions(499)
        .build();
    if let Some(VertexAttributeValues::Float32x3(points)) =
        mesh.attribute_mut(Mesh::ATTRIBUTE_POSITION)
    {
        points
            .iter_mut()
            .for_each(|point| *point = on_hills(point[0], point[2]).into());
    }
    mesh
}

/// Returns how many frames it took, and the longest of them in seconds.
fn run_until(game: &mut App, is_done: impl Fn(&World) -> bool) -> Result<(usize, f64)> {
    let mut longest = Duration::ZERO;
    for frames in 1..MAX_FRAMES {
        let began = Instant::now();
        game.update();
        longest = longest.max(began.elapsed());
        if is_done(game.world()) {
            return Ok((frames, longest.as_secs_f64()));
        }
        std::thread::sleep(FRAME.saturating_sub(began.elapsed()));
    }
    Err("the large level took too long".into())
}

pub fn run(bench: &mut Bench) -> Result {
    if !NAME.contains(&bench.options.filter) || !bench.wants_row("NavBake") {
        return Ok(());
    }
    let mut game = App::new();
    game.add_plugins((
        MinimalPlugins,
        AssetPlugin::default(),
        NavGraphPlugin::default(),
    ))
    .init_asset::<Mesh>()
    .finish();
    let mut meshes = game.world_mut().resource_mut::<Assets<Mesh>>();
    let [hills, cube] =
        [hills(), Cuboid::default().into()].map(|mesh| (Mesh3d(meshes.add(mesh)), NavGeometry));
    game.world_mut().spawn(hills);
    for number in 0..400u16 {
        let [x, z] = [number % 20, number / 20].map(|it| f32::from(it) * 48.0 - 456.0);
        let place = Transform::from_translation(on_hills(x, z)).with_scale(vec3(14.0, 16.0, 9.0));
        game.world_mut().spawn((
            cube.clone(),
            place.with_rotation(Quat::from_rotation_y(number.into())),
        ));
    }
    game.update();

    let mut table = Table::new(
        NAME,
        &["Until", "Frames", "Time", "Longest frame", "Memory"],
    );
    let mut stage = |game: &mut App,
                     name: &str,
                     begin: &dyn Fn(&mut World),
                     is_done: &dyn Fn(&World) -> bool|
     -> Result {
        begin(game.world_mut());
        let (frames, built) = measure_build(|| run_until(game, is_done));
        let (frames, longest) = frames?;
        table.row([
            name.into(),
            frames.to_string(),
            duration(built.seconds),
            duration(longest),
            bytes(built.bytes),
        ]);
        Ok(())
    };
    stage(
        &mut game,
        "it is baked",
        &|world| world.insert_resource(NavBake::default()),
        &|world| world.contains_resource::<NavGraph>(),
    )?;
    let agent = game
        .world_mut()
        .spawn(Transform::from_translation(on_hills(-480.0, -480.0)))
        .id();
    let trip = || {
        (
            NavAgent::new(4.0).with_radius(0.4),
            PathRequest::to(on_hills(480.0, 470.0)),
        )
    };
    stage(
        &mut game,
        "an agent has a path across it",
        &|world| _ = world.entity_mut(agent).insert(trip()),
        &|world| world.entity(agent).contains::<NavPath>(),
    )?;
    let (place, baked) = (
        on_hills(-430.0, -430.0),
        game.world().resource::<BakeStatus>().tiles_baked,
    );
    let crate_ = Transform::from_translation(place).with_scale(Vec3::splat(2.0));
    stage(
        &mut game,
        "a new crate is on the map",
        &|world| _ = world.spawn((cube.clone(), crate_)),
        &|world| world.resource::<BakeStatus>().tiles_baked > baked,
    )?;
    println!("{table}");
    bench.has_printed = true;
    Ok(())
}
