//! Tests of reading config files: inheritance, every key of a rule, and every kind of error.

use std::path::{Path, PathBuf};

use super::Config;
use super::entries::rule_keys;
use crate::config::{HitSource, Rule, Settings, SpriteSettings};
use crate::model::{ColorKey, Diagnostic, Direction, Filter, FromWord, HitArea, NineSlice, Pivot, Slice, Split, Wrap};

const PATH: &str = "game/atlasmith.toml";

fn parse(text: &str) -> Config {
    Config::parse(text, Path::new(PATH)).unwrap()
}

/// The settings of the first table.
fn settings(text: &str) -> Settings {
    parse(text).atlases.remove(0).1
}

fn faults(text: &str) -> Vec<Diagnostic> {
    Config::parse(text, Path::new(PATH)).unwrap_err().diagnostics().to_vec()
}

/// What a rule with just this line sets.
fn rule_with(line: &str) -> SpriteSettings {
    settings(&format!("input = 'art'\n[[rule]]\nmatch = 'a'\n{line}")).rules.iter().next().unwrap().settings.clone()
}

fn globs_of_rules(settings: &Settings) -> Vec<String> {
    settings.rules.iter().map(|rule| rule.globs.join(",")).collect()
}

#[test]
fn the_top_level_alone_is_one_atlas_with_paths_from_its_folder() {
    let config = parse("input = ['art', 'more\\art']\nimage = 'page.png'\nname = 'ui'");
    let [(name, settings)] = &config.atlases[..] else { panic!("{config:?}") };
    assert_eq!(name, "ui");
    assert_eq!(settings.inputs, ["game/art", "game/more/art"].map(PathBuf::from));
    assert_eq!(settings.page, Some("game/page.png".into()));
    assert_eq!(config.output, Path::new("game/out"));
}

#[test]
fn an_atlas_inherits_from_the_top_level_and_not_from_its_neighbours() {
    let config = parse(
        "input = 'art'\npadding = 4\nallow = 'polling'\n\
         [atlas.z]\npadding = 8\nborder = 1\nallow = 'unused-rule'\n\
         [atlas.a]\nname = 'other'",
    );
    let mut found = Vec::new();
    for (table, Settings { options, .. }) in &config.atlases {
        found.push((table.as_str(), options.name.as_str(), options.padding, options.border, options.allow.len()));
    }
    assert_eq!(found, [("z", "z", 8, 1, 2), ("a", "other", 4, 0, 1)]);
}

#[test]
fn a_subfolder_inherits_from_its_atlas_wherever_that_is_written() {
    let settings = settings(
        "[atlas.a.folder.ui]\nborder = 1\n\
         [atlas.a.folder.fx]\nname = 'effects'\npadding = 0\n\
         [atlas.a]\ninput = 'art'\nper-folder = true\npadding = 4",
    );
    let mut found = Vec::new();
    for subfolder in &settings.subfolders {
        let options = &subfolder.settings.options;
        assert!(!options.per_folder);
        found.push((subfolder.folder.as_str(), subfolder.atlas.as_str(), options.padding, options.border));
    }
    assert_eq!(found, [("ui", "ui", 4, 1), ("fx", "effects", 0, 0)]);
}

#[test]
fn inherited_rules_come_first_wherever_they_are_written() {
    let settings = settings(
        "[atlas.a]\ninput = 'art'\n\
         [[atlas.a.folder.ui.rule]]\nmatch = 'folder'\n\
         [[atlas.a.rule]]\nmatch = ['atlas', 'too']\n\
         [[rule]]\nmatch = 'first'\n\
         [[rule]]\nmatch = 'second'",
    );
    assert_eq!(globs_of_rules(&settings), ["first", "second", "atlas,too"]);
    assert_eq!(globs_of_rules(&settings.subfolders[0].settings), ["first", "second", "atlas,too", "folder"]);
    assert_eq!(settings.rules.iter().next().unwrap().unused_warning(|_| false).unwrap().line(), Some(7));
}

#[test]
fn an_animation_replaces_an_inherited_one_of_its_name() {
    let config = parse(
        "input = 'art'\n\
         [[animation]]\nname = 'run'\nframes = 'a*'\nfps = 8\n\
         [[atlas.a.animation]]\nname = 'run'\nframes = ['b', 'c']\ndurations = [10, 20]\n\
         loop = false\ndirection = 'reverse'\n\
         [atlas.b]",
    );
    let [own] = &config.atlases[0].1.clips[..] else { panic!("{config:?}") };
    assert_eq!(own.frames, ["b", "c"]);
    assert_eq!(own.durations, [10.0, 20.0]);
    assert_eq!((own.looping, own.direction, own.is_shared), (Some(false), Direction::Reverse, false));
    let [inherited] = &config.atlases[1].1.clips[..] else { panic!("{config:?}") };
    assert_eq!((inherited.fps, inherited.is_shared), (Some(8.0), true));
}

#[test]
fn every_key_of_a_rule_sets_what_its_setter_sets() {
    let rule = || Rule::new("a");
    let cases = [
        ("pivot", "[0.5, 1]", rule().pivot(Pivot::Fraction(0.5, 1.0))),
        ("trim", "false", rule().trim(false)),
        ("trim-symmetric", "true", rule().trim_symmetric(true)),
        ("trim-threshold", "4", rule().trim_threshold(4)),
        ("scale", "0.5", rule().scale(0.5)),
        ("filter", "'nearest'", rule().filter(Filter::Nearest)),
        ("rotate", "true", rule().rotate(true)),
        ("lossless", "true", rule().lossless(true)),
        ("own-page", "true", rule().own_page(true)),
        ("wrap", "'mirror'", rule().wrap(Wrap::Mirror)),
        ("extrude", "3", rule().extrude(3)),
        ("nine-slice", "[1, 2, 3, 4]", rule().nine_slice(NineSlice { left: 1, top: 2, right: 3, bottom: 4 })),
        ("data", "{ team = 'blue', hp = 3 }", rule().data("team", "blue").data("hp", "3")),
        ("fps", "7.5", rule().fps(7.5)),
        ("loop", "false", rule().looping(false)),
        ("animation", "false", rule().animation(false)),
        ("slice", "{ cell = [16, 24] }", rule().slice(Slice::from_word("16x24").unwrap())),
        ("split", "false", rule().split(Split::None)),
        ("color-key", "'#ff00fe'", rule().color_key(ColorKey::Rgb(255, 0, 254))),
        ("layers", "'body'", rule().layers(["body"])),
        ("hide-layers", "['a', 'b']", rule().hide_layers(["a", "b"])),
        ("pieces", "true", rule().pieces(true)),
        ("piece-cost", "5", rule().piece_cost(5)),
        ("mesh", "true", rule().mesh(true)),
        ("vertex-cost", "6", rule().vertex_cost(6)),
        ("hit-area", "'hull'", rule().hit_area(HitArea::Hull)),
        ("hit-threshold", "9", rule().hit_threshold(9)),
    ];
    assert!(cases.iter().map(|(key, ..)| *key).eq(SpriteSettings::keys()), "each key needs a case");
    for (key, value, expected) in cases {
        let settings = rule_with(&format!("{key} = {value}"));
        assert_eq!(settings, expected.settings, "{key}");

        let field = match key {
            "loop" => "looping".to_owned(),
            "hit-area" => "hit".to_owned(),
            "nine-slice" => "stated_borders".to_owned(),
            _ => key.replace('-', "_"),
        };
        let text = format!("{settings:?}");
        assert!(text.contains(&format!(" {field}: Some(")) || text.contains(&format!(" {field}: {{\"")), "{text}");

        let mut overridden = SpriteSettings::default();
        overridden.override_with(&settings);
        overridden.override_with(&SpriteSettings::default());
        let nine_slice = settings.stated_borders.and_then(|borders| borders.0);
        assert_eq!(overridden, SpriteSettings { nine_slice, ..settings }, "{key}");
    }
}

#[test]
fn borders_and_hit_areas_have_several_forms() {
    assert_eq!(rule_with("nine-slice = 2"), rule_with("nine-slice = [2, 2, 2, 2]"));
    assert_eq!(
        rule_with("nine-slice = { top = 2, left = 1, bottom = 4, right = 3 }"),
        rule_with("nine-slice = [1, 2, 3, 4]")
    );
    let points = HitSource::Parts([vec![[0, 0], [16, -1], [8, 12]]].into());
    assert_eq!(rule_with("hit-area = [[0, 0], [16, -1], [8, 12]]").shapes.hit, Some(points));
}

#[test]
fn the_reference_lists_every_key_of_a_rule() {
    let manual = std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/docs/options.md")).unwrap();
    let (_, rest) = manual.split_once("### Rules").unwrap();
    let (section, _) = rest.split_once("\n## ").unwrap();
    for key in rule_keys() {
        assert!(section.contains(&format!("`{key}`")) || section.contains(&format!("`{key} = ")), "{key}");
    }
}

#[test]
fn each_error_has_its_code_its_line_and_its_option() {
    // The first line of each config is `input = 'art'`.
    for (text, code, line, option, phrase) in [
        ("padding = ", "invalid-config", 2, None, ""),
        ("output = \"a\\q\"", "invalid-config", 2, None, "write paths with `/`"),
        ("atlas = 1", "invalid-config", 2, None, "expected a table such as [atlas.sprites]"),
        ("folder = 1", "invalid-config", 2, None, "belongs to an atlas"),
        ("animation = false", "invalid-config", 2, None, "belongs in a [[rule]]"),
        ("[atlas.a.folder.b]\ninput = 'x'", "invalid-config", 3, None, "applies to all subfolders"),
        ("[atlas.a]\ninput = []", "invalid-config", 2, None, "input = "),
        ("[rule]\nmatch = 'a'", "invalid-config", 2, None, "double brackets"),
        ("[[rule]]\ntrim = false", "invalid-config", 2, None, "match = "),
        ("[[rule]]\nmatch = 'a'\npadding = 1", "invalid-config", 4, None, "option of the whole atlas"),
        ("[[rule]]\nmatch = 'a'\nframes = 'b'", "invalid-config", 4, None, "belongs in an [[animation]]"),
        ("pading = 1", "unknown-key", 2, None, "did you mean `padding`"),
        ("fps = 1", "unknown-key", 2, None, "belongs in a [[rule]]"),
        ("[atlas.a]\natlas = 1", "unknown-key", 3, None, "unknown key"),
        ("[[rule]]\nmatch = 'a'\ntrimm = true", "unknown-key", 4, None, "a rule takes match, pivot, "),
        ("[[animation]]\nnam = 'a'", "unknown-key", 3, None, "an animation takes"),
        ("padding = 'wide'", "invalid-value", 2, Some("padding"), "expected a whole number"),
        ("padding = 4000", "invalid-value", 2, Some("padding"), "expected 0 to 1024"),
        ("padding = {}", "invalid-value", 2, Some("padding"), "expected text, a number"),
        ("output = \"a\\tb\"", "invalid-value", 2, Some("output"), "reads as an escape"),
        ("output = '~/out'", "invalid-value", 2, Some("output"), "not expanded"),
        ("exclude = 'a/***'", "invalid-value", 2, Some("exclude"), "expected a glob"),
        ("[atlas.'.a']", "invalid-value", 2, None, "expected a file name"),
        ("[[rule]]\nmatch = 'a/***'", "invalid-value", 3, None, "expected a glob"),
        ("[[rule]]\nmatch = 'a'\ntrim = 2", "invalid-value", 4, None, "true or false"),
        ("[[rule]]\nmatch = 'a'\nnine-slice = [1, 2]", "invalid-value", 4, None, "[left, top, right, bottom]"),
        ("[[rule]]\nmatch = 'a'\nhit-area = [[0.5, 1]]", "invalid-value", 4, None, "whole pixels"),
        ("[[animation]]\nname = 'a'\nfps = 'x'", "invalid-value", 4, None, "expected a number"),
        ("[[animation]]\nname = 'a'", "invalid-animation", 2, None, "expected frames"),
    ] {
        let faults = faults(&format!("input = 'art'\n{text}"));
        let [fault] = &faults[..] else { panic!("{text}: {faults:?}") };
        assert_eq!((fault.code(), fault.line(), fault.option()), (code, Some(line), option), "{text}");
        assert_eq!(fault.file(), Some(Path::new(PATH)));
        assert!(fault.message().contains(phrase), "{fault}");
    }
}

#[test]
fn a_value_out_of_range_is_blamed_on_its_own_line_alone() {
    for line in [
        "pivot = [500, 0]",
        "extrude = 4000",
        "fps = 0",
        "slice = '0x0'",
        "layers = '***'",
        "hide-layers = '***'",
        "piece-cost = 4000000000",
        "vertex-cost = 4000000000",
        "hit-area = [[0, 0], [4, 4], [4, 0], [0, 4]]",
    ] {
        let faults =
            faults(&format!("input = 'art'\nalign = 0\nborder = 1\n[[rule]]\nmatch = 'a'\n{line}\ntrim = true"));
        let found: Vec<_> = faults.iter().map(|fault| (fault.code(), fault.line())).collect();
        assert_eq!(found, [("invalid-value", Some(2)), ("invalid-value", Some(6))], "{line}");
    }
}

#[test]
fn a_file_without_an_atlas_is_refused() {
    let faults = faults("padding = 1");
    assert_eq!((faults[0].code(), faults[0].line()), ("invalid-config", None));
}
