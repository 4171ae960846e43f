// A pre-registered client, and ways round providers that depart from the specification.
import { computed, signal } from "@preact/signals-core";
import type { OAuthSettings, ServerAuth } from "../../auth/types.ts";
import { BridgeError } from "../../base/errors.ts";
import { openableUrl } from "../../base/url.ts";
import { button, checkbox, labelled, textInput } from "../kit/controls.ts";
import { el, watch } from "../kit/dom.ts";
import { copyButton } from "../kit/transfer.ts";
import { SECRET_INPUT } from "./credentials-form.ts";
import { saveForm } from "./save-form.ts";

const TEXT_FIELDS = [
  ["clientId", "Client ID", "Of a client that you registered yourself."],
  ["clientSecret", "Client secret", "If that client has one."],
  ["issuer", "Issuer", "In place of the provider that the server names."],
  ["scope", "Scope", "In place of what the server asks for."],
  ["resource", "Resource", "In place of the server's own address."],
  ["audience", "Audience", "For Auth0, which may ignore the resource."],
] as const;

const SWITCHES = [
  ["omitResource", 'Leave "resource" out (for Microsoft Entra)'],
  ["assumePkce", "Assume PKCE with S256 (for Amazon Cognito)"],
] as const;

export function settingsForm(auth: ServerAuth): HTMLElement {
  const draft = signal<OAuthSettings>({});
  // Compared as text, so that a refreshed token does not wipe what is being typed.
  const saved = computed(() => JSON.stringify(auth.settings.value));
  watch(() => {
    draft.value = JSON.parse(saved.value);
  });
  const change = (part: OAuthSettings): void => {
    draft.value = { ...draft.value, ...part };
  };

  const save = (): void => {
    const settings = { ...draft.value };
    for (const [name] of TEXT_FIELDS) settings[name] = settings[name]?.trim() || undefined;
    // People often paste the address of the metadata instead.
    settings.issuer &&= settings.issuer.replace(
      /\/\.well-known\/(?:openid-configuration|oauth-authorization-server)/,
      "",
    );
    if (settings.issuer && !openableUrl(settings.issuer)) {
      throw new BridgeError("bad-input", "The issuer must start with https://, or with http://localhost.");
    }
    if (settings.clientSecret && !settings.clientId)
      throw new BridgeError("bad-input", "A secret needs its client ID.");
    auth.setSettings(settings);
  };

  const field = ([name, label, hint]: (typeof TEXT_FIELDS)[number]): HTMLElement => {
    const input = textInput(signal(""), {
      value: () => draft.value[name] ?? "",
      oninput: (event) => change({ [name]: event.currentTarget.value }),
      ...(name === "clientSecret" && SECRET_INPUT),
    });
    return labelled(label, input, hint);
  };

  const resetLabel = signal("Reset registration");
  const reset = (): void => {
    auth.resetRegistration();
    resetLabel.value = "Registration reset";
  };
  return saveForm(
    "Save settings",
    save,
    [
      el(
        "div",
        { class: "row" },
        el("span", { class: "soft" }, "Redirect URI"),
        el("code", { class: "auth-wrap" }, auth.redirectUri),
        copyButton("Copy", () => auth.redirectUri),
      ),
      el("div", { class: "auth-grid" }, TEXT_FIELDS.map(field)),
      el(
        "div",
        { class: "stack tight" },
        SWITCHES.map(([name, label]) =>
          checkbox(
            label,
            () => draft.value[name] === true,
            (on) => change({ [name]: on }),
          ),
        ),
      ),
    ],
    button(resetLabel, reset, { title: "Register a new client the next time" }),
  );
}
