//! One Rego file, or one string of Rego in a template: parsed, and with its calls checked.

use std::num::NonZeroU32;

use regorus::Source;
use regorus::unstable::{self as syntax, Lexer, Parser, Rule, RuleHead, Token, TokenKind};

use super::builtins;
use super::dialect::{self, KEYWORDS};
use crate::document::{FileName, Node, Position, Style};
use crate::finding::Region;
use crate::rules::RuleError;
use crate::rules::read::{self, Read};
use crate::wording::{did_you_mean, quote};

/// regorus refuses a line of over 1,024 characters unless it is told otherwise.
pub(super) const LONGEST_LINE: NonZeroU32 = NonZeroU32::MAX;
const NEEDS_THE_NETWORK: [&str; 4] = ["http.send", "net.lookup_ip_addr", "external_data", "providers.aws.sign_req"];

#[derive(Clone)]
pub(in crate::rules) struct Module {
    /// As regorus is given it.
    pub(super) text: String,
    pub(super) is_v0: bool,
    syntax: std::sync::Arc<syntax::Module>,
    /// Each name with its fields, as in `input.spec.replicas`, and each string.
    pub(super) words: Vec<Word>,
    start: Start,
}

#[derive(Clone)]
pub(super) struct Word {
    pub text: String,
    line: u32,
    column: u32,
    is_called: bool,
}

/// Where the text stands in its file.
#[derive(Clone)]
struct Start {
    at: Region,
    /// What to add to a line and a column of the text, if its lines are those of the file.
    offset: Option<(u32, u32)>,
}

impl Start {
    fn region(&self, line: u32, column: u32) -> Region {
        let place = |(lines, columns)| Position { line: line + lines, column: column + columns };
        Region::point_in(&self.at.file, self.offset.map_or(self.at.start, place))
    }
}

impl Module {
    pub fn file(name: &FileName, bytes: &[u8]) -> Read<Self> {
        let start = Start { at: Region::point_in(name, Position::START), offset: Some((0, 0)) };
        Self::parse(crate::document::decoded(bytes).replace("\r\n", "\n"), start)
    }

    pub fn embedded(node: Node<'_>) -> Read<Self> {
        let first_line = node.source().lines().skip(1).find(|line| !line.trim().is_empty()).unwrap_or_default();
        let indent = first_line.len() - first_line.trim_start().len();
        let is_literal = node.style() == Style::Block && node.source().starts_with('|');
        let offset = is_literal.then_some((node.position().line, indent as u32));
        Self::parse(read::text(node)?.to_owned(), Start { at: Region::of(node), offset })
    }

    /// Text of ours, whose faults stand at `node`.
    pub fn generated(text: String, node: Node<'_>) -> Read<Self> {
        Self::parse(text, Start { at: Region::of(node), offset: None })
    }

    /// Tries Rego v1 and then v0. If both fail, the one that read further knows better what is wrong.
    fn parse(text: String, start: Start) -> Read<Self> {
        let fault = |error: Fault| error.at(&start);
        let source_of = |text| Source::from_contents(String::new(), text).map_err(Fault::of).map_err(fault);
        let tokens = tokens(&source_of(text.clone())?);
        let source = source_of(dialect::respell(&text, &tokens))?;
        let parse = |is_v0: bool| {
            let mut parser = Parser::new(&source).map_err(Fault::of)?;
            parser.set_max_col(LONGEST_LINE);
            if !is_v0 {
                parser.enable_rego_v1().map_err(Fault::of)?;
            }
            parser.parse().map(|module| (module, is_v0)).map_err(Fault::of)
        };
        let parsed = match parse(false) {
            Err(v1) if may_be_v0(&tokens) => parse(true).map_err(|v0| if v0.place > v1.place { v0 } else { v1 }),
            parsed => parsed,
        };
        let (syntax, is_v0) = parsed.map_err(fault)?;
        let text = dialect::guard_negations(source.contents(), &syntax);
        Ok(Self { text, is_v0, syntax: syntax.into(), words: words(tokens), start })
    }

    pub fn package(&self) -> &str {
        self.syntax.package.refr.span().text()
    }

    /// The names of the rules that take no arguments.
    pub fn rules(&self) -> impl Iterator<Item = &str> {
        self.heads().filter(|(_, is_function)| !is_function).map(|(name, _)| name)
    }

    fn heads(&self) -> impl Iterator<Item = (&str, bool)> {
        self.syntax.policy.iter().map(|rule| {
            let (name, is_function) = match rule.as_ref() {
                Rule::Spec { head: RuleHead::Compr { refr, .. } | RuleHead::Set { refr, .. }, .. } => (refr, false),
                Rule::Spec { head: RuleHead::Func { refr, .. }, .. } => (refr, true),
                Rule::Default { refr, args, .. } => (refr, !args.is_empty()),
            };
            (name.span().text().split('[').next().unwrap_or_default(), is_function)
        })
    }

    /// Whether `name` occurs as a name, a field or a string.
    pub fn mentions(&self, name: &str) -> bool {
        self.words.iter().any(|word| word.text == name || word.text.split('.').any(|part| part == name))
    }

    /// Whether it refers to something in `package`.
    pub fn uses(&self, package: &str) -> bool {
        let prefix = format!("data.{package}.");
        self.package() == package
            || self.words.iter().any(|word| (self.resolved(&word.text) + ".").starts_with(&prefix))
    }

    /// `name` with the import that it starts with written out.
    fn resolved(&self, name: &str) -> String {
        let (first, rest) = name.split_at(name.find('.').unwrap_or(name.len()));
        let import = self.syntax.imports.iter().find_map(|import| {
            let path = import.refr.span().text();
            let alias = import.r#as.as_ref().map_or(path.rsplit('.').next(), |alias| Some(alias.text()));
            (alias == Some(first) && path.starts_with("data")).then_some(path)
        });
        [import.unwrap_or(first), rest].concat()
    }

    /// Fails for a call of what is neither a builtin nor a function of `modules`. regorus says so only when it gets there.
    pub fn check_calls(&self, modules: &[Self]) -> Read<()> {
        let heads = modules
            .iter()
            .flat_map(|module| module.heads().map(|(name, _)| format!("data.{}.{name}", module.package())));
        let defined: foldhash::HashSet<_> = heads.collect();
        let is_known = |name: &str| {
            KEYWORDS.contains(&name)
                || builtins::names().any(|builtin| builtin == name)
                || defined.contains(&self.resolved(name))
                || defined.contains(&format!("data.{}.{name}", self.package()))
        };
        let Some(call) = self.words.iter().find(|word| word.is_called && !is_known(&word.text)) else { return Ok(()) };
        let (region, name) = (self.start.region(call.line, call.column), quote(&call.text));
        if NEEDS_THE_NETWORK.contains(&&*call.text) {
            return Err(RuleError::unsupported_at(region, &format!("{name}, which needs the network")));
        }
        let help = did_you_mean(&call.text, builtins::names().chain(self.heads().map(|(name, _)| name)));
        Err(RuleError::in_region(region, format!("there is no function {name}, or none that can be run here"))
            .maybe_help(help))
    }

    pub(super) fn fault(&self, fault: Fault) -> RuleError {
        fault.at(&self.start)
    }

    pub(super) fn region(&self, (line, column): (u32, u32)) -> Region {
        self.start.region(line, column)
    }
}

/// Not if it uses a keyword of v1 without importing it. regorus would print a warning for that.
fn may_be_v0(tokens: &[Token]) -> bool {
    let has = |words: &[&str]| {
        let is_word = |Token(kind, span): &Token| *kind == TokenKind::Ident && words.contains(&span.text());
        tokens.windows(2).any(|pair| matches!(pair, [before, token] if before.1.text() != "." && is_word(token)))
    };
    has(&["future"]) || !has(&["if", "in", "every"])
}

/// Up to the first that is malformed, which the parser then reports.
fn tokens(source: &Source) -> Vec<Token> {
    let mut lexer = Lexer::new(source);
    lexer.set_max_col(LONGEST_LINE);
    std::iter::from_fn(|| lexer.next_token().ok().filter(|Token(kind, _)| *kind != TokenKind::Eof)).collect()
}

fn words(tokens: Vec<Token>) -> Vec<Word> {
    let (mut words, mut end) = (Vec::<Word>::new(), None);
    for Token(kind, span) in tokens {
        let word = Word { text: span.text().to_owned(), line: span.line, column: span.col, is_called: false };
        let last = words.last_mut().filter(|_| end == Some(span.start));
        end = Some(span.end);
        match (kind, last) {
            (TokenKind::Symbol, Some(last)) if word.text == "." => last.text.push('.'),
            (TokenKind::Ident, Some(last)) if last.text.ends_with('.') => last.text.push_str(&word.text),
            (TokenKind::Ident, _) => words.push(word),
            (kind, last) => {
                last.into_iter().for_each(|last| last.is_called = word.text == "(");
                words.extend(matches!(kind, TokenKind::String | TokenKind::RawString).then_some(word));
                end = None;
            }
        }
    }
    words
}

/// An error of regorus, which has its place only in its text.
pub(super) struct Fault {
    /// The name that the module was given.
    pub module: String,
    pub place: (u32, u32),
    pub message: String,
}

impl Fault {
    pub fn of(error: impl std::fmt::Display) -> Self {
        let text = error.to_string();
        let mut address = text.lines().find_map(|line| line.strip_prefix("--> ")).unwrap_or_default().split(':');
        let module = address.next().unwrap_or_default().to_owned();
        let mut number = || address.next().and_then(|number| number.trim().parse().ok()).unwrap_or(1);
        let said = text.lines().find_map(|line| line.strip_prefix("error: ")).or_else(|| text.trim().lines().next());
        Self { module, place: (number(), number()), message: said.unwrap_or_default().trim().to_owned() }
    }

    fn at(self, start: &Start) -> RuleError {
        RuleError::in_region(
            start.region(self.place.0, self.place.1),
            format!("this Rego does not compile: {}", self.message),
        )
    }
}
