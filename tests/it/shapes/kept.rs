//! Pieces in a layout that stays.

use super::*;

const PACK: &str = "pack art --format json --pieces --piece-cost 10 --keep-layout --max-size 128";

fn places(sandbox: &Sandbox) -> BTreeMap<String, (Value, Value)> {
    placed_in(sandbox, "out")
        .into_iter()
        .map(|((_, name), one)| (name, (one.page["name"].clone(), one.entry)))
        .collect()
}

proptest! {
    #![proptest_config(seeded(20))]

    #[test]
    fn a_change_moves_no_piece_of_another_sprite(
        first in proptest::collection::vec(any_sprite(), 3..7),
        changes in proptest::collection::vec((0..9usize, proptest::option::weighted(0.8, any_sprite())), 1..7),
    ) {
        let sandbox = Sandbox::new();
        let name = |at: usize| format!("{}_{at}.png", ["a", "b", "c"][at % 3]);
        sandbox.png("art/hook.png", &hook(3));
        for (at, sprite) in first.iter().enumerate() {
            sandbox.png(format!("art/{}", name(at)), sprite);
        }
        sandbox.ok(PACK);
        for (at, sprite) in changes {
            let (mut before, path) = (places(&sandbox), format!("art/{}", name(at)));
            match sprite {
                Some(sprite) => drop(sandbox.png(path, &sprite)),
                None => drop(std::fs::remove_file(sandbox.path(path))),
            }
            assert!(!sandbox.ok(PACK).stderr.contains("[sprites-moved]"));
            sandbox.assert_rebuilds("art", "out");
            sandbox.ok(&format!("{PACK} --force --check"));
            let mut after = places(&sandbox);
            before.remove(&name(at));
            after.remove(&name(at));
            assert_eq!(before, after);
        }
    }
}

#[test]
fn a_renamed_or_repainted_sprite_keeps_the_places_of_its_pieces() {
    let sandbox = Sandbox::new();
    sandbox.png("art/a.png", &hook(1)).png("art/b.png", &hook(2)).ok(PACK);
    let before = ["a.png", "b.png"].map(|name| pieces_of(&sandbox.entry(JSON, name)));
    std::fs::rename(sandbox.path("art/a.png"), sandbox.path("art/z.png")).unwrap();
    sandbox.png("art/b.png", &hook(3)).ok(PACK).without_warnings();
    assert_eq!(["z.png", "b.png"].map(|name| pieces_of(&sandbox.entry(JSON, name))), before);
    assert_eq!(before[0].len(), 2);
}

#[test]
fn a_layout_of_whole_sprites_is_cut_only_when_it_starts_afresh() {
    let sandbox = with_a_hook();
    sandbox.ok(&PACK.replace("--pieces", ""));
    let before = places(&sandbox);
    sandbox.ok(PACK).reports(&["sprites-not-cut"]).says(&["--repack"]);
    assert_eq!(places(&sandbox), before);
    sandbox.ok(&format!("{PACK} --repack")).without_warnings();
    assert_eq!(pieces_of(&sandbox.entry(JSON, "a.png")).len(), 2);
}
