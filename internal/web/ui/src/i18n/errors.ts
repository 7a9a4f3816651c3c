import { ApiError, type ErrorCode, type Reason } from "@tierfeed/client";
import type { Format } from "./format";

/** An error's details, in the page's language. */
interface Details {
  /** The field's name, as the subject of a sentence. */
  field: string;
  /** The limit as a number, and as a size. */
  count: string;
  size: string;
  seconds: number;
}

type Wording = string | ((details: Details) => string);

interface Words {
  fields: Record<string, string>;
  anyField: string;
  /** The reasons that a person can meet and act on. Any other is worded by its code. */
  reasons: Partial<Record<Reason | `${Reason} ${string}`, Wording>>;
  codes: Record<ErrorCode, Wording>;
  unknown: string;
}

const en: Words = {
  fields: {
    title: "The title",
    description: "The summary",
    content: "The text",
    tags: "A tag",
    imgUrls: "An image's address",
    nickname: "The nickname",
    bio: "The bio",
    reason: "The reason",
    name: "The name",
    id: "The id",
    userId: "The user id",
  },
  anyField: "This",
  reasons: {
    required: ({ field }) => `${field} can't be empty.`,
    invalid: ({ field }) => `${field} isn't valid.`,
    bad_text: ({ field }) => `${field} holds a character that can't be stored.`,
    too_long: ({ field, count }) => `${field} can have at most ${count} characters.`,
    too_many_bytes: ({ field, size }) => `${field} can be at most ${size}.`,
    "too_many tags": ({ count }) => `A post can have at most ${count} tags.`,
    "too_many imgUrls": ({ count }) => `A post can have at most ${count} images.`,
    bad_cursor: "This list is out of date. Load it again.",
    cursor_expired: "This list is out of date. Load it again.",
    bad_image: "This isn't a PNG, JPEG, GIF or WebP image, or it is damaged.",
    too_many_pixels: ({ count }) => `An image can have at most ${count} pixels.`,
    images_disabled: "This site doesn't take images.",
    own_id: "You can't do that to yourself.",
    pinned_limit: ({ count }) => `You can pin at most ${count} posts. Unpin one first.`,
    follow_limit: ({ count }) => `You can follow at most ${count} people.`,
    block_limit: ({ count }) => `You can block at most ${count} people.`,
    report_limit: ({ count }) => `You already have ${count} open reports. Wait until a moderator has seen them.`,
    space_limit: ({ count }) => `A person can be in at most ${count} spaces.`,
    "invalid replyTo": "The comment that this answers has been deleted.",
    "invalid space": "That space has been deleted, or you may not see it.",
    "invalid newSpace": "A space already has this id.",
    role_required: "Your role doesn't allow that.",
    locked: "This post is locked. A moderator's lock can only be undone by a moderator.",
    "locked space": "Only a moderator can move a post that a moderator has locked or taken down.",
    space_write: "You may not post in that space.",
    no_comment: "This comment has been deleted, or you may not see it.",
    no_space: "This space has been deleted, or you may not see it.",
    no_report: "There is no such report.",
    members_space: "A published post can't leave a space that is for members only.",
    not_empty: "This space still has posts or drafts. Move or delete them first.",
    stream_limit: "You have this site open in too many places. Close some of them.",
    quota: ({ size }) => `You have used up your ${size} of storage. Delete some posts to make room.`,
    no_token: "Please sign in first.",
    token_expired: "This token has expired.",
    user_erased: "This account has been deleted.",
    not_owner: "Only its author can change this.",
    suspended: "Your account is suspended, so you can't post, comment or react.",
    blocked: "You can't do that, because one of you has blocked the other.",
    ticket_expired: "The upload took too long. Please try again.",
    no_post: "This post has been deleted, or you may not see it.",
    no_user: "There is no such person.",
    stale_revision: "This post has just been changed somewhere else. Please try again.",
    body_too_large: ({ size }) => `This is larger than the limit of ${size}.`,
    image_store_unavailable: "Images can't be stored right now. Please try again soon.",
  },
  codes: {
    BAD_REQUEST: "The server didn't accept this.",
    UNAUTHORIZED: "This token isn't valid.",
    FORBIDDEN: "You aren't allowed to do that.",
    NOT_FOUND: "It doesn't exist, or you may not see it.",
    CONFLICT: "This clashes with another change. Please try again.",
    GONE: "This is out of date. Load it again.",
    TOO_LARGE: "This is too large for the server.",
    RATE_LIMITED: ({ seconds }) =>
      `That was too much in a short time. Try again ${seconds ? `in ${seconds} s` : "soon"}.`,
    INTERNAL: "Something went wrong on the server.",
    UNAVAILABLE: "The server is unavailable right now. Please try again soon.",
    NETWORK: "The server can't be reached. Check your connection and try again.",
    TIMEOUT: "The server didn't answer in time. Please try again.",
    BAD_RESPONSE: "The server is unavailable right now. Please try again soon.",
  },
  unknown: "Something went wrong. Reload the page and try again.",
};

const zh: Words = {
  fields: {
    title: "标题",
    description: "摘要",
    content: "正文",
    tags: "标签",
    imgUrls: "图片地址",
    nickname: "昵称",
    bio: "简介",
    reason: "理由",
    name: "名称",
    id: "ID",
    userId: "用户 ID",
  },
  anyField: "内容",
  reasons: {
    required: ({ field }) => `${field}不能为空。`,
    invalid: ({ field }) => `${field}无效。`,
    bad_text: ({ field }) => `${field}中含有无法保存的字符。`,
    too_long: ({ field, count }) => `${field}不能超过 ${count} 个字。`,
    too_many_bytes: ({ field, size }) => `${field}不能超过 ${size}。`,
    "too_many tags": ({ count }) => `每篇帖子最多 ${count} 个标签。`,
    "too_many imgUrls": ({ count }) => `每篇帖子最多 ${count} 张图片。`,
    bad_cursor: "列表已过期，请重新加载。",
    cursor_expired: "列表已过期，请重新加载。",
    bad_image: "这不是 PNG、JPEG、GIF 或 WebP 图片，或者文件已损坏。",
    too_many_pixels: ({ count }) => `图片不能超过 ${count} 像素。`,
    images_disabled: "本站不支持上传图片。",
    own_id: "不能对自己这样做。",
    pinned_limit: ({ count }) => `最多置顶 ${count} 篇帖子，请先取消一篇。`,
    follow_limit: ({ count }) => `最多关注 ${count} 人。`,
    block_limit: ({ count }) => `最多屏蔽 ${count} 人。`,
    report_limit: ({ count }) => `你已有 ${count} 条举报待处理，请等版主处理后再试。`,
    space_limit: ({ count }) => `每人最多加入 ${count} 个版块。`,
    "invalid replyTo": "你要回复的评论已被删除。",
    "invalid space": "该版块已被删除，或你无权查看。",
    "invalid newSpace": "已有版块使用这个 ID。",
    role_required: "你的角色无权这样做。",
    locked: "帖子已锁定。版主设置的锁定只能由版主解除。",
    "locked space": "被版主锁定或下架的帖子，只能由版主移动。",
    space_write: "你不能在该版块发帖。",
    no_comment: "评论已被删除，或你无权查看。",
    no_space: "版块已被删除，或你无权查看。",
    no_report: "没有这条举报。",
    members_space: "已发布的帖子不能移出仅成员可见的版块。",
    not_empty: "版块里还有帖子或草稿，请先移走或删除。",
    stream_limit: "你同时打开本站的窗口太多，请关闭一些。",
    quota: ({ size }) => `你的 ${size} 存储空间已用完，请先删除一些帖子。`,
    no_token: "请先登录。",
    token_expired: "令牌已过期。",
    user_erased: "此账号已被删除。",
    not_owner: "只有作者才能修改。",
    suspended: "你的账号已被停用，无法发帖、评论或互动。",
    blocked: "你们之间存在屏蔽关系，无法这样做。",
    ticket_expired: "上传用时过长，请重试。",
    no_post: "帖子已被删除，或你无权查看。",
    no_user: "没有这个用户。",
    stale_revision: "这篇帖子刚在别处被修改，请重试。",
    body_too_large: ({ size }) => `大小超过了 ${size} 的上限。`,
    image_store_unavailable: "暂时无法保存图片，请稍后重试。",
  },
  codes: {
    BAD_REQUEST: "服务器未接受这次请求。",
    UNAUTHORIZED: "令牌无效。",
    FORBIDDEN: "你没有权限这样做。",
    NOT_FOUND: "内容不存在，或你无权查看。",
    CONFLICT: "与另一处修改冲突，请重试。",
    GONE: "内容已过期，请重新加载。",
    TOO_LARGE: "内容太大，服务器无法接收。",
    RATE_LIMITED: ({ seconds }) => `操作太频繁，请${seconds ? `在 ${seconds} 秒后` : "稍后"}重试。`,
    INTERNAL: "服务器出错了。",
    UNAVAILABLE: "服务器暂时不可用，请稍后重试。",
    NETWORK: "无法连接服务器，请检查网络后重试。",
    TIMEOUT: "服务器没有及时响应，请重试。",
    BAD_RESPONSE: "服务器暂时不可用，请稍后重试。",
  },
  unknown: "出了点问题，请刷新页面后重试。",
};

/** What a proxy in front of the server means by its own refusals. */
const proxyCodes: Record<number, ErrorCode> = { 403: "FORBIDDEN", 413: "TOO_LARGE", 429: "RATE_LIMITED" };

/** Any failure in plain words. The server's message is for programmers, and is never shown. */
export function explain(error: unknown, language: "en" | "zh", format: Format): string {
  const words = language === "zh" ? zh : en;
  if (!(error instanceof ApiError)) return words.unknown;
  const { reason, field = "", limit = 0 } = error;
  const code = (error.code === "BAD_RESPONSE" && proxyCodes[error.status]) || error.code;
  const byReason = reason && (words.reasons[`${reason} ${field}`] ?? words.reasons[reason]);
  const wording = byReason ?? words.codes[code] ?? words.unknown;
  if (typeof wording === "string") return wording;
  return wording({
    field: words.fields[field] ?? words.anyField,
    count: format.count(limit),
    size: limit < 2 ** 20 ? `${format.count(limit / 1024)} KiB` : format.mebibytes(limit),
    seconds: error.retryAfter ?? 0,
  });
}
