package store

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"reflect"
	"slices"
	"strings"

	"github.com/go-sql-driver/mysql"
	"github.com/jackc/pgx/v5/pgconn"
	"modernc.org/sqlite"
)

// A pipeline runs statements in order, and stops at the first that fails. To a server it sends them
// all in one round trip.
type pipeline interface {
	send(ctx context.Context, statements []statement) error
}

// querier is a pool, a connection or a transaction.
type querier interface {
	ExecContext(ctx context.Context, query string, args ...any) (sql.Result, error)
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
}

// sequence sends statements one at a time.
type sequence struct {
	dialect *dialect
	db      querier
}

func (s sequence) send(ctx context.Context, statements []statement) error {
	for _, next := range statements {
		if err := s.run(ctx, next); err != nil {
			return err
		}
	}
	return nil
}

func (s sequence) run(ctx context.Context, next statement) error {
	if s.dialect.bind != nil {
		next.sql, next.args = s.dialect.bind(next.sql, next.args)
	}
	if next.scan == nil {
		_, err := s.db.ExecContext(ctx, next.sql, next.args...)
		return err
	}
	rows, err := s.db.QueryContext(ctx, next.sql, next.args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	return scanAll(rows, next.scan)
}

func scanAll(rows *sql.Rows, scan func(row) error) error {
	for rows.Next() {
		if err := scan(rows); err != nil {
			return err
		}
	}
	return rows.Err()
}

// mysqlPacketBytes keeps a request, with its text escaped, within MariaDB's default max_allowed_packet.
// Only an import sends more at once.
const mysqlPacketBytes = 4 << 20

// mysqlPipeline joins statements with semicolons.
type mysqlPipeline struct{ conn querier }

func (p mysqlPipeline) send(ctx context.Context, statements []statement) error {
	for len(statements) > 0 {
		count, size := 1, statements[0].size()
		for ; count < len(statements); count++ {
			if size += statements[count].size(); size > mysqlPacketBytes {
				break
			}
		}
		if err := p.sendPacket(ctx, statements[:count]); err != nil {
			return err
		}
		statements = statements[count:]
	}
	return nil
}

// size is about the bytes of the statement with its arguments written in.
func (s statement) size() int {
	size := len(s.sql) + 16*len(s.args)
	for _, arg := range s.args {
		switch arg := arg.(type) {
		case string:
			size += len(arg)
		case []byte:
			size += len(arg)
		}
	}
	return size
}

func (p mysqlPipeline) sendPacket(ctx context.Context, statements []statement) error {
	var (
		texts []string
		args  []any
		scans []func(row) error
	)
	for _, next := range statements {
		if texts, args = append(texts, next.sql), append(args, next.args...); next.scan != nil {
			scans = append(scans, next.scan)
		}
	}
	rows, err := p.conn.QueryContext(ctx, strings.Join(texts, ";"), args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	// The driver passes over the results of statements that give no rows.
	for _, scan := range scans {
		if err := scanAll(rows, scan); err != nil {
			return err
		}
		rows.NextResultSet()
	}
	return errors.Join(rows.Err(), rows.Close())
}

// rejected reports whether the database turned a statement down for what it holds. It then ran
// nothing after it, and so no COMMIT.
func rejected(err error) bool {
	var state string
	if failure, ok := errors.AsType[*pgconn.PgError](err); ok {
		state = failure.Code
	} else if failure, ok := errors.AsType[*mysql.MySQLError](err); ok {
		state = string(failure.SQLState[:])
	}
	// These classes of SQLSTATE are for cardinality, data, constraints, syntax and limits.
	_, embedded := errors.AsType[*sqlite.Error](err)
	return embedded || state != "" && slices.Contains([]string{"21", "22", "23", "42", "54"}, state[:2])
}

// plainValue turns booleans and named types into what the tables hold.
func plainValue(arg any) any {
	switch value := arg.(type) {
	case nil, int64, string, []byte, column:
		return arg
	case bool:
		if value {
			return int64(1)
		}
		return int64(0)
	}
	value, err := driver.DefaultParameterConverter.ConvertValue(arg)
	if err != nil {
		panic(err)
	}
	return value
}

// setNumber stores a number in an integer or a boolean of any type.
func setNumber(into any, number int64) {
	switch target := reflect.ValueOf(into).Elem(); {
	case target.CanInt():
		target.SetInt(number)
	case target.CanUint():
		target.SetUint(uint64(number))
	default:
		target.SetBool(number != 0)
	}
}
