import { ApiError } from "./error.js";
import { Position } from "./position.js";
import { newIdempotencyKey, type StreamReader, send } from "./transport.js";
import type {
  CallOptions,
  Comment,
  Detail,
  InputArgument,
  ItemOf,
  ListRoute,
  Method,
  NewComment,
  NewPost,
  Output,
  Profile,
  Route,
} from "./types.js";

const prefix = "/api/v1/";

type Token = string | null | undefined;

export interface ClientOptions {
  /** The server's address, with its path if it has one. In a browser it may be relative to the page. */
  url: string;
  /** Gives the caller's JWT, or nothing for an anonymous call. After a 401 it is asked once more, with `refused`. */
  token?: (state: { refused: boolean }) => Token | Promise<Token>;
  /** With a service's token, the id of the user to act as. */
  user?: string;
  /** The milliseconds that an attempt waits for an answer, or for more of it. 10,000 by default. */
  timeout?: number;
  /** How often a call is tried again after an outage. 2 by default. */
  retries?: number;
  /** Another client's `position`, so that this one reads what that one wrote. */
  position?: string;
  /** "no-store" passes by the browser's cache, which otherwise revalidates by ETag. */
  cache?: "default" | "no-store";
  /** In place of the global fetch. */
  fetch?: typeof fetch;
}

/** An answer with what came around it. */
export interface Answer<T> {
  data: T;
  headers: Headers;
  url: string;
}

/** Any route's input. */
interface AnyInput extends CallOptions {
  path?: Record<string, string>;
  query?: Record<string, unknown>;
  body?: unknown;
  stream?: StreamReader;
}

/** A tierfeed server, as one user. */
export class Client {
  private readonly base: string;
  private readonly written: Position;
  private readonly askedAt = new WeakMap<object, number>();
  private clock = 0;

  constructor(private readonly options: ClientOptions) {
    const { origin, pathname } = new URL(options.url, globalThis.location?.href);
    this.base = origin + pathname.replace(/\/+$/, "") + prefix;
    this.written = new Position(options.position);
  }

  /** The position of this client's latest write or live event, which it sends with every request. */
  get position(): string | undefined {
    return this.written.value;
  }

  /** With a service's token: a client that has only this user's rights, and reads what this one has written so far. */
  actingAs(user: string): Client {
    return new Client({ ...this.options, user, position: this.position });
  }

  async get<R extends Route<"get">>(route: R, ...input: InputArgument<"get", R>): Promise<Output<"get", R>> {
    return (await this.request("get", route, ...input)).data;
  }

  async post<R extends Route<"post">>(route: R, ...input: InputArgument<"post", R>): Promise<Output<"post", R>> {
    return (await this.request("post", route, ...input)).data;
  }

  async put<R extends Route<"put">>(route: R, ...input: InputArgument<"put", R>): Promise<Output<"put", R>> {
    return (await this.request("put", route, ...input)).data;
  }

  async patch<R extends Route<"patch">>(route: R, ...input: InputArgument<"patch", R>): Promise<Output<"patch", R>> {
    return (await this.request("patch", route, ...input)).data;
  }

  async delete<R extends Route<"delete">>(
    route: R,
    ...input: InputArgument<"delete", R>
  ): Promise<Output<"delete", R>> {
    return (await this.request("delete", route, ...input)).data;
  }

  /** Calls any route, and gives the answer's headers too. */
  request<M extends Method, R extends Route<M>>(
    method: M,
    route: R,
    ...[input]: InputArgument<M, R>
  ): Promise<Answer<Output<M, R>>> {
    return this.call(method, route, input as AnyInput | undefined);
  }

  /** Walks a list by cursor. A page is asked for only when the one before it has been used. */
  async *pages<R extends ListRoute>(route: R, ...[input]: InputArgument<"get", R>): AsyncGenerator<Output<"get", R>> {
    const first: AnyInput = { ...(input as AnyInput | undefined) };
    for (let query = first.query; ; ) {
      const { data, headers } = await this.call<Output<"get", R>>("get", route, { ...first, query });
      const cursor = (data as { nextCursor?: string | null }).nextCursor ?? headers.get("Tierfeed-Next-Cursor");
      yield data;
      if (!cursor) return;
      query = { ...query, cursor, page: undefined, offset: undefined, since: undefined, around: undefined };
    }
  }

  /** Walks a list, item by item. */
  async *items<R extends ListRoute>(route: R, ...input: InputArgument<"get", R>): AsyncGenerator<ItemOf<R>> {
    for await (const page of this.pages(route, ...input) as AsyncGenerator<ItemOf<R>[] | { items: ItemOf<R>[] }>) {
      yield* Array.isArray(page) ? page : page.items;
    }
  }

  /** Creates a post. A repeat of a create whose post has since been deleted throws NOT_FOUND. */
  async createPost(body: NewPost, options?: CallOptions): Promise<Detail> {
    const post = await this.post("knowposts", { ...options, body });
    if (post.status) return post as Detail;
    throw deleted("post", post.id);
  }

  /** Comments on a post. A repeat of a create whose comment has since been deleted throws NOT_FOUND. */
  async createComment(postId: string, body: NewComment, options?: CallOptions): Promise<Comment> {
    const comment = await this.post("knowposts/{id}/comments", { ...options, path: { id: postId }, body });
    if (comment.status) return comment as Comment;
    throw deleted("comment", comment.id);
  }

  /** A post's Markdown. */
  async content({ contentUrl }: Pick<Detail, "contentUrl">, options?: CallOptions): Promise<string> {
    return (await this.exchange<string>("get", this.signedUrl(contentUrl), { ...options }, {})).data;
  }

  /** Stores an image for a post, and gives its address for `imgUrls` or the body. */
  async uploadImage(postId: string, image: Blob, options?: CallOptions): Promise<string> {
    // No contentType: a browser guesses it from the file's name, while the server judges by the bytes.
    const body = { scene: "knowpost_image", postId } as const;
    const { putUrl, headers } = await this.post("storage/presign", { ...options, body });
    await this.exchange("put", this.signedUrl(putUrl), { ...options, body: image }, headers);
    return putUrl.replace(/\?.*/, "");
  }

  /** Stores an image and makes it the caller's avatar. */
  setAvatar(image: Blob, options?: CallOptions): Promise<Profile> {
    const body = new FormData();
    body.set("file", image);
    return this.post("profile/avatar", { ...options, body });
  }

  /** Reacts to a post, given by its id, or to a comment, or takes that back. Says whether anything changed. */
  async react(
    target: string | { commentId: string },
    kind: string,
    on: boolean,
    options?: CallOptions,
  ): Promise<boolean> {
    const entity =
      typeof target === "string"
        ? ({ entityType: "knowpost", entityId: target } as const)
        : ({ entityType: "comment", entityId: target.commentId } as const);
    const action = `action/${on ? "" : "un"}` as const;
    const answer =
      kind === "like" || kind === "fav"
        ? this.post(`${action}${kind}`, { ...options, body: entity })
        : this.post(`${action}react`, { ...options, body: { ...entity, kind } });
    return (await answer).changed;
  }

  /**
   * An API address from an answer, moved under this client's `url`; null for any other address. Answers name the public
   * URL or none, which need not be how this client reaches the server.
   */
  resolve(address: string): string | null {
    const rest = address.match(/^[^?#]*\/api\/v1\/([^#]*)/)?.[1];
    const url = rest === undefined ? null : new URL(this.base + rest).href;
    return url?.startsWith(this.base) ? url : null;
  }

  /** Makes later reads show all that happened up to a position, such as a live event's id. */
  reach(position: string): void {
    if (/^[\w-]{12}/.test(position)) this.written.advance(position, -1, this.now());
  }

  /** One connection to a stream, until it ends. `live` is built on it. */
  async stream(path: string, signal: AbortSignal, stream: StreamReader): Promise<void> {
    await this.exchange("get", this.base + path, { signal, stream, retries: 0 });
  }

  /** A number that rises with each call, by which answers and writes are put in order. */
  now(): number {
    return ++this.clock;
  }

  /** When, by `now`, this client asked for an answer or one of its items; 0 for any other object. */
  timeOf(answer: object): number {
    return this.askedAt.get(answer) ?? 0;
  }

  private async credentials(refused: boolean): Promise<Headers> {
    const { token: getToken, user } = this.options;
    const token = await getToken?.({ refused });
    const headers = new Headers();
    if (token) headers.set("Authorization", `Bearer ${token}`);
    if ("user" in this.options) headers.set("Tierfeed-User", userHeader(user));
    return headers;
  }

  private signedUrl(address: string): string {
    const url = this.resolve(address);
    if (url === null) throw new TypeError(`not an address of the API: ${address}`);
    return url;
  }

  private async call<T>(method: Method, route: string, input: AnyInput = {}): Promise<Answer<T>> {
    const url = new URL(this.base + route.replace(/{(\w+)}/g, (_, name) => segment(name, input.path?.[name])));
    for (const [name, value] of Object.entries(input.query ?? {})) {
      if (value != null) url.searchParams.set(name, String(value));
    }
    return this.exchange(method, url.href, input);
  }

  /** With `signedHeaders` the address carries its own access, and gets no token. */
  private async exchange<T>(
    method: Method,
    url: string,
    input: AnyInput,
    signedHeaders?: Record<string, string>,
  ): Promise<Answer<T>> {
    const { options } = this;
    const json = input.body !== undefined && !(input.body instanceof Blob || input.body instanceof FormData);
    const body = json ? JSON.stringify(input.body) : (input.body as Blob | FormData | undefined);
    const key = method === "post" && (input.idempotencyKey ?? newIdempotencyKey());

    let began = 0;
    const headersOf = async (refused: boolean): Promise<Headers> => {
      const headers = signedHeaders ? new Headers(signedHeaders) : await this.credentials(refused);
      if (json) headers.set("Content-Type", "application/json");
      if (key) headers.set("Idempotency-Key", key);
      if (this.position) headers.set("Tierfeed-Position", this.position);
      if (input.stream?.lastEventId) headers.set("Last-Event-ID", input.stream.lastEventId);
      began = this.now();
      return headers;
    };
    const { data, headers } = await send(options.fetch ?? fetch, {
      url,
      init: {
        method: method.toUpperCase(),
        body,
        cache: input.stream ? "no-store" : options.cache,
        keepalive: input.keepalive,
      },
      headers: headersOf,
      timeout: input.timeout ?? options.timeout ?? 10_000,
      retries: input.retries ?? options.retries ?? 2,
      signal: input.signal,
      stream: input.stream,
    });

    const position = headers.get("Tierfeed-Position");
    if (position && !input.stream) this.written.advance(position, began, this.now());
    if (typeof data === "object" && data) {
      for (const part of partsOf(data)) this.askedAt.set(part, began);
    }
    return { data: data as T, headers, url };
  }
}

function deleted(what: "post" | "comment", id: string): ApiError {
  return new ApiError({ code: "NOT_FOUND", status: 404, reason: `no_${what}`, message: `${what} ${id} was deleted` });
}

/** An answer, its items and their replies. */
function partsOf(data: { items?: object[]; replies?: object[] }): object[] {
  return [data, ...(data.items ?? data.replies ?? []).flatMap(partsOf)];
}

/**
 * The id's UTF-8, a character for each byte, as fetch takes a header. Headers lose the space around them, which would
 * name another user, and with no id the call would have the service's own rights.
 */
function userHeader(id = ""): string {
  if (!id || /^[ \t\r\n]|[ \t\r\n]$/.test(id)) throw new TypeError(`can't act as the user "${id}"`);
  return String.fromCharCode(...new TextEncoder().encode(id));
}

/** URLs resolve "." and ".." however they are escaped, which would send the request to another route. */
function segment(name: string, value = ""): string {
  if (/^\.{0,2}$/.test(value)) throw new TypeError(`the path parameter ${name} can't be "${value}"`);
  return encodeURIComponent(value);
}
