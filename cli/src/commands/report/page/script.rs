//! The page's script and data, as they stand inside `<script>` elements.

use std::collections::BTreeMap;
use std::fmt;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::Serialize;

macro_rules! modules {
    ($($name:literal),* $(,)?) => {
        [$((
            concat!("page/", $name),
            include_str!(concat!("../../../../templates/script/", $name, ".js")),
        )),*]
    };
}

const OWN_MODULES: &[(&str, &str)] = &modules![
    "address", "align", "commit", "data", "dialog", "dom", "facets", "main", "map", "names",
    "places", "quote", "search", "select", "survival", "table", "totals", "words",
];
const LIBRARY: (&str, &str) = (
    "d3-hierarchy",
    include_str!("../../../../templates/vendor/d3-hierarchy.min.mjs"),
);

/// JSON that cannot end its element or open a comment, whatever its strings hold.
pub struct Json(String);

impl Json {
    pub fn of(value: &impl Serialize) -> Self {
        let json = serde_json::to_string(value).expect("the page's maps have strings for keys");
        Self(json.replace('<', "\\u003c"))
    }
}

impl fmt::Display for Json {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl askama::filters::HtmlSafe for Json {}

/// Every module under the name that others import it by. The browser links them, so no bundler is
/// needed.
pub fn import_map() -> Json {
    let mut imports = BTreeMap::new();
    for (name, source) in OWN_MODULES.iter().chain([&LIBRARY]) {
        let encoded = BASE64_STANDARD.encode(source);
        imports.insert(name, format!("data:text/javascript;base64,{encoded}"));
    }
    Json::of(&BTreeMap::from([("imports", imports)]))
}
