//! Types as they are written, and variables.

use std::rc::Rc;

use glsl_lang::ast::{
    self, ArraySpecifier, ArraySpecifierDimensionData, DeclarationData, Initializer, InitializerData,
    StorageQualifierData, TypeQualifierSpecData, TypeSpecifierNonArrayData,
};
use glsl_lang::transpiler::glsl::{FormattingState, show_type_specifier_non_array};
use softshade_core::shader::Scalar;

use crate::compiler::{Compiler, Outcome, Symbol, fault};
use crate::types::{Struct, Term, Type};

/// In a variable.
const MOST_SCALARS: usize = 1 << 14;

pub fn qualifiers(written: Option<&ast::TypeQualifier>) -> impl Iterator<Item = &TypeQualifierSpecData> {
    written.into_iter().flat_map(|written| &written.qualifiers).map(|qualifier| &qualifier.content)
}

pub fn has_storage(written: Option<&ast::TypeQualifier>, any_of: &[StorageQualifierData]) -> bool {
    qualifiers(written)
        .any(|qualifier| matches!(qualifier, TypeQualifierSpecData::Storage(own) if any_of.contains(own)))
}

/// Each variable's name, its own brackets and its initializer.
pub fn declarators(
    list: &ast::InitDeclaratorList,
) -> impl Iterator<Item = (&ast::Identifier, Option<&ArraySpecifier>, Option<&Initializer>)> {
    let head =
        list.head.name.as_ref().map(|name| (name, list.head.array_specifier.as_ref(), list.head.initializer.as_ref()));
    head.into_iter()
        .chain(list.tail.iter().map(|it| (&it.ident.ident, it.ident.array_spec.as_ref(), it.initializer.as_ref())))
}

impl<'a> Compiler<'a> {
    /// An array of no stated length has the length 0.
    pub fn type_of(&mut self, written: &'a ast::TypeSpecifier) -> Outcome<Type> {
        let element = match &written.ty.content {
            TypeSpecifierNonArrayData::TypeName(name) => match self.look_up(&name.0)? {
                Symbol::Type(ty) => ty,
                Symbol::Variable { .. } => return fault(format_args!("`{}` is no type", name.0)),
            },
            TypeSpecifierNonArrayData::Struct(own) => {
                let name = own.name.as_ref().map_or("struct", |name| &name.0);
                let ty = self.struct_of(name, &own.fields)?;
                self.define(name, Symbol::Type(ty.clone()));
                ty
            }
            _ => {
                let mut name = String::new();
                _ = show_type_specifier_non_array(&mut name, &written.ty, &mut FormattingState::default());
                let known = Type::named(&name.to_lowercase().replace('x', ""));
                known.map_or_else(|| fault(format_args!("the type `{name}` is not supported")), Ok)?
            }
        };
        self.with_brackets(element, written.array_specifier.as_ref())
    }

    pub fn struct_of(&mut self, name: &str, written: &'a [ast::StructFieldSpecifier]) -> Outcome<Type> {
        let mut fields = Vec::new();
        for field in written {
            let ty = self.type_of(&field.ty)?;
            for own in &field.identifiers {
                fields
                    .push((own.ident.0.to_string(), sized(self.with_brackets(ty.clone(), own.array_spec.as_ref())?)?));
            }
        }
        sized(Type::Struct(Rc::new(Struct {
            name: name.into(),
            size: fields.iter().map(|(_, ty)| ty.size()).sum(),
            fields,
        })))
    }

    pub fn with_brackets(&mut self, mut ty: Type, brackets: Option<&'a ArraySpecifier>) -> Outcome<Type> {
        for dimension in brackets.into_iter().flat_map(|brackets| &brackets.dimensions).rev() {
            let element = sized(ty)?.into();
            let ArraySpecifierDimensionData::ExplicitlySized(length) = &dimension.content else {
                ty = Type::Array(element, 0);
                continue;
            };
            let Term { ty: Type::Basic(Scalar::Int | Scalar::Uint, 1, 1), parts } = self.evaluate(length)? else {
                return fault("an array's length must be an integer");
            };
            let Some(length @ 1..) = self.builder.constant(parts[0]).map(u32::cast_signed) else {
                return fault("an array's length must be a constant over 0");
            };
            ty = sized(Type::Array(element, length as usize))?;
        }
        Ok(ty)
    }

    /// Zeros, if there is no initializer.
    pub fn initial_value(&mut self, ty: Type, initializer: Option<&'a Initializer>) -> Outcome<Term> {
        self.spend(ty.size())?;
        match initializer.map(|initializer| &initializer.content) {
            None => Ok(self.zero(&sized(ty)?)),
            Some(InitializerData::Simple(expression)) => match (self.evaluate(expression)?, ty) {
                (term, Type::Array(element, 0)) if matches!(&term.ty, Type::Array(own, _) if *own == element) => {
                    Ok(term)
                }
                (term, ty) => self.converted(term, &sized(ty)?).map_err(|fault| fault.within(expression)),
            },
            Some(InitializerData::List(items)) => {
                let mut terms = Vec::new();
                for (nth, item) in items.iter().enumerate() {
                    let of_field = if let Type::Struct(own) = &ty {
                        own.fields.get(nth).map(|field| field.1.clone())
                    } else {
                        None
                    };
                    let own = of_field
                        .or_else(|| Some(ty.element()?.0))
                        .map_or_else(|| fault(format_args!("this list is too long for a {ty}")), Ok)?;
                    terms.push(self.initial_value(own, Some(item))?);
                }
                self.construct(ty, terms)
            }
        }
    }

    pub fn declare_locals(&mut self, declaration: &'a ast::Declaration) -> Outcome<()> {
        let DeclarationData::InitDeclaratorList(list) = &declaration.content else { return Ok(()) };
        let (shared, is_constant) = (
            self.type_of(&list.head.ty.ty)?,
            has_storage(list.head.ty.qualifier.as_ref(), &[StorageQualifierData::Const]),
        );
        for (name, brackets, initializer) in declarators(list) {
            let ty = self.with_brackets(shared.clone(), brackets)?;
            let term = self.initial_value(ty, initializer).map_err(|fault| fault.within(name))?;
            self.add_variable(&name.0, term, !is_constant);
        }
        Ok(())
    }
}

/// As a variable's type must be.
pub fn sized(ty: Type) -> Outcome<Type> {
    match ty.size() {
        0 => fault(format_args!("there can be no {} here", ty.to_string().replace("[0]", "[] of no length"))),
        1..=MOST_SCALARS => Ok(ty),
        _ => fault(format_args!("is too large: a variable may have {MOST_SCALARS} numbers")),
    }
}
