//! A call in words that are the same for every agent: its action, and paths as seen from the agent's folder.

use autopilot_protocol::action::{Invocation, ToolKind, Topic, names};
use autopilot_protocol::arguments::{readable, shorten};
use serde_json::Value;

use super::Call;

/// Switches that are off unless a call says otherwise. Any other `false` may matter, as in `sandbox: false`.
const OFF_BY_DEFAULT: [&str; 4] =
    ["replace_all", "allow_multiple", "run_in_background", "dangerouslyDisableSandbox"];
const WORKING_FOLDERS: [&str; 2] = ["cwd", "workdir"];
const SOUGHT: [&str; 2] = ["pattern", "query"];

impl Call {
    /// What its card is headed with: its action, or else the name of its tool.
    pub fn title(&self) -> &str {
        self.verb(&self.invocation()).unwrap_or(self.name())
    }

    /// The arguments in a few words.
    pub fn preview(&self) -> String {
        let invocation = self.invocation();
        let path = invocation.paths().next().map(|path| relative(path, self.folder()));
        let sought = SOUGHT.iter().find_map(|name| invocation.input().get(name)?.as_str());
        match (invocation.kind(), sought, path) {
            (ToolKind::Search, Some(sought), None | Some(".")) => shorten(sought),
            (ToolKind::Search, Some(sought), Some(path)) => shorten(&format!("{sought} in {path}")),
            (ToolKind::Read | ToolKind::Edit | ToolKind::Search, _, Some(path)) if !invocation.has_code() => {
                shorten(path)
            }
            (ToolKind::Edit, ..) if !self.diffs().is_empty() => {
                let mut paths: Vec<_> =
                    self.diffs().iter().map(|diff| relative(&diff.path, self.folder())).collect();
                paths.dedup();
                shorten(&paths.join(", "))
            }
            _ => invocation.preview(),
        }
    }

    /// Whether all that it does is to read or search the agent's own files.
    pub(crate) fn is_lookup(&self) -> bool {
        let looks = |kind| matches!(kind, ToolKind::Read | ToolKind::Search);
        // This is asked of every call that arrives, and the name alone rules most of them out.
        if self.action.is_none() && self.approval.is_none() && !looks(ToolKind::of_tool(self.name())) {
            return false;
        }
        let invocation = self.invocation();
        looks(invocation.kind()) && invocation.topic() != Some(Topic::Web) && self.verb(&invocation).is_some()
    }

    /// The arguments that tell the user something, as text.
    pub(super) fn telling_input(&self) -> Option<String> {
        let input = self.input()?;
        let Value::Object(arguments) = input else { return Some(readable(input)) };
        let invocation = self.invocation();
        let telling = arguments.iter().filter_map(|(name, value)| {
            Some((name.clone(), shown_argument(name, value, &invocation, self.folder())?))
        });
        Some(readable(&Value::Object(telling.collect())))
    }

    fn verb(&self, invocation: &Invocation) -> Option<&'static str> {
        if self.action.is_none() && names::is_known_to_users(self.name()) {
            return None;
        }
        match (invocation.kind(), invocation.topic()) {
            (ToolKind::Read, None) => Some("Read"),
            (ToolKind::Edit, None) => Some("Edit"),
            (ToolKind::Run, None) => Some("Run"),
            (ToolKind::Search, None) => Some("Search"),
            (ToolKind::Search, Some(Topic::FileTree)) => Some("List"),
            (ToolKind::Search, Some(Topic::Web)) => Some("Search the web"),
            (ToolKind::Fetch, None) => Some("Fetch"),
            (ToolKind::Delegate, None) => Some("Delegate"),
            (ToolKind::Ask, None) => Some("Question"),
            (ToolKind::Plan, None) => Some("Plan"),
            (ToolKind::Other, _) | (_, Some(_)) => None,
        }
    }
}

/// An argument as a card shows it, unless it tells nothing. Of a tool that is not known, every one may tell.
pub(super) fn shown_argument(
    name: &str,
    value: &Value,
    invocation: &Invocation,
    folder: Option<&str>,
) -> Option<Value> {
    match value {
        _ if invocation.kind() == ToolKind::Other => Some(value.clone()),
        Value::Bool(false) if OFF_BY_DEFAULT.contains(&name) => None,
        Value::String(path) if WORKING_FOLDERS.contains(&name) => {
            Some(relative(path, folder)).filter(|path| *path != ".").map(Value::from)
        }
        // A text that only reads like the path, such as a file's new content, must stay as it is.
        Value::String(text) if invocation.paths().any(|path| std::ptr::eq(path, text.as_str())) => {
            Some(relative(text, folder).into())
        }
        _ => Some(value.clone()),
    }
}

/// `path` from `folder` if it is in that, and else as it is.
pub(super) fn relative<'a>(path: &'a str, folder: Option<&str>) -> &'a str {
    const SEPARATORS: [char; 2] = ['/', '\\'];
    // From the root, every path would look like one of the project's.
    let folder = folder.map(|folder| folder.trim_end_matches(SEPARATORS)).filter(|folder| !folder.is_empty());
    let Some((folder, rest)) = folder.and_then(|folder| Some((folder, path.strip_prefix(folder)?))) else {
        return path;
    };
    // A backslash is an ordinary letter in the names of a Unix folder.
    let separators = if folder.starts_with('/') { &SEPARATORS[..1] } else { &SEPARATORS[..] };
    match rest.trim_start_matches(separators) {
        "" => ".",
        inside if inside.len() < rest.len() && !inside.starts_with('~') => inside,
        _ => path,
    }
}

#[cfg(test)]
mod tests {
    use super::relative;

    #[test]
    fn only_a_path_inside_the_folder_is_shortened() {
        for (path, folder, shown) in [
            ("/work/shop/src/cart.js", "/work/shop", "src/cart.js"),
            ("/work/shop//etc/passwd", "/work/shop/", "etc/passwd"),
            ("/work/shop/", "/work/shop", "."),
            ("/work/shop/../secrets", "/work/shop", "../secrets"),
            ("/work/shop-2/cart.js", "/work/shop", "/work/shop-2/cart.js"),
            ("/work/shop\\cart.js", "/work/shop", "/work/shop\\cart.js"),
            ("/work/shop/~/.ssh", "/work/shop", "/work/shop/~/.ssh"),
            ("/etc/passwd", "/", "/etc/passwd"),
            ("C:\\shop\\cart.js", "C:\\shop", "cart.js"),
        ] {
            assert_eq!(relative(path, Some(folder)), shown);
        }
    }
}
