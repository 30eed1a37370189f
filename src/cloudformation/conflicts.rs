//! Resources of one stack that cannot both be created.

use std::borrow::Cow;

use foldhash::HashMap;

use super::evaluated::{Data, Evaluated, Unknown};
use super::explore::{Analysis, Survey};
use super::function::placed;
use super::rules::{example, undecided};
use super::sam;
use crate::document::Node;
use crate::finding::{Finding, Rule, Severity, rules};
use crate::format::ip::{self, Cidr};
use crate::wording::{self, quote};

rules! {
    /// Two resources of one type cannot have the same physical name, or whatever else identifies them. It is a warning
    /// if each has a condition of its own, and only some parameters create both.
    DUPLICATE_RESOURCE = Error("cfn-duplicate-resource", 2, example!(
        "AWS::SQS::Queue", "QueueName: jobs\n  Other: {Type: AWS::SQS::Queue, Properties: {QueueName: jobs}}"
    ));

    /// A subnet's addresses lie within those of its VPC, and overlap with those of no other subnet there.
    SUBNET_RANGE = Error("cfn-subnet-range", 2, example!(
        "AWS::EC2::Subnet", "VpcId: !Ref Net",
        "CidrBlock: 10.8.1.0/24\n  Net: {Type: AWS::EC2::VPC, Properties: {CidrBlock: 10.7.0.0/16}}"
    ));
}

const MOST_SUBSCRIPTION_FILTERS: usize = 5;

/// What a resource holds for itself alone, and where the template says so.
struct Claim<'a> {
    resource: usize,
    at: Node<'a>,
}

struct Stack<'s, 'a> {
    analysis: &'s Analysis<'s, 'a>,
    surveys: &'s [Survey<'a>],
    findings: Vec<(usize, Finding)>,
}

/// Each conflict, with the index of the later resource.
pub(super) fn find<'a>(analysis: &Analysis<'_, 'a>, surveys: &[Survey<'a>]) -> Vec<(usize, Finding)> {
    let mut stack = Stack { analysis, surveys, findings: Vec::new() };
    stack.identities();
    stack.subnets();
    stack.subscription_filters();
    stack.routes();
    stack.findings
}

impl<'s, 'a> Stack<'s, 'a> {
    /// Each resource's index, deployed type and properties.
    fn resources(&self) -> impl Iterator<Item = (usize, &'a str, &'s Evaluated<'a>)> + use<'s, 'a> {
        let template = self.analysis.template;
        template.resources.items.iter().zip(self.surveys).enumerate().filter_map(|(index, (item, survey))| {
            Some((index, template.deployed_type(&item.name)?, survey.value.get("Properties")?))
        })
    }

    fn of_type(&self, wanted: &'static str) -> impl Iterator<Item = (usize, &'s Evaluated<'a>)> + use<'s, 'a> {
        self.resources().filter(move |(_, name, _)| *name == wanted).map(|(index, _, properties)| (index, properties))
    }

    /// Reports the first of `earlier` that can exist together with `claim`. `what` completes "`Other` …".
    fn report<'c>(
        &mut self,
        claim: &Claim<'a>,
        earlier: impl IntoIterator<Item = &'c Claim<'a>>,
        rule: &'static Rule,
        what: &str,
    ) where
        'a: 'c,
    {
        let Analysis { template, premises, .. } = self.analysis;
        for other in earlier.into_iter().take_while(|_| template.spend(1)) {
            let both = [claim.resource, other.resource];
            let finding = match (self.analysis.can_coexist(both), template.resources.items.get(other.resource)) {
                (Some(true), Some(item)) => placed(rule, claim.at, format!("{} {what}", quote(&item.name))),
                (None, _) => undecided(claim.at, "whether this conflicts with another resource"),
                _ => continue,
            };
            let is_avoidable =
                matches!(both.map(|index| premises.get(index)), [Some(Some(one)), Some(Some(two))] if one != two);
            let severity = if is_avoidable && finding.rule == rule.id { Severity::Warning } else { finding.severity };
            let finding = Finding { severity, ..finding }.with_related(other.at, "the other one");
            return self.findings.push((claim.resource, finding));
        }
    }

    fn identities(&mut self) {
        let mut claims = HashMap::<_, Vec<_>>::default();
        for (resource, type_name, properties) in self.resources() {
            let has_private_dns = || properties.get("PrivateDnsEnabled").and_then(Evaluated::text) == Some("true");
            let names = match (type_name, self.analysis.template.types.get(type_name)) {
                ("AWS::EC2::VPCEndpoint", _) if has_private_dns() => vec!["VpcId", "PrivateDnsEnabled", "ServiceName"],
                (_, Some(schema)) => schema.unique_properties(),
                _ => continue,
            };
            let identity: Option<Vec<_>> = names.iter().map(|name| properties.get(name)?.identity()).collect();
            let Some((identity, last)) = identity.zip(names.last().and_then(|name| properties.get(name))) else {
                continue;
            };
            let (claim, earlier) = (Claim { resource, at: last.at }, claims.entry((type_name, identity)).or_default());
            self.report(
                &claim,
                &*earlier,
                &DUPLICATE_RESOURCE,
                &format!("has the same {}", wording::list(&names, "and")),
            );
            earlier.push(claim);
        }
    }

    fn subnets(&mut self) {
        let mut claims = HashMap::<_, Vec<(Cidr, Claim<'a>)>>::default();
        for (resource, properties) in self.of_type("AWS::EC2::Subnet") {
            let Some((vpc, written)) = properties.get("VpcId").zip(properties.get("CidrBlock")) else { continue };
            let Some((identity, block)) = vpc.identity().zip(cidr(written)) else { continue };
            if let Some(ranges) = self.ranges_of(vpc).filter(|ranges| !ranges.iter().any(|range| holds(*range, block)))
            {
                let ranges = ranges.iter().map(|range| format!("{}/{}", range.address, range.prefix));
                let message = format!("{} is not within {} of its VPC", written.shown(), wording::list(ranges, "or"));
                self.findings.push((resource, placed(&SUBNET_RANGE, written.at, message)));
            }
            let (claim, earlier) = (Claim { resource, at: written.at }, claims.entry(identity).or_default());
            if !self.analysis.template.spend(earlier.len() / 16) {
                return;
            }
            let overlapping = earlier.iter().filter(|(other, _)| holds(*other, block) || holds(block, *other));
            self.report(&claim, overlapping.map(|(_, other)| other), &SUBNET_RANGE, "has some of the same addresses");
            earlier.push((block, claim));
        }
    }

    /// The IPv4 blocks of a VPC that the template creates, if they are all known.
    fn ranges_of(&self, vpc: &Evaluated<'a>) -> Option<Vec<Cidr>> {
        let template = self.analysis.template;
        let Data::Unknown(Unknown::Resource(name)) = &vpc.data else { return None };
        template.spend(self.surveys.len() / 16).then_some(())?;
        let index = template.resources.index(name.strip_suffix(".VpcId").unwrap_or(name))?;
        let own = self.of_type("AWS::EC2::VPC").find(|(other, _)| *other == index)?.1;
        let added = self.of_type("AWS::EC2::VPCCidrBlock").map(|(_, properties)| properties);
        let ipv4 = added.filter(|added| ["CidrBlock", "Ipv4IpamPoolId"].iter().any(|name| added.get(name).is_some()));
        [own].into_iter().chain(ipv4).map(|properties| cidr(properties.get("CidrBlock")?)).collect()
    }

    fn subscription_filters(&mut self) {
        let mut counts = HashMap::<Cow<'_, str>, usize>::default();
        for (resource, properties) in self.of_type("AWS::Logs::SubscriptionFilter") {
            let is_certain = self.analysis.premises.get(resource) == Some(&None);
            let Some(group) = properties.get("LogGroupName").filter(|_| is_certain) else { continue };
            let Some(count) = group.identity().map(|name| counts.entry(name).or_default()) else { continue };
            *count += 1;
            if *count > MOST_SUBSCRIPTION_FILTERS {
                let message = format!("a log group takes at most {MOST_SUBSCRIPTION_FILTERS} subscription filters");
                self.findings.push((resource, placed(&DUPLICATE_RESOURCE, group.at, message)));
            }
        }
    }

    fn routes(&mut self) {
        let template = self.analysis.template;
        let mut claims = HashMap::<_, Vec<_>>::default();
        for (resource, item) in template.resources.items.iter().enumerate() {
            for (route, at) in sam::routes(template, item) {
                let (claim, earlier) = (Claim { resource, at }, claims.entry(route).or_default());
                self.report(&claim, &*earlier, &sam::EVENT, "already serves this method and path of the API");
                earlier.push(claim);
            }
        }
    }
}

fn cidr(value: &Evaluated<'_>) -> Option<Cidr> {
    ip::legacy_cidr(value.text().filter(|_| !value.is_secret)?).ok()
}

fn holds(outer: Cidr, inner: Cidr) -> bool {
    outer.prefix <= inner.prefix && outer.contains(inner.address)
}
