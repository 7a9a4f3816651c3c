import { Ban } from "lucide-preact";
import type { VNode } from "preact";
import { useApp } from "../core/app";
import { type Loaded, useLoad } from "../core/hooks";
import { link } from "../core/route";
import { actText } from "../i18n/acts";
import { Notice, Pending } from "../parts/notice";
import { ActButtons } from "./acts";

/** A moderator's buttons on an author's page. */
export function SuspendAuthor({ id, name, onChange }: { id: string; name: string; onChange: () => void }): VNode {
  return (
    <ActButtons acts={[{ kind: "suspend", userId: id, name }]} onSent={onChange}>
      <HistoryLink userId={id} />
    </ActButtons>
  );
}

/** Tells a moderator if a user has no page because of a suspension, and lets them lift it. */
export function SuspendedAuthor({ id, user }: { id: string; user: Loaded<unknown> }): VNode {
  const app = useApp();
  const text = actText(app);
  const account = useLoad(() => app.api.get("admin/users/{userId}", { path: { userId: id } }), user.error);
  if (!account.value) return <Pending of={account} />;
  if (!account.value.suspended) return <Pending of={user} />;
  return (
    <Notice icon={Ban} title={text.suspended} hint={text.suspendedHint}>
      <ActButtons
        acts={[{ kind: "lift", userId: id, name: account.value.nickname || id }]}
        busy={user.loading}
        onSent={user.reload}
      >
        <HistoryLink userId={id} />
      </ActButtons>
    </Notice>
  );
}

function HistoryLink({ userId }: { userId: string }): VNode {
  return (
    <a class="button small quiet" href={link("moderation", "users", userId)}>
      {actText(useApp()).history}
    </a>
  );
}
