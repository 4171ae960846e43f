// The least that a page can do: fetch, parse, and paint one screenful. It checks nothing and keeps nothing.
const add = (tag, props) => document.body.appendChild(Object.assign(document.createElement(tag), props));
const address = add("input", { id: "address" });
const filter = add("input", { id: "filter", oninput: () => show() });
const message = add("input", { id: "message" });
const headers = { "content-type": "application/json", accept: "application/json, text/event-stream" };
let tools = [];
let lastId = 0;

async function send(method, params) {
  const id = method.startsWith("notifications/") ? undefined : ++lastId;
  const response = await fetch(address.value, {
    method: "POST",
    headers,
    body: JSON.stringify({ jsonrpc: "2.0", id, method, params }),
  });
  if (method === "initialize") headers["mcp-session-id"] = response.headers.get("mcp-session-id");
  const text = await response.text();
  return id && JSON.parse(text.slice(text.indexOf("{"))).result;
}

function show() {
  const matches = tools.filter(
    ({ name, description }) => name.includes(filter.value) || description.includes(filter.value),
  );
  list.replaceChildren(
    ...matches.slice(0, 30).map(({ name }) => Object.assign(document.createElement("li"), { textContent: name })),
  );
}

async function connect() {
  await send("initialize", {
    protocolVersion: "2025-11-25",
    capabilities: {},
    clientInfo: { name: "floor", version: "1" },
  });
  await send("notifications/initialized");
  ({ tools } = await send("tools/list"));
  show();
}

async function run() {
  const { content } = await send("tools/call", { name: runButton.value, arguments: { message: message.value } });
  const [{ text }] = content;
  if (text.startsWith("{")) JSON.parse(text);
  output.textContent = text.slice(0, 4000);
}

add("button", { id: "connect", textContent: "Connect", onclick: connect });
const runButton = add("button", { id: "run", textContent: "Run", onclick: run });
const output = add("pre");
const list = add("ul");
Object.assign(window, { send, allTools: () => tools });
