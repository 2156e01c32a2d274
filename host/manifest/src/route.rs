//! The REST paths that manifests claim.

use serde::Deserialize;

/// Written `METHOD /api/path/{parameter}`.
#[derive(Debug, Clone, Deserialize)]
#[serde(try_from = "String")]
pub struct Route {
    pub method: String,
    pub path: String,
}

/// A remote that a request leads to.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct RemoteTarget {
    pub name: String,
    /// The field of the body that names the session which the call is made for.
    pub session_field: Option<String>,
    /// From the path, as they stand there. They belong in the body.
    pub parameters: Vec<(String, String)>,
}

impl TryFrom<String> for Route {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        match text.split_whitespace().collect::<Vec<_>>()[..] {
            [method @ ("GET" | "POST" | "PUT" | "PATCH" | "DELETE"), path]
                if path.starts_with("/api/") =>
            {
                Ok(Self { method: method.into(), path: path.into() })
            }
            _ => Err(format!(
                "{text:?} is not a route: write a method and a path under /api/, such as \"POST /api/notes/{{id}}\""
            )),
        }
    }
}

impl Route {
    /// The same for two routes that match the same requests.
    pub fn shape(&self) -> String {
        let segments = self.path.split('/').map(|part| parameter(part).map_or(part, |_| "{}"));
        format!("{} {}", self.method, segments.collect::<Vec<_>>().join("/"))
    }

    /// The parameters of a request that it matches.
    pub fn capture(&self, method: &str, path: &str) -> Option<Vec<(String, String)>> {
        if method != self.method || path.split('/').count() != self.path.split('/').count() {
            return None;
        }
        let mut parameters = Vec::new();
        for (pattern, segment) in self.path.split('/').zip(path.split('/')) {
            match parameter(pattern) {
                Some(name) if !segment.is_empty() => parameters.push((name.into(), segment.into())),
                None if pattern == segment => {}
                _ => return None,
            }
        }
        Some(parameters)
    }
}

fn parameter(segment: &str) -> Option<&str> {
    segment.strip_prefix('{')?.strip_suffix('}')
}
