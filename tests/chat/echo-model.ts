// Chromium can run its real Prompt API over a test back end that repeats its input, at about a token a character.
// It does so for a local model manifest with empty weights. The manifest's format is Chromium's own, and may change.
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { chromium } from "@playwright/test";
import { launchOptions } from "../support/browser.ts";

/** A protocol buffer message, by field number. An array repeats its field. */
type Message = { [field: number]: Value | Value[] };
type Value = number | string | Message;

function varint(value: number): number[] {
  const bytes = [];
  for (; value > 0x7f; value >>>= 7) bytes.push(0x80 | (value & 0x7f));
  return [...bytes, value];
}

function encode(message: Message): number[] {
  return Object.entries(message).flatMap(([field, values]) =>
    [values].flat().flatMap((value) => {
      if (typeof value === "number") return [...varint(Number(field) * 8), ...varint(value)];
      const bytes = typeof value === "string" ? Buffer.from(value) : encode(value);
      return [...varint(Number(field) * 8 + 2), ...varint(bytes.length), ...bytes];
    }),
  );
}

const pair = (key: string, value: Message) => ({ 1: key, 2: value });
const besideManifest = (name: string) => ({ 1: "manifest", 2: name });

const FEATURE_CONFIG = "type.googleapis.com/optimization_guide.proto.PromptApiFeatureConfig";
const FOR_ANY_DEVICE = {
  1: pair("prompt_api", { 1: "solution" }),
  2: pair("prompt_api", { 1: FEATURE_CONFIG, 2: { 1: "prompt_api" } }),
};
const MANIFEST = {
  2: {
    1: pair("model", { 1: besideManifest("weights.bin"), 2: 2, 5: 10_240 }),
    4: pair("solution", { 1: "model", 3: besideManifest("config.pb") }),
  },
  3: ["cpu", "gpu_low_tier", "gpu_high_tier"].map((device) => pair(device, FOR_ANY_DEVICE)),
};

export async function echoBrowser() {
  const folder = await mkdtemp(join(tmpdir(), "gangway-echo-"));
  const files = {
    "manifest.binarypb": Buffer.from(encode(MANIFEST)),
    "config.pb": Buffer.from(encode({ 1: { 5: 1 } })),
    "weights.bin": "",
    "override.json": JSON.stringify({ manifest_path: folder }),
  };
  for (const [name, content] of Object.entries(files)) await writeFile(join(folder, name), content);
  const switches = [
    `--optimization-guide-manifest-override=${join(folder, "override.json")}`,
    "--optimization-guide-performance-class=6",
    // Displaces Playwright's own list, which turns off a feature that the API needs.
    "--disable-features=Translate",
  ];
  const browser = await chromium.launch(launchOptions(["WebMCP", "OnDeviceModelForceCpuBackend"], switches));
  return { browser, close: () => browser.close().then(() => rm(folder, { recursive: true })) };
}
