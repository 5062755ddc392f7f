//! What each scalar of each variable holds at the present point of a shader.

use std::collections::BTreeMap;

use softshade_core::shader::Value;

/// A stack of cells, with a record of the writes to them. A cell is `None` until a function's result is first given.
#[derive(Default)]
pub struct Memory {
    cells: Vec<Option<Value>>,
    /// Each write's cell, and what that held before.
    journal: Vec<(usize, Option<Value>)>,
}

#[derive(Clone, Copy)]
pub struct Mark {
    cells: usize,
    writes: usize,
}

impl Memory {
    /// Gives the first one's number.
    pub fn push(&mut self, values: impl IntoIterator<Item = Option<Value>>) -> usize {
        let first = self.cells.len();
        self.cells.extend(values);
        first
    }

    pub fn get(&self, cell: usize) -> Option<Value> {
        self.cells[cell]
    }

    pub fn set(&mut self, cell: usize, value: Value) {
        self.journal.push((cell, self.cells[cell].replace(value)));
    }

    pub fn mark(&self) -> Mark {
        Mark { cells: self.cells.len(), writes: self.journal.len() }
    }

    /// Drops the cells that were pushed since.
    pub fn pop_to(&mut self, mark: Mark) {
        self.cells.truncate(mark.cells);
    }

    /// Goes back, and gives what the cells that had changed held.
    pub fn undo(&mut self, mark: Mark) -> BTreeMap<usize, Value> {
        self.pop_to(mark);
        let mut changed = BTreeMap::new();
        for (cell, before) in self.journal.drain(mark.writes..).rev().filter(|&(cell, _)| cell < mark.cells) {
            if let Some(latest) = std::mem::replace(&mut self.cells[cell], before) {
                changed.entry(cell).or_insert(latest);
            }
        }
        changed.retain(|&cell, latest| self.cells[cell] != Some(*latest));
        changed
    }
}
