//! The prelude alone is enough to build, edit and search a map, and to make requests.

use bevy::prelude::*;
use bevy_navgraph::prelude::*;

#[test]
fn maps_are_built_edited_and_searched_without_an_app() -> Result {
    let grid = NavGrid::from_fn(UVec2::new(64, 64), |_: IVec2| NavTerrain::OPEN)?;
    let mut nav = NavGraph::from(grid);
    nav.set_terrain(IVec2::new(3, 9), NavTerrain::BLOCKED)?;
    let grid: &NavGrid = nav.grid().unwrap();
    assert_eq!(
        (grid.size(), grid.terrain(IVec2::ZERO)),
        (UVec2::splat(64), Some(NavTerrain(1)))
    );

    nav.prepare();
    let search = SearchSettings {
        algorithm: Algorithm::AStar,
        weight: 1.5,
        ..default()
    };
    let result: Result<NavPath, PathError> = nav.find_path(IVec2::ZERO, IVec2::new(9, 0), &search);
    let path = result?;
    assert_eq!((path.cost(), path.length()), (9.0, 9.0));
    assert_eq!(
        path.points(),
        [Vec3::new(0.5, 0.5, 0.0), Vec3::new(9.5, 0.5, 0.0)]
    );
    for (column, GridCell { x, y, floor }) in (0..).zip(path.cells()) {
        assert_eq!((x, y, floor), (column, 0, 0));
    }

    let mut roads = WaypointGraph::new();
    let (a, b): (WaypointId, WaypointId) = (roads.add(Vec3::ZERO)?, roads.add(Vec3::X)?);
    roads.connect(a, b, 3.0)?;
    roads.connect_one_way(a, b, 2.0)?;
    let nav = NavGraph::from(roads);
    assert_eq!(nav.find_path(a, b, &search)?.cost(), 2.0);
    assert_eq!(nav.find_path(b, a, &search)?.cost(), 3.0);
    Ok(())
}

#[test]
fn every_kind_of_request_completes_with_default_settings() -> Result {
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, NavGraphPlugin::default()));
    app.insert_resource(NavGraph::from(NavGrid::new(UVec2::splat(10))?));
    let world = app.world_mut();
    let (search, click) = (world.resource::<NavSettings>().search, Vec2::splat(20.0));
    let player = world.spawn(Transform::from_xyz(8.5, 8.5, 0.0)).id();
    world.spawn(PathRequest::between(IVec2::ZERO, IVec2::new(9, 9)).with_search(search));
    world.spawn((NavAgent::new(4.0), PathRequest::to(click).or_nearest()));
    world.spawn((NavAgent::new(4.0), PathRequest::follow(player).within(1.5)));
    world.spawn((NavAgent::new(4.0).with_radius(0.35), Avoidance::default()));

    let mut results = world.query::<(&PathStatus, Option<&NavPath>)>();
    let began = std::time::Instant::now();
    while results
        .iter(app.world())
        .any(|(status, _)| *status == PathStatus::Pending)
    {
        assert!(began.elapsed().as_secs() < 60, "a request is still pending");
        app.update();
    }
    let is_complete = |result: &(&PathStatus, Option<&NavPath>)| {
        matches!(
            result,
            (PathStatus::Found, Some(_)) | (PathStatus::Arrived, None)
        )
    };
    assert_eq!(results.iter(app.world()).filter(is_complete).count(), 3);
    Ok(())
}
