//! The demo's maps. A scene is one file with a `SCENE`, and one entry in the list below.

mod crowd;
mod file;
mod noise;
mod quadtree;
mod roads;
mod room;
mod valley;

use bevy::prelude::*;
use bevy_navgraph::prelude::*;

use crate::{
    Dice,
    options::Options,
    stage::Stage,
    wanderers::{Arrivals, Cast},
};

/// In the order of the panel's tabs. The first is the default.
pub const SCENES: &[&Scene] = &[
    &valley::SCENE,
    &room::SCENE,
    &noise::SCENE,
    &roads::SCENE,
    &quadtree::SCENE,
    &crowd::SCENE,
];

pub struct Scene {
    /// For `--scene`.
    pub name: &'static str,
    pub title: &'static str,
    /// What to look for, in a line.
    pub hint: &'static str,
    /// The wanderers that it starts with.
    pub cast: Cast,
    /// Inserts a `NavGraph`, and spawns whatever else it wants with [`InScene`], observers included.
    /// Every `NavAgent` is drawn, and can be selected.
    pub set_up: fn(&mut World) -> Result,
}

/// The scene that is open. Writing it opens one afresh.
#[derive(Resource, Deref)]
pub struct Current(pub &'static Scene);

/// Despawned when the scene closes.
#[derive(Component, Default)]
pub struct InScene;

/// Why the scene's map could not be made.
#[derive(Resource)]
pub struct Trouble(pub String);

impl Trouble {
    /// A `BevyError` may print a backtrace after its first line.
    fn of(error: impl ToString) -> Self {
        Self(error.to_string().lines().next().unwrap_or_default().into())
    }
}

/// The scenes on offer: the file that `--map` names, if any, then the rest.
pub fn on_offer(options: &Options) -> impl Iterator<Item = &'static Scene> + use<> {
    let file = options.map.is_some().then_some(&file::SCENE);
    file.into_iter().chain(SCENES.iter().copied())
}

pub fn plugin(app: &mut App) {
    let options = app.world().resource::<Options>();
    let first =
        on_offer(options).find(|scene| options.map.is_some() || scene.name == options.scene);
    app.insert_resource(Current(first.unwrap_or(SCENES[0])))
        .add_plugins(file::plugin)
        .add_systems(PreUpdate, open.run_if(resource_changed::<Current>));
}

fn open(world: &mut World, mut has_opened: Local<bool>) {
    let mut old = world.query_filtered::<Entity, With<InScene>>();
    for entity in old.iter(world).collect::<Vec<_>>() {
        // It may have gone with its parent.
        let _ = world.try_despawn(entity);
    }
    file::close(world);
    world.remove_resource::<NavGraph>();
    world.remove_resource::<Stage>();
    world.remove_resource::<Trouble>();

    let (scene, options) = (
        world.resource::<Current>().0,
        world.resource::<Options>().clone(),
    );
    let mut cast = scene.cast;
    if !std::mem::replace(&mut *has_opened, true) {
        cast.agents = options.agents.unwrap_or(cast.agents);
        cast.speed = options.speed.unwrap_or(cast.speed);
    }
    world.insert_resource(cast);
    world.insert_resource(Dice::new(options.seed));
    world.insert_resource(Arrivals::default());
    if let Err(error) = (scene.set_up)(world) {
        world.insert_resource(Trouble::of(error));
    }
    world.flush();
}
