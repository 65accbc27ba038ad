//! The few methods of the JDK that are translated.

use laurel_symbolic::make::equal;
use laurel_syntax::Op;

use super::Lower;
use super::body::Body;
use super::frames::Target;
use super::operators::exact;
use super::steps::{Action, Source};
use super::types::{CHAR, INT, Range, Slot, Term, Ty, Width, boolean, call};
use crate::expr::{Expr as Java, Kind};
use crate::literals;
use crate::project::ClassId;

impl Body<'_, '_> {
    /// The simple name of the library's class that `expr` names.
    pub(super) fn library_class(&self, expr: &Java) -> Option<String> {
        let path = self.path_of_a_type(expr)?;
        match self.project.find_class(self.scope.class, &path) {
            Some(class) => class.is_library().then(|| self.project[class].name.clone()),
            None => {
                let is_jdk = self
                    .project
                    .find_class(self.scope.class, "System")
                    .is_none_or(ClassId::is_library)
                    && !self.is_imported_from_elsewhere("System");
                (is_jdk && matches!(&*path, "System" | "System.out" | "System.err")).then_some(path)
            }
        }
    }

    /// Whether the name is not that of the JDK's class, though the project has none such.
    pub(super) fn is_imported_from_elsewhere(&self, name: &str) -> bool {
        let mut imports = self.project.unit(self.scope.class.file).imports.iter();
        imports.any(|import| {
            import.path.rsplit('.').next() == Some(name) && !import.path.starts_with("java.")
        })
    }

    /// What is printed is no part of the state, so only the making of it counts.
    pub(super) fn print(&mut self, arguments: &[Java]) -> Lower<Term> {
        self.only_in_code("Printing")?;
        arguments.iter().try_for_each(|argument| self.message(argument))?;
        Ok(Term::new(boolean(true), Ty::Void))
    }

    /// A format that does not fit its values would throw, so only the plainest are translated.
    pub(super) fn print_formatted(&mut self, arguments: &[Java]) -> Lower<Term> {
        let terms = self.operands(Vec::new(), arguments)?;
        let format = match arguments.first().map(|first| &first.kind) {
            Some(Kind::Literal("String", text)) => literals::string(text),
            _ => None,
        };
        let fits = |format: Vec<u16>| {
            let format = String::from_utf16_lossy(&format).replace("%%", "");
            let (mut values, mut conversions) = (terms[1..].iter(), format.split('%').skip(1));
            conversions.all(|rest| match rest.chars().next() {
                Some('n') => true,
                Some('s') => values.next().is_some(),
                Some('c') => values.next().is_some_and(|value| value.ty == CHAR),
                Some('d') => values
                    .next()
                    .is_some_and(|value| value.ty.width().is_some() && value.ty != CHAR),
                _ => false,
            })
        };
        if !format.is_some_and(fits)
            || !terms.iter().all(|term| term.ty.is_primitive() || term.ty.is_text())
        {
            return self.outside("This format, or an object in it,");
        }
        terms[1..].iter().for_each(|term| self.discard(term));
        self.print(&[])
    }

    pub(super) fn library_call(
        &mut self,
        class: &str,
        name: &str,
        arguments: &[Term],
    ) -> Lower<Term> {
        let values = || arguments.iter().map(|term| term.expr.clone()).collect::<Vec<_>>();
        let types: Vec<&Ty> = arguments.iter().map(|term| &term.ty).collect();
        match (class, name, &types[..]) {
            ("Math", "abs", [Ty::Integer(own)]) => {
                let range =
                    arguments[0].range.map(|range| Range { low: 0, high: range.magnitude() });
                let width = own.promoted(*own);
                let written =
                    Java::new(Kind::Send(name.to_owned()), [Java::name(class), Java::name("…")]);
                Ok(self.without_least(
                    &written,
                    &arguments[0],
                    Term::integer(call("Abs'", values()), width, range),
                    width,
                ))
            }
            ("Math", "min" | "max", [Ty::Integer(own), Ty::Integer(other)]) => {
                let (function, choose): (_, fn(i128, i128) -> Option<i128>) = match name {
                    "min" => ("Min'", |a, b| Some(a.min(b))),
                    _ => ("Max'", |a, b| Some(a.max(b))),
                };
                let range = Range::combined(arguments[0].range, arguments[1].range, choose);
                Ok(Term::integer(call(function, values()), own.promoted(*other), range))
            }
            ("String", "valueOf", [Ty::Boolean | Ty::Integer(_)])
            | ("Integer" | "Long", "toString", [Ty::Integer(Width::Int | Width::Long)])
            | ("Character", "toString", [Ty::Integer(Width::Char)]) => {
                Ok(self.new_string(self.spelt(&arguments[0])?))
            }
            ("Arrays", "sort", [Ty::Array(element)]) if **element == INT => {
                self.change(&arguments[0], "Sort'", arguments)
            }
            ("Arrays", "fill", [Ty::Array(element), value])
                if element.is_primitive() && value.widens_to(element) =>
            {
                let name = format!("Fill'<{}>", self.program.element_type(element));
                self.change(&arguments[0], &name, arguments)
            }
            (
                "System",
                "arraycopy",
                [
                    source @ Ty::Array(element),
                    Ty::Integer(_),
                    target,
                    Ty::Integer(_),
                    Ty::Integer(_),
                ],
            ) if source == target && element.is_primitive() => {
                let name = format!("Copy'<{}>", self.program.element_type(element));
                self.change(&arguments[2], &name, arguments)
            }
            _ => self.outside(format_args!("This call of `{class}.{name}`")),
        }
    }

    /// Calls a method of the prelude that changes `array`.
    fn change(&mut self, array: &Term, name: &str, arguments: &[Term]) -> Lower<Term> {
        self.only_in_code("A change to an array")?;
        self.writes.targets.push(Target::of(array, None));
        let values: Vec<_> = arguments.iter().map(|term| term.expr.clone()).collect();
        self.emit(Action::Assign(Vec::new(), Source::Method(call(name, values))));
        Ok(Term::new(boolean(true), Ty::Void))
    }

    /// A method of a string, an enum's constant or an array.
    pub(super) fn built_in(
        &mut self,
        receiver: &Term,
        name: &str,
        arguments: &[Term],
    ) -> Lower<Term> {
        let own = &receiver.expr;
        match (&receiver.ty, name, arguments) {
            (Ty::Text | Ty::TextObject, ..) => self.string_method(receiver, name, arguments),
            (Ty::Enum(_), "ordinal", []) => Ok(Term::length(own.clone())),
            (Ty::Enum(class), "equals" | "compareTo", [other])
                if other.ty == receiver.ty
                    && self.project[*class].methods.iter().all(|own| own.name != name) =>
            {
                let [first, second] = [own, &other.expr].map(|own| Term::length(own.clone()));
                Ok(match name {
                    "equals" => Term::truth(equal(own, &other.expr)),
                    _ => exact(Op::Sub, &first, &second, Width::Int),
                })
            }
            (Ty::Array(element), "clone", []) if element.is_primitive() => {
                self.only_in_code("`clone`")?;
                let name = format!("Clone'<{}>", self.program.element_type(element));
                Ok(self.allocation(&Slot::plain(receiver.ty.clone()), call(&name, [own.clone()])))
            }
            (ty, ..) => self.outside(format_args!("This call of `{}.{name}`", self.show(ty))),
        }
    }
}
