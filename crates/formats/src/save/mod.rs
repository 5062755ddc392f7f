//! Writing a loaded model back out.

mod mtl;
mod obj;

use std::collections::HashMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use softshade_core::error::{Error, Result};
use softshade_core::output::write_whole;
use softshade_core::scene::{Material, Object};

use crate::load::{Loaded, Reach};

impl Loaded {
    /// Saves the objects as one OBJ: triangulated, placed, with the normals that smooth shading would
    /// use, and with their texture coordinates and materials. Each file appears whole or not at all.
    ///
    /// The OBJ refers to the material libraries that its source did. If there were none, or they or their
    /// pictures are out of its [`Reach`], and it needs one, `NAME.mtl` and its pictures are written beside it.
    ///
    /// # Errors
    /// If the scene is not valid, or a file cannot be written or is one of [`files`](Self::files).
    pub fn save_obj(&self, path: impl AsRef<Path>) -> Result<()> {
        let path = path.as_ref();
        self.scene.validate()?;
        self.spare_inputs(path)?;
        let mut objects = self.scene.objects.clone();
        let normals = objects.iter().map(|object| object.mesh.normals(object.normals)).collect::<Result<Vec<_>>>()?;
        let reach = Reach::of(path);
        let is_reached = |file: &PathBuf| file.canonicalize().is_ok_and(|file| reach.holds(&file));
        let mut named = self.files.iter().skip_while(|file| !self.libraries.contains(file));
        let mut libraries = if named.all(is_reached) { self.libraries.clone() } else { Vec::new() };

        let is_default = |material: &Arc<Material>| {
            [false, true]
                .map(Material::studio_for)
                .iter()
                .any(|studio| *studio == Material { name: String::new(), ..Material::clone(material) })
        };
        if libraries.is_empty() && !objects.iter().flat_map(|object| &object.materials).all(is_default) {
            let materials = name_materials(&mut objects);
            let library = mtl::Library::new(path, materials.iter().map(|material| &**material));
            library
                .pictures
                .iter()
                .map(|(path, _)| path)
                .chain([&library.path])
                .try_for_each(|path| self.spare_inputs(path))?;
            library.pictures.iter().try_for_each(|(path, picture)| picture.save(path))?;
            write_whole(&library.path, |file| file.write_all(library.text.as_bytes()))?;
            libraries.push(library.path);
        }
        let libraries: Vec<String> = libraries.iter().map(|library| reference(path, library)).collect();
        write_whole(path, |file| obj::write(file, &libraries, &objects, &normals))
    }

    fn spare_inputs(&self, output: &Path) -> Result<()> {
        match output.canonicalize() {
            Ok(target) if self.files.iter().any(|input| input.canonicalize().is_ok_and(|input| input == target)) => {
                Err(Error::write(
                    output,
                    io::Error::new(io::ErrorKind::AlreadyExists, "it is an input, or a file that an input refers to"),
                ))
            }
            _ => Ok(()),
        }
    }
}

/// Gives each distinct material a name of its own, and lists them.
fn name_materials(objects: &mut [Object]) -> Vec<Arc<Material>> {
    let (mut named, mut places) = (Vec::<Arc<Material>>::new(), HashMap::new());
    for material in objects.iter_mut().flat_map(|object| &mut object.materials) {
        let place = *places.entry(Arc::as_ptr(material)).or_insert_with(|| {
            let name = format!("{}_{}", named.len() + 1, material.name.replace([' ', '#'], "_"));
            named.push(Arc::new(Material { name, ..Material::clone(material) }));
            named.len() - 1
        });
        *material = named[place].clone();
    }
    named
}

/// How the file at `from` names the one at `to`.
fn reference(from: &Path, to: &Path) -> String {
    let folder = from.with_file_name("").join(".");
    let relative = folder
        .canonicalize()
        .ok()
        .zip(to.canonicalize().ok())
        .and_then(|(folder, to)| pathdiff::diff_paths(to, folder));
    relative.as_deref().unwrap_or(to).to_string_lossy().replace('\\', "/")
}
