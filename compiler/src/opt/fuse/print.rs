//! Emits a symbol as constant text with its leaves spliced in. Every entry ends in a comma, and the last is taken back.

use std::sync::Arc;

use remold_runtime::builtins::core;
use remold_runtime::quote;

use super::Fuser;
use super::symbolic::{Member, Record, Symbol, Tree};
use crate::ir::{Constant, Id, Kinds, Name, Op, Style};

impl Fuser<'_> {
    /// Absent prints as null.
    pub(super) fn print(&mut self, symbol: &Symbol, before: &str, after: &str) {
        let (active, brackets) = match symbol {
            Tree::Leaf(id) => return self.print_leaf(*id, before, after),
            Tree::Record(record) if !record.is_list => (record.active, ["{", "}"]),
            Tree::Record(list) => (list.active, ["[", "]"]),
            Tree::Rows(rows) => (rows.active, ["[", "]"]),
        };
        self.print_either(active, |this, active| {
            if !active {
                return this.print_leaf(symbol.unless_container(), before, after);
            }
            this.print_text(&[before, brackets[0]].concat());
            match symbol {
                Tree::Record(list) if list.is_list => {
                    list.members.iter().for_each(|element| this.print(&element.value, "", ","))
                }
                Tree::Record(record) if record.edits => this.print_edit(record),
                Tree::Record(record) => record.members.iter().for_each(|member| this.print_member(member)),
                _ => {
                    this.repeat_over(symbol, Vec::new(), &mut |this, _, row, nothing| {
                        this.print(&row, "", ",");
                        nothing
                    });
                }
            }
            this.ir.op(Op::TrimComma, &[]);
            this.print_text(&[brackets[1], after].concat());
        });
    }

    fn print_either(&mut self, condition: Id, mut side: impl FnMut(&mut Self, bool)) {
        self.choose(&Op::If, condition, 2, |this, position| {
            side(this, position == 0);
            Vec::new()
        });
    }

    fn print_text(&mut self, text: &str) {
        self.ir.op(Op::print("", Style::Value, text), &[]);
    }

    fn print_leaf(&mut self, id: Id, before: &str, after: &str) {
        match self.ir.constant_of(id) {
            _ if self.ir.kinds(id).within(Kinds::NULLISH) => {
                self.print_text(&[before, "null", after].concat())
            }
            // The printer of constants does not merge repeated keys.
            None | Some(Constant::Document(_) | Constant::Array(_) | Constant::Object(_)) => {
                self.ir.op(Op::print(before, Style::Value, after), &[id]);
            }
            Some(constant) => self.print_text(&format!("{before}{constant}{after}")),
        }
    }

    fn print_member(&mut self, member: &Member<Id>) {
        let present = self.is(&member.value, Kinds::PRESENT);
        self.print_either(present, |this, present| {
            if present {
                this.print(&member.value, &format!("{}:", quote(&member.name)), ",");
            }
        });
    }

    /// The members of the edited object in their places, then the added ones.
    fn print_edit(&mut self, record: &Record<Id>) {
        let names: Arc<[Name]> = record.members.iter().map(|member| member.name.clone()).collect();
        let positions = self.ir.constant(Op::positions(&names));
        let (runs, names) = (self.ir.call(&core::IN_RUNS, &[record.rest, positions]), Op::Switch(names));
        self.repeat(runs, Vec::new(), &mut |this, key, value, _| {
            this.choose(&names, key, record.members.len() + 1, |this, position| {
                match record.members.get(position) {
                    Some(member) => this.print_member(member),
                    None => _ = this.ir.op(Op::print("", Style::Member, ","), &[key, value]),
                }
                Vec::new()
            })
        });
        for member in &record.members {
            let is_added = self.is_added(record, member);
            self.print_either(is_added, |this, is_added| {
                // Printing its structure a second time would double the code at each level of nesting.
                if is_added {
                    let value = Tree::Leaf(this.build(&member.value, true));
                    this.print_member(&Member { value, ..member.clone() });
                }
            });
        }
    }
}
