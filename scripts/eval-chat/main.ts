import { parseArgs } from "node:util";
import { messageOf } from "../../src/base/errors.ts";
import { readAddress, readWindow } from "../../src/chat/endpoint/http.ts";
import { endpointModel } from "../../src/chat/endpoint/model.ts";
import { readCatalogs } from "./catalogs.ts";
import { scoreInBrowser } from "./in-browser.ts";
import { FIRST_PROMPTS, recall, WINDOW } from "./recall.ts";
import labelled from "./requests.json" with { type: "json" };
import { SAMPLE_REQUESTS, SAMPLE_TOOLS } from "./sample.ts";
import { score } from "./score.ts";

const HELP = `Scores a model's choice of tool, and its arguments. No tool is run.

npm run eval:chat                                    Chrome's built-in model
npm run eval:chat -- --endpoint URL --model NAME     An OpenAI-compatible endpoint; its key in GANGWAY_CHAT_KEY
npm run eval:chat -- --recall                        No model: how often the first prompt holds the right tool

--window TOKENS    The endpoint's context window (4096)
--catalogs FOLDER  Adds the tools in its SERVER.json files, each a tools/list result (or set GANGWAY_CATALOGS)`;

const share = (part: number, whole: number) => `${part}/${whole} (${Math.round((100 * part) / whole)}%)`;

async function printRecall(tools, sets: Record<string, object[]>) {
  console.log(`The right tool in the first prompt, in a window of ${WINDOW} tokens:`);
  const rows = [];
  for (const [requests, items] of Object.entries(sets).filter(([, each]) => each.length > 0)) {
    for (const least of tools.length > 200 ? [200, tools.length] : [tools.length]) {
      for (const backEnd of Object.keys(FIRST_PROMPTS) as (keyof typeof FIRST_PROMPTS)[]) {
        const { described, shown, of } = await recall(tools, items, backEnd, least);
        const among = least === tools.length ? String(least) : `${least} or more`;
        rows.push({
          requests,
          tools: among,
          backEnd,
          "described or named": share(shown, of),
          described: share(described, of),
        });
      }
    }
  }
  console.table(rows);
}

async function printScores(tools, requests, values) {
  const scores = [];
  const onScore = (one) => {
    scores.push(one);
    const right = one.rightTool && one.valid !== false && one.rightValues !== false;
    console.log(right ? `ok    ${one.request}` : `wrong ${one.request}\n      ${JSON.stringify(one.got)}`);
  };
  if (values.endpoint) {
    if (!values.model) throw new Error("Name the endpoint's model with --model.");
    const address = readAddress(values.endpoint, process.env.GANGWAY_CHAT_KEY ?? "");
    const model = endpointModel(fetch, { ...address, model: values.model, contextTokens: readWindow(values.window) });
    for (const item of requests) {
      onScore(await score(model, tools, item));
      if (scores.length === 3 && scores.every(({ failed }) => failed)) throw new Error(scores[0].got);
    }
  } else {
    if (values.model) throw new Error("Say where the model is with --endpoint.");
    await scoreInBrowser(tools, requests, onScore);
  }
  console.log(`\nAmong ${tools.length} tools:`);
  const measures = { rightTool: "Right tool", valid: "…with valid arguments", rightValues: "…with the right values" };
  for (const [key, label] of Object.entries(measures)) {
    const judged = scores.filter((one) => key in one);
    console.log(`${label.padEnd(24)}${share(judged.filter((one) => one[key]).length, judged.length)}`);
  }
}

async function main() {
  const { values } = parseArgs({
    options: {
      endpoint: { type: "string" },
      model: { type: "string" },
      window: { type: "string", default: "4096" },
      catalogs: { type: "string" },
      recall: { type: "boolean" },
      help: { type: "boolean" },
    },
  });
  if (values.help) return console.log(HELP);
  const folder = values.catalogs ?? process.env.GANGWAY_CATALOGS;
  const real = folder ? readCatalogs(folder) : [];
  const servers = new Set(real.map((tool) => tool.alias));
  const [tuning, heldOut] = [labelled.tuning, labelled.heldOut].map((set) =>
    set.filter(({ server }) => servers.has(server)),
  );
  const all = [...SAMPLE_TOOLS, ...real];
  if (!values.recall) return printScores(all, [...SAMPLE_REQUESTS, ...heldOut], values);
  if (heldOut.length > 0) return printRecall(real, { tuning, "held out": heldOut });
  return printRecall(all, { sample: SAMPLE_REQUESTS.filter(({ tools }) => tools.length > 0) });
}

await main().catch((error) => {
  console.error(messageOf(error));
  process.exitCode = 1;
});
