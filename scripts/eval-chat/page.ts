import { builtIn } from "../../src/app/chat/readiness.ts";
import { score } from "./score.ts";

const status = document.querySelector("p");
const button = document.querySelector("button");
const report = (body: object) => fetch("report", { method: "POST", body: JSON.stringify(body) });

async function run(model) {
  const { tools, requests } = await (await fetch("job")).json();
  for (const [at, item] of requests.entries()) {
    status.textContent = `Request ${at + 1} of ${requests.length}. The scores are in the terminal.`;
    await report({ score: await score(model, tools, item) });
  }
  status.textContent = "Done. The scores are in the terminal.";
}

const { state, check, download } = builtIn();
button.onclick = download;
state.subscribe((now) => {
  const detail =
    now.status === "failed"
      ? ` ${now.message}`
      : now.status === "downloading"
        ? ` ${Math.floor(now.progress * 100)}%`
        : "";
  status.textContent = `The built-in model is ${now.status}.${detail}`;
  button.hidden = now.status !== "downloadable";
  if (now.status === "ready") void run(now.model);
  if (["missing", "unavailable", "failed"].includes(now.status)) void report({ problem: status.textContent });
});
await check();
