//! Where regorus reads Rego otherwise than OPA does, the text is changed so that both mean the same. No line moves.

use regorus::unstable::{AssignOp, BoolOp, Expr, Literal, Module, Query, Ref, Rule, RuleHead, Span, Token, TokenKind};

/// Words that may stand before a parenthesis, and are no function.
pub(super) const KEYWORDS: [&str; 9] = ["not", "if", "in", "some", "every", "with", "as", "else", "set"];

/// Text to put in at a byte offset.
type Insertion = (u32, String);

fn with_insertions(text: &str, mut insertions: Vec<Insertion>) -> String {
    insertions.sort_by_key(|(at, _)| *at);
    let (mut result, mut copied) = (String::new(), 0);
    for (at, insertion) in &insertions {
        result.extend([text.get(copied..*at as usize).unwrap_or_default(), insertion]);
        copied = *at as usize;
    }
    result + text.get(copied..).unwrap_or_default()
}

/// Mends what regorus would not parse, or would parse as something else.
pub(super) fn respell(text: &str, tokens: &[Token]) -> String {
    let (mut insertions, mut depth) = (Vec::new(), 0);
    // The tokens of `name[key]`, if the rule at hand starts so.
    let (mut start, mut set_head) = (0, &tokens[..0]);
    let is_symbol = |Token(kind, span): &Token, symbol: &str| *kind == TokenKind::Symbol && span.text() == symbol;
    for (index, pair) in tokens.windows(2).enumerate() {
        let [token @ Token(kind, span), next] = pair else { continue };
        let is_name = *kind == TokenKind::Ident && !KEYWORDS.contains(&span.text()) && span.text() != "contains";
        if depth == 0 && is_name {
            (start, set_head) = (index, &tokens[..0]);
        }
        depth += i32::from(["(", "[", "{"].iter().any(|it| is_symbol(token, it)));
        depth -= i32::from([")", "]", "}"].iter().any(|it| is_symbol(token, it)));
        if depth > 0 && (is_name || is_symbol(token, "]")) && is_symbol(next, "(") && next.1.line > span.line {
            // A parenthesis that starts a line is no call.
            insertions.push((span.end, ";".to_owned()));
        } else if depth == 0 && is_symbol(next, "{") && is_symbol(token, "]") {
            set_head = tokens.get(start..=index).unwrap_or_default();
        } else if depth == 0 && is_symbol(next, "{") && is_symbol(token, "}") && !set_head.is_empty() {
            // A further body of `name[key] {…}` gets its own head.
            insertions.push((span.end, set_head.iter().map(written).fold(" ".to_owned(), |head, word| head + &word)));
        }
    }
    with_insertions(text, insertions)
}

fn written(Token(kind, span): &Token) -> String {
    match kind {
        TokenKind::String => format!("\"{}\"", span.text()),
        TokenKind::RawString => format!("`{}`", span.text()),
        _ => span.text().to_owned(),
    }
}

/// OPA evaluates the operands of `not f(x)` outside the `not`, so the statement is undefined, not true, if `x` is.
pub(super) fn guard_negations(text: &str, module: &Module) -> String {
    let mut guards = Guards { text, insertions: Vec::new() };
    for rule in &module.policy {
        let Rule::Spec { head, bodies, .. } = rule.as_ref() else { continue };
        let value = match head {
            RuleHead::Compr { assign, .. } | RuleHead::Func { assign, .. } => assign.as_ref().map(|it| &it.value),
            RuleHead::Set { key, .. } => key.as_ref(),
        };
        let others = bodies.iter().filter_map(|body| Some(&body.assign.as_ref()?.value));
        value.into_iter().chain(others).for_each(|value| guards.within(value));
        bodies.iter().for_each(|body| guards.query(&body.query));
    }
    with_insertions(text, guards.insertions)
}

struct Guards<'a> {
    text: &'a str,
    insertions: Vec<Insertion>,
}

impl Guards<'_> {
    fn query(&mut self, query: &Query) {
        for statement in &query.stmts {
            match &statement.literal {
                Literal::NotExpr { expr, .. } => {
                    let modifiers = statement.with_mods.iter().map(|modifier| modifier.span.text());
                    self.guard(expr, &statement.span, &modifiers.collect::<Vec<_>>().join(" "));
                    self.within(expr);
                }
                Literal::Expr { expr, .. } | Literal::SomeIn { collection: expr, .. } => self.within(expr),
                Literal::Every { domain, query, .. } => {
                    self.within(domain);
                    self.query(query);
                }
                Literal::SomeVars { .. } => {}
            }
        }
    }

    /// Finds the queries of comprehensions.
    fn within(&mut self, expr: &Expr) {
        match expr {
            Expr::ArrayCompr { query, .. } | Expr::SetCompr { query, .. } | Expr::ObjectCompr { query, .. } => {
                self.query(query)
            }
            _ => operands(expr).into_iter().for_each(|operand| self.within(operand)),
        }
    }

    fn guard(&mut self, negated: &Expr, statement: &Span, modifiers: &str) {
        let mut hoisted = Vec::new();
        match negated {
            // The two sides of an equality stay inside, if they are references.
            Expr::BoolExpr { op: BoolOp::Eq, lhs, rhs, .. } | Expr::AssignExpr { op: AssignOp::Eq, lhs, rhs, .. } => {
                for side in [lhs, rhs] {
                    if is_reference(side) { hoist_indices(side, &mut hoisted) } else { hoist(side, &mut hoisted) }
                }
            }
            _ if is_reference(negated) => hoist_indices(negated, &mut hoisted),
            _ => operands(negated).into_iter().for_each(|operand| hoist(operand, &mut hoisted)),
        }
        let guards: String = hoisted.iter().map(|term| format!("type_name({term}) {modifiers}; ")).collect();
        let before = self.text.get(..statement.start as usize).unwrap_or_default().trim_end();
        let lacks_braces = before.strip_suffix("if").is_some_and(|rest| {
            rest.ends_with(char::is_whitespace) && !rest.lines().next_back().is_some_and(|line| line.contains('#'))
        });
        match lacks_braces {
            _ if guards.is_empty() || guards.contains('\n') => {}
            true => {
                self.insertions.extend([(statement.start, format!("{{ {guards}")), (statement.end, " }".to_owned())])
            }
            false => self.insertions.push((statement.start, guards)),
        }
    }
}

fn is_reference(expr: &Expr) -> bool {
    matches!(expr, Expr::Var { .. } | Expr::RefDot { .. } | Expr::RefBrack { .. })
}

/// Adds the text of each term in `expr` that may be undefined.
fn hoist<'e>(expr: &'e Expr, terms: &mut Vec<&'e str>) {
    let text = expr.span().text();
    if (is_reference(expr) || matches!(expr, Expr::Call { .. })) && !text.contains('\n') && text != "_" {
        terms.push(text);
    } else {
        operands(expr).into_iter().for_each(|operand| hoist(operand, terms));
    }
}

/// A variable in brackets is left alone, since the reference may be what binds it.
fn hoist_indices<'e>(reference: &'e Expr, terms: &mut Vec<&'e str>) {
    match reference {
        Expr::RefDot { refr, .. } => hoist_indices(refr, terms),
        Expr::RefBrack { refr, index, .. } => {
            hoist_indices(refr, terms);
            if !matches!(index.as_ref(), Expr::Var { .. }) {
                hoist(index, terms);
            }
        }
        Expr::Call { .. } => hoist(reference, terms),
        _ => {}
    }
}

fn operands(expr: &Expr) -> Vec<&Ref<Expr>> {
    match expr {
        Expr::Array { items, .. } | Expr::Set { items, .. } | Expr::Call { params: items, .. } => {
            items.iter().collect()
        }
        Expr::Object { fields, .. } => fields.iter().flat_map(|(_, key, value)| [key, value]).collect(),
        Expr::UnaryExpr { expr, .. } | Expr::RefDot { refr: expr, .. } => vec![expr],
        Expr::RefBrack { refr: lhs, index: rhs, .. }
        | Expr::BinExpr { lhs, rhs, .. }
        | Expr::BoolExpr { lhs, rhs, .. }
        | Expr::ArithExpr { lhs, rhs, .. }
        | Expr::AssignExpr { lhs, rhs, .. } => vec![lhs, rhs],
        Expr::Membership { key, value, collection, .. } => key.iter().chain([value, collection]).collect(),
        _ => Vec::new(),
    }
}
