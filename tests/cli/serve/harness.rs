//! A server of one test's own, and an HTTP client that can stop anywhere in a request.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Command};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};
use std::{fs, thread};

use serde_json::Value;

use crate::Folder;

pub const LINES: &str = "Content-Type: application/x-ndjson";
const PATIENCE: Duration = Duration::from_secs(60);

pub struct Server {
    pub folder: Folder,
    pub child: Child,
    port: u16,
    log: Arc<Mutex<String>>,
}

impl Server {
    pub fn start(folder: Folder, flags: &str) -> Self {
        Self::of_command(folder, &format!("serve . --listen 127.0.0.1:0 {flags}"))
    }

    pub fn of_command(folder: Folder, arguments: &str) -> Self {
        let mut child = folder.command(arguments).env_remove("REMOLD_TOKEN").spawn().unwrap();
        let mut lines = BufReader::new(child.stderr.take().unwrap()).lines().map(Result::unwrap);
        let event = |line: String| serde_json::from_str::<Value>(&line).expect(&line);
        let listening = lines.by_ref().map(event).find(|event| event["event"] == "listening").unwrap();
        let port = listening["url"].as_str().unwrap().rsplit_once(':').unwrap().1.parse().unwrap();
        let log = Arc::new(Mutex::new(String::new()));
        let written = Arc::clone(&log);
        thread::spawn(move || lines.for_each(|line| *written.lock().unwrap() += &(line + "\n")));
        Self { folder, child, port, log }
    }

    pub fn write(&self, name: &str, text: &str) {
        fs::write(self.folder.path(name), text).unwrap();
    }

    pub fn log(&self) -> String {
        self.log.lock().unwrap().clone()
    }

    pub fn terminate(&self) {
        assert!(
            Command::new("sh").arg("-c").arg(format!("kill {}", self.child.id())).status().unwrap().success()
        );
    }

    pub fn connect(&self) -> Connection {
        let socket = TcpStream::connect(("127.0.0.1", self.port)).unwrap();
        socket.set_read_timeout(Some(PATIENCE)).unwrap();
        socket.set_nodelay(true).unwrap();
        Connection(BufReader::new(socket))
    }

    pub fn request(&self, line: &str, headers: &[&str], body: impl AsRef<[u8]>) -> Reply {
        self.connect().request(line, headers, body.as_ref())
    }

    pub fn get(&self, path: &str) -> Reply {
        self.request(&format!("GET {path}"), &[], "")
    }

    pub fn post(&self, name: &str, headers: &[&str], body: impl AsRef<[u8]>) -> Reply {
        self.request(&format!("POST /v1/transforms/{name}"), headers, body)
    }

    /// A stream that has given its first result, and waits for more.
    pub fn begin_stream(&self, name: &str, record: &str, result: &str) -> Connection {
        let mut connection = self.connect();
        connection.send_head(&format!("POST /v1/transforms/{name}"), &[LINES, "Transfer-Encoding: chunked"]);
        connection.send_chunk(record);
        assert_eq!(connection.read_head().status, 200);
        assert_eq!(connection.read_chunk(), result.as_bytes());
        connection
    }

    pub fn has_metric(&self, line: &str) -> bool {
        self.get("/metrics").body.lines().any(|each| each == line)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

#[track_caller]
pub fn eventually(mut condition: impl FnMut() -> bool) {
    let began = Instant::now();
    while !condition() {
        assert!(began.elapsed() < PATIENCE, "the condition never held");
        thread::sleep(Duration::from_millis(20));
    }
}

pub struct Connection(BufReader<TcpStream>);

impl Connection {
    pub fn send(&mut self, bytes: impl AsRef<[u8]>) {
        self.0.get_mut().write_all(bytes.as_ref()).unwrap();
    }

    pub fn send_head(&mut self, line: &str, headers: &[&str]) {
        let has_host = headers.iter().any(|header| header.starts_with("Host:"));
        let headers = headers.iter().copied().chain((!has_host).then_some("Host: localhost"));
        self.send(
            headers.fold(format!("{line} HTTP/1.1\r\n"), |head, header| head + header + "\r\n") + "\r\n",
        );
    }

    /// An empty one ends the body.
    pub fn send_chunk(&mut self, text: &str) {
        self.send(format!("{:x}\r\n{text}\r\n", text.len()));
    }

    pub fn request(&mut self, line: &str, headers: &[&str], body: &[u8]) -> Reply {
        self.send_head(line, &[headers, &[&format!("Content-Length: {}", body.len())]].concat());
        self.send(body);
        self.read_reply()
    }

    fn read_line(&mut self) -> String {
        let mut line = String::new();
        assert_ne!(self.0.read_line(&mut line).unwrap(), 0, "the connection was closed");
        line.trim_end().into()
    }

    fn read_bytes(&mut self, count: usize) -> Vec<u8> {
        let mut bytes = vec![0; count];
        self.0.read_exact(&mut bytes).unwrap();
        bytes
    }

    fn read_head(&mut self) -> Reply {
        let status = self.read_line()[9..12].parse().unwrap();
        let headers =
            std::iter::repeat_with(|| self.read_line()).take_while(|line| !line.is_empty()).collect();
        Reply { status, headers, body: String::new() }
    }

    pub fn read_chunk(&mut self) -> Vec<u8> {
        let size = usize::from_str_radix(&self.read_line(), 16).unwrap();
        let chunk = self.read_bytes(size);
        self.read_line();
        chunk
    }

    pub fn read_reply(&mut self) -> Reply {
        let head = self.read_head();
        let body = if head.header("transfer-encoding").is_some() {
            std::iter::repeat_with(|| self.read_chunk())
                .take_while(|chunk| !chunk.is_empty())
                .flatten()
                .collect()
        } else {
            self.read_bytes(head.header("content-length").map_or(0, |length| length.parse().unwrap()))
        };
        Reply { body: String::from_utf8(body).unwrap(), ..head }
    }

    pub fn is_closed(&mut self) -> bool {
        self.0.read(&mut [0]).unwrap() == 0
    }
}

#[derive(Debug)]
pub struct Reply {
    pub status: u16,
    headers: Vec<String>,
    pub body: String,
}

impl Reply {
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.iter().find_map(|header| header.strip_prefix(name)?.strip_prefix(": "))
    }

    pub fn json(&self) -> Value {
        serde_json::from_str(&self.body).unwrap()
    }

    pub fn lines(&self) -> Vec<Value> {
        self.body.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    #[track_caller]
    pub fn gives(self, body: &str) -> Self {
        assert_eq!((self.status, &*self.body), (200, body));
        self
    }

    #[track_caller]
    pub fn fails(self, status: u16) -> Self {
        assert_eq!(
            (self.status, self.header("content-type")),
            (status, Some("application/problem+json")),
            "{self:?}"
        );
        assert_eq!(self.json()["status"], status);
        self
    }
}
