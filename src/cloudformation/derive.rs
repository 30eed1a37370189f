//! Writing an evaluated value as a tree that the walker and rules can read, with scalars converted to the schema's types.

use super::catalogue::{REF_IS_AN_ID, REF_IS_NO_ARN, RESULT_TYPE, not_checked};
use super::function::{field_path, placed};
use super::template::{Item, Template};
use super::types::Shape;
use super::value::{Data, Field, Unknown, Value};
use super::{arn, dynamic};
use crate::cursor::Scope;
use crate::document::{Builder, FieldPath, Node, Span, Step, Style, Tree, ValueKind};
use crate::finding::Finding;
use crate::format::ip;
use crate::meta::{ALLOWED_VALUE, VALUE_FORMAT};
use crate::wording::{self, quote};

const SCALAR_TYPES: [&str; 4] = ["string", "integer", "number", "boolean"];

/// Properties that may name a local file, which `aws cloudformation package` uploads and replaces.
const PACKAGED: [(&str, &str); 6] = [
    ("AWS::Lambda::Function", "Code"),
    ("AWS::Lambda::LayerVersion", "Content"),
    ("AWS::ApiGateway::RestApi", "BodyS3Location"),
    ("AWS::ApiGatewayV2::Api", "BodyS3Location"),
    ("AWS::ElasticBeanstalk::ApplicationVersion", "SourceBundle"),
    ("AWS::StepFunctions::StateMachine", "DefinitionS3Location"),
];

/// A tree that stands for part of a template in one scenario.
pub(super) struct Derived<'a> {
    pub tree: Tree,
    /// For each node, where the template has its value, and whether that is secret.
    origins: Vec<(Node<'a>, bool)>,
}

impl<'a> Derived<'a> {
    /// `{SECTION: {NAME: item}}`, so that paths are those of the template.
    pub fn of_item(mut writer: Writer<'_, 'a>, item: &Item<'a>, value: &Value<'a>, shape: &Shape<'_>) -> Self {
        let section = item.key.lineage().take_while(|node| node.parent().is_some()).last().unwrap_or(item.key);
        let section_name = section.key().map_or("", Node::text);
        writer.open(ValueKind::Object, item.key);
        writer.leaf(ValueKind::String, section_name, item.key, false);
        writer.open(ValueKind::Object, item.key);
        writer.leaf(ValueKind::String, &item.name, item.key, false);
        writer.value(value, &shape.field(section_name).field(&item.name));
        writer.builder.close();
        writer.builder.close();
        writer.finish()
    }

    pub fn of_root(mut writer: Writer<'_, 'a>, value: &Value<'a>, shape: &Shape<'_>) -> Self {
        writer.value(value, shape);
        writer.finish()
    }

    /// The item of [`Self::of_item`].
    pub fn item(&self) -> Node<'_> {
        self.tree.node(4)
    }

    /// What `scope` has found in this tree, as findings about the template.
    pub fn findings(&self, scope: Scope) -> impl Iterator<Item = Finding> {
        scope.into_findings().into_iter().map(|finding| self.translate(finding))
    }

    /// Gives a finding about this tree the path that its field has in the template, and takes secrets out of it.
    fn translate(&self, mut finding: Finding) -> Finding {
        let steps = finding.path.steps();
        let (mut node, mut depth) = (self.tree.root(), 0);
        while let Some(child) = steps.get(depth).and_then(|step| match step {
            Step::Key(key) => node.get(key),
            Step::Index(index) => node.items().nth(*index),
        }) {
            (node, depth) = (child, depth + 1);
        }
        let Some(&(origin, _)) = self.origins.get(node.id() as usize) else { return finding };
        let mut written = field_path(origin).steps().to_vec();
        // `Properties` is added to a resource that has none.
        written.extend(steps[..depth].last().filter(|_| origin.is_key() && depth == 3 && written.len() < 3).cloned());
        let is_secret = |node: &Node<'_>| self.origins.get(node.id() as usize).is_some_and(|(_, is_secret)| *is_secret);
        for secret in node.descendants().filter(is_secret).filter(|secret| !secret.text().is_empty()) {
            let hidden = finding.message.replace(&quote(secret.text()), "the secret value");
            finding.message =
                if hidden == finding.message { hidden.replace(secret.text(), "(hidden)") } else { hidden };
            finding.help = None;
        }
        finding.path = FieldPath::from_steps([&written, &steps[depth..]].concat());
        finding
    }
}

pub(super) struct Writer<'w, 'a> {
    template: &'w Template<'a>,
    /// The type and the properties' shape, if the item is a resource of a known type.
    resource: Option<(&'a str, Shape<'a>)>,
    findings: &'w mut Vec<Finding>,
    builder: Builder,
    /// The part of the source that the tree keeps: copying it all for each resource would take quadratic time.
    window: Span,
    origins: Vec<(Node<'a>, bool)>,
    depth: usize,
}

impl<'w, 'a> Writer<'w, 'a> {
    /// For values that come from `node` and its key.
    pub fn new(template: &'w Template<'a>, node: Node<'a>, findings: &'w mut Vec<Finding>) -> Self {
        let spans = node.descendants().chain(node.key()).map(Node::span);
        let window =
            spans.fold(node.span(), |all, one| Span { start: all.start.min(one.start), end: all.end.max(one.end) });
        let source = node.tree().source().get(window.start as usize..window.end as usize).unwrap_or_default();
        template.spend(source.len() / 1024);
        let builder = Builder::new(source, node.tree().position(window.start));
        Self { template, resource: None, findings, builder, window, origins: Vec::new(), depth: 0 }
    }

    pub fn for_resource(self, item: &Item<'a>) -> Self {
        Self { resource: item.type_name().zip(self.template.schema_of(item).map(|schema| schema.shape())), ..self }
    }

    fn type_name(&self) -> &'a str {
        self.resource.as_ref().map_or("", |(type_name, _)| type_name)
    }

    fn finish(self) -> Derived<'a> {
        Derived { tree: self.builder.finish(), origins: self.origins }
    }

    fn span(&self, at: Node<'a>) -> Span {
        let shift = |offset: u32| offset.clamp(self.window.start, self.window.end) - self.window.start;
        Span { start: shift(at.span().start), end: shift(at.span().end) }
    }

    fn open(&mut self, kind: ValueKind, at: Node<'a>) {
        self.origins.push((at, false));
        self.builder.open(kind, self.span(at));
    }

    fn leaf(&mut self, kind: ValueKind, text: &str, at: Node<'a>, is_secret: bool) {
        self.origins.push((at, is_secret));
        self.builder.scalar(kind, Style::Quoted, text, self.span(at));
    }

    fn value(&mut self, value: &Value<'a>, shape: &Shape<'_>) {
        let resolved = dynamic::resolve(value, self.template.values, self.findings);
        let value = resolved.as_ref().unwrap_or(value);
        let is_present = |value: &Value<'_>| !matches!(value.data, Data::Absent);
        match &value.data {
            Data::List(items) => {
                self.open(ValueKind::Array, value.at);
                let shape = shape.item();
                self.depth += 1;
                items.iter().filter(|item| is_present(item)).for_each(|item| self.value(item, &shape));
                self.depth -= 1;
                self.builder.close();
            }
            Data::Map(fields) => {
                self.open(ValueKind::Object, value.at);
                self.depth += 1;
                fields.iter().filter(|field| is_present(&field.value)).for_each(|field| self.field(field, shape));
                self.depth -= 1;
                self.builder.close();
            }
            // SAM drops a null.
            Data::Scalar(ValueKind::Null, _) if self.type_name().starts_with("AWS::Serverless::") => {
                self.leaf(ValueKind::Unknown, "", value.at, false);
            }
            Data::Scalar(kind, text) => {
                let fault = self.literal_fault(value, shape);
                let (kind, text) = if fault.is_some() { (ValueKind::Unknown, "") } else { convert(*kind, text, shape) };
                self.findings.extend(fault);
                self.leaf(kind, text, value.at, value.is_secret);
            }
            Data::Unknown(unknown) => {
                let fault = self.unknown_fault(unknown, value, shape);
                self.findings.extend(fault);
                self.leaf(ValueKind::Unknown, "", value.at, false);
            }
            Data::Absent => self.leaf(ValueKind::Unknown, "", value.at, false),
        }
    }

    fn field(&mut self, Field { name, key, value }: &Field<'a>, parent: &Shape<'_>) {
        self.leaf(ValueKind::String, name, *key, false);
        let type_name = self.type_name();
        match (self.depth, &**name, &value.data) {
            (1, "Properties", _) => {
                let shape = self.resource.as_mut().map(|(_, shape)| std::mem::take(shape));
                self.value(value, &shape.unwrap_or_default());
            }
            (2, name, Data::Scalar(ValueKind::String, _)) if PACKAGED.contains(&(type_name, name)) => {
                self.findings.push(not_checked(value.at, "what `aws cloudformation package` makes of this path"));
                self.leaf(ValueKind::Unknown, "", value.at, false);
            }
            // The names of states are known even where the ARNs around them are not.
            (2, "DefinitionString", Data::Unknown(Unknown::Partial(text)))
                if type_name == "AWS::StepFunctions::StateMachine" =>
            {
                self.leaf(ValueKind::String, text, value.at, value.is_secret);
            }
            _ => self.value(value, &parent.field(name)),
        }
    }

    /// What the keywords that the walker does not know say of a string.
    fn literal_fault(&self, value: &Value<'a>, shape: &Shape<'_>) -> Option<Finding> {
        let text = value.text()?;
        if let Some(choices) = shape.certain("enumCaseInsensitive") {
            let choices = choices.items().map(Node::text);
            return (!choices.clone().any(|choice| choice.eq_ignore_ascii_case(text))).then(|| {
                let listed = if choices.clone().count() <= 12 {
                    wording::list(choices.clone(), "or")
                } else {
                    "a value that the service knows".to_owned()
                };
                let finding = placed(
                    &ALLOWED_VALUE,
                    value.at,
                    format!("{} must be {listed}, not {}", name(value), value.shown()),
                );
                Finding { help: wording::did_you_mean(text, choices).filter(|_| !value.is_secret), ..finding }
            });
        }
        let expected = match shape.certain("format")?.text() {
            "AWS::EC2::VPC.Id" if !text.starts_with("vpc-") => "a VPC's ID, which starts with `vpc-`",
            "AWS::EC2::Subnet.Id" if !text.starts_with("subnet-") => "a subnet's ID, which starts with `subnet-`",
            "AWS::EC2::Image.Id" if !text.starts_with("ami-") && !text.starts_with("resolve:") => {
                "an image's ID, which starts with `ami-`"
            }
            "ipv4-network" | "ipv6-network" if ip::legacy_cidr(text).is_err() => {
                "an address block such as `10.0.0.0/16`"
            }
            _ => return None,
        };
        (!text.is_empty()).then(|| placed(&VALUE_FORMAT, value.at, format!("{} is not {expected}", value.shown())))
    }

    fn unknown_fault(&self, unknown: &Unknown, value: &Value<'a>, shape: &Shape<'_>) -> Option<Finding> {
        let (is_refused, help) = match unknown {
            Unknown::Any => return None,
            Unknown::List => (shape.refuses(&["array"]), "`Fn::Select` picks one item, and `Fn::Join` joins them"),
            _ => (shape.refuses(&SCALAR_TYPES) && !shape.is_json(), "put it in a list, or make one with `Fn::Split`"),
        };
        if is_refused {
            let wanted = [("array", "a list"), ("object", "a mapping")]
                .into_iter()
                .find(|(json_type, _)| shape.names(json_type));
            let wanted = wanted.map_or("a single value", |(_, wanted)| wanted);
            let finding = placed(
                &RESULT_TYPE,
                value.at,
                format!("{} takes {wanted}, but this yields {}", name(value), value.shown()),
            );
            return Some(Finding { help: (wanted != "a mapping").then(|| help.to_owned()), ..finding });
        }
        let Unknown::RefTo(index) = unknown else { return None };
        let resource = self.template.resources.items.get(*index)?;
        let result = self.template.schema_of(resource)?.ref_result()?;
        arn::is_demanded(shape, resource.type_name()?, result.noun).then(|| {
            let message = format!(
                "{} needs an ARN, but `Ref` yields the {} of {}",
                name(value),
                result.noun,
                quote(&resource.name)
            );
            let call = format!("!GetAtt {}.{}", resource.name, result.arn_attribute);
            placed(if result.noun == "ID" { &REF_IS_AN_ID } else { &REF_IS_NO_ARN }, value.at, message)
                .with_help(format!("write {}", quote(&call)))
        })
    }
}

fn name(value: &Value<'_>) -> String {
    match field_path(value.at).steps() {
        [.., Step::Key(key)] => quote(key),
        [.., Step::Key(key), Step::Index(index)] => quote(&format!("{key}[{index}]")),
        _ => "the item".to_owned(),
    }
}

/// CloudFormation hands each scalar to a provider as text, which converts it to the type that its schema names.
fn convert<'t>(kind: ValueKind, text: &'t str, shape: &Shape<'_>) -> (ValueKind, &'t str) {
    let fits = match kind {
        ValueKind::String => shape.names("string"),
        ValueKind::Boolean => shape.names("boolean"),
        ValueKind::Integer => shape.names("integer") || shape.names("number"),
        ValueKind::Number => shape.names("number"),
        _ => true,
    };
    let is_number = || text.parse::<f64>().is_ok_and(f64::is_finite);
    match ["true", "false"].into_iter().find(|truth| truth.eq_ignore_ascii_case(text)) {
        _ if fits => (kind, text),
        _ if shape.names("string") => (ValueKind::String, text),
        Some(truth) if shape.names("boolean") => (ValueKind::Boolean, truth),
        _ if (shape.names("integer") || shape.names("number")) && text.parse::<i64>().is_ok() => {
            (ValueKind::Integer, text)
        }
        _ if shape.names("number") && is_number() => (ValueKind::Number, text),
        _ if shape.is_json() && text.trim_start().starts_with('{') => (ValueKind::Unknown, ""),
        _ => (kind, text),
    }
}
