//! The flags of `java.util.regex.Pattern`, by constant name and by inline letter.

use crate::pattern::PatternError;

/// A set of matching options.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Flags(u16);

impl Flags {
    pub const NONE: Self = Self(0);
    pub const UNIX_LINES: Self = Self(1);
    pub const CASE_INSENSITIVE: Self = Self(1 << 1);
    pub const COMMENTS: Self = Self(1 << 2);
    pub const MULTILINE: Self = Self(1 << 3);
    pub const LITERAL: Self = Self(1 << 4);
    pub const DOTALL: Self = Self(1 << 5);
    pub const UNICODE_CASE: Self = Self(1 << 6);
    pub const CANON_EQ: Self = Self(1 << 7);
    pub const UNICODE_CHARACTER_CLASS: Self = Self(1 << 8).with(Self::UNICODE_CASE);

    /// Reads the name of one of Java's constants, such as `DOTALL`.
    pub fn new(name: &str) -> Result<Self, PatternError> {
        Ok(match name {
            "UNIX_LINES" => Self::UNIX_LINES,
            "CASE_INSENSITIVE" => Self::CASE_INSENSITIVE,
            "COMMENTS" => Self::COMMENTS,
            "MULTILINE" => Self::MULTILINE,
            "LITERAL" => Self::LITERAL,
            "DOTALL" => Self::DOTALL,
            "UNICODE_CASE" => Self::UNICODE_CASE,
            "CANON_EQ" => Self::CANON_EQ,
            "UNICODE_CHARACTER_CLASS" => Self::UNICODE_CHARACTER_CLASS,
            _ => {
                return Err(PatternError::bad_pattern("regex flag", name, "there is no such flag")
                    .with_help(
                        "use CASE_INSENSITIVE, MULTILINE, DOTALL, LITERAL, COMMENTS, UNICODE_CASE, \
                     UNICODE_CHARACTER_CLASS, UNIX_LINES or CANON_EQ",
                    ));
            }
        })
    }

    /// Reads a letter as written in `(?i)`.
    pub fn from_letter(letter: char) -> Option<Self> {
        Some(match letter {
            'd' => Self::UNIX_LINES,
            'i' => Self::CASE_INSENSITIVE,
            'x' => Self::COMMENTS,
            'm' => Self::MULTILINE,
            's' => Self::DOTALL,
            'u' => Self::UNICODE_CASE,
            'c' => Self::CANON_EQ,
            'U' => Self::UNICODE_CHARACTER_CLASS,
            _ => return None,
        })
    }

    pub const fn with(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub(super) fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    pub(super) fn has(self, other: Self) -> bool {
        self.0 & other.0 == other.0
    }
}
