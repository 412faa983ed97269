//! `init --from` a tree for libGDX's packer.

use super::tps::with_art;
use crate::art::nine_patches::nine_patch;
use crate::support::*;

/// Each region as its name and the value of this field, in order.
fn regions(sandbox: &Sandbox, field: &str) -> Vec<String> {
    let (text, mut name, mut regions) = (sandbox.text("out/pack.gdx.atlas"), String::new(), Vec::new());
    for line in text.lines() {
        if let Some(value) = line.strip_prefix(&format!("  {field}: ")) {
            regions.push(format!("{name} {value}"));
        } else if !line.starts_with(' ') {
            name = line.to_owned();
        }
    }
    regions.sort();
    regions
}

#[test]
fn a_tree_without_settings_gets_the_defaults_and_the_names_of_libgdx() {
    let art = [
        "raw/hero/run_1.png",
        "raw/hero/run_02.png",
        "raw/hero/run3.png",
        "raw/t-1.png",
        "raw/t-2.png",
        "raw/[a]_0.png",
    ];
    let sandbox = with_art(&art);
    sandbox.png("raw/ok.9.png", &nine_patch([".##"; 4])).png("raw/dot.png", &on_canvas(9, 9, 2, 2, &pattern(2, 2, 0)));
    sandbox.ok("pack raw/t-1.png -o raw --name sky --format json --image-format jpg --pixel-format RGB888");
    for written in ["raw/sky.json", "raw/.sky.atlasmith"] {
        std::fs::remove_file(sandbox.path(written)).unwrap();
    }
    sandbox.write("raw/notes.gif", "").ok("init --from raw").without_warnings();
    sandbox.ok("build").without_warnings();
    let expected =
        ["[a] 0", "dot -1", "hero/run 1", "hero/run 2", "hero/run3 -1", "ok -1", "sky -1", "t-1 -1", "t-2 -1"];
    assert_eq!(regions(&sandbox, "index"), expected);
    assert!(regions(&sandbox, "size").contains(&"dot 9, 9".into()) && regions(&sandbox, "split").len() == 1);
    assert!(sandbox.text("out/pack.gdx.atlas").contains("filter: Nearest, Nearest"));
    let (w, h) = sandbox.image("out/pack.png").dimensions();
    assert!(w.is_power_of_two() && h.is_power_of_two());
}

#[test]
fn a_folder_overrides_those_above_it() {
    let sandbox = Sandbox::new();
    let art =
        ["top", "whole/a", "whole/cut/a", "wip/a", "wip/done/a", "flat/deep/b", "plain/n_1", "plain/n_2", "lone_7"];
    for path in art {
        sandbox.png(format!("raw/{path}.png"), &on_canvas(6, 6, 1, 1, &pattern(2, 2, 0)));
    }
    sandbox
        .write("raw/pack.json", "\u{feff}{\r\n stripWhitespaceX: true // both\r\n stripWhitespaceY: true, filterMin: Linear, filterMag: Linear, wrapX: Repeat }")
        .write("raw/whole/pack.json", "{stripWhitespaceX:false,stripWhitespaceY:false,filterMin:Linear,format:RGB565}")
        .write("raw/whole/cut/pack.json", r#"{"stripWhitespaceX": true, "stripWhitespaceY": true}"#)
        .write("raw/wip/pack.json", "{ ignore: true }")
        .write("raw/wip/done/pack.json", "{ ignore: false }")
        .write("raw/flat/Pack.JSON", "{ flattenPaths: true }")
        .write("raw/plain/pack.json", "{ useIndexes: false }");
    let lost = ["`wrapX = Repeat`", "`format = RGB565` in whole/pack.json", "lone_7: "];
    assert_eq!(
        sandbox
            .ok("init --from raw/pack.json")
            .reports(&["not-carried-over"])
            .says(&lost)
            .stderr
            .matches("\n  ")
            .count(),
        lost.len()
    );
    sandbox.ok("build").without_warnings();
    let names = ["b", "lone", "plain/n_1", "plain/n_2", "top", "whole/a", "whole/cut/a", "wip/done/a"];
    let expected = names.map(|name| format!("{name} {}", if name == "whole/a" { "6, 6" } else { "2, 2" }));
    assert_eq!(regions(&sandbox, "size"), expected);
    assert!(sandbox.text("out/pack.gdx.atlas").contains("filter: Linear, Linear"));
}

#[test]
fn flat_names_and_scales_are_kept() {
    let sandbox = with_art(&["a.png", "x/b.png", "x/y/run_0.png", "z/run_1.png", "skip/c.png"]);
    sandbox.write("skip/pack.json", "{ignore:true}");
    sandbox.write(
        "pack.json",
        "{flattenPaths:true, scale:[1,0.5], scaleSuffix:[@2x,@1x], filterMag:Linear, filterMin:MipMap}",
    );
    sandbox.ok("init --from pack.json").reports(&["not-carried-over"]).says(&["\"@1x\""]);
    sandbox.ok("build").without_warnings();
    sandbox.ok("build --check");
    assert_eq!(regions(&sandbox, "orig"), ["a 4, 2", "b 4, 2", "run 4, 2", "run 4, 2"]);
    assert!(sandbox.text("out/pack@2x.gdx.atlas").contains("filter: MipMapLinearLinear, Linear"));
}

#[test]
fn a_faulty_file_is_named_with_its_line() {
    let sandbox = with_art(&["raw/ui/a.png"]);
    sandbox
        .write("raw/ui/pack.json", "{\npot true\n}")
        .exits(1, "init --from raw")
        .reports(&["invalid-project"])
        .says(&["pack.json:2: ", "`:`"]);
    assert!(!sandbox.path("atlasmith.toml").exists());
}

#[test]
fn a_damaged_frame_that_is_alone_is_excluded_with_its_animation() {
    let sandbox = with_art(&["raw/dot.png"]);
    let whole = png_bytes(&pattern(8, 8, 1));
    sandbox.write("raw/run_0.png", &whole[..whole.len() / 2]).ok("init --from raw").says(&["run_0.png", "excluded"]);
    sandbox.ok("build").without_warnings();
    assert_eq!(regions(&sandbox, "index"), ["dot -1"]);
}
