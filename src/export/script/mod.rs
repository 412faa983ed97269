//! Loads and runs exporters that are written in Lua.

mod budget;
mod sandbox;
mod values;

use std::path::Path;
use std::sync::Arc;

use mlua::Value;

use self::budget::ScriptLimits;
use self::sandbox::{Sandbox, ScriptFailure};
use super::Custom;
use crate::model::{Atlas, AtlasImage, Diagnostic, Error, ErrorKind, Result, diagnostic};
use crate::support::{files, limits};

/// Makes an exporter of the script at `path`. It runs the script's top level once, so that faults there show before any
/// work is done.
pub(super) fn load(path: &Path) -> Result<Custom> {
    let text = files::read_text(path, limits::TEXT_FILE_BYTES);
    let text: Arc<str> = text.map_err(|cause| Error::at(ErrorKind::Export, path, cause))?.into();
    let extension = sandbox::run(&text, ScriptLimits::for_sprites(0), declared_extension)
        .map_err(|fault| Error::at(ErrorKind::Export, path, fault))?;
    let label = path.display().to_string();
    let cache_key = Some(text.to_string());
    let path = path.to_owned();
    let export = Arc::new(move |images: &[AtlasImage], atlas: &Atlas| {
        export_page(&text, images, atlas).map_err(|fault| Error::at(ErrorKind::Export, &path, fault))
    });
    Ok(Custom { label, extension, cache_key, export })
}

/// The extension of the files that the script writes. Fails if the script defines no function `export`.
fn declared_extension(sandbox: &Sandbox) -> Result<String, ScriptFailure> {
    let globals = sandbox.lua.globals();
    if !globals.raw_get::<Value>("export")?.is_function() {
        let fault =
            diagnostic!(ScriptFailed, "there is no global function `export`; define export(atlasImages, atlas)");
        return Err(ScriptFailure::Fault(fault));
    }
    match globals.raw_get("extension")? {
        Value::Nil => Ok("txt".into()),
        Value::String(extension) => Ok(extension.to_string_lossy()),
        _ => {
            let fault = diagnostic!(ScriptFailed, "`extension` is not a string; set it like extension = \"csv\"");
            Err(ScriptFailure::Fault(fault))
        }
    }
}

/// How many plain sprites a sprite counts as towards the limits. Each piece adds one, and so do eight points of its
/// shapes.
fn weight(image: &AtlasImage) -> usize {
    let vertices = image.mesh.as_ref().map_or(0, |mesh| mesh.vertices.len());
    let hit_points: usize = image.hit_area.as_ref().map_or(0, |hit_area| hit_area.convex.iter().map(Vec::len).sum());
    1 + image.pieces.len() + (vertices + hit_points) / 8
}

/// Runs the script `text` afresh, calls its `export` for one page, and returns what that writes.
fn export_page(text: &Arc<str>, images: &[AtlasImage], atlas: &Atlas) -> Result<Vec<u8>, Diagnostic> {
    let limits = ScriptLimits::for_sprites(images.iter().map(weight).sum());
    // The script's thread may outlive this call, so it gets copies.
    let images = images.to_vec();
    let atlas = atlas.clone();
    sandbox::run(text, limits, move |sandbox| {
        let images = values::images(&sandbox.lua, &images, atlas.scale)?;
        let atlas = values::atlas(&sandbox.lua, &atlas)?;
        let export = sandbox.lua.globals().raw_get("export")?;
        sandbox.call(export, (images, atlas))?;
        Ok(sandbox.take_output())
    })
}
