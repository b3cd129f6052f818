//! What the plugin adds to a frame, in a game that runs at 60 frames a second.

use bevy::prelude::*;
use bevy_navgraph::{prelude::*, requests::NavStats};

use crate::{
    harness::{
        Bench, Result, Table, Timing,
        app::{self, InertRequest},
        duration,
    },
    maps::{ByteGrid, Case, Space, catalogue},
    peers::baseline,
};

const CROWD: usize = 10_000;
/// A crowd at rest is compared with this many, which leaves out the cost of running the systems.
const FEW: usize = 10;
const WALKERS: usize = 1000;
const OBSTACLES: usize = 50;
/// In cells a second, for agents and obstacles alike.
const SPEED: f32 = 8.0;
const ORBIT_RADIUS: f32 = 12.0;
/// A burst is run this many times, and the one with the median worst frame is reported.
const BURSTS: usize = 5;
/// How many of a burst's paths are checked to be optimal. All are checked to be legal.
const CHECKED_FOR_COST: usize = 100;

/// The seconds that the plugin added to each frame of a scene, and a summary of what happened.
struct FrameTimes {
    added: Vec<f64>,
    outcome: String,
}

impl FrameTimes {
    fn worst(&self) -> f64 {
        self.added.iter().copied().fold(f64::MIN, f64::max)
    }

    fn median(&self) -> f64 {
        let mut sorted = self.added.clone();
        sorted.sort_by(f64::total_cmp);
        sorted[sorted.len() / 2]
    }

    fn mean(&self) -> f64 {
        Timing::of(self.added.clone()).mean
    }
}

type RunScene = fn(&Fixture) -> Result<FrameTimes>;

/// A figure of a scene, and the most seconds that it may be.
type Limit = (&'static str, fn(&FrameTimes) -> f64, f64);

const AT_REST: Option<Limit> = Some(("median", FrameTimes::median, 5e-5));

struct Fixture<'a> {
    bench: &'a Bench,
    case: Case<ByteGrid>,
    /// The seconds of a frame with no plugin.
    bare_frame: f64,
}

pub fn run(bench: &Bench) -> Result {
    let case = catalogue::one_game_map(bench, CROWD)?;
    let mut bare = app::bare();
    app::start(&mut bare);
    let mut frames: Vec<_> = (0..15)
        .map(|_| app::paced_frame(&mut bare, |_| ()))
        .collect();
    frames.sort_by(f64::total_cmp);
    let fixture = Fixture {
        bench,
        case,
        bare_frame: frames[frames.len() / 2],
    };

    let note = format!(
        "On {}, with default settings and no call to `prepare`. Figures are the time of `App::update` \
        less that of a game with no plugin, {}. A burst's first frame includes spawning the requests, less \
        the time to spawn their data alone.",
        fixture.case.name,
        duration(fixture.bare_frame)
    );
    let columns = ["Scene", "Mean", "99th pct", "Worst", "Target", "Outcome"];
    let mut table = Table::new("Added to a frame", &columns).with_note(&note);
    let scenes: [(_, RunScene, Option<Limit>); 4] = [
        (
            "10,000 requests in one frame",
            median_burst,
            Some(("worst", FrameTimes::worst, 4e-3)),
        ),
        (
            "10,000 idle agents, beyond 10",
            |fixture| fixture.beyond_few(idle_agents),
            AT_REST,
        ),
        (
            "10,000 answered requests, beyond 10",
            |fixture| fixture.beyond_few(answered_requests),
            AT_REST,
        ),
        (
            "1,000 walking agents, 50 moving obstacles",
            walking_agents,
            Some(("mean", FrameTimes::mean, 2e-3)),
        ),
    ];
    for (name, run_scene, limit) in scenes.into_iter().filter(|scene| bench.wants(scene.0)) {
        bench.set_status(name);
        let times = run_scene(&fixture).map_err(|error| format!("{name}: {error}"))?;
        let target = limit.map(|(what, figure, most)| {
            let (measure, figure) = (format!("{name}: added to the {what} frame"), figure(&times));
            bench.target(&measure, duration(figure), duration(most), figure <= most);
            format!("{what} {}", duration(most))
        });
        table.row([
            name.into(),
            duration(times.mean()),
            duration(Timing::of(times.added.clone()).p99),
            duration(times.worst()),
            target.unwrap_or_default(),
            times.outcome,
        ]);
    }
    bench.print(&table);
    Ok(())
}

impl Fixture<'_> {
    fn game(&self) -> App {
        let mut game = app::with_map(self.case.space.nav());
        app::start(&mut game);
        game
    }

    fn frame(&self, game: &mut App) -> f64 {
        app::paced_frame(game, |_| ()) - self.bare_frame
    }

    /// The frames of a scene in which nothing happens, after ten to warm up.
    fn idle_frames(&self, mut game: App) -> FrameTimes {
        let frames = (0..10 + self.bench.count(100)).map(|_| self.frame(&mut game));
        FrameTimes {
            added: frames.collect::<Vec<_>>().split_off(10),
            outcome: String::new(),
        }
    }

    /// The frames of a scene with a crowd, less the median of those with a few.
    fn beyond_few(&self, scene: fn(&Self, usize) -> Result<FrameTimes>) -> Result<FrameTimes> {
        let (few, crowd) = (scene(self, FEW)?.median(), scene(self, CROWD)?);
        Ok(FrameTimes {
            added: crowd.added.iter().map(|seconds| seconds - few).collect(),
            outcome: format!(
                "the median is {} for 10, and {} for all",
                duration(few),
                duration(crowd.median())
            ),
        })
    }

    fn start_transform(&self, index: usize) -> Transform {
        let cell = self.case.space.cell(self.case.queries[index].start);
        Transform::from_translation((cell.as_vec2() + 0.5).extend(0.0))
    }
}

fn median_burst(fixture: &Fixture) -> Result<FrameTimes> {
    let Case { space, queries, .. } = &fixture.case;
    let checked = queries.iter().take(fixture.bench.count(CHECKED_FOR_COST));
    let cheapest: Vec<_> = checked
        .map(|&query| Some(baseline::astar(space, query)?.1))
        .collect();
    let bursts = (0..fixture.bench.count(BURSTS)).map(|_| burst(fixture, &cheapest));
    let mut bursts = bursts.collect::<Result<Vec<_>>>()?;
    bursts.sort_by(|a, b| a.worst().total_cmp(&b.worst()));
    Ok(bursts.swap_remove(bursts.len() / 2))
}

fn burst(fixture: &Fixture, cheapest: &[Option<u32>]) -> Result<FrameTimes> {
    let (ends, mut bare) = (fixture.case.ends(), app::bare());
    app::start(&mut bare);
    let spawning = app::paced_frame(&mut bare, |bare| {
        app::spawn_each(bare, app::requests(&ends).map(InertRequest));
    });

    let (mut game, mut entities) = (fixture.game(), Vec::new());
    let first = app::paced_frame(&mut game, |game| {
        entities = app::spawn_each(game, app::requests(&ends))
    });
    let mut added = vec![first - spawning];
    app::until_answered(&mut game, CROWD, |game| added.push(fixture.frame(game)))?;
    app::check_paths(&game, &entities, &fixture.case, cheapest)?;
    let outcome = format!(
        "first frame {}; all answered in {} frames",
        duration(added[0]),
        added.len()
    );
    Ok(FrameTimes { added, outcome })
}

fn idle_agents(fixture: &Fixture, count: usize) -> Result<FrameTimes> {
    let mut game = fixture.game();
    let agents = (0..count).map(|index| (NavAgent::new(SPEED), fixture.start_transform(index)));
    app::spawn_each(&mut game, agents);
    Ok(fixture.idle_frames(game))
}

fn answered_requests(fixture: &Fixture, count: usize) -> Result<FrameTimes> {
    let mut game = fixture.game();
    app::spawn_each(&mut game, app::requests(&fixture.case.ends()[..count]));
    app::until_answered(&mut game, count, App::update)?;
    Ok(fixture.idle_frames(game))
}

/// The middle of the circle that an obstacle goes round.
#[derive(Component)]
struct Orbit(Vec3);

fn orbit(time: Res<Time>, mut obstacles: Query<(&Orbit, &mut Transform)>) {
    let arm = Vec2::from_angle(time.elapsed_secs() * SPEED / ORBIT_RADIUS) * ORBIT_RADIUS;
    for (orbit, mut transform) in &mut obstacles {
        transform.translation = orbit.0 + arm.extend(0.0);
    }
}

fn walking_agents(fixture: &Fixture) -> Result<FrameTimes> {
    let (mut game, ends) = (fixture.game(), fixture.case.ends());
    let mut goals = ends
        .into_iter()
        .map(|(_, goal)| PathRequest::to(goal))
        .cycle();
    let walkers = (0..WALKERS).zip(&mut goals);
    let walkers =
        walkers.map(|(index, goal)| (NavAgent::new(SPEED), fixture.start_transform(index), goal));
    let walkers = app::spawn_each(&mut game, walkers);
    let obstacles = (WALKERS..WALKERS + OBSTACLES).map(|index| {
        let obstacle = match index % 2 {
            0 => NavObstacle::new(Circle::new(2.0)),
            _ => NavObstacle::new(Rectangle::new(5.0, 3.0)),
        };
        (obstacle, Orbit(fixture.start_transform(index).translation))
    });
    app::spawn_each(&mut game, obstacles);
    game.add_systems(Update, orbit.before(NavSystems::SyncMap));
    game.add_observer(move |arrived: On<Arrived>, mut commands: Commands| {
        if let Some(goal) = goals.next() {
            commands.entity(arrived.entity).insert(goal);
        }
    });

    let map = &fixture.case.space;
    let positions = |game: &App| -> Vec<Vec2> {
        let transforms = walkers
            .iter()
            .filter_map(|&it| game.world().get::<Transform>(it));
        transforms.map(|at| at.translation.xy()).collect()
    };
    for _ in 0..60 {
        fixture.frame(&mut game);
    }
    let searches = |game: &App| game.world().resource::<NavStats>().searches;
    let (mut added, mut moves, searches_before) = (Vec::new(), 0, searches(&game));
    for _ in 0..fixture.bench.count(300) {
        let before = positions(&game);
        added.push(fixture.frame(&mut game));
        for (was, at) in before.into_iter().zip(positions(&game)) {
            moves += usize::from(was != at);
            if !map.is_open(map.node(at.floor().as_ivec2())) {
                return Err(format!("an agent is in a wall, at {at}").into());
            }
        }
    }
    let outcome = format!(
        "{} agents moved and {} searches began in the mean frame",
        moves / added.len(),
        (searches(&game) - searches_before) / added.len() as u64
    );
    Ok(FrameTimes { added, outcome })
}
