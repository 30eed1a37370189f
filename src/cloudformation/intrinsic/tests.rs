use fastrand::Rng;

use super::*;

const TEXTS: &[&str] =
    &["a", "", "5", "1e3", "true", "null", "~", "!Ref x", "${A.B}", "a: b", "two\nlines\n", " é\"", "Ref", "Condition"];

fn text(rng: &mut Rng) -> &'static str {
    TEXTS[rng.usize(..TEXTS.len())]
}

fn expression(rng: &mut Rng, depth: u32) -> Expression {
    match rng.u8(..if depth == 0 { 6 } else { 12 }) {
        0 => Expression::Null,
        1 => rng.bool().into(),
        2 => rng.i64(..).into(),
        3 => rng.u64(..).into(),
        4 => (f64::from(rng.i16(..)) / 8.0).into(),
        5 => text(rng).into(),
        6 => Expression::List((0..rng.u8(..3)).map(|_| expression(rng, depth - 1)).collect()),
        7 => {
            let keys = TEXTS.iter().skip(rng.usize(..TEXTS.len())).take(rng.usize(..3));
            Expression::map(keys.map(|key| (*key, expression(rng, depth - 1))))
        }
        _ => intrinsic(rng, depth - 1).into(),
    }
}

fn intrinsic(rng: &mut Rng, depth: u32) -> Intrinsic {
    let (name, function) = (text(rng), Function::ALL[rng.usize(..Function::ALL.len())]);
    let [a, b, c] = [(); 3].map(|()| expression(rng, depth));
    let built = match function {
        Function::Ref => Intrinsic::reference(a),
        Function::GetAtt => Intrinsic::get_att(a, b),
        Function::ImportValue => Intrinsic::import_value(a),
        Function::GetStackOutput => Intrinsic::get_stack_output(a, b),
        Function::Base64 => Intrinsic::base64(a),
        Function::Cidr => Intrinsic::cidr(a, b, c),
        Function::FindInMap if rng.bool() => Intrinsic::find_in_map(a, b, c),
        Function::FindInMap => Intrinsic::find_in_map_or(name, a, b, c),
        Function::GetAZs => Intrinsic::get_azs(a),
        Function::Join => Intrinsic::join(name, a),
        Function::Select => Intrinsic::select(a, b),
        Function::Split => Intrinsic::split(name, a),
        Function::Sub if rng.bool() => Intrinsic::substitute(name),
        Function::Sub => Intrinsic::substitute_with(name, [(text(rng), a)]),
        Function::If => Intrinsic::if_else(name, a, b),
        Function::And => Intrinsic::and([Intrinsic::equals(a, b), Intrinsic::condition(name)]),
        Function::Or => Intrinsic::or([Intrinsic::equals(a, b), Intrinsic::condition(name)]),
        Function::Not => Intrinsic::negate(Intrinsic::equals(a, b)),
        Function::Equals => Intrinsic::equals(a, b),
        Function::Condition => Intrinsic::condition(name),
        Function::ForEach => Intrinsic::for_each(name, text(rng), a, b),
        Function::Length => Intrinsic::length(a),
        Function::ToJsonString => Intrinsic::to_json_string(a),
        Function::Transform => Intrinsic::transform(name, [(text(rng), a)]),
    };
    assert_eq!(built.function(), function);
    built
}

#[test]
fn any_call_survives_json_and_yaml() {
    for seed in 0..2000 {
        let call = intrinsic(&mut Rng::with_seed(seed), 3);
        let (json, yaml) = (serde_json::to_string(&call).unwrap(), yaml_serde::to_string(&call).unwrap());
        assert_eq!(serde_json::from_str::<Intrinsic>(&json).unwrap(), call, "{json}");
        assert_eq!(yaml_serde::from_str::<Intrinsic>(&yaml).unwrap(), call, "{yaml}");
    }
}

#[test]
fn reads_the_short_form() {
    let short: Intrinsic = yaml_serde::from_str("!Select [0, !Split [',', !ImportValue subnets]]").unwrap();
    assert_eq!(short, Intrinsic::select(0, Intrinsic::split(",", Intrinsic::import_value("subnets"))));
    assert!(yaml_serde::from_str::<Intrinsic>("!Rf a").is_err());
    assert!(yaml_serde::from_str::<Intrinsic>("{Name: a}").is_err());
}

#[test]
fn a_property_is_its_own_type_or_a_function() {
    let read = yaml_serde::from_str::<Property<Vec<Property<u16>>>>;
    assert_eq!(
        read("[80, !Ref Port]").unwrap(),
        Property::Literal(vec![Property::Literal(80), Intrinsic::reference("Port").into()])
    );
    assert_eq!(read("{Ref: AWS::NoValue}").unwrap(), Intrinsic::no_value().into());
    assert!(read("[http]").is_err());
}
