package corpus

import (
	"math"
	"math/rand/v2"
	"strings"
)

// A vocabulary is made-up prose whose words follow Zipf's law, so that it compresses as text does.
type vocabulary struct {
	// words are distinct, the commonest first.
	words []string
	prose string
}

func newVocabulary() *vocabulary {
	r := random(forText, 0)
	v := &vocabulary{words: strings.Fields(`the of and to a in is that for it on with as was we you this are be at
		by from or have an not but what all when can how will one about more new your out up if so time first why`)}
	onsets := strings.Fields("b c d f g h j k l m n p r s t v w y z br ch cl cr dr fl gr pl pr sh sp st str th tr")
	vowels := strings.Fields("a e i o u a e i o ea ou ai ee oo ie")
	endings := strings.Fields("n r s t l m d ng nt st ck rs tion ly er ed ing al")
	pick := func(from []string) string { return from[r.IntN(len(from))] }
	for seen := map[string]bool{RareTag: true}; len(v.words) < 40_000; {
		word := pick(onsets) + pick(vowels)
		if r.IntN(3) > 0 {
			word += pick(onsets) + pick(vowels)
		}
		if word += pick(endings); !seen[word] {
			seen[word], v.words = true, append(v.words, word)
		}
	}

	var prose strings.Builder
	for prose.Len() < 8<<20 {
		for i := range 5 + r.IntN(14) {
			if word := v.words[Zipf(r, len(v.words))]; i == 0 {
				prose.WriteString(" " + capital(word))
			} else {
				prose.WriteString(" " + word)
			}
		}
		prose.WriteString(".")
	}
	v.prose = prose.String()
	return v
}

// Text returns whole words, of about size bytes give or take a half. Size is at most 4 MiB.
func (v *vocabulary) Text(r *rand.Rand, size int) string {
	size = size/2 + r.IntN(size) + 16
	text := v.prose[r.IntN(len(v.prose)-size-32):]
	text = text[strings.IndexByte(text, ' ')+1:]
	return capital(text[:strings.LastIndexByte(text[:size], ' ')])
}

func capital(text string) string { return strings.ToUpper(text[:1]) + text[1:] }

// Zipf draws a rank below count, with a chance in inverse proportion to it.
func Zipf(r *rand.Rand, count int) int {
	return min(int(math.Pow(float64(count+1), r.Float64()))-1, count-1)
}

func random(purpose, number int) *rand.Rand {
	const golden = 0x9e3779b97f4a7c15 // spreads neighbouring numbers over the seed's bits
	return rand.New(rand.NewPCG(uint64(purpose+1)*golden, uint64(number)*golden))
}
