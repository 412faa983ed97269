//! Exporters written in Lua.

mod budget;
mod sandbox;
mod values;

use std::path::Path;
use std::sync::Arc;

use mlua::Value;

use self::budget::{Fault, Limits};
use self::sandbox::Sandbox;
use super::Custom;
use crate::model::{Atlas, AtlasImage, Error, ErrorKind, Result};
use crate::support::{files, limits};

/// Runs the script's top level once, so that its faults show before any work is done.
pub(super) fn load(path: &Path) -> Result<Custom> {
    let text = files::read_text(path, limits::TEXT_FILE_BYTES);
    let text: Arc<str> = text.map_err(|cause| Error::at(ErrorKind::Export, path, cause))?.into();
    let label = path.display().to_string();
    let extension = sandbox::run(&text, Limits::for_sprites(0), extension).map_err(|fault| error(&label, fault))?;
    let (cache_key, script) = (Some(text.to_string()), label.clone());
    let export = move |images: &[AtlasImage], atlas: &Atlas| {
        let (limits, images, atlas) = (Limits::for_sprites(images.len()), images.to_vec(), atlas.clone());
        let export_page = move |sandbox: &Sandbox| {
            let arguments = (values::images(&sandbox.lua, &images)?, values::atlas(&sandbox.lua, &atlas)?);
            sandbox.call(sandbox.lua.globals().raw_get("export")?, arguments)?;
            Ok(sandbox.take_output())
        };
        sandbox::run(&text, limits, export_page).map_err(|fault| error(&script, fault))
    };
    Ok(Custom { label, extension, cache_key, export: Arc::new(export) })
}

fn extension(sandbox: &Sandbox) -> mlua::Result<String> {
    let globals = sandbox.lua.globals();
    if !globals.raw_get::<Value>("export")?.is_function() {
        return Err(mlua::Error::runtime("there is no global function `export`; define export(atlasImages, atlas)"));
    }
    match globals.raw_get("extension")? {
        Value::Nil => Ok("txt".into()),
        Value::String(extension) => Ok(extension.to_string_lossy()),
        _ => Err(mlua::Error::runtime("`extension` is not a string; set it like extension = \"csv\"")),
    }
}

fn error(script: &str, Fault { line, cause }: Fault) -> Error {
    let line = line.map(|line| format!(":{line}")).unwrap_or_default();
    Error::new(ErrorKind::Export, format!("{script}{line}: {cause}"))
}
