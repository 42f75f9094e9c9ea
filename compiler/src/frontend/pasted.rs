//! Characters that a web page or a word processor puts in place of plain ones, and that look just like them.

use crate::diagnostic::Problem;

/// What to say of `character`, if it is one of them.
pub(super) fn help(character: char) -> Option<&'static str> {
    match character {
        '“' | '”' | '„' | '‘' | '’' => {
            Some("this is a curly quote, as pasted text has them; type a straight one")
        }
        _ if is_invisible(character) => {
            Some("this only looks like a space, or like nothing; delete it or type a space")
        }
        _ => None,
    }
}

fn is_invisible(character: char) -> bool {
    matches!(character, '\u{200b}' | '\u{2060}') || character.is_whitespace() && !character.is_ascii()
}

/// Names the real cause of an error that points at such a character in `source`.
pub(super) fn explain(problem: Problem, source: &str) -> Problem {
    let first = source.get(problem.span().start as usize..).and_then(|rest| rest.chars().next());
    first.and_then(help).into_iter().fold(problem, Problem::help)
}
