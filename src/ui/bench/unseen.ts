// The values that a comparison could not look at.
import { formatPath } from "../../base/json.ts";
import { clip } from "../../base/text.ts";
import { notSecretFor } from "../../bridge/tool-secrets.ts";
import type { Comparison } from "../../secrets/compare.ts";
import { looksSecret } from "../../secrets/names.ts";
import { button, notice } from "../kit/controls.ts";
import { confirmAction } from "../kit/dialog.ts";
import { el, swap, type Child } from "../kit/dom.ts";
import { markNotSecret, type Bench } from "./bench.ts";

const MOST_NAMED = 8;

export function notSecretOffers(bench: Bench, toolName: string, unseen: Comparison["unseen"]): Child {
  // A field that only its schema marks was meant to be secret, and its own menu is the place to say otherwise.
  const fields = [...new Set(unseen.flatMap(({ field }) => field ?? []))].filter(looksSecret).slice(0, MOST_NAMED);
  function offer(field: string): HTMLElement {
    const name = clip(field, 60);
    async function mark(): Promise<void> {
      const effect =
        "From now on, its values are shown and kept in the clear, in the history, the logs and their exports.";
      if (await confirmAction(`Is ${name} safe to keep?`, effect, "Not a secret"))
        markNotSecret(bench, toolName, field);
    }
    return swap(
      () => notSecretFor(bench.server, toolName).includes(field),
      (isMarked) =>
        isMarked
          ? el("small", { role: "status" }, `${name} is not a secret now, and is compared once both sides hold it.`)
          : button(`Mark ${name} as not a secret`, mark, { class: "small" }),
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
    notice("warn", `Not compared, since secret or redacted values were not kept: ${listed}.`),
    notSecretOffers(bench, toolName, unseen),
  ];
}
