package transfer

import (
	"encoding/csv"
	"errors"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/text/encoding/unicode"

	"github.com/tierfeed/tierfeed/internal/model"
	"github.com/tierfeed/tierfeed/internal/store"
	"github.com/tierfeed/tierfeed/internal/transfer/jsonl"
)

// read parses a file, and writes its records out again.
func read(name, text string, opts ImportOptions) (string, error) {
	format, err := newFormat(opts)
	if err != nil {
		return "", err
	}
	source, err := newSource(name, strings.NewReader(text), format)
	if err != nil {
		return "", err
	}
	in := input{names: []string{name}, parser: parser{latest: time.Now().UnixMicro()}}
	var out strings.Builder
	for {
		var r row
		var record store.Record
		line, err := source.next(&r)
		if errors.Is(err, io.EOF) {
			return out.String(), nil
		} else if err == nil {
			record, err = in.parser.record(&r)
		}
		if err != nil {
			return "", in.fault(inputLine(line), err)
		}
		var e jsonl.Encoder
		record = unpackRecord(packRecord(nil, &record))
		encoded, err := e.Line(&record)
		if err != nil {
			return "", err
		}
		out.Write(encoded)
	}
}

const cleanCSV = `id,author,title,content,tags,visible,isTop,publishTime,custom
1,007,"Café; ""你好""","two
lines","a, b",private,true,2025-05-01T08:00:00Z,"{""a"": 1}"
9007199254740993,u2,Two,,"[""x""]",,,2025-05-13T00:00:00Z,
`

func utf16(order unicode.Endianness, text string) string {
	encoded, _ := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(text)
	return encoded
}

func TestCSVAsSpreadsheetsSaveIt(t *testing.T) {
	want := lines(
		`{"type":"post","id":"1","author":"007","title":"Café; \"你好\"","content":"two\nlines","tags":["a","b"],"visible":"private","isTop":true,"publishTime":"2025-05-01T08:00:00Z","custom":{"a":1}}`,
		`{"type":"post","id":"9007199254740993","author":"u2","title":"Two","tags":["x"],"visible":"public","publishTime":"2025-05-13T00:00:00Z"}`,
	)
	with := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(cleanCSV) }
	separated := func(separator string) string { return with("a, b", "a, b", ",", separator) }
	ended := func(end string) string { return with("two\n", "two\n", "\n", end) }
	for name, text := range map[string]string{
		"clean":              cleanCSV,
		"semicolons":         separated(";"),
		"tabs":               separated("\t"),
		"padded":             separated(", "),
		"byte-order mark":    "\ufeff" + cleanCSV,
		"UTF-16":             utf16(unicode.LittleEndian, separated("\t")),
		"big-endian UTF-16":  utf16(unicode.BigEndian, cleanCSV),
		"Windows line ends":  with("\n", "\r\n"),
		"Macintosh":          ended("\r"),
		"no last line end":   strings.TrimSpace(cleanCSV),
		"header spellings":   with("id,", "ID ,", "isTop", "is_top", "publishTime", "Publish Time"),
		"title":              "sep=,\nOur \"best posts, by id\r\n,,,\n\n" + cleanCSV,
		"empty rows":         ended("\n,,,,,,,,\n  \n\n"),
		"empty last column":  ended(",\n"),
		"capitals":           with("private,true", " Private ,TRUE"),
		"dates with a space": with("01T08:00:00Z", "01 8:00", "2025-05-13T00:00:00Z", "2025/5/13"),
		"month names":        with("2025-05-01T08:00:00Z", "1 May 2025 08:00:00", "2025-05-13T00:00:00Z", `"May 13, 2025"`),
		"dates as in mail":   with("2025-05-01T08:00:00Z", `"Thu, 01 May 2025 16:00:00 +0800"`, "2025-05-13T00:00:00Z", `"Tue, 13 May 2025 00:00:00 GMT"`),
		"Chinese dates":      with("2025-05-01T08:00:00Z", "2025年5月1日 8:00", "2025-05-13T00:00:00Z", "2025年5月13日"),
		"zones":              with("01T08:00:00Z", "01 13:30:00 +0530", "13T00:00:00Z", "13 00:00:00.000 UTC"),
		"Unix times":         with("2025-05-01T08:00:00Z", "1746086400", "2025-05-13T00:00:00Z", "1747094400000"),
		"JSON in UTF-16":     utf16(unicode.LittleEndian, strings.ReplaceAll(want, "}\n", "}\r\n")),
	} {
		got, err := read("export.txt", text, ImportOptions{})
		if wantText(t, name, got, want); err != nil {
			t.Error(err)
		}
	}
	got, err := read("a.csv", strings.NewReplacer("two\n", "two\n", "\n", ",9\n", "title", "SUBJECT").Replace(cleanCSV),
		ImportOptions{Map: map[string]string{"title": "Subject"}, Ignore: []string{"9"}})
	if wantText(t, "mapped", got, want); err != nil {
		t.Error(err)
	}
}

func TestAmbiguousCSVIsRefusedByLineAndCause(t *testing.T) {
	const start = "Posts\r\nid,author,title,publishTime,visible\r\n1,a,\"two\r\nlines\",,\r\n"
	for row, want := range map[string]string{
		"2,a,t,03/04/2024,":          "order of day, month and year",
		"2,a,t,13.04.24 9:00,":       "order of day, month and year",
		"2,a,t,45385.5,":             "day number",
		"2,a,t,20240403,":            "day number",
		"2,a,t,202404031504,":        "day number",
		"2,a,t,1.74609E+12,":         "must be a time",
		"2,a,t,1 May 2024 8:00 CST,": "must be a time",
		"2,a,t,2024-02-30,":          "must be a time",
		"1.2E+18,a,t,,":              "rounded",
		`2,"1,2E+18",t,,`:            "rounded",
		"2,a,caf\xe9,,":              "not Unicode",
		"2,a,t,":                     "4 cells",
		"2,a,t,,,private":            "cell 6",
		"2,a,Hi, 1746086400,,":       "6 cells",
		"2,a,\"open,,\n3,a,t,":       "in quotes",
		"2,a,5\" disk,,":             "in quotes",
		"2,,t,,":                     "author is required",
		"2,a,\"" + strings.Repeat("open\n", maxLineBytes/4): "quote left open",
	} {
		_, err := read("a.csv", start+row+"\r\n", ImportOptions{})
		wantError(t, err, "a.csv, line 5: ", want)
	}
	for text, want := range map[string]string{
		"\nid,author,title,views\n":    `line 2: "views" is not a field`,
		"id,author,title,Title\n":      "two columns",
		"id,writer,title\n1,a,t\n":     "--map author=",
		"id,author,type\n1,a,like\n":   "only posts",
		"PK\x03\x04\x14\x00\x06\x00":   "workbook",
		"id,author,title\xe9\n1,a,t\n": "line 1: the text is not Unicode",
	} {
		_, err := read("a.csv", text, ImportOptions{})
		wantError(t, err, want)
	}
}

// FuzzRead checks that whatever is accepted can be exported, and is then accepted unchanged.
func FuzzRead(f *testing.F) {
	f.Add(cleanCSV)
	f.Add("id\tauthor\ttitle\ttags\n1\ta\t\"b\"\t{a,'b'}\n2\ta\tb\\n\t['a' 'b']\n")
	f.Add("t\rid;author;title;imgUrls;status\r1;a;b;/a,/b;draft")
	for line := range strings.Lines(everything) {
		f.Add(line)
	}
	f.Fuzz(func(t *testing.T, text string) {
		once, err := read("input", text, ImportOptions{})
		if err != nil {
			if model.CheckContent(err.Error()) != nil || strings.ContainsAny(err.Error(), "\x1b\r") {
				t.Errorf("the message %q is not safe to print", err)
			}
			return
		}
		if twice, err := read("input", once, ImportOptions{}); err != nil || twice != once {
			t.Errorf("%q was read as\n%s and that as\n%s%v", text, once, twice, err)
		}
	})
}

func TestTypeNamesTheRecordsOfAFile(t *testing.T) {
	// A table has no room for a space after an id, an empty string or a carriage return.
	for line := range strings.Lines(strings.NewReplacer("rude ", "rude", `:""`, `:"A"`, `\r`, "").Replace(everything)) {
		want, err := read("input", line, ImportOptions{})
		var members map[string]jsontext.Value
		if err := errors.Join(err, json.Unmarshal([]byte(line), &members)); err != nil {
			t.Fatal(err)
		}
		opts := ImportOptions{Type: strings.Trim(string(members["type"]), `"`)}
		delete(members, "type")
		untyped, _ := json.Marshal(members)
		wantRead(t, string(untyped), opts, want)

		var header, cells []string
		for name, raw := range members {
			cell := string(raw)
			if cell == "null" || raw.Kind() == '"' {
				cell = ""
				_ = json.Unmarshal(raw, &cell)
			}
			header, cells = append(header, name), append(cells, cell)
		}
		var table strings.Builder
		if err := csv.NewWriter(&table).WriteAll([][]string{header, cells}); err != nil {
			t.Fatal(err)
		}
		wantRead(t, table.String(), opts, want)
	}
	const takedown = `{"type":"takedown","post":"1"}` + "\n"
	wantRead(t, takedown, ImportOptions{Type: "like"}, takedown)
	wantRead(t, `{"type":"spam","post":1}`, ImportOptions{Type: "takedown", Ignore: []string{"type"}}, takedown)
	wantRefused(t, `{"post":1}`, ImportOptions{}, "--type")
	wantRefused(t, "post,user\n1,a\n", ImportOptions{}, "--type")
	wantRefused(t, "post,who\n1,a\n", ImportOptions{Type: "like"}, "post and user")
	wantRefused(t, "type,post,user\nfav,1,a\n", ImportOptions{Type: "like"}, "only likes")
	wantRefused(t, takedown, ImportOptions{Type: "likes"}, "--type", "follow")
	wantRefused(t, takedown, ImportOptions{Dialect: "oracle"}, "--dialect")
	wantRefused(t, `{"type":"post","id":1,"author":"a","title":"t","isTop":true,"is_top":false}`, ImportOptions{}, "twice")
}

func TestDialectCSVTakesCellsAsTheyAre(t *testing.T) {
	const want = `{"type":"user","id":"NULL","nickname":"Lin, Mei","bio":"C:\\new"}` + "\n"
	const table = "id\tnickname\tbio\nNULL\t\"Lin, Mei\"\tC:\\new\n"
	wantRead(t, table, ImportOptions{Type: "user", Dialect: "csv"}, want)
	wantRefused(t, table, ImportOptions{Type: "user"}, "--dialect csv")
	// Neither psql nor mariadb writes \U, so a later row settles the doubt about an earlier one.
	wantRead(t, strings.Replace(table, "NULL", "a", 1)+"b\tB\tC:\\Users\n", ImportOptions{Type: "user"},
		strings.Replace(want, "NULL", "a", 1)+`{"type":"user","id":"b","nickname":"B","bio":"C:\\Users"}`+"\n")
}

func TestEmailAddressesAreImportedAsIDsOnlyOnASiteThatChoseThem(t *testing.T) {
	db := newStore(t)
	follow := func(target string) ImportOptions {
		return fromText(lines(`{"type":"user","id":"a"}`, `{"type":"follow","user":"a","target":"`+target+`"}`))
	}
	_, err := Import(t.Context(), db, follow("ann@example.com"))
	wantError(t, err, "line 2", "--jwt-user-claim", "--public-emails")
	wantText(t, "the site", export(t, db), "")

	opts := follow("ann@example.com")
	opts.PublicEmails = true
	mustImport(t, db, opts)
	wantText(t, "a later import", mustImport(t, db, fromText(`{"type":"user","id":"bob@example.com"}`)), "Imported 1 user.")
}
