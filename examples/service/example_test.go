package main

import (
	"context"
	"fmt"
	"log"
	"strings"
)

// BestSellers is the function that pipec gen wrote from best_sellers.pipe.
func ExampleBestSellers() {
	body := strings.NewReader(`
		{"product": "Green tea", "units": 2, "cents": 1400}
		{"product": "honey", "units": 1, "cents": 710}
		{"product": "green tea ", "units": 1, "cents": 1400}`)
	stats, err := BestSellers(context.Background(), BestSellersArgs{
		AtLeast: 2,
		Sales:   sales(body),
		Ranking: func(row BestSellersRanking) error {
			_, err := fmt.Println(row.Product, row.Units, row.Cents)
			return err
		},
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(stats.RowsRead, "sales read")
	// Output:
	// green tea 3 4200
	// 3 sales read
}
