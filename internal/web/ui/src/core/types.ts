export const tiers = ["memory", "redis", "sql"] as const;
export type Tier = (typeof tiers)[number];

export const visibilities = ["public", "unlisted", "followers", "private"] as const;
export type Visibility = (typeof visibilities)[number];

/** What a list item and a detail have in common. */
export interface Post {
  id: string;
  title: string;
  description: string;
  tags: string[];
  authorId: string;
  authorNickname: string;
  authorAvatar: string | null;
  likeCount: number;
  favoriteCount: number;
  liked: boolean;
  faved: boolean;
  isTop: boolean;
  visible: Visibility;
  publishTime: string | null;
}

export interface Item extends Post {
  coverImage: string | null;
}

export interface Detail extends Post {
  contentUrl: string;
  images: string[];
  status: "draft" | "published" | "taken_down";
}

export interface Page<T> {
  items: T[];
  hasMore: boolean;
  nextCursor: string | null;
  headCursor?: string | null;
}

export interface Profile {
  id: string;
  nickname: string;
  avatar: string | null;
}

/** Which tier answered a read, and how long the browser waited for it. */
export interface Served {
  tier: Tier;
  millis: number;
}

export interface Report {
  postId: string;
  userId: string;
  reason: string;
  time: string;
}

/** One node's state. Its counts are cumulative since it started. */
export interface Stats {
  time: string;
  uptimeSeconds: number;
  demo: boolean;
  requests: number;
  errors: number;
  latency: { le: number; count: number }[];
  hits: Record<Tier, number>;
  loads: number;
  loadsSaved: number;
  loadsShed: number;
  cache: { bytes: number; budget: number; entries: number };
  hotKeys: { key: string; hits: number; level: number; ttlSeconds: number }[];
  log: { position: number; lagMillis: number };
  redis: "none" | "up" | "down";
  database: "up" | "down";
}
