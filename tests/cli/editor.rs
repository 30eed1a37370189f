//! A client of `validate lsp`, as small as an editor's can be.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Command, Stdio};

use serde_json::{Value, json};

pub struct Editor {
    pub server: Child,
    output: BufReader<ChildStdout>,
    root: PathBuf,
    version: i64,
    /// The latest diagnostics, by address.
    published: BTreeMap<String, Value>,
    /// All else that the server has sent unasked.
    pub told: Vec<Value>,
}

impl Editor {
    /// `lsp` is the server's command.
    pub fn start(mut lsp: Command, root: &Path, capabilities: Value) -> Self {
        let mut server = lsp.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let (output, root) = (BufReader::new(server.stdout.take().unwrap()), root.canonicalize().unwrap());
        let mut editor = Self { server, output, root, version: 0, published: BTreeMap::new(), told: Vec::new() };
        editor.ask("initialize", json!({"capabilities": capabilities}));
        editor.tell("initialized", json!({}));
        editor
    }

    pub fn uri(&self, name: &str) -> String {
        format!("file://{}", self.root.join(name).display()).replace(' ', "%20")
    }

    pub fn write(&mut self, bytes: &[u8]) {
        self.server.stdin.as_ref().unwrap().write_all(bytes).unwrap();
    }

    pub fn send(&mut self, text: &str) {
        self.write(format!("Content-Length: {}\r\n\r\n{text}", text.len()).as_bytes());
    }

    pub fn tell(&mut self, method: &str, params: Value) {
        self.send(&json!({"jsonrpc": "2.0", "method": method, "params": params}).to_string());
    }

    /// The result, or else the error.
    pub fn ask(&mut self, method: &str, params: Value) -> Value {
        self.send(&json!({"jsonrpc": "2.0", "id": "asked", "method": method, "params": params}).to_string());
        loop {
            let mut message = self.receive();
            if message["id"] == "asked" {
                return message.get("result").unwrap_or(&message["error"]).clone();
            } else if message["method"] == "textDocument/publishDiagnostics" {
                let uri = message["params"]["uri"].as_str().unwrap().to_owned();
                self.published.insert(uri, message["params"]["diagnostics"].take());
            } else {
                self.told.push(message);
            }
        }
    }

    pub fn open(&mut self, name: &str, text: &str) {
        let document = json!({"uri": self.uri(name), "languageId": "yaml", "version": self.version, "text": text});
        self.tell("textDocument/didOpen", json!({"textDocument": document}));
    }

    /// `change` has the new `text`, and a `range` unless that is the whole.
    pub fn change(&mut self, name: &str, change: Value) {
        self.version += 1;
        let document = json!({"uri": self.uri(name), "version": self.version});
        self.tell("textDocument/didChange", json!({"textDocument": document, "contentChanges": [change]}));
    }

    /// Those that hold after all edits so far.
    pub fn diagnostics(&mut self, name: &str) -> Vec<Value> {
        // The server brings them up to date before any answer.
        self.ask("no/method", Value::Null);
        self.published.get(&self.uri(name)).and_then(Value::as_array).cloned().unwrap_or_default()
    }

    fn receive(&mut self) -> Value {
        let header: Vec<_> = self.output.by_ref().lines().map(Result::unwrap).take_while(|it| !it.is_empty()).collect();
        let length = header[0].strip_prefix("Content-Length: ").unwrap().parse().unwrap();
        serde_json::from_reader(self.output.by_ref().take(length)).unwrap()
    }
}

impl Drop for Editor {
    fn drop(&mut self) {
        _ = self.server.kill().and_then(|()| self.server.wait());
    }
}
