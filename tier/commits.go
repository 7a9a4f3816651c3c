package tier

import "strings"

// CommitsAfter returns up to limit commits that the node has applied since a position, in order. It
// sends no query, and reports false if the journal does not hold the position. The commits' changes
// must not be modified.
func (a Advanced) CommitsAfter(position Position, limit int) (commits []Commit, held bool) {
	c := a.cache
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.journal.holds(position) {
		return nil, false
	}
	rest := c.journal.commits[position.Seq-c.journal.base.Seq:]
	commits = make([]Commit, min(limit, len(rest)))
	for i := range commits {
		commits[i] = rest[i].Commit
	}
	return commits, true
}

// Collection is the name of the collection that the change is to.
func (c Change) Collection() string {
	name, _, _ := strings.Cut(c.Topic, ":")
	return name
}

// KeyOf returns a change's key. K must be the type of its collection's keys.
func KeyOf[K Key](change Change) K {
	_, key, _ := strings.Cut(change.Topic, ":")
	return parseKey[K](key)
}

// EntryOf reads a change to a list. It is ok for one that [Insert] or [Remove] made.
func EntryOf[ID Key](change Change) (entry Entry[ID], inserted, ok bool) {
	if len(change.Patch) == 0 {
		return entry, false, false
	}
	_, ok = entry.read(change.Patch[1:])
	return entry, change.Patch[0] == opAdd, ok
}
