//! Delimited text, as people and spreadsheets save it.

use crate::{Folder, query, utf16};

const ROWS: &str = "{\"id\":\"007\",\"name\":\"Zoë\"}\n{\"id\":\"8\",\"name\":\"Li, Wei\"}\n";

#[test]
fn every_way_of_saving_gives_the_same_rows() {
    let clean = "id,name\n007,Zoë\n8,\"Li, Wei\"\n";
    let saved = [
        clean.into(),
        format!("\u{FEFF}{}", clean.replace('\n', "\r\n")),
        clean.replace('\n', "\r"),
        clean.trim_end().into(),
        format!("Staff list\n{clean}"),
        format!("Staff list\nas of today\n\n{clean}"),
        format!("Staff,\n,\n{clean},\n  \n\n"),
        format!("# exported today, at noon, by us\n{clean}"),
        "sep=;\nid;name\n007;Zoë\n8;Li, Wei\n".into(),
        "id;name\n007;Zoë\n8;Li, Wei\n".into(),
        "id\tname\n007\tZoë\n8\tLi, Wei\n".into(),
        "id|name\n007|Zoë\n8|Li, Wei\n".into(),
        " id ,name ,\n007,Zoë,\n8,\"Li, Wei\",\n".into(),
        "id, name\n007, Zoë\n8, \"Li, Wei\"\n".into(),
        "\"id\",\"name\"\n\"007\",\"Zoë\"\n\"8\",\"Li, Wei\"\n".into(),
    ];
    for text in saved {
        Folder::new().with("in.CSV", text).query("@ in.CSV", "").gives(ROWS);
    }
    query("@ --from csv", utf16(&format!("\u{FEFF}{clean}"))).gives(ROWS);
}

#[test]
fn delimiters_inside_cells_do_not_mislead() {
    query("city --from csv", "last, first\tcity\nA, B\tRome\nC, D\tOslo\n").gives("\"Rome\"\n\"Oslo\"\n");
    query("tags --from csv", "My report\nuser id;tags\n1;a,b\n2;c,d\n").gives("\"a,b\"\n\"c,d\"\n");
    query("Preis --from csv", "Artikel Nr;Preis\n1;1,5\n;\n3;4,5\nSumme 6,0\n")
        .exits(1)
        .prints("\"1,5\"\n\"4,5\"\n");
    query("tags --from csv", "id,tags\n1,a|b|c\n2,d|e|f\n").gives("\"a|b|c\"\n\"d|e|f\"\n");
    query("b --from csv", "a;b\n1,5;2,5\n3,5;4,5\n").gives("\"2,5\"\n\"4,5\"\n");
    query("name --from csv", "name\nAda King\nAlan Turing\n").gives("\"Ada King\"\n\"Alan Turing\"\n");
}

#[test]
fn what_is_ambiguous_names_the_flag_that_settles_it() {
    let cases: [(&[u8], &str, &str, &str); 15] = [
        (b"a,b\n1,Zo\xEB\n", "<stdin>:2:5", "--encoding windows-1252", r#"{"a":"1","b":"Zoë"}"#),
        (&utf16("a,b\n1,2\n"), "NUL", "--encoding utf-16le", r#"{"a":"1","b":"2"}"#),
        (b"a;b;c\n1\n", "1 cell, but the header has 3", "--ragged", r#"{"a":"1","b":null,"c":null}"#),
        (b"a,b\n1,2,\n", "3 cells, but the header has 2", "--ragged", r#"{"a":"1","b":"2"}"#),
        (b"a,a\n1,2\n", "named `a`", "--header a,b --skip-lines 1", r#"{"a":"1","b":"2"}"#),
        (b"x,,y\na,b,c\n1,2,3\n", "column 2 has a value", "--skip-lines 1", r#"{"a":"1","b":"2","c":"3"}"#),
        (
            b"Full name\nLee, Ann\n",
            "could be a title",
            "--skip-lines 0 --delimiter ;",
            r#"{"Full name":"Lee, Ann"}"#,
        ),
        (
            b"Full name\nLee,Ann\n",
            "could be a title",
            "--skip-lines 0 --delimiter ;",
            r#"{"Full name":"Lee,Ann"}"#,
        ),
        (
            b"Full name\nBo\nLee,Ann\nKing,Ada\n",
            "<stdin>:1:1",
            "--skip-lines 2",
            r#"{"Lee":"King","Ann":"Ada"}"#,
        ),
        (b"Staff list\n\"\"\nname\nAda\n", "could be a title", "--skip-lines 2", r#"{"name":"Ada"}"#),
        (b"# exported today\nname\nAda\n", "could be a title", "--skip-lines 1", r#"{"name":"Ada"}"#),
        (b"7,Ada\n", "could be a row", "--header id,name", r#"{"id":"7","name":"Ada"}"#),
        (b"2030,2031\n1,2\n", "could be a row", "--skip-lines 0", r#"{"2030":"1","2031":"2"}"#),
        (b"Staff\na,b\n1,2\n", "could be a title", "--skip-lines 1", r#"{"a":"1","b":"2"}"#),
        (
            b"tags\na|b\n\n,\nc|d\n",
            "",
            "--delimiter , --skip-lines 0",
            "{\"tags\":\"a|b\"}\n{\"tags\":\"c|d\"}",
        ),
    ];
    for (text, cause, flags, rows) in cases {
        query("@ --from csv", text).exits(1).prints("").says(cause).says(flags.split(' ').next().unwrap());
        query(&format!("@ --from csv {flags}"), text).gives(&format!("{rows}\n"));
    }
}

#[test]
fn a_stray_quote_does_not_swallow_rows() {
    query("b --from csv", "a,b\n1,\"x\n2,\"y\"\n").exits(1).says("<stdin>:2:3");
    query("b --from csv", "a,b\n1,\"x\n2,y\n").exits(1).says("<stdin>:2:3");
    query("b --from csv", "a,b\n1,5\" nail\n2,y\n").gives("\"5\\\" nail\"\n\"y\"\n");
}

#[test]
fn flags_describe_a_file_without_a_header() {
    query("@ --header a,b --delimiter : --trim", "1 : x\n").gives("{\"a\":\"1\",\"b\":\"x\"}\n");
}

#[test]
fn each_file_has_its_own_header_and_dialect() {
    let folder =
        Folder::new().with("a.csv", "x,y\n1,2\n").with("b.tsv", "y\tx\n3\t4\n").with("empty.csv", "");
    folder.query("x a.csv empty.csv b.tsv", "").gives("\"1\"\n\"4\"\n");
}

#[test]
fn empty_lines_between_all_rows_make_no_title() {
    query("name --from csv", "name\r\r\nAda\r\r\nBo\r\r\n").gives("\"Ada\"\n\"Bo\"\n");
}

#[test]
fn bytes_that_the_named_encoding_lacks_fail_their_row() {
    let ran = query("b --from csv --encoding shift_jis --on-error skip", b"a,b\n1,\x82\n2,\x82\xA0\n");
    ran.exits(1).prints("\"あ\"\n").says("not valid in the encoding given").says("<stdin>:2:3");
}

#[test]
fn delimited_text_that_is_read_as_json_names_the_flag() {
    query("@", "id,name\n7,Ada\n").exits(1).says("`--from csv`");
}
