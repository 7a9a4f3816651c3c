import type { components, paths } from "./schema.js";

export type Schemas = components["schemas"];
export type Item = Schemas["Item"];
export type Detail = Schemas["Detail"];
export type NewPost = Schemas["NewPost"];
export type Profile = Schemas["Profile"];
export type Visibility = Schemas["Visibility"];
export type Role = Schemas["Role"];
export type Comment = Schemas["Comment"];
export type NewComment = Schemas["NewComment"];
export type Space = Schemas["Space"];
export type Notification = Schemas["Notification"];
export type Report = Schemas["Report"];
export type Case = Schemas["Case"];
export type SiteEvent = Schemas["Event"];

/** The kinds that every site has. --reactions adds others. */
export type ReactionKind = "like" | "fav";

export type Method = "get" | "post" | "put" | "patch" | "delete";

/** The paths that have this method, without their /api/v1/. */
export type Route<M extends Method> = {
  [P in keyof paths]: P extends `/api/v1/${infer R}` ? (paths[P][M] extends { responses: unknown } ? R : never) : never;
}[keyof paths];

type Operation<M extends Method, R extends string> = `/api/v1/${R}` extends infer P extends keyof paths
  ? paths[P][M]
  : never;

/** What any call takes. */
export interface CallOptions {
  /** Ends the call, which then throws the signal's reason. */
  signal?: AbortSignal;
  /** In place of the client's. */
  timeout?: number;
  /** In place of the client's. */
  retries?: number;
  /** For a POST. Give your own to repeat a create in a later call, as after a reload. */
  idempotencyKey?: string;
  /** Lets a small request outlive the page that sent it. */
  keepalive?: boolean;
}

type ParametersOf<O> = O extends { parameters: infer P } ? Pick<P, keyof P & ("path" | "query")> : never;

type BodyOf<O> = O extends { requestBody?: never }
  ? { body?: never }
  : O extends { requestBody: { content: { "application/json": infer B } } }
    ? { body: B }
    : O extends { requestBody?: { content: { "application/json": infer B } } }
      ? { body?: B }
      : { body: Blob | FormData };

/** A route's `path` and `query` parameters and its `body`, beside the options of any call. */
export type Input<M extends Method, R extends string> = ParametersOf<Operation<M, R>> &
  BodyOf<Operation<M, R>> &
  CallOptions;

/** The input as an argument, which may be left out if nothing in it is required. */
export type InputArgument<M extends Method, R extends string> =
  Record<never, never> extends Input<M, R> ? [input?: Input<M, R>] : [input: Input<M, R>];

type ContentOf<A> = A extends { content: infer C }
  ? C extends { "application/json": infer T }
    ? T
    : C extends { "text/plain": string }
      ? string
      : Blob
  : undefined;

/** What a route answers when it succeeds. */
export type Output<M extends Method, R extends string> =
  Operation<M, R> extends { responses: infer A } ? ContentOf<A[keyof A & (200 | 201 | 204)]> : never;

/** The lists that are walked by cursor. */
export type ListRoute = {
  [R in Route<"get">]: Input<"get", R> extends { query?: infer Q }
    ? [Q] extends [never]
      ? never
      : "cursor" extends keyof Q
        ? R
        : never
    : never;
}[Route<"get">];

/** What a list holds. */
export type ItemOf<R extends string> = Output<"get", R> extends { items: (infer T)[] } | (infer T)[] ? T : never;
