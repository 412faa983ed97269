//! Seeded sequences of what users do. Each build is held against the rule of `docs/teams.md`, and compared with
//! a cold run. `ATLASMITH_STEPS` makes it longer, and `ATLASMITH_SEED` names the first sequence.

mod actions;
mod rule;
mod verdict;
mod world;

use std::collections::BTreeMap;
use std::panic::{self, AssertUnwindSafe};

use verdict::Verdict;
use world::World;

use crate::dice::setting;

const STEPS_IN_A_SEQUENCE: u64 = 50;

#[test]
fn whatever_users_do_their_files_stay_and_the_output_is_that_of_a_cold_run() {
    let (first, steps) = (setting("ATLASMITH_SEED", 0), setting("ATLASMITH_STEPS", 600));
    let mut counts: BTreeMap<Verdict, u64> = BTreeMap::new();
    for seed in first..first + steps.div_ceil(STEPS_IN_A_SEQUENCE) {
        let mut world = World::new(seed);
        let result = panic::catch_unwind(AssertUnwindSafe(|| {
            for _ in 0..STEPS_IN_A_SEQUENCE {
                actions::take_step(&mut world);
                let verdict = verdict::build_and_judge(&mut world);
                if verdict == Verdict::Failed && world.dice.one_in(2) {
                    actions::mend(&mut world);
                }
                *counts.entry(verdict).or_default() += 1;
            }
        }));
        assert!(result.is_ok(), "seed {seed}, after:\n{}\n{}", world.diary.join("\n"), world.config_text());
    }
    println!("{counts:?}");
    // A model in which nearly every run fails, or none does, would check little.
    for (verdict, share) in [(Verdict::Written, 3), (Verdict::UpToDate, 50), (Verdict::Failed, 20)] {
        assert!(counts.get(&verdict).is_some_and(|count| count * share >= steps), "{counts:?}");
    }
}
