//! Ordering prerequisites, and naming cycles.

use bevy_navgraph::search::dependency_order;
use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus};

const THINGS: usize = 10;

/// For each thing, a bit for everything that it needs at any remove.
fn closure(needs: &[Vec<usize>]) -> [u32; THINGS] {
    let mut all = [0; THINGS];
    for thing in (0..THINGS).cycle().take(THINGS * THINGS) {
        for &need in &needs[thing] {
            all[thing] |= 1 << need | all[need];
        }
    }
    all
}

#[test]
fn orders_and_cycles_match_brute_force() {
    let mut cycles = 0;
    for seed in 0..2_000 {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
        let mut needs = vec![Vec::new(); THINGS];
        for _ in 0..20 {
            let (a, b) = (rng.random_range(0..THINGS), rng.random_range(0..THINGS));
            if a < b || rng.random_bool(0.2) {
                needs[a].push(b);
            }
        }
        let all = closure(&needs);
        let wanted: Vec<_> = (0..THINGS)
            .filter(|thing| (all[0] | 1) >> thing & 1 == 1)
            .collect();
        match dependency_order(0, |&thing| needs[thing].clone()) {
            Ok(mut order) => {
                for (done, &thing) in order.iter().enumerate() {
                    assert!(
                        needs[thing].iter().all(|need| order[..done].contains(need)),
                        "seed {seed}"
                    );
                }
                order.sort();
                assert_eq!(order, wanted, "seed {seed}");
            }
            Err(cycle) => {
                cycles += 1;
                let members = cycle.members;
                assert!(wanted.contains(&members[0]), "seed {seed}");
                for (place, &member) in members.iter().enumerate() {
                    assert!(
                        needs[member].contains(&members[(place + 1) % members.len()]),
                        "seed {seed}"
                    );
                    assert!(!members[..place].contains(&member), "seed {seed}");
                }
            }
        }
    }
    assert!((200..1_800).contains(&cycles), "both outcomes are tried");
}

#[test]
fn a_cycle_names_its_members_and_nothing_else() {
    let needs = |&thing: &&str| [if thing == "egg" { "hen" } else { "egg" }];
    assert_eq!(
        dependency_order("omelette", needs).unwrap_err().to_string(),
        r#"these depend on one another in a circle: ["egg", "hen"]"#
    );
}

#[test]
fn a_long_chain_does_not_overflow_the_stack() {
    let order = dependency_order(300_000_u32, |level| level.checked_sub(1)).unwrap();
    assert!(order.into_iter().eq(0..=300_000));
}
