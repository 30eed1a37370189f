//! What the input offers, filed so that each reference takes a few look-ups. Only what is asked for is filed.

use foldhash::{HashMap, HashSet};

use super::Origin;
use super::facts::{Digest, Facts, Members, Namespace, PODS, Pods, Reference, Wanted, digest, target};
use super::selector_index::SelectorIndex;
use crate::budget::Budget;

/// Every selector may select every pod, so the work is limited. A step is a label, a member or a claim.
const SPARE_STEPS: usize = 5_000_000;
const STEPS_PER_OBJECT: usize = 100;
const BYTES_PER_STEP: usize = 64;

/// How near to a reference an object is written. The nearest definitions are the ones that count.
#[derive(Clone, Copy, Hash)]
enum Circle {
    File(u32),
    Folder(u32),
    Input,
}

impl Circle {
    fn around(origin: Origin) -> [Self; 3] {
        [Self::File(origin.file), Self::Folder(origin.folder), Self::Input]
    }
}

/// What is known of a target.
#[derive(Clone, Copy, Hash)]
enum Claim<'a> {
    Exists,
    Has(&'a str),
    MayHaveAny,
}

/// Whom a claim is about. With no namespace, it is about the target in any.
#[derive(Clone, Copy, Hash)]
struct Key(Digest, Circle, Option<Namespace>);

#[derive(Default)]
pub(super) struct Index<'a> {
    /// The targets of references, and each with each member that is asked of it.
    asked: HashSet<Digest>,
    claims: HashSet<Digest>,
    /// The members of the first whole definition under each key.
    definitions: HashMap<Digest, &'a str>,
    namespaces: HashSet<Namespace>,
    /// The objects that a controller may add any member to.
    implied: HashSet<Digest>,
    budget: Budget,
}

impl<'a> Index<'a> {
    /// Fails with the object at which the steps run out.
    pub fn of(objects: &[(usize, Origin, &'a Facts)]) -> Result<Self, (usize, &'a Facts)> {
        let mut index = Self { budget: Budget::new(SPARE_STEPS + STEPS_PER_OBJECT * objects.len()), ..Self::default() };
        let mut selectors = HashMap::default();
        for reference in objects.iter().flat_map(|(_, _, facts)| facts.references()) {
            let anonymous = target(reference.wanted.kind(), None);
            for target in [reference.target, anonymous] {
                index.asked.insert(target);
                index.asked.extend(reference.member.as_deref().map(|member| digest((target, member))));
            }
            if let Wanted::Pods { selector } = &reference.wanted {
                selectors.insert(reference.target, &**selector);
            }
        }
        if !index.asked.is_empty() {
            // Growing these would take as long as filling them, while the other threads have nothing to do.
            index.claims.reserve(4 * index.asked.len());
            index.definitions.reserve(index.asked.len());
            index.file_all(objects, SelectorIndex::new(selectors))?;
        }
        Ok(index)
    }

    fn file_all(
        &mut self,
        objects: &[(usize, Origin, &'a Facts)],
        mut selectors: SelectorIndex<'a>,
    ) -> Result<(), (usize, &'a Facts)> {
        self.implied.extend(objects.iter().flat_map(|(_, _, facts)| facts.implied()));
        let any_pods = [target(PODS, None)];
        for &(number, origin, facts) in objects {
            self.namespaces.insert(facts.namespace);
            let selected_by = match facts.pods() {
                Some(Pods::Labelled(labels)) => selectors.selecting(labels, &self.budget),
                Some(Pods::Unknown) => &any_pods,
                None => &[],
            };
            for &target in selected_by.iter().chain([&facts.target]) {
                if self.budget.is_spent() {
                    return Err((number, facts));
                } else if self.asked.contains(&target) {
                    self.file(target, origin, facts);
                }
            }
            for &target in facts.implied() {
                self.claim(target, &[Circle::Input], facts.namespace, [Claim::Exists, Claim::MayHaveAny]);
            }
        }
        Ok(())
    }

    fn file(&mut self, target: Digest, origin: Origin, facts: &'a Facts) {
        let (circles, namespace) = (Circle::around(origin), facts.namespace);
        self.claim(target, &[Circle::Input], namespace, [Claim::Exists]);
        let members = match facts.members() {
            Members::Listed(members) if !self.implied.contains(&facts.target) => &**members,
            _ => return self.claim(target, &circles, namespace, [Claim::MayHaveAny]),
        };
        for member in members.lines() {
            _ = self.budget.spend(1 + member.len() / BYTES_PER_STEP);
            if self.asked.contains(&digest((target, member))) {
                self.claim(target, &circles, namespace, [Claim::Has(member)]);
            }
        }
        for circle in circles {
            self.definitions.entry(digest(Key(target, circle, Some(namespace)))).or_insert(members);
        }
    }

    fn claim<const N: usize>(
        &mut self,
        target: Digest,
        circles: &[Circle],
        namespace: Namespace,
        claims: [Claim<'_>; N],
    ) {
        for key in circles.iter().flat_map(|&circle| [Key(target, circle, Some(namespace)), Key(target, circle, None)])
        {
            self.claims.extend(claims.map(|claim| digest((key, claim))));
            _ = self.budget.spend(N);
        }
    }

    /// Whether the claim is made of the target in a namespace that may be this one.
    fn may(&self, target: Digest, circle: Circle, namespace: Namespace, claim: Claim<'_>) -> bool {
        let is_claimed = |namespace| self.claims.contains(&digest((Key(target, circle, namespace), claim)));
        match namespace {
            Namespace::UNWRITTEN => is_claimed(None),
            _ => is_claimed(Some(namespace)) || is_claimed(Some(Namespace::UNWRITTEN)),
        }
    }

    /// Whether nothing in the input can be the target, in a namespace that the input deals with.
    pub fn is_missing(&self, reference: &Reference) -> bool {
        let may_exist = |target| self.may(target, Circle::Input, reference.namespace, Claim::Exists);
        (!reference.is_foreign || self.namespaces.contains(&reference.namespace))
            && !may_exist(reference.target)
            && !may_exist(target(reference.wanted.kind(), None))
    }

    /// If the target is there and certainly lacks `member`: the members that it does have, one a line.
    pub fn lacking(&self, reference: &Reference, member: &str, origin: Origin) -> Option<&'a str> {
        let namespace = reference.namespace;
        let may_have = |target, circle| {
            [Claim::Has(member), Claim::MayHaveAny].into_iter().any(|claim| self.may(target, circle, namespace, claim))
        };
        let default = Namespace::named("default");
        let same_namespace = match namespace {
            Namespace::UNWRITTEN => [namespace, default],
            _ if namespace == default => [namespace, Namespace::UNWRITTEN],
            _ => [namespace; 2],
        };
        let definition = |circle| {
            same_namespace
                .iter()
                .find_map(|&one| self.definitions.get(&digest(Key(reference.target, circle, Some(one)))))
        };
        let mut unanswered =
            Circle::around(origin).into_iter().take_while(|&circle| !may_have(reference.target, circle));
        let members = unanswered.find_map(definition)?;
        (!may_have(target(reference.wanted.kind(), None), Circle::Input)).then_some(members)
    }
}
