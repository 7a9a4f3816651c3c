package write

import (
	"runtime"
	"testing"
	"testing/synctest"
	"time"
)

// commitsIn counts the batches, of half a millisecond each, that the groupCommit lets through in a second.
func commitsIn(queue chan *command, busy bool, answer func([]*command)) (commits int) {
	var group groupCommit
	for start := time.Now(); time.Since(start) < time.Second; commits++ {
		batch := group.gather(queue, <-queue, busy)
		for len(queue) > 0 {
			batch = append(batch, <-queue)
		}
		began := time.Now()
		time.Sleep(500 * time.Microsecond)
		group.committed(len(batch), began)
		answer(batch)
	}
	return commits
}

func TestClientsWhoAwaitTheirAnswersAreHardlyDelayed(t *testing.T) {
	for _, clients := range []int{1, 8} {
		synctest.Test(t, func(t *testing.T) {
			queue := make(chan *command, clients)
			askAgain := func(batch []*command) {
				for _, cmd := range batch {
					queue <- cmd
				}
			}
			askAgain(make([]*command, clients))
			if commits := commitsIn(queue, false, askAgain); commits < 1400 {
				t.Errorf("%d clients got %d commits of a possible 2,000", clients, commits)
			}
			if commits := commitsIn(queue, true, askAgain); commits < 800 {
				t.Errorf("on a busy node, %d clients got %d commits of a possible 2,000", clients, commits)
			}
		})
	}
}

func TestAStreamOfWritesSharesFewCommits(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		queue := make(chan *command, 5000)
		done := make(chan struct{})
		go func() {
			defer close(done)
			for range cap(queue) {
				queue <- nil
				time.Sleep(300 * time.Microsecond)
			}
		}()
		if commits := commitsIn(queue, false, func([]*command) {}); commits > 150 {
			t.Errorf("3,300 writes took %d commits", commits)
		}
		<-done
	})
}

func TestAThinStreamSharesCommitsOnlyOnABusyNode(t *testing.T) {
	for busy, want := range map[bool][2]int{false: {100, 101}, true: {24, 27}} {
		synctest.Test(t, func(t *testing.T) {
			queue := make(chan *command, 110)
			done := make(chan struct{})
			go func() {
				defer close(done)
				for range cap(queue) {
					queue <- nil
					time.Sleep(10*time.Millisecond + time.Microsecond)
				}
			}()
			if commits := commitsIn(queue, busy, func([]*command) {}); commits < want[0] || commits > want[1] {
				t.Errorf("busy is %v, and 100 writes took %d commits", busy, commits)
			}
			<-done
		})
	}
}

func TestWritesAmongReadsOnOneCoreShareCommits(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	synctest.Test(t, func(t *testing.T) {
		const clients, each = 64, 20
		queue := make(chan *command, clients)
		for client := range clients {
			go func() {
				for range each {
					for range 1 + client%20 {
						runtime.Gosched() // A read.
					}
					cmd := &command{done: make(chan struct{})}
					queue <- cmd
					<-cmd.done
				}
			}()
		}
		var group groupCommit
		commits := 0
		for written := 0; written < clients*each; commits++ {
			batch := group.gather(queue, <-queue, group.yield())
			for len(queue) > 0 {
				batch = append(batch, <-queue)
			}
			group.committed(len(batch), time.Now())
			for _, cmd := range batch {
				close(cmd.done)
			}
			written += len(batch)
		}
		if commits > 5*each {
			t.Errorf("%d writes took %d commits", clients*each, commits)
		}
	})
}
