//! `remold kafka`, or how to get it.

#[cfg(feature = "kafka")]
pub use crate::kafka::{Options as Arguments, run as execute};
#[cfg(not(feature = "kafka"))]
pub use absent::{Arguments, execute};

#[cfg(not(feature = "kafka"))]
mod absent {
    use std::ffi::OsString;

    use clap::Args;

    use crate::failure::Failure;
    use crate::report::Message;

    const ADVICE: &str = "in remold's source folder, run `cargo install --path . --locked --features kafka`";

    #[derive(Args)]
    #[command(after_help = format!("This build has no Kafka client. To get one, {ADVICE}."))]
    pub struct Arguments {
        #[arg(hide = true, trailing_var_arg = true, allow_hyphen_values = true)]
        _ignored: Vec<OsString>,
    }

    pub fn execute(_: Arguments) -> Result<(), Failure> {
        Err(Failure::usage(Message::error("this build of remold has no Kafka client").help(ADVICE)))
    }
}
