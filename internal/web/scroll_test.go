package web_test

import (
	"fmt"
	"slices"
	"sync"
	"testing"

	"github.com/tierfeed/tierfeed/internal/apptest"
)

// BenchmarkScroll scrolls down 2,000 posts at 100 px a frame while their pages load, and reports the time between frames.
func BenchmarkScroll(b *testing.B) {
	const posts, authors = 2000, 20
	site := apptest.New(b, apptest.Options{})
	var writers sync.WaitGroup
	for author := range authors {
		client := site.User(fmt.Sprint("author-", author)).Unchecked()
		cover := client.AddImage(client.Create(apptest.Fields{"draft": true}).ID)
		writers.Go(func() {
			for i := range posts / authors {
				fields := apptest.Fields{
					"title":       fmt.Sprint("A title of the usual length, number ", i),
					"description": "A summary that is long enough to run over the end of the first line of its card, and well into the second one.",
					"tags":        []string{"go", "caching", "sql"},
				}
				if i%2 == 0 {
					fields["imgUrls"] = []string{cover}
				}
				if answer, err := client.Try("POST", "knowposts", fields); err != nil || answer.Status != 201 {
					b.Errorf("creating a post: %v %+v", err, answer)
					return
				}
			}
		})
	}
	writers.Wait()
	browser := startBrowser(b)

	var frames []float64
	for b.Loop() {
		p := newTab(b, browser, site.URL())
		p.load("")
		p.see(".card", "")
		for !evaluate[bool](p, `document.querySelector(".end")?.getBoundingClientRect().top < innerHeight`) {
			frames = append(frames, evaluate[[]float64](p, `(async () => {
				const times = [];
				while (times.length <= 300) {
					times.push(await new Promise(requestAnimationFrame));
					scrollBy(0, 100);
				}
				return times.slice(1).map((time, i) => time - times[i]);
			})()`)...)
		}
		if cards := p.count(".card"); cards != posts {
			b.Fatalf("the list has %d posts", cards)
		}
	}
	slices.Sort(frames)
	b.ReportMetric(frames[len(frames)/2], "p50-ms/frame")
	b.ReportMetric(frames[len(frames)*99/100], "p99-ms/frame")
	b.ReportMetric(frames[len(frames)-1], "max-ms/frame")
}
