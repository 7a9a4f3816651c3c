export { type Answer, Client, type ClientOptions } from "./client.js";
export { ApiError, type ErrorCode, type Reason } from "./error.js";
export { type EventOptions, followEvents } from "./events.js";
export { type LiveEvent, type LiveOptions, type LiveStream, live, type Watch } from "./live.js";
export { type Reactable, type ReactionState, Reactions, type UnsavedReaction } from "./reactions.js";
export type { components, operations, paths } from "./schema.js";
export { newIdempotencyKey } from "./transport.js";
export type * from "./types.js";
export { verifyWebhook, WebhookError, type WebhookRequest } from "./webhook.js";
