package transfer

import (
	"cmp"
	"context"
	"encoding/binary"
	"slices"

	"github.com/tierfeed/tierfeed/internal/store"
)

// threadHeader is the size of a comment's id and its parent's, which precede its record in input.threads.
const threadHeader = 16

func (in *input) addToThread(record *store.Record, at inputLine) error {
	in.packed = binary.LittleEndian.AppendUint64(in.packed[:0], uint64(record.CommentID))
	in.packed = packRecord(binary.LittleEndian.AppendUint64(in.packed, uint64(record.Comment.ReplyTo)), record)
	return in.threads.add(sortKey{key: record.PostID, line: at}, in.packed)
}

// thread holds the ids of one post's comments in the input.
type thread map[int64]threadNode

type threadNode struct {
	parent int64
	at     inputLine
	// level is one more than the number of its ancestors in the input. It is zero until it is known,
	// and onPath while it is being found.
	level int64
}

const onPath = -1

// orderThreads moves the comments among the records, post by post, with each reply after the comment
// that it answers. One merger reads a thread's ids, and a second follows with its text.
func (c *checker) orderThreads(ctx context.Context) error {
	ids, texts := c.threads.merge(), c.threads.merge()
	var lastKey int64
	for !ids.done && ctx.Err() == nil {
		post, nodes := ids.key.key, thread{}
		for ; !ids.done && ids.key.key == post; ids.advance() {
			id, parent := int64(binary.LittleEndian.Uint64(ids.data)), int64(binary.LittleEndian.Uint64(ids.data[8:]))
			if _, repeated := nodes[id]; !repeated {
				nodes[id] = threadNode{parent: parent, at: ids.key.line}
			}
		}
		firstKey := lastKey
		for ; !texts.done && texts.key.key == post; texts.advance() {
			key := sortKey{uint8(store.KindComment), firstKey + c.levelOf(nodes, int64(binary.LittleEndian.Uint64(texts.data))), texts.key.line}
			lastKey = max(lastKey, key.key)
			if err := c.records.add(key, texts.data[threadHeader:]); err != nil {
				return err
			}
		}
	}
	return cmp.Or(ids.err, texts.err, context.Cause(ctx))
}

// levelOf finds a comment's level, and those of its ancestors. It refuses a cycle.
func (c *checker) levelOf(nodes thread, id int64) int64 {
	var path []int64
	node, present := nodes[id]
	for ; present && node.level == 0; node, present = nodes[id] {
		node.level = onPath
		nodes[id], path, id = node, append(path, id), node.parent
	}
	if node.level == onPath {
		c.refuse(node.at, "comment %d is in a cycle of replies: its replyTo, %d, leads back to it", id, node.parent)
	}
	level := max(node.level, 0)
	for _, id := range slices.Backward(path) {
		node := nodes[id]
		level++
		node.level = level
		nodes[id] = node
	}
	return level
}
