package write

import (
	"regexp"
	"slices"
	"testing"

	"github.com/tierfeed/tierfeed/internal/model"
)

// FuzzHotFormula checks that a formula is refused with the place of its fault, or else ranks every post once.
func FuzzHotFormula(f *testing.F) {
	for _, text := range []string{
		DefaultHotFormula, `log(likes - reactions["down"]) + sqrt(-hours)`, "hours > 2 ? comments / favs : max(likes, 1)",
		`reactions["none"]`, "likes +", `"text"`, "likes > 0 ? nil : 1", "let a = [1, 2]; a[likes]",
	} {
		f.Add(text)
	}
	groups := must(model.ParseReactions("like|down"))
	kinds := model.NewKinds(groups, []string{"like", "fav", "down"})
	placed := regexp.MustCompile(`\(\d+:\d+\)`)
	f.Fuzz(func(t *testing.T, text string) {
		formula, err := ParseHotFormula(text, groups)
		if err != nil {
			if !placed.MatchString(err.Error()) {
				t.Fatalf("the error %q gives no place", err)
			}
			return
		}
		heat := formula.heats(kinds)
		var posts []candidate
		for i := range uint32(4) {
			posts = append(posts, candidate{model.Entry{ID: int64(i)}, heat(model.Counts{Likes: i * i, Favs: i % 2, Comments: i << 30}, float64(i))})
		}
		if ids := slices.Sorted(slices.Values(arrange(posts, 10))); !slices.Equal(ids, []int64{0, 1, 2, 3}) {
			t.Fatalf("ranked %v", ids)
		}
	})
}
