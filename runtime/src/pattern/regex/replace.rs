//! Replacing every match, with plain text or with a template that names groups.

use super::{Groups, Regex, Search};
use crate::pattern::PatternError;
use crate::pattern::error::Excerpt;
use crate::{Heap, TextBuilder};

/// What a replacement found, for the languages that refuse an empty match.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Replaced {
    pub matches: usize,
    pub empty_matches: usize,
}

impl Regex {
    /// Appends `text` to `output` with every match replaced, like `Matcher.replaceAll`. In `template`,
    /// `$1` and `${name}` are groups and a backslash quotes the next character. As in Java, a faulty
    /// template is an error only once something matches.
    pub fn replace_all(
        &self,
        heap: &Heap,
        text: &str,
        template: &str,
        output: &mut TextBuilder,
    ) -> Result<Replaced, PatternError> {
        if find_special(template).is_none() {
            return self.replace_all_literally(heap, text, template, output);
        }
        let mut groups = Groups::new(self.group_count);
        self.replace_with(heap, text, Some(&mut groups), template, output)
    }

    /// Appends `text` to `output` with `replacement`, as it stands, in place of every match.
    pub fn replace_all_literally(
        &self,
        heap: &Heap,
        text: &str,
        replacement: &str,
        output: &mut TextBuilder,
    ) -> Result<Replaced, PatternError> {
        self.replace_with(heap, text, None, replacement, output)
    }

    /// `replacement` is a template if there is room for `groups`.
    #[inline]
    fn replace_with(
        &self,
        heap: &Heap,
        text: &str,
        mut groups: Option<&mut Groups>,
        replacement: &str,
        output: &mut TextBuilder,
    ) -> Result<Replaced, PatternError> {
        let mut search = Search::new(self, heap, text);
        let mut replaced = Replaced::default();
        let mut copied = 0;
        while let Some(found) = search.next(groups.as_deref_mut())? {
            output.push_str(&text[copied..found.start]);
            match &groups {
                Some(groups) => self
                    .expand(replacement, groups, text, output)
                    .map_err(|reason| bad_template(replacement, &reason))?,
                None => output.push_str(replacement),
            }
            replaced.matches += 1;
            replaced.empty_matches += usize::from(found.is_empty());
            copied = found.end;
        }
        output.push_str(&text[copied..]);
        Ok(replaced)
    }

    fn expand(
        &self,
        mut template: &str,
        groups: &Groups,
        text: &str,
        output: &mut TextBuilder,
    ) -> Result<(), String> {
        while let Some(index) = find_special(template) {
            output.push_str(&template[..index]);
            let rest = &template[index + 1..];
            let length = if template.as_bytes()[index] == b'$' {
                let (number, length) = self.group_reference(rest)?;
                output.push_str(groups.get(number, text).unwrap_or(""));
                length
            } else {
                let quoted = rest.chars().next().ok_or("it ends in a backslash")?;
                output.push(quoted);
                quoted.len_utf8()
            };
            template = &rest[length..];
        }
        output.push_str(template);
        Ok(())
    }

    /// Reads what follows a `$`, giving the group's number and the bytes read.
    fn group_reference(&self, rest: &str) -> Result<(usize, usize), String> {
        if let Some(braced) = rest.strip_prefix('{') {
            let (name, _) = braced.split_once('}').ok_or("`${` is never closed")?;
            return match self.named_groups.binary_search_by(|(known, _)| known.as_str().cmp(name)) {
                Ok(index) => Ok((self.named_groups[index].1, name.len() + 2)),
                Err(_) => Err(format!("the regex has no group named {}", Excerpt(name))),
            };
        }
        // Digits count only while they name a group: with two groups, `$12` is group 1 and a `2`.
        let (mut number, mut length) = (0, 0);
        for digit in rest.bytes().take_while(u8::is_ascii_digit) {
            let longer = number * 10 + usize::from(digit - b'0');
            match (longer <= self.group_count, length) {
                (true, _) => (number, length) = (longer, length + 1),
                (false, 0) => return Err(format!("the regex has no group {longer}")),
                (false, _) => break,
            }
        }
        if length == 0 {
            Err("`$` needs a group number or `{name}` after it".into())
        } else {
            Ok((number, length))
        }
    }
}

fn find_special(template: &str) -> Option<usize> {
    template.bytes().position(|byte| matches!(byte, b'$' | b'\\'))
}

fn bad_template(template: &str, reason: &str) -> PatternError {
    PatternError::bad_pattern("replacement", template, reason)
        .with_help(r"write `\$` for a dollar sign and `\\` for a backslash")
}
