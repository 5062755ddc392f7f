//! Matrices as JSON files have them.

use serde::Deserialize;
use softshade_core::error::{Error, Result};
use softshade_core::scene::Camera;

#[derive(Deserialize)]
#[serde(untagged, expecting = "a matrix must be a list of rows, or of numbers row by row")]
pub(super) enum Matrix {
    Rows(Vec<Vec<f64>>),
    Flat(Vec<f64>),
}

impl Matrix {
    /// Empty if a row has another length.
    pub fn numbers(&self, columns: usize) -> Vec<f64> {
        match self {
            Self::Rows(rows) if rows.iter().all(|row| row.len() == columns) => rows.concat(),
            Self::Rows(_) => Vec::new(),
            Self::Flat(numbers) => numbers.clone(),
        }
    }

    /// The top three rows of a camera's matrix.
    pub fn affine(&self, key: &str) -> Result<[[f64; 4]; 3]> {
        let numbers = self.numbers(4);
        let (rows, rest) = numbers.as_chunks();
        let misfit = || Error::invalid(key, "must be 3 or 4 rows of 4, row by row, with [0, 0, 0, 1] as the fourth");
        Camera::top_rows(rows).filter(|_| rest.is_empty()).ok_or_else(misfit)
    }
}
