//! Writing a value as a tree, led by the schema that it should fit.

use super::{Derived, Provenance, fit};
use crate::cloudformation::evaluated::{Data, Evaluated, EvaluatedField, HOLE, Unknown};
use crate::cloudformation::local_files::PACKAGED;
use crate::cloudformation::rules::not_checked;
use crate::cloudformation::template::{Declaration, Template};
use crate::cloudformation::types::{Expectation, TypeSchema};
use crate::cloudformation::{dynamic, identifiers};
use crate::document::{Builder, Node, Style, ValueKind};
use crate::finding::Finding;

pub(super) struct TreeWriter<'w, 'a> {
    template: &'w Template<'a>,
    /// Empty unless a resource is being written.
    resource_type: &'a str,
    builder: Builder,
    origins: Vec<Provenance<'a>>,
    faults: Vec<Finding>,
    /// The collections that are open within the item.
    depth: usize,
    omits_secrets: bool,
}

impl<'w, 'a> TreeWriter<'w, 'a> {
    pub fn new(template: &'w Template<'a>) -> Self {
        let (builder, origins, faults) = (Builder::derive(template.root.tree()), Vec::new(), Vec::new());
        Self { template, resource_type: "", builder, origins, faults, depth: 0, omits_secrets: false }
    }

    /// For a tree whose findings do not pass through [`Derived::translate`].
    pub fn without_secrets(self) -> Self {
        Self { omits_secrets: true, ..self }
    }

    pub fn item(mut self, section: &str, item: &Declaration<'a>, value: &Evaluated<'a>) -> Derived<'a> {
        self.resource_type = item.type_name().unwrap_or_default();
        for name in [section, &item.name] {
            self.open(ValueKind::Object, item.node);
            self.leaf(ValueKind::String, name, item.key, false);
        }
        self.value(value, &template_expectation().field(section).field(&item.name));
        self.builder.close();
        self.builder.close();
        self.finish()
    }

    pub fn root(mut self, value: &Evaluated<'a>) -> Derived<'a> {
        self.value(value, &template_expectation());
        self.finish()
    }

    fn finish(self) -> Derived<'a> {
        self.template.spend(self.origins.len() / 16);
        Derived { tree: self.builder.finish(), origins: self.origins, faults: self.faults }
    }

    fn open(&mut self, kind: ValueKind, at: Node<'a>) {
        self.origins.push(Provenance { at, is_secret: false });
        self.builder.open(kind, at.span());
    }

    fn leaf(&mut self, kind: ValueKind, text: &str, at: Node<'a>, is_secret: bool) {
        self.origins.push(Provenance { at, is_secret });
        self.builder.scalar(kind, Style::Quoted, text, at.span());
    }

    fn unknown(&mut self, at: Node<'a>, finding: Option<Finding>) {
        self.faults.extend(finding);
        self.leaf(ValueKind::Unknown, "", at, false);
    }

    fn collection(&mut self, kind: ValueKind, at: Node<'a>, write: impl FnOnce(&mut Self)) {
        self.open(kind, at);
        self.depth += 1;
        write(self);
        self.depth -= 1;
        self.builder.close();
    }

    fn value(&mut self, value: &Evaluated<'a>, expected: &Expectation<'_>) {
        let resolved = dynamic::resolve(value, self.template.values, &mut self.faults);
        let value = resolved.as_ref().unwrap_or(value);
        // To SAM, a null is no value.
        let is_sam = self.resource_type.starts_with("AWS::Serverless::");
        match &value.data {
            Data::List(items) => self.collection(ValueKind::Array, value.at, |this| {
                let expected = expected.item();
                items.iter().filter(|item| !item.is_absent()).for_each(|item| this.value(item, &expected));
            }),
            Data::Map(fields) => self.collection(ValueKind::Object, value.at, |this| {
                let narrowed = value.get("Type").and_then(|name| expected.of_type(name.text()?));
                let is_set = |value: &Evaluated<'_>| !(value.is_absent() || is_sam && value.is_null());
                for field in fields.iter().filter(|field| is_set(&field.value)) {
                    this.field(field, narrowed.as_ref().unwrap_or(expected));
                }
            }),
            _ if value.is_secret && self.omits_secrets => self.leaf(ValueKind::Unknown, HOLE, value.at, false),
            Data::Scalar(kind, text) => {
                match fit::literal_fault(value, expected).or_else(|| identifiers::literal_fault(value, expected)) {
                    None => {
                        let (kind, text) = fit::convert(*kind, text, expected);
                        self.leaf(kind, &text, value.at, value.is_secret);
                    }
                    fault => self.unknown(value.at, fault),
                }
            }
            Data::Unknown(Unknown::Any) | Data::Absent => self.unknown(value.at, None),
            Data::Unknown(unknown) => {
                let fault = fit::result_fault(value, expected);
                match fault.or_else(|| identifiers::reference_fault(self.template, value, expected)) {
                    // The text tells the walker that the field is set, and the rules what it refers to.
                    None if value.is_secret => self.leaf(ValueKind::Unknown, HOLE, value.at, false),
                    None => self.leaf(ValueKind::Unknown, &unknown.spelling(), value.at, false),
                    fault => self.unknown(value.at, fault),
                }
            }
        }
    }

    fn field(&mut self, EvaluatedField { name, key, value }: &EvaluatedField<'a>, parent: &Expectation<'_>) {
        self.leaf(ValueKind::String, name, *key, false);
        match (self.depth, &**name, &value.data) {
            (1, "Properties", _) => {
                let schema = self.template.types.get(self.resource_type);
                self.value(value, &schema.map(TypeSchema::expectation).unwrap_or_default());
            }
            (2, name, Data::Scalar(ValueKind::String, _)) if PACKAGED.contains(&(self.resource_type, name)) => {
                let what = "what `aws cloudformation package` makes of this path";
                self.unknown(value.at, Some(not_checked(value.at, what)));
            }
            // The names of states are known even where the ARNs around them are not.
            (2, "DefinitionString", Data::Unknown(Unknown::Partial(text)))
                if self.resource_type == "AWS::StepFunctions::StateMachine" && !value.is_secret =>
            {
                self.leaf(ValueKind::String, text, value.at, value.is_secret);
            }
            _ => self.value(value, &parent.field(name)),
        }
    }
}

fn template_expectation() -> Expectation<'static> {
    TypeSchema::of_templates().map(TypeSchema::expectation).unwrap_or_default()
}
