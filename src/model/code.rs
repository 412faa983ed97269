//! The stable codes of errors and warnings. `docs/diagnostics.md` lists them for users, and a test compares the two.

use super::{Diagnostic, FromWord, diagnostic};
use crate::support::wording::suggestion;

/// Whether a diagnostic stops its atlas.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Severity {
    /// The atlas is not written.
    Error,
    /// The atlas is written, but may not be what its user expects.
    Warning,
}

impl Severity {
    /// The word that the terminal and the JSON report use.
    #[cfg(feature = "cli")]
    pub(crate) fn word(self) -> &'static str {
        match self {
            Self::Error => "error",
            Self::Warning => "warning",
        }
    }
}

macro_rules! codes {
    ($($severity:ident { $($variant:ident = $name:literal,)+ })+) => {
        /// The kind of a diagnostic. Its name never changes, so that users and programs can rely on it.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub(crate) enum Code {
            $($($variant,)+)+
        }

        impl Code {
            pub const ALL: &[Self] = &[$($(Self::$variant,)+)+];

            pub fn name(self) -> &'static str {
                match self {
                    $($(Self::$variant => $name,)+)+
                }
            }

            pub fn severity(self) -> Severity {
                match self {
                    $($(Self::$variant)|+ => Severity::$severity,)+
                }
            }
        }
    };
}

impl Code {
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|code| code.name() == name)
    }
}

/// The name of a code as a user gives it to `allow`. It may not be one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct CodeName(pub String);

impl CodeName {
    /// Fails unless it is the code of a warning.
    pub fn check(&self) -> Result<(), Diagnostic> {
        let name = &self.0;
        match Code::named(name).map(Code::severity) {
            Some(Severity::Warning) => Ok(()),
            Some(Severity::Error) => {
                Err(diagnostic!(InvalidValue, "`{name}` is an error, and only warnings can be allowed"))
            }
            None => {
                let warnings = Code::ALL.iter().filter(|code| code.severity() == Severity::Warning);
                let hint = suggestion(name, warnings.map(|code| code.name()));
                Err(diagnostic!(InvalidValue, "`{name}` is not the code of a warning{hint}"))
            }
        }
    }
}

impl FromWord for CodeName {
    fn from_word(word: &str) -> Result<Self, Diagnostic> {
        Ok(Self(word.to_owned()))
    }
}

codes! {
    Error {
        // Settings.
        WrongUsage = "wrong-usage",
        InvalidConfig = "invalid-config",
        UnknownKey = "unknown-key",
        InvalidValue = "invalid-value",
        ConflictingOptions = "conflicting-options",
        MissingFeature = "missing-feature",

        // Art.
        UnreadableFile = "unreadable-file",
        NoArt = "no-art",
        DamagedFile = "damaged-file",
        UnsupportedFile = "unsupported-file",
        PastLimit = "past-limit",
        InvalidName = "invalid-name",
        DuplicateName = "duplicate-name",
        InvalidSlice = "invalid-slice",
        InvalidNineSlice = "invalid-nine-slice",
        InvalidMap = "invalid-map",
        InvalidAnimation = "invalid-animation",
        MissingLayer = "missing-layer",
        UnsupportedLayer = "unsupported-layer",

        // The atlases and projects of other packers.
        InvalidDataFile = "invalid-data-file",
        MissingPage = "missing-page",
        InvalidProject = "invalid-project",

        // Packing and exporting.
        SpriteTooLarge = "sprite-too-large",
        DoesNotFit = "does-not-fit",
        OverBudget = "over-budget",
        UnsupportedByFormat = "unsupported-by-format",
        ScriptFailed = "script-failed",
        EncoderFailed = "encoder-failed",

        // The output folder.
        FileInTheWay = "file-in-the-way",
        ReadOnlyFile = "read-only-file",
        WouldReplaceInput = "would-replace-input",
        OutputClash = "output-clash",
        OtherOwner = "other-owner",
        InvalidSharedFile = "invalid-shared-file",
        CannotWrite = "cannot-write",

        // The run and the editor.
        UnreadableRevision = "unreadable-revision",
        WarningsDenied = "warnings-denied",
        ChangeRefused = "change-refused",
        OutOfResources = "out-of-resources",
        Internal = "internal",
    }
    Warning {
        // Settings that have no effect, or hardly the one that is meant.
        UnusedInclude = "unused-include",
        UnusedExclude = "unused-exclude",
        UnusedRule = "unused-rule",
        UnusedAnimation = "unused-animation",
        UnusedFolder = "unused-folder",
        OddOverlay = "odd-overlay",
        UnusedLayer = "unused-layer",
        RuleForPartOfFile = "rule-for-part-of-file",
        DistantPivot = "distant-pivot",

        // Art.
        SkippedImages = "skipped-images",
        ConflictCopy = "conflict-copy",
        SheetAsSprite = "sheet-as-sprite",
        MapAsSprite = "map-as-sprite",
        LargerCopies = "larger-copies",
        AnimatedPngAsStill = "animated-png-as-still",
        ColorProfileIgnored = "color-profile-ignored",
        PixelsNotSquare = "pixels-not-square",
        MarksIgnored = "marks-ignored",
        BlendIgnored = "blend-ignored",
        AnimationRenamed = "animation-renamed",

        // The atlases and projects of other packers.
        OddDataFile = "odd-data-file",
        GuessedPage = "guessed-page",
        GuessedAlpha = "guessed-alpha",
        RegionLeftOut = "region-left-out",
        RegionRenamed = "region-renamed",
        IncompleteAnimation = "incomplete-animation",
        NotCarriedOver = "not-carried-over",

        // Pixels.
        BlurredPixelArt = "blurred-pixel-art",
        AlphaDropped = "alpha-dropped",
        ColoursLost = "colours-lost",
        VisibleLoss = "visible-loss",
        StrayPixels = "stray-pixels",

        // The layout.
        SplitAnimation = "split-animation",
        SpritesNotCut = "sprites-not-cut",
        RepackAdvised = "repack-advised",
        SpritesMoved = "sprites-moved",
        UnreadableLayoutLine = "unreadable-layout-line",

        // Engines.
        NotInAnyFormat = "not-in-any-format",
        PremultipliedTwice = "premultiplied-twice",
        NameTroublesEngine = "name-troubles-engine",
        InexactTiming = "inexact-timing",
        TooManyPages = "too-many-pages",
        OutsideProject = "outside-project",
        ReferencesLost = "references-lost",
        CheckInUnity = "check-in-unity",

        // The output folder and the run.
        FileStays = "file-stays",
        NeedsForce = "needs-force",
        Polling = "polling",
    }
}
