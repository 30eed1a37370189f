use serde_json::json;

use super::*;
use crate::cursor::Scope;
use crate::document::{Node, Tree, ValueKind, parse_all};

fn parse(text: &str) -> Tree {
    parse_all(text.as_bytes()).remove(0).unwrap()
}

fn built_in<'a>(scope: &'a Scope, object: Node<'a>) -> Request<'a> {
    let text = |key| object.str_at(key).unwrap();
    Request::new(scope, object, ApiResource::of(scope.version(), text("apiVersion"), text("kind")))
}

#[test]
fn a_stored_value_stands_where_it_was_written_and_a_default_at_its_holder() {
    let pod = parse(
        "apiVersion: v1\nkind: Pod\nmetadata: {name: a}\nspec:\n  hostNetwork: false\n  colour: red\n  containers:\n  \
         - name: a\n    resources:\n      limits: {cpu: 0.5}\n",
    );
    let scope = Scope::default();
    let request = built_in(&scope, pod.root()).in_namespace("shop");
    let spec = request.stored().get("spec").unwrap();
    assert!(spec.get("hostNetwork").or(spec.get("colour")).is_none());
    let resources = spec.get("containers").unwrap().items().next().unwrap().get("resources").unwrap();
    let place = |keys| resources.find(keys).map(|node| (node.text(), node.position().line()));
    assert_eq!((place(&["limits", "cpu"]), place(&["requests", "cpu"])), (Some(("500m", 10)), Some(("500m", 9))));
    assert_eq!(request.stored().find(&["metadata", "namespace"]).map(Node::text), Some("shop"));
}

#[test]
fn an_update_has_both_objects_in_their_stored_form() {
    let secret = |data| parse(&format!("apiVersion: v1\nkind: Secret\nmetadata: {{name: a}}\n{data}"));
    let (old, new) = (secret("data: {key: YQ==}"), secret("type: Opaque\nstringData:\n  key: a"));
    let scope = Scope::default();
    let request = built_in(&scope, new.root()).with_old(old.root());
    assert_eq!(request.stored().to_json(), request.old().unwrap().to_json());
    assert_eq!(request.stored().find(&["data", "key"]).unwrap().position().line(), 6);
}

#[test]
fn a_custom_resource_is_stored_as_its_own_rules_see_it() {
    let version = parse(
        "subresources: {status: {}}\nschema:\n  openAPIV3Schema:\n    type: object\n    properties:\n      \
         status: {type: object}\n      spec:\n        type: object\n        properties:\n          \
         sizes: {type: array, items: {type: integer, default: 7}}\n          name: {type: string}\n",
    );
    let schema = CustomSchema::compile(version.root()).unwrap();
    let widget = parse("{metadata: {name: a}, spec: {sizes: [null, 1], name: null, colour: red}, status: {}}");
    let scope = Scope::default();
    let undefined = ApiResource::of(scope.version(), "example.com/v1", "Widget");
    let request =
        Request::new(&scope, widget.root(), ApiResource { structure: Structure::Custom(&schema), ..undefined });
    let stored = request.stored();
    assert_eq!(
        (stored.get("spec").unwrap().to_json(), stored.get("status").is_some()),
        (json!({"sizes": [7, 1]}), false)
    );
    assert_eq!(stored.str_at("kind"), Some("Widget"));
    assert_eq!(stored.find(&["metadata", "uid"]).map(Node::kind), Some(ValueKind::Unknown));
}
