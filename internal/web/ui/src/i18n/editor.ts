import type { App } from "../core/app";

const en = {
  notYours: "Only its author can edit this post.",
  news: {
    changed: "This post was changed somewhere else. The form now shows the newer version.",
    live: "This post has been published, so it is no longer a draft. What you save here goes live at once.",
    deleted: "This post has been deleted. Your text is still here, and saving it makes a new post.",
    typedSince: "The post is saved as it was when you pressed the button. What you typed since is not saved yet.",
    stopped: "Saving was stopped. Your text is still here.",
    wasPublished: "Your last post was published:",
  },
  notStored: "This browser can't keep your unsaved work. Save it before you close this tab.",
  notSaved: "Your post wasn't saved. Its text is kept in the editor.",
  missingFile: "The browser no longer has the marked image. Remove it and add it again.",
  followers: {
    who: "A followers-only post is for those who followed you before you published it, and for the followers whom you approve.",
    open: "Anyone can follow you without asking.",
    byRequest: "New followers need your approval.",
    manage: "See your followers",
  },
  offer: "Your unsaved text",
  restore: "Use this text",
  discardTitle: "Discard what you wrote?",
  discardHint: "The text and images that aren't saved will be lost.",
  tooLate: {
    published: "The post had already been published. You can edit or delete it here.",
    saved: "Your changes had already been saved.",
    unanswered:
      "An earlier save got no answer and may still arrive, which could change this post. Check it again later.",
  },
  signOutTitle: "Sign out and lose unsaved text?",
  signOutHint: "You have writing that isn't saved. Signing out removes it from this browser.",

  editProfile: "Edit profile",
  nickname: "Nickname",
  bio: "Bio",
  avatar: "Avatar",
  chooseAvatar: "Choose image",
  removeAvatar: "Remove",
  avatarHint: "PNG, JPEG, GIF or WebP, up to 10 MiB.",
};

const zh: typeof en = {
  notYours: "只有作者才能编辑这篇帖子。",
  news: {
    changed: "这篇帖子已在别处被修改，下面显示的是较新的版本。",
    live: "这篇帖子已经发布，不再是草稿。在这里保存的内容会立即生效。",
    deleted: "这篇帖子已被删除。你的文字还在，保存后会成为一篇新帖子。",
    typedSince: "已保存按下按钮时的内容，之后输入的部分尚未保存。",
    stopped: "已停止保存，你的文字还在。",
    wasPublished: "你的上一篇帖子已经发布：",
  },
  notStored: "此浏览器无法暂存未保存的内容，请在关闭标签页前保存。",
  notSaved: "帖子未能保存，文字仍保留在编辑器中。",
  missingFile: "浏览器里已找不到标出的图片，请移除后重新添加。",
  followers: {
    who: "发布前已关注你的人，以及经你批准的粉丝可以看到。",
    open: "任何人无需批准即可关注你。",
    byRequest: "新的关注需要你批准。",
    manage: "查看你的粉丝",
  },
  offer: "你未保存的文字",
  restore: "使用这份文字",
  discardTitle: "放弃已写的内容？",
  discardHint: "未保存的文字和图片将会丢失。",
  tooLate: {
    published: "帖子此前已经发布，你可以在这里编辑或删除它。",
    saved: "你的修改此前已经保存。",
    unanswered: "之前的一次保存没有收到回应，仍可能送达并修改这篇帖子，请稍后再查看。",
  },
  signOutTitle: "退出登录并丢弃未保存的文字？",
  signOutHint: "你还有未保存的内容。退出登录会把它从此浏览器中清除。",

  editProfile: "编辑资料",
  nickname: "昵称",
  bio: "简介",
  avatar: "头像",
  chooseAvatar: "选择图片",
  removeAvatar: "移除",
  avatarHint: "支持 PNG、JPEG、GIF、WebP，不超过 10 MiB。",
};

/** The words of the editor and the profile screen, in the page's language. */
export function editorText(app: App): typeof en {
  return app.words({ en, zh });
}
