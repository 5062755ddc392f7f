//! The settings that choose among an assembly's parts, or move them.

use glob::Pattern;
use softshade_core::error::{Error, Result, require};
use softshade_core::names::nearest;
use softshade_core::scene::Object;

use super::from_value::{FromValue, NameOrNumber, ReadFile};
use super::setting::{ActsOn, Edit, Setting};
use super::value::{Value, ValueKind};

pub(super) fn rows() -> Vec<Setting> {
    vec![
        Setting::of_model("only", ActsOn::Objects, |edit, names| leave_out(edit, "only", names, false))
            .about("NAME", "Draw just these objects: a name, a pattern with * or ?, or a number from 1"),
        Setting::of_model("hide", ActsOn::Objects, |edit, names| leave_out(edit, "hide", names, true))
            .about("NAME", "Leave these objects out"),
        Setting::of_model("explode", ActsOn::Objects, explode)
            .about("FACTOR", "Move each part away from the middle, by so many times its distance from there"),
    ]
}

struct Names(Vec<String>);

impl FromValue for Names {
    const KIND: ValueKind = ValueKind::Names;

    fn from_value(value: &Value, files: ReadFile<'_>) -> Result<Self> {
        let items = if let Value::List(items) = value { &items[..] } else { std::slice::from_ref(value) };
        items
            .iter()
            .map(|item| NameOrNumber::from_value(item, files).map(|name| name.0))
            .collect::<Result<_>>()
            .map(Self)
    }
}

/// What is left out keeps its number.
fn leave_out(edit: &mut Edit<'_>, setting: &str, Names(names): &Names, if_named: bool) -> Result<()> {
    let (objects, mut is_named) = (&mut edit.scene.objects, Vec::new());
    is_named.resize(objects.len(), false);
    for name in names {
        // A comma may be part of a name.
        let listed = || name.split(',').map(|part| find(objects, part.trim()).ok_or(part)).collect();
        let found: Vec<_> = find(objects, name).map_or_else(listed, |places| Ok(vec![places])).map_err(|name| {
            let known = nearest(name, objects.iter().map(|object| &*object.name)).unwrap_or_default();
            let cause = format!("is {name:?}, but the model has no such object; the nearest is {known:?}, and `softshade info` lists them");
            Error::invalid(setting, cause)
        })?;
        found.into_iter().flatten().for_each(|place| is_named[place] = true);
    }
    for (object, _) in objects.iter_mut().zip(is_named).filter(|&(_, is_named)| is_named == if_named) {
        (object.visible, object.framed) = (false, false);
    }
    require(objects.iter().any(|object| object.framed), setting, "leaves nothing to draw")
}

/// The places of the objects of this name; or else of this number; or else of those that it matches in any case.
fn find(objects: &[Object], wanted: &str) -> Option<Vec<usize>> {
    let those = |is_wanted: &dyn Fn(&str) -> bool| {
        let places = (0..objects.len())
            .filter(|&place| is_wanted(&objects[place].name) || is_wanted(objects[place].part_name()));
        Some(Vec::from_iter(places)).filter(|places| !places.is_empty())
    };
    let numbered = || Some(vec![wanted.parse::<usize>().ok()?.checked_sub(1).filter(|&place| place < objects.len())?]);

    let matched = || {
        Pattern::new(&wanted.to_lowercase())
            .ok()
            .and_then(|pattern| those(&|name| pattern.matches(&name.to_lowercase())))
    };
    those(&|name| name == wanted).or_else(numbered).or_else(matched)
}

fn explode(edit: &mut Edit<'_>, &factor: &f64) -> Result<()> {
    require((0.0..=1000.0).contains(&factor), "explode", format_args!("must be from 0 to 1000, not {factor:?}"))?;
    edit.scene.validate().map(|()| edit.scene.explode(factor))
}
