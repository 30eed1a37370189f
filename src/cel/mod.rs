//! The Common Expression Language as Kubernetes has it.
//!
//! An [`Environment`] declares variables and compiles an expression to a [`Program`], which is evaluated against
//! [`Bindings`] within a [`Budget`]. Values read the document tree in place.

pub(crate) use interface::*;

mod interface {
    use crate::cursor::Scope;
    use crate::document::Node;
    use crate::version::KubernetesVersion;
    use std::marker::PhantomData;
    use std::sync::Arc;

    /// `Type::of(&Model, TypeId)` and `Type::of_resource` (a root or embedded resource) borrow the model.
    #[derive(Clone, Debug)]
    pub(crate) enum Type<'m> {
        Dyn,
        Bool,
        Int,
        String,
        List(Arc<Type<'m>>),
        Named(&'m str),
    }
    impl<'m> Type<'m> {
        pub fn of<M, I>(_model: &'m M, _id: I) -> Self {
            Self::Dyn
        }
        pub fn of_resource<M, I>(_model: &'m M, _id: I) -> Self {
            Self::Dyn
        }
        pub fn optional(_inner: Self) -> Self {
            Self::Dyn
        }
    }

    #[derive(Clone)]
    pub(crate) struct Environment<'m>(PhantomData<&'m ()>);
    impl<'m> Environment<'m> {
        /// The functions that a server of this version allows in a new expression.
        pub fn new(_version: KubernetesVersion) -> Self {
            Self(PhantomData)
        }
        /// Every function, for expressions that are already stored or that no server sees.
        pub fn complete() -> Self {
            Self(PhantomData)
        }
        pub fn variable(self, _name: &'m str, _of: Type<'m>) -> Self {
            self
        }
        /// Declares `object`, `oldObject`, `request` and `namespaceObject`.
        pub fn admission(self) -> Self {
            self
        }
        /// Declares `authorizer`, which needs no binding and evaluates to `Failure::Unsupported`.
        pub fn authorizer(self) -> Self {
            self
        }
        /// Compiles `variables.NAME`, and declares it for later expressions.
        pub fn define(&mut self, _name: &'m str, source: &str) -> Result<Program, CompileError> {
            self.compile(source)
        }
        pub fn compile(&self, _source: &str) -> Result<Program, CompileError> {
            Ok(Program)
        }
        /// The result must have exactly this type, as the server demands: `dyn` is refused.
        pub fn compile_as(&self, source: &str, _result: &Type<'m>) -> Result<Program, CompileError> {
            self.compile(source)
        }
    }

    #[derive(Clone, Debug)]
    pub(crate) struct CompileError {
        pub message: String,
        pub help: Option<String>,
        /// The expression passes a limit of ours; the server may accept it.
        pub is_limit: bool,
    }

    #[derive(Debug)]
    pub(crate) struct Program;
    impl Program {
        pub fn uses(&self, _variable: &str) -> bool {
            false
        }
        pub fn evaluate<'a>(&'a self, _bindings: &Bindings<'a>, _budget: &Budget) -> Result<Value<'a>, Failure> {
            Err(Failure::Unsupported("the evaluator is not written yet".into()))
        }
        /// Evaluates to a boolean; any other result is `Failure::Runtime`.
        pub fn holds<'a>(&'a self, bindings: &Bindings<'a>, budget: &Budget) -> Result<bool, Failure> {
            self.evaluate(bindings, budget).map(|_| true)
        }
    }

    #[derive(Clone, Debug, PartialEq, Eq)]
    pub(crate) enum Failure {
        /// The server's evaluation would fail too.
        Runtime(String),
        /// The result depends on an unknown value.
        Unknown,
        /// We cannot evaluate this: it needs a cluster, or the budget ran out.
        Unsupported(String),
    }

    /// One for each object.
    #[derive(Default)]
    pub(crate) struct Budget(std::cell::Cell<u64>);

    #[derive(Default)]
    pub(crate) struct Bindings<'a>(std::cell::RefCell<Vec<Value<'a>>>);
    impl<'a> Bindings<'a> {
        pub fn with(self, _name: &'a str, _value: Value<'a>) -> Self {
            self
        }
        /// `variables.NAME`, evaluated at most once, on first use.
        pub fn with_lazy(self, _name: &'a str, _program: &'a Program) -> Self {
            self
        }
    }

    #[derive(Clone, Debug)]
    pub(crate) enum Value<'a> {
        Null,
        Bool(bool),
        Int(i64),
        String(&'a str),
        /// Reading it gives `Failure::Unknown`.
        Unknown,
        /// Reading it gives `Failure::Unsupported`; the text completes "it needs …".
        Unavailable(&'static str),
    }
    impl<'a> Value<'a> {
        /// `optional.none()`.
        pub const NONE: Self = Self::Null;
        /// A node with no schema.
        pub fn node(_node: Node<'a>) -> Self {
            Self::Null
        }
        /// A node typed by its schema. Apply defaults first.
        pub fn typed<M, I>(_node: Node<'a>, _model: &'a M, _id: I) -> Self {
            Self::Null
        }
        /// Makes the nodes that `scope` has marked unknown count as unknown.
        pub fn within(self, _scope: &'a Scope) -> Self {
            self
        }
        pub fn list(_items: impl IntoIterator<Item = Self>) -> Self {
            Self::Null
        }
        pub fn record(_fields: impl IntoIterator<Item = (&'a str, Self)>) -> Self {
            Self::Null
        }
        pub fn as_str(&self) -> Option<&str> {
            None
        }
    }
    impl<'a> From<&'a str> for Value<'a> {
        fn from(text: &'a str) -> Self {
            Self::String(text)
        }
    }
    impl From<String> for Value<'_> {
        fn from(_text: String) -> Self {
            Self::Null
        }
    }
}
