//! ConfigMap and Secret. No message here holds any part of a value.

use std::borrow::Cow;

use foldhash::HashMap;
use serde::de::IgnoredAny;

use crate::builtin::cluster::certificates::{KeyPairFault, key_pair};
use crate::builtin::cluster::deprecations::annotation;
use crate::cursor::Cursor;
use crate::finding::rules;
use crate::format::{bytes, name};
use crate::meta::{Scoped, TOO_LONG, dns_named, example, text_size};
use crate::wording::quote;

rules! {
    /// A key of a ConfigMap or Secret can become a file's name, so it has only letters, digits, `-`, `_` and `.`. A
    /// ConfigMap cannot have the same key in `data` and `binaryData`.
    DATA_KEY = Error("data-key", 1, example!("v1", "ConfigMap", "data:", "  conf/app.yaml: \"\""));

    /// A Secret lacks what its `type` demands: `tls.crt` and `tls.key`; `username` or `password`; `ssh-privatekey`;
    /// JSON under `.dockerconfigjson` or `.dockercfg`; or the annotation that names a token's service account.
    SECRET_TYPE = Error("secret-type", 1, example!("v1", "Secret", "type: kubernetes.io/tls", "stringData:", "  tls.crt: \"\""));

    /// A TLS Secret does not hold a PEM certificate and its private key. The server stores it, but nothing can serve
    /// TLS with it.
    TLS_KEY_PAIR = Warning("tls-key-pair", 1, example!(
        "v1", "Secret", "type: kubernetes.io/tls", "stringData:", "  tls.crt: \"\"", "  tls.key: \"\""
    ));
}

/// The most bytes that the values of one object hold together.
const DATA_LIMIT: usize = 1024 * 1024;

pub(crate) fn config_map(object: Cursor<'_>) {
    let (text, binary) = (object.field("data"), object.field("binaryData"));
    keys(text);
    keys(binary);
    for (key, first) in shared_keys(text, binary) {
        key.report(&DATA_KEY, format!("{} is in both `data` and `binaryData`", key.shown()))
            .related(first, "first used here");
    }
    size(object, text, binary);
    dns_named(object, Scoped::Namespaced);
}

pub(crate) fn secret(object: Cursor<'_>) {
    let secret = Secret { object, text: object.field("stringData"), encoded: object.field("data") };
    keys(secret.text);
    keys(secret.encoded);
    size(object, secret.text, secret.encoded);
    dns_named(object, Scoped::Namespaced);
    match object.field("type").str().and_then(|name| name.strip_prefix("kubernetes.io/")) {
        Some("service-account-token") => service_account_token(object),
        Some("dockercfg") => secret.json(".dockercfg"),
        Some("dockerconfigjson") => secret.json(".dockerconfigjson"),
        Some("basic-auth") if secret.lacks("username") && secret.lacks("password") => {
            secret.report_missing("username", "the key `username` or `password`");
        }
        Some("ssh-auth") => secret.ssh_key(),
        Some("tls") => secret.tls(),
        _ => {}
    }
}

fn keys(map: Cursor<'_>) {
    for (key, _) in map.entries() {
        key.conforms(name::config_key, &DATA_KEY);
    }
}

/// Each key of `second` that `first` has too, with its twin.
fn shared_keys<'a>(first: Cursor<'a>, second: Cursor<'a>) -> impl Iterator<Item = (Cursor<'a>, Cursor<'a>)> {
    let twins: HashMap<_, _> = first.only_if(second.len() > 0).entries().map(|(key, _)| (key.str(), key)).collect();
    second.entries().filter_map(move |(key, _)| Some((key, *twins.get(&key.str())?)))
}

fn size<'a>(object: Cursor<'a>, text: Cursor<'a>, encoded: Cursor<'a>) {
    if text_size(text) + text_size(encoded) <= DATA_LIMIT {
        return;
    }
    // Under the same key, text replaces what is encoded.
    let mut sizes = HashMap::default();
    let decoded_len = |value: &str| bytes::decoded_len(value).unwrap_or(0);
    sizes.extend(encoded.entries().map(|(key, value)| (key.str(), value.str().map_or(0, decoded_len))));
    sizes.extend(text.entries().map(|(key, value)| (key.str(), value.str().map_or(0, str::len))));
    let size: usize = sizes.values().sum();
    let largest = [text, encoded].into_iter().max_by_key(|&map| text_size(map)).unwrap_or(object);
    largest.fail_if(size > DATA_LIMIT, &TOO_LONG, || {
        format!("the values hold {size} bytes, and the limit is {DATA_LIMIT}")
    });
}

fn service_account_token(object: Cursor<'_>) {
    const OWNER: &str = "kubernetes.io/service-account.name";
    let owner = annotation(object, OWNER).nonzero();
    if owner.is_absent() {
        owner
            .report(&SECRET_TYPE, format!("a service account's token needs the annotation `{OWNER}`"))
            .related(object.field("type"), "the Secret's type");
    }
}

/// A Secret as the server sees it, with `stringData` laid over `data`.
#[derive(Clone, Copy)]
struct Secret<'a> {
    object: Cursor<'a>,
    text: Cursor<'a>,
    encoded: Cursor<'a>,
}

impl<'a> Secret<'a> {
    fn lacks(self, key: &str) -> bool {
        [self.text, self.encoded].into_iter().all(|map| !map.is_unknown() && !map.has_key(key))
    }

    /// A value and where it stands, if it is there and known.
    fn value(self, key: &'static str) -> Option<(Cursor<'a>, Cow<'a, [u8]>)> {
        if self.text.has_key(key) || self.text.is_unknown() {
            let at = self.text.entry(key);
            return Some((at, at.str_or("")?.as_bytes().into()));
        }
        let at = self.encoded.has_key(key).then(|| self.encoded.entry(key))?;
        Some((at, bytes::decode(at.nonzero().str_or("")?).ok()?.into()))
    }

    /// Reports at `key`, which is absent. `what` completes "… needs".
    fn report_missing(self, key: &'static str, what: &str) {
        let secret_type = self.object.field("type");
        let map = if self.text.is_present() && !self.encoded.is_present() { self.text } else { self.encoded };
        map.entry(key)
            .report(&SECRET_TYPE, format!("a Secret of type {} needs {what}", secret_type.shown()))
            .related(secret_type, "the Secret's type");
    }

    fn needs(self, key: &'static str) -> Option<(Cursor<'a>, Cow<'a, [u8]>)> {
        if self.lacks(key) {
            self.report_missing(key, &format!("the key {}", quote(key)));
        }
        self.value(key)
    }

    fn json(self, key: &'static str) {
        let Some((at, value)) = self.needs(key) else { return };
        let is_object = matches!(value.trim_ascii(), [b'{', ..] | b"null")
            && serde_json::from_str::<IgnoredAny>(&String::from_utf8_lossy(&value)).is_ok();
        at.fail_if(!is_object, &SECRET_TYPE, || format!("{} must hold a JSON object", quote(key)));
    }

    fn ssh_key(self) {
        if let Some((at, key)) = self.needs("ssh-privatekey") {
            at.fail_if(key.is_empty(), &SECRET_TYPE, || "`ssh-privatekey` cannot be empty".into());
        }
    }

    fn tls(self) {
        if self.lacks("tls.crt") && self.lacks("tls.key") {
            return self.report_missing("tls.crt", "the keys `tls.crt` and `tls.key`");
        }
        let (Some((certificate_at, certificate)), Some((key_at, key))) = (self.needs("tls.crt"), self.needs("tls.key"))
        else {
            return;
        };
        match key_pair(&certificate, &key) {
            Ok(()) => return,
            Err(KeyPairFault::Certificate) => {
                certificate_at.report(&TLS_KEY_PAIR, "`tls.crt` holds no PEM certificate")
            }
            Err(KeyPairFault::Key) => key_at.report(&TLS_KEY_PAIR, "`tls.key` holds no PEM private key"),
            Err(KeyPairFault::Mismatch) => {
                key_at.report(&TLS_KEY_PAIR, "`tls.key` is not the key of the first certificate")
            }
        };
    }
}
