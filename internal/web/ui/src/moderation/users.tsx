import type { ItemOf } from "@tierfeed/client";
import { ArrowLeft } from "lucide-preact";
import type { VNode } from "preact";
import { useApp } from "../core/app";
import { hasStatus } from "../core/failure";
import { useBanner, useLoad, useTitle } from "../core/hooks";
import { useOutcome } from "../core/outcome";
import { link } from "../core/route";
import { type Row, type Rows, useKeptCurrent, useRows } from "../core/rows";
import { deskText } from "../i18n/desk";
import { Pending } from "../parts/notice";
import { Person, RowList } from "../parts/rows";
import { Counters } from "../reader/author";
import { type Act, ActButtons } from "./acts";
import { AuditEntry, useAudit } from "./audit";
import { DeskList } from "./frame";

export function SuspendedUsers(): VNode {
  const { api } = useApp();
  const rows = useRows({
    read: (at) => api.get("admin/users", { query: { ...at, suspended: true } }),
    idOf: (user) => user.id,
    steady: true,
  });
  return (
    <DeskList tab="suspended" rows={rows}>
      {rows.value?.rows.map((row) => (
        <SuspendedUser key={row.id} row={row} rows={rows} />
      ))}
    </DeskList>
  );
}

function SuspendedUser({ row, rows }: { row: Row<ItemOf<"admin/users">>; rows: Rows }): VNode {
  const text = deskText(useApp());
  const { gone, outcome, record } = useOutcome<"lift">(row, rows);
  const user = row.item;
  return (
    <article class={gone ? "panel member gone" : "panel member"} data-id={row.id}>
      <Person user={user} href={link("moderation", "users", user.id)} />
      <ActButtons
        acts={gone ? [] : [{ kind: "lift", userId: user.id, name: user.nickname || user.id }]}
        onSent={(_, confirmed) => confirmed && record("lift")}
      >
        {gone && <p class="outcome">{outcome ? text.you[outcome] : text.gone}</p>}
      </ActButtons>
    </article>
  );
}

/** One user, what may be done about them, and what has been. */
export function UserPage({ id }: { id: string }): VNode {
  const app = useApp();
  const text = deskText(app);
  const loaded = useLoad(async () => {
    const user = await app.api.get("admin/users/{userId}", { path: { userId: id } }).catch((error: unknown) => {
      if (hasStatus(error, 404)) return null;
      throw error;
    });
    return { user };
  });
  useKeptCurrent(loaded);
  useBanner(loaded.value && loaded);
  const user = loaded.value?.user;
  const name = user?.nickname || id;
  useTitle(name);
  if (!loaded.value) return <Pending of={loaded} />;

  const acts: Act[] = [];
  if (user && id !== app.viewer?.id) {
    acts.push({ kind: user.suspended ? "lift" : "suspend", userId: id, name });
    if (app.isAdmin) acts.push({ kind: "erase", userId: id, name: name === id ? id : `${name} (${id})` });
  }
  return (
    <div class="column desk">
      <div class="heading">
        <a class="button quiet back" href={link("moderation")}>
          <ArrowLeft />
          {text.title}
        </a>
      </div>
      <div class={loaded.error ? "panel standing unconfirmed" : "panel standing"}>
        <header>
          <Person user={user ?? { id, nickname: "", avatar: null }} />
          {user?.suspended && <span class="badge suspended">{text.suspended}</span>}
        </header>
        {user ? <Counters user={user} /> : <p class="muted">{text.noAccount}</p>}
        {user?.bio && <p dir="auto">{user.bio}</p>}
        <ActButtons acts={acts} onSent={loaded.reload} />
      </div>
      <h2>{text.history}</h2>
      <History userId={id} />
    </div>
  );
}

function History({ userId }: { userId: string }): VNode {
  const text = deskText(useApp());
  const rows = useAudit(userId);
  useKeptCurrent(rows);
  return (
    <RowList of={rows} empty={text.noHistory}>
      {rows.value?.rows.map(({ id, item }) => (
        <article key={id} class="panel entry" data-id={id}>
          <AuditEntry entry={item} />
        </article>
      ))}
    </RowList>
  );
}
