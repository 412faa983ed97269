//! The user's own exporters, and the check of their extensions.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use super::spec::FormatSpec;
use super::{index_file, layout_file};
use crate::config::Options;
use crate::model::{Atlas, AtlasImage, Code, Diagnostic, Result, setting};

/// A function that makes the bytes of a data file from the sprites of a page, and that page.
type Export = dyn Fn(&[AtlasImage], &Atlas) -> Result<Vec<u8>> + Send + Sync;

/// The longest extension that an exporter may have.
const MAX_EXTENSION_BYTES: usize = 32;

/// The user's own exporter, called for each page: a closure or a script.
#[derive(Clone)]
pub(crate) struct Custom {
    /// The words by which a message names the exporter.
    pub label: String,
    /// The extension of its files, without the first dot.
    pub extension: String,
    /// Text that decides the exporter's output, for the cache. A closure has nothing of the kind.
    pub cache_key: Option<String>,
    pub export: Arc<Export>,
}

impl Custom {
    /// Loads a Lua script as an exporter.
    #[cfg(feature = "lua")]
    pub(super) fn from_script(path: &Path) -> Result<Self> {
        super::script::load(path)
    }

    /// Fails, since scripts need the feature `lua`.
    #[cfg(not(feature = "lua"))]
    pub(super) fn from_script(path: &Path) -> Result<Self> {
        use crate::model::{Error, ErrorKind, diagnostic};

        let cause = "this build of atlasmith has no Lua; turn on its feature `lua`, or export with a closure";
        Err(Error::at(ErrorKind::Export, path, diagnostic!(MissingFeature, "{cause}")))
    }

    /// The error that the exporter's extension cannot be used. `cause` continues "the extension …".
    fn extension_fault(&self, code: Code, cause: &str) -> Diagnostic {
        Diagnostic::new(code, format!("{}: the extension {:?} {cause}; set another", self.label, self.extension))
    }
}

/// Refuses an extension that is unfit for a file name, or that another exporter or the pages have.
pub(super) fn check_extensions(
    formats: &[&FormatSpec],
    customs: &[Custom],
    options: &Options,
) -> Result<(), Diagnostic> {
    let mut owners = built_in_suffixes(formats, options);
    for custom in customs {
        if custom.extension.len() > MAX_EXTENSION_BYTES || !custom.extension.split('.').all(is_plain_word) {
            let cause = format!("is not up to {MAX_EXTENSION_BYTES} letters, digits and inner dots");
            return Err(custom.extension_fault(Code::InvalidValue, &cause));
        }
        let suffix = format!(".{}", custom.extension.to_lowercase());
        if let Some(owner) = owners.insert(suffix, custom.label.clone()) {
            return Err(custom.extension_fault(Code::OutputClash, &format!("is taken by {owner}")));
        }
    }
    Ok(())
}

/// The suffixes of the files that atlasmith itself writes, each with the words by which a message names its owner.
fn built_in_suffixes(formats: &[&FormatSpec], options: &Options) -> HashMap<String, String> {
    let mut of_formats = vec![".png", ".jpg"];
    for format in formats {
        of_formats.push(format.suffix);
        if let Some(file) = &format.project_file {
            of_formats.push(file.suffix);
        }
    }
    let mut owners = HashMap::new();
    for suffix in of_formats {
        owners.insert(suffix.to_owned(), "a built-in format".to_owned());
    }
    for format in &options.image_format {
        owners.entry(format!(".{format}")).or_insert_with(|| "the pages".to_owned());
    }
    if options.file_names().has_hash() {
        owners.insert(index_file::SUFFIX.to_owned(), format!("the index of {}", setting("file-name")));
    }
    if options.keep_layout {
        owners.insert(layout_file::SUFFIX.to_owned(), setting("keep-layout"));
    }
    owners
}

/// Whether the text is one or more letters, digits, underscores and hyphens.
fn is_plain_word(part: &str) -> bool {
    !part.is_empty() && part.chars().all(|c| c.is_alphanumeric() || c == '_' || c == '-')
}
