//! The `{{ … }}` actions of a Go template, and the names that each depends on.

use std::ops::Range;
use std::sync::LazyLock;

use foldhash::HashMap;
use regex::Regex;
use smol_str::SmolStr;

/// A variable that is assigned from itself would otherwise gather names without end.
const MOST_NAMES: usize = 64;

static ACTION: LazyLock<Regex> = LazyLock::new(|| {
    let (comment, other) = (r"-?\s*/\*(?s:.*?)(?:\*/\s*-?\}\}|\z)", r#"(?:"(?:[^"\\\n]|\\.)*"|`[^`]*`|(?s:.))*?\}\}"#);
    Regex::new(&format!(r"\{{\{{(?:{comment}|{other})")).expect("a constant pattern")
});
static TOKEN: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#""(?:[^"\\]|\\.)*"|`[^`]*`|[$.[:word:]]+|:?="#).expect("a constant pattern"));

pub(super) struct Action {
    pub bytes: Range<usize>,
    pub effect: Effect,
    /// The fields and quoted strings in it, and those behind its dot and its variables.
    pub names: Vec<SmolStr>,
    /// The definitions that it calls by name.
    pub includes: Vec<SmolStr>,
}

#[derive(Clone, PartialEq, Eq)]
pub(super) enum Effect {
    Prints(Indent),
    /// `if`, `with` or `range`.
    Branches,
    Defines(SmolStr),
    EndsDefinition,
    Nothing,
}

/// Where the lines that an action prints begin.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Indent {
    AsWritten,
    Column(usize),
}

/// Never fails: helm judges the syntax.
pub(super) fn actions(text: &str) -> Vec<Action> {
    let mut scopes = Scopes::default();
    ACTION.find_iter(text).map(|found| scopes.read(found.as_str(), found.range())).collect()
}

#[derive(Default)]
struct Scopes {
    open: Vec<Block>,
    variables: HashMap<SmolStr, Vec<SmolStr>>,
}

struct Block {
    dot: Vec<SmolStr>,
    is_definition: bool,
}

impl Scopes {
    fn read(&mut self, written: &str, bytes: Range<usize>) -> Action {
        let is_comment = written.trim_start_matches(['{', '-']).trim_start().starts_with("/*");
        let tokens: Vec<_> = TOKEN.find_iter(if is_comment { "" } else { written }).map(|it| it.as_str()).collect();
        let (assigned, pipeline) = match tokens.iter().position(|token| matches!(*token, ":=" | "=")) {
            Some(sign) => tokens.split_at(sign),
            None => (&[][..], &tokens[..]),
        };
        let names = self.names(pipeline);
        for variable in assigned.iter().filter(|token| token.starts_with('$')) {
            let earlier = self.variables.remove(*variable).filter(|_| pipeline.first() == Some(&"="));
            self.variables
                .insert((*variable).into(), distinct(names.iter().cloned().chain(earlier.unwrap_or_default())));
        }
        let effect = match tokens[..] {
            [] | ["break" | "continue"] => Effect::Nothing,
            ["if", ..] => self.enter(self.dot().to_vec()),
            ["with" | "range" | "block", ..] => self.enter(names.clone()),
            ["else", ..] => Effect::Branches,
            ["define", name] => {
                self.open.push(Block { dot: Vec::new(), is_definition: true });
                Effect::Defines(unquoted(name).into())
            }
            ["end"] if self.open.pop().is_some_and(|block| block.is_definition) => Effect::EndsDefinition,
            ["end"] => Effect::Nothing,
            _ if !assigned.is_empty() => Effect::Nothing,
            _ => Effect::Prints(after(&tokens, &["nindent", "indent"]).last().map_or(Indent::AsWritten, column)),
        };
        let includes = after(&tokens, &["include", "template"]).filter(|name| name.starts_with('"'));
        Action { bytes, effect, names, includes: includes.map(|name| unquoted(name).into()).collect() }
    }

    fn enter(&mut self, dot: Vec<SmolStr>) -> Effect {
        self.open.push(Block { dot, is_definition: false });
        Effect::Branches
    }

    fn dot(&self) -> &[SmolStr] {
        self.open.last().map_or(&[], |block| &block.dot)
    }

    fn names(&self, tokens: &[&str]) -> Vec<SmolStr> {
        let (mut own, mut inherited) = (Vec::new(), Vec::new());
        for token in tokens {
            if token.starts_with(['"', '`']) {
                own.push(unquoted(token).into());
                continue;
            }
            let mut fields = token.split('.');
            match fields.next().unwrap_or_default() {
                "" => inherited.extend_from_slice(self.dot()),
                "lookup" => own.push("lookup".into()),
                variable => inherited.extend(self.variables.get(variable).into_iter().flatten().cloned()),
            }
            own.extend(fields.filter(|field| !field.is_empty()).map(SmolStr::from));
        }
        distinct(own.into_iter().chain(inherited))
    }
}

fn distinct(names: impl Iterator<Item = SmolStr>) -> Vec<SmolStr> {
    let mut kept = Vec::new();
    for name in names {
        if kept.len() < MOST_NAMES && !kept.contains(&name) {
            kept.push(name);
        }
    }
    kept
}

/// The first argument of each call of one of `functions`.
fn after<'a>(tokens: &[&'a str], functions: &[&str]) -> impl Iterator<Item = &'a str> {
    tokens.windows(2).filter(|pair| functions.contains(&pair[0])).map(|pair| pair[1])
}

fn column(argument: &str) -> Indent {
    argument.parse::<u16>().map_or(Indent::AsWritten, |column| Indent::Column(column.into()))
}

fn unquoted(token: &str) -> &str {
    token.trim_matches(['"', '`'])
}
