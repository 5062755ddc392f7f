//! `softshade smooth`

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use softshade::saving::{has_extension, protect, writing};

use super::options::MeshArgs;
use super::output::warn;

/// Write a model as OBJ, triangulated, with the normals that `render` would use
#[derive(clap::Args)]
pub struct Args {
    /// The model
    model: PathBuf,
    /// The OBJ to write
    #[arg(short, long, value_name = "OUT.obj")]
    output: PathBuf,
    #[command(flatten)]
    mesh: MeshArgs,
}

pub fn run(args: &Args) -> Result<()> {
    ensure!(
        !has_extension(&args.model, &["toml"]),
        "{} is a scene file, and `smooth` takes a model",
        args.model.display()
    );
    ensure!(
        has_extension(&args.output, &["obj"]),
        "will not write {}: the result is OBJ, so end the name with .obj",
        args.output.display()
    );
    let loaded = args.mesh.load(&args.model)?;
    warn(&loaded);
    let root = args.mesh.root();
    root.admit_output(&args.output)?;
    companions(&args.output).try_for_each(|file| root.admit_output(&file))?;
    protect(&loaded.files, &args.output)?;
    Ok(writing(&args.output, || loaded.save_obj(&args.output))?)
}

/// `NAME.mtl`, and those of `NAME.1.png`, `NAME.2.png` and so on that are there, which `save_obj` may write too.
fn companions(obj: &Path) -> impl Iterator<Item = PathBuf> {
    let number = |file: PathBuf| file.with_extension("").extension()?.to_str()?.parse::<usize>().ok();
    let beside = obj.with_file_name(".").read_dir().into_iter().flatten().flatten();
    let numbers = beside.filter_map(move |entry| number(entry.path()));
    numbers.map(|number| obj.with_extension(format!("{number}.png"))).chain([obj.with_extension("mtl")])
}
