//! Which layers of a project are only art, and which levels have only their ground painted.
//!
//! A layer has one purpose throughout a project, so all its levels are weighed together.

use std::{collections::BTreeSet, slice};

use super::{
    legend::Legend,
    project::{Layer, Level, Project, World},
};
use crate::{
    formats::{
        LevelSettings,
        canvas::Mark,
        names::listed,
        roles::{Overlap, Role},
    },
    model::NavTerrain,
};

/// The project without its art, and a line that says what was guessed.
pub(super) fn interpret(
    worlds: Vec<World>,
    legends: Vec<Legend>,
    settings: &LevelSettings,
) -> (Project, String) {
    let mut project = Project {
        cell: finest(legends.iter()).unwrap_or(1),
        // Until the layers have been compared, so that only what is painted counts as wall.
        empty: NavTerrain::OPEN,
        legends,
        worlds,
    };
    for (index, reason) in art_layers(&project, settings) {
        project.legends[index].take_for_art(reason);
    }
    drop_art(&mut project);
    project.empty = settings.empty;

    let mut guesses: Vec<_> = project.legends.iter().map(Legend::describe).collect();
    if settings.may_wall_round_ground() {
        guesses.extend(wall_round_ground(&mut project));
    }
    let legend = format!(
        "{}. `LevelSettings::layers`, `wall_layers`, `terrains` and `values` change this",
        guesses.join("; ")
    );
    (project, legend)
}

fn finest<'a>(legends: impl Iterator<Item = &'a Legend>) -> Option<i64> {
    legends.map(|legend| legend.cell.into()).min()
}

fn has_wall(project: &Project, layer: &Layer) -> bool {
    let legend = &project.legends[layer.legend];
    (layer.values.iter()).any(|&value| legend.mark(value) == Mark::WALL)
}

fn layers(project: &Project) -> impl Iterator<Item = &Layer> {
    project.levels().flat_map(|level| &level.layers)
}

/// The legends of the layers that are art, each with the reason.
fn art_layers(project: &Project, settings: &LevelSettings) -> Vec<(usize, &'static str)> {
    let role = |layer: &Layer| project.legends[layer.legend].role;
    let has_walls_on = |accepts: fn(Option<Role>) -> bool| {
        layers(project).any(|layer| accepts(role(layer)) && has_wall(project, layer))
    };
    let has_collision = layers(project).any(|layer| {
        role(layer) == Some(Role::Collision) && layer.values.iter().any(|&value| value != 0)
    });
    let has_wall_layer = has_walls_on(|role| role.is_some_and(Role::is_wall));
    let reason = |index: usize, legend: &Legend| match legend.role {
        _ if settings.names_layer(&legend.layer) || settings.names_wall_layer(&legend.layer) => {
            None
        }
        _ if settings.wall_layers.is_some() => Some("`wall_layers` leaves it out"),
        Some(Role::Collision | Role::Solid) => None,
        Some(Role::Wall) => (has_collision && overlap(project, index).shows_art())
            .then_some("the collision layer overlaps it"),
        _ if has_collision => Some("the collision layer decides"),
        Some(Role::Art | Role::Overhead | Role::Passable) => Some("its name says"),
        Some(Role::Foreground) => (has_wall_layer || has_walls_on(|role| role.is_none()))
            .then_some("another layer has the walls"),
        None => (has_wall_layer && fills_its_levels(project, index))
            .then_some("it would fill its levels with wall"),
        Some(Role::Floor | Role::Ground | Role::Hazard) => None,
    };
    let legends = project.legends.iter().enumerate();
    legends
        .filter_map(|(index, legend)| Some((index, reason(index, legend)?)))
        .collect()
}

fn fills_its_levels(project: &Project, index: usize) -> bool {
    let is_wall = |&value: &u32| project.legends[index].mark(value) == Mark::WALL;
    let mut painted = layers(project)
        .filter(|layer| layer.legend == index && has_wall(project, layer))
        .peekable();
    painted.peek().is_some() && painted.all(|layer| layer.values.iter().all(is_wall))
}

fn overlap(project: &Project, wall_layer: usize) -> Overlap {
    let mut overlap = Overlap::default();
    for level in project.levels().map(slice::from_ref) {
        let walls = project.lay_out_layers(level, &|layer| layer.legend == wall_layer);
        let collision = project.lay_out_layers(level, &|layer| {
            project.legends[layer.legend].role == Some(Role::Collision)
        });
        // A level that is too large is refused when it is asked for.
        let (Ok(walls), Ok(collision)) = (walls, collision) else {
            continue;
        };
        for cell in walls.cells() {
            let [is_wall, collides] =
                [&walls, &collision].map(|grid| grid.terrain(cell) == Some(NavTerrain::BLOCKED));
            overlap.wall += usize::from(is_wall);
            overlap.collision += usize::from(collides);
            overlap.shared += usize::from(is_wall && collides);
        }
    }
    overlap
}

/// So that fine art does not make the grid fine.
fn drop_art(project: &mut Project) {
    let is_dropped: Vec<_> = project.legends.iter().map(Legend::marks_nothing).collect();
    if let Some(cell) = finest(project.legends.iter().filter(|it| !it.marks_nothing())) {
        project.cell = cell;
        for level in project.levels_mut() {
            level.layers.retain(|layer| !is_dropped[layer.legend]);
        }
    }
}

/// Makes the rest wall in each level that has only ground, and says which those are.
fn wall_round_ground(project: &mut Project) -> Option<String> {
    let uses_walls = layers(project).any(|layer| has_wall(project, layer));
    let has_only_ground = |level: &Level| {
        let mut ground = level.layers.iter().flat_map(|layer| {
            let used = BTreeSet::from_iter(layer.values.chunk_by(u32::eq).map(|run| run[0]));
            (used.into_iter()).filter_map(|value| project.legends[layer.legend].ground(value))
        });
        // Where other levels have walls, a road or a lawn is a patch in an open field.
        !level.layers.iter().any(|layer| has_wall(project, layer))
            && ground.any(|role| role == Role::Floor || !uses_walls)
    };
    let chosen: Vec<_> = project.levels().map(has_only_ground).collect();
    for (level, is_chosen) in project.levels_mut().zip(chosen) {
        level.is_walled_round = is_chosen;
    }
    let walled = || project.levels().filter(|level| level.is_walled_round);
    walled().next()?;
    Some(format!(
        "only ground is painted in {}, so the rest is wall unless `walls_round_ground` is false",
        listed(walled().map(|level| &*level.names[0]))
    ))
}
