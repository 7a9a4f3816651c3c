import { LogOut } from "lucide-preact";
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { useApp } from "../core/app";
import { editorText } from "../i18n/editor";
import { Dialog } from "../parts/dialog";

/** Signing out leaves no unsaved text for the browser's next user, so it asks first if there is any. */
export function SignOut({ userId }: { userId: string }): VNode {
  const app = useApp();
  const { t, writing, commentDrafts } = app;
  const text = editorText(app);
  const [asking, setAsking] = useState(false);
  const signOut = async (): Promise<void> => {
    writing.forget(userId);
    commentDrafts.forget(userId);
    app.session.signOut();
  };
  const ask = (): unknown =>
    writing.hasUnsaved(userId) || commentDrafts.of(userId).length > 0 ? setAsking(true) : signOut();
  return (
    <>
      <button type="button" class="button quiet icon" name="sign-out" title={t.signOut} onClick={ask}>
        <LogOut />
      </button>
      {asking && (
        <Dialog title={text.signOutTitle} action={t.signOut} danger onSubmit={signOut} onClose={() => setAsking(false)}>
          <p class="muted">{text.signOutHint}</p>
        </Dialog>
      )}
    </>
  );
}
