//! The habits of the program that wrote a file, where the specification is silent or was read otherwise.

use crate::readers::xml::Element;

#[derive(Clone, Copy)]
pub(super) struct Exporter {
    /// It writes the sRGB colours that its user sees, and a picture's alpha always cuts its face out.
    pub is_sketchup: bool,
    pub is_3ds_max: bool,
    /// What `<transparent>` means without `opaque`. Before that attribute, 1 was wholly transparent.
    pub opaque_mode: &'static str,
}

impl Exporter {
    pub fn of(root: Element<'_>) -> Self {
        let tool = root.all("asset").flat_map(|asset| asset.descendants("authoring_tool")).next();
        let tool = tool.map_or("", Element::text).to_ascii_lowercase();
        let is_any = |names: &[&str]| names.iter().any(|name| tool.contains(name));
        let is_early = is_any(&["fbx collada", "illusoft", "colladamaya v2", "sketchup 6.", "sketchup 7.0"]);
        Self {
            is_sketchup: is_any(&["sketchup"]),
            is_3ds_max: is_any(&["3ds max", "3dsmax", "colladamax"]),
            opaque_mode: if is_early { "RGB_ZERO" } else { "A_ONE" },
        }
    }
}
