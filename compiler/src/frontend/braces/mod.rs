//! Double Braces: JSON or plain text with `{{ expression }}` holes.
//!
//! A template is parsed once, and becomes constructors around its holes. Data is never spliced into JSON text, so
//! no value can alter the structure. Inside an expression null may be absent; it is made null where it is stored.

mod functions;
mod lower;
mod natives;
mod operations;
mod parse;
mod reader;
mod scopes;
mod syntax;

pub(super) use lower::Lowering;
pub(crate) use natives::DOCUMENTATION;
pub(super) use parse::setting;
pub(super) use scopes::{Named, Scopes};
pub(super) use syntax::Expression;

use super::Session;
use super::json::Node;
use crate::diagnostic::{Problem, SourceId};
use crate::ir::Id;

/// The JSON Generator: its template, or its exported settings, which hold that as a string.
pub(super) fn lower(session: &mut Session, source: SourceId, text: &str, input: Id) -> Result<Id, Problem> {
    let settings = text.contains("\"failOnError\"").then(|| Node::parse(source, text).ok()).flatten();
    let template = match settings.as_ref().and_then(|settings| Some((settings, exported_template(settings)?)))
    {
        Some((settings, template)) => {
            check_fail_on_error(session, settings);
            let (source, text) = session.embed(template);
            parse::json_template(source, &text)?
        }
        None => parse::json_template(source, text)?,
    };
    let scopes = Scopes::new(session, input);
    Lowering::new(session, &scopes).stored(&template)
}

fn exported_template(settings: &Node) -> Option<&Node> {
    settings.allow_only(&["json", "failOnError"]).ok()?;
    settings.member("failOnError")?.as_flag()?;
    settings.member("json").filter(|template| template.as_text().is_some())
}

/// Digibee would put an error document in a failed record's place, where it could pass for a result.
pub(super) fn check_fail_on_error(session: &mut Session, settings: &Node) {
    if let Some(setting) = settings.member("failOnError").filter(|setting| setting.as_flag() == Some(false)) {
        let problem = Problem::new(setting.span, "an error fails its record, and gives no error document");
        session.warn(
            problem.help("to go on after one, use `--on-error skip --rejects FILE`, and make this true"),
        );
    }
}

/// A plain-text template, which gives a string.
pub(super) fn lower_text(
    session: &mut Session,
    source: SourceId,
    text: &str,
    input: Id,
) -> Result<Id, Problem> {
    let template = parse::text_template(source, text)?;
    let scopes = Scopes::new(session, input);
    Lowering::new(session, &scopes).stored(&template)
}
