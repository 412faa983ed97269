//! The user's own exporters, and the check of their extensions.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use super::formats::Exporter;
use super::{index_file, layout_file};
use crate::config::Options;
use crate::model::{Atlas, AtlasImage, Diagnostic, Result, fault};

type Export = dyn Fn(&[AtlasImage], &Atlas) -> Result<Vec<u8>> + Send + Sync;

/// The user's own exporter, called for each page: a closure or a script.
#[derive(Clone)]
pub(crate) struct Custom {
    /// How a message names it.
    pub label: String,
    pub extension: String,
    /// What decides its output, for the cache. A closure has nothing of the kind.
    pub cache_key: Option<String>,
    pub export: Arc<Export>,
}

impl Custom {
    #[cfg(feature = "lua")]
    pub(super) fn from_script(path: &Path) -> Result<Self> {
        super::script::load(path)
    }

    #[cfg(not(feature = "lua"))]
    pub(super) fn from_script(path: &Path) -> Result<Self> {
        use crate::model::{Error, ErrorKind};

        let cause = "this build of atlasmith has no Lua; turn on its feature `lua`, or export with a closure";
        Err(Error::at(ErrorKind::Export, path, cause))
    }

    fn extension_fault(&self, cause: &str) -> Diagnostic {
        fault!("{}: the extension {:?} {cause}; set another", self.label, self.extension)
    }
}

/// Refuses an extension that is unfit for a file name, or that another exporter or the pages have.
pub(super) fn check_extensions(formats: &[Exporter], customs: &[Custom], options: &Options) -> Result<(), Diagnostic> {
    let mut owners = HashMap::new();
    for suffix in formats.iter().map(|format| format.suffix).chain([".png"]) {
        owners.insert(suffix.to_owned(), "a built-in format");
    }
    for format in &options.image_format {
        owners.entry(format!(".{format}")).or_insert("the pages");
    }
    if options.file_names().has_hash() {
        owners.insert(index_file::SUFFIX.to_owned(), "the index of file-name");
    }
    if options.keep_layout {
        owners.insert(layout_file::SUFFIX.to_owned(), "keep-layout");
    }
    for custom in customs {
        if custom.extension.len() > 32 || !custom.extension.split('.').all(is_plain) {
            return Err(custom.extension_fault("is not up to 32 letters, digits and inner dots"));
        }
        let suffix = format!(".{}", custom.extension.to_lowercase());
        if let Some(owner) = owners.insert(suffix, &custom.label) {
            return Err(custom.extension_fault(&format!("is taken by {owner}")));
        }
    }
    Ok(())
}

fn is_plain(part: &str) -> bool {
    !part.is_empty() && part.chars().all(|c| c.is_alphanumeric() || c == '_' || c == '-')
}
