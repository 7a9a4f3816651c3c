import type { ItemOf, Output } from "@tierfeed/client";
import type { VNode } from "preact";
import { useApp } from "../core/app";
import { useBanner, useLoad } from "../core/hooks";
import { link, postLink } from "../core/route";
import { type Rows, useRows } from "../core/rows";
import { deskText } from "../i18n/desk";
import { Time } from "../parts/labels";
import { DeskList } from "./frame";

type Entry = ItemOf<"admin/audit">;

const entriesCounted = 50;
const entriesShown = 5;

/** The acts about one user and their texts, or all acts. */
export function useAudit(userId?: string): Rows<Output<"get", "admin/audit">> {
  const { api } = useApp();
  return useRows({ read: (at) => api.get("admin/audit", { query: { ...at, userId } }), idOf: (entry) => entry.id });
}

export function AuditLog(): VNode {
  const rows = useAudit();
  return (
    <DeskList tab="audit" rows={rows}>
      {rows.value?.rows.map(({ id, item }) => (
        <article key={id} class="panel entry" data-id={id}>
          <AuditEntry entry={item} />
        </article>
      ))}
    </DeskList>
  );
}

export function AuditEntry({ entry }: { entry: Entry }): VNode {
  const app = useApp();
  const text = deskText(app);
  const { postId, commentId, userId, userHash, space } = entry;
  const user = (id: string | null): VNode =>
    id === null ? (
      <span>{text.erasedUser}</span>
    ) : (
      <a class="user" href={link("moderation", "users", id)}>
        {id}
      </a>
    );
  return (
    <>
      <p class="deed">
        <b>{text.actions[entry.action]}</b>
        {postId && <a href={postLink(postId, commentId)}>{commentId ? text.comment(commentId) : text.post(postId)}</a>}
        {(userId !== null || userHash !== null) && (
          <span>
            {postId && <span class="muted">{text.author} </span>}
            {user(userId)}
          </span>
        )}
        {space && <span class="muted">{text.inSpace(app.store.spaces.nameOf(space))}</span>}
      </p>
      {entry.reason && <p dir="auto">{entry.reason}</p>}
      <small>
        {text.by} {user(entry.actorId)} · <Time value={entry.time} />
      </small>
    </>
  );
}

interface RecordProps {
  userId: string;
  /** Whether to read it yet. */
  wanted: boolean;
  /** It is read again when this changes. */
  version: unknown;
}

/** An author's history in a line, which opens to the latest acts. */
export function Record({ userId, wanted, version }: RecordProps): VNode {
  const app = useApp();
  const text = deskText(app);
  const loaded = useLoad(
    async () => (wanted ? app.api.get("admin/audit", { query: { userId, size: entriesCounted } }) : undefined),
    wanted && `${version} ${app.revision.value}`,
  );
  useBanner(loaded);
  const entries = loaded.value?.items ?? [];
  const count = (action: Entry["action"]): number => entries.filter((entry) => entry.action === action).length;
  return (
    <details class="record">
      <summary>
        {text.history}
        {" · "}
        {loaded.value ? text.record(count("takedown"), count("suspend")) : "…"}
        {loaded.value?.nextCursor && text.inLatest(entriesCounted)}
      </summary>
      {entries.slice(0, entriesShown).map((entry) => (
        <div key={entry.id} class="entry">
          <AuditEntry entry={entry} />
        </div>
      ))}
      <a class="button small" href={link("moderation", "users", userId)}>
        {text.wholeHistory}
      </a>
    </details>
  );
}
