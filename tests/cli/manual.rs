//! Runs the commands of the README and the docs, and follows their links.
//!
//! A page's `sh` blocks that call `remold` run in turn, in one folder that has `examples`. What a block prints must be
//! the block right below it, where `...` stands for any text; with none there, it has only to succeed in silence.
//! A block marked `title=NAME` is written to that file.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use crate::{Folder, Ran};

/// A block with one of these needs a server, a broker, a network or a build, and is left to their own suites.
const NOT_RUN: [&str; 7] =
    ["remold serve", "remold playground", "remold kafka", "curl ", "cargo ", "docker ", "benches/"];

struct Block<'a> {
    info: &'a str,
    text: &'a str,
    /// Whether only an empty line parts it from the block before.
    follows_block: bool,
}

fn pages() -> Vec<(PathBuf, String)> {
    let listed = ["docs", "docs/functions"].into_iter().flat_map(|folder| fs::read_dir(folder).unwrap());
    let paths = listed.map(|entry| entry.unwrap().path()).chain(["README.md".into()]);
    let pages = paths.filter(|path| path.extension().is_some_and(|extension| extension == "md"));
    pages.map(|path| (path.clone(), fs::read_to_string(path).unwrap())).collect()
}

/// The prose, and the fenced blocks.
fn parts(page: &str) -> (String, Vec<Block<'_>>) {
    let pieces: Vec<_> = page.split("\n```").collect();
    let blocks = pieces.chunks_exact(2).map(|pair| {
        let (info, text) = pair[1].split_once('\n').unwrap_or((pair[1], ""));
        Block { info, text, follows_block: pair[0].trim().is_empty() }
    });
    (pieces.iter().step_by(2).copied().collect(), blocks.collect())
}

fn fits(shown: &str, printed: &str) -> bool {
    let Some((start, rest)) = shown.split_once("...") else { return shown == printed };
    printed.strip_prefix(start).is_some_and(|tail| {
        (0..=tail.len()).filter_map(|skipped| tail.get(skipped..)).any(|tail| fits(rest, tail))
    })
}

#[test]
fn commands_print_what_the_pages_show() {
    let binaries = Path::new(env!("CARGO_BIN_EXE_remold")).parent().unwrap();
    let search_path = format!("{}:{}", binaries.display(), env::var("PATH").unwrap());
    let (mut count, mut faults) = (0, Vec::new());
    for (path, page) in pages() {
        let (folder, (_, blocks)) = (Folder::new(), parts(&page));
        std::os::unix::fs::symlink(fs::canonicalize("examples").unwrap(), folder.path("examples")).unwrap();
        for (position, Block { info, text, .. }) in blocks.iter().enumerate() {
            if let Some((_, name)) = info.split_once("title=") {
                fs::write(folder.path(name), text).unwrap();
            }
            if *info != "sh" || !text.contains("remold ") || NOT_RUN.iter().any(|word| text.contains(word)) {
                continue;
            }
            let shown =
                blocks.get(position + 1).filter(|next| next.follows_block).map_or("", |next| next.text);
            let mut shell = Command::new("sh");
            shell.args(["-ec", &format!("exec 2>&1\n{text}")]).current_dir(folder.path(""));
            shell.env("PATH", &search_path).env_remove("CLICOLOR_FORCE");
            let ran = Ran::of(shell.stdin(Stdio::piped()).stdout(Stdio::piped()), b"");
            if !fits(shown, ran.stdout.trim_end()) || (ran.status != 0) != shown.contains("error: ") {
                faults.push(format!(
                    "{}: {text}\nexited {} with\n{}",
                    path.display(),
                    ran.status,
                    ran.stdout
                ));
            }
            count += 1;
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
    assert!(count >= 15, "only {count} blocks were found");
}

/// As GitHub makes it of a heading.
fn anchor(heading: &str) -> String {
    let kept = heading.trim().chars().filter(|letter| letter.is_alphanumeric() || " -_".contains(*letter));
    kept.collect::<String>().replace(' ', "-").to_lowercase()
}

#[test]
fn links_lead_somewhere() {
    for (path, page) in pages() {
        let prose: String = parts(&page).0.split('`').step_by(2).collect();
        let links = prose.split("](").skip(1).filter_map(|rest| Some(rest.split_once(')')?.0));
        for link in links.filter(|link| !link.contains("://")) {
            let (file, section) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { path.clone() } else { path.with_file_name(file) };
            assert!(target.exists(), "{}: {link}", path.display());
            if !section.is_empty() {
                let target = fs::read_to_string(target).unwrap();
                let mut headings = target.lines().filter_map(|line| line.strip_prefix('#'));
                let is_it = |heading: &str| anchor(heading.trim_start_matches('#')) == section;
                assert!(headings.any(is_it), "{}: {link}", path.display());
            }
        }
    }
}

#[test]
fn every_flag_is_in_the_docs() {
    let docs: String = pages().into_iter().map(|(_, page)| page).collect();
    for command in ["run", "join", "check", "test", "explain", "bench", "build", "serve", "playground"] {
        let help = Folder::new().run(&format!("{command} --help"), "").exits(0).stdout;
        let flags = help.lines().map(str::trim).filter(|line| line.starts_with("--"));
        for flag in flags.filter_map(|line| line.split_whitespace().next()) {
            assert!(docs.contains(flag), "`{command} {flag}` is not documented");
        }
    }
}
