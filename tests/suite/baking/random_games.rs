//! Agents of every kind on a level of two storeys, while its crates are moved and baked again.

use bevy::prelude::*;
use bevy_navgraph::prelude::*;

use super::{
    VOXEL, bridge,
    in_game::{add, baking, catch_up},
    movers,
};
use crate::support::{
    OnFailure,
    app::{Game, NavEvent, delayed},
    assert_close,
    cases::using,
    rng::{TestRng, for_rare_seeds_and, for_seeds},
};

const CRATE: Vec3 = vec3(1.6, 1.2, 1.6);

/// On the deck, under it, or in the open. None is near another, or near a crate.
fn places() -> Vec<Vec3> {
    let rows = [(3.0, 11.5), (0.0, 11.5), (0.0, 2.5), (0.0, 27.5)];
    (rows.into_iter())
        .flat_map(|(y, z)| [14.5, 19.5, 24.5, 28.5].map(|x| vec3(x, y, z)))
        .collect()
}

fn crate_place(rng: &mut TestRng) -> Transform {
    let z = rng.pick(&[7.0, 17.0, 19.0, 22.0]) + rng.real(-1.0, 1.0) as f32;
    Transform::from_xyz(rng.real(3.0, 35.0) as f32, CRATE.y / 2.0, z)
        .with_rotation(Quat::from_rotation_y(rng.real(0.0, 3.2) as f32))
}

/// Whether a point is on the ground, the stairs or the deck.
fn is_underfoot(at: Vec3) -> bool {
    let beside = (at.z - 11.5).abs() - 1.5;
    let stairs = (((at.x - 5.0) / 0.4).ceil() * 0.2).clamp(0.0, 3.0);
    let is_in_stairs = beside < -VOXEL && (5.8..11.0 - VOXEL).contains(&at.x);
    at.y.abs() <= VOXEL * 1.5 && !is_in_stairs
        || beside <= VOXEL && at.x <= 30.0 + VOXEL && (at.y - stairs).abs() <= VOXEL * 2.5
}

fn level_with_crates(rng: &mut TestRng) -> (Game, Vec<Entity>) {
    let mut game = baking(delayed(rng.pick(&[0, 3])));
    add(&mut game, bridge(), Vec3::ZERO);
    let crates =
        Vec::from_iter((0..10).map(|_| add(&mut game, Cuboid::from_size(CRATE), Vec3::ZERO)));
    crates
        .iter()
        .for_each(|&it| game.insert(it, crate_place(rng)));
    catch_up(&mut game);
    (game, crates)
}

#[test]
fn they_keep_to_the_ground_and_arrive_on_the_right_storey() {
    // A body turns on the edge of a stair; another comes to the stairs by a hairpin.
    for_rare_seeds_and(&[401, 437], 18, |rng| {
        let (mut game, crates) = level_with_crates(rng);
        let (mover, mut free) = (rng.pick(&movers()), places());
        let _note = OnFailure(|| format!("{mover:?}"));
        let mut place = |rng: &mut TestRng| free.swap_remove(rng.index(free.len()));
        let trips = Vec::from_iter((0..6).map(|_| {
            let (agent, goal) = (mover.spawn(&mut game, place(rng)), place(rng));
            game.insert(agent, PathRequest::to(goal));
            (agent, goal)
        }));
        let (mut frame, mut on_the_way) = (0, trips.clone());
        game.run_until(|game| {
            frame += 1;
            if frame % 15 == 0 && frame < 240 {
                // One that is dropped on an agent may leave it standing on top.
                let place = crate_place(rng);
                if (trips.iter())
                    .all(|&(agent, _)| game.position(agent).distance(place.translation) > 3.0)
                {
                    game.insert(rng.pick(&crates), place);
                }
            }
            for &(agent, _) in &trips {
                let at = game.position(agent);
                assert!(is_underfoot(at), "at {at} on frame {frame}");
                for &entity in &crates {
                    let to_local = game
                        .get::<Transform>(entity)
                        .unwrap()
                        .compute_affine()
                        .inverse();
                    let depth = CRATE / 2.0 - to_local.transform_point3(at).abs();
                    assert!(
                        depth.xz().min_element() <= VOXEL,
                        "in a crate at {at}, on frame {frame}"
                    );
                }
            }
            on_the_way.retain(|&(agent, goal)| {
                let (at, events) = (game.position(agent), game.events(agent));
                assert!(frame < 2000, "at {at}, bound for {goal}, after {events:?}");
                let has_arrived = matches!(events.last(), Some(NavEvent::Arrived(_)));
                assert!(
                    !has_arrived || at.distance(goal) <= 0.3,
                    "{at} is not {goal}: {events:?}"
                );
                !has_arrived
            });
            on_the_way.is_empty()
        });
    });
}

#[test]
fn every_method_gives_the_cost_that_dijkstra_does() {
    for_seeds(4, |rng| {
        let (game, _) = level_with_crates(rng);
        let traveller = Traveller::default().with_radius(rng.pick(&[0.0, 0.3, 0.5]));
        let (navigator, places) = (game.nav().navigator(&traveller), places());
        let dijkstra = using(Algorithm::Dijkstra);
        for _ in 0..2 {
            for _ in 0..30 {
                let [from, to] = [(); 2]
                    .map(|()| rng.pick(&places) + rng.offset(0.5).as_vec2().extend(0.0).xzy());
                let [quick, plain] = [&default(), &dijkstra]
                    .map(|settings| navigator.find_path(from, to, settings).unwrap());
                assert_close(quick.cost(), plain.cost());
                assert!(
                    quick.points().iter().all(|&at| is_underfoot(at)),
                    "{quick:?}"
                );
                assert!(quick.points().last().unwrap().distance(to) < 0.06);
            }
            navigator.prepare().unwrap();
        }
    });
}
