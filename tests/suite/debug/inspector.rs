//! The inspector repeats the search of the selected agent, without a window.

use bevy::prelude::*;
use bevy_navgraph::{debug::NavInspector, prelude::*};

use super::{DETOUR, a_star, with_gizmos};
use crate::support::app::{Game, ascii_grid, centre};

/// The inspector's own search runs without egui, which is added only when an app finishes.
fn inspected(map: impl Into<NavGraph>) -> Game {
    let mut game = with_gizmos(map);
    game.app.add_plugins(NavInspectorPlugin);
    game.settings().search = a_star(1.0);
    game
}

fn inspected_places(game: &mut Game) -> Vec<Place> {
    game.steps(2);
    game.run_until(|game| !game.resource::<NavInspector>().is_searching());
    game.resource::<NavInspector>().explored().to_vec()
}

fn explored(game: &Game, start: Vec3, goal: Vec3, search: SearchSettings) -> Vec<Place> {
    let search = SearchSettings {
        record_explored: true,
        ..search
    };
    let path = game.nav().find_path(start, goal, &search);
    path.unwrap().explored().to_vec()
}

#[test]
fn the_inspectors_search_keeps_its_start_and_follows_settings_and_edits() {
    let mut game = inspected(ascii_grid(DETOUR));
    let (start, goal) = (centre(0, 2), centre(8, 2));
    let agent = game.spawn_agent(NavAgent::new(0.0), start, goal);
    assert_eq!(
        inspected_places(&mut game),
        explored(&game, start, goal, a_star(1.0))
    );
    assert_eq!(game.resource::<NavInspector>().selected, Some(agent));
    assert_eq!(game.stats().searches, 1);

    game.set_position(agent, centre(6, 0));
    game.settings().search = a_star(0.0);
    assert_eq!(
        inspected_places(&mut game),
        explored(&game, start, goal, a_star(0.0))
    );

    game.set_terrain(1, 2, NavTerrain::BLOCKED);
    game.set_frame(1.0);
    assert_eq!(
        inspected_places(&mut game),
        explored(&game, start, goal, a_star(0.0))
    );

    game.despawn(agent);
    assert_eq!(inspected_places(&mut game), []);
}

#[test]
fn a_long_search_of_the_inspector_is_spread_over_frames() {
    let mut game = inspected(NavGrid::new(UVec2::splat(1000)).unwrap());
    game.spawn(PathRequest::between(centre(0, 0), centre(999, 999)));
    game.steps(4);
    let inspector = game.resource::<NavInspector>();
    assert!(inspector.is_searching());
    assert!(inspector.selected.is_some());
}
