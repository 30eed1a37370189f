//! The entries of `x-kubernetes-validations`, apart from what their expressions mean.

use super::structure;
use crate::crd::examples::crd;
use crate::cursor::Cursor;
use crate::finding::rules;
use crate::meta::{ALLOWED_VALUE, REQUIRED};

rules! {
    /// A validation rule's `message` is one line, and a rule of several lines needs one. Its `fieldPath` names a field
    /// below the rule, and none of its texts is only blanks.
    CRD_VALIDATION = Error("crd-validation", 1, crd!(
        "{type: object, x-kubernetes-validations: [{rule: 'true', fieldPath: .size}]}"
    ));
}

const REASONS: &[&str] = &["FieldValueInvalid", "FieldValueForbidden", "FieldValueRequired", "FieldValueDuplicate"];

pub(super) fn check(schema: Cursor<'_>) {
    for validation in schema.field("x-kubernetes-validations").items() {
        let rule = not_blank(validation.field("rule").nonzero().required(&REQUIRED));
        let message = not_blank(validation.field("message").nonzero());
        message.fail_if(has_several_lines(message), &CRD_VALIDATION, || "`message` must be one line".to_owned());
        message.fail_if(message.is_absent() && has_several_lines(rule), &CRD_VALIDATION, || {
            "a rule of several lines needs a `message`".to_owned()
        });
        not_blank(validation.field("messageExpression").nonzero());
        validation.field("reason").one_of(REASONS, &ALLOWED_VALUE);
        structure::follow(schema, validation.field("fieldPath").nonzero(), &CRD_VALIDATION);
    }
}

fn not_blank(text: Cursor<'_>) -> Cursor<'_> {
    let is_blank = text.str().is_some_and(|text| text.trim().is_empty());
    text.fail_if(is_blank, &CRD_VALIDATION, || format!("{} holds only blanks", text.name()))
}

fn has_several_lines(text: Cursor<'_>) -> bool {
    text.str().is_some_and(|text| text.trim().contains(['\n', '\r']))
}
