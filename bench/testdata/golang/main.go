// Command golang times jobs from go() to go() beside plain Go, on one core. The
// golang report generates and builds it.
package main

import (
	"context"
	"encoding/json"
	"flag"
	"iter"
	"log"
	"os"
	"runtime"
	"slices"
	"time"

	"github.com/pipec-dev/pipec/bench/perrow"
	"github.com/pipec-dev/pipec/rt"
)

// Customer is the joined side.
type Customer struct{ ID, Discount int64 }

// Result is a row of output.
type Result struct{ ID, Value int64 }

// inputs are what a case reads and calls, whether it is a job or a plain loop.
type inputs struct {
	sales     iter.Seq2[perrow.Sale, error]
	customers iter.Seq2[Customer, error]
	out       func(Result) error
}

func jobError(_ rt.Stats, err error) error { return err }

var ctx = context.Background()

var cases = map[string]func(inputs) error{
	"numbers builtin": func(in inputs) error { return jobError(NumbersBuiltin(ctx, NumbersBuiltinArgs{in.sales, in.out})) },
	"numbers go":      func(in inputs) error { return jobError(NumbersGo(ctx, NumbersGoArgs{in.sales, in.out})) },
	"string builtin":  func(in inputs) error { return jobError(StringBuiltin(ctx, StringBuiltinArgs{in.sales, in.out})) },
	"string go":       func(in inputs) error { return jobError(StringGo(ctx, StringGoArgs{in.sales, in.out})) },
	"filter":          func(in inputs) error { return jobError(Filter(ctx, FilterArgs{in.sales, in.out})) },
	"join":            func(in inputs) error { return jobError(Join(ctx, JoinArgs{in.sales, in.customers, in.out})) },
	"filter plain":    plainFilter,
	"join plain":      plainJoin,
}

func plainFilter(in inputs) error {
	for sale, err := range in.sales {
		if err != nil {
			return err
		}
		if sale.Quantity < 25 {
			if err := in.out(Result{sale.ID, sale.Price}); err != nil {
				return err
			}
		}
	}
	return nil
}

func plainJoin(in inputs) error {
	discounts := map[int64]int64{}
	for customer, err := range in.customers {
		if err != nil {
			return err
		}
		discounts[customer.ID] = customer.Discount
	}
	for sale, err := range in.sales {
		if err != nil {
			return err
		}
		if discount, ok := discounts[sale.Customer]; ok {
			if err := in.out(Result{sale.ID, discount}); err != nil {
				return err
			}
		}
	}
	return nil
}

func each[T any](rows []T) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		for i := range rows {
			if !yield(rows[i], nil) {
				return
			}
		}
	}
}

func main() {
	rows, customers := flag.Int("rows", 100, "sales"), flag.Int("customers", 10, "customers")
	runs := flag.Int("runs", 3, "runs to take the median of")
	cores := flag.Int("cores", 1, "GOMAXPROCS, and so the workers; 0 for all")
	flag.Parse()
	runtime.GOMAXPROCS(*cores)

	table := make([]Customer, *customers)
	for i := range table {
		table[i] = Customer{int64(i), int64(i % 30)}
	}
	var sum int64
	in := inputs{each(perrow.Sales(*rows, *customers)), each(table), func(r Result) error {
		sum += r.Value
		return nil
	}}
	times, timings := map[string][]time.Duration{}, map[string]perrow.Timing{}
	// Cases take turns, so that a busy moment does not fall on one alone.
	for range *runs {
		for _, name := range flag.Args() {
			sum = 0
			start := time.Now()
			if err := cases[name](in); err != nil {
				log.Fatalf("%s: %v", name, err)
			}
			times[name] = append(times[name], time.Since(start))
			slices.Sort(times[name])
			timings[name] = perrow.Timing{Nanoseconds: float64(times[name][len(times[name])/2]), Sum: sum}
		}
	}
	if err := json.NewEncoder(os.Stdout).Encode(timings); err != nil {
		log.Fatal(err)
	}
}
