// An ACP agent that answers at once, for tests that are about git and not about agents.
const send = (message) => console.log(JSON.stringify({ jsonrpc: "2.0", ...message }));
const update = (update) => send({ method: "session/update", params: { sessionId: "one", update } });
const availableModels = [
  { modelId: "big", name: "Big" },
  { modelId: "small", name: "Small" },
];
let model = "big";
let hanging;

require("readline")
  .createInterface({ input: process.stdin })
  .on("line", (line) => {
    const { id, method, params } = JSON.parse(line);
    const models = { currentModelId: model, availableModels };
    if (method === "initialize") {
      send({ id, result: { protocolVersion: 1, agentCapabilities: { loadSession: true } } });
    } else if (method === "session/new" || method === "session/load") {
      send({ id, result: { sessionId: params.sessionId ?? `session-${process.pid}`, models } });
    } else if (method === "session/set_model") {
      model = params.modelId;
      send({ id, result: {} });
    } else if (method === "session/cancel") {
      send({ id: hanging, result: { stopReason: "cancelled" } });
    } else if (method === "session/prompt") {
      const first = params.prompt[0].text;
      update({ sessionUpdate: "session_info_update", title: `${first.slice(0, 60)}!` });
      const text = `${model} on port ${process.env.AUTOPILOT_PORT} in process ${process.pid}`;
      update({ sessionUpdate: "agent_message_chunk", content: { type: "text", text } });
      const texts = params.prompt.flatMap((block) => block.text ?? []);
      if (first.startsWith("Note from Autopilot")) {
        update({ sessionUpdate: "agent_message_chunk", content: { type: "text", text: `\n\nI was told: ${first}` } });
      }
      if (texts.at(-1) === "Hang") hanging = id;
      else send({ id, result: { stopReason: "end_turn" } });
    }
  });
