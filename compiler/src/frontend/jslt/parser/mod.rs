//! Parses JSLT by recursive descent, and checks what needs no other file: repeated names and misplaced `*`.
//!
//! It also notes what each body refers to, and which object each `*` matches, since both follow from position alone.

mod containers;

use foldhash::HashSet;

use super::lexer::{MINUS, Token, tokenize};
use super::syntax::{
    Block, CallSite, Expression, Function, Import, Infix, Kind, Let, Link, Module, Operation, Usage,
};
use crate::diagnostic::{Problem, SourceId, Span};
use crate::frontend::MAX_NESTING;
use crate::ir::{Name, Operator};

pub fn parse(source: SourceId, text: &str) -> Result<Module, Problem> {
    let tokens = tokenize(source, text)?;
    Parser { text, tokens, position: 0, nesting: 0, usage: Usage::default(), place: Place::default() }
        .module()
}

struct Parser<'a> {
    text: &'a str,
    tokens: Vec<(Token<'a>, Span)>,
    position: usize,
    nesting: usize,
    usage: Usage,
    place: Place,
}

/// Where the parser is, relative to the construct that last set `.`.
#[derive(Default)]
struct Place {
    /// Whether `.` is no longer that of the function's caller.
    rebound: bool,
    /// The keys of the enclosing object literals.
    path: Vec<Name>,
    /// What encloses this place and leaves `*` nothing to match.
    obstacle: Option<&'static str>,
}

fn precedence(infix: Infix) -> u8 {
    match infix {
        Infix::Pipe => 1,
        Infix::Or => 2,
        Infix::And => 3,
        Infix::Compare(_) => 4,
        Infix::Arithmetic(Operator::Add | Operator::Subtract) => 5,
        Infix::Arithmetic(Operator::Multiply | Operator::Divide) => 6,
    }
}

impl<'a> Parser<'a> {
    fn module(mut self) -> Result<Module, Problem> {
        let (mut imports, mut functions, mut lets) = (Vec::new(), Vec::new(), Vec::new());
        let [mut prefixes, mut function_names, mut let_names] = Default::default();
        while self.eat("import") {
            let span = self.span();
            let Token::String(path) = self.peek().clone() else {
                return Err(self.expected("a file's name in quotes"));
            };
            self.position += 1;
            self.expect("as")?;
            imports.push(Import { path, prefix: self.declare("prefix", &mut prefixes)?, span });
        }
        loop {
            if self.eat("let") {
                lets.push(self.binding(&mut let_names)?);
            } else if self.eat("def") {
                functions.push(self.function(&mut function_names)?);
            } else {
                break;
            }
        }
        let body = if *self.peek() == Token::End { None } else { Some(self.expression()?) };
        if *self.peek() != Token::End {
            return Err(self.expected("an operator or the end of the program"));
        }
        let in_functions: usize = functions.iter().map(|function| function.usage.tokens).sum();
        let usage = Usage { tokens: self.position - in_functions, ..self.usage };
        Ok(Module { imports, functions, lets, body, usage })
    }

    fn function(&mut self, declared: &mut HashSet<&'a str>) -> Result<Function, Problem> {
        let (start, outer) = (self.position, std::mem::take(&mut self.usage));
        let name = self.declare("function", declared)?;
        let mut locals = HashSet::default();
        self.expect("(")?;
        let parameters = self.separated(")", |this| this.declare("parameter", &mut locals))?;
        let body = self.obstructed("in a function", |this| {
            Ok(Block { lets: this.lets_beside(&mut locals)?, value: this.expression()? })
        })?;
        let mut usage = std::mem::replace(&mut self.usage, outer);
        usage.variables.retain(|variable| !locals.contains(&**variable));
        usage.tokens = self.position - start;
        Ok(Function { name, parameters, body, usage })
    }

    fn declare(&mut self, what: &str, declared: &mut HashSet<&'a str>) -> Result<Name, Problem> {
        let Token::Name(name) = *self.peek() else {
            return Err(self.expected(&format!("the {what}'s name")));
        };
        if !declared.insert(name) {
            return Err(Problem::new(self.span(), format!("`{name}` is declared twice in one scope")));
        }
        self.position += 1;
        Ok(name.into())
    }

    fn binding(&mut self, declared: &mut HashSet<&'a str>) -> Result<Let, Problem> {
        let name = self.declare("variable", declared)?;
        self.expect("=")?;
        Ok(Let { name, value: self.expression()? })
    }

    fn lets(&mut self) -> Result<Vec<Let>, Problem> {
        self.lets_beside(&mut HashSet::default())
    }

    fn lets_beside(&mut self, declared: &mut HashSet<&'a str>) -> Result<Vec<Let>, Problem> {
        let mut lets = Vec::new();
        while self.eat("let") {
            lets.push(self.binding(declared)?);
        }
        Ok(lets)
    }

    fn block(&mut self) -> Result<Block, Problem> {
        Ok(Block { lets: self.lets()?, value: self.expression()? })
    }

    fn expression(&mut self) -> Result<Expression, Problem> {
        self.tighter_than(0)
    }

    fn tighter_than(&mut self, floor: u8) -> Result<Expression, Problem> {
        if self.nesting == MAX_NESTING {
            return Err(Problem::new(
                self.span(),
                format!("expressions nest deeper than the limit of {MAX_NESTING}"),
            ));
        }
        self.nesting += 1;
        let start = self.span();
        let first = self.operand()?;
        let mut operations: Vec<Operation> = Vec::new();
        while let Token::Infix(operator) = *self.peek()
            && precedence(operator) > floor
        {
            let compares = |infix| matches!(infix, Infix::Compare(_));
            if compares(operator) && operations.last().is_some_and(|last| compares(last.operator)) {
                return Err(
                    Problem::new(self.span(), "comparisons cannot be chained").help("join them with `and`")
                );
            }
            self.position += 1;
            let right = |this: &mut Self| this.tighter_than(precedence(operator));
            let right = if operator == Infix::Pipe { self.rebound(right) } else { right(self) }?;
            operations.push(Operation { operator, span: self.since(start), right });
        }
        self.nesting -= 1;
        Ok(if operations.is_empty() { first } else { self.node(start, Kind::Operations(first, operations)) })
    }

    fn operand(&mut self) -> Result<Expression, Problem> {
        let (token, start) = self.tokens[self.position].clone();
        self.position += 1;
        let kind = match token {
            Token::Literal(constant) => Ok(Kind::Constant(constant)),
            Token::String(text) => Ok(Kind::Constant(text.into())),
            Token::Fixed("if") => self.conditional(),
            Token::Fixed("[") => self.array(),
            Token::Fixed("{") => self.object(),
            Token::Fixed("(") => return self.expression().and_then(|inner| self.expect(")").map(|()| inner)),
            Token::Fixed(".") => self.current(start),
            Token::Variable(name) => {
                self.usage.variables.push(name.into());
                self.chain(start, Kind::Variable(name.into()))
            }
            Token::Name(name) | Token::ImportedName(name) => self.call(name.into(), start),
            _ => {
                self.position -= 1;
                Err(self.expected("an expression"))
            }
        }?;
        Ok(self.node(start, kind))
    }

    fn conditional(&mut self) -> Result<Kind, Problem> {
        let mut arms = Vec::new();
        loop {
            arms.push((self.parenthesized()?, self.block()?));
            if !self.eat("else") {
                return Ok(Kind::If(arms, None));
            }
            if !self.eat("if") {
                return Ok(Kind::If(arms, Some(self.block()?)));
            }
        }
    }

    fn parenthesized(&mut self) -> Result<Expression, Problem> {
        self.expect("(")?;
        let inner = self.expression()?;
        self.expect(")")?;
        Ok(inner)
    }

    fn current(&mut self, start: Span) -> Result<Kind, Problem> {
        self.usage.reads_callers_current |= !self.place.rebound;
        if matches!(self.peek(), Token::Name(_) | Token::String(_) | Token::ImportedName(_)) {
            // The dot is also that of the first link.
            self.position -= 1;
        }
        self.chain(start, Kind::Current)
    }

    fn call(&mut self, name: Name, span: Span) -> Result<Kind, Problem> {
        if !self.eat("(") {
            return Err(Problem::new(span, format!("`{name}` is not an expression"))
                .help(format!("a key is `.{name}`, a variable `${name}` and a string `\"{name}\"`")));
        }
        let arguments = self.separated(")", Self::expression)?;
        let passes_callers_current = !self.place.rebound;
        self.usage.calls.push(CallSite {
            name: name.clone(),
            span,
            arguments: arguments.len(),
            passes_callers_current,
        });
        self.chain(self.since(span), Kind::Call(name, arguments))
    }

    fn chain(&mut self, start: Span, first: Kind) -> Result<Kind, Problem> {
        let mut links = Vec::new();
        loop {
            let link = if self.eat(".") {
                Link::Key(self.key()?)
            } else if self.eat("[") {
                self.subscript()?
            } else if links.is_empty() {
                return Ok(first);
            } else {
                return Ok(Kind::Chain(Expression::new(start, first), links));
            };
            links.push((self.since(start), link));
        }
    }

    fn key(&mut self) -> Result<Name, Problem> {
        let key = match self.peek() {
            Token::Name(name) => Name::from(*name),
            Token::String(name) => name.clone(),
            Token::ImportedName(_) => {
                return Err(self.expected("a key").help("put a space before the colon"));
            }
            _ => {
                return Err(self.expected("a key").help("put a key that is a keyword or a number in quotes"));
            }
        };
        self.position += 1;
        Ok(key)
    }

    fn subscript(&mut self) -> Result<Link, Problem> {
        const RUN_ON: &str =
            "this bracket continues the chain before it; put that in parentheses, as in `let x = (.a)`";
        if *self.peek() == Token::Fixed("for") {
            return Err(self.expected("an index").help(RUN_ON));
        }
        let start = if *self.peek() == Token::Fixed(":") { None } else { Some(self.expression()?) };
        let link = match (start, self.eat(":")) {
            (Some(index), false) => Link::Index(index),
            (start, _) if *self.peek() == Token::Fixed("]") => Link::Slice(start, None),
            (start, _) => Link::Slice(start, Some(self.expression()?)),
        };
        if *self.peek() == Token::Fixed(",") {
            return Err(self.expected("`]`").help(RUN_ON));
        }
        self.expect("]")?;
        Ok(link)
    }

    /// Items up to `closer`. Only arrays and objects may end in a comma.
    fn separated<T>(
        &mut self,
        closer: &str,
        mut item: impl FnMut(&mut Self) -> Result<T, Problem>,
    ) -> Result<Vec<T>, Problem> {
        let mut items = Vec::new();
        while !((items.is_empty() || closer != ")") && self.eat(closer)) {
            items.push(item(self)?);
            if self.eat(closer) {
                break;
            }
            if !self.eat(",") {
                return Err(self.expected(&format!("`,` or `{closer}`")));
            }
        }
        Ok(items)
    }

    /// Parses where `.` is a new value.
    fn rebound<T>(&mut self, parse: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.place, Place { rebound: true, ..Place::default() });
        let parsed = parse(self);
        self.place = outer;
        parsed
    }

    fn obstructed<T>(&mut self, obstacle: &'static str, parse: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.place.obstacle.replace(obstacle);
        let parsed = parse(self);
        self.place.obstacle = outer;
        parsed
    }

    fn peek(&self) -> &Token<'a> {
        &self.tokens[self.position].0
    }

    fn span(&self) -> Span {
        self.tokens[self.position].1
    }

    /// From `start` to the last token taken.
    fn since(&self, start: Span) -> Span {
        Span { end: self.tokens[self.position - 1].1.end, ..start }
    }

    fn node(&self, start: Span, kind: Kind) -> Expression {
        Expression::new(self.since(start), kind)
    }

    fn take(&mut self, token: Token) -> bool {
        let found = *self.peek() == token;
        self.position += usize::from(found);
        found
    }

    fn eat(&mut self, fixed: &str) -> bool {
        self.take(Token::Fixed(fixed))
    }

    fn expect(&mut self, fixed: &str) -> Result<(), Problem> {
        if self.eat(fixed) { Ok(()) } else { Err(self.expected(&format!("`{fixed}`"))) }
    }

    fn expected(&self, wanted: &str) -> Problem {
        let span = self.span();
        let text = &self.text[span.start as usize..span.end as usize];
        let found = match self.peek() {
            Token::End => "the end of the program".into(),
            Token::String(_) => "a string".into(),
            _ => format!("`{text}`"),
        };
        let problem = Problem::new(span, format!("expected {wanted}, but found {found}"));
        let follows_dot = self.position > 0 && self.tokens[self.position - 1].0 == Token::Fixed(".");
        match self.peek() {
            token if *token == MINUS => problem.help("there is no unary minus; write `0 - x`"),
            _ if text.starts_with('-') => problem.help("to subtract, put a space after the `-`"),
            Token::Fixed("." | "[") => {
                problem.help("a chain cannot start at a literal or `( )`; use `|` or a `let`")
            }
            Token::Fixed("=") => problem.help("to compare, write `==`"),
            Token::Literal(_) | Token::Fixed(_) if follows_dot && text.starts_with(char::is_alphanumeric) => {
                problem.help(format!("as a key, it needs quotes: `.\"{text}\"`"))
            }
            _ => problem,
        }
    }
}
