import type { Comment } from "@tierfeed/client";
import { Lock } from "lucide-preact";
import type { VNode } from "preact";
import { useEffect, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { useApp } from "../core/app";
import { useBanner, useLive, useLoad } from "../core/hooks";
import { stored } from "../core/stored";
import type { Detail } from "../core/types";
import { threadText } from "../i18n/thread";
import { Pending } from "../parts/notice";
import { More } from "../parts/paged";
import { useReport } from "../parts/report";
import type { Renderer } from "../reader/prose";
import { CommentView, type Context } from "./comment";
import { Composer } from "./composer";
import { type Draft, draftKey } from "./drafts";
import type { Person } from "./mentions";
import { byAge, type Sort, sorts, Thread } from "./thread";

interface CommentsProps {
  post: Detail;
  renderer: Renderer;
  /** The comment that the address names. */
  linkedId?: string;
}

/** The conversation under a post. */
export function Comments({ post, renderer, linkedId }: CommentsProps): VNode {
  const app = useApp();
  const { api, store, visits, commentDrafts } = app;
  const words = threadText(app);
  const thread = useMemo(() => store.keep(visits.current.peek().key, () => new Thread(api, post.id)), []);
  const preferred = useMemo(() => stored<Sort>("comment-sort", "old"), []);
  const [marked, setMarked] = useState(linkedId ? { id: linkedId, scroll: !visits.place } : undefined);
  const opened = useLoad(async () => (thread.walk.peek() ? thread.refresh() : thread.open(preferred.peek(), linkedId)));
  const walk = thread.walk.value;
  const started = walk !== null && walk.pager.pages.value.length > 0;
  useLatePlace(started);

  const recount = (): void => void store.recount([post.id]);
  const saved = commentDrafts.saved.value;
  useLayoutEffect(() => {
    if (!saved) return;
    commentDrafts.saved.value = null;
    if (saved.postId !== post.id) return;
    thread.learn(saved);
    if (saved.rootId && !thread.get(saved.rootId)) app.act(() => thread.find(saved.id));
    setMarked({ id: saved.id, scroll: true });
    recount();
  }, [saved]);
  useLive([`post:${post.id}`], (event) => {
    if (event.type === "comment" && event.data.postId === post.id) thread.announce(event.data.id);
    if (event.type === "reset") thread.refresh();
  });

  const people = (): Person[] =>
    [post, ...thread.all].flatMap(({ authorId: id, authorNickname: nickname }) =>
      id && nickname ? [{ id, nickname }] : [],
    );
  const context: Context = { thread, post, renderer, marked, people, recount };
  const choose = (sort: Sort): void => {
    preferred.value = sort;
    thread.start(sort);
  };
  const count = store.commentCounts.get(post);
  useRemovals(thread, count);
  return (
    <section class="panel thread">
      <div class="heading">
        <h2>{words.count(count, app.format.count(count))}</h2>
        {count > 1 && (
          <div class="segments">
            {sorts.map((sort) => (
              <button
                key={sort}
                type="button"
                name={sort}
                aria-pressed={sort === walk?.sort}
                onClick={() => choose(sort)}
              >
                {words.sorts[sort]}
              </button>
            ))}
          </div>
        )}
      </div>
      {post.locked && (
        <p class="news locked">
          <Lock />
          {words.locked}
        </p>
      )}
      <Boxes context={context} />
      {walk && linkedId && marked?.id === linkedId && !thread.get(linkedId) && <p class="news">{words.notFound}</p>}
      {walk?.around && (
        <button type="button" class="button more" name="from-start" onClick={() => thread.start(walk.sort)}>
          {words.fromStart}
        </button>
      )}
      {!walk ? <Pending of={opened} /> : started ? <Roots context={context} /> : <More pager={walk.pager} />}
    </section>
  );
}

/** No event names a removed comment, but the count falls. A reply or an edit that is being typed keeps its box. */
function useRemovals(thread: Thread, count: number): void {
  const { commentDrafts, viewer } = useApp();
  const before = useRef(count);
  useEffect(() => {
    const typing = commentDrafts
      .of(viewer?.id ?? "")
      .some((draft) => draft.postId === thread.postId && draft.commentId);
    if (count < before.current && !typing) thread.refresh();
    before.current = count;
  }, [count]);
}

/** A place among the comments can't be reached until they have come. A reader who has moved since is left alone. */
function useLatePlace(ready: boolean): void {
  const { visits } = useApp();
  const [top, setTop] = useState<number>();
  useEffect(() => setTop(scrollY), []);
  useEffect(() => {
    if (ready && scrollY === top && (visits.place?.top ?? 0) > top) scrollTo(0, visits.place?.top ?? 0);
  }, [ready, top]);
}

/** The box for a new comment, and the drafts whose comment has gone. The comments of the other drafts are fetched. */
function Boxes({ context: { thread, post, people } }: { context: Context }): VNode {
  const app = useApp();
  const words = threadText(app);
  const drafts = app.commentDrafts.of(app.viewer?.id ?? "").filter(({ postId }) => postId === post.id);
  const unseen = drafts.flatMap(({ commentId }) => (commentId && !thread.get(commentId) ? [commentId] : []));
  const found = useLoad(() => Promise.all(unseen.map((id) => thread.find(id))), String(unseen));
  useBanner(found);
  const stranded = drafts.filter(({ commentId }) => commentId && thread.get(commentId)?.status !== "published");
  return (
    <>
      {(!post.locked || drafts.some(({ kind }) => kind === "comment")) && (
        <Composer slot={{ postId: post.id, kind: "comment" }} label={words.write} people={people} />
      )}
      {!found.loading && stranded.map((draft) => <Stranded key={draftKey("", draft)} draft={draft} />)}
    </>
  );
}

/** What is left of a post that the viewer can't see: a way to report it across a block, and what they were typing. */
export function UnderMissingPost({ postId }: { postId: string }): VNode {
  const app = useApp();
  const { commentDrafts, viewer } = app;
  const report = useReport("knowposts", postId);
  const drafts = commentDrafts.of(viewer?.id ?? "").filter((draft) => draft.postId === postId);
  return (
    <div class="column">
      {viewer && (
        <div class="absent report-missing">
          {threadText(app).reportHidden}
          {report.button}
        </div>
      )}
      {report.dialog}
      {drafts.map((draft) => (
        <Stranded key={draftKey("", draft)} draft={draft} />
      ))}
    </div>
  );
}

function Stranded({ draft: { postId, kind, commentId } }: { draft: Draft }): VNode {
  const words = threadText(useApp());
  return (
    <div class="offer">
      <h2>{words.stranded}</h2>
      <Composer slot={{ postId, kind, commentId }} label={words.write} people={() => []} />
    </div>
  );
}

function Roots({ context }: { context: Context }): VNode {
  const words = threadText(useApp());
  const { thread } = context;
  const { walked, beyond } = thread.roots;
  const walk = thread.walk.value;
  const branch = (root: Comment): VNode => <Branch key={root.id} root={root} context={context} />;
  const more = walk && <More key="more" pager={walk.pager} label={words.moreComments} />;
  // One flat list, so that a comment keeps its elements, and its box the caret, when the walk reaches it.
  const rows =
    walk?.sort === "new"
      ? [...[...walked, ...beyond].sort(byAge).reverse().map(branch), more]
      : [...walked.map(branch), more, ...beyond.map(branch)];
  return <div class="branches">{rows}</div>;
}

/** A top-level comment and its replies. */
function Branch({ root, context }: { root: Comment; context: Context }): VNode {
  const app = useApp();
  const { thread } = context;
  const { walked, beyond, left, pager } = thread.repliesTo(root);
  const label = threadText(app).moreReplies(left, app.format.count(left));
  const view = (comment: Comment): VNode => <CommentView key={comment.id} comment={comment} context={context} />;
  const more = pager ? (
    <More key="more" pager={pager} label={label} />
  ) : (
    left > 0 && (
      <button key="more" type="button" class="button more" name="more" onClick={() => thread.openReplies(root.id)}>
        {label}
      </button>
    )
  );
  return (
    <div class="branch">
      {view(root)}
      <div class="replies">{[...walked.map(view), more, ...beyond.map(view)]}</div>
    </div>
  );
}
