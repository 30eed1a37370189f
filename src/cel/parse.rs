//! Text to a syntax tree, within limits.

use cel::IdedExpr;
use cel::parser::PrattParser;
use cel::parser::pratt_parser::{Lexer, TokenKind};

use super::CompileError;
use crate::wording::{printable, quote};

/// In characters. This is the server's limit too.
const LONGEST: usize = 100_000;
pub(super) const DEEPEST: usize = 128;

pub(super) fn too_deep() -> CompileError {
    CompileError::limit(format!("it nests or chains more than {DEEPEST} operations"))
}

pub(crate) fn parse(source: &str) -> Result<IdedExpr, CompileError> {
    if source.len() > LONGEST && source.chars().count() > LONGEST {
        return Err(CompileError::new("it is longer than 100,000 characters"));
    }
    screen(source)?;
    let parser = PrattParser::new()
        .max_recursion_depth(DEEPEST as u16 + 1)
        .error_recovery_limit(2)
        .enable_optional_syntax(true)
        .enable_variadic_operator_asts(true);
    parser.parse(source).map_err(|refusal| {
        let first = refusal.errors.iter().find(|error| error.pos.0 > 0);
        first.map_or(CompileError::new("it is not valid CEL"), |error| syntax_error(&error.msg, error.pos))
    })
}

fn syntax_error(complaint: &str, (line, column): (isize, isize)) -> CompileError {
    let complaint = complaint.trim_start_matches("Syntax error: ");
    if complaint.contains("'<EOF>'") {
        return CompileError::new("it ends too early");
    }
    let complaint = if complaint.starts_with("mismatched input") { "unexpected token" } else { complaint };
    let place = if line == 1 { format!("column {column}") } else { format!("line {line}, column {column}") };
    CompileError::new(format!("{} at {place}", printable(&complaint.chars().take(100).collect::<String>())))
}

/// What is known of the depth inside one pair of brackets.
#[derive(Default)]
struct Level {
    /// Operators since the last separator; each may wrap all that came before it.
    operators: usize,
    conditionals: usize,
    deepest_inside: usize,
    deepest: usize,
}

impl Level {
    fn depth(&self) -> usize {
        self.deepest.max(self.operators + self.conditionals + self.deepest_inside)
    }

    fn separate(&mut self, conditionals: usize) {
        *self = Self { deepest: self.depth(), conditionals, ..Self::default() };
    }
}

/// Bounds the tree's depth from the tokens, because the parser counts only brackets and recurses on chains too.
fn screen(source: &str) -> Result<(), CompileError> {
    use TokenKind::*;
    let (mut lexer, mut level, mut enclosing) = (Lexer::new(source), Level::default(), Vec::new());
    let mut previous = TokEnd;
    loop {
        let token = lexer.lex();
        match token.kind {
            TokEnd => return Ok(()),
            TokError => {
                let rest = source.get(token.start..).unwrap_or(source);
                return Err(CompileError::new(format!("it cannot be read from {} on", quote(rest))));
            }
            TokWhitespace | TokComment => continue,
            TokLeftParen | TokLeftBracket | TokLeftBrace => {
                level.operators += usize::from(token.kind == TokLeftBracket);
                enclosing.push(std::mem::take(&mut level));
            }
            TokRightParen | TokRightBracket | TokRightBrace => {
                let inside = level.depth() + 1;
                level = enclosing.pop().unwrap_or(level);
                level.deepest_inside = level.deepest_inside.max(inside);
            }
            TokQuestion if matches!(previous, TokDot | TokLeftBracket) => {}
            TokQuestion => level.separate(level.conditionals + 1),
            TokColon | TokLogicalAnd | TokLogicalOr => level.separate(level.conditionals),
            TokComma => level.separate(0),
            TokNull | TokFalse | TokTrue | TokInt | TokUint | TokFloat | TokString | TokBytes => {}
            TokIdent | TokReservedWord => {}
            _ => level.operators += 1,
        }
        if enclosing.len() + level.depth() > DEEPEST {
            return Err(too_deep());
        }
        previous = token.kind;
    }
}
