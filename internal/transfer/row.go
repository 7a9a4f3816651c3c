package transfer

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize/english"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/tierfeed/tierfeed/internal/model"
	"github.com/tierfeed/tierfeed/internal/store"
)

// form is how a value was written.
type form uint8

const (
	absent form = iota
	// formString is a JSON string, already unquoted.
	formString
	// formJSON is the text of any other JSON value.
	formJSON
	// formCell is a table's cell, which takes whatever type its field has.
	formCell
)

type value struct {
	form form
	text string
}

// row is one line of either format, sorted into fields but not yet checked. Its getters give the
// zero value for what is absent, and keep the first fault in err.
type row struct {
	kind   store.Kind
	values [fieldCount]value
	err    error
}

func (r *row) has(f field) bool { return r.values[f].form != absent }

func (r *row) check(err error) {
	if r.err == nil {
		r.err = err
	}
}

func (r *row) refuse(f field, why string) {
	r.check(fmt.Errorf("%s is %s, %s", f, quote(r.values[f].text), why))
}

func (r *row) require(f field) bool {
	if !r.has(f) {
		r.check(fmt.Errorf("%s is required for a %s", f, r.kind))
	}
	return r.has(f)
}

// text is exactly what was written.
func (r *row) text(f field) string {
	if r.values[f].form == formJSON {
		r.refuse(f, "but must be a string")
	}
	return r.values[f].text
}

// scalar is an id, a number or a time, which may be written with quotes or without.
func (r *row) scalar(f field) string {
	v := r.values[f]
	if v.form == formCell {
		return strings.TrimSpace(v.text)
	}
	return v.text
}

// keyword forgives a spreadsheet its capitals.
func (r *row) keyword(f field) string {
	if r.values[f].form == formCell {
		return strings.ToLower(r.scalar(f))
	}
	return r.text(f)
}

func (r *row) flag(f field) bool {
	if !r.has(f) {
		return false
	}
	// pandas writes 1.0 in a column with gaps, and mariadb writes a BIT as its byte.
	switch strings.ToLower(r.scalar(f)) {
	case "true", "t", "yes", "y", "1", "1.0", "\x01":
		return true
	case "false", "f", "no", "n", "0", "0.0", "\x00":
	default:
		r.refuse(f, "but must be true or false")
	}
	return false
}

func (r *row) list(f field) (items []string) {
	switch v := r.values[f]; {
	case v.form == absent:
	case v.form == formCell:
		var err error
		if items, err = parseList(r.scalar(f), f == fieldImages); err != nil {
			r.refuse(f, err.Error())
		}
	case v.form == formString || json.Unmarshal([]byte(v.text), &items) != nil:
		r.refuse(f, "but must be a JSON array of strings")
	}
	return items
}

func (r *row) object(f field) string {
	if v := r.values[f]; v.form == formString || v.form == formCell && !jsontext.Value(v.text).IsValid() {
		why := "but must be a JSON object"
		if strings.HasPrefix(v.text, "{'") {
			why += "; Python's json.dumps writes a dict as one"
		}
		r.refuse(f, why)
	}
	return r.values[f].text
}

// id reads the id of a post or a comment.
func (r *row) id(f field) int64 {
	r.require(f)
	return r.optionalID(f)
}

func (r *row) optionalID(f field) int64 {
	if !r.has(f) {
		return 0
	}
	id, err := model.ParseID(f.String(), wholeNumber(r.scalar(f)))
	if err != nil && !r.refuseRounded(f) {
		r.check(fmt.Errorf("%w, not %s", err, quote(r.values[f].text)))
	}
	return id
}

func (r *row) userID(f field) string {
	r.require(f)
	return r.optionalUserID(f)
}

func (r *row) optionalUserID(f field) string { return r.textID(f, model.CheckUserID) }

// spaceID takes an empty id for none, as the API does.
func (r *row) spaceID(f field) string {
	if r.values[f].text == "" {
		return ""
	}
	return r.textID(f, model.CheckSpaceID)
}

// textID reads an id that the application chose, which may look like a number.
func (r *row) textID(f field, check func(field, id string) error) string {
	if !r.has(f) {
		return ""
	}
	id := r.scalar(f)
	switch form := r.values[f].form; {
	case form == formCell:
		r.refuseFloat(f)
	case form == formJSON && !r.refuseRounded(f):
		if id = wholeNumber(id); !allDigits(id) {
			r.refuse(f, "but must be a string or a whole number")
		}
	}
	r.check(check(f.String(), id))
	return id
}

// refuseFloat refuses a cell such as 7.0 where an id may be any text.
func (r *row) refuseFloat(f field) {
	if id := r.scalar(f); !r.refuseRounded(f) && wholeNumber(id) != id {
		r.refuse(f, fmt.Sprintf(`which may stand for the id %s; write the column as text or whole numbers, in pandas with astype("Int64")`, wholeNumber(id)))
	}
}

// wholeNumber turns 7.0, as a column of floats holds 7, into 7, unless it is too long for a float to be exact.
func wholeNumber(text string) string {
	const exactDigits = 15
	if digits, ok := strings.CutSuffix(text, ".0"); ok && len(digits) <= exactDigits && allDigits(digits) {
		return digits
	}
	return text
}

var roundedNumber = regexp.MustCompile(`^(\d([.,]\d+)?[eE]\+\d+|\d{16,}\.0)$`)

// refuseRounded refuses a number such as 1.2E+18, and reports whether the field held one.
func (r *row) refuseRounded(f field) bool {
	text := r.scalar(f)
	rounded := strings.ContainsAny(text, "+.") && roundedNumber.MatchString(text)
	if rounded {
		r.refuse(f, "a number that was rounded and has lost its last digits; take the data from its source again, with this column as text")
	}
	return rounded
}

func (r *row) size(f field) int64 {
	size, err := strconv.ParseInt(wholeNumber(r.scalar(f)), 10, 64)
	if err != nil || size <= 0 || size > model.MaxImageBytes {
		r.refuse(f, fmt.Sprintf("but must be from 1 to %d bytes", model.MaxImageBytes))
	}
	return size
}

// time gives Unix microseconds no later than latest, or store.Untimed.
func (r *row) time(f field, latest int64) int64 {
	if !r.has(f) {
		return store.Untimed
	}
	micros, err := parseTime(r.scalar(f))
	switch {
	case err != nil:
		r.refuse(f, err.Error())
	case micros > latest:
		r.refuse(f, "which is in the future (a time without a zone is UTC)")
	}
	return micros
}

// optionalTime gives zero for none.
func (r *row) optionalTime(f field, latest int64) int64 {
	if !r.has(f) {
		return 0
	}
	return r.time(f, latest)
}

// custom gives nil for none.
func (r *row) custom() *string {
	if !r.has(fieldCustom) {
		return nil
	}
	return new(r.object(fieldCustom))
}

// userIDs is list, but also takes a JSON array of whole numbers.
func (r *row) userIDs(f field) (ids []string) {
	var numbers []uint64
	v := r.values[f]
	if v.form != absent && v.form != formString && json.Unmarshal([]byte(v.text), &numbers) == nil {
		for _, number := range numbers {
			ids = append(ids, strconv.FormatUint(number, 10))
		}
		return ids
	}
	// A column with at most one id in each cell may have been taken for numbers.
	if v.form == formCell {
		r.refuseFloat(f)
	}
	return r.list(f)
}

func (r *row) reason(limit int) string {
	r.check(model.CheckText("reason", r.text(fieldReason), limit))
	return r.text(fieldReason)
}

// choice gives the place of the field's keyword among the choices. The first is the default.
func (r *row) choice(f field, choices ...string) int {
	at := slices.Index(choices, r.keyword(f))
	if at < 0 && r.has(f) {
		r.refuse(f, "but must be "+english.WordSeries(slices.Clone(choices), "or"))
	}
	return max(at, 0)
}

func allDigits(text string) bool { return text != "" && strings.Trim(text, "0123456789") == "" }

// quote shows the start of a value from the input, safely for a terminal.
func quote(value string) string {
	const most = 60
	if len(value) > most {
		return fmt.Sprintf("%q…", strings.ToValidUTF8(value[:most], ""))
	}
	return fmt.Sprintf("%q", value)
}
