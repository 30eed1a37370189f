//! `${VAR}` and its relatives, as Flux substitutes them.

use super::Values;
use super::operators::{self, Operator};

/// Placeholders within placeholders.
pub(super) const DEEPEST: usize = 16;
/// The text that may be filled into one document.
pub(super) const MOST_MIB: usize = 32;
/// The same for all objects of a target, which are held together.
pub(super) const MOST_MIB_IN_ALL: usize = 128;

/// Whether `text` has a placeholder that is not escaped.
pub(super) fn occurs_in(text: &str) -> bool {
    !Substitution::new(&Values::default(), Unset::Unknown).apply(text).is_known
}

/// What becomes of a variable that has no value here.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Unset {
    /// It may be set elsewhere, so even its default cannot be relied on.
    Unknown,
    /// It takes its default. Without one it is unknown.
    DefaultOrUnknown,
    /// It takes its default. Without one it is empty, as before kustomize-controller 1.9.
    Empty,
    /// It takes its default. Without one the build fails.
    Refused,
}

/// What Flux would not get past, or would get wrong.
#[derive(Debug, PartialEq, Eq)]
pub(super) enum Fault {
    /// Text that starts like a placeholder and is none.
    Unparsable(String),
    Unset {
        name: String,
        written: String,
    },
}

/// Text after substitution.
#[derive(Default)]
pub(super) struct Expansion {
    /// A placeholder whose value is not known stays as written.
    pub text: String,
    pub is_known: bool,
}

impl Expansion {
    fn known(self) -> Option<String> {
        self.is_known.then_some(self.text)
    }
}

/// The substitution of one document.
pub(super) struct Substitution<'v> {
    values: &'v Values,
    unset: Unset,
    /// The bytes that may still be filled in. `None` once a limit is passed.
    room: Option<usize>,
    pub faults: Vec<Fault>,
    /// Whether a secret variable went into the last text.
    pub has_used_secret: bool,
}

/// The text does not follow the grammar of a placeholder.
struct Malformed;

impl<'v> Substitution<'v> {
    pub fn new(values: &'v Values, unset: Unset) -> Self {
        Self { values, unset, room: Some(MOST_MIB << 20), faults: Vec::new(), has_used_secret: false }
    }

    pub fn is_past_limit(&self) -> bool {
        self.room.is_none()
    }

    pub fn limit_to(&mut self, left: usize) {
        self.room = self.room.map(|room| room.min(left));
    }

    pub fn room(&self) -> usize {
        self.room.unwrap_or(0)
    }

    pub fn take_room(&mut self, bytes: usize) -> Option<()> {
        self.room = self.room.and_then(|left| left.checked_sub(bytes));
        self.room.map(drop)
    }

    pub fn apply(&mut self, mut rest: &str) -> Expansion {
        self.has_used_secret = false;
        let mut result = Expansion { text: String::with_capacity(rest.len()), is_known: true };
        while let Some(start) = rest.find('$') {
            result.text.push_str(&rest[..start]);
            rest = &rest[start..];
            if rest.starts_with("${") {
                let (whole, faults) = (rest, self.faults.len());
                if self.push_placeholder(&mut rest, &mut result, 0).is_ok() {
                    continue;
                }
                self.faults.truncate(faults);
                self.faults.push(Fault::Unparsable(up_to_brace(whole).to_owned()));
                // One that is not closed may end in a later value.
                result.is_known &= !rest.is_empty();
                // What was read is not read again, which could take quadratic time.
                result.text.push_str(&whole[..whole.len() - rest.len()]);
            } else {
                result.text.push('$');
                rest = rest.strip_prefix("$$").unwrap_or(&rest[1..]);
            }
        }
        result.text.push_str(rest);
        result
    }

    fn push_placeholder(&mut self, rest: &mut &str, result: &mut Expansion, depth: usize) -> Result<(), Malformed> {
        let whole = *rest;
        let value = self.placeholder(rest, depth)?;
        result.is_known &= value.is_some();
        result.text.push_str(value.as_deref().unwrap_or(&whole[..whole.len() - rest.len()]));
        Ok(())
    }

    /// Consumes the placeholder that `rest` starts with. `None` if its value is not known.
    fn placeholder(&mut self, rest: &mut &str, depth: usize) -> Result<Option<String>, Malformed> {
        if depth == DEEPEST {
            (*rest, self.room) = ("", None);
            return Ok(None);
        }
        let whole = *rest;
        expect(rest, "${")?;
        let is_length = expect(rest, "#").is_ok();
        let name = take_until(rest, |c| !c.is_alphanumeric() && c != '_');
        if name.is_empty() {
            return Err(Malformed);
        }
        let operator = if is_length { Operator::Length } else { Operator::take(rest) };
        let operands = self.operands(operator, rest, depth + 1)?;
        if self.is_past_limit() && rest.is_empty() {
            return Ok(None);
        }
        expect(rest, "}")?;
        let value = self.value_of(name, operator, &whole[..whole.len() - rest.len()]);
        Ok(value.and_then(|value| self.transform(value, operator, operands)))
    }

    fn operands(&mut self, operator: Operator, rest: &mut &str, depth: usize) -> Result<Vec<Expansion>, Malformed> {
        let mut operands = Vec::new();
        match operator {
            Operator::None | Operator::Length | Operator::Case { .. } => {}
            Operator::Default => {
                let mut default = Expansion { is_known: true, ..Expansion::default() };
                while !(rest.starts_with('}') || (self.is_past_limit() && rest.is_empty())) {
                    let part = self.operand(rest, &['}'], false, depth)?;
                    default.text.push_str(&part.text);
                    default.is_known &= part.is_known;
                }
                operands.push(default);
            }
            Operator::Trim { .. } => operands.push(self.operand(rest, &['}'], false, depth)?),
            Operator::Substring => {
                operands.push(self.operand(rest, &[':', '}'], false, depth)?);
                if !take_until(rest, |c| c != ':').is_empty() {
                    operands.push(self.operand(rest, &['}'], false, depth)?);
                }
            }
            Operator::Replace(_) => {
                operands.push(self.operand(rest, &['/'], true, depth)?);
                expect(rest, "/")?;
                take_until(rest, |c| c != '/');
                if !rest.starts_with('}') {
                    operands.push(self.operand(rest, &['}'], true, depth)?);
                }
            }
        }
        Ok(operands)
    }

    /// One placeholder, or some text up to one of `stops` or to the next placeholder.
    fn operand(
        &mut self,
        rest: &mut &str,
        stops: &[char],
        escapes: bool,
        depth: usize,
    ) -> Result<Expansion, Malformed> {
        let mut operand = Expansion { is_known: true, ..Expansion::default() };
        if rest.starts_with("${") {
            self.push_placeholder(rest, &mut operand, depth)?;
            return Ok(operand);
        }
        while !rest.starts_with("${") && !rest.starts_with(stops) {
            let is_escape = escapes && ["$$", "\\/", "\\\\"].iter().any(|escape| rest.starts_with(escape));
            let mut characters = rest.chars();
            operand.text.push(characters.nth(is_escape.into()).ok_or(Malformed)?);
            *rest = characters.as_str();
        }
        if operand.text.is_empty() { Err(Malformed) } else { Ok(operand) }
    }

    fn value_of(&mut self, name: &str, operator: Operator, written: &str) -> Option<String> {
        if self.values.has(name) {
            let value = self.values.get(name)?;
            self.has_used_secret |= self.values.is_secret(name);
            self.take_room(value.len())?;
            // Flux removes the line breaks from every value.
            return Some(value.replace('\n', ""));
        }
        match self.unset {
            Unset::Unknown => None,
            _ if operator == Operator::Default => Some(String::new()),
            Unset::DefaultOrUnknown => None,
            Unset::Empty | Unset::Refused => {
                self.faults.push(Fault::Unset { name: name.to_owned(), written: written.to_owned() });
                (self.unset == Unset::Empty).then(String::new)
            }
        }
    }

    fn transform(&mut self, value: String, operator: Operator, operands: Vec<Expansion>) -> Option<String> {
        if operator == Operator::Default && !value.is_empty() {
            return Some(value);
        }
        let operands: Vec<_> = operands.into_iter().map(Expansion::known).collect::<Option<_>>()?;
        self.take_room(operators::growth(&value, operator, &operands))?;
        operators::apply(value, operator, &operands)
    }
}

fn expect(rest: &mut &str, expected: &str) -> Result<(), Malformed> {
    *rest = rest.strip_prefix(expected).ok_or(Malformed)?;
    Ok(())
}

fn take_until<'t>(rest: &mut &'t str, is_end: impl Fn(char) -> bool) -> &'t str {
    let taken;
    (taken, *rest) = rest.split_at(rest.find(is_end).unwrap_or(rest.len()));
    taken
}

/// As much of a faulty placeholder as a message shows.
fn up_to_brace(text: &str) -> &str {
    const LONGEST: usize = 60;
    let shown = text.char_indices().take(LONGEST).take_while(|&(_, c)| c != '\n');
    let mut ends = shown.map(|(at, c)| at + c.len_utf8());
    let end = ends.clone().find(|&end| text[..end].ends_with('}')).or_else(|| ends.by_ref().last());
    &text[..end.unwrap_or(0)]
}
