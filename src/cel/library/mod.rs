//! Every operator and function: its signature for the checker, and what it does.

mod admission;
mod arguments;
mod conversions;
mod formats;
mod lists;
mod network;
mod operators;
mod optionals;
mod quantity;
mod semver;
mod strings;
mod template;
mod time;
mod url;

use std::sync::LazyLock;

use foldhash::HashMap;

pub(super) use arguments::Arguments;
pub(super) use lists::{LIST_EXTENSIONS, sorted_by_key};
pub(super) use template::check_template;

use super::extension::Extension;
use super::value::Evaluated;
use super::{Failure, Type, Value};
use crate::wording;

/// The receiver counts.
pub(super) const MOST_ARGUMENTS: usize = 4;

/// The release of a function that only an extension brings.
pub(super) const NEVER: u32 = u32::MAX;

type Implementation = for<'a> fn(&Arguments<'_, 'a>) -> Evaluated<'a>;

#[derive(Debug)]
pub(super) struct Overload {
    name: &'static str,
    pub is_method: bool,
    /// The receiver comes first.
    pub parameters: Vec<Type<'static>>,
    pub result: Type<'static>,
    /// The first release that allows it in a new expression, which is the one after the release that added it.
    pub since: u32,
    /// What allows it in any release.
    pub extension: Option<Extension>,
    run: Implementation,
}

#[derive(Default)]
struct Library {
    overloads: HashMap<&'static str, Vec<Overload>>,
    since: u32,
    extension: Option<Extension>,
}

static LIBRARY: LazyLock<Library> = LazyLock::new(|| {
    let mut library = Library::default();
    let topics = [
        operators::declare,
        conversions::declare,
        time::declare,
        strings::declare,
        lists::declare,
        optionals::declare,
        url::declare,
        quantity::declare,
        network::declare,
        semver::declare,
        formats::declare,
        admission::declare,
    ];
    for declare in topics {
        (library.since, library.extension) = (0, None);
        declare(&mut library);
    }
    library
});

impl Library {
    /// Declares `name(int, int) -> int`, or the method `.name(receiver, int) -> int`.
    fn add(&mut self, signature: &'static str, run: Implementation) {
        self.add_each(&[""], signature, run);
    }

    /// Declares one overload for each of `choices`, which takes the place of `T` and may be several parameters.
    fn add_each(&mut self, choices: &[&'static str], signature: &'static str, run: Implementation) {
        let (call, result) = signature.rsplit_once(") -> ").unwrap_or_default();
        let (name, parameters) = call.split_once('(').unwrap_or_default();
        let (is_method, name) = name.strip_prefix('.').map_or((false, name), |name| (true, name));
        for &choice in choices {
            let read = |written: &'static str| match written {
                "T" => Type::written(choice),
                "list(T)" => Type::list(Type::written(choice)),
                _ => Type::written(written),
            };
            let parameters = split(if parameters == "T" { choice } else { parameters }).map(read).collect();
            let (since, extension) = (self.since, self.extension);
            let overload = Overload { name, is_method, parameters, result: read(result), since, extension, run };
            self.overloads.entry(name).or_default().push(overload);
        }
    }
}

/// At each comma outside parentheses.
fn split(list: &'static str) -> impl Iterator<Item = &'static str> {
    let mut depth = 0;
    let parts = list.split(move |character| {
        depth += i32::from(character == '(') - i32::from(character == ')');
        character == ',' && depth == 0
    });
    parts.map(str::trim).filter(|part| !part.is_empty())
}

pub(super) fn overloads(name: &str) -> &'static [Overload] {
    LIBRARY.overloads.get(name).map_or(&[], Vec::as_slice)
}

/// The name of a function such as `sets.contains`, which is written like a method.
pub(super) fn qualified(namespace: &str, name: &str) -> Option<&'static str> {
    overloads(&[namespace, ".", name].concat()).first().map(|overload| overload.name)
}

pub(super) fn names<'n>() -> impl Iterator<Item = &'n str> {
    LIBRARY.overloads.keys().copied().chain(["all", "exists", "exists_one", "filter", "has", "map"])
}

/// Runs the first of `overloads` that takes these values.
#[inline]
pub(super) fn dispatch<'a>(overloads: &[&Overload], arguments: &Arguments<'_, 'a>) -> Evaluated<'a> {
    let takes =
        |overload: &Overload| arguments.values.iter().zip(&overload.parameters).all(|(value, of)| value.fits(of));
    match overloads.iter().find(|overload| takes(overload)) {
        Some(overload) => (overload.run)(arguments),
        None => Err(mismatch(overloads.first().map_or("", |overload| overload.name), arguments.values)),
    }
}

#[cold]
fn mismatch(name: &str, values: &[Value<'_>]) -> Failure {
    let types = wording::list(values.iter().map(Value::type_name), "and");
    Failure::runtime(format!("`{}` does not work on {types}", name.replace(['_', '@'], "")))
}

fn ok<'a>(value: impl Into<Value<'a>>) -> Evaluated<'a> {
    Ok(value.into())
}

/// The result of checked arithmetic.
fn in_range<'a>(value: Option<impl Into<Value<'a>>>) -> Evaluated<'a> {
    value.map(Into::into).ok_or_else(Failure::overflow)
}

fn not_a(what: &str) -> Failure {
    Failure::runtime(format!("it converts a string that is not {what}"))
}

/// For a signature that the checker turns into an expression of its own, or that only a server can run.
fn elsewhere<'a>(_: &Arguments<'_, 'a>) -> Evaluated<'a> {
    Err(Failure::needs("a server"))
}
