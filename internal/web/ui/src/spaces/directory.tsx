import { LayoutGrid, Plus } from "lucide-preact";
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { useApp } from "../core/app";
import { usePlace, useTitle } from "../core/hooks";
import { link } from "../core/route";
import type { Space } from "../core/types";
import { spacesText } from "../i18n/spaces";
import { Notice } from "../parts/notice";
import { More, usePager } from "../parts/paged";
import { Facts } from "./facts";
import { SpaceSettings } from "./settings";

/** The spaces that the viewer may read, their own first. */
export function Directory(): VNode {
  const app = useApp();
  const { t, store } = app;
  const words = spacesText(app);
  const pager = usePager<Space>("spaces");
  const [creating, setCreating] = useState(false);
  useTitle(t.spaces);
  usePlace(pager.pages.value[0]);
  const mine = store.spaces.listed.value.filter(({ myRole }) => myRole);
  const spaces = new Map([...mine, ...pager.items].map((space) => [space.id, space]));
  return (
    <div class="column">
      <div class="heading">
        <h1>{t.spaces}</h1>
        {app.isAdmin && (
          <button type="button" class="button" name="create" onClick={() => setCreating(true)}>
            <Plus />
            {words.create}
          </button>
        )}
      </div>
      {[...spaces.values()].map((space) => (
        <article key={space.id} class="card space-card">
          <h2 dir="auto">
            <a href={link("space", space.id)}>{space.name}</a>
          </h2>
          {space.description && <p dir="auto">{space.description}</p>}
          <Facts space={space} />
        </article>
      ))}
      {pager.ended && spaces.size === 0 && <Notice icon={LayoutGrid} title={words.none} hint={words.noneHint} />}
      <More pager={pager} />
      {creating && (
        <SpaceSettings onSaved={({ id }) => location.assign(link("space", id))} onClose={() => setCreating(false)} />
      )}
    </div>
  );
}
