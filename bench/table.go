//go:build linux

package main

import (
	"fmt"
	"io"
	"math"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/dustin/go-humanize"
)

// A verdict is empty on a line that has no target.
type verdict string

const (
	met    verdict = "met"
	missed verdict = "MISSED"
	void   verdict = "VOID"
)

// A line is one figure of the table.
type line struct {
	row, workload, measured, target string
	verdict                         verdict
	cost                            figures
}

// note reports a figure that has no target.
func (b *bench) note(workload, measured string, cost figures) {
	b.lines = append(b.lines, line{workload: workload, measured: measured, cost: cost})
}

// judge reports a figure beside its target.
func (b *bench) judge(workload, measured, target string, ok bool, cost figures) {
	l := line{workload: workload, measured: measured, target: target, verdict: missed, cost: cost}
	if ok {
		l.verdict = met
	}
	b.lines = append(b.lines, l)
}

// versus judges a rate as a multiple of another's.
func (b *bench) versus(workload string, ours, base figures, least float64) {
	ratio := ours.ratio(base)
	b.judge(workload, fmt.Sprintf("%s = %s %s", perSecond(ours.rate), times(ratio), base.name),
		"≥ "+times(least), ratio >= least, ours)
}

// within judges a time.
func (b *bench) within(workload string, took, most time.Duration, cost figures) {
	b.judge(workload, duration(took), "≤ "+duration(most), took <= most, cost)
}

// noSlower judges the median of some times as a multiple of that of others.
func (b *bench) noSlower(workload string, odd, ordinary []time.Duration, most float64) {
	slow, usual := median(odd, itself), median(ordinary, itself)
	ratio := float64(slow) / float64(usual)
	b.judge(workload, fmt.Sprintf("%s = %s %s", duration(slow), times(ratio), duration(usual)), fmt.Sprintf("≤ %g×", most), ratio <= most, figures{})
}

// fits judges the peak memory.
func (b *bench) fits(workload string, cost figures, most int64) {
	b.judge(workload, mebibytes(cost.memory), "≤ "+mebibytes(most), cost.memory <= most, cost)
}

func count(number int) string { return humanize.Comma(int64(number)) }

func perSecond(rate float64) string { return count(int(math.Round(rate))) + "/s" }

func times(ratio float64) string { return threeDigits(ratio) + "×" }

func mebibytes(size int64) string { return fmt.Sprintf("%.0f MiB", float64(size)/mebibyte) }

func threeDigits(number float64) string {
	if number >= 100 {
		return fmt.Sprintf("%.0f", number)
	}
	return fmt.Sprintf("%.3g", number)
}

func duration(d time.Duration) string {
	switch {
	case d < time.Millisecond:
		return threeDigits(d.Seconds()*1e6) + " µs"
	case d < time.Second:
		return threeDigits(d.Seconds()*1e3) + " ms"
	default:
		return threeDigits(d.Seconds()) + " s"
	}
}

func ifKnown[T comparable](value T, format func(T) string) string {
	if value == *new(T) {
		return ""
	}
	return format(value)
}

type table struct {
	options
	started time.Time
	lines   []line
}

func (t table) print(to io.Writer) {
	cells := [][]string{{"Row", "Workload", "Measured", "Target", "Result", "p99", "CPU/request", "Memory", "Generator"}}
	verdicts := map[verdict]int{}
	for _, l := range t.lines {
		verdicts[l.verdict]++
		cells = append(cells, []string{
			l.row, l.workload, l.measured, l.target, string(l.verdict),
			ifKnown(l.cost.p99, duration), ifKnown(l.cost.cpu, duration), ifKnown(l.cost.memory, mebibytes),
			ifKnown(l.cost.busy, func(share float64) string { return fmt.Sprintf("%.0f%%", 100*share) }),
		})
	}
	var text strings.Builder
	if t.markdown {
		for i, row := range cells {
			if i == 1 {
				text.WriteString(strings.Repeat("|---", len(row)) + "|\n")
			}
			text.WriteString("| " + strings.Join(row, " | ") + " |\n")
		}
	} else {
		aligned := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
		for _, row := range cells {
			_, _ = fmt.Fprintln(aligned, strings.Join(row, "\t"))
		}
		_ = aligned.Flush()
	}
	_, _ = fmt.Fprintf(to, "\n%s\n%d met, %d missed, %d void, in %v. Medians of %d rounds of %v. "+
		"SQLite with %s posts unless a line says otherwise.\nGenerator is how busy the load generator's core was.\n",
		&text, verdicts[met], verdicts[missed], verdicts[void], time.Since(t.started).Round(time.Second), t.rounds, t.round, count(t.posts))
	if t.only.String() == "" {
		_, _ = fmt.Fprintln(to, "Not run: memory with ten times the data (-only tenfold) and every route (-only wide).")
	}
}
