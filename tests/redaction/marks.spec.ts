import { expect, test } from "@playwright/test";
import { toBase64 } from "../../src/base/text.ts";
import { resultText } from "../../src/chat/prompt/content-text.ts";
import { MASK, REDACTED } from "../../src/secrets/names.ts";
import { readTool, text } from "../support/mock-server.ts";
import { bridgeTo } from "../support/node-bridge.ts";

for (const summary of ["Found 1 user", "[1] Found a user [ok]"])
  test(`a model gets redacted structured content beside "${summary}"`, async () => {
    const run = () => ({ ...text(summary), structuredContent: { name: "Ann", email: "a@b.example" } });
    await using it = await bridgeTo(
      { tools: [readTool("get", { run })] },
      {},
      { policy: { redact: [{ key: "email" }] } },
    );
    expect(resultText(await it.bridge.call("mock__get", {}))).toContain('"name":"Ann","email":"[redacted]"');
  });

test("a model does not get structured content twice", () => {
  expect(resultText({ ...text({ a: 1 }), structuredContent: { a: 1 } } as never)).toBe('{"a":1}');
});

for (const mark of [REDACTED, MASK])
  test(`a call asks where it holds ${mark} encoded`, async () => {
    let asked = 0;
    const askConsent = async () => (asked++, "once");
    await using it = await bridgeTo({}, { askConsent }, { policy: { consent: "allow" } });
    const asks = async (body: string) => {
      asked = 0;
      await it.bridge.call("mock__write", { body });
      return asked > 0;
    };
    const base64 = ["", "a", "ab", "é=\n"].flatMap((lead) => ["", "z"].map((tail) => toBase64(lead + mark + tail)));
    const wrapped = toBase64(`pin=${mark}`).replace(/.{8}/g, "$&\r\n");
    const percent = encodeURIComponent(`pin=${mark}`);
    for (const body of [...base64, wrapped, percent, percent.toLowerCase()]) expect(await asks(body), body).toBe(true);
    for (const body of [toBase64("a redacted • list"), "%5Bother%5D"]) expect(await asks(body), body).toBe(false);
  });
