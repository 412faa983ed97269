//! Hands the pages of existing atlases among the inputs to `import`, which decides what a new atlas takes over.

use super::{Source, SourceFile};
use crate::config::Options;
use crate::import::{self, Inherited, UsedPage};
use crate::model::Diagnostic;

impl Inherited {
    /// What an atlas of these sources takes over from the existing atlases that some of them come from.
    pub fn of(sources: &[Source], options: &Options, warnings: &mut Vec<Diagnostic>) -> Self {
        let pages = sources.iter().filter_map(|source| used_page(source.file));
        let has_loose_art = sources.iter().any(|source| !source.is_region());
        Self::from_pages(pages, has_loose_art, options, warnings)
    }
}

/// Sets the option `alpha` where the existing atlases among the files need their alpha kept as it is. Returns a warning
/// if that rests on a guess.
pub(crate) fn inherit_alpha(files: &[SourceFile], options: &mut Options) -> Option<Diagnostic> {
    import::inherit_alpha(files.iter().filter_map(used_page), options)
}

/// The page and the data file of a file's regions, if it stands for regions of an existing atlas.
fn used_page(file: &SourceFile) -> Option<UsedPage<'_>> {
    Some(UsedPage { data_file: &file.disk_path, page: file.page()? })
}
