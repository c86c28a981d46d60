//! The dependencies in Cargo, npm, Python and Go manifests.

use autopilot_protocol::inquiry::{Dependency, Manifest};
use autopilot_text::redact::redact;
use serde_json::Value;

/// Folders of other people's packages.
const VENDORED: [&str; 4] = ["node_modules", "vendor", "site-packages", ".venv"];

const WORKSPACE: &str = "workspace";
/// Stands for a version that the workspace gives, until that is known.
const INHERITED: &str = "(as in its workspace)";

type Reader = fn(&str) -> Result<Vec<Dependency>, String>;

fn reader(path: &str) -> Option<Reader> {
    let mut parts = path.rsplit('/');
    Some(match parts.next()? {
        "Cargo.toml" => cargo,
        "package.json" => npm,
        "pyproject.toml" => pyproject,
        "Pipfile" => pipfile,
        "go.mod" => go,
        name if is_requirements(name, parts.next()) => requirements,
        _ => return None,
    })
}

/// `requirements-dev.txt` and `test-requirements.txt` are pip's, and `business-requirements.txt` is prose.
fn is_requirements(name: &str, folder: Option<&str>) -> bool {
    const PURPOSES: [&str; 9] = ["dev", "test", "tests", "doc", "docs", "build", "ci", "lint", "prod"];
    let Some(stem) = name.strip_suffix(".txt") else { return false };
    let purpose = stem.strip_suffix("requirements").map(|start| start.trim_end_matches(['-', '_', '.']));
    stem.starts_with("requirements")
        || purpose.is_some_and(|purpose| PURPOSES.contains(&purpose))
        || folder == Some("requirements")
}

/// The Cargo workspaces that were read so far, from which their members inherit versions.
#[derive(Default)]
pub(crate) struct Workspaces(Vec<Manifest>);

impl Workspaces {
    /// Give the manifests nearest the top first.
    pub(crate) fn resolve(&mut self, mut manifest: Manifest) -> Manifest {
        let is_shared = |entry: &Dependency| entry.group.as_deref() == Some(WORKSPACE);
        if manifest.dependencies.iter().any(is_shared) {
            self.0.push(manifest.clone());
        }
        let holds_it = |root: &&Manifest| manifest.path.starts_with(root.path.trim_end_matches("Cargo.toml"));
        let shared = self.0.iter().rfind(holds_it).map_or(&[][..], |root| &root.dependencies);
        for entry in manifest.dependencies.iter_mut().filter(|entry| entry.requirement == INHERITED) {
            if let Some(source) = shared.iter().find(|source| is_shared(source) && source.name == entry.name)
            {
                entry.requirement.clone_from(&source.requirement);
            }
        }
        manifest
    }
}

pub(crate) fn is_manifest(path: &str) -> bool {
    reader(path).is_some() && !path.split('/').any(|folder| VENDORED.contains(&folder))
}

pub(crate) fn read(path: String, content: Result<String, String>) -> Manifest {
    match content.and_then(|content| reader(&path).map_or(Ok(Vec::new()), |read| read(&content))) {
        Ok(dependencies) => Manifest { path, dependencies, error: None },
        Err(error) => Manifest { path, dependencies: Vec::new(), error: Some(error) },
    }
}

fn dependency(name: &str, requirement: &str, group: Option<&str>) -> Dependency {
    Dependency {
        name: name.to_owned(),
        requirement: redact(requirement.trim()).into_owned(),
        group: group.map(str::to_owned),
    }
}

pub(crate) fn toml(content: &str) -> Result<Value, String> {
    toml::from_str(content).map_err(|error| {
        let before = error.span().and_then(|span| content.get(..span.start)).unwrap_or_default();
        let line = before.matches('\n').count() + 1;
        format!("It is not valid TOML at line {line}: {}.", error.message().trim_end())
    })
}

fn fields(table: &Value) -> impl Iterator<Item = (&String, &Value)> {
    table.as_object().into_iter().flatten()
}

/// A table from names to a version, or to a table that says where each comes from.
fn table<'a>(table: &'a Value, group: Option<&'a str>) -> impl Iterator<Item = Dependency> {
    fields(table).map(move |(name, entry)| {
        let source = ["version", "git", "path", "url"].iter().find_map(|field| entry[field].as_str());
        let inherited = (entry["workspace"] == true).then_some(INHERITED);
        dependency(name, entry.as_str().or(source).or(inherited).unwrap_or_default(), group)
    })
}

fn cargo(content: &str) -> Result<Vec<Dependency>, String> {
    let manifest = toml(content)?;
    let scopes = [&manifest].into_iter().chain(fields(&manifest["target"]).map(|(_, scope)| scope));
    let kinds =
        [("dependencies", None), ("dev-dependencies", Some("dev")), ("build-dependencies", Some("build"))];
    let own =
        scopes.flat_map(|scope| kinds.into_iter().flat_map(|(field, group)| table(&scope[field], group)));
    Ok(own.chain(table(&manifest["workspace"]["dependencies"], Some(WORKSPACE))).collect())
}

fn npm(content: &str) -> Result<Vec<Dependency>, String> {
    let manifest: Value =
        serde_json::from_str(content).map_err(|error| format!("It is not valid JSON: {error}."))?;
    let kinds = [
        ("dependencies", None),
        ("devDependencies", Some("dev")),
        ("peerDependencies", Some("peer")),
        ("optionalDependencies", Some("optional")),
    ];
    Ok(kinds.into_iter().flat_map(|(field, group)| table(&manifest[field], group)).collect())
}

fn pyproject(content: &str) -> Result<Vec<Dependency>, String> {
    let manifest = toml(content)?;
    let project = &manifest["project"];
    let mut dependencies: Vec<_> = list(&project["dependencies"], None).collect();
    for (group, lines) in
        fields(&project["optional-dependencies"]).chain(fields(&manifest["dependency-groups"]))
    {
        dependencies.extend(list(lines, Some(group)));
    }
    dependencies.extend(poetry(&manifest["tool"]["poetry"]));
    Ok(dependencies)
}

/// An array of specifiers.
fn list<'a>(lines: &'a Value, group: Option<&'a str>) -> impl Iterator<Item = Dependency> {
    autopilot_protocol::items(lines).filter_map(Value::as_str).map(move |line| specifier(line, group))
}

fn poetry(section: &Value) -> Vec<Dependency> {
    let mut dependencies: Vec<_> = table(&section["dependencies"], None).collect();
    dependencies.extend(table(&section["dev-dependencies"], Some("dev")));
    for (group, entry) in fields(&section["group"]) {
        dependencies.extend(table(&entry["dependencies"], Some(group)));
    }
    dependencies.retain(|entry| entry.name != "python");
    dependencies
}

fn pipfile(content: &str) -> Result<Vec<Dependency>, String> {
    let manifest = toml(content)?;
    Ok(table(&manifest["packages"], None).chain(table(&manifest["dev-packages"], Some("dev"))).collect())
}

/// `name[extra]>=1.0; marker`. A bare address or path has no name, and stands for itself.
fn specifier(line: &str, group: Option<&str>) -> Dependency {
    let is_in_name = |letter: char| letter.is_alphanumeric() || "-_.".contains(letter);
    let mut end = line.find(|letter| !is_in_name(letter)).unwrap_or(line.len());
    if line[end..].starts_with('[')
        && let Some(close) = line[end..].find(']')
    {
        end += close + 1;
    }
    match line.split_at(end) {
        (_, rest) if rest.starts_with([':', '+', '/']) => dependency(&redact(line), "", group),
        (name, rest) => dependency(name, rest, group),
    }
}

#[expect(clippy::unnecessary_wraps, reason = "it is a Reader")]
fn requirements(content: &str) -> Result<Vec<Dependency>, String> {
    let joined = content.replace("\r\n", "\n").replace("\\\n", " ");
    let mut dependencies = Vec::new();
    for line in joined.split(['\n', '\r']) {
        let line = line.trim().trim_start_matches("-e ").replace('\t', " ");
        // A comment or an option may follow.
        let end = [" #", " --"].iter().filter_map(|mark| line.find(mark)).min().unwrap_or(line.len());
        let line = line[..end].trim();
        if !line.is_empty() && !line.starts_with(['#', '-']) {
            dependencies.push(specifier(line, None));
        }
    }
    Ok(dependencies)
}

#[expect(clippy::unnecessary_wraps, reason = "it is a Reader")]
fn go(content: &str) -> Result<Vec<Dependency>, String> {
    let mut dependencies = Vec::new();
    let mut is_in_block = false;
    for line in content.split(['\n', '\r']) {
        let (code, comment) = line.split_once("//").unwrap_or((line, ""));
        let group = comment.trim().starts_with("indirect").then_some("indirect");
        match (&code.split_whitespace().collect::<Vec<_>>()[..], is_in_block) {
            (["require", "("] | ["require("], _) => is_in_block = true,
            ([")"], _) => is_in_block = false,
            (["require", name, version], _) | ([name, version], true) => {
                dependencies.push(dependency(name.trim_matches('"'), version, group))
            }
            _ => {}
        }
    }
    Ok(dependencies)
}

#[cfg(test)]
mod tests {
    use super::{Workspaces, is_manifest, read};

    fn listed(path: &str, content: &str) -> String {
        let manifest = read(path.to_owned(), Ok(content.to_owned()));
        let lines = manifest.dependencies.iter().map(|entry| {
            format!("{} {} {}", entry.name, entry.requirement, entry.group.as_deref().unwrap_or(""))
                .trim()
                .to_owned()
        });
        lines.chain(manifest.error).collect::<Vec<_>>().join(" | ")
    }

    #[test]
    fn each_kind_reads_the_same_with_either_line_end() {
        let cases = [
            (
                "Cargo.toml",
                "[dependencies]\nserde = \"1\" # why\nown = { path = \"../own\" }\nlog.workspace = true\n\
                 [target.'cfg(unix)'.dev-dependencies.nix]\nversion = \"0.3\"\n",
                "serde 1 | own ../own | log (as in its workspace) | nix 0.3 dev",
            ),
            (
                "web/package.json",
                "{\"dependencies\": {\"a\": \"^1\"},\n\"devDependencies\": {\"@b/c\": \"2\"}}",
                "a ^1 | @b/c 2 dev",
            ),
            (
                "pyproject.toml",
                "[project]\ndependencies = [\"httpx[http2]>=0.27\"]\n\
                 [dependency-groups]\ntest = [\"pytest\", {include-group = \"x\"}]\n\
                 [tool.poetry.dependencies]\npython = \"^3\"\nrich = \"13\"\n",
                "httpx[http2] >=0.27 | pytest  test | rich 13",
            ),
            (
                "requirements-dev.txt",
                "# tools\n-r base.txt\n\nflask==3.0 \\\n  --hash=sha256:00\nnumpy  # fast\n\
                 -e git+https://example.com/x.git#egg=x\n",
                "flask ==3.0 | numpy | git+https://example.com/x.git#egg=x",
            ),
            (
                "go.mod",
                "module m\ngo 1.22\nrequire a.io/b v1.0.0\nrequire (\n\tc.io/d v2.0.0 // indirect\n)\n\
                 exclude (\n\te.io/f v3.0.0\n)\n",
                "a.io/b v1.0.0 | c.io/d v2.0.0 indirect",
            ),
        ];
        for (path, content, expected) in cases {
            assert_eq!(listed(path, content), expected);
            assert_eq!(listed(path, &content.replace('\n', "\r\n")), expected);
        }
    }

    #[test]
    fn a_member_gets_its_versions_from_its_own_workspace() {
        let mut workspaces = Workspaces::default();
        let mut resolve =
            |path: &str, text: &str| workspaces.resolve(read(path.to_owned(), Ok(text.to_owned())));
        resolve("Cargo.toml", "[workspace.dependencies]\nlog = \"0.4\"");
        resolve("fuzz/Cargo.toml", "[workspace.dependencies]\nlog = \"0.3\"");
        let member = resolve("crates/app/Cargo.toml", "[dependencies]\nlog.workspace = true");
        assert_eq!(member.dependencies[0].requirement, "0.4");
    }

    #[test]
    fn a_broken_manifest_names_its_line_and_a_vendored_one_is_left_out() {
        assert!(listed("Cargo.toml", "[package]\nname = \n").starts_with("It is not valid TOML at line 2"));
        assert!(
            ["a/package.json", "test-requirements.txt", "requirements/base.txt"].into_iter().all(is_manifest)
        );
        assert!(!is_manifest("docs/business-requirements.txt"));
        assert!(!is_manifest("a/node_modules/b/package.json"));
    }
}
