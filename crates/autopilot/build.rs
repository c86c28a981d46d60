//! Builds the browser client and embeds it, in release builds. `AUTOPILOT_WEB` chooses the [`Mode`].

use std::env;
use std::fs::{self, File};
use std::io::Write as _;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, bail, ensure};
use brotli::enc::BrotliEncoderParams;
use flate2::Compression;
use flate2::write::GzEncoder;

const TARGET: &str = "wasm32-unknown-unknown";
const PAGE_FILES: [&str; 9] = [
    "index.html",
    "style.css",
    "boot.js",
    "device.js",
    "service_worker.js",
    "storage.js",
    "icon.svg",
    "icon.png",
    "app.webmanifest",
];
/// The module that draws with WebGPU or WebGL2.
const FULL_MODULE: &str = "autopilot_web";
/// The module that the page loads where the browser has WebGPU.
const WEBGPU_MODULE: &str = "autopilot_webgpu";
/// A module's script and its code.
const MODULE_SUFFIXES: [&str; 2] = [".js", "_bg.wasm"];

const SKIPPED: &str = "AUTOPILOT_WEB was set to skip.\nInstall again without it, with --force.";
const DEBUG_BUILD: &str = "debug builds leave it out.\n\
    Run scripts/build-web and set AUTOPILOT_WEB_DIR=web/dist, or build with --release.";

#[derive(Clone, Copy, PartialEq)]
enum Mode {
    /// The smallest client. If it fails, the program is built all the same, and carries the cause.
    Default,
    /// The same, but a failure is an error.
    Require,
    /// One module with no link-time optimisation, packed only with gzip. It builds far sooner, and is larger.
    Quick,
    Skip,
}

fn main() -> Result<()> {
    println!("cargo::rerun-if-env-changed=AUTOPILOT_WEB");
    let mode = match env::var("AUTOPILOT_WEB").unwrap_or_default().as_str() {
        "require" => Mode::Require,
        "quick" => Mode::Quick,
        "skip" => Mode::Skip,
        _ => Mode::Default,
    };
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let built = match mode {
        Mode::Skip => Err(SKIPPED.to_owned()),
        Mode::Require => Ok(build_client(&out, mode)?),
        _ if env::var("PROFILE")? != "release" => Err(DEBUG_BUILD.to_owned()),
        Mode::Default | Mode::Quick => build_client(&out, mode).map_err(|error| {
            let reason = format!("{error:#}");
            println!("cargo::warning=no browser client: {}", reason.replace('\n', " "));
            reason
        }),
    };
    let expression = match built {
        Ok(files) => format!("Ok(&[{}])", files.join(", ")),
        Err(reason) => format!("Err({reason:?})"),
    };
    Ok(fs::write(out.join("web_client.rs"), expression)?)
}

/// Gives the source of a `WebFile` for each of the client's files.
fn build_client(out: &Path, mode: Mode) -> Result<Vec<String>> {
    // Watching too much costs little, as the inner build knows what is stale.
    for path in ["crates", "assets", "Cargo.toml", "Cargo.lock"] {
        rerun_if_changed(Path::new(path));
    }
    require_target()?;

    let mut files = Vec::new();
    for name in PAGE_FILES {
        let path = Path::new("web").join(name);
        rerun_if_changed(&path);
        files.push(Packed::new(&path, out, mode)?.web_file(name));
    }
    let builds: &[(&str, &[&str])] = match mode {
        Mode::Quick => &[("webgl", &[FULL_MODULE, WEBGPU_MODULE])],
        _ => &[("", &[WEBGPU_MODULE]), ("webgl", &[FULL_MODULE])],
    };
    let glue = out.join("glue");
    for (features, names) in builds {
        let module = compile(out, features, mode)?;
        wasm_bindgen_cli_support::Bindgen::new()
            .input_path(module)
            .out_name(names[0])
            .web(true)?
            .omit_default_module_path(false)
            .remove_name_section(true)
            .generate(&glue)?;
        for suffix in MODULE_SUFFIXES {
            let packed = Packed::new(&glue.join(format!("{}{suffix}", names[0])), out, mode)?;
            files.extend(names.iter().map(|name| packed.web_file(&format!("{name}{suffix}"))));
        }
    }
    Ok(files)
}

/// Gives the path of the wasm module.
fn compile(out: &Path, features: &str, mode: Mode) -> Result<PathBuf> {
    let profile = if mode == Mode::Quick { "web-quick" } else { "web" };
    // The outer build holds the lock on its own target folder. This one outlasts a change of `OUT_DIR`.
    let outer = out.ancestors().find(|folder| folder.ends_with("release") || folder.ends_with("quick"));
    let target_folder = outer.unwrap_or(out).join("web-client");
    let status = Command::new(env::var("CARGO")?)
        .args(["build", "--locked", "--package", "autopilot-web", "--profile", profile, "--target", TARGET])
        .args(["--no-default-features", "--features", features, "--target-dir"])
        .arg(&target_folder)
        // The outer build's flags are for another target.
        .env_remove("CARGO_ENCODED_RUSTFLAGS")
        .env_remove("RUSTC_WORKSPACE_WRAPPER")
        .status()
        .context("cargo could not be run")?;
    ensure!(
        status.success(),
        "it did not compile.\nInstall again with --force and AUTOPILOT_WEB=require to see why."
    );
    Ok(target_folder.join(TARGET).join(profile).join("autopilot_web.wasm"))
}

/// The paths of a file's packed forms.
struct Packed {
    gzipped: PathBuf,
    brotli: Option<PathBuf>,
}

impl Packed {
    fn new(path: &Path, out: &Path, mode: Mode) -> Result<Self> {
        let content = fs::read(path)?;
        let stem = out.join(path.file_name().context("a file has a name")?);

        let gzipped = stem.with_added_extension("gz");
        let level = if mode == Mode::Quick { Compression::default() } else { Compression::best() };
        let mut encoder = GzEncoder::new(File::create(&gzipped)?, level);
        encoder.write_all(&content)?;
        encoder.finish()?;
        if mode == Mode::Quick {
            return Ok(Self { gzipped, brotli: None });
        }

        let brotli = stem.with_added_extension("br");
        let parameters = BrotliEncoderParams { quality: 11, lgwin: 24, ..BrotliEncoderParams::default() };
        brotli::BrotliCompress(&mut content.as_slice(), &mut File::create(&brotli)?, &parameters)?;
        Ok(Self { gzipped, brotli: Some(brotli) })
    }

    fn web_file(&self, name: &str) -> String {
        let gzipped = &self.gzipped;
        let brotli = match &self.brotli {
            Some(path) => format!("Some(include_bytes!({path:?}))"),
            None => "None".to_owned(),
        };
        format!(
            "autopilot_hub::WebFile {{
                name: {name:?},
                gzipped: include_bytes!({gzipped:?}),
                brotli: {brotli},
            }}"
        )
    }
}

fn require_target() -> Result<()> {
    // This prints the folder whether or not it exists.
    let output =
        Command::new(env::var("RUSTC")?).args(["--print", "target-libdir", "--target", TARGET]).output()?;
    let libraries = PathBuf::from(String::from_utf8(output.stdout)?.trim());
    rerun_if_changed(&libraries);
    if !libraries.is_dir() {
        bail!(
            "the Rust target {TARGET} was missing.\n\
             Run `rustup target add {TARGET}`, then install again with --force."
        );
    }
    Ok(())
}

fn rerun_if_changed(path: &Path) {
    println!("cargo::rerun-if-changed={}", path.display());
}
