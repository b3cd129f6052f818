//! The smallest game: one agent walks round a wall.

use bevy::prelude::*;
use bevy_navgraph::prelude::*;

fn main() {
    App::new()
        .add_plugins((DefaultPlugins, NavGraphPlugin::default()))
        .add_systems(Startup, setup)
        .run();
}

fn setup(mut commands: Commands) -> Result {
    let grid = NavGrid::from_ascii("..#..\n..#..\n.....")?.with_cell_size(32.0);
    commands.insert_resource(NavGraph::from(grid));
    commands.spawn(Camera2d);
    commands
        .spawn((
            Sprite::from_color(Color::WHITE, Vec2::splat(20.0)),
            Transform::from_xyz(16.0, 80.0, 0.0),
            NavAgent::new(120.0).with_radius(10.0), // 120 world units a second
            PathRequest::to(Vec2::new(144.0, 80.0)).smoothed(),
        ))
        .observe(|_: On<Arrived>| info!("there"));
    Ok(())
}
