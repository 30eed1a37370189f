//! Inferring type parameters.

use crate::cel::Type;

/// The most parts of one type that are followed. Loops can double a type at each call, and what lies beyond is `dyn`.
const MOST_PARTS: usize = 64;

#[derive(Default)]
pub(super) struct Inference<'m> {
    bound: Vec<Option<Type<'m>>>,
    /// What to restore if the current attempt fails.
    trail: Vec<(usize, Option<Type<'m>>)>,
}

impl<'m> Inference<'m> {
    pub fn fresh(&mut self) -> Type<'m> {
        self.bound.push(None);
        Type::Parameter(self.bound.len() - 1)
    }

    /// The result of a signature whose parameters take these arguments. If they do not, nothing is inferred.
    pub fn apply(&mut self, parameters: &[Type<'m>], result: &Type<'m>, arguments: &[Type<'m>]) -> Option<Type<'m>> {
        let first = self.bound.len();
        self.bound.extend([None, None]);
        self.trail.clear();
        if parameters.iter().zip(arguments).all(|(parameter, argument)| self.unify(argument, &shift(parameter, first)))
        {
            return Some(self.resolve(&shift(result, first)));
        }
        self.undo();
        self.bound.truncate(first);
        None
    }

    /// Whether a value of one type may stand for the other.
    pub fn agree(&mut self, one: &Type<'m>, other: &Type<'m>) -> bool {
        self.trail.clear();
        let agrees = self.unify(one, other);
        if !agrees {
            self.undo();
        }
        agrees
    }

    /// With all that is inferred so far filled in.
    pub fn resolve(&self, of: &Type<'m>) -> Type<'m> {
        self.resolve_within(of, &mut { MOST_PARTS })
    }

    fn resolve_within(&self, of: &Type<'m>, parts_left: &mut usize) -> Type<'m> {
        let Some(fewer) = parts_left.checked_sub(1) else { return Type::Dyn };
        *parts_left = fewer;
        match of {
            Type::Parameter(index) => {
                self.bound[*index].as_ref().map_or(of.clone(), |bound| self.resolve_within(bound, parts_left))
            }
            _ => of.map_parts(|part| self.resolve_within(part, parts_left)),
        }
    }

    fn undo(&mut self) {
        for (index, earlier) in self.trail.drain(..).rev() {
            self.bound[index] = earlier;
        }
    }

    fn unify(&mut self, one: &Type<'m>, other: &Type<'m>) -> bool {
        match (one, other) {
            (of, Type::Parameter(index)) | (Type::Parameter(index), of) => self.bind(*index, of),
            _ if one.is_open() || other.is_open() => true,
            (Type::Null, of) | (of, Type::Null) => of.takes_null(),
            _ => one.is_like(other) && one.parts().iter().zip(other.parts()).all(|(one, other)| self.unify(one, other)),
        }
    }

    fn bind(&mut self, index: usize, to: &Type<'m>) -> bool {
        let (parameter, mut to) = (Type::Parameter(index), self.resolve(to));
        if self.bound[index].is_some() {
            let earlier = self.resolve(&parameter);
            if !self.unify(&to, &earlier) {
                return false;
            }
            to = more_general(to, earlier);
        }
        // A type cannot contain itself. The server refuses some such expressions; all of them pass here.
        if !mentions(&self.resolve(&to), &parameter) {
            self.trail.push((index, self.bound[index].replace(to)));
        }
        true
    }
}

/// Gives a signature's parameters their own numbers.
fn shift<'m>(written: &Type<'m>, by: usize) -> Type<'m> {
    match written {
        Type::Parameter(index) => Type::Parameter(index + by),
        _ => written.map_parts(|part| shift(part, by)),
    }
}

fn mentions<'m>(whole: &Type<'m>, part: &Type<'m>) -> bool {
    whole == part || whole.parts().iter().any(|inner| mentions(inner, part))
}

pub(super) fn more_general<'m>(one: Type<'m>, other: Type<'m>) -> Type<'m> {
    if covers(&one, &other) { one } else { other }
}

fn covers<'m>(general: &Type<'m>, specific: &Type<'m>) -> bool {
    let parts = || general.parts().iter().zip(specific.parts());
    general.is_open() || general.is_like(specific) && parts().all(|(general, specific)| covers(general, specific))
}

/// What was never inferred is `dyn`.
pub(super) fn settle<'m>(of: &Type<'m>) -> Type<'m> {
    if matches!(of, Type::Parameter(_)) { Type::Dyn } else { of.map_parts(settle) }
}
