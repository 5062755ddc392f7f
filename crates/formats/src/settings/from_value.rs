//! The types that settings take, and how each is read from a [`Value`].

use std::path::PathBuf;

use softshade_core::error::{Error, Result};
use softshade_core::picture::Color;
use softshade_core::scene::{Background, Camera, PointSize, Section};
use softshade_core::{mesh, scene};

use super::value::{Value, ValueKind};

/// Gives the path and bytes of a file that a value names. A scene file's own looks beside it, and within the root.
pub(crate) type ReadFile<'a> = &'a mut dyn FnMut(&str) -> Result<(PathBuf, Vec<u8>)>;

pub(super) fn read_anywhere(path: &str) -> Result<(PathBuf, Vec<u8>)> {
    std::fs::read(path).map(|bytes| (path.into(), bytes)).map_err(|cause| Error::read(path.as_ref(), cause))
}

/// An [`Error::Invalid`] from here need not name the setting: the caller puts that in.
pub(crate) trait FromValue: Sized {
    const KIND: ValueKind = ValueKind::Text;

    fn from_value(value: &Value, files: ReadFile<'_>) -> Result<Self>;
}

pub(crate) fn must_be(wanted: impl std::fmt::Display, value: &Value) -> Error {
    const LONGEST: usize = 80;
    let given = value.to_string();
    let cut = if given.chars().count() > LONGEST { "…" } else { "" };
    Error::invalid("the value", format_args!("must be {wanted}, not {given:.LONGEST$}{cut}"))
}

impl FromValue for Value {
    fn from_value(value: &Value, _: ReadFile<'_>) -> Result<Self> {
        Ok(value.clone())
    }
}

impl FromValue for bool {
    const KIND: ValueKind = ValueKind::Switch;

    fn from_value(value: &Value, _: ReadFile<'_>) -> Result<Self> {
        if let Value::Bool(on) = *value { Ok(on) } else { Err(must_be("true or false", value)) }
    }
}

impl FromValue for f64 {
    const KIND: ValueKind = ValueKind::Number;

    fn from_value(value: &Value, _: ReadFile<'_>) -> Result<Self> {
        match *value {
            Value::Number(number) if !number.is_nan() => Ok(number),
            _ => Err(must_be("a number", value)),
        }
    }
}

impl FromValue for f32 {
    const KIND: ValueKind = ValueKind::Number;

    fn from_value(value: &Value, files: ReadFile<'_>) -> Result<Self> {
        f64::from_value(value, files).map(|number| number as Self)
    }
}

impl FromValue for u32 {
    const KIND: ValueKind = ValueKind::Number;

    fn from_value(value: &Value, _: ReadFile<'_>) -> Result<Self> {
        match *value {
            Value::Number(number) if f64::from(number as Self) == number => Ok(number as Self),
            _ => Err(must_be(format_args!("a whole number from 0 to {}", Self::MAX), value)),
        }
    }
}

impl<T: FromValue, const N: usize> FromValue for [T; N] {
    const KIND: ValueKind = ValueKind::Numbers;

    fn from_value(value: &Value, files: ReadFile<'_>) -> Result<Self> {
        let misfit = || must_be(format_args!("a list of {N} numbers with commas between them"), value);
        let Value::List(items) = value else { return Err(misfit()) };
        let items: Vec<T> = items.iter().map(|item| T::from_value(item, files)).collect::<Result<_>>()?;
        items.try_into().map_err(|_| misfit())
    }
}

/// One of a file's parts, by its name or its number from 1.
pub(super) struct NameOrNumber(pub String);

impl FromValue for NameOrNumber {
    fn from_value(value: &Value, _: ReadFile<'_>) -> Result<Self> {
        match value {
            Value::Text(name) => Ok(Self(name.clone())),
            Value::Number(_) => Ok(Self(value.to_string())),
            _ => Err(must_be("a name, or a number from 1", value)),
        }
    }
}

impl NameOrNumber {
    /// A name wins over a number.
    pub fn among<'a, T>(&self, named: &'a [(String, T)]) -> Option<&'a T> {
        let by_number = || named.get(self.0.parse::<usize>().ok()?.checked_sub(1)?);
        named.iter().find(|(name, _)| *name == self.0).or_else(by_number).map(|(_, part)| part)
    }
}

/// A width and a height, or one number for a square.
#[derive(Clone, Copy)]
pub(super) struct Size(pub [u32; 2]);

impl FromValue for Size {
    const KIND: ValueKind = ValueKind::Numbers;

    fn from_value(value: &Value, files: ReadFile<'_>) -> Result<Self> {
        let sides = match value {
            Value::Text(text) => {
                let (width, height) = text.split_once(['x', 'X', '×']).unwrap_or((text, text));
                width.trim().parse().ok().zip(height.trim().parse().ok()).map(Into::into)
            }
            Value::Number(_) => u32::from_value(value, files).ok().map(|side| [side; 2]),
            _ => FromValue::from_value(value, files).ok(),
        };
        sides.map(Self).ok_or_else(|| must_be("a width and a height in whole numbers, as in 1920x1080", value))
    }
}

impl FromValue for PointSize {
    const KIND: ValueKind = ValueKind::Number;

    fn from_value(value: &Value, files: ReadFile<'_>) -> Result<Self> {
        match value {
            Value::Text(word) if word.trim().eq_ignore_ascii_case("auto") => Ok(Self::Auto),
            _ => f32::from_value(value, files).map(Self::Pixels).map_err(|_| must_be("a number, or auto", value)),
        }
    }
}

/// A whole number, or `None` for the word.
#[derive(Clone, Copy)]
pub(super) struct OrAuto(pub Option<u32>);

impl FromValue for OrAuto {
    const KIND: ValueKind = ValueKind::Number;

    fn from_value(value: &Value, files: ReadFile<'_>) -> Result<Self> {
        match value {
            Value::Text(word) if word.trim().eq_ignore_ascii_case("auto") => Ok(Self(None)),
            _ => {
                u32::from_value(value, files).map(Some).map(Self).map_err(|_| must_be("a whole number, or auto", value))
            }
        }
    }
}

/// Three numbers, or the name of an axis.
#[derive(Clone, Copy)]
pub(super) struct Axis(pub [f64; 3]);

impl FromValue for Axis {
    const KIND: ValueKind = ValueKind::Numbers;

    fn from_value(value: &Value, files: ReadFile<'_>) -> Result<Self> {
        let Value::Text(text) = value else { return FromValue::from_value(value, files).map(Self) };
        let sign = if text.starts_with('-') { -1.0 } else { 1.0 };
        match text.trim_start_matches(['+', '-']) {
            "x" | "X" => Ok(Self([sign, 0.0, 0.0])),
            "y" | "Y" => Ok(Self([0.0, sign, 0.0])),
            "z" | "Z" => Ok(Self([0.0, 0.0, sign])),
            _ => Err(must_be("x, y or z, perhaps with a minus, or 3 numbers as in 0,0,1", value)),
        }
    }
}

/// `none` takes a scene file's section away.
impl FromValue for Option<Section> {
    const KIND: ValueKind = ValueKind::Numbers;

    fn from_value(value: &Value, _: ReadFile<'_>) -> Result<Self> {
        match value {
            Value::Text(text) if text.trim().eq_ignore_ascii_case("none") => Ok(None),
            Value::Text(text) => text.parse().map(Some),
            _ => value.to_string().trim_matches(['[', ']']).parse().map(Some),
        }
    }
}

/// fx, fy, cx, cy and the skew.
#[derive(Clone, Copy)]
pub(super) struct Intrinsics(pub [f64; 5]);

impl FromValue for Intrinsics {
    const KIND: ValueKind = ValueKind::Numbers;

    fn from_value(value: &Value, files: ReadFile<'_>) -> Result<Self> {
        let unskewed = <[f64; 4]>::from_value(value, files).map(|[fx, fy, cx, cy]| [fx, fy, cx, cy, 0.0]);
        let misfit = |_| must_be("a list of 4 numbers with commas between them, or of 5 with the skew", value);
        unskewed.or_else(|_| FromValue::from_value(value, files)).map(Self).map_err(misfit)
    }
}

#[derive(Clone, Copy)]
pub(super) struct Distortion(pub [f64; 8]);

impl FromValue for Distortion {
    const KIND: ValueKind = ValueKind::Numbers;

    fn from_value(value: &Value, files: ReadFile<'_>) -> Result<Self> {
        let items = if let Value::List(items) = value { &items[..] } else { std::slice::from_ref(value) };
        let numbers: Result<Vec<f64>> = items.iter().map(|item| f64::from_value(item, files)).collect();
        Camera::distortion_of(&numbers.map_err(|_| must_be("a list of numbers with commas between them", value))?)
            .map(Self)
    }
}

/// A camera at OpenCV's `[R | t]`: three or four rows of four, nested or flat.
#[derive(Clone)]
pub struct Extrinsics(pub Camera);

impl FromValue for Extrinsics {
    const KIND: ValueKind = ValueKind::Numbers;

    fn from_value(value: &Value, files: ReadFile<'_>) -> Result<Self> {
        let misfit = || must_be("three or four rows of four numbers, row by row", value);
        let Value::List(items) = value else { return Err(misfit()) };
        let numbers: Result<Vec<f64>> = if matches!(items.first(), Some(Value::List(_))) {
            let rows = items.iter().map(|row| <[f64; 4]>::from_value(row, files));
            rows.collect::<Result<Vec<_>>>().map(Vec::into_flattened)
        } else {
            items.iter().map(|item| f64::from_value(item, files)).collect()
        };
        match numbers.map_err(|_| misfit())?.as_chunks() {
            (rows @ ([_, _, _] | [_, _, _, _]), []) => {
                let cause = "must have [0, 0, 0, 1] as its last row; is the matrix transposed?";
                let rows = Camera::top_rows(rows).ok_or_else(|| Error::invalid("the value", cause))?;
                Camera::default().with_world_to_camera(rows).map(Self)
            }
            _ => Err(misfit()),
        }
    }
}

impl FromValue for Color {
    const KIND: ValueKind = ValueKind::Color;

    fn from_value(value: &Value, files: ReadFile<'_>) -> Result<Self> {
        if let Value::Text(text) = value {
            return text.parse();
        }
        let misfit = |_| must_be("a colour: [r, g, b] in linear light, or \"#rrggbb\" in sRGB", value);
        <[f32; 3]>::from_value(value, files).map(Self::from).map_err(misfit)
    }
}

/// The colour of a surface, for which numbers from 0 to 255 are a slip.
pub(super) fn surface_color(value: &Value, files: ReadFile<'_>) -> Result<Color> {
    let color = Color::from_value(value, files)?;
    color.check("the value").and(color.check_scale("the value")).map(|()| color)
}

impl FromValue for Background {
    const KIND: ValueKind = ValueKind::Color;

    fn from_value(value: &Value, files: ReadFile<'_>) -> Result<Self> {
        if let Value::Text(text) = value { text.parse() } else { surface_color(value, files).map(Self::Color) }
    }
}

/// A choice among words.
pub(crate) trait Word: std::str::FromStr<Err = Error> {}

macro_rules! words {
    ($($choice:ty),*) => {$(impl Word for $choice {})*};
}
words!(scene::Colormap, scene::Cull, scene::Falloff, scene::Filter, scene::Framing, scene::LightRig, scene::Reflection);
words!(
    scene::Lens,
    scene::Mapping,
    scene::Shading,
    scene::ToneMap,
    scene::Unit,
    scene::Wrap,
    mesh::Shape,
    mesh::Weighting,
    super::Style
);

impl<T: Word> FromValue for T {
    fn from_value(value: &Value, _: ReadFile<'_>) -> Result<Self> {
        if let Value::Text(text) = value { text.parse() } else { Err(must_be("a word in quotes", value)) }
    }
}

/// A robot's, by name: as text, or as a list of pairs.
pub(crate) struct Joints(pub Vec<(String, f64)>);

impl FromValue for Joints {
    fn from_value(value: &Value, _: ReadFile<'_>) -> Result<Self> {
        let amount = |text: &str| match text.trim().strip_suffix("deg").or(text.trim().strip_suffix('°')) {
            Some(degrees) => degrees.trim().parse().ok().map(f64::to_radians),
            None => text.trim().parse().ok(),
        };
        let typed =
            |pair: &str| pair.rsplit_once('=').and_then(|(name, text)| Some((name.trim().into(), amount(text)?)));
        let listed = |pair: &Value| match pair {
            Value::List(pair) => match &pair[..] {
                [Value::Text(name), Value::Number(number)] => Some((name.clone(), *number)),
                [Value::Text(name), Value::Text(text)] => Some((name.clone(), amount(text)?)),
                _ => None,
            },
            _ => None,
        };
        let joints = match value {
            Value::Text(text) => text.split(',').filter(|pair| !pair.trim().is_empty()).map(typed).collect(),
            Value::List(pairs) => pairs.iter().map(listed).collect(),
            _ => None,
        };
        joints.map(Self).ok_or_else(|| must_be("joints with their values, such as elbow=1.2,wrist=90deg", value))
    }
}
