//! The operations. Each is total, unless it says otherwise: an operand of the wrong kind gives absent or false.

use std::sync::Arc;

use remold_runtime::Tag;
use remold_runtime::builtins::{Builtin, Count, Effect, core};

use super::{Comparison, Constant, FunctionId, Id, Kinds, Operator, Precision, Values, WriteMode};

pub type Name = Arc<str>;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    /// `(object)`: the members of these distinct names, found in one pass.
    Pick(Arc<[Name]>),
    /// `(object, string)`
    Member,
    /// `(array, index)`: a negative index counts from the end.
    Element,
    /// `(container)`: the number of elements or distinct keys, as an index.
    Count,
    /// `(value)`
    Is(Kinds),
    /// `(value)`: whether it is `""`, `[]` or `{}`.
    IsEmpty,

    /// `(condition)`
    Not,
    /// `(condition, condition)`
    And,
    /// `(condition, condition)`
    Or,
    /// `(condition, value if true, value if not)`
    Select,
    /// `(left, right)`: equality is deep; only two numbers or two strings have an order.
    Compare(Comparison),
    /// `(left, right)`: absent unless both are numbers and the result is representable.
    Arithmetic(Operator, Precision),
    /// `(arguments...)`: may fail, as the builtin says.
    Call(&'static Builtin),
    /// `(arguments...)`: gives what the function yields; fails past the depth limit.
    Invoke(FunctionId),

    /// `(elements...)`: absent ones become null. Only fusion makes drafts in this way.
    Array { draft: bool },
    /// `(values...)`, for these distinct names: absent ones are left out.
    Object { names: Arc<[Name]>, draft: bool },
    /// `(target, value, segments...)`: the new target. [`Heap::write`](remold_runtime::Heap::write) has the rules.
    Write(WriteMode),
    /// `(object, string)`: the object without that member; anything else as it is.
    Remove,
    /// `(value)`: the same, immutable.
    Seal(Sealing),

    /// `(condition)`: runs the first region or the second, and gives what it yields.
    If,
    /// `(value)`: runs the region of the name that the value equals, or else the last.
    Switch(Arc<[Name]>),
    /// `(source, initial...)`: runs `(key, value, carried...) -> carried...` for each member or element, if any.
    /// An element's key is its index. Gives the last carried values.
    ForEach,
    /// `(source)`: runs `(key, value) -> value` for each member or element, and collects the results in a draft of
    /// the same kind, without the absent ones. Anything but a container is given as it is.
    Map,

    /// `(value)`: hands a document to the first output, or to a numbered one.
    Emit(Option<u32>),

    /// Does nothing. First in a branch of an `If`, it says that records which take the branch may be slow.
    Unlikely,

    // The optimizer lowers `Map`, `Emit` and `Unlikely` away, and only it makes the rest.
    /// `(values...)`: writes JSON text around what the style takes, or the text alone.
    Print { before: Name, style: Style, after: Name },
    /// `(container)`: diverts the prints that follow. They will likely be about as long as the container.
    OpenText,
    /// Gives the prints since its region's last `OpenText`, as a spelled value that may only be tested and printed.
    CloseText(Tag),
    /// Takes back the comma that ends the output, if one does.
    TrimComma,
    /// Sends the next document to a numbered output.
    Route(u32),
    /// `(condition)`: unless it holds, the record is run again by the general program.
    Guard,
    /// First in a loop: it may take an object's members as they are spelled, and then guards that no key repeats.
    GuardKeys,
    /// `(index)`: the index after it.
    Successor,
    /// `(value)`: the same value, which is known to be of these kinds.
    Assume(Kinds),
    /// `(values...)`: a tuple, the form of one fused row.
    Pack,
    /// `(tuple)`: its values; all absent for the null that pads a gap.
    Unpack,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Sealing {
    InPlace,
    /// The draft's owner may go on writing to it.
    Copy,
    /// In place, of a draft that holds no other.
    Shell,
}

/// What a print takes, and writes for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Style {
    /// A value, as JSON.
    Value,
    /// A string, without its quotes. Nothing is written for any other value.
    Content,
    /// A key that is not spelled and a value, with a colon between them.
    Member,
}

impl Op {
    /// Each level of a recursion copies the text of those below it, so a deeper one is left to the general program.
    pub const DEEPEST_TEXT: usize = 32;

    pub fn print(before: &str, style: Style, after: &str) -> Self {
        Self::Print { before: before.into(), style, after: after.into() }
    }

    /// Whether it uses the place at which printing goes on.
    pub fn prints(&self) -> bool {
        matches!(self, Self::Print { .. } | Self::TrimComma | Self::OpenText | Self::CloseText(_))
    }

    /// Whether it can leave a record to the general program.
    pub fn is_speculative(&self) -> bool {
        matches!(self, Self::Guard | Self::GuardKeys | Self::OpenText)
    }

    /// Whether running it matters even if its results do not, leaving aside its regions and the budgets.
    pub fn has_effect(&self, arguments: &[Id], values: &Values) -> bool {
        match self {
            Self::Call(builtin) => {
                let mut parameters = builtin.parameters.iter().enumerate();
                builtin.fallible
                    || builtin.effect == Effect::External
                    || parameters.any(|(position, parameter)| {
                        let kinds = arguments.get(position).map_or(Kinds::ABSENT, |id| values.kinds(*id));
                        parameter.count != Count::Rest && !kinds.within(parameter.kinds)
                    })
            }
            Self::Invoke(_) | Self::Emit(_) | Self::Route(_) | Self::Unlikely => true,
            _ => self.prints() || self.is_speculative(),
        }
    }

    /// Whether equal arguments give results that can stand in for one another.
    pub fn is_repeatable(&self) -> bool {
        match self {
            Self::Call(builtin) => builtin.effect == Effect::Pure,
            Self::Array { draft } | Self::Object { draft, .. } => !draft,
            Self::Pick(_) | Self::Member | Self::Element | Self::Count | Self::Is(_) | Self::IsEmpty => true,
            Self::Not | Self::And | Self::Or | Self::Select | Self::Compare(_) | Self::Arithmetic(..) => true,
            _ => false,
        }
    }

    /// The builtin that does the op's general case, with the constants that precede the op's own arguments.
    pub fn general_case(&self) -> Option<(&'static Builtin, Vec<Constant>)> {
        let code = |code: u8| Constant::Integer(code.into());
        Some(match self {
            Self::Member => (&core::MEMBER, vec![]),
            Self::Element => (&core::ELEMENT, vec![]),
            Self::Count => (&core::COUNT, vec![]),
            Self::Compare(comparison) => (&core::COMPARE, vec![code(*comparison as u8)]),
            Self::Arithmetic(operator, precision) => {
                (&core::ARITHMETIC, vec![code(*operator as u8), code(*precision as u8)])
            }
            Self::Call(builtin) => (*builtin, vec![]),
            Self::Array { draft } => (&core::MAKE_ARRAY, vec![(*draft).into()]),
            Self::Object { names, draft } => {
                (&core::MAKE_OBJECT, vec![(*draft).into(), Self::positions(names)])
            }
            Self::Write(mode) => (&core::WRITE, vec![code(*mode as u8)]),
            Self::Remove => (&core::REMOVE, vec![]),
            Self::Seal(sealing) => (&core::SEAL, vec![(*sealing == Sealing::Copy).into()]),
            _ => return None,
        })
    }

    /// An object that maps each name to its position.
    pub fn positions(names: &[Name]) -> Constant {
        Constant::Object(names.iter().cloned().zip((0..).map(Constant::Integer)).collect())
    }
}
