//! Posts, loops and given paths, and mud that slows units and holds them up.

use bevy::{ecs::entity::EntityHashMap, prelude::*};
use bevy_navgraph::prelude::*;

use super::{
    level::{Ground, Level},
    scenario::{Reach, Source, Unit},
};
use crate::support::{app::Game, rng::TestRng};

const MUD: NavTerrain = NavTerrain(2);
/// Those who wait outside the mud are let in on every so many frames.
const FRAMES_BETWEEN_RELEASES: usize = 8;

#[derive(Clone, Debug)]
pub struct Itinerary {
    posts: Vec<GridCell>,
    is_smoothed: bool,
    puddles: Vec<GridCell>,
    holds_at_mud: bool,
    /// Whether those with posts go round them for ever.
    is_loop: bool,
    /// Whether those with one place to go to, and no posts, are given their paths.
    is_given: bool,
}

/// How many posts each agent has reported.
#[derive(Resource, Default)]
struct Reported(EntityHashMap<usize>);

impl Itinerary {
    pub fn draw(rng: &mut TestRng, level: &Level) -> Self {
        let [posts, puddles] = [[0, 0, 1, 2], [0, 0, 4, 12]]
            .map(|counts| Vec::from_iter((0..rng.pick(&counts)).map(|_| level.any_cell(rng))));
        Self {
            is_smoothed: !posts.is_empty() && rng.chance(0.5),
            holds_at_mud: rng.chance(0.5),
            posts,
            puddles,
            is_loop: rng.chance(0.3),
            is_given: rng.chance(0.3),
        }
    }

    pub fn apply(
        &self,
        game: &Game,
        ground: &Ground,
        unit: &Unit,
        mut request: PathRequest,
    ) -> PathRequest {
        let errand = &unit.errand;
        let has_one_end = errand.source == Source::Places
            && errand.reach == Reach::At
            && errand.places.len() == 1;
        if self.is_given && self.posts.is_empty() && has_one_end {
            let traveller = Traveller::default().with_radius(unit.radius);
            let navigator = game.nav().navigator(&traveller).deterministic(true);
            if let Ok(path) =
                navigator.find_path(ground.centre(unit.start), request.goal.clone(), &default())
            {
                return PathRequest::walk(path);
            }
        }
        request.smooth = self.is_smoothed;
        request.looping = self.loops() && errand.source == Source::Places;
        request.via(self.posts.iter().map(|&post| ground.centre(post)))
    }

    fn loops(&self) -> bool {
        self.is_loop && !self.posts.is_empty()
    }

    /// Whether an agent has been round its loop.
    pub fn has_done_a_lap(&self, game: &Game, agent: Entity) -> bool {
        let reported = game.resource::<Reported>().0.get(&agent);
        reported.is_some_and(|&count| count > self.posts.len())
    }

    /// Lays the mud, and has the game panic unless an agent reports every post, in order, before it arrives.
    pub fn set_up(&self, game: &mut Game, ground: &Ground) {
        for &puddle in &self.puddles {
            let mud = NavObstacle::new(Circle::new(0.4)).with_terrain(MUD);
            game.spawn((mud, Transform::from_translation(ground.centre(puddle))));
        }
        if !self.puddles.is_empty() {
            let profile = NavProfile::default().with_speed(MUD, 0.5).unwrap();
            game.nav_mut()
                .set_profile(ProfileId::DEFAULT, profile)
                .unwrap();
        }
        if self.holds_at_mud {
            game.add_observer(|on: On<TerrainReached>, mut commands: Commands| {
                if on.terrain == MUD {
                    commands.entity(on.entity).insert(Held);
                }
            });
        }
        let posts = self.posts.len();
        game.init_resource::<Reported>();
        game.add_observer(move |on: On<ViaReached>, mut reported: ResMut<Reported>| {
            let count = reported.0.entry(on.entity).or_default();
            let expected = (*count % (posts + 1), *count / (posts + 1));
            assert_eq!(
                (on.index, on.lap as usize),
                expected,
                "a post is out of order"
            );
            *count += 1;
        });
        game.add_observer(move |on: On<Arrived>, reported: Res<Reported>| {
            let count = reported.0.get(&on.entity).copied().unwrap_or(0);
            assert_eq!(count, posts, "it has left out a post");
        });
    }

    pub fn play_frame(&self, game: &mut Game, agents: &[Entity], frame: usize) {
        if self.holds_at_mud && frame.is_multiple_of(FRAMES_BETWEEN_RELEASES) {
            for &agent in agents {
                game.entity_mut(agent).remove::<Held>();
            }
        }
    }
}
