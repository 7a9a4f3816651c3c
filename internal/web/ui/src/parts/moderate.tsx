import type { VNode } from "preact";
import { useApp } from "../core/app";
import { hasStatus } from "../core/failure";
import { type Loaded, useLoad } from "../core/hooks";
import { link } from "../core/route";
import type { Detail } from "../core/types";
import { actText } from "../i18n/acts";
import { ActButtons } from "../moderation/acts";

/** A moderator's button on a post's page. Restore is offered only for the post's own takedown, not for a suspension. */
export function Moderate({ post, loaded }: { post: Detail; loaded: Loaded<unknown> }): VNode {
  const app = useApp();
  const text = actText(app);
  const down = post.takedownReason !== undefined;
  const userId = post.authorId;
  // A takedown's status covers a suspension's. The author's profile tells, since a suspended user has none.
  const author = useLoad(async () => down && app.api.get("users/{userId}", { path: { userId } }), down);
  const authorSuspended = down ? hasStatus(author.error, 404) : post.status === "taken_down";
  return (
    <ActButtons
      acts={[{ kind: down ? "restore" : "takedown", postId: post.id, name: post.title, authorSuspended }]}
      busy={loaded.loading}
      onSent={loaded.reload}
    >
      {authorSuspended && (
        <small class="suspension">
          {down ? text.staysHidden : text.hiddenBySuspension}{" "}
          {app.isModerator && <a href={link("moderation", "users", userId)}>{text.history}</a>}
        </small>
      )}
    </ActButtons>
  );
}
