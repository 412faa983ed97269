//! Exporters written in Lua.

mod budget;
mod sandbox;
mod values;

use std::path::Path;
use std::sync::Arc;

use mlua::Value;

use self::budget::Limits;
use self::sandbox::{Failure, Sandbox};
use super::Custom;
use crate::model::{Atlas, AtlasImage, Diagnostic, Error, ErrorKind, Result};
use crate::support::{files, limits};

/// Runs the script's top level once, so that its faults show before any work is done.
pub(super) fn load(path: &Path) -> Result<Custom> {
    let text = files::read_text(path, limits::TEXT_FILE_BYTES);
    let text: Arc<str> = text.map_err(|cause| Error::at(ErrorKind::Export, path, cause))?.into();
    let extension = sandbox::run(&text, Limits::for_sprites(0), extension);
    let extension = extension.map_err(|fault| Error::at(ErrorKind::Export, path, fault))?;
    let label = path.display().to_string();
    let cache_key = Some(text.to_string());
    let path = path.to_owned();
    let export = Arc::new(move |images: &[AtlasImage], atlas: &Atlas| {
        export_page(&text, images, atlas).map_err(|fault| Error::at(ErrorKind::Export, &path, fault))
    });
    Ok(Custom { label, extension, cache_key, export })
}

fn extension(sandbox: &Sandbox) -> Result<String, Failure> {
    let globals = sandbox.lua.globals();
    if !globals.raw_get::<Value>("export")?.is_function() {
        return Err(Failure::Fault("there is no global function `export`; define export(atlasImages, atlas)".into()));
    }
    match globals.raw_get("extension")? {
        Value::Nil => Ok("txt".into()),
        Value::String(extension) => Ok(extension.to_string_lossy()),
        _ => Err(Failure::Fault("`extension` is not a string; set it like extension = \"csv\"".into())),
    }
}

/// How many plain sprites it counts as, with its shapes.
fn weight(image: &AtlasImage) -> usize {
    let hit_points = image.hit_area.iter().flat_map(|hit_area| &hit_area.convex).map(Vec::len).sum::<usize>();
    1 + image.pieces.len() + (image.mesh.as_ref().map_or(0, |mesh| mesh.vertices.len()) + hit_points) / 8
}

fn export_page(text: &Arc<str>, images: &[AtlasImage], atlas: &Atlas) -> Result<Vec<u8>, Diagnostic> {
    // The script's thread may outlive this call, so it gets copies.
    let (images, atlas) = (images.to_vec(), atlas.clone());
    sandbox::run(text, Limits::for_sprites(images.iter().map(weight).sum()), move |sandbox| {
        let arguments = (values::images(&sandbox.lua, &images)?, values::atlas(&sandbox.lua, &atlas)?);
        sandbox.call(sandbox.lua.globals().raw_get("export")?, arguments)?;
        Ok(sandbox.take_output())
    })
}
