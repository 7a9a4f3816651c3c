package write

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/tierfeed/tierfeed/internal/model"
)

func TestAFormulaGivesItsValue(t *testing.T) {
	groups := must(model.ParseReactions("like|down,🎉"))
	kinds := model.NewKinds(groups, []string{"like", "fav", "dropped", "down", "🎉"})
	counts := model.Counts{Likes: 9, Favs: 3, Comments: 5}
	counts.Set(2, 1000)
	counts.Set(3, 2)
	counts.Set(4, 4)
	for text, want := range map[string]float64{
		"":                                   2,
		"comments":                           5,
		"7":                                  7,
		"reactions":                          6,
		`likes - reactions.down`:             7,
		`reactions["🎉"] * reactions["like"]`: 36,
		"max(sqrt(likes), log10(100)) + log(exp(hours))": 5,
		"likes > favs ? 1 / (hours - 2) : 0":             math.Inf(1),
	} {
		if got := must(ParseHotFormula(text, groups)).heats(kinds)(counts, 2); got != want && math.Abs(got-want) > 1e-9 || math.IsNaN(got) {
			t.Errorf("%q gives %v, want %v", text, got, want)
		}
	}
}

func TestABadFormulaIsRefusedWithItsPosition(t *testing.T) {
	for text, want := range map[string]string{
		"likes + votes":      "(1:9)",
		"likes + * 2":        "(1:9)",
		"(likes":             "(1:6)",
		"likes > 2":          "(1:1)",
		`likes + "a"`:        "(1:7)",
		"1 + now()":          "(1:5)",
		"2 * reactions.down": `"down" is not a kind in --reactions (1:15)`,
	} {
		if _, err := ParseHotFormula(text, nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: %v, want %s", text, err, want)
		}
	}
}

func candidateOf(id, author int64, heat float64) candidate {
	return candidate{model.Entry{Rank: id, ID: id, Mark: model.Access{Author: author, Visible: model.Public}.Mark()}, heat}
}

func TestHeatsThatAreNotFiniteKeepTheOrder(t *testing.T) {
	var posts []candidate
	for i, heat := range []float64{math.NaN(), 1, math.Inf(-1), math.Inf(1), math.NaN(), -1, math.Inf(1)} {
		posts = append(posts, candidateOf(int64(i), int64(i), heat))
	}
	if got, want := arrange(posts, 10), []int64{6, 3, 1, 5, 2, 4, 0}; !slices.Equal(got, want) {
		t.Errorf("the order is %v, want %v", got, want)
	}
}

func TestEachPlaceGoesToTheHottestPostWhoseAuthorHasRoom(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		var left []candidate
		authors := 1 + random.Int64N(15)
		for id := range random.Int64N(120) {
			left = append(left, candidateOf(id, random.Int64N(1+random.Int64N(authors)), float64(random.IntN(50))))
		}
		ids := arrange(slices.Clone(left), 100)
		if len(ids) != min(len(left), 100) {
			t.Fatalf("%d of %d posts have a place", len(ids), len(left))
		}
		var placed []int64
		for place, id := range ids {
			// Up to two places in the last nineteen are no handicap.
			handicap := func(c candidate) int {
				window := placed[max(0, place-19):]
				return max(2, len(window)-len(slices.DeleteFunc(slices.Clone(window), func(a int64) bool { return a == authorOf(c.Entry) })))
			}
			slices.SortFunc(left, hotter)
			want := slices.MinFunc(left, func(a, b candidate) int { return handicap(a) - handicap(b) })
			if id != want.ID {
				t.Fatalf("after the authors %v comes post %d, want %d", placed, id, want.ID)
			}
			placed, left = append(placed, authorOf(want.Entry)), slices.DeleteFunc(left, func(c candidate) bool { return c.ID == id })
		}
	}
}
