package main

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"slices"
	"time"

	"github.com/duckdb/duckdb-go/v2"

	"github.com/pipec-dev/pipec/bench/duck"
	"github.com/pipec-dev/pipec/bench/perrow"
)

// duckFunction is a scalar function that gives a BIGINT.
type duckFunction struct {
	config   duckdb.ScalarFuncConfig
	executor duckdb.ScalarFuncExecutor
}

func (f *duckFunction) Config() duckdb.ScalarFuncConfig { return f.config }

func (f *duckFunction) Executor() duckdb.ScalarFuncExecutor { return f.executor }

func amountOfRow(values []driver.Value) (any, error) {
	return perrow.Amount(values[0].(int64), values[1].(int64)), nil
}

func rateOfRow(values []driver.Value) (any, error) { return perrow.Rate(values[0].(string)), nil }

func amountOfChunk(_ context.Context, chunk *duckdb.ChunkIteratorState) error {
	for row, err := range chunk.Rows() {
		if err == nil {
			err = row.SetResult(perrow.Amount((*row.GetValuePtr(0)).(int64), (*row.GetValuePtr(1)).(int64)))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// rateOfChunk borrows its strings, which duckdb-go offers for no other type.
func rateOfChunk(_ context.Context, chunk *duckdb.ChunkIteratorState) error {
	vector, err := chunk.GetInputChunk().GetVector(0)
	if err != nil {
		return err
	}
	countries, err := duckdb.GetVectorView[string](vector)
	if err != nil {
		return err
	}
	i := 0
	for row, err := range chunk.Rows() {
		country, _, viewErr := countries.GetValueBorrowed(i)
		if err != nil || viewErr != nil {
			return errors.Join(err, viewErr)
		}
		if err := row.SetResult(perrow.Rate(country)); err != nil {
			return err
		}
		i++
	}
	return nil
}

// timeDuckFunctions times the functions of perrow on one thread, over a table that is already in memory.
func timeDuckFunctions(ctx context.Context, sales []perrow.Sale, runs int) (_ map[string]perrow.Timing, err error) {
	db, err := duck.Open(duck.InMemory)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, db.Close()) }()
	conn, err := db.Conn(ctx)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, conn.Close()) }()
	integer, integerErr := duckdb.NewTypeInfo(duckdb.TYPE_BIGINT)
	text, textErr := duckdb.NewTypeInfo(duckdb.TYPE_VARCHAR)
	if err := errors.Join(integerErr, textErr, loadSales(ctx, conn, sales)); err != nil {
		return nil, err
	}
	ofNumbers := duckdb.ScalarFuncConfig{InputTypeInfos: []duckdb.TypeInfo{integer, integer}, ResultTypeInfo: integer}
	ofString := duckdb.ScalarFuncConfig{InputTypeInfos: []duckdb.TypeInfo{text}, ResultTypeInfo: integer}
	best := map[string]perrow.Timing{}
	for _, f := range []struct {
		kind, name, columns string
		duckFunction
	}{
		{"numbers", "amount_of_row", "quantity, price", duckFunction{ofNumbers, duckdb.ScalarFuncExecutor{RowExecutor: amountOfRow}}},
		{"numbers", "amount_of_chunk", "quantity, price", duckFunction{ofNumbers, duckdb.ScalarFuncExecutor{ChunkContextExecutor: amountOfChunk}}},
		{"string", "rate_of_row", "country", duckFunction{ofString, duckdb.ScalarFuncExecutor{RowExecutor: rateOfRow}}},
		{"string", "rate_of_chunk", "country", duckFunction{ofString, duckdb.ScalarFuncExecutor{ChunkContextExecutor: rateOfChunk}}},
	} {
		if err := duckdb.RegisterScalarUDF(conn, f.name, &f.duckFunction); err != nil {
			return nil, err
		}
		timing, err := timeSum(ctx, conn, "SELECT sum("+f.name+"("+f.columns+"))::BIGINT FROM sales", runs)
		if err != nil {
			return nil, err
		}
		if other, ok := best[f.kind]; !ok || timing.Nanoseconds < other.Nanoseconds {
			best[f.kind] = timing
		}
	}
	return best, nil
}

func loadSales(ctx context.Context, conn *sql.Conn, sales []perrow.Sale) error {
	if _, err := conn.ExecContext(ctx, "SET threads = 1; CREATE TABLE sales (quantity BIGINT, price BIGINT, country VARCHAR)"); err != nil {
		return err
	}
	return conn.Raw(func(raw any) error {
		appender, err := duckdb.NewAppenderFromConn(raw.(driver.Conn), "", "sales")
		if err != nil {
			return err
		}
		for i := 0; i < len(sales) && err == nil; i++ {
			err = appender.AppendRow(sales[i].Quantity, sales[i].Price, sales[i].Country)
		}
		return errors.Join(err, appender.Close())
	})
}

func timeSum(ctx context.Context, conn *sql.Conn, query string, runs int) (timing perrow.Timing, err error) {
	times := make([]time.Duration, runs)
	for i := range times {
		start := time.Now()
		if err := conn.QueryRowContext(ctx, query).Scan(&timing.Sum); err != nil {
			return timing, err
		}
		times[i] = time.Since(start)
	}
	slices.Sort(times)
	timing.Nanoseconds = float64(times[runs/2])
	return timing, nil
}
