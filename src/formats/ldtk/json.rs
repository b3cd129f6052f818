//! The parts of LDtk's JSON that affect navigation.

use serde::Deserialize;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Project {
    pub defs: Definitions,
    pub world_layout: Option<WorldLayout>,
    #[serde(default)]
    pub levels: Vec<Level>,
    #[serde(default)]
    pub worlds: Vec<World>,
}

#[derive(Deserialize)]
pub(super) struct Definitions {
    pub layers: Vec<LayerDefinition>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct LayerDefinition {
    #[serde(rename = "__type")]
    pub kind: String,
    pub identifier: String,
    pub grid_size: u32,
    #[serde(default)]
    pub int_grid_values: Vec<ValueDefinition>,
    #[serde(default)]
    pub int_grid_values_groups: Vec<GroupDefinition>,
}

#[derive(Deserialize)]
pub(super) struct GroupDefinition {
    pub uid: i64,
    pub identifier: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct ValueDefinition {
    /// Before version 0.8, values were numbered by their order.
    pub value: Option<u32>,
    pub identifier: Option<String>,
    pub group_uid: Option<i64>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct World {
    pub identifier: String,
    #[serde(default)]
    pub iid: String,
    pub world_layout: Option<WorldLayout>,
    pub levels: Vec<Level>,
}

#[derive(Clone, Copy, Deserialize)]
pub(super) enum WorldLayout {
    Free,
    GridVania,
    LinearHorizontal,
    LinearVertical,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Level {
    pub identifier: String,
    #[serde(default)]
    pub iid: String,
    #[serde(default)]
    pub world_x: i32,
    #[serde(default)]
    pub world_y: i32,
    #[serde(default)]
    pub world_depth: i32,
    pub px_wid: u32,
    pub px_hei: u32,
    /// The topmost first. Absent when they are in a file of their own.
    pub layer_instances: Option<Vec<Layer>>,
    pub external_rel_path: Option<String>,
}

#[derive(Deserialize)]
pub(super) struct Layer {
    #[serde(rename = "__identifier")]
    pub identifier: String,
    #[serde(rename = "__cWid")]
    pub columns: u32,
    #[serde(rename = "__cHei")]
    pub rows: u32,
    #[serde(rename = "__gridSize")]
    pub grid_size: u32,
    #[serde(rename = "__pxTotalOffsetX", default)]
    pub offset_x: i32,
    #[serde(rename = "__pxTotalOffsetY", default)]
    pub offset_y: i32,
    #[serde(rename = "intGridCsv")]
    pub values: Option<Vec<u32>>,
    #[serde(rename = "gridTiles", default)]
    pub tiles: Vec<Tile>,
}

#[derive(Deserialize)]
pub(super) struct Tile {
    /// Its top left, in its layer.
    pub px: [i32; 2],
}
