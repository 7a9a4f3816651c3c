// Package tier caches items, ordered lists and per-viewer state in front of a database, and keeps
// them right while the database changes.
//
// A [Cache] holds the memory budget and the record of changes. Collections live in it:
//
//   - [Items] are values by key, loaded in batches.
//   - [Lists] are ordered ids, walked by cursor and patched instead of reloaded.
//   - An [Overlay] is each viewer's set of ids, such as what they liked.
//   - [Views] are values made from the above, such as rendered pages, and dropped when a part changes.
//   - A [Memo] keeps what this process has worked out, such as verified tokens, under the same budget.
//
// One rule keeps them right. Each loaded value is stamped with a position that the database had
// reached, and is good if the journal of recent changes reaches back to that stamp and holds no
// later change to its key. Changes that can be replayed bring it up to date instead. So a slow load
// cannot put back what a write removed, and the shared tier need not be trusted.
//
// With no options the cache serves one process, which reports its changes to [Cache.Apply]. With
// a [Log] (package sqllog), changes are recorded in the writer's own transaction and reach every
// node. With a [Shared] tier as well (package redistier), nodes share their loads.
//
// Loads are capped. Past [Options.MaxLoads] and a short wait, misses fail with [ErrBusy] and hits go on.
//
// Cached values are shared between callers and must not be modified.
package tier
