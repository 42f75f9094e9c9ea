//! `[]` in the middle of a path, as in `rows[].name`.
//!
//! In JOLT each such write appends an element of its own, which is seldom what was meant, so siblings that do it get
//! a warning. With [`JoltAppend::PerMatch`] the first write under a wildcard's match claims the next index, and the
//! others reuse it. Claims are kept by the array's path, which may depend on the data.

use foldhash::HashMap;
use remold_runtime::builtins::core;

use super::Shift;
use super::syntax::{Action, Body};
use crate::JoltAppend;
use crate::diagnostic::{Problem, Span};
use crate::frontend::jolt::path::{Path, Segment, normal_form};
use crate::frontend::jolt::walk::Walk;
use crate::ir::{Constant, Control, Id, Kinds, WriteMode};

/// The arrays in which one wildcard's match shares an element.
pub struct Claims {
    /// By the normal form of the array's path, the rest of the first path into it.
    arrays: HashMap<String, String>,
    /// Where among the carried values the claimed indexes are.
    position: usize,
}

fn inner_appends(path: &Path) -> impl Iterator<Item = (usize, Span)> {
    let inner = &path.segments[..path.segments.len().saturating_sub(1)];
    inner.iter().enumerate().filter_map(|(position, segment)| match segment {
        Segment::Append(span) => Some((position, *span)),
        _ => None,
    })
}

impl Walk<'_> {
    /// Starts on the match of a wildcard. If its writes share elements, it carries one more value.
    pub(super) fn open_claims(&mut self, body: &Body) -> Option<Claims> {
        let mut arrays = HashMap::default();
        self.find_appends(body, 0, &mut arrays);
        (self.append == JoltAppend::PerMatch && !arrays.is_empty()).then(|| {
            self.carried.push(Id::ABSENT);
            Claims { arrays, position: self.carried.len() - 1 }
        })
    }

    /// Looks no further than the next wildcard.
    fn find_appends(&mut self, body: &Body, level: usize, arrays: &mut HashMap<String, String>) {
        let paths = match &body.action {
            Action::Write(paths) => paths,
            Action::Descend(children) => {
                let mut rules: Vec<_> = children.iter().filter(|rule| !rule.key.is_wildcard()).collect();
                rules.dedup_by_key(|rule| &raw const *rule.body);
                return rules.iter().for_each(|rule| self.find_appends(&rule.body, level + 1, arrays));
            }
        };
        for path in paths {
            for (position, span) in inner_appends(path) {
                let rest = normal_form(&path.segments[position..]);
                let first = arrays.entry(normal_form(&path.segments[..position])).or_insert(rest.clone());
                if *first != rest && level > 0 && self.append == JoltAppend::PerWrite {
                    let message =
                        "`[]` appends on every write, so this and its sibling land in separate elements";
                    self.session.warn(Problem::new(span, message).help(format!(
                        "for one element per match, write `[&{level}]` (under an object, `[#{}]`) in place of \
                         each `[]`, or pass `--jolt-append per-match`",
                        level + 1
                    )));
                }
            }
        }
    }

    /// Replaces each shared `[]` among the `segments` of `path` by the index that its match has claimed.
    pub(super) fn claim_elements(&mut self, shift: &Shift, path: &Path, segments: &mut [Id]) {
        for (position, _) in inner_appends(path) {
            let array = normal_form(&path.segments[..position]);
            let Some(claims) = shift.claims.iter().find(|claims| claims.arrays.contains_key(&array)) else {
                continue;
            };
            // The length comes first, so that no claim's path runs through another's index.
            let mut claim = vec![self.ir().constant(&*position.to_string())];
            claim.extend(
                segments[..position].iter().map(|segment| self.ir().call(&core::TO_KEY, &[*segment])),
            );
            let (output, claimed) = (self.carried[0], self.carried[claims.position]);
            let (array, earlier) = (self.read(output, &segments[..position]), self.read(claimed, &claim));
            let ir = self.ir();
            let (length, zero) = (ir.count(array), ir.constant(Constant::Integer(0)));
            let next = ir.keep(length, Kinds::INDEX, zero);
            segments[position] = ir.keep(earlier, Kinds::INDEX, next);
            self.carried[claims.position] =
                self.ir().write(claimed, &claim, WriteMode::Set, segments[position]);
        }
    }
}
