package demo

import (
	"bytes"
	"encoding/json"
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"
)

// The users whom the sign-in links are for.
const (
	visitor   = "demo-visitor"
	moderator = "demo-moderator"
	admin     = "demo-admin"
)

const (
	readers         = 40
	firstPostID     = 1000
	firstClubPostID = 10
	// visitorsFirst is the place of the newest post by the visitor.
	visitorsFirst = 7
	reactions     = "like,🎉,💡"
)

// sample is a site in the import format, and what is added to it afterwards.
type sample struct {
	lines   bytes.Buffer
	covered []authored
	// pinned has a post of each open space, and one of none.
	pinned map[string]int64

	random      *rand.Rand
	users       []string
	lastComment int64
}

type authored struct {
	id     int64
	author string
}

type record map[string]any

// piece is one subject written up from one angle.
type piece struct {
	language *language
	subject  subject
	angle    angle
}

// generate makes the same site every time, with its newest post a few minutes before now.
func generate(now time.Time) *sample {
	s := &sample{random: rand.New(rand.NewPCG(3, 5)), pinned: map[string]int64{}}
	languages := []*language{english(), chinese()}
	s.addUsers(languages)
	s.addSpaces(now, languages[0])

	published := now
	for i, p := range s.pieces(languages) {
		published = published.Add(-time.Duration(3+s.random.IntN(8+i/2)) * time.Minute)
		one := authored{int64(firstPostID + i), p.language.writers[s.random.IntN(len(p.language.writers))].id}
		if i%25 == visitorsFirst {
			one.author = visitor
		}
		fill := strings.NewReplacer("{subject}", p.subject.name, "{Subject}", capitalise(p.subject.name), "{tip}", p.subject.tip)
		post := record{
			"type": "post", "id": idText(one.id), "author": one.author, "tags": strings.Fields(p.subject.tags),
			"title": fill.Replace(p.angle.title), "description": fill.Replace(p.angle.description), "content": fill.Replace(p.angle.body),
			"publishTime": timeText(published),
		}
		space := spaceFor(p.subject.tags)
		if space != "" {
			post["space"] = space
		}
		if _, found := s.pinned[space]; !found && i > 20 {
			s.pinned[space] = one.id
		}
		s.add(post)
		s.addReactions(one.id)
		s.addThread(one.id, p.language, published, now, max(0, 6-i))
		// Most covers go where a visitor looks first.
		if (i < 45 && i%3 != 2) || i%16 == 0 {
			s.covered = append(s.covered, one)
		}
	}
	s.add(record{"type": "post", "id": "1", "author": visitor, "status": "draft", "title": "An unfinished thought", "content": "Only you can see a draft."})
	return s
}

// pieces goes through every subject before it repeats one from another angle.
func (s *sample) pieces(languages []*language) (all []piece) {
	for round := range len(languages[0].angles) {
		start := len(all)
		for _, l := range languages {
			for i, subject := range l.subjects {
				all = append(all, piece{l, subject, l.angles[(i+round)%len(l.angles)]})
			}
		}
		added := all[start:]
		s.random.Shuffle(len(added), func(i, j int) { added[i], added[j] = added[j], added[i] })
	}
	return all
}

func (s *sample) addUsers(languages []*language) {
	s.addUser(writer{visitor, "Demo visitor", "That's you."})
	s.addUser(writer{moderator, "Demo moderator", "Keeps the place tidy."})
	s.addUser(writer{admin, "Demo admin", "Watches the console."})
	for i := range readers {
		s.addUser(writer{readerID(i), "Sample reader " + strconv.Itoa(i+1), ""})
	}
	for _, l := range languages {
		for _, w := range l.writers {
			for _, follower := range s.users {
				if s.random.IntN(5) < 2 {
					s.add(record{"type": "follow", "user": follower, "target": w.id})
				}
			}
			if s.random.IntN(2) == 0 {
				s.add(record{"type": "follow", "user": w.id, "target": visitor})
			}
			s.addUser(w)
		}
	}
}

func (s *sample) addUser(w writer) {
	s.users = append(s.users, w.id)
	s.add(record{"type": "user", "id": w.id, "nickname": w.nickname, "bio": w.bio})
}

// addReactions gives most posts a few, and a few posts many.
func (s *sample) addReactions(id int64) {
	appeal := 0.03 + 0.7*math.Pow(s.random.Float64(), 4)
	for _, user := range s.users {
		chance := s.random.Float64()
		if chance < appeal {
			s.add(record{"type": "like", "post": idText(id), "user": user})
		}
		if kind := s.random.Float64(); kind < appeal/3 {
			name := "🎉"
			if kind < appeal/8 {
				name = "💡"
			}
			s.add(record{"type": "reaction", "post": idText(id), "user": user, "kind": name})
		}
		if chance < appeal/4 {
			s.add(record{"type": "fav", "post": idText(id), "user": user})
		}
	}
}

// add can't fail: a record holds only strings.
func (s *sample) add(r record) { _ = json.NewEncoder(&s.lines).Encode(r) }

func idText(id int64) string { return strconv.FormatInt(id, 10) }

func timeText(t time.Time) string { return t.UTC().Format(time.RFC3339) }

func readerID(i int) string { return "sample-reader-" + strconv.Itoa(i+1) }

func capitalise(text string) string {
	_, size := utf8.DecodeRuneInString(text)
	return strings.ToUpper(text[:size]) + text[size:]
}

// addThread gives many posts a few comments, and some a long thread with replies.
func (s *sample) addThread(post int64, l *language, published, now time.Time, least int) {
	count := least + int(14*math.Pow(s.random.Float64(), 4))
	step := min(now.Sub(published)/time.Duration(count+1), 3*time.Hour)
	first := s.lastComment + 1
	for i := range count {
		s.lastComment++
		comment := record{
			"type": "comment", "id": idText(s.lastComment), "post": idText(post), "author": l.writers[s.random.IntN(len(l.writers))].id,
			"content": l.comments[(int(post)+i)%len(l.comments)], "createTime": timeText(published.Add(time.Duration(i+1) * step)),
		}
		if i > 0 && s.random.IntN(2) == 0 {
			comment["replyTo"], comment["content"] = idText(first+int64(s.random.IntN(i))), l.replies[i%len(l.replies)]
		}
		s.add(comment)
		for reader := range int(9 * math.Pow(s.random.Float64(), 3)) {
			s.add(record{"type": "like", "comment": idText(s.lastComment), "user": readerID(reader)})
		}
	}
}
