//! How much longer an edit makes a frame, while many agents walk on the map.

mod edits;
mod scenes;

use bevy::prelude::*;
use bevy_navgraph::requests::NavStats;

use self::{edits::Edit, scenes::Scene};
use crate::harness::{Bench, Result, Table, app, duration};

/// The most seconds by which a frame may be longer than one before the edit.
const TARGET: f64 = 4e-3;
const FRAMES_BEFORE: usize = 5;
/// A scene is at rest once this many frames have started no search. It outlasts the recheck interval.
const QUIET_FRAMES: usize = 32;
const MAX_SETTLING_FRAMES: usize = 1000;

pub fn run(bench: &Bench) -> Result {
    let note = format!(
        "With default settings, at 60 frames a second. An edit is made, and undone half way through {} \
        frames, or goes on through all of them. Each frame includes the game's own calls. The longest is \
        compared with the median of the {FRAMES_BEFORE} frames before the edit.",
        edits::FRAMES
    );
    let columns = [
        "Scene",
        "Edit",
        "Frame before",
        "Most added",
        "Mean added",
        "Paths validated",
    ];
    let mut table = Table::new("Edits under walking agents", &columns).with_note(&note);
    for scene in scenes::ALL {
        let name = scene.to_string();
        let mut edits = (scene.edits.iter().copied().flatten())
            .filter(|edit| bench.wants_row(edit.name))
            .peekable();
        if !bench.wants(&name) || edits.peek().is_none() {
            continue;
        }
        bench.set_status(&name);
        let mut game = scene.game()?;
        for edit in edits {
            let Outcome {
                before,
                added,
                validated,
            } = measure(&mut game, scene, edit)?;
            let most = added.iter().copied().fold(0.0, f64::max);
            let measure = format!("{name}, {}: added to the worst frame", edit.name);
            bench.target(&measure, duration(most), duration(TARGET), most <= TARGET);
            table.row([
                name.clone(),
                edit.name.into(),
                duration(before),
                duration(most),
                duration(added.iter().sum::<f64>().max(0.0) / added.len() as f64),
                validated.to_string(),
            ]);
        }
    }
    bench.print(&table);
    Ok(())
}

struct Outcome {
    /// The seconds of a frame before the edit, and what each frame from then on adds to that.
    before: f64,
    added: Vec<f64>,
    validated: u64,
}

fn measure(game: &mut App, scene: &Scene, edit: &Edit) -> Result<Outcome> {
    (edit.prepare)(game.world_mut(), scene)?;
    settle(game);
    let mut frames: Vec<_> = (0..FRAMES_BEFORE)
        .map(|_| app::paced_frame(game, |_| ()))
        .collect();
    frames.sort_by(f64::total_cmp);
    let (before, validated_before) = (frames[FRAMES_BEFORE / 2], stats(game).paths_validated);
    let mut added = Vec::new();
    for frame in 0..edits::FRAMES {
        let mut result = Ok(());
        let seconds = app::paced_frame(game, |game| {
            result = (edit.run)(game.world_mut(), scene, frame)
        });
        result?;
        added.push(seconds - before);
    }
    let validated = stats(game).paths_validated - validated_before;
    edits::clean_up(game.world_mut());
    Ok(Outcome {
        before,
        added,
        validated,
    })
}

fn stats(game: &App) -> &NavStats {
    game.world().resource()
}

fn settle(game: &mut App) {
    let (mut searches, mut quiet) = (stats(game).searches, 0);
    for _ in 0..MAX_SETTLING_FRAMES {
        game.update();
        let now = stats(game);
        let is_busy = now.searches != searches || now.in_flight + now.awaiting_validation > 0;
        searches = now.searches;
        quiet = if is_busy { 0 } else { quiet + 1 };
        if quiet == QUIET_FRAMES {
            return;
        }
        if now.in_flight > 0 {
            std::thread::sleep(app::FRAME / 16);
        }
    }
}
