package main

import "testing"

// Only what does not depend on the machine's speed is checked. The first figure is tier's.
func TestShortRun(t *testing.T) {
	table, err := compare(effort{rounds: 1, pages: 2, writes: 6})
	if err != nil {
		t.Fatal(err)
	}
	figures := map[string][]float64{}
	for _, r := range table {
		figures[r.name] = r.figures
	}
	for name, most := range map[string]float64{allocationsRow: 1, staleAtWriterRow: 0, staleCarriedRow: 0} {
		if figures[name][0] > most {
			t.Errorf("%s: %v, want at most %v", name, figures[name][0], most)
		}
	}
	// sturdyc never tells other nodes of a change.
	if figures[staleRow][1] == 0 {
		t.Error("the race detects no stale reads")
	}
}
