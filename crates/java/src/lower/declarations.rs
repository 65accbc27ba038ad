//! The Dafny declarations that stand for no Java method: classes, enums, and `\sum` and its kin.

use laurel_symbolic::make::{implies, int, quantified, sub, under, within};
use laurel_syntax::{BindingKind, Expr, ExprKind, Op, Substitution, Type, Variable};

use super::assemble::Declaration;
use super::names;
use super::print::{Printer, listed};
use super::program::Program;
use super::quantifiers::POSITION;
use super::types::{Slot, call};
use crate::project::ClassId;

impl Program<'_> {
    pub(super) fn fold(&mut self, index: usize) -> Declaration {
        let captured = self.folds[index].captured.clone();
        let parameters: Vec<String> = captured
            .iter()
            .map(|(name, slot)| format!("{}, ", self.variable(name, slot)))
            .collect();
        let (reads, fold) = (self.reads(captured.iter()), &self.folds[index]);
        let (first, end, total) = (Expr::name("first"), Expr::name("end"), Expr::name("total"));
        let (last, unit) = (sub(&end, &int(1)), int(fold.unit));
        let at = |expr: &Expr, position: &Expr| {
            expr.substitute(&Substitution::from([(POSITION.to_owned(), position.clone())]))
        };
        let term = match &fold.filter {
            Some(filter) => ExprKind::If(filter.clone(), fold.term.clone(), unit.clone()).into(),
            None => fold.term.clone(),
        };
        let (name, origin, mut printer) =
            (fold.name.clone(), Some(&fold.origin), Printer::default());
        printer.line(
            origin,
            format_args!(
                "ghost function {name}({}first: int, end: int): (total: int)",
                parameters.concat()
            ),
        );
        // An index that moves evenly is in range throughout if it is at both ends. Dafny checks that.
        if let Some(needs) =
            Expr::all(fold.needs.iter().flat_map(|need| [at(need, &first), at(need, &last)]))
        {
            printer.line(
                origin,
                format_args!("  requires {}", implies(&Expr::binary(Op::Lt, &first, &end), &needs)),
            );
        }
        printer.line(origin, format_args!("  {reads}"));
        let bounds_each = |op: Op| {
            let position = Variable { name: POSITION.to_owned(), ty: Type::simple("int") };
            let range = Some(within(&first, &Expr::name(POSITION), &end));
            let claim = under(range, Expr::binary(op, &total, &term));
            quantified(BindingKind::Forall, vec![position], claim).to_string()
        };
        let has_index = !fold.needs.is_empty();
        let promise = match fold.word.as_str() {
            "\\num_of" => Some("0 <= total && (first <= end ==> total <= end - first)".to_owned()),
            "\\max" if has_index => Some(bounds_each(Op::Ge)),
            "\\min" if has_index => Some(bounds_each(Op::Le)),
            _ => None,
        };
        if let Some(promise) = promise {
            printer.line(origin, format_args!("  ensures {promise}"));
        }
        printer.line(origin, "  decreases end - first");
        let arguments = captured.iter().map(|(name, _)| Expr::name(name));
        let rest = call(&name, arguments.chain([first, last.clone()]).collect::<Vec<_>>());
        let own = at(&term, &last);
        let combined = match fold.word.as_str() {
            "\\max" => call("Max'", [rest, own]),
            "\\min" => call("Min'", [rest, own]),
            "\\product" => Expr::binary(Op::Mul, &rest, &own),
            _ => Expr::binary(Op::Add, &rest, &own),
        };
        printer.line(origin, format_args!("{{ if end <= first then {unit} else {combined} }}"));
        Declaration::outermost(name, printer)
    }

    /// Its fields, and a constructor that takes the value of each. Its methods and its `}` come later.
    pub(super) fn class(&mut self, id: ClassId) -> Vec<Declaration> {
        let (name, exact, parent) = (self.class_name(id), self.exact_name(id), self.parent(id));
        let fields = self.fields(id).into_iter();
        let all: Vec<_> =
            fields.map(|(own, slot)| (names::field(&own.variable.name), slot)).collect();
        let own = &all[parent.map_or(0, |parent| self.fields(parent).len())..];
        let parent = parent.map(|parent| self.class_name(parent));
        if exact == name {
            let above = parent.map_or(String::new(), |parent| format!(" extends {parent}"));
            return vec![self.with_fields("class", name, &above, own, Some(&all))];
        }
        let above = format!(" extends {}", parent.as_deref().unwrap_or("object"));
        let objects =
            self.with_fields("class", exact, &format!(" extends {name}"), &[], Some(&all));
        vec![self.with_fields("trait", name, &above, own, None), objects]
    }

    pub(super) fn class_of_statics(&mut self) -> Declaration {
        let all: Vec<_> =
            self.statics.iter().map(|own| (own.name.clone(), own.slot.clone())).collect();
        self.with_fields("class", names::STATICS_CLASS.to_owned(), "", &all, Some(&all))
    }

    /// With a constructor if there are fields that it is to `set`.
    fn with_fields(
        &mut self,
        keyword: &str,
        name: String,
        above: &str,
        own: &[(String, Slot)],
        set: Option<&[(String, Slot)]>,
    ) -> Declaration {
        let mut printer = Printer::default();
        printer.line(None, format_args!("{keyword} {name}{above} {{"));
        for (field, slot) in own {
            printer.line(None, format_args!("  var {}", self.variable(field, slot)));
        }
        if let Some(set) = set {
            let (mut parameters, mut promises, mut assignments) =
                (Vec::new(), String::new(), String::new());
            for (position, (field, slot)) in set.iter().enumerate() {
                let value = format!("value{position}");
                parameters.push(self.variable(&value, slot));
                promises += &format!(" ensures {field} == {value}");
                assignments += &format!(" {field} := {value};");
            }
            let parameters = listed(parameters);
            printer.line(
                None,
                format_args!("  constructor ({parameters}){promises} {{{assignments} }}"),
            );
        }
        Declaration { class: Some(name.clone()), ..Declaration::outermost(name, printer) }
    }

    /// A constant is its ordinal.
    pub(super) fn enumeration(&mut self, id: ClassId) -> Declaration {
        let (name, mut printer) = (self.class_name(id), Printer::default());
        let count = self.enum_constants(id).len();
        printer.line(None, format_args!("type {name} = x: int | 0 <= x < {count}"));
        Declaration::outermost(name, printer)
    }
}
