//! Scalars, lists, maps and patches that are written out.

use cel::common::ast::{EntryExpr, IdedExpr, ListExpr, LiteralValue, MapExpr, StructExpr};

use super::infer::more_general;
use super::{Checked, TypeChecker};
use crate::cel::constant::Constant;
use crate::cel::declared::{PART_OF_PATCH, PATCH};
use crate::cel::expr::{Element, Expr};
use crate::cel::extension::Extension;
use crate::cel::{CompileError, Type};
use crate::wording::quote;

pub(super) fn scalar<'m>(literal: &LiteralValue) -> (Expr, Type<'m>) {
    let (constant, of) = match literal {
        LiteralValue::Null => (Constant::Null, Type::Null),
        LiteralValue::Boolean(truth) => (Constant::Bool(*truth.inner()), Type::Bool),
        LiteralValue::Int(number) => (Constant::Int(*number.inner()), Type::Int),
        LiteralValue::UInt(number) => (Constant::Uint(*number.inner()), Type::Uint),
        LiteralValue::Double(number) => (Constant::Double(*number.inner()), Type::Double),
        LiteralValue::String(text) => (Constant::String(text.inner().into()), Type::String),
        LiteralValue::Bytes(bytes) => (Constant::Bytes(bytes.inner().into()), Type::Bytes),
    };
    (Expr::Constant(constant), of)
}

/// Whether two types are the same, as far as they are inferred.
fn is_same<'m>(one: &Type<'m>, other: &Type<'m>) -> bool {
    matches!((one, other), (Type::Parameter(_), _) | (_, Type::Parameter(_)))
        || one.is_like(other) && one.parts().iter().zip(other.parts()).all(|(one, other)| is_same(one, other))
}

impl<'c, 'm> TypeChecker<'c, 'm> {
    pub(super) fn list(&mut self, list: &'c ListExpr) -> Checked<'m> {
        let (mut elements, mut item) = (Vec::new(), None);
        for (index, syntax) in list.elements.iter().enumerate() {
            let is_optional = list.optional_indices.binary_search(&index).is_ok();
            elements.push(self.element(syntax, is_optional, &mut item, "a list's items")?);
        }
        let of = Type::list(item.unwrap_or_else(|| self.inference.fresh()));
        if elements.iter().any(|element| element.is_optional || !matches!(element.value, Expr::Constant(_))) {
            return Ok((Expr::List(elements.into()), of));
        }
        let constants = elements.into_iter().filter_map(|element| match element.value {
            Expr::Constant(constant) => Some(constant),
            _ => None,
        });
        Ok((Expr::Constant(Constant::List(constants.collect())), of))
    }

    pub(super) fn map(&mut self, map: &'c MapExpr) -> Checked<'m> {
        let (mut entries, mut key, mut value) = (Vec::new(), None, None);
        for entry in &map.entries {
            if let EntryExpr::MapEntry(entry) = &entry.expr {
                let name = self.element(&entry.key, false, &mut key, "a map's keys")?.value;
                entries.push((name, self.element(&entry.value, entry.optional, &mut value, "a map's values")?));
            }
        }
        let [key, value] = [key, value].map(|of| of.unwrap_or_else(|| self.inference.fresh()));
        Ok((Expr::Map(entries.into()), Type::map(key, value)))
    }

    /// One of several elements, whose `common` type it must share.
    fn element(
        &mut self,
        syntax: &'c IdedExpr,
        is_optional: bool,
        common: &mut Option<Type<'m>>,
        what: &str,
    ) -> Result<Element, CompileError> {
        let (value, of) = self.check(syntax)?;
        let of = if is_optional { self.unwrap_optional(&of, "what follows `?`")? } else { of };
        *common = Some(match common.take() {
            Some(earlier) => self.join(&earlier, of, what)?,
            None => of,
        });
        Ok(Element { value, is_optional })
    }

    fn join(&mut self, earlier: &Type<'m>, next: Type<'m>, what: &str) -> Result<Type<'m>, CompileError> {
        let earlier = self.inference.resolve(earlier);
        if !self.allows_mixed_literals && !is_same(&earlier, &next) {
            let error = CompileError::new(format!("{what} must have one type, not `{earlier}` and `{next}`"));
            return Err(error.with_help(Some("convert them to one type, or wrap each in `dyn(…)`".to_owned())));
        }
        Ok(if self.inference.agree(&earlier, &next) { more_general(earlier, next) } else { Type::Dyn })
    }

    /// `Object{…}`, `Object.spec{…}` or `JSONPatch{…}`.
    pub(super) fn patch(&mut self, patch: &'c StructExpr) -> Checked<'m> {
        let name = patch.type_name.trim_start_matches('.');
        let of = match Some(name).filter(|_| self.environment.has(Extension::Patches)) {
            Some(PATCH) => Type::Named(PATCH),
            Some("JSONPatch") => Type::Named("JSONPatch"),
            Some(name) if name.starts_with("Object.") => Type::Named(PART_OF_PATCH),
            _ => return Err(CompileError::new(format!("there is no type {}", quote(name)))),
        };
        for entry in &patch.entries {
            if let EntryExpr::StructField(entry) = &entry.expr {
                let field = quote(&entry.field);
                let wanted =
                    of.field(&entry.field).ok_or_else(|| CompileError::new(format!("`{of}` has no field {field}")))?;
                let mut found = None;
                self.element(&entry.value, entry.optional, &mut found, &field)?;
                self.expect(&found.unwrap_or(Type::Dyn), &wanted, &field)?;
            }
        }
        Ok((Expr::Unavailable("a server to apply the patch"), of))
    }
}
