//! `validate lsp` and `--watch`.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use serde_json::{Value, json};

use crate::editor::Editor;
use crate::harness::Project;
use crate::samples::{BARE, CONFIG_MAP, CRD, DEPLOYMENT, PATCH, TOO_LARGE, WIDGET, misspelt, overlaid};

fn editing(project: &Project) -> Editor {
    Editor::start(project.command(&["lsp"]), project.path(), json!({}))
}

/// Each as `line:column rule`, from 0.
fn shown(editor: &mut Editor, name: &str) -> Vec<String> {
    let show = |it: &Value| {
        let start = &it["range"]["start"];
        format!("{}:{} {}", start["line"], start["character"], it["code"].as_str().unwrap())
    };
    editor.diagnostics(name).iter().map(show).collect()
}

/// Opens `text`, and asks about the place of its `¦`.
fn ask_at(editor: &mut Editor, method: &str, name: &str, text: &str) -> Value {
    let before = text.split('¦').next().unwrap();
    let position =
        json!({"line": before.matches('\n').count(), "character": before.rsplit('\n').next().unwrap().len()});
    editor.open(name, &text.replace('¦', ""));
    editor.ask(
        &format!("textDocument/{method}"),
        json!({"textDocument": {"uri": editor.uri(name)}, "position": position}),
    )
}

fn offered(editor: &mut Editor, name: &str, text: &str) -> Vec<String> {
    let items = ask_at(editor, "completion", name, text);
    items.as_array().unwrap().iter().map(|item| item["textEdit"]["newText"].as_str().unwrap().to_owned()).collect()
}

/// `text`, which is ASCII, after the edits of a code action.
fn applied(action: &Value, uri: &str, text: &str) -> String {
    let offset = |place: &Value| {
        let [line, character] = ["line", "character"].map(|key| place[key].as_u64().unwrap() as usize);
        text.split_inclusive('\n').take(line).map(str::len).sum::<usize>() + character
    };
    let mut result = text.to_owned();
    for edit in action["edit"]["changes"][uri].as_array().unwrap().iter().rev() {
        result.replace_range(
            offset(&edit["range"]["start"])..offset(&edit["range"]["end"]),
            edit["newText"].as_str().unwrap(),
        );
    }
    result
}

#[test]
fn findings_follow_the_unsaved_text_through_every_target() {
    let project = overlaid();
    project.git("init");
    let mut editor = editing(&project);
    editor.open("prod/web.yaml", PATCH);
    assert_eq!(shown(&mut editor, "prod/web.yaml"), [""; 0]);
    let at = json!({"line": 8, "character": 28});
    editor.change("prod/web.yaml", json!({"range": {"start": at, "end": at}, "text": "e"}));
    assert_eq!(shown(&mut editor, "prod/web.yaml").last().unwrap(), "8:23 unknown-field");
    editor.tell("textDocument/didClose", json!({"textDocument": {"uri": editor.uri("prod/web.yaml")}}));
    assert_eq!(shown(&mut editor, "prod/web.yaml"), [""; 0]);

    // The patch, which is not open, has lost its object.
    editor.open("base/web.yaml", &BARE.replace("name: web", "name: shop"));
    assert_eq!(shown(&mut editor, "prod/web.yaml"), ["3:8 kustomize-build"]);
    editor.change("base/web.yaml", json!({"text": BARE}));
    assert_eq!(shown(&mut editor, "prod/web.yaml"), [""; 0]);
}

#[test]
fn the_configuration_and_the_crds_are_those_of_the_command() {
    let project = Project::with(&[("crds/widget.yaml", CRD), (".validate.yaml", "")]);
    let mut editor = editing(&project);
    editor.open("my apps/new.yaml", TOO_LARGE);
    assert_eq!(shown(&mut editor, "my apps/new.yaml"), ["4:8 validation-rule"]);
    for (settings, told) in [("severity: [", 1), ("severity: {validation-rule: off}", 1)] {
        project.write(".validate.yaml", settings);
        editor.tell("textDocument/didSave", json!({"textDocument": {"uri": editor.uri(".validate.yaml")}}));
        assert_eq!((shown(&mut editor, "my apps/new.yaml").len(), editor.told.len()), (0, told));
    }
    assert!(editor.told[0]["params"]["message"].as_str().unwrap().contains(".validate.yaml:"));
}

#[test]
fn columns_count_what_the_client_asks_for() {
    let (project, text) =
        (Project::with(&[]), CONFIG_MAP.replace("colour: green", "{a: é🙂, b: 1}").replace('\n', "\r\n"));
    for (encodings, column) in [(json!(null), 14), (json!(["utf-7", "utf-8"]), 17), (json!(["utf-32"]), 13)] {
        let capabilities = json!({"general": {"positionEncodings": encodings}});
        let mut editor = Editor::start(project.command(&["lsp", "--stdio"]), project.path(), capabilities);
        editor.open("a.yaml", &text);
        assert_eq!(shown(&mut editor, "a.yaml"), [format!("5:{column} wrong-type")]);
        let at = json!({"line": 5, "character": column});
        editor.change("a.yaml", json!({"range": {"start": at, "end": at}, "text": "x"}));
        assert_eq!(shown(&mut editor, "a.yaml"), [""; 0]);
    }
}

#[test]
fn a_finding_is_fixed_or_acknowledged() {
    let (project, text) = (Project::with(&[]), format!("{}          args: [1, 2]\n", misspelt()));
    let mut editor = editing(&project);
    editor.open("a.yaml", &text);
    let (uri, at) = (editor.uri("a.yaml"), json!({"line": 13, "character": 12}));
    let asked =
        json!({"textDocument": {"uri": uri}, "range": {"start": at, "end": at}, "context": {"diagnostics": []}});
    let actions = editor.ask("textDocument/codeAction", asked);
    let titles: Vec<_> = actions.as_array().unwrap().iter().map(|action| &action["title"]).collect();
    assert_eq!(titles, ["Write `image`", "Acknowledge this unknown-field", "Apply all safe fixes"]);
    assert_eq!(applied(&actions[0], &uri, &text), text.replace("imagee", "image"));
    assert_eq!(applied(&actions[2], &uri, &text), text.replace("1, 2", "\"1\", \"2\""));
    editor.change("a.yaml", json!({"text": applied(&actions[1], &uri, &text)}));
    assert!(shown(&mut editor, "a.yaml").iter().all(|finding| finding.ends_with("wrong-type")));
}

#[test]
fn kinds_fields_and_values_are_completed() {
    let crd =
        CRD.replace("size: {type: integer}", "size: {type: string, enum: [small, 'no'], description: How large.}");
    let project = Project::with(&[("crd.yaml", &crd)]);
    let mut editor = editing(&project);
    let mut offered = |text: &str| offered(&mut editor, "a.yaml", text);
    assert_eq!(offered(&format!("{WIDGET}spec:\n  limit: 1\n  s¦\n  [")), ["size: ", "template: "]);
    assert_eq!(offered(&format!("{WIDGET}spec: {{size: ¦")), ["\"no\"", "small"]);
    assert_eq!(offered("apiVersion: example.com/v1\nkind: ¦"), ["Widget"]);
    assert_eq!(offered("¦"), ["apiVersion: ", "kind: ", "metadata: "]);
    assert_eq!(offered("apiVersion: a¦\nkind: Deployment\n"), ["apps/v1"]);
    assert_eq!(offered("apiVersion: batch/v1\nkind: ¦"), ["CronJob", "Job"]);
    assert_eq!(offered(&format!("{DEPLOYMENT}          imagePullPolicy: A¦")), ["Always", "IfNotPresent", "Never"]);
    assert_eq!(offered(&format!("{DEPLOYMENT}          stdin: ¦")), ["false", "true"]);
    assert_eq!(offered(&format!("{DEPLOYMENT}          env:\n          - ¦")), ["name: ", "value: ", "valueFrom: "]);
    assert!(offered(&format!("{WIDGET}  ¦")).contains(&"labels: ".to_owned()));
}

#[test]
fn patches_are_completed_by_their_target() {
    let project = overlaid();
    let mut editor = editing(&project);
    let inline = "patches:\n- target: {kind: Service}\n  patch: |\n    - op: add\n      path: /spec/ports/0/protocol\n      value: ¦";
    assert_eq!(offered(&mut editor, "base/kustomization.yaml", inline), ["SCTP", "TCP", "UDP"]);
    assert_eq!(offered(&mut editor, "prod/ops.yaml", "- op: add\n  path: /spec/strategy/¦"), ["rollingUpdate", "type"]);
}

#[test]
fn hovering_tells_of_the_field_and_of_the_rule() {
    let schema =
        r#"{"properties": {"spec": {"required": ["size"], "properties": {"size": {"description": "In [m](x)."}}}}}"#;
    let project = Project::with(&[("widget.json", schema)]);
    let mut editor = editing(&project);
    let mut said =
        |text: &str| ask_at(&mut editor, "hover", "a.yaml", text)["contents"]["value"].as_str().map(str::to_owned);
    let policy = said(&format!("{DEPLOYMENT}          imagePull¦Policy: Never")).unwrap();
    assert_eq!(
        policy,
        "**imagePullPolicy**: string\n\nDefault: `\"Always\"`\n\nOne of `Always`, `IfNotPresent`, `Never`"
    );
    assert_eq!(said(&DEPLOYMENT.replace("containers", "con¦tainers")).unwrap(), "**containers**: list of Container");
    assert!(said(&misspelt().replace("imagee", "ima¦gee")).unwrap().starts_with("**unknown-field**: "));
    let commented = format!("# yaml-language-server: $schema=widget.json\n{}", TOO_LARGE.replace("size", "si¦ze"));
    assert_eq!(said(&commented).unwrap(), "**size**: any value, required\n\nIn \\[m\\](x).");
    assert_eq!(said("# no¦thing"), None);
}

#[test]
fn a_name_leads_to_its_definition() {
    let project = overlaid();
    project.git("init");
    let mut editor = editing(&project);
    let flux = "apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nspec: {path: ./pr¦od}";
    for (name, text, file, line) in [
        ("dev/kustomization.yaml", "resources:\n- ../ba¦se", "base/kustomization.yaml", 0),
        ("dev/kustomization.yaml", "patches: [{path: ../prod/op¦s.yaml}]", "prod/ops.yaml", 0),
        ("flux/shop.yaml", flux, "prod/kustomization.yaml", 0),
        ("prod/pod.yaml", "volumes:\n- configMap: {name: sched¦uler}", "prod/kustomization.yaml", 7),
        ("base/hpa.yaml", "scaleTargetRef: {kind: Deployment, name: w¦eb}", "base/web.yaml", 0),
        ("prod/web.yaml", &PATCH.replace("name: web", "name: w¦eb"), "base/web.yaml", 0),
    ] {
        let found = ask_at(&mut editor, "definition", name, text);
        assert_eq!(found.as_array().unwrap().len(), 1, "{text}: {found}");
        assert_eq!((&found[0]["uri"], &found[0]["range"]["start"]["line"]), (&editor.uri(file).into(), &line.into()));
    }
}

#[test]
fn no_input_ends_the_server() {
    let project = Project::with(&[]);
    let mut editor = editing(&project);
    editor.write(b"no header\r\n\r\nContent-Length: many\r\n\r\n\xff");
    ["{", "[]", &" ".repeat((64 << 20) + 1), &"0,".repeat(1_000_001)].iter().for_each(|text| editor.send(text));
    editor.tell("textDocument/didChange", json!(7));
    assert_eq!(editor.ask("textDocument/hover", json!({}))["code"], -32602);
    assert!(editor.told[2]["error"]["message"].as_str().unwrap().contains("limit of 64 MiB"));
    assert!(editor.told[3]["error"]["message"].as_str().unwrap().contains("more values than the limit"));

    let untitled = json!({"uri": "untitled:Untitled-1", "version": 1, "text": "[".repeat(100_000)});
    editor.tell("textDocument/didOpen", json!({"textDocument": untitled}));
    let far = json!({"line": 4_000_000_000_u32, "character": 4_000_000_000_u32});
    assert_eq!(editor.ask("textDocument/completion", json!({"textDocument": untitled, "position": far})), json!([]));
    editor.open("a.yaml", &misspelt());
    editor.change("a.yaml", json!({"range": {"start": far, "end": {"line": 0, "character": 0}}, "text": ""}));
    assert_eq!(shown(&mut editor, "a.yaml").last().unwrap(), "13:10 unknown-field");
    assert_eq!(editor.ask("shutdown", Value::Null), Value::Null);
    editor.tell("exit", Value::Null);
    assert!(editor.server.wait().unwrap().success());
}

#[test]
fn watching_survives_a_replaced_file_and_broken_settings() {
    let project = Project::with(&[("a.yaml", DEPLOYMENT)]);
    let (reader, writer) = std::io::pipe().unwrap();
    let mut watch = project.command(&["a.yaml", "--watch"]);
    let mut watch = watch.stdin(Stdio::null()).stdout(writer.try_clone().unwrap()).stderr(writer).spawn().unwrap();
    let (sender, lines) = std::sync::mpsc::channel();
    std::thread::spawn(move || BufReader::new(reader).lines().try_for_each(|line| sender.send(line.unwrap())));
    // The wait only keeps a fault from hanging the tests.
    let says = |text: &str| {
        std::iter::from_fn(|| lines.recv_timeout(std::time::Duration::from_secs(60)).ok()).any(|it| it.contains(text))
    };
    let saves = [
        ("a.yaml", misspelt(), "1 invalid"),
        ("a.yaml", DEPLOYMENT.to_owned(), "1 valid"),
        (".validate.yaml", "rejct: Deployment".to_owned(), "did you mean `reject`?"),
        (".validate.yaml", "reject: Deployment".to_owned(), "1 invalid"),
    ];
    let is_watching = says("watching for changes");
    let unanswered = saves.iter().find(|(name, text, answer)| {
        project.write("draft~", text);
        std::fs::rename(project.path().join("draft~"), project.path().join(name)).unwrap();
        !says(answer)
    });
    watch.kill().and_then(|()| watch.wait()).unwrap();
    assert_eq!((is_watching, unanswered), (true, None));
}

#[test]
fn the_client_is_asked_to_watch_a_kustomization_without_an_extension() {
    let project = Project::with(&[]);
    let capabilities = json!({"workspace": {"didChangeWatchedFiles": {"dynamicRegistration": true}}});
    let mut editor = Editor::start(project.command(&["lsp"]), project.path(), capabilities);
    editor.diagnostics("a.yaml");
    let watchers = editor.told[0]["params"]["registrations"][0]["registerOptions"]["watchers"].as_array().unwrap();
    assert!(watchers.contains(&json!({"globPattern": "**/Kustomization"})), "{watchers:?}");
}
