//! The plugin indexes a map in the background, when that is worth while.

use bevy::prelude::*;
use bevy_navgraph::{prelude::*, route::Method};

use crate::support::{
    cases::using,
    indexing::{across, pillars, run_until, slow_indexing_app},
};

#[test]
fn an_unchanging_map_is_indexed_automatically() {
    for (is_uniform, method) in [(true, Method::HubLabels), (false, Method::Landmarks)] {
        let mut app = slow_indexing_app(&pillars(48, is_uniform));
        run_until(&mut app, "an index", |nav| {
            nav.index_status().indexed_views == 1
        });
        assert_eq!(across(app.world().resource()).method(), method);
    }
}

#[test]
fn a_tiny_or_constantly_edited_map_builds_nothing() {
    let (mut tiny, mut edited) = (
        slow_indexing_app(&pillars(20, true)),
        slow_indexing_app(&pillars(48, true)),
    );
    for frame in 0..200 {
        let mut nav = edited.world_mut().resource_mut::<NavGraph>();
        nav.set_terrain(IVec2::ONE, NavTerrain(frame % 2)).unwrap();
        for app in [&mut tiny, &mut edited] {
            app.update();
            let status = app.world().resource::<NavGraph>().index_status();
            assert_eq!((status.indexed_views, status.progress), (0, None));
        }
    }
}

#[test]
fn a_map_that_only_plain_a_star_searches_builds_nothing() {
    let nav = pillars(48, true);
    nav.find_path(IVec2::ZERO, IVec2::ONE, &using(Algorithm::AStar))
        .unwrap();
    let mut app = slow_indexing_app(&nav);
    for _ in 0..60 {
        app.update();
        let status = nav.index_status();
        assert_eq!((status.indexed_views, status.progress), (0, None));
    }
    across(&nav);
    run_until(&mut app, "an index", |nav| {
        nav.index_status().indexed_views == 1
    });
}

#[test]
fn an_index_outlives_obstacles_that_keep_moving() {
    let (mut app, mut frame) = (slow_indexing_app(&pillars(48, true)), 0.0f32);
    let mut shift = |nav: &mut NavGraph| {
        frame += 1.0;
        let crate_ = NavShape::from(Circle::new(0.3)).at(Vec2::new(40.5 + frame % 2.0, 3.5));
        nav.place_obstacle(7, crate_, NavTerrain::BLOCKED, 0)
            .unwrap();
        nav.index_status().indexed_views == 1
    };
    run_until(&mut app, "an index", &mut shift);
    for _ in 0..3 {
        let mut nav = app.world_mut().resource_mut::<NavGraph>();
        shift(&mut nav);
        assert_eq!(across(&nav).method(), Method::HubLabels);
    }
}
