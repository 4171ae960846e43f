import { createBridge } from "./lib/gangway.js";

const find = (selector) => document.querySelector(selector);
const showList = (selector, lines) =>
  find(selector).replaceChildren(
    ...lines.map((textContent) => Object.assign(document.createElement("li"), { textContent })),
  );
let loggedIn = false;

const bridge = createBridge();
bridge.on("tools", (names) => showList("#tools", names));

await bridge.connect("/mcp", {
  alias: "shop",
  policy: {
    // No card number reaches an agent or the audit log, whichever tool returns it.
    redact: [{ pattern: /\b\d(?:[ -]?\d){12,18}\b/ }],
    tools: {
      list_products: { consent: "allow", cacheMs: 60_000 },
      checkout: { enabled: () => loggedIn, enrich: { address: () => find("[name=address]").value } },
    },
  },
});
await bridge.addPageTools(find("main"), { only: ["read_section", "highlight_section"] });

const { structuredContent } = await bridge.call("shop__list_products");
showList(
  "#products",
  structuredContent.products.map(({ name, price }) => `${name}: €${price}`),
);

find("form").onsubmit = (event) => event.preventDefault();
find("#account").onclick = ({ target }) => {
  loggedIn = !loggedIn;
  target.textContent = loggedIn ? "Log out" : "Log in";
  return bridge.refresh();
};
find("#try").onclick = async () => {
  const { content } = await bridge.call("shop__checkout", { product: "rope" });
  find("#reply").textContent = loggedIn
    ? content[0].text
    : `${content[0].text}\n\nLog in first: checkout is hidden until then.`;
};
