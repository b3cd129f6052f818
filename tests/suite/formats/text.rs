//! Reading maps drawn as text, and Moving AI maps and scenarios.

use bevy::prelude::*;
use bevy_navgraph::{formats::Scenario, prelude::*};

use crate::support::assert_says;

const MAP: &str = "type octile\nheight 2\nwidth 4\nmap\n.GS@\nOTW.\n";
const SCENARIOS: &str = "version 1\n0\tmaps/a b.map\t4\t2\t0\t0\t3\t1\t3.5\n";

/// The size, and each cell's terrain from the lowest row up.
fn contents(grid: &NavGrid) -> (UVec2, Vec<u8>) {
    let terrain = grid.cells().map(|cell| grid.terrain(cell).unwrap().0);
    (grid.size(), terrain.collect())
}

/// The same text, as other editors and systems save it.
fn respelled(text: &str) -> [String; 8] {
    [
        text.to_owned(),
        text.trim_end().to_owned(),
        text.replace('\n', "\r\n"),
        text.replace('\n', "\r"),
        format!("\u{feff}{text}"),
        format!("\n{text}\n\n"),
        text.replace('\n', " \t\n"),
        text.replace('\n', "\n    "),
    ]
}

#[test]
fn a_text_maps_last_line_is_row_zero() {
    for text in respelled(".#9\n051\n") {
        let grid = NavGrid::from_ascii(&text).unwrap();
        assert_eq!(contents(&grid), (uvec2(3, 2), vec![0, 5, 1, 1, 0, 9]));
    }
}

#[test]
fn a_bad_text_map_is_refused_with_its_place() {
    for (text, message) in [
        ("", "no rows"),
        (" \n\n", "no rows"),
        ("...\n\n..", "line 3 has 2 cells, but the map is 3 wide"),
        ("..\n...", "line 2 has 3 cells"),
        ("...\n  .x.", "line 2, column 4: 'x'"),
        ("\u{feff}  .x", "line 1, column 4: 'x'"),
        (". .", "line 1, column 2: ' '"),
        ("..\n.█", "line 2, column 2: '█'"),
        (&".".repeat(20_000), "20000×1"),
    ] {
        assert_says(NavGrid::from_ascii(text), message);
    }
}

#[test]
fn a_moving_ai_map_has_the_terrain_of_its_scenarios() {
    let reordered = MAP.replace("height 2\nwidth 4", "Width\t4\nHEIGHT  2");
    for text in respelled(MAP).into_iter().chain([reordered]) {
        let grid = NavGrid::from_moving_ai(&text).unwrap();
        assert_eq!(contents(&grid), (uvec2(4, 2), vec![0, 0, 0, 1, 1, 1, 1, 0]));
    }
    let swampy = NavGrid::from_moving_ai_with(MAP, |tile| (tile == 'S').then_some(NavTerrain(3)));
    assert_eq!(contents(&swampy.unwrap()).1, [0, 0, 0, 1, 1, 1, 3, 0]);
}

#[test]
fn a_bad_moving_ai_map_is_refused_with_its_place() {
    for (good, bad, message) in [
        (
            "height 2",
            "height two",
            "line 2: expected a whole number, found \"two\"",
        ),
        ("height 2", "height -2", "line 2: expected a whole number"),
        (
            "height 2",
            "height 3",
            "line 6: expected 3 rows, as the header says",
        ),
        (
            "height 2",
            "height 1",
            "expected 1 rows, as the header says",
        ),
        ("height 2", "height 4000000000", "4×4000000000"),
        (
            "height 2\n",
            "",
            "line 3: expected `type`, `height` and `width`",
        ),
        (
            "map\n",
            "",
            "line 4: expected `type`, `height` and `width`, then `map`",
        ),
        (
            "width 4",
            "width 5",
            "line 5 has 4 cells, but the map is 5 wide",
        ),
        ("OTW.", "OT#.", "line 6, column 3: '#'"),
        (MAP, "", "no rows"),
    ] {
        assert_says(NavGrid::from_moving_ai(&MAP.replace(good, bad)), message);
    }
}

#[test]
fn a_scenarios_rows_are_turned_to_count_upwards() {
    let spaced = SCENARIOS.replace('\t', " ");
    let bare = SCENARIOS.replace("version 1\n", "");
    for text in respelled(SCENARIOS).into_iter().chain([spaced, bare]) {
        let [row] = &Scenario::read_all(&text).unwrap()[..] else {
            panic!("{text:?} has one row");
        };
        assert_eq!((row.start, row.goal), (ivec2(0, 1), ivec2(3, 0)));
        assert_eq!((row.map.as_str(), row.length), ("maps/a b.map", 3.5));
    }
}

#[test]
fn a_bad_scenario_is_refused_with_its_place() {
    assert_says(
        Scenario::read_all("\n"),
        "line 1: expected `version` or a scenario",
    );
    for (row, message) in [
        ("0 a.map 4 2 0 0 3 1", "9 fields"),
        ("0 a.map 9 9 5 0 3 1 3 7", "9 fields"),
        (
            "0 a.map 4 2 4 0 3 1 3.5",
            "a column, from 0 to 3, found \"4\"",
        ),
        (
            "0 a.map 4 2 0 0 3 -1 3.5",
            "a row, from 0 to 1, found \"-1\"",
        ),
        (
            "0 a.map 0 2 0 0 0 1 1",
            "a width, from 1 to 16384, found \"0\"",
        ),
        ("0 a.map 4 2 0 0 3 1 NaN", "a length, found \"NaN\""),
        ("0 a.map 4 2 0 0 3 1 3,5", "a length, found \"3,5\""),
    ] {
        let rows = Scenario::read_all(&format!("{SCENARIOS}{row}"));
        assert_says(rows, &format!("line 3: expected {message}"));
    }
}
