//! Good clients, bad clients and continuous reloads at once, for a bounded time:
//! `REMOLD_SOAK_SECONDS=60 cargo test --test cli soak -- --ignored --nocapture`

use std::collections::HashMap;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use fastrand::Rng;
use serde_json::json;

use super::harness::{LINES, Reply, Server, eventually};
use super::{GZIP, gzip};
use crate::Folder;

const POST: &str = "POST /v1/transforms/tag";
const ALLOWED_GROWTH_KILOBYTES: u64 = 4096;

fn spec(version: u64) -> String {
    format!("[`{version}`, abs(n)]")
}

fn resident_kilobytes(server: &Server) -> u64 {
    let status = fs::read_to_string(format!("/proc/{}/status", server.child.id())).unwrap();
    let line = status.lines().find_map(|line| line.strip_prefix("VmRSS:")).unwrap();
    line.trim_end_matches("kB").trim().parse().unwrap()
}

#[test]
#[ignore = "takes 20 seconds"]
fn soak() {
    let seconds = env::var("REMOLD_SOAK_SECONDS").map_or(20, |seconds| seconds.parse().unwrap());
    let (time, began) = (Duration::from_secs(seconds), Instant::now());
    let server = Server::start(Folder::new().with("tag.jmespath", spec(0)), "--threads 2");
    let (versions, answered) = (Mutex::new(HashMap::new()), AtomicU64::new(0));

    // A hash must always stand for one version, and all of a response must come from it.
    let check = |reply: Reply, numbers: &[u32]| {
        assert_eq!(reply.status, 200, "{reply:?}");
        let (lines, hash) = (reply.lines(), reply.header("remold-spec-hash").unwrap().to_owned());
        let version = versions.lock().unwrap().entry(hash).or_insert_with(|| lines[0][0].clone()).clone();
        assert_eq!(lines, numbers.iter().map(|number| json!([version, number])).collect::<Vec<_>>());
        answered.fetch_add(1, Ordering::Relaxed);
    };
    let record = |number: &u32| format!("{{\"n\":-{number}}}\n");
    let documents = |random: &mut Rng| {
        let mut connection = server.connect();
        for number in std::iter::repeat_with(|| random.u32(1..)).take(200) {
            check(connection.request(POST, &[], record(&number).as_bytes()), &[number]);
        }
    };
    let streams = |random: &mut Rng| {
        let numbers: Vec<_> = (0..random.u32(1..2000)).map(|_| random.u32(1..)).collect();
        let body: String = numbers.iter().map(record).collect();
        check(server.post("tag", &[LINES, GZIP], gzip(&body)), &numbers);
    };
    let slow = |random: &mut Rng| {
        let (mut connection, number) = (server.connect(), random.u32(1..));
        connection.send_head(POST, &["Transfer-Encoding: chunked"]);
        for character in record(&number).chars() {
            thread::sleep(Duration::from_millis(20));
            connection.send_chunk(&character.to_string());
        }
        connection.send_chunk("");
        check(connection.read_reply(), &[number]);
    };
    let faulty = |random: &mut Rng| {
        server.post("tag", &[], &record(&1_000_000)[..random.usize(..12)]).fails(400);
        server.post("tag", &[], "{}").fails(422);
        let mut dropped = server.connect();
        dropped.send_head(POST, &[if random.bool() { LINES } else { "Accept: */*" }, "Content-Length: 9999"]);
        dropped.send(record(&1).repeat(random.usize(..100)));
        thread::sleep(Duration::from_millis(5));
    };
    let edits = |random: &mut Rng| {
        let text = if random.u8(..4) == 0 { "abs(".into() } else { spec(random.u64(..1 << 40)) };
        server.write(".next", &text);
        fs::rename(server.folder.path(".next"), server.folder.path("tag.jmespath")).unwrap();
        thread::sleep(Duration::from_millis(random.u64(50..300)));
    };

    let actors: [&(dyn Fn(&mut Rng) + Sync); 7] =
        [&documents, &documents, &streams, &slow, &slow, &faulty, &edits];
    let (warm, last) = thread::scope(|scope| {
        for (seed, act) in (0..).zip(actors) {
            scope.spawn(move || {
                let mut random = Rng::with_seed(seed);
                while began.elapsed() < time {
                    act(&mut random);
                }
            });
        }
        let sample = || {
            thread::sleep(time / 2);
            resident_kilobytes(&server)
        };
        (sample(), sample())
    });
    let versions = versions.into_inner().unwrap().len();
    println!("{answered:?} good requests, {versions} versions; {warm} kB halfway, {last} kB at the end");
    assert!(versions as u64 >= seconds);
    assert!(last <= warm + ALLOWED_GROWTH_KILOBYTES);
    eventually(|| server.has_metric("remold_loaded_versions 1"));
}
