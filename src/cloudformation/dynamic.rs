//! Dynamic references, such as `{{resolve:ssm:/path}}`.

use super::evaluated::{Data, Evaluated, Unknown};
use super::function::placed;
use super::rules::DYNAMIC_REFERENCE;
use crate::finding::Finding;
use crate::values::Values;
use crate::wording;

pub(super) const OPENING: &str = "{{resolve:";

const SERVICES: [&str; 3] = ["ssm", "ssm-secure", "secretsmanager"];

/// `value` with the user's values in place of its dynamic references, or `None` if it has none.
pub(super) fn resolve<'a>(
    value: &Evaluated<'a>,
    values: &Values,
    findings: &mut Vec<Finding>,
) -> Option<Evaluated<'a>> {
    let mut parts = value.text().filter(|text| text.contains(OPENING))?.split(OPENING);
    let mut resolved = parts.next().map(str::to_owned);
    let mut is_secret = value.is_secret;
    for part in parts {
        let Some((reference, after)) = part.split_once("}}") else { return Some(Data::ANY.at(value.at)) };
        let (service, name) = reference.trim().split_once(':').unwrap_or((reference, ""));
        if !SERVICES.contains(&service) || name.is_empty() {
            let message = format!("a dynamic reference names {}, and then a key", wording::list(SERVICES, "or"));
            findings
                .push(placed(&DYNAMIC_REFERENCE, value.at, message).with_help("write it like `{{resolve:ssm:/path}}`"));
            return Some(Data::ANY.at(value.at));
        }
        is_secret |= service != "ssm";
        let keys = [&format!("{OPENING}{reference}}}}}"), &format!("resolve:{reference}"), reference, name];
        let given = keys.into_iter().find_map(|key| values.get(key));
        resolved = resolved.zip(given).map(|(before, given)| before + given + after);
    }
    Some(Evaluated { is_secret, ..resolved.map_or(Data::Unknown(Unknown::Scalar), Data::string).at(value.at) })
}
