//! The built-in functions of a `sampler2D`.

use softshade_core::shader::Scalar::{Float, Int};
use softshade_core::shader::{IntoLanes, Lanes, Op};

use crate::compiler::{Compiler, Outcome, fault};
use crate::types::{Term, Type};

impl Compiler<'_> {
    /// The first argument is the sampler. `None` if there is no function that takes the rest.
    pub fn of_texture(&self, name: &str, arguments: &[Term]) -> Outcome<Option<Term>> {
        let builder = self.builder;
        let Some(sampler) = builder.constant(arguments[0].parts[0]).filter(|&sampler| builder.has_sampler(sampler))
        else {
            return fault("a sampler must be a uniform, and be chosen by a constant");
        };
        if !arguments[1..].iter().all(|it| matches!(it.ty, Type::Basic(_, 1, _))) {
            return Ok(None);
        }
        let mut given = Vec::from_iter(arguments[1..].iter().map(|argument| self.lanes(argument)));
        let (size, has) = (Lanes::new(builder, &builder.size_of(sampler)), |word| name.contains(word));
        let size_at = |level: Lanes<'_>| (size / Lanes::new(builder, level.values()).exp2()).floor().max(1.0);
        let length = |lanes: &Lanes<'_>| lanes.values().len();

        // Each word of the name takes its arguments, and leaves those of a plain `texture`.
        if let Some(at) = given.first_mut().filter(|at| has("Proj") && length(at) > 2) {
            *at = at.swizzle([0, 1]) / at.part(length(at) - 1);
        }
        let offset_at = if has("Grad") {
            3
        } else if has("Lod") || has("Fetch") {
            2
        } else {
            1
        };
        if has("Offset") && given.len() > offset_at && length(&given[0]) == 2 && length(&given[offset_at]) == 2 {
            let offset = given.remove(offset_at);
            given[0] = given[0] + if has("Fetch") { offset } else { offset / size };
        }
        let at_level = |uv, level: Lanes<'_>| {
            let step = Lanes::new(builder, level.values()).exp2() / size;
            [uv, step * [1.0, 0.0], step * [0.0, 1.0]]
        };
        let kind =
            ["texture", "2D", "Proj", "Offset"].into_iter().fold(name.to_owned(), |name, word| name.replace(word, ""));
        let footprint = match (kind.as_str(), &given[..], &Vec::from_iter(given.iter().map(length))[..]) {
            ("Size", &[level], [1]) => {
                return Ok(Some(self.with_scalar(&Term::vector(Float, size_at(level).values()), Int)));
            }
            ("texelFetch", &[place, level], [2, 1]) if builder.constant(level.values()[0]) == Some(0) => {
                let place = place.apply(Op::ToInt, &[]);
                let bytes = builder.fetch(sampler, [place.values()[0], place.values()[1]]);
                let byte =
                    |shift| self.and(builder.apply(Op::ShiftRight, &[bytes, builder.bits(shift)]), builder.bits(0xff));
                return Ok(Some(Term::vector(
                    Float,
                    (Lanes::new(builder, &[0, 8, 16, 24].map(byte)).apply(Op::FromInt, &[]) / 255.0).values(),
                )));
            }
            ("texelFetch", &[place, level], [2, 1]) => at_level((place + 0.5) / size_at(level), level),
            ("Lod", &[uv, level], [2, 1]) => at_level(uv, level),
            ("Grad", &[uv, ddx, ddy], [2, 2, 2]) => [uv, ddx, ddy],
            ("", &[uv, ..], [2] | [2, 1]) if self.is_vertex => at_level(uv, 0.0.into_lanes(builder)),
            ("", &[uv], [2]) => [uv, uv.ddx(), uv.ddy()],
            ("", &[uv, bias], [2, 1]) => [uv, uv.ddx() * bias.exp2(), uv.ddy() * bias.exp2()],
            _ => return Ok(None),
        };
        Ok(Some(Term::vector(
            Float,
            builder.sample(sampler, std::array::from_fn(|nth| footprint[nth / 2].values()[nth % 2])),
        )))
    }
}
