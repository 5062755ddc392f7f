//! The library's way of working on many files, for work that may fail in the command's own ways.

use std::path::Path;

use anyhow::Result;
use softshade::{Error, JobError, MemoryBudget, Renderer, SimdLevel};

/// As [`softshade::each_in_parallel`].
pub fn each_in_parallel<T: Sync, R: Send>(
    items: &[T],
    simd: SimdLevel,
    work: impl Fn(&mut Renderer, &T, MemoryBudget) -> Result<R> + Sync,
    failed: impl Fn(&T, anyhow::Error) -> R + Sync,
) -> Result<Vec<R>> {
    let attempt = |renderer: &mut Renderer, item: &T, budget| match work(renderer, item, budget) {
        Err(error) if matches!(error.downcast_ref(), Some(JobError::OverBudget)) => Err(JobError::OverBudget),
        outcome => Ok(outcome.unwrap_or_else(|error| failed(item, error))),
    };
    Ok(softshade::each_in_parallel(&Renderer::with_simd(simd)?, items, &attempt, &|item, bug| {
        failed(item, bug.into())
    })?)
}

/// Makes sure that an error given to `failed` names its input.
pub fn naming(input: &Path, error: anyhow::Error) -> anyhow::Error {
    let is_nameless = error.downcast_ref().is_some_and(super::errors::is_nameless)
        || matches!(error.downcast_ref(), Some(Error::Invalid { .. } | Error::OutOfMemory { .. }));
    if is_nameless { error.context(input.display().to_string()) } else { error }
}
