//! What must hold for any bytes. Each function is a fuzz target, and the tests replay `findings` through them.

#[path = "../crates/net/src/sse.rs"]
mod event_stream;
#[path = "../crates/explore/src/repository_file.rs"]
mod repository_file;
#[path = "../crates/hub-core/src/search"]
#[expect(dead_code, reason = "only queries and snippets are checked")]
mod search {
    mod query;
    mod snippet;
    mod words;

    /// Nothing that is typed becomes syntax, and a snippet's marks lie in order on whole characters.
    pub(super) fn check(typed: &str, passage: &str) {
        let query = query::Query::parse(typed);
        for expression in query.expressions() {
            let mut syntax =
                expression.split('"').step_by(2).flat_map(|between| between.split([' ', '(', ')']));
            assert!(syntax.all(|word| ["", "*", "AND", "OR"].contains(&word)), "{expression}");
        }
        let found = snippet::around(passage, &query);
        assert!(found.marks.iter().all(|mark| found.text.get(mark.clone()).is_some()));
        assert!(found.marks.is_sorted_by(|one, next| one.end <= next.start));
    }
}

use autopilot_agents::install::{Edit, HookOwner, Installation};
use autopilot_agents::{acp, programs, relay};
use autopilot_backends::{supervisor, worker};
use autopilot_domain::bulk::{self, Bulk};
use autopilot_domain::mask::Mask;
use autopilot_domain::post::{parse_call, parse_event, parse_message};
use autopilot_domain::status::assess;
use autopilot_domain::update::fit;
use autopilot_domain::{patch, raw_json};
use autopilot_model::call::{Disclosure, exact};
use autopilot_model::code::Code;
use autopilot_model::conversation::Conversation;
use autopilot_model::markdown::{Base, Document};
use autopilot_model::thread::Body;
use autopilot_protocol::Timestamp;
use autopilot_protocol::approval::Approval;
use autopilot_protocol::op::ThreadOp;
use autopilot_protocol::publish;
use autopilot_protocol::recording::Masking;
use autopilot_protocol::room::Frame;
use autopilot_protocol::rule::{Effect, Rule};
use autopilot_text::{plain, redact};
use futures::executor::block_on;
use futures::{StreamExt, stream};
use serde_json::{Map, Value, json};

/// Applies `ops`, and opens every entry as a view would.
fn show(ops: Vec<ThreadOp>) {
    let mut conversation = Conversation::default();
    conversation.extend(ops);
    let keys: Vec<_> = conversation.thread.entries().iter().map(|entry| entry.key).collect();
    for key in keys {
        conversation.thread.disclose(key, Disclosure::Whole);
    }
    for entry in conversation.thread.entries() {
        match &entry.body {
            Body::Said(said) => _ = said.document(),
            Body::Call(call) => _ = (call.body(), call.preview(), call.duration()),
        }
    }
    conversation.state.agents.values().for_each(|agent| _ = assess(agent, Timestamp(1 << 41)));
}

/// Every line goes to every dialect's decoder, and so does what a recording wraps in it.
pub fn decoders(bytes: &[u8]) {
    let mut acp = acp::Decoder::new("fuzz", true);
    let mut relay = relay::Decoder::new("fuzz");
    let hooks = programs::ALL.iter().filter_map(|program| program.hooks());
    let mut sessions: Vec<_> = hooks.map(|hooks| hooks.decoder(&Map::new())).collect();
    let histories = programs::ALL.iter().filter_map(|program| program.history());
    let mut transcripts: Vec<_> = histories.map(|history| history.decoder()).collect();
    let mut supervisor = supervisor::Decoder::default();
    let mut worker = worker::Decoder::default();
    let mut ops = Vec::new();
    for line in bytes.split(|byte| *byte == b'\n') {
        let _ = (parse_call(line), parse_event(line), parse_message(line));
        let _ = serde_json::from_slice::<publish::Up>(line);
        let Ok(outer) = serde_json::from_slice::<Value>(line) else { continue };
        let data = outer["data"].as_str().unwrap_or_default();
        ops.extend(supervisor.event(outer["event"].as_str().unwrap_or_default(), outer["t"].as_u64(), data));
        let inner = outer
            .as_object()
            .into_iter()
            .flat_map(|fields| fields.values())
            .filter(|field| field.is_object())
            .cloned();
        for value in inner.chain(serde_json::from_str(data)).chain([outer.clone()]) {
            let mut updates =
                [acp.sent(&value, Timestamp(0)), acp.received(&value), relay.frame(&value)].concat();
            for session in &mut sessions {
                updates.extend(session.on_hook(&value, Some("a")));
            }
            for transcript in &mut transcripts {
                updates.extend(transcript.on_line(&value).unwrap_or_default().updates);
            }
            updates.iter_mut().for_each(Mask::mask);
            updates.iter_mut().for_each(fit);
            if let Some(Frame::Record(record)) = Frame::from_json(&value) {
                ops.extend(autopilot_domain::thread::ops(&record, true));
            }
            ops.extend(worker.frame(value, Timestamp(0)).ops);
        }
    }
    show(ops);
}

/// JSON that is taken apart as text comes together again, and a body of very many values is split into JSON.
pub fn posts(bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes);
    let _ = (bulk::read_record(&text), bulk::read_tunnel_frame(&text));
    let value = serde_json::from_str::<Value>(&text).ok();
    let mut copy = String::new();
    let rewritten = raw_json::rewrite(&text, &mut copy, &mut |_, child, out| {
        out.push_str(child);
        Ok(())
    });
    if value.as_ref().is_some_and(|value| value.is_object() || value.is_array()) {
        assert_eq!(rewritten.ok().and_then(|()| serde_json::from_str(&copy).ok()), value);
    }
    let body = format!(r#"{{"input": {text}, "result": [{text}{}]}}"#, ",0".repeat(bulk::VALUE_LIMIT));
    if let Ok((lean, bulk)) = Bulk::split(body.as_bytes())
        && value.is_some()
    {
        let lean = str::from_utf8(&lean).expect("it is made of text");
        let restored = bulk.restore_in(format!(r#"{{"call": {lean}}}"#)).expect("the lean body is JSON");
        serde_json::from_str::<serde::de::IgnoredAny>(&restored).expect("the whole body is JSON");
    }
}

/// Whatever an agent's settings hold, hooks that were installed in them are found, and can be taken out again.
pub fn settings(bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes);
    let command = ["/opt/my autopilot".to_owned(), "hook".to_owned()];
    let owner = |words: &[String]| match words {
        [program, ..] if program == "/opt/my autopilot" => HookOwner::Autopilot,
        _ => HookOwner::User,
    };
    for hooks in programs::ALL.iter().filter_map(|program| program.hooks()) {
        let editor = hooks.installer().editor();
        let Ok(Edit::Write(installed)) = editor.install(&text, &command, owner) else { continue };
        assert_eq!(editor.inspect(&installed, owner), Ok(Installation::Complete));
        if let Edit::Write(rest) =
            editor.uninstall(&installed, owner).expect("what was installed can be read")
        {
            assert_eq!(editor.inspect(&rest, owner), Ok(Installation::Absent));
        }
    }
}

/// A file reads the same with a byte-order mark and CRLF.
pub fn recording(bytes: &[u8]) {
    let read = |bytes: &[u8]| {
        autopilot_backends::recording::read(bytes, Masking::On).map(|recording| recording.threads).ok()
    };
    let threads = read(bytes);
    if let Some(text) = str::from_utf8(bytes).ok().filter(|text| !text.starts_with('\u{feff}')) {
        assert_eq!(threads, read(format!("\u{feff}{}", text.replace('\n', "\r\n")).as_bytes()));
    }
    threads.into_iter().flatten().for_each(|thread| show(thread.ops));
}

/// Where the network cuts a stream changes nothing.
pub fn sse(bytes: &[u8]) {
    let read = |piece| {
        block_on(event_stream::events(stream::iter(bytes.chunks(piece).map(Ok::<_, ()>))).collect::<Vec<_>>())
    };
    assert_eq!(read(bytes.len().max(1)), read(1 + bytes.len() % 7));
}

/// Streamed or whole, no row holds an escape.
pub fn markdown(bytes: &[u8]) {
    let source = String::from_utf8_lossy(bytes);
    let mut streamed = Document::default();
    (1..=8)
        .for_each(|eighth| streamed.grow(&source[..source.floor_char_boundary(source.len() * eighth / 8)]));
    for document in [
        streamed,
        Document::parse(&source),
        Document::parse_file(&source, Some(Base { folder: "docs", at: None })),
    ] {
        assert!(document.blocks().flat_map(|block| block.parts()).all(|part| !part.contains('\u{1b}')));
    }
}

/// Nothing that is printed can drive a terminal, colours lie on whole characters, and a mask hides no command.
pub fn terminal(bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes);
    let is_harmless =
        |text: &str| !text.contains(|letter: char| letter.is_control() && !matches!(letter, '\n' | '\t'));
    let (shown, styles) = plain::styled(&text);
    assert!(is_harmless(&plain::plain(&text)));
    assert!(is_harmless(&shown));
    assert!(is_harmless(&exact::show(&text).text));
    assert!(styles.iter().all(|(bytes, _)| shown.get(bytes.clone()).is_some()));
    for row in Code::new(&text, ["", "rust", "sh", "json"][bytes.len() % 4]).rows() {
        assert!(row.inks().iter().all(|(bytes, _)| row.text().get(bytes.clone()).is_some()));
    }
    let operators = |text: &str| text.matches([';', '&', '|']).count();
    assert_eq!(operators(&redact::redact(&text)), operators(&text));
}

/// A rule for `cargo test` allows no line that says more, and what is proposed for a line is a valid rule.
pub fn rules(bytes: &[u8]) {
    let line = String::from_utf8_lossy(bytes);
    let top = std::env::temp_dir().join("autopilot-fuzz");
    let folder = top.join("shop").to_string_lossy().into_owned();
    let data_folder = top.join("data");
    std::fs::create_dir_all(&folder)
        .and_then(|()| std::fs::create_dir_all(&data_folder))
        .expect("a folder to work in");
    for (tool, input, pattern) in
        [("Bash", json!({"command": line}), "cargo test"), ("Write", json!({"file_path": line}), "**")]
    {
        let request = Approval { input, folder: Some(folder.clone()), ..Approval::default() };
        let case = autopilot_rules::Case {
            tool,
            request: &request,
            repository: &folder,
            is_local: true,
            data_folder: &data_folder,
        };
        let rule = Rule {
            effect: Effect::Allow,
            tool: tool.to_owned(),
            pattern: pattern.to_owned(),
            repository: folder.clone(),
        };
        let is_allowed = case.judge(&[rule]).is_some();
        if is_allowed && tool == "Bash" {
            let code: String = line.lines().map(|line| line.split('#').next().unwrap_or_default()).collect();
            let rest =
                code.replace([' ', '\t', '\'', '"', '\\', ';'], "").replace("&&", "").replace("||", "");
            assert_eq!(rest.replace("cargotest", ""), "");
        } else if is_allowed {
            assert!(line.split('/').all(|part| ![".git", ".claude", ".."].contains(&part)));
        }
        for rule in case.propose(&[]).unwrap_or_default() {
            autopilot_rules::check(&rule).expect("a proposal can be saved");
        }
    }
}

/// A patch from git or GitHub gives no more lines than it has, and none of them holds a line feed.
pub fn patches(bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes);
    let lines: Vec<_> = patch::hunks(&text).into_iter().flat_map(|hunk| hunk.lines).collect();
    assert!(lines.len() <= text.matches('\n').count());
    assert!(lines.iter().all(|line| !line.text.contains('\n')));
}

/// The first line is a search, and the rest is a passage that it found.
pub fn queries(bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes);
    let (typed, passage) = text.split_once('\n').unwrap_or((&text, &text));
    search::check(typed, passage);
}

/// `.autopilot.toml` names the same commands with CRLF.
pub fn repository(bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes).replace('\r', "");
    let read = |text: &str| {
        let lists = repository_file::Fields::parse(text)
            .map(|file| (file.setup.into_script(), file.copy.into_list()));
        (lists, repository_file::check_script(text))
    };
    assert_eq!(read(&text), read(&text.replace('\n', "\r\n")));
}
