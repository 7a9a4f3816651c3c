package store

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"maps"
	"net"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-sql-driver/mysql"

	"github.com/tierfeed/tierfeed/tier/sqllog"
)

const (
	// read_only is a number in some versions and a word in others. Aurora's replicas set only innodb_read_only.
	mysqlWritable = "CONCAT(@@global.read_only) IN ('0', 'OFF') AND CONCAT(@@global.innodb_read_only) IN ('0', 'OFF')"
	mysqlName     = "SELECT IF(" + mysqlWritable + ", CONCAT(@@hostname, ':', @@port, ' with id ', @@server_id), '')"
)

func mysqlDialect() *dialect {
	const (
		// Without the hint, a range is often found by reading from the start of its key's first column,
		// and MariaDB takes quadratic time to weigh other indexes for a list of keys.
		byKey = " FORCE INDEX (PRIMARY)"
		// Each part of a UNION costs more, the more there are.
		unionParts = 25
		selectList = "(SELECT ?, place, id, mark FROM tf_entries" + byKey + " WHERE list = ?"
	)
	return &dialect{
		kind:         sqllog.MySQL,
		lockSchema:   lockMySQLSchema,
		syncsCommits: "SELECT @@innodb_flush_log_at_trx_commit IN (1, 3)",
		begin:        []string{"BEGIN"},
		now:          "TIMESTAMPDIFF(MICROSECOND, '1970-01-01', UTC_TIMESTAMP(6))",
		insert:       "INSERT",
		chunk:        serverChunk,
		unionParts:   unionParts,
		openTuples:   "(", closeTuples: ")",
		byKey:      byKey,
		onConflict: func(string) string { return " ON DUPLICATE KEY UPDATE " },
		proposed:   func(column string) string { return "VALUES(" + column + ")" },
		// MySQL does not use an index for (place, id) < (?, ?), so the comparison is spelt out.
		keyset: func(compare, order string) repeated {
			return repeated{most: unionParts, separator: " UNION ALL ", row: selectList +
				" AND (place " + compare + " ? OR place = ? AND id " + compare + " ?) ORDER BY " + order + " LIMIT ?)"}
		},
		keysetArgs: func(args []any, n int, list string, place, id int64, limit int) []any {
			return append(args, n, list, place, place, id, limit)
		},
		tops: repeated{most: unionParts, separator: " UNION ALL ", row: selectList + " ORDER BY place DESC, id DESC LIMIT ?)"},
	}
}

func (s *Store) openMySQL(ctx context.Context, address *url.URL) error {
	config, err := mysqlConfig(address)
	if err != nil {
		return err
	}
	// The driver's COMMIT and ROLLBACK ignore their context: only the socket's timeout ends them.
	connect := func(use purpose, timeout time.Duration, settings map[string]string) connector {
		own := config.Clone()
		own.ReadTimeout, own.WriteTimeout = timeout, timeout
		own.MultiStatements = use == forWrites || use == forReads
		maps.Copy(own.Params, settings)
		to, _ := mysql.NewConnector(own) // ParseDSN has made the same checks.
		return connector{s.primary, use, func(ctx context.Context) (driverConn, string, error) {
			ctx, cancel := context.WithTimeout(ctx, own.Timeout) // The driver limits only the dial.
			defer cancel()
			return dialPrimary(ctx, to, mysqlName)
		}, to.Driver()}
	}
	s.dialect, s.primary.writable, s.primary.isFull = mysqlDialect(), mysqlWritable, isMySQLFull
	setup := connect(forSetup, 0, nil)
	s.setup = sized(sql.OpenDB(setup), 2)
	if err := s.reach(ctx, address); err != nil {
		return err
	}
	var version string
	if err := s.setup.QueryRowContext(ctx, "SELECT VERSION()").Scan(&version); err != nil {
		return fmt.Errorf("reading the database's version: %w", err)
	}
	// MySQL has no limit for transactions alone, so there an idle writer is dropped outside them too.
	idleSetting := "wait_timeout"
	if strings.Contains(version, "MariaDB") {
		idleSetting = "idle_transaction_timeout"
		config.Params["in_predicate_conversion_threshold"] = "0" // Keep long IN lists as ranges.
	}
	seconds := strconv.Itoa(int(idleLimit.Seconds()))
	s.writes = sql.OpenDB(connect(forWrites, 10*time.Second, map[string]string{
		idleSetting: seconds, "net_read_timeout": seconds, "net_write_timeout": seconds, "innodb_lock_wait_timeout": "8",
	}))
	if idleSetting == "wait_timeout" {
		s.writes.SetConnMaxIdleTime(idleLimit / 4) // Hang up first, which the server doesn't log.
	}
	s.reads = sql.OpenDB(connect(forReads, 30*time.Second, nil))
	s.polls = sql.OpenDB(connect(forPolls, 5*time.Second, nil))
	s.primary.start(setup.dial)
	return nil
}

func isMySQLFull(err error) bool {
	const ofServer, ofEachUser, ofThisUser = 1040, 1203, 1226
	refusal, ok := errors.AsType[*mysql.MySQLError](err)
	return ok && slices.Contains([]uint16{ofServer, ofEachUser, ofThisUser}, refusal.Number)
}

// mysqlConfig reads a URL, whose query holds options for TLS, the driver's own, and session variables.
func mysqlConfig(address *url.URL) (*mysql.Config, error) {
	name := strings.TrimPrefix(address.Path, "/")
	if address.Hostname() == "" || name == "" || misplacedPassword(address) {
		return nil, errors.New("--db is not a valid MySQL URL: use mysql://user:password@host:port/name, and percent-encode the password")
	}
	host := net.JoinHostPort(address.Hostname(), cmp.Or(address.Port(), "3306"))
	config, err := mysqlOptions(host, address.Query())
	if err != nil {
		return nil, fmt.Errorf("--db has an option that is not valid: %w", err)
	}
	config.DBName, config.User = name, address.User.Username()
	config.Passwd, _ = address.User.Password()
	config.Timeout = cmp.Or(config.Timeout, connectTimeout)
	config.InterpolateParams = true // One round trip for a query, not three.
	config.RejectReadOnly = true    // After a failover, look for the new primary.
	config.Logger = &mysql.NopLogger{}
	if config.Params == nil {
		config.Params = map[string]string{}
	}
	config.Params["sql_mode"], config.Params["autocommit"] = "'STRICT_ALL_TABLES,NO_ENGINE_SUBSTITUTION'", "1"
	return config, config.Apply(mysql.Charset("utf8mb4", "utf8mb4_bin"))
}

func mysqlOptions(host string, options url.Values) (*mysql.Config, error) {
	secure := takeMySQLTLS(options)
	config, err := mysql.ParseDSN("tcp(" + host + ")/?" + options.Encode())
	if err != nil {
		return nil, err
	}
	// The driver takes what it doesn't know for a session variable, and writes its name into SQL.
	variable := regexp.MustCompile(`^[\w.@]+$`)
	for name := range config.Params {
		if !variable.MatchString(name) {
			return nil, fmt.Errorf("%q is unknown", name)
		}
	}
	name, _, _ := net.SplitHostPort(host)
	return config, secure.apply(config, name)
}

func lockMySQLSchema(ctx context.Context, db *sql.DB) (unlock func(), err error) {
	// Locks are shared by all the server's databases, and a name has at most 64 characters.
	const name = "LEFT(CONCAT('tierfeed.', DATABASE()), 64)"
	conn, err := db.Conn(ctx)
	if err != nil {
		return nil, err
	}
	for locked := false; !locked; {
		if err := conn.QueryRowContext(ctx, "SELECT GET_LOCK("+name+", 60)").Scan(&locked); err != nil {
			return nil, errors.Join(err, conn.Close())
		}
	}
	// The lock ends with its connection, when the setup pool is closed.
	return func() { _ = conn.Close() }, nil
}
