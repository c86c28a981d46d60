//! Draws secrets at run time, so that the repository holds nothing that looks like one.

use fastrand::Rng;

const LOWER: &str = "abcdefghijklmnopqrstuvwxyz";
const UPPER: &str = "ABCDEFGHIJKLMNOPQRSTUVWXYZ";
const DIGITS: &str = "0123456789";
const HEX: &str = "0123456789abcdef";
const WORDS: [&str; 8] = ["correct", "horse", "battery", "staple", "purple", "monkey", "winter", "garden"];

pub(crate) struct Maker(pub(crate) Rng);

impl Maker {
    pub(crate) fn make(&mut self, kind: &str) -> String {
        let armour =
            |edge: &str, what: &str| format!("-----{edge} {}-----", what.replace('*', "PRIVATE KEY"));
        match kind {
            "word" => [self.word(), self.word()].concat(),
            "phrase" => [self.word(), self.word(), self.word()].join(" "),
            "boast" => format!("super-{}-key", "secret"),
            "label" => format!("{}_{}", self.word(), "password"),
            "short" => format!("{}{}", self.word(), self.0.u8(..10)),
            "mixed" => format!("{}{}", self.word(), self.0.u16(100..9999)),
            "signs" => format!("P@{}$$w0rd!#{}", self.word(), self.0.u8(..)),
            "at sign" => format!("{}@{}", self.word(), self.0.u8(..)),
            "digits" => self.0.u32(100_000..).to_string(),
            "random" => self.alphanumeric(32),
            "hex" => self.draw(HEX, 40),
            "uuid" => [8, 4, 4, 4, 12].map(|length| self.draw(HEX, length)).join("-"),
            "base64" => self.base64(43) + "=",
            "line" => self.base64(64),
            "tail" => self.base64(10) + "==",
            "aws" => format!("AKIA{}", self.draw(UPPER, 16)),
            "github" => format!("ghp_{}", self.alphanumeric(36)),
            "gitlab" => format!("glpat-{}", self.alphanumeric(20)),
            "npm" => format!("npm_{}", self.alphanumeric(36)),
            "openai" => format!("sk-proj-{}", self.alphanumeric(48)),
            "anthropic" => format!("sk-ant-api03-{}", self.alphanumeric(90)),
            "slack" => format!("xoxb-{}-{}", self.draw(DIGITS, 12), self.alphanumeric(24)),
            "stripe" => format!("sk_live_{}", self.alphanumeric(24)),
            "google" => format!("AIza{}", self.alphanumeric(35)),
            "hub" => format!("apk_{}", self.draw(HEX, 32)),
            "jwt" => format!("eyJ{}", [17, 60, 43].map(|length| self.alphanumeric(length)).join(".")),
            "vector" => self.draw(HEX, 32).to_uppercase(),
            "begin" => armour("BEGIN", "*"),
            "end" => armour("END", "*"),
            "begin rsa" => armour("BEGIN", "RSA *"),
            "end rsa" => armour("END", "RSA *"),
            "begin pgp" => armour("BEGIN", "PGP * BLOCK"),
            "end pgp" => armour("END", "PGP * BLOCK"),
            "bold" => "\x1b[1;34m".to_owned(),
            "reset" => "\x1b[0m".to_owned(),
            "nothing" => String::new(),
            _ => panic!("there is no kind {kind:?}"),
        }
    }

    fn word(&mut self) -> &'static str {
        WORDS[self.0.usize(..WORDS.len())]
    }

    fn alphanumeric(&mut self, length: usize) -> String {
        self.draw(&[LOWER, UPPER, DIGITS].concat(), length)
    }

    fn base64(&mut self, length: usize) -> String {
        self.draw(&[LOWER, UPPER, DIGITS, "+/"].concat(), length)
    }

    fn draw(&mut self, alphabet: &str, length: usize) -> String {
        (0..length).map(|_| char::from(alphabet.as_bytes()[self.0.usize(..alphabet.len())])).collect()
    }
}
