package write

import (
	"fmt"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/tierfeed/tierfeed/test/testenv"
)

// BenchmarkLikes has clients like and unlike one post in turn, with real syncs.
func BenchmarkLikes(b *testing.B) {
	for _, kind := range []string{testenv.SQLite, testenv.MySQL, testenv.Postgres} {
		b.Run(kind, func(b *testing.B) {
			var url string
			if kind != testenv.SQLite {
				server := must(testenv.StartDatabaseServer(kind, testenv.Options{Durable: true}))
				b.Cleanup(func() { _ = server.Close() })
				url = must(server.NewDatabase())
			}
			s := newSite(b, url)
			const users = 5000
			s.inParallel(users, func(i int) error { return failure(s.EnsureUser(s.ctx, user(fmt.Sprint(i)))) })
			for _, clients := range []int{1, 256} {
				b.Run(fmt.Sprint(clients, "clients"), func(b *testing.B) {
					id, head := s.publish("author"), s.head()
					var next atomic.Int64
					var running sync.WaitGroup
					for range clients {
						running.Go(func() {
							for n := next.Add(1); n <= int64(b.N); n = next.Add(1) {
								if changed, _, err := s.React(s.ctx, user(fmt.Sprint(n%users)), id, "like", (n-1)/users%2 == 0); err != nil || !changed {
									b.Error(changed, err)
								}
							}
						})
					}
					running.Wait()
					b.ReportMetric(float64(b.N)/float64(s.head().Seq-head.Seq), "likes/commit")
				})
			}
		})
	}
}
