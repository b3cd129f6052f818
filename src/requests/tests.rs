//! The cause that each kind of change gives a search, through the whole plugin.

use bevy::{
    prelude::*,
    time::{TimePlugin, TimeUpdateStrategy},
};

use super::Cause;
use crate::{
    prelude::*,
    requests::{Execution, RequestState},
};

/// An entity on an open 9×3 grid, where time stands still and results come at once.
struct Scene {
    app: App,
    entity: Entity,
}

fn open_map(width: u32) -> NavGraph {
    NavGrid::new(uvec2(width, 3)).unwrap().into()
}

fn at(x: f32, y: f32) -> Transform {
    Transform::from_xyz(x + 0.5, y + 0.5, 0.0)
}

impl Scene {
    fn new() -> Self {
        let mut app = App::new();
        app.add_plugins((
            TaskPoolPlugin::default(),
            TimePlugin,
            NavGraphPlugin::default(),
        ))
        .insert_resource(TimeUpdateStrategy::ManualDuration(default()))
        .insert_resource(open_map(9))
        .insert_resource(NavSettings {
            execution: Execution::Deterministic { delay: 0 },
            recheck_interval: 1,
            ..default()
        });
        let entity = app.world_mut().spawn(at(0.0, 0.0)).id();
        Self { app, entity }
    }

    fn with_request(request: PathRequest) -> Self {
        let mut scene = Self::new();
        scene.insert(request);
        scene.expect(Cause::RequestChanged);
        scene
    }

    fn insert(&mut self, bundle: impl Bundle) {
        self.app.world_mut().entity_mut(self.entity).insert(bundle);
    }

    fn set_terrain(&mut self, cell: IVec2, terrain: NavTerrain) {
        let mut nav = self.app.world_mut().resource_mut::<NavGraph>();
        nav.set_terrain(cell, terrain).unwrap();
    }

    /// Runs long enough for any rate limit to pass, and checks why the entity last searched.
    #[track_caller]
    fn expect(&mut self, cause: Cause) {
        for _ in 0..10 {
            self.app.update();
        }
        let state = self.app.world().get::<RequestState>(self.entity).unwrap();
        assert_eq!(state.last_cause(), Some(cause));
    }
}

#[test]
fn edits_give_their_causes() {
    let goal = ivec2(8, 0);
    let mut scene = Scene::with_request(PathRequest::to(goal));
    for (terrain, cause) in [
        (NavTerrain(5), Cause::CostRose),
        (NavTerrain::OPEN, Cause::CostFell),
        (NavTerrain::BLOCKED, Cause::PathBlocked),
        (NavTerrain::OPEN, Cause::MapEdited),
    ] {
        scene.set_terrain(goal, terrain);
        scene.expect(cause);
    }
    // A grid that only has more cells would keep its paths.
    let finer = NavGrid::new(uvec2(18, 6)).unwrap().with_cell_size(0.5);
    scene.app.insert_resource(NavGraph::from(finer));
    scene.expect(Cause::MapReplaced);
}

#[test]
fn the_games_own_changes_give_their_causes() {
    let mut scene = Scene::with_request(PathRequest::to(ivec2(8, 0)));
    let world = scene.app.world_mut();
    world.resource_mut::<NavSettings>().search.algorithm = Algorithm::Dijkstra;
    scene.expect(Cause::SettingsChanged);

    let world = scene.app.world_mut();
    world.entity_mut(scene.entity).remove::<NavPath>();
    scene.expect(Cause::PathRemoved);

    scene.insert(PathRequest::to(ivec2(7, 0)));
    scene.expect(Cause::RequestChanged);

    let other = scene.app.world_mut().spawn(NavMap(open_map(9))).id();
    scene.insert(OnMap(other));
    scene.expect(Cause::MapReplaced);
}

#[test]
fn a_target_and_a_field_give_their_causes() {
    let mut scene = Scene::new();
    let field = FlowField::to(ivec2(8, 0));
    let other = scene.app.world_mut().spawn((at(8.0, 0.0), field)).id();
    scene.insert(PathRequest::follow(other));
    scene.expect(Cause::RequestChanged);
    scene.app.world_mut().entity_mut(other).insert(at(4.0, 2.0));
    scene.expect(Cause::TargetMoved);

    scene.insert(PathRequest::along(other));
    scene.expect(Cause::RequestChanged);
    let mut field = scene.app.world_mut().get_mut::<FlowField>(other).unwrap();
    field.goal = ivec2(8, 2).into();
    scene.expect(Cause::FieldGoalChanged);
}

#[test]
fn an_agent_sends_up_its_causes() {
    let mut scene = Scene::new();
    scene.insert((NavAgent::new(1.0), PathRequest::to(ivec2(8, 0))));
    scene.expect(Cause::RequestChanged);
    scene.insert(at(3.0, 2.0));
    scene.expect(Cause::AgentDisplaced);
    let mut agent = scene
        .app
        .world_mut()
        .get_mut::<NavAgent>(scene.entity)
        .unwrap();
    agent.radius = 0.3;
    scene.expect(Cause::AgentChanged);
}

#[test]
fn a_result_that_an_edit_overtakes_is_searched_for_again() {
    let mut scene = Scene::new();
    let mut settings = scene.app.world_mut().resource_mut::<NavSettings>();
    settings.execution = Execution::Deterministic { delay: 2 };
    scene.insert(PathRequest::to(ivec2(8, 0)));
    scene.app.update();
    scene.set_terrain(ivec2(4, 0), NavTerrain::BLOCKED);
    scene.expect(Cause::ResultOutdated);
}

#[test]
fn a_saved_status_is_reset_even_before_the_first_frame() {
    let mut scene = Scene::new();
    scene.insert((PathStatus::Found, PathRequest::to(ivec2(8, 0))));
    let status = scene.app.world().get::<PathStatus>(scene.entity);
    assert_eq!(status, Some(&PathStatus::Pending));
    scene.expect(Cause::RequestChanged);
}
