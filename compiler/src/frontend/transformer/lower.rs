//! Lowers one edit to writes, removals and maps.
//!
//! Any level of a path may hold arrays, nested to any depth, and only recursion covers that. So each level has a
//! function. The usual shapes (objects all the way, and arrays of objects near the end) are also lowered in line,
//! where they can fuse with other steps. That copies the edit's expressions at most five times.

use super::{Action, Edit};
use crate::diagnostic::Problem;
use crate::frontend::Session;
use crate::frontend::braces::{Lowering, Scopes};
use crate::ir::{Builder, Comparison, Control, FunctionId, Id, Kinds, WriteMode};

/// How many of a path's last levels map over an array in line.
const INLINE_ARRAY_LEVELS: usize = 2;

struct Editor<'a> {
    session: &'a mut Session,
    edit: &'a Edit,
    scopes: Scopes,
    /// For each level, the function that edits what is below it.
    functions: Vec<FunctionId>,
    in_line: bool,
}

impl Control for Editor<'_> {
    fn ir(&mut self) -> &mut Builder {
        &mut self.session.ir
    }
}

pub(super) fn apply(session: &mut Session, edit: &Edit, scopes: Scopes, document: Id) -> Result<Id, Problem> {
    session.ir.at(edit.span);
    let functions = (0..=edit.path.len()).map(|_| session.ir.declare_function()).collect();
    let mut editor = Editor { session, edit, scopes, functions, in_line: true };
    let edited = editor.below(document, 0)?;
    editor.in_line = false;
    (0..=edit.path.len()).try_for_each(|level| editor.define_function(level))?;
    Ok(session.ir.seal(edited))
}

impl Editor<'_> {
    fn define_function(&mut self, level: usize) -> Result<(), Problem> {
        let count = self.scopes.values().count();
        let parameters = self.ir().open_function(1 + count);
        self.scopes.values().zip(&parameters[1..]).for_each(|(value, parameter)| *value = *parameter);
        let value = parameters[0];
        let edited = self
            .unless_array(value, level, |this| this.map(value, |this, _, it| Ok(this.invoke(it, level))))?;
        let sealed = self.ir().seal(edited);
        self.session.ir.close_function(self.functions[level], sealed);
        Ok(())
    }

    fn invoke(&mut self, value: Id, level: usize) -> Id {
        let arguments: Vec<_> = [value].into_iter().chain(self.scopes.values().map(|value| *value)).collect();
        self.session.ir.invoke(self.functions[level], &arguments)
    }

    /// Edits the sealed `value`, which `level` names of the path have led to.
    fn below(&mut self, value: Id, level: usize) -> Result<Id, Problem> {
        if !self.in_line {
            return Ok(self.invoke(value, level));
        }
        self.unless_array(value, level, |this| {
            if level == 0 || level + INLINE_ARRAY_LEVELS <= this.edit.path.len() {
                return Ok(this.invoke(value, level));
            }
            this.map(value, |this, _, element| {
                this.unless_array(element, level, |this| {
                    this.ir().unlikely();
                    Ok(this.invoke(element, level))
                })
            })
        })
    }

    /// Every op on an object is total, so what is neither an array nor an object stays as it is.
    fn unless_array(
        &mut self,
        value: Id,
        level: usize,
        if_array: impl FnOnce(&mut Self) -> Result<Id, Problem>,
    ) -> Result<Id, Problem> {
        let is_array = self.ir().is(value, Kinds::ARRAY);
        self.if_else(is_array, if_array, |this| this.object(value, level))
    }

    fn object(&mut self, object: Id, level: usize) -> Result<Id, Problem> {
        let Some(name) = self.edit.path.get(level) else {
            self.scopes.item = Some(object);
            return if self.edit.action == Action::Rename {
                self.rename(object)
            } else {
                self.change(object)
            };
        };
        let (child, key) = (self.ir().field(object, name.clone()), self.ir().constant(name.clone()));
        let edited = self.below(child, level + 1)?;
        Ok(self.ir().write(object, &[key], WriteMode::Set, edited))
    }

    /// Each property's expression, read as the action needs it. Where the property is missing, it is absent and is
    /// not evaluated.
    fn settings(&mut self, item: Id) -> Result<Vec<Id>, Problem> {
        let Edit { action, properties, .. } = self.edit;
        let settings = properties.iter().map(|(name, expression)| {
            let evaluate = |this: &mut Self| {
                let mut lowering = Lowering::new(this.session, &this.scopes);
                match action {
                    Action::Replace => lowering.stored(expression),
                    Action::Rename => lowering.key(expression),
                    Action::Remove | Action::RemoveIf => lowering.test(expression),
                }
            };
            let property = self.ir().field(item, name.clone());
            let is_present = self.ir().is(property, Kinds::PRESENT);
            if expression.is_constant() {
                evaluate(self).map(|constant| self.ir().select(is_present, constant, Id::ABSENT))
            } else {
                self.if_else(is_present, evaluate, |_| Ok(Id::ABSENT))
            }
        });
        settings.collect()
    }

    fn change(&mut self, item: Id) -> Result<Id, Problem> {
        let Edit { action, properties, .. } = self.edit;
        let settings = self.settings(item)?;
        properties.iter().zip(settings).try_fold(item, |draft, ((name, _), setting)| {
            let key = self.ir().constant(name.clone());
            match action {
                Action::Remove => Ok(self.ir().remove(draft, key)),
                Action::RemoveIf => {
                    self.if_else(setting, |this| Ok(this.ir().remove(draft, key)), |_| Ok(draft))
                }
                _ => Ok(self.ir().write(draft, &[key], WriteMode::Set, setting)),
            }
        })
    }

    /// Keys keep their positions, so the object is written anew. All are renamed at once, so two can swap.
    fn rename(&mut self, item: Id) -> Result<Id, Problem> {
        let old_names: Vec<_> = self.edit.properties.iter().map(|(name, _)| name.clone()).collect();
        let (new_names, ir) = (self.settings(item)?, self.ir());
        let any = |ir: &mut Builder, test: &dyn Fn(&mut Builder, Id) -> Id| {
            new_names.iter().fold(Id::FALSE, |found, name| {
                let holds = test(ir, *name);
                ir.or(found, holds)
            })
        };
        let rewrite = |ir: &mut Builder| {
            let empty = ir.object([]);
            let renamed = ir.for_each(item, &[empty], |ir, key, value, draft| {
                let new_key = ir.switch(key, &old_names, |ir, position| {
                    Ok(vec![position.map(|position| new_names[position]).unwrap_or_else(|| {
                        let is_displaced = any(ir, &|ir, name| ir.compare(Comparison::Equal, key, name));
                        ir.select(is_displaced, Id::ABSENT, key)
                    })])
                })?;
                Ok(vec![ir.write(draft[0], &new_key, WriteMode::Set, value)])
            });
            Ok(renamed?[0])
        };
        let is_affected = any(ir, &|ir, name| ir.is(name, Kinds::PRESENT));
        ir.if_else(is_affected, rewrite, |_| Ok(item))
    }
}
