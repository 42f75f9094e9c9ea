//! Symbolic values, and the shapes that let them pass through branches, loops and tuples as flat lists of leaves.

use std::rc::Rc;

use foldhash::HashSet;
use remold_runtime::Tag;

use crate::ir::{Id, Kinds, Name};

/// A record that grows wider is built: each write and each join copies its list of members.
pub const MOST_MEMBERS: usize = 600;

/// A value that the fuser knows the structure of, down to opaque leaves.
#[derive(Clone, PartialEq)]
pub enum Tree<L> {
    Leaf(L),
    Record(Rc<Record<L>>),
    Rows(Rc<Rows<L>>),
}

pub type Symbol = Tree<Id>;
pub type Shape = Tree<Kinds>;

/// An object of `members` where `active` holds, and else `rest`.
///
/// Either way, each member is what a lookup of its name gives, and any other name is looked up in `rest`.
#[derive(Clone, PartialEq)]
pub struct Record<L> {
    pub active: L,
    pub rest: L,
    pub members: Vec<Member<L>>,
    /// Whether it may be an edit of `rest`: the members that `rest` has keep their places there, and others follow.
    pub edits: bool,
    /// It stands for an array of the members, whose names mean nothing.
    pub is_list: bool,
    /// Only writes made it, so it is active just where it has a member, and `active` need not be passed along.
    pub grown: bool,
}

#[derive(Clone, PartialEq)]
pub struct Member<L> {
    pub name: Name,
    pub value: Tree<L>,
    /// Whether it may have been removed from an edited object.
    pub removed: bool,
}

/// An array where `active` holds, and else `rest`. That is sealed, and no container where `active` holds.
#[derive(Clone, PartialEq)]
pub struct Rows<L> {
    pub active: L,
    pub rest: L,
    /// A real array, or absent while there are no rows. Unless the layout is a leaf, it holds tuples, and null for gaps.
    pub data: L,
    pub layout: Shape,
    /// The row that is being written, and its index. It is not in `data` yet.
    pub open: Option<(Id, Tree<L>)>,
    pub stage: Stage,
    /// As for a record: it is active just where it has a row.
    pub grown: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stage {
    Growing,
    /// Its loop has ended, so a later write at an index would likely meet an existing row.
    Filled,
    /// It may have several owners.
    Sealed,
}

impl<L> From<Record<L>> for Tree<L> {
    fn from(record: Record<L>) -> Self {
        Self::Record(Rc::new(record))
    }
}

impl<L> From<Rows<L>> for Tree<L> {
    fn from(rows: Rows<L>) -> Self {
        Self::Rows(Rc::new(rows))
    }
}

impl Record<Id> {
    pub fn of(members: Vec<(Name, Symbol)>, is_list: bool) -> Self {
        let members =
            members.into_iter().map(|(name, value)| Member { name, value, removed: false }).collect();
        Self { active: Id::TRUE, rest: Id::ABSENT, members, edits: false, is_list, grown: false }
    }

    pub fn inactive(rest: Id) -> Self {
        Self { active: Id::FALSE, rest, ..Self::of(Vec::new(), false) }
    }
}

impl<L> Record<L> {
    pub fn position(&self, name: &str) -> Option<usize> {
        self.members.iter().position(|member| *member.name == *name)
    }
}

impl<L: Clone> Record<L> {
    pub fn with_values(&self, mut change: impl FnMut(&Member<L>) -> Tree<L>) -> Self {
        let members = self.members.iter().map(|member| Member {
            value: change(member),
            name: member.name.clone(),
            ..*member
        });
        Self { members: members.collect(), active: self.active.clone(), rest: self.rest.clone(), ..*self }
    }
}

impl Rows<Id> {
    pub fn empty(active: Id, rest: Id) -> Self {
        Self {
            active,
            rest,
            data: Id::ABSENT,
            layout: Tree::Leaf(Kinds::NONE),
            open: None,
            stage: Stage::Growing,
            grown: active == Id::FALSE,
        }
    }
}

impl Symbol {
    /// For an operand to which every container means the same as absent.
    pub fn unless_container(&self) -> Id {
        match self {
            Self::Leaf(id) => *id,
            Self::Record(record) => record.rest,
            Self::Rows(rows) => rows.rest,
        }
    }
}

impl<L: Copy> Tree<L> {
    /// Visits the leaves in a fixed order.
    pub fn map<M>(&self, change: &mut impl FnMut(L) -> M) -> Tree<M> {
        match self {
            Self::Leaf(leaf) => Tree::Leaf(change(*leaf)),
            Self::Record(record) => {
                let (active, rest) = (change(record.active), change(record.rest));
                let member = |old: &Member<L>| Member {
                    name: old.name.clone(),
                    value: old.value.map(change),
                    removed: old.removed,
                };
                let members = record.members.iter().map(member).collect();
                Record {
                    active,
                    rest,
                    members,
                    edits: record.edits,
                    is_list: record.is_list,
                    grown: record.grown,
                }
                .into()
            }
            Self::Rows(rows) => {
                let [active, rest, data] = [rows.active, rows.rest, rows.data].map(&mut *change);
                let open = rows.open.as_ref().map(|(index, row)| (*index, row.map(change)));
                Rows {
                    active,
                    rest,
                    data,
                    open,
                    layout: rows.layout.clone(),
                    stage: rows.stage,
                    grown: rows.grown,
                }
                .into()
            }
        }
    }

    /// The number of nodes, counting a shared one each time, as the code for it does.
    pub fn size(&self) -> usize {
        1 + match self {
            Self::Leaf(_) => 0,
            Self::Record(record) => record.members.iter().map(|member| member.value.size()).sum(),
            Self::Rows(rows) => rows.layout.size() + rows.open.as_ref().map_or(0, |(_, row)| row.size()),
        }
    }

    pub fn leaves(&self) -> Vec<L> {
        let mut leaves = Vec::new();
        self.map(&mut |leaf| leaves.push(leaf));
        leaves
    }
}

impl Shape {
    /// The shape as it is passed and stored: without what can be worked out again.
    pub fn passed(&self) -> Self {
        let active = |grown, active| if grown { Kinds::NONE } else { active };
        match self {
            Self::Leaf(_) => self.clone(),
            Self::Record(record) => Record {
                active: active(record.grown, record.active),
                ..record.with_values(|member| member.value.passed())
            }
            .into(),
            Self::Rows(rows) => {
                let open = rows.open.as_ref().map(|(index, row)| (*index, row.passed()));
                Rows { active: active(rows.grown, rows.active), open, ..(**rows).clone() }.into()
            }
        }
    }

    /// Whether the value that this stands for may hold a draft.
    pub fn has_drafts(&self) -> bool {
        match self {
            Self::Leaf(kinds) => kinds.overlaps(Kinds::DRAFT),
            Self::Record(record) => record.members.iter().any(|member| member.value.has_drafts()),
            Self::Rows(rows) => {
                rows.layout.has_drafts() || rows.open.as_ref().is_some_and(|(_, row)| row.has_drafts())
            }
        }
    }

    /// The kinds of the value, once built.
    fn built(&self) -> Kinds {
        let built = |container: Kinds, rest| {
            let drafts = if self.has_drafts() { Kinds::DRAFT } else { Kinds::NONE };
            container & (drafts | !(Kinds::SPELLED | Kinds::DRAFT)) | rest
        };
        match self {
            Self::Leaf(kinds) => *kinds,
            Self::Record(record) => {
                built(if record.is_list { Kinds::ARRAY } else { Kinds::OBJECT }, record.rest)
            }
            Self::Rows(rows) => built(Kinds::ARRAY, rows.rest),
        }
    }

    /// A shape that values of both shapes can take.
    pub fn join(&self, other: &Self) -> Self {
        let joined = match (self, other) {
            (Self::Leaf(Kinds::NONE), shape) | (shape, Self::Leaf(Kinds::NONE)) => Some(shape.clone()),
            (Self::Leaf(ours), Self::Leaf(theirs)) => Some(Self::Leaf(*ours | *theirs)),
            (Self::Record(ours), Self::Record(theirs)) => ours.join(theirs).map(Self::from),
            (Self::Rows(ours), Self::Rows(theirs)) => ours.join(theirs).map(Self::from),
            (Self::Leaf(kinds), Self::Record(record)) | (Self::Record(record), Self::Leaf(kinds))
                if !kinds.overlaps(Kinds::DRAFT | MUST_BUILD) =>
            {
                let mut joined = record
                    .with_values(|member| member.value.join(&Self::Leaf(member_of(*kinds, record.is_list))));
                (joined.active, joined.rest) = (record.active | NEVER, record.rest | *kinds);
                joined.grown &= !kinds.overlaps(Kinds::OBJECT);
                Some(joined.into())
            }
            (Self::Leaf(kinds), Self::Rows(rows)) | (Self::Rows(rows), Self::Leaf(kinds))
                if !kinds.overlaps(Kinds::DRAFT | MUST_BUILD) =>
            {
                let inactive =
                    Rows { active: NEVER, rest: *kinds, data: Kinds::ABSENT, open: None, ..(**rows).clone() };
                rows.join(&inactive).map(Self::from)
            }
            (record @ Self::Record(_), rows @ Self::Rows(_))
            | (rows @ Self::Rows(_), record @ Self::Record(_)) => {
                Some(rows.join(&Self::Leaf(record.built())))
            }
            _ => None,
        };
        joined.unwrap_or_else(|| Self::Leaf(self.built() | other.built() | MUST_BUILD))
    }
}

/// What a lookup in a value of these kinds gives.
fn member_of(kinds: Kinds, is_list: bool) -> Kinds {
    if kinds.overlaps(Kinds::OBJECT) && !is_list { Kinds::SEALED } else { Kinds::ABSENT }
}

impl Record<Kinds> {
    /// Fails if the members that both have stand in different orders, or if it would grow too wide.
    fn join(&self, other: &Self) -> Option<Self> {
        if self.is_list != other.is_list || (self.is_list && self.members.len() != other.members.len()) {
            return None;
        }
        let names =
            |record: &Self| record.members.iter().map(|member| member.name.clone()).collect::<HashSet<_>>();
        let (in_ours, in_theirs) = (names(self), names(other));
        let (mut ours, mut theirs) = (self.members.iter().peekable(), other.members.iter().peekable());
        let mut members = Vec::new();
        loop {
            let alone = |member: &Member<Kinds>, lacking: &Self| Member {
                value: member.value.join(&Tree::Leaf(member_of(lacking.rest, false))),
                ..member.clone()
            };
            members.push(if let Some(member) = ours.next_if(|member| !in_theirs.contains(&member.name)) {
                alone(member, other)
            } else if let Some(member) = theirs.next_if(|member| !in_ours.contains(&member.name)) {
                alone(member, self)
            } else if let Some((ours, theirs)) = ours.next().zip(theirs.next()) {
                let name = (ours.name == theirs.name).then(|| ours.name.clone())?;
                Member {
                    name,
                    value: ours.value.join(&theirs.value),
                    removed: ours.removed || theirs.removed,
                }
            } else {
                let (active, rest, edits) =
                    (self.active | other.active, self.rest | other.rest, self.edits || other.edits);
                let fits = members.len() <= MOST_MEMBERS.max(self.members.len()).max(other.members.len());
                return fits.then_some(Self {
                    active,
                    rest,
                    members,
                    edits,
                    is_list: self.is_list,
                    grown: self.grown && other.grown,
                });
            });
        }
    }
}

impl Rows<Kinds> {
    /// Fails if they are writing different rows.
    fn join(&self, other: &Self) -> Option<Self> {
        let open = match (&self.open, &other.open) {
            (Some((index, ours)), Some((same, theirs))) => {
                Some((index == same).then(|| (*index, ours.join(theirs)))?)
            }
            (Some((index, row)), None) | (None, Some((index, row))) => {
                Some((*index, row.join(&Tree::Leaf(Kinds::ABSENT))))
            }
            (None, None) => None,
        };
        let (active, rest, stage) =
            (self.active | other.active, self.rest | other.rest, self.stage.max(other.stage));
        let data = if self.data | other.data == Kinds::ABSENT { Kinds::ABSENT } else { DATA };
        Some(Self {
            active,
            rest,
            data,
            layout: self.layout.join(&other.layout),
            open,
            stage,
            grown: self.grown && other.grown,
        })
    }
}

const NEVER: Kinds = Kinds::of(&[Tag::False]);

/// The kinds that the data of any rows may have.
const DATA: Kinds = Kinds::of(&[Tag::Absent, Tag::DraftArray]);

/// Marks a leaf that shapes were joined into for want of a common structure, so that no later join gives it one.
const MUST_BUILD: Kinds = Kinds::of(&[Tag::Failed]);

/// The layout, allowing for a gap, of which every leaf reads as absent.
pub fn with_gaps(layout: &Shape) -> Shape {
    match layout {
        Tree::Leaf(kinds) => Tree::Leaf(*kinds | Kinds::NULL),
        _ => layout.map(&mut |kinds| kinds | Kinds::ABSENT),
    }
}
