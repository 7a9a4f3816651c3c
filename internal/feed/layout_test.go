package feed

import (
	"strings"
	"testing"

	"github.com/tierfeed/tierfeed/internal/model"
)

func TestALayoutAndItsPageCountTheTextOfTheirKey(t *testing.T) {
	const text = 700
	short := newLayout(pageKey{}, selection[item]{})
	long := newLayout(pageKey{}, selection[item]{})
	long.keyText = pageKey{subject: strings.Repeat("s", 200), cursor: strings.Repeat("c", text-200)}.textBytes()
	noCounts := func(int) model.Counts { return model.Counts{} }
	if grown := long.size() - short.size(); grown != text {
		t.Errorf("the layout grew by %d bytes, want %d", grown, text)
	}
	if grown := long.splice(nil, noCounts).size() - short.splice(nil, noCounts).size(); grown != text {
		t.Errorf("the page grew by %d bytes, want %d", grown, text)
	}
}
