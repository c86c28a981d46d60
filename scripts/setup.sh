# Installs what is missing, and says so first. The other scripts source this.
# shellcheck shell=bash

tools="${AUTOPILOT_TOOLS:-${XDG_CACHE_HOME:-$HOME/.cache}/autopilot-tools}"
export PATH="$tools/bin:$tools/conda/bin:$tools/node_modules/.bin:$PATH:$HOME/.cargo/bin"

say() { printf '==> %s\n' "$*" >&2; }
has() { command -v "$1" >/dev/null; }

# Debian and Ubuntu only. Elsewhere the README lists what to install.
need_packages() {
    has apt-get || return 0
    local package missing=() as_root=()
    for package in "$@"; do
        [[ $(dpkg-query -W -f '${Status}' "$package" 2>/dev/null) == *"ok installed" ]] || missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    say "Installing system packages with apt-get: ${missing[*]}"
    ((EUID == 0)) || as_root=(sudo)
    "${as_root[@]}" apt-get update -qq
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}"
}

need_rust() {
    has cc || need_packages build-essential
    if ! has cargo; then
        say "Installing Rust with rustup, into ~/.cargo and ~/.rustup"
        has curl || need_packages curl ca-certificates
        curl --proto '=https' -sSf https://sh.rustup.rs | sh -s -- -y --no-modify-path
    fi
    if [[ ! -d $(rustc --print target-libdir --target wasm32-unknown-unknown) ]]; then
        say "Adding Rust's wasm32-unknown-unknown target, for the browser client"
        rustup target add wasm32-unknown-unknown
    fi
}

need_desktop() {
    has git || need_packages git
    need_packages libvulkan1 mesa-vulkan-drivers libxkbcommon-x11-0 libxcursor1 libxi6
}

need_browser() {
    { has chromium && has chromedriver; } || need_packages chromium chromium-driver
    has Xvfb || need_packages xvfb
}

need_wasm_bindgen() {
    local version
    version=$(sed -n 's/^wasm-bindgen = "=\(.*\)"/\1/p' Cargo.toml)
    if [[ $(wasm-bindgen --version 2>/dev/null) != "wasm-bindgen $version" ]]; then
        say "Building wasm-bindgen-cli $version into $tools"
        cargo install wasm-bindgen-cli --version "$version" --root "$tools" --force \
            --bin wasm-bindgen --bin wasm-bindgen-test-runner
    fi
}

# GitHub's OpenAPI description, which the tests hold their stand-in to. Only one file of the package is needed.
need_github_description() {
    local version=24.0.0
    local folder=$tools/github-openapi
    [[ $(cat "$folder/version" 2>/dev/null) == "$version" ]] && return
    has npm || need_packages npm
    say "Fetching GitHub's OpenAPI description into $folder"
    mkdir -p "$folder"
    local archive
    archive=$(npm pack --silent --pack-destination "$folder" "@octokit/openapi@$version")
    tar -xzf "$folder/$archive" -C "$folder" --strip-components 2 package/generated/api.github.com.json
    rm "$folder/$archive"
    echo "$version" >"$folder/version"
}

need_node() {
    local folder=$tools/agents
    mkdir -p "$folder"
    if [[ ! -x $folder/node/bin/node ]]; then
        if has node && (($(node -p 'parseInt(process.versions.node)') >= 22)); then
            mkdir -p "$folder/node/bin"
            ln -sf "$(command -v node)" "$folder/node/bin/node"
        elif has micromamba; then
            say "Installing Node.js into $folder"
            micromamba create -y -q -p "$folder/node" -c conda-forge 'nodejs>=22'
        else
            say "The agents' tests and the team hub need Node.js 22 or later. Install it, or micromamba, which fetches it."
            return 1
        fi
    fi
}

# Wrangler brings Miniflare and workerd. The link lets the Worker's scripts find them.
need_wrangler() {
    local folder=$tools/wrangler manifest=crates/worker/package.json
    need_node
    export PATH="$tools/agents/node/bin:$PATH"
    if ! cmp -s "$manifest" "$folder/installed.json"; then
        has npm || need_packages npm
        say "Installing wrangler into $folder"
        mkdir -p "$folder"
        cp "$manifest" "$folder/package.json"
        npm install --silent --ignore-scripts --prefix "$folder"
        cp "$manifest" "$folder/installed.json"
    fi
    [[ crates/worker/node_modules -ef $folder/node_modules ]] || ln -sfn "$folder/node_modules" crates/worker/node_modules
}

# The tests' own copies of the agents, which they run with an empty environment against a server on loopback.
need_agents() {
    local folder=$tools/agents manifest=crates/autopilot/tests/agents/package.json
    need_node
    if ! cmp -s "$manifest" "$folder/installed.json"; then
        has npm || need_packages npm
        say "Installing Claude Code, Codex, Gemini CLI, opencode, their ACP adapters and ACP's example agent into $folder"
        cp "$manifest" "$folder/package.json"
        PATH="$folder/node/bin:$PATH" npm install --silent --ignore-scripts --prefix "$folder"
        # Without their install scripts these two commands are stubs, so each is linked to its platform's package.
        local platform modules=$folder/node_modules
        platform=$("$folder/node/bin/node" -p 'process.platform + "-" + process.arch')
        ln -sf "../@anthropic-ai/claude-code-$platform/claude" "$modules/.bin/claude"
        ln -sf "../opencode-$platform/bin/opencode" "$modules/.bin/opencode"
        cp "$manifest" "$folder/installed.json"
    fi
}

# The peer of the benchmark of history. Its package only wraps one program, which is run directly.
need_agentsview() {
    local version=0.46.1
    local folder=$tools/agentsview-$version
    export AUTOPILOT_BENCH_AGENTSVIEW=$folder/agentsview/bin/agentsview
    [[ -x $AUTOPILOT_BENCH_AGENTSVIEW ]] && return
    has pip || need_packages python3-pip
    say "Installing agentsview $version into $folder"
    pip install --quiet --no-deps --only-binary :all: --target "$folder" "agentsview==$version"
    chmod +x "$AUTOPILOT_BENCH_AGENTSVIEW"
}

need_schemathesis() {
    [[ -x $tools/schemathesis/bin/schemathesis ]] && return
    need_packages python3-venv
    say "Installing schemathesis into $tools"
    /usr/bin/python3 -m venv "$tools/schemathesis"
    "$tools/schemathesis/bin/pip" install --quiet "schemathesis==4.32.*"
}

# It is no crate, so it must come from conda-forge or be installed already.
need_actionlint() {
    has actionlint || has micromamba || { say "Install actionlint, or micromamba, which fetches it." && return 1; }
    need_tool actionlint
}

need_cargo_fuzz() {
    has c++ || need_packages g++
    if ! has cargo-fuzz; then
        say "Building cargo-fuzz into $tools"
        cargo install cargo-fuzz --locked --debug --root "$tools"
    fi
}

# Takes a tool from conda-forge where micromamba is at hand, and else builds it.
need_tool() {
    has "$1" && return
    say "Installing $1 into $tools"
    local verb=create
    [[ -d $tools/conda/conda-meta ]] && verb=install
    { has micromamba && micromamba "$verb" -y -q -p "$tools/conda" -c conda-forge "$1"; } ||
        cargo install "$1" --locked --root "$tools"
}

need_test_tools() {
    if ! { cargo clippy --version && cargo fmt --version; } >/dev/null 2>&1; then
        say "Adding clippy and rustfmt"
        rustup component add clippy rustfmt
    fi
    need_browser
    need_packages bubblewrap xdotool libfaketime procps tmux fonts-wqy-microhei fonts-dejavu-core
    need_packages firefox-esr sway grim wtype wl-clipboard tinyproxy-bin x11-xkb-utils
    need_tool geckodriver
    need_wasm_bindgen
    need_agents
    need_wrangler
    need_github_description
    need_tool wasm-pack
    need_tool cargo-deny
    if [[ ! -x $tools/node_modules/.bin/tsc ]]; then
        has npm || need_packages npm
        say "Installing TypeScript into $tools, to check the page's scripts"
        npm install --silent --prefix "$tools" typescript@5
    fi
}
