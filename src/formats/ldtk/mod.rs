//! Projects from the LDtk editor.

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
    level::Content,
    names::listed,
};
use crate::grid::NavGrid;
pub(super) use project::Project;

/// The largest cell, in pixels.
const MAX_GRID_SIZE: u32 = 1 << 16;

pub(super) async fn read(
    path: &Path,
    text: &str,
    settings: &LevelSettings,
    files: &mut impl Files,
) -> Result<LevelAsset, LevelError> {
    let in_this_file = |cause: FormatError| cause.in_file(path);
    let mut json: json::Project = json::parse(text).map_err(in_this_file)?;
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
    let sizes = legends.iter().map(|legend| legend.layer.grid_size);
    let mut project = Project {
        cell: sizes.min().unwrap_or(1).into(),
        empty: settings.empty,
        worlds: Vec::new(),
    };
    for world in json.worlds {
        let mut levels = Vec::new();
        for level in world.levels {
            levels.push(read_level(level, path, &legends, files).await?);
        }
        line_up(&mut levels, world.world_layout, project.cell);
        project.worlds.push(World {
            names: [world.identifier, world.iid],
            levels,
        });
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
    level.legend = Some(
        legends
            .iter()
            .map(Legend::describe)
            .collect::<Vec<_>>()
            .join("; "),
    );
    Ok(level)
}

/// One for each IntGrid layer that is to be read.
fn legends<'a>(
    definitions: &'a [json::LayerDefinition],
    settings: &'a LevelSettings,
) -> Result<Vec<Legend<'a>>, FormatError> {
    let read = definitions
        .iter()
        .filter(|layer| layer.kind == "IntGrid" && settings.reads_layer(&layer.identifier));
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
            "the project has no IntGrid layer{} to read walls from; its layers are {}",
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
    legends: &[Legend<'_>],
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
        let own = text_of(&bytes).and_then(json::parse::<json::Level>);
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
    for legend in legends.iter().rev() {
        let name = &legend.layer.identifier;
        let instance = instances
            .iter()
            .find(|instance| instance.identifier == *name);
        let layer =
            instance.ok_or_else(|| "the project defines it, but the level lacks it".to_owned());
        let layer = layer.and_then(|layer| read_layer(layer, size, legend));
        layers.push(layer.map_err(|cause| {
            FormatError::at(format_args!("{place}, layer {name:?}"), cause).in_file(&file)
        })?);
    }
    Ok(Level {
        names: [level.identifier, level.iid],
        corner: I64Vec2::new(level.world_x.into(), level.world_y.into()),
        size: size.as_i64vec2(),
        depth: level.world_depth,
        layers,
    })
}

fn read_layer(layer: &json::Layer, level: UVec2, legend: &Legend) -> Result<Layer, String> {
    let (columns, rows, cell) = (layer.columns, layer.rows, legend.layer.grid_size);
    NavGrid::check_size(UVec2::new(columns, rows), 1).map_err(|cause| cause.to_string())?;
    if (layer.grid_size, columns, rows) != (cell, level.x.div_ceil(cell), level.y.div_ceil(cell)) {
        return Err(format!(
            "it has {columns}×{rows} cells of {} pixels, but should cover {}×{} pixels with cells of {cell}",
            layer.grid_size, level.x, level.y
        ));
    }
    let values = layer.values.as_ref();
    let values = values.ok_or("it has no `intGridCsv`; save the project with LDtk 0.8 or later")?;
    let (expected, found) = (columns as usize * rows as usize, values.len());
    if found != expected {
        return Err(format!(
            "{columns}×{rows} takes {expected} values, but it has {found}"
        ));
    }
    Ok(Layer {
        offset: I64Vec2::new(layer.offset_x.into(), layer.offset_y.into()),
        cell: cell.into(),
        columns: columns as usize,
        marks: values.iter().map(|&value| legend.mark(value)).collect(),
    })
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
