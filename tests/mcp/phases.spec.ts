import { expect, test } from "@playwright/test";
import { BridgeError } from "../../src/base/errors.ts";
import { isLive, nextPhase, type ConnectionPhase } from "../../src/mcp/phases.ts";

/** `refused:CODE` and `lost:CODE` carry an error, and a number moves the clock on by that many seconds. */
function after(story: string, patience = {}) {
  let phase = { status: "disconnected" } as ConnectionPhase;
  let now = 0;
  for (const [type, code] of story.split(" ").map((word) => word.split(":"))) {
    const event = { type, now, error: new BridgeError(code as never, "") } as never;
    if (Number(type)) now += Number(type) * 1000;
    else phase = nextPhase(phase, event, { mostFailures: Infinity, wasReached: false, ...patience });
  }
  return `${phase.status}${isLive(phase) ? ", live" : ""}`;
}

for (const [story, expected, patience] of [
  ["connect opened", "ready, live"],
  ["connect refused:network", "failed"],
  ["connect refused:network", "reconnecting", { wasReached: true }],
  ["connect refused:not-mcp", "failed", { wasReached: true }],
  ["connect refused:needs-sign-in", "needs-sign-in"],
  ["connect opened connect", "renewing, live"],
  ["connect opened connect refused:needs-sign-in", "needs-sign-in, live"],
  ["connect opened connect refused:needs-sign-in connect", "renewing, live"],
  ["connect opened lost:network", "renewing, live"],
  ["connect opened lost:network refused:not-mcp", "reconnecting"],
  ["connect opened lost:network refused:unsupported-version", "failed"],
  ["connect opened lost:network refused:network refused:needs-sign-in", "needs-sign-in"],
  ["connect opened lost:network opened lost:network", "reconnecting"],
  ["connect opened lost:network opened 16 lost:network", "renewing, live"],
  ["connect opened lost:network refused:network refused:network", "failed", { mostFailures: 2 }],
  ["connect opened disconnect", "disconnected"],
] as const) {
  test(`${story} ${JSON.stringify(patience ?? {})} ends ${expected}`, () => {
    expect(after(story, patience)).toBe(expected);
  });
}
