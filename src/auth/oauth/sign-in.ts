// The authorization code flow.
import * as oauth from "oauth4webapi";
import { messageOf } from "../../base/errors.ts";
import type { SignInWindow } from "../../base/platform.ts";
import { accountOf, areDifferent } from "../account.ts";
import { scopesOf } from "../challenge.ts";
import { newIdentity, PENDING_KEY, savedIn, type PendingSignIn } from "../store.ts";
import type { AuthContext, SignInOptions, Terms, Tokens, TraceStep } from "../types.ts";
import { chooseClient } from "./client.ts";
import { discover, stringsIn, type Discovered } from "./discovery.ts";
import { refusalIn } from "./request.ts";
import { exchangeCode, revoke } from "./tokens.ts";
import { mark, record, SignInError } from "./trace.ts";

export interface SignIn {
  signIn(shownIn: SignInWindow | undefined, how?: SignInOptions): Promise<boolean>;
  /** Finishes a sign-in that left this page and has come back. */
  resume(): Promise<boolean>;
  cancel(): void;
}

interface Authorization extends SignInOptions {
  terms: Terms;
  state: string;
  verifier: string;
}

function chooseScope({ store, challenge }: AuthContext, { provider, resourceScope }: Discovered): string {
  const { grant } = store.secrets.peek();
  const typed = store.preferences.peek().settings?.scope;
  const earlier = grant?.provider.issuer === provider.issuer ? grant.requestedScope || grant.scope : "";
  const missing = challenge?.error === "insufficient_scope" ? challenge.scope : "";
  const scopes = typed
    ? scopesOf(typed, missing && earlier, missing)
    : scopesOf(earlier, challenge?.scope || resourceScope);
  // Asked for alone, it would take the place of the provider's default scopes.
  const offline = !typed && scopes.length > 0 && stringsIn(provider.scopes_supported).includes("offline_access");
  return scopesOf(...scopes, offline ? "offline_access" : "").join(" ");
}

/** These offer a list of accounts without saying so in their metadata. */
const ACCOUNT_PICKERS = ["accounts.google.com", "github.com", "login.microsoftonline.com"];

/** Every OpenID provider knows "login", while some refuse "select_account". */
function accountPrompt({ prompt_values_supported: prompts }: oauth.AuthorizationServer, { hostname }: URL): string {
  const hasPicker = stringsIn(prompts).includes("select_account") || ACCOUNT_PICKERS.includes(hostname);
  return hasPicker ? "select_account" : "login";
}

async function prepare(
  context: AuthContext,
  { anotherAccount }: SignInOptions,
  signal: AbortSignal,
): Promise<Authorization & { address: URL }> {
  const found = await discover(context, signal);
  const { provider, resource } = found;
  const scope = chooseScope(context, found);
  const client = await chooseClient(context, found, scope, signal);
  const { omitResource, audience } = context.store.preferences.peek().settings ?? {};
  const target = { ...(!omitResource && { resource }), ...(audience && { audience }) };
  const state = oauth.generateRandomState();
  const verifier = oauth.generateRandomCodeVerifier();
  const address = new URL(provider.authorization_endpoint!);
  // OpenID Connect ignores offline_access without this prompt. Entra does not, and with it locks out all but admins.
  const consent = scopesOf(scope).includes("offline_access") && address.hostname !== "login.microsoftonline.com";
  const prompt = [anotherAccount && accountPrompt(provider, address), consent && "consent"].filter(Boolean).join(" ");
  const parameters = {
    response_type: "code",
    client_id: client.id,
    redirect_uri: context.redirectUri,
    state,
    code_challenge: await oauth.calculatePKCECodeChallenge(verifier),
    code_challenge_method: "S256",
    ...(scope && { scope }),
    ...(prompt && { prompt }),
    ...target,
  };
  for (const [name, value] of Object.entries(parameters)) address.searchParams.set(name, value);
  return { terms: { provider, client, target, requestedScope: scope }, state, verifier, address, anotherAccount };
}

function checkAnswer(context: AuthContext, { terms, state }: Authorization, query: string): URLSearchParams {
  const { provider, client, target } = terms;
  const answer = new URLSearchParams(query);
  const stated = answer.get("iss");
  const trusted =
    stated === null ? !provider.authorization_response_iss_parameter_supported : stated === provider.issuer;
  // Nothing else in an answer from the wrong issuer may be shown, not even its error.
  record(context, { title: "Callback", outcome: "ok", reply: trusted ? { body: answer.toString() } : undefined });
  if (!trusted) {
    throw new SignInError("The answer does not name the provider that was asked, so its code was not used.", {
      facts: [
        ["Expected issuer", provider.issuer],
        ["Issuer in the answer", stated ?? "missing"],
      ],
    });
  }
  const error = answer.get("error");
  if (client.registered && !/^(?:invalid|unauthorized)_client$/.test(error ?? "")) context.store.setClient(client);
  if (!error) return oauth.validateAuthResponse(provider, { client_id: client.id }, answer, state);
  const message = `The provider did not sign you in: ${refusalIn({ status: 400, fields: Object.fromEntries(answer) })}`;
  if (error === "access_denied") throw new SignInError(message);
  const offer = { label: 'Leave "resource" out', settings: { omitResource: true } };
  throw new SignInError(message, {
    facts: [["Scope", terms.requestedScope || "none"], ...Object.entries(target)],
    ...(error === "invalid_target" && target.resource ? { offer } : { see: "settings" }),
  });
}

function adopt(context: AuthContext, grant: Tokens, { anotherAccount }: SignInOptions): void {
  const { store, ended } = context;
  const before = store.secrets.peek();
  const [was, now] = [accountOf(before), accountOf({ grant })];
  const isSame = now !== "" && now === was;
  const endedBefore = ended.peek();
  store.setSecrets({ id: newIdentity(), since: isSame ? (before.since ?? before.id) : undefined, grant });
  if (anotherAccount && !isSame && ended.peek() === endedBefore) ended.value = { by: "another-account" };
  // One account's old and new tokens may be revoked together.
  if (before.grant && areDifferent(was, now)) void revoke(context, before.grant);
}

export function createSignIn(context: AuthContext): SignIn {
  const { store, activity } = context;
  const { read, write } = savedIn(context.platform);
  let attempt: AbortController | undefined;

  function cancel(): void {
    attempt?.abort();
    if (activity.peek()?.status !== "signing-in") return;
    const stillNeeded = { status: "needs-sign-in", message: "Sign-in was not finished." } as const;
    activity.value = store.secrets.peek().id && context.accepted === store.secrets.peek().id ? undefined : stillNeeded;
  }

  async function run(steps: (signal: AbortSignal) => Promise<[Authorization, answer: string]>): Promise<boolean> {
    attempt?.abort();
    attempt = new AbortController();
    const signal = AbortSignal.any([attempt.signal, context.signal]);
    activity.value = { status: "signing-in" };
    try {
      const [authorization, query] = await steps(signal);
      const answer = checkAnswer(context, authorization, query);
      const grant = await exchangeCode(context, authorization.terms, answer, authorization.verifier);
      signal.throwIfAborted();
      adopt(context, grant, authorization);
      return true;
    } catch (error) {
      if (signal.aborted) return false;
      const message = context.secrets.hideCredentials(messageOf(error));
      const known = error instanceof SignInError ? error : undefined;
      mark(context, "failed", message, known?.step);
      activity.value = { status: "failed", message, ...known?.remedy };
      return false;
    }
  }

  async function authorize(
    shownIn: SignInWindow | undefined,
    how: SignInOptions,
    signal: AbortSignal,
  ): Promise<[Authorization, string]> {
    if (!shownIn) throw new SignInError("There is no browser here to sign in with. Give a token instead.");
    // Browsers keep the hash that PKCE needs from any other page.
    if (!crypto.subtle) throw new SignInError("Signing in needs this page to be on https or localhost.");
    // Only the challenge that led here belongs with this attempt.
    context.trace.value = context.trace
      .peek()
      .filter(({ title }) => title === "Challenge")
      .slice(-1);
    const { address, ...authorization } = await prepare(context, how, signal);
    if (shownIn.isClosed()) cancel();
    signal.throwIfAborted();
    // A provider that has forgotten a client never sends the person back. It is kept again once an answer comes.
    if (authorization.terms.client.registered) store.setClient();
    record(context, { title: "Authorization", outcome: "ok", request: { method: "GET", url: address.href } });
    activity.value = { status: "signing-in", at: address.host };
    const beforeLeaving = (returnTo: string): void => {
      const pending = { ...authorization, url: context.url, returnTo, trace: context.trace.peek() };
      write("tab", PENDING_KEY, pending satisfies PendingSignIn);
    };
    return [authorization, await shownIn.visit(address, authorization.state, signal, beforeLeaving)];
  }

  return {
    cancel,
    signIn: (shownIn, how = {}) => run((signal) => authorize(shownIn, how, signal)),
    async resume() {
      const pending = read<PendingSignIn & Authorization & { trace: TraceStep[] }>("tab", PENDING_KEY);
      write("tab", PENDING_KEY);
      if (pending?.answer === undefined) return false;
      context.trace.value = pending.trace;
      return run(async () => [pending, pending.answer!]);
    },
  };
}
