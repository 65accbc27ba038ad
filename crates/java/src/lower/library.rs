//! The few methods of the JDK that are translated.

use laurel_symbolic::make::{equal, index, int, size};

use super::Lower;
use super::body::Body;
use super::frames::Target;
use super::steps::{Action, Source};
use super::types::{CHAR, INT, Range, Slot, Term, Ty, boolean, call};
use crate::expr::{Expr as Java, Kind};

impl Body<'_, '_> {
    /// The simple name of the library's class that `expr` names.
    pub(super) fn library_class(&self, expr: &Java) -> Option<String> {
        let path = self.path_of_a_type(expr)?;
        match self.project.find_class(self.scope.class, &path) {
            Some(class) => class.is_library().then(|| self.project[class].name.clone()),
            None if path == "System.out" || path == "System.err" => Some(path),
            None => (path == "System" && !self.is_imported_from_elsewhere(&path)).then_some(path),
        }
    }

    /// Whether the name is not that of the JDK's class, though the project has none such.
    pub(super) fn is_imported_from_elsewhere(&self, name: &str) -> bool {
        let mut imports = self.project.unit(self.scope.class.file).imports.iter();
        imports.any(|import| {
            import.path.rsplit('.').next() == Some(name) && !import.path.starts_with("java.")
        })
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

    /// A method of a string or an array.
    pub(super) fn built_in(
        &mut self,
        receiver: &Term,
        name: &str,
        arguments: &[Term],
    ) -> Lower<Term> {
        let own = &receiver.expr;
        match (&receiver.ty, name, arguments) {
            (Ty::Text, "length", []) => Ok(Term::length(size(own))),
            (Ty::Text, "isEmpty", []) => Ok(Term::truth(equal(&size(own), &int(0)))),
            (Ty::Text, "charAt", [at]) => {
                self.strings.push(own.clone());
                Ok(Term::new(index(own, &self.converted(at, &INT)?), CHAR))
            }
            (Ty::Text, "equals", [other]) if other.ty == Ty::Text => {
                Ok(Term::truth(equal(own, &other.expr)))
            }
            (Ty::Text, "toCharArray", []) => {
                self.only_in_code("`toCharArray`")?;
                Ok(self.allocation(
                    &Slot::plain(Ty::Array(CHAR.into())),
                    call("Characters'", [own.clone()]),
                ))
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
