//! Telling from a property's pattern that it takes only an ARN, or none.

use crate::format::pattern::java;

pub(super) fn demands_arn(pattern: &str) -> bool {
    starts_with_arn(pattern, 0)
}

/// Whether the pattern has no colon, and matches neither a short one nor a long one.
pub(super) fn refuses_arn(pattern: &str) -> bool {
    const SAMPLES: [&str; 2] = ["arn:aws:s3:::abc", "arn:aws:sqs:us-east-1:123456789012:abc"];
    !pattern.contains(':') && SAMPLES.iter().all(|arn| java::is_match(pattern, arn) == Some(false))
}

/// Whether each alternative of `pattern` starts with `arn:`, or is the empty string alone.
fn starts_with_arn(pattern: &str, depth: usize) -> bool {
    let mut start = 0;
    let bars = outermost(pattern, '|').chain([pattern.len()]);
    let mut alternatives = bars.map(|end| &pattern[std::mem::replace(&mut start, end + 1)..end]);
    alternatives.all(|alternative| {
        let rest = alternative.trim_start_matches('^');
        let Some(inside) = rest.strip_prefix("(?:").or_else(|| rest.strip_prefix('(')) else {
            return alternative == "^$" || rest.starts_with("arn:");
        };
        outermost(inside, ')').next().is_some_and(|end| {
            !inside[end + 1..].starts_with(['?', '*', '{']) && depth < 8 && starts_with_arn(&inside[..end], depth + 1)
        })
    })
}

/// Where `wanted` stands outside groups, classes and escapes.
fn outermost(pattern: &str, wanted: char) -> impl Iterator<Item = usize> {
    let (mut depth, mut in_class, mut is_escaped) = (0, false, false);
    pattern.char_indices().filter_map(move |(at, c)| {
        match c {
            _ if is_escaped => is_escaped = false,
            '\\' => is_escaped = true,
            '[' | ']' => in_class = c == '[',
            _ if in_class => {}
            _ if c == wanted && depth == 0 => return Some(at),
            '(' => depth += 1,
            ')' => depth -= 1,
            _ => {}
        }
        None
    })
}

#[cfg(test)]
mod tests {
    use super::starts_with_arn;

    #[test]
    fn only_a_pattern_with_no_other_way_demands_an_arn() {
        for pattern in [r"^arn:(aws|aws-cn):.+$", r"arn:[|]", r"^(arn:a|arn:b)$", r"^$|^arn:.*", r"(?:^arn:\(.*)"] {
            assert!(starts_with_arn(pattern, 0), "{pattern}");
        }
        for pattern in
            [r"^(arn:aws:lambda:)?\w+$", r"^arn:.*|\w+$", r"^(arn:.*)|()$", r"(arn:x){0,1}a", r"^\w+$", "(arn:"]
        {
            assert!(!starts_with_arn(pattern, 0), "{pattern}");
        }
    }
}
