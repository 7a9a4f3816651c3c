import { FolderInput, Pin, PinOff } from "lucide-preact";
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { useApp } from "../core/app";
import { type Loaded, usePostChange } from "../core/hooks";
import type { Detail, Space } from "../core/types";
import { spacesText } from "../i18n/spaces";
import { Dialog } from "../parts/dialog";
import { Moderate } from "../parts/moderate";
import { More, usePager } from "../parts/paged";

interface ToolsProps {
  post: Detail;
  loaded: Loaded<unknown>;
}

/** What a moderator can do with a published post: pin it in its feed, move it, and take it down. */
export function ModeratorTools({ post, loaded }: ToolsProps): VNode {
  const app = useApp();
  const words = spacesText(app);
  const [moving, setMoving] = useState(false);
  const pinned = post.pinned === true;
  const pin = usePostChange(
    () => app.api.post(`admin/posts/{id}/${pinned ? "unpin" : "pin"}`, { path: { id: post.id } }),
    loaded,
  );
  const { spaces } = app.store;
  // A published post can't leave a members' space.
  const confined = post.space !== null && spaces.get(post.space)?.read === "members";
  const elsewhere = app.isModerator ? spaces.listed.value.length > 0 : spaces.moderated.value.length > 1;
  return (
    <>
      {post.visible === "public" && post.status === "published" && (
        <button type="button" class="button small quiet" name="pin-in-feed" aria-pressed={pinned} {...pin}>
          {pinned ? <PinOff /> : <Pin />}
          {pinned ? words.unpin : words.pin}
        </button>
      )}
      {elsewhere && !confined && (
        <button type="button" class="button small quiet" name="move" onClick={() => setMoving(true)}>
          <FolderInput />
          {words.move}
        </button>
      )}
      <Moderate post={post} loaded={loaded} />
      {moving && <Move post={post} loaded={loaded} onClose={() => setMoving(false)} />}
    </>
  );
}

function Move({ post, loaded, onClose }: ToolsProps & { onClose: () => void }): VNode {
  const app = useApp();
  const { t, api, store } = app;
  const words = spacesText(app);
  const [chosen, setChosen] = useState(post.space ?? "");
  const pager = usePager<Space>("spaces", { query: { size: 50, mine: app.isModerator ? undefined : true } });
  const spaces = new Map([...store.spaces.listed.value, ...pager.items].map((space) => [space.id, space]));
  const move = async (): Promise<void> => {
    await api.patch("knowposts/{id}", { path: { id: post.id }, body: { space: chosen } }).finally(() => {
      app.revision.value++;
      loaded.reload();
    });
  };
  return (
    <Dialog title={words.moveTitle} action={words.move} onSubmit={move} onClose={onClose}>
      <label>
        {t.space}
        <select name="space" value={chosen} onInput={(event) => setChosen(event.currentTarget.value)}>
          {app.isModerator && <option value="">{t.noSpace}</option>}
          {[...spaces.values()]
            .filter(({ id }) => app.moderates(id))
            .map(({ id, name }) => (
              <option key={id} value={id}>
                {name}
              </option>
            ))}
        </select>
      </label>
      <More pager={pager} />
      {spaces.get(chosen)?.read === "members" && <p class="news">{t.membersSpaceHint}</p>}
    </Dialog>
  );
}
