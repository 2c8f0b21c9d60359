// Package rates holds a shop's shipping rules, which shipping.pipe calls.
package rates

import "fmt"

// MaxGrams is the most that the carrier takes.
const MaxGrams = 30_000

// Parcel is one thing to send.
type Parcel struct {
	Product string `pipe:"product"`
	Country string `pipe:"country"`
	Grams   int    `pipe:"grams"`
}

// Zone names the price band of a country, given its two-letter code.
//
//pipec:pure
func Zone(country string) string {
	switch country {
	case "PT":
		return "home"
	case "EE", "ES", "NO":
		return "europe"
	}
	return "world"
}

var centsPerKilo = map[string]int{"home": 300, "europe": 750, "world": 1900}

// Cents is the price of sending a parcel, by the started kilogram. Its error
// stops the job, at the line that calls it.
func Cents(country string, grams int) (int, error) {
	if grams <= 0 {
		return 0, fmt.Errorf("a parcel cannot weigh %d grams", grams)
	}
	return (grams + 999) / 1000 * centsPerKilo[Zone(country)], nil
}
