//! Completion, hover, and going to a definition.

use std::path::PathBuf;

use kube_validate::{Completion, FieldDescription, Location, Position, Rule};
use serde::Deserialize;
use serde_json::{Value, json};

use super::Server;
use super::documents::{Named, path_of};
use super::text::Place;

/// The protocol's numbers for sorts of completion.
const FIELD: u8 = 5;
const VALUE: u8 = 12;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct At {
    text_document: Named,
    position: Place,
}

impl Server {
    pub(super) fn complete(&mut self, at: At) -> Option<Value> {
        let (file, position) = self.locate(&at);
        let text = self.documents.text(&file);
        let item = |Completion { label, text: new, range, is_field, detail, description, .. }| {
            let edit = json!({"range": text.range(range.start, range.end), "newText": new});
            let mut item = json!({"label": label, "kind": if is_field { FIELD } else { VALUE }, "textEdit": edit});
            for (key, text) in [("detail", detail), ("documentation", description)] {
                text.into_iter().for_each(|text| item[key] = text.into());
            }
            item
        };
        Some(self.projects.workspace_of(&file)?.complete(&file, position).into_iter().map(item).collect())
    }

    pub(super) fn hover(&mut self, at: At) -> Option<Value> {
        let (file, position) = self.locate(&at);
        let workspace = self.projects.workspace_of(&file)?;
        let mut parts = Vec::from_iter(workspace.describe(&file, position).map(field_as_markdown));
        let here = self.published.of(&file).iter().filter(|it| it.position() <= position && position <= it.end());
        for id in here.map(|finding| finding.rule()).collect::<std::collections::BTreeSet<_>>() {
            let mut own = || workspace.own_rules(&file).into_iter().find(|rule| rule.id == id)?.description;
            let docs =
                Rule::named(id).ok().map(|rule| rule.docs().to_string()).or_else(|| own().map(|it| escaped(&it)));
            parts.extend(docs.map(|docs| format!("**{}**: {docs}", escaped(id))));
        }
        (!parts.is_empty()).then(|| json!({"contents": {"kind": "markdown", "value": parts.join("\n\n---\n\n")}}))
    }

    pub(super) fn definitions(&mut self, at: At) -> Option<Value> {
        let (file, position) = self.locate(&at);
        let location = |Location { file, position, .. }| json!({"uri": self.documents.uri(&file), "range": self.documents.text(&file).range(position, position)});
        Some(self.projects.workspace_of(&file)?.definitions(&file, position).into_iter().map(location).collect())
    }

    fn locate(&self, at: &At) -> (PathBuf, Position) {
        let file = path_of(&at.text_document.uri);
        let position = self.documents.text(&file).position(at.position);
        (file, position)
    }
}

fn field_as_markdown(field: FieldDescription) -> String {
    let FieldDescription { name, type_name, is_required, default, allowed, description, .. } = field;
    let code = |text: &String| format!("`{}`", text.replace(['`', '\n', '\r'], " "));
    let allowed: Vec<_> = allowed.iter().filter(|value| !value.is_empty()).map(code).collect();
    let paragraphs = [
        Some(format!("**{}**: {type_name}{}", escaped(&name), if is_required { ", required" } else { "" })),
        description.map(|text| escaped(&text)),
        default.map(|default| format!("Default: {}", code(&default))),
        (!allowed.is_empty()).then(|| format!("One of {}", allowed.join(", "))),
    ];
    paragraphs.into_iter().flatten().collect::<Vec<_>>().join("\n\n")
}

/// A schema's text is not to bring links, images or markup into the editor.
fn escaped(text: &str) -> String {
    text.chars().flat_map(|c| "\\[]<>*_#`".contains(c).then_some('\\').into_iter().chain([c])).collect()
}
