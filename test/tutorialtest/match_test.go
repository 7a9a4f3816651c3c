package tutorialtest

import (
	"cmp"
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"
)

// placeholders holds what each shortened word in a page's answers, such as "AAYx…" or "…101", stands for.
// Later answers must have the same value, and later commands get it as if the reader had copied it.
type placeholders map[string]string

var (
	placeholder = regexp.MustCompile(`\w+…|…\d+`)
	jsonAnswer  = regexp.MustCompile(`(?s)^(\d{3} )?([{\[].*)$`)
)

func (p placeholders) fill(command string) string {
	return placeholder.ReplaceAllStringFunc(command, func(word string) string { return cmp.Or(p[word], word) })
}

// matchOutput compares JSON, which may follow a status, by its values, and anything else as text.
func (p placeholders) matchOutput(shown, printed string) bool {
	a, b := jsonAnswer.FindStringSubmatch(shown), jsonAnswer.FindStringSubmatch(printed)
	var want, got any
	if a == nil || b == nil || json.Unmarshal([]byte(a[2]), &want) != nil || json.Unmarshal([]byte(b[2]), &got) != nil {
		return p.matchText(shown, printed)
	}
	return a[1] == b[1] && p.matchJSON(want, got)
}

// matchJSON lets a page leave out an object's fields, but not an array's items. Any time stands for any other.
func (p placeholders) matchJSON(want, got any) bool {
	switch want := want.(type) {
	case map[string]any:
		fields, ok := got.(map[string]any)
		for name := range want {
			value, present := fields[name]
			ok = ok && present && p.matchJSON(want[name], value)
		}
		return ok
	case []any:
		items, ok := got.([]any)
		return ok && slices.EqualFunc(want, items, p.matchJSON)
	case string:
		text, ok := got.(string)
		return ok && (isTime(want) && isTime(text) || p.matchText(want, text))
	default:
		return want == got
	}
}

func (p placeholders) matchText(want, got string) bool {
	literals := placeholder.Split(want, -1)
	for i, literal := range literals {
		literals[i] = regexp.QuoteMeta(literal)
	}
	found := regexp.MustCompile("^" + strings.Join(literals, `([^\s/?]+)`) + "$").FindStringSubmatch(got)
	if found == nil {
		return false
	}
	for i, word := range placeholder.FindAllString(want, -1) {
		if known, ok := p[word]; ok && known != found[i+1] {
			return false
		}
		p[word] = found[i+1]
	}
	return true
}

func isTime(text string) bool {
	_, err := time.Parse(time.RFC3339, text)
	return err == nil
}

func TestWrongAnswersDoNotMatch(t *testing.T) {
	const printed = `200 {"id":"1","next":null,"url":"/files/abc","tags":["a","b"],"count":2}`
	if shown := `200 {"url": "/files/5f…", "tags": ["a", "b"]}`; !(placeholders{}).matchOutput(shown, printed) {
		t.Errorf("%s should match", shown)
	}
	for _, shown := range []string{
		``, `200`, `201 {"id": "1"}`, `{"id": "1"}`, `200 {"id": 1}`, `200 {"count": 3}`, `200 {"missing": null}`,
		`200 {"next": "AA…"}`, `200 {"url": "/images/5f…"}`, `200 {"tags": ["a"]}`, `200 {"tags": ["b", "a"]}`,
		`200 {"id": "2027-01-04T09:30:00Z"}`, `200 {"id": "1"`, `200 {"tags": ["…1", "…1"]}`,
	} {
		if (placeholders{}).matchOutput(shown, printed) {
			t.Errorf("%s should not match", shown)
		}
	}
}
