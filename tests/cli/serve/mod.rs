//! `remold serve`, over loopback.

mod harness;
#[cfg(target_os = "linux")]
mod soak;

use std::collections::BTreeSet;
use std::fs;
use std::io::Write;

use flate2::Compression;
use flate2::write::GzEncoder;
use serde_json::json;

use crate::Folder;
use harness::{LINES, Server, eventually};

const GZIP: &str = "Content-Encoding: gzip";
const SQUARE: &str = "let all = (.) size([for ($all) let one = (.) size([for ($all) . + $one])])";

fn specs() -> Folder {
    Folder::new().with("abs.jmespath", "abs(n)").with("same.v2.jmespath", "@").with("square.jslt", SQUARE)
}

fn gzip(text: &str) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(text.as_bytes()).unwrap();
    encoder.finish().unwrap()
}

fn zeros(count: usize) -> String {
    json!(vec![0; count]).to_string()
}

#[test]
fn a_document_gets_its_result_or_a_problem() {
    let server = Server::start(specs().with("abs.jmespath.cases.json", "?").with("abs.jsonl", "?"), "");
    let reply = server.post("abs", &[], "{\n\"n\": -2}\n").gives("2\n");
    assert_eq!(reply.header("content-type"), Some("application/json"));
    assert_eq!(
        server.get("/v1/transforms").json()["transforms"][0]["hash"],
        reply.header("remold-spec-hash").unwrap()
    );
    server.post("same.v2", &[GZIP], gzip("[1.10]")).gives("[1.10]\n");
    server.post("same.v2", &[], zeros(100_000)).gives(&(zeros(100_000) + "\n"));
    for malformed in ["", "{", "{} {}"] {
        server.post("abs", &[], malformed).fails(400);
    }
    server.post("abs", &[GZIP], "{}").fails(400);
    server.post("abs", &["Content-Encoding: br"], "{}").fails(415);
    let failed = server.post("abs", &[], r#"{"n": "confidential"}"#).fails(422);
    assert_eq!(failed.json()["spec"]["file"], "abs.jmespath");
    server.post("same%2Ev2", &[], "1").gives("1\n");
    server.post("%FF", &[], "{}").fails(404);
    server.post("absent", &[], "{}").fails(404);
    server.get("/absent").fails(404);
    assert_eq!(server.get("/v1/transforms/abs").fails(405).header("allow"), Some("POST"));
    server.get("/healthz").gives("ok\n");
    assert_eq!(server.get("/openapi.json").json()["openapi"], "3.1.0");
    assert!(server.has_metric(r#"remold_records_total{transform="abs"} 1"#));
    assert!(server.has_metric(r#"remold_errors_total{transform="abs"} 6"#));
    assert!(server.has_metric(r#"remold_request_duration_seconds_count{transform="abs"} 7"#));
    eventually(|| server.log().contains("\"status\":405"));
    assert!(!server.log().contains("confidential"));
}

#[test]
fn a_broken_spec_or_a_shared_name_fails_start_up() {
    let serve = "serve . --listen 127.0.0.1:0";
    specs().with("bad.jmespath", "a[").run(serve, "").exits(3).says("bad.jmespath");
    specs().with("abs.jslt", ".").run(serve, "").exits(3).says("several specs have the name `abs`");
}

#[test]
fn a_stream_keeps_failures_in_their_places() {
    let server = Server::start(specs(), "");
    let body = "{\"n\":-1}\n{\"n\":\n{\"n\":true}\n{\"n\":-4}\n".repeat(10_000);
    for reply in [server.post("abs", &[LINES], &body), server.post("abs", &[LINES, GZIP], gzip(&body))] {
        assert_eq!(reply.lines().len(), 40_000);
        for (first, lines) in (1..).step_by(4).zip(reply.lines().chunks(4)) {
            let [malformed, failed] = [1, 2].map(|at| &lines[at]["$error"]);
            let seen = json!([lines[0], malformed["status"], malformed["line"], failed["status"], lines[3]]);
            assert_eq!(seen, json!([1, 400, first + 1, 422, 4]));
        }
    }
    assert!(server.has_metric(r#"remold_errors_total{transform="abs"} 40000"#));
    server.post("abs", &[LINES], "").gives("");
    server.post("abs", &[LINES, GZIP], "not packed at all").fails(400);
    let csv = ["Content-Type: text/csv; charset=utf-8"];
    server.post("same.v2", &csv, "a,b\n1,2\n").gives("{\"a\":\"1\",\"b\":\"2\"}\n");
    let packed = gzip(&"{\"n\":1}\n".repeat(9));
    let cut_short = server.post("abs", &[LINES, GZIP], &packed[..packed.len() - 4]);
    assert_eq!(cut_short.lines()[9]["$error"]["fatal"], true);
}

#[test]
fn a_long_stream_keeps_its_order_however_much_it_gives() {
    let spec = "let n = (.n) if (mod($n, 1000) == 0) error(\"round\") else [for (.all) $n]";
    let server = Server::start(Folder::new().with("wide.jslt", spec), "--max-jobs 1");
    let count = |number: usize| if number % 700 == 1 { 30_000 } else { 3 };
    let record = |number| format!("{{\"n\":{number},\"all\":{}}}\n", zeros(count(number)));
    let lines = server.post("wide", &[LINES], (1..=20_000).map(record).collect::<String>()).lines();
    assert_eq!(lines.len(), 20_000);
    for (number, line) in (1..).zip(lines) {
        match number % 1000 {
            0 => assert_eq!(line["$error"]["line"], number),
            _ => assert_eq!(line, json!(vec![number; count(number)])),
        }
    }
    // The one slot is free by the time that a response ends.
    for _ in 0..20 {
        server.post("wide", &[LINES], record(2)).gives("[2,2,2]\n");
        server.post("wide", &[LINES, GZIP], "not packed at all").fails(400);
    }
}

#[test]
fn pipelined_requests_are_answered_in_order_without_waiting_for_later_ones() {
    let server = Server::start(specs(), "");
    let request = |body: &str| {
        let head = "POST /v1/transforms/same.v2 HTTP/1.1\r\nHost: localhost\r\nContent-Length";
        format!("{head}: {}\r\n\r\n{body}", body.len())
    };
    let bodies: Vec<_> = (0..60).map(|number| zeros(if number == 40 { 10_000 } else { number })).collect();
    let all = bodies.iter().map(|body| request(body)).collect::<String>() + &request("12");
    let mut connection = server.connect();
    connection.send(&all[..all.len() - 1]);
    for body in bodies {
        connection.read_reply().gives(&(body + "\n"));
    }
    connection.send(format!("2{}not HTTP\r\n\r\n", request("3")));
    connection.read_reply().gives("12\n");
    connection.read_reply().gives("3\n");
    assert_eq!(connection.read_reply().status, 400);
}

#[test]
fn a_request_adds_metadata_and_session_but_never_account() {
    let spec = r#"[{{ metadata.a }}, {{ metadata.b }}, {{ session.c }}, {{ account.key }}]"#;
    let folder =
        Folder::new().with("s.braces", spec).with("c.json", r#"{"account":{"key":9},"metadata":{"a":1}}"#);
    let server = Server::start(folder, "--context c.json");
    server
        .post("s", &[r#"Remold-Context: {"metadata": {"b": 2}, "session": {"c": 3}}"#], "{}")
        .gives("[1,2,3,9]\n");
    server.post("s", &[r#"Remold-Context: {"session": {}}"#], "{}").gives("[1,null,null,9]\n");
    server.post("s", &[], "{}").fails(422);
    for context in [r#"{"account": {"key": 0}}"#, r#"{"session": 1, "\u0061ccount": 1}"#, "[]", "{"] {
        server.post("s", &[&format!("Remold-Context: {context}")], "{}").fails(400);
    }
}

#[test]
fn edits_take_effect_and_a_broken_one_keeps_the_last_good_version() {
    let server = Server::start(Folder::new().with("a.jmespath", "`1`"), "");
    let mut old = server.begin_stream("a", "{}\n", "1\n");
    server.write("a.jmespath", "`2`");
    eventually(|| server.post("a", &[], "{}").body == "2\n");
    assert!(server.has_metric("remold_loaded_versions 2"));
    old.send_chunk("{}\n");
    assert_eq!(old.read_chunk(), b"1\n");
    drop(old);
    eventually(|| server.has_metric("remold_loaded_versions 1"));

    server.write("a.jmespath", "a[");
    eventually(|| server.get("/v1/transforms").json()["transforms"][0]["status"] == "stale");
    server.post("a", &[], "{}").gives("2\n");
    assert!(server.has_metric(r#"remold_spec_broken{transform="a"} 1"#));
    eventually(|| server.log().contains("\"kept_last_good\":true"));

    fs::remove_file(server.folder.path("a.jmespath")).unwrap();
    eventually(|| server.post("a", &[], "{}").status == 404);
    assert!(server.has_metric("remold_loaded_versions 0"));
}

#[test]
fn a_pipeline_follows_the_files_that_it_names() {
    let server = Server::start(Folder::new(), "");
    server.write("p.pipeline.json", r#"{"steps": [{"split": "@"}, {"file": "steps/s.jmespath"}]}"#);
    eventually(|| server.get("/v1/transforms").json()["transforms"][0]["status"] == "broken");
    fs::create_dir(server.folder.path("steps")).unwrap();
    for (step, result) in [("abs(@)", "1\n2\n"), ("[@]", "[-1]\n[2]\n")] {
        server.write("steps/s.jmespath", step);
        eventually(|| server.post("p", &[], "[-1, 2]").body == result);
    }
    assert_eq!(server.post("p", &[], "[1, 2]").header("content-type"), Some("application/x-ndjson"));
    assert_eq!(server.post("p", &[], "[]").status, 204);
}

#[test]
fn foreign_hosts_and_wrong_tokens_are_refused() {
    let server = Server::start(specs(), "--allow-host proxy.test");
    for host in ["other.test", "localhost.other.test", "127.0.0.1.other.test:80"] {
        server.post("abs", &[&format!("Host: {host}")], "{}").fails(403);
    }
    for host in ["LOCALHOST:1", "127.0.0.1", "[::1]:80", "proxy.test"] {
        let reply = server.post("same.v2", &[&format!("Host: {host}"), "Origin: null"], "1").gives("1\n");
        assert_eq!(reply.header("access-control-allow-origin"), None);
    }
    specs().run("serve . --listen 0.0.0.0:0", "").exits(2).says("needs a bearer token");
    specs().with("t", "\n").run("serve . --listen 127.0.0.1:0 --token-file t", "").exits(2).says("is empty");

    let server = Server::start(specs().with("token", "sesame\n"), "--token-file token");
    server.get("/metrics").fails(401);
    server.post("same.v2", &["Authorization: Bearer sesam"], "1").fails(401);
    server.post("same.v2", &["Authorization: Bearer sesame"], "1").gives("1\n");
    server.get("/healthz").gives("ok\n");
}

#[test]
fn the_playground_is_for_this_machine_unless_asked_for() {
    let server = Server::of_command(Folder::new(), "playground --listen 127.0.0.1:0");
    assert!(server.get("/").header("content-security-policy").unwrap().starts_with("default-src 'none'"));
    assert_eq!(server.get("/playground/main.js").status, 200);
    server.get("/playground/absent").fails(404);
    let (evaluate, json) = ("POST /playground/evaluate", ["Content-Type: application/json"]);
    assert!(server.request(evaluate, &json, "{").json()["problems"].is_array());
    server.request(evaluate, &["Content-Type: text/plain"], "{}").fails(415);
    server.request(evaluate, &json, zeros(600_000)).fails(413);
    for (flags, status) in [
        ("", 200),
        ("--no-playground", 404),
        ("--allow-host a.test", 404),
        ("--allow-host a.test --playground", 200),
    ] {
        assert_eq!(Server::start(Folder::new(), flags).get("/").status, status);
    }
}

#[test]
fn sizes_and_steps_are_limited() {
    let server = Server::start(specs(), "--max-body-size 8K --max-stream-size 16K --max-steps 2000000");
    server.post("same.v2", &[], zeros(100_000)).fails(413);
    server.post("same.v2", &[GZIP], gzip(&zeros(100_000))).fails(413);
    server.post("same.v2", &[LINES], "1\n".repeat(9000)).fails(413);
    let lines = server.post("same.v2", &[LINES, GZIP], gzip(&"1\n".repeat(9000))).lines();
    assert_eq!((lines.len(), &lines[8192]["$error"]["status"]), (8193, &json!(413)));
    server.post("square", &[], zeros(600)).gives("600\n");
    server.post("square", &[], zeros(4000)).fails(422);
}

#[test]
fn overload_gets_503_while_quick_records_go_on() {
    let server = Server::start(specs(), "--max-jobs 1");
    let job = server.begin_stream("same.v2", "[1]\n", "[1]\n");
    assert_eq!(server.post("same.v2", &[LINES], "1\n").fails(503).header("retry-after"), Some("1"));
    // A slow record needs a job, which shows that it does not run where connections are served.
    server.post("square", &[], zeros(600)).fails(503);
    eventually(|| server.post("same.v2", &[], "6").body == "6\n");
    drop(job);
    eventually(|| server.post("square", &[], zeros(600)).status == 200);

    let server = Server::start(specs(), "--max-connections 1");
    let first = server.begin_stream("same.v2", "[1]\n", "[1]\n");
    server.get("/healthz").fails(503);
    drop(first);
    eventually(|| server.get("/healthz").status == 200);
}

#[test]
fn other_connections_get_turns_during_a_run_of_pipelined_requests() {
    let body = zeros(100);
    let head = "POST /v1/transforms/square HTTP/1.1\r\nHost: localhost\r\nContent-Length";
    let requests = format!("{head}: {}\r\n\r\n{body}", body.len()).repeat(500);
    // On a busy machine, this thread can miss its turns.
    eventually(|| {
        let server = Server::start(specs(), "--threads 1");
        let (mut busy, mut other) = (server.connect(), server.connect());
        busy.send(&requests);
        let mut counts = BTreeSet::new();
        while !counts.contains("500") {
            let page = other.request("GET /metrics", &[], b"").body;
            let name = r#"remold_records_total{transform="square"} "#;
            counts.insert(page.lines().find_map(|line| line.strip_prefix(name)).unwrap().to_owned());
        }
        counts.len() >= 10
    });
}

#[test]
fn loops_share_the_slots_and_the_metrics() {
    let server = Server::start(specs(), "--threads 3 --max-jobs 2");
    let _jobs = [(); 2].map(|()| server.begin_stream("same.v2", "[1]\n", "[1]\n"));
    for mut connection in [(); 6].map(|()| server.connect()) {
        connection.request("POST /v1/transforms/abs", &[], br#"{"n":-1}"#).gives("1\n");
        connection.request("POST /v1/transforms/same.v2", &[LINES], b"1\n").fails(503);
    }
    assert!(server.has_metric(r#"remold_records_total{transform="abs"} 6"#));
}

#[test]
fn silent_clients_are_dropped() {
    let server = Server::start(specs(), "--idle-timeout 1");
    let (mut silent, mut halfway) = (server.connect(), server.connect());
    halfway.send_head("POST /v1/transforms/abs", &["Content-Length: 9"]);
    let mut stream = server.begin_stream("same.v2", "[1]\n", "[1]\n");
    halfway.read_reply().fails(408);
    assert!(String::from_utf8(stream.read_chunk()).unwrap().contains("\"status\":408"));
    assert!(silent.is_closed());
}

#[test]
#[cfg(unix)]
fn sigterm_lets_requests_end_and_exits_0() {
    let mut server = Server::start(specs(), "--threads 2");
    let streams = [(); 2].map(|()| server.begin_stream("same.v2", "[1]\n", "[1]\n"));
    server.terminate();
    eventually(|| server.log().contains("draining"));
    for mut stream in streams {
        stream.send_chunk("2\n");
        stream.send_chunk("");
        assert_eq!([stream.read_chunk(), stream.read_chunk()], [&b"2\n"[..], b""]);
    }
    assert_eq!(server.child.wait().unwrap().code(), Some(0));
    eventually(|| server.log().contains("\"drained\":true"));
}
