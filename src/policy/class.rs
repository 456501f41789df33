//! What a changed file needs in order to pass.
//!
//! [`Policy::treatment`] is what the settings say of a path. [`Policy::class`] adds what the file holds, for a
//! review and for CI alike. Neither looks at any other file of the change.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::rules::Policy;
use super::settings::IMAGES_AND_FONTS;
use super::{Globs, Severity};
use crate::change::{Content, FileChange, Mode, Nature, Side};
use crate::error::Result;

/// A smaller edit costs little to read, so it is read even where a program is said to write the file.
const MIN_GENERATED_BYTES: usize = 16 << 10;

/// A binary file with one of these endings is code: compiled, packed, or source that was made to look like data.
const PROGRAM_ENDINGS: &str = "so dll dylib exe com sys o a lib ko elf jar war ear aar apk dex class pyc pyo pyd whl egg \
    wasm node beam phar gem nupkg deb rpm msi appimage py js mjs cjs rb php pl sh bash ps1 bat cmd lua c h cpp go rs java \
    jsx tsx vue svelte html htm sql yml yaml";

/// From the most to the least review.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Treatment {
    HighRisk,
    Standard,
    Generated,
    Exempt,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Class {
    /// Reviewers get every changed byte, or a form that loses nothing of meaning.
    Read,
    /// They are told what it is and how it changed, and a quorum must answer.
    Described(Omission),
    /// No model can judge it. It passes when a person waives that content.
    Opaque(Omission),
    Exempt,
}

/// Why a file is listed as unreviewed.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Omission {
    Exempt,
    Binary,
    LfsPointer,
    Submodule,
    Generated,
    Withheld,
    Program,
    TooLarge,
    /// A file that is too large to read, and is only moved or deleted.
    Large,
    NoQuorum,
}

impl Policy<'_> {
    pub fn treatment(&self, path: &str) -> Result<Treatment> {
        let mut treatment = self.listed_treatment(path);
        if treatment == Treatment::Standard && self.is_marked_generated(path)? {
            treatment = Treatment::Generated;
        }
        Ok(if treatment > Treatment::Standard && self.is_policy(path)? {
            Treatment::Standard
        } else {
            treatment
        })
    }

    /// A file cannot escape its review by moving, so the stricter of its two paths counts.
    pub fn is_high_risk(&self, file: &FileChange) -> bool {
        file.paths().any(|path| self.listed_treatment(path) == Treatment::HighRisk)
    }

    /// The least severity that blocks.
    pub fn least_serious(&self, is_high_risk: bool) -> Severity {
        if is_high_risk { self.settings.serious.min(Severity::Medium) } else { self.settings.serious }
    }

    pub fn class(&self, file: &FileChange) -> Result<Class> {
        let side = file.new.as_ref().or(file.old.as_ref()).expect("a change has a side");
        let nature = nature(&file.path, side);
        let is_large =
            file.edited_bytes() > MIN_GENERATED_BYTES || matches!(side.content, Content::TooLarge(_));
        let mut treatment = Treatment::Exempt;
        for path in file.paths() {
            let mut own = self.listed_treatment(path);
            // The rest takes reading from the settled commit, and can matter only for such text.
            if nature == Nature::Text && (is_large || own == Treatment::Exempt) {
                own = self.treatment(path)?;
            }
            treatment = treatment.min(own);
        }
        if treatment == Treatment::Exempt && may_be_exempt(&file.path, side, nature) {
            return Ok(Class::Exempt);
        }
        let is_generated = treatment == Treatment::Generated;
        Ok(match (&side.content, nature) {
            (Content::Withheld, _) => Class::Described(Omission::Withheld),
            (Content::Text(_), _) if is_generated && is_large => Class::Described(Omission::Generated),
            (Content::Text(_), _) => Class::Read,
            (Content::Submodule, _) => Class::Described(Omission::Submodule),
            (_, Nature::Text) if is_generated => Class::Described(Omission::Generated),
            (_, Nature::Text) if brings_content(file, nature) => Class::Opaque(Omission::TooLarge),
            (_, Nature::Text) => Class::Described(Omission::Large),
            (_, Nature::Program) if brings_content(file, nature) => Class::Opaque(Omission::Program),
            (Content::LfsPointer(_), _) => Class::Described(Omission::LfsPointer),
            (Content::Binary(_) | Content::TooLarge(_), _) => Class::Described(Omission::Binary),
        })
    }

    fn listed_treatment(&self, path: &str) -> Treatment {
        if self.settings.high_risk.matches_path(path) {
            Treatment::HighRisk
        } else if self.settings.exempt.matches_path(path) {
            Treatment::Exempt
        } else if self.settings.generated.matches_path(path) {
            Treatment::Generated
        } else {
            Treatment::Standard
        }
    }
}

fn nature(path: &str, side: &Side) -> Nature {
    let by_content = match &side.content {
        Content::Text(_) => Nature::Text,
        Content::Binary(bytes) => Nature::of_binary(bytes),
        Content::TooLarge(nature) => *nature,
        Content::LfsPointer(_) => Nature::Data,
        Content::Submodule | Content::Withheld => return Nature::Data,
    };
    // `libz.so.1` is a library too.
    let name = path.rsplit('/').next().unwrap_or(path).to_lowercase();
    let ending = name.split('.').skip(1).filter(|part| part.parse::<u32>().is_err()).last();
    let is_named_so =
        ending.is_some_and(|ending| PROGRAM_ENDINGS.split_whitespace().any(|known| known == ending));
    // Pictures often come with the executable bit, from file systems that have no other.
    let is_executable = side.mode == Mode::Executable && !has_image_name(path);
    if by_content == Nature::Data && (is_named_so || is_executable) { Nature::Program } else { by_content }
}

/// Images and fonts are exempt for what they are, so a script or a program with such a name is not.
/// Any other exempt path is the project's own choice, but for scripts and links that could run from there.
fn may_be_exempt(path: &str, side: &Side, nature: Nature) -> bool {
    match side.mode {
        Mode::Link | Mode::Submodule => false,
        _ if has_image_name(path) => nature == Nature::Data,
        Mode::Executable => nature != Nature::Text,
        Mode::File => true,
    }
}

fn has_image_name(path: &str) -> bool {
    static NAMES: std::sync::LazyLock<Globs> =
        std::sync::LazyLock::new(|| Globs::built_in(&[IMAGES_AND_FONTS]));
    NAMES.matches_path(path)
}

/// False if the file is only deleted, or only moved and no more of a program than it was.
fn brings_content(file: &FileChange, now: Nature) -> bool {
    match (&file.old, &file.new) {
        (_, None) => false,
        (None, Some(_)) => true,
        (Some(old), Some(new)) => {
            old.id != new.id || nature(file.renamed_from.as_ref().unwrap_or(&file.path), old) != now
        }
    }
}

impl Omission {
    pub fn describe(self) -> &'static str {
        match self {
            Self::Exempt => "exempt",
            Self::Binary => "binary",
            Self::LfsPointer => "LFS pointer",
            Self::Submodule => "submodule",
            Self::Generated => "generated",
            Self::Withheld => "withheld",
            Self::Program => "a compiled program or library",
            Self::TooLarge => "too large to read",
            Self::Large => "large, and only moved or deleted",
            Self::NoQuorum => "too few models answered",
        }
    }
}
