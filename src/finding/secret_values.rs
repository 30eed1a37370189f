//! Keeping an object's secrets out of what a policy or a server says about it.
//!
//! Unlike our own messages, those quote without marks, and may have decoded, encoded or escaped what they quote.

use base64::Engine;

use crate::document::{Node, STARS};
use crate::format::bytes;

/// A shorter value is also a part of many words, so it is hidden only between quotes.
const SHORTEST_BARE: usize = 3;

/// Each form of each secret value. The longest is first, or a value that starts with another would be left in part.
pub(crate) struct SecretValues(Vec<String>);

impl SecretValues {
    pub fn of(object: Node<'_>) -> Self {
        let values = object.descendants().filter(|node| !node.is_collection() && node.is_secret()).map(Node::text);
        let encodings = values.flat_map(|text| {
            let decoded = bytes::decode(text).ok().and_then(|bytes| String::from_utf8(bytes).ok());
            decoded.into_iter().chain([text.to_owned(), base64::engine::general_purpose::STANDARD.encode(text)])
        });
        let mut forms: Vec<_> = encodings.flat_map(|text| [escaped(text.trim()), text.trim().to_owned()]).collect();
        forms.retain(|form| !form.is_empty());
        forms.sort_unstable_by(|one, other| other.len().cmp(&one.len()).then(one.cmp(other)));
        forms.dedup();
        Self(forms)
    }

    /// `said` with stars for each value. It must not have been shortened or put on one line yet.
    pub fn hide_in(&self, said: &str) -> String {
        self.0.iter().fold(said.to_owned(), |said, form| match form.len() < SHORTEST_BARE {
            true => said.replace(&format!("\"{form}\""), &format!("\"{STARS}\"")),
            false => said.replace(form, STARS),
        })
    }
}

/// As it stands between the quotes of JSON.
fn escaped(text: &str) -> String {
    let quoted = serde_json::Value::from(text).to_string();
    quoted.get(1..quoted.len() - 1).unwrap_or_default().to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::document::parse_json;

    #[test]
    fn a_value_is_hidden_in_any_form() {
        let secret = r#"{"kind": "Secret", "data": {"a": "aHVudGVy"},
            "stringData": {"b": "shop", "c": "shopkeeper", "d": "one\ttwo", "e": "is"}}"#;
        let secrets = SecretValues::of(parse_json(secret).unwrap().root());
        for form in ["aHVudGVy", "hunter", "c2hvcA==", "shopkeeper", "one\ttwo", "one\\ttwo"] {
            assert_eq!(secrets.hide_in(&format!("{form} is not \"is\"")), "*** is not \"***\"", "{form}");
        }
    }
}
