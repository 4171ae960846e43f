// The values that a comparison could not look at.
import { signal } from "@preact/signals-core";
import { formatPath } from "../../base/json.ts";
import { clip } from "../../base/text.ts";
import type { Comparison } from "../../secrets/compare.ts";
import { button, notice } from "../kit/controls.ts";
import { el, swap, type Child } from "../kit/dom.ts";
import { markNotSecret, type Bench } from "./bench.ts";

const MOST_NAMED = 8;

export function notSecretOffers(bench: Bench, toolName: string, unseen: Comparison["unseen"]): Child {
  const fields = [...new Set(unseen.flatMap(({ field }) => field ?? []))].slice(0, MOST_NAMED);
  function offer(field: string): HTMLElement {
    const isMarked = signal(false);
    const mark = (): void => {
      markNotSecret(bench, toolName, field);
      isMarked.value = true;
    };
    return swap(
      () => isMarked.value,
      (marked) =>
        marked
          ? el("small", { role: "status" }, `From the next run on, ${clip(field, 60)} is kept and compared.`)
          : button(`${clip(field, 60)} is not a secret`, mark, { class: "small" }),
    );
  }
  return fields.length > 0 && el("div", { class: "row" }, fields.map(offer));
}

export function unseenView(bench: Bench, toolName: string, unseen: Comparison["unseen"]): Child {
  if (unseen.length === 0) return null;
  const names = [...new Set(unseen.map(({ path, field }) => clip(field ?? formatPath(path), 60)))];
  const more = names.length > MOST_NAMED ? ` and ${names.length - MOST_NAMED} more` : "";
  const listed = names.slice(0, MOST_NAMED).join(", ") + more;
  return [
    notice("warn", `Not compared, since secret and redacted values are not kept: ${listed}.`),
    notSecretOffers(bench, toolName, unseen),
  ];
}
