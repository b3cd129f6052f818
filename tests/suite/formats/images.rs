//! Images, text maps and Moving AI maps as levels.

use bevy::prelude::*;
use bevy_navgraph::{formats::LevelSettings, prelude::*};
use image::{DynamicImage, Rgba, RgbaImage};

use crate::support::levels::{assert_contains_all, drawing, png, read, read_files, read_with};

const COLOURS: [[u8; 4]; 6] = [
    [0, 0, 0, 255],
    [255, 255, 255, 255],
    [0, 0, 255, 255],
    [0, 255, 0, 255],
    [100, 100, 100, 255],
    [0, 0, 0, 0],
];

pub fn picture() -> RgbaImage {
    RgbaImage::from_fn(3, 2, |x, y| Rgba(COLOURS[(y * 3 + x) as usize]))
}

#[test]
fn dark_pixels_are_walls_in_every_kind_of_png() {
    let image = DynamicImage::from(picture());
    for bytes in [
        png(image.to_rgba8()),
        png(image.to_rgba16()),
        png(image.to_luma_alpha8()),
    ] {
        assert_eq!(
            drawing(&read("a.png", bytes)),
            "#.#/.#.",
            "transparent black is open"
        );
    }
    for bytes in [
        png(image.to_rgb8()),
        png(image.to_luma8()),
        png(image.to_luma16()),
    ] {
        assert_eq!(drawing(&read("a.PNG", bytes)), "#.#/.##");
    }
    let settings = LevelSettings {
        dark_below: 50,
        empty: NavTerrain(3),
        ..default()
    };
    assert_eq!(
        drawing(&read_with("a.png", png(picture()), &settings)),
        "#.#/..3"
    );
}

#[test]
fn a_palette_gives_terrains_and_refuses_a_stray_colour() {
    let palette = (2..)
        .zip(&COLOURS[..5])
        .map(|(terrain, &[r, g, b, _])| ([r, g, b], NavTerrain(terrain)));
    let mut settings = LevelSettings {
        palette: palette.collect(),
        ..default()
    };
    assert_eq!(
        drawing(&read_with("a.png", png(picture()), &settings)),
        "234/56."
    );

    settings.palette.pop();
    let error = read_files(&[("a.png", png(picture()))], &settings)
        .unwrap_err()
        .to_string();
    assert_contains_all(&error, &["a.png", "pixel (1, 1)", "[100, 100, 100]"]);
}

#[test]
fn characters_can_be_given_terrains() {
    let settings = LevelSettings {
        characters: [('S', NavTerrain(4))].into(),
        ..default()
    };
    assert_eq!(drawing(&read_with("a.txt", "S#\n.3", &settings)), "4#/.3");
    let map = "type octile\nheight 2\nwidth 2\nmap\nS@\n.T\n";
    assert_eq!(drawing(&read("a.map", map)), ".#/.#");
    assert_eq!(drawing(&read_with("a.map", map, &settings)), "4#/.#");
}

#[test]
fn a_space_with_a_terrain_is_a_cell_and_fills_short_rows() {
    let settings = LevelSettings {
        characters: [(' ', NavTerrain(2))].into(),
        ..default()
    };
    for (text, expected) in [
        ("  ###\n###.#\n#   #\n###", "22###/###.#/#222#/###22"),
        ("\u{feff} ##\r\n## \r\n\r\n", "2##/##2"),
        ("\n#\n\n  \n#\n", "#2/22/22/#2"),
    ] {
        assert_eq!(drawing(&read_with("a.txt", text, &settings)), expected);
    }
    let error = read_files(&[("a.txt", "#\n  x")], &settings).unwrap_err();
    assert_contains_all(&error.to_string(), &["line 2, column 3"]);
}

#[test]
fn a_level_that_is_all_wall_or_all_open_says_which_setting_decides() {
    let plain = |grey| png(image::GrayImage::from_pixel(2, 2, [grey].into()));
    let saved = NavGraph::from(NavGrid::new(UVec2::ONE).unwrap()).to_ron();
    for (name, bytes, parts) in [
        ("a.png", plain(90), ["all wall", "dark_below"]),
        ("a.png", plain(200), ["all open", "dark_below"]),
        ("a.txt", "00\n00".into(), ["all wall", "characters"]),
        (
            "a.map",
            "height 1\nwidth 2\nmap\n.S".into(),
            ["all open", "characters"],
        ),
        ("a.nav.ron", saved.into(), ["all open", "legend"]),
    ] {
        let level = read_files(&[(name, bytes)], &default()).unwrap();
        assert_contains_all(&level.warnings().join("\n"), &parts);
    }
    for text in [".#", ".5"] {
        let level = read_files(&[("a.txt", text)], &default()).unwrap();
        assert!(level.warnings().is_empty());
    }
}
