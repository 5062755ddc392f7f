//! softshade's GLSL compiler. Programs use it through the crate `softshade`.
//!
//! It [parses](parse) a shader and then runs it once, on values that stand for all lanes. So calls are inlined, structs and
//! arrays fall apart into scalars, and whatever is constant is worked out on the way. What is left is a shader's graph.
//! [`flow`] turns branches and loops into masks.

#![allow(rustdoc::private_intra_doc_links, reason = "the modules' pages are for `--document-private-items`")]

mod builtins;
mod calls;
mod compiler;
mod declarations;
mod expressions;
mod flow;
mod globals;
mod memory;
mod operators;
mod parse;
mod textures;
mod types;

use std::path::Path;

use softshade_core::error::{Error, Result};
use softshade_core::shader::Shader;

use compiler::Fault;

/// Compiles a fragment shader in GLSL 330 or 300 es, or Shadertoy's `mainImage`. `name` is for messages.
///
/// # Errors
/// If it is wrong, too large, or uses what is left out. The message gives the line and column, and shows the line.
pub fn fragment_shader(name: impl AsRef<Path>, source: &str) -> Result<Shader> {
    compile(name.as_ref(), source, false)
}

/// Compiles a vertex shader.
///
/// # Errors
/// As for [`fragment_shader`].
pub fn vertex_shader(name: impl AsRef<Path>, source: &str) -> Result<Shader> {
    compile(name.as_ref(), source, true)
}

fn compile(path: &Path, source: &str, is_vertex: bool) -> Result<Shader> {
    /// A syntax tree is as deep as a sum is long, and is walked and dropped by recursion. Only what is used is touched.
    const STACK_BYTES: usize = 256 << 20;
    let source = source.trim_start_matches('\u{feff}');
    let work = || globals::shader(&path.display().to_string(), source, is_vertex);
    let outcome = std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work);
        thread.map(|thread| thread.join().unwrap_or_else(|_| Err(Fault::at(0, "cannot be parsed"))))
    });
    outcome.map_err(|cause| Error::read(path, cause))?.map_err(|fault| located(path, source, &fault))
}

/// With its line, and a mark under the place.
fn located(path: &Path, source: &str, Fault { offset, message }: &Fault) -> Error {
    /// Of a long line, so many characters are shown on either side.
    const AROUND: usize = 60;
    let (before, after) = source.split_at(source.floor_char_boundary(offset.unwrap_or(0)));
    let start = Vec::from_iter(before.rsplit('\n').next().unwrap_or_default().chars());
    let shown = &start[start.len().saturating_sub(AROUND)..];
    let line = shown.iter().copied().chain(after.lines().next().unwrap_or_default().chars().take(AROUND));
    let line = String::from_iter(line.map(|letter| if letter.is_control() { ' ' } else { letter }));
    let cause = format!("{message}\n    {}\n    {}^", line.trim_end(), " ".repeat(shown.len()));
    Error::malformed_at(path, [1 + before.matches('\n').count(), 1 + start.len()], cause)
}
