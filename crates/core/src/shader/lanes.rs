//! Numbers and vectors that stand for a value in every lane, with GLSL's functions.

use std::f32::consts::{LN_2, LOG2_E};
use std::{fmt, ops};

use super::builder::Builder;
use super::graph::{Pixel, Value};
use super::op::Op;

/// A float, or a vector of up to four, in every lane of a [`Shader`](super::Shader).
///
/// Its functions are GLSL's. They work part by part, and a single float goes with each part of a vector. Wherever one
/// takes another, an `f32` or an array will do.
///
/// # Panics
/// If vectors of two lengths are combined, or a part is asked for that is not there.
#[derive(Clone, Copy)]
pub struct Lanes<'a> {
    builder: &'a Builder,
    parts: [Value; 4],
    len: usize,
}

/// True or false in every lane. Conditions are combined with `&`, `|` and `!`.
#[derive(Clone, Copy, Debug)]
pub struct Condition<'a>(pub(super) Lanes<'a>);

/// [`Lanes`], or a constant.
pub trait IntoLanes<'a> {
    #[doc(hidden)]
    fn into_lanes(self, builder: &'a Builder) -> Lanes<'a>;
}

impl<'a> IntoLanes<'a> for Lanes<'a> {
    fn into_lanes(self, _: &'a Builder) -> Self {
        self
    }
}

impl<'a> IntoLanes<'a> for f32 {
    fn into_lanes(self, builder: &'a Builder) -> Lanes<'a> {
        [self].into_lanes(builder)
    }
}

impl<'a, const N: usize> IntoLanes<'a> for [f32; N] {
    fn into_lanes(self, builder: &'a Builder) -> Lanes<'a> {
        Lanes::new(builder, &self.map(|part| builder.float(part)))
    }
}

macro_rules! of_each_part {
    ($($name:ident($($other:ident)?) => $op:ident),*) => {$(
        #[doc = concat!("GLSL's `", stringify!($name), "`.")]
        pub fn $name(self $(, $other: impl IntoLanes<'a>)?) -> Self {
            self.apply(Op::$op, &[$(self.with($other))?])
        }
    )*};
}

#[allow(clippy::return_self_not_must_use, missing_docs, reason = "these are GLSL's functions, by their own names")]
impl<'a> Lanes<'a> {
    #[doc(hidden)]
    pub fn new(builder: &'a Builder, given: &[Value]) -> Self {
        let mut parts = [Value::default(); 4];
        parts[..given.len()].copy_from_slice(given);
        Self { builder, parts, len: given.len() }
    }

    #[doc(hidden)]
    pub fn values(&self) -> &[Value] {
        &self.parts[..self.len]
    }

    /// With this as the first operand.
    #[doc(hidden)]
    pub fn apply(self, op: Op, others: &[Self]) -> Self {
        let all = || std::iter::once(&self).chain(others);
        let len = all().map(|lanes| lanes.len).max().unwrap_or(1);
        assert!(all().all(|lanes| [1, len].contains(&lanes.len)), "vectors of different lengths cannot be combined");
        let part =
            |nth: usize| self.builder.apply(op, &Vec::from_iter(all().map(|lanes| lanes.parts[nth % lanes.len])));
        Self::new(self.builder, &Vec::from_iter((0..len).map(part)))
    }

    fn with(self, other: impl IntoLanes<'a>) -> Self {
        other.into_lanes(self.builder)
    }

    /// A part, from 0.
    pub fn part(self, nth: usize) -> Self {
        self.swizzle([nth])
    }

    /// Some parts, in any order: `[2, 1, 0]` is GLSL's `.zyx`.
    pub fn swizzle<const N: usize>(self, parts: [usize; N]) -> Self {
        Self::new(self.builder, &parts.map(|nth| self.values()[nth]))
    }

    /// A longer vector: GLSL's `vec4(a, b)`.
    pub fn extend(self, more: impl IntoLanes<'a>) -> Self {
        Self::new(self.builder, &[self.values(), self.with(more).values()].concat())
    }

    of_each_part!(
        min(other) => Min, max(other) => Max, sqrt() => Sqrt, floor() => Floor, ceil() => Ceil, trunc() => Truncate,
        round() => Round, exp2() => Exp2, log2() => Log2, sin() => Sin, cos() => Cos, atan2(x) => Atan2
    );

    pub fn abs(self) -> Self {
        self.apply(Op::And, &[self.with(f32::from_bits(u32::MAX >> 1))])
    }

    pub fn sign(self) -> Self {
        self.greater_than(0.0).select(1.0, 0.0) - self.less_than(0.0).select(1.0, 0.0)
    }

    pub fn fract(self) -> Self {
        self - self.floor()
    }

    /// GLSL's `mod`.
    pub fn modulo(self, by: impl IntoLanes<'a>) -> Self {
        let by = self.with(by);
        self - by * (self / by).floor()
    }

    pub fn clamp(self, least: impl IntoLanes<'a>, most: impl IntoLanes<'a>) -> Self {
        self.max(least).min(most)
    }

    pub fn mix(self, other: impl IntoLanes<'a>, share: impl IntoLanes<'a>) -> Self {
        self + (self.with(other) - self) * share
    }

    /// 0 under the edge, and else 1.
    pub fn step(self, edge: impl IntoLanes<'a>) -> Self {
        self.with(edge).apply(Op::LessOrEqual, &[self]).apply(Op::And, &[self.with(1.0)])
    }

    /// From 0 at one edge to 1 at the other.
    pub fn smoothstep(self, from: impl IntoLanes<'a>, to: impl IntoLanes<'a>) -> Self {
        let from = self.with(from);
        let share = ((self - from) / (self.with(to) - from)).clamp(0.0, 1.0);
        share * share * (3.0 - share * 2.0)
    }

    pub fn exp(self) -> Self {
        (self * LOG2_E).exp2()
    }

    pub fn log(self) -> Self {
        self.log2() * LN_2
    }

    /// A small whole exponent multiplies, as GPUs' compilers have it, and so takes a negative base.
    pub fn pow(self, exponent: impl IntoLanes<'a>) -> Self {
        let exponent = self.with(exponent);
        let is_one_number = exponent.values().iter().all(|&part| part == exponent.parts[0]) && exponent.len <= self.len;
        match self.builder.constant(exponent.parts[0]).map(f32::from_bits).filter(|_| is_one_number) {
            Some(whole) if (1.0..=8.0).contains(&whole) && whole.fract() == 0.0 => {
                (1..whole as u32).fold(self, |power, _| power * self)
            }
            _ => (self.log2().max(-1e30) * exponent).exp2(),
        }
    }

    pub fn dot(self, other: impl IntoLanes<'a>) -> Self {
        let products = self * other;
        (1..products.len).fold(products.part(0), |sum, nth| sum + products.part(nth))
    }

    pub fn cross(self, other: impl IntoLanes<'a>) -> Self {
        let other = self.with(other);
        self.swizzle([1, 2, 0]) * other.swizzle([2, 0, 1]) - self.swizzle([2, 0, 1]) * other.swizzle([1, 2, 0])
    }

    pub fn length(self) -> Self {
        if self.len == 1 { self.abs() } else { self.dot(self).sqrt() }
    }

    pub fn normalize(self) -> Self {
        self * (1.0 / self.length())
    }

    pub fn reflect(self, normal: impl IntoLanes<'a>) -> Self {
        let normal = self.with(normal);
        self - normal * (self.dot(normal) * 2.0)
    }

    /// GLSL's `dFdx`. In a vertex shader it is 0.
    pub fn ddx(self) -> Self {
        self.derivative(Pixel::Beside)
    }

    /// GLSL's `dFdy`.
    pub fn ddy(self) -> Self {
        self.derivative(Pixel::AboveOrBelow)
    }

    pub fn fwidth(self) -> Self {
        self.ddx().abs() + self.ddy().abs()
    }

    fn derivative(self, toward: Pixel) -> Self {
        Self::new(
            self.builder,
            &Vec::from_iter(self.values().iter().map(|&part| self.builder.derivative(part, toward))),
        )
    }

    pub fn less_than(self, other: impl IntoLanes<'a>) -> Condition<'a> {
        Condition(self.apply(Op::Less, &[self.with(other)]))
    }

    pub fn greater_than(self, other: impl IntoLanes<'a>) -> Condition<'a> {
        self.with(other).less_than(self)
    }
}

impl<'a> Condition<'a> {
    /// One value where it holds, and the other elsewhere.
    pub fn select(self, yes: impl IntoLanes<'a>, no: impl IntoLanes<'a>) -> Lanes<'a> {
        self.0.apply(Op::Select, &[self.0.with(yes), self.0.with(no)])
    }
}

macro_rules! operators {
    ($($trait:ident, $method:ident, $op:ident;)*) => {$(
        impl<'a, Other: IntoLanes<'a>> ops::$trait<Other> for Lanes<'a> {
            type Output = Self;

            fn $method(self, other: Other) -> Self {
                self.apply(Op::$op, &[self.with(other)])
            }
        }

        impl<'a> ops::$trait<Lanes<'a>> for f32 {
            type Output = Lanes<'a>;

            fn $method(self, other: Lanes<'a>) -> Lanes<'a> {
                other.with(self).apply(Op::$op, &[other])
            }
        }
    )*};
}
operators!(Add, add, Add; Sub, sub, Subtract; Mul, mul, Multiply; Div, div, Divide;);

impl ops::Neg for Lanes<'_> {
    type Output = Self;

    fn neg(self) -> Self {
        self * -1.0
    }
}

impl ops::BitAnd for Condition<'_> {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(self.0.apply(Op::And, &[other.0]))
    }
}

impl ops::BitOr for Condition<'_> {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0.apply(Op::Or, &[other.0]))
    }
}

impl ops::Not for Condition<'_> {
    type Output = Self;

    fn not(self) -> Self {
        Self(self.0.apply(Op::Xor, &[Lanes::new(self.0.builder, &[self.0.builder.bool(true)])]))
    }
}

impl fmt::Debug for Lanes<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Lanes").field("parts", &self.len).finish_non_exhaustive()
    }
}
