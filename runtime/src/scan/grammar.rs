//! Checks compact JSON, 256 bytes at a time, with no branch but on backslashes.
//!
//! The text comes as eight bit planes, so every class of byte is a few logical operations, and every rule about
//! neighbours is a shift. What cannot be decided locally is whether a piece of text is in the right kind of
//! container. So each bracket gets two notes on the text since the bracket before it:
//!
//! ```text
//! text            {"a":[1,2],"b":3}
//! tokens          1....1.1.11.....1
//! had a member    .....1..........1     wrong in an array
//! had an element  1........1.......     wrong in an object
//! ```
//!
//! Plain decimal numbers, the common escapes and most of UTF-8 are settled here. The rest is marked for a closer look.

use super::escapes::Escapes;
use super::mask::Group;

/// What a group leaves to the next.
pub(super) struct Grammar<G> {
    escapes: Escapes<G>,
    /// Whether the last group ended in a backslash, or in a string that has one.
    is_escaping: bool,
    escaped_string: u64,
    inside: u64,
    value: G,
    opener: G,
    closer: G,
    scalar: G,
    minus: G,
    dot: G,
    leading_zero: G,
    member: u64,
    fraction: u64,
    notes: [u64; 2],
    is_ascii: bool,
    lead_byte: G,
    third_byte: G,
    /// Whether the text is invalid.
    pub wrong: G,
    /// Whether its UTF-8 is anything but the plainest sequences of two and three bytes.
    pub doubtful: G,
}

/// A group between the two passes over it.
#[derive(Clone, Copy)]
pub(super) struct Text<G> {
    planes: [G; 8],
    quotes: G,
    /// The text but for its strings, each of which leaves its closing quote.
    outside: G,
}

pub(super) struct Findings<G> {
    pub tokens: G,
    pub brackets: G,
    /// The brackets before which the text is wrong in an array, and wrong in an object.
    pub misplaced: [G; 2],
    /// A place in each scalar that is not a plain number.
    pub unusual: G,
}

/// Bit *k* of every byte.
#[derive(Clone, Copy)]
struct Planes<G>([G; 8]);

impl<G: Group> Planes<G> {
    #[inline(always)]
    fn bit(self, position: usize, byte: u8) -> G {
        if byte >> position & 1 == 1 { self.0[position] } else { !self.0[position] }
    }

    /// The bytes that agree with `byte` in two bits. The compiler shares these, and the nibbles, between classes.
    #[inline(always)]
    fn pair(self, low: usize, byte: u8) -> G {
        self.bit(low + 1, byte) & self.bit(low, byte)
    }

    #[inline(always)]
    fn nibble(self, low: usize, byte: u8) -> G {
        self.pair(low + 2, byte) & self.pair(low, byte)
    }

    #[inline(always)]
    fn equal(self, byte: u8) -> G {
        self.nibble(4, byte) & self.nibble(0, byte)
    }
}

impl<G: Group> Grammar<G> {
    #[inline(always)]
    pub(super) fn new() -> Self {
        let none = G::splat(0);
        Self {
            escapes: Escapes::new(),
            is_escaping: false,
            escaped_string: 0,
            inside: 0,
            value: none,
            opener: none,
            closer: none,
            scalar: none,
            minus: none,
            dot: none,
            leading_zero: none,
            member: 0,
            fraction: 0,
            notes: [0; 2],
            is_ascii: true,
            lead_byte: none,
            third_byte: none,
            wrong: none,
            doubtful: none,
        }
    }

    /// Checks the characters, and finds the strings. `on_escapes` gets the unusual escapes, and the closing quotes
    /// of the strings that have any escape.
    #[inline(always)]
    pub(super) fn read(&mut self, planes: [G; 8], valid: G, on_escapes: impl FnOnce(G, G)) -> Text<G> {
        let bytes = Planes(planes);
        self.is_ascii = self.is_ascii && !(planes[7] & valid).any();
        if !self.is_ascii {
            self.check_encoding(bytes, valid);
        }
        self.wrong = self.wrong | bytes.pair(6, 0) & !planes[5] & valid;
        let (quotes, inside) = self.strings(bytes, valid, on_escapes);
        Text { planes, quotes: quotes & valid, outside: !inside & valid }
    }

    #[inline(always)]
    pub(super) fn check(&mut self, text: &Text<G>) -> Findings<G> {
        let (planes, bytes) = (text.planes, Planes(text.planes));
        let (opening_quotes, closing_quotes) = (text.quotes & !text.outside, text.quotes & text.outside);
        let outside = text.outside & !text.quotes;

        // `[` and `]` differ from `{` and `}` in bit 5 alone.
        let bracket_row = !planes[7] & planes[6] & planes[4] & outside;
        let (openers, closers) = (bracket_row & bytes.nibble(0, b'{'), bracket_row & bytes.nibble(0, b'}'));
        let (commas, colons) = (bytes.equal(b',') & outside, bytes.equal(b':') & outside);
        let brackets = openers | closers;
        let tokens = brackets | commas;
        let scalars = outside & !(tokens | colons);

        let after_value = (closing_quotes | closers | scalars).after(&mut self.value);
        let (after_closer, after_scalar) = (closers.after(&mut self.closer), scalars.after(&mut self.scalar));
        let empty_closers = closers & openers.after(&mut self.opener);
        let scalar_starts = scalars & !after_scalar;
        // A colon carries a bit to the next token, and a second one on the way stays set.
        let after_member = (!tokens).carry_through(colons, &mut self.member);
        let wrong = (opening_quotes | openers | scalar_starts) & after_value
            | (commas | colons | closers ^ empty_closers) & !after_value
            | colons & (after_closer | after_scalar | after_member);
        self.wrong = self.wrong | wrong;

        let telling = tokens & !(after_closer | empty_closers);
        let members = telling & after_member | closers & planes[5];
        let elements = telling & !after_member | closers & !planes[5];
        let misplaced = [
            members | (!brackets).carry_through(members & commas, &mut self.notes[0]),
            elements | (!brackets).carry_through(elements & commas, &mut self.notes[1]),
        ];
        Findings { tokens, brackets, misplaced, unusual: self.numbers(bytes, scalars, after_scalar) }
    }

    /// The quotes that delimit strings, and each string up to but without its closing quote.
    #[inline(always)]
    fn strings(&mut self, bytes: Planes<G>, valid: G, on_escapes: impl FnOnce(G, G)) -> (G, G) {
        let (quotes, backslashes) = (bytes.equal(b'"'), bytes.equal(b'\\') & valid);
        if !(backslashes.any() | self.is_escaping) {
            return (quotes, quotes.parity(&mut self.inside));
        }
        let escaped = self.escapes.escaped(backslashes);
        let usual = quotes | backslashes | bytes.equal(b'n') | bytes.equal(b'r') | bytes.equal(b't');
        let quotes = quotes & !escaped;
        let inside = quotes.parity(&mut self.inside);
        let closing_quotes = inside.carry_through(backslashes & inside, &mut self.escaped_string) & !inside;
        self.is_escaping = self.escaped_string | backslashes.words()[3] >> 63 != 0;
        on_escapes(escaped & !usual & valid, closing_quotes & valid);
        (quotes, inside)
    }

    /// Returns the places at which a scalar departs from `-12.50`'s form.
    #[inline(always)]
    fn numbers(&mut self, bytes: Planes<G>, scalars: G, after_scalar: G) -> G {
        // What follows a text that is cut short may be digits too.
        let digits = bytes.nibble(4, b'0') & !(bytes.0[3] & (bytes.0[2] | bytes.0[1])) & scalars;
        let (minuses, dots) = (bytes.equal(b'-') & scalars, bytes.equal(b'.') & scalars);
        let after_minus = minuses.after(&mut self.minus);
        self.wrong = self.wrong | (after_minus | dots.after(&mut self.dot)) & !digits;
        let leading_zeros = (scalars & !after_scalar | after_minus) & bytes.equal(b'0');
        scalars & !(digits | minuses | dots)
            | minuses & after_scalar
            | dots & (!after_scalar | scalars.carry_through(dots, &mut self.fraction))
            | leading_zeros.after(&mut self.leading_zero) & digits
    }

    #[inline(always)]
    fn check_encoding(&mut self, bytes: Planes<G>, valid: G) {
        let (leads, continuations) = (bytes.pair(6, 0xC0), bytes.pair(6, 0x80));
        let expected = (leads | (leads & bytes.0[5]).after(&mut self.third_byte)).after(&mut self.lead_byte);
        // After these, only some continuations are valid, or none, or three follow.
        let special = bytes.nibble(4, 0xF0)
            | bytes.equal(0xE0)
            | bytes.equal(0xED)
            | bytes.nibble(4, 0xC0) & bytes.pair(2, 0) & !bytes.0[1];
        self.doubtful = self.doubtful | (special | expected ^ continuations) & valid;
    }
}
