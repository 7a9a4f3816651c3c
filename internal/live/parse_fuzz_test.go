package live

import (
	"bytes"
	"errors"
	"reflect"
	"strings"
	"testing"

	"github.com/tierfeed/tierfeed/internal/feed"
	"github.com/tierfeed/tierfeed/internal/model"
	"github.com/tierfeed/tierfeed/tier"
)

// FuzzEventID checks that an accepted Last-Event-ID never resumes from beyond the position that it shows.
func FuzzEventID(f *testing.F) {
	early, late := tier.Position{Seq: 7, Token: 1 << 63}, tier.Position{Seq: 9, Token: 3}
	for _, id := range []eventID{{late, cursor{late, 0}}, {late, cursor{early, 2}}, {early, cursor{late, 0}}, {late, cursor{late, 1}}, {late, cursor{early, -1}}, {}} {
		f.Add(id.String())
	}
	f.Add("..\ndata: x")
	f.Fuzz(func(t *testing.T, text string) {
		id, ok := parseEventID(text)
		if !ok {
			return
		}
		if id.told.Seq == 0 || id.told.Seq > id.shown.Seq || id.told.skip < 0 || id.told.skip > 0 && id.told.Seq == id.shown.Seq {
			t.Fatalf("%q was accepted as %+v", text, id)
		}
		// The greeting sends it back, where it must stay one line.
		if sent := string(event{told: id.told}.append(nil, id.shown)); sent != ":\nid: "+text+"\n\n" || strings.ContainsAny(text, "\r\n\x00") {
			t.Fatalf("%q is sent back as %q", text, sent)
		}
	})
}

// FuzzWatches takes the values of watch with & between them.
func FuzzWatches(f *testing.F) {
	for _, query := range []string{
		"feed&following&notifications", "tag:缓存&author:a:b&space:go", "post:7&post:007&post:9223372036854775807",
		"post:0", "space:", "tag:\x00", "feed:x", "", strings.Repeat("feed&", maxWatches) + "feed",
	} {
		f.Add(query)
	}
	f.Fuzz(func(t *testing.T, query string) {
		request := []byte(query)
		values := bytes.Split(request, []byte("&"))
		watches, err := ParseWatches(values)
		if err != nil {
			if refusal, ok := errors.AsType[*model.Error](err); !ok || refusal.Field != "watch" {
				t.Fatalf("%v is no refusal of the parameter", err)
			}
			return
		}
		if count := len(watches.Lists) + len(watches.Posts); count > min(len(values), maxWatches) || count == 0 && !watches.Notifications {
			t.Fatalf("%d values gave %+v", len(values), watches)
		}
		personal := false
		for _, value := range values {
			personal = personal || string(value) == "following" || string(value) == "notifications"
		}
		if watches.Personal() != personal {
			t.Fatalf("%+v needs a token: %v", watches, watches.Personal())
		}
		for _, list := range watches.Lists {
			if list.Subject == "" && list.Feed != feed.Public && list.Feed != feed.Following {
				t.Fatalf("%+v has no subject", list)
			}
		}
		// The stream outlives the request's buffer, and a repeat changes nothing.
		clear(request)
		if 2*len(values) <= maxWatches {
			query += "&" + query
		}
		if again, err := ParseWatches(bytes.Split([]byte(query), []byte("&"))); err != nil || !reflect.DeepEqual(again, watches) {
			t.Fatalf("%+v was read again as %+v, %v", watches, again, err)
		}
	})
}
