//! Tolerations of the taints of nodes.

use crate::cursor::Cursor;
use crate::finding::rules;
use crate::format::name::{label_value, qualified_name};
use crate::gate::Gate;
use crate::meta::{ALLOWED_VALUE, NAME_FORMAT, VALUE_FORMAT};

rules! {
    /// The parts of a toleration fit together. `Exists` takes no value, only `Exists` can go without a key, and
    /// `tolerationSeconds` needs the effect `NoExecute`.
    TOLERATION = Error("toleration", 1, pod!("tolerations: [{key: gpu, operator: Exists, value: large}]"));
}

pub(in crate::builtin) fn tolerations(tolerations: Cursor<'_>) {
    tolerations.items().for_each(toleration);
}

fn toleration(toleration: Cursor<'_>) {
    let key = toleration.field("key").nonzero().conforms(qualified_name, &NAME_FORMAT);
    let operators = ["Equal", "Exists", "Gt", "Lt"];
    let operators = if toleration.has(Gate::TaintTolerationComparisonOperators) { &operators } else { &operators[..2] };
    let operator = toleration.field("operator").nonzero().one_of(operators, &ALLOWED_VALUE);
    let value = toleration.field("value").nonzero();
    match operator.str_or("Equal") {
        Some("Exists") if value.is_present() => {
            operator
                .report(&TOLERATION, "the operator `Exists` takes no `value`")
                .related(value, "remove this, or use `Equal`");
        }
        Some("Equal" | "Gt" | "Lt") if key.is_absent() => {
            operator.report(&TOLERATION, "a toleration without a `key` needs the operator `Exists`");
        }
        Some("Gt" | "Lt") => {
            let is_number = |text: &str| text.parse::<i64>().is_ok_and(|number| number.to_string() == text);
            value.must_be(value.str_or("").is_none_or(is_number), &TOLERATION, || "a whole number".to_owned());
        }
        _ => _ = value.conforms(label_value, &VALUE_FORMAT),
    }

    let effect =
        toleration.field("effect").nonzero().one_of(&["NoSchedule", "PreferNoSchedule", "NoExecute"], &ALLOWED_VALUE);
    let seconds = toleration.field("tolerationSeconds");
    if seconds.is_present() && !effect.is("NoExecute") {
        effect.report(&TOLERATION, "`tolerationSeconds` needs the effect `NoExecute`").related(seconds, "set here");
    }
}
