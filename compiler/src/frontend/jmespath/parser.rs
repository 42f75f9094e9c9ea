//! A precedence parser.
//!
//! How far a projection reaches follows from the binding powers. They are those of the Python and JavaScript
//! libraries, against which people test their expressions, except that `!` takes a whole path.

use std::ops::Range;

use super::lexer::{self, Token};
use super::syntax::{Action, Argument, Call, Expression, Head, Operation, Projected, Step};
use super::{Dialect, Parsed, Session, Written};
use crate::diagnostic::{Problem, Span};
use crate::frontend::MAX_NESTING;
use crate::frontend::json::Node;
use crate::ir::{Constant, Name, Operator};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Power {
    Lowest,
    Pipe,
    Choice,
    Or,
    And,
    Comparison,
    Sum,
    Product,
    Prefix,
    Flatten,
    Wildcard,
    Filter,
    Dot,
    Bracket,
}

impl Token {
    /// How tightly it binds to what is on its left.
    fn power(&self) -> Power {
        match self {
            Self::Mark("|") => Power::Pipe,
            Self::Mark("?") => Power::Choice,
            Self::Mark("||") => Power::Or,
            Self::Mark("&&") => Power::And,
            Self::Comparator(_) => Power::Comparison,
            Self::Operation(Operation::Basic(Operator::Add | Operator::Subtract)) => Power::Sum,
            Self::Operation(_) | Self::Mark("*") => Power::Product,
            Self::Mark("[]") => Power::Flatten,
            Self::Mark("[?") => Power::Filter,
            Self::Mark(".") => Power::Dot,
            Self::Mark("[") => Power::Bracket,
            _ => Power::Lowest,
        }
    }
}

pub(super) struct Parser<'a> {
    pub written: Written<'a>,
    pub dialect: Dialect,
    pub tokens: Vec<(Token, Range<usize>)>,
    /// Of the next token.
    pub position: usize,
    pub warnings: &'a mut Vec<Problem>,
    depth: usize,
    exploded: Vec<Expression>,
}

impl Parsed {
    pub fn new(written: Written<'_>, dialect: Dialect, session: &mut Session) -> Result<Self, Problem> {
        let (tokens, warnings) = (lexer::tokens(written)?, &mut session.warnings);
        let mut parser =
            Parser { written, dialect, tokens, position: 0, warnings, depth: 0, exploded: Vec::new() };
        let expression = parser.expression(Power::Lowest)?;
        if *parser.peek(0) != Token::End {
            return Err(parser.unexpected("an operator or the end of the expression"));
        }
        Ok(Self {
            dialect,
            expression,
            exploded: parser.exploded,
            tables: session.tables.visible.clone(),
            functions: session.access.functions.clone(),
        })
    }
}

impl Parser<'_> {
    pub fn peek(&self, ahead: usize) -> &Token {
        self.tokens.get(self.position + ahead).map_or(&Token::End, |(token, _)| token)
    }

    /// Of the next token.
    pub fn bytes(&self) -> Range<usize> {
        self.tokens[self.position].1.clone()
    }

    pub fn spelling(&self) -> &str {
        &self.written.text()[self.bytes()]
    }

    /// From the token at `first` to the last one taken.
    fn span_from(&self, first: usize) -> Span {
        self.written.span(self.tokens[first].1.start..self.tokens[self.position - 1].1.end)
    }

    fn take(&mut self, mark: &'static str) -> bool {
        let found = *self.peek(0) == Token::Mark(mark);
        self.position += usize::from(found);
        found
    }

    fn expect(&mut self, mark: &'static str) -> Result<(), Problem> {
        if self.take(mark) { Ok(()) } else { Err(self.unexpected(&format!("`{mark}`"))) }
    }

    /// Takes the next token, which stands for `meaning`.
    fn taken<T>(&mut self, meaning: T) -> T {
        self.position += 1;
        meaning
    }

    fn expression(&mut self, power: Power) -> Result<Expression, Problem> {
        let first = self.position;
        if self.depth > MAX_NESTING {
            let message = format!("the expression nests deeper than the limit of {MAX_NESTING} levels");
            return Err(Problem::new(self.written.span(self.bytes()), message));
        }
        self.depth += 1;
        self.check_bare_literal();
        let mut steps = Vec::new();
        let head = match self.leading_action()? {
            Some(action) => {
                steps.push(Step { span: self.span_from(first), action });
                Head::Current
            }
            None => self.head()?,
        };
        let head_span = self.span_from(first);
        while self.peek(0).power() > power {
            let action = self.action()?;
            steps.push(Step { span: self.span_from(first), action });
        }
        self.depth -= 1;
        Ok(Expression { span: self.span_from(first), head, head_span, steps })
    }

    /// An index or a projection with nothing before it.
    fn leading_action(&mut self) -> Result<Option<Action>, Problem> {
        match (self.peek(0), self.peek(1), self.peek(2)) {
            (Token::Mark("*"), ..) => {
                self.position += 1;
                self.projection(Projected::Values, Power::Wildcard).map(Some)
            }
            (Token::Mark("[]" | "[?"), ..)
            | (Token::Mark("["), Token::Number(_) | Token::Mark(":"), _)
            | (Token::Mark("["), Token::Mark("*"), Token::Mark("]")) => self.action().map(Some),
            _ => Ok(None),
        }
    }

    fn head(&mut self) -> Result<Head, Problem> {
        Ok(match (self.peek(0).clone(), self.peek(1)) {
            (Token::Identifier, Token::Variable) if self.spelling() == "let" => self.bindings()?,
            (Token::Identifier, Token::Mark("(")) => self.call()?,
            (Token::Identifier | Token::Quoted(_), _) => Head::Field(self.name()?),
            (Token::Variable, _) => self.taken(Head::Variable(self.spelling().into())),
            (Token::RawString(text), _) => self.taken(Head::Literal(text.into())),
            (Token::Literal(text), _) => Head::Literal(self.literal(&text)?),
            (Token::Mark("@"), _) => self.taken(Head::Current),
            (Token::Mark("$"), _) => self.taken(Head::Root),
            (Token::Mark("[" | "{"), _) => self.selection()?,
            (Token::Mark("!"), _) => Head::Not(self.operand(Power::Prefix)?.into()),
            (Token::Operation(Operation::Basic(sign @ (Operator::Add | Operator::Subtract))), _) => {
                Head::Sign {
                    negative: sign == Operator::Subtract,
                    operand: self.operand(Power::Prefix)?.into(),
                }
            }
            (Token::Mark("("), _) => Head::Group(self.enclosed(")")?),
            _ => return Err(self.unexpected("an expression")),
        })
    }

    /// The expression after the next token.
    fn operand(&mut self, power: Power) -> Result<Expression, Problem> {
        self.position += 1;
        self.expression(power)
    }

    /// The expression between the next token and `closer`.
    fn enclosed(&mut self, closer: &'static str) -> Result<Box<Expression>, Problem> {
        let expression = self.operand(Power::Lowest)?;
        self.expect(closer)?;
        Ok(expression.into())
    }

    /// One item or more, between the next token and `closer`.
    fn items<T>(
        &mut self,
        closer: &'static str,
        item: impl Fn(&mut Self) -> Result<T, Problem>,
    ) -> Result<Vec<T>, Problem> {
        self.position += 1;
        let mut items = vec![item(self)?];
        while self.take(",") {
            items.push(item(self)?);
        }
        if self.take(closer) { Ok(items) } else { Err(self.unexpected(&format!("`,` or `{closer}`"))) }
    }

    fn name(&mut self) -> Result<Name, Problem> {
        match self.peek(0) {
            Token::Identifier => Ok(self.taken(self.spelling().into())),
            Token::Quoted(name) => Ok(self.taken(name.clone())),
            _ => Err(self.unexpected("a name")),
        }
    }

    fn literal(&mut self, text: &str) -> Result<Constant, Problem> {
        let span = self.written.span(self.bytes());
        self.position += 1;
        let Err(error) = serde_json::from_str::<serde::de::IgnoredAny>(text) else {
            let unreadable = "the literal nests too deeply, or holds half a surrogate pair";
            let node = Node::parse(span.source, text).map_err(|_| Problem::new(span, unreadable))?;
            return Ok(node.to_constant());
        };
        let problem = |message| Problem::new(span, message).help(format!("as JSON: {error}"));
        let string =
            lexer::json_string(text.trim_start()).ok_or_else(|| problem("the literal is not valid JSON"))?;
        if string.starts_with(['[', '{']) {
            self.warnings.push(problem("the literal is not valid JSON, so it is read as a string"));
        }
        Ok(string.into())
    }

    /// A multi-select list or hash.
    fn selection(&mut self) -> Result<Head, Problem> {
        if *self.peek(0) == Token::Mark("[") {
            return self.items("]", |this| this.expression(Power::Lowest)).map(Head::List);
        }
        let member = |this: &mut Self| {
            let name = this.name()?;
            this.expect(":")?;
            Ok((name, this.expression(Power::Lowest)?))
        };
        self.items("}", member).map(Head::Hash)
    }

    fn call(&mut self) -> Result<Head, Problem> {
        let first = self.position;
        let name = self.name()?;
        let name_span = self.span_from(first);
        let mut arguments = Vec::new();
        if *self.peek(1) == Token::Mark(")") {
            self.position += 2;
        } else {
            arguments = self.items(")", |this| {
                Ok(Argument { is_reference: this.take("&"), expression: this.expression(Power::Lowest)? })
            })?;
        }
        // Its argument is evaluated once, ahead of the rows. Lowering reports any other use of these names.
        if self.dialect == Dialect::Columns
            && matches!(&*name, "explode_outer" | "explode_array")
            && matches!(arguments[..], [Argument { is_reference: false, .. }])
        {
            self.exploded.push(arguments.remove(0).expression);
            return Ok(Head::Exploded(self.exploded.len() - 1));
        }
        Ok(Head::Call(Call { name, name_span, span: self.span_from(first), arguments }))
    }

    fn bindings(&mut self) -> Result<Head, Problem> {
        self.position += 1;
        let mut bindings = Vec::new();
        while bindings.is_empty() || self.take(",") {
            if *self.peek(0) != Token::Variable {
                return Err(self.unexpected("a variable"));
            }
            let name = self.taken(self.spelling().into());
            self.expect("=")?;
            bindings.push((name, self.expression(Power::Lowest)?));
        }
        if self.spelling() != "in" {
            return Err(self.unexpected("`,` or `in`"));
        }
        Ok(Head::Let { bindings, body: self.operand(Power::Lowest)?.into() })
    }

    /// The next token must have a power.
    fn action(&mut self) -> Result<Action, Problem> {
        let power = self.peek(0).power();
        Ok(match *self.peek(0) {
            Token::Mark("|") => Action::Then(self.operand(power)?),
            Token::Mark("||") => Action::Or(self.operand(power)?),
            Token::Mark("&&") => Action::And(self.operand(power)?),
            Token::Mark("?") => {
                Action::Choose { then: self.enclosed(":")?, otherwise: self.expression(Power::Pipe)? }
            }
            Token::Comparator(comparator) => Action::Compare(comparator, self.operand(power)?),
            Token::Operation(operation) => self.arithmetic(operation)?,
            Token::Mark("*") => self.arithmetic(Operation::Basic(Operator::Multiply))?,
            _ => self.path_action(power)?,
        })
    }

    fn arithmetic(&mut self, operation: Operation) -> Result<Action, Problem> {
        let hint = self.check_hyphen()?;
        Ok(Action::Arithmetic { operation, right: self.operand(self.peek(0).power())?, hint })
    }

    fn path_action(&mut self, power: Power) -> Result<Action, Problem> {
        if power == Power::Filter {
            let condition = self.enclosed("]")?;
            return self.projection(Projected::Filtered(condition), power);
        }
        self.position += 1;
        match power {
            Power::Flatten => self.projection(Projected::Flattened, power),
            Power::Dot if self.take("*") => self.projection(Projected::Values, power),
            Power::Dot => self.after_dot(power).map(Action::Then),
            _ if self.take("*") => {
                self.expect("]")?;
                self.projection(Projected::Elements, Power::Wildcard)
            }
            _ => self.index_or_slice(),
        }
    }

    fn number(&mut self) -> Option<i64> {
        let Token::Number(number) = *self.peek(0) else { return None };
        self.taken(Some(number))
    }

    fn index_or_slice(&mut self) -> Result<Action, Problem> {
        let start = self.number();
        if !self.take(":") {
            let index = start.ok_or_else(|| self.unexpected("an index, a slice or `*`"))?;
            self.expect("]")?;
            return Ok(Action::Index(index));
        }
        let stop = self.number();
        let step = if self.take(":") { self.number().unwrap_or(1) } else { 1 };
        if step == 0 {
            return Err(Problem::new(self.span_from(self.position - 1), "the step of a slice cannot be 0"));
        }
        self.expect("]")?;
        self.projection(Projected::Slice { start, stop, step }, Power::Wildcard)
    }

    fn projection(&mut self, over: Projected, power: Power) -> Result<Action, Problem> {
        let each = if self.take(".") {
            self.after_dot(power)?
        } else if self.peek(0).power() >= Power::Filter {
            self.expression(power)?
        } else {
            self.alone(Head::Current, self.position - 1)
        };
        Ok(Action::Project { over, each })
    }

    fn after_dot(&mut self, power: Power) -> Result<Expression, Problem> {
        let first = self.position;
        match (self.peek(0), self.peek(1)) {
            (Token::Identifier, Token::Variable) => Err(self.unexpected("a name, not a binding")),
            (Token::Identifier | Token::Quoted(_) | Token::Mark("*"), _) => self.expression(power),
            (Token::Mark("[" | "{"), _) => self.selection().map(|head| self.alone(head, first)),
            _ => Err(self.unexpected("a name, `*`, `[` or `{` after the dot")),
        }
    }

    fn alone(&self, head: Head, first: usize) -> Expression {
        let span = self.span_from(first);
        Expression { span, head, head_span: span, steps: Vec::new() }
    }
}
