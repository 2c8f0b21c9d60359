// Pgxscan prints the table orders as CSV, the way that one would by hand. It is
// built in the root module, which has pgx.
package main

import (
	"context"
	"encoding/csv"
	"log"
	"os"
	"strconv"
	"time"

	"github.com/jackc/pgx/v5"
)

func main() {
	ctx := context.Background()
	conn, err := pgx.Connect(ctx, os.Args[1])
	check(err)
	rows, err := conn.Query(ctx, "SELECT code, customer, total, placed, note FROM orders")
	check(err)
	out := csv.NewWriter(os.Stdout)
	check(out.Write([]string{"code", "customer", "total", "placed", "note"}))
	var (
		code, total, note string
		customer          int64
		placed            time.Time
	)
	for rows.Next() {
		check(rows.Scan(&code, &customer, &total, &placed, &note))
		check(out.Write([]string{code, strconv.FormatInt(customer, 10), total, placed.Format(time.DateOnly), note}))
	}
	check(rows.Err())
	out.Flush()
	check(out.Error())
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
