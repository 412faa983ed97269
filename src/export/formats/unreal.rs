//! A sprite sheet for Unreal's Paper2D, which reads TexturePacker's layout with the frames by name.

use super::{Abilities, Audit, Exporter, Premultiplied, ShapeSupport, texture_packer};
use crate::export::page_needs;
use crate::model::{Pivot, diagnostic};

pub(crate) const EXPORTER: Exporter = Exporter {
    suffix: ".paper2dsprites",
    abilities: Abilities {
        premultiplied_alpha: Premultiplied::Refused,
        pages: page_needs::EDITORS,
        shapes: ShapeSupport::NONE,
        ..texture_packer::HASH.abilities
    },
    check,
    ..texture_packer::HASH
};

const NAME_UNITS: usize = 1023;

fn check(audit: &mut Audit) {
    audit.refuse_names("unreal", |name| {
        if name.eq_ignore_ascii_case("none") {
            return Some("Unreal takes it for no name");
        }
        (name.encode_utf16().count() > NAME_UNITS).then_some("it has more than 1023 characters")
    });
    let mut names = audit.sprite_names(|_| String::new());
    for name in &mut names {
        name.derived = name.name.to_lowercase();
    }
    audit.refuse_clashes("Unreal name", &names);
    refuse_turned_pivots(audit);
    for kind in audit.options.map.iter().filter(|kind| kind.is_normal()) {
        if !["_n", "_normal"].contains(&kind.suffix.to_ascii_lowercase().as_str()) {
            let cause = format!("Unreal finds a normal page by the suffix `_N` or `_Normal`, not `{}`", kind.suffix);
            audit.warnings.push(diagnostic!(
                NameTroublesEngine,
                "{cause}; change --map, or add the suffix to Paper2D's import settings"
            ));
        }
    }
}

/// The importer turns the nine named pivots with a sprite, and no other.
fn refuse_turned_pivots(audit: &mut Audit) {
    let is_named = |pivot| matches!(pivot, Pivot::Fraction(0.0 | 0.5 | 1.0, 0.0 | 0.5 | 1.0));
    let (options, sources) = (audit.options, audit.sources);
    let mut may_turn = sources.iter().filter(|source| options.rotate && source.settings().nine_slice.is_none());
    if let Some(source) = may_turn.find(|source| !source.settings().pivot.or(options.pivot).is_none_or(is_named)) {
        let cause = "Unreal misplaces such a pivot on a rotated sprite; drop --rotate, or take one such as `center`";
        audit.refuse(source, cause.into());
    }
}
