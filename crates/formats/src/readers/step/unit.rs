//! The unit that a STEP file's shapes are written in.

use softshade_core::scene::Unit;

/// That of its first context of shapes. A file in inches also has the millimetre, to define those by.
pub(super) fn find(step: &str) -> Option<Unit> {
    let of_units = step.split(';').filter(|statement| statement.contains("_UNIT"));
    let statements =
        Vec::from_iter(of_units.map(|statement| statement.split_whitespace().collect::<String>().to_uppercase()));
    let (_, listed) = statements.iter().find_map(|statement| statement.split_once("GLOBAL_UNIT_ASSIGNED_CONTEXT(("))?;
    let names = Vec::from_iter(listed.split(')').next()?.split(',').take(8).map(|name| format!("{name}=")));
    let is_listed = |statement: &&String| names.iter().any(|name| statement.contains(name));
    let length = statements.iter().filter(is_listed).find(|statement| statement.contains("LENGTH_UNIT("))?;
    let marks = [
        ("INCH", Unit::Inch),
        ("FOOT", Unit::Foot),
        ("MICRO", Unit::Micrometre),
        ("MILLI", Unit::Millimetre),
        ("CENTI", Unit::Centimetre),
        ("$,.METRE.", Unit::Metre),
        ("'METRE'", Unit::Metre),
    ];
    marks.into_iter().find(|(mark, _)| length.contains(mark)).map(|(_, unit)| unit)
}
