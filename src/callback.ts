// The script of callback.html, the app's redirect URI.
import { completeSignIn } from "./app/sign-in-callback.ts";

void completeSignIn().then((received) => {
  document.querySelector("[role=status]")!.textContent = received
    ? "You can close this window."
    : "No sign-in is waiting for this answer. Go back to Gangway and press Sign in again.";
});
