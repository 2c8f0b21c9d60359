package rt_test

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/pipec-dev/pipec/internal/embedtest/testdata/shop"
	"github.com/pipec-dev/pipec/rt"
)

// Package shop has the function Fork, which pipec gen wrote from fork.pipe:
//
//	source items = go() as Item
//
//	items | write go("all") as Item
//	items | where id % 2 == 0 | select id | write go("even")
func Example() {
	items := func(yield func(shop.Item, error) bool) {
		for id := int64(1); id <= 5 && yield(shop.Item{ID: id}, nil); id++ {
		}
	}
	stats, err := shop.Fork(context.Background(), shop.ForkArgs{
		Items: items,
		All:   func(shop.Item) error { return nil },
		Even: func(row shop.ForkEven) error {
			fmt.Println(row.ID)
			return nil
		},
	}, rt.WithWorkers(2), rt.WithMemory(64<<20))
	if failed, ok := errors.AsType[*rt.RowError](err); ok {
		fmt.Println("a bad row at", failed.Pos)
	}
	fmt.Println(stats.RowsRead, "rows read")
	// Output:
	// 2
	// 4
	// 5 rows read
}

func ExampleDate() {
	fmt.Println(rt.NewDate(2024, time.February, 28).AddDays(2))
	// Output: 2024-03-01
}

func ExampleDecimal() {
	price := rt.NewDecimal(1990, 2)
	fmt.Println(price, price.Equal(rt.NewDecimal(199, 1)))
	// Output: 19.90 true
}
