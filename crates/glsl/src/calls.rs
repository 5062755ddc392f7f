//! A shader's own functions, which are inlined.

use std::rc::Rc;

use glsl_lang::ast::{
    Expr, FunctionDefinition, FunctionParameterDeclarationData as Declared, StorageQualifierData as Storage,
};

use crate::compiler::{Call, Compiler, Function, Outcome, Parameter, RUNNING, fault};
use crate::declarations::{has_storage, sized};
use crate::expressions::Place;
use crate::types::{Term, Type, list_of_types};

impl<'a> Compiler<'a> {
    pub fn add_function(&mut self, definition: &'a FunctionDefinition) -> Outcome<()> {
        let mut parameters = Vec::new();
        for declared in &definition.prototype.parameters {
            let (qualifier, written, own) = match &declared.content {
                Declared::Named(qualifier, named) => (qualifier.as_ref(), &named.ty, Some(&named.ident)),
                Declared::Unnamed(qualifier, ty) => (qualifier.as_ref(), ty, None),
            };
            let ty = self.type_of(written)?;
            if ty != Type::Void || own.is_some() {
                parameters.push(Parameter {
                    name: own.map_or("", |own| &own.ident.0),
                    ty: sized(self.with_brackets(ty, own.and_then(|own| own.array_spec.as_ref()))?)?,
                    is_read: !has_storage(qualifier, &[Storage::Out]),
                    is_written: has_storage(qualifier, &[Storage::Out, Storage::InOut]),
                });
            }
        }
        let (name, result) = (definition.prototype.name.0.as_str(), self.type_of(&definition.prototype.ty.ty)?);
        let overloads = self.functions.entry(name).or_default();
        if overloads.iter().any(|other| other.parameters.iter().map(|it| &it.ty).eq(parameters.iter().map(|it| &it.ty)))
        {
            return fault(format_args!("`{name}` is defined twice"));
        }
        overloads.push(Rc::new(Function { definition, result, parameters }));
        Ok(())
    }

    /// Of one of those, or else of one that is built in.
    pub fn call(&mut self, name: &str, arguments: &'a [Expr]) -> Outcome<Term> {
        let overloads = self.functions.get(name).cloned().unwrap_or_default();
        let (mut terms, mut places) = (Vec::new(), Vec::new());
        for (nth, argument) in arguments.iter().enumerate() {
            let writes = |function: &Rc<Function<'_>>| function.parameters.get(nth).is_some_and(|it| it.is_written);
            let may_be_written =
                (overloads.iter().any(writes) || (name, nth) == ("modf", 1)) && self.is_place(argument);
            let place = may_be_written.then(|| self.place(argument)).transpose()?;
            terms.push(place.as_ref().map(|place| self.load(place)).map_or_else(|| self.evaluate(argument), Ok)?);
            places.push(place);
        }
        let matching = |fits: fn(&Type, &Type) -> bool| {
            let takes = |it: &&Rc<Function<'_>>| {
                it.parameters.len() == terms.len()
                    && terms.iter().zip(&it.parameters).all(|(term, own)| fits(&term.ty, &own.ty))
            };
            overloads.iter().find(takes).cloned()
        };
        if let Some(function) = matching(Type::eq).or_else(|| matching(Type::converts_to)) {
            return self.inline(&function, terms, &places);
        }
        if let ("modf", [whole, _], [_, Some(place)]) = (name, &terms[..], &places[..]) {
            let truncated = self.built_in("trunc", std::slice::from_ref(whole))?.unwrap_or(Term::VOID);
            self.store(place, truncated.clone())?;
            return self.binary(&glsl_lang::ast::BinaryOpData::Sub, whole.clone(), truncated);
        }
        let unknown = || fault(format_args!("there is no function `{name}({})`", list_of_types(&terms)));
        self.built_in(name, &terms)?.map_or_else(unknown, Ok)
    }

    fn inline(&mut self, function: &Function<'a>, arguments: Vec<Term>, places: &[Option<Place>]) -> Outcome<Term> {
        let &Function { definition, ref result, ref parameters } = function;
        if self.calls.iter().any(|call| std::ptr::eq(call.definition, definition)) {
            return fault(format_args!("`{}` calls itself, which GLSL does not allow", definition.prototype.name.0));
        }
        self.scoped(|this| {
            let mut cells = Vec::new();
            for (parameter, argument) in parameters.iter().zip(arguments) {
                let term =
                    if parameter.is_read { this.converted(argument, &parameter.ty)? } else { this.zero(&parameter.ty) };
                cells.push(this.add_variable(parameter.name, term, true));
            }
            let returned =
                this.memory.push([Some(this.builder.bool(false))].into_iter().chain(vec![None; result.size()]));
            this.calls.push(Call {
                definition,
                result: result.clone(),
                returned,
                first_scope: this.scopes.len() - 1,
                exits: Vec::new(),
            });
            this.statements(&definition.statement.statement_list)?;
            this.calls.pop();
            this.set_flag(RUNNING, true);
            for ((parameter, first), place) in
                parameters.iter().zip(cells).zip(places).filter(|((it, _), _)| it.is_written)
            {
                let Some(place) = place else {
                    return fault(format_args!("`{}` is written to, so it must be given a variable", parameter.name));
                };
                this.store(place, this.read_all(&parameter.ty, first))?;
            }
            Ok(this.read_all(result, returned + 1))
        })
    }
}
