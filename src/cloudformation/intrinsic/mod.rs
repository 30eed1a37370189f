//! Intrinsic functions as typed values, for tools that build templates.

mod expression;
mod serialization;
#[cfg(test)]
mod tests;

pub use expression::{Expression, Property};

use super::Function;

/// A call of an intrinsic function. Serde writes the long form, and reads the long form or YAML's short one.
///
/// ```
/// use kube_validate::cloudformation::{Intrinsic, Property};
///
/// let delay: Property<u32> = Intrinsic::if_else("IsProduction", Intrinsic::reference("Delay"), 0).into();
/// assert_eq!(serde_json::to_string(&delay)?, r#"{"Fn::If":["IsProduction",{"Ref":"Delay"},0]}"#);
/// assert_eq!(delay, yaml_serde::from_str("!If [IsProduction, !Ref Delay, 0]")?);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Intrinsic {
    function: Function,
    /// The function's name, followed by the loop's for `Fn::ForEach`.
    key: String,
    argument: Box<Expression>,
}

impl Intrinsic {
    fn new(function: Function, argument: impl Into<Expression>) -> Self {
        Self { function, key: function.name().to_owned(), argument: Box::new(argument.into()) }
    }

    /// The function that is called.
    pub fn function(&self) -> Function {
        self.function
    }

    /// Its argument, which for most functions is a list.
    pub fn argument(&self) -> &Expression {
        &self.argument
    }

    /// The long form's key and value, to put a loop beside other entries of a mapping.
    pub fn into_entry(self) -> (String, Expression) {
        (self.key, *self.argument)
    }

    /// `Ref`: a parameter, a pseudo parameter such as `AWS::Region`, or a resource.
    pub fn reference(name: impl Into<Expression>) -> Self {
        Self::new(Function::Ref, name)
    }

    /// `Ref` of `AWS::NoValue`, which removes the field.
    pub fn no_value() -> Self {
        Self::reference("AWS::NoValue")
    }

    /// `Fn::GetAtt`
    pub fn get_att(resource: impl Into<Expression>, attribute: impl Into<Expression>) -> Self {
        Self::new(Function::GetAtt, [resource.into(), attribute.into()])
    }

    /// `Fn::ImportValue`
    pub fn import_value(export: impl Into<Expression>) -> Self {
        Self::new(Function::ImportValue, export)
    }

    /// `Fn::GetStackOutput`
    pub fn get_stack_output(stack: impl Into<Expression>, output: impl Into<Expression>) -> Self {
        Self::new(
            Function::GetStackOutput,
            Expression::map([("StackName", stack.into()), ("OutputName", output.into())]),
        )
    }

    /// `Fn::Base64`
    pub fn base64(text: impl Into<Expression>) -> Self {
        Self::new(Function::Base64, text)
    }

    /// `Fn::Cidr`: `count` subnets of `block`, each with `bits` host bits.
    pub fn cidr(block: impl Into<Expression>, count: impl Into<Expression>, bits: impl Into<Expression>) -> Self {
        Self::new(Function::Cidr, [block.into(), count.into(), bits.into()])
    }

    /// `Fn::FindInMap`
    pub fn find_in_map(map: impl Into<Expression>, row: impl Into<Expression>, column: impl Into<Expression>) -> Self {
        Self::new(Function::FindInMap, [map.into(), row.into(), column.into()])
    }

    /// `Fn::FindInMap` with a value for keys that the map lacks.
    pub fn find_in_map_or(
        map: impl Into<Expression>,
        row: impl Into<Expression>,
        column: impl Into<Expression>,
        default: impl Into<Expression>,
    ) -> Self {
        let default = Expression::map([("DefaultValue", default)]);
        Self::new(Function::FindInMap, [map.into(), row.into(), column.into(), default])
    }

    /// `Fn::GetAZs`. An empty region is the stack's own.
    pub fn get_azs(region: impl Into<Expression>) -> Self {
        Self::new(Function::GetAZs, region)
    }

    /// `Fn::Join`
    pub fn join(delimiter: &str, list: impl Into<Expression>) -> Self {
        Self::new(Function::Join, [delimiter.into(), list.into()])
    }

    /// `Fn::Select`
    pub fn select(index: impl Into<Expression>, list: impl Into<Expression>) -> Self {
        Self::new(Function::Select, [index.into(), list.into()])
    }

    /// `Fn::Split`
    pub fn split(delimiter: &str, text: impl Into<Expression>) -> Self {
        Self::new(Function::Split, [delimiter.into(), text.into()])
    }

    /// `Fn::Sub`
    pub fn substitute(text: &str) -> Self {
        Self::new(Function::Sub, text)
    }

    /// `Fn::Sub` with variables of its own.
    pub fn substitute_with(
        text: &str,
        variables: impl IntoIterator<Item = (impl Into<String>, impl Into<Expression>)>,
    ) -> Self {
        Self::new(Function::Sub, [text.into(), Expression::map(variables)])
    }

    /// `Fn::If`
    pub fn if_else(condition: &str, then: impl Into<Expression>, otherwise: impl Into<Expression>) -> Self {
        Self::new(Function::If, [condition.into(), then.into(), otherwise.into()])
    }

    /// `Fn::And`
    pub fn and(conditions: impl IntoIterator<Item = Self>) -> Self {
        Self::new(Function::And, Vec::from_iter(conditions))
    }

    /// `Fn::Or`
    pub fn or(conditions: impl IntoIterator<Item = Self>) -> Self {
        Self::new(Function::Or, Vec::from_iter(conditions))
    }

    /// `Fn::Not`
    pub fn negate(condition: Self) -> Self {
        Self::new(Function::Not, [condition])
    }

    /// `Fn::Equals`
    pub fn equals(left: impl Into<Expression>, right: impl Into<Expression>) -> Self {
        Self::new(Function::Equals, [left.into(), right.into()])
    }

    /// `Condition`: the value of another condition.
    pub fn condition(name: &str) -> Self {
        Self::new(Function::Condition, name)
    }

    /// `Fn::ForEach::name`: the entries of `body`, once for each item of `collection`.
    pub fn for_each(
        name: &str,
        variable: &str,
        collection: impl Into<Expression>,
        body: impl Into<Expression>,
    ) -> Self {
        let call = Self::new(Function::ForEach, [variable.into(), collection.into(), body.into()]);
        Self { key: format!("{}::{name}", call.key), ..call }
    }

    /// `Fn::Length`
    pub fn length(list: impl Into<Expression>) -> Self {
        Self::new(Function::Length, list)
    }

    /// `Fn::ToJsonString`
    pub fn to_json_string(value: impl Into<Expression>) -> Self {
        Self::new(Function::ToJsonString, value)
    }

    /// `Fn::Transform`: the result of a macro.
    pub fn transform(
        name: &str,
        parameters: impl IntoIterator<Item = (impl Into<String>, impl Into<Expression>)>,
    ) -> Self {
        Self::new(
            Function::Transform,
            Expression::map([("Name", name.into()), ("Parameters", Expression::map(parameters))]),
        )
    }
}
