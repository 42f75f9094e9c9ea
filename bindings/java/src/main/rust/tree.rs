//! Java's objects as a [`Tree`]: read from a flat copy, and made by a recipe.
//!
//! The copy has only the entries that Java was told to expect a need for. Asking for any other is [`Unwritten`], so
//! a copy that is too small costs a second try, never a wrong result.

use std::cell::{Cell, RefCell};
use std::ptr;
use std::sync::Arc;

use remold::{MakeTree, Name, Reads, Tree, View};
use serde_json::{Value, json};

use crate::flat::{Entry, Flat};
use crate::recipe::{Recipe, Reference};
use crate::tag::*;

pub struct Unwritten;

/// The names that Java looks up.
#[derive(Default)]
pub struct Names {
    /// By the numbers that Java has for them.
    texts: Vec<Arc<str>>,
    /// By a [`Name::number`]: where among its siblings it was last found.
    positions: Vec<Cell<usize>>,
}

impl Names {
    /// Numbers the names, and gives the form that `remold.Demand` reads.
    pub fn describe(&mut self, reads: &Reads) -> Value {
        let mut description = json!({
            "wholeArray": reads.whole_array,
            "wholeObject": reads.whole_object,
            "arrayEntries": reads.array_entries.min(i32::MAX as usize),
            "objectEntries": reads.object_entries.min(i32::MAX as usize),
            "firstName": self.texts.len(),
        });
        self.texts.extend(reads.members.iter().map(|(name, _)| name.clone()));
        self.positions.resize_with(self.texts.len(), Cell::default);
        description["members"] = reads
            .members
            .iter()
            .map(|(name, member)| Value::from([(**name).into(), self.describe(member)]))
            .collect();
        description["each"] = reads.each.as_deref().map(|each| self.describe(each)).into();
        description
    }
}

pub struct Objects<'a> {
    pub flat: Flat<'a>,
    pub names: &'a Names,
    pub recipe: RefCell<Recipe<'a>>,
}

impl<'a> Objects<'a> {
    #[inline(always)]
    fn walk(&self, container: &Entry) -> impl Iterator<Item = Result<&'a Entry, Unwritten>> {
        let children = self.flat.children(container);
        (0..container.size())
            .map(|index| children.get(index).filter(|it| it.name().is_none()).ok_or(Unwritten))
    }

    #[inline(always)]
    fn has_name(&self, member: &Entry, name: &str) -> bool {
        let key = member.name().map_or_else(|| self.flat.key(member), |number| &self.names.texts[number]);
        ptr::eq(key, name) || key == name
    }

    #[cold]
    fn search(&self, object: &Entry, name: Name<'_>) -> Result<Option<&'a Entry>, Unwritten> {
        let members = self.flat.children(object);
        let Some(position) = members.iter().position(|member| self.has_name(member, name.text)) else {
            return self.walk(object).try_for_each(|member| member.map(drop)).map(|()| None);
        };
        self.names.positions.get(name.number).inspect(|last| last.set(position));
        Ok(Some(&members[position]))
    }
}

impl<'a> Tree for Objects<'a> {
    type Node = &'a Entry;
    type Error = Unwritten;

    const RUNS_ON_ANY_STACK: bool = true;

    #[inline(always)]
    fn view<'n>(&self, node: &'n &'a Entry) -> Result<View<'n>, Unwritten> {
        Ok(match node.tag() {
            STRING => View::String(self.flat.text(node).into()),
            BOOLEAN => View::Boolean(node.value != 0),
            INTEGER => View::Integer(node.value as i64),
            DOUBLE => View::Float(f64::from_bits(node.value)),
            // Its content was left out.
            NUMBER if node.value == 0 => View::Number("0".into()),
            NUMBER => View::Number(self.flat.text(node).into()),
            ARRAY => View::Array(node.size()),
            OBJECT => View::Object(node.size()),
            _ => View::Null,
        })
    }

    #[inline(always)]
    fn elements(&self, array: &&'a Entry) -> impl Iterator<Item = Result<&'a Entry, Unwritten>> {
        self.walk(array)
    }

    #[inline(always)]
    fn members(
        &self,
        object: &&'a Entry,
    ) -> impl Iterator<Item = Result<(impl AsRef<str>, &'a Entry), Unwritten>> {
        self.walk(object).map(|member| member.map(|member| (self.flat.key(member), member)))
    }

    #[inline(always)]
    fn member(&self, object: &&'a Entry, name: Name<'_>) -> Result<Option<&'a Entry>, Unwritten> {
        let guess =
            self.names.positions.get(name.number).and_then(|last| self.flat.children(object).get(last.get()));
        let member = match guess {
            Some(member) if self.has_name(member, name.text) => Some(member),
            _ => self.search(object, name)?,
        };
        Ok(member.filter(|member| member.tag() != ABSENT))
    }
}

impl<'a> MakeTree for Objects<'a> {
    type Output = Reference;

    #[inline(always)]
    fn original(&self, node: &&'a Entry) -> Result<Reference, Unwritten> {
        Ok(((ptr::from_ref(*node).addr() - self.flat.entries.as_ptr().addr()) / size_of::<Entry>())
            as Reference)
    }

    #[inline(always)]
    fn scalar(&self, scalar: View<'_>) -> Result<Reference, Unwritten> {
        Ok(self.recipe.borrow_mut().scalar(&scalar))
    }

    #[inline(always)]
    fn array(&self, elements: impl ExactSizeIterator<Item = Reference>) -> Result<Reference, Unwritten> {
        Ok(self.recipe.borrow_mut().array(elements))
    }

    #[inline(always)]
    fn object<'k>(
        &self,
        members: impl ExactSizeIterator<Item = (&'k str, Reference)>,
    ) -> Result<Reference, Unwritten> {
        Ok(self.recipe.borrow_mut().object(members))
    }
}
