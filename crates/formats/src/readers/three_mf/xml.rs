//! Tags and attributes, as 3MF's namespaces have them.

use std::borrow::Cow;

use quick_xml::XmlVersion;
use quick_xml::events::BytesStart;
use quick_xml::name::{NamespaceResolver, ResolveResult};

pub(super) type Checked<T> = Result<T, String>;

/// A start tag, and the namespaces in scope there.
pub(super) struct Tag<'a> {
    pub start: &'a BytesStart<'a>,
    pub namespaces: &'a NamespaceResolver,
}

impl<'a> Tag<'a> {
    /// A name with a prefix matches only as it is written. One without matches in any namespace that is read.
    pub fn attributes<const N: usize>(&self, names: [&str; N]) -> Checked<[Option<Cow<'a, str>>; N]> {
        let mut values = [const { None }; N];
        for attribute in self.start.attributes().with_checks(false) {
            let attribute = attribute.map_err(|cause| cause.to_string())?;
            let (namespace, local) = self.namespaces.resolve_attribute(attribute.key);
            let key = if is_read(name_of(&namespace)) { local.into_inner() } else { attribute.key.into_inner() };
            if let Some(place) = names.iter().position(|name| *name == key) {
                values[place] =
                    Some(attribute.normalized_value(XmlVersion::Implicit1_0).map_err(|cause| cause.to_string())?);
            }
        }
        Ok(values)
    }

    /// Empty if there is none.
    pub fn namespace(&self) -> &'a str {
        name_of(&self.namespaces.resolve_element(self.start.name()).0)
    }

    /// Sets of triangles only name them, and slices repeat the mesh.
    pub fn may_show(&self) -> bool {
        !["/3dmanufacturing/trianglesets/", "/3dmanufacturing/slice/"].iter().any(|it| self.namespace().contains(it))
    }

    /// Whether the element is one to ignore, with all that it holds (core specification, 2.3.3.1).
    pub fn is_foreign(&self, model_namespace: &str) -> bool {
        let namespace = self.namespace();
        namespace != model_namespace && !is_read(namespace)
    }
}

fn name_of<'a>(namespace: &ResolveResult<'a>) -> &'a str {
    if let ResolveResult::Bound(namespace) = namespace { namespace.into_inner() } else { "" }
}

/// Forgetting to declare a namespace is forgiven.
fn is_read(namespace: &str) -> bool {
    namespace.is_empty()
        || namespace
            .split_once("/3dmanufacturing/")
            .is_some_and(|(_, rest)| ["core/", "material/", "production/"].iter().any(|known| rest.starts_with(known)))
}
