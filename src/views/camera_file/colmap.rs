//! The cameras of a COLMAP model: its files `cameras` and `images`, as text or binary.
//!
//! Its axes are OpenCV's, but its principal point counts from the picture's corner.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, BufReader, Read};
use std::path::{Path, PathBuf};

use glam::{DMat3, DQuat};
use softshade_core::error::{Error, Result};
use softshade_core::scene::{Lens, View};

use super::calibration::{Calibration, Optics, names_of_pictures};
use super::distortion::cannot_be_drawn;

/// By their numbers: each one's name, its lens if that can be drawn, and how many focal lengths and numbers it has.
const MODELS: [(&str, Option<Lens>, usize, usize); 18] = [
    ("SIMPLE_PINHOLE", Some(Lens::Pinhole), 1, 3),
    ("PINHOLE", Some(Lens::Pinhole), 2, 4),
    ("SIMPLE_RADIAL", Some(Lens::Pinhole), 1, 4),
    ("RADIAL", Some(Lens::Pinhole), 1, 5),
    ("OPENCV", Some(Lens::Pinhole), 2, 8),
    ("OPENCV_FISHEYE", Some(Lens::Fisheye), 2, 8),
    ("FULL_OPENCV", Some(Lens::Pinhole), 2, 12),
    ("FOV", None, 2, 5),
    ("SIMPLE_RADIAL_FISHEYE", Some(Lens::Fisheye), 1, 4),
    ("RADIAL_FISHEYE", Some(Lens::Fisheye), 1, 5),
    ("THIN_PRISM_FISHEYE", None, 2, 12),
    ("RAD_TAN_THIN_PRISM_FISHEYE", None, 2, 16),
    ("SIMPLE_DIVISION", None, 1, 4),
    ("DIVISION", None, 2, 5),
    ("SIMPLE_FISHEYE", Some(Lens::Fisheye), 1, 3),
    ("FISHEYE", Some(Lens::Fisheye), 2, 4),
    ("EUCM", None, 2, 6),
    ("EQUIRECTANGULAR", Some(Lens::Equirectangular), 0, 2),
];

struct Camera {
    model: usize,
    size: [u32; 2],
    numbers: Vec<f64>,
}

struct Image {
    /// From the world: a quaternion, with w first, and a translation.
    pose: [f64; 7],
    camera: u32,
    name: String,
}

/// The file `images` of the model that a path leads to: any file of it, its folder, or the project's.
pub(super) fn find(path: &Path) -> Option<PathBuf> {
    if path.is_dir() {
        let files = ["", "0", "sparse", "sparse/0"]
            .map(|folder| ["bin", "txt"].map(|ending| path.join(folder).join("images").with_extension(ending)));
        return files.into_iter().flatten().find(|file| file.is_file());
    }
    let (stem, extension) = (path.file_stem()?.to_str()?, path.extension()?.to_str()?);
    let images = path.with_file_name("images").with_extension(extension);
    // A list of views may be called cameras.txt too.
    let is_a_list = || std::fs::read(path).is_ok_and(|text| text.trim_ascii_start().starts_with(b"["));
    let is_part = ["cameras", "images", "points3D"].contains(&stem) && ["bin", "txt"].contains(&extension);
    (is_part && path.is_file() && !(stem == "cameras" && extension == "txt" && is_a_list())).then_some(images)
}

/// In the order of their names.
pub(super) fn read(path: &Path) -> Result<Vec<View>> {
    let extension = path.extension().unwrap_or_default();
    let cameras_path = path.with_file_name("cameras").with_extension(extension);
    let (cameras, mut images) = match extension == "bin" {
        true => (binary(&cameras_path, binary_camera)?, binary(path, binary_image)?),
        false => (text(&cameras_path, text_camera)?, text(path, text_image)?),
    };
    let cameras = HashMap::<u32, Camera>::from_iter(cameras);
    images.sort_by(|a, b| a.name.cmp(&b.name));
    let names = names_of_pictures(&Vec::from_iter(images.iter().map(|image| Some(image.name.as_str()))));
    let view = |(image, name): (&Image, String)| {
        let view = image.view(name, &cameras);
        view.map_err(|error| Error::malformed(path, None, format!("image {:?}: {error}", image.name)))
    };
    images.iter().zip(names).map(view).collect()
}

impl Image {
    fn view(&self, name: String, cameras: &HashMap<u32, Camera>) -> Result<View> {
        let missing = || Error::invalid(format!("camera {}", self.camera), "is not among the model's cameras");
        let Camera { model, size, numbers } = cameras.get(&self.camera).ok_or_else(missing)?;
        let (model, lens, focals, _) = MODELS[*model];
        let optics = match lens.ok_or_else(|| cannot_be_drawn("its camera's model", model))? {
            Lens::Equirectangular => Optics::Panorama,
            lens => Optics::Central {
                intrinsics: [numbers[0], numbers[focals - 1], numbers[focals] - 0.5, numbers[focals + 1] - 0.5],
                skew: 0.0,
                lens,
                distortion: softshade_core::scene::Camera::distortion_of(&numbers[focals + 2..])?,
            },
        };
        let [w, x, y, z, translation @ ..] = self.pose;
        let turn = DQuat::from_xyzw(x, y, z, w);
        let rotation = DMat3::from_quat(turn / turn.length());
        let world_to_camera = [0, 1, 2].map(|row| rotation.row(row).extend(translation[row]).into());
        Calibration { name, size: *size, optics, world_to_camera }.into_view()
    }
}

/// A line of points, three numbers to each, is passed over.
fn text<T>(path: &Path, record: fn(&str) -> Option<T>) -> Result<Vec<T>> {
    let bytes = std::fs::read(path).map_err(|cause| Error::read(path, cause))?;
    let text = encoding_rs::UTF_8.decode(&bytes).0;
    let (mut lines, mut records) = ((1..).zip(text.lines().map(str::trim)).peekable(), Vec::new());
    while let Some((number, line)) = lines.find(|(_, line)| !line.is_empty() && !line.starts_with('#')) {
        let misfit = || Error::malformed(path, Some(number), "is not a line of a COLMAP model of a known kind");
        records.push(record(line).ok_or_else(misfit)?);
        // Those who write poses by hand often leave out the empty line.
        let is_points = |line: &str| line.split_whitespace().all(|word| word.parse::<f64>().is_ok());
        lines.next_if(|(_, line)| is_points(line) && line.split_whitespace().count() % 3 == 0);
    }
    Ok(records)
}

fn text_camera(line: &str) -> Option<(u32, Camera)> {
    let mut words = line.split_whitespace();
    let (id, name) = (words.next()?.parse().ok()?, words.next()?);
    let model = MODELS.iter().position(|&(known, ..)| known == name)?;
    let numbers: Vec<f64> = words.map(|word| word.parse().ok()).collect::<Option<_>>()?;
    let (&size, numbers) = numbers.split_first_chunk().filter(|(_, numbers)| numbers.len() == MODELS[model].3)?;
    Some((id, Camera { model, size: super::calibration::whole_size(size).ok()?, numbers: numbers.into() }))
}

fn text_image(line: &str) -> Option<Image> {
    let mut words = line.split_whitespace().skip(1);
    let pose: Vec<f64> = words.by_ref().take(7).map(|word| word.parse().ok()).collect::<Option<_>>()?;
    let camera = words.next()?.parse().ok()?;
    Some(Image { pose: pose.try_into().ok()?, camera, name: Vec::from_iter(words).join(" ") })
}

type Bytes = BufReader<File>;

fn binary<T>(path: &Path, record: fn(&mut Bytes) -> io::Result<T>) -> Result<Vec<T>> {
    let mut file = BufReader::new(File::open(path).map_err(|cause| Error::read(path, cause))?);
    let records = take(&mut file).and_then(|count| (0..u64::from_le_bytes(count)).map(|_| record(&mut file)).collect());
    records.map_err(|cause| match cause.kind() {
        io::ErrorKind::UnexpectedEof => Error::malformed(path, None, "is cut short, or is not of a COLMAP model"),
        io::ErrorKind::InvalidData => Error::malformed(path, None, cause.to_string()),
        _ => Error::read(path, cause),
    })
}

fn take<const N: usize>(file: &mut Bytes) -> io::Result<[u8; N]> {
    let mut bytes = [0; N];
    file.read_exact(&mut bytes).map(|()| bytes)
}

fn binary_camera(file: &mut Bytes) -> io::Result<(u32, Camera)> {
    let (id, model) = (u32::from_le_bytes(take(file)?), u32::from_le_bytes(take(file)?) as usize);
    let unknown = || io::Error::new(io::ErrorKind::InvalidData, format!("has the unknown camera model {model}"));
    let count = MODELS.get(model).ok_or_else(unknown)?.3;
    let size = [take(file)?, take(file)?].map(|side| u64::from_le_bytes(side).try_into().unwrap_or(u32::MAX));
    let numbers = (0..count).map(|_| take(file).map(f64::from_le_bytes)).collect::<io::Result<_>>()?;
    Ok((id, Camera { model, size, numbers }))
}

fn binary_image(file: &mut Bytes) -> io::Result<Image> {
    const POINT_BYTES: i64 = 24;
    let (_id, pose, camera) = (take::<4>(file)?, take::<56>(file)?, u32::from_le_bytes(take(file)?));
    let mut name = Vec::new();
    io::BufRead::read_until(file, 0, &mut name)?;
    let points =
        i64::from_le_bytes(take(file)?).checked_mul(POINT_BYTES).filter(|&bytes| (0..1 << 40).contains(&bytes));
    file.seek_relative(points.ok_or(io::ErrorKind::UnexpectedEof)?)?;
    let name = String::from_utf8_lossy(&name[..name.len() - 1]).into();
    Ok(Image { pose: std::array::from_fn(|nth| f64::from_le_bytes(pose.as_chunks().0[nth])), camera, name })
}
