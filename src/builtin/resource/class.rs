//! DeviceClass, and the selectors and configuration that claims have too.

use super::names;
use crate::builtin::expression::expression;
use crate::cel::{Environment, Type};
use crate::cursor::Cursor;
use crate::document::ValueKind;
use crate::format::name;
use crate::gate::Gate;
use crate::meta::{self, NAME_FORMAT, REQUIRED, Scoped, TOO_LONG, TOO_MANY, VALUE_FORMAT};

const LONGEST_EXPRESSION: usize = 10 * 1024;
const LARGEST_PARAMETERS: usize = 10 * 1024;

pub(super) fn device_class(object: Cursor<'_>) {
    meta::object_meta(object.field("metadata"), name::dns_subdomain, Scoped::Cluster);
    let spec = object.field("spec");
    selectors(spec.field("selectors"));
    spec.field("config").max_items(32, &TOO_MANY).items().for_each(configuration);

    let resource = spec.field("extendedResourceName").behind(Gate::DRAExtendedResource);
    let resource = resource.conforms(name::qualified_name, &NAME_FORMAT);
    let is_extended =
        |name: &str| name.contains('/') && !name.contains("kubernetes.io/") && !name.starts_with("requests.");
    resource.must_be(resource.str().is_none_or(is_extended), &NAME_FORMAT, || {
        "a name in a domain of your own, such as `example.com/gpu`".to_owned()
    });
}

pub(super) fn selectors(selectors: Cursor<'_>) {
    for selector in selectors.max_items(32, &TOO_MANY).items() {
        let source =
            selector.field("cel").required(&REQUIRED).field("expression").max_len(LONGEST_EXPRESSION, &TOO_LONG);
        expression(source, &Environment::new(selector.scope().version()).device(), &[Type::Bool, Type::Any]);
    }
}

pub(super) fn configuration(configuration: Cursor<'_>) {
    let opaque = configuration.field("opaque").required(&REQUIRED);
    opaque.field("driver").nonzero().required(&REQUIRED).conforms(names::driver, &NAME_FORMAT);

    let parameters = opaque.field("parameters").required(&REQUIRED);
    let Some(node) = parameters.node() else { return };
    let size = node.to_json().to_string().len();
    parameters.must_be(node.kind() == ValueKind::Object, &VALUE_FORMAT, || "a mapping".to_owned()).fail_if(
        size > LARGEST_PARAMETERS,
        &TOO_LONG,
        || format!("`parameters` is {size} bytes of JSON, and the limit is {LARGEST_PARAMETERS}"),
    );
}
