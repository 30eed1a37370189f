//! Resource types: the bundled ones, and the user's private ones.

mod bundle;
mod expectation;

use std::sync::LazyLock;

pub(super) use expectation::Expectation;
use foldhash::HashMap;

use super::evaluated::Unknown;
use crate::cursor::Scope;
use crate::document::{self, Builder, Node, Position, Span, Tree};
use crate::model::{Dialect, Model, SpecError, TypeId};
use crate::schema::{self, Extent};

/// A resource provider schema.
#[derive(Debug)]
pub(super) struct TypeSchema {
    tree: Tree,
    model: Model,
    root: TypeId,
}

/// The type that SAM makes of one of its own, under the same logical id.
pub(super) fn deployed_type(name: &str) -> &str {
    match name.strip_prefix("AWS::Serverless::") {
        Some("Api") => "AWS::ApiGateway::RestApi",
        Some("Application") => "AWS::CloudFormation::Stack",
        Some("Function") => "AWS::Lambda::Function",
        Some("GraphQLApi") => "AWS::AppSync::GraphQLApi",
        Some("HttpApi" | "WebSocketApi") => "AWS::ApiGatewayV2::Api",
        Some("LayerVersion") => "AWS::Lambda::LayerVersion",
        Some("SimpleTable") => "AWS::DynamoDB::Table",
        Some("StateMachine") => "AWS::StepFunctions::StateMachine",
        _ => name,
    }
}

impl TypeSchema {
    /// A bundled one.
    pub fn new(tree: Tree) -> Result<Self, SpecError> {
        let (model, root) = Model::compile(tree.root(), Dialect::CloudFormation)?;
        Ok(Self { tree, model: model.into_bundled(), root })
    }

    /// The schema of a template itself, down to the attributes that all resources share.
    pub fn of_templates() -> Option<&'static Self> {
        static SCHEMA: LazyLock<Option<TypeSchema>> =
            LazyLock::new(|| TypeSchema::new(document::parse_all(include_bytes!("template.yaml")).pop()?.ok()?).ok());
        SCHEMA.as_ref()
    }

    pub fn expectation(&self) -> Expectation<'_> {
        Expectation::of([self.tree.root()])
    }

    pub fn walk(&self, scope: &Scope, node: Node<'_>) {
        schema::walk(scope, node, &self.model, self.root, Extent::Whole);
    }

    /// The names that `Fn::GetAtt` takes. A final `*` stands for any text.
    pub fn attribute_names(&self) -> Vec<String> {
        match self.tree.root().get("attributes") {
            Some(listed) => listed.entries().map(|(name, _)| name.to_owned()).collect(),
            None => self.read_only_paths().map(|path| path.replace('/', ".")).collect(),
        }
    }

    /// What `Fn::GetAtt` yields for `name`, if the type has that attribute.
    pub fn attribute(&self, name: &str) -> Option<Unknown> {
        let Some(listed) = self.tree.root().get("attributes") else {
            return self.read_only_paths().any(|path| path.split('/').eq(name.split('.'))).then_some(Unknown::Any);
        };
        let fits = |known: &str| known.strip_suffix('*').map_or(known == name, |prefix| name.starts_with(prefix));
        listed.entries().find(|(known, _)| fits(known)).map(|(_, form)| match form.text() {
            "scalar" => Unknown::Scalar,
            "list" => Unknown::List,
            _ => Unknown::Any,
        })
    }

    pub fn read_only_paths(&self) -> impl Iterator<Item = &str> {
        let pointers = self.tree.root().get("readOnlyProperties").into_iter().flat_map(Node::items);
        pointers.filter_map(|pointer| pointer.text().strip_prefix("/properties/"))
    }

    /// `Ref` and each attribute that identifies the resource, with "ARN", "name", "URL", "ID" or "identifier".
    pub fn identifiers(&self) -> impl Iterator<Item = (&str, &str)> {
        self.tree.root().get("yields").into_iter().flat_map(Node::entries).map(|(name, form)| (name, form.text()))
    }

    /// The properties of which some must differ between two resources of a stack.
    pub fn unique_properties(&self) -> Vec<&str> {
        self.tree.root().get("unique").into_iter().flat_map(Node::items).map(Node::text).collect()
    }

    /// The day on which AWS closed the type's service.
    pub fn shut_down(&self) -> Option<&str> {
        self.tree.root().str_at("shutDown")
    }
}

/// Every resource type that a run knows. The default has the bundled ones.
#[derive(Debug, Default)]
pub(crate) struct ResourceTypes {
    private: HashMap<String, TypeSchema>,
}

impl ResourceTypes {
    /// Whether `root` is a resource provider schema, which `add` takes.
    pub fn is_schema(root: Node<'_>) -> bool {
        root.str_at("typeName").is_some_and(|name| name.contains("::")) && root.get("properties").is_some()
    }

    /// Adds a private type, or replaces a bundled one.
    pub fn add(&mut self, root: Node<'_>) -> Result<(), SpecError> {
        let name = root.str_at("typeName").filter(|_| Self::is_schema(root));
        let name = name.ok_or_else(|| SpecError::at(root, "a resource schema needs `typeName` and `properties`"))?;
        // Compiled in its own tree, so that a fault has its line.
        let (model, id) = Model::compile(root, Dialect::CloudFormation)?;
        let mut copy = Builder::new("", Position::START);
        copy.copy(root, Some(Span::default()));
        self.private.insert(name.to_owned(), TypeSchema { tree: copy.finish(), model, root: id });
        Ok(())
    }

    pub(super) fn get(&self, name: &str) -> Option<&TypeSchema> {
        let bundled_name = if name.starts_with("Custom::") { "AWS::CloudFormation::CustomResource" } else { name };
        self.private.get(name).or_else(|| bundle::get(bundled_name))
    }

    pub(super) fn names(&self) -> impl Iterator<Item = &str> {
        self.private.keys().map(String::as_str).chain(bundle::names().map(|name| -> &str { name }))
    }
}
