//! Dafny expressions as JML, for the clauses and the values that a search finds.
//!
//! Nothing here is trusted. A clause that is written back is lowered and proved again.

use std::collections::HashMap;

use laurel_symbolic::make::{as_int, index, int, under, within};
use laurel_syntax::{Binding, BindingKind, Collection, Expr, ExprKind, Literal, Op, Substitution};

use super::operators::BIT_OPERATORS;
use super::program::Program;
use super::quantifiers::{Fold, POSITION};
use super::types::{CHAR, INT, Slot, Term, Ty, Width, boolean, in_one_state};
use super::{Lowered, LoweredMember, names};
use crate::ast::{TypeName, Variable};
use crate::expr::{Expr as Java, Kind, level};
use crate::project::ClassId;

/// What a Dafny variable stands for.
#[derive(Clone)]
pub(super) struct Meaning {
    /// `None` for a temporary.
    pub(super) java: Option<Java>,
    pub(super) slot: Slot,
    /// Whether it is a parameter's value on entry, where the body assigns that parameter.
    pub(super) is_changed: bool,
}

/// What the program's declarations stand for, by their Dafny names.
pub(super) struct Glossary {
    fields: HashMap<(ClassId, String), (String, Ty)>,
    /// Those that JML may call, each with its class and that class's name.
    functions: HashMap<String, (ClassId, String, String, Ty)>,
    /// Each with its class.
    statics: HashMap<String, (ClassId, Java, Ty)>,
    /// Each enum's constants, in order.
    constants: HashMap<ClassId, Vec<Java>>,
    folds: Vec<Fold>,
}

/// Where JML is to stand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Position {
    Contract,
    Body,
}

struct Writer<'a> {
    glossary: &'a Glossary,
    member: &'a LoweredMember,
    position: Position,
    /// The bound variables, by their Dafny names and their Java ones.
    bound: Vec<(String, String)>,
}

impl Glossary {
    pub(super) fn new(program: &mut Program<'_>) -> Self {
        let (project, mut fields, mut functions) =
            (program.project, HashMap::new(), HashMap::new());
        let qualified = |class: ClassId, name: &str| {
            Java::new(Kind::Field(name.to_owned()), [Java::name(&project[class].name)])
        };
        let statics = program.statics.iter().map(|own| {
            (
                own.name.clone(),
                (own.class, qualified(own.class, &own.java_name), own.slot.ty.clone()),
            )
        });
        let (statics, mut constants) = (statics.collect(), HashMap::new());
        for &class in &program.classes {
            let own = program.enum_constants(class).into_iter();
            constants.insert(class, own.map(|own| qualified(class, &own.variable.name)).collect());
            for (field, slot) in program.fields(class) {
                let name = &field.variable.name;
                fields.insert((class, names::field(name)), (name.clone(), slot.ty));
            }
        }
        for (id, routine) in program.routines.clone() {
            if let (Ok(routine), true) = (routine, project.is_pure(id)) {
                let (class, name) =
                    (project[id.class].name.clone(), project.method(id).name.clone());
                functions.insert(
                    program.name_of(id, true),
                    (id.class, class, name, routine.signature.result.ty.clone()),
                );
            }
        }
        Self { fields, functions, statics, constants, folds: std::mem::take(&mut program.folds) }
    }

    fn constant(&self, value: &Expr, class: ClassId) -> Option<Java> {
        self.constants.get(&class)?.get(usize::try_from(as_int(value)?).ok()?).cloned()
    }

    fn literal(&self, value: &Expr, ty: &Ty) -> Option<String> {
        match (value.kind(), ty) {
            (ExprKind::Literal(own @ (Literal::Bool(_) | Literal::Null)), _) => {
                Some(own.to_string())
            }
            (_, Ty::Integer(Width::Char)) => Some(format!("'{}'", escaped(value)?)),
            (_, Ty::Integer(_)) => Some(number(as_int(value)?).to_string()),
            (_, Ty::Enum(class)) => Some(self.constant(value, *class)?.to_string()),
            (ExprKind::Call(_, parts), Ty::TextObject) => {
                let text = self.literal(parts.get(1)?, &Ty::Text)?;
                Some(if as_int(&parts[0]) == Some(0) {
                    text
                } else {
                    format!("new String({text})")
                })
            }
            (_, Ty::TextObject) => value.to_string().ends_with("Null'").then(|| "null".to_owned()),
            (ExprKind::Display(Collection::Seq, all), Ty::Text) => {
                Some(format!("\"{}\"", all.iter().map(escaped).collect::<Option<String>>()?))
            }
            (ExprKind::Display(Collection::Seq, all), Ty::Array(element)) => {
                let all: Option<Vec<String>> =
                    all.iter().map(|own| self.literal(own, element)).collect();
                Some(format!("{{{}}}", all?.join(", ")))
            }
            _ => None,
        }
    }
}

impl Lowered {
    /// `None` for what JML cannot say there.
    pub fn in_jml(
        &self,
        member: &LoweredMember,
        position: Position,
        expr: &Expr,
    ) -> Option<String> {
        let mut writer = Writer { glossary: &self.glossary, member, position, bound: Vec::new() };
        Some(writer.write(expr)?.0.to_string())
    }

    /// A parameter or a part of the state and its value, as Java writes them, such as `a` and `{1, 2}`
    /// for `a[..]` and `[1, 2]`. The value of an alias is the object's other name.
    pub fn input(
        &self,
        member: &LoweredMember,
        place: &Expr,
        value: &Expr,
    ) -> Option<(String, String)> {
        let is_outside = |place: &Expr| {
            place.descendants().filter_map(Expr::as_name).all(|name| {
                ["this", names::OBJECT, names::RESULT].contains(&name)
                    || member.parameters.iter().any(|own| own == name)
                    || !member.variables.contains_key(name)
            })
        };
        let mut writer = Writer {
            glossary: &self.glossary,
            member,
            position: Position::Contract,
            bound: Vec::new(),
        };
        let (name, ty) = writer.write(whole(place)).filter(|_| is_outside(place))?;
        let value = match self.glossary.literal(value, &ty) {
            Some(literal) => literal,
            None => writer.write(value).filter(|_| is_outside(value))?.0.to_string(),
        };
        Some((name.to_string(), value))
    }

    /// The value as Java writes it, if `place` is the method's result.
    pub fn result(&self, member: &LoweredMember, place: &Expr, value: &Expr) -> Option<String> {
        let name = whole(place).as_name().filter(|name| *name == names::RESULT)?;
        self.glossary.literal(value, &member.variables.get(name)?.slot.ty)
    }
}

impl LoweredMember {
    /// For each postcondition that gives the result as a sum or a product, the claim that this fits
    /// the result's type. No call that breaks it can be free of overflow.
    pub fn result_bounds(&self, postconditions: &[Expr]) -> Vec<Expr> {
        let width = self.variables.get(names::RESULT).and_then(|result| result.slot.ty.width());
        let bound = |claim: &Expr| {
            let (premise, fact) = match claim.kind() {
                ExprKind::Binary(Op::Implies, premise, fact) => (Some(premise.clone()), fact),
                _ => (None, claim),
            };
            let ExprKind::Binary(Op::Eq, result, value) = fact.kind() else { return None };
            let is_worked_out =
                result.as_name() == Some(names::RESULT) && !value.children().is_empty();
            let fits = under(
                premise,
                Term::integer(value.clone(), Width::Unbounded, None).fitting(width?)?,
            );
            (is_worked_out && !fits.mentions(names::RESULT)).then(|| in_one_state(&fits))
        };
        postconditions.iter().filter_map(bound).collect()
    }
}

/// A code unit, as it stands between quotes. An octal escape is safe in a comment, unlike `\u000a`.
fn escaped(unit: &Expr) -> Option<String> {
    let unit = u16::try_from(as_int(unit)?).ok()?;
    Some(match u8::try_from(unit).map(char::from) {
        Ok(own @ ('\'' | '"' | '\\')) => format!("\\{own}"),
        Ok(own @ ' '..='~') => own.to_string(),
        Ok(_) => format!("\\{unit:03o}"),
        Err(_) => format!("\\u{unit:04x}"),
    })
}

fn number(value: i128) -> Java {
    let limits = [("Integer", Width::Int), ("Long", Width::Long)];
    for (class, range) in
        limits.into_iter().filter_map(|(class, width)| Some((class, width.range()?)))
    {
        for (name, limit) in [("MIN_VALUE", range.low), ("MAX_VALUE", range.high)] {
            if value == limit {
                return Java::new(Kind::Field(name.to_owned()), [Java::name(class)]);
            }
        }
    }
    Java::literal("int", &format!("{value}{}", if i32::try_from(value).is_ok() { "" } else { "L" }))
}

fn binary(operator: &str, left: Java, right: Java) -> Option<Java> {
    Some(Java::new(Kind::Binary(level(operator)?.1), [left, right]))
}

fn send(object: Java, name: &str, arguments: Vec<Java>) -> Java {
    Java::new(Kind::Send(name.to_owned()), [vec![object], arguments].concat())
}

impl Writer<'_> {
    fn write(&mut self, expr: &Expr) -> Option<(Java, Ty)> {
        if let Some(value) = as_int(expr) {
            return i64::try_from(value).is_ok().then(|| (number(value), INT));
        }
        Some(match expr.kind() {
            ExprKind::Literal(Literal::Bool(value)) => {
                (Java::literal("boolean", &value.to_string()), Ty::Boolean)
            }
            ExprKind::Literal(Literal::Null) => (Java::null(), Ty::Null),
            ExprKind::Display(Collection::Seq, _) => {
                (Java::literal("String", &self.glossary.literal(expr, &Ty::Text)?), Ty::Text)
            }
            ExprKind::Name(name) => self.name(name)?,
            ExprKind::Field(object, name) => self.field(object, name)?,
            ExprKind::Size(list) => self.length(list)?,
            ExprKind::Index(list, at) if at.len() == 1 => {
                let (list, at) = (self.write(whole(list))?, self.write(&at[0])?.0);
                match list.1 {
                    Ty::Text => (send(list.0, "charAt", vec![at]), CHAR),
                    Ty::Array(element) => (Java::new(Kind::Index, [list.0, at]), *element),
                    _ => return None,
                }
            }
            ExprKind::As(inner, ty) if ty.is("int") => self.write(inner)?,
            ExprKind::Not(inner) => {
                (Java::new(Kind::Unary("!"), [self.write(inner)?.0]), Ty::Boolean)
            }
            ExprKind::Binary(Op::Sub, zero, inner) if as_int(zero) == Some(0) => {
                (Java::new(Kind::Unary("-"), [self.write(inner)?.0]), INT)
            }
            ExprKind::Negate(inner) => (Java::new(Kind::Unary("-"), [self.write(inner)?.0]), INT),
            ExprKind::Chain(..) => self.write(&Expr::all(expr.conjuncts())?)?,
            ExprKind::Binary(Op::In, element, list) => self.membership(element, list)?,
            ExprKind::Binary(Op::NotIn, element, list) => {
                (Java::new(Kind::Unary("!"), [self.membership(element, list)?.0]), Ty::Boolean)
            }
            ExprKind::Binary(op, left, right) => self.operation(*op, left, right)?,
            ExprKind::If(test, then, otherwise) => {
                let (test, (then, ty), otherwise) =
                    (self.write(test)?.0, self.write(then)?, self.write(otherwise)?.0);
                (Java::new(Kind::Conditional, [test, then, otherwise]), ty)
            }
            ExprKind::Builtin(word, inner)
                if inner.len() == 1 && matches!(&**word, "old" | "fresh") =>
            {
                let (inner, ty) = self.write(&inner[0])?;
                (
                    Java::new(Kind::Call(format!("\\{word}")), [inner]),
                    if word == "old" { ty } else { Ty::Boolean },
                )
            }
            ExprKind::Binding(binding) => (self.quantifier(binding)?, Ty::Boolean),
            ExprKind::Call(callee, arguments) => self.call(callee, arguments)?,
            _ => return None,
        })
    }

    fn name(&mut self, name: &str) -> Option<(Java, Ty)> {
        if let Some((_, own)) = self.bound.iter().rfind(|(own, _)| own == name) {
            return Some((Java::name(own), INT));
        }
        if name == "Null'" {
            return Some((Java::null(), Ty::Null));
        }
        if name == "this" {
            return Some((Java::name(name), Ty::Object(self.member.id.class)));
        }
        let Some(Meaning { java, slot, is_changed }) = self.member.variables.get(name) else {
            return self.field(&Expr::name("this"), name);
        };
        let java = match self.position {
            Position::Body if name == names::RESULT => return None,
            Position::Body if *is_changed => {
                Java::new(Kind::Call("\\old".to_owned()), [java.clone()?])
            }
            _ => java.clone()?,
        };
        Some((java, slot.ty.clone()))
    }

    fn field(&mut self, object: &Expr, name: &str) -> Option<(Java, Ty)> {
        if name == "Length" {
            return self.length(object);
        }
        if name == names::UNITS {
            return Some((self.write(object)?.0, Ty::Text));
        }
        if let Some((class, java, ty)) = self.glossary.statics.get(name) {
            let java = match &java.kind {
                Kind::Field(own) if *class == self.member.id.class && !self.is_taken(own) => {
                    Java::name(own)
                }
                _ => java.clone(),
            };
            return Some((java, ty.clone()));
        }
        let (object, Ty::Object(class)) = self.write(object)? else { return None };
        let (name, ty) = self.glossary.fields.get(&(class, name.to_owned()))?;
        let is_plain = object.as_name() == Some("this") && !self.is_taken(name);
        Some((
            if is_plain {
                Java::name(name)
            } else {
                Java::new(Kind::Field(name.clone()), [object])
            },
            ty.clone(),
        ))
    }

    fn is_taken(&self, name: &str) -> bool {
        let mut variables =
            self.member.variables.values().filter_map(|meaning| meaning.java.as_ref());
        variables.any(|own| own.as_name() == Some(name))
            || self.bound.iter().any(|(_, own)| own == name)
    }

    fn length(&mut self, list: &Expr) -> Option<(Java, Ty)> {
        match self.write(whole(list))? {
            (text, Ty::Text) => Some((send(text, "length", Vec::new()), INT)),
            (array, Ty::Array(_)) => {
                Some((Java::new(Kind::Field("length".to_owned()), [array]), INT))
            }
            _ => None,
        }
    }

    fn operation(&mut self, op: Op, left: &Expr, right: &Expr) -> Option<(Java, Ty)> {
        let (mut first, mut second) = (self.write(left)?, self.write(right)?);
        if first.1 == Ty::Text {
            let same = send(first.0, "equals", vec![second.0]);
            return match op {
                Op::Eq => Some((same, Ty::Boolean)),
                Op::Ne => Some((Java::new(Kind::Unary("!"), [same]), Ty::Boolean)),
                _ => None,
            };
        }
        if let (Ty::Enum(class), Op::Eq | Op::Ne) = (&first.1, op) {
            second.0 = self.glossary.constant(right, *class).unwrap_or(second.0);
        } else if let (Ty::Enum(class), Op::Eq | Op::Ne) = (&second.1, op) {
            first.0 = self.glossary.constant(left, *class).unwrap_or(first.0);
        } else {
            for (java, _) in
                [&mut first, &mut second].into_iter().filter(|(_, ty)| matches!(ty, Ty::Enum(_)))
            {
                *java = send(java.clone(), "ordinal", Vec::new());
            }
        }
        if op.is_comparison() {
            let letter = |value: &Expr| {
                let is_printable = as_int(value).is_some_and(|unit| (32..127).contains(&unit));
                Some(Java::literal(
                    "char",
                    &self.glossary.literal(value, &CHAR).filter(|_| is_printable)?,
                ))
            };
            if first.1 == CHAR {
                second.0 = letter(right).unwrap_or(second.0);
            } else if second.1 == CHAR {
                first.0 = letter(left).unwrap_or(first.0);
            }
        }
        let ty = if op.is_comparison() || op.is_connective() { Ty::Boolean } else { INT };
        Some((binary(op.text(), first.0, second.0)?, ty))
    }

    fn membership(&mut self, element: &Expr, list: &Expr) -> Option<(Java, Ty)> {
        let (list, from, to) = match list.kind() {
            ExprKind::Slice(list, from, to) => (list, from.clone(), to.clone()),
            _ => (list, None, None),
        };
        let name = format!("{POSITION}{}", self.bound.len());
        let (at, to) = (Expr::name(&name), to.unwrap_or(ExprKind::Size(list.clone()).into()));
        let range = within(&from.unwrap_or(int(0)), &at, &to);
        let found = self.bind(
            "\\exists",
            &[&name],
            &range,
            &Expr::binary(Op::Eq, &index(list, &at), element),
        )?;
        Some((found, Ty::Boolean))
    }

    fn quantifier(
        &mut self,
        Binding { kind, variables, range, terms, .. }: &Binding,
    ) -> Option<Java> {
        let names: Vec<&str> = variables.iter().map(|variable| variable.name.as_str()).collect();
        match kind {
            BindingKind::Forall => match under(range.clone(), terms.first()?.clone()).kind() {
                ExprKind::Binary(Op::Implies, range, body) => {
                    self.bind("\\forall", &names, range, body)
                }
                _ => self.bind("\\forall", &names, &boolean(true), &terms[0]),
            },
            BindingKind::Exists => {
                let mut parts: Vec<Expr> =
                    range.iter().chain(terms).flat_map(Expr::conjuncts).collect();
                let body = parts.pop()?;
                self.bind("\\exists", &names, &Expr::all(parts).unwrap_or(boolean(true)), &body)
            }
            _ => None,
        }
    }

    fn bind(&mut self, word: &str, names: &[&str], range: &Expr, body: &Expr) -> Option<Java> {
        let (outer, mut variables) = (self.bound.len(), Vec::new());
        for name in names {
            let short = ["k", "j", "i", "m", "p", "q"].into_iter().map(str::to_owned);
            let mut choices = short.chain((1..).map(|number| format!("k{number}")));
            let is_field = |own: &str| self.glossary.fields.values().any(|(field, _)| field == own);
            let own = choices.find(|own| !self.is_taken(own) && !is_field(own))?;
            self.bound.push(((*name).to_owned(), own.clone()));
            variables.push(Variable { name: own, ty: TypeName::new("int") });
        }
        // The variables are of the type `int`, so its limits go without saying.
        let is_limit = |part: &Expr| {
            let is_own = |side: &Expr| side.as_name().is_some_and(|name| names.contains(&name));
            matches!(part.kind(), ExprKind::Binary(Op::Le, low, high)
                if (is_own(low) && as_int(high) == Some(i32::MAX.into()))
                    || (is_own(high) && as_int(low) == Some(i32::MIN.into())))
        };
        let range = Expr::all(range.conjuncts().into_iter().filter(|part| !is_limit(part)));
        let operands = [self.write(&range.unwrap_or(boolean(true)))?.0, self.write(body)?.0];
        self.bound.truncate(outer);
        Some(Java::new(Kind::Quantified(word.to_owned(), variables), operands))
    }

    fn call(&mut self, callee: &Expr, arguments: &[Expr]) -> Option<(Java, Ty)> {
        let (object, name) = match callee.kind() {
            ExprKind::Name(name) => (None, name.as_str()),
            ExprKind::Field(object, name) => (Some(self.write(object)?.0), name.as_str()),
            _ => return None,
        };
        if let Some(fold) = self.glossary.folds.iter().find(|fold| fold.name == name) {
            return Some((self.fold(fold, arguments)?, INT));
        }
        let values: Vec<Java> = arguments
            .iter()
            .filter(|own| own.as_name() != Some(names::STATICS))
            .map(|own| Some(self.write(own)?.0))
            .collect::<Option<_>>()?;
        if let Some((class, class_name, name, ty)) = self.glossary.functions.get(name) {
            let object =
                object.or((*class != self.member.id.class).then(|| Java::name(class_name)));
            return Some((
                match object.filter(|object| object.as_name() != Some("this")) {
                    Some(object) => send(object, name, values),
                    None => Java::new(Kind::Call(name.clone()), values),
                },
                ty.clone(),
            ));
        }
        let widths = [Width::Byte, Width::Short, Width::Char, Width::Int, Width::Long];
        if let Some(width) = widths.into_iter().find(|width| width.cast() == Some(name)) {
            return Some((
                Java::new(Kind::Cast(TypeName::new(width.java())), values),
                Ty::Integer(width),
            ));
        }
        if let Some(found) = string_operation(name, &values) {
            return Some(found);
        }
        let ending = name.trim_start_matches("Int").trim_start_matches("Long");
        let java = match (name, &values[..]) {
            ("Abs'" | "Min'" | "Max'", _) => {
                send(Java::name("Math"), &name[..3].to_ascii_lowercase(), values)
            }
            ("Div'" | "Quotient'", [left, right]) => binary("/", left.clone(), right.clone())?,
            ("Rem'", [left, right]) => binary("%", left.clone(), right.clone())?,
            ("LowBits'", [left, _]) => {
                binary("&", left.clone(), number(as_int(&arguments[1])? - 1))?
            }
            (_, [left, right]) => {
                let (operator, _) = BIT_OPERATORS.iter().find(|(_, own)| *own == ending)?;
                let is_long = name.starts_with("Long");
                let left = if is_long {
                    Java::new(Kind::Cast(TypeName::new("long")), [left.clone()])
                } else {
                    left.clone()
                };
                binary(operator, left, right.clone())?
            }
            _ => return None,
        };
        Some((java, INT))
    }

    fn fold(&mut self, fold: &Fold, arguments: &[Expr]) -> Option<Java> {
        let [captured @ .., first, end] = arguments else { return None };
        let name = format!("{POSITION}{}", self.bound.len());
        let mut actual: Substitution = fold
            .captured
            .iter()
            .map(|(name, _)| name.clone())
            .zip(captured.iter().cloned())
            .collect();
        actual.insert(POSITION.to_owned(), Expr::name(&name));
        let (range, filter) = (
            within(first, &Expr::name(&name), end),
            fold.filter.as_ref().map(|own| own.substitute(&actual)),
        );
        match fold.word.as_str() {
            "\\num_of" => self.bind(&fold.word, &[&name], &range, &filter?),
            word => self.bind(
                word,
                &[&name],
                &Expr::all([range].into_iter().chain(filter))?,
                &fold.term.substitute(&actual),
            ),
        }
    }
}

/// A call of one of the prelude's functions on strings.
fn string_operation(name: &str, values: &[Java]) -> Option<(Java, Ty)> {
    let (first, rest) = values.split_first()?;
    let (method, ty) = match name {
        "Text'" => return Some((rest.first()?.clone(), Ty::TextObject)),
        "Letter'" | "Decimal'" => {
            return Some((send(Java::name("String"), "valueOf", values.to_vec()), Ty::Text));
        }
        "Joined'" => ("concat", Ty::Text),
        "Part'" => ("substring", Ty::Text),
        "Starts'" => ("startsWith", Ty::Boolean),
        "Ends'" => ("endsWith", Ty::Boolean),
        "Find'" => ("indexOf", INT),
        _ => return None,
    };
    Some((send(first.clone(), method, rest.to_vec()), ty))
}

/// `a` for `a[..]`.
fn whole(list: &Expr) -> &Expr {
    if let ExprKind::Slice(array, None, None) = list.kind() { array } else { list }
}
