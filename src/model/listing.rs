//! A `server.json`: how the MCP registry tells clients to start a server.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::base::json;

pub const FILE: &str = "server.json";

#[derive(Clone, Debug)]
pub struct Listing {
    /// As reports name it.
    pub file: String,
    pub value: Value,
}

/// One of its `packages`.
#[derive(Clone, Copy)]
pub struct ListedPackage<'l>(pub &'l Value);

/// An argument or a variable.
#[derive(Clone, Copy)]
pub struct ListedInput<'l>(&'l Value);

/// Older files have their keys in snake case.
fn field<'v>(object: &'v Value, key: &str) -> &'v Value {
    let snake = crate::base::text::words(key).join("_");
    object.get(key).unwrap_or(&object[snake])
}

impl Listing {
    /// `None` for a file that only has the name of one.
    pub fn new(file: &str, value: Value) -> Option<Self> {
        let is_listing = value["packages"].is_array() || value["remotes"].is_array();
        is_listing.then(|| Self {
            file: file.to_owned(),
            value,
        })
    }

    pub fn text(&self, key: &str) -> &str {
        self.value[key].as_str().unwrap_or_default()
    }

    pub fn version(&self) -> &str {
        self.value["version_detail"]["version"]
            .as_str()
            .unwrap_or(self.text("version"))
    }

    pub fn packages(&self) -> impl Iterator<Item = ListedPackage<'_>> {
        json::items(&self.value["packages"]).map(ListedPackage)
    }

    /// The headers without which a hosted server cannot be used.
    pub fn required_headers(&self) -> BTreeSet<&str> {
        let headers =
            json::items(&self.value["remotes"]).flat_map(|remote| json::items(&remote["headers"]));
        headers
            .map(ListedInput)
            .filter(|header| header.is_required())
            .map(ListedInput::label)
            .collect()
    }

    /// Such as `npm over stdio`.
    pub fn ways(&self) -> BTreeSet<String> {
        let remote =
            |remote: &Value| format!("a remote server over {}", json::as_text(&remote["type"]));
        self.packages()
            .map(ListedPackage::way)
            .chain(json::items(&self.value["remotes"]).map(remote))
            .collect()
    }
}

impl<'l> ListedPackage<'l> {
    pub fn text(self, key: &str) -> &'l str {
        field(self.0, key).as_str().unwrap_or_default()
    }

    pub fn registry(self) -> &'l str {
        let written = field(self.0, "registryType").as_str();
        match written.unwrap_or(self.text("registryName")) {
            // Older files call it so.
            "docker" => "oci",
            other => other,
        }
    }

    pub fn identifier(self) -> &'l str {
        self.0["identifier"].as_str().unwrap_or(self.text("name"))
    }

    pub fn transport(self) -> &'l str {
        self.0["transport"]["type"].as_str().unwrap_or("stdio")
    }

    pub fn url(self) -> Option<&'l str> {
        self.0["transport"]["url"]
            .as_str()
            .filter(|_| self.transport() != "stdio")
    }

    pub fn way(self) -> String {
        format!("{} over {}", self.registry(), self.transport())
    }

    /// `key` is `packageArguments`, `runtimeArguments` or `environmentVariables`.
    pub fn inputs(self, key: &str) -> impl Iterator<Item = ListedInput<'l>> + use<'l> {
        json::items(field(self.0, key)).map(ListedInput)
    }

    pub fn headers(self) -> impl Iterator<Item = ListedInput<'l>> {
        json::items(&self.0["transport"]["headers"]).map(ListedInput)
    }

    /// What every user must give. A positional argument is known by its place among those.
    pub fn required(self) -> Vec<ListedInput<'l>> {
        let inputs = self
            .inputs("packageArguments")
            .chain(self.inputs("environmentVariables"));
        inputs
            .chain(self.headers())
            .filter(|input| input.is_required())
            .collect()
    }

    /// The words that go to the runner, such as `--from` and `shop[mcp]`.
    pub fn runtime_words(self) -> Vec<String> {
        let mut words = Vec::new();
        for input in self.inputs("runtimeArguments") {
            words.extend(input.name().map(str::to_owned));
            words.extend(input.fixed(str::to_owned).or(input.default()));
        }
        words
    }
}

impl<'l> ListedInput<'l> {
    /// Of a variable, a header or a named argument.
    pub fn name(self) -> Option<&'l str> {
        self.0["name"]
            .as_str()
            .filter(|_| self.0["type"] != "positional")
    }

    pub fn label(self) -> &'l str {
        let hint = field(self.0, "valueHint").as_str();
        self.name()
            .or(hint)
            .or(self.0["value"].as_str())
            .unwrap_or("an argument")
    }

    pub fn is_required(self) -> bool {
        field(self.0, "isRequired") == true
    }

    pub fn is_switch(self) -> bool {
        self.0["format"] == "boolean"
    }

    /// What the listing fixes. `asked` gives the value of each `{NAME}` in it that has no default.
    pub fn fixed(self, asked: impl Fn(&str) -> String) -> Option<String> {
        let mut text = json::as_text(json::member(self.0, "value")?);
        for (name, variable) in json::members(&self.0["variables"]) {
            let own = variable
                .get("value")
                .or(variable.get("default"))
                .map(json::as_text);
            text = text.replace(&format!("{{{name}}}"), &own.unwrap_or_else(|| asked(name)));
        }
        Some(text)
    }

    pub fn default(self) -> Option<String> {
        json::member(self.0, "default")
            .or(self.0["choices"].get(0).filter(|_| self.is_required()))
            .map(json::as_text)
    }
}
