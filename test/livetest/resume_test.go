package livetest

import (
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/tierfeed/tierfeed/internal/app"
	"github.com/tierfeed/tierfeed/internal/transfer"
	"github.com/tierfeed/tierfeed/test/apptest"
	"github.com/tierfeed/tierfeed/test/testenv"
	"github.com/tierfeed/tierfeed/tier"
)

func resumeStories() []story {
	return []story{
		{"any event's id resumes just after it, on any node", resumeFromEachID},
		{"a resume gives the present counts, and nothing that is now hidden", resumeGivesState},
		{"writes while a stream is resuming", writesWhileResuming},
		{"an unknown id gives a reset", unknownID},
	}
}

func resumeFromEachID(s *scene) {
	ann := s.user("ann")
	id := post(ann)
	first := s.watch(s.anonymous(), "tag:"+s.id("tag"), "post:"+id)
	opening, _ := first.Message()
	// This is two events of one commit.
	ann.Edit(id, fields{"tags": []string{s.id("tag")}})
	want := []string{"post " + id, "changed " + id, commented(ann.Comment(id, "Text")), "post " + post(ann, "tags="+s.id("tag"))}

	ids := []string{opening.ID}
	for len(ids) <= len(want) {
		if m := first.Next(); m.Event != "counts" {
			ids = append(ids, m.ID)
		}
	}
	resumed := map[*stream][]string{}
	for i, id := range ids {
		for _, node := range s.site.Nodes {
			resumed[first.resume(node, id)] = want[i:]
		}
	}
	s.want(resumed)
}

func resumeGivesState(s *scene) {
	ann, bob := s.user("ann"), s.user("bob")
	id := post(ann)
	away := s.watch(ann, "feed", "post:"+id, "notifications")
	away.Message()
	away.Close()

	bob.React("like", id)
	kept, hidden := post(bob), post(bob)
	bob.Edit(hidden, fields{"visible": "private"})
	bob.Delete("comments/" + bob.Comment(id, "Deleted").ID).Want(http.StatusNoContent)
	s.site.Sync()
	back := away.resume(s.far(), away.LastID)
	back.want("post " + kept)
	back.wantNext("counts", counts(id, 1, 0, 0))
	back.wantNext("unread", `{"count":1}`)
}

func writesWhileResuming(s *scene) {
	const posts = 60
	ann := s.user("ann").Unchecked()
	stream := s.watch(s.anonymous(), "author:"+s.id("ann"))
	stream.Message()
	var written, heard []string
	var writing sync.WaitGroup
	defer writing.Wait()
	writing.Go(func() {
		for range posts {
			answer, err := ann.Try(http.MethodPost, "knowposts", fields{"title": "A post"})
			if err != nil || answer.Status != http.StatusCreated {
				s.Errorf("publishing: %v, %v", answer, err)
				return
			}
			written = append(written, "post "+apptest.As[apptest.Detail](answer).ID)
		}
	})
	for len(heard) < posts {
		if m := stream.Next(); m.Event != "counts" {
			heard = append(heard, m.String())
			stream.Close()
			stream = stream.resume(s.site.Nodes[len(heard)%len(s.site.Nodes)], m.ID)
		}
	}
	if writing.Wait(); !slices.Equal(heard, written) {
		s.Errorf("heard %v, want %v", heard, written)
	}
	stream.want()
}

func unknownID(s *scene) {
	known := s.watch(s.anonymous(), "feed")
	known.Message()
	at := tier.ParsePosition(known.LastID)
	undone, ahead := tier.Position{Seq: at.Seq, Token: at.Token + 1}, tier.Position{Seq: at.Seq + 1000}
	resets := map[*stream][]string{}
	for _, id := range []string{
		"nonsense", "0", strings.Repeat("A", 22), known.LastID + ".", known.LastID + "." + known.LastID + ".1",
		undone.String(), ahead.String(), tier.Position{Seq: 1, Token: 1}.String(), ahead.String() + "." + known.LastID + ".0",
	} {
		resets[known.resume(s.far(), id)] = nil
	}
	id := post(s.user("ann"))
	for each := range resets {
		resets[each] = []string{"reset", "post " + id}
	}
	s.want(resets)
}

func TestAStreamResumesAcrossARestart(t *testing.T) {
	t.Parallel()
	servers.EachDatabase(t, func(t *testing.T, url string) {
		s := newScene(t, apptest.Options{DB: url})
		ann := s.user("ann")
		old := s.watch(s.anonymous(), "feed")
		old.Message()
		before, first := old.LastID, "post "+post(ann)
		old.want(first)
		s.site.Restart()
		old.Rest()
		second := "post " + post(ann)
		recent := old.resume(s.site.Node, old.LastID)
		s.site.Restart()
		recent.Rest()

		// The later id is read back to first, and then the earlier.
		recent = old.resume(s.site.Node, old.LastID)
		earlier := s.site.Anonymous().With("Last-Event-ID", before).Watch("feed")
		if got := []string{earlier.Next().String(), earlier.Next().String()}; !slices.Equal(got, []string{first, second}) {
			t.Errorf("from before both posts: %v", got)
		}
		recent.want(second)
	})
}

func TestMissingTooMuchGivesAReset(t *testing.T) {
	t.Parallel()
	s := newScene(t, apptest.Options{})
	away := s.watch(s.anonymous(), "feed")
	away.Message()
	away.Close()
	publishMany(t, s.user("ann"), 300)

	back, replayed := away.resume(s.site.Node, away.LastID), 0
	for ; back.Next().Event == "post"; replayed++ { //nolint:revive // it only counts
	}
	if replayed != 250 {
		t.Errorf("%d events were replayed", replayed)
	}
	again := away.resume(s.site.Node, back.LastID)
	s.want(map[*stream][]string{back: nil, again: nil})
}

func TestAnIDOlderThanTheHistoryGivesAReset(t *testing.T) {
	t.Parallel()
	s := newScene(t, apptest.Options{})
	open := s.watch(s.anonymous(), "feed")
	open.Message()
	ids := []string{open.LastID}
	// Together these pass the MiB that a test's node keeps.
	for range 4 {
		recordEdits(t, s.site, "1", 6000)
		open.want()
		ids = append(ids, open.LastID)
	}
	last := "post " + post(s.user("ann"))
	for range 2 {
		open.resume(s.site.Node, ids[0]).want("reset")
		away := s.site.Anonymous().With("Last-Event-ID", ids[3]).Watch("feed")
		if got := away.Next().String(); got != last {
			t.Errorf("a recent id gave %s", got)
		}
		s.site.Restart()
	}
}

func publishMany(t *testing.T, author *client, count int) {
	const writers = 20
	var all sync.WaitGroup
	for range writers {
		all.Go(func() {
			for range count / writers {
				if answer, err := author.Unchecked().Try(http.MethodPost, "knowposts", fields{"title": "A post"}); err != nil || answer.Status != http.StatusCreated {
					t.Errorf("publishing: %v, %v", answer, err)
					return
				}
			}
		})
	}
	all.Wait()
}

func TestAnImportGivesAReset(t *testing.T) {
	t.Parallel()
	s := newScene(t, apptest.Options{})
	stream := s.watch(s.anonymous(), "feed")
	line := strings.NewReader(`{"type":"post","id":"7","author":"ann","title":"Imported"}`)
	if _, err := transfer.Import(t.Context(), s.site.Store, transfer.ImportOptions{Stdin: line}); err != nil {
		t.Fatal(err)
	}
	stream.want("reset")
}

func TestAnOutageLeavesNoGap(t *testing.T) {
	t.Parallel()
	url := servers.NewDatabase(t, testenv.Postgres)
	proxy := testenv.NewProxy(t, servers.Server(t, testenv.Postgres).Addr())
	s := newScene(t, apptest.Options{DB: url})
	cutOff := s.site.AddNode(func(c *app.Config) { c.DB = proxy.Route(url) })
	ann := s.user("ann")
	id := post(ann)
	stream := s.watch(s.user("bob"), "feed", "post:"+id)

	proxy.Cut()
	during := post(ann)
	ann.Edit(id, fields{"visible": "private"})
	eventually(t, "the node knows of the outage", func() bool { return cutOff.Cache.Ready(t.Context()) != nil })
	proxy.Heal()
	eventually(t, "the node is back", func() bool { return cutOff.Cache.Sync(t.Context()) == nil })
	stream.want("post "+during, "removed "+id)
}

func TestANodeThatLosesTrackGivesAReset(t *testing.T) {
	t.Parallel()
	url := servers.NewDatabase(t, testenv.Postgres)
	s := newScene(t, apptest.Options{DB: url})
	lost := s.watch(s.anonymous(), "feed")
	lost.Message()
	undone := lost.LastID
	db, err := testenv.OpenSQL(url)
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	// To the node, this is a restore that has come to the same Seq another way.
	if _, err := db.ExecContext(t.Context(), "WITH log AS (UPDATE tf_log2 SET token = token # 1, prev_token = prev_token # 1) UPDATE tf_log2_head SET token = token # 1"); err != nil {
		t.Fatal(err)
	}

	rest := lost.Rest()
	if last := rest[len(rest)-1]; last.Event != "reset" || last.Retry == 0 {
		t.Fatalf("the stream ended with %+v", last)
	}
	s.site.Sync()
	s.want(map[*stream][]string{lost.resume(s.site.Node, lost.LastID): nil, lost.resume(s.site.Node, undone): {"reset"}})
}
