//! However the network cuts a stream, it decodes the same.

use std::convert::Infallible;

use autopilot_backends::supervisor::Decoder;
use autopilot_protocol::op::ThreadOp;
use futures::executor::block_on_stream;
use proptest::test_runner::{Config, RngSeed};
use sse_stream::SseByteStream;

const STREAM: &str = "event: connected\r\ndata: {\"run_id\": 1}\r\n\r\n: ping\r\n\r\n\
    event: supervisor_token\r\ndata: {\"payload\": {\"token\": \"晴れ 👩🏽‍💻\"}}\r\n\r\n\
    event: from_the_future\r\ndata: {\"cut\r\n\r\n\
    id: 7\r\nevent: supervisor_tool_started\r\ndata: {\"payload\": {\"tool_call_id\": \"é\"}}\r\n\r\n";

fn decode(mut cuts: Vec<usize>) -> (Vec<ThreadOp>, usize) {
    cuts.extend([0, STREAM.len()]);
    cuts.sort_unstable();
    let chunks = cuts.windows(2).map(|cut| Ok::<_, Infallible>(&STREAM.as_bytes()[cut[0]..cut[1]]));
    let mut decoder = Decoder::default();
    let events = block_on_stream(Box::pin(SseByteStream::new(futures::stream::iter(chunks)))).flatten();
    let ops =
        events.filter_map(|event| Some(decoder.event(&event.event?, None, &event.data?))).flatten().collect();
    (ops, decoder.skipped)
}

#[test]
fn a_cut_at_each_single_byte_changes_nothing() {
    let whole = decode(Vec::new());
    assert_eq!((whole.0.len(), whole.1), (2, 1));
    (0..STREAM.len()).for_each(|cut| assert_eq!(decode(vec![cut]), whole, "{cut}"));
}

proptest::proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn nor_do_any_number_of_cuts(cuts in proptest::collection::vec(0..STREAM.len(), 0..200)) {
        assert_eq!(decode(cuts), decode(Vec::new()));
    }
}
