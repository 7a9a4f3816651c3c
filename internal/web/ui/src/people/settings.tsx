import { Download } from "lucide-preact";
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { useApp } from "../core/app";
import { type Loaded, useBanner, useLoad, useTitle } from "../core/hooks";
import { peopleText } from "../i18n/people";
import { Pending } from "../parts/notice";
import { PeopleTabs } from "./tabs";

/** The server may take a while over a large export's first line. */
const exportTimeoutMillis = 30_000;
/** How long the browser has to begin saving a file. */
const savingMillis = 60_000;

export function Settings(): VNode {
  const app = useApp();
  const text = peopleText(app);
  const me = useLoad(() => app.api.get("auth/me"));
  useTitle(text.title);
  useBanner(me.value && me);
  return (
    <div class="column people">
      <div class="heading">
        <h1>{text.title}</h1>
      </div>
      <PeopleTabs here="settings" />
      {me.value ? (
        <>
          <ApproveFollows saved={me.value.approveFollows} me={me} />
          <Data userId={me.value.id} />
        </>
      ) : (
        <Pending of={me} />
      )}
    </div>
  );
}

/** The box shows what the server holds, so it changes only once that is confirmed. */
function ApproveFollows({ saved, me }: { saved: boolean; me: Loaded<unknown> }): VNode {
  const app = useApp();
  const text = peopleText(app);
  const [sending, setSending] = useState(false);
  const busy = sending || me.loading === true;
  const save = async (): Promise<void> => {
    setSending(true);
    try {
      await app.api.patch("profile", { body: { approveFollows: !saved } });
      app.tell(app.t.saved);
    } finally {
      setSending(false);
      me.reload();
    }
  };
  const press = (event: MouseEvent): void => {
    event.preventDefault();
    if (!busy && event.detail < 2) app.act(save);
  };
  return (
    <div class="panel setting">
      <label class="check">
        <input type="checkbox" name="approveFollows" checked={saved} aria-busy={busy} onClick={press} />
        {text.approveFollows}
      </label>
      <p class="muted">{text.approveFollowsHint}</p>
    </div>
  );
}

function Data({ userId }: { userId: string }): VNode {
  const app = useApp();
  const text = peopleText(app);
  const [busy, setBusy] = useState(false);
  // The request needs the token, so a plain link can't make it.
  const download = async (): Promise<void> => {
    setBusy(true);
    try {
      const file = await app.api.get("users/{userId}/export", { path: { userId }, timeout: exportTimeoutMillis });
      const anchor = document.createElement("a");
      anchor.href = URL.createObjectURL(file);
      anchor.download = `tierfeed-${userId}.jsonl`;
      anchor.click();
      setTimeout(() => URL.revokeObjectURL(anchor.href), savingMillis);
    } finally {
      setBusy(false);
    }
  };
  return (
    <div class="panel setting">
      <h2>{text.data}</h2>
      <p class="muted">{text.dataHint}</p>
      <button type="button" class="button" name="download" aria-busy={busy} onClick={() => busy || app.act(download)}>
        <Download />
        {text.download}
      </button>
    </div>
  );
}
