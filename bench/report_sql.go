package main

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"time"

	"github.com/pipec-dev/pipec/bench/measure"
)

func init() { commands["sql"] = reportSQL }

const (
	sqlRows   = 5_000_000
	sqlSchema = "{ code string, customer int, total decimal(12, 2), placed date, note string }\n"
	sqlTable  = "DROP TABLE IF EXISTS orders; CREATE TABLE orders (code varchar(20) PRIMARY KEY, customer bigint, total decimal(12, 2), placed date, note text)"
	sqlLoad   = `source orders = csv("orders.csv") ` + sqlSchema + `orders | write sql(%q, table: "orders", mode: append)`
	sqlUnload = `source orders = sql(%q, table: "orders"%s) ` + sqlSchema + `orders | write csv("unloaded.csv")`
)

// sqlDatabase is a database, and how its own client loads and unloads the table.
type sqlDatabase struct {
	name, client string
	start        func(ctx context.Context, folder, port string) (sqlServer, error)
	load, settle string
	// unload prints the rows.
	unload string
}

var sqlDatabases = []sqlDatabase{
	{"PostgreSQL", `psql \copy`, startPostgres, `\copy orders FROM 'orders.csv' CSV HEADER`, "VACUUM ANALYZE orders", `\copy orders TO STDOUT CSV HEADER`},
	{
		"MariaDB", "mariadb", startMariaDB, "LOAD DATA LOCAL INFILE 'orders.csv' INTO TABLE orders FIELDS TERMINATED BY ',' IGNORE 1 LINES",
		"ANALYZE TABLE orders", "SELECT * FROM orders",
	},
	{"SQLite", "sqlite3", startSQLite, ".import --skip 1 orders.csv orders", "ANALYZE", "SELECT * FROM orders"},
}

// reportSQL times loading a table with a text primary key from CSV, and unloading it again.
func reportSQL(ctx context.Context, h *harness) error {
	compiler, err := newPipec(ctx, h)
	if err != nil {
		return err
	}
	race := sqlRace{harness: h, compiler: compiler, rows: int(sqlRows * h.scale), results: table{{"database", "task", "program", "seconds", "pipec's time over it"}}}
	if err := race.writeInput(); err != nil {
		return err
	}
	for _, db := range sqlDatabases {
		if err := race.run(ctx, db); err != nil {
			return fmt.Errorf("%s: %w", db.name, err)
		}
	}
	race.results.print(fmt.Sprintf("%d rows with a text primary key, median of %d.", race.rows, h.runs))
	return nil
}

type sqlRace struct {
	*harness
	compiler pipec
	rows     int
	results  table
}

// sqlEntrant is a command, or else a job to build.
type sqlEntrant struct {
	name, job string
	command   []string
}

func (r *sqlRace) writeInput() error {
	file, err := os.Create(filepath.Join(r.scratch, "orders.csv"))
	if err != nil {
		return err
	}
	out, random := bufio.NewWriter(file), rand.New(rand.NewPCG(1, 1))
	_, _ = out.WriteString("code,customer,total,placed,note\n") // Flush reports errors
	for i := range r.rows {
		_, _ = fmt.Fprintf(out, "ORD-%010d,%d,%d.%02d,%s,note number %d\n", 7*i, random.IntN(1e6), random.IntN(1e4), random.IntN(100),
			time.Date(2020, 1, 1+random.IntN(1500), 0, 0, 0, 0, time.UTC).Format(time.DateOnly), random.IntN(1e9))
	}
	return errors.Join(out.Flush(), file.Close())
}

func (r *sqlRace) run(ctx context.Context, db sqlDatabase) error {
	// The server's user may be unable to enter the scratch folder.
	folder, err := os.MkdirTemp("", "pipec-bench")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(folder) }()
	port, err := freeSQLPort()
	if err != nil {
		return err
	}
	server, err := db.start(ctx, folder, port)
	if err != nil {
		return err
	}
	defer server.stop()
	toFile := func(command ...string) []string {
		return append([]string{"sh", "-c", `exec "$@" > unloaded.csv`, "sh"}, command...)
	}
	untimed := func(statement string) error {
		return runTool(ctx, r.scratch, "sh", toFile(server.command(statement)...)[1:]...)
	}
	nothing := func() error { return nil }

	loaders := []sqlEntrant{{name: "pipec", job: fmt.Sprintf(sqlLoad, server.url)}, {name: db.client, command: server.command(db.load)}}
	if err := r.time(ctx, db.name, "load", loaders, func() error { return untimed(sqlTable) }, nothing); err != nil {
		return err
	}
	if err := untimed(db.settle); err != nil {
		return err
	}
	unloaders := []sqlEntrant{
		{name: "pipec", job: fmt.Sprintf(sqlUnload, server.url, "")},
		{name: "pipec, split: code", job: fmt.Sprintf(sqlUnload, server.url, ", split: code, consistent: false")},
		{name: db.client, command: toFile(server.command(db.unload)...)},
	}
	if db.name == "PostgreSQL" {
		loop := r.work("bin/pgxscan")
		if err := runTool(ctx, filepath.Dir(r.root), "go", "build", "-o", loop, filepath.Join(r.root, "testdata", "pgxscan.go")); err != nil {
			return err
		}
		unloaders = append(unloaders, sqlEntrant{name: "rows.Scan and encoding/csv", command: toFile(loop, server.url)})
	}
	return r.time(ctx, db.name, "unload", unloaders, nothing, r.checkUnloaded)
}

func (r *sqlRace) checkUnloaded() error {
	text, err := os.ReadFile(filepath.Join(r.scratch, "unloaded.csv"))
	if rows := bytes.Count(text, []byte("\n")) - 1; err == nil && r.check && rows != r.rows {
		return fmt.Errorf("%d rows came out of %d", rows, r.rows)
	}
	return err
}

// time compares the entrants with the first.
func (r *sqlRace) time(ctx context.Context, database, task string, entrants []sqlEntrant, before, after func() error) error {
	var first float64
	for i, e := range entrants {
		if e.job != "" {
			source, binary := filepath.Join(r.scratch, "job.pipe"), filepath.Join(r.scratch, "job")
			if err := os.WriteFile(source, []byte(e.job), 0o644); err != nil {
				return err
			}
			if err := r.compiler.build(ctx, r.scratch, source, binary); err != nil {
				return err
			}
			e.command = []string{binary}
		}
		costs := make([]measure.Cost, r.runs)
		for run := range costs {
			err := before()
			if err == nil {
				costs[run], err = r.measure(ctx, r.scratch, e.command)
			}
			if err = errors.Join(err, after()); err != nil {
				return fmt.Errorf("%s with %s: %w", task, e.name, err)
			}
		}
		seconds := measure.Summarise(costs).Elapsed.Seconds()
		if i == 0 {
			first = seconds
		}
		r.results = append(r.results, []string{database, task, e.name, fmt.Sprintf("%.2f", seconds), fmt.Sprintf("%.2f", first/seconds)})
	}
	return nil
}
