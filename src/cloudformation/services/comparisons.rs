//! The services' rules that add, count or compare parts of texts, which a rule file cannot say.

use foldhash::HashSet;

use super::rules::{BACKUP, CERTIFICATE, DNS_RECORD, EC2, LAMBDA, STATE_MACHINE};
use crate::cursor::Cursor;
use crate::document::{self, Node};
use crate::finding::{Finding, Rule};
use crate::wording::quote;

const MOST_ENVIRONMENT_BYTES: usize = 4096;
const LEAST_DAYS_IN_COLD_STORAGE: i64 = 90;

pub(super) fn check(type_name: &str, properties: Cursor<'_>) {
    match type_name {
        "AWS::Backup::BackupPlan" => {
            for rule in properties.entry("BackupPlan").entry("BackupPlanRule").items() {
                let copies = rule.entry("CopyActions").items();
                copies.chain([rule]).for_each(|owner| lifecycle(owner.entry("Lifecycle")));
            }
        }
        "AWS::CertificateManager::Certificate" => {
            for option in properties.entry("DomainValidationOptions").items() {
                within_domain(option.entry("DomainName"), option.entry("ValidationDomain"), &CERTIFICATE);
            }
        }
        "AWS::EC2::PrefixList" => {
            let most = properties.entry("MaxEntries").int().and_then(|most| most.try_into().ok());
            properties.entry("Entries").max_items(most.unwrap_or(usize::MAX), &EC2);
        }
        "AWS::Lambda::Function" | "AWS::Serverless::Function" => {
            environment(properties.entry("Environment").entry("Variables"))
        }
        "AWS::Route53::RecordSet" | "AWS::Route53::RecordSetGroup" => {
            for record in properties.entry("RecordSets").items().chain([properties]) {
                within_domain(record.entry("Name"), properties.entry("HostedZoneName"), &DNS_RECORD);
            }
        }
        "AWS::StepFunctions::StateMachine" | "AWS::Serverless::StateMachine" => state_machine(properties),
        _ => {}
    }
}

fn lifecycle(lifecycle: Cursor<'_>) {
    let days = |name| lifecycle.entry(name).int().filter(|days| *days > 0);
    if let Some((cold, deleted)) = days("MoveToColdStorageAfterDays").zip(days("DeleteAfterDays")) {
        lifecycle.entry("DeleteAfterDays").must_be(deleted - cold >= LEAST_DAYS_IN_COLD_STORAGE, &BACKUP, || {
            format!("at least {LEAST_DAYS_IN_COLD_STORAGE} more than `MoveToColdStorageAfterDays`")
        });
    }
}

fn within_domain(name: Cursor<'_>, domain: Cursor<'_>, rule: &'static Rule) {
    let dotted = |text: &str| format!(".{}", text.trim_end_matches('.').to_ascii_lowercase());
    if let Some((inner, outer)) = name.str().zip(domain.str()) {
        name.must_be(dotted(inner).ends_with(&dotted(outer)), rule, || format!("within {}", domain.shown()));
    }
}

fn environment(variables: Cursor<'_>) {
    let known = variables.entries().flat_map(|(name, value)| [name.str(), value.str()]).flatten();
    let size: usize = known.map(str::len).sum();
    variables.fail_if(size > MOST_ENVIRONMENT_BYTES, &LAMBDA, || {
        format!("the variables take at least {size} bytes, and the limit is {MOST_ENVIRONMENT_BYTES}")
    });
}

fn state_machine(properties: Cursor<'_>) {
    let text = properties.entry("DefinitionString");
    let parsed = text.str().and_then(|text| document::parse_json(text).ok());
    let mut branches =
        Vec::from_iter(properties.entry("Definition").node().or(parsed.as_ref().map(|tree| tree.root())));
    while let Some(branch) = branches.pop() {
        for state in unreached_states(branch) {
            let finding = Finding::new(&STATE_MACHINE, format!("nothing leads to the state {}", quote(state.text())));
            properties.scope().push(finding.at(text.node().filter(|_| parsed.is_some()).unwrap_or(state)));
        }
        for (_, state) in branch.get("States").into_iter().flat_map(Node::entries) {
            // A `DefinitionString` has its own `${…}` where it has a function.
            if let Some(resource) = state.get("Resource").filter(|_| parsed.is_none()) {
                substitution(properties.scope().cursor(resource), properties.entry("DefinitionSubstitutions"));
            }
            let parallel = state.get("Branches").into_iter().flat_map(Node::items);
            branches.extend(parallel.chain(state.get("ItemProcessor")).chain(state.get("Iterator")));
        }
    }
}

fn substitution(resource: Cursor<'_>, substitutions: Cursor<'_>) {
    let names = resource.str().into_iter().flat_map(|text| text.split("${").skip(1));
    if let Some(name) =
        names.filter_map(|rest| Some(rest.split_once('}')?.0)).find(|name| substitutions.entry(name).is_absent())
    {
        resource.report(&STATE_MACHINE, format!("`DefinitionSubstitutions` has no {}", quote(name)));
    }
}

fn unreached_states(branch: Node<'_>) -> Vec<Node<'_>> {
    let Some((start, states)) = branch.get("StartAt").zip(branch.get("States")) else { return Vec::new() };
    let mut targets = vec![start];
    for (_, state) in states.entries() {
        let lists = ["Choices", "Catch"].into_iter().filter_map(|name| state.get(name));
        for step in lists.flat_map(|list| list.items().chain([list])).chain([state]) {
            let unknown = Some(step).filter(|step| !step.is_collection());
            targets.extend(step.get("Next").into_iter().chain(step.get("Default")).chain(unknown));
        }
    }
    // A transition that names no state has its own finding, or is filled in later.
    let reached: HashSet<_> = targets.into_iter().map(Node::text).collect();
    let is_known = reached.iter().all(|name| states.get(name).is_some());
    states.pairs().map(|(key, _)| key).filter(|key| is_known && !reached.contains(key.text())).collect()
}
