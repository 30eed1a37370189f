//! Writing a value as a tree, led by the schema that it should fit.

use super::{Derived, Origin, fit};
use crate::cloudformation::catalogue::not_checked;
use crate::cloudformation::dynamic;
use crate::cloudformation::template::{Item, Template};
use crate::cloudformation::types::{Shape, TypeSchema};
use crate::cloudformation::value::{Data, Field, Unknown, Value};
use crate::document::{Builder, Node, Span, Style, ValueKind};
use crate::finding::Finding;

/// Properties that may name a local file, which `aws cloudformation package` uploads and replaces.
const PACKAGED: [(&str, &str); 6] = [
    ("AWS::Lambda::Function", "Code"),
    ("AWS::Lambda::LayerVersion", "Content"),
    ("AWS::ApiGateway::RestApi", "BodyS3Location"),
    ("AWS::ApiGatewayV2::Api", "BodyS3Location"),
    ("AWS::ElasticBeanstalk::ApplicationVersion", "SourceBundle"),
    ("AWS::StepFunctions::StateMachine", "DefinitionS3Location"),
];

pub(super) struct Writer<'w, 'a> {
    template: &'w Template<'a>,
    /// Empty unless a resource is being written.
    resource_type: &'a str,
    builder: Builder,
    /// The part of the source that the tree keeps: copying it all for each resource would take quadratic time.
    window: Span,
    origins: Vec<Origin<'a>>,
    faults: Vec<Finding>,
    /// The collections that are open within the item.
    depth: usize,
}

impl<'w, 'a> Writer<'w, 'a> {
    /// For values that come from `node` and its key.
    pub fn new(template: &'w Template<'a>, node: Node<'a>) -> Self {
        let cover = |all: Span, one: Span| Span { start: all.start.min(one.start), end: all.end.max(one.end) };
        let window = node.descendants().chain(node.key()).map(Node::span).fold(node.span(), cover);
        let source = node.tree().source().get(window.start as usize..window.end as usize).unwrap_or_default();
        template.spend(source.len() / 1024 + node.descendants().count() / 16);
        let builder = Builder::new(source, node.tree().position(window.start));
        Self { template, resource_type: "", builder, window, origins: Vec::new(), faults: Vec::new(), depth: 0 }
    }

    pub fn item(mut self, section: &str, item: &Item<'a>, value: &Value<'a>) -> Derived<'a> {
        self.resource_type = item.type_name().unwrap_or_default();
        for name in [section, &item.name] {
            self.open(ValueKind::Object, item.node);
            self.leaf(ValueKind::String, name, item.key, false);
        }
        self.value(value, &template_shape().field(section).field(&item.name));
        self.builder.close();
        self.builder.close();
        self.finish()
    }

    pub fn root(mut self, value: &Value<'a>) -> Derived<'a> {
        self.value(value, &template_shape());
        self.finish()
    }

    fn finish(self) -> Derived<'a> {
        Derived { tree: self.builder.finish(), origins: self.origins, faults: self.faults }
    }

    fn span(&self, at: Node<'a>) -> Span {
        let shift = |offset: u32| offset.clamp(self.window.start, self.window.end) - self.window.start;
        Span { start: shift(at.span().start), end: shift(at.span().end) }
    }

    fn open(&mut self, kind: ValueKind, at: Node<'a>) {
        self.origins.push(Origin { at, is_secret: false });
        self.builder.open(kind, self.span(at));
    }

    fn leaf(&mut self, kind: ValueKind, text: &str, at: Node<'a>, is_secret: bool) {
        self.origins.push(Origin { at, is_secret });
        self.builder.scalar(kind, Style::Quoted, text, self.span(at));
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

    fn value(&mut self, value: &Value<'a>, shape: &Shape<'_>) {
        let resolved = dynamic::resolve(value, self.template.values, &mut self.faults);
        let value = resolved.as_ref().unwrap_or(value);
        match &value.data {
            Data::List(items) => self.collection(ValueKind::Array, value.at, |this| {
                let shape = shape.item();
                items.iter().filter(|item| !item.is_absent()).for_each(|item| this.value(item, &shape));
            }),
            Data::Map(fields) => self.collection(ValueKind::Object, value.at, |this| {
                fields.iter().filter(|field| !field.value.is_absent()).for_each(|field| this.field(field, shape));
            }),
            // SAM drops a null.
            Data::Scalar(ValueKind::Null, _) if self.resource_type.starts_with("AWS::Serverless::") => {
                self.unknown(value.at, None);
            }
            Data::Scalar(kind, text) => match fit::literal_fault(value, shape) {
                None => {
                    let (kind, text) = fit::convert(*kind, text, shape);
                    self.leaf(kind, &text, value.at, value.is_secret);
                }
                fault => self.unknown(value.at, fault),
            },
            Data::Unknown(Unknown::Any) | Data::Absent => self.unknown(value.at, None),
            Data::Unknown(_) => {
                let fault = fit::result_fault(value, shape).or_else(|| fit::arn_fault(self.template, value, shape));
                self.unknown(value.at, fault);
            }
        }
    }

    fn field(&mut self, Field { name, key, value }: &Field<'a>, parent: &Shape<'_>) {
        self.leaf(ValueKind::String, name, *key, false);
        match (self.depth, &**name, &value.data) {
            (1, "Properties", _) => {
                let schema = self.template.types.get(self.resource_type);
                self.value(value, &schema.map(TypeSchema::shape).unwrap_or_default());
            }
            (2, name, Data::Scalar(ValueKind::String, _)) if PACKAGED.contains(&(self.resource_type, name)) => {
                let what = "what `aws cloudformation package` makes of this path";
                self.unknown(value.at, Some(not_checked(value.at, what)));
            }
            // The names of states are known even where the ARNs around them are not.
            (2, "DefinitionString", Data::Unknown(Unknown::Partial(text)))
                if self.resource_type == "AWS::StepFunctions::StateMachine" =>
            {
                self.leaf(ValueKind::String, text, value.at, value.is_secret);
            }
            _ => self.value(value, &parent.field(name)),
        }
    }
}

fn template_shape() -> Shape<'static> {
    TypeSchema::of_templates().map(TypeSchema::shape).unwrap_or_default()
}
