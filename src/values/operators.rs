//! What a placeholder does with its variable, as in `${VAR:=default}` or `${VAR#prefix}`.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Operator {
    None,
    Length,
    Default,
    Substring,
    Case { to_upper: bool, is_for_all: bool },
    Trim { is_prefix: bool },
    Replace(Occurrence),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Occurrence {
    First,
    Every,
    Prefix,
    Suffix,
}

/// Longer ones come first. Unlike a shell, Flux takes `:?` and `:+` for defaults, and has no `-`.
const SPELLINGS: [(&str, Operator); 18] = [
    (":=", Operator::Default),
    (":-", Operator::Default),
    (":?", Operator::Default),
    (":+", Operator::Default),
    ("=", Operator::Default),
    (":", Operator::Substring),
    ("^^", Operator::Case { to_upper: true, is_for_all: true }),
    ("^", Operator::Case { to_upper: true, is_for_all: false }),
    (",,", Operator::Case { to_upper: false, is_for_all: true }),
    (",", Operator::Case { to_upper: false, is_for_all: false }),
    ("##", Operator::Trim { is_prefix: true }),
    ("#", Operator::Trim { is_prefix: true }),
    ("%%", Operator::Trim { is_prefix: false }),
    ("%", Operator::Trim { is_prefix: false }),
    ("//", Operator::Replace(Occurrence::Every)),
    ("/#", Operator::Replace(Occurrence::Prefix)),
    ("/%", Operator::Replace(Occurrence::Suffix)),
    ("/", Operator::Replace(Occurrence::First)),
];

impl Operator {
    /// Consumes the operator that `rest` starts with, if any.
    pub fn take(rest: &mut &str) -> Self {
        let found = SPELLINGS.iter().find_map(|&(spelling, operator)| Some((rest.strip_prefix(spelling)?, operator)));
        let operator;
        (*rest, operator) = found.unwrap_or((rest, Self::None));
        operator
    }
}

/// The most bytes that [`apply`] adds.
pub(super) fn growth(value: &str, operator: Operator, operands: &[String]) -> usize {
    match (operator, operands) {
        (Operator::Replace(Occurrence::Every), [old, new]) => value.matches(old).count().saturating_mul(new.len()),
        _ => 0,
    }
}

/// `None` for what we do not work out: a pattern with wildcards, and a cut within a character.
pub(super) fn apply(value: String, operator: Operator, operands: &[String]) -> Option<String> {
    let (first, second) = (operands.first().map_or("", String::as_str), operands.get(1).map(String::as_str));
    Some(match (operator, second) {
        (Operator::None, _) => value,
        (Operator::Length, _) => value.len().to_string(),
        (Operator::Default, _) => first.to_owned(),
        (Operator::Substring, _) => substring(&value, first, second)?.to_owned(),
        (Operator::Case { to_upper, is_for_all }, _) => {
            let initial = value.chars().next().map_or(0, char::len_utf8);
            let (changed, kept) = value.split_at(if is_for_all { value.len() } else { initial });
            let changed = if to_upper { changed.to_uppercase() } else { changed.to_lowercase() };
            changed + kept
        }
        (Operator::Trim { .. }, _) if first.contains(['*', '?', '[', '\\']) => return None,
        (Operator::Trim { is_prefix: true }, _) => value.strip_prefix(first).unwrap_or(&value).to_owned(),
        (Operator::Trim { .. }, _) => value.strip_suffix(first).unwrap_or(&value).to_owned(),
        (Operator::Replace(Occurrence::First), new) => value.replacen(first, new.unwrap_or_default(), 1),
        (Operator::Replace(Occurrence::Every), new) => value.replace(first, new.unwrap_or_default()),
        (Operator::Replace(Occurrence::Prefix), Some(new)) if value.starts_with(first) => value.replacen(first, new, 1),
        (Operator::Replace(Occurrence::Suffix), Some(new)) if value.ends_with(first) => {
            [value.strip_suffix(first)?, new].concat()
        }
        (Operator::Replace(_), _) => value,
    })
}

/// Counts bytes. An offset or a length that is no number leaves the value whole.
fn substring<'v>(value: &'v str, offset: &str, length: Option<&str>) -> Option<&'v str> {
    let (Ok(offset), Ok(length)) = (offset.parse::<isize>(), length.map_or(Ok(isize::MAX), str::parse)) else {
        return Some(value);
    };
    let start = if offset < 0 { value.len().saturating_add_signed(offset) } else { value.len().min(offset as usize) };
    value.get(start..value.len().min(start.checked_add_signed(length)?))
}
