import type { VNode } from "preact";
import { useApp } from "../core/app";
import type { Space } from "../core/types";
import { spacesText } from "../i18n/spaces";

/** A space's size and rules, and the viewer's role in it. */
export function Facts({ space }: { space: Space }): VNode {
  const app = useApp();
  const { format } = app;
  const words = spacesText(app);
  return (
    <div class="byline">
      <span>{words.postCount(space.postCount, format.count(space.postCount))}</span>
      <span>{words.memberCount(space.memberCount, format.count(space.memberCount))}</span>
      {space.read === "members" && <span class="badge">{words.membersOnly}</span>}
      {space.write !== "anyone" && space.write !== space.read && (
        <span class="badge">{words.writers[space.write]}</span>
      )}
      {space.myRole && <span class="badge level-1">{words.roles[space.myRole]}</span>}
    </div>
  );
}
