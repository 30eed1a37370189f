//! `*.rego` files in conftest's convention: `deny`, `violation` and `warn` rules about `input`.

use std::collections::BTreeMap;
use std::sync::Arc;

use regorus::Value;

use super::{Module, Program, Unknowns, members, only_field, results, to_rego};
use crate::document::{Node, Tree};
use crate::finding::{Finding, Severity};
use crate::rules::read::Read;
use crate::rules::{Description, RuleError};

#[derive(Default)]
pub(in crate::rules) struct Conftest {
    pub modules: Vec<Module>,
    data: Vec<Arc<Tree>>,
    program: Option<Program>,
    packages: Vec<Package>,
    pub descriptions: Vec<Description>,
    /// The packages that cannot be run, each as a finding under its own id.
    pub left_out: Vec<Finding>,
}

struct Package {
    name: String,
    rules: Vec<Rule>,
    /// The path of its `exception` rule.
    exceptions: Option<String>,
    /// The one field that it reads, if there is only one.
    field: Option<Vec<String>>,
}

struct Rule {
    path: String,
    /// What follows `deny_`, by which an exception names it.
    suffix: String,
    severity: Severity,
}

impl Conftest {
    /// Takes a document as `data`, if a module could be reading one of its keys.
    pub fn add_data(&mut self, document: &Arc<Tree>) -> bool {
        let is_read = |key| self.modules.iter().any(|module| module.mentions("data") && module.mentions(key));
        let is_data = document.root().entries().any(|(key, _)| is_read(key));
        self.data.extend(is_data.then(|| Arc::clone(document)));
        is_data
    }

    /// Compiles all the modules so far.
    pub fn compile(&mut self) -> Read<()> {
        let mut by_package = BTreeMap::<_, Vec<_>>::new();
        let mut unsupported = Vec::new();
        for module in &self.modules {
            by_package.entry(module.package()).or_default().push(module);
            match module.check_calls(&self.modules) {
                Err(error) if error.is_unsupported() => unsupported.push((module.package(), error)),
                checked => checked?,
            }
        }
        (self.packages, self.descriptions, self.left_out) = Default::default();
        for (name, modules) in &by_package {
            let Some(package) = Package::of(name, modules) else { continue };
            let denies = package.rules.iter().any(|rule| rule.severity == Severity::Error);
            let severity = if denies { Severity::Error } else { Severity::Warning };
            let text = modules.iter().find_map(|module| description(&module.text));
            self.descriptions.push(Description { id: package.name.clone(), severity, text });
            let used = used_by(name, &by_package);
            match unsupported.iter().find(|(package, _)| used.contains(package)).map(|(_, error)| error.clone()) {
                Some(error) => self.left_out.push(error.leaving_out(name)),
                None => match modules.iter().find(|module| combines(module)) {
                    Some(module) => {
                        let error =
                            RuleError::unsupported_at(module.region((1, 1)), "the input of `conftest --combine`");
                        self.left_out.push(error.leaving_out(name));
                    }
                    None => self.packages.push(package),
                },
            }
        }
        if let Some(module) = self.modules.first().filter(|_| self.descriptions.is_empty()) {
            let message = "no package of the Rego files has a rule named `deny`, `violation` or `warn`";
            return Err(RuleError::in_region(module.region((1, 1)), message));
        }
        let data: Vec<_> = self.data.iter().map(|tree| tree.root()).collect();
        let any_rule = self.packages.iter().flat_map(|package| &package.rules).next();
        self.program = any_rule.map(|rule| Program::compile(&self.modules, &data, &rule.path)).transpose()?;
        Ok(())
    }

    pub fn check(&self, object: Node<'_>, report: &mut dyn FnMut(Finding)) {
        let Some(program) = &self.program else { return };
        let written = to_rego(object, Unknowns::AsText);
        let evaluate = |rule: &str, unknowns| {
            program
                .evaluate(rule, if unknowns == Unknowns::AsText { written.clone() } else { to_rego(object, unknowns) })
        };
        for package in &self.packages {
            let finding = |severity, (node, message)| Finding {
                severity,
                ..Finding::error(package.name.clone(), message).at(node)
            };
            let mut check = || {
                let excepted = package.exceptions.as_ref().map(|rule| evaluate(rule, Unknowns::AsText)).transpose()?;
                let excepted: Vec<_> = excepted.iter().flat_map(members).flat_map(members).collect();
                for rule in package.rules.iter().filter(|rule| !excepted.contains(&&Value::from(&*rule.suffix))) {
                    let found = results(object, package.field.as_deref(), |unknowns| evaluate(&rule.path, unknowns))?;
                    found.into_iter().for_each(|result| report(finding(rule.severity, result)));
                }
                Ok(())
            };
            if let Err(reason) = check() {
                report(finding(Severity::Error, (object, reason)));
            }
        }
    }
}

impl Package {
    /// `None` for a package of helpers.
    fn of(name: &str, modules: &[&Module]) -> Option<Self> {
        let mut names: Vec<_> = modules.iter().flat_map(|module| module.rules()).collect();
        names.sort_unstable();
        names.dedup();
        let rule = |own: &&str| {
            let (verb, suffix) = own.split_once('_').unwrap_or((own, ""));
            let severity = match verb {
                "deny" | "violation" => Severity::Error,
                "warn" => Severity::Warning,
                _ => return None,
            };
            Some(Rule { path: format!("data.{name}.{own}"), suffix: suffix.to_owned(), severity })
        };
        let rules: Vec<_> = names.iter().filter_map(rule).collect();
        (!rules.is_empty()).then(|| Self {
            name: name.to_owned(),
            rules,
            exceptions: names.contains(&"exception").then(|| format!("data.{name}.exception")),
            field: only_field(modules.iter().copied(), "input."),
        })
    }
}

/// The package `name`, and all that it refers to by way of any others.
fn used_by<'a>(name: &'a str, packages: &BTreeMap<&'a str, Vec<&Module>>) -> Vec<&'a str> {
    let (mut used, mut pending) = (vec![name], vec![name]);
    while let Some(modules) = pending.pop().and_then(|user| packages.get(user)) {
        let is_new = |other: &&str| !used.contains(other) && modules.iter().any(|module| module.uses(other));
        let new: Vec<_> = packages.keys().copied().filter(is_new).collect();
        used.extend(&new);
        pending.extend(new);
    }
    used
}

/// Whether it reads `input` as a list of files, which would never match an object.
fn combines(module: &Module) -> bool {
    module.mentions("contents") && !module.words.iter().any(|word| word.text.starts_with("input."))
}

/// The description or the title in a module's first `METADATA` comment.
fn description(text: &str) -> Option<String> {
    let comment =
        text.lines().skip_while(|line| line.trim() != "# METADATA").skip(1).map_while(|line| line.strip_prefix('#'));
    let metadata =
        crate::document::parse_all(comment.collect::<Vec<_>>().join("\n").as_bytes()).into_iter().next()?.ok()?;
    ["description", "title"].iter().find_map(|key| metadata.root().str_at(key)).map(|text| text.trim().to_owned())
}
