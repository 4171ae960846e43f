// What the rule for common secrets finds: values by their names, and keys and tokens by their shapes.
import { isNamedCredential } from "../../secrets/headers.ts";
import { URL_PASSWORD } from "../../secrets/mask.ts";
import { hasKeyPrefix, looksSecret, readsAsWords } from "../../secrets/names.ts";
import { matchAt, spansOf, type Span } from "./spans.ts";

const VARIABLE = /^[A-Z\d]+(?:_[A-Z\d]+)+$/;
const MORE_VARIABLES = /(?:^|_)(?:SECRET_KEY_BASE|SALT|DSN)$|^[A-Z\d_]*(?:PASSWORD|SECRET|TOKEN)$/;
/** What source code and templates have in a secret's place: a type, a reference, or a package's version. */
const STAND_IN =
  /^(?:(?:str|string|String|None|null|nil|undefined|true|false|True|False)\b[;,]?$|(?:str|string) [|=]|\$\{[\w.]+\}$|\$\{\{|\$[A-Z_]+$|process\.env\b|os\.environ\b|[~^]\d+\.\d+\.\d+$)/;
/** A word with a number in brackets is as likely a password. */
const CALL = /^(?![a-zA-Z]+\(\d+\)$)(?:await |new )?[a-zA-Z_.]+\(.*\)[;,]?$/;
const LONGEST_STAND_IN = 200;

/** One that is cut short runs to the end of the text. */
const PRIVATE_KEY = /-----BEGIN [A-Z\d ]{0,20}PRIVATE KEY(?: BLOCK)?-----[^]*?(?:-----END [A-Z\d ]{0,40}-----|$)/g;
/** The tail of a file has a key's last line without its first. */
const KEY_END = /-----END [A-Z\d ]{0,20}PRIVATE KEY(?: BLOCK)?-----/g;
/** Read backwards. A diff puts a sign before each line. */
const KEY_LINES_ABOVE = /(?<=((?:^[ \t-]*[A-Za-z\d+/=]+\r?\n)*[ \t+-]*))/my;
const BEARER = /(?<=\bBearer )[\w.~+/-]{16,}=*/g;
const WEBHOOK = /(?<=hooks\.slack\.com\/services\/|discord\.com\/api\/webhooks\/)[\w/-]{20,}/g;
const LONG_WORD = /\b[A-Za-z][\w.-]{14,}[\w-]/g;
const MORE_PREFIXES =
  /^(?:(?:npm|hf|ghr|gsk|ntn|whsec|shp(?:at|ca|pa|ss)|dckr_pat|lin_api|dop_v1|sbp|glsa)_|(?:pypi|xapp|xai|GOCSPX)-|(?:SG|hvs|ya29)\.|ASIA(?=[A-Z\d]{16}$))[\w.-]{16}/;

export function namesSecret(name: string): boolean {
  const last = name.slice(name.lastIndexOf(" ") + 1);
  return looksSecret(name) || MORE_VARIABLES.test(last) || (VARIABLE.test(last) && isNamedCredential(last, ""));
}

export function couldBeSecret(value: unknown, mayBeCode: boolean): boolean {
  if (typeof value !== "string") return value !== null && typeof value !== "boolean";
  if (value.length > LONGEST_STAND_IN) return true;
  return value !== "" && !STAND_IN.test(value) && !(mayBeCode && CALL.test(value));
}

export function secretShapes(text: string): Span[] {
  const isToken = ([start, end]: Span): boolean => {
    const word = text.slice(start, end);
    return (hasKeyPrefix(word) || MORE_PREFIXES.test(word)) && !readsAsWords(word);
  };
  const withLinesAbove = ([start, end]: Span): Span => [start - matchAt(KEY_LINES_ABOVE, text, start)![1]!.length, end];
  return [
    ...spansOf(KEY_END, text).map(withLinesAbove),
    ...[PRIVATE_KEY, BEARER, WEBHOOK, URL_PASSWORD].flatMap((shape) => spansOf(shape, text)),
    ...spansOf(LONG_WORD, text).filter(isToken),
  ];
}
