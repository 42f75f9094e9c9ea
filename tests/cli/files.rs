//! Compressed input, and output files.

use std::io::Write;

use flate2::Compression;
use flate2::write::GzEncoder;

use crate::Folder;

pub fn gzip(text: &str) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(text.as_bytes()).unwrap();
    encoder.finish().unwrap()
}

pub fn zstandard(text: &str) -> Vec<u8> {
    zstd::encode_all(text.as_bytes(), 1).unwrap()
}

#[test]
fn archives_are_unpacked_to_their_last_member() {
    let folder = (Folder::new().with("a.csv.GZ", [gzip("n,m\n1,0\n"), gzip("2,0\n")].concat()))
        .with("b.jsonl.zst", [zstandard("{\"n\":3}\n"), zstandard("{\"n\":4}\n")].concat());
    folder.query("n a.csv.GZ b.jsonl.zst", "").gives("\"1\"\n\"2\"\n3\n4\n");
}

#[test]
fn an_output_named_csv_is_csv_unless_a_flag_says_otherwise() {
    let folder = Folder::new();
    folder.query("@ -o a.CSV", r#"{"n":1}"#).gives("");
    folder.query("@ -o b.csv --to json", r#"{"n":1}"#).gives("");
    assert_eq!([folder.read("a.CSV"), folder.read("b.csv")], ["n\n1\n", "{\"n\":1}\n"]);
}

#[test]
fn an_archive_that_is_replaced_stays_an_archive() {
    for (name, archive) in [("a.gz", gzip("-1\n")), ("a.zst", zstandard("-1\n"))] {
        let folder = Folder::new().with(name, archive);
        folder.query(&format!("abs(@) {name} -o {name}"), "").gives("");
        folder.query(&format!("@ {name}"), "").gives("1\n");
    }
}

#[test]
fn a_truncated_archive_is_an_error() {
    for (name, archive) in [("a.gz", gzip("1\n2\n")), ("a.zst", zstandard("1\n2\n"))] {
        for length in [0, 3, archive.len() - 1] {
            let folder = Folder::new().with(name, &archive[..length]);
            folder
                .query(&format!("@ {name} -o out --on-error skip --rejects r"), "")
                .exits(2)
                .says("cannot read a.");
            assert_eq!(folder.names(), [name]);
        }
    }
}

#[test]
fn output_appears_whole_or_not_at_all() {
    let folder = Folder::new().with("data", "-1\n-2\n");
    folder.query("abs(@) data -o data", "").gives("");
    assert_eq!(folder.read("data"), "1\n2\n");
    folder.query("abs(@) -o data", "5 {}").exits(1);
    folder.query("abs(@) -o new", "5 {}").exits(1);
    assert_eq!((folder.read("data"), folder.names()), ("1\n2\n".into(), vec!["data".into()]));
}

#[cfg(unix)]
mod unix {
    use std::fs::{self, File, Permissions};
    use std::os::unix::fs::{PermissionsExt, symlink};

    use crate::{Folder, Ran};

    #[test]
    fn a_replaced_file_keeps_its_permissions_and_its_links() {
        let folder = Folder::new().with("out", "old").with("usual", "");
        fs::set_permissions(folder.path("out"), Permissions::from_mode(0o640)).unwrap();
        symlink("out", folder.path("link")).unwrap();
        folder.query("@ -o link", "1").gives("");
        folder.query("@ -o new", "1").gives("");
        let mode = |name| fs::metadata(folder.path(name)).unwrap().permissions().mode() & 0o777;
        assert_eq!((folder.read("out"), mode("out"), mode("new")), ("1\n".into(), 0o640, mode("usual")));
        assert!(folder.path("link").is_symlink());
    }

    #[test]
    fn descriptors_are_written_in_place() {
        let folder = Folder::new().with("log", "earlier\n");
        folder.query("@ -o /dev/stdout", "1").gives("1\n");
        let log = File::options().append(true).open(folder.path("log")).unwrap();
        Ran::of(folder.command("run --lang jmespath -e @ -o /dev/stdout").stdout(log), b"1").exits(0);
        assert_eq!(folder.read("log"), "earlier\n1\n");
    }
}
