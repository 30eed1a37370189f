//! A web server on loopback: static files, git repositories, a password, and a proxy.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::{Arc, Mutex};

use crate::harness::Project;

/// Everything below `/private/` needs these.
pub const CREDENTIALS: &str = "me:hunter2";
const AUTHORIZATION: &str = "basic bwu6ahvudgvymg==";

pub struct Web {
    pub files: Project,
    pub url: String,
    asked: Arc<Mutex<Vec<String>>>,
}

impl Web {
    /// A path with `.git/` in it is served by git, and a file that holds `forbidden` is refused.
    pub fn with(files: &[(&str, &str)]) -> Self {
        let (files, listener) = (Project::with(files), TcpListener::bind("127.0.0.1:0").unwrap());
        let web = Self { url: format!("http://{}", listener.local_addr().unwrap()), asked: Arc::default(), files };
        let (root, asked) = (web.files.path().to_owned(), Arc::clone(&web.asked));
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let (root, asked) = (root.clone(), Arc::clone(&asked));
                std::thread::spawn(move || answer(stream, root, &asked));
            }
        });
        web
    }

    /// The paths that were asked for since the last call, sorted.
    pub fn take_asked(&self) -> Vec<String> {
        let mut asked = std::mem::take(&mut *self.asked.lock().unwrap());
        asked.sort();
        asked
    }
}

fn answer(mut stream: TcpStream, root: PathBuf, asked: &Mutex<Vec<String>>) -> io::Result<()> {
    let mut reader = BufReader::new(stream.try_clone()?);
    let head: Vec<_> = reader.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
    let header =
        |name: &str| head.iter().find_map(|line| Some(line.to_lowercase().strip_prefix(name)?.trim().to_owned()));
    let [method, target, _] = head.first().map_or(Vec::new(), |line| line.split(' ').collect())[..] else {
        return Ok(());
    };
    asked.lock().unwrap().push(target.to_owned());
    let (path, query) = target.split_once('?').unwrap_or((target, ""));
    let (status, body) = if method == "CONNECT" {
        return tunnel(stream, reader, target);
    } else if path.starts_with("/private/") && header("authorization:").as_deref() != Some(AUTHORIZATION) {
        ("401 Unauthorized\r\nWWW-Authenticate: Basic realm=\"private\"", Vec::new())
    } else if path.contains(".git/") {
        let body = reader.take(header("content-length:").map_or(0, |length| length.parse().unwrap()));
        return git(&mut stream, &root, [method, path, query, &header("content-type:").unwrap_or_default()], body);
    } else {
        match std::fs::read(root.join(&path[1..])) {
            Ok(content) if content == b"forbidden" => ("403 Forbidden", content),
            Ok(content) => ("200 OK", content),
            Err(_) => ("404 Not Found", Vec::new()),
        }
    };
    write!(stream, "HTTP/1.1 {status}\r\nContent-Length: {}\r\nConnection: close\r\n\r\n", body.len())?;
    stream.write_all(&body)
}

/// To the same port on loopback, whatever host is asked for.
fn tunnel(mut client: TcpStream, mut from_client: impl Read + Send, target: &str) -> io::Result<()> {
    let server = TcpStream::connect(format!("127.0.0.1:{}", target.rsplit(':').next().unwrap()))?;
    client.write_all(b"HTTP/1.1 200 OK\r\n\r\n")?;
    std::thread::scope(|scope| {
        scope.spawn(|| {
            _ = io::copy(&mut from_client, &mut &server);
            server.shutdown(Shutdown::Write)
        });
        io::copy(&mut &server, &mut client).and_then(|_| client.shutdown(Shutdown::Both))
    })
}

fn git(stream: &mut TcpStream, root: &Path, request: [&str; 4], mut body: impl Read) -> io::Result<()> {
    let mut git = Command::new("git");
    git.arg("http-backend")
        .envs(["REQUEST_METHOD", "PATH_INFO", "QUERY_STRING", "CONTENT_TYPE"].into_iter().zip(request));
    git.env("GIT_PROJECT_ROOT", root).env("GIT_HTTP_EXPORT_ALL", "1").env("GIT_PROTOCOL", "version=2");
    let mut git = git.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
    io::copy(&mut body, &mut git.stdin.take().unwrap())?;
    let reply = git.wait_with_output()?.stdout;
    let status = if reply.starts_with(b"Status: 404") { "404 Not Found" } else { "200 OK" };
    write!(stream, "HTTP/1.1 {status}\r\nConnection: close\r\n")?;
    stream.write_all(&reply)
}
