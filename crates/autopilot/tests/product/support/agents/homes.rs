//! Each program's settings and variables: a model on loopback, no telemetry, no updates, and asking first.

use std::path::Path;

use serde_json::{Value, json};

use super::{DUMMY_KEY, Program, codex_daemon, installation};
use crate::support::User;

/// A user who has the tests' own programs on the `PATH`.
pub(super) fn new_user() -> User {
    let path = format!("{0}/node/bin:{0}/node_modules/.bin:/usr/bin:/bin", installation().display());
    User::new().with("PATH", path)
}

pub(super) fn set_up(program: Program, user: User, url: &str) -> User {
    match program {
        Program::Claude => claude(user, url),
        Program::Codex => codex(user, url),
        Program::Gemini => gemini(user, url),
        Program::Opencode => opencode(user, url),
    }
}

pub(super) fn signed_out_claude(user: User, url: &str) -> User {
    let temporary = user.path("tmp").display().to_string();
    user.with("ANTHROPIC_BASE_URL", url)
        .with("CLAUDE_CODE_TMPDIR", temporary)
        .with("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1")
        .with("CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL", "1")
}

fn claude(user: User, url: &str) -> User {
    let state = json!({
        "hasCompletedOnboarding": true,
        "hasSeenAutoDefaultNudge": true,
        "customApiKeyResponses": {"approved": [DUMMY_KEY[DUMMY_KEY.len() - 20..]]},
    });
    save(&user, ".claude.json", &state.to_string());
    let [model, _] = Program::Claude.models();
    let settings = json!({"model": model, "permissions": {"defaultMode": "default"}});
    save(&user, ".claude/settings.json", &settings.to_string());
    signed_out_claude(user, url)
        .with("ANTHROPIC_API_KEY", DUMMY_KEY)
        .with("CLAUDE_CODE_ENABLE_TODO_TOOLS", "1")
}

/// Its own question is not safe to answer with keys: it starts on the answer that exits.
pub(super) fn let_claude_trust(user: &User, folder: &Path) {
    let mut state: Value =
        serde_json::from_slice(&std::fs::read(user.path(".claude.json")).unwrap()).unwrap();
    state["projects"][folder.to_str().unwrap()]["hasTrustDialogAccepted"] = json!(true);
    save(user, ".claude.json", &state.to_string());
}

fn codex(user: User, url: &str) -> User {
    let [model, successor] = Program::Codex.models();
    let settings = format!(
        r#"model = "{model}"
model_provider = "mock"
approval_policy = "on-request"
sandbox_mode = "read-only"
check_for_update_on_startup = false
web_search = "disabled"
analytics.enabled = false
otel.metrics_exporter = "none"
tools.update_plan.enabled = true

[model_providers.mock]
name = "mock"
base_url = "{url}/v1"
wire_api = "responses"
env_key = "MOCK_KEY"

[features]
plugins = false
apps = false
remote_plugin = false
api_key_model_discovery = false

[notice.model_migrations]
"{model}" = "{successor}"
"#
    );
    save(&user, ".codex/config.toml", &settings);
    codex_daemon::install(&user);
    user.with("MOCK_KEY", DUMMY_KEY).with("NO_BROWSER", "1")
}

fn gemini(user: User, url: &str) -> User {
    let [model, _] = Program::Gemini.models();
    let settings = json!({
        "general": {"enableAutoUpdate": false, "enableAutoUpdateNotification": false},
        "privacy": {"usageStatisticsEnabled": false},
        "security": {"auth": {"selectedType": "gemini-api-key"}},
        "model": {"name": model},
        "tools": {"useRipgrep": false},
    });
    save(&user, ".gemini/settings.json", &settings.to_string());
    user.with("GEMINI_API_KEY", DUMMY_KEY)
        .with("GOOGLE_GEMINI_BASE_URL", url)
        .with("GEMINI_CLI_TRUST_WORKSPACE", "true")
        .with("GEMINI_CLI_NO_RELAUNCH", "true")
}

fn opencode(user: User, url: &str) -> User {
    let [first, second] = Program::Opencode.models();
    let model = json!({
        "cost": {"input": 3, "output": 15},
        "limit": {"context": 200_000, "output": 8000},
        "modalities": {"input": ["text", "image"], "output": ["text"]},
        "variants": {"low": {"reasoningEffort": "low"}, "high": {"reasoningEffort": "high"}},
    });
    let provider = json!({
        "npm": "@ai-sdk/openai-compatible",
        "options": {"baseURL": format!("{url}/v1"), "apiKey": DUMMY_KEY},
        "models": {first: model, second: model},
    });
    let settings = json!({
        "model": format!("mock/{first}"),
        "enabled_providers": ["mock"],
        "permission": {"edit": "ask", "bash": "ask"},
        "provider": {"mock": provider},
    });
    save(&user, ".config/opencode/opencode.json", &settings.to_string());
    // It unpacks its native libraries into the temporary folder, and leaves them there.
    std::fs::create_dir_all(user.path("tmp")).unwrap();
    let temporary = user.path("tmp").display().to_string();
    user.with("TMPDIR", temporary)
        .with("OPENCODE_DISABLE_AUTOUPDATE", "1")
        .with("OPENCODE_DISABLE_MODELS_FETCH", "1")
        .with("OPENCODE_DISABLE_LSP_DOWNLOAD", "1")
        .with("OPENCODE_DISABLE_DEFAULT_PLUGINS", "1")
        .with("OPENCODE_DISABLE_CLAUDE_CODE", "1")
        .with("npm_config_offline", "true")
}

pub(super) fn save(user: &User, name: &str, content: &str) {
    let path = user.path(name);
    std::fs::create_dir_all(path.parent().unwrap()).unwrap();
    std::fs::write(path, content).unwrap();
}
