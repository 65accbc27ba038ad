//! Dafny text: tokens, a syntax tree, names and types. No I/O.
//!
//! Broken text is data: [`parse`] returns a tree and a list of errors for any input.

pub mod ast;
mod attributes;
mod context;
mod edit;
mod expr;
mod fuel;
mod inheritance;
mod lexer;
mod locals;
mod lookup;
mod meanings;
mod parser;
mod position;
mod preprocess;
mod print;
mod program;
mod scope;
mod slice;
mod snapshot;
mod source;
mod typing;
mod uses;
mod walk;

pub use ast::{Declaration, File, SyntaxError, outline};
pub use attributes::{WrittenAttribute, written_attributes};
pub use context::{Context, Reference};
pub use edit::{Edit, Misfit, Replacement};
pub use expr::{
    Aside, Assign, Binding, BindingKind, Collection, Expr, ExprKind, Literal, Op, Pattern, Type,
    Variable,
};
pub use lexer::{Token, TokenKind, lex};
pub use parser::{leading_expression, parse, parse_expression, parse_statement};
pub use position::{LineIndex, Position, Span};
pub use program::{Decl, DeclId, ParsedFile, Program, Symbol};
pub use scope::{Scope, Step};
pub use slice::Cut;
pub use snapshot::Snapshot;
pub use source::{FileId, Location, SourceFile};
pub use uses::Uses;
pub use walk::Substitution;
