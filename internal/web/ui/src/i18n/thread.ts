import type { App } from "../core/app";

const en = {
  count: (count: number, written: string) =>
    count === 0 ? "No comments yet" : `${written} ${count === 1 ? "comment" : "comments"}`,
  sorts: { old: "Oldest", new: "Newest", top: "Top" },
  write: "Write a comment…",
  replyTo: (name: string) => `Reply to ${name}…`,
  hint: "Markdown. Type @ to mention someone.",
  mention: "People to mention",
  send: { comment: "Comment", reply: "Reply", edit: "Save" },
  unanswered: "This may have been posted already. Sending it again won't post it twice.",
  discardHint: "The text that isn't saved will be lost.",
  discardUnanswered: "An earlier attempt got no answer. If the comment appears, you can delete it.",
  stranded: "What this was written for has gone. Your text is still here.",
  reportHidden: "If a block hides it from you, you can still report it.",
  locked: "This post is locked, so comments can't be added or edited.",
  notFound: "That comment has been deleted, or you may not see it.",
  fromStart: "Show all comments",
  moreComments: "Show more comments",
  moreReplies: (count: number, written: string) => `Show ${written} more ${count === 1 ? "reply" : "replies"}`,
  author: "Author",
  anotherReply: "A reply",
  absent: { hidden: "This comment is hidden.", deleted: "This comment was deleted." },
  takenDown: (reason: string) => `A moderator took this comment down${reason ? `: ${reason}` : "."}`,
  copyLink: "Copy link",
  copied: "Link copied",
  notCopied: "The browser didn't allow that. The comment's time is its link.",
  deleteTitle: "Delete this comment?",
  deleteHint: "Replies to it stay. This can't be undone.",
  deleted: "Comment deleted",
};

const zh: typeof en = {
  count: (count, written) => (count === 0 ? "还没有评论" : `${written} 条评论`),
  sorts: { old: "最早", new: "最新", top: "最赞" },
  write: "写下你的评论…",
  replyTo: (name) => `回复 ${name}…`,
  hint: "支持 Markdown，输入 @ 可提及他人。",
  mention: "可提及的人",
  send: { comment: "评论", reply: "回复", edit: "保存" },
  unanswered: "这条评论可能已经发出。再次发送不会重复发布。",
  discardHint: "未保存的文字将会丢失。",
  discardUnanswered: "之前的一次发送没有收到回应。如果评论出现了，你可以删除它。",
  stranded: "原帖或原评论已不存在，你的文字还在。",
  reportHidden: "如果是因为屏蔽而看不到它，你仍然可以举报。",
  locked: "帖子已锁定，无法发表或修改评论。",
  notFound: "那条评论已被删除，或你无权查看。",
  fromStart: "查看全部评论",
  moreComments: "显示更多评论",
  moreReplies: (_, written) => `展开其余 ${written} 条回复`,
  author: "作者",
  anotherReply: "一条回复",
  absent: { hidden: "这条评论已隐藏。", deleted: "这条评论已删除。" },
  takenDown: (reason) => `这条评论已被版主下架${reason ? `：${reason}` : "。"}`,
  copyLink: "复制链接",
  copied: "链接已复制",
  notCopied: "浏览器不允许复制。评论的时间就是它的链接。",
  deleteTitle: "删除这条评论？",
  deleteHint: "它的回复会保留。删除后无法恢复。",
  deleted: "评论已删除",
};

/** The words of a post's comments, in the page's language. */
export function threadText(app: App): typeof en {
  return app.words({ en, zh });
}
