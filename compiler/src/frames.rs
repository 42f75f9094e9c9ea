//! Works out how much stack a program's functions can take together, so that a run can start on one that is large enough.

use remold_runtime::Limits;

use crate::ir::{Op, Program};

/// An upper bound, given the size of each function's frame.
pub fn deepest(program: &Program, frames: &[usize]) -> usize {
    let (mut callers, mut unsettled_calls) = (vec![Vec::new(); frames.len()], vec![0; frames.len()]);
    for (caller, function) in program.functions.iter().enumerate() {
        function.visit(&mut |instruction| {
            if let Op::Invoke(callee) = instruction.op {
                callers[callee.0].push(caller);
                unsettled_calls[caller] += 1;
            }
        });
    }
    // A function is settled once all that it calls are. Those that can reach a recursion never are.
    let mut settled: Vec<_> = (0..frames.len()).filter(|function| unsettled_calls[*function] == 0).collect();
    while let Some(function) = settled.pop() {
        for &caller in &callers[function] {
            unsettled_calls[caller] -= 1;
            settled.extend((unsettled_calls[caller] == 0).then_some(caller));
        }
    }
    let recursive = (1..frames.len()).filter(|function| unsettled_calls[*function] > 0);
    frames.iter().sum::<usize>()
        + Limits::DEPTH * recursive.map(|function| frames[function]).max().unwrap_or(0)
}
