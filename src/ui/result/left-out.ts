// The parts of a result that the audit log does not keep. bridge/audit-text.ts marks them with an ellipsis.
import { asRecord } from "../../base/json.ts";
import { clip } from "../../base/text.ts";
import { notice } from "../kit/controls.ts";

const isLeftOut = (bytes: unknown): boolean => typeof bytes === "string" && (bytes === "" || bytes.endsWith("…"));

/** What to show in place of a logged block that is not whole enough to be shown itself. */
export function leftOutNotice(block: unknown): HTMLElement | undefined {
  const { type, resource } = asRecord(block);
  const part = asRecord(resource ?? block);
  if (isLeftOut(part.data ?? part.blob)) {
    const kind = type === "image" || type === "audio" ? type : "file";
    const details = [part.uri, part.mimeType].filter((detail) => typeof detail === "string").join(", ");
    const what = details ? `${kind} (${clip(details, 300)})` : kind;
    return notice("accent", `Gangway left this ${what} out of the log, which keeps no binary data.`);
  }
  const isCutShort = block === "…" || ("…" in part && !("text" in part));
  return isCutShort ? notice("accent", "Gangway left the rest of this long result out of the log.") : undefined;
}
