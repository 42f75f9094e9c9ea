//! Sets of characters: `[...]`, the shorthands such as `\d`, and the names in `\p{...}`.

use regex_syntax::hir::{Class, ClassUnicode, ClassUnicodeRange, HirKind};

use super::Flags;
use super::escape::Escape;
use super::translate::Translator;
use crate::pattern::PatternError;

/// Each POSIX name with its ASCII meaning and its Unicode meaning.
const POSIX: [(&str, &str, &str); 13] = [
    ("Lower", "a-z", r"\p{Lowercase}"),
    ("Upper", "A-Z", r"\p{Uppercase}"),
    ("ASCII", "[:ascii:]", "[:ascii:]"),
    ("Alpha", "[:alpha:]", r"\p{Alphabetic}"),
    ("Digit", "0-9", r"\d"),
    ("Alnum", "[:alnum:]", r"\p{Alphabetic}\d"),
    ("Punct", "[:punct:]", r"\pP"),
    ("Graph", "[:graph:]", r"^\s\p{Cc}\p{Cn}"),
    ("Print", "[:print:]", r"^\p{Zl}\p{Zp}\p{Cc}\p{Cn}"),
    ("Blank", "[:blank:]", r"\t\p{Zs}"),
    ("Cntrl", "[:cntrl:]", r"\p{Cc}"),
    ("XDigit", "[:xdigit:]", r"\d\p{Hex_Digit}"),
    ("Space", "[:space:]", r"\s"),
];

const JAVA_NAMES: [(&str, &str); 16] = [
    ("javaLowerCase", r"\p{Lowercase}"),
    ("javaUpperCase", r"\p{Uppercase}"),
    ("javaTitleCase", r"\p{Lt}"),
    ("javaAlphabetic", r"\p{Alphabetic}"),
    ("javaIdeographic", r"\p{Ideographic}"),
    ("javaDigit", r"\d"),
    ("javaDefined", r"^\p{Cn}"),
    ("javaLetter", r"\pL"),
    ("javaLetterOrDigit", r"\pL\d"),
    ("javaSpaceChar", r"\pZ"),
    ("javaWhitespace", r"\t-\r\x1c-\x1f[\pZ--[\xa0\u2007\u202f]]"),
    ("javaISOControl", r"\p{Cc}"),
    ("javaMirrored", r"\p{Bidi_Mirrored}"),
    ("LD", r"\pL\d"),
    ("L1", r"\x00-\xff"),
    ("all", r"\p{Any}"),
];

/// The Unicode blocks in common use; `regex-syntax` has no table of them.
const BLOCKS: [(&str, u32, u32); 20] = [
    ("basiclatin", 0, 0x7f),
    ("latin1supplement", 0x80, 0xff),
    ("latinextendeda", 0x100, 0x17f),
    ("latinextendedb", 0x180, 0x24f),
    ("combiningdiacriticalmarks", 0x300, 0x36f),
    ("greek", 0x370, 0x3ff),
    ("greekandcoptic", 0x370, 0x3ff),
    ("cyrillic", 0x400, 0x4ff),
    ("hebrew", 0x590, 0x5ff),
    ("arabic", 0x600, 0x6ff),
    ("devanagari", 0x900, 0x97f),
    ("thai", 0xe00, 0xe7f),
    ("latinextendedadditional", 0x1e00, 0x1eff),
    ("generalpunctuation", 0x2000, 0x206f),
    ("currencysymbols", 0x20a0, 0x20cf),
    ("hiragana", 0x3040, 0x309f),
    ("katakana", 0x30a0, 0x30ff),
    ("cjkunifiedideographs", 0x4e00, 0x9fff),
    ("hangulsyllables", 0xac00, 0xd7af),
    ("emoticons", 0x1f600, 0x1f64f),
];

impl Translator<'_> {
    /// Reads a class after its `[`. Union binds tighter than `&&`, and `^` negates the whole.
    pub(super) fn class(&mut self) -> Result<ClassUnicode, PatternError> {
        let negated = self.peek_raw(0) == Some('^') && self.eat('^');
        let mut operands: Vec<ClassUnicode> = Vec::new();
        let mut begins_operand = true;
        loop {
            let member = match self.next() {
                None => return Err(self.error("`[` is never closed")),
                Some(']') if !operands.is_empty() => break,
                Some('&') if self.eat('&') => {
                    begins_operand = true;
                    continue;
                }
                Some('[') => self.nested(Self::class)?,
                Some(first) => self.class_member(first)?,
            };
            match operands.last_mut() {
                Some(operand) if !begins_operand => operand.union(&member),
                _ => operands.push(member),
            }
            begins_operand = false;
        }
        let mut set = set_of(0, char::MAX.into());
        operands.iter().for_each(|operand| set.intersect(operand));
        if negated {
            set.negate();
        }
        Ok(set)
    }

    fn class_member(&mut self, first: char) -> Result<ClassUnicode, PatternError> {
        let low = match self.class_character(first)? {
            Escape::Character(code) => code,
            Escape::Set(set) => return Ok(set),
            _ => return Err(self.error("this escape cannot stand in a class")),
        };
        let mut high = low;
        if self.peek() == Some('-') && !matches!(self.peek_raw(1), Some('[' | ']') | None) {
            self.position += 1;
            high = match self.next().map(|last| self.class_character(last)).transpose()? {
                Some(Escape::Character(code)) if code >= low => code,
                _ => return Err(self.error("a range must run from a lower character to a higher one")),
            };
        }
        Ok(self.fold_case(set_of(low, high)))
    }

    fn class_character(&mut self, character: char) -> Result<Escape, PatternError> {
        if character == '\\' { self.escape() } else { Ok(Escape::Character(character.into())) }
    }

    /// Adds the other case of each letter, as far as the flags ask.
    pub(super) fn fold_case(&self, mut set: ClassUnicode) -> ClassUnicode {
        if self.flags.has(Flags::CASE_INSENSITIVE) {
            let scope = set_of(0, if self.flags.has(Flags::UNICODE_CASE) { char::MAX.into() } else { 0x7f });
            let mut folded = set.clone();
            folded.intersect(&scope);
            folded.case_fold_simple();
            folded.intersect(&scope);
            set.union(&folded);
        }
        set
    }
}

/// The code points from `low` to `high`, less the surrogates.
pub(super) fn set_of(low: u32, high: u32) -> ClassUnicode {
    let low = char::from_u32(low).unwrap_or('\u{e000}');
    let high = char::from_u32(high).unwrap_or('\u{d7ff}');
    ClassUnicode::new((low <= high).then(|| ClassUnicodeRange::new(low, high)))
}

pub(super) fn write_set(set: &ClassUnicode, output: &mut String) {
    let spell = |character: char| format!(r"\x{{{:x}}}", u32::from(character));
    match set.ranges() {
        [] => output.push_str(r"[^\x00-\x{10ffff}]"),
        [only] if only.start() == only.end() => output.push_str(&spell(only.start())),
        ranges => {
            output.push('[');
            output.extend(
                ranges.iter().map(|range| format!("{}-{}", spell(range.start()), spell(range.end()))),
            );
            output.push(']');
        }
    }
}

pub(super) fn shorthand(letter: char, unicode: bool) -> Option<ClassUnicode> {
    parse_set(match (letter, unicode) {
        ('d', false) => "0-9",
        ('d', true) => r"\d",
        ('s', false) => "[:space:]",
        ('s', true) => r"\s",
        ('w', false) => "[:word:]",
        ('w', true) => r"\w",
        ('h', _) => r"\t\u180e\p{Zs}",
        ('v', _) => r"\n-\r\x85\u2028\u2029",
        _ => return None,
    })
}

pub(super) fn property(name: &str, flags: Flags) -> Option<ClassUnicode> {
    if let Some(block) = ["In", "blk=", "block="].iter().find_map(|prefix| name.strip_prefix(prefix)) {
        let block = block.replace([' ', '_', '-'], "").to_ascii_lowercase();
        return BLOCKS.iter().find(|(known, ..)| *known == block).map(|&(_, low, high)| set_of(low, high));
    }
    let bare = name.strip_prefix("Is").unwrap_or(name);
    let prefixed = bare.len() < name.len();
    let unicode = prefixed || flags.has(Flags::UNICODE_CHARACTER_CLASS);
    let posix =
        POSIX.iter().find(|(known, ..)| *known == bare || unicode && known.eq_ignore_ascii_case(bare));
    let members = if let Some(&(_, ascii_members, unicode_members)) = posix {
        if unicode { unicode_members } else { ascii_members }
    } else if let Some(&(_, members)) = JAVA_NAMES.iter().find(|(known, _)| *known == bare) {
        members
    } else if prefixed || bare.len() <= 2 || bare.contains('=') {
        &format!(r"\p{{{bare}}}")
    } else {
        return None;
    };
    parse_set(match (flags.has(Flags::CASE_INSENSITIVE), members) {
        (true, "a-z" | "A-Z") => "a-zA-Z",
        (true, r"\p{Lu}" | r"\p{Ll}" | r"\p{Lt}") => r"\p{LC}",
        (true, r"\p{Lowercase}" | r"\p{Uppercase}") => r"\p{Cased}",
        _ => members,
    })
}

/// Reads the inside of a class in the syntax of `regex-syntax`, which has the Unicode tables.
fn parse_set(members: &str) -> Option<ClassUnicode> {
    match regex_syntax::parse(&format!("[{members}]")).ok()?.into_kind() {
        HirKind::Class(Class::Unicode(set)) => Some(set),
        HirKind::Literal(literal) => {
            let only = str::from_utf8(&literal.0).ok()?.chars().next()?;
            Some(set_of(only.into(), only.into()))
        }
        _ => None,
    }
}
