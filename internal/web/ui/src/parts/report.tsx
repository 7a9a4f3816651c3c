import { Flag } from "lucide-preact";
import type { VNode } from "preact";
import { useMemo } from "preact/hooks";
import { useApp } from "../core/app";
import { stored } from "../core/stored";
import { Dialog } from "./dialog";

/** The button that reports a post or a comment, and its dialog, which may be open from before a reload. */
export function useReport(what: "knowposts" | "comments", id: string): { button: VNode; dialog: VNode | false } {
  const app = useApp();
  const { t, api, viewer } = app;
  // Null while the dialog is shut. What has been typed outlives a reload and an expired token.
  const reason = useMemo(() => stored<string | null>(`report.${what}.${id}.${viewer?.id}`, null, "sessionStorage"), []);
  const ask = (): void => {
    if (viewer) reason.value = "";
    else app.askToSignIn();
  };
  const report = async (answer: string): Promise<void> => {
    await api.post(`${what}/{id}/report`, { path: { id }, body: { reason: answer } });
    reason.value = null;
    app.tell(t.reported);
  };
  return {
    button: (
      <button type="button" class="button small quiet" name="report" onClick={ask}>
        <Flag />
        {t.report}
      </button>
    ),
    dialog: reason.value !== null && (
      <Dialog title={t.reportTitle[what]} action={t.report} onSubmit={report} onClose={() => (reason.value = null)}>
        <label>
          {t.reason}
          <textarea
            name="answer"
            rows={3}
            required
            value={reason.value}
            onInput={(event) => (reason.value = event.currentTarget.value)}
          />
        </label>
      </Dialog>
    ),
  };
}
