import { useComputed } from "@preact/signals";
import type { Comment } from "@tierfeed/client";
import { Ellipsis, Link, Pencil, Reply, Trash2 } from "lucide-preact";
import type { VNode } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { useApp } from "../core/app";
import { link, postLink } from "../core/route";
import type { Detail } from "../core/types";
import { threadText } from "../i18n/thread";
import { ActButtons } from "../moderation/acts";
import { Dialog } from "../parts/dialog";
import { Avatar } from "../parts/images";
import { Edited, Time } from "../parts/labels";
import { SiteReactions } from "../parts/reactions";
import { useReport } from "../parts/report";
import { ProseBy, type Renderer } from "../reader/prose";
import { Composer } from "./composer";
import { draftKey, type Slot } from "./drafts";
import type { Person } from "./mentions";
import type { Thread } from "./thread";

/** What all of a thread's comments need. */
export interface Context {
  thread: Thread;
  post: Detail;
  renderer: Renderer;
  /** The comment that was linked to or has just been written, and whether it has yet to be scrolled to. */
  marked?: { id: string; scroll: boolean };
  people: () => Person[];
  /** Called when the viewer has changed the number of comments. */
  recount: () => void;
}

export function CommentView({ comment, context }: { comment: Comment; context: Context }): VNode {
  const app = useApp();
  const words = threadText(app);
  const { post, thread, marked } = context;
  const element = useRef<HTMLElement>(null);
  const isMarked = marked?.id === comment.id;
  useLayoutEffect(() => {
    if (!isMarked || !marked.scroll) return;
    marked.scroll = false;
    // The comments above it get their text in this same frame.
    requestAnimationFrame(() => {
      // Someone who has gone on to type in another box keeps their place.
      if (document.activeElement instanceof HTMLTextAreaElement && document.activeElement.value) return;
      element.current?.focus({ preventScroll: true });
      element.current?.scrollIntoView({ block: element.current.offsetHeight > innerHeight / 2 ? "start" : "center" });
    });
  }, [marked]);

  const { id, authorId, replyTo, rootId, takedownReason } = comment;
  const answered = replyTo !== rootId && replyTo;
  return (
    <article ref={element} class={isMarked ? "comment marked" : "comment"} data-comment={id} tabIndex={-1}>
      <div class="byline">
        {authorId !== null && (
          <a class="person" href={link("author", authorId)}>
            <Avatar id={authorId} name={comment.authorNickname ?? ""} url={comment.authorAvatar} />
            <bdi>{comment.authorNickname}</bdi>
          </a>
        )}
        {authorId === post.authorId && <span class="badge">{words.author}</span>}
        {answered && (
          <a class="answered" href={postLink(post.id, answered)}>
            <Reply />
            <bdi>{thread.get(answered)?.authorNickname ?? words.anotherReply}</bdi>
          </a>
        )}
        <a class="permalink" href={postLink(post.id, id)}>
          <Time value={comment.createTime} />
        </a>
        <Edited time={comment.editTime} />
      </div>
      {comment.status === "published" ? (
        <Published comment={comment} context={context} />
      ) : (
        <div class="absent">
          <p dir="auto">
            {takedownReason === undefined ? words.absent[comment.status] : words.takenDown(takedownReason)}
          </p>
          {takedownReason !== undefined && <Moderation comment={comment} context={context} />}
          {comment.status === "hidden" && app.viewer && <ReportHidden id={id} />}
        </div>
      )}
    </article>
  );
}

/** Someone may have blocked the viewer just after writing to them. */
function ReportHidden({ id }: { id: string }): VNode {
  const { button, dialog } = useReport("comments", id);
  return (
    <>
      {button}
      {dialog}
    </>
  );
}

function Moderation({ comment, context }: { comment: Comment; context: Context }): VNode | null {
  const app = useApp();
  if (!app.moderates(context.post.space)) return null;
  const reread = (): void => {
    context.recount();
    app.act(() => context.thread.read(comment.id));
  };
  const kind = comment.takedownReason === undefined ? "takedown" : "restore";
  return <ActButtons acts={[{ kind, postId: comment.postId, commentId: comment.id }]} onSent={reread} />;
}

/** Whether a reply's or an edit's box is open: from when its button is pressed, and for as long as it holds a draft. */
function useBox(slot: Slot): [open: boolean, setOpen: (open: boolean) => void] {
  const { commentDrafts, viewer } = useApp();
  const key = draftKey(viewer?.id ?? "", slot);
  const [opened, setOpened] = useState(false);
  // Computed, so that typing in one box doesn't draw every comment again.
  const drafted = useComputed(() => commentDrafts.get(key) !== undefined).value;
  useLayoutEffect(() => setOpened(false), [drafted]);
  return [opened || drafted, setOpened];
}

function Published({ comment, context }: { comment: Comment; context: Context }): VNode {
  const app = useApp();
  const { t, api, viewer } = app;
  const words = threadText(app);
  const { post, thread, renderer, people } = context;
  const { id } = comment;
  const slot = (kind: Slot["kind"]): Slot => ({ postId: post.id, kind, commentId: id });
  const [replying, setReplying] = useBox(slot("reply"));
  const [editing, setEditing] = useBox(slot("edit"));
  const [expanded, setExpanded] = useState(false);
  const [deleting, setDeleting] = useState(false);
  const report = useReport("comments", id);
  const own = viewer?.id === comment.authorId;

  const remove = async (): Promise<void> => {
    await api.delete("comments/{id}", { path: { id } });
    app.commentDrafts.remove(draftKey(viewer?.id ?? "", slot("edit")));
    thread.markDeleted(id);
    context.recount();
    app.tell(words.deleted);
  };
  const copyLink = (): Promise<void> =>
    navigator.clipboard.writeText(new URL(postLink(post.id, id), location.href).href).then(
      () => app.tell(words.copied),
      () => app.tell(words.notCopied, true),
    );

  if (editing) {
    const close = (): void => setEditing(false);
    return <Composer slot={slot("edit")} label={t.edit} initial={comment.content} people={people} onClose={close} />;
  }
  return (
    <>
      <ProseBy renderer={renderer} markdown={comment.content} />
      <footer>
        <SiteReactions subject={comment} />
        {!post.locked && (
          <button type="button" class="button small quiet" name="answer-it" onClick={() => setReplying(true)}>
            <Reply />
            {words.send.reply}
          </button>
        )}
        <button
          type="button"
          class="button small quiet icon"
          name="actions"
          title={t.moreMenu}
          aria-expanded={expanded}
          onClick={() => setExpanded(!expanded)}
        >
          <Ellipsis />
        </button>
        {expanded && (
          <div class="comment-actions">
            {isSecureContext && (
              <button type="button" class="button small quiet" name="copy-link" onClick={copyLink}>
                <Link />
                {words.copyLink}
              </button>
            )}
            {own && !post.locked && (
              <button type="button" class="button small quiet" name="edit-it" onClick={() => setEditing(true)}>
                <Pencil />
                {t.edit}
              </button>
            )}
            {(own || viewer?.id === post.authorId) && (
              <button type="button" class="button small quiet" name="delete" onClick={() => setDeleting(true)}>
                <Trash2 />
                {t.delete}
              </button>
            )}
            {!own && report.button}
            <Moderation comment={comment} context={context} />
          </div>
        )}
      </footer>
      {replying && (
        <Composer
          slot={slot("reply")}
          label={words.replyTo(comment.authorNickname ?? "")}
          people={people}
          onClose={() => setReplying(false)}
        />
      )}
      {report.dialog}
      {deleting && (
        <Dialog title={words.deleteTitle} action={t.delete} danger onSubmit={remove} onClose={() => setDeleting(false)}>
          <p class="muted">{words.deleteHint}</p>
        </Dialog>
      )}
    </>
  );
}
