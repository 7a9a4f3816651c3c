import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { type App, useApp } from "../core/app";
import { useBanner, useLoad } from "../core/hooks";
import { useReached } from "../core/in-view";
import { useOutcome } from "../core/outcome";
import { type At, type Row, type Rows, useRows } from "../core/rows";
import type { Profile } from "../core/types";
import { peopleText } from "../i18n/people";
import { Dialog } from "../parts/dialog";
import { Person, RowList, RowsHeading } from "../parts/rows";
import { singleClick } from "../parts/single-click";
import { PeopleTabs } from "./tabs";

type List = "requests" | "followers" | "blocks";
type Decision = "approve" | "turnDown" | "remove" | "unblock";

async function readPage(
  { api, viewer }: App,
  list: List,
  at: At,
): Promise<{ items: Profile[]; nextCursor: string | null }> {
  if (list !== "followers") return api.get(`relation/${list}`, { query: at });
  const query = { userId: viewer?.id ?? "", cursor: at.cursor, limit: at.size };
  const { data, headers } = await api.request("get", "relation/followers", { query });
  return { items: data, nextCursor: headers.get("Tierfeed-Next-Cursor") };
}

function send({ api, store }: App, decision: Decision, toUserId: string): Promise<unknown> {
  if (decision === "unblock") return store.follows.block(toUserId, false);
  return api.post(decision === "approve" ? "relation/approve" : "relation/remove", { query: { toUserId } });
}

export function PeopleList({ list }: { list: List }): VNode {
  const app = useApp();
  const text = peopleText(app);
  const rows = useRows({ read: (at) => readPage(app, list, at), idOf: (person) => person.id, steady: true });
  return (
    <div class="column people">
      <RowsHeading title={text.title} of={rows} />
      <PeopleTabs here={list} />
      <p class="muted hint">{text.hints[list]}</p>
      <RowList of={rows} empty={text.empty[list]}>
        {rows.value?.rows.map((row) => (
          <PersonRow key={row.id} list={list} row={row} rows={rows} />
        ))}
      </RowList>
    </div>
  );
}

function PersonRow({ list, row, rows }: { list: List; row: Row<Profile>; rows: Rows }): VNode {
  const app = useApp();
  const text = peopleText(app);
  const toUserId = row.id;
  const [element, reached] = useReached<HTMLElement>();
  const { gone, outcome, record } = useOutcome<Decision>(row, rows);
  const [sending, setSending] = useState(false);
  const [removing, setRemoving] = useState(false);
  // The list of followers doesn't say who is approved.
  const judged = reached && list === "followers";
  const status = useLoad(
    async () => (judged ? app.api.get("relation/status", { query: { toUserId } }) : undefined),
    judged,
  );
  useBanner(status);

  const decide = async (decision: Decision): Promise<void> => {
    setSending(true);
    try {
      await send(app, decision, toUserId);
    } finally {
      // Even a call that fails may have changed it.
      app.revision.value++;
      status.reload();
      setSending(false);
    }
    if (list !== "followers" || decision === "remove") record(decision);
  };
  const busy = sending || (judged && status.loading);
  const button = (decision: Decision, press: () => void = () => app.act(() => decide(decision))): VNode => (
    <button
      type="button"
      class={decision === "approve" && list === "requests" ? "button small primary" : "button small"}
      name={decision}
      aria-busy={busy}
      onClick={() => busy || press()}
    >
      {text.buttons[decision]}
    </button>
  );

  return (
    <article ref={element} class={gone ? "panel member gone" : "panel member"} data-id={row.id}>
      <Person user={row.item} />
      <div class="actions acts" onClickCapture={singleClick}>
        {gone ? (
          <p class="outcome">{outcome ? text.done[outcome] : text.gone}</p>
        ) : list === "requests" ? (
          <>
            {button("turnDown")}
            {button("approve")}
          </>
        ) : list === "followers" ? (
          <>
            {status.value?.approved === true && <span class="badge approved">{text.done.approve}</span>}
            {status.value?.approved === false && button("approve")}
            {button("remove", () => setRemoving(true))}
          </>
        ) : (
          button("unblock")
        )}
        {removing && (
          <Dialog
            key="dialog"
            title={text.removeTitle(row.item.nickname)}
            action={text.buttons.remove}
            danger
            onSubmit={() => decide("remove")}
            onClose={() => setRemoving(false)}
          >
            <p class="muted">{text.removeHint}</p>
          </Dialog>
        )}
      </div>
    </article>
  );
}
