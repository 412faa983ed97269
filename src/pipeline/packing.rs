//! What sprites and bare rectangles share of the packing stage: its options, and its errors about pages.

use crate::config::Options;
use crate::model::{Diagnostic, Oversize, Size, diagnostic, setting};
use crate::pack::{PackError, PackOptions, PageRules};
use crate::support::limits;

/// The options in the form that the packing stage takes. `gap` and `border` are the room that sprites need around them.
pub(super) fn pack_options_of(options: &Options, gap: u32, border: u32) -> PackOptions {
    let Options { max_size, align, pot, square, .. } = *options;
    PackOptions {
        rules: PageRules { max: max_size, gap, border, align, side_multiple: options.side_multiple(), pot, square },
        algorithm: options.algorithm,
        effort: options.effort,
        single_page: options.single_page,
        pot_split: options.pot_split,
        allows_oversize: options.oversize == Oversize::OwnPage,
        neighbours_are_alike: false,
    }
}

/// The message for an error that is about no one sprite. `what` names the things that are packed on pages of `page`.
pub(super) fn page_fault(error: PackError, what: &str, page: Size) -> Diagnostic {
    match error {
        PackError::NeedsLargerPage(needed) => {
            let fix = match needed {
                Some(size) => format!("they need {}, or", setting(&format!("max-size={size}"))),
                None => format!("they need more than the limit of {} pixels a side, so", limits::PAGE_SIDE),
            };
            let single_page = setting("single-page");
            diagnostic!(DoesNotFit, "{what} do not fit one page of {page}; {fix} drop {single_page}")
        }
        PackError::TooManyForGuillotine => diagnostic!(
            PastLimit,
            "{what} are past the guillotine algorithm's limit of {}; use {}",
            limits::GUILLOTINE_SPRITES,
            setting("algorithm=skyline")
        ),
        PackError::Invalid(cause) => {
            diagnostic!(Internal, "the layout failed its check: {cause}; this is a bug, please report it")
        }
        other => unreachable!("{other:?} is about a sprite"),
    }
}
