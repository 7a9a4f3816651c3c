package store

import "strings"

// maxChunkText keeps a statement of many rows within a server's packet limit.
const maxChunkText = 1 << 20

// repeated is a statement for any number of rows: its head, then row once for each, with separator
// between them, then its tail.
type repeated struct {
	head, row, separator, tail string
	// alone, if set, is the whole statement for a single row.
	alone string
	// arrays, if set, is the whole statement for PostgreSQL, which takes an array for each ? in row.
	arrays string
	// most, if set, bounds the rows in one statement.
	most int
}

// in ends a query with "IN" and a list of values.
func in(query string) repeated {
	return repeated{head: query + " IN (", row: "?", separator: ", ", tail: ")", arrays: query + " = ANY (?)"}
}

// followedBy adds text to the end of the statement.
func (r repeated) followedBy(text string) repeated {
	r.tail, r.arrays = r.tail+text, r.arrays+text
	return r
}

// insertion adds rows to the columns, such as "a, b".
func (d *dialect) insertion(table, columns string) repeated {
	into, row := " INTO "+table+" ("+columns+") ", placeholders(columns)
	return repeated{head: d.insert + into + "VALUES ", row: row, separator: ", ", arrays: "INSERT" + into + "SELECT * FROM unnest" + row}
}

// upsert adds rows of the key's columns and then the others. Where a row exists, each of the others
// is set to what value makes of its name.
func (d *dialect) upsert(table, key, others string, value func(column string) string) repeated {
	assignments := strings.Split(others, ", ")
	for i, column := range assignments {
		assignments[i] = column + " = " + value(column)
	}
	return d.insertion(table, key+", "+others).followedBy(d.onConflict(key) + strings.Join(assignments, ", "))
}

// addition is an upsert that adds to the numbers of a row that exists.
func (d *dialect) addition(table, key, others string) repeated {
	return d.upsert(table, key, others, func(column string) string { return table + "." + column + " + " + d.proposed(column) })
}

// selectKeys selects columns from the rows with the given primary keys.
func (d *dialect) selectKeys(columns, table, key string) repeated {
	return d.inTuples("SELECT "+columns+" FROM "+table+d.byKey+" WHERE", key)
}

// deleteKeys deletes the rows with the given primary keys.
func (d *dialect) deleteKeys(table, key string) repeated {
	if d.byKey != "" {
		// Only the form for several tables takes a hint.
		return d.inTuples("DELETE "+table+" FROM "+table+d.byKey+" WHERE", key)
	}
	return d.inTuples("DELETE FROM "+table+" WHERE", key)
}

// inTuples ends a query with a test that the columns, such as "a, b", match one of the rows.
func (d *dialect) inTuples(query, columns string) repeated {
	if !strings.Contains(columns, ",") {
		return in(query + " " + columns)
	}
	return repeated{
		head: query + " (" + columns + ") IN " + d.openTuples, row: placeholders(columns), separator: ", ", tail: d.closeTuples,
		// MariaDB scans the table to DELETE by a list of one row.
		alone:  query + " " + strings.ReplaceAll(columns, ",", " = ? AND") + " = ?",
		arrays: query + " (" + columns + ") IN (SELECT * FROM unnest" + placeholders(columns) + ")",
	}
}

func placeholders(columns string) string {
	return "(?" + strings.Repeat(", ?", strings.Count(columns, ",")) + ")"
}

// expand appends the statements for the rows in args: as many as the database needs.
func (r reader) expand(to []statement, template repeated, args []any, scan func(row) error) []statement {
	width := strings.Count(template.row, "?")
	if _, takesArrays := r.conn.(*postgresPipeline); takesArrays && template.arrays != "" && len(args) > width {
		return append(to, statement{template.arrays, columnsOf(args, width), scan})
	}
	var query string
	for previous := 0; len(args) > 0; {
		rows := r.dialect.chunk(len(args) / width)
		if template.most > 0 {
			rows = min(rows, template.most)
		}
		rows = r.dialect.chunk(rowsWithinText(args[:rows*width], width))
		if rows == 1 && template.alone != "" {
			query = template.alone
		} else if rows != previous {
			query = template.head + strings.Repeat(template.row+template.separator, rows-1) + template.row + template.tail
		}
		to, args, previous = append(to, statement{query, args[:rows*width], scan}), args[rows*width:], rows
	}
	return to
}

// rowsWithinText counts the rows up to and including the one that passes maxChunkText.
func rowsWithinText(args []any, width int) int {
	size := 0
	for i, arg := range args {
		if text, ok := arg.(string); ok {
			if size += len(text); size > maxChunkText {
				return i/width + 1
			}
		}
	}
	return len(args) / width
}

func anys[T any](values []T) []any {
	return flatten(values, func(args []any, value T) []any { return append(args, value) })
}

// flatten lays the arguments of many rows end to end.
func flatten[T any](rows []T, add func([]any, T) []any) []any {
	if len(rows) == 0 {
		return nil
	}
	first := add(nil, rows[0])
	args := append(make([]any, 0, len(first)*len(rows)), first...)
	for _, row := range rows[1:] {
		args = add(args, row)
	}
	return args
}
