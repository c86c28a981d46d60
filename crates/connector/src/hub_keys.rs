//! Keeps a hub's keys from the processes that are started here.

use tokio::process::Command;

const VARIABLES: [&str; 2] = ["AUTOPILOT_KEY", "AUTOPILOT_TUNNEL_URL"];

pub fn withhold(command: &mut Command) {
    for (name, value) in std::env::vars_os() {
        if VARIABLES.iter().any(|secret| name == *secret) || holds_key(&value.to_string_lossy()) {
            command.env_remove(name);
        }
    }
}

fn holds_key(text: &str) -> bool {
    const DIGITS: usize = 32;
    text.split("apk_").skip(1).any(|rest| rest.bytes().take_while(u8::is_ascii_hexdigit).count() >= DIGITS)
}

#[cfg(test)]
mod tests {
    use super::holds_key;

    #[test]
    fn a_folder_that_starts_like_a_key_is_none() {
        assert!(holds_key(&format!("Bearer apk_{}", "0a".repeat(16))));
        assert!(!holds_key("/home/ada/apk_tools/bin:/usr/bin"));
    }
}
