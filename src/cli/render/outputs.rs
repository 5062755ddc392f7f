//! Where each input's files go.

use std::collections::HashMap;
use std::ffi::OsString;
use std::hash::{BuildHasher, RandomState};
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use softshade::{AnimatedFormat, AnimatedPicture, CameraFormat, DataSetFiles, Output, View};

use super::args::Args;
use super::format::Format;
use super::inputs::Input;
use super::views::Views;
use crate::cli::output::{check_picture_place, has_extension, is_standard_stream, is_stream};

/// A path in which `{name}` and `{view}` are still to be filled in.
#[derive(Clone)]
pub struct Pattern {
    /// Taken as it is, braces and all.
    folder: Option<PathBuf>,
    rest: PathBuf,
}

impl Pattern {
    fn new(path: &Path) -> Self {
        Self { folder: None, rest: path.into() }
    }

    fn mentions(&self, placeholder: &str) -> bool {
        self.rest.to_str().is_some_and(|text| text.contains(placeholder))
    }

    /// A plain path's missing folder is more likely a slip of the hand.
    fn makes_folders(&self) -> bool {
        self.mentions("{name}") || self.mentions("{view}")
    }

    /// Refuses to write a name that nobody meant.
    fn check(&self) -> Result<()> {
        let text = self.rest.to_string_lossy();
        let words = text.split('{').skip(1).filter_map(|rest| Some(rest.split_once('}')?.0));
        for word in words.filter(|word| !word.is_empty() && word.chars().all(char::is_alphabetic)) {
            ensure!(["name", "view"].contains(&word), "{text}: there is no {{{word}}}, only {{name}} and {{view}}");
        }
        Ok(())
    }

    pub fn fill(&self, input: &Input, view: &str) -> PathBuf {
        let Some(text) = self.rest.to_str() else { return self.rest.clone() };
        let pieces: Vec<OsString> = text.split("{name}").map(|piece| piece.replace("{view}", view).into()).collect();
        self.folder.clone().unwrap_or_default().join(pieces.join(input.name.as_os_str()))
    }
}

#[derive(Clone)]
pub struct Outputs {
    pub picture: Pattern,
    pub format: Format,
    /// Set if all views go into the one picture.
    pub animation: Option<AnimatedFormat>,
    /// One output to a file, or several to an archive.
    pub data: Vec<(Vec<Output>, Pattern)>,
    pub cameras: Option<Pattern>,
    pub views: Views,
}

impl Outputs {
    pub fn new(args: &Args, views: Views) -> Result<Self> {
        let (output, has_views) = (args.output.as_deref(), !matches!(views, Views::Own | Views::AtRate(_)));
        let in_folder = args.format.unwrap_or(Format::Png);
        let numbered = has_views && in_folder.animation().is_none();
        let file = format!("{{name}}{}.{}", if numbered { ".{view}" } else { "" }, in_folder.extension());
        let picture = match output {
            Some(folder) if folder.is_dir() && !is_standard_stream(folder) => {
                Pattern { folder: Some(folder.into()), rest: file.into() }
            }
            Some(folder) if folder.to_string_lossy().ends_with(std::path::is_separator) => {
                let named = numbered && Pattern::new(folder).mentions("{name}");
                Pattern::new(&folder.join(if named { format!("{{view}}.{}", in_folder.extension()) } else { file }))
            }
            _ => Pattern::new(output.unwrap_or(file.as_ref())),
        };
        let fence = args.scene.fence();
        let inputs = Vec::from_iter(args.inputs.iter().filter(|input| fence.holds(input)).cloned());
        check_picture_place(&inputs, &picture.rest)?;
        let format = args.format.map_or_else(|| Format::of(&picture.rest), Ok)?;
        ensure!(
            !(args.compare && format.is_linear()),
            "--compare makes a picture to look at; write a .png, .jpg or .webp"
        );
        let animation = format.animation();
        if animation.is_some() {
            ensure!(
                has_views || views.depend_on_input(),
                "an animation needs several views; add --fps N or --frames N to play a clip, or --turntable N, \
                 --sphere N or --cameras FILE.json"
            );
            let fastest = AnimatedPicture::MAX_FPS;
            ensure!(args.views.fps <= Some(fastest.into()), "--fps may be up to {fastest} for a GIF or APNG");
            ensure!(!picture.mentions("{view}"), "an animation holds all views, so its name cannot have {{view}}");
            ensure!(views.share_a_size(), "an animation's views must all have one size");
        }
        let cameras = args.views.write_cameras.as_deref().map(Pattern::new);
        if let Some(cameras) = &cameras {
            let sound =
                !cameras.mentions("{view}") && (has_extension(&cameras.rest, "json") || is_stream(&cameras.rest));
            ensure!(
                sound,
                "--write-cameras writes all views to one file: end its name with .json, and leave out {{view}}"
            );
        }
        ensure!(
            args.views.camera_format != Some(CameraFormat::Nerf) || animation.is_none() && !is_stream(&picture.rest),
            "a transforms.json names a picture file for each view; give a folder, as in -o pictures/"
        );
        let mut data: Vec<(Vec<Output>, Pattern)> = Vec::new();
        for (output, path) in args.data.wanted()? {
            match data.iter_mut().find(|(_, earlier)| earlier.rest == *path && has_extension(path, "npz")) {
                Some((archived, _)) => archived.push(*output),
                None => data.push((vec![*output], Pattern::new(path))),
            }
        }
        let outputs = Self { picture, format, animation, data, cameras, views };
        outputs.patterns().try_for_each(Pattern::check)?;
        let to_stdout = outputs.patterns().any(|pattern| is_standard_stream(&pattern.rest));
        ensure!(!(args.json && to_stdout), "--json prints to standard output, so every output must name a file");
        Ok(outputs)
    }

    fn patterns(&self) -> impl Iterator<Item = &Pattern> {
        self.data.iter().map(|(_, pattern)| pattern).chain([&self.picture]).chain(&self.cameras)
    }

    /// Whether the views' pictures go down one pipe, one after another.
    pub fn streams(&self) -> bool {
        self.views.len() > 1 && self.animation.is_none() && is_stream(&self.picture.rest)
    }

    /// Every file that an input gives.
    pub fn of(&self, input: &Input) -> Vec<PathBuf> {
        let picture = Some(&self.picture);
        let (once, per_view) =
            if self.animation.is_some() || self.streams() { (picture, None) } else { (None, picture) };
        let mut paths: Vec<PathBuf> =
            once.into_iter().chain(&self.cameras).map(|pattern| pattern.fill(input, "")).collect();
        for view in (0..self.views.len()).map(|nth| self.views.name(nth)) {
            let patterns = per_view.into_iter().chain(self.data.iter().map(|(_, pattern)| pattern));
            paths.extend(patterns.map(|pattern| pattern.fill(input, &view)));
        }
        paths
    }

    /// What an input's camera file says of its other files.
    pub fn data_set_files(&self, input: &Input, views: &[View], depth_scale: Option<f64>) -> DataSetFiles {
        let of_views = |pattern: &Pattern| views.iter().map(|view| pattern.fill(input, &view.name)).collect();
        // nerfstudio reads no other kind, and a PNG without a scale is only to look at.
        let is_listed = |(outputs, pattern): &&(Vec<Output>, Pattern)| {
            outputs[0] == Output::Depth && (depth_scale.is_some() || has_extension(&pattern.rest, "npy"))
        };
        let mut files = DataSetFiles::default();
        let cameras = self.cameras.as_ref().filter(|cameras| !is_stream(&cameras.rest));
        files.cameras = cameras.map(|cameras| cameras.fill(input, "")).unwrap_or_default();
        files.depths = self.data.iter().find(is_listed).map(|(_, depth)| of_views(depth)).unwrap_or_default();
        (files.pictures, files.depth_scale) = (of_views(&self.picture), depth_scale);
        files
    }

    /// Refuses what would fail only after drawing: a folder that is not there, and that no other output makes.
    pub fn refuse_missing_folders(&self, inputs: &[Input]) -> Result<()> {
        for plain in self.patterns().filter(|pattern| !pattern.makes_folders()) {
            let folder = plain.rest.with_file_name("");
            let makes_it = |pattern: &Pattern| {
                let views = || (0..self.views.len()).map(|nth| self.views.name(nth));
                let mut files = inputs.iter().flat_map(|input| views().map(|view| pattern.fill(input, &view)));
                let folder = resolved(&folder);
                pattern.makes_folders() && files.any(|file| resolved(&file.with_file_name("")).starts_with(&folder))
            };
            ensure!(
                folder == Path::new("") || folder.is_dir() || self.patterns().any(makes_it),
                "cannot write {}: there is no folder {}",
                plain.rest.display(),
                folder.display()
            );
        }
        Ok(())
    }

    pub fn refuse_collisions(&self, inputs: &[&Input]) -> Result<()> {
        // A batch may have many millions of outputs, so only their hashes are kept.
        let (hashers, mut claimed) = ([RandomState::new(), RandomState::new()], HashMap::new());
        for &input in inputs {
            for path in self.of(input) {
                let place = resolved(&path);
                let Some(other) = claimed.insert(hashers.each_ref().map(|hasher| hasher.hash_one(&place)), input)
                else {
                    continue;
                };
                let (one, path) = (input.path.display(), path.display());
                let is_picture = place == resolved(&self.picture.fill(input, &self.views.name(0)));
                if is_picture && other != input && is_stream(&self.picture.rest) {
                    bail!(
                        "-o {path} takes one picture, and there are several inputs; give a folder, as in -o pictures/"
                    );
                }
                if other == input && self.views.len() > 1 && !(is_picture && self.streams()) {
                    let or = if is_picture { ", or end it with .gif or .apng" } else { "" };
                    bail!("two outputs are both named {path}; put {{view}} in its name{or}");
                }
                ensure!(other != input, "two outputs are both named {path}");
                let advice = if other.name == input.name {
                    "name a folder that holds both, and its tree is kept"
                } else if is_picture {
                    "put {name} in its name, or give a folder, as in -o pictures/"
                } else {
                    "put {name} in its name"
                };
                bail!("{} and {one} would both write {path}; {advice}", other.path.display());
            }
        }
        Ok(())
    }
}

/// One spelling for a file, whether or not it is there yet.
fn resolved(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| match (path.parent(), path.file_name()) {
        (Some(folder), Some(name)) => resolved(if folder == "" { ".".as_ref() } else { folder }).join(name),
        _ => path.into(),
    })
}
