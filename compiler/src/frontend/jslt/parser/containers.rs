//! Parses array and object literals, their `for` forms, and `*`.

use foldhash::HashSet;

use super::Parser;
use crate::diagnostic::Problem;
use crate::frontend::jslt::lexer::{MINUS, STAR, Token};
use crate::frontend::jslt::syntax::{Expression, Kind, Let, Loop, Matcher, Object};
use crate::ir::Name;

impl Parser<'_> {
    pub(super) fn array(&mut self) -> Result<Kind, Problem> {
        if !self.eat("for") {
            return self
                .obstructed("in an array literal", |this| this.separated("]", Self::expression))
                .map(Kind::Array);
        }
        let sequence = self.parenthesized()?;
        self.rebound(|this| {
            let lets = this.lets()?;
            this.rest_of_loop(sequence, lets, "]").map(Kind::ArrayFor)
        })
    }

    pub(super) fn object(&mut self) -> Result<Kind, Problem> {
        if !self.eat("for") {
            return self.object_literal();
        }
        let sequence = self.parenthesized()?;
        self.rebound(|this| {
            let (lets, key) = (this.lets()?, this.expression()?);
            this.expect(":")?;
            Ok(Kind::ObjectFor(this.rest_of_loop(sequence, lets, "}")?, key))
        })
    }

    fn rest_of_loop(&mut self, sequence: Expression, lets: Vec<Let>, closer: &str) -> Result<Loop, Problem> {
        let value = self.expression()?;
        let test = if self.eat("if") { Some(self.parenthesized()?) } else { None };
        self.expect(closer)?;
        Ok(Loop { sequence, lets, value, test })
    }

    fn object_literal(&mut self) -> Result<Kind, Problem> {
        let mut object = Object { lets: self.lets()?, pairs: Vec::new(), matcher: None };
        let mut keys = HashSet::default();
        self.separated("}", |this| {
            if object.matcher.is_some() {
                return Err(this.expected("`}`").help("`*` comes last in its object"));
            }
            if *this.peek() == STAR {
                object.matcher = Some(this.matcher(&object.pairs, &mut keys)?);
            } else {
                object.pairs.push(this.pair(&mut keys)?);
            }
            Ok(())
        })?;
        Ok(Kind::Object(object))
    }

    fn pair(&mut self, keys: &mut HashSet<Name>) -> Result<(Expression, Expression), Problem> {
        let key = self.expression()?;
        self.expect(":")?;
        let Some(name) = key.as_string() else {
            return Ok((key, self.obstructed("under a computed key", Self::expression)?));
        };
        if !keys.insert(name.clone()) {
            return Err(Problem::new(key.span, "this key appears twice in its object"));
        }
        self.place.path.push(name.clone());
        let value = self.expression()?;
        self.place.path.pop();
        Ok((key, value))
    }

    fn matcher(
        &mut self,
        pairs: &[(Expression, Expression)],
        keys: &mut HashSet<Name>,
    ) -> Result<Matcher, Problem> {
        let span = self.span();
        if let Some(obstacle) = self.place.obstacle {
            return Err(Problem::new(span, format!("`*` has nothing to match {obstacle}"))
                .help("name the object with a pipe: `$object | {* : .}`"));
        }
        let written = pairs.iter().map(|(key, _)| key.as_string().cloned());
        let mut excluded: Vec<_> = (written.collect::<Option<_>>()).ok_or_else(|| {
            Problem::new(span, "`*` cannot stand beside a computed key").help("join two objects with `+`")
        })?;
        self.position += 1;
        let mut more = self.take(MINUS);
        while more {
            excluded.extend(Some(self.key()?).filter(|key| keys.insert(key.clone())));
            more = self.take(Token::Fixed(","));
        }
        self.expect(":")?;
        self.usage.reads_callers_current |= !self.place.rebound;
        Ok(Matcher { path: self.place.path.clone(), excluded, value: self.rebound(Self::expression)? })
    }
}
