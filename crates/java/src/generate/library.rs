//! What is known of the JDK. Any other call into it may run the user's code, and so do anything.

use super::term::{Op, Term};
use super::walk::{Value, Walk};
use crate::members::Member;
use crate::project::ClassId;
use crate::types::{INT, Type};

/// Methods of strings, boxes and enums that a clause may call.
#[rustfmt::skip]
const METHODS: [&str; 21] = [
    "length", "isEmpty", "isBlank", "charAt", "equals", "equalsIgnoreCase", "startsWith", "endsWith",
    "contains", "indexOf", "lastIndexOf", "compareTo", "hashCode", "booleanValue", "byteValue",
    "shortValue", "charValue", "intValue", "longValue", "floatValue", "doubleValue",
];
/// Static methods that a clause may call. None of them throws.
#[rustfmt::skip]
const FUNCTIONS: [(&str, &str); 16] = [
    ("Math", "abs"), ("Math", "min"), ("Math", "max"), ("Integer", "compare"), ("Long", "compare"),
    ("Double", "compare"), ("Double", "isNaN"), ("Double", "isInfinite"), ("Double", "isFinite"),
    ("Float", "isNaN"), ("Character", "isDigit"), ("Character", "isLetter"),
    ("Character", "isLetterOrDigit"), ("Character", "isWhitespace"), ("Character", "isUpperCase"),
    ("Character", "isLowerCase"),
];
/// Methods of strings and boxes that throw if their one argument is null.
#[rustfmt::skip]
const REFUSE_NULL: [&str; 12] = [
    "startsWith", "endsWith", "contains", "indexOf", "lastIndexOf", "compareTo", "concat", "matches",
    "split", "parseInt", "parseLong", "parseDouble",
];
/// Classes whose constructors call no method that a subclass could override.
const SAFE_TO_EXTEND: [&str; 6] =
    ["Object", "Enum", "Record", "AbstractList", "ArrayList", "HashMap"];

impl Walk<'_> {
    pub(super) fn call_library(
        &mut self,
        member: &Member<'_>,
        receiver: Option<&Value>,
        arguments: &[Value],
    ) -> Value {
        let class = self.project[member.owner].name.as_str();
        if class == "Objects"
            && let Some(value) = self.null_check(member.name, arguments)
        {
            return value;
        }
        if let Some(value) = receiver.and_then(|receiver| self.observe(member, receiver, arguments))
        {
            return value;
        }
        let takes_plain_data = arguments.iter().all(|argument| self.is_plain_data(&argument.ty));
        let is_immutable =
            class == "Math" || self.is_plain_data(&Type::Class(member.owner, Vec::new()));
        if is_immutable && (takes_plain_data || member.name == "equals") {
            if let Some(term) = self.pure_call(member, receiver, arguments) {
                return self.symbols.bounded(term).into();
            }
        } else if class == "StringBuilder" && takes_plain_data {
            self.changes += 1;
            self.has_changed_outside |=
                !receiver.is_some_and(|builder| self.has_exact_class(&builder.term));
            self.state.heap.is_untouched = false;
        } else if !matches!(
            (class, member.name),
            ("Object", "getClass") | ("Enum", "name" | "ordinal")
        ) {
            self.forget_heap();
        }
        if self.never_gives_null(member) {
            self.object(&member.ty)
        } else {
            self.unknown(&member.ty)
        }
    }

    pub(super) fn construct_library(&mut self, class: ClassId, object: &Term, arguments: &[Value]) {
        let is_own = self.has_exact_class(object)
            && matches!(object.ty, Type::Class(own, _) if own == class);
        let is_safe = is_own || SAFE_TO_EXTEND.contains(&self.project[class].name.as_str());
        if !is_safe || !arguments.iter().all(|argument| self.is_plain_data(&argument.ty)) {
            self.forget_heap();
        }
    }

    /// Only methods that cannot be overridden count, since any `toString` may give null.
    pub(super) fn never_gives_null(&self, member: &Member<'_>) -> bool {
        if !member.owner.is_library() || member.ty.is_primitive() {
            return false;
        }
        let is_box = self.project.unboxed(&Type::Class(member.owner, Vec::new())).is_some();
        match (self.project[member.owner].name.as_str(), member.name) {
            ("String", "valueOf") => member.parameters() != [self.project.known("Object")],
            ("String", name) => name != "transform",
            ("StringBuilder", _) | ("Object", "getClass") | ("Enum", "name") => true,
            (
                "Arrays" | "List" | "Set" | "Map" | "Optional" | "Stream" | "BigInteger"
                | "BigDecimal" | "Charset",
                _,
            ) => member.is_static(),
            (_, name) => is_box && (name == "valueOf" || name.starts_with("to")),
        }
    }

    /// Whether it is a method of `java.util.Collections` that makes a collection. The library's
    /// listing does not have that class.
    pub(super) fn is_collections_factory(&self, class: &Type, name: &str) -> bool {
        let imports = &self.project.unit(self.frame.class.file).imports;
        *class == Type::Foreign("Collections".to_owned())
            && imports
                .iter()
                .any(|import| matches!(&*import.path, "java.util.Collections" | "java.util.*"))
            && ["unmodifiable", "empty", "singleton"].iter().any(|prefix| name.starts_with(prefix))
    }

    /// The methods of `Objects` that test for null.
    fn null_check(&mut self, name: &str, arguments: &[Value]) -> Option<Value> {
        let ty = self.project.boxed(&arguments.first()?.ty);
        let checked = self.convert(&arguments[0], &ty);
        match name {
            "requireNonNull" => {
                self.need(&checked.not_null());
                if !arguments[1..].iter().all(|message| self.is_plain_data(&message.ty)) {
                    // The message comes from a supplier, whose effects a `catch` would let live on.
                    self.forget_heap();
                }
                Some(Value { term: checked, ty })
            }
            "isNull" | "nonNull" => {
                self.tested_for_null.push(checked.clone());
                let operator = if name == "isNull" { "==" } else { "!=" };
                Some(checked.test(operator, &Term::null()).into())
            }
            _ => None,
        }
    }

    /// The sizes and the elements of collections and character sequences. Their interfaces promise
    /// that these change nothing, and that is trusted unless the project has its own.
    fn observe(
        &mut self,
        member: &Member<'_>,
        receiver: &Value,
        arguments: &[Value],
    ) -> Option<Value> {
        let project = self.project;
        let is_a = |name| project.fits(&receiver.ty, &project.known(name)) == Some(true);
        let is_sequence = || is_a("CharSequence") && !is_a("String");
        let (observer, index) = match (member.name, arguments) {
            ("size", []) if is_a("Collection") || is_a("Map") => ("size", None),
            ("isEmpty", []) if is_a("Collection") || is_a("Map") => ("isEmpty", None),
            ("get", [index]) if is_a("List") => ("size", Some(index)),
            ("length", []) if is_sequence() => ("length", None),
            ("charAt", [index]) if is_sequence() => ("length", Some(index)),
            _ => return None,
        };
        // An inherited `isEmpty` calls `size` or `length`.
        let names = [member.name, "size", "length"];
        let mut involved = names.iter().flat_map(|name| project.methods(&receiver.ty, Some(name)));
        let is_replaced = involved.any(|method| {
            let overriders = method.id().map(|id| self.dispatch.overriders(id)).unwrap_or_default();
            !method.owner.is_library() || overriders.iter().any(|id| !id.class.is_library())
        });
        if is_replaced {
            return None;
        }
        let ty = if index.is_some() { INT } else { member.ty.clone() };
        let observed = match self.state.heap.is_untouched {
            true => {
                self.symbols.bounded(Term::new(Op::Observer(observer), [receiver.term.clone()], ty))
            }
            false => self.symbols.unknown(&ty),
        };
        let Some(index) = index else { return Some(observed.into()) };
        let index = self.convert(index, &INT);
        self.need_index(&index, &observed);
        Some(self.unknown(&member.ty))
    }

    /// Notes what a method of a string, a box or `Math` needs, and gives its term if it has one.
    fn pure_call(
        &mut self,
        member: &Member<'_>,
        receiver: Option<&Value>,
        arguments: &[Value],
    ) -> Option<Term> {
        if arguments.len() != member.parameters().len() {
            return None;
        }
        let mut operands: Vec<Term> =
            receiver.iter().map(|receiver| receiver.term.clone()).collect();
        for (argument, ty) in arguments.iter().zip(member.parameters()) {
            operands.push(self.convert(argument, ty));
        }
        self.need_of_pure_call(member.name, receiver.is_some(), &operands);
        if receiver.is_some() {
            let name = METHODS.into_iter().find(|name| *name == member.name)?;
            return (arguments.len() <= 1)
                .then(|| Term::new(Op::Method(name), operands, member.ty.clone()));
        }
        let wanted = (self.project[member.owner].name.as_str(), member.name);
        let (class, name) = FUNCTIONS.into_iter().find(|function| *function == wanted)?;
        Some(Term::new(Op::Function(class, name), operands, member.ty.clone()))
    }

    /// The operands start with the receiver, if there is one.
    fn need_of_pure_call(&mut self, name: &str, has_receiver: bool, operands: &[Term]) {
        let length = |string: &Term| Term::new(Op::Method("length"), [string.clone()], INT);
        match (name, &operands[usize::from(has_receiver)..]) {
            ("charAt", [index]) => self.need_index(index, &length(&operands[0])),
            ("substring", bounds) => {
                let chain = [&[Term::int(0)], bounds, &[length(&operands[0])]].concat();
                for pair in chain.windows(2) {
                    self.need(&pair[0].test("<=", &pair[1]));
                }
            }
            (_, [only]) if only.is_reference() && REFUSE_NULL.contains(&name) => {
                self.need(&only.not_null())
            }
            _ => {}
        }
    }
}
