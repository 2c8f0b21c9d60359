// Package perrow holds the rows and the Go functions that the golang report
// gives to both pipec and DuckDB.
package perrow

// Sale is a row of input.
type Sale struct {
	ID, Customer, Quantity, Price int64
	Country                       string
}

var countries = [...]string{"Germany", "France", "United Kingdom", "Portugal", "Poland"}

// Sales returns n rows, the same ones each time, whose customers are below the given number.
func Sales(n, customers int) []Sale {
	sales := make([]Sale, n)
	for i := range sales {
		mixed := uint64(i+1) * 0x9e3779b97f4a7c15
		mixed = (mixed ^ mixed>>32) * 0x9e3779b97f4a7c15
		sales[i] = Sale{
			ID: int64(i), Customer: int64(mixed >> 32 % uint64(customers)),
			Quantity: int64(mixed>>24%50) + 1, Price: int64(mixed >> 12 % 1000), Country: countries[mixed>>56%5],
		}
	}
	return sales
}

// Amount is a function of numbers.
func Amount(quantity, price int64) int64 { return quantity*price + 7 }

// Rate is a function of a string.
func Rate(country string) int64 {
	if country == "Germany" {
		return 19
	}
	return 20
}

// Timing is what the golang report's program prints for each case.
type Timing struct {
	Nanoseconds float64 // for the whole case, the median of its runs
	Sum         int64   // of the results, which peers must agree on
}
