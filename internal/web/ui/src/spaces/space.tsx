import { LogOut, PenLine, Plus, Settings, Trash2 } from "lucide-preact";
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { useApp } from "../core/app";
import { hasStatus } from "../core/failure";
import { type Loaded, useBanner, useLoad, usePostChange, useTitle } from "../core/hooks";
import { type ListRoute, link } from "../core/route";
import type { Space } from "../core/types";
import { spacesText } from "../i18n/spaces";
import { Dialog } from "../parts/dialog";
import { Pending } from "../parts/notice";
import { Feed } from "../reader/list";
import { Facts } from "./facts";
import { Members } from "./members";
import { SpaceSettings } from "./settings";

/** A space's posts in one of three orders, or its members. */
export function SpacePage({ route }: { route: ListRoute }): VNode {
  const app = useApp();
  const { t, api, store } = app;
  const { subject: id, part } = route;
  const loaded = useLoad(() => api.get("spaces/{id}", { path: { id } }), store.made.space.value);
  const hidden = hasStatus(loaded.error, 404) || hasStatus(loaded.error, 401);
  const space = loaded.value ?? store.spaces.get(id);
  const title = space?.name ?? "…";
  useBanner(hidden ? undefined : loaded);
  useTitle(part === "members" ? title : null);
  if (hidden) return <Pending of={loaded} />;

  const parts = { "": t.lists.latest, hot: t.lists.hot, active: t.lists.active, members: spacesText(app).members };
  const top = (
    <>
      {space && <About space={space} loaded={loaded} />}
      <div class="segments">
        {Object.entries(parts).map(([name, label]) => (
          <a key={name} href={link("space", id, name)} aria-current={name === (part ?? "")}>
            {label}
          </a>
        ))}
      </div>
    </>
  );
  if (part !== "members") {
    return (
      <Feed route={route} title={title} onRefresh={loaded.reload}>
        {top}
      </Feed>
    );
  }
  return (
    <div class="with-rail">
      <div class="list">
        <div class="heading">
          <h1 dir="auto">{title}</h1>
        </div>
        {top}
        {space && <Members space={space} />}
      </div>
      <div class="rail" />
    </div>
  );
}

function About({ space, loaded }: { space: Space; loaded: Loaded<Space> }): VNode {
  const app = useApp();
  const { t, api } = app;
  const words = spacesText(app);
  const [dialog, setDialog] = useState<"leave" | "settings" | "delete">();
  const close = (): void => setDialog(undefined);
  const { id, myRole } = space;

  const setMember = async (method: "put" | "delete"): Promise<void> => {
    const path = { id, userId: app.viewer?.id ?? "" };
    await app.api.request(method, "spaces/{id}/members/{userId}", { path }).finally(() => app.spacesChanged());
  };
  const toggle = usePostChange(() => setMember(myRole ? "delete" : "put"), loaded);
  const hardToUndo = myRole === "moderator" || (myRole && space.read === "members");
  const leave = async (): Promise<void> => {
    await setMember("delete");
    if (space.read === "members") location.replace(link("spaces"));
  };
  const remove = async (): Promise<void> => {
    await api.delete("spaces/{id}", { path: { id } });
    app.spacesChanged();
    app.tell(words.deleted);
    location.replace(link("spaces"));
  };

  return (
    <div class="panel space">
      {space.description && <p dir="auto">{space.description}</p>}
      <Facts space={space} />
      <div class="actions">
        {app.mayPostIn(space) && (
          <a class="button small" href={link("write", id)}>
            <PenLine />
            {t.write}
          </a>
        )}
        {myRole ? (
          <button
            type="button"
            class="button small"
            name="leave"
            {...(hardToUndo ? { onClick: () => setDialog("leave") } : toggle)}
          >
            <LogOut />
            {words.leave}
          </button>
        ) : (
          (space.read === "anyone" || app.isAdmin) && (
            <button type="button" class="button small primary" name="join" {...toggle}>
              <Plus />
              {words.join}
            </button>
          )
        )}
        {app.isAdmin && (
          <>
            <button type="button" class="button small quiet" name="settings" onClick={() => setDialog("settings")}>
              <Settings />
              {t.edit}
            </button>
            <button type="button" class="button small quiet" name="delete" onClick={() => setDialog("delete")}>
              <Trash2 />
              {t.delete}
            </button>
          </>
        )}
      </div>
      {dialog === "settings" && <SpaceSettings space={space} onSaved={() => app.tell(t.saved)} onClose={close} />}
      {dialog === "leave" && (
        <Dialog title={words.leaveTitle} action={words.leave} danger onSubmit={leave} onClose={close}>
          <p class="muted">{space.read === "members" ? words.leaveMembersHint : words.leaveModeratorHint}</p>
        </Dialog>
      )}
      {dialog === "delete" && (
        <Dialog title={words.deleteTitle} action={t.delete} danger onSubmit={remove} onClose={close}>
          <p class="muted">{words.deleteHint}</p>
        </Dialog>
      )}
    </div>
  );
}
