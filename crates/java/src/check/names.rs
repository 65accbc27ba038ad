//! What a name or a call refers to, and whether the clause may use that.

use super::spelling::likest;
use super::{Checker, Fix, FlawClass, Verdict};
use crate::ast::Visibility;
use crate::expr::{Expr, Kind};
use crate::members::Member;
use crate::project::ClassId;
use crate::types::{INT, Type};

/// Where a name is looked for.
struct Holder {
    ty: Type,
    /// Whether there is an object, so that members need not be static.
    has_object: bool,
}

impl<'p> Checker<'p> {
    pub(super) fn value(&mut self, expr: &Expr) -> Type {
        let (project, class) = (self.project, self.id.class);
        match &expr.kind {
            Kind::Name(name) if name == "this" || name == "super" => {
                if self.method().modifiers.has("static") {
                    return self
                        .error(FlawClass::Misplaced, format!("A static method has no `{name}`."));
                }
                project.own_type(class)
            }
            Kind::Name(name) if self.variable(name).is_some() => {
                self.variable(name).unwrap_or(Type::Unknown)
            }
            Kind::Field(name) if name == "this" || name == "super" => {
                self.class_named(&expr.operands[0]).map_or(Type::Unknown, |id| project.own_type(id))
            }
            _ => self.member(expr).map_or_else(|ty| ty, |member| member.ty),
        }
    }

    /// A parameter, a bound variable, or a local variable of the code that the class is in.
    fn variable(&self, name: &str) -> Option<Type> {
        let own = self.variables.iter().rfind(|(own, _)| own == name).map(|(_, ty)| ty.clone());
        own.or_else(|| {
            let (project, class) = (self.project, self.id.class);
            let captured =
                project[class].captured.iter().rfind(|variable| variable.name == name)?;
            project
                .fields(&project.own_type(class), Some(name))
                .is_empty()
                .then(|| self.resolve(&captured.ty))
        })
    }

    /// The field or method that `expr` uses. `Err` is its type where it uses none that is known.
    pub(crate) fn member(&mut self, expr: &Expr) -> Result<Member<'p>, Type> {
        let (name, object, arguments) = match (&expr.kind, &expr.operands[..]) {
            (Kind::Name(name), _) if self.variable(name).is_none() => (name, None, None),
            (Kind::Field(name), [object]) => (name, Some(object), None),
            (Kind::Call(name), arguments) => (name, None, Some(arguments)),
            (Kind::Send(name), [object, arguments @ ..]) => (name, Some(object), Some(arguments)),
            _ => return Err(Type::Unknown),
        };
        let holders = match object {
            Some(object) => vec![self.holder(object)],
            None => self.surroundings(name),
        };
        let arguments: Option<Vec<Type>> =
            arguments.map(|all| all.iter().map(|argument| self.type_of(argument)).collect());
        let project = self.project;
        let members = |holder: &Holder, name| match arguments {
            Some(_) => project.methods(&holder.ty, name),
            None => project.fields(&holder.ty, name),
        };
        match (holders[0].ty.erased(), name.as_str(), &arguments) {
            (Type::Array(_), "length", None) => return Err(INT),
            (Type::Array(_), "clone", Some(_)) => return Err(holders[0].ty.clone()),
            (Type::Unknown, ..) if self.has_lost_a_type() => {
                return Err(Type::Unknown);
            }
            (ty @ (Type::Primitive(_) | Type::Null), ..) => {
                return Err(self.error(
                    FlawClass::MismatchedTypes,
                    format!("A `{}` has no members.", project.show(ty)),
                ));
            }
            _ => {}
        }
        let unknown = holders
            .iter()
            .find(|holder| !project.ancestry(&holder.ty).is_complete)
            .map(|holder| project.show(&holder.ty));
        let found = holders
            .iter()
            .map(|holder| (holder, members(holder, Some(name))))
            .find(|(_, all)| !all.is_empty());
        let chosen = found.as_ref().and_then(|(holder, all)| match &arguments {
            Some(arguments) => Some((*holder, project.choose(all, arguments)?)),
            None => Some((*holder, all[0].clone())),
        });
        Err(match (chosen, unknown, &arguments) {
            (Some((holder, member)), ..) => {
                self.permit(&member, holder.has_object);
                return Ok(member);
            }
            (None, Some(ty), _) => self.cannot_check(format!(
                "not all members of `{ty}` are known, and `{name}` may be one"
            )),
            (None, None, Some(arguments)) if found.is_some() => {
                let types: Vec<String> = arguments.iter().map(|ty| project.show(ty)).collect();
                self.error(
                    FlawClass::MismatchedTypes,
                    format!("No `{name}` takes `({})`.", types.join(", ")),
                )
            }
            (None, None, _) => {
                let kind = if arguments.is_some() {
                    "method"
                } else if object.is_some() {
                    "field"
                } else {
                    "variable"
                };
                let place = object
                    .map_or(String::new(), |_| format!(" in `{}`", project.show(&holders[0].ty)));
                let known = holders
                    .iter()
                    .flat_map(|holder| members(holder, None))
                    .map(|member| member.name.to_owned());
                let in_scope = if kind == "variable" { &self.variables[..] } else { &[] };
                let variables = in_scope.iter().map(|(name, _)| name.clone());
                let better = match arguments {
                    None if name == "result" && object.is_none() => Some("\\result".to_owned()),
                    None if !project.methods(&holders[0].ty, Some(name)).is_empty() => {
                        Some(format!("{name}()"))
                    }
                    _ => likest(name, variables.chain(known), arguments.is_some()),
                };
                self.error(FlawClass::InventedName, format!("There is no {kind} `{name}`{place}."));
                self.offer(better.map(|better| Fix::Replace(expr.at, better)));
                Type::Unknown
            }
        })
    }

    /// The classes that a bare name may be a member of, the nearest first.
    fn surroundings(&self, name: &str) -> Vec<Holder> {
        let (project, mut has_object) = (self.project, !self.method().modifiers.has("static"));
        let mut holders = Vec::new();
        for id in project.enclosing(self.id.class) {
            holders.push(Holder { ty: project.own_type(id), has_object });
            has_object &= !project[id].modifiers.has("static");
        }
        for import in
            project.unit(self.id.class.file).imports.iter().filter(|import| import.is_static)
        {
            if let Some((class, _)) =
                import.path.rsplit_once('.').filter(|(_, member)| *member == name || *member == "*")
            {
                let id = project.find_qualified(class);
                let ty =
                    id.map_or(Type::Foreign(class.to_owned()), |id| Type::Class(id, Vec::new()));
                holders.push(Holder { ty, has_object: false });
            }
        }
        holders
    }

    /// What stands ahead of a dot: an object, or a class.
    fn holder(&mut self, object: &Expr) -> Holder {
        if let Some(id) = self.class_named(object) {
            return Holder { ty: Type::Class(id, Vec::new()), has_object: false };
        }
        match object.as_path().filter(|path| self.is_foreign(path)) {
            Some(path) => Holder { ty: Type::Foreign(path), has_object: true },
            None => Holder { ty: self.type_of(object), has_object: true },
        }
    }

    pub(crate) fn class_named(&self, expr: &Expr) -> Option<ClassId> {
        let path = expr.as_path().filter(|path| !self.begins_with_value(path))?;
        self.project.find_class(self.id.class, &path)
    }

    fn begins_with_value(&self, path: &str) -> bool {
        let first = path.split('.').next().unwrap_or(path);
        let is_field = |holder: &Holder| !self.project.fields(&holder.ty, Some(first)).is_empty();
        self.variable(first).is_some() || self.surroundings(first).iter().any(is_field)
    }

    /// Whether a path that names no class of the project may name another, or a package.
    fn is_foreign(&self, path: &str) -> bool {
        let (project, class) = (self.project, self.id.class);
        let first = path.split('.').next().unwrap_or(path);
        let imports = project.unit(class.file).imports.iter().map(|import| import.path.as_str());
        let mut packages = imports.chain([&project[class].package, "java", "javax"]);
        !self.begins_with_value(path)
            && project.find_class(class, first).is_none()
            && (first.starts_with(char::is_uppercase)
                || packages.any(|package| package.split('.').next() == Some(first)))
    }

    pub(super) fn is_imported(&self, name: &str) -> bool {
        let imports = &self.project.unit(self.id.class.file).imports;
        imports.iter().any(|import| import.path.rsplit('.').next() == Some(name))
    }

    fn permit(&mut self, member: &Member<'_>, has_object: bool) {
        let (project, class, name) = (self.project, self.id.class, member.name);
        let seen = member.modifiers.visibility_in_specifications();
        let is_accessible = match seen {
            Visibility::Private => {
                project.enclosing(class).last() == project.enclosing(member.owner).last()
            }
            Visibility::Package => project[class].package == project[member.owner].package,
            Visibility::Protected | Visibility::Public => true,
        };
        if !has_object && !member.is_static() {
            self.error(
                FlawClass::Misplaced,
                format!("`{name}` is not static, and there is no object here."),
            );
        } else if !is_accessible || seen < self.visibility {
            let message = match is_accessible {
                true => format!(
                    "`{name}` is {}, and the contract is {}.",
                    seen.word(),
                    self.visibility.word()
                ),
                false => {
                    format!("`{name}` is {} in `{}`.", seen.word(), project[member.owner].name)
                }
            };
            self.error(FlawClass::Visibility, message);
            let can_expose = !member.owner.is_library()
                && member.start > 0
                && seen == member.modifiers.visibility();
            self.offer(can_expose.then_some(Fix::Expose(member.owner.file, member.start)));
        }
        if member.method.as_ref().is_some_and(|(id, _)| !project.is_pure(*id)) {
            self.note(
                Verdict::Ok,
                Some(FlawClass::Impurity),
                format!("`{name}` is not known to be `pure`."),
            );
        }
    }
}
