//! The type of each op's results. Generated code omits the checks that these make needless, so they must hold.

use remold_runtime::Tag;

use super::{Builder, Id, Kinds, Op, Precision, WriteMode};

const fn only(tag: Tag) -> Kinds {
    Kinds::of(&[tag])
}

/// The kinds of what a container holds, and absent.
pub(super) fn parts(container: Kinds) -> Kinds {
    if container.overlaps(Kinds::DRAFT) { Kinds::ANY } else { Kinds::SEALED }
}

/// `then`, if `kinds` has any of `wanted`.
pub(super) fn given(kinds: Kinds, wanted: Kinds, then: Kinds) -> Kinds {
    if kinds.overlaps(wanted) { then } else { Kinds::NONE }
}

/// The drafts that stand in for containers of these kinds.
pub(super) fn drafted(kinds: Kinds) -> Kinds {
    given(kinds, Kinds::ARRAY, only(Tag::DraftArray)) | given(kinds, Kinds::OBJECT, only(Tag::DraftObject))
}

impl Builder {
    /// For an op without regions. It uses no fact of the enclosing branches, so the op may be moved out of them.
    pub(super) fn result_kinds(&self, op: &Op, arguments: &[Id]) -> Vec<Kinds> {
        let kinds = |position: usize| self.values.kinds(arguments[position]);
        vec![match op {
            Op::Pick(names) => return vec![parts(kinds(0)); names.len()],
            Op::Member | Op::Element => parts(kinds(0)),
            Op::Count => Kinds::INDEX | given(kinds(0), !Kinds::CONTAINER, Kinds::ABSENT),
            Op::Is(_) | Op::IsEmpty | Op::Not | Op::And | Op::Or | Op::Compare(_) => Kinds::FLAG,
            Op::Select => {
                let narrowed = |position: usize, holds: bool| match self.tested(arguments[0]) {
                    Some((id, tested)) if id == arguments[position] => {
                        kinds(position) & if holds { tested } else { !tested }
                    }
                    _ => kinds(position),
                };
                narrowed(1, true) | narrowed(2, false)
            }
            Op::Arithmetic(_, Precision::Widening) => Kinds::of(&[Tag::Absent, Tag::Integer, Tag::Float]),
            Op::Arithmetic(_, Precision::Checked) => Kinds::of(&[Tag::Absent, Tag::Integer, Tag::Double]),
            Op::Arithmetic(_, Precision::Double) => Kinds::of(&[Tag::Absent, Tag::Double]),
            Op::Call(builtin) => builtin.returns,
            Op::Invoke(_) => Kinds::SEALED,
            Op::Array { draft } => only(if *draft { Tag::DraftArray } else { Tag::Array }),
            Op::Object { draft, .. } => only(if *draft { Tag::DraftObject } else { Tag::Object }),
            Op::Assume(known) => kinds(0) & *known,
            Op::Pack => only(Tag::Array),
            Op::Write(mode) => self.written_kinds(*mode, kinds(0), kinds(1), &arguments[2..]),
            Op::Remove => kinds(0) | drafted(kinds(0) & Kinds::OBJECT),
            Op::Seal(_) => {
                let built = |draft, sealed| given(kinds(0), only(draft), only(sealed));
                kinds(0) & Kinds::SEALED
                    | built(Tag::DraftArray, Tag::Array)
                    | built(Tag::DraftObject, Tag::Object)
            }
            Op::Successor => Kinds::INDEX,
            Op::CloseText(tag) => only(*tag),
            Op::Emit(_) | Op::Print { .. } | Op::OpenText | Op::TrimComma | Op::Route(_) => {
                return Vec::new();
            }
            Op::Guard | Op::GuardKeys | Op::Unlikely => return Vec::new(),
            Op::If | Op::Switch(_) | Op::ForEach | Op::Map | Op::Unpack => {
                unreachable!("{op:?} is typed by its maker")
            }
        }]
    }

    fn written_kinds(&self, mode: WriteMode, target: Kinds, value: Kinds, path: &[Id]) -> Kinds {
        let always_usable = |segment: &Id| self.values.kinds(*segment).within(Kinds::STRING | Kinds::TRUE);
        let happens = !value.overlaps(Kinds::ABSENT) && path.iter().all(always_usable);
        let kept = if happens { target & !Kinds::NULLISH } else { target };
        kept | match path.first().map(|first| self.values.kinds(*first)) {
            Some(first) => {
                given(first, Kinds::STRING, only(Tag::DraftObject))
                    | given(first, Kinds::INDEX | Kinds::TRUE, only(Tag::DraftArray))
            }
            None if mode == WriteMode::Collide => {
                value | given(target, !Kinds::NULLISH, only(Tag::DraftArray))
            }
            None => value,
        }
    }
}
