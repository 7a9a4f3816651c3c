import type { ItemOf } from "@tierfeed/client";
import { UserPlus, Users } from "lucide-preact";
import type { VNode } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { useApp } from "../core/app";
import { link } from "../core/route";
import type { Space } from "../core/types";
import { spacesText } from "../i18n/spaces";
import { Dialog } from "../parts/dialog";
import { Avatar } from "../parts/images";
import { Notice } from "../parts/notice";
import { More, usePager } from "../parts/paged";

type Member = ItemOf<"spaces/{id}/members">;

const route = "spaces/{id}/members/{userId}";

/** A space's members, whom an admin or its moderator can add, promote and remove. */
export function Members({ space }: { space: Space }): VNode {
  const app = useApp();
  const words = spacesText(app);
  const { id } = space;
  const pager = usePager<Member>("spaces/{id}/members", { path: { id } });
  const [adding, setAdding] = useState(false);
  const manages = app.isAdmin || space.myRole === "moderator";

  const changes = app.store.made.space.value;
  const first = useRef(changes);
  useEffect(() => {
    if (changes !== first.current) pager.refresh();
  }, [changes]);

  const add = async (userId: string): Promise<void> => {
    await app.api.put(route, { path: { id, userId } }).finally(() => app.spacesChanged());
  };
  return (
    <>
      {manages && (
        <button type="button" class="button small add-member" name="add" onClick={() => setAdding(true)}>
          <UserPlus />
          {words.add}
        </button>
      )}
      {pager.items.length > 0 && (
        <ul class="panel members">
          {pager.items.map((member) => (
            <Row key={member.id} spaceId={id} member={member} manages={manages} />
          ))}
        </ul>
      )}
      {pager.ended && pager.items.length === 0 && <Notice icon={Users} title={words.noMembers} />}
      <More pager={pager} />
      {adding && (
        <Dialog title={words.add} action={words.add} onSubmit={add} onClose={() => setAdding(false)}>
          <label>
            {words.userId}
            <input name="answer" required spellcheck={false} />
          </label>
        </Dialog>
      )}
    </>
  );
}

function Row({ spaceId, member, manages }: { spaceId: string; member: Member; manages: boolean }): VNode {
  const app = useApp();
  const words = spacesText(app);
  const [removing, setRemoving] = useState(false);
  const [busy, setBusy] = useState(false);
  const path = { id: spaceId, userId: member.id };
  const role = member.role === "moderator" ? "member" : "moderator";
  const changeRole = async (): Promise<void> => {
    setBusy(true);
    await app.act(() => app.api.put(route, { path, body: { role } }).finally(() => app.spacesChanged()));
    setBusy(false);
  };
  const remove = async (): Promise<void> => {
    await app.api.delete(route, { path }).finally(() => app.spacesChanged());
  };
  return (
    <li data-member={member.id}>
      <a class="person" href={link("author", member.id)}>
        <Avatar id={member.id} name={member.nickname} url={member.avatar} />
        <bdi>{member.nickname}</bdi>
      </a>
      {member.role === "moderator" && <span class="badge level-1">{words.roles.moderator}</span>}
      {manages && member.id !== app.viewer?.id && (
        <div class="actions">
          <button type="button" class="button small quiet" name="role" aria-busy={busy} onClick={changeRole}>
            {words.make[role]}
          </button>
          <button type="button" class="button small quiet danger" name="remove" onClick={() => setRemoving(true)}>
            {words.remove}
          </button>
        </div>
      )}
      {removing && (
        <Dialog
          title={words.removeTitle(member.nickname)}
          action={words.remove}
          danger
          onSubmit={remove}
          onClose={() => setRemoving(false)}
        >
          <p class="muted">{words.removeHint}</p>
        </Dialog>
      )}
    </li>
  );
}
