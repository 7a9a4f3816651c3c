import type { App } from "../core/app";

const en = {
  title: "Notifications",
  empty: "No notifications",
  unread: "New",
  between: ", ",
  others: (count: number, shown: string) => ` and ${shown} ${count === 1 ? "other" : "others"}`,
  deeds: {
    comment: " commented on your post",
    reply: " replied to you",
    mention: " mentioned you",
    reaction: " reacted to your post",
    follow: " followed you",
    follow_request: " asked to follow you",
    takedown: "A moderator took down your post",
  },
  /** Where it differs for a comment. */
  commentDeeds: { reaction: " reacted to your comment", takedown: "A moderator took down your comment" },
  reason: "Reason: ",
};

const zh: typeof en = {
  title: "通知",
  empty: "没有通知",
  unread: "未读",
  between: "、",
  others: (_, shown) => ` 和另外 ${shown} 人`,
  deeds: {
    comment: " 评论了你的帖子",
    reply: " 回复了你",
    mention: " 提到了你",
    reaction: " 回应了你的帖子",
    follow: " 关注了你",
    follow_request: " 申请关注你",
    takedown: "管理员下架了你的帖子",
  },
  commentDeeds: { reaction: " 回应了你的评论", takedown: "管理员下架了你的评论" },
  reason: "理由：",
};

export const notificationText = (app: App): typeof en => app.words({ en, zh });
