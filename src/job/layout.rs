//! Which file holds what, and all that can be refused before anything is drawn.

use std::collections::{HashMap, HashSet};
use std::hash::{BuildHasher, RandomState};
use std::path::{Path, PathBuf};

use softshade_core::error::require;
use softshade_core::picture::PictureFormat;
use softshade_core::render::Output;
use softshade_core::scene::View;

use super::error::{JobError, Result, refuse_unless};
use super::saving::is_stream;
use super::{FileFormat, OutputFiles, Pattern};
use crate::views::CameraFormat;

/// A file to read, and what its outputs are named after.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Input {
    /// A model or scene file. `-` is standard input.
    pub path: PathBuf,
    /// What `{name}` stands for. It may have folders in it.
    pub name: PathBuf,
}

/// Output files that make sense together.
pub(super) struct Layout<'a> {
    pub files: &'a OutputFiles,
    pub format: FileFormat,
    /// One output to a file, or several to an archive.
    pub data: Vec<(Vec<Output>, &'a Pattern)>,
    picture_is_stream: bool,
}

impl<'a> Layout<'a> {
    /// `sized` are those of the views that have a size of their own.
    pub fn new(files: &'a OutputFiles, sized: &[View]) -> Result<Self> {
        let picture = files.picture.path();
        let format = files.format.or_else(|| FileFormat::of(&picture));
        let format = format.ok_or_else(|| unknown_format(&picture, FileFormat::EXTENSIONS.iter().map(|it| it.0)))?;
        let has_pixels = matches!(format, FileFormat::Still(_) | FileFormat::Animated(_));
        refuse_unless(
            files.painter.is_none() || has_pixels,
            "pictures side by side are to look at; write a .png, .jpg or .webp",
        )?;
        let still = if let FileFormat::Still(still) = format { Some(still) } else { None };
        files.quality.map_or(Ok(()), |quality| PictureFormat::check_quality(still, quality))?;
        if format.is_animated() {
            let cause = "an animation holds all views, so its name cannot have {view}";
            refuse_unless(!files.picture.mentions("{view}"), cause)?;
            let share_a_size = sized.windows(2).all(|pair| pair[0].size == pair[1].size);
            refuse_unless(share_a_size, "an animation's views must all have one size")?;
        }
        let mut layout = Self { files, format, data: Vec::new(), picture_is_stream: is_stream(&picture) };
        if let Some((cameras, camera_format)) = &files.cameras {
            let cause = "a camera file holds all views, so its name cannot have {view}";
            refuse_unless(!cameras.mentions("{view}"), cause)?;
            if *camera_format == CameraFormat::Nerf && (format.is_animated() || layout.picture_is_stream) {
                return Err(JobError::UnnamedPictures);
            }
        }
        for (output, pattern) in &files.data {
            let is_archive = pattern.has_extension("npz");
            if !is_archive && !output.extensions().iter().any(|extension| pattern.has_extension(extension)) {
                return Err(unknown_format(&pattern.path(), output.extensions().iter().copied()));
            }
            match layout.data.iter_mut().find(|(_, earlier)| is_archive && *earlier == pattern) {
                Some((archived, _)) => archived.push(*output),
                None => layout.data.push((vec![*output], pattern)),
            }
        }
        layout.patterns().try_for_each(Pattern::check)?;
        Ok(layout)
    }

    pub fn patterns(&self) -> impl Iterator<Item = &Pattern> {
        self.data.iter().map(|(_, pattern)| *pattern).chain([&self.files.picture]).chain(self.cameras())
    }

    fn cameras(&self) -> Option<&Pattern> {
        self.files.cameras.as_ref().map(|(pattern, _)| pattern)
    }

    /// Whether the pictures of so many views go down one pipe, one after another.
    pub fn streams(&self, views: usize) -> bool {
        views > 1 && !self.format.is_animated() && self.picture_is_stream
    }

    /// Every file that an input of this name gives, with views of these names.
    pub fn paths(&self, name: &Path, views: &[String]) -> Vec<PathBuf> {
        let picture = Some(&self.files.picture);
        let is_one_file = self.format.is_animated() || self.streams(views.len());
        let (once, per_view) = if is_one_file { (picture, None) } else { (None, picture) };
        let mut paths = Vec::from_iter(once.into_iter().chain(self.cameras()).map(|pattern| pattern.fill(name, "")));
        for view in views {
            let patterns = per_view.into_iter().chain(self.data.iter().map(|(_, pattern)| *pattern));
            paths.extend(patterns.map(|pattern| pattern.fill(name, view)));
        }
        paths
    }

    /// The memory that a pixel of all outputs takes.
    pub fn pixel_bytes(&self) -> u64 {
        let linear = self.format.is_linear().then_some(&Output::Linear);
        let data: usize = self.files.data.iter().map(|it| &it.0).chain(linear).map(|it| it.pixel_bytes()).sum();
        4 * self.files.painter.as_ref().map_or(1, |painter| painter.pictures()) + data as u64
    }

    /// Refuses what would fail only after drawing: a folder that is not there, and that no other output makes.
    pub fn refuse_missing_folders(&self, inputs: &[Input], views: &[String]) -> Result<()> {
        for plain in self.patterns().filter(|pattern| !pattern.makes_folders()).map(Pattern::path) {
            let folder = plain.with_file_name("");
            let makes_it = |pattern: &Pattern| {
                let mut files = inputs.iter().flat_map(|input| views.iter().map(|it| pattern.fill(&input.name, it)));
                let folder = resolved(&folder);
                pattern.makes_folders() && files.any(|file| resolved(&file.with_file_name("")).starts_with(&folder))
            };
            refuse_unless(
                folder == Path::new("") || folder.is_dir() || self.patterns().any(makes_it),
                format_args!("cannot write {}: there is no folder {}", plain.display(), folder.display()),
            )?;
        }
        Ok(())
    }

    pub fn refuse_collisions(&self, inputs: &[&Input], views: &[String]) -> Result<()> {
        // A batch may have many millions of outputs, so only their hashes are kept.
        let (hashers, mut claimed) = ([RandomState::new(), RandomState::new()], HashMap::new());
        for &input in inputs {
            for path in self.paths(&input.name, views) {
                let place = resolved(&path);
                if let Some(other) = claimed.insert(hashers.each_ref().map(|hasher| hasher.hash_one(&place)), input) {
                    let first = self.files.picture.fill(&input.name, views.first().map_or("", String::as_str));
                    return Err(self.collision([other, input], path, place == resolved(&first), views.len()));
                }
            }
        }
        Ok(())
    }

    fn collision(&self, [other, input]: [&Input; 2], path: PathBuf, is_picture: bool, views: usize) -> JobError {
        if other == input {
            let path = path.display();
            if views <= 1 || is_picture && self.streams(views) {
                return JobError::Refused(format!("two outputs are both named {path}"));
            }
            let as_loop = if is_picture { ", or end it with .gif or .apng" } else { "" };
            return JobError::Refused(format!("{views} views would share {path}; put {{view}} in its name{as_loop}"));
        }
        let advice = match is_picture {
            true if self.picture_is_stream => return JobError::SharedStream(path),
            _ if other.name == input.name => "name a folder that holds both, and its tree is kept",
            true => return JobError::SharedPicture([other.path.clone(), input.path.clone()], path),
            false => "put {name} in its name",
        };
        let [other, input, path] = [&other.path, &input.path, &path].map(|path| path.display());
        JobError::Refused(format!("{other} and {input} would both write {path}; {advice}"))
    }
}

/// Refuses views whose names cannot go into those of files.
pub(super) fn check_names(views: &[String]) -> Result<()> {
    let mut seen = HashSet::new();
    for name in views {
        let is_path = [".", ".."].contains(&name.as_str()) || name.contains(['/', '\\', '\0']);
        let cause = format_args!("is named {name:?}, which is a path or another camera's name");
        require(!is_path && seen.insert(name), "a camera", cause)?;
    }
    Ok(())
}

fn unknown_format(path: &Path, extensions: impl Iterator<Item = &'static str>) -> JobError {
    let (path, known) = (path.display(), Vec::from_iter(extensions).join(", "));
    JobError::Refused(format!("will not write {path}: the extension picks the format, and must be one of {known}"))
}

/// One spelling for a file, whether or not it is there yet.
fn resolved(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| match (path.parent(), path.file_name()) {
        (Some(folder), Some(name)) => resolved(if folder == "" { ".".as_ref() } else { folder }).join(name),
        _ => path.into(),
    })
}
