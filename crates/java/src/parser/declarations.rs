//! Files, classes and their members, each with the annotation comments that stand ahead of it.

use laurel_syntax::Span;

use super::annotations::{self, Annotations, Declaration};
use super::{Parsed, Parser};
use crate::ast::{Class, Field, Import, Method, Modifiers, Prefix, Stmt, TypeName, Variable};
use crate::code::{Form, Statement, flow};
use crate::expr::{Expr, Kind};
use crate::types::is_primitive;

#[rustfmt::skip]
const MODIFIERS: [&str; 12] = [
    "public", "protected", "private", "static", "final", "abstract", "native", "synchronized",
    "transient", "volatile", "strictfp", "default",
];

impl Parser<'_> {
    pub(super) fn file(&mut self) {
        while !self.is_done() {
            let start = self.at;
            if let Err(error) = self.top_level() {
                self.unit.error.get_or_insert(error);
                self.at = self.at.max(start + 1);
            }
        }
    }

    fn top_level(&mut self) -> Parsed<()> {
        let before = self.last_end();
        let mut modifiers = self.modifiers();
        if self.eat("package") {
            self.package = self.path()?;
        } else if self.eat("import") {
            let (is_static, path) = (self.eat("static"), self.path()?);
            self.unit.imports.push(Import { path, is_static });
        } else if matches!(self.peek(), "module" | "open") {
            self.at = self.tokens.len();
            return Ok(());
        } else if self.peek() != ";" {
            modifiers.0.extend(self.annotations_since(before).modifiers.0);
            return self.class_declaration(modifiers);
        }
        self.expect(";")
    }

    pub(super) fn modifiers(&mut self) -> Modifiers {
        let mut modifiers = Modifiers::default();
        loop {
            match (self.peek(), self.ahead(1)) {
                ("non", "-") if self.ahead(2) == "sealed" => self.at += 3,
                ("sealed", next) if next.starts_with(char::is_alphabetic) => self.at += 1,
                (word, _) if MODIFIERS.contains(&word) => modifiers.add(self.advance()),
                _ => match self.annotation() {
                    Some(annotation) => modifiers.0.push(annotation),
                    None => return modifiers,
                },
            }
        }
    }

    pub(super) fn comments_since(&self, offset: usize) -> &[Span] {
        let position = |offset| self.comments.partition_point(|comment| comment.start < offset);
        &self.comments[position(offset)..position(self.span().start.max(offset))]
    }

    /// Reads the comments from `offset` to here, and declares their ghost and model members.
    fn annotations_since(&mut self, offset: usize) -> Annotations {
        let mut found = annotations::read(self.text, self.comments_since(offset));
        if let Some(class) = self.class {
            self.unit.classes[class].clauses.append(&mut found.class_clauses);
        }
        for Declaration { modifiers, contract, tokens } in std::mem::take(&mut found.declarations) {
            let Some(class) = self.class else { continue };
            let mut inner = Parser::new(self.text, tokens, true);
            (inner.unit.classes, inner.class) = (vec![Class::default()], Some(0));
            let (outcome, own) = (inner.member(modifiers), &mut self.unit.classes[class]);
            let Class { fields, methods, .. } = inner.unit.classes.swap_remove(0);
            own.is_partial |= outcome.is_err();
            own.fields.extend(fields);
            own.methods.extend(methods.into_iter().map(|method| Method {
                span: Span::default(),
                annotations: Vec::from_iter(contract),
                ..method
            }));
        }
        found
    }

    pub(super) fn is_class(&self) -> bool {
        match self.peek() {
            "record" => self.is_name(1) && matches!(self.ahead(2), "(" | "<"),
            "@" => self.ahead(1) == "interface",
            word => matches!(word, "class" | "interface" | "enum"),
        }
    }

    pub(super) fn class_declaration(&mut self, mut modifiers: Modifiers) -> Parsed<()> {
        if !self.is_class() {
            return Err(self.expected("a class"));
        }
        self.eat("@");
        let (word, name) = (self.advance(), self.name()?);
        if word != "class" {
            modifiers.add("static");
        }
        let mut class =
            Class { name, modifiers, is_interface: word == "interface", ..Class::default() };
        class.type_parameters = self.type_parameters()?;
        class.has_superclass = match word {
            "class" => self.peek() == "extends",
            _ => !class.is_interface,
        };
        if word == "record" {
            class.supertypes.push(TypeName::new("Record"));
            let mut header = Method::default();
            self.parameters(&mut header)?;
            for variable in header.parameters {
                class.methods.push(supplied(
                    &variable.name,
                    "final",
                    Vec::new(),
                    variable.ty.clone(),
                ));
                let modifiers =
                    Modifiers(["private", "final", "spec_public"].map(str::to_owned).into());
                class.fields.push(Field {
                    variable,
                    modifiers,
                    start: 0,
                    value: None,
                    starts_as_object: false,
                    is_constant: false,
                });
            }
        } else if word == "enum" {
            let (own, text) = (TypeName::new(&class.name), TypeName::new("String"));
            let name = Variable { name: "name".to_owned(), ty: text };
            class.methods.push(supplied(
                "values",
                "static",
                Vec::new(),
                TypeName { dimensions: 1, ..own.clone() },
            ));
            class.methods.push(supplied("valueOf", "static", vec![name], own.clone()));
            class.supertypes.push(TypeName { arguments: vec![own], ..TypeName::new("Enum") });
        }
        let mut is_supertype = true;
        while self.peek() != "{" {
            is_supertype &= self.peek() != "permits";
            if !matches!(self.peek(), "extends" | "implements" | "permits" | ",") {
                return Err(self.expected("`{`"));
            }
            self.advance();
            let ty = self.ty()?;
            if is_supertype {
                class.supertypes.push(ty);
            }
        }
        self.class_body(class, word == "enum")
    }

    pub(super) fn anonymous_class(&mut self, supertype: TypeName) -> Parsed<()> {
        let supertypes = vec![supertype];
        let class = Class { supertypes, has_superclass: true, is_local: true, ..Class::default() };
        self.class_body(class, false)
    }

    fn class_body(&mut self, class: Class, is_enum: bool) -> Parsed<()> {
        let (index, package, captured) =
            (self.unit.classes.len(), self.package.clone(), self.locals.clone());
        let outer = self.class.replace(index);
        self.unit.classes.push(Class { package, outer, captured, ..class });
        let outcome = self.nested(|this| {
            this.expect("{")?;
            if is_enum {
                this.constants(index)?;
            }
            while this.peek() != "}" && !this.is_done() {
                this.member_or_skip(index);
            }
            this.annotations_since(this.last_end());
            this.expect("}")
        });
        self.class = outer;
        self.unit.classes[index].is_partial |= outcome.is_err();
        outcome
    }

    fn constants(&mut self, class: usize) -> Parsed<()> {
        let ty = TypeName::new(&self.unit.classes[class].name);
        while !matches!(self.peek(), ";" | "}") {
            self.modifiers();
            let (start, variable) = (self.span().start, self.declarator(&ty)?);
            let modifiers = Modifiers(["public", "static", "final"].map(str::to_owned).into());
            let constant = Field {
                variable,
                modifiers,
                start,
                value: None,
                starts_as_object: true,
                is_constant: false,
            };
            self.unit.classes[class].fields.push(constant);
            let arguments =
                if self.eat("(") { self.list(")", Self::expression)? } else { Vec::new() };
            let has_body = self.peek() == "{";
            let creation =
                Expr::new(Kind::New { ty: ty.clone(), listed: false, has_body }, arguments);
            self.unit.classes[class].static_initialisers.push(Stmt::Expr(creation));
            if has_body {
                self.anonymous_class(ty.clone())?;
            }
            self.eat(",");
        }
        Ok(())
    }

    fn member_or_skip(&mut self, class: usize) {
        let (start, locals) = (self.at, self.locals.len());
        if let Err(error) = self.member(Modifiers::default()) {
            self.unit.error.get_or_insert(error);
            self.unit.has_unread_code = true;
            (self.unit.classes[class].is_partial, self.at) = (true, start);
            loop {
                let is_last = matches!(self.peek(), ";" | "{" | "");
                self.skip();
                if is_last || self.peek() == "}" {
                    break;
                }
            }
        }
        self.locals.truncate(locals);
    }

    fn member(&mut self, mut modifiers: Modifiers) -> Parsed<()> {
        let class = self.class.expect("a member is in a class");
        let (before, start) = (self.last_end(), self.span().start);
        modifiers.0.extend(self.modifiers().0);
        let is_interface = self.unit.classes[class].is_interface;
        if is_interface && !modifiers.has("private") {
            modifiers.add("public");
        }
        if self.is_class() || matches!(self.peek(), "{" | ";") {
            modifiers.0.extend(self.annotations_since(before).modifiers.0);
            return match self.peek() {
                "{" => {
                    let block = Stmt::Block(flow(&self.body()?));
                    self.unit.classes[class].has_initialiser_block |= !modifiers.has("static");
                    self.unit.classes[class].add_initialiser(&modifiers, block);
                    Ok(())
                }
                ";" => self.expect(";"),
                _ => self.class_declaration(modifiers),
            };
        }
        let type_parameters = self.type_parameters()?;
        let is_constructor = self.is_name(0) && matches!(self.ahead(1), "(" | "{");
        let result = (!is_constructor).then(|| self.ty()).transpose()?;
        let Annotations { modifiers: more, specification, .. } = self.annotations_since(before);
        modifiers.0.extend(more.0);
        if let Some(ty) = &result
            && self.ahead(1) != "("
        {
            if is_interface && !modifiers.has("instance") {
                modifiers.0.extend(["static", "final"].map(str::to_owned));
            }
            return self.fields(class, ty, &modifiers, start);
        }
        let annotations = self.comments_since(before).to_vec();
        let name = self.name()?;
        let mut method = Method {
            name,
            modifiers,
            type_parameters,
            result,
            specification,
            annotations,
            ..Method::default()
        };
        self.method_rest(&mut method)?;
        method.span = Span::new(start, self.last_end());
        self.attached.extend(method.annotations.iter().map(|comment| comment.start));
        self.unit.classes[class].methods.push(method);
        Ok(())
    }

    fn fields(
        &mut self,
        class: usize,
        ty: &TypeName,
        modifiers: &Modifiers,
        start: usize,
    ) -> Parsed<()> {
        if self.peek() == ";" {
            return Err(self.expected("a name"));
        }
        let declared = self.list(";", |this| {
            let variable = this.declarator(ty)?;
            let value = if this.eat("=") { Some(this.field_value(&variable.ty)) } else { None };
            Ok((variable, value))
        })?;
        let class = &mut self.unit.classes[class];
        for (variable, value) in declared {
            let starts_as_object = value.as_ref().is_some_and(Expr::is_object);
            let is_constant = modifiers.has("final")
                && (is_primitive(&ty.name) || ty.name == "String")
                && value.as_ref().is_some_and(Expr::is_constant);
            if let Some(value) = value.clone() {
                let assignment = Expr::new(Kind::Assign(None), [Expr::name(&variable.name), value]);
                class.add_initialiser(modifiers, Stmt::Expr(assignment));
            }
            let modifiers = modifiers.clone();
            class.fields.push(Field {
                variable,
                modifiers,
                start,
                value,
                starts_as_object,
                is_constant,
            });
        }
        Ok(())
    }

    /// A value that cannot be read, such as a very long sum, is passed over.
    fn field_value(&mut self, ty: &TypeName) -> Expr {
        if let Some(value) = self.attempt(|this| this.initialiser(ty).ok()) {
            return value;
        }
        while !matches!(self.peek(), ";" | "}" | "") {
            self.skip();
        }
        self.unit.has_unread_code = true;
        Expr::new(Kind::Opaque("a value that was not read"), [])
    }

    fn method_rest(&mut self, method: &mut Method) -> Parsed<()> {
        let is_compact_constructor = self.peek() == "{";
        if !is_compact_constructor {
            self.parameters(method)?;
        }
        let dimensions = self.dimensions()?;
        method.result.iter_mut().for_each(|ty| ty.dimensions += dimensions);
        while self.eat("throws") || self.eat(",") {
            self.ty()?;
        }
        if self.eat("default") {
            while !matches!(self.peek(), ";" | "") {
                self.skip();
            }
        }
        method.header_end = self.span().start;
        if !self.eat(";") {
            self.locals.extend(method.parameters.iter().cloned());
            method.code = Some(self.body()?);
        }
        if is_compact_constructor {
            // Its names are parameters that it does not declare, and would be taken for fields.
            let span = Span::empty(method.header_end);
            method.code =
                Some(vec![Statement { form: Form::Unread, span, annotations: Vec::new() }]);
        }
        method.body = method.code.as_deref().map(flow);
        Ok(())
    }

    /// A parameter may have no name, as in the library's listing.
    fn parameters(&mut self, method: &mut Method) -> Parsed<()> {
        self.expect("(")?;
        let all = self.list(")", |this| {
            let (before, start) = (this.last_end(), this.span().start);
            let mut modifiers = this.modifiers();
            let (mut ty, is_variadic) = (this.ty()?, this.eat("..."));
            ty.dimensions += usize::from(is_variadic);
            modifiers
                .0
                .extend(annotations::read(this.text, this.comments_since(before)).modifiers.0);
            let variable = match this.peek() {
                "," | ")" => Variable { name: String::new(), ty },
                _ => this.declarator(&ty)?,
            };
            Ok((variable, Prefix { start, modifiers }, is_variadic))
        })?;
        for (variable, prefix, is_variadic) in all {
            method.parameters.push(variable);
            method.parameter_prefixes.push(prefix);
            method.is_variadic = is_variadic;
        }
        Ok(())
    }

    fn type_parameters(&mut self) -> Parsed<Vec<Variable>> {
        if !self.eat("<") {
            return Ok(Vec::new());
        }
        self.list(">", |this| {
            this.modifiers();
            let name = this.name()?;
            let mut ty = if this.eat("extends") { this.ty()? } else { TypeName::new("Object") };
            while this.eat("&") {
                // No one type has the members of all the bounds, so it counts as an unknown one.
                ty = TypeName::new(&format!("{ty} & {}", this.ty()?));
            }
            Ok(Variable { name, ty })
        })
    }
}

/// A public method that Java declares by itself.
fn supplied(name: &str, modifier: &str, parameters: Vec<Variable>, result: TypeName) -> Method {
    let modifiers = Modifiers(["public", "pure", modifier].map(str::to_owned).into());
    Method {
        name: name.to_owned(),
        modifiers,
        parameters,
        result: Some(result),
        ..Method::default()
    }
}
