//! Writes a made-up month of Claude Code's transcripts, and says what they add up to.
//!
//! The words follow Zipf's law, as real ones do, since an index's size and speed depend on that.

use std::fs;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use autopilot_protocol::Timestamp;
use autopilot_protocol::usage::Tokens;
use fastrand::Rng;
use serde_json::{Value, json};

const SYLLABLES: [&str; 26] = [
    "ab", "al", "be", "ca", "da", "do", "el", "es", "fi", "go", "im", "ka", "li", "lo", "ma", "ne", "on",
    "pe", "ra", "ro", "sa", "so", "te", "tu", "um", "va",
];
const VOCABULARY: usize = 30_000;
const PROJECTS: usize = 12;
const HOUR: i64 = 3_600_000;
/// Each with its makers' list price for a million tokens of input. Output costs five times as much, a read of the
/// cache a tenth, and a write to it a quarter more.
const MODELS: [(&str, f64); 3] = [
    ("claude-sonnet-4-5-20250929", 3.0),
    ("claude-opus-4-5-20251101", 5.0),
    ("claude-haiku-4-5-20251001", 1.0),
];

/// How long the sessions are.
#[derive(Clone, Debug)]
pub struct Shape {
    pub turns: RangeInclusive<usize>,
    pub calls_per_turn: RangeInclusive<usize>,
}

impl Shape {
    /// About half a megabyte each.
    pub const USUAL: Self = Self { turns: 2..=10, calls_per_turn: 2..=14 };
    pub const BRIEF: Self = Self { turns: 1..=1, calls_per_turn: 1..=1 };
}

#[derive(Debug, Default)]
pub struct History {
    /// The replies in file `n` hold the word `marker{n}z` once.
    pub files: Vec<PathBuf>,
    pub bytes: u64,
    pub tokens: Tokens,
    pub list_price_usd: f64,
    /// The most frequent first.
    pub words: Vec<String>,
}

struct Writer {
    random: Rng,
    /// The running sum of the words' weights.
    weights: Vec<f64>,
    history: History,
}

/// One session as it is being written.
struct Transcript {
    id: String,
    folder: String,
    model: (&'static str, f64),
    at: Timestamp,
    last_line: Option<String>,
    text: String,
}

/// Session `n` is of the folder `/home/dev/project-{n % 12}`.
pub fn write(home: &Path, sessions: usize, shape: &Shape) -> History {
    let mut random = Rng::with_seed(1);
    let mut word = || (0..random.usize(1..=4)).map(|_| SYLLABLES[random.usize(..SYLLABLES.len())]).collect();
    let words = (0..VOCABULARY).map(|_| word()).collect();
    let add = |sum: &mut f64, rank| {
        *sum += 1.0 / rank as f64;
        Some(*sum)
    };
    let weights = (1..=VOCABULARY).scan(0.0, add).collect();
    let mut writer = Writer { random, weights, history: History { words, ..History::default() } };
    for number in 0..sessions {
        let Transcript { id, folder, text, .. } = writer.session(number, shape);
        let file = home.join(".claude/projects").join(folder.replace('/', "-")).join(format!("{id}.jsonl"));
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(&file, &text).unwrap();
        writer.history.bytes += text.len() as u64;
        writer.history.files.push(file);
    }
    writer.history
}

impl Writer {
    fn session(&mut self, number: usize, shape: &Shape) -> Transcript {
        let mut session = Transcript {
            id: self.uuid(),
            folder: format!("/home/dev/project-{}", number % PROJECTS),
            model: MODELS[self.random.usize(..MODELS.len())],
            at: Timestamp::now().shifted(-self.random.i64(6 * HOUR..720 * HOUR)),
            last_line: None,
            text: String::new(),
        };
        for turn in 0..self.random.usize(shape.turns.clone()) {
            let prompt = self.prose(8..=60);
            self.add(&mut session, "user", json!({"content": prompt}), &json!({}));
            for _ in 0..self.random.usize(shape.calls_per_turn.clone()) {
                self.call(&mut session);
            }
            let marker = if turn == 0 { format!(" See marker{number}z.") } else { String::new() };
            let text = self.prose(40..=200) + &marker;
            self.reply(&mut session, &[json!({"type": "text", "text": text})], "end_turn");
        }
        session
    }

    /// As in a real transcript, a result is there twice: for the model, and for the terminal.
    fn call(&mut self, session: &mut Transcript) {
        let path = format!("{}/src/{}.rs", session.folder, self.history.words[self.random.usize(..200)]);
        let (name, input, output, details) = match self.random.u8(..100) {
            ..45 => {
                let text = self.code(20..=300);
                let details = json!({"type": "text", "file": {"filePath": path, "content": text}});
                ("Read", json!({"file_path": path}), text, details)
            }
            45..70 => {
                let (old, new) = (self.code(3..=3), self.code(5..=5));
                let signed =
                    |sign, text: &str| text.lines().map(|line| format!("{sign}{line}")).collect::<Vec<_>>();
                let lines = [signed('-', &old), signed('+', &new)].concat();
                let hunk =
                    json!({"oldStart": 10, "oldLines": 3, "newStart": 10, "newLines": 5, "lines": lines});
                let input = json!({"file_path": path, "old_string": old, "new_string": new});
                ("Edit", input, "Updated.".to_owned(), json!({"filePath": path, "structuredPatch": [hunk]}))
            }
            70.. => {
                let count = self.random.usize(5..=150);
                let text: String =
                    (0..count).map(|_| format!("test {}::{} ... ok\n", self.word(), self.word())).collect();
                let details = json!({"stdout": text, "stderr": "", "interrupted": false});
                ("Bash", json!({"command": format!("cargo test {}", self.word())}), text, details)
            }
        };
        let id = format!("toolu_{:032x}", self.random.u128(..));
        let blocks = [
            json!({"type": "text", "text": self.prose(15..=15)}),
            json!({"type": "tool_use", "id": id, "name": name, "input": input}),
        ];
        self.reply(session, &blocks, "tool_use");
        let result = json!({"content": [{"type": "tool_result", "tool_use_id": id, "content": output}]});
        self.add(session, "user", result, &json!({"toolUseResult": details}));
    }

    /// Each block has a line, and each line repeats the reply's tokens.
    fn reply(&mut self, session: &mut Transcript, blocks: &[Value], stop_reason: &str) {
        let tokens = Tokens {
            input: self.random.u64(3..=90),
            output: self.random.u64(40..=900),
            cache_read: self.random.u64(10_000..=150_000),
            cache_write: self.random.u64(..=4_000),
        };
        let Tokens { input, output, cache_read, cache_write } = tokens;
        let (model, price) = session.model;
        let weighted =
            input as f64 + 5.0 * output as f64 + 0.1 * cache_read as f64 + 1.25 * cache_write as f64;
        self.history.tokens += tokens;
        self.history.list_price_usd += weighted * price / 1e6;
        let usage = json!({
            "input_tokens": input, "cache_creation_input_tokens": cache_write,
            "cache_read_input_tokens": cache_read, "output_tokens": output,
        });
        let id = format!("{:032x}", self.random.u128(..));
        for block in blocks {
            let message = json!({
                "id": format!("msg_{id}"), "type": "message", "model": model, "content": [block],
                "stop_reason": stop_reason, "usage": usage,
            });
            self.add(session, "assistant", message, &json!({"requestId": format!("req_{id}")}));
        }
    }

    fn add(&mut self, session: &mut Transcript, role: &str, mut message: Value, more: &Value) {
        session.at = session.at.shifted(self.random.i64(200..=9_000));
        message["role"] = role.into();
        let id = self.uuid();
        let mut line = json!({
            "parentUuid": session.last_line, "isSidechain": false, "type": role, "message": message, "uuid": id,
            "userType": "external", "cwd": session.folder, "timestamp": session.at, "sessionId": session.id,
            "version": "2.1.358", "gitBranch": "main",
        });
        line.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
        session.text += &format!("{line}\n");
        session.last_line = Some(id);
    }

    fn uuid(&mut self) -> String {
        let hex = format!("{:032x}", self.random.u128(..));
        format!("{}-{}-4{}-8{}-{}", &hex[..8], &hex[8..12], &hex[13..16], &hex[17..20], &hex[20..])
    }

    fn word(&mut self) -> String {
        let point = self.random.f64() * self.weights[VOCABULARY - 1];
        self.history.words[self.weights.partition_point(|sum| *sum < point)].clone()
    }

    fn prose(&mut self, words: RangeInclusive<usize>) -> String {
        (0..self.random.usize(words)).map(|_| self.word()).collect::<Vec<_>>().join(" ") + "."
    }

    fn code(&mut self, lines: RangeInclusive<usize>) -> String {
        let count = self.random.usize(lines);
        let mut line = || {
            let [first, second, value, method, argument] = std::array::from_fn(|_| self.word());
            format!("    let {first}_{second} = {value}.{method}({argument});\n")
        };
        (0..count).map(|_| line()).collect()
    }
}
