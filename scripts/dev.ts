// Builds the site and serves it. `tsx watch` starts this again on each save, and a page reloads once it is back.
import { readFile, writeFile } from "node:fs/promises";
import { createServer } from "node:http";
import sirv from "sirv";
import { build } from "./build/web.part.ts";

/** Outside dist/, so that the reloading script is never shipped or tested. */
const OUT = ".dev";
const PORT = Number(process.env.PORT ?? 6281);

// A file of its own, since the page's Content-Security-Policy refuses inline scripts.
const RELOAD = `
const server = new EventSource("dev-events");
server.onerror = () => (server.onopen = () => location.reload());
`;

await build(OUT);
await writeFile(`${OUT}/reload.js`, RELOAD);
const page = await readFile(`${OUT}/index.html`, "utf8");
await writeFile(`${OUT}/index.html`, page.replace("</head>", '<script type="module" src="reload.js"></script></head>'));

const files = sirv(OUT, { dev: true });
createServer((request, response) => {
  if (request.url !== "/dev-events") return files(request, response);
  response.writeHead(200, { "content-type": "text/event-stream" }).write("retry: 200\n\n");
}).listen(PORT, "127.0.0.1", () => console.log(`http://127.0.0.1:${PORT}/`));
