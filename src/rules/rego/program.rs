//! Modules compiled together, and their evaluation within bounds.

use std::num::NonZeroU32;
use std::sync::{Mutex, OnceLock};
use std::time::Duration;

use regorus::utils::limits::ExecutionTimerConfig;
use regorus::{Engine, LimitError, PolicyLengthConfig, Value};

use super::builtins::{self, MOST_BYTES};
use super::module::{Fault, LONGEST_LINE, Module};
use super::{Unknowns, to_rego};
use crate::document::Node;
use crate::rules::RuleError;
use crate::rules::read::Read;

/// For one rule and one object. regorus counts no steps.
const LONGEST: Duration = Duration::from_secs(5);
const STEPS_BETWEEN_CLOCK_READINGS: NonZeroU32 = NonZeroU32::new(256).expect("it is not zero");

pub(in crate::rules) struct Program {
    compiled: Engine,
    /// Copies that are not in use. Evaluation changes an engine, so each thread takes one.
    spare: Mutex<Vec<Engine>>,
    modules: Vec<Module>,
    /// The limit that it passed. It is not run again, or each of many objects could take as long.
    passed_limit: OnceLock<String>,
}

impl Program {
    /// `data` are mappings, which are merged. `rule` is any one that the modules have.
    pub fn compile(modules: &[Module], data: &[Node<'_>], rule: &str) -> Read<Self> {
        let mut engine = Engine::new();
        // As in OPA, a builtin that fails is undefined.
        engine.set_strict_builtin_errors(false);
        engine.set_gather_prints(true);
        engine.set_execution_timer_config(ExecutionTimerConfig {
            limit: LONGEST,
            check_interval: STEPS_BETWEEN_CLOCK_READINGS,
        });
        engine.set_policy_length_config(PolicyLengthConfig { max_col: LONGEST_LINE, ..PolicyLengthConfig::default() });
        builtins::add_to(&mut engine);
        for (index, module) in modules.iter().enumerate() {
            engine.set_rego_v0(module.is_v0);
            engine
                .add_policy(index.to_string(), module.text.clone())
                .map_err(|error| module.fault(Fault::of(error)))?;
        }
        for &document in data {
            let conflict = |_| RuleError::at(document, "this sets a key of `data` that another data file has set");
            engine.add_data(to_rego(document, Unknowns::AsText)).map_err(conflict)?;
        }
        if let Some(fault) = engine.compile_with_entrypoint(&rule.into()).err().map(Fault::of) {
            let module = named(modules, &fault).or(modules.first());
            return Err(
                module.map_or_else(|| RuleError::without_place("there is no Rego"), |module| module.fault(fault))
            );
        }
        Ok(Self { compiled: engine, spare: Mutex::default(), modules: modules.to_vec(), passed_limit: OnceLock::new() })
    }

    /// The value of `rule`, such as `data.main.deny`. Fails with a message that quotes nothing of the input.
    pub fn evaluate(&self, rule: &str, input: Value) -> Result<Value, String> {
        if let Some(limit) = self.passed_limit.get() {
            return Err(format!("this policy was not run: on an earlier object it passed the limit of {limit}"));
        }
        let spare = self.spare.lock().ok().and_then(|mut spare| spare.pop());
        let mut engine = spare.unwrap_or_else(|| self.compiled.clone());
        engine.set_input(input);
        let (result, is_out_of_room) = builtins::metered(|| engine.eval_rule(rule.to_owned()));
        let limit = match result {
            _ if is_out_of_room => format!("{} MiB", MOST_BYTES >> 20),
            Ok(value) => {
                _ = engine.take_prints();
                _ = self.spare.lock().map(|mut spare| spare.push(engine));
                return Ok(value);
            }
            Err(error) if matches!(error.downcast_ref(), Some(LimitError::TimeLimitExceeded { .. })) => {
                format!("{} seconds", LONGEST.as_secs())
            }
            Err(error) => return Err(self.failure(&Fault::of(error))),
        };
        Err(format!("this policy was cut short: it passes the limit of {}", self.passed_limit.get_or_init(|| limit)))
    }

    fn failure(&self, fault: &Fault) -> String {
        let region = named(&self.modules, fault).map(|module| module.region(fault.place));
        let place = region.map(|region| format!(" at {}:{}", region.file, region.start.line())).unwrap_or_default();
        // regorus goes on to print the values that are at fault.
        let cause =
            fault.message.split(['`', '"', '{', '[']).next().unwrap_or_default().trim_end_matches([' ', ':', '(']);
        format!("this policy fails{place}: {cause}")
    }
}

fn named<'m>(modules: &'m [Module], fault: &Fault) -> Option<&'m Module> {
    modules.get(fault.module.parse::<usize>().ok()?)
}
