//! Warns where a chain may lean on the way that Java's JOLT shares storage between copies.
//!
//! There, an edit inside one copy of a container shows in the other. Here it never does. The analysis follows pairs
//! of places that hold the same value from step to step; it affects warnings only.

use foldhash::HashMap;

use super::path::{Path, Segment};
use crate::diagnostic::{Problem, Span};
use crate::ir::Name;

/// Keeps the work linear in the spec.
const MAX_PAIRS: usize = 256;

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Step {
    Name(Name),
    /// A key that only the data decides, told apart by where the spec has it.
    Each(Span),
}

pub type Place = Vec<Step>;

pub fn place_of(path: &Path) -> impl Iterator<Item = Step> {
    path.segments.iter().map(|segment| match (segment, segment.literal()) {
        (Segment::Index(index), _) => Step::Name(index.to_string().into()),
        (_, Some(name)) => Step::Name(name.clone()),
        _ => Step::Each(path.span),
    })
}

/// Whether one place may be, or be inside, the other.
fn overlap(left: &[Step], right: &[Step]) -> bool {
    left.iter()
        .zip(right)
        .all(|steps| !matches!(steps, (Step::Name(left), Step::Name(right)) if left != right))
}

/// One write of a shift.
pub struct Move {
    pub from: Place,
    pub to: Place,
    /// Whether it writes one value for each match of a wildcard that the value is not below.
    pub repeats: bool,
}

impl Move {
    /// Where what was at `place` ends up, given that the two overlap.
    fn destination(&self, place: &[Step]) -> Place {
        // Where the output path repeats a wildcard's key, `place` tells what that key is.
        let known =
            |step: &Step| self.from.iter().zip(place).find(|(from, _)| *from == step).map(|(_, key)| key);
        let to =
            self.to.iter().map(|step| known(step).filter(|_| matches!(step, Step::Each(_))).unwrap_or(step));
        to.chain(place.iter().skip(self.from.len())).cloned().collect()
    }
}

#[derive(Default)]
pub struct Aliases {
    pairs: Vec<[Place; 2]>,
    /// Those of the shift being lowered.
    pub moves: Vec<Move>,
}

impl Aliases {
    pub fn copy(&mut self, from: Place, to: Place) {
        if self.pairs.len() < MAX_PAIRS && !from.starts_with(&to) {
            self.pairs.push([from, to]);
        }
    }

    pub fn remove(&mut self, place: &[Step]) {
        self.pairs.retain(|pair| !pair.iter().any(|half| half.starts_with(place)));
    }

    pub fn finish_shift(&mut self) {
        let moves = std::mem::take(&mut self.moves);
        let moved =
            |place: &Place| Some(moves.iter().find(|it| overlap(&it.from, place))?.destination(place));
        let mut pairs: Vec<_> =
            self.pairs.iter().filter_map(|[left, right]| Some([moved(left)?, moved(right)?])).collect();
        let mut first_from = HashMap::default();
        for (position, it) in moves.iter().enumerate() {
            first_from.entry(&it.from[..]).or_insert(position);
        }
        for (position, it) in moves.iter().enumerate() {
            let enclosing =
                (0..=it.from.len()).filter_map(|length| first_from.get(&it.from[..length]).copied());
            let twin = enclosing.into_iter().find(|other| *other != position || it.repeats);
            pairs.extend(twin.map(|twin| [moves[twin].destination(&it.from), it.to.clone()]));
        }
        pairs.truncate(MAX_PAIRS);
        self.pairs = pairs;
    }

    /// The warning for the rule at `span`, which changes `place`. Each pair gives one at most.
    pub fn edit(&mut self, place: &[Step], span: Span) -> Option<Problem> {
        let encloses = |half: &Place| half.len() < place.len() && overlap(half, place);
        let position = self.pairs.iter().position(|pair| pair.iter().any(encloses))?;
        let mut pair = self.pairs.remove(position);
        pair.sort_by_key(|half| !encloses(half));
        let [edited, other] = pair.map(|half| describe(&half));
        let copies = if edited == other { "each other copy".into() } else { format!("the copy at {other}") };
        Some(
            Problem::new(span, format!("this edits inside {edited}, and leaves {copies} as it was")).help(
                "in Java's JOLT copies share storage and change together; for that, edit before copying",
            ),
        )
    }
}

fn describe(place: &[Step]) -> String {
    let names = place.iter().map(|step| if let Step::Name(name) = step { name } else { "*" });
    if place.is_empty() { "the root".into() } else { format!("`{}`", names.collect::<Vec<_>>().join(".")) }
}
