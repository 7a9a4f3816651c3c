package transfer

import (
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/go-json-experiment/json"
)

var (
	errNotArray       = errors.New(`but must be an array of strings, as JSON (["a", "b"]), Python (['a', 'b']) or PostgreSQL ({a,b}) writes it`)
	errOneItemOrMany  = errors.New(`which may be one item or several; put commas between them, or write a JSON array, as in ["a|b"]`)
	markBeforeAddress = regexp.MustCompile(`[;|，、；\s]+(https?://|/)`)
)

// parseList reads a table's cell that holds an array literal, or else items with marks between them.
func parseList(cell string, addresses bool) ([]string, error) {
	var items []string
	switch {
	case cell == "()" || cell == "set()":
		return nil, nil
	case cell[0] == '[':
		var nullable []*string
		if json.Unmarshal([]byte(cell), &nullable) != nil {
			return parsePython(cell, "]")
		}
		// An aggregate over an outer join gives a null for a row with no items.
		for _, item := range nullable {
			if item != nil {
				items = append(items, *item)
			}
		}
		return items, nil
	case strings.HasPrefix(cell, "('"), strings.HasPrefix(cell, `("`):
		return parsePython(cell, ")")
	case cell[0] == '{':
		if set, err := parsePython(cell, "}"); err == nil {
			return set, nil
		}
		return parsePostgres(cell)
	case addresses:
		// An address may hold the other marks itself.
		items = strings.Split(markBeforeAddress.ReplaceAllString(cell, ",$1"), ",")
	default:
		items = strings.FieldsFunc(cell, func(r rune) bool { return strings.ContainsRune(",;，、；\n", r) })
		if len(items) == 1 && (strings.Contains(cell, "|") || cell[0] == '#' && strings.Count(cell, "#") > 1 && !strings.HasSuffix(cell, "#")) {
			return nil, errOneItemOrMany
		}
	}
	for i, item := range items {
		items[i] = strings.TrimSpace(item)
	}
	return slices.DeleteFunc(items, func(item string) bool { return item == "" }), nil
}

// parsePython reads a list, tuple or set of strings, or a NumPy array, which has no commas.
func parsePython(literal, closing string) (items []string, err error) {
	rest, closed := strings.CutSuffix(literal[1:], closing)
	for closed {
		if rest = strings.TrimLeft(rest, ", \n"); rest == "" {
			return items, nil
		}
		var item string
		switch word := upTo(rest, ", \n'\""); {
		case rest[0] == '\'' || rest[0] == '"':
			if item, rest, err = cutPythonString(rest); err != nil {
				return nil, err
			}
			items = append(items, item)
		case closing != "}" && (word == "None" || word == "nan"): // In braces, these are PostgreSQL's text.
			rest = rest[len(word):]
		default:
			return nil, errNotArray
		}
	}
	return nil, errNotArray
}

// cutPythonString reads the string that text starts with. The escapes that repr writes mean the same in Go.
func cutPythonString(text string) (item, rest string, err error) {
	var runes []rune
	mark := text[0]
	for rest = text[1:]; rest == "" || rest[0] != mark; {
		var r rune
		if r, _, rest, err = strconv.UnquoteChar(rest, mark); err != nil {
			return "", "", errNotArray
		}
		runes = append(runes, r)
	}
	return string(runes), rest[1:], nil
}

// parsePostgres reads an array of one dimension.
func parsePostgres(literal string) (items []string, err error) {
	rest, closed := strings.CutSuffix(literal[1:], "}")
	for more := closed; more; {
		var item string
		if rest = strings.TrimLeftFunc(rest, unicode.IsSpace); strings.HasPrefix(rest, `"`) {
			if item, rest, err = cutPostgresString(rest); err != nil {
				return nil, err
			}
			items = append(items, item)
		} else {
			bare := upTo(rest, `,{}"\`)
			item, rest = strings.TrimSpace(bare), rest[len(bare):]
			if !strings.EqualFold(item, "NULL") {
				items = append(items, item)
			}
		}
		if rest, more = strings.CutPrefix(strings.TrimSpace(rest), ","); !more && rest == "" {
			return items, nil
		}
	}
	return nil, errNotArray
}

func cutPostgresString(text string) (item, rest string, err error) {
	var unquoted []byte
	for i := 1; i < len(text); i++ {
		if text[i] == '"' {
			return string(unquoted), text[i+1:], nil
		}
		if text[i] == '\\' && i+1 < len(text) {
			i++
		}
		unquoted = append(unquoted, text[i])
	}
	return "", "", errNotArray
}

// upTo returns the text before the first of the marks.
func upTo(text, marks string) string {
	if end := strings.IndexAny(text, marks); end >= 0 {
		return text[:end]
	}
	return text
}
