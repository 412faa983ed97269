//! Recognises the project files of other packers, which only `init --from` reads.

use std::fmt;
use std::path::Path;

use crate::model::{Diagnostic, diagnostic};
use crate::support::{files, limits};

/// A texture packer whose project files atlasmith can turn into a config.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum OtherPacker {
    TexturePacker,
    Libgdx,
    FreeTexPacker,
}

impl OtherPacker {
    /// The packer whose project `file` is, going by its name.
    pub fn of(file: &Path) -> Option<Self> {
        match file.file_name()?.to_string_lossy().to_ascii_lowercase().as_str() {
            name if name.ends_with(".tps") => Some(Self::TexturePacker),
            name if name.ends_with(".ftpp") => Some(Self::FreeTexPacker),
            "pack.json" if !lists_sprites(file) => Some(Self::Libgdx),
            _ => None,
        }
    }
}

/// Whether a JSON file may be the data file of an atlas, since an atlas that is named `pack` has a `pack.json` too.
fn lists_sprites(file: &Path) -> bool {
    let Ok(text) = files::read_text(file, limits::TEXT_FILE_BYTES) else { return true };
    ["\"atlasImages\"", "\"frames\"", "\"textures\""].iter().any(|key| text.contains(key))
}

impl fmt::Display for OtherPacker {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::TexturePacker => "TexturePacker",
            Self::Libgdx => "libGDX's packer",
            Self::FreeTexPacker => "free-tex-packer",
        })
    }
}

/// The error for a file that was given as art or as a config, if it is really the project of another packer.
pub(crate) fn refuse_project(file: &Path) -> Option<Diagnostic> {
    let packer = OtherPacker::of(file)?;
    if !file.is_file() {
        return None;
    }
    let path = file.display().to_string();
    let path = if path.contains(' ') { format!("\"{path}\"") } else { path };
    Some(diagnostic!(
        WrongUsage,
        "this is a project of {packer}; run `atlasmith init --from {path}`, and then `atlasmith build`"
    ))
}
