use std::fs::{self, File};
use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::sync::{Arc, Mutex};
use std::time::{Duration, SystemTime};

use tempfile::TempDir;

use super::cache::Cache;
use super::*;

/// A server on loopback that gives these replies in turn, and then the last one for ever.
pub(in crate::load) struct Server {
    pub url: String,
    paths: Arc<Mutex<Vec<String>>>,
}

impl Server {
    pub fn replying(replies: &[String]) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let paths = Arc::new(Mutex::new(Vec::new()));
        let (seen, replies) = (Arc::clone(&paths), replies.to_vec());
        std::thread::spawn(move || {
            for (turn, mut stream) in listener.incoming().flatten().enumerate() {
                let lines = BufReader::new(&stream).lines().map_while(Result::ok);
                let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
                seen.lock().unwrap().push(head[0].split(' ').nth(1).unwrap().to_owned());
                let _ = stream.write_all(replies[turn.min(replies.len() - 1)].as_bytes());
            }
        });
        Self { url, paths }
    }

    pub fn paths(&self) -> Vec<String> {
        self.paths.lock().unwrap().clone()
    }
}

/// `status` may go on with header lines.
pub(in crate::load) fn reply(status: &str, body: &str) -> String {
    format!("HTTP/1.1 {status}\r\nContent-Length: {}\r\nConnection: close\r\n\r\n{body}", body.len())
}

pub(in crate::load) fn downloader() -> (Downloader, TempDir) {
    let folder = TempDir::new().unwrap();
    let cache = Some(Cache::at(folder.path().to_owned()));
    (Downloader { cache, first_pause: Duration::ZERO, ..Downloader::new(false) }, folder)
}

fn as_text(bytes: &[u8]) -> Result<String, String> {
    Ok(String::from_utf8(bytes.to_vec()).unwrap())
}

fn text(downloader: &Downloader, url: &str) -> Option<String> {
    downloader.get(url, as_text).unwrap()
}

fn age(downloader: &Downloader, url: &str, hours: u64) {
    let file = File::options().write(true).open(downloader.cache.as_ref().unwrap().path(url)).unwrap();
    file.set_modified(SystemTime::now() - Duration::from_secs(hours * 3600)).unwrap();
}

#[test]
fn asks_again_only_when_an_answer_has_expired() {
    let (downloader, _folder) = downloader();
    let Server { url, .. } =
        Server::replying(&[reply("404 Not Found", ""), reply("200 OK", "a"), reply("200 OK", "b")]);
    assert_eq!((text(&downloader, &url), text(&downloader, &url)), (None, None));
    age(&downloader, &url, 2);
    assert_eq!(text(&downloader, &url).unwrap(), "a");
    age(&downloader, &url, 2);
    assert_eq!(text(&downloader, &url).unwrap(), "a");
    age(&downloader, &url, 25);
    assert_eq!(text(&downloader, &url).unwrap(), "b");
}

#[test]
fn offline_uses_the_cache_alone_however_old() {
    let (online, _folder) = downloader();
    let offline = Downloader { offline: true, ..online.clone() };
    let server = Server::replying(&[reply("200 OK", "a")]);
    assert!(offline.get(&server.url, as_text).unwrap_err().to_string().contains("not in the cache"));
    online.get(&server.url, as_text).unwrap();
    age(&online, &server.url, 1000);
    assert_eq!(text(&offline, &server.url).unwrap(), "a");
    assert_eq!(server.paths().len(), 1);
}

#[test]
fn what_cannot_be_read_is_neither_cached_nor_taken_from_the_cache() {
    let (downloader, _folder) = downloader();
    let Server { url, .. } = Server::replying(&[reply("200 OK", "login"), reply("200 OK", "a"), reply("200 OK", "b")]);
    let refusing = |refused: &str| {
        downloader.get(&url, |bytes| if bytes == refused.as_bytes() { Err("no schema".into()) } else { as_text(bytes) })
    };
    assert_eq!(refusing("login").unwrap_err().to_string(), format!("cannot use {url}: no schema"));
    assert_eq!(text(&downloader, &url).unwrap(), "a");
    assert_eq!(refusing("a").unwrap().unwrap(), "b");
}

#[test]
fn replaces_a_damaged_entry() {
    let (downloader, _folder) = downloader();
    let Server { url, .. } = Server::replying(&[reply("200 OK", "schema")]);
    downloader.get(&url, as_text).unwrap();
    let path = downloader.cache.as_ref().unwrap().path(&url);
    let whole = fs::read(&path).unwrap();
    for damaged in [&whole[..whole.len() - 1], b"", b"missing\n"] {
        fs::write(&path, damaged).unwrap();
        assert_eq!(text(&downloader, &url).unwrap(), "schema");
        assert_eq!(fs::read(&path).unwrap(), whole);
    }
}

#[test]
fn concurrent_runs_share_a_cache_and_need_none() {
    let (downloader, folder) = downloader();
    let body = "x".repeat(100_000);
    let Server { url, .. } = Server::replying(&[reply("200 OK", &body)]);
    std::thread::scope(|threads| {
        for _ in 0..8 {
            threads.spawn(|| assert_eq!(text(&downloader, &url).unwrap(), body));
        }
    });
    fs::write(folder.path().join("file"), "").unwrap();
    let unwritable = Downloader { cache: Some(Cache::at(folder.path().join("file"))), ..downloader };
    assert_eq!(text(&unwritable, &url).unwrap(), body);
}

#[test]
fn retries_what_may_pass_and_follows_redirects() {
    let (downloader, _folder) = downloader();
    let server = Server::replying(&[
        reply("429 Too Many Requests\r\nRetry-After: 0", ""),
        reply("503 Service Unavailable", ""),
        reply("200 OK", "cut short").replace(" short", ""),
        reply("302 Found\r\nLocation: /moved", ""),
        reply("200 OK", "whole"),
    ]);
    assert_eq!(text(&downloader, &server.url).unwrap(), "whole");
    assert_eq!(server.paths(), ["/", "/", "/", "/", "/moved"]);
}

#[test]
fn a_failure_is_no_miss_and_is_not_cached() {
    for (status, requests) in [("500 Internal Server Error", 8), ("403 Forbidden", 2)] {
        let (downloader, _folder) = downloader();
        let server = Server::replying(&[reply(status, "")]);
        for _ in 0..2 {
            assert!(downloader.get(&server.url, as_text).unwrap_err().to_string().contains(status));
        }
        assert_eq!(server.paths().len(), requests);
    }
}

#[test]
fn gives_up_on_what_is_too_large_or_too_slow() {
    let (downloader, _folder) = downloader();
    let server = Server::replying(&[reply("200 OK", "12345")]);
    let error = Downloader { size_limit: 4, ..downloader.clone() }.get(&server.url, as_text).unwrap_err();
    assert!(error.to_string().contains("larger than the limit"), "{error}");
    let silent = TcpListener::bind("127.0.0.1:0").unwrap();
    let impatient = Downloader { timeout: Duration::from_millis(50), ..downloader };
    let error = impatient.get(&format!("http://{}", silent.local_addr().unwrap()), as_text).unwrap_err();
    assert!(error.to_string().contains("in time"), "{error}");
}

#[test]
fn errors_show_no_token() {
    let error = DownloadError::new("use", "https://me:token@example.com/a?key=token", "see http://example.com/b?token");
    assert_eq!(error.to_string(), "cannot use https://example.com/a: see http://example.com/b");
}

/// What users stored must open in every later release. These files are never edited.
#[test]
fn a_cache_of_format_1_opens() {
    let cache = Cache::at(concat!(env!("CARGO_MANIFEST_DIR"), "/testdata/cache").into());
    let offline = Downloader { cache: Some(cache), ..Downloader::new(true) };
    assert_eq!(text(&offline, "https://example.com/widget.json").unwrap(), r#"{"required": ["spec"]}"#);
    assert_eq!(text(&offline, "https://example.com/gadget.json"), None);
}

#[test]
#[cfg(unix)]
fn replaces_an_entry_that_would_block() {
    let (downloader, _folder) = downloader();
    let Server { url, .. } = Server::replying(&[reply("200 OK", "schema")]);
    let path = downloader.cache.as_ref().unwrap().path(&url);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    assert!(std::process::Command::new("mkfifo").arg(&path).status().unwrap().success());
    assert_eq!(text(&downloader, &url).unwrap(), "schema");
    assert!(path.is_file());
}
