//! What agents and obstacles look like.

use bevy::{
    asset::RenderAssetUsages,
    mesh::{Indices, PrimitiveTopology},
    platform::collections::HashMap,
    prelude::*,
};
use bevy_navgraph::{debug::NavInspector, map::ObstacleId, prelude::*};

use super::{
    camera::{View, facing},
    theme,
};
use crate::{
    armies::Unit, map_info::MapInfo, moving_obstacles::MovingObstacle, scenes::InScene,
    wanderers::Wanderer,
};

/// The disc of the agent that is its parent.
#[derive(Component)]
struct Body;

/// An obstacle that came with the map, or a polygon of its ground.
#[derive(Component)]
struct MapShape;

pub fn plugin(app: &mut App) {
    app.add_observer(select_first).add_systems(
        Update,
        (
            spawn_map_shapes.run_if(resource_exists_and_changed::<MapInfo>),
            (add_obstacle_meshes, show_moving_obstacles).chain(),
            (add_agent_meshes, size_agents).chain(),
            mark_selected,
        )
            .after(NavSystems::Move)
            .run_if(resource_exists::<MapInfo>.and_then(resource_exists::<NavGraph>)),
    );
}

/// An agent's drawn radius: its own, unless that would be too small to see.
pub fn drawn_radius(agent: &NavAgent, map_info: &MapInfo, view: &View) -> f32 {
    let least = (view.scale * 5.5)
        .min(map_info.cell * 0.5)
        .max(view.scale * 3.5);
    agent.radius.max(map_info.cell * 0.3).max(least)
}

fn add_agent_meshes(
    agents: Query<Entity, (With<NavAgent>, Without<Visibility>, Without<Unit>)>,
    map_info: Res<MapInfo>,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<ColorMaterial>>,
    mut disc: Local<Option<Handle<Mesh>>>,
    mut by_colour: Local<HashMap<[u8; 4], Handle<ColorMaterial>>>,
    mut commands: Commands,
) {
    let disc = disc.get_or_insert_with(|| meshes.add(Circle::new(1.0).mesh().resolution(20)));
    for entity in &agents {
        let colour = NavGizmos::route_colour(entity);
        let material = by_colour.entry(colour.to_srgba().to_u8_array());
        commands
            .entity(entity)
            .insert(Visibility::default())
            .with_child((
                Body,
                Mesh2d(disc.clone()),
                MeshMaterial2d(material.or_insert_with(|| materials.add(colour)).clone()),
                Transform::from_translation(map_info.plane.up())
                    .with_rotation(facing(map_info.plane)),
            ));
    }
}

fn size_agents(
    mut bodies: Query<(&ChildOf, &mut Transform), With<Body>>,
    agents: Query<&NavAgent>,
    map_info: Res<MapInfo>,
    view: Res<View>,
) {
    for (child_of, transform) in &mut bodies {
        if let Ok(agent) = agents.get(child_of.parent()) {
            let scale = Vec3::splat(drawn_radius(agent, &map_info, &view));
            transform
                .map_unchanged(|it| &mut it.scale)
                .set_if_neq(scale);
        }
    }
}

/// A triangle fan from the middle, which fills any star-shaped outline.
pub fn fill(shape: &NavShape) -> Mesh {
    let mut vertices: Vec<_> = shape.outline().iter().map(|at| at.extend(0.0)).collect();
    let count = vertices.len() as u32;
    vertices.push(vertices.iter().sum::<Vec3>() / count as f32);
    let triangles = (0..count).flat_map(|corner| [count, corner, (corner + 1) % count]);
    Mesh::new(
        PrimitiveTopology::TriangleList,
        RenderAssetUsages::default(),
    )
    .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, vertices)
    .with_inserted_indices(Indices::U32(triangles.collect()))
}

fn spawn_map_shapes(
    nav: Res<NavGraph>,
    old: Query<Entity, With<MapShape>>,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<ColorMaterial>>,
    mut commands: Commands,
) {
    old.iter()
        .for_each(|entity| commands.entity(entity).despawn());
    let mut by_terrain = HashMap::new();
    for (terrain, vertices) in nav.mesh().into_iter().flat_map(NavMesh::polygons) {
        let outline = Polygon::new(vertices.iter().map(|&at| nav.plane().to_map(at).0));
        let material = by_terrain
            .entry(terrain.0)
            .or_insert_with(|| materials.add(Color::from(theme::terrain(terrain))));
        commands.spawn((
            (InScene, MapShape),
            Mesh2d(meshes.add(fill(&outline.into()))),
            MeshMaterial2d(material.clone()),
            Transform::from_translation(-nav.plane().up()).with_rotation(facing(nav.plane())),
        ));
    }
    for (id, shape, terrain, _) in nav.obstacles() {
        if matches!(id, ObstacleId::Fixed(_)) {
            commands.spawn((
                (InScene, MapShape),
                Mesh2d(meshes.add(fill(shape))),
                MeshMaterial2d(materials.add(Color::from(theme::terrain(terrain)))),
                Transform::from_rotation(facing(nav.plane())),
            ));
        }
    }
}

fn add_obstacle_meshes(
    obstacles: Query<(Entity, &MovingObstacle), Without<Mesh2d>>,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<ColorMaterial>>,
    mut commands: Commands,
) {
    for (entity, obstacle) in &obstacles {
        commands.entity(entity).insert((
            Mesh2d(meshes.add(fill(&obstacle.shape))),
            MeshMaterial2d(materials.add(Color::from(theme::MOVING_OBSTACLE))),
            Visibility::default(),
        ));
    }
}

fn show_moving_obstacles(
    mut obstacles: Query<(&mut Visibility, Has<NavObstacle>), With<MovingObstacle>>,
) {
    for (mut visibility, is_on) in &mut obstacles {
        visibility.set_if_neq(if is_on {
            Visibility::Inherited
        } else {
            Visibility::Hidden
        });
    }
}

fn select_first(
    new: On<Add, Wanderer>,
    wanderers: Query<&Wanderer>,
    mut inspector: ResMut<NavInspector>,
) {
    if wanderers
        .get(new.entity)
        .is_ok_and(|wanderer| wanderer.number == 0)
    {
        inspector.selected = Some(new.entity);
    }
}

/// Rings the selected agent, and its goal.
fn mark_selected(
    inspector: Res<NavInspector>,
    agents: Query<(&NavAgent, &Transform, Option<&NavPath>)>,
    map_info: Res<MapInfo>,
    view: Res<View>,
    mut gizmos: Gizmos,
) {
    let Some(Ok((agent, transform, path))) = inspector.selected.map(|entity| agents.get(entity))
    else {
        return;
    };
    let at = |point| Isometry3d::new(point, facing(map_info.plane));
    let radius = drawn_radius(agent, &map_info, &view) + 4.0 * view.scale;
    gizmos.circle(at(transform.translation), radius, Color::WHITE);
    if let Some(&goal) = path.and_then(|path| path.points().last()) {
        for pixels in [2.0, 8.0] {
            gizmos.circle(at(goal), pixels * view.scale, Color::WHITE);
        }
    }
}
