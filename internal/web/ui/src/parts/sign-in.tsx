import type { VNode } from "preact";
import { useApp } from "../core/app";
import { Dialog } from "./dialog";

export function SignIn(): VNode {
  const app = useApp();
  const { t } = app;
  // A whole sign-in link or header value is as good as the bare token.
  const signIn = (pasted: string): Promise<void> => app.signIn(pasted.replace(/^.*(#token=|Bearer )/, ""));
  return (
    <Dialog title={t.signIn} action={t.signIn} onSubmit={signIn} onClose={() => (app.signingIn.value = false)}>
      <p class="muted">{t.signInHint}</p>
      <code class="command">tierfeed token --user ID</code>
      <label>
        {t.token}
        <input name="answer" required autocomplete="off" spellcheck={false} placeholder="eyJhbGciOi…" />
      </label>
    </Dialog>
  );
}
