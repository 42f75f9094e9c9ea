//! The `jmespath` crate, and jobs written by hand on sonic-rs.
//!
//! ```text
//! peers INPUT OUTPUT jmespath|jmespath-value SPEC
//! peers INPUT OUTPUT orders-reshape|posts-select|orders-invoice|events-select typed|raw
//! ```

mod by_hand;
#[path = "../../protocol.rs"]
mod protocol;

use by_hand::Text;
use jmespath::{Context, DEFAULT_RUNTIME, Rcvar, Variable};
use protocol::{Outcome, serve, serve_values, show};
use sonic_rs::LazyValue;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> Outcome {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [input, output, job, detail] = arguments.as_slice() else {
        return Err("usage: peers INPUT OUTPUT JOB DETAIL".into());
    };
    macro_rules! each_record {
        ($job:expr) => {
            serve(input, output, |text, record, out| {
                $job(&text[record], &mut *out)?;
                out.push(b'\n');
                Ok(())
            })
        };
    }
    match (job.as_str(), detail.as_str()) {
        ("jmespath", path) => {
            let expression = std::fs::read_to_string(path)?;
            let tree = jmespath::parse(&expression)?;
            // `Expression::search` would copy the whole document first.
            each_record!(|record: &[u8], out: &mut Vec<u8>| -> Outcome {
                let document: Variable = serde_json::from_str(str::from_utf8(record)?)?;
                let mut context = Context::new(&expression, &DEFAULT_RUNTIME);
                let result = jmespath::interpret(&Rcvar::new(document), &tree, &mut context)?;
                Ok(serde_json::to_writer(out, &*result)?)
            })
        }
        ("jmespath-value", path) => {
            let expression = jmespath::compile(&std::fs::read_to_string(path)?)?;
            serve_values(input, output, |record, out| show(expression.search(record)?, out))
        }
        ("events-select", "typed") => each_record!(by_hand::event::<Text, u64, f64>),
        ("events-select", "raw") => each_record!(by_hand::event::<LazyValue, LazyValue, LazyValue>),
        ("orders-reshape", "typed") => each_record!(by_hand::reshape::<Text, u32, f64>),
        ("orders-reshape", "raw") => each_record!(by_hand::reshape::<LazyValue, LazyValue, LazyValue>),
        ("posts-select", "typed") => each_record!(by_hand::select::<Text, u64>),
        ("posts-select", "raw") => each_record!(by_hand::select::<LazyValue, LazyValue>),
        ("orders-invoice", "typed") => each_record!(by_hand::invoice::<by_hand::FullAddress>),
        ("orders-invoice", "raw") => each_record!(by_hand::invoice::<LazyValue>),
        _ => Err(format!("there is no job named {job} {detail}").into()),
    }
}
