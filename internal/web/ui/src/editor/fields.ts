import { type Detail, type Visibility, visibilities } from "../core/types";

/** What the form holds. An image is an address, or the name under which a picked file is kept. */
export interface Fields {
  title: string;
  description: string;
  content: string;
  tags: string;
  visible: Visibility;
  /** Empty for none. */
  space: string;
  images: string[];
}

/** The same, as the API takes it. */
export interface Body extends Omit<Fields, "tags" | "images"> {
  tags: string[];
  imgUrls: string[];
}

/** A post as the server had it at one revision. */
export interface Version {
  id: string;
  revision: number;
  draft: boolean;
  body: Body;
}

export const emptyBody: Body = {
  title: "",
  description: "",
  content: "",
  tags: [],
  visible: "public",
  space: "",
  imgUrls: [],
};

export function versionOf(post: Detail, content: string): Version {
  const { id, revision, title, description, tags, visible } = post;
  const body = {
    title,
    description,
    content,
    tags,
    visible,
    space: post.space ?? "",
    imgUrls: post.images.map(unsigned),
  };
  return { id, revision, draft: post.status === "draft", body };
}

/** An upload's address without the signature, which differs from one answer to the next. */
export function unsigned(address: string): string {
  return address.replace(/(\/api\/v1\/files\/[^/?]+)\?.*/, "$1");
}

export function fieldsOf({ tags, imgUrls, ...text }: Body): Fields {
  return { ...text, tags: tags.join(", "), images: imgUrls };
}

/** The fields of `after` that differ from `before`. */
export function changes<T extends object>(before: T, after: T): Partial<T> {
  const differs = ([name, value]: [string, unknown]): boolean =>
    typeof value === "string"
      ? value !== (before[name as keyof T] ?? "")
      : JSON.stringify(value) !== JSON.stringify(before[name as keyof T]);
  return Object.fromEntries(Object.entries(after).filter(differs)) as Partial<T>;
}

export function same(a: Body, b: Body): boolean {
  return Object.keys(changes(a, b)).length === 0;
}

/** Of two audiences, the smaller. */
export function narrower(a: Visibility, b: Visibility): Visibility {
  return visibilities.indexOf(a) > visibilities.indexOf(b) ? a : b;
}

/** Splits typed tags, and drops repeats as the server will. A tag that the post has stays whole, commas and all. */
export function parseTags(text: string, present: string[]): string[] {
  if (text === present.join(", ")) return present;
  const pieces = text.split(/(?<=[,，、])/);
  const bare = (start: number, end: number): string =>
    pieces
      .slice(start, end)
      .join("")
      .replace(/[,，、]$/, "")
      .trim();
  const longest = Math.max(1, ...present.map((tag) => tag.split(/[,，、]/).length));

  const tags = new Map<string, string>();
  for (let start = 0; start < pieces.length; ) {
    let end = Math.min(start + longest, pieces.length);
    while (end > start + 1 && !present.includes(bare(start, end))) end--;
    const tag = bare(start, end);
    if (tag && !tags.has(tagKey(tag))) tags.set(tagKey(tag), tag);
    start = end;
  }
  return [...tags.values()];
}

function tagKey(tag: string): string {
  return tag
    .normalize("NFKC")
    .toLowerCase()
    .replace(/^#+(?=.)|\p{Default_Ignorable_Code_Point}/gu, "");
}
