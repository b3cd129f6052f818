//! Projects from the LDtk editor.

mod guesses;
mod json;
mod legend;
mod project;

use std::path::Path;

use bevy::{math::I64Vec2, prelude::*};

use self::{
    json::WorldLayout,
    legend::Legend,
    project::{Layer, Level, World},
};
use super::{
    Files, FormatError, LevelAsset, LevelError, LevelSettings,
    files::{fetch, resolve_relative, text_of},
    json::parse,
    level::Content,
    names::listed,
    roles::Role,
};
use crate::grid::NavGrid;
pub(super) use project::Project;

/// The largest cell, in pixels.
const MAX_GRID_SIZE: u32 = 1 << 16;
/// The cells of all layers together. A layer of tiles takes memory for its size, however few it has.
const MAX_CELLS: usize = 1 << 28;

pub(super) async fn read(
    path: &Path,
    text: &str,
    settings: &LevelSettings,
    files: &mut impl Files,
) -> Result<LevelAsset, LevelError> {
    let in_this_file = |cause: FormatError| cause.in_file(path);
    let mut json: json::Project = parse(text).map_err(in_this_file)?;
    let definitions = &json.defs.layers;
    let legends = legends(definitions, settings).map_err(in_this_file)?;
    if json.worlds.is_empty() {
        json.worlds.push(json::World {
            identifier: "World".into(),
            iid: String::new(),
            world_layout: json.world_layout,
            levels: json.levels,
        });
    }
    let (mut worlds, mut layouts, mut cells) = (Vec::new(), Vec::new(), 0);
    for world in json.worlds {
        let mut levels = Vec::new();
        for level in world.levels {
            levels.push(read_level(level, path, &legends, &mut cells, files).await?);
        }
        layouts.push(world.world_layout);
        worlds.push(World {
            names: [world.identifier, world.iid],
            levels,
        });
    }
    let (mut project, legend) = guesses::interpret(worlds, legends, settings);
    for (world, layout) in project.worlds.iter_mut().zip(layouts) {
        line_up(&mut world.levels, layout, project.cell);
    }

    let names: Vec<_> = definitions
        .iter()
        .map(|layer| layer.identifier.clone())
        .collect();
    let warnings = settings
        .missing_layers(&names)
        .into_iter()
        .chain(project.warnings());
    let warnings = warnings.collect();
    let mut level = LevelAsset::new(path, Content::Project(project));
    level.warnings = warnings;
    level.legend = Some(legend);
    Ok(level)
}

/// One for each layer that may mark walls: the IntGrid layers, and layers of tiles that are named for it.
fn legends(
    definitions: &[json::LayerDefinition],
    settings: &LevelSettings,
) -> Result<Vec<Legend>, FormatError> {
    let has_int_grid = definitions.iter().any(|layer| layer.kind == "IntGrid");
    let is_named_for_walls = |name: &str| match (&settings.wall_layers, Role::of(name)) {
        (Some(_), _) => settings.names_wall_layer(name),
        (None, Some(Role::Wall)) => !has_int_grid,
        (None, role) => role.is_some_and(Role::is_wall),
    };
    let read = definitions.iter().filter(|layer| {
        let name = &layer.identifier;
        (layer.kind == "IntGrid" || layer.kind == "Tiles" && is_named_for_walls(name))
            && settings.reads_layer(name)
    });
    if let Some(layer) = read
        .clone()
        .find(|layer| !(1..=MAX_GRID_SIZE).contains(&layer.grid_size))
    {
        return Err(FormatError::at(
            format_args!("layer {:?}", layer.identifier),
            format_args!(
                "its grid size is {}, but must be from 1 to {MAX_GRID_SIZE}",
                layer.grid_size
            ),
        ));
    }
    let legends: Vec<_> = read.map(|layer| Legend::new(layer, settings)).collect();
    if legends.is_empty() {
        return Err(FormatError::unusable(format_args!(
            "the project has no IntGrid layer{} to read walls from; its layers are {}. \
             `LevelSettings::wall_layers` can name a layer of tiles",
            if settings.layers.is_some() {
                " that the settings name"
            } else {
                ""
            },
            listed(definitions.iter().map(|layer| &*layer.identifier))
        )));
    }
    Ok(legends)
}

async fn read_level(
    mut level: json::Level,
    project: &Path,
    legends: &[Legend],
    cells: &mut usize,
    files: &mut impl Files,
) -> Result<Level, LevelError> {
    let place = format!("level {:?}", level.identifier);
    let mut file = project.to_owned();
    if let (None, Some(relative)) = (&level.layer_instances, &level.external_rel_path) {
        file = resolve_relative(project, relative);
        let bytes = fetch(files, &file).await.map_err(|cause| {
            FormatError::at(&place, format_args!("cannot read {relative:?}: {cause}"))
                .in_file(project)
        })?;
        let own = text_of(&bytes).and_then(parse::<json::Level>);
        let own = own.map_err(|cause| cause.in_file(&file))?;
        level.layer_instances = own.layer_instances;
        level.px_wid = own.px_wid;
        level.px_hei = own.px_hei;
    }
    let instances = level.layer_instances;
    let instances = instances
        .ok_or_else(|| FormatError::at(&place, "it has no `layerInstances`").in_file(&file))?;
    let size = UVec2::new(level.px_wid, level.px_hei);
    let mut layers = Vec::new();
    for (index, legend) in legends.iter().enumerate().rev() {
        let name = &legend.layer;
        let instance = instances
            .iter()
            .find(|instance| instance.identifier == *name);
        let layer =
            instance.ok_or_else(|| "the project defines it, but the level lacks it".to_owned());
        let layer = layer.and_then(|layer| read_layer(layer, size, legend, index, cells));
        layers.push(layer.map_err(|cause| {
            FormatError::at(format_args!("{place}, layer {name:?}"), cause).in_file(&file)
        })?);
    }
    Ok(Level {
        names: [level.identifier, level.iid],
        corner: I64Vec2::new(level.world_x.into(), level.world_y.into()),
        size: size.as_i64vec2(),
        depth: level.world_depth,
        is_walled_round: false,
        layers,
    })
}

/// `index` is that of `legend`, and `cells` counts those of every layer so far.
fn read_layer(
    layer: &json::Layer,
    level: UVec2,
    legend: &Legend,
    index: usize,
    cells: &mut usize,
) -> Result<Layer, String> {
    let (columns, rows, cell) = (layer.columns, layer.rows, legend.cell);
    NavGrid::check_size(UVec2::new(columns, rows), 1).map_err(|cause| cause.to_string())?;
    if (layer.grid_size, columns, rows) != (cell, level.x.div_ceil(cell), level.y.div_ceil(cell)) {
        return Err(format!(
            "it has {columns}×{rows} cells of {} pixels, but should cover {}×{} pixels with cells of {cell}",
            layer.grid_size, level.x, level.y
        ));
    }
    let expected = columns as usize * rows as usize;
    *cells += expected;
    if *cells > MAX_CELLS {
        return Err(format!("the layers hold over {MAX_CELLS} cells in all"));
    }
    let values = match legend.is_tiles {
        true => Some(tiles_as_values(layer)),
        false => layer.values.clone(),
    };
    let values = values.ok_or("it has no `intGridCsv`; save the project with LDtk 0.8 or later")?;
    let found = values.len();
    if found != expected {
        return Err(format!(
            "{columns}×{rows} takes {expected} values, but it has {found}"
        ));
    }
    Ok(Layer {
        offset: I64Vec2::new(layer.offset_x.into(), layer.offset_y.into()),
        cell: cell.into(),
        columns: columns as usize,
        legend: index,
        values,
    })
}

/// 1 where there is a tile. The layer's size must have been checked.
fn tiles_as_values(layer: &json::Layer) -> Vec<u32> {
    let size = UVec2::new(layer.columns, layer.rows);
    let mut values = vec![0; size.element_product() as usize];
    for tile in &layer.tiles {
        let cell = IVec2::from(tile.px).div_euclid(IVec2::splat(layer.grid_size as i32));
        let cell = cell.as_uvec2();
        if cell.cmplt(size).all() {
            values[(cell.y * size.x + cell.x) as usize] = 1;
        }
    }
    values
}

/// A linear world gives its levels an order, and -1 for a position: they go end to end.
fn line_up(levels: &mut [Level], layout: Option<WorldLayout>, cell: i64) {
    let along = match layout {
        Some(WorldLayout::LinearHorizontal) => I64Vec2::X,
        Some(WorldLayout::LinearVertical) => I64Vec2::Y,
        _ => return,
    };
    let mut next = I64Vec2::ZERO;
    for level in levels
        .iter_mut()
        .filter(|level| level.corner == I64Vec2::NEG_ONE)
    {
        next += along * level.put_at(next, cell);
    }
}
