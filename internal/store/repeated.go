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
	// most, if set, bounds the rows in one statement.
	most int
}

// in ends a query with "IN" and a list of values.
func in(query string) repeated {
	return repeated{head: query + " IN (", row: "?", separator: ", ", tail: ")"}
}

// insertion adds rows to the columns, such as "a, b".
func insertion(table, columns string) repeated {
	return repeated{head: "INSERT INTO " + table + " (" + columns + ") VALUES ", row: placeholders(columns), separator: ", "}
}

// selectKeys selects columns from the rows with the given primary keys, of several columns each.
func (d *dialect) selectKeys(columns, table, key string) repeated {
	return d.inTuples("SELECT "+columns+" FROM "+table+d.byKey+" WHERE", key)
}

// deleteKeys deletes the rows with the given primary keys, of several columns each.
func (d *dialect) deleteKeys(table, key string) repeated {
	if d.byKey != "" {
		// Only the form for several tables takes a hint.
		return d.inTuples("DELETE "+table+" FROM "+table+d.byKey+" WHERE", key)
	}
	return d.inTuples("DELETE FROM "+table+" WHERE", key)
}

// inTuples ends a query with a test that the columns, such as "a, b", match one of the rows.
func (d *dialect) inTuples(query, columns string) repeated {
	return repeated{
		head: query + " (" + columns + ") IN " + d.openTuples, row: placeholders(columns), separator: ", ", tail: d.closeTuples,
		// MariaDB scans the table to DELETE by a list of one row.
		alone: query + " " + strings.ReplaceAll(columns, ",", " = ? AND") + " = ?",
	}
}

func placeholders(columns string) string {
	return "(?" + strings.Repeat(", ?", strings.Count(columns, ",")) + ")"
}

// inChunks runs the statement for the rows in args, in as many pieces as the database needs.
func (d *dialect) inChunks(statement repeated, args []any, run func(query string, args []any) error) error {
	width := strings.Count(statement.row, "?")
	var query string
	for previous := 0; len(args) > 0; {
		rows := d.chunk(len(args) / width)
		if statement.most > 0 {
			rows = min(rows, statement.most)
		}
		rows = d.chunk(rowsWithinText(args[:rows*width], width))
		if rows == 1 && statement.alone != "" {
			query = statement.alone
		} else if rows != previous {
			query = statement.head + strings.Repeat(statement.row+statement.separator, rows-1) + statement.row + statement.tail
		}
		if err := run(query, args[:rows*width]); err != nil {
			return err
		}
		args, previous = args[rows*width:], rows
	}
	return nil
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
