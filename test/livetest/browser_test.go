package livetest

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/tierfeed/tierfeed/test/apptest"
	"github.com/tierfeed/tierfeed/test/testenv"
)

const listen = `
	window.heard = [];
	window.source = new EventSource("/api/v1/live?watch=feed&watch=post:%s");
	source.onopen = () => heard.push("open");
	for (const name of ["post", "changed", "removed", "reset"]) {
		source.addEventListener(name, (event) => heard.push(name + " " + JSON.parse(event.data).id));
	}
	true`

func TestEventSourceThroughNginxAndAcrossARestart(t *testing.T) {
	t.Parallel()
	// The proxy stands for the first node's address, which a restart changes. The second takes the writes,
	// and the stream if the first is slow to come back: an EventSource would give up on nginx's 502.
	url := servers.NewDatabase(t, testenv.Postgres)
	site := apptest.New(t, apptest.Options{DB: url, Nodes: 2})
	address := func() string { return strings.TrimPrefix(site.URL(), "http://") }
	proxy := testenv.NewProxy(t, address())
	nginx := testenv.NewNginx(t, proxy.Addr(), strings.TrimPrefix(site.Nodes[1].URL(), "http://"))
	ann := site.Nodes[1].User("ann")
	watched := post(ann)
	site.Sync()

	allocator, stopAllocator := chromedp.NewExecAllocator(context.Background(),
		append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(testenv.Chromium(t)), chromedp.DisableGPU, chromedp.WSURLReadTimeout(time.Minute))...)
	defer stopAllocator()
	tab, stop := chromedp.NewContext(allocator)
	defer stop()
	if err := chromedp.Do(tab, chromedp.Navigate("http://"+nginx.Addr()+"/healthz")); err != nil {
		t.Fatal(err)
	}
	if _, err := chromedp.Run(tab, chromedp.Evaluate[bool](fmt.Sprintf(listen, watched))); err != nil {
		t.Fatal(err)
	}
	var want []string
	hears := func(more ...string) {
		t.Helper()
		want = append(want, more...)
		var heard []string
		// Whatever nginx held back would come with the stream's comment at the soonest, after 20 s.
		for deadline := time.Now().Add(15 * time.Second); len(heard) < len(want) && time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
			var err error
			if heard, err = chromedp.Run(tab, chromedp.Evaluate[[]string]("heard")); err != nil {
				t.Fatal(err)
			}
		}
		if !slices.Equal(heard, want) {
			t.Fatalf("the page heard %q, want %q", heard, want)
		}
	}

	hears("open")
	hears("post " + post(ann))
	site.Stop()
	missed := post(ann)
	ann.Edit(watched, fields{"title": "Edited"})
	site.Restart()
	proxy.Move(address())
	hears("open", "post "+missed, "changed "+watched)
	ann.Edit(watched, fields{"visible": "private"})
	hears("removed " + watched)
}
