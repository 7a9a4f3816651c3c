package demo

import (
	"math"
	"time"
)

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
