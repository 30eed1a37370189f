//! `validate lsp`: a language server over standard input and output.

mod actions;
mod answers;
mod diagnostics;
mod documents;
mod projects;
mod text;
mod wire;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc;

use lsp_server::{ErrorCode, Message, Notification, Request, Response};
use serde_json::{Value, from_value, json};

use crate::{Failure, Verdict};
use diagnostics::Published;
use documents::Documents;
use projects::Projects;
use text::Encoding;

/// Messages that are read ahead, so that a burst of edits costs one check.
const QUEUE: usize = 64;

#[derive(Default)]
struct Server {
    documents: Documents,
    projects: Projects,
    published: Published,
    /// What the client has said that it can do. `None` until it has.
    client: Option<Value>,
    is_stale: bool,
    is_shut_down: bool,
}

pub(crate) fn serve() -> Result<Verdict, Failure> {
    let (sender, messages) = mpsc::sync_channel(QUEUE);
    std::thread::spawn(move || wire::messages(std::io::stdin().lock()).try_for_each(|message| sender.send(message)));
    let work = move || {
        let mut server = Server::default();
        loop {
            let next = messages.try_recv().or_else(|_| {
                server.guarded(Server::refresh);
                messages.recv()
            });
            match next {
                Ok(Ok(Message::Notification(notification))) if notification.method == "exit" => break,
                Ok(Ok(Message::Notification(notification))) => _ = server.guarded(|it| it.take_note(notification)),
                Ok(Ok(Message::Request(request))) => server.answer(request),
                Ok(Ok(Message::Response(_))) => {}
                Ok(Err(unreadable)) => wire::refuse(&unreadable),
                Err(_) => break,
            }
        }
        // The protocol asks for 1 if the client has left without a word.
        if server.is_shut_down { Verdict::Passed } else { Verdict::Findings }
    };
    let thread = std::thread::Builder::new().stack_size(kube_validate::Workspace::STACK_BYTES).spawn(work)?;
    Ok(thread.join().map_err(|_| "the server has stopped")?)
}

impl Server {
    /// A panic costs what was kept of earlier checks, and no more.
    fn guarded<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> Option<T> {
        let result = catch_unwind(AssertUnwindSafe(|| work(self)));
        result.inspect_err(|_| self.projects = Projects::default()).ok()
    }

    fn answer(&mut self, Request { id, method, params }: Request) {
        let panicked = (ErrorCode::InternalError, "the server has a fault here; its log has the cause".to_owned());
        wire::send(match self.guarded(|server| server.result(&method, params)).unwrap_or(Err(panicked)) {
            Ok(result) => Response::new_ok(id, result),
            Err((code, message)) => Response::new_err(id, code as i32, message),
        });
    }

    fn result(&mut self, method: &str, params: Value) -> Result<Value, (ErrorCode, String)> {
        self.refresh();
        let result = match method {
            "initialize" => Ok(self.initialize(params)),
            _ if self.client.is_none() => {
                return Err((ErrorCode::ServerNotInitialized, "`initialize` comes first".into()));
            }
            "shutdown" => {
                self.is_shut_down = true;
                Ok(Value::Null)
            }
            "textDocument/completion" => from_value(params).map(|at| self.complete(at).unwrap_or(json!([]))),
            "textDocument/hover" => from_value(params).map(|at| self.hover(at).into()),
            "textDocument/definition" => from_value(params).map(|at| self.definitions(at).into()),
            "textDocument/codeAction" => from_value(params).map(|asked| self.actions(asked).unwrap_or_default().into()),
            "codeAction/resolve" => Ok(self.resolve_action(params)),
            _ => return Err((ErrorCode::MethodNotFound, format!("there is no method {method}"))),
        };
        result.map_err(|error| (ErrorCode::InvalidParams, error.to_string()))
    }

    fn initialize(&mut self, mut params: Value) -> Value {
        let client = params.get_mut("capabilities").map(Value::take).unwrap_or_default();
        let offered = client["general"]["positionEncodings"].as_array().into_iter().flatten();
        self.documents.encoding =
            offered.cloned().find_map(|name| from_value::<Encoding>(name).ok()).unwrap_or_default();
        self.client = Some(client);
        json!({
            "serverInfo": {"name": env!("CARGO_PKG_NAME"), "version": env!("CARGO_PKG_VERSION")},
            "capabilities": {
                "positionEncoding": self.documents.encoding,
                "textDocumentSync": {"openClose": true, "change": 2, "save": true},
                "completionProvider": {"triggerCharacters": [" ", "/"]},
                "hoverProvider": true,
                "definitionProvider": true,
                "codeActionProvider": {"codeActionKinds": ["quickfix", actions::FIX_ALL], "resolveProvider": true},
            },
        })
    }

    fn client_has(&self, pointer: &str) -> Option<&Value> {
        self.client.as_ref()?.pointer(pointer).filter(|it| **it != false)
    }

    fn take_note(&mut self, Notification { method, params }: Notification) {
        let uri = params["textDocument"]["uri"].as_str().unwrap_or_default();
        let taken = match method.as_str() {
            "initialized" => return self.ask_for_changes_on_disk(),
            "textDocument/didOpen" => from_value(params["textDocument"].clone()).map(|it| self.documents.open(it)),
            "textDocument/didChange" => from_value(params).map(|change| self.documents.change(change)),
            "textDocument/didClose" => {
                self.documents.close(uri);
                Ok(())
            }
            "textDocument/didSave" | "workspace/didChangeWatchedFiles" => {
                let changed = params["changes"].as_array().into_iter().flatten().filter_map(|it| it["uri"].as_str());
                changed.chain([uri]).for_each(|uri| self.projects.forget_those_set_up_by(&documents::path_of(uri)));
                Ok(())
            }
            _ => return,
        };
        match taken {
            Ok(()) => self.is_stale = true,
            Err(error) => crate::complain(&format!("{method}: {error}")),
        }
    }

    fn ask_for_changes_on_disk(&self) {
        if self.client_has("/workspace/didChangeWatchedFiles/dynamicRegistration").is_some() {
            let globs = ["**/*.{yaml,yml,json,tpl,env,properties,rego,guard}", "**/Kustomization"];
            let watchers = json!({"watchers": globs.map(|glob| json!({"globPattern": glob}))});
            let wish = json!({"id": "files", "method": "workspace/didChangeWatchedFiles", "registerOptions": watchers});
            wire::send(Request::new(0.into(), "client/registerCapability".into(), json!({"registrations": [wish]})));
        }
    }

    fn refresh(&mut self) {
        if std::mem::take(&mut self.is_stale) && !self.is_shut_down {
            let (findings, failures) = self.projects.check(&self.documents);
            self.published.replace(findings, failures, &self.documents);
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_panic_costs_one_answer() {
        let mut server = super::Server::default();
        assert_eq!(server.guarded(|_| -> bool { panic!("a fault") }), None);
        assert_eq!(server.guarded(|server| server.result("initialize", ().into()).is_ok()), Some(true));
    }
}
