//! The built-in formats, one module each.
//!
//! A new one takes a module with a [`FormatSpec`] here, a variant of `Format`, and its line in [`spec_of`]. An engine
//! that reads it gets an `EngineSpec` in the same module, a variant of `Engine`, and its line in `export/engines.rs`.

pub(super) mod bevy;
pub(super) mod c_header;
pub(super) mod cocos;
pub(super) mod css;
pub(super) mod defold;
pub(super) mod godot;
pub(super) mod html;
pub(super) mod json;
pub(super) mod libgdx;
pub(super) mod love;
pub(super) mod mlem;
pub(super) mod monogame_extended;
pub(super) mod phaser;
pub(super) mod pixi;
pub(super) mod rust;
pub(super) mod sparrow;
pub(super) mod spine;
pub(super) mod texture_packer;
pub(super) mod tiled;
pub(super) mod unity;
pub(super) mod unreal;

mod csharp;
mod frames;
mod typescript;

use super::spec::FormatSpec;
use crate::model::Format;

/// The format that the option `preview` writes.
pub(super) const PREVIEW: &FormatSpec = &html::SPEC;

/// All that is known of a format.
pub(super) fn spec_of(format: Format) -> &'static FormatSpec {
    match format {
        Format::Mlem => &mlem::SPEC,
        Format::Json => &json::SPEC,
        Format::Rust => &rust::SPEC,
        Format::Pixi => &pixi::SPEC,
        Format::JsonHash => &texture_packer::HASH_SPEC,
        Format::JsonArray => &texture_packer::ARRAY_SPEC,
        Format::Phaser => &phaser::SPEC,
        Format::Libgdx => &libgdx::SPEC,
        Format::Spine => &spine::SPEC,
        Format::Sparrow => &sparrow::SPEC,
        Format::Cocos => &cocos::SPEC,
        Format::Godot => &godot::SPEC,
        Format::Css => &css::SPEC,
        Format::Love => &love::SPEC,
        Format::Html => &html::SPEC,
        Format::Unity => &unity::SPEC,
        Format::Defold => &defold::SPEC,
        Format::Unreal => &unreal::SPEC,
        Format::MonogameExtended => &monogame_extended::SPEC,
        Format::Tiled => &tiled::SPEC,
        Format::C => &c_header::SPEC,
        Format::Bevy => &bevy::SPEC,
        Format::Typescript => &typescript::SPEC,
        Format::Csharp => &csharp::SPEC,
        Format::Gdscript => &godot::names::SPEC,
    }
}
