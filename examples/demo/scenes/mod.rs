//! The demo's maps. A scene is one file with a `SCENE`, and one entry in the list below.

mod crowd;
mod file;
mod mesh;
mod noise;
mod quadtree;
mod roads;
mod room;
mod valley;

use bevy::prelude::*;
use bevy_navgraph::prelude::*;

use crate::{
    SeededRng,
    map_info::MapInfo,
    options::Options,
    wanderers::{AgentSettings, Arrivals},
};

pub use mesh::Draggable;

/// In the order of the panel's tabs. The first is the default.
pub const SCENES: &[&Scene] = &[
    &valley::SCENE,
    &room::SCENE,
    &noise::SCENE,
    &roads::SCENE,
    &quadtree::SCENE,
    &mesh::SCENE,
    &crowd::SCENE,
];

pub struct Scene {
    /// For `--scene`.
    pub name: &'static str,
    pub title: &'static str,
    /// What to look for, in a line.
    pub hint: &'static str,
    /// The number, speed and radius of the agents that it starts with.
    pub agent_settings: AgentSettings,
    /// Inserts a `NavGraph`, and spawns whatever else it wants with [`InScene`], observers included.
    /// Every `NavAgent` is drawn, and can be selected.
    pub set_up: fn(&mut World) -> Result,
}

/// The scene that is open. Writing it opens one afresh.
#[derive(Resource, Deref)]
pub struct CurrentScene(pub &'static Scene);

/// Despawned when the scene closes.
#[derive(Component, Default)]
pub struct InScene;

/// Why the scene's map could not be made.
#[derive(Resource)]
pub struct LoadError(pub String);

impl LoadError {
    /// A `BevyError` may print a backtrace after its first line.
    fn of(error: impl ToString) -> Self {
        Self(error.to_string().lines().next().unwrap_or_default().into())
    }
}

/// The scenes to choose from: the file that `--map` names, if any, then the rest.
pub fn available(options: &Options) -> impl Iterator<Item = &'static Scene> + use<> {
    let file = options.map.is_some().then_some(&file::SCENE);
    file.into_iter().chain(SCENES.iter().copied())
}

pub fn plugin(app: &mut App) {
    let options = app.world().resource::<Options>();
    let first =
        available(options).find(|scene| options.map.is_some() || scene.name == options.scene);
    app.insert_resource(CurrentScene(first.unwrap_or(SCENES[0])))
        .add_plugins(file::plugin)
        .add_systems(PreUpdate, open.run_if(resource_changed::<CurrentScene>));
}

fn open(world: &mut World, mut has_opened: Local<bool>) {
    let mut old = world.query_filtered::<Entity, With<InScene>>();
    for entity in old.iter(world).collect::<Vec<_>>() {
        // It may have gone with its parent.
        let _ = world.try_despawn(entity);
    }
    file::close(world);
    world.remove_resource::<NavGraph>();
    world.remove_resource::<MapInfo>();
    world.remove_resource::<LoadError>();

    let (scene, options) = (
        world.resource::<CurrentScene>().0,
        world.resource::<Options>().clone(),
    );
    let mut agent_settings = scene.agent_settings;
    // The command line overrides only the first scene.
    if !*has_opened {
        *has_opened = true;
        agent_settings.agents = options.agents.unwrap_or(agent_settings.agents);
        agent_settings.speed = options.speed.unwrap_or(agent_settings.speed);
    }
    world.insert_resource(agent_settings);
    world.insert_resource(SeededRng::new(options.seed));
    world.insert_resource(Arrivals::default());
    if let Err(error) = (scene.set_up)(world) {
        world.insert_resource(LoadError::of(error));
    }
    world.flush();
}
