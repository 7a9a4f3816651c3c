import { MessageCircle } from "lucide-preact";
import type { ComponentChildren, VNode } from "preact";
import { useState } from "preact/hooks";
import { useApp } from "../core/app";
import { useThrottled } from "../core/hooks";
import { type ListName, link } from "../core/route";
import type { Item, Post } from "../core/types";
import { Avatar, OwnImage, renewImagesMillis } from "../parts/images";
import { Badges, SpaceLink, Tags, Time } from "../parts/labels";
import { ReactionButton } from "../parts/reactions";

/** An author pins a post on their own page, and a moderator in its space or else in the public feed. */
function pinnedHere({ isTop, pinned, space }: Item, list: ListName): boolean {
  if (list === "mine" || list === "author") return isTop;
  return pinned === true && list === (space === null ? "latest" : "space");
}

export function Card({ item, list }: { item: Item; list: ListName }): VNode {
  const { t, format } = useApp();
  const draft = list === "drafts";
  return (
    <article class="card" data-id={item.id}>
      <div class="card-text">
        <Byline post={item}>
          {list === "active" && item.activityTime && item.activityTime !== item.publishTime && (
            <span>{t.lastComment(format.ago(item.activityTime))}</span>
          )}
          {list !== "space" && <SpaceLink id={item.space} />}
          <Badges {...item} isTop={pinnedHere(item, list)} />
        </Byline>
        <h2 dir="auto">
          <a href={link("post", item.id)}>{item.title || t.untitled}</a>
        </h2>
        {item.description && <p dir="auto">{item.description}</p>}
      </div>
      <Cover key={item.coverImage} item={item} />
      <footer>
        <Tags tags={item.tags.slice(0, 4)} />
        {!draft && (
          <div class="reactions">
            <CommentCount post={item} />
            <ReactionButton subject={item} kind="like" />
            <ReactionButton subject={item} kind="fav" />
          </div>
        )}
      </footer>
    </article>
  );
}

/** A cover loads when it comes into view, by when a signed address may have expired. */
function Cover({ item }: { item: Item }): VNode {
  const { api } = useApp();
  const [url, setUrl] = useState(item.coverImage);
  const renew = useThrottled(async () => {
    // A card does without a cover that can't be had.
    const post = await api.get("knowposts/detail/{id}", { path: { id: item.id } }).catch(() => null);
    if (post) setUrl(post.images[0] ?? null);
  }, renewImagesMillis);
  return <OwnImage url={url} class="cover" onBroken={renew} />;
}

export function Byline({ post, children }: { post: Post; children: ComponentChildren }): VNode {
  return (
    <div class="byline">
      <a class="person" href={link("author", post.authorId)}>
        <Avatar id={post.authorId} name={post.authorNickname} url={post.authorAvatar} />
        <bdi>{post.authorNickname}</bdi>
      </a>
      <Time value={post.publishTime} />
      {children}
    </div>
  );
}

function CommentCount({ post }: { post: Post }): VNode {
  const { t, format, store } = useApp();
  const count = store.commentCounts.get(post);
  return (
    <span class="reaction comments" role="img" title={t.comments} aria-label={`${t.comments} ${count}`}>
      <MessageCircle />
      {format.compact(count)}
    </span>
  );
}
