package modeltest

import (
	"net/http"
	"slices"

	"github.com/tierfeed/tierfeed/test/apptest"
)

// Notifications and live streams are about many posts at once, so each is checked once for a viewer.

func (s *scene) notifications(viewer string) (entries []apptest.Notification, unread int) {
	return apptest.All[apptest.Notification](s.clients[viewer], "notifications?size=50"), s.clients[viewer].Unread()
}

func (s *scene) checkNotifications(cache, viewer string) {
	if viewer == "anonymous" || viewer == "author" {
		return
	}
	entries, unread := s.notifications(viewer)
	if want := min(len(entries), 100); unread != want {
		s.t.Errorf("%s: %s has %d unread, want %d", cache, viewer, unread, want)
	}
	for _, sub := range s.subjects {
		var kinds []string
		for _, entry := range entries {
			if entry.PostID == sub.id {
				kinds = append(kinds, entry.Kind)
			}
		}
		if slices.Contains(kinds, "mention") != sub.mentioned().has(viewer) || len(kinds) > 0 && !sub.readers.has(viewer) {
			s.t.Errorf("%s, %s: %s has the notifications %v", sub.name, cache, viewer, kinds)
		}
	}
}

func (s *scene) checkLive(cache, viewer string) {
	if viewer != "author" {
		s.checkStream(cache, viewer, s.subjects...)
		return
	}
	for _, sub := range s.subjects {
		if !sub.took("erase") {
			s.checkStream(cache, viewer, sub)
		} else if _, refusal := sub.client.TryWatch("post:" + sub.id); refusal == nil || refusal.Status != http.StatusUnauthorized {
			s.t.Errorf("%s, %s: the author's stream gives %v, want 401", sub.name, cache, refusal)
		}
	}
}

// checkStream resumes a stream, which then tells of each watched post: its counts, or that it is removed.
func (s *scene) checkStream(cache, viewer string, subjects ...*subject) {
	var watches []string
	for _, sub := range subjects {
		watches = append(watches, "post:"+sub.id)
	}
	client := s.client(subjects[0], viewer)
	first := client.Watch(watches...)
	defer first.Close()
	first.Message()
	resumed := client.With("Last-Event-ID", first.LastID).Watch(watches...)
	defer resumed.Close()
	told := map[string]string{}
	for len(told) < len(subjects) {
		m := resumed.Next()
		if m.Event == "reset" {
			s.t.Fatalf("%s: the stream of %s was reset", cache, viewer)
		}
		told[m.Subject()] = m.Event
	}
	for _, sub := range subjects {
		if want := map[bool]string{true: "counts", false: "removed"}[sub.readers.has(viewer)]; told[sub.id] != want {
			s.t.Errorf("%s, %s: the stream of %s tells %q, want %s", sub.name, cache, viewer, told[sub.id], want)
		}
	}
}
