//! Builds the browser client and embeds it, in release builds.
//!
//! If that fails the program is built all the same, and carries the cause and the remedy.
//! `AUTOPILOT_WEB=require` makes a failure an error, and `AUTOPILOT_WEB=skip` saves the time.

use std::fmt::Write as _;
use std::io::Write as _;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, bail, ensure};
use brotli::enc::BrotliEncoderParams;
use flate2::Compression;
use flate2::write::GzEncoder;

const TARGET: &str = "wasm32-unknown-unknown";
const PAGE_FILES: [&str; 7] =
    ["index.html", "style.css", "boot.js", "storage.js", "icon.svg", "icon.png", "app.webmanifest"];
const CLIENT_CRATES: [&str; 12] = [
    "agents",
    "app",
    "backends",
    "domain",
    "host",
    "model",
    "net",
    "protocol",
    "text",
    "web",
    "wgpui",
    "wgpui-shell",
];

fn main() -> Result<()> {
    println!("cargo::rerun-if-env-changed=AUTOPILOT_WEB");
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let mode = env::var("AUTOPILOT_WEB").unwrap_or_default();
    let built = match (mode.as_str(), env::var("PROFILE")?.as_str()) {
        ("skip", _) => Err("AUTOPILOT_WEB was set to skip.\nInstall again without it, with --force.".to_owned()),
        ("require", _) => Ok(build(&out)?),
        (_, "release") => build(&out).map_err(|error| format!("{error:#}")).inspect_err(|reason| {
            println!("cargo::warning=no browser client: {}", reason.replace('\n', " "));
        }),
        _ => Err("debug builds leave it out.\nRun scripts/build-web and set AUTOPILOT_WEB_DIR=web/dist, or build with --release.".to_owned()),
    };
    let expression = match built {
        Ok(files) => format!("Ok(&[{files}])"),
        Err(reason) => format!("Err({reason:?})"),
    };
    Ok(fs::write(out.join("web_client.rs"), expression)?)
}

/// Builds the client, and gives the source of its list of files.
fn build(out: &Path) -> Result<String> {
    let page_files = PAGE_FILES.map(|name| Path::new("web").join(name));
    let sources = CLIENT_CRATES.map(|name| Path::new("crates").join(name).join("src"));
    for path in
        page_files.iter().chain(&sources).map(PathBuf::as_path).chain(["assets", "Cargo.lock"].map(Path::new))
    {
        println!("cargo::rerun-if-changed={}", path.display());
    }
    require_target()?;

    let glue = [module(out, "autopilot_webgpu", "")?, module(out, "autopilot_web", "webgl")?].concat();
    let mut list = String::new();
    for path in page_files.iter().chain(&glue) {
        let name = path.file_name().context("a file has a name")?.to_string_lossy();
        let (content, [gzipped, brotli]) =
            (fs::read(path)?, ["gz", "br"].map(|kind| out.join(format!("{name}.{kind}"))));
        let mut encoder = GzEncoder::new(fs::File::create(&gzipped)?, Compression::best());
        encoder.write_all(&content)?;
        encoder.finish()?;
        let best = BrotliEncoderParams { quality: 11, lgwin: 24, ..BrotliEncoderParams::default() };
        brotli::BrotliCompress(&mut content.as_slice(), &mut fs::File::create(&brotli)?, &best)?;
        write!(
            list,
            "autopilot_hub::WebFile {{ name: {name:?}, gzipped: include_bytes!({gzipped:?}), brotli: include_bytes!({brotli:?}) }},"
        )?;
    }
    Ok(list)
}

/// Builds a wasm module with `features`, and gives it and its script.
fn module(out: &Path, name: &str, features: &str) -> Result<[PathBuf; 2]> {
    // The outer build holds the lock on its own target folder, and its flags are for another target.
    let status = Command::new(env::var("CARGO")?)
        .args(["build", "--locked", "--package", "autopilot-web", "--profile", "web", "--target", TARGET])
        .args(["--no-default-features", "--features", features, "--target-dir"])
        .arg(target_folder(out))
        .env_remove("CARGO_ENCODED_RUSTFLAGS")
        .env_remove("RUSTC_WORKSPACE_WRAPPER")
        .status()
        .context("cargo could not be run")?;
    ensure!(
        status.success(),
        "it did not compile.\nInstall again with --force and AUTOPILOT_WEB=require to see why."
    );
    wasm_bindgen_cli_support::Bindgen::new()
        .input_path(target_folder(out).join(TARGET).join("web/autopilot_web.wasm"))
        .out_name(name)
        .web(true)?
        .omit_default_module_path(false)
        .remove_name_section(true)
        .generate(out.join("glue"))?;
    Ok([".js", "_bg.wasm"].map(|end| out.join("glue").join(format!("{name}{end}"))))
}

/// Beside the outer build's own output, so that it outlasts a change of `OUT_DIR`.
fn target_folder(out: &Path) -> PathBuf {
    out.ancestors().find(|folder| folder.ends_with("release")).unwrap_or(out).join("web-client")
}

fn require_target() -> Result<()> {
    // This prints the folder whether or not it exists.
    let output =
        Command::new(env::var("RUSTC")?).args(["--print", "target-libdir", "--target", TARGET]).output()?;
    let libraries = PathBuf::from(String::from_utf8(output.stdout)?.trim());
    println!("cargo::rerun-if-changed={}", libraries.display());
    if !libraries.is_dir() {
        bail!(
            "the Rust target {TARGET} was missing.\nRun `rustup target add {TARGET}`, then install again with --force."
        );
    }
    Ok(())
}
