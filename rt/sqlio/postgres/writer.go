package postgres

import (
	"context"
	"errors"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/pipec-dev/pipec/rt/sqlio"
)

type writer struct{ *conn }

func write(ctx context.Context, at sqlio.Address) (sqlio.Writer, error) {
	c, err := connect(ctx, at)
	if err != nil {
		return nil, err
	}
	// At this level, nothing that has passed its constraints can fail to commit.
	if err := c.exec(ctx, "BEGIN ISOLATION LEVEL READ COMMITTED; "+settings); err != nil {
		c.Close()
		return nil, err
	}
	return &writer{c}, nil
}

// Target implements sqlio.Writer.
func (w *writer) Target(ctx context.Context, l *sqlio.Load) ([]sqlio.Column, error) {
	kind, err := w.Query(ctx, sqlio.SQL("SELECT relkind FROM pg_class WHERE oid = %s", regclass(l.Table)))
	if len(kind) == 0 {
		return nil, err
	}
	if kind[0][0] != "r" && kind[0][0] != "p" {
		return nil, errors.New("it is not an ordinary table")
	}
	return w.Columns(ctx, sqlio.Relation{Table: l.Table, From: dialect.Table(l.Table)})
}

// Format is text if the server has to parse any column.
func (*writer) Format(l *sqlio.Load) sqlio.Format {
	if slices.ContainsFunc(l.Columns, func(c sqlio.Column) bool { return c.Kind == sqlio.Other || c.Kind == sqlio.UUID }) {
		return sqlio.TextCopy
	}
	return sqlio.BinaryCopy
}

// Load implements sqlio.Writer.
func (w *writer) Load(ctx context.Context, l *sqlio.Load, rows io.Reader) error {
	table, names := dialect.Table(l.Table), dialect.Names(l.ColumnNames())
	into, before, after := table, sqlio.SQL(""), sqlio.SQL("")
	switch {
	case l.New:
		before = dialect.CreateTable(l.Table, l)
	case l.Mode == sqlio.Replace:
		before = sqlio.SQL("TRUNCATE %s", table)
	case l.Mode == sqlio.Upsert:
		into = sqlio.SQL("pg_temp.pipec_rows")
		before = sqlio.SQL("CREATE TEMPORARY TABLE pipec_rows AS SELECT %s FROM %s WITH NO DATA", names, table)
		after = sqlio.SQL("INSERT INTO %s (%s) OVERRIDING SYSTEM VALUE SELECT * FROM %s %s; DROP TABLE %s", table, names, into, dialect.OnConflict(l), into)
	}
	if l.Format == sqlio.BinaryCopy {
		rows = io.MultiReader(strings.NewReader(copyHeader), rows, strings.NewReader(copyTrailer))
	}
	text, err := render(sqlio.SQL("COPY %s (%s) FROM STDIN (FORMAT "+string(l.Format)+")", into, names))
	if err == nil {
		_, err = w.Query(ctx, before)
	}
	if err != nil {
		return err
	}
	if _, err := w.pg.CopyFrom(ctx, rows, text); err != nil {
		return detailed(err)
	}
	const cardinalityViolation = "21000"
	if _, err = w.Query(ctx, after); hasCode(err, cardinalityViolation) {
		return sqlio.ErrRepeatedKey
	}
	return err
}

// Receipt checks deferred constraints, and returns the transaction's ID.
func (w *writer) Receipt(ctx context.Context) (string, error) {
	id, err := w.Query(ctx, sqlio.SQL("SET CONSTRAINTS ALL IMMEDIATE; SELECT txid_current()"))
	if err != nil {
		return "", err
	}
	return id[0][0], nil
}

// Commit implements sqlio.Writer.
func (w *writer) Commit(ctx context.Context) error { return w.exec(ctx, "COMMIT") }

// Committed waits for the server to notice that the other connection is gone.
func (w *writer) Committed(ctx context.Context, receipt string) (bool, error) {
	const interval = 20 * time.Millisecond
	for deadline := time.Now().Add(connectTimeout); time.Now().Before(deadline); time.Sleep(interval) {
		status, err := w.Query(ctx, sqlio.SQL("SELECT txid_status(%s)", sqlio.BindText(receipt)))
		switch {
		case err != nil:
			return false, err
		case status[0][0] == sqlio.NullText:
			return false, errors.New("the server no longer remembers transaction " + receipt)
		case status[0][0] != "in progress":
			return status[0][0] == "committed", nil
		}
	}
	return false, errors.New("transaction " + receipt + " is still open on the server")
}

// Forget has nothing to do.
func (*writer) Forget(context.Context, string) {}

// Refused is true of bad data and violated constraints.
func (*writer) Refused(err error) bool { return hasCode(err, "22") || hasCode(err, "23") }
