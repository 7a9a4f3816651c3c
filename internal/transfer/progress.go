package transfer

import (
	"io"
	"os"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"
)

// barStep is the least progress worth the bar's lock and clock.
const barStep = 1000

// barUnit is what a bar counts.
type barUnit uint8

const (
	countItems barUnit = iota
	countBytes
)

// bar shows the progress of one stage on a terminal. A nil bar shows nothing.
type bar struct {
	shown   *progressbar.ProgressBar
	pending int
}

func isTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// newBar takes a total of -1 if it is unknown.
func newBar(w io.Writer, stage string, total int64, counts barUnit) *bar {
	if total == 0 || !isTerminal(w) {
		return nil
	}
	return &bar{shown: progressbar.NewOptions64(total,
		progressbar.OptionSetWriter(w),
		progressbar.OptionSetDescription(stage),
		progressbar.OptionShowBytes(counts == countBytes),
		progressbar.OptionShowCount(),
		progressbar.OptionSetWidth(20),
		progressbar.OptionThrottle(100*time.Millisecond),
		progressbar.OptionSetSpinnerChangeInterval(0), // Any other would start a goroutine.
		progressbar.OptionClearOnFinish(),
	)}
}

// add drops errors, as close does: a bar that can't be drawn is no reason to stop.
func (b *bar) add(n int) {
	if b == nil {
		return
	}
	if b.pending += n; b.pending >= barStep {
		_ = b.shown.Add(b.pending)
		b.pending = 0
	}
}

func (b *bar) close() {
	if b != nil {
		_ = b.shown.Clear()
	}
}
