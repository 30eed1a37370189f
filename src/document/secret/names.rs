//! The names that give a secret away.

/// In lower case, and without the `_` or `-` between words.
const WORDS: [&str; 11] = [
    "password",
    "passwd",
    "passphrase",
    "token",
    "secret",
    "credential",
    "credentials",
    "apikey",
    "accesskey",
    "privatekey",
    "secretkey",
];
/// Fields that end like a secret, and hold a Secret's name or a switch.
const REFERENCES: [&str; 4] = ["pullsecret", "existingsecret", "tlssecret", "automountserviceaccounttoken"];

fn letters(name: &str) -> String {
    name.chars().filter(char::is_ascii_alphanumeric).map(|c| c.to_ascii_lowercase()).collect()
}

/// Whether an environment variable of this name is likely to hold a secret.
pub(super) fn is_secret_variable(name: &str) -> bool {
    let letters = letters(name);
    let is_short_form = |word: &str| ["pass", "pwd"].iter().any(|short| word.eq_ignore_ascii_case(short));
    WORDS.iter().any(|word| letters.contains(word)) || name.split(['_', '-', '.']).any(is_short_form)
}

/// The same for a key of a mapping. Fields such as `secretName` and `tokenRequests` hold none.
pub(crate) fn is_secret_key(key: &str) -> bool {
    if !key.contains(char::is_lowercase) {
        return is_secret_variable(key);
    }
    let letters = letters(key);
    let ends_with_any = |words: &[&str]| words.iter().any(|word| letters.ends_with(word));
    key != "secret" && ends_with_any(&WORDS) && !ends_with_any(&REFERENCES)
}

/// Whether `text` is like `DB_PASSWORD=…` or `--token=…`.
pub(super) fn assigns_secret(text: &str) -> bool {
    text.split_once('=').is_some_and(|(name, _)| !name.contains(' ') && is_secret_key(name))
}

pub(super) fn is_data_field(key: &str) -> bool {
    key.eq_ignore_ascii_case("data") || key.eq_ignore_ascii_case("stringData")
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_ascii_alphanumeric())
}

/// False for most manifests, which spares them a second parse.
pub(super) fn may_hold_any(text: &str) -> bool {
    let lower = text.to_ascii_lowercase();
    ["pass", "pwd", "token", "secret", "credential", "key", "noecho"].iter().any(|part| lower.contains(part))
        || words(text).any(is_data_field)
        || !text.contains("kind")
}

/// For text that cannot be parsed, in which nothing tells a key from a value.
pub(super) fn may_hold_secret_object(text: &str) -> bool {
    let has = |names: &[&str]| words(text).any(|word| names.iter().any(|name| word.eq_ignore_ascii_case(name)));
    let is_kind = |word: &str| matches!(word, "Secret" | "Secrets" | "SecretList" | "kindSecret");
    let first_line = text.lines().find(|line| !line.trim().is_empty() && !line.starts_with(['#', '-']));
    let is_fragment = first_line.is_some_and(|line| line.starts_with([' ', '\t'])) && !has(&["kind", "Resources"]);
    is_fragment
        || words(text).any(is_kind)
        || has(&["stringData", "secretGenerator", "NoEcho"])
        || (text.lines().any(|line| line.starts_with("data:")) && !has(&["ConfigMap"]))
}
