//! From what helm printed to objects with origins.

use super::chart::LoadedChart;
use super::place::Placer;
use super::rules::HELM_TEMPLATE;
use super::template::Template;
use crate::document::{self, Origin, SyntaxError, Tree, Value, ValueKind};
use crate::finding::{Finding, Region};
use crate::schema::duplicate_keys;

#[derive(Default)]
pub(super) struct Output {
    pub objects: Vec<Value>,
    pub syntax_errors: Vec<Finding>,
    pub repeated_keys: Vec<Finding>,
}

pub(super) fn read(manifests: &str, chart: &LoadedChart, placer: &mut Placer<'_>, release_at: &Origin) -> Output {
    let mut output = Output::default();
    for (path, text) in manifests.split("---\n# Source: ").filter_map(|piece| piece.split_once('\n')) {
        let Some(template) = chart.template(path.trim_end()) else { continue };
        let printer = |printed: &str| match chart.outline().last_printer(template, printed) {
            _ if template.is_foreign => release_at.clone(),
            Some(line) => template.at(line.head.position().line(), 0),
            None => template.at(1, 0),
        };
        // To helm, three dashes end a document even with text right after them.
        let text = text.replace("\n---", "\n---\n");
        let up_to = |line: usize| Vec::from_iter(text.lines().take(line)).join("\n");
        for document in document::parse_all(text.as_bytes()) {
            match document {
                Ok(tree) => {
                    output.add(&tree, template, placer);
                    let repeated = duplicate_keys(tree.root(), |_| ()).into_iter().take(10);
                    output.repeated_keys.extend(repeated.map(|((), finding)| {
                        let region = Region::of_origin(&printer(&up_to(finding.position().line())));
                        Finding { region, related: Vec::new(), ..finding }
                    }));
                }
                Err(SyntaxError { position, message, help, .. }) => {
                    let finding = Finding::new(&HELM_TEMPLATE, format!("what {path} prints is no YAML: {message}"));
                    output.syntax_errors.push(Finding { help, ..finding.at_origin(&printer(&up_to(position.line()))) });
                }
            }
        }
    }
    output
}

impl Output {
    fn add(&mut self, tree: &Tree, template: &Template, placer: &mut Placer<'_>) {
        if tree.root().kind() != ValueKind::Object {
            return;
        }
        let object = placer.document(&Value::of(tree.root()), template);
        match object.get("items").filter(|_| object.str_at("kind").is_some_and(|kind| kind.ends_with("List"))) {
            Some(items) => self.objects.extend_from_slice(items.items()),
            // What an absent library chart would print is unknown.
            None if object.kind() == ValueKind::Unknown => {}
            None => self.objects.push(object),
        }
    }
}
