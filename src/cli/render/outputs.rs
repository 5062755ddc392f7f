//! The files that `-o` and the other options ask for, and the options that do not go together.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use softshade::saving::{has_extension, is_standard_stream, is_stream};
use softshade::{AnimatedPicture, FileFormat, OutputFiles, Pattern};

use super::args::Args;
use super::shading_modes::ShadingModes;
use crate::cli::output::check_picture_place;

pub fn files(args: &Args, has_one_view: bool) -> Result<OutputFiles> {
    let mut files = OutputFiles::new(picture(args, has_one_view));
    let (picture, root) = (files.picture.path(), args.scene.root());
    check_picture_place(&Vec::from_iter(args.inputs.iter().filter(|input| root.holds(input)).cloned()), &picture)?;
    let format = args.format.map_or_else(|| format_of(&picture), Ok)?;
    ensure!(!(args.compare && format.is_linear()), "--compare makes a picture to look at; write a .png, .jpg or .webp");
    if format.is_animated() {
        ensure!(
            !has_one_view,
            "an animation needs several views; add --fps N or --frames N to play a clip, or --turntable N, \
             --sphere N or --cameras FILE.json"
        );
        let fastest = AnimatedPicture::MAX_FPS;
        ensure!(args.views.fps <= Some(fastest.into()), "--fps may be up to {fastest} for a GIF or APNG");
    }
    if let Some(cameras) = &args.views.write_cameras {
        ensure!(
            !cameras.to_string_lossy().contains("{view}") && (has_extension(cameras, &["json"]) || is_stream(cameras)),
            "--write-cameras writes all views to one file: end its name with .json, and leave out {{view}}"
        );
        files.cameras = Some((cameras.into(), args.views.camera_format.unwrap_or_default()));
    }
    files.data = args.data.files()?;
    let to_stdout = args.views.write_cameras.iter().chain([&picture]).any(|path| is_standard_stream(path));
    ensure!(!(args.json && to_stdout), "--json prints to standard output, so every output must name a file");
    (files.format, files.fps, files.depth_scale) = (Some(format), args.views.fps, args.data.depth_scale);
    files.quality = args.quality;
    files.painter = args.compare.then(|| Arc::new(ShadingModes) as _);
    Ok(files)
}

/// A folder stands for a pattern within it.
fn picture(args: &Args, has_one_view: bool) -> Pattern {
    let format = args.format.unwrap_or(FileFormat::PNG);
    let (numbered, extension) = (!has_one_view && !format.is_animated(), format.extension());
    let file = format!("{{name}}{}.{extension}", if numbered { ".{view}" } else { "" });
    match args.output.as_deref() {
        Some(folder) if folder.is_dir() && !is_standard_stream(folder) => Pattern::in_folder(folder, &file),
        Some(folder) if folder.to_string_lossy().ends_with(std::path::is_separator) => {
            let named = numbered && folder.to_string_lossy().contains("{name}");
            folder.join(if named { format!("{{view}}.{extension}") } else { file }).into()
        }
        output => output.unwrap_or(file.as_ref()).into(),
    }
}

fn format_of(path: &Path) -> Result<FileFormat> {
    ensure!(
        !has_extension(path, &["mp4", "m4v", "mov", "mkv", "webm", "avi"]),
        "will not write {0}: softshade encodes no video; stream the frames of --fps, --frames or --turntable to ffmpeg, \
         as in `-o - | ffmpeg -f image2pipe -framerate 25 -i - -vf scale=out_color_matrix=bt709,format=yuv420p,\
         setparams=colorspace=bt709:color_primaries=bt709:color_trc=iec61966-2-1 {0}`, or write a .gif or .apng",
        path.display()
    );
    FileFormat::of(path).with_context(|| {
        format!(
            "will not write {}: pictures are PNG, JPEG, WebP, SVG or floats, so end the name with .png, .jpg, .webp, \
             .svg, .exr or .npy{}",
            path.display(),
            if path.extension().is_none() { ", or a folder's with /, or add --format png" } else { "" }
        )
    })
}

/// A format by any of its extensions, of which the help shows the usual one.
pub fn format_parser() -> impl TypedValueParser<Value = FileFormat> {
    let words = FileFormat::EXTENSIONS.iter().map(|&(word, it)| PossibleValue::new(word).hide(word != it.extension()));
    PossibleValuesParser::new(words).try_map(|word| FileFormat::of_extension(&word).ok_or("no such format"))
}
