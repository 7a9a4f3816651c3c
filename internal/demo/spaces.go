package demo

import (
	"slices"
	"strings"
	"time"
)

// club is the members' space, to which the visitor belongs.
const club = "writers-room"

// space takes the posts whose first tag is one of its own.
type space struct{ id, name, description, read, tags string }

func spaces() []space {
	return []space{
		{"kitchen", "Kitchen", "Cooking, coffee and tea. 美食与茶。", "anyone", "cooking coffee 美食 茶"},
		{"outdoors", "Outdoors", "Gardens, walks and the night sky.", "anyone", "garden outdoors 园艺 旅行 运动"},
		{"code", "Code", "Caches, databases and tests.", "anyone", "programming 编程"},
		{club, "Writers' room", "Only members can read this space. Sign out, and it is gone.", "members", ""},
	}
}

// spaceFor returns the id of the space for a subject's tags, or "".
func spaceFor(tags string) string {
	for _, sp := range spaces() {
		if slices.Contains(strings.Fields(sp.tags), strings.Fields(tags)[0]) {
			return sp.id
		}
	}
	return ""
}

func (s *sample) addSpaces(now time.Time, l *language) {
	for _, sp := range spaces() {
		s.add(record{"type": "space", "id": sp.id, "name": sp.name, "description": sp.description, "read": sp.read})
		for i, user := range s.users {
			switch {
			case user == l.writers[0].id:
				s.add(record{"type": "member", "space": sp.id, "user": user, "role": "moderator"})
			case user == visitor && sp.id != "outdoors", i >= readers && sp.id == club, user != visitor && s.random.IntN(3) == 0:
				s.add(record{"type": "member", "space": sp.id, "user": user, "role": "member"})
			}
		}
	}
	for i, title := range []string{"What shall we write about next month?", "Swap drafts here", "Welcome to the writers' room"} {
		id, published := int64(firstClubPostID+i), now.Add(-time.Duration(2+20*i)*time.Hour)
		s.add(record{
			"type": "post", "id": idText(id), "author": l.writers[i].id, "space": club, "title": title, "publishTime": timeText(published),
			"description": "For members only.", "content": "This post is in no public list, and only the members of its space can open it.",
		})
	}
}
