//! Names in which `*` stands for any text, and `?` for one character.

/// None at all admit every name.
#[derive(Clone, Default)]
pub(super) struct Wildcards(pub Vec<Box<str>>);

impl Wildcards {
    pub fn admit(&self, name: &str) -> bool {
        self.0.is_empty() || self.0.iter().any(|pattern| Self::fits(pattern, name))
    }

    pub fn fits(pattern: &str, name: &str) -> bool {
        let mut pieces = pattern.split('*');
        let Some(rest) = after(pieces.next().unwrap_or_default(), name) else { return false };
        let Some(last) = pieces.next_back() else { return rest.is_empty() };
        let rest = pieces.try_fold(rest, |rest, piece| suffixes(rest).find_map(|suffix| after(piece, suffix)));
        rest.is_some_and(|rest| suffixes(rest).any(|suffix| after(last, suffix) == Some("")))
    }
}

/// What is left of `name`, if it starts with a match of `piece`, which has no `*`.
fn after<'n>(piece: &str, name: &'n str) -> Option<&'n str> {
    let mut rest = name.chars();
    piece
        .chars()
        .all(|wanted| rest.next().is_some_and(|found| wanted == found || wanted == '?'))
        .then_some(rest.as_str())
}

fn suffixes(text: &str) -> impl Iterator<Item = &str> {
    text.char_indices().filter_map(|(at, _)| text.get(at..)).chain([""])
}

#[cfg(test)]
mod tests {
    use super::Wildcards;

    #[test]
    fn a_star_stands_for_any_text() {
        let fits = Wildcards::fits;
        assert!(fits("AWS::*::Bucket", "AWS::S3::Bucket") && fits("*", "") && fits("a*b*c", "abbc") && fits("?*", "é"));
        assert!(!fits("a*a", "a") && !fits("a*b*c", "ac") && !fits("a", "ab") && !fits("?*", ""));
    }
}
