package transfer

import (
	"encoding/binary"

	"github.com/tierfeed/tierfeed/internal/model"
	"github.com/tierfeed/tierfeed/internal/store"
)

// codec writes records to a sorter, or reads them back. One description of a record serves both
// directions. It reads only what this process wrote, and so checks nothing.
type codec struct {
	reading bool
	data    []byte
	// text is data as a string when reading, so that a record's strings share one allocation.
	text string
	at   int
}

func packRecord(dst []byte, record *store.Record) []byte {
	c := codec{data: dst}
	c.record(record)
	return c.data
}

func unpackRecord(data []byte) (record store.Record) {
	c := codec{reading: true, data: data, text: string(data)}
	c.record(&record)
	return record
}

func (c *codec) record(r *store.Record) {
	number(c, &r.Kind)
	c.flag(&r.Returned)
	c.flag(&r.Suspended)
	number(c, &r.State)
	number(c, &r.Role)
	c.string(&r.User)
	c.string(&r.Target)
	number(c, &r.PostID)
	number(c, &r.CommentID)
	c.string(&r.Space)
	number(c, &r.Time)
	number(c, &r.Active)
	c.string(&r.Text)
	c.list(&r.Mentions)
	if p := optional(c, &r.Post); p != nil {
		c.post(p)
	}
	if p := optional(c, &r.Profile); p != nil {
		c.string(&p.Nickname)
		c.string(&p.Avatar)
		c.string(&p.Bio)
		c.string(&p.TagJSON)
		c.flag(&p.ApproveFollows)
	}
	if u := optional(c, &r.Upload); u != nil {
		c.string(&u.Key)
		c.string(&u.ContentType)
		c.string(&u.SHA256)
		number(c, &u.Size)
	}
	if comment := optional(c, &r.Comment); comment != nil {
		number(c, &comment.ReplyTo)
		number(c, &comment.State)
		number(c, &comment.EditTime)
		c.string(&comment.Custom)
	}
	if s := optional(c, &r.Settings); s != nil {
		c.string(&s.Name)
		c.string(&s.Description)
		c.string(&s.Custom)
		number(c, &s.Read)
		number(c, &s.Write)
	}
	if report := optional(c, &r.Report); report != nil {
		number(c, &report.ID)
		number(c, &report.Closed)
		c.reportCopy(&report.Copy)
		c.reportCopy(&report.LaterCopy)
	}
	if act := optional(c, &r.Act); act != nil {
		c.string((*string)(&act.Action))
		c.string(&act.UserHash)
	}
}

func (c *codec) reportCopy(part **model.Text) {
	if text := optional(c, part); text != nil {
		c.string(&text.Title)
		c.string(&text.Description)
		c.string(&text.Content)
	}
}

func (c *codec) post(p *model.Post) {
	number(c, &p.Visible)
	c.flag(&p.Draft)
	c.flag(&p.TakenDown)
	c.flag(&p.Pinned)
	number(c, &p.Lock)
	number(c, &p.PinTime)
	number(c, &p.EditTime)
	number(c, &p.Revision)
	c.string(&p.Title)
	c.string(&p.Description)
	c.string(&p.Custom)
	c.list(&p.Tags)
	c.list(&p.Images)
}

func number[N ~uint8 | ~int | ~int64](c *codec, n *N) {
	if !c.reading {
		c.data = binary.AppendVarint(c.data, int64(*n))
		return
	}
	value, size := binary.Varint(c.data[c.at:])
	*n, c.at = N(value), c.at+size
}

func (c *codec) flag(on *bool) {
	var n uint8
	if *on {
		n = 1
	}
	number(c, &n)
	*on = n == 1
}

func (c *codec) string(s *string) {
	size := len(*s)
	number(c, &size)
	if c.reading {
		*s, c.at = c.text[c.at:][:size], c.at+size
	} else {
		c.data = append(c.data, *s...)
	}
}

func (c *codec) list(items *[]string) {
	count := len(*items)
	number(c, &count)
	if c.reading && count > 0 {
		*items = make([]string, count)
	}
	for i := range count {
		c.string(&(*items)[i])
	}
}

func optional[T any](c *codec, part **T) *T {
	present := *part != nil
	c.flag(&present)
	if c.reading && present {
		*part = new(T)
	}
	return *part
}
