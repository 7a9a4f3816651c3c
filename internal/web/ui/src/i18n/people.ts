import type { App } from "../core/app";

const en = {
  title: "People and privacy",
  tabs: { requests: "Requests", followers: "Followers", blocks: "Blocked", settings: "Settings" },
  empty: { requests: "Nobody is waiting to follow you", followers: "No followers yet", blocks: "You block nobody" },
  hints: {
    requests: "Those whom you approve follow you, and read all your followers-only posts.",
    followers:
      "A follower reads the followers-only posts that you publish after they follow. An approved one reads all.",
    blocks: "While signed in, you and they don't see each other's posts or comments.",
  },
  buttons: { approve: "Approve", turnDown: "Turn down", remove: "Remove", unblock: "Unblock" },
  done: { approve: "Approved", turnDown: "Turned down", remove: "Removed", unblock: "Unblocked" },
  gone: "No longer in this list.",
  removeTitle: (name: string) => `Remove ${name}?`,
  removeHint: "They stop following you, and can no longer read your followers-only posts. They may follow you again.",
  approveFollows: "Approve each new follower",
  approveFollowsHint:
    "While this is on, a follow is a request that waits for you. While it is off, anyone may follow you, and read the followers-only posts that you publish from then on.",
  data: "Your data",
  dataHint: "Your profile, posts, comments, reactions, follows and blocks, as a JSON Lines file.",
  download: "Download",
};

const zh: typeof en = {
  title: "人际与隐私",
  tabs: { requests: "申请", followers: "粉丝", blocks: "已屏蔽", settings: "设置" },
  empty: { requests: "没有待处理的关注申请", followers: "还没有粉丝", blocks: "你没有屏蔽任何人" },
  hints: {
    requests: "经你批准的人会成为粉丝，并能阅读你所有仅粉丝可见的帖子。",
    followers: "粉丝能阅读其关注之后发布的仅粉丝可见的帖子；经你批准的粉丝能阅读全部。",
    blocks: "登录后，你们互相看不到对方的帖子和评论。",
  },
  buttons: { approve: "批准", turnDown: "拒绝", remove: "移除", unblock: "解除屏蔽" },
  done: { approve: "已批准", turnDown: "已拒绝", remove: "已移除", unblock: "已解除屏蔽" },
  gone: "已不在此列表中。",
  removeTitle: (name) => `移除 ${name}？`,
  removeHint: "对方将不再关注你，也无法再阅读仅粉丝可见的帖子，但可以重新关注。",
  approveFollows: "新粉丝须经我批准",
  approveFollowsHint:
    "开启后，关注会成为申请，等待你处理。关闭时，任何人都能关注你，并阅读此后发布的仅粉丝可见的帖子。",
  data: "你的数据",
  dataHint: "你的资料、帖子、评论、互动、关注和屏蔽名单，格式为 JSON Lines。",
  download: "下载",
};

export const peopleText = (app: App): typeof en => app.words({ en, zh });
