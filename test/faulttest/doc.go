// Package faulttest runs real nodes over one database and Redis, breaks all of them in turn
// under a seeded mix of requests, and checks that every answer is durable, fresh, private, exact
// and stably paged.
//
// The model is a set of facts: a post's fields, one user's like of it, what stands between two
// users. A fact has one writer at a time, who repeats a write until it gets a plain answer, so its
// values have a known order. A read has a floor, the newest log position that it is bound to show.
// It may show any value from the one in force at the floor to the last one sent, and is wrong if no
// choice of such values explains it. The rules are written here again, not borrowed from the server.
//
// Each write also says which changes it makes. Every change must have one event, which an events reader
// and a failing webhook endpoint must both get in order. Live streams move between the nodes, and must
// tell of the changes that they watch, or say reset, and of nothing that their viewers can't see.
//
// A run is made of rounds. Each injects every fault, heals, compares every node with the model and
// forgets what is past, so memory does not grow with the run. The seed fixes the order of faults
// and operations, but not how they interleave.
package faulttest
