import type { App } from "../core/app";

const en = {
  buttons: {
    takedown: "Take down",
    restore: "Restore",
    dismiss: "Dismiss",
    suspend: "Suspend",
    lift: "Lift suspension",
    erase: "Erase",
  },
  questions: {
    takedown: "Take this down?",
    restore: "Restore this?",
    dismiss: "Dismiss its reports?",
    suspend: "Suspend this user?",
    lift: "Lift this suspension?",
    erase: "Erase this user?",
  },
  hints: {
    takedown: "Readers no longer see it, and its reports are closed. Its author is told, and sees your reason.",
    restore: "Its takedown ends.",
    dismiss: "Its reports are closed, and it stays as it is.",
    suspend: "Their posts and comments are hidden, they can't write, and the reports that they filed are closed.",
    lift: "They can write again. Their posts and comments come back, except those that were taken down.",
    erase: "Their profile, posts, comments, images, reactions and follows are removed for good.",
  },
  done: {
    takedown: "Taken down",
    restore: "Restored",
    dismiss: "Reports dismissed",
    suspend: "Suspended",
    lift: "Suspension lifted",
    erase: "Erased",
  },
  reason: "Reason (optional)",
  irreversible: "I understand that this can't be undone",
  staysHidden: "Its author is suspended, so it stays hidden until the suspension is lifted.",
  restoredButHidden: "Restored, but still hidden: its author is suspended.",
  hiddenBySuspension: "Hidden because its author is suspended.",
  history: "History",
  suspended: "This user is suspended",
  suspendedHint: "Their page, posts and comments are hidden.",
};

const zh: typeof en = {
  buttons: {
    takedown: "下架",
    restore: "恢复",
    dismiss: "驳回",
    suspend: "停用账号",
    lift: "解除停用",
    erase: "删除账号",
  },
  questions: {
    takedown: "下架这条内容？",
    restore: "恢复这条内容？",
    dismiss: "驳回相关举报？",
    suspend: "停用这个账号？",
    lift: "解除停用？",
    erase: "删除这个账号？",
  },
  hints: {
    takedown: "读者将无法看到它，相关举报随之关闭。作者会收到通知，并能看到你填写的理由。",
    restore: "撤销对它的下架。",
    dismiss: "相关举报将被关闭，内容保持不变。",
    suspend: "其帖子和评论将被隐藏，无法再发言，其提交的举报也会关闭。",
    lift: "对方可以重新发言。除已下架的以外，其帖子和评论将恢复显示。",
    erase: "其资料、帖子、评论、图片、互动和关注关系将被永久删除。",
  },
  done: {
    takedown: "已下架",
    restore: "已恢复",
    dismiss: "已驳回举报",
    suspend: "已停用",
    lift: "已解除停用",
    erase: "已删除账号",
  },
  reason: "理由（选填）",
  irreversible: "我明白此操作无法撤销",
  staysHidden: "作者的账号已被停用，解除停用之前它仍然不会显示。",
  restoredButHidden: "已恢复，但作者的账号已被停用，内容仍不显示。",
  hiddenBySuspension: "作者的账号已被停用，因此不显示。",
  history: "处理记录",
  suspended: "此账号已被停用",
  suspendedHint: "其主页、帖子和评论均已隐藏。",
};

export const actText = (app: App): typeof en => app.words({ en, zh });
