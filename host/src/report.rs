//! Everything that goes to standard error: messages in the style of the compiler's, and the progress bar.

use std::fmt::{self, Display};
use std::io::Write;
use std::sync::LazyLock;

use anstyle::{AnsiColor, Style};
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressStyle};

/// Counts bytes of input. It is redrawn by the threads that read, and needs none of its own.
pub static PROGRESS: LazyLock<ProgressBar> =
    LazyLock::new(|| ProgressBar::hidden().with_finish(ProgressFinish::AndClear));

/// Shows the progress bar if standard error is a terminal. `total` is unknown for pipes.
pub fn show_progress(total: Option<u64>) {
    let template = match total {
        Some(_) => "{wide_bar} {decimal_bytes} of {decimal_total_bytes}, {decimal_bytes_per_sec}, {eta} left",
        None => "{decimal_bytes}, {decimal_bytes_per_sec}",
    };
    PROGRESS.set_style(ProgressStyle::with_template(template).expect("the template is valid"));
    PROGRESS.set_length(total.unwrap_or(0));
    PROGRESS.set_draw_target(ProgressDrawTarget::stderr());
}

/// Colours are dropped unless standard error is a terminal.
pub fn print(text: impl Display) {
    // If standard error is closed, there is nowhere to say so.
    let _ = PROGRESS.suspend(|| writeln!(anstream::stderr(), "{text}"));
}

/// "1 record", "2 records".
pub fn counted(count: impl Display, noun: &str) -> String {
    let count = count.to_string();
    format!("{count} {noun}{}", if count == "1" { "" } else { "s" })
}

/// An error or warning that does not point into a spec.
pub struct Message {
    level: (&'static str, AnsiColor),
    title: String,
    details: Vec<(&'static str, String)>,
}

impl Message {
    pub fn error(title: impl Into<String>) -> Self {
        Self { level: ("error", AnsiColor::BrightRed), title: title.into(), details: Vec::new() }
    }

    pub fn warning(title: impl Into<String>) -> Self {
        Self { level: ("warning", AnsiColor::Yellow), ..Self::error(title) }
    }

    pub fn at(self, place: impl Display) -> Self {
        self.with(" -->", place)
    }

    pub fn note(self, note: impl Display) -> Self {
        self.with("  = note:", note)
    }

    pub fn help(self, help: impl Display) -> Self {
        self.with("  = help:", help)
    }

    fn with(mut self, label: &'static str, text: impl Display) -> Self {
        self.details.push((label, text.to_string()));
        self
    }
}

impl Display for Message {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (level, colored, bold) = (self.level.0, self.level.1.on_default().bold(), Style::new().bold());
        write!(f, "{colored}{level}{colored:#}{bold}: {}{bold:#}", self.title)?;
        self.details.iter().try_for_each(|(label, text)| write!(f, "\n{bold}{label}{bold:#} {text}"))
    }
}
