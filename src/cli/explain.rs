//! `atlasmith explain`.

use std::process::ExitCode;

use clap::{Arg, ArgMatches, Command};
use serde_json::{Value, json};
use toml::de::DeValue;

use super::arguments::{only_flag, path, switch, target_flag, with_option_flags};
use super::console;
use super::json_report::without_nulls;
use crate::model::{Result, label_of_atlas};
use crate::run::explain::{Explained, ExplainedAtlas, Origin};

/// The command's arguments.
pub(super) fn command() -> Command {
    let command = Command::new("explain").about("Show the settings in force, each with what has set it").args([
        Arg::new("SPRITE").help("Show only the atlases that have this sprite, and what rules set for it"),
        path("config").long("config").value_name("FILE").help("The config file or its folder [default: as for build]"),
        target_flag().help("Show just this target. Repeatable"),
        only_flag().help("Show just this atlas. Repeatable"),
        switch("all", "Also show the options that have their defaults"),
        switch("json", "Print every setting as JSON"),
    ]);
    command.defer(with_option_flags).after_help("It takes the options of build too, and shows what they would change.")
}

pub(super) fn run(matches: &ArgMatches) -> Result<ExitCode> {
    let sprite = matches.get_one::<String>("SPRITE").map(String::as_str);
    let atlases = super::batch_of_config(matches, "config")?.explain(sprite)?;
    if matches.get_flag("json") {
        console::result(json!({ "atlases": atlases.iter().map(atlas_json).collect::<Value>() }))?;
    } else {
        let texts: Vec<String> = atlases.iter().map(|atlas| atlas_text(atlas, matches.get_flag("all"))).collect();
        console::report(texts.join("\n").trim_end())?;
    }
    Ok(ExitCode::SUCCESS)
}

/// An atlas and its sprites, each as a heading and lines like those of a config.
fn atlas_text(atlas: &ExplainedAtlas, with_defaults: bool) -> String {
    let is_shown =
        |option: &&Explained| with_defaults || option.key == "output" || !matches!(option.origin, Origin::Default);
    let mut text = format!("{}\n", label_of_atlas(atlas.target.as_deref(), &atlas.name));
    text += &lines(atlas.options.iter().filter(is_shown), "  ");
    for sprite in &atlas.sprites {
        text += &format!("  {}, from {}\n", sprite.name, sprite.file.display());
        text += &lines(sprite.settings.iter(), "    ");
    }
    text
}

/// One line for each setting, with its origin in a column of its own.
fn lines<'a>(settings: impl Iterator<Item = &'a Explained>, indent: &str) -> String {
    const WIDEST: usize = 48;
    let assignment = |setting: &Explained| match &setting.value {
        Some(value) => format!("{} = {value}", setting.key),
        None => format!("{} is unset", setting.key),
    };
    let rows: Vec<(String, String)> = settings.map(|setting| (assignment(setting), origin_text(setting))).collect();
    let width = rows.iter().map(|(assignment, _)| assignment.chars().count()).filter(|&width| width <= WIDEST).max();
    let width = width.unwrap_or(0);
    rows.iter().map(|(assignment, origin)| format!("{indent}{assignment:width$}  # {origin}\n")).collect()
}

fn origin_text(setting: &Explained) -> String {
    match &setting.origin {
        Origin::Default => "the default".to_owned(),
        Origin::Engine(engine, reason) => format!("for {engine}, since {reason}"),
        Origin::Line(place) => format!("{}:{}", place.file.display(), place.line),
        Origin::Flag => format!("--{}", setting.key),
        Origin::Art => "the file of art".to_owned(),
    }
}

fn atlas_json(atlas: &ExplainedAtlas) -> Value {
    let sprites = atlas.sprites.iter().map(|sprite| {
        let settings: Value = sprite.settings.iter().map(setting_json).collect();
        json!({ "name": sprite.name, "file": sprite.file.to_string_lossy(), "settings": settings })
    });
    without_nulls(json!({
        "target": atlas.target,
        "name": atlas.name,
        "settings": atlas.options.iter().map(setting_json).collect::<Value>(),
        "sprites": sprites.collect::<Value>(),
    }))
}

fn setting_json(setting: &Explained) -> Value {
    let value =
        setting.value.as_deref().map(|text| DeValue::parse(text).map_or(text.into(), |value| to_json(value.get_ref())));
    let mut fields = json!({ "key": setting.key, "value": value });
    let origin = match &setting.origin {
        Origin::Default => "default",
        Origin::Engine(engine, reason) => {
            fields["engine"] = json!(engine);
            fields["reason"] = json!(reason);
            "engine"
        }
        Origin::Line(place) => {
            fields["file"] = json!(place.file.to_string_lossy());
            fields["line"] = json!(place.line);
            "config"
        }
        Origin::Flag => "flag",
        Origin::Art => "art",
    };
    fields["origin"] = origin.into();
    fields
}

/// A value of a config as JSON.
fn to_json(value: &DeValue) -> Value {
    let number = |text: &str| serde_json::from_str(text).unwrap_or_else(|_| text.into());
    match value {
        DeValue::String(text) => text.as_ref().into(),
        DeValue::Integer(integer) => number(&integer.to_string()),
        DeValue::Float(float) => number(float.as_str()),
        DeValue::Boolean(on) => (*on).into(),
        DeValue::Datetime(time) => time.to_string().into(),
        DeValue::Array(items) => items.iter().map(|item| to_json(item.get_ref())).collect(),
        DeValue::Table(entries) => {
            entries.iter().map(|(key, item)| (key.get_ref().to_string(), to_json(item.get_ref()))).collect()
        }
    }
}
