//! Statements. A branch or a round of a loop writes to variables as if all lanes took it, and at its end each variable that
//! has changed is selected by the mask. After a statement that some lanes may have left by, the rest is such a branch.

use std::collections::BTreeSet;

use glsl_lang::ast::{
    self, CaseLabelData, ConditionData, Expr, ForInitStatementData, IterationStatementData, JumpStatementData,
    SelectionRestStatementData, Statement, StatementData,
};
use softshade_core::shader::{Input, Value};

use crate::compiler::{Compiler, DISCARDED, Outcome, RUNNING, fault, offset_of};
use crate::types::{Term, Type};

/// A loop is unrolled if its rounds are known, and it keeps within so many of those, of nodes and of work.
const MOST_UNROLLED: [usize; 3] = [64, 2048, 100_000];

#[derive(Clone, Copy)]
struct Loop<'a> {
    test: Option<&'a Expr>,
    tests_first: bool,
    body: &'a Statement,
    step: Option<&'a Expr>,
}

impl<'a> Compiler<'a> {
    /// Only for the lanes in which a condition holds.
    pub fn branch(&mut self, condition: Value, within: impl FnOnce(&mut Self) -> Outcome<()>) -> Outcome<()> {
        if let Some(truth) = self.builder.constant(condition) {
            return if truth == 0 { Ok(()) } else { within(self) };
        }
        let (outer, mark, mask) = (self.mask, self.memory.mark(), self.and(self.mask, condition));
        self.builder.begin_if(mask);
        self.mask = mask;
        self.set_flag(RUNNING, true);
        self.nested(within)?;
        self.builder.end();
        self.mask = outer;
        for (cell, new) in self.memory.undo(mark) {
            // So a result whose alpha is 1 on every path is seen to be opaque.
            let is_first_constant = self.memory.get(cell).is_none() && self.builder.constant(new).is_some();
            self.memory.set(cell, if is_first_constant { new } else { self.select(mask, new, self.read(cell)) });
        }
        Ok(())
    }

    pub fn statements(&mut self, list: &'a [Statement]) -> Outcome<()> {
        for (nth, statement) in list.iter().enumerate() {
            let running = self.read(RUNNING);
            if running != self.builder.bool(true) {
                return self.branch(running, |this| this.statements(&list[nth..]));
            }
            self.statement(statement).map_err(|fault| fault.within(statement))?;
        }
        Ok(())
    }

    fn in_scope(&mut self, statement: &'a Statement) -> Outcome<()> {
        self.scoped(|this| this.statements(std::slice::from_ref(statement)))
    }

    fn statement(&mut self, statement: &'a Statement) -> Outcome<()> {
        self.spend(1)?;
        match &statement.content {
            StatementData::Declaration(declaration) => self.declare_locals(declaration),
            StatementData::Expression(expression) => expression.0.iter().try_for_each(|it| self.evaluate(it).map(drop)),
            StatementData::Compound(block) => self.scoped(|this| this.statements(&block.statement_list)),
            StatementData::Selection(selection) => {
                let condition = self.condition(&selection.cond)?;
                let (then, otherwise) = match &selection.rest.content {
                    SelectionRestStatementData::Statement(then) => (then, None),
                    SelectionRestStatementData::Else(then, otherwise) => (then, Some(otherwise)),
                };
                self.branch(condition, |this| this.in_scope(then))?;
                otherwise.map_or(Ok(()), |otherwise| {
                    self.branch(self.builder.not(condition), |this| this.in_scope(otherwise))
                })
            }
            StatementData::Switch(switch) => self.scoped(|this| this.switch(switch)),
            StatementData::CaseLabel(_) => fault("a `case` must stand directly in its `switch`"),
            StatementData::Iteration(iteration) => self.scoped(|this| this.iterate(iteration, offset_of(statement))),
            StatementData::Jump(jump) => self.jump(jump),
        }
    }

    pub fn condition(&mut self, expression: &'a Expr) -> Outcome<Value> {
        let term = self.evaluate(expression)?;
        Ok(self.converted(term, &Type::BOOL).map_err(|fault| fault.within(expression))?.parts[0])
    }

    pub fn set_flag(&mut self, cell: usize, truth: bool) {
        self.memory.set(cell, self.builder.bool(truth));
    }

    fn jump(&mut self, jump: &'a ast::JumpStatement) -> Outcome<()> {
        let Some(call) = self.calls.last() else { return fault("this must be in a function") };
        let (result, returned, exits) = (call.result.clone(), call.returned, call.exits.clone());
        match &jump.content {
            // A discarded lane goes on, as a GPU's does, so that derivatives keep their meaning.
            JumpStatementData::Discard if self.is_vertex => return fault("a vertex shader cannot `discard`"),
            JumpStatementData::Discard => {
                self.set_flag(DISCARDED, true);
                return Ok(());
            }
            JumpStatementData::Continue if exits.iter().any(|&(is_loop, _)| is_loop) => {}
            JumpStatementData::Break if !exits.is_empty() => self.set_flag(exits[exits.len() - 1].1, true),
            JumpStatementData::Continue | JumpStatementData::Break => return fault("this must be in a loop"),
            JumpStatementData::Return(expression) => {
                let term = expression.as_ref().map_or(Ok(Term::VOID), |expression| self.evaluate(expression))?;
                (returned + 1..)
                    .zip(self.converted(term, &result)?.parts)
                    .for_each(|(cell, value)| self.memory.set(cell, value));
                let loops = exits.iter().filter(|&&(is_loop, _)| is_loop).map(|&(_, left)| left);
                loops.chain([returned]).for_each(|cell| self.set_flag(cell, true));
            }
        }
        self.set_flag(RUNNING, false);
        Ok(())
    }

    /// `within` gets the cell that tells whether a lane has left.
    fn with_exit(&mut self, is_loop: bool, within: impl FnOnce(&mut Self, usize) -> Outcome<()>) -> Outcome<()> {
        let left = self.memory.push([Some(self.builder.bool(false))]);
        self.calls.last_mut().into_iter().for_each(|call| call.exits.push((is_loop, left)));
        let outcome = within(self, left);
        self.calls.last_mut().into_iter().for_each(|call| _ = call.exits.pop());
        outcome
    }

    fn switch(&mut self, switch: &'a ast::SwitchStatement) -> Outcome<()> {
        let (chosen, mut cases) = (self.evaluate(&switch.head)?, Vec::new());
        for (nth, statement) in switch.body.iter().enumerate() {
            if let StatementData::CaseLabel(label) = &statement.content {
                let label =
                    if let CaseLabelData::Case(label) = &label.content { Some(self.evaluate(label)?) } else { None };
                cases.push((label.map(|label| self.equal(chosen.clone(), label)).transpose()?, nth));
            }
        }
        let any = cases.iter().filter_map(|case| case.0).fold(self.builder.bool(false), |any, case| self.or(any, case));
        self.with_exit(false, |this, left| {
            let mut has_begun = this.builder.bool(false);
            for (nth, &(case, label)) in cases.iter().enumerate() {
                let body = &switch.body[label + 1..cases.get(nth + 1).map_or(switch.body.len(), |next| next.1)];
                has_begun = this.or(has_begun, case.unwrap_or_else(|| this.builder.not(any)));
                this.branch(this.and(has_begun, this.read(RUNNING)), |this| this.scoped(|this| this.statements(body)))?;
            }
            this.memory.set(RUNNING, this.or(this.read(RUNNING), this.read(left)));
            Ok(())
        })
    }

    fn iterate(&mut self, iteration: &'a ast::IterationStatement, offset: Option<usize>) -> Outcome<()> {
        let test_of = |condition: &'a ast::Condition| match &condition.content {
            ConditionData::Expr(test) => Ok(test),
            ConditionData::Assignment(..) => fault("a declaration as a loop's condition is not supported"),
        };
        let looped = match &iteration.content {
            IterationStatementData::While(test, body) => {
                Loop { test: Some(test_of(test)?), tests_first: true, body, step: None }
            }
            IterationStatementData::DoWhile(body, test) => {
                Loop { test: Some(test), tests_first: false, body, step: None }
            }
            IterationStatementData::For(first, rest, body) => {
                match &first.content {
                    ForInitStatementData::Expression(first) => {
                        first.iter().try_for_each(|it| self.evaluate(it).map(drop))?
                    }
                    ForInitStatementData::Declaration(first) => self.declare_locals(first)?,
                }
                let test = rest.condition.as_ref().map(test_of).transpose()?;
                Loop { test, tests_first: true, body, step: rest.post_expr.as_deref() }
            }
        };
        let returned = self.calls.last().map_or(DISCARDED, |call| call.returned);
        let had_returned = self.read(returned);
        self.with_exit(true, |this, left| {
            let (mark, size) = (this.memory.mark(), this.builder.size());
            if this.unroll(looped, left)? {
                return Ok(());
            }
            this.memory.undo(mark);
            this.builder.truncate(size);
            let before = this.source.as_bytes().iter().take(offset.unwrap_or(0));
            this.repeat(looped, left, 1 + before.filter(|&&byte| byte == b'\n').count() as u32)
        })?;
        let has_returned = Some(self.read(returned)).filter(|&now| now != had_returned);
        self.memory.set(RUNNING, has_returned.map_or(self.builder.bool(true), |now| self.builder.not(now)));
        Ok(())
    }

    fn test(&mut self, test: Option<&'a Expr>) -> Outcome<Value> {
        test.map_or(Ok(self.builder.bool(true)), |test| self.condition(test))
    }

    /// Gives whether a lane goes round again.
    fn round(&mut self, Loop { test, body, step, .. }: Loop<'a>, left: usize) -> Outcome<Value> {
        self.in_scope(body)?;
        self.set_flag(RUNNING, true);
        let goes_on = self.memory.push([Some(self.builder.bool(false))]);
        self.branch(self.builder.not(self.read(left)), |this| {
            step.map(|step| this.evaluate(step)).transpose()?;
            this.test(test).map(|truth| this.memory.set(goes_on, truth))
        })?;
        Ok(self.read(goes_on))
    }

    /// Tells whether that could be done.
    fn unroll(&mut self, looped: Loop<'a>, left: usize) -> Outcome<bool> {
        let (size, work) = (self.builder.size(), self.work);
        let mut goes_on = self.test(looped.test.filter(|_| looped.tests_first))?;
        for round in 0.. {
            let fits = [round, self.builder.size() - size, self.work - work]
                .iter()
                .zip(MOST_UNROLLED)
                .all(|(&used, most)| used < most);
            match self.builder.constant(goes_on) {
                Some(0) => return Ok(true),
                Some(_) if fits => goes_on = self.round(looped, left)?,
                _ => break,
            }
        }
        Ok(false)
    }

    /// Which variables it carries is found by trial: one that a round changes is carried in the next try.
    fn repeat(&mut self, looped: Loop<'a>, left: usize, line: u32) -> Outcome<()> {
        let alive =
            |this: &Self, mask, goes_on| this.and(this.and(mask, goes_on), this.builder.not(this.read(DISCARDED)));
        let goes_on = self.test(looped.test.filter(|_| looped.tests_first))?;
        let (outer, mut carried) = (self.mask, BTreeSet::new());
        let first_mask = alive(self, self.and(outer, self.builder.input(Input::Covered)), goes_on);
        loop {
            let (before, size, mask) = (self.memory.mark(), self.builder.size(), self.builder.carry(first_mask));
            carried.iter().for_each(|&cell| self.memory.set(cell, self.builder.carry(self.read(cell))));
            let at_start = self.memory.mark();
            self.builder.begin_loop(mask, line);
            self.mask = mask;
            let goes_on = self.round(looped, left)?;
            let mut assignments = vec![(mask, alive(self, mask, goes_on))];
            let mut changed = self.memory.undo(at_start);
            changed.remove(&left);
            for &cell in &carried {
                let own = self.read(cell);
                assignments.push((own, changed.remove(&cell).map_or(own, |new| self.select(mask, new, own))));
            }
            self.builder.end_loop(&assignments);
            self.mask = outer;
            if changed.is_empty() {
                return Ok(());
            }
            self.memory.undo(before);
            self.builder.truncate(size);
            carried.extend(changed.into_keys());
        }
    }
}
