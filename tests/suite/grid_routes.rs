//! On random grids, through random edits, every route is legal and as cheap as was promised.

use std::collections::HashSet;

use bevy::prelude::*;
use bevy_navgraph::{prelude::*, route::Method};

use crate::support::{
    dice::{Dice, for_seeds},
    grid_model::{GridModel, Mix},
    grid_oracle::GridOracle,
    grid_question::{Question, Reach},
};

type Asker = fn(&GridOracle, &mut Dice) -> Question;

/// Asks a few questions of the map, edits it, and so on. Older snapshots are asked too, since they
/// share views and indexes with the map. Returns the methods that answered.
fn play(mut model: GridModel, dice: &mut Dice, is_varied: bool, asker: Asker) -> Vec<Method> {
    let (mut snapshots, mut methods) = (vec![model.clone()], Vec::new());
    for _ in 0..5 {
        let traveller = if is_varied {
            model.random_traveller(dice)
        } else {
            default()
        };
        if dice.chance(0.5) {
            model.nav.navigator(&traveller).prepare().unwrap();
        }
        let older = &snapshots[dice.index(snapshots.len())];
        for asked in [&model, &model, older, &model] {
            let question = asker(&GridOracle::new(asked, &traveller, None), dice);
            methods.extend(question.ask(asked, &traveller, &dice.settings()));
        }
        snapshots.push(model.clone());
        for _ in 0..dice.int(1, 3) {
            model.edit(dice);
        }
        model.assert_terrain_matches();
    }
    methods
}

#[test]
fn every_method_answers_some_questions_on_plain_grids() {
    let mut methods = HashSet::new();
    for_seeds(100, |dice| {
        let model = GridModel::random(dice, Mix::Plain, 32);
        methods.extend(play(model, dice, false, Question::simple));
    });
    for method in [
        Method::StraightLine,
        Method::HubLabels,
        Method::JumpPoints,
        Method::AStar,
        Method::Dijkstra,
        Method::BreadthFirst,
        Method::DepthFirst,
    ] {
        assert!(methods.contains(&method), "{method:?} answered nothing");
    }
}

fn play_many(seeds: u64, mix: Mix, side: i32, is_varied: bool, asker: Asker) {
    let mut routes = 0;
    for_seeds(seeds, |dice| {
        routes += play(GridModel::random(dice, mix, side), dice, is_varied, asker).len();
    });
    assert!(
        routes as u64 > seeds * 5,
        "only {routes} questions had a route"
    );
}

#[test]
fn terrain_costs_are_paid() {
    play_many(50, Mix::Costly, 28, false, Question::simple);
}

#[test]
fn tiny_grids_are_no_exception() {
    play_many(200, Mix::Everything, 3, true, Question::random);
}

#[test]
fn any_traveller_gets_any_goal_on_plain_grids() {
    play_many(50, Mix::Plain, 22, true, Question::random);
}

fn field_with_fences(dice: &mut Dice) -> NavGrid {
    let mut grid = NavGrid::new(uvec2(dice.int(36, 56) as u32, 40)).unwrap();
    let size = grid.size().as_ivec2();
    for _ in 0..dice.int(0, 12) {
        let from = ivec2(dice.int(0, size.x - 1), dice.int(0, size.y - 1));
        let along = dice.pick(&[IVec2::X, IVec2::Y, IVec2::ONE]);
        let to = (from + along * dice.int(0, 12)).min(size - 1);
        grid.fill(from, to, NavTerrain::BLOCKED).unwrap();
    }
    grid
}

#[test]
fn one_search_by_jumps_serves_a_huddle_of_goals() {
    // With no index, and with landmarks.
    let mut jumped = [0; 2];
    for_seeds(60, |dice| {
        let (mut model, traveller) = (GridModel::of(field_with_fences(dice)), default());
        if dice.chance(0.5) {
            // These make so many corners that labels do not fit the budget.
            for _ in 0..40 {
                let post = model.random_cell(dice);
                model.fill(post, post, NavTerrain::BLOCKED);
            }
            model.nav = model.nav.with_memory_budget(40_000);
            model.nav.prepare();
        }
        for _ in 0..6 {
            let mut question = Question::simple(&GridOracle::new(&model, &traveller, None), dice);
            question.reach = dice.pick(&[Reach::NextTo, Reach::Within(1.0), Reach::Within(2.5)]);
            let method = question.ask(&model, &traveller, &default());
            let indexes = model.nav.index_status().indexed_views;
            jumped[indexes] += usize::from(method == Some(Method::JumpPoints));
        }
    });
    assert!(jumped.iter().all(|&routes| routes > 50), "{jumped:?}");
}

/// On open maps these are found by jumps, which must stop at every cell that is not plain.
#[test]
fn jumps_heed_links_and_the_cells_of_one_traveller() {
    let mut jumped = 0;
    for_seeds(60, |dice| {
        let mut grid = field_with_fences(dice);
        let size = grid.size().as_ivec2();
        let cell = |dice: &mut Dice| ivec2(dice.int(0, size.x - 1), dice.int(0, size.y - 1));
        for _ in 0..dice.pick(&[0, 0, 1, 3]) {
            let mut link = NavLink::new(cell(dice), cell(dice), dice.pick(&[0.0, 3.0, 20.0]));
            link.one_way = dice.chance(0.5);
            grid.add_link(link).unwrap();
        }
        let model = GridModel::of(grid);
        for _ in 0..6 {
            let radius = dice.pick(&[0.0, 0.0, 0.0, 1.0]);
            let mut traveller = Traveller::default().with_radius(radius);
            let asker: Asker = dice.pick(&[Question::simple as Asker, Question::random]);
            let question = asker(&GridOracle::new(&model, &traveller, None), dice);
            let navigator = model.nav.navigator(&traveller);
            let way = navigator.find_path(question.start.place, question.goal(), &default());
            let way: Vec<_> = way.iter().flat_map(NavPath::cells).skip(1).collect();
            for _ in 0..way.len().min(8) {
                traveller = match dice.pick(&[None, None, Some(0.3), Some(9.0)]) {
                    None => traveller.avoiding([dice.pick(&way)]),
                    Some(price) => traveller.pricing(dice.pick(&way), price),
                };
            }
            let method = question.ask(&model, &traveller, &default());
            jumped += usize::from(method == Some(Method::JumpPoints));
        }
    });
    assert!(jumped > 100, "only {jumped} routes were found by jumps");
}

#[test]
fn layouts_rules_links_and_travellers_mix() {
    play_many(100, Mix::Everything, 18, true, Question::simple);
}

#[test]
fn every_kind_of_goal_mixes_with_them() {
    play_many(120, Mix::Everything, 16, true, Question::random);
}

/// Rows are read 56 or 64 bits at a time, with a border cell at each end.
#[test]
fn sides_may_end_anywhere_in_a_word() {
    for_seeds(1, |dice| {
        for long in (53..=66).chain(109..=114).chain(126..=129) {
            for mix in [Mix::Plain, dice.pick(&[Mix::Plain, Mix::Everything])] {
                let size = uvec2(long, dice.int(1, 5) as u32);
                let size = dice.pick(&[size, size.yx()]);
                let model = GridModel::random_of_size(dice, mix, size);
                play(model, dice, mix != Mix::Plain, Question::simple);
            }
        }
    });
}

/// Terrain is stored 4,096 cells to a chunk, borders included.
#[test]
fn grids_may_span_several_chunks() {
    for_seeds(1, |dice| {
        for (mix, size) in [
            (Mix::Plain, uvec2(62, 62)),
            (Mix::Plain, uvec2(62, 65)),
            (Mix::Plain, uvec2(120, 75)),
            (Mix::Plain, uvec2(4100, 2)),
            (Mix::Costly, uvec2(63, 64)),
            (Mix::Everything, uvec2(70, 60)),
        ] {
            let model = GridModel::random_of_size(dice, mix, size);
            play(model, dice, mix != Mix::Plain, Question::simple);
        }
    });
}

/// An index outlives edits that only add walls, so its answers must be checked against the new map.
#[test]
fn walls_added_after_preparing_are_respected() {
    for_seeds(40, |dice| {
        let mix = dice.pick(&[Mix::Plain, Mix::Plain, Mix::Costly]);
        let (mut model, traveller) = (GridModel::random(dice, mix, 30), Traveller::default());
        model.nav.prepare();
        for _ in 0..8 {
            let question = Question::simple(&GridOracle::new(&model, &traveller, None), dice);
            question.ask(&model, &traveller, &default());
            if let Ok(path) = model
                .nav
                .find_path(question.start.place, question.goal(), &default())
            {
                let cell = dice.pick(&path.cells().collect::<Vec<_>>());
                model.fill(cell, cell, NavTerrain::BLOCKED);
                question.ask(&model, &traveller, &default());
            }
        }
    });
}
