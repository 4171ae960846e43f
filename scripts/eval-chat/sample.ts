// Made-up tools, and requests with the call that each should lead to. Written and labelled by a model.
import { qualifiedName } from "../../src/base/names.ts";

const text = { type: "string" };
const whole = { type: "integer" };
const date = { type: "string", format: "date" };
const oneOf = (...choices: string[]) => ({ type: "string", enum: choices });
const listOf = (items: object) => ({ type: "array", items });

/** A property whose name ends in `?` is optional. */
function tool(alias: string, name: string, description: string, fields: Record<string, object> = {}) {
  const properties = Object.fromEntries(Object.entries(fields).map(([key, schema]) => [key.replace("?", ""), schema]));
  const required = Object.keys(fields).filter((key) => !key.endsWith("?"));
  const inputSchema = { type: "object", properties, required, additionalProperties: false };
  return { name: qualifiedName(alias, name), alias, definition: { name, description, inputSchema } };
}

export const SAMPLE_TOOLS = [
  tool("tracker", "create_issue", "Opens an issue in a project.", {
    project: text,
    title: text,
    "priority?": oneOf("low", "normal", "high"),
  }),
  tool("tracker", "list_issues", "Lists a project's issues.", { project: text, "state?": oneOf("open", "closed") }),
  tool("tracker", "set_issue_state", "Closes or reopens an issue.", { number: whole, state: oneOf("open", "closed") }),
  tool("tracker", "add_comment", "Adds a comment to an issue.", { number: whole, body: text }),
  tool("tracker", "assign_issue", "Makes a user responsible for an issue.", { number: whole, user: text }),
  tool("tracker", "set_labels", "Replaces an issue's labels.", { number: whole, labels: listOf(text) }),
  tool("disk", "read_file", "Returns a file's text.", { path: text }),
  tool("disk", "write_file", "Creates or overwrites a file.", { path: text, content: text }),
  tool("disk", "move_file", "Moves or renames a file.", { from: text, to: text }),
  tool("disk", "delete_file", "Deletes a file.", { path: text }),
  tool("disk", "list_directory", "Lists a directory's entries.", { path: text, "recursive?": { type: "boolean" } }),
  tool("calendar", "list_events", "Lists the events on a day.", { day: date }),
  tool("calendar", "create_event", "Schedules an event.", {
    title: text,
    day: date,
    "minutes?": whole,
    "guests?": listOf(text),
  }),
  tool("calendar", "cancel_event", "Cancels an event.", { id: text }),
  tool("house", "set_temperature", "Sets a room's thermostat.", {
    room: text,
    celsius: { type: "number", minimum: 5, maximum: 30 },
  }),
  tool("house", "switch_light", "Switches a room's light.", { room: text, on: { type: "boolean" } }),
  tool("house", "get_forecast", "Gives the weather forecast.", {
    city: text,
    "days?": { ...whole, minimum: 1, maximum: 10 },
  }),
  tool("shop", "search_products", "Searches the catalogue.", { query: text, "max_price?": { type: "number" } }),
  tool("shop", "track_order", "Gives an order's delivery status.", { order_id: text }),
  tool("shop", "add_to_cart", "Puts products in the cart.", {
    items: listOf({ type: "object", properties: { sku: text, quantity: whole }, required: ["sku", "quantity"] }),
  }),
];

const wants = (request: string, name: string, args: object) => {
  const [server, tool] = name.split("__");
  return { request, server, tools: [tool], args };
};

/** `args` holds only what the request settles. Case does not count. */
export const SAMPLE_REQUESTS = [
  wants("urgent bug for the atlas project: checkout hangs", "tracker__create_issue", {
    project: "atlas",
    priority: "high",
  }),
  wants("what's been closed in atlas?", "tracker__list_issues", { project: "atlas", state: "closed" }),
  wants("issue 41 is back, open it again", "tracker__set_issue_state", { number: 41, state: "open" }),
  wants('say "on it" under #12', "tracker__add_comment", { number: 12, body: "on it" }),
  wants("hand #7 to mira", "tracker__assign_issue", { number: 7, user: "mira" }),
  wants("tag #3 with just ui and regression", "tracker__set_labels", { number: 3, labels: ["ui", "regression"] }),
  wants("what does /notes/todo.txt say?", "disk__read_file", { path: "/notes/todo.txt" }),
  wants('put "hello" in /tmp/a.txt', "disk__write_file", { path: "/tmp/a.txt", content: "hello" }),
  wants("/docs/draft.md should be called final.md", "disk__move_file", {
    from: "/docs/draft.md",
    to: "/docs/final.md",
  }),
  wants("get rid of /tmp/old.log", "disk__delete_file", { path: "/tmp/old.log" }),
  wants("show everything under /src, subfolders too", "disk__list_directory", { path: "/src", recursive: true }),
  wants("am I busy on 3 March 2031?", "calendar__list_events", { day: "2031-03-03" }),
  wants("book an hour and a half for the retro on 9 May 2031", "calendar__create_event", {
    day: "2031-05-09",
    minutes: 90,
  }),
  wants("call off meeting ev_88", "calendar__cancel_event", { id: "ev_88" }),
  wants("it's cold in the study, make it 21 and a half", "house__set_temperature", { room: "study", celsius: 21.5 }),
  wants("lights out in the kitchen", "house__switch_light", { room: "kitchen", on: false }),
  wants("will it rain in Porto over the next three days?", "house__get_forecast", { city: "Porto", days: 3 }),
  wants("any kettles for under 40?", "shop__search_products", { max_price: 40 }),
  wants("where's my parcel? order A-1009", "shop__track_order", { order_id: "A-1009" }),
  wants("I'll take two of K-17", "shop__add_to_cart", { items: [{ sku: "K-17", quantity: 2 }] }),
  ...["thanks, that's all", "what's the capital of Peru?"].map((request) => ({ request, server: "", tools: [] })),
];
