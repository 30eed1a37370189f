//! Environment variables.

use super::context::Pod;
use super::{downward, projections};
use crate::cursor::{Cursor, unique_by};
use crate::finding::rules;
use crate::format::Flaw;
use crate::format::name::{config_key, dns_subdomain};
use crate::gate::Gate;
use crate::meta::{NAME_FORMAT, required};

rules! {
    /// The name of an environment variable is printable ASCII without `=`. Before 1.32 it has only letters, digits,
    /// `_`, `-` and `.`, and does not start with a digit.
    ENV_NAME = Error("env-name", 1, container!("env: [{name: MODE=fast}]"));
    /// A variable has either a `value` or a `valueFrom` with one source. An entry of `envFrom` has one source too.
    ENV_SOURCE = Error(
        "env-source", 1,
        container!("env:", "- name: NODE", "  value: here", "  valueFrom: {fieldRef: {fieldPath: spec.nodeName}}"),
    );
    /// Of two variables with one name the later wins, and `kubectl apply` may lose either.
    DUPLICATE_ENV = Warning("duplicate-env", 1, container!("env: [{name: MODE, value: a}, {name: MODE, value: b}]"));
}

const NAME: &str = "a name for an environment variable";

pub(super) fn variables(variables: Cursor<'_>, pod: &Pod<'_>) {
    let definitions = variables.items().filter_map(|item| {
        let name = variable_name(required(item, "name"));
        item.field("valueFrom").if_present(|source| value_source(source, item.field("value").nonzero(), pod));
        name.str().filter(|name| !extends_itself(name, item)).map(|text| (text, name))
    });
    unique_by(definitions, &DUPLICATE_ENV, |name| format!("{} hides an earlier variable of that name", name.shown()));
}

/// `PATH: $(PATH):/opt/bin` repeats a name on purpose.
fn extends_itself(name: &str, variable: Cursor<'_>) -> bool {
    let value = variable.field("value").str().unwrap_or_default();
    let mut references = value.split('$').skip(1).filter_map(|rest| rest.strip_prefix('(')?.split_once(')'));
    value.len() > name.len() + "$()".len() && references.any(|(referenced, _)| referenced == name)
}

fn variable_name(name: Cursor<'_>) -> Cursor<'_> {
    name.conforms(
        if name.has(Gate::RelaxedEnvironmentVariableValidation) { printable_name } else { identifier_name },
        &ENV_NAME,
    )
}

fn printable_name(name: &str) -> Result<(), Flaw> {
    if name.bytes().all(|byte| matches!(byte, b' '..=b'~') && byte != b'=') {
        return Ok(());
    }
    Err(Flaw::new(NAME, "it can have only printable ASCII characters other than `=`"))
}

fn identifier_name(name: &str) -> Result<(), Flaw> {
    let reason = if !name.bytes().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-' | b'.')) {
        "before Kubernetes 1.32 it can have only letters, digits, `_`, `-` and `.`"
    } else if name.starts_with(|c: char| c.is_ascii_digit()) {
        "before Kubernetes 1.32 it cannot start with a digit"
    } else if name == "." || name.starts_with("..") {
        "before Kubernetes 1.32 it cannot be `.` or start with `..`"
    } else {
        return Ok(());
    };
    Err(Flaw::new(NAME, reason))
}

fn value_source<'a>(source: Cursor<'a>, value: Cursor<'a>, pod: &Pod<'_>) {
    let sources @ [field, resource, config_map, secret, file] = [
        source.field("fieldRef"),
        source.field("resourceFieldRef"),
        source.field("configMapKeyRef"),
        source.field("secretKeyRef"),
        source.field("fileKeyRef").behind(Gate::EnvFiles),
    ];
    if value.is_present() {
        source
            .report(&ENV_SOURCE, "`value` and `valueFrom` cannot both be set")
            .related(value, "remove this or the other");
    } else {
        source.exactly_one_of(if source.has(Gate::EnvFiles) { &sources } else { &sources[..4] }, &ENV_SOURCE);
    }
    field.if_present(|selector| downward::field_selector(selector, downward::DownwardUse::Variable));
    resource.if_present(|selector| downward::resource_selector(selector, downward::DownwardUse::Variable));
    config_map.if_present(key_selector);
    secret.if_present(key_selector);
    file.if_present(|selector| file_key_selector(selector, pod));
}

fn key_selector(selector: Cursor<'_>) {
    required(selector, "name").conforms(dns_subdomain, &NAME_FORMAT);
    required(selector, "key").conforms(config_key, &NAME_FORMAT);
}

fn file_key_selector(selector: Cursor<'_>, pod: &Pod<'_>) {
    variable_name(required(selector, "key"));
    required(selector, "path").conforms(projections::without_parent_steps, &projections::VOLUME_PATH);
    let name = required(selector, "volumeName");
    let is_other_kind = pod.volumes.named(name).is_some_and(|volume| !volume.may_be(&["emptyDir"]));
    name.fail_if(is_other_kind, &ENV_SOURCE, || {
        format!("{} must be an `emptyDir` volume to hold variables", name.shown())
    });
}

pub(super) fn sources(sources: Cursor<'_>) {
    for source in sources.items() {
        variable_name(source.field("prefix").nonzero());
        let references = [source.field("configMapRef"), source.field("secretRef")];
        source.exactly_one_of(&references, &ENV_SOURCE);
        for reference in references.into_iter().filter(|reference| reference.is_present()) {
            required(reference, "name").conforms(name_or_prefix, &NAME_FORMAT);
        }
    }
}

/// The server checks these names as it checks a `generateName`: a final `-` passes, and hides the character before it.
fn name_or_prefix(name: &str) -> Result<(), Flaw> {
    let stem = name.strip_suffix('-').and_then(|stem| stem.get(..stem.len().checked_sub(1)?));
    if stem.is_some_and(|stem| dns_subdomain(&format!("{stem}a")).is_ok()) { Ok(()) } else { dns_subdomain(name) }
}
