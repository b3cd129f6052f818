//! How a game overrides the way that levels are read.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::model::NavTerrain;

/// What counts as a wall, and as each terrain, in a level's file. Names match in any letter case.
///
/// Pass them to the asset server with `load_builder().with_settings(..)`, or write them in the
/// level's `.meta` file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct LevelSettings {
    /// Tiled and LDtk: the only layers or groups to read. By default all are, hidden ones too,
    /// but for those that are taken for art or for being overhead.
    pub layers: Option<Vec<String>>,
    /// Tiled and LDtk: the layers or groups on which everything is a wall. By default they are
    /// guessed from names such as "collision" and "walls".
    pub wall_layers: Option<Vec<String>>,
    /// Tiled: the properties that mark a wall when true.
    pub wall_properties: Vec<String>,
    /// Tiled: the properties that mark a wall when false.
    pub ground_properties: Vec<String>,
    /// Tiled: the property whose number is the terrain.
    pub cost_property: Option<String>,
    /// Tiled: whether a tile with a collision shape is a wall.
    pub collision_shapes: bool,
    /// Terrains for the classes of Tiled's tiles and objects, and the names of LDtk's IntGrid values.
    pub terrains: BTreeMap<String, NavTerrain>,
    /// LDtk: terrains for IntGrid values by number. A name in [`Self::terrains`] comes first.
    pub values: BTreeMap<u32, NavTerrain>,
    /// The terrain where there is no tile, no IntGrid value, or a transparent pixel.
    pub empty: NavTerrain,
    /// Tiled and LDtk: whether the rest of a level is wall where only its ground is painted, as long as
    /// [`Self::empty`] is open.
    pub walls_round_ground: bool,
    /// Images: a pixel is a wall if its brightness, from 0 to 255, is below this.
    pub dark_below: u8,
    /// Images: terrains for sRGB colours, in place of brightness. Any other colour is an error.
    #[doc(alias("colors", "colours"))]
    pub palette: Vec<([u8; 3], NavTerrain)>,
    /// Text and Moving AI maps: terrains for characters. In a text map, a space that has one is a cell.
    pub characters: BTreeMap<char, NavTerrain>,
}

impl Default for LevelSettings {
    fn default() -> Self {
        let walls = [
            "solid",
            "collides",
            "collide",
            "collision",
            "collidable",
            "collider",
            "wall",
            "blocked",
            "obstacle",
            "impassable",
        ];
        Self {
            layers: None,
            wall_layers: None,
            wall_properties: walls.map(String::from).into(),
            ground_properties: ["walkable", "passable"].map(String::from).into(),
            cost_property: Some("cost".into()),
            collision_shapes: true,
            terrains: BTreeMap::new(),
            values: BTreeMap::new(),
            empty: NavTerrain::OPEN,
            walls_round_ground: true,
            dark_below: 128,
            palette: Vec::new(),
            characters: BTreeMap::new(),
        }
    }
}
