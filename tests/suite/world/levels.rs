//! `NavLevel` in a running app.

use bevy::prelude::*;
use bevy_navgraph::{formats::LevelAsset, prelude::*};

use super::level_app::LevelApp;
use crate::{
    formats::{ldtk, nav_ron, tiled_walls},
    support::levels::{ORTHOGONAL, assert_contains_all, drawing, grid_of, layer, walled, walls},
};

#[test]
fn a_request_waits_for_the_level_whichever_plugin_comes_first() {
    let ours_first = LevelApp::with("first", false, |app, assets| {
        app.add_plugins((NavGraphPlugin::default(), assets))
    });
    for mut game in [ours_first, LevelApp::new("last")] {
        let level = game.level("level.tmx", walled(ORTHOGONAL, ".../.#./..."));
        let requester = game
            .app
            .world_mut()
            .spawn(PathRequest::between(IVec2::ZERO, IVec2::splat(2)))
            .id();
        game.app.update();
        assert_eq!(game.app.world().get(requester), Some(&PathStatus::Pending));
        game.app.insert_resource(level);
        game.until(|game| game.app.world().get(requester) == Some(&PathStatus::Found));
        assert_eq!(
            game.app.world().get::<NavPath>(requester).unwrap().cost(),
            4.0
        );
    }
}

#[test]
fn saving_the_file_or_its_tileset_makes_an_agent_repath() {
    let mut game = LevelApp::with("watched", true, |app, assets| {
        app.add_plugins((assets, NavGraphPlugin::default()))
    });
    let files = |rows| tiled_walls::files((5, 3), &layer("Tiles", rows));
    let [(_, map), (_, tileset), _] = files("...../.333./..1..");
    game.save("sets/things.tsx", &tileset);
    game.enter(game.level("maps/a.tmx", map), "...../.###./.....");

    let bundle = (
        Transform::default(),
        NavAgent::new(0.0),
        PathRequest::to(Vec2::X * 64.0),
    );
    let agent = game.app.world_mut().spawn(bundle).id();
    let cost = |game: &LevelApp| game.app.world().get::<NavPath>(agent).map(NavPath::cost);
    game.until(|game| cost(game) == Some(4.0));

    game.save("maps/a.tmx", &files("...../.333./..3..")[0].1);
    game.until(|game| cost(game) == Some(8.0));
    game.save("sets/things.tsx", tileset.replace("Solid", "Pretty"));
    game.until(|game| cost(game) == Some(4.0));
    game.save("sets/things.tsx", tileset);
    game.until(|game| cost(game) == Some(8.0));

    game.app
        .world_mut()
        .get_mut::<NavAgent>(agent)
        .unwrap()
        .speed = 200.0;
    game.until(|game| {
        let at = game
            .app
            .world()
            .get::<Transform>(agent)
            .unwrap()
            .translation;
        assert_eq!(
            game.grid().terrain(game.grid().cell_at(at).unwrap()),
            Some(NavTerrain::OPEN)
        );
        game.app.world().get(agent) == Some(&PathStatus::Arrived)
    });
}

#[test]
fn obstacles_profiles_and_the_budget_survive_a_reload_and_a_failed_one() {
    let mut game = LevelApp::new("survive");
    game.enter(game.level("a.txt", "....\n...."), "..../....");
    let world = game.app.world_mut();
    let stone = world
        .spawn((
            NavObstacle::new(Circle::new(0.2)),
            Transform::from_xyz(0.5, 0.5, 0.0),
        ))
        .id();
    let mut nav = world.resource_mut::<NavGraph>();
    nav.place_obstacle(
        7,
        NavShape::from(Circle::new(0.2)).at(Vec2::new(1.5, 0.5)),
        NavTerrain(3),
        0,
    )
    .unwrap();
    nav.set_profile(ProfileId(2), NavProfile::impassable())
        .unwrap();
    *nav = nav.clone().with_memory_budget(1234);

    game.resave("a.txt", "...#\n....");
    game.until(|game| game.grid().terrain(IVec2::new(3, 1)) == Some(NavTerrain::BLOCKED));
    assert_eq!(
        drawing(game.grid()),
        "...#/#3..",
        "on the very frame of the reload"
    );

    game.resave("a.txt", "...#\n.?..");
    assert_contains_all(&game.until_load_fails(), &["a.txt", "line 2, column 2"]);
    assert_eq!(drawing(game.grid()), "...#/#3..");

    game.app.world_mut().despawn(stone);
    game.resave("a.txt", "#...\n....");
    game.until_map_is("#.../.3..");
    assert_eq!(
        game.nav().unwrap().profile(ProfileId(2)),
        Some(&NavProfile::impassable())
    );
    assert_eq!(game.nav().unwrap().memory_budget(), 1234);
}

#[test]
fn a_files_own_profiles_follow_the_file() {
    let mut game = LevelApp::new("profiles");
    game.enter(game.level("a.nav.ron", nav_ron::GRID), ".#+/..5|###/...");
    game.resave("a.nav.ron", nav_ron::GRID.replace("5: 0.5", "5: 7"));
    game.until(|game| {
        game.nav()
            .unwrap()
            .profile(ProfileId(0))
            .unwrap()
            .cost(NavTerrain(5))
            == Some(7.0)
    });
}

#[test]
fn a_reload_while_the_plugin_is_paused_is_not_lost() {
    #[derive(Resource)]
    struct Paused;

    let mut game = LevelApp::new("paused");
    game.app.configure_sets(
        Update,
        NavSystems::SyncMap.run_if(not(resource_exists::<Paused>)),
    );
    game.enter(game.level("a.txt", ".."), "..");
    game.app.insert_resource(Paused);
    game.resave("a.txt", ".#");
    game.until(|game| {
        let mut levels = game.app.world().resource::<Assets<LevelAsset>>().iter();
        levels.any(|(_, level)| drawing(&grid_of(level.map())) == ".#")
    });
    (0..50).for_each(|_| game.app.update());
    game.app.world_mut().remove_resource::<Paused>();
    game.until_map_is(".#");
}

#[test]
fn replacing_or_removing_the_level_removes_the_map_at_once() {
    let mut game = LevelApp::new("replace");
    let (first, second) = (game.level("a.txt", ".#"), game.level("b.txt", "#."));
    game.enter(first.clone(), ".#");
    game.app.insert_resource(second.clone());
    assert!(game.nav().is_none());
    game.until_map_is("#.");

    *game.app.world_mut().resource_mut::<NavLevel>() = game.level("broken.txt", "?");
    game.app.update();
    assert!(game.nav().is_none());

    game.enter(first, ".#");
    game.app.world_mut().remove_resource::<NavLevel>();
    assert!(game.nav().is_none());

    game.enter(second, "#.");
    game.app
        .insert_resource(NavGraph::from(NavGrid::from_ascii("55").unwrap()));
    game.app.world_mut().remove_resource::<NavLevel>();
    game.app.update();
    assert_eq!(
        drawing(game.grid()),
        "55",
        "a map of the game's own is left alone"
    );
}

#[test]
fn the_resource_chooses_moves_scales_and_adjusts_the_level() {
    let mut game = LevelApp::new("arrange");
    let project = ldtk::project(
        "Free",
        &[
            ldtk::level("A", [0, 0], ".."),
            ldtk::level("B", [32, 0], "#./.."),
        ],
    );
    let level = game.level("a.ldtk", project.to_string()).with_level("B");
    game.enter(
        level.clone().with_origin(Vec3::new(100.0, 200.0, 0.0)),
        "#./..",
    );
    assert_eq!(walls(game.grid()), [Vec2::new(108.0, 224.0)]);

    let level = (level.with_plane(NavPlane::XZ).with_cell_size(2.0))
        .with_profile(ProfileId(1), NavProfile::impassable())
        .with_grid(|grid| grid.with_neighbourhood(Neighbourhood::Four));
    game.enter(level, "#./..");
    assert_eq!(game.grid().cell_centre(IVec2::Y), Vec3::new(1.0, 0.0, -3.0));
    assert_eq!(game.grid().neighbourhood(), Neighbourhood::Four);
    assert!(game.nav().unwrap().profile(ProfileId(1)).is_some());

    game.app.insert_resource(
        game.level("a.nav.ron", nav_ron::ROADS)
            .with_origin(Vec3::Y * 10.0),
    );
    game.until(|game| game.nav().is_some());
    let nav = game.nav().unwrap();
    assert_eq!(
        nav.waypoints().unwrap().waypoints().next().unwrap().1,
        Vec3::Y * 10.0
    );
    let moved = NavShape::from(Circle::new(1.0)).at(Vec2::new(6.0, 10.0));
    assert!(
        nav.obstacles()
            .map(|(_, shape, ..)| shape.outline())
            .eq([moved.outline()])
    );
}
