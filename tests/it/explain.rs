//! `atlasmith explain`: the settings in force, each with what has set it.

use serde_json::{Value, json};

use crate::support::*;
use crate::targets::{game, report};

const CONFIG: &str = "engine = 'unity'
padding = 3
[atlas.ui]
input = 'art/ui'
padding = 4
[atlas.world]
input = 'art/world'
[[rule]]
match = 'run'
fps = 10
pivot = 'center'
data = { team = 'red' }
[target.web]
engine = 'phaser'
image-format = 'bc7'
[target.phone]
inherits = 'web'
scale = [1, 0.5]
[[target.phone.atlas.world.rule]]
match = 'run_2.png'
pivot = [0.5, 1]
[target.desktop]
";

/// The value, the origin, and the line or the engine of a setting.
fn found(holder: &Value, key: &str) -> Value {
    let setting = holder["settings"].as_array().unwrap().iter().find(|setting| setting["key"] == key).expect(key);
    json!([setting["value"], setting["origin"], setting.get("line").or(setting.get("engine"))])
}

#[test]
fn each_option_has_its_line_its_flag_or_its_engine() {
    let sandbox = game("");
    sandbox.write("atlasmith.toml", CONFIG);
    let before = sandbox.files("");
    let atlases = report(sandbox.ok("explain --target phone --json --border 1"))["atlases"].take();
    let (ui, world) = (&atlases[0], &atlases[1]);
    assert_eq!((&ui["target"], &ui["name"], &atlases[2]), (&json!("phone"), &json!("ui"), &Value::Null));
    assert_eq!(found(ui, "padding"), json!([4, "config", 5]));
    assert_eq!(found(world, "padding"), json!([3, "config", 2]));
    assert_eq!(found(ui, "scale"), json!([[1, 0.5], "config", 18]));
    assert_eq!(found(ui, "image-format"), json!(["bc7.ktx", "config", 15]));
    assert_eq!(found(ui, "flip-y"), json!([true, "engine", "Phaser"]));
    assert_eq!(found(ui, "format"), json!(["phaser", "engine", "Phaser"]));
    assert_eq!(found(ui, "border"), json!([1, "flag", null]));
    assert_eq!(found(ui, "trim-names"), json!([false, "default", null]));

    let text = sandbox.ok("explain --target desktop --only ui").stdout;
    assert!(
        text.starts_with("desktop/ui\n") && text.contains("# for Unity, since scenes lose") && !text.contains("border"),
        "{text}"
    );
    assert!(sandbox.ok("explain --all --config atlasmith.toml").stdout.contains("border = 0"));
    assert!(sandbox.files("") == before);
}

#[test]
fn a_sprite_has_the_line_of_the_last_rule_for_each_key() {
    let sandbox = game("");
    sandbox.write("atlasmith.toml", CONFIG);
    for name in ["run_2.png", "run_2", "art/world/run_2.png"] {
        let atlases = report(sandbox.ok(&format!("explain {name} --json")))["atlases"].take();
        let pivots: Vec<Value> =
            atlases.as_array().unwrap().iter().map(|atlas| found(&atlas["sprites"][0], "pivot")).collect();
        let centre = json!(["center", "config", 11]);
        assert_eq!(pivots, [centre.clone(), json!([[0.5, 1], "config", 21]), centre]);
        assert_eq!(found(&atlases[1]["sprites"][0], "data"), json!([{ "team": "red" }, "config", 12]));
    }
    sandbox.png("art/ui/panel.9.png", &on_canvas(6, 6, 2, 0, &solid(1, 1, [0, 0, 0, 255])));
    let text = sandbox.ok("explain panel --target web").stdout;
    assert!(text.contains("nine-slice = [1, 0, 2, 0]  # the file of art"), "{text}");
    sandbox.exits(1, "explain tre.png").reports(&["wrong-usage"]).says(&["`tree.png`?"]);
    sandbox.exits(1, "explain --target tv").reports(&["wrong-usage"]);
}

#[test]
fn an_unknown_atlas_is_an_error_and_a_name_of_digits_stays_text() {
    let sandbox = Sandbox::new();
    sandbox.png("art/1/a.png", &pattern(4, 4, 1)).config("per-folder = true");
    sandbox.exits(1, "explain --only typo").says(&["no atlas `typo`"]);
    assert_eq!(found(&report(sandbox.ok("explain --json"))["atlases"][0], "name")[0], "1");
}
