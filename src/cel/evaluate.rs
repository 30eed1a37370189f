//! Running a checked expression.

use super::constant::Constant;
use super::expr::{Access, Call, Element, Expr, Fold, Loop};
use super::library::{self, Arguments, MOST_ARGUMENTS};
use super::parse::DEEPEST;
use super::value::{Evaluated, Value};
use super::{Bindings, Budget, Failure, Program};
use crate::budget::STEPS_PER_EXPRESSION;
use crate::wording::quote;

/// A failure has a message to build, even if a later term makes up for it.
const STEPS_PER_FAILURE: usize = 20;

impl Program {
    pub fn evaluate<'a>(&'a self, bindings: &Bindings<'a>, budget: &Budget) -> Result<Value<'a>, Failure> {
        budget.capped(STEPS_PER_EXPRESSION, || Evaluator::new(bindings, budget).evaluate(&self.root))
    }

    /// Evaluates to a boolean; any other result is `Failure::Runtime`.
    pub fn holds<'a>(&'a self, bindings: &Bindings<'a>, budget: &Budget) -> Result<bool, Failure> {
        self.evaluate(bindings, budget)?.truth()
    }
}

struct Evaluator<'e, 'a> {
    bindings: &'e Bindings<'a>,
    budget: &'e Budget,
    locals: Vec<Value<'a>>,
}

/// The state of `||`, `&&`, `exists` or `all`: a decisive term wins over the failure of any other.
struct Junction {
    decisive: bool,
    so_far: Result<bool, Failure>,
}

impl Junction {
    fn new(decisive: bool) -> Self {
        Self { decisive, so_far: Ok(!decisive) }
    }

    /// Takes a term, and says whether that settles it.
    fn settles(&mut self, term: Evaluated<'_>, budget: &Budget) -> bool {
        if term.is_err()
            && let Err(exhaustion) = budget.spend(STEPS_PER_FAILURE).map_err(Failure::from)
        {
            self.so_far = Err(exhaustion);
            return true;
        }
        self.so_far = match (term.and_then(|term| term.truth()), &self.so_far) {
            (Ok(truth), _) if truth != self.decisive => return false,
            (Err(failure), Err(earlier)) => Err(earlier.clone().or(failure)),
            (term, _) => term,
        };
        self.so_far.is_ok()
    }
}

impl<'e, 'a> Evaluator<'e, 'a> {
    fn new(bindings: &'e Bindings<'a>, budget: &'e Budget) -> Self {
        Self { bindings, budget, locals: Vec::new() }
    }

    fn evaluate(&mut self, expr: &'a Expr) -> Evaluated<'a> {
        self.budget.spend(1)?;
        match expr {
            Expr::Constant(constant) => Ok(constant.into()),
            Expr::Local(index) => self.locals.get(*index).map_or(Err(Failure::Unknown), Value::read),
            Expr::Global(name) => self.bindings.global(name).cloned(),
            Expr::Lazy(name) => self.lazy(name),
            Expr::Unavailable(what) => Err(Failure::needs(what)),
            Expr::Access(operands, access) => self.access(operands, *access),
            Expr::Logic { decisive, terms } => self.logic(*decisive, terms),
            Expr::Conditional(operands) => self.conditional(operands),
            Expr::Fallback { operands, unwraps } => self.fallback(operands, *unwraps),
            Expr::Call(call) => self.call(call),
            Expr::List(elements) => self.list(elements),
            Expr::Map(entries) => self.map(entries),
            Expr::Loop(each) => self.fold(each),
            Expr::Bind(operands) => self.bind(operands),
        }
    }

    fn lazy(&self, name: &str) -> Evaluated<'a> {
        let lazy = self.bindings.lazy(name, self.budget)?;
        lazy.value.get_or_init(|| lazy.program.evaluate(self.bindings, self.budget)).clone()
    }

    fn logic(&mut self, decisive: bool, terms: &'a [Expr]) -> Evaluated<'a> {
        let mut junction = Junction::new(decisive);
        for term in terms {
            if junction.settles(self.evaluate(term), self.budget) {
                break;
            }
        }
        junction.so_far.map(Value::Bool)
    }

    fn conditional(&mut self, [condition, then, otherwise]: &'a [Expr; 3]) -> Evaluated<'a> {
        let branch = if self.evaluate(condition)?.truth()? { then } else { otherwise };
        self.evaluate(branch)
    }

    fn fallback(&mut self, [first, second]: &'a [Expr; 2], unwraps: bool) -> Evaluated<'a> {
        let optional = self.evaluate(first)?;
        // cel-go hands on a value that is no optional, and policies rely on that.
        if !matches!(optional, Value::Optional(_)) {
            return Ok(optional);
        }
        match optional.inner()? {
            Some(value) if unwraps => Ok(value),
            Some(_) => Ok(optional),
            None => self.evaluate(second),
        }
    }

    fn access(&mut self, [container, written]: &'a [Expr; 2], access: Access) -> Evaluated<'a> {
        let budget = self.budget;
        let Expr::Constant(key) = written else {
            return match self.evaluate(container)? {
                Value::Optional(None) => select(&Value::NONE, (&Value::Null, written), access, budget),
                container => select(&container, (&self.evaluate(written)?, written), access, budget),
            };
        };
        // Most of a rule is `self.a.b`. Moving each value along would take longer than finding the next.
        let from = |container: &Value<'a>| select(container, (&key.into(), written), access, budget);
        match container {
            Expr::Local(index) => from(self.locals.get(*index).ok_or(Failure::Unknown)?.known()?),
            Expr::Global(name) => from(self.bindings.global(name)?),
            _ => self.evaluate(container).as_ref().map_err(Failure::clone).and_then(from),
        }
    }

    fn call(&mut self, call: &'a Call) -> Evaluated<'a> {
        let mut values = [const { Value::Null }; MOST_ARGUMENTS];
        for (value, argument) in values.iter_mut().zip(&call.arguments) {
            *value = self.evaluate(argument)?;
            self.budget.spend_on_bytes(value.byte_len())?;
        }
        let values = values.get(..call.arguments.len()).unwrap_or_default();
        library::dispatch(&call.overloads, &Arguments { values, budget: self.budget, pattern: call.pattern.as_ref() })
    }

    fn element(&mut self, element: &'a Element) -> Result<Option<Value<'a>>, Failure> {
        let value = self.evaluate(&element.value)?;
        self.budget.spend_on_items(1)?;
        if element.is_optional { value.inner() } else { Ok(Some(value)) }
    }

    fn list(&mut self, elements: &'a [Element]) -> Evaluated<'a> {
        let mut items = Vec::new();
        for element in elements {
            items.extend(self.element(element)?);
        }
        Ok(Value::list(items))
    }

    fn map(&mut self, written: &'a [(Expr, Element)]) -> Evaluated<'a> {
        let mut entries = Vec::new();
        for (key, element) in written {
            let key = self.evaluate(key)?;
            if let Some(value) = self.element(element)? {
                insert(&mut entries, key, value, self.budget)?;
            }
        }
        Ok(Value::map(entries))
    }

    fn fold(&mut self, each: &'a Loop) -> Evaluated<'a> {
        let range = self.evaluate(&each.range)?;
        match each.fold {
            Fold::All | Fold::Exists => self.quantify(each, &range),
            Fold::Optional | Fold::FlatOptional => self.map_optional(each, &range),
            _ => self.collect(each, &range),
        }
    }

    fn quantify(&mut self, each: &'a Loop, range: &Value<'a>) -> Evaluated<'a> {
        let mut junction = Junction::new(each.fold == Fold::Exists);
        for variables in range.loop_variables(each.is_paired)? {
            if junction.settles(self.with(&variables, &each.body), self.budget) {
                break;
            }
        }
        junction.so_far.map(Value::Bool)
    }

    fn map_optional(&mut self, each: &'a Loop, optional: &Value<'a>) -> Evaluated<'a> {
        let Some(inner) = optional.inner()? else { return Ok(Value::NONE) };
        let mapped = self.with(&(inner, None), &each.body)?;
        Ok(if each.fold == Fold::Optional { Value::optional(Some(mapped)) } else { mapped })
    }

    fn collect(&mut self, each: &'a Loop, range: &Value<'a>) -> Evaluated<'a> {
        let mut results = Vec::new();
        for variables in range.loop_variables(each.is_paired)? {
            if each.filter.as_ref().map_or(Ok(true), |filter| self.with(&variables, filter)?.truth())? {
                let result = self.with(&variables, &each.body)?;
                self.budget.spend_on_items(2)?;
                results.push((variables.0, result));
            }
        }
        gather(each.fold, results, self.budget)
    }

    /// The value's failure counts only if the body reads it.
    fn bind(&mut self, [value, body]: &'a [Expr; 2]) -> Evaluated<'a> {
        match self.evaluate(value) {
            Ok(value) => self.with(&(value, None), body),
            Err(failure) => self.with(&(Value::Unknown, None), body).map_err(|_| failure),
        }
    }

    fn with(&mut self, (first, second): &(Value<'a>, Option<Value<'a>>), expr: &'a Expr) -> Evaluated<'a> {
        let value = second.as_ref().unwrap_or(first);
        value.pay_for_decoding(self.budget)?;
        // Only through a variable can a value become deeper than its expression, and overflow the stack.
        value.nests_within(DEEPEST, self.budget)?;
        let outer = self.locals.len();
        self.locals.push(first.clone());
        self.locals.extend(second.clone());
        let outcome = self.evaluate(expr);
        self.locals.truncate(outer);
        outcome
    }
}

/// `container[key]`, or `container.key`.
#[inline(always)]
fn select<'a>(
    container: &Value<'a>,
    (key, written): (&Value<'a>, &Expr),
    access: Access,
    budget: &Budget,
) -> Evaluated<'a> {
    let (found, is_optional) = match container {
        Value::Optional(None) => (Ok(None), true),
        Value::Optional(Some(inner)) => (inner.get(key, budget), true),
        container => (container.get(key, budget), access == Access::Optional),
    };
    match found {
        Err(failure) => Err(failure),
        Ok(ref found) if access == Access::Presence => Ok(found.is_some().into()),
        Ok(Some(value)) if is_optional => Ok(Value::optional(Some(value.into_known()?))),
        Ok(Some(value)) => value.into_known(),
        Ok(None) if is_optional => Ok(Value::NONE),
        Ok(None) => Err(missing(written)),
    }
}

/// Makes a loop's result from its first variable and its body's value in each turn.
fn gather<'a>(fold: Fold, turns: Vec<(Value<'a>, Value<'a>)>, budget: &Budget) -> Evaluated<'a> {
    match fold {
        Fold::ExistsOne => {
            let count: Result<usize, Failure> = turns.iter().map(|(_, result)| result.truth().map(usize::from)).sum();
            Ok((count? == 1).into())
        }
        Fold::Map => Ok(Value::map(turns)),
        Fold::Sorted => library::sorted_by_key(turns, budget),
        Fold::MergedMaps => {
            let mut entries = Vec::new();
            for (_, result) in &turns {
                let Value::Map(map) = result else { return Err(result.is_not("map")) };
                for (key, value) in map.entries() {
                    value.pay_for_decoding(budget)?;
                    if !insert(&mut entries, key, value, budget)? {
                        return Err(Failure::runtime("`transformMapEntry` gives one key twice"));
                    }
                }
            }
            Ok(Value::map(entries))
        }
        _ => Ok(Value::list(turns.into_iter().map(|(_, result)| result))),
    }
}

/// Sets a key, and says whether it is new.
fn insert<'a>(
    entries: &mut Vec<(Value<'a>, Value<'a>)>,
    key: Value<'a>,
    value: Value<'a>,
    budget: &Budget,
) -> Result<bool, Failure> {
    for entry in entries.iter_mut() {
        if entry.0.equals(&key, budget)? {
            entry.1 = value;
            return Ok(false);
        }
    }
    entries.push((key, value));
    Ok(true)
}

#[cold]
fn missing(key: &Expr) -> Failure {
    match key {
        Expr::Constant(Constant::String(name)) => Failure::absent(&quote(name)),
        _ => Failure::absent("a key or an index that it reads"),
    }
}
