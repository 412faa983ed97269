//! Seeded sequences of edits, mixed with what happens outside the editor. After each, the project differs in what was
//! asked and in nothing else. `ATLASMITH_STEPS` makes it longer, and `ATLASMITH_SEED` names the first sequence.

mod animations;
mod atlases;
mod facts;
mod outside;
mod sprites;
mod world;

use std::collections::BTreeMap;
use std::panic::{self, AssertUnwindSafe};

use self::world::World;
use crate::dice::setting;

const STEPS_IN_A_SEQUENCE: u64 = 50;

/// One kind of step. It returns whether it has changed anything.
type Step = fn(&mut World) -> bool;

/// The name of each kind of step, and how often it is chosen.
const STEPS: [(&str, usize, Step); 20] = [
    ("set each sprite", 1, sprites::set_each),
    ("set sprites", 14, sprites::set),
    ("slice", 2, sprites::slice),
    ("add an animation", 3, animations::add),
    ("change an animation", 10, animations::change),
    ("remove an animation", 2, animations::remove),
    ("set an option", 5, atlases::set_option),
    ("add an atlas", 2, atlases::add),
    ("rename an atlas", 2, atlases::rename),
    ("merge atlases", 2, atlases::merge),
    ("remove an atlas", 1, atlases::remove),
    ("choose folders", 2, atlases::set_folders),
    ("reset a folder", 2, atlases::reset_folder),
    ("add, show or remove a target", 4, atlases::target),
    ("undo and redo", 4, outside::undo),
    ("edit the text", 3, outside::edit_text),
    ("break the text", 1, outside::break_text),
    ("rename art", 3, outside::rename_art),
    ("break art", 2, outside::break_art),
    ("set what fails", 2, outside::fail),
];

#[test]
fn each_edit_changes_what_was_asked_and_nothing_else() {
    let first = setting("ATLASMITH_SEED", 0);
    let steps = setting("ATLASMITH_STEPS", 600);
    let mut counts = BTreeMap::from(STEPS.map(|(name, ..)| (name, 0)));
    for seed in first..first + steps.div_ceil(STEPS_IN_A_SEQUENCE) {
        let mut world = World::new(seed);
        let result = panic::catch_unwind(AssertUnwindSafe(|| {
            for _ in 0..STEPS_IN_A_SEQUENCE {
                let weighted = STEPS.iter().flat_map(|step| std::iter::repeat_n(step, step.1));
                let &(name, _, step) = world.dice.pick(weighted).unwrap();
                *counts.entry(name).or_default() += u64::from(step(&mut world));
                world.check();
            }
        }));
        assert!(result.is_ok(), "seed {seed}, after:\n{}\n{}", world.diary.join("\n"), world.config());
    }
    println!("{counts:?}");
    // An editor that refused a whole kind of edit would pass all other checks.
    assert!(steps < 600 || counts.values().all(|&count| count > 0), "{counts:?}");
}
