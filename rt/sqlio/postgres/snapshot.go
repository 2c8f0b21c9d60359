package postgres

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/pipec-dev/pipec/rt/sqlio"
)

const (
	// begin keeps a transaction that only holds a snapshot from being ended as idle.
	begin    = "BEGIN ISOLATION LEVEL REPEATABLE READ, READ ONLY; " + settings
	settings = "SET LOCAL idle_in_transaction_session_timeout = 0; SET LOCAL extra_float_digits = 3"
	// lockNotAvailable is the code of a wait that lock_timeout has ended.
	lockNotAvailable = "55P03"

	pageSize    = 8192
	samplePages = 2000
	// tidRanges is the first version that scans a range of pages without reading the rest.
	tidRanges = 140000
)

type snapshot struct {
	*conn
	at sqlio.Address
	id string
}

// read takes a snapshot after the tables are locked. In the other order, a
// table that is truncated and reloaded in between would read as empty.
//
// Planning a query locks all that it reads, views and partitions too, and needs
// no more rights than reading it. But it also takes its transaction's snapshot.
// So one connection takes the locks, and then another the snapshot.
func read(ctx context.Context, at sqlio.Address, relations []sqlio.Relation, _ int) (sqlio.Snapshot, error) {
	for {
		s, err := tryRead(ctx, at, relations)
		if _, waited := err.(overtaken); !waited { //nolint:errorlint // it is never wrapped
			return s, err
		}
	}
}

// overtaken says that someone asked for an exclusive lock between the two connections.
type overtaken struct{ error }

func tryRead(ctx context.Context, at sqlio.Address, relations []sqlio.Relation) (sqlio.Snapshot, error) {
	holder, err := connect(ctx, at)
	if err != nil {
		return nil, err
	}
	defer holder.Close()
	if err := holder.exec(ctx, "BEGIN READ ONLY"); err != nil {
		return nil, err
	}
	for i, r := range relations {
		if err := holder.exec(ctx, "EXPLAIN SELECT FROM %s", r.From); err != nil {
			return nil, &sqlio.RelationError{Index: i, Err: err}
		}
	}
	c, err := connect(ctx, at)
	if err != nil {
		return nil, err
	}
	id, err := c.Query(ctx, sqlio.SQL(begin+"; %s; SELECT pg_export_snapshot()", relock(relations...)))
	if err != nil {
		if c.Close(); hasCode(err, lockNotAvailable) {
			err = overtaken{err}
		}
		return nil, err
	}
	return &snapshot{conn: c, at: at, id: id[0][0]}, nil
}

// relock takes locks that another connection of the job holds. It does not wait
// long, since whoever it waits behind is waiting for that connection.
func relock(relations ...sqlio.Relation) sqlio.Statement {
	return sqlio.SQL("SET LOCAL lock_timeout = '500ms'; %s; SET LOCAL lock_timeout TO DEFAULT",
		sqlio.Each(relations, "; ", func(r sqlio.Relation) sqlio.Statement { return sqlio.SQL("EXPLAIN SELECT FROM %s", r.From) }))
}

// Shared implements sqlio.Snapshot.
func (*snapshot) Shared() bool { return true }

// Follow does without the connections that the server refuses.
func (s *snapshot) Follow(ctx context.Context, r sqlio.Relation, count int) []sqlio.Streamer {
	followers := make([]sqlio.Streamer, count)
	var connecting sync.WaitGroup
	for i := range followers {
		connecting.Go(func() {
			if c, err := follow(ctx, s.at, s.id, r); err == nil {
				followers[i] = c
			}
		})
	}
	connecting.Wait()
	return slices.DeleteFunc(followers, func(f sqlio.Streamer) bool { return f == nil })
}

// follow opens a connection on an exported snapshot.
func follow(ctx context.Context, at sqlio.Address, id string, r sqlio.Relation) (*conn, error) {
	c, err := connect(ctx, at)
	if err != nil {
		return nil, err
	}
	// The statement takes no expression, and so no parentheses.
	quoted := sqlio.SQL("'" + strings.ReplaceAll(id, "'", "") + "'")
	if err := c.exec(ctx, begin+"; SET TRANSACTION SNAPSHOT %s; %s", quoted, relock(r)); err != nil {
		c.Close()
		return nil, err
	}
	return c, nil
}

// Export implements sqlio.Exporter.
func (s *snapshot) Export() string { return s.id }

// join also turns off what would give a second attempt the rows in another order.
func join(ctx context.Context, at sqlio.Address, id string, r sqlio.Relation) (sqlio.Snapshot, error) {
	c, err := follow(ctx, at, id, r)
	if err != nil {
		return nil, err
	}
	if err := c.exec(ctx, "SET LOCAL synchronize_seqscans = off; SET LOCAL max_parallel_workers_per_gather = 0"); err != nil {
		c.Close()
		return nil, err
	}
	return &snapshot{conn: c, at: at, id: id}, nil
}

// regclass finds a table as a statement would, or is null.
func regclass(t sqlio.Table) sqlio.Statement {
	return sqlio.SQL("to_regclass(%s)", sqlio.BindText(dialect.Table(t).Render(nil)))
}

// Facts offers ranges of pages where it can: they are read in sequence, with no index.
func (s *snapshot) Facts(ctx context.Context, t sqlio.Table) (sqlio.Facts, error) {
	found, err := s.Query(ctx, sqlio.SQL(`SELECT relkind = 'p' OR relhassubclass, pg_relation_size(oid),
		current_setting('server_version_num')::int >= `+strconv.Itoa(tidRanges)+` AND has_table_privilege(oid, 'SELECT'),
		pg_relation_size(oid) / current_setting('block_size')::int
		FROM pg_class WHERE oid = %s AND relkind IN ('r', 'm', 'p')`, regclass(t)))
	if len(found) == 0 {
		return sqlio.Facts{}, err
	}
	plan, err := s.Query(ctx, sqlio.SQL("EXPLAIN SELECT * FROM %s", dialect.Table(t)))
	if err != nil {
		return sqlio.Facts{}, err
	}
	facts := sqlio.Facts{IsTable: true}
	var width int64
	_, _ = fmt.Sscanf(plan[0][0][max(strings.LastIndex(plan[0][0], "rows="), 0):], "rows=%d width=%d", &facts.Rows, &width) // they are only estimates
	facts.Bytes = facts.Rows * width
	inherited, pages := found[0][0] == "t", facts.Bytes/pageSize
	if !inherited {
		facts.Bytes, _ = strconv.ParseInt(found[0][1], 10, 64)
		pages, _ = strconv.ParseInt(found[0][3], 10, 64)
	}
	if pages > samplePages {
		facts.SampleShare = samplePages / float64(pages)
		facts.Sample = fmt.Sprintf("TABLESAMPLE SYSTEM (%g)", 100*facts.SampleShare)
	}
	if !inherited && found[0][2] == "t" {
		facts.Best = pageKey(pages)
	}
	primary, err := s.Query(ctx, sqlio.SQL(`SELECT attname FROM pg_index JOIN pg_attribute ON attrelid = indrelid AND attnum = ANY (indkey)
		WHERE indrelid = %s AND indisprimary ORDER BY attnum <> indkey[0]`, regclass(t)))
	facts.Primary = slices.Concat(primary...)
	return facts, err
}

func pageKey(pages int64) *sqlio.Key {
	return &sqlio.Key{Name: "page (ctid)", Expr: sqlio.SQL("ctid"), Kind: sqlio.Int, Unique: true, Cuts: func(parts int) []sqlio.Statement {
		var cuts []sqlio.Statement
		count := min(int64(parts), pages)
		for i := int64(1); i < count; i++ {
			cuts = append(cuts, sqlio.SQL("%s::tid", sqlio.BindText(fmt.Sprintf("(%d,0)", pages*i/count))))
		}
		return cuts
	}}
}

// Key implements sqlio.Snapshot.
func (s *snapshot) Key(ctx context.Context, r sqlio.Relation, c sqlio.Column) (sqlio.Key, error) {
	key, name := sqlio.Key{Kind: c.Kind, Unicode: c.Unicode}, dialect.Name(c.Name)
	suffix := sqlio.SQL(literalTypes[c.Kind])
	switch c.Kind {
	case sqlio.Bytes, sqlio.Other:
		return sqlio.Key{}, nil
	case sqlio.UUID:
		suffix = sqlio.SQL("::uuid")
	case sqlio.Timestamp:
		if suffix = sqlio.SQL("::timestamp"); c.Comparable {
			key.Text, suffix = sqlio.SQL("%s AT TIME ZONE 'UTC'", name), sqlio.SQL("::timestamp AT TIME ZONE 'UTC'")
		}
	case sqlio.String:
		found, err := s.Query(ctx, sqlio.SQL("SELECT pg_collation_for((SELECT %s FROM %s LIMIT 0))", name, r.From))
		if err != nil || found[0][0] == sqlio.NullText {
			return sqlio.Key{}, err
		}
		collation := sqlio.SQL(found[0][0]) // the server has quoted it
		if suffix = sqlio.SQL("::text COLLATE %s", collation); c.Padded {
			key.Text, suffix = sqlio.SQL("%s::text", name), sqlio.SQL("::bpchar COLLATE %s", collation)
		}
	default:
	}
	key.Point = func(text string) sqlio.Statement { return sqlio.SQL("(%s%s)", sqlio.BindText(text), suffix) }
	return key, nil
}

// Views implements sqlio.Snapshot.
func (*snapshot) Views(names sqlio.Statement) sqlio.Statement {
	return sqlio.SQL(`SELECT CASE relkind WHEN 'v' THEN pg_get_viewdef(oid) ELSE '' END
		FROM pg_class WHERE relkind IN ('v', 'f') AND lower(relname) IN (%s)`, names)
}
