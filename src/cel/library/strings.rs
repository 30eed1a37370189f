//! Strings and regular expressions. Positions count characters.

use super::{Arguments, Library, ok, template};
use crate::cel::Failure;
use crate::cel::value::Evaluated;
use crate::format::pattern::Pattern;

pub(super) fn declare(library: &mut Library) {
    library.add(".contains(string, string) -> bool", |a| ok(a.string(0)?.contains(a.string(1)?)));
    library.add(".startsWith(string, string) -> bool", |a| ok(a.string(0)?.starts_with(a.string(1)?)));
    library.add(".endsWith(string, string) -> bool", |a| ok(a.string(0)?.ends_with(a.string(1)?)));

    let counted = ["string, string", "string, string, int"];
    for signature in ["matches(string, string) -> bool", ".matches(string, string) -> bool"] {
        library.add(signature, |a| ok(a.search(Pattern::search)?));
    }
    library.add(".find(string, string) -> string", |a| {
        ok(a.search(|pattern, text, steps| pattern.find_all(text, 1, steps))?.concat())
    });
    library.add_each(&counted, ".findAll(T) -> list(string)", |a| {
        let most = a.limit(2)?;
        a.strings(a.search(|pattern, text, steps| pattern.find_all(text, most, steps))?.into_iter())
    });

    library.add(".charAt(string, int) -> string", |a| {
        ok(tail(a.string(0)?, a.int(1)?)?.chars().take(1).collect::<String>())
    });
    library.add_each(&counted, ".indexOf(T) -> int", |a| search(a, false));
    library.add_each(&counted, ".lastIndexOf(T) -> int", |a| search(a, true));
    library.add_each(&["string, int", "string, int, int"], ".substring(T) -> string", substring);
    library.add(".lowerAscii(string) -> string", |a| ok(a.string(0)?.to_ascii_lowercase()));
    library.add(".upperAscii(string) -> string", |a| ok(a.string(0)?.to_ascii_uppercase()));
    library.add(".trim(string) -> string", |a| ok(a.string(0)?.trim().to_owned()));
    library.add_each(&["string, string, string", "string, string, string, int"], ".replace(T) -> string", replace);
    library.add_each(&counted, ".split(T) -> list(string)", split);
    library.add_each(&["list(string)", "list(string), string"], ".join(T) -> string", join);

    library.since = 30;
    library.add("strings.quote(string) -> string", |a| ok(template::quoted(a.string(0)?)));
    library.add(".format(string, list(dyn)) -> string", |a| ok(template::fill(a.string(0)?, &a.items(1)?, a.budget)?));
}

fn out_of_range() -> Failure {
    Failure::runtime("a position lies outside its string")
}

/// What follows the first `skipped` characters.
fn tail(text: &str, skipped: i64) -> Result<&str, Failure> {
    let mut starts = text.char_indices().map(|(at, _)| at).chain([text.len()]);
    let start = usize::try_from(skipped).ok().and_then(|skipped| starts.nth(skipped));
    start.map(|start| &text[start..]).ok_or_else(out_of_range)
}

fn substring<'a>(a: &Arguments<'_, 'a>) -> Evaluated<'a> {
    let text = a.string(0)?;
    let from_start = tail(text, a.int(1)?)?;
    let from_end = a.int_if_given(2)?.map_or(Ok(""), |end| tail(text, end))?;
    ok(from_start.strip_suffix(from_end).ok_or_else(out_of_range)?.to_owned())
}

/// The first match that starts at or after an offset, or the last that starts at or before it.
fn search<'a>(a: &Arguments<'_, 'a>, backwards: bool) -> Evaluated<'a> {
    let (text, wanted, offset) = (a.string(0)?, a.string(1)?, a.int_if_given(2)?);
    let found = match offset {
        None if backwards => text.rfind(wanted),
        None => text.find(wanted),
        Some(offset) if wanted.is_empty() => return ok(offset),
        Some(..0) => return Err(out_of_range()),
        Some(offset) => tail(text, offset).ok().filter(|rest| !rest.is_empty()).and_then(|rest| {
            let start = text.len() - rest.len();
            match backwards {
                true => {
                    memchr::memmem::rfind(&text.as_bytes()[..text.len().min(start + wanted.len())], wanted.as_bytes())
                }
                false => rest.find(wanted).map(|at| start + at),
            }
        }),
    };
    ok(found.map_or(-1, |at| text[..at].chars().count() as i64))
}

fn replace<'a>(a: &Arguments<'_, 'a>) -> Evaluated<'a> {
    let (text, old, new) = (a.string(0)?, a.string(1)?, a.string(2)?);
    let count = text.matches(old).take(a.limit(3)?).count();
    a.budget.spend_on_bytes(count.saturating_mul(new.len() + 8))?;
    ok(text.replacen(old, new, count))
}

fn split<'a>(a: &Arguments<'_, 'a>) -> Evaluated<'a> {
    let (text, separator, limit) = (a.string(0)?, a.string(1)?, a.limit(2)?);
    if !separator.is_empty() {
        return a.strings(text.splitn(limit, separator));
    }
    let characters = text.char_indices().take(limit).zip(1..);
    a.strings(
        characters.map(|((at, it), number)| &text[at..if number == limit { text.len() } else { at + it.len_utf8() }]),
    )
}

fn join<'a>(a: &Arguments<'_, 'a>) -> Evaluated<'a> {
    let (items, separator) = (a.items(0)?, a.at(1).as_str().unwrap_or_default());
    a.budget.spend_on_bytes(items.len().saturating_mul(separator.len()))?;
    ok(items.iter().map(|item| item.text()).collect::<Result<Vec<_>, _>>()?.join(separator))
}
