//! Limits as the command's user meets them: remold's own, and the system's.

use crate::files::{gzip, zstandard};
use crate::{Folder, query};

#[test]
fn the_record_after_open_brackets_works() {
    for closed in [0, 100_000] {
        let input = format!("{}{}\n7\n", "[".repeat(100_000), "]".repeat(closed));
        query("@ --on-error skip", input).exits(1).prints("7\n").says("deeper than the limit of 1000");
    }
}

#[test]
fn a_compression_bomb_ends_at_the_record_limit() {
    // Each unpacks to one record of 4 GiB.
    let letters = "x".repeat(1 << 20);
    for (name, pack) in [("a.gz", gzip as fn(&str) -> _), ("a.zst", zstandard)] {
        let folder = Folder::new().with(name, [pack("7\n\""), pack(&letters).repeat(4096)].concat());
        let ran = folder.query(&format!("@ {name} --max-record-size 1M --threads 4"), "");
        let ran = ran.exits(1).prints("7\n").says("larger than the limit of 1048576 bytes");
        assert!(ran.stderr.starts_with("error:"), "{}", ran.stderr);
    }
}

#[test]
fn formatting_counts_against_the_memory_limit() {
    let deep = format!("{}{}0{}\n7", "[".repeat(999), "0,".repeat(10_000), "]".repeat(999));
    query("@ --pretty --max-memory 1M --on-error skip", deep).exits(1).prints("7\n").says("the memory limit");
}

#[test]
fn a_large_spec_is_not_read() {
    let folder = Folder::new().with("a.jslt", format!(".{:2000}", ""));
    folder.run("run a.jslt --max-spec-size 2K", "7").gives("7\n");
    folder.run("run a.jslt --max-spec-size 1K", "7").exits(2).says("larger than the limit of 1024 bytes");
}

#[cfg(target_os = "linux")]
mod linux {
    use std::io::Write;
    use std::process::{Command, Stdio};

    use crate::files::zstandard;
    use crate::{Folder, Ran};

    const REFUSED: &str = "the system refuses more memory";
    /// Room for a debug build and one thread, and not much more.
    const LITTLE_MEMORY: &str = "export MALLOC_ARENA_MAX=1; ulimit -v 140000";

    /// Runs after a shell's `setup`. Spaces separate the arguments.
    fn run_after(setup: &str, folder: &Folder, arguments: &str, stdin: &str) -> Ran {
        let mut shell = Command::new("sh");
        shell.args(["-c", &format!("{setup} && exec \"$@\""), "sh", env!("CARGO_BIN_EXE_remold")]);
        shell.args(arguments.split_whitespace()).args(["--threads", "1"]).current_dir(folder.path(""));
        Ran::of(shell.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()), stdin.as_bytes())
    }

    /// `start`, then `piece` for this many MiB, then `end`.
    fn archive(start: &str, piece: &str, mebibytes: usize, end: &str) -> Vec<u8> {
        let middle = zstandard(&piece.repeat((1 << 20) / piece.len())).repeat(mebibytes);
        [zstandard(start), middle, zstandard(end)].concat()
    }

    #[test]
    fn the_record_after_one_that_the_system_refuses_works() {
        let values = ("a.jmespath", "length(pad_left('', @, 'x'))", "1000000000 1");
        let output = (
            "a.jslt",
            "let s = (\"x\" * .) if (. > 1) [for (split(\"x\" * 999, \"\")) [., $s]] else 1",
            "1000000 1",
        );
        let arena =
            ("a.jslt", "let s = (\"x\" * .) size(flatten([for (split($s, \"\")) $s + .]))", "40000 1");
        for (name, spec, input) in [values, output, arena] {
            for engine in ["jit", "interp"] {
                let arguments = format!("run {name} --on-error skip --engine {engine}");
                let ran = run_after(LITTLE_MEMORY, &Folder::new().with(name, spec), &arguments, input);
                ran.exits(1).prints("1\n").says(REFUSED);
            }
        }
    }

    #[test]
    fn a_record_that_cannot_be_indexed_or_expanded_is_skipped() {
        for (expression, piece, mebibytes) in [("length(@)", "[],", 5), ("length(@)", "0,", 8)] {
            let folder = Folder::new().with("in.zst", archive("[", piece, mebibytes, "0]\n[0]\n"));
            let arguments = format!("run --lang jmespath -e {expression} in.zst --on-error skip");
            run_after(LITTLE_MEMORY, &folder, &arguments, "").exits(1).prints("1\n").says(REFUSED);
        }
    }

    #[test]
    fn a_record_that_cannot_be_read_ends_the_run() {
        let folder = (Folder::new().with("in.zst", archive("{\"a\":\"7\"}\n\"", "x", 900, "\"")))
            .with("in.csv.zst", archive(&format!("a,b\n7,8\n{}", "7,8\n".repeat(9999)), ",", 20, "\n"));
        for input in ["in.zst", "in.csv.zst --delimiter ,"] {
            let ran = run_after(LITTLE_MEMORY, &folder, &format!("run --lang jmespath -e a {input}"), "");
            assert!(ran.exits(1).says(REFUSED).stdout.starts_with("\"7\"\n"));
        }
    }

    #[test]
    fn a_spec_that_cannot_be_compiled_in_memory_is_an_error() {
        let folder = Folder::new().with("a.jmespath", format!("a{}", "+a".repeat(50_000)));
        run_after(LITTLE_MEMORY, &folder, "run a.jmespath", "").exits(3).says(REFUSED);
    }

    #[test]
    fn refused_memory_does_not_pass_for_malformed_text() {
        let folder = Folder::new().with("a.jslt", "size(from-json(., [])) > 0");
        let text = format!("\"[{}0]\" \"[0]\"", "[],".repeat(3 << 20));
        run_after(LITTLE_MEMORY, &folder, "run a.jslt --on-error skip", &text)
            .exits(1)
            .prints("true\n")
            .says(REFUSED);
    }

    #[test]
    fn a_table_that_does_not_fit_is_an_error() {
        let row = format!("{{\"id\":1,\"text\":\"{}\"}}\n", "x".repeat(30_000));
        let folder = Folder::new().with("rows.jsonl.zst", archive("", &row, 400, ""));
        let arguments = "join - rows.jsonl.zst --on id --into rows";
        run_after(LITTLE_MEMORY, &folder, arguments, "{\"id\":2}").exits(1).says(REFUSED);
    }

    #[test]
    fn a_full_disk_leaves_the_old_file() {
        let (folder, records) = (Folder::new().with("out", "old"), "1234567\n".repeat(10_000));
        folder.query("@ -o /dev/full", &records).exits(2).says("No space left");
        let ran =
            run_after("trap '' XFSZ; ulimit -f 8", &folder, "run --lang jmespath -e @ -o out", &records);
        ran.exits(2).says("cannot write out");
        assert_eq!((folder.read("out"), folder.names()), ("old".into(), vec!["out".into()]));
    }

    #[test]
    fn a_killed_run_leaves_the_old_file() {
        let folder = Folder::new().with("out", "old");
        let mut child = folder.command("run --lang jmespath -e @ -o out --threads 1").spawn().unwrap();
        // This is far more than a pipe holds, so results have been written by the time it is taken.
        child.stdin.as_mut().unwrap().write_all("1234567\n".repeat(200_000).as_bytes()).unwrap();
        child.kill().unwrap();
        child.wait().unwrap();
        assert_eq!(folder.read("out"), "old");
        folder.query("@ -o out", "1").gives("");
        assert_eq!(folder.read("out"), "1\n");
    }
}
