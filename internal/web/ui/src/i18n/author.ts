import type { App } from "../core/app";

const en = {
  editProfile: "Edit profile",
  people: "People and privacy",
  requested: "Requested",
  withdraw: "Withdraw your request",
  block: "Block",
  unblock: "Unblock",
  blockTitle: (name: string) => `Block ${name}?`,
  blockHint: "While signed in, neither of you will see the other's posts or comments. Follows between you end.",
  blocked: "You have blocked this person.",
};

const zh: typeof en = {
  editProfile: "编辑资料",
  people: "人际与隐私",
  requested: "已申请",
  withdraw: "撤回关注申请",
  block: "屏蔽",
  unblock: "解除屏蔽",
  blockTitle: (name) => `屏蔽 ${name}？`,
  blockHint: "登录后，你们将互相看不到对方的帖子和评论，彼此的关注也会解除。",
  blocked: "你已屏蔽此人。",
};

export const authorText = (app: App): typeof en => app.words({ en, zh });
