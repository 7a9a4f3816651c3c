import type { Detail, Item, Schemas, Visibility } from "@tierfeed/client";

export type { Detail, Item, Profile, Space, Visibility } from "@tierfeed/client";
export type Report = Schemas["Report"];
export type User = Schemas["User"];
/** One node's state. Its counts are cumulative since it started. */
export type Stats = Schemas["Stats"];

export const tiers = ["memory", "redis", "sql"] as const;
export type Tier = (typeof tiers)[number];

export const visibilities = ["public", "unlisted", "followers", "private"] as const satisfies Visibility[];

/** What a list item and a detail have in common. */
export type Post = Pick<Item, keyof Item & keyof Detail>;

export interface Page<T> {
  items: T[];
  hasMore?: boolean;
  nextCursor: string | null;
  headCursor?: string | null;
}

/** Which tier answered a read, and how long the browser waited for it. */
export interface Served {
  tier: Tier;
  millis: number;
}
