// What a secret looks like: by its name, by its schema, or by its value.
import type { JsonObject } from "../base/json.ts";
import { words } from "../base/text.ts";

/** Stands for a secret. */
export const MASK = "••••••";
/** Stands for what a redaction rule hid. */
export const REDACTED = "[redacted]";

// A stdio server's address leaves out the variables that match this, so a change here gives some servers new addresses.
const SECRET_NAME =
  /(?:^| )(?:pass(?:word|wd|phrase|code)|pwd|secret|credentials?|authorization|cookie|bearer|cvv|cvc|otp|apikey|(?:api|access|private|secret|account|subscription|license) key|connection string|code verifier|client assertion|(?<!(?:page|next|continuation|progress|input|output|max|skip|sync|from|to) )token)(?: value)?$/;

const MOST_JUDGED_NAMES = 5000;
const LONGEST_NAME = 200;
/** A large result has the same few keys thousands of times. */
const judgedNames = new Map<string, boolean>();

/** Whether a field of this name is likely to hold a secret. */
export function looksSecret(name: string): boolean {
  if (name.length > LONGEST_NAME) return false;
  let isSecret = judgedNames.get(name);
  if (isSecret === undefined) {
    isSecret = SECRET_NAME.test(words(name).join(" "));
    if (judgedNames.size === MOST_JUDGED_NAMES) judgedNames.clear();
    judgedNames.set(name, isSecret);
  }
  return isSecret;
}

/** The same for a header, a query parameter or a command's flag, where short words such as `key` mean more. */
export function namesKey(name: string): boolean {
  return (
    looksSecret(name) || /(?:^| )(?:key|auth|pass|pat|jwt|sig|signature|session(?: ?id)?)$/.test(words(name).join(" "))
  );
}

/** A tool that stores a secret often calls it just `value`, and says the rest in the description. */
const SECRET_VALUE = /^(?:the )?(?:value\b[^.]{0,30}\b(?:secret|password)|(?:secret|password)(?:'s)? value)\b/i;

export function isMarkedSecret({ format, writeOnly, description }: JsonObject): boolean {
  return (
    format === "password" || writeOnly === true || (typeof description === "string" && SECRET_VALUE.test(description))
  );
}

/** Keys of well-known providers, and JSON web tokens. */
export function hasKeyPrefix(value: string): boolean {
  return /^(?:[sr]k[-_]|gh[opsu]_|github_pat_|glpat-|xox[a-z]-|AKIA|AIza|eyJ)[\w.=-]{12}/.test(value);
}

/** One word of a language, or a short abbreviation such as `mcp`. */
export function isWord(text: string): boolean {
  const isLetters = /^(?:\p{L}[\p{Ll}\p{Lo}]{0,13}|\p{Lu}{1,12})$/u.test(text);
  return isLetters && !/[b-df-hj-np-tv-xz]{6}/i.test(text);
}

/** A word or several in camel case, with perhaps a number after them: `orders2024`, `userProfiles`. */
function isName(run: string): boolean {
  const letters = run.replace(/\d{1,4}$/, "");
  return isWord(letters) || letters.split(/(?=\p{Lu})/u).every((part) => part.length > 2 && isWord(part));
}

/** Whether it is only words and small numbers, as `customers`, `eu-west-1` and `2030-12-31` are. */
export function readsAsWords(value: string): boolean {
  return (value.match(/[\p{L}\p{N}]+/gu) ?? []).every((run) => /^\d{1,6}$/.test(run) || isName(run));
}

/** Whether it holds a run of letters and digits that no one would choose as a name. */
export function looksRandom(value: string): boolean {
  const runs = value.length >= 12 ? (value.match(/[A-Za-z\d]{8,}/g) ?? []).filter((run) => !isName(run)) : [];
  const isJumbled = (run: string): boolean => /\d[A-Za-z]+\d|(?:[a-z][A-Z].*){3}/.test(run.slice(0, 64));
  return hasKeyPrefix(value) || runs.some((run) => isJumbled(run) || (value.length >= 20 && /\d/.test(run)));
}
