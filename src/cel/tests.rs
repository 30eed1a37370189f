use super::*;
use crate::document::{Tree, parse_all};
use crate::model::{Dialect, Model};

fn tree(yaml: &str) -> Tree {
    parse_all(yaml.as_bytes()).remove(0).unwrap()
}

fn version(text: &str) -> Environment<'static> {
    Environment::new(text.parse().unwrap())
}

fn run(environment: &Environment<'_>, source: &str, object: &str) -> Result<bool, Failure> {
    let (program, tree) = (environment.compile(source).unwrap(), tree(object));
    program.holds(&Bindings::default().with("object", Value::node(tree.root())), &Budget::default())
}

#[test]
fn agrees_with_the_recorded_answers_of_a_server() {
    let fixture = tree(include_str!("../../testdata/cel/fixture.yaml"));
    let (model, root) = Model::compile(fixture.root().get("schema").unwrap(), Dialect::Crd).unwrap();
    let environment = Environment::new("1.34".parse().unwrap()).variable("self", Type::of(&model, root));
    let answers = include_str!("../../testdata/cel/answers.tsv").lines().filter(|line| !line.starts_with('#'));
    let mut disagreements = Vec::new();
    for (expected, source) in answers.map(|line| line.split_once('\t').unwrap()) {
        let outcome = environment.compile_as_any(source, &[Type::Bool]).map(|program| {
            let value = Value::typed(fixture.root().get("value").unwrap(), &model, root);
            program.holds(&Bindings::default().with("self", value), &Budget::default())
        });
        let answer = match &outcome {
            Err(_) => "invalid".to_owned(),
            Ok(Err(Failure::Runtime(_))) => "error".to_owned(),
            Ok(other) => other.as_ref().map_or("unsupported".to_owned(), bool::to_string),
        };
        if answer != expected {
            disagreements.push(format!("{source}\n    is {expected}, not {outcome:?}"));
        }
    }
    assert!(disagreements.is_empty(), "{}", disagreements.join("\n"));
}

#[test]
fn functions_arrive_with_their_release() {
    for (source, last_without, first_with) in [
        ("sets.contains([1], [1])", "1.29", "1.30"),
        ("isIP('::1')", "1.30", "1.31"),
        ("!format.uuid().validate('a').orValue([]).all(x, false)", "1.31", "1.32"),
        ("[1].all(i, v, i < v)", "1.32", "1.33"),
        ("isSemver('1.0.0')", "1.33", "1.34"),
        ("[[2, 2], [1]].flatten().distinct().sort().reverse().slice(0, 1) == [2]", "1.34", "1.35"),
        ("lists.range(3).sortBy(x, -x) == [2, 1, 0]", "1.34", "1.35"),
    ] {
        let refusal = version(last_without).compile(source).unwrap_err().message;
        assert!(refusal.contains(&format!("needs Kubernetes {first_with}")), "{source}: {refusal}");
        assert_eq!(run(&version(first_with), source, "{}"), Ok(true), "{source}");
    }
}

#[test]
fn a_function_is_refused_in_the_release_that_adds_it() {
    let refusal = Environment::new("1.37".parse().unwrap()).compile("['a'].includes('a')").unwrap_err().message;
    assert!(refusal.contains("needs Kubernetes 1.38"), "{refusal}");
}

#[test]
fn says_what_is_wrong() {
    for (source, message, help) in [
        ("objet.a", "there is no variable `objet`", Some("did you mean `object`?")),
        ("request.nme", "`AdmissionRequest` has no field `nme`", Some("did you mean `name`?")),
        ("'a'.startswith('a')", "there is no function `startswith`", Some("did you mean `startsWith`?")),
        ("'a'.contains(1)", "there is no `string.contains(int)`", Some("there is `string.contains(string)`")),
        ("1 == 'a'", "`==` does not work on `int` and `string`", None),
        ("1 +", "it ends too early", None),
        ("1 2", "unexpected token at column 3", None),
    ] {
        let error = version("1.34").admission().compile(source).unwrap_err();
        assert_eq!((error.message.as_str(), error.help.as_deref()), (message, help));
    }
}

#[test]
fn an_unknown_value_matters_only_where_it_decides() {
    let (environment, budget) = (Environment::complete().variable("object", Type::Dyn).authorizer(), Budget::default());
    for (source, expected) in [
        ("object.a == 1 || object.b == 2", Ok(true)),
        ("has(object.a) && 2 in [object.b]", Ok(true)),
        ("object.missing == 1 || object.a == 1", Err(Failure::Unknown)),
        ("authorizer.path('/').check('get').allowed()", Err(Failure::needs("the cluster's authorizer"))),
        ("cel.bind(x, object.a, cel.bind(y, object.b, y == 2 || x == 1))", Ok(true)),
    ] {
        let program = environment.compile(source).unwrap();
        let object = Value::record([("a", Value::Unknown), ("b", Value::Int(2))]);
        assert_eq!(program.holds(&Bindings::default().with("object", object), &budget), expected, "{source}");
    }
}

#[test]
fn variables_are_evaluated_only_when_read() {
    let mut environment = version("1.34");
    let [broken, two] =
        [("broken", "1 / 0"), ("two", "1 + 1")].map(|(name, source)| environment.define(name, source).unwrap());
    assert!(environment.compile("variables.two == 'a'").is_err() && environment.compile("variables.three").is_err());
    let program = environment.compile("variables.two == 2 ? true : variables.broken == 1").unwrap();
    let bindings = Bindings::default().with_lazy("broken", &broken).with_lazy("two", &two);
    assert_eq!(program.holds(&bindings, &Budget::default()), Ok(true));
}

#[test]
fn a_second_variable_of_one_name_does_not_reset_the_depth() {
    let (mut environment, chain) = (Environment::complete(), "+0".repeat(100));
    environment.define("a", &format!("1{chain}")).unwrap();
    environment.define("a", "1").unwrap();
    assert!(environment.define("b", &format!("variables.a{chain}")).unwrap_err().is_limit);
}

#[test]
fn loops_cannot_nest_a_value_without_end() {
    let wrap = format!(".map(x, {}x{})", "{1: ".repeat(20), "}".repeat(20));
    let outcome = |inner: usize, outer: usize| {
        let step = format!(".map(x, [x]{}[0])", wrap.repeat(inner));
        let program = Environment::complete().compile(&format!("[1]{}.all(y, y == y)", step.repeat(outer))).unwrap();
        program.holds(&Bindings::default(), &Budget::default())
    };
    assert_eq!(outcome(2, 3), Ok(true));
    assert_eq!(outcome(26, 33), Err(Failure::needs("a value that is nested past the limit")));
}

#[test]
fn depth_is_limited_however_it_is_reached() {
    let environment = Environment::complete().variable("object", Type::Dyn);
    let shapes = [
        ("(", ")"),
        ("[", "]"),
        ("{1: ", "}"),
        ("dyn(", ")"),
        ("!-", ""),
        ("", "+object"),
        ("", ".a"),
        ("", "[0]"),
        ("", ".trim()"),
        ("", ".map(x, x)"),
        ("true?1:", ""),
        ("[1].all(x,", ")"),
        ("[1].all(i,x,", ")"),
    ];
    for (before, after) in shapes {
        let nested = |times: usize| format!("{}object{}", before.repeat(times), after.repeat(times));
        assert!(environment.compile(&nested(5000)).unwrap_err().is_limit, "{before}{after}");
        // Whatever passes the limit must fit a test thread's stack.
        for program in [40, 62, 125].into_iter().filter_map(|times| environment.compile(&nested(times)).ok()) {
            let _ = program.holds(&Bindings::default().with("object", true.into()), &Budget::default());
        }
    }
    let mut environment = Environment::complete();
    let mut chain = (0..200).map(|link| environment.define("a", if link == 0 { "1" } else { "variables.a + 1" }));
    assert!(chain.any(|defined| defined.is_err_and(|error| error.is_limit)));
}

#[test]
fn the_budget_ends_runaway_work() {
    for source in [
        "lists.range(1000000000).size() > 0".to_owned(),
        format!("['aaaaaaaa']{}.size() > 0", ".map(x, x + x)".repeat(50)),
        format!("[dyn(1)]{}.all(x, '%s'.format([x]) != '')", ".map(x, [x, x])".repeat(50)),
        format!("'{}'.findAll('a*b|a').size() > 0", "a".repeat(10_000)),
        r"lists.range(1000).all(x, !'a'.matches(r'(?i)[\x00-\x{10FFF}]{2}' + string(x)))".to_owned(),
    ] {
        assert!(matches!(run(&Environment::complete(), &source, "{}"), Err(Failure::Unsupported(_))), "{source}");
    }
}

#[test]
fn reading_a_value_again_is_paid_again() {
    let schema = "{type: object, properties: {list: {type: array, items: {type: string, format: byte}}, \
        map: {type: object, additionalProperties: {type: string, format: byte}}, time: {type: string, format: duration}}}";
    let (model, root) = Model::compile(tree(schema).root(), Dialect::Crd).unwrap();
    let object = tree(&format!("{{list: [{0}], map: {{a: {0}}}, time: {1}}}", "abcd".repeat(1000), "1s".repeat(200)));
    for reading in [
        "self.list.all(x, true)",
        "self.map.all(k, v, true)",
        "!(b'' in self.list)",
        "size(self.list + self.list) > 0",
        "self.list.first().hasValue()",
        "self.time > duration('1s')",
    ] {
        let environment = Environment::complete().variable("self", Type::of(&model, root));
        let program = environment.compile(&format!("lists.range(1000).all(turn, {reading})")).unwrap();
        let bindings = Bindings::default().with("self", Value::typed(object.root(), &model, root));
        let budget = Budget::new(crate::budget::LEAST_STEPS);
        assert!(matches!(program.holds(&bindings, &budget), Err(Failure::Unsupported(_))), "{reading}");
    }
}

#[test]
fn each_key_of_a_wide_map_can_be_looked_up() {
    let object: String = (0..20_000).map(|key| format!("k{key}: 1\n")).collect();
    let environment = Environment::complete().variable("object", Type::Dyn);
    assert_eq!(run(&environment, "object.all(key, object[key] == 1) && object == object", &object), Ok(true));
}

#[test]
fn no_jumble_of_tokens_panics() {
    let tokens: Vec<_> = r#"( ) [ ] { } . , ? : ! - + == && in 1 0x 1.5 1u 'é' "\ r'' b'\377' '\u00e' é ` x object null
        has all map format matches .? [] {} '%s' '''"#
        .split_whitespace()
        .collect();
    let (environment, mut random) =
        (Environment::complete().variable("object", Type::Dyn), fastrand::Rng::with_seed(1));
    let mut compiled = 0;
    for _ in 0..20_000 {
        let source: String = (0..random.usize(1..9)).map(|_| tokens[random.usize(..tokens.len())]).collect();
        if let Ok(program) = environment.compile(&source) {
            let _ = program.evaluate(&Bindings::default().with("object", Value::Null), &Budget::default());
            compiled += 1;
        }
    }
    assert!(compiled > 100);
}
