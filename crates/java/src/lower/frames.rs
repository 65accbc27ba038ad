//! What a method and its loops change.
//!
//! The frames are worked out from the code, and Dafny checks each write against them, so a wrong one
//! only costs a proof. An `assignable` clause then becomes the claim that the rest is as it was.

use std::collections::HashMap;
use std::fmt::{self, Display};

use laurel_symbolic::make::{equal, field, index, int, not, old, quantified, slice, under, within};
use laurel_syntax::{BindingKind, Expr, ExprKind, Op, Type, Variable};

use super::Lower;
use super::body::{Body, Mode};
use super::places::PlaceKind;
use super::steps::{Source, Step, assigned, every_step};
use super::types::{Term, Ty, any, null, on_entry};
use crate::expr::Expr as Java;
use crate::jml::Location;

const LONGEST_CHAIN: usize = 6;

/// A field of some objects, or the elements of some arrays.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Target {
    /// One reference, or all those in an array as `array[..]`.
    pub(super) objects: Expr,
    pub(super) ty: Ty,
    pub(super) field: Option<String>,
}

/// A location of an `assignable` clause, in the state on entry.
pub(super) struct Permit {
    pub(super) target: Target,
    first: Option<Expr>,
    last: Option<Expr>,
}

/// What the method has done so far that bears on its frame.
#[derive(Clone, Default)]
pub(super) struct Writes {
    /// In terms of the variables where each write is.
    pub(super) targets: Vec<Target>,
    /// The references that are put into each variable and field, by its Dafny name.
    sources: HashMap<String, Vec<Source>>,
    /// The calls that give something new.
    pub(super) allocations: Vec<Expr>,
    pub(super) results: Vec<Expr>,
    /// The variables and fields that a loop assigns. Only an invariant could say that those hold
    /// something new.
    in_loops: Vec<String>,
}

impl Target {
    pub(super) fn of(object: &Term, field: Option<&String>) -> Self {
        Self { objects: object.expr.clone(), ty: object.ty.clone(), field: field.cloned() }
    }

    fn is_many(&self) -> bool {
        matches!(self.objects.kind(), ExprKind::Slice(..))
    }
}

impl Display for Target {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.field {
            Some(name) => write!(out, "{}`{name}", self.objects),
            None => self.objects.fmt(out),
        }
    }
}

impl Writes {
    pub(super) fn note_source(&mut self, name: &str, ty: &Ty, source: &Source) {
        if ty.is_reference() {
            self.sources.entry(name.to_owned()).or_default().push(source.clone());
        }
    }

    /// A callee writes to `target`, and what it puts there is not known.
    pub(super) fn note_call(&mut self, target: Target) {
        if let Some(name) = &target.field {
            let unknown = Source::Method(field(&target.objects, name));
            self.sources.entry(name.clone()).or_default().push(unknown);
        }
        self.targets.push(target);
    }

    /// The method's frame, in terms of the state on entry.
    pub(super) fn of_method(&self) -> Vec<Target> {
        let mut frame = Vec::new();
        for target in &self.targets {
            for objects in self.on_entry(&target.objects, &mut Vec::new()) {
                let own = Target { objects, ..target.clone() };
                if !frame.contains(&own) {
                    frame.push(own);
                }
            }
        }
        frame
    }

    /// The ways from the parameters to what `reference` may be, if that was there on entry.
    fn on_entry(&self, reference: &Expr, visiting: &mut Vec<String>) -> Vec<Expr> {
        let mut put_into = |name: &str| {
            if visiting.len() > LONGEST_CHAIN || visiting.iter().any(|seen| seen == name) {
                return Vec::new();
            }
            visiting.push(name.to_owned());
            let mut found = Vec::new();
            for source in self.sources.get(name).into_iter().flatten() {
                if let Source::Value(value) = source {
                    found.extend(self.on_entry(value, visiting));
                }
            }
            visiting.pop();
            found
        };
        let single = |all: Vec<Expr>| {
            all.into_iter().filter(|way| !matches!(way.kind(), ExprKind::Slice(..)))
        };
        match reference.kind() {
            ExprKind::Name(name) if self.sources.contains_key(name) => put_into(name),
            ExprKind::Name(_) => vec![reference.clone()],
            ExprKind::Field(object, name) => {
                let stored = put_into(name);
                single(self.on_entry(object, visiting))
                    .map(|way| match way.kind() {
                        ExprKind::If(test, object, _) => {
                            ExprKind::If(test.clone(), field(object, name), null()).into()
                        }
                        _ => field(&way, name),
                    })
                    .chain(stored)
                    .collect()
            }
            ExprKind::Index(array, _) | ExprKind::Slice(array, ..) => {
                single(self.on_entry(array, visiting)).map(|way| slice(&way, None, None)).collect()
            }
            ExprKind::As(object, ty) if ty.is("object?") => self.on_entry(object, visiting),
            // On entry it is not known that the cast will succeed.
            ExprKind::As(object, ty) => {
                let narrowed = |way: Expr| {
                    let object: Expr = ExprKind::As(way, Type::simple("object?")).into();
                    let test = ExprKind::Is(object.clone(), ty.clone()).into();
                    ExprKind::If(test, ExprKind::As(object, ty.clone()).into(), null()).into()
                };
                single(self.on_entry(object, visiting)).map(narrowed).collect()
            }
            ExprKind::If(_, then, otherwise) => {
                [self.on_entry(then, visiting), self.on_entry(otherwise, visiting)].concat()
            }
            _ => Vec::new(),
        }
    }

    /// Whether all that is ever put into this variable or field is new.
    pub(super) fn holds_new(&self, name: &str) -> bool {
        self.holds_new_within(name, LONGEST_CHAIN)
    }

    fn holds_new_within(&self, name: &str, links: usize) -> bool {
        let is_new = |source: &Source| match source {
            Source::Value(value) => {
                links > 0
                    && value.as_name().is_some_and(|other| self.holds_new_within(other, links - 1))
            }
            Source::Method(call) => self.allocations.contains(call),
            Source::Filled(..) | Source::Listed(..) | Source::Object(..) => true,
        };
        !self.in_loops.iter().any(|own| own == name)
            && self.sources.get(name).is_some_and(|sources| sources.iter().all(is_new))
    }

    /// The frame of a loop, whose writes are those from `first` on. `None` if it needs none, or if
    /// the passes change which objects those are.
    pub(super) fn of_loop(&mut self, first: usize, body: &[Step]) -> Option<Vec<Target>> {
        let (own, changed) = (&self.targets[first..], assigned(body));
        let fields = own.iter().filter_map(|target| target.field.as_deref());
        self.in_loops.extend(changed.iter().copied().chain(fields).map(str::to_owned));
        let is_steady = |reference: &Expr| {
            reference.descendants().all(|part| match part.kind() {
                ExprKind::Name(name) => !changed.contains(&name.as_str()),
                ExprKind::Field(_, name) => {
                    own.iter().all(|target| target.field.as_ref() != Some(name))
                }
                other => matches!(other, ExprKind::Slice(..)),
            })
        };
        let holds_references = |ty: &Ty| matches!(ty, Ty::Array(element) if element.is_reference());
        let are_rows_steady = !own.iter().any(|target| holds_references(&target.ty));
        let mut frame = Vec::new();
        for target in own {
            let objects = match target.objects.kind() {
                ExprKind::Index(array, _) | ExprKind::Slice(array, ..)
                    if are_rows_steady && is_steady(array) =>
                {
                    slice(array, None, None)
                }
                _ if !target.is_many() && is_steady(&target.objects) => target.objects.clone(),
                _ => return None,
            };
            let own = Target { objects, ..target.clone() };
            if !frame.contains(&own) {
                frame.push(own);
            }
        }
        let touches_heap =
            |step: &&Step| step.source().is_some_and(|source| !matches!(source, Source::Value(_)));
        (!frame.is_empty() || every_step(body).iter().any(touches_heap)).then_some(frame)
    }
}

impl Body<'_, '_> {
    /// `None` for `\everything`.
    pub(super) fn permits(&mut self, locations: &[Location]) -> Lower<Option<Vec<Permit>>> {
        let mut permits = Vec::new();
        for location in locations {
            match self.in_mode(Mode::Entry, |body| body.permits_of(location))? {
                Some(own) => permits.extend(own),
                None => return Ok(None),
            }
        }
        Ok(Some(permits))
    }

    fn permits_of(&mut self, location: &Location) -> Lower<Option<Vec<Permit>>> {
        let whole = |target| Permit { target, first: None, last: None };
        let is_constructor = self.project.method(self.id).result.is_none();
        Ok(Some(match location {
            Location::Everything => return Ok(None),
            // The fields of a new object are always the constructor's to assign.
            Location::One(expr)
            | Location::Fields(expr)
            | Location::Elements(expr, ..)
            | Location::Cells(expr)
                if is_constructor && self.is_of_this(expr) =>
            {
                Vec::new()
            }
            Location::Cells(matrix) => {
                let matrix = self.value(matrix)?;
                let Ty::Array(row) = matrix.ty else {
                    return self.outside("`[*][*]` on anything but an array");
                };
                vec![whole(Target {
                    objects: slice(&matrix.expr, None, None),
                    ty: *row,
                    field: None,
                })]
            }
            Location::One(expr) => {
                if let Some(members) = self.data_group(expr) {
                    let this = self.this()?;
                    return self
                        .permits_for_fields(&this, members.iter().filter_map(Java::as_name))
                        .map(Some);
                }
                let place = self.place(expr)?;
                match (&place.kind, &place.operands[..]) {
                    (PlaceKind::Field(name, _), [object]) => {
                        vec![whole(Target::of(object, Some(name)))]
                    }
                    (PlaceKind::Element(_), [array, at]) => {
                        let at = Some(at.expr.clone());
                        vec![Permit {
                            target: Target::of(array, None),
                            first: at.clone(),
                            last: at,
                        }]
                    }
                    _ => Vec::new(),
                }
            }
            Location::Fields(object) => {
                let object = self.value(object)?;
                let Ty::Object(class) = object.ty else {
                    return self.outside("`.*` on anything but an object");
                };
                let fields = self.program.fields(class).into_iter();
                self.permits_for_fields(&object, fields.map(|(own, _)| own.variable.name.as_str()))?
            }
            Location::Elements(array, ends) => {
                let target = Target::of(&self.value(array)?, None);
                let mut end = |end: &Option<_>| {
                    end.as_ref().map(|end| self.measure(Mode::Entry, end)).transpose()
                };
                vec![Permit { target, first: end(&ends[0])?, last: end(&ends[1])? }]
            }
        }))
    }

    fn permits_for_fields<'n>(
        &mut self,
        object: &Term,
        names: impl Iterator<Item = &'n str>,
    ) -> Lower<Vec<Permit>> {
        let mut permits = Vec::new();
        for name in names {
            let place = self.selected(object.clone(), name)?;
            if let PlaceKind::Field(name, _) = &place.kind {
                let target = Target::of(&place.operands[0], Some(name));
                permits.push(Permit { target, first: None, last: None });
            }
        }
        Ok(permits)
    }

    /// Whether a location is reached from `this` alone, and not from a parameter or a static field.
    fn is_of_this(&self, location: &Java) -> bool {
        location.descendants().into_iter().all(|part| {
            part.as_name().is_none_or(|name| {
                let is_instance_field =
                    self.field_in_scope(name).is_some_and(|own| !own.is_static());
                name == "this" || (self.local_named(name).is_none() && is_instance_field)
            })
        })
    }

    /// The claim that as much of `target` is unchanged as is not permitted. `None` if all of it is.
    pub(super) fn spared(&mut self, target: &Target, permits: &[Permit]) -> Lower<Option<Expr>> {
        let related: Vec<&Permit> = permits
            .iter()
            .filter(|permit| permit.target.ty == target.ty && permit.target.field == target.field)
            .collect();
        if related.iter().any(|permit| {
            permit.target == *target && permit.first.is_none() && permit.last.is_none()
        }) {
            return Ok(None);
        }
        if let ExprKind::Slice(array, ..) = target.objects.kind() {
            let counter = Variable { name: self.made_up_name("row"), ty: Type::simple("int") };
            let at = Expr::name(&counter.name);
            let is_index = within(&int(0), &at, &field(&on_entry(array), "Length"));
            let claim =
                self.spared(&Target { objects: index(array, &at), ..target.clone() }, permits)?;
            return Ok(claim.map(|claim| {
                quantified(BindingKind::Forall, vec![counter], under(Some(is_index), claim))
            }));
        }
        let object = on_entry(&target.objects);
        let counter = Variable { name: self.made_up_name("k"), ty: Type::simple("int") };
        let at = Expr::name(&counter.name);
        let mut permitted = Vec::new();
        for Permit { target: other, first, last } in related {
            let op = if other.is_many() { Op::In } else { Op::Eq };
            let is_same =
                (other != target).then(|| Expr::binary(op, &object, &on_entry(&other.objects)));
            let from = first.iter().map(|first| Expr::binary(Op::Le, &on_entry(first), &at));
            let to = last.iter().map(|last| Expr::binary(Op::Le, &at, &on_entry(last)));
            permitted.extend(Expr::all(is_same.into_iter().chain(from).chain(to)));
        }
        let is_forbidden = (!permitted.is_empty()).then(|| not(&any(permitted)));
        let may_be_null = matches!(target.objects.kind(), ExprKind::If(..));
        let claim = match &target.field {
            Some(name) => under(
                is_forbidden,
                equal(&field(&object, name), &old(&field(&target.objects, name))),
            ),
            None => {
                let is_index = within(&int(0), &at, &field(&object, "Length"));
                let is_kept = equal(&index(&object, &at), &old(&index(&target.objects, &at)));
                let premise = Expr::all([is_index].into_iter().chain(is_forbidden));
                quantified(BindingKind::Forall, vec![counter], under(premise, is_kept))
            }
        };
        Ok(Some(under(may_be_null.then(|| not(&equal(&object, &null()))), claim)))
    }
}
